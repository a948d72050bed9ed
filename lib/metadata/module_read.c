/* Lifts a file into the editable module. */
#include "lib/metadata/module.h"

#include "lib/metadata/field_data.h"
#include "lib/metadata/flags.h"

enum {
    UNREADABLE_BODY_SIZE = 256,
};

struct lifter {
    struct module *module;
    const struct lookup *lookup;
    const struct image *image;
    struct map bodies; /* by RVA */
    struct field_data_reader field_data;
    size_t bytes_seen;
};

static void set_bytes_or_raw(struct lifter *lifter, struct cell *cell, struct bytes bytes, uint32_t stored)
{
    *cell = bytes.data == NULL ? (struct cell){.value = stored, .raw = true} : (struct cell){.bytes = bytes};
    lifter->bytes_seen += bytes.size;
}

static void lift_body(struct lifter *lifter, struct row *method, uint32_t rva)
{
    struct bytes bytes = pe_at(&lifter->image->pe, rva);
    uint64_t *shared = map_slot(&lifter->bodies, BYTES(""), rva);
    if (*shared == 0)
        *shared = (uintptr_t)body_read(lifter->module->arena, bytes, NULL);
    method->body = (const struct body *)*shared;
    if (method->body != NULL)
        lifter->bytes_seen += method->body->stored_size;
    else
        set_bytes_or_raw(lifter, row_cell(method, METHOD_DEF_RVA),
                         bytes_slice(bytes, 0, size_min(bytes.size, UNREADABLE_BODY_SIZE)), rva);
}

static void lift_field_data(struct lifter *lifter, struct row *row, uint32_t rva)
{
    struct field_data data = field_data_read(&lifter->field_data, row->id);
    struct cell *cell = row_cell(row, FIELD_RVA_RVA);
    set_bytes_or_raw(lifter, cell, data.bytes, rva);
    if (cell->raw)
        return;
    cell->value = data.alignment;
    lifter->module->writable_data |= data.own_section;
}

static void lift_cell(struct lifter *lifter, struct row *row, enum column column)
{
    const struct image *image = lifter->image;
    uint32_t stored = image_cell(image, row->id, column);
    switch (schema_column(column)->kind) {
    case COLUMN_U16:
    case COLUMN_U32:
        row_set_value(row, column, stored);
        break;
    case COLUMN_STRING:
    case COLUMN_GUID:
    case COLUMN_BLOB:
        set_bytes_or_raw(lifter, row_cell(row, column), image_heap_item(image, row->id, column), stored);
        break;
    case COLUMN_INDEX:
    case COLUMN_CODED: {
        struct token target = column_decode(column, stored);
        if (token_is_nil(target) || image_has(image, target))
            row_set_ref(row, column, target);
        else
            row_set_raw(row, column, stored);
        break;
    }
    case COLUMN_ADDRESS:
        if (column == MANIFEST_RESOURCE_OFFSET)
            set_bytes_or_raw(lifter, row_cell(row, column), image_resource(image, row->id), stored);
        else if (column == FIELD_RVA_RVA)
            lift_field_data(lifter, row, stored);
        else if (stored != 0)
            lift_body(lifter, row, stored);
        break;
    case COLUMN_LIST:
        break;
    }
}

/* Gives members their owners, and keeps each start that is not the one the writer would work out. */
static void lift_list(struct lifter *lifter, const struct list_schema *list)
{
    struct module *module = lifter->module;
    enum table indexed = image_count(lifter->image, list->pointers) != 0 ? list->pointers : list->members;
    MODULE_EACH (member, module, list->members)
        member->owner = lookup_owner(lifter->lookup, member->id);
    MODULE_EACH (owner, module, column_table(list->column)) {
        struct span members = lookup_members(lifter->lookup, owner->id, list->column);
        for (uint32_t position = members.start; position < members.start + members.count; position++)
            module->tables[indexed].items[position - 1]->owner = owner->id;
        uint32_t stored = image_cell(lifter->image, owner->id, list->column);
        if (stored == members.start)
            continue;
        if (image_has(lifter->image, token_make(indexed, stored)))
            row_set_ref(owner, list->column, token_make(indexed, stored));
        else
            row_set_raw(owner, list->column, stored);
    }
}

static void lift_container(struct module *module, const struct image *image)
{
    module->pe = image->pe.header;
    module->metadata = image->header;
    module->user_strings = image->user_strings;
    if (image->pe.ready_to_run) {
        ARENA_SCOPED(scratch);
        module->pe = module_create(&scratch, "")->pe;
        module->pe.characteristics = image->pe.header.characteristics;
        module->pe.entry_point = image->pe.header.entry_point;
    }
    const struct bytes used[] = {image->table_stream, image->strings, image->user_strings, image->guids, image->blobs};
    for (const struct stream *stream = image->streams; stream < image->streams + image->stream_count; stream++) {
        bool extra = !bytes_are(stream->name, "#JTD");
        for (size_t index = 0; index < COUNT_OF(used); index++)
            extra &= stream->data.data != used[index].data || stream->data.size != used[index].size;
        if (extra)
            VECTOR_PUSH(module->arena, module->extra_streams, *stream);
    }
    struct pe_debug_entry entry;
    for (size_t index = 0; index < 16 && pe_debug_entry(&image->pe, index, &entry); index++)
        if (entry.data.data != NULL)
            VECTOR_PUSH(module->arena, module->debug_entries, entry);
}

static bool has_native_methods(const struct image *image)
{
    if (image->pe.ready_to_run || image->pe.header.cli_flags & CLI_IL_ONLY)
        return false;
    IMAGE_EACH (method, image, TABLE_METHOD_DEF)
        if ((image_cell(image, method, METHOD_DEF_IMPL_FLAGS) & CODE_TYPE_MASK) == CODE_NATIVE &&
            image_cell(image, method, METHOD_DEF_RVA) != 0)
            return true;
    return false;
}

static bool lift(struct lifter *lifter, struct error *error)
{
    const struct image *image = lifter->image;
    if (has_native_methods(image))
        return error_at(error, 0, "the assembly is mixed-mode: some of its methods are native code");
    lift_container(lifter->module, image);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        IMAGE_EACH (token, image, table) {
            struct row *row = module_add(lifter->module, table, TOKEN_NIL);
            SCHEMA_EACH_COLUMN (column, table)
                lift_cell(lifter, row, column);
            if (lifter->bytes_seen > image_sharing_budget(image))
                return error_at(error, 0, TOO_MUCH_SHARING);
        }
        if (!image_is_sorted(image, table))
            lifter->module->unsorted |= (uint64_t)1 << table;
    }
    for (size_t index = 0; index < LIST_COUNT; index++)
        lift_list(lifter, &schema_lists[index]);
    return true;
}

struct module *module_read(struct arena *arena, struct bytes file, struct error *error)
{
    ARENA_SCOPED(scratch);
    const struct lookup *lookup = lookup_open(&scratch, file, error);
    if (lookup == NULL)
        return NULL;
    struct module *module = ARENA_NEW(arena, struct module);
    module->arena = arena;
    struct lifter lifter = {module, lookup, &lookup->image, .field_data = {.scratch = &scratch, .lookup = lookup},
                            .bodies.arena = &scratch};
    return lift(&lifter, error) ? module : NULL;
}
