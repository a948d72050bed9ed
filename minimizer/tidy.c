/* Redirecting references, and spelling them as a compiler would. */
#include "lib/metadata/prune.h"
#include "minimizer/rewrite.h"

enum { TIDY_ROUND_LIMIT = 8, BASE_LIMIT = 64 };

void module_redirect(struct module *module, token_mapper *map, void *context)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        enum column parent = table_is_reference(table) ? COLUMN_NONE : schema_parent_column(table);
        MODULE_EACH (row, module, table) {
            struct cell kept = parent == COLUMN_NONE ? (struct cell){0} : *row_cell(row, parent);
            row_map_tokens(module->arena, row, map, context);
            if (parent != COLUMN_NONE)
                *row_cell(row, parent) = kept;
        }
    }
}

static struct token shorter_type(struct module *module, const struct row *type)
{
    static const char *const names[] = {
        [ELEMENT_I4] = "Int32", [ELEMENT_STRING] = "String", [ELEMENT_OBJECT] = "Object"};
    const struct signature_node *node = parse_row(module->arena, type);
    if (node != NULL && node->element < COUNT_OF(names) && names[node->element] != NULL)
        return module_core_type(module, "System", names[node->element]);
    return node == NULL || node->element == ELEMENT_GENERIC_INSTANCE ? TOKEN_NIL : node_head(node);
}

/* The runtime looks for a method in the bases too, but not for a constructor. */
static struct token defined_member(const struct module *module, const struct row *reference)
{
    struct token type = row_ref(reference, MEMBER_REF_CLASS);
    struct bytes name = row_bytes(reference, MEMBER_REF_NAME);
    for (int hops = 0; hops < BASE_LIMIT && token_table(type) == TABLE_TYPE_DEF && module_row(module, type) != NULL;
         hops++) {
        const struct row *member = find_member(module, type, name, row_bytes(reference, MEMBER_REF_SIGNATURE));
        if (member != NULL)
            return member->id;
        type = bytes_are(name, ".ctor") ? TOKEN_NIL : row_ref(module_row(module, type), TYPE_DEF_EXTENDS);
    }
    return TOKEN_NIL;
}

static bool rows_are_equal(const struct row *left, const struct row *right)
{
    SCHEMA_EACH_COLUMN (column, row_table(left))
        if (row_value(left, column) != row_value(right, column) ||
            !bytes_equal(row_bytes(left, column), row_bytes(right, column)))
            return false;
    return true;
}

/* The row that can take this one's place, or nil. */
static struct token better_row(struct module *module, const struct row *row)
{
    enum table table = row_table(row);
    struct token better = table == TABLE_TYPE_SPEC    ? shorter_type(module, row)
                          : table == TABLE_MEMBER_REF ? defined_member(module, row)
                                                      : TOKEN_NIL;
    MODULE_EACH (other, module, table)
        if (!token_is_nil(better) || other == row)
            break;
        else if (rows_are_equal(other, row))
            better = other->id;
    return better;
}

static struct token follow(void *moves, struct token id)
{
    uint64_t moved = map_get(moves, BYTES(""), id.value);
    return moved == 0 ? id : (struct token){(uint32_t)moved};
}

/* Table by table, since each is spelled in terms of those before it. */
static bool tidy_table(struct module *module, enum table table)
{
    ARENA_SCOPED(scratch);
    struct map moves = {.arena = &scratch};
    MODULE_EACH (row, module, table) {
        struct token better = better_row(module, row);
        if (!token_is_nil(better)) {
            *map_slot(&moves, BYTES(""), row->id.value) = better.value;
            row->removed = true;
        }
    }
    if (moves.count != 0)
        module_redirect(module, follow, &moves);
    return moves.count != 0;
}

void module_tidy(struct module *module)
{
    static const enum table tables[] = {TABLE_ASSEMBLY_REF,   TABLE_TYPE_REF,    TABLE_TYPE_SPEC,
                                        TABLE_MEMBER_REF,     TABLE_METHOD_SPEC, TABLE_STAND_ALONE_SIG,
                                        TABLE_INTERFACE_IMPL, TABLE_METHOD_IMPL, TABLE_GENERIC_PARAM_CONSTRAINT};
    for (size_t index = 0; index < COUNT_OF(tables); index++)
        for (int round = 0; round < TIDY_ROUND_LIMIT && tidy_table(module, tables[index]);)
            round++;
}
