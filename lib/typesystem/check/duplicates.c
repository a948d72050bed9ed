/* The columns that no two rows of a table may share (II.22). */
#include "lib/typesystem/check/checker.h"

enum { KEY_LIMIT = 3 };

/* A key ends at its first zero. The rows of a member table are compared within their owner, and types within their
 * enclosing type. */
static const enum column keys[][KEY_LIMIT] = {
    {TYPE_DEF_NAME, TYPE_DEF_NAMESPACE},
    {FIELD_NAME, FIELD_SIGNATURE},
    {METHOD_DEF_NAME, METHOD_DEF_SIGNATURE},
    {INTERFACE_IMPL_CLASS, INTERFACE_IMPL_INTERFACE},
    {CONSTANT_PARENT},
    {FIELD_MARSHAL_PARENT},
    {DECL_SECURITY_PARENT, DECL_SECURITY_ACTION},
    {CLASS_LAYOUT_PARENT},
    {FIELD_LAYOUT_FIELD},
    {EVENT_MAP_PARENT},
    {EVENT_NAME},
    {PROPERTY_MAP_PARENT},
    {PROPERTY_NAME, PROPERTY_SIGNATURE},
    {METHOD_IMPL_CLASS, METHOD_IMPL_DECLARATION},
    {IMPL_MAP_MEMBER},
    {FIELD_RVA_FIELD},
    {FILE_NAME},
    {EXPORTED_TYPE_NAME, EXPORTED_TYPE_NAMESPACE},
    {MANIFEST_RESOURCE_NAME},
    {NESTED_CLASS_NESTED},
    {GENERIC_PARAM_CONSTRAINT_OWNER, GENERIC_PARAM_CONSTRAINT_TYPE},
};

/* Such members are told apart by their tokens alone (II.22.15, II.22.26). */
static bool is_compiler_controlled(const struct checker *checker, struct token row)
{
    enum table table = token_table(row);
    return (table == TABLE_FIELD || table == TABLE_METHOD_DEF) &&
           (checker_cell(checker, row, table == TABLE_FIELD ? FIELD_FLAGS : METHOD_DEF_FLAGS) & ACCESS_MASK) ==
               ACCESS_COMPILER_CONTROLLED;
}

static struct token scope_of(const struct checker *checker, struct token row)
{
    if (token_table(row) == TABLE_TYPE_DEF)
        return lookup_enclosing(checker->lookup, row);
    if (token_table(row) != TABLE_EXPORTED_TYPE)
        return lookup_owner(checker->lookup, row);
    struct token home = checker_ref(checker, row, EXPORTED_TYPE_IMPLEMENTATION);
    return token_table(home) == TABLE_EXPORTED_TYPE ? home : TOKEN_NIL;
}

/* Rows are compared by a 64-bit hash of their keys, which two rows of one file do not share by chance. */
static void check_key(struct checker *checker, const enum column key[KEY_LIMIT])
{
    enum table table = column_table(key[0]);
    ARENA_SCOPED(scratch);
    struct map seen = {.arena = image_count(checker->image, table) > 256 ? &scratch : checker->scratch};
    map_reserve(&seen, image_count(checker->image, table));
    IMAGE_EACH (row, checker->image, table) {
        if (is_compiler_controlled(checker, row))
            continue;
        struct token scope = scope_of(checker, row);
        uint64_t hash = bytes_hash((struct bytes){(const uint8_t *)&scope, sizeof scope}, 0);
        for (const enum column *column = key; column < key + KEY_LIMIT && *column != 0; column++) {
            enum column_kind kind = schema_column(*column)->kind;
            uint32_t value = checker_cell(checker, row, *column);
            struct bytes item = kind == COLUMN_STRING || kind == COLUMN_BLOB
                                    ? image_heap_item(checker->image, row, *column)
                                    : (struct bytes){(const uint8_t *)&value, sizeof value};
            if (!checker_spend(checker, item.size / 16, row))
                return;
            hash = bytes_hash(item, hash);
        }
        require(checker, (*map_slot(&seen, BYTES(""), hash))++ == 0, RULE_DUPLICATE_ROW, row,
                schema_column(key[0])->name);
    }
}

void check_duplicates(struct checker *checker)
{
    for (size_t index = 0; index < COUNT_OF(keys); index++)
        if (image_count(checker->image, column_table(keys[index][0])) > 1)
            check_key(checker, keys[index]);
}
