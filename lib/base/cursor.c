#include "lib/base/cursor.h"

uint32_t cursor_compressed(struct cursor *cursor)
{
    uint32_t first = cursor_u8(cursor);
    if (first < 0x80)
        return first;
    if (first >= 0xE0)
        cursor->failed = true;
    uint32_t value = (first & 0x3F) << 8 | cursor_u8(cursor);
    if (first >= 0xC0)
        value = value << 16 | __builtin_bswap16(cursor_u16(cursor));
    return cursor->failed ? 0 : value;
}

int32_t cursor_compressed_signed(struct cursor *cursor)
{
    size_t start = cursor->offset;
    uint32_t rotated = cursor_compressed(cursor);
    size_t width = cursor->offset - start;
    int32_t magnitude = (int32_t)(rotated >> 1);
    if ((rotated & 1) == 0)
        return magnitude;
    return magnitude - (width == 1 ? 1 << 6 : width == 2 ? 1 << 13 : 1 << 28);
}

struct bytes cursor_counted(struct cursor *cursor)
{
    uint32_t size = cursor_compressed(cursor);
    return cursor_bytes(cursor, size);
}

struct bytes cursor_terminated(struct cursor *cursor)
{
    size_t left = cursor_left(cursor);
    size_t size = left == 0 ? 0 : strnlen((const char *)cursor->bytes.data + cursor->offset, left);
    return bytes_slice(cursor_bytes(cursor, size + 1), 0, size);
}
