/* Operators that add, remove, move and splice rows. */
#include "corpora/mutate/operator.h"

#include "lib/metadata/prune.h"

enum { SPLICE_ROW_LIMIT = 200, MODULE_ROW_LIMIT = 1500 };

/* What referred to the row is left with nil. */
static bool remove_row(struct mutation *mutation)
{
    struct row *row = pick_any_row(mutation);
    if (row != NULL)
        row->removed = true;
    return row != NULL;
}

static bool remove_and_mend(struct mutation *mutation)
{
    if (!remove_row(mutation))
        return false;
    module_prune(mutation->module);
    return true;
}

static bool duplicate_row(struct mutation *mutation)
{
    const struct row *row = pick_any_row(mutation);
    if (row != NULL)
        module_add_copy(mutation->module, row, row->owner);
    return row != NULL;
}

/* II.23.4: a native type, then whatever operands it may take. */
static void write_marshalling(struct mutation *mutation, struct buffer *out)
{
    uint32_t native = 1 + pick_variant(mutation, 0x30);
    buffer_integer(out, native, 1);
    for (uint32_t count = rng_below(mutation->rng, 5); count != 0; count--)
        buffer_compressed(out,
                          rng_one_in(mutation->rng, 2) ? rng_below(mutation->rng, 4) : rng_below(mutation->rng, 0x31));
}

static struct bytes random_blob(struct mutation *mutation, enum blob_kind kind)
{
    struct buffer out = {.arena = mutation->arena};
    if (kind == BLOB_MARSHAL) {
        write_marshalling(mutation, &out);
    } else if (kind == BLOB_ATTRIBUTE) {
        buffer_integer(&out, 1, 4);
    } else if (kind < BLOB_FIELD_SIGNATURE) {
        buffer_integer(&out, rng_next(mutation->rng), (size_t)1 << rng_below(mutation->rng, 4));
    } else {
        static const uint8_t conventions[] = {
            [BLOB_FIELD_SIGNATURE] = CONVENTION_FIELD,        [BLOB_METHOD_SIGNATURE] = CONVENTION_HAS_THIS,
            [BLOB_STAND_ALONE_SIGNATURE] = CONVENTION_LOCALS, [BLOB_PROPERTY_SIGNATURE] = CONVENTION_PROPERTY,
            [BLOB_INSTANTIATION] = CONVENTION_INSTANTIATION,
        };
        if (kind != BLOB_TYPE_SIGNATURE)
            buffer_integer(&out, conventions[kind], 1);
        if (kind != BLOB_TYPE_SIGNATURE && kind != BLOB_FIELD_SIGNATURE)
            buffer_compressed(&out, kind == BLOB_STAND_ALONE_SIGNATURE || kind == BLOB_INSTANTIATION);
        write_random_type(mutation, &out, 0);
    }
    return buffer_bytes(&out);
}

/* Numbers and names come from a `model` row where the table has one. */
static void fill_cell(struct mutation *mutation, struct row *row, enum column column, const struct row *model)
{
    const struct column_schema *schema = schema_column(column);
    if (column_is_reference(column)) {
        row_set_ref(row, column, pick_target(mutation, column));
    } else if (schema->kind == COLUMN_BLOB && (model == NULL || rng_one_in(mutation->rng, 2))) {
        row_set_bytes(row, column, random_blob(mutation, schema->blob));
    } else if (schema->kind == COLUMN_STRING && (model == NULL || rng_one_in(mutation->rng, 2))) {
        row_set_bytes(row, column, bytes_of(arena_format(mutation->arena, "n%u", token_row(row->id))));
    } else if (column == FIELD_RVA_RVA || column == MANIFEST_RESOURCE_OFFSET) {
        row_set_bytes(row, column, BYTES("0123456789abcdef"));
    } else if (model != NULL && schema->kind != COLUMN_LIST) {
        *row_cell(row, column) = *row_cell(model, column);
    } else if (schema->kind <= COLUMN_U32 && schema->defined_bits == 0) {
        row_set_value(row, column, (1U << rng_below(mutation->rng, 5)) / 2);
    }
}

static struct row *add_row_to(struct mutation *mutation, enum table table)
{
    const struct list_schema *list = schema_list_of(table);
    const struct row *model = pick_row(mutation, table, NULL);
    const struct row *owner = list == NULL ? NULL : pick_row(mutation, column_table(list->column), NULL);
    struct row *row = module_add(mutation->module, table, owner == NULL ? TOKEN_NIL : owner->id);
    SCHEMA_EACH_COLUMN (column, table)
        fill_cell(mutation, row, column, model);
    if (model != NULL && model->body != NULL)
        row->body = body_throwing(mutation->arena);
    module_announce(mutation->module, row, true);
    return row;
}

static bool add_row(struct mutation *mutation)
{
    enum table table = pick_variant(mutation, TABLE_COUNT);
    return schema_tables[table].name != NULL && add_row_to(mutation, table) != NULL;
}

/* The tables that shape types and calls. */
static bool add_shaping_row(struct mutation *mutation)
{
    static const enum table tables[] = {
        TABLE_FIELD,     TABLE_METHOD_DEF,    TABLE_INTERFACE_IMPL,           TABLE_METHOD_IMPL,  TABLE_CLASS_LAYOUT,
        TABLE_FIELD_RVA, TABLE_GENERIC_PARAM, TABLE_GENERIC_PARAM_CONSTRAINT, TABLE_FIELD_LAYOUT, TABLE_IMPL_MAP,
    };
    return add_row_to(mutation, PICK_VARIANT(mutation, tables)) != NULL;
}

static bool change_marshalling(struct mutation *mutation)
{
    struct row *row = pick_row(mutation, TABLE_FIELD_MARSHAL, NULL);
    if (row != NULL)
        row_set_bytes(row, FIELD_MARSHAL_NATIVE_TYPE, random_blob(mutation, BLOB_MARSHAL));
    return row != NULL;
}

static bool move_member(struct mutation *mutation)
{
    const struct list_schema *list = &PICK_VARIANT(mutation, schema_lists);
    struct row *member = pick_row(mutation, list->pointers, NULL);
    member = member != NULL ? member : pick_row(mutation, list->members, NULL);
    const struct row *owner = pick_row(mutation, column_table(list->column), NULL);
    if (member == NULL || owner == NULL || token_equal(member->owner, owner->id))
        return false;
    member->owner = owner->id;
    return true;
}

/* In a sorted table this breaks the order, and the file may or may not admit it. */
static bool swap_rows(struct mutation *mutation)
{
    struct row *first = pick_any_row(mutation);
    struct row *second = first == NULL ? NULL : pick_row(mutation, row_table(first), NULL);
    if (first == second)
        return false;
    uint32_t order = first->order;
    first->order = second->order;
    second->order = order;
    uint64_t bit = (uint64_t)1 << row_table(first);
    mutation->module->unsorted |= bit;
    if (pick_variant(mutation, 2))
        mutation->module->metadata.sorted &= ~bit;
    return true;
}

/* Brings in a type from another assembly, and sometimes makes a local type build on it. */
static bool splice_type(struct mutation *mutation)
{
    if (mutation->donor == NULL || module_total_rows(mutation->module) > MODULE_ROW_LIMIT)
        return false;
    const struct module *from = mutation->donor->module;
    const struct row *type =
        module_row(from, token_make(TABLE_TYPE_DEF, 2 + rng_below(mutation->rng, from->tables[TABLE_TYPE_DEF].count)));
    struct token user =
        token_make(TABLE_TYPE_DEF, 2 + rng_below(mutation->rng, mutation->module->tables[TABLE_TYPE_DEF].count));
    struct module *grown = module_copy(mutation->arena, mutation->module);
    struct token added = type == NULL ? TOKEN_NIL : donor_import(grown, mutation->donor, type->id, SPLICE_ROW_LIMIT);
    if (token_is_nil(added))
        return false;
    mutation->module = grown;
    if (module_row(grown, user) == NULL || pick_variant(mutation, 2))
        return true;
    if (generic_arity(grown, added) != 0) {
        struct buffer instance = {.arena = mutation->arena};
        write_named_type(mutation, &instance, added, 0);
        added = module_signature(grown, TABLE_TYPE_SPEC, buffer_bytes(&instance));
    }
    if (row_value(type, TYPE_DEF_FLAGS) & TYPE_INTERFACE) {
        struct row *implementation = module_add(grown, TABLE_INTERFACE_IMPL, TOKEN_NIL);
        row_set_ref(implementation, INTERFACE_IMPL_CLASS, user);
        row_set_ref(implementation, INTERFACE_IMPL_INTERFACE, added);
    } else {
        row_set_ref(module_row(grown, user), TYPE_DEF_EXTENDS, added);
    }
    return true;
}

const struct operator_entry row_operators[] = {
    OPERATOR(remove_row, 12),      OPERATOR(remove_and_mend, 6),
    OPERATOR(duplicate_row, 10),   OPERATOR(add_row, 12),
    OPERATOR(add_shaping_row, 25), OPERATOR(change_marshalling, 8),
    OPERATOR(move_member, 15),     OPERATOR(swap_rows, 6),
    OPERATOR(splice_type, 12),     {0},
};
