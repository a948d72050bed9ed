/* Growable output in an arena, for binary data and for text. Start one as `struct buffer out = {.arena = arena}`. */
#pragma once

#include "lib/base/arena.h"

struct buffer {
    struct arena *arena;
    uint8_t *data;
    size_t size, capacity;
};

/* Appends `size` zero bytes and returns them. The pointer lasts until the next append. */
__attribute__((returns_nonnull)) uint8_t *buffer_reserve(struct buffer *buffer, size_t size);

void buffer_append(struct buffer *buffer, struct bytes bytes);
void buffer_align(struct buffer *buffer, size_t alignment);

/* The low `width` bytes of `value`, little-endian. */
void buffer_integer(struct buffer *buffer, uint64_t value, size_t width);

/* ECMA-335 II.23.2. Bits above the 29 that fit are dropped. */
void buffer_compressed(struct buffer *buffer, uint32_t value);

/* A compressed length, then the bytes. */
void buffer_counted(struct buffer *buffer, struct bytes bytes);

void buffer_text(struct buffer *buffer, const char *text);
__attribute__((format(printf, 2, 3))) void buffer_format(struct buffer *buffer, const char *format, ...);

struct bytes buffer_bytes(const struct buffer *buffer);

/* The contents, NUL-terminated. */
const char *buffer_string(struct buffer *buffer);

/* A copy of `bytes` with [start, end) replaced. */
struct bytes bytes_splice(struct arena *arena, struct bytes bytes, size_t start, size_t end, struct bytes replacement);
