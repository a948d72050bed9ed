/* Where CoreCLR puts instance fields on a 64-bit target. Offsets count from the first byte after an object's header. */
#pragma once

#include "lib/typesystem/type.h"

enum { POINTER_SIZE = 8 };

struct placed_field {
    struct token token;
    const struct type *type;
    uint32_t offset, size;
};

/* `count` pointers, one after another. */
struct pointer_run {
    uint32_t offset, count;
};

/* In rising order; no two touch or overlap. */
struct pointer_runs {
    const struct pointer_run *items;
    uint32_t count;
};

struct layout {
    const struct load_failure *failure; /* if set, the rest is empty */
    uint32_t size;                      /* of all instance fields with their padding; `sizeof` for a value type */
    uint32_t alignment;
    const struct placed_field *fields; /* the type's own instance fields, in row order */
    uint32_t field_count;
    struct pointer_runs references; /* all object references, those of bases and of nested values too */
    struct pointer_runs byrefs;     /* the same for managed pointers */
    uint32_t repeat;                /* the length of an inline array; otherwise 1 */
    uint32_t stated_size;           /* by a ClassLayout row, where that counts */
    bool sequential;                /* the fields are in row order */
};

/* Never NULL. Only a type with a definition has fields; a field whose type is a variable is laid out as a reference. */
const struct layout *type_layout(struct loader_thread *thread, const struct type *type);
