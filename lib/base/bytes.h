/* A borrowed run of bytes, and little-endian loads and stores. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `data` is NULL only for bytes that do not exist, such as a slice out of range. Empty bytes have a pointer. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

/* The bytes of a string literal, which may hold NULs, without its terminator. */
#define BYTES(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define BYTES_NONE ((struct bytes){NULL, 0})

static inline struct bytes bytes_of(const char *string)
{
    return (struct bytes){(const uint8_t *)string, strlen(string)};
}

/* BYTES_NONE unless the whole slice lies inside. */
static inline struct bytes bytes_slice(struct bytes bytes, size_t offset, size_t size)
{
    if (bytes.data == NULL || offset > bytes.size || size > bytes.size - offset)
        return BYTES_NONE;
    return (struct bytes){bytes.data + offset, size};
}

static inline struct bytes bytes_from(struct bytes bytes, size_t offset)
{
    return offset > bytes.size ? BYTES_NONE : bytes_slice(bytes, offset, bytes.size - offset);
}

static inline bool bytes_equal(struct bytes left, struct bytes right)
{
    return left.size == right.size && (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

static inline bool bytes_are(struct bytes bytes, const char *string)
{
    return bytes_equal(bytes, bytes_of(string));
}

static inline bool bytes_are_zero(struct bytes bytes)
{
    return bytes.size == 0 || (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

/* XXH3: the same on every machine, so it can name stored content. */
uint64_t bytes_hash(struct bytes bytes, uint64_t seed);

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "loads and stores assume a little-endian host");

static inline uint16_t load_u16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint32_t load_u32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* Stores the low `width` bytes of `value`. */
static inline void store_integer(uint8_t *at, uint64_t value, size_t width)
{
    memcpy(at, &value, width);
}

static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static inline size_t size_min(size_t left, size_t right)
{
    return left < right ? left : right;
}

static inline size_t size_max(size_t left, size_t right)
{
    return left > right ? left : right;
}
