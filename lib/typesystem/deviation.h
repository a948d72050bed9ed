/* Known causes of wrong code. Each is a switch that makes the model answer as a faulty compiler does. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct deviation_text {
    const char *name;    /* what findings and definitions call it; it never changes */
    const char *summary; /* what the compiler does, in one line */
    const char *clause;  /* of ECMA-335, or "addenda" */
    bool specified;      /* whether that clause says that CoreCLR's answer is the right one */
    const char *issue;   /* such as dotnet/runtime#1; NULL if none is known */
};

/* By bit of a set of deviations. */
extern const struct deviation_text deviation_texts[];
extern const size_t deviation_count;

/* NULL for an unknown name. */
const struct deviation_text *deviation_find(const char *name);

static inline uint64_t deviation_bit(const struct deviation_text *deviation)
{
    return (uint64_t)1 << (deviation - deviation_texts);
}
