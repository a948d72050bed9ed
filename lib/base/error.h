/* Why an input could not be read. */
#pragma once

#include "lib/base/bytes.h"

struct error {
    const char *reason; /* static text that holds nothing from the input */
    size_t offset;      /* within the bytes that the failing function was given */
    uint32_t token;     /* the row at fault, or 0 */
};

/* Fills `error`, which may be NULL, and returns false. */
static inline bool error_at(struct error *error, size_t offset, const char *reason)
{
    if (error != NULL)
        *error = (struct error){.reason = reason, .offset = offset};
    return false;
}
