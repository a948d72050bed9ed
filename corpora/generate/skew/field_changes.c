/* Upgrades that change fields, and so layouts. */
#include "corpora/generate/skew/upgrade.h"

static bool is_enum(const struct upgrade *upgrade, const struct row *type)
{
    return token_equal(row_ref(type, TYPE_DEF_EXTENDS), module_core_type(upgrade->module, "System", "Enum"));
}

static bool is_ordinary(const struct upgrade *upgrade, const struct row *field)
{
    return !is_enum(upgrade, upgrade_owner(upgrade, field));
}

/* Whether its instances have fields that the runtime places. */
static bool has_free_layout(const struct upgrade *upgrade, const struct row *type)
{
    return (row_value(type, TYPE_DEF_FLAGS) & TYPE_LAYOUT_MASK) != TYPE_EXPLICIT_LAYOUT &&
           (is_plain_class(upgrade, type) || (module_is_value_type(upgrade->module, type) && !is_enum(upgrade, type)));
}

static const struct form *pick_field_type(const struct upgrade *upgrade)
{
    static const enum element elements[] = {ELEMENT_I4, ELEMENT_U1, ELEMENT_I2,    ELEMENT_I8,
                                            ELEMENT_R4, ELEMENT_R8, ELEMENT_OBJECT};
    return form_builtin(PICK(upgrade->generator, elements));
}

void upgrade_add_field(const struct upgrade *upgrade, const struct row *type, uint32_t flags)
{
    struct row *field =
        define_field(upgrade->module, type, upgrade_name(upgrade, "added"), flags, pick_field_type(upgrade));
    if (one_in(upgrade->generator, 2))
        field->order = 0;
}

bool add_field(const struct upgrade *upgrade)
{
    const struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, has_free_layout);
    for (uint32_t count = 1 + pick(upgrade->generator, 3); type != NULL && count > 0; count--)
        upgrade_add_field(upgrade, type, ACCESS_PRIVATE);
    return type != NULL;
}

static bool is_static(const struct upgrade *upgrade, const struct row *field)
{
    return is_ordinary(upgrade, field) && row_value(field, FIELD_FLAGS) & FIELD_STATIC;
}

bool add_static(const struct upgrade *upgrade)
{
    const struct row *neighbour = upgrade_pick(upgrade, TABLE_FIELD, is_static);
    if (neighbour != NULL)
        upgrade_add_field(upgrade, upgrade_owner(upgrade, neighbour), ACCESS_PRIVATE | FIELD_STATIC);
    return neighbour != NULL;
}

bool remove_field(const struct upgrade *upgrade)
{
    struct row *field = upgrade_pick(upgrade, TABLE_FIELD, is_ordinary);
    if (field != NULL)
        upgrade_remove_member(upgrade, field);
    return field != NULL;
}

static bool follows_another(const struct upgrade *upgrade, const struct row *field)
{
    MODULE_EACH (earlier, upgrade->module, TABLE_FIELD)
        if (token_equal(earlier->owner, field->owner) && earlier->order < field->order)
            return true;
    return false;
}

bool move_field(const struct upgrade *upgrade)
{
    struct row *field = upgrade_pick(upgrade, TABLE_FIELD, follows_another);
    if (field != NULL)
        field->order = 0;
    return field != NULL;
}

/* A reference names a field by its type too, so to those who use it, it is gone. */
bool retype_field(const struct upgrade *upgrade)
{
    struct row *old = upgrade_pick(upgrade, TABLE_FIELD, is_ordinary);
    if (old == NULL)
        return false;
    struct bytes signature = form_field_blob(upgrade->module, pick_field_type(upgrade));
    if (bytes_equal(signature, row_bytes(old, FIELD_SIGNATURE)))
        return false;
    struct row *new = module_add_copy(upgrade->module, old, old->owner);
    new->order = old->order;
    row_set_bytes(new, FIELD_SIGNATURE, signature);
    upgrade_remove_member(upgrade, old);
    return true;
}

bool change_packing(const struct upgrade *upgrade)
{
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, has_free_layout);
    if (type == NULL)
        return false;
    MODULE_EACH (old, upgrade->module, TABLE_CLASS_LAYOUT)
        old->removed = token_equal(row_parent(old), type->id);
    flags_change(type, TYPE_DEF_FLAGS, TYPE_LAYOUT_MASK, TYPE_SEQUENTIAL_LAYOUT);
    row_set_value(define_child(upgrade->module, CLASS_LAYOUT_PARENT, type->id), CLASS_LAYOUT_PACKING_SIZE,
                  1U << pick(upgrade->generator, 4));
    return true;
}

static bool is_narrow_enum_value(const struct upgrade *upgrade, const struct row *field)
{
    return !is_ordinary(upgrade, field) && !(row_value(field, FIELD_FLAGS) & FIELD_STATIC) &&
           element_size(row_bytes(field, FIELD_SIGNATURE).data[1]) <= 4;
}

/* On the stack it stays an int32 (III.1.1), so code that uses it stays sound. */
bool retype_enum(const struct upgrade *upgrade)
{
    static const enum element elements[] = {ELEMENT_I4, ELEMENT_U1, ELEMENT_I1, ELEMENT_I2, ELEMENT_U2, ELEMENT_U4};
    struct row *value = upgrade_pick(upgrade, TABLE_FIELD, is_narrow_enum_value);
    if (value != NULL)
        row_set_bytes(value, FIELD_SIGNATURE,
                      form_field_blob(upgrade->module, form_builtin(PICK(upgrade->generator, elements))));
    return value != NULL;
}
