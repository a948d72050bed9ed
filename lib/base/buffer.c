#include "lib/base/buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (buffer->data == NULL || size > buffer->capacity - buffer->size) {
        buffer->capacity = size_max(size_max(buffer->capacity * 2, buffer->size + size), 32);
        uint8_t *grown = arena_allocate(buffer->arena, buffer->capacity);
        buffer->data = buffer->data == NULL ? grown : memcpy(grown, buffer->data, buffer->size);
    }
    buffer->size += size;
    return memset(buffer->data + buffer->size - size, 0, size);
}

void buffer_append(struct buffer *buffer, struct bytes bytes)
{
    if (bytes.size != 0)
        memcpy(buffer_reserve(buffer, bytes.size), bytes.data, bytes.size);
}

void buffer_align(struct buffer *buffer, size_t alignment)
{
    buffer_reserve(buffer, align_up(buffer->size, alignment) - buffer->size);
}

void buffer_integer(struct buffer *buffer, uint64_t value, size_t width)
{
    store_integer(buffer_reserve(buffer, width), value, width);
}

void buffer_compressed(struct buffer *buffer, uint32_t value)
{
    if (value < 0x80)
        buffer_integer(buffer, value, 1);
    else if (value < 0x4000)
        buffer_integer(buffer, __builtin_bswap16((uint16_t)(value | 0x8000)), 2);
    else
        buffer_integer(buffer, __builtin_bswap32((value & 0x1FFFFFFF) | 0xC0000000), 4);
}

void buffer_counted(struct buffer *buffer, struct bytes bytes)
{
    buffer_compressed(buffer, (uint32_t)bytes.size);
    buffer_append(buffer, bytes);
}

void buffer_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, bytes_of(text));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    char small[128];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (size < sizeof small) {
        buffer_append(buffer, (struct bytes){(const uint8_t *)small, size});
        return;
    }
    va_start(arguments, format);
    vsnprintf((char *)buffer_reserve(buffer, size + 1), size + 1, format, arguments);
    va_end(arguments);
    buffer->size--;
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
    return buffer->data == NULL ? BYTES("") : (struct bytes){buffer->data, buffer->size};
}

const char *buffer_string(struct buffer *buffer)
{
    buffer_reserve(buffer, 1);
    buffer->size--;
    return (const char *)buffer->data;
}

struct bytes bytes_splice(struct arena *arena, struct bytes bytes, size_t start, size_t end, struct bytes replacement)
{
    assert(start <= end && end <= bytes.size);
    struct buffer out = {.arena = arena, .capacity = bytes.size - (end - start) + replacement.size};
    out.data = arena_allocate(arena, out.capacity);
    buffer_append(&out, bytes_slice(bytes, 0, start));
    buffer_append(&out, replacement);
    buffer_append(&out, bytes_from(bytes, end));
    return buffer_bytes(&out);
}
