/* Reads the names that a pack gives to types. */
#include "lib/program/pack.h"

#include "lib/base/buffer.h"

#include <ctype.h>
#include <stdlib.h>

/* The size of `PackedN.` at the start of a text, or 0. In a symbol the dot is an underscore. */
static size_t prefix_size(struct bytes text)
{
    size_t size = strlen(PACK_NAMESPACE);
    if (!bytes_are(bytes_slice(text, 0, size), PACK_NAMESPACE))
        return 0;
    while (size < text.size && isdigit(text.data[size]))
        size++;
    return size > strlen(PACK_NAMESPACE) && size < text.size && (text.data[size] == '.' || text.data[size] == '_')
               ? size + 1
               : 0;
}

size_t pack_program_named(const char *text)
{
    size_t number = SIZE_MAX;
    for (struct bytes rest = bytes_of(text); rest.size != 0; rest = bytes_from(rest, 1))
        if (prefix_size(rest) != 0)
            number = strtoul((const char *)rest.data + strlen(PACK_NAMESPACE), NULL, 10);
    return number;
}

const char *pack_plain_names(struct arena *arena, struct bytes text)
{
    struct buffer plain = {.arena = arena};
    for (size_t skipped; text.size != 0; text = bytes_from(text, size_max(skipped, 1)))
        if ((skipped = prefix_size(text)) == 0)
            buffer_integer(&plain, text.data[0], 1);
    return buffer_string(&plain);
}
