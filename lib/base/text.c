#include "lib/base/text.h"

#include "lib/base/buffer.h"

size_t text_character(struct bytes text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text.size == 0)
        return 0;
    *code = text.data[0];
    if (*code < 0x80)
        return 1;
    size_t size = (size_t)__builtin_clz(~(*code << 24));
    if (size < 2 || size > 4 || size > text.size)
        return 0;
    *code &= 0x7FU >> size;
    for (size_t index = 1; index < size; index++) {
        if ((text.data[index] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (text.data[index] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[size] || *code > 0x10FFFF || surrogate ? 0 : size;
}

bool text_is_harmless(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
    bool redirects = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !control && !redirects;
}

static const char *escape(struct arena *arena, struct bytes text, bool keep_layout)
{
    struct buffer out = {.arena = arena};
    while (text.size != 0) {
        uint32_t code;
        size_t size = text_character(text, &code);
        if (size != 0 && (text_is_harmless(code) || (keep_layout && (code == '\n' || code == '\t')))) {
            buffer_append(&out, bytes_slice(text, 0, size));
        } else {
            size = 1;
            buffer_format(&out, "\\x%02X", text.data[0]);
        }
        text = bytes_from(text, size);
    }
    return buffer_string(&out);
}

const char *text_line(struct arena *arena, struct bytes text)
{
    return escape(arena, text, false);
}

const char *text_block(struct arena *arena, struct bytes text)
{
    return escape(arena, text, true);
}
