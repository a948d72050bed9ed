#include "lib/metadata/module.h"

/* What ilasm and the C# compiler emit for a library that runs anywhere. */
static const struct pe_header default_pe = {
    .machine = PE_MACHINE_I386,
    .characteristics = PE_FILE_IS_DLL | 0x0102,
    .subsystem = 3,
    .dll_characteristics = 0x8540,
    .file_alignment = 0x200,
    .image_base = 0x400000,
    .stack_reserve = 0x100000,
    .runtime_major = 2,
    .runtime_minor = 5,
    .cli_flags = CLI_IL_ONLY,
};

void module_name(struct module *module, const char *name, unsigned build)
{
    struct row *self = module_row(module, token_make(TABLE_MODULE, 1));
    uint32_t hash = (uint32_t)bytes_hash(bytes_of(name), build);
    row_set_bytes(self, MODULE_NAME, bytes_of(arena_format(module->arena, "%s.dll", name)));
    row_set_bytes(self, MODULE_MVID, bytes_of(arena_format(module->arena, "aotstres%08x", hash)));
    row_set_bytes(module_row(module, token_make(TABLE_ASSEMBLY, 1)), ASSEMBLY_NAME,
                  arena_bytes(module->arena, bytes_of(name)));
}

struct module *module_create(struct arena *arena, const char *name)
{
    struct module *module = ARENA_NEW(arena, struct module);
    module->arena = arena;
    module->pe = default_pe;
    module->metadata = (struct metadata_header){
        .root_major = 1, .root_minor = 1, .version = BYTES("v4.0.30319\0\0"), .tables_major = 2};
    for (enum table table = 0; table < TABLE_DOCUMENT; table++)
        if (schema_tables[table].sort_key != COLUMN_NONE)
            module->metadata.sorted |= (uint64_t)1 << table;

    module_add(module, TABLE_MODULE, TOKEN_NIL);
    row_set_value(module_add(module, TABLE_ASSEMBLY, TOKEN_NIL), ASSEMBLY_HASH_ALGORITHM, 0x8004);
    module_name(module, name, 0);
    row_set_bytes(module_add(module, TABLE_TYPE_DEF, TOKEN_NIL), TYPE_DEF_NAME, BYTES("<Module>"));
    return module;
}

/* Gives a vector items of its own. */
#define UNSHARE(arena, vector)                                                                                         \
    ((vector).capacity = (vector).count,                                                                               \
     (vector).items = arena_copy(arena, (vector).items, (vector).count * sizeof *(vector).items))

struct module *module_copy(struct arena *arena, const struct module *module)
{
    struct module *copy = arena_copy(arena, module, sizeof *module);
    copy->arena = arena;
    UNSHARE(arena, copy->extra_streams);
    UNSHARE(arena, copy->debug_entries);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (module->tables[table].items == NULL)
            continue;
        UNSHARE(arena, copy->tables[table]);
        VECTOR_EACH (row, copy->tables[table])
            *row = arena_copy(arena, *row, row_size(table));
    }
    return copy;
}

struct row *module_next(const struct module *module, struct token id)
{
    for (size_t index = token_row(id); index < module->tables[token_table(id)].count; index++)
        if (!module->tables[token_table(id)].items[index]->removed)
            return module->tables[token_table(id)].items[index];
    return NULL;
}

size_t module_count(const struct module *module, enum table table)
{
    size_t count = 0;
    MODULE_EACH (row, module, table)
        count++;
    return count;
}

size_t module_total_rows(const struct module *module)
{
    size_t count = 0;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        count += module_count(module, table);
    return count;
}

struct row *module_add(struct module *module, enum table table, struct token owner)
{
    struct row *row = arena_allocate(module->arena, row_size(table));
    VECTOR_PUSH(module->arena, module->tables[table], row);
    row->order = (uint32_t)module->tables[table].count;
    row->id = token_make(table, row->order);
    row->owner = owner;
    if (token_is_nil(owner))
        return row;
    const struct list_schema *list = schema_list_of(table);
    if (table == list->members && list->pointers != TABLE_NONE && module_next(module, token_make(list->pointers, 0)))
        row_set_ref(module_add(module, list->pointers, owner), column_make(list->pointers, 0), row->id);
    return row;
}

struct row *module_add_copy(struct module *module, const struct row *source, struct token owner)
{
    struct row *row = module_add(module, row_table(source), owner);
    row->body = source->body;
    SCHEMA_EACH_COLUMN (column, row_table(source))
        if (schema_column(column)->kind != COLUMN_LIST)
            *row_cell(row, column) = *row_cell(source, column);
    return row;
}

struct token module_assembly_ref(struct module *module, const char *name)
{
    MODULE_EACH (row, module, TABLE_ASSEMBLY_REF)
        if (bytes_are(row_bytes(row, ASSEMBLY_REF_NAME), name))
            return row->id;
    struct row *row = module_add(module, TABLE_ASSEMBLY_REF, TOKEN_NIL);
    row_set_bytes(row, ASSEMBLY_REF_NAME, arena_bytes(module->arena, bytes_of(name)));
    if (strcmp(name, "mscorlib") == 0) {
        row_set_value(row, ASSEMBLY_REF_MAJOR, 4);
        row_set_bytes(row, ASSEMBLY_REF_PUBLIC_KEY, BYTES("\xB7\x7A\x5C\x56\x19\x34\xE0\x89"));
    }
    return row->id;
}

struct token module_type_ref(struct module *module, struct token scope, const char *space, const char *name)
{
    MODULE_EACH (row, module, TABLE_TYPE_REF)
        if (token_equal(row_ref(row, TYPE_REF_SCOPE), scope) && bytes_are(row_bytes(row, TYPE_REF_NAME), name) &&
            bytes_are(row_bytes(row, TYPE_REF_NAMESPACE), space))
            return row->id;
    struct row *row = module_add(module, TABLE_TYPE_REF, TOKEN_NIL);
    row_set_ref(row, TYPE_REF_SCOPE, scope);
    row_set_bytes(row, TYPE_REF_NAMESPACE, arena_bytes(module->arena, bytes_of(space)));
    row_set_bytes(row, TYPE_REF_NAME, arena_bytes(module->arena, bytes_of(name)));
    return row->id;
}

struct token module_core_type(struct module *module, const char *space, const char *name)
{
    MODULE_EACH (row, module, TABLE_TYPE_REF)
        if (bytes_are(row_bytes(row, TYPE_REF_NAME), "Object") &&
            bytes_are(row_bytes(row, TYPE_REF_NAMESPACE), "System"))
            return module_type_ref(module, row_ref(row, TYPE_REF_SCOPE), space, name);
    return module_type_ref(module, module_assembly_ref(module, "mscorlib"), space, name);
}

struct token module_member_ref(struct module *module, struct token parent, struct bytes name, struct bytes signature)
{
    MODULE_EACH (row, module, TABLE_MEMBER_REF)
        if (token_equal(row_ref(row, MEMBER_REF_CLASS), parent) && bytes_equal(row_bytes(row, MEMBER_REF_NAME), name) &&
            bytes_equal(row_bytes(row, MEMBER_REF_SIGNATURE), signature))
            return row->id;
    struct row *row = module_add(module, TABLE_MEMBER_REF, TOKEN_NIL);
    row_set_ref(row, MEMBER_REF_CLASS, parent);
    row_set_bytes(row, MEMBER_REF_NAME, name);
    row_set_bytes(row, MEMBER_REF_SIGNATURE, signature);
    return row->id;
}

struct token module_signature(struct module *module, enum table table, struct bytes signature)
{
    assert(table == TABLE_TYPE_SPEC || table == TABLE_STAND_ALONE_SIG);
    MODULE_EACH (row, module, table)
        if (bytes_equal(row_bytes(row, column_make(table, 0)), signature))
            return row->id;
    struct row *row = module_add(module, table, TOKEN_NIL);
    row_set_bytes(row, column_make(table, 0), signature);
    return row->id;
}

void module_change_signature(struct module *module, struct row *row, enum column column, struct bytes signature)
{
    static const struct {
        enum column signature, name;
    } members[] = {{FIELD_SIGNATURE, FIELD_NAME},
                   {METHOD_DEF_SIGNATURE, METHOD_DEF_NAME},
                   {MEMBER_REF_SIGNATURE, MEMBER_REF_NAME}};
    struct bytes old = row_bytes(row, column);
    row_set_bytes(row, column, signature);
    if (column != FIELD_SIGNATURE && column != METHOD_DEF_SIGNATURE)
        return;
    struct bytes name = row_bytes(row, column == FIELD_SIGNATURE ? FIELD_NAME : METHOD_DEF_NAME);
    if (bytes_are(name, ".ctor")) /* every class has one, and they have nothing to do with each other */
        return;
    for (size_t kind = 0; kind < COUNT_OF(members); kind++)
        MODULE_EACH (other, module, column_table(members[kind].signature))
            if (bytes_equal(row_bytes(other, members[kind].name), name) &&
                bytes_equal(row_bytes(other, members[kind].signature), old))
                row_set_bytes(other, members[kind].signature, signature);
}

struct token module_add_user_string(struct module *module, struct bytes entry)
{
    struct buffer heap = {.arena = module->arena};
    buffer_append(&heap, module->user_strings.size == 0 ? BYTES("\0") : module->user_strings);
    struct token id = token_make(TABLE_USER_STRING, (uint32_t)heap.size);
    buffer_counted(&heap, entry);
    module->user_strings = buffer_bytes(&heap);
    return id;
}

bool module_is_value_type(const struct module *module, const struct row *type)
{
    const struct row *base =
        row_table(type) == TABLE_TYPE_DEF ? module_row(module, row_ref(type, TYPE_DEF_EXTENDS)) : NULL;
    return base != NULL && row_table(base) == TABLE_TYPE_REF &&
           (bytes_are(row_bytes(base, TYPE_REF_NAME), "ValueType") ||
            bytes_are(row_bytes(base, TYPE_REF_NAME), "Enum"));
}

unsigned generic_arity(const struct module *module, struct token owner)
{
    unsigned count = 0;
    MODULE_EACH (parameter, module, TABLE_GENERIC_PARAM)
        count += token_equal(row_ref(parameter, GENERIC_PARAM_OWNER), owner);
    return count;
}

struct token row_parent(const struct row *row)
{
    enum column column = schema_parent_column(row_table(row));
    return column == COLUMN_NONE ? row->owner : row_ref(row, column);
}

void row_map_tokens(struct arena *arena, struct row *row, token_mapper *map, void *context)
{
    SCHEMA_EACH_COLUMN (column, row_table(row)) {
        struct cell *cell = row_cell(row, column);
        if (cell->raw)
            continue;
        if (column_is_signature(column))
            cell->bytes = signature_map_tokens(arena, cell->bytes, schema_column(column)->blob, map, context);
        else if (column_is_reference(column) && !token_is_nil(row_ref(row, column)))
            cell->value = map(context, row_ref(row, column)).value;
    }
    if (row->body != NULL)
        row->body = body_map_tokens(arena, row->body, map, context);
}

struct visit {
    token_visitor *visit;
    void *context;
};

static struct token visit_token(void *context, struct token id)
{
    const struct visit *visit = context;
    visit->visit(visit->context, id);
    return id;
}

void row_visit_tokens(struct arena *scratch, const struct row *row, token_visitor *visit, void *context)
{
    row_map_tokens(scratch, arena_copy(scratch, row, row_size(row_table(row))), visit_token,
                   &(struct visit){visit, context});
}
