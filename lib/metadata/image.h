/* The zero-copy metadata reader (ECMA-335 II.24). Opening checks that the tables fit their stream; after that every
 * accessor is safe on any token and any cell value. Where readers disagree, this follows System.Reflection.Metadata. */
#pragma once

#include "lib/metadata/pe.h"
#include "lib/metadata/schema.h"

#include <assert.h>

enum { STREAM_LIMIT = 16, METADATA_SIGNATURE = 0x424A5342 };

struct stream {
    struct bytes name, data;
    size_t header_offset; /* in the file */
};

struct table_view {
    const uint8_t *rows;
    uint32_t count;
    uint8_t row_size;
    uint8_t offsets[COLUMN_LIMIT], widths[COLUMN_LIMIT];
};

/* The fields of the root and of the table stream's header that do not follow from the contents. */
struct metadata_header {
    uint16_t root_major, root_minor;
    struct bytes version; /* with its padding */
    uint8_t tables_major, tables_minor, heap_flags;
    bool uncompressed; /* #- rather than #~ */
    bool wide_indexes; /* #JTD is present */
    uint64_t sorted;   /* what the file claims, a bit per table */
};

struct image {
    struct pe pe;
    struct bytes metadata;
    struct metadata_header header;
    struct stream streams[STREAM_LIMIT];
    size_t stream_count;
    struct bytes table_stream, strings, user_strings, guids, blobs; /* the last stream of each name; may be absent */
    uint64_t present;                                               /* the Valid mask */
    struct table_view tables[TABLE_COUNT];
};

/* `file` is borrowed for as long as the image is used. */
bool image_open(struct image *image, struct bytes file, struct error *error);

static inline uint32_t image_count(const struct image *image, enum table table)
{
    return table < TABLE_COUNT ? image->tables[table].count : 0;
}

/* The rows of all tables together. */
size_t image_total_rows(const struct image *image);

/* Whether the rows are in the order that II.22 asks of the table, if it asks for one. */
bool image_is_sorted(const struct image *image, enum table table);

/* Rows may share bytes, but a reader that visits them row by row stops at this many, or its time would be quadratic. */
static inline size_t image_sharing_budget(const struct image *image)
{
    return 64 * image->pe.file.size + (1 << 20);
}

#define TOO_MUCH_SHARING "the rows point at more than 64 times the bytes that the file has"

static inline bool image_has(const struct image *image, struct token token)
{
    return token_row(token) - 1 < image_count(image, token_table(token));
}

/* `name` is the token of each row of a table in turn. */
#define IMAGE_EACH(name, image, table)                                                                                 \
    for (struct token name = token_make(table, 1); image_has(image, name); (name).value++)

/* The stored value of a cell, or 0 when the row does not exist. `row` must be of the column's table. */
static inline uint32_t image_cell(const struct image *image, struct token row, enum column column)
{
    assert(token_table(row) == column_table(column) || !image_has(image, row));
    const struct table_view *view = &image->tables[column_table(column)];
    if (token_table(row) != column_table(column) || token_row(row) - 1 >= view->count)
        return 0;
    const uint8_t *at =
        view->rows + (size_t)(token_row(row) - 1) * view->row_size + view->offsets[column_position(column)];
    return view->widths[column_position(column)] == 2 ? load_u16(at) : load_u32(at);
}

/* An index or coded index as a token. It may be nil, TOKEN_INVALID or past its table: ask image_has. */
static inline struct token image_ref(const struct image *image, struct token row, enum column column)
{
    return column_decode(column, image_cell(image, row, column));
}

/* What a heap cell points at: empty for index 0, BYTES_NONE when it lies outside the heap. */
struct bytes image_string(const struct image *image, struct token row, enum column column);
struct bytes image_blob(const struct image *image, struct token row, enum column column);
struct bytes image_guid(const struct image *image, struct token row, enum column column);

/* The same for a column of any of those three kinds. */
struct bytes image_heap_item(const struct image *image, struct token row, enum column column);

/* The entry at `offset` in a heap of counted entries (#Blob or #US), or BYTES_NONE. */
struct bytes heap_entry(struct bytes heap, uint32_t offset);

/* UTF-16 and a final flag byte, or BYTES_NONE. */
struct bytes image_user_string(const struct image *image, struct token token);

/* The contents of a ManifestResource that lives in this file, or BYTES_NONE. */
struct bytes image_resource(const struct image *image, struct token resource);

/* The simple name of the assembly; empty for a module without a manifest. */
struct bytes image_name(const struct image *image);
