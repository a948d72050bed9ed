#include "corpora/import.h"

#include "lib/metadata/flags.h"

const struct donor *donor_create(struct arena *arena, const struct module *module)
{
    struct donor *donor = ARENA_NEW(arena, struct donor);
    donor->module = module;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        donor->first_child[table] = ARENA_ARRAY(arena, struct token, module->tables[table].count + 1);
        donor->next_sibling[table] = ARENA_ARRAY(arena, struct token, module->tables[table].count + 1);
    }
    /* Backwards, so that each chain runs forwards. Ptr rows and debug tables describe the donor alone. */
    for (enum table table = TABLE_DOCUMENT; table-- > 0;) {
        if (table_is_pointer(table))
            continue;
        for (size_t index = module->tables[table].count; index-- > 0;) {
            const struct row *row = module->tables[table].items[index];
            struct token parent = row_parent(row);
            if (row->removed || module_row(module, parent) == NULL)
                continue;
            struct token *first = &donor->first_child[token_table(parent)][token_row(parent)];
            donor->next_sibling[table][index + 1] = *first;
            *first = row->id;
        }
    }
    return donor;
}

struct import {
    struct module *module;
    const struct donor *donor;
    struct arena *scratch;
    struct token root;
    struct map new_ids;
    VECTOR(const struct row *) sources; /* of the rows that were added, in that order */
};

static const struct row *first_child(const struct donor *donor, struct token id)
{
    return module_row(donor->module, donor->first_child[token_table(id)][token_row(id)]);
}

static const struct row *next_sibling(const struct donor *donor, const struct row *row)
{
    return module_row(donor->module, donor->next_sibling[row_table(row)][token_row(row->id)]);
}

static const char *text_of(struct import *import, const struct row *row, enum column column)
{
    return arena_string(import->scratch, row_bytes(row, column));
}

static struct token import_token(void *context, struct token id);

/* The row that the module has already for the same thing, or nil. */
static struct token find_twin(struct import *import, const struct row *source)
{
    enum table table = row_table(source);
    if (table == TABLE_MODULE || table == TABLE_ASSEMBLY || token_equal(source->id, token_make(TABLE_TYPE_DEF, 1)))
        return token_make(table, 1);
    if (table == TABLE_ASSEMBLY_REF)
        MODULE_EACH (row, import->module, table)
            if (bytes_equal(row_bytes(row, ASSEMBLY_REF_NAME), row_bytes(source, ASSEMBLY_REF_NAME)))
                return row->id;
    if (table != TABLE_TYPE_REF || token_table(row_ref(source, TYPE_REF_SCOPE)) != TABLE_ASSEMBLY_REF)
        return TOKEN_NIL;
    return module_type_ref(import->module, import_token(import, row_ref(source, TYPE_REF_SCOPE)),
                           text_of(import, source, TYPE_REF_NAMESPACE), text_of(import, source, TYPE_REF_NAME));
}

static struct token import_token(void *context, struct token id)
{
    struct import *import = context;
    const struct module *from = import->donor->module;
    struct token known = {(uint32_t)map_get(&import->new_ids, BYTES(""), id.value)};
    const struct row *source = module_row(from, id);
    if (!token_is_nil(known))
        return known;
    if (token_table(id) == TABLE_USER_STRING) {
        struct bytes entry = heap_entry(from->user_strings, token_row(id));
        known = entry.data == NULL ? id : module_add_user_string(import->module, entry);
    } else if (source == NULL) {
        return id;
    } else if (token_is_nil(known = find_twin(import, source))) {
        struct row *copy = module_add_copy(import->module, source, import_token(import, source->owner));
        copy->order = ROW_LIMIT + token_row(id); /* layout and dispatch depend on the order of rows */
        known = copy->id;
        VECTOR_PUSH(import->scratch, import->sources, source);
    }
    *map_slot(&import->new_ids, BYTES(""), id.value) = known.value;
    return known;
}

static bool outline_needs(const struct module *module, const struct row *parent, const struct row *child)
{
    switch (row_table(child)) {
    case TABLE_METHOD_DEF:
        return row_value(child, METHOD_DEF_FLAGS) & METHOD_VIRTUAL ||
               (row_value(child, METHOD_DEF_IMPL_FLAGS) & CODE_TYPE_MASK) == CODE_RUNTIME;
    case TABLE_FIELD:
        return !(row_value(child, FIELD_FLAGS) & FIELD_STATIC) && module_is_value_type(module, parent);
    case TABLE_CUSTOM_ATTRIBUTE: /* those that decide a layout, such as IsByRefLike, are on value types */
        return row_table(parent) == TABLE_TYPE_DEF && module_is_value_type(module, parent);
    case TABLE_EVENT_MAP:
    case TABLE_PROPERTY_MAP:
        return false;
    default:
        return true;
    }
}

static bool belongs_to_root(const struct import *import, const struct row *row)
{
    for (int depth = 0; row != NULL && depth < 8; depth++, row = module_row(import->donor->module, row_parent(row)))
        if (token_equal(row->id, import->root))
            return true;
    return false;
}

/* A member of a generic instance is referred to by name, so nothing else would bring it along. */
static void import_named_members(struct import *import, const struct row *reference)
{
    const struct module *from = import->donor->module;
    const struct row *parent = module_row(from, row_ref(reference, MEMBER_REF_CLASS));
    if (parent != NULL && row_table(parent) == TABLE_TYPE_SPEC) {
        const struct signature_node *type =
            signature_parse(import->scratch, row_bytes(parent, TYPE_SPEC_SIGNATURE), BLOB_TYPE_SIGNATURE, NULL);
        parent =
            type != NULL && type->element == ELEMENT_GENERIC_INSTANCE ? module_row(from, type->child->token) : NULL;
    }
    if (parent == NULL)
        return;
    for (const struct row *child = first_child(import->donor, parent->id); child;
         child = next_sibling(import->donor, child))
        if ((row_table(child) == TABLE_FIELD || row_table(child) == TABLE_METHOD_DEF) &&
            bytes_equal(row_bytes(child, row_table(child) == TABLE_FIELD ? FIELD_NAME : METHOD_DEF_NAME),
                        row_bytes(reference, MEMBER_REF_NAME)))
            import_token(import, child->id);
}

static void finish_row(struct import *import, const struct row *source)
{
    struct row *copy = module_row(import->module, import_token(import, source->id));
    bool whole = belongs_to_root(import, source);
    if (!whole && copy->body != NULL)
        copy->body = body_throwing(import->module->arena);
    row_map_tokens(import->module->arena, copy, import_token, import);
    if (row_table(source) == TABLE_MEMBER_REF)
        import_named_members(import, source);
    for (const struct row *child = first_child(import->donor, source->id); child;
         child = next_sibling(import->donor, child))
        if (whole || outline_needs(import->donor->module, source, child))
            import_token(import, child->id);
}

/* Two top-level types may not share a name. */
static void make_name_unique(struct module *module, struct row *type)
{
    MODULE_EACH (other, module, TABLE_TYPE_DEF) {
        struct bytes name = row_bytes(type, TYPE_DEF_NAME);
        if (other != type && (row_value(type, TYPE_DEF_FLAGS) & TYPE_VISIBILITY_MASK) < TYPE_NESTED_PUBLIC &&
            bytes_equal(row_bytes(other, TYPE_DEF_NAME), name) &&
            bytes_equal(row_bytes(other, TYPE_DEF_NAMESPACE), row_bytes(type, TYPE_DEF_NAMESPACE)))
            row_set_bytes(type, TYPE_DEF_NAMESPACE, bytes_of(arena_format(module->arena, "N%u", token_row(type->id))));
    }
}

struct token donor_import(struct module *module, const struct donor *donor, struct token type, size_t row_limit)
{
    ARENA_SCOPED(scratch);
    struct import import = {module, donor, &scratch, type, .new_ids.arena = &scratch};
    struct token result = import_token(&import, type);
    for (size_t index = 0; index < import.sources.count; index++) {
        if (import.sources.count > row_limit)
            return TOKEN_NIL;
        finish_row(&import, import.sources.items[index]);
    }
    VECTOR_EACH (source, import.sources)
        if (row_table(*source) == TABLE_TYPE_DEF)
            make_name_unique(module, module_row(module, import_token(&import, (*source)->id)));
    module->writable_data |= donor->module->writable_data;
    return result;
}
