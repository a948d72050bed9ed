/* The data of a FieldRVA row. The file does not store its size. That follows from a primitive type or from a
 * ClassLayout row; for any other type, the data is taken to reach to the next. */
#pragma once

#include "lib/metadata/lookup.h"

/* Start one with `scratch` and `lookup` set. */
struct field_data_reader {
    struct arena *scratch;
    const struct lookup *lookup;
    uint32_t *starts; /* the RVAs of all field data, sorted on first need */
};

struct field_data {
    struct bytes bytes; /* BYTES_NONE when the RVA lies outside every section */
    uint32_t alignment; /* what the type's packing asks for, or 0 */
    bool own_section;   /* it lies in another section than the metadata */
};

struct field_data field_data_read(struct field_data_reader *reader, struct token row);
