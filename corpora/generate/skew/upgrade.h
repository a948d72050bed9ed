/* The changes that a new version of a library can bring. */
#pragma once

#include "corpora/generate/generator.h"

/* CHANGE(enumerator, function, name, breaking). A function returns false if it finds nothing to change. Without
 * ABILITY_BREAKING_UPGRADES, the compiler gets to see a breaking change. */
// clang-format off
#define CHANGES(CHANGE) \
    CHANGE(METHOD_GONE, remove_method, "method-gone", false) \
    CHANGE(METHOD_MOVED, move_method_to_base, "method-moved-to-base", false) \
    CHANGE(BODY_CHANGED, change_body, "body-changed", false) \
    CHANGE(OVERRIDE_ADDED, add_override, "override-added", false) \
    CHANGE(OVERRIDE_REMOVED, remove_override, "override-removed", false) \
    CHANGE(SLOT_ADDED, add_slot, "slot-added", false) \
    CHANGE(NEW_SLOT_CHANGED, change_new_slot, "newslot-changed", false) \
    CHANGE(VIRTUAL_CHANGED, change_virtual, "virtual-changed", false) \
    CHANGE(FINAL_CHANGED, change_final, "final-changed", false) \
    CHANGE(DEFAULT_ADDED, add_default, "default-added", false) \
    CHANGE(DEFAULT_REMOVED, remove_default, "default-removed", false) \
    CHANGE(INTERFACE_GROWN, add_interface_method, "interface-method-added", false) \
    CHANGE(INITIALIZER_ADDED, add_initializer, "static-constructor-added", false) \
    CHANGE(INITIALIZER_REMOVED, remove_initializer, "static-constructor-removed", false) \
    CHANGE(MEMBER_HIDDEN, hide_member, "member-hidden", false) \
    CHANGE(TYPE_GONE, remove_type, "type-gone", false) \
    CHANGE(TYPE_HIDDEN, hide_type, "type-hidden", false) \
    CHANGE(SEALED_CHANGED, change_sealed, "sealed-changed", false) \
    CHANGE(ABSTRACT_CHANGED, change_abstract, "abstract-changed", true) \
    CHANGE(SUBCLASS_MADE, make_subclass, "subclass-made", false) \
    CHANGE(BASE_INSERTED, insert_base, "base-inserted", false) \
    CHANGE(BASE_REMOVED, remove_base, "base-removed", true) \
    CHANGE(INTERFACE_ADDED, add_interface, "interface-added", false) \
    CHANGE(INTERFACE_REMOVED, remove_interface, "interface-removed", true) \
    CHANGE(CONSTRAINT_ADDED, add_constraint, "constraint-added", false) \
    CHANGE(CONSTRAINT_REMOVED, remove_constraint, "constraint-removed", false) \
    CHANGE(VARIANCE_ADDED, add_variance, "variance-added", false) \
    CHANGE(VARIANCE_CHANGED, change_variance, "variance-changed", true) \
    CHANGE(KIND_CHANGED, change_kind, "kind-changed", true) \
    CHANGE(FIELD_GONE, remove_field, "field-gone", false) \
    CHANGE(FIELD_ADDED, add_field, "field-added", false) \
    CHANGE(STATIC_ADDED, add_static, "static-field-added", false) \
    CHANGE(FIELD_MOVED, move_field, "fields-reordered", false) \
    CHANGE(FIELD_RETYPED, retype_field, "field-retyped", false) \
    CHANGE(PACKING_CHANGED, change_packing, "packing-changed", false) \
    CHANGE(ENUM_RETYPED, retype_enum, "enum-retyped", true)
// clang-format on

struct upgrade {
    struct generator *generator;
    struct module *module; /* the library */
};

#define CHANGE(enumerator, function, name, breaking) bool function(const struct upgrade *upgrade);
CHANGES(CHANGE)
#undef CHANGE

typedef bool change_filter(const struct upgrade *upgrade, const struct row *row);

/* A row of the library that passes `filter`, or NULL. */
struct row *upgrade_pick(const struct upgrade *upgrade, enum table table, change_filter *filter);

/* Filters of types. A plain class is no interface, value type, delegate or holder of statics. */
bool is_any_type(const struct upgrade *upgrade, const struct row *type);
bool is_interface(const struct upgrade *upgrade, const struct row *type);
bool is_plain_class(const struct upgrade *upgrade, const struct row *type);

static inline struct row *upgrade_owner(const struct upgrade *upgrade, const struct row *member)
{
    return module_row(upgrade->module, member->owner);
}

/* The library's TypeDef that a token names or instantiates, or NULL. */
struct row *upgrade_definition(const struct upgrade *upgrade, struct token type);

/* The first method of a type with that name, or NULL. */
struct row *upgrade_method(const struct upgrade *upgrade, const struct row *type, const char *name);

/* A name that nothing has yet. */
const char *upgrade_name(const struct upgrade *upgrade, const char *stem);

/* Removes a method or a field, and the library's own uses of it. */
void upgrade_remove_member(const struct upgrade *upgrade, struct row *member);

/* Gives `type` an override, with a new marker, of a method that it inherits from within the library. */
bool upgrade_override(const struct upgrade *upgrade, const struct row *type);

/* Gives `type` a field of some type, which nothing uses. */
void upgrade_add_field(const struct upgrade *upgrade, const struct row *type, uint32_t flags);

static inline void flags_change(struct row *row, enum column column, uint32_t cleared, uint32_t set)
{
    row_set_value(row, column, (row_value(row, column) & ~cleared) | set);
}

static inline void flags_toggle(struct row *row, enum column column, uint32_t flags)
{
    row_set_value(row, column, row_value(row, column) ^ flags);
}
