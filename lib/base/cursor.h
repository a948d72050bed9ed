/* Bounds-checked reading. A read past the end gives zero and sets `failed`, which stays set, so a parser checks once.
 */
#pragma once

#include "lib/base/bytes.h"

struct cursor {
    struct bytes bytes;
    size_t offset;
    bool failed;
};

static inline struct cursor cursor_at(struct bytes bytes, size_t offset)
{
    bool inside = offset <= bytes.size;
    return (struct cursor){bytes, inside ? offset : bytes.size, !inside};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->failed ? 0 : cursor->bytes.size - cursor->offset;
}

static inline struct bytes cursor_bytes(struct cursor *cursor, size_t size)
{
    struct bytes taken = cursor->failed ? BYTES_NONE : bytes_slice(cursor->bytes, cursor->offset, size);
    cursor->failed = taken.data == NULL;
    cursor->offset += taken.size;
    return taken;
}

/* A little-endian integer of up to 8 bytes. */
static inline uint64_t cursor_integer(struct cursor *cursor, size_t width)
{
    uint64_t value = 0;
    struct bytes taken = cursor_bytes(cursor, width);
    if (taken.data != NULL)
        memcpy(&value, taken.data, width);
    return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_integer(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_integer(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_integer(cursor, 4);
}

static inline void cursor_align(struct cursor *cursor, size_t alignment)
{
    cursor_bytes(cursor, align_up(cursor->offset, alignment) - cursor->offset);
}

/* ECMA-335 II.23.2: compressed integers of 1, 2 or 4 bytes. A first byte of 0xE0 or more fails. */
uint32_t cursor_compressed(struct cursor *cursor);
int32_t cursor_compressed_signed(struct cursor *cursor);

/* A compressed length, then that many bytes. */
struct bytes cursor_counted(struct cursor *cursor);

/* The bytes up to a NUL, which is consumed. */
struct bytes cursor_terminated(struct cursor *cursor);
