/* What the steps of field layout share. */
#pragma once

#include "lib/typesystem/internal.h"

/* The largest offset that CoreCLR's field descriptors hold. */
enum { OFFSET_LIMIT = (1 << 27) - 8 };

struct layout_record {
    struct layout layout;
    bool zero_sized; /* its one byte is not passed on to a derived class */
};

enum storage { STORAGE_DATA, STORAGE_REFERENCE, STORAGE_BYREF, STORAGE_VALUE };

struct field_shape {
    enum storage storage;
    uint32_t alignment;
    const struct layout *value; /* for STORAGE_VALUE */
};

static inline bool shape_has_references(const struct field_shape *shape)
{
    return shape->storage == STORAGE_REFERENCE || (shape->value != NULL && shape->value->references.count != 0);
}

struct layout_builder {
    struct loader_thread *thread;
    const struct type *type;
    const struct layout_record *base; /* empty for a value type and for a class without fields above it */
    struct layout_record *record;
    struct placed_field *fields;
    struct field_shape *shapes; /* beside `fields` */
    uint32_t count;
    bool has_references;
    uint64_t size;
};

/* layout_place.c: each sets the offsets, the size and the alignment. Sizes can pass the limit, and offsets then wrap.
 */

void layout_place_auto(struct layout_builder *builder);
void layout_place_sequential(struct layout_builder *builder, uint32_t packing, uint32_t stated_size);
const struct load_failure *layout_place_explicit(struct layout_builder *builder, uint32_t packing,
                                                 uint32_t stated_size);

/* layout_pointers.c: finds the references and byrefs of `repeat` copies of the placed fields. */
const struct load_failure *layout_find_pointers(struct layout_builder *builder, uint32_t repeat);
