#include "lib/metadata/image.h"

#include "lib/base/cursor.h"

static size_t offset_in_file(const struct image *image, const struct cursor *cursor)
{
    return pe_offset_of(&image->pe, cursor->bytes.data) + cursor->offset;
}

static void adopt_stream(struct image *image, const struct stream *stream)
{
    if (bytes_are(stream->name, "#~") || bytes_are(stream->name, "#-")) {
        image->table_stream = stream->data;
        image->header.uncompressed = bytes_are(stream->name, "#-");
    } else if (bytes_are(stream->name, "#Strings")) {
        image->strings = stream->data;
    } else if (bytes_are(stream->name, "#US")) {
        image->user_strings = stream->data;
    } else if (bytes_are(stream->name, "#GUID")) {
        image->guids = stream->data;
    } else if (bytes_are(stream->name, "#Blob")) {
        image->blobs = stream->data;
    } else if (bytes_are(stream->name, "#JTD")) {
        image->header.wide_indexes = true;
    }
}

/* II.24.2.1 and II.24.2.2. */
static bool read_root(struct image *image, struct error *error)
{
    struct cursor cursor = cursor_at(image->metadata, 0);
    size_t root = offset_in_file(image, &cursor);
    if (cursor_u32(&cursor) != METADATA_SIGNATURE)
        return error_at(error, root, "the metadata does not start with its BSJB signature");
    image->header.root_major = cursor_u16(&cursor);
    image->header.root_minor = cursor_u16(&cursor);
    cursor_u32(&cursor);
    uint32_t version_size = cursor_u32(&cursor);
    image->header.version = cursor_bytes(&cursor, version_size);
    cursor_u16(&cursor);
    size_t count = cursor_u16(&cursor);
    if (cursor.failed)
        return error_at(error, root, "the metadata ends inside its root");
    if (count > STREAM_LIMIT)
        return error_at(error, offset_in_file(image, &cursor) - 2, "the metadata has more than 16 streams");
    for (; image->stream_count < count; image->stream_count++) {
        struct stream *stream = &image->streams[image->stream_count];
        stream->header_offset = offset_in_file(image, &cursor);
        uint32_t offset = cursor_u32(&cursor);
        stream->data = bytes_slice(image->metadata, offset, cursor_u32(&cursor));
        stream->name = cursor_terminated(&cursor);
        cursor_align(&cursor, 4);
        if (cursor.failed)
            return error_at(error, stream->header_offset, "the metadata ends inside a stream header");
        if (stream->data.data == NULL)
            return error_at(error, stream->header_offset, "a stream lies outside the metadata");
        adopt_stream(image, stream);
    }
    if (image->table_stream.data == NULL)
        return error_at(error, root, "the metadata has no table stream");
    if (image->header.wide_indexes && !image->header.uncompressed)
        return error_at(error, root, "a #JTD stream needs a #- table stream");
    return true;
}

static bool read_row_counts(struct image *image, struct cursor *cursor, struct table_sizes *sizes, struct error *error)
{
    for (uint64_t left = image->present; left != 0; left &= left - 1) {
        unsigned table = (unsigned)__builtin_ctzll(left);
        size_t offset = offset_in_file(image, cursor);
        if (table >= TABLE_COUNT || schema_tables[table].name == NULL)
            return error_at(error, offset, "the table stream declares an unknown table");
        sizes->rows[table] = cursor_u32(cursor);
        if (sizes->rows[table] > ROW_LIMIT)
            return error_at(error, offset, "a table has more rows than a token can name");
    }
    if (sizes->heap_flags & HEAP_EXTRA_DATA)
        cursor_u32(cursor);
    return !cursor->failed || error_at(error, offset_in_file(image, cursor), "the table stream ends inside its header");
}

/* II.24.2.6. */
static bool read_tables(struct image *image, struct error *error)
{
    struct metadata_header *header = &image->header;
    struct cursor cursor = cursor_at(image->table_stream, 4);
    header->tables_major = cursor_u8(&cursor);
    header->tables_minor = cursor_u8(&cursor);
    header->heap_flags = cursor_u8(&cursor);
    cursor_u8(&cursor);
    image->present = cursor_integer(&cursor, 8);
    header->sorted = cursor_integer(&cursor, 8);
    struct table_sizes sizes = {.heap_flags = header->heap_flags, .wide_indexes = header->wide_indexes};
    if (!read_row_counts(image, &cursor, &sizes, error))
        return false;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        struct table_view *view = &image->tables[table];
        if (sizes.rows[table] == 0)
            continue;
        SCHEMA_EACH_COLUMN (column, table) {
            view->offsets[column_position(column)] = view->row_size;
            view->row_size += view->widths[column_position(column)] = column_width(&sizes, column);
        }
        view->rows = cursor_bytes(&cursor, (size_t)sizes.rows[table] * view->row_size).data;
        if (cursor.failed)
            return error_at(error, offset_in_file(image, &cursor), "a table runs past the end of the table stream");
        view->count = sizes.rows[table];
    }
    return true;
}

bool image_open(struct image *image, struct bytes file, struct error *error)
{
    *image = (struct image){0};
    if (!pe_open(&image->pe, file, error))
        return false;
    image->metadata = pe_range(&image->pe, image->pe.metadata);
    return read_root(image, error) && read_tables(image, error);
}

size_t image_total_rows(const struct image *image)
{
    size_t total = 0;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        total += image->tables[table].count;
    return total;
}

bool image_is_sorted(const struct image *image, enum table table)
{
    const struct table_schema *schema = &schema_tables[table];
    if (schema->sort_key == COLUMN_NONE)
        return true;
    uint64_t previous = 0;
    IMAGE_EACH (row, image, table) {
        uint64_t key = (uint64_t)image_cell(image, row, schema->sort_key) << 32;
        if (schema->second_key != COLUMN_NONE)
            key |= image_cell(image, row, schema->second_key);
        if (key < previous)
            return false;
        previous = key;
    }
    return true;
}

struct bytes image_string(const struct image *image, struct token row, enum column column)
{
    uint32_t offset = image_cell(image, row, column);
    struct cursor cursor = cursor_at(image->strings, offset);
    return offset == 0 ? BYTES("") : cursor_terminated(&cursor);
}

struct bytes heap_entry(struct bytes heap, uint32_t offset)
{
    struct cursor cursor = cursor_at(heap, offset);
    return offset == 0 ? BYTES("") : cursor_counted(&cursor);
}

struct bytes image_blob(const struct image *image, struct token row, enum column column)
{
    return heap_entry(image->blobs, image_cell(image, row, column));
}

struct bytes image_guid(const struct image *image, struct token row, enum column column)
{
    size_t index = image_cell(image, row, column);
    return index == 0 ? BYTES("") : bytes_slice(image->guids, (index - 1) * 16, 16);
}

struct bytes image_heap_item(const struct image *image, struct token row, enum column column)
{
    switch (schema_column(column)->kind) {
    case COLUMN_STRING:
        return image_string(image, row, column);
    case COLUMN_GUID:
        return image_guid(image, row, column);
    default:
        return image_blob(image, row, column);
    }
}

struct bytes image_user_string(const struct image *image, struct token token)
{
    return token_table(token) == TABLE_USER_STRING ? heap_entry(image->user_strings, token_row(token)) : BYTES_NONE;
}

struct bytes image_resource(const struct image *image, struct token resource)
{
    if (!token_is_nil(image_ref(image, resource, MANIFEST_RESOURCE_IMPLEMENTATION)))
        return BYTES_NONE;
    struct cursor cursor =
        cursor_at(pe_range(&image->pe, image->pe.resources), image_cell(image, resource, MANIFEST_RESOURCE_OFFSET));
    uint32_t size = cursor_u32(&cursor);
    return cursor_bytes(&cursor, size);
}

struct bytes image_name(const struct image *image)
{
    return image_string(image, token_make(TABLE_ASSEMBLY, 1), ASSEMBLY_NAME);
}
