#include "corpora/generate/skew/upgrade.h"

#include "lib/metadata/prune.h"

struct row *upgrade_pick(const struct upgrade *upgrade, enum table table, change_filter *filter)
{
    struct row *candidates[256];
    size_t count = 0;
    MODULE_EACH (row, upgrade->module, table)
        if (count < COUNT_OF(candidates) && filter(upgrade, row))
            candidates[count++] = row;
    return count == 0 ? NULL : candidates[pick(upgrade->generator, count)];
}

bool is_any_type(UNUSED const struct upgrade *upgrade, const struct row *type)
{
    return token_row(type->id) != 1;
}

bool is_interface(UNUSED const struct upgrade *upgrade, const struct row *type)
{
    return row_value(type, TYPE_DEF_FLAGS) & TYPE_INTERFACE;
}

bool is_plain_class(const struct upgrade *upgrade, const struct row *type)
{
    const struct row *constructor = upgrade_method(upgrade, type, ".ctor");
    return constructor != NULL && constructor->body != NULL && !module_is_value_type(upgrade->module, type);
}

struct row *upgrade_definition(const struct upgrade *upgrade, struct token type)
{
    struct row *row = module_row(upgrade->module, type);
    if (row != NULL && row_table(row) == TABLE_TYPE_SPEC) {
        const struct signature_node *node =
            signature_parse(upgrade->module->arena, row_bytes(row, TYPE_SPEC_SIGNATURE), BLOB_TYPE_SIGNATURE, NULL);
        row = node->element == ELEMENT_GENERIC_INSTANCE ? module_row(upgrade->module, node->child->token) : NULL;
    }
    return row != NULL && row_table(row) == TABLE_TYPE_DEF ? row : NULL;
}

struct row *upgrade_method(const struct upgrade *upgrade, const struct row *type, const char *name)
{
    MODULE_EACH (method, upgrade->module, TABLE_METHOD_DEF)
        if (token_equal(method->owner, type->id) && bytes_are(row_bytes(method, METHOD_DEF_NAME), name))
            return method;
    return NULL;
}

const char *upgrade_name(const struct upgrade *upgrade, const char *stem)
{
    return arena_format(upgrade->module->arena, "%s%u", stem, upgrade->generator->helper_count++);
}

void upgrade_remove_member(const struct upgrade *upgrade, struct row *member)
{
    bool is_field = row_table(member) == TABLE_FIELD;
    struct bytes name = row_bytes(member, is_field ? FIELD_NAME : METHOD_DEF_NAME);
    MODULE_EACH (reference, upgrade->module, TABLE_MEMBER_REF)
        reference->removed =
            bytes_equal(row_bytes(reference, MEMBER_REF_NAME), name) &&
            upgrade_definition(upgrade, row_ref(reference, MEMBER_REF_CLASS)) == upgrade_owner(upgrade, member);
    member->removed = true;
    module_prune(upgrade->module);
}
