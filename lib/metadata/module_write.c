/* Turns a module into heaps, tables and bodies (ECMA-335 II.24). */
#include "lib/metadata/numbering.h"
#include "lib/metadata/pe_write.h"

/* Equal items are stored once. */
struct heap {
    struct buffer contents;
    struct map offsets;
};

struct writer {
    const struct module *module;
    struct arena *arena;
    struct numbering numbering;
    struct heap strings, user_strings, guids, blobs, code, field_data;
    struct buffer resources;
    uint32_t *values[TABLE_COUNT]; /* every cell as it will be stored, row by row */
    VECTOR(uint32_t) data_cells;
};

static struct heap start_heap(struct arena *arena, struct bytes start)
{
    struct heap heap = {.contents.arena = arena, .offsets.arena = arena};
    buffer_append(&heap.contents, start);
    return heap;
}

/* True when the item is new and the caller must append it, at `*offset`. */
static bool heap_adds(struct heap *heap, struct bytes item, uint64_t tag, size_t alignment, uint32_t *offset)
{
    uint64_t *known = map_slot(&heap->offsets, item, tag);
    bool adds = *known == 0;
    if (adds) {
        buffer_align(&heap->contents, alignment);
        *known = heap->contents.size + 1;
    }
    *offset = (uint32_t)(*known - 1);
    return adds;
}

static uint32_t add_counted(struct heap *heap, struct bytes item)
{
    uint32_t offset;
    if (heap_adds(heap, item, 0, 1, &offset))
        buffer_counted(&heap->contents, item);
    return offset;
}

static uint32_t add_plain(struct heap *heap, struct bytes item, uint64_t tag, size_t alignment, size_t padding)
{
    uint32_t offset;
    if (heap_adds(heap, item, tag, alignment, &offset)) {
        buffer_append(&heap->contents, item);
        buffer_reserve(&heap->contents, padding);
    }
    return offset;
}

static struct token final_token(void *context, struct token id)
{
    struct writer *writer = context;
    if (token_table(id) != TABLE_USER_STRING)
        return numbering_token(&writer->numbering, id);
    struct bytes entry = heap_entry(writer->module->user_strings, token_row(id));
    return entry.data == NULL ? id : token_make(TABLE_USER_STRING, add_counted(&writer->user_strings, entry));
}

static uint32_t add_body(struct writer *writer, const struct body *body)
{
    struct buffer encoded = {.arena = writer->arena};
    body_write(&encoded, body_map_tokens(writer->arena, body, final_token, writer));
    bool is_fat = encoded.data[0] & 1;
    return PE_CODE_RVA + add_plain(&writer->code, buffer_bytes(&encoded), 0, is_fat ? 4 : 1, 0);
}

static bool has_field_data(const struct row *row, enum column column)
{
    return column == FIELD_RVA_RVA && !row_cell(row, column)->raw && row_cell(row, column)->bytes.data != NULL;
}

static uint32_t add_addressed(struct writer *writer, const struct row *row, enum column column)
{
    const struct cell *cell = row_cell(row, column);
    if (row->body != NULL)
        return add_body(writer, row->body);
    if (cell->bytes.data == NULL)
        return cell->value;
    if (column == METHOD_DEF_RVA)
        return PE_CODE_RVA + add_plain(&writer->code, cell->bytes, 1, 4, 0);
    /* Fields may be written to, so they share data only where they did before. */
    if (column == FIELD_RVA_RVA)
        return add_plain(&writer->field_data, cell->bytes, (uintptr_t)cell->bytes.data, size_max(cell->value, 8),
                         cell->bytes.size == 0);
    buffer_align(&writer->resources, 8);
    size_t offset = writer->resources.size;
    buffer_integer(&writer->resources, cell->bytes.size, 4);
    buffer_append(&writer->resources, cell->bytes);
    return (uint32_t)offset;
}

static uint32_t store_cell(struct writer *writer, const struct row *row, enum column column)
{
    const struct column_schema *schema = schema_column(column);
    const struct cell *cell = row_cell(row, column);
    struct bytes bytes = cell->bytes;
    if (cell->raw)
        return cell->value;
    switch (schema->kind) {
    case COLUMN_STRING:
        return bytes.size == 0 ? 0 : add_plain(&writer->strings, bytes, 0, 1, 1);
    case COLUMN_GUID:
        return bytes.size == 0 ? 0 : add_plain(&writer->guids, bytes, 0, 16, 0) / 16 + 1;
    case COLUMN_BLOB:
        if (column_is_signature(column))
            bytes = signature_map_tokens(writer->arena, bytes, schema->blob, final_token, writer);
        return bytes.size == 0 ? 0 : add_counted(&writer->blobs, bytes);
    case COLUMN_ADDRESS:
        return add_addressed(writer, row, column);
    case COLUMN_LIST:
        return token_row(numbering_token(&writer->numbering, row_ref(row, column)));
    default:
        return numbering_cell(&writer->numbering, row, column);
    }
}

/* Fills in the starts that no cell overrides. False if one does not fit 2 bytes although the list's table does. */
static bool store_list_starts(struct writer *writer, const struct list_schema *list)
{
    const struct numbering *numbering = &writer->numbering;
    enum table owners = column_table(list->column), listed = numbering_listed_table(numbering, list);
    uint32_t position = 0, count = numbering->sizes.rows[listed];
    for (uint32_t owner = 0; owner < numbering->sizes.rows[owners]; owner++) {
        while (position < count &&
               token_row(numbering_token(numbering, numbering->rows[listed][position]->owner)) <= owner)
            position++;
        uint32_t *value =
            &writer->values[owners][owner * schema_tables[owners].column_count + column_position(list->column)];
        if (*value == 0 && !row_cell(numbering->rows[owners][owner], list->column)->raw)
            *value = position + 1;
    }
    return count != 0xFFFF || position != count;
}

static void store_cells(struct writer *writer, struct metadata_header *header)
{
    const struct numbering *numbering = &writer->numbering;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        uint32_t count = numbering->sizes.rows[table];
        if (count == 0)
            continue;
        uint32_t *value = writer->values[table] =
            ARENA_ARRAY(writer->arena, uint32_t, count * schema_tables[table].column_count);
        for (uint32_t index = 0; index < count; index++)
            SCHEMA_EACH_COLUMN (column, table)
                *value++ = store_cell(writer, numbering->rows[table][index], column);
    }
    for (size_t index = 0; index < LIST_COUNT; index++)
        header->wide_indexes |= !store_list_starts(writer, &schema_lists[index]);
    header->uncompressed |= header->wide_indexes;
    header->heap_flags |= (writer->strings.contents.size > 0xFFFF ? HEAP_WIDE_STRINGS : 0) |
                          (writer->guids.contents.size > 0xFFFF ? HEAP_WIDE_GUIDS : 0) |
                          (writer->blobs.contents.size > 0xFFFF ? HEAP_WIDE_BLOBS : 0);
}

static void write_rows(struct writer *writer, struct buffer *out, const struct table_sizes *sizes, enum table table)
{
    uint8_t widths[COLUMN_LIMIT] = {0};
    size_t row_size = 0;
    SCHEMA_EACH_COLUMN (column, table)
        row_size += widths[column_position(column)] = column_width(sizes, column);
    uint8_t *at = buffer_reserve(out, row_size * sizes->rows[table]);
    const uint32_t *value = writer->values[table];
    for (uint32_t index = 0; index < sizes->rows[table]; index++) {
        SCHEMA_EACH_COLUMN (column, table) {
            if (has_field_data(writer->numbering.rows[table][index], column))
                VECTOR_PUSH(writer->arena, writer->data_cells, (uint32_t)(at - out->data));
            if (widths[column_position(column)] == 2)
                store_integer(at, *value++, 2);
            else
                store_integer(at, *value++, 4);
            at += widths[column_position(column)];
        }
    }
}

/* II.24.2.6. */
static struct bytes write_table_stream(struct writer *writer, const struct metadata_header *header)
{
    struct table_sizes sizes = writer->numbering.sizes;
    sizes.heap_flags = header->heap_flags;
    sizes.wide_indexes = header->wide_indexes;
    uint64_t present = 0;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        present |= (uint64_t)(sizes.rows[table] != 0) << table;
    struct buffer out = {.arena = writer->arena};
    const uint8_t start[] = {0, 0, 0, 0, header->tables_major, header->tables_minor, header->heap_flags, 1};
    buffer_append(&out, (struct bytes){start, sizeof start});
    buffer_integer(&out, present, 8);
    buffer_integer(&out, header->sorted, 8);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (sizes.rows[table] != 0)
            buffer_integer(&out, sizes.rows[table], 4);
    buffer_reserve(&out, header->heap_flags & HEAP_EXTRA_DATA ? 4 : 0);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (sizes.rows[table] != 0)
            write_rows(writer, &out, &sizes, table);
    /* The runtime reads a 2-byte cell as 4 bytes, so it wants room after the last. */
    buffer_reserve(&out, 2);
    return buffer_bytes(&out);
}

/* II.24.2.1 and II.24.2.2. Of two streams with one name the last counts, so the extra ones go first. */
static struct bytes write_root(struct writer *writer, const struct metadata_header *header)
{
    VECTOR(struct stream) streams = {0};
    VECTOR_EACH (stream, writer->module->extra_streams)
        VECTOR_PUSH(writer->arena, streams, *stream);
    size_t table_stream = streams.count;
    const struct stream own[] = {
        {.name = bytes_of(header->uncompressed ? "#-" : "#~"), .data = write_table_stream(writer, header)},
        {.name = BYTES("#Strings"), .data = buffer_bytes(&writer->strings.contents)},
        {.name = BYTES("#US"), .data = buffer_bytes(&writer->user_strings.contents)},
        {.name = BYTES("#GUID"), .data = buffer_bytes(&writer->guids.contents)},
        {.name = BYTES("#Blob"), .data = buffer_bytes(&writer->blobs.contents)},
        {.name = BYTES("#JTD"), .data = BYTES("")},
    };
    for (size_t index = 0; index < COUNT_OF(own) - !header->wide_indexes; index++)
        VECTOR_PUSH(writer->arena, streams, own[index]);

    struct buffer out = {.arena = writer->arena};
    buffer_integer(&out, METADATA_SIGNATURE, 4);
    buffer_integer(&out, (uint32_t)header->root_minor << 16 | header->root_major, 8);
    buffer_integer(&out, align_up(header->version.size, 4), 4);
    buffer_append(&out, header->version);
    buffer_align(&out, 4);
    buffer_integer(&out, streams.count << 16, 4);
    VECTOR_EACH (stream, streams) {
        stream->header_offset = out.size;
        buffer_reserve(&out, 8);
        buffer_append(&out, stream->name);
        buffer_reserve(&out, 4 - stream->name.size % 4);
    }
    VECTOR_EACH (stream, streams) {
        if (stream == &streams.items[table_stream])
            VECTOR_EACH (cell, writer->data_cells)
                *cell += (uint32_t)out.size;
        store_integer(out.data + stream->header_offset, (uint64_t)align_up(stream->data.size, 4) << 32 | out.size, 8);
        buffer_append(&out, stream->data);
        buffer_align(&out, 4);
    }
    return buffer_bytes(&out);
}

struct bytes module_write(struct arena *arena, const struct module *module)
{
    ARENA_SCOPED(scratch);
    struct writer writer = {
        .module = module,
        .arena = &scratch,
        .strings = start_heap(&scratch, BYTES("\0")),
        .user_strings = start_heap(&scratch, BYTES("\0")),
        .blobs = start_heap(&scratch, BYTES("\0")),
        .guids = start_heap(&scratch, BYTES("")),
        .code = start_heap(&scratch, BYTES("")),
        .field_data = start_heap(&scratch, BYTES("")),
        .resources.arena = &scratch,
    };
    struct metadata_header header = module->metadata;
    numbering_assign(&writer.numbering, &scratch, module);
    store_cells(&writer, &header);
    struct bytes metadata = write_root(&writer, &header);
    struct token entry_point = numbering_token(&writer.numbering, module->pe.entry_point);
    return pe_write(arena, module,
                    &(struct pe_parts){
                        .code = buffer_bytes(&writer.code.contents),
                        .metadata = metadata,
                        .resources = buffer_bytes(&writer.resources),
                        .field_data = buffer_bytes(&writer.field_data.contents),
                        .entry_point = token_is_nil(entry_point) ? TOKEN_NIL : entry_point,
                        .data_cells = writer.data_cells.items,
                        .data_cell_count = writer.data_cells.count,
                    });
}
