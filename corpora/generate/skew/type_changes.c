/* Upgrades that change what a type is, what it derives from, and who may use it. */
#include "corpora/generate/skew/upgrade.h"
#include "lib/metadata/prune.h"

static bool is_generic(const struct upgrade *upgrade, const struct row *type)
{
    return form_self(upgrade->module, type)->element == ELEMENT_GENERIC_INSTANCE;
}

/* So no type that stays loses a supertype that stays. */
static void remove_with_subtypes(const struct upgrade *upgrade, struct row *type)
{
    MODULE_EACH (derived, upgrade->module, TABLE_TYPE_DEF)
        if (upgrade_definition(upgrade, row_ref(derived, TYPE_DEF_EXTENDS)) == type)
            remove_with_subtypes(upgrade, derived);
    MODULE_EACH (row, upgrade->module, TABLE_INTERFACE_IMPL) {
        struct row *subtype = module_row(upgrade->module, row_parent(row));
        if (subtype != NULL && upgrade_definition(upgrade, row_ref(row, INTERFACE_IMPL_INTERFACE)) == type) {
            row->removed = true;
            remove_with_subtypes(upgrade, subtype);
        }
    }
    type->removed = true;
}

bool remove_type(const struct upgrade *upgrade)
{
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_any_type);
    if (type == NULL)
        return false;
    remove_with_subtypes(upgrade, type);
    module_prune(upgrade->module);
    return true;
}

static bool is_public_type(UNUSED const struct upgrade *upgrade, const struct row *type)
{
    return (row_value(type, TYPE_DEF_FLAGS) & TYPE_VISIBILITY_MASK) == TYPE_PUBLIC;
}

bool hide_type(const struct upgrade *upgrade)
{
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_public_type);
    if (type != NULL)
        flags_change(type, TYPE_DEF_FLAGS, TYPE_VISIBILITY_MASK, TYPE_NOT_PUBLIC);
    return type != NULL;
}

static enum column flags_column(const struct row *member)
{
    return row_table(member) == TABLE_FIELD ? FIELD_FLAGS : METHOD_DEF_FLAGS;
}

static bool is_public_member(UNUSED const struct upgrade *upgrade, const struct row *member)
{
    return (row_value(member, flags_column(member)) & ACCESS_MASK) == ACCESS_PUBLIC;
}

/* It becomes internal, so the library itself can go on using it. */
bool hide_member(const struct upgrade *upgrade)
{
    enum table table = one_in(upgrade->generator, 3) ? TABLE_FIELD : TABLE_METHOD_DEF;
    struct row *member = upgrade_pick(upgrade, table, is_public_member);
    if (member != NULL)
        flags_change(member, flags_column(member), ACCESS_MASK, ACCESS_ASSEMBLY);
    return member != NULL;
}

static bool toggle(const struct upgrade *upgrade, uint32_t flag)
{
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_plain_class);
    if (type != NULL)
        flags_toggle(type, TYPE_DEF_FLAGS, flag);
    return type != NULL;
}

bool change_sealed(const struct upgrade *upgrade)
{
    return toggle(upgrade, TYPE_SEALED);
}

bool change_abstract(const struct upgrade *upgrade)
{
    return toggle(upgrade, TYPE_ABSTRACT);
}

static bool has_default_constructor(const struct upgrade *upgrade, const struct row *type)
{
    return is_plain_class(upgrade, type) && !is_generic(upgrade, type) &&
           token_table(default_constructor_of(upgrade->module, form_of(upgrade->module, type))) == TABLE_METHOD_DEF;
}

/* Makes each instruction `opcode` of a method that names `old` name `new`. */
static void redirect(struct module *module, struct row *method, enum opcode opcode, struct token old, struct token new)
{
    struct buffer replacement = {.arena = module->arena};
    il_encode(&replacement, opcode, new.value);
    struct instructions instructions = body_instructions(module->arena, method->body);
    VECTOR_EACH (instruction, instructions)
        if (instruction->opcode == opcode && token_equal(instruction->token, old))
            method->body = body_splice(module->arena, method->body, instruction->start, instruction->end,
                                       buffer_bytes(&replacement));
}

/* Where the library made an object of a class, even a sealed one, it now makes one of a new subclass. */
bool make_subclass(const struct upgrade *upgrade)
{
    struct module *module = upgrade->module;
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, has_default_constructor);
    if (type == NULL)
        return false;
    flags_change(type, TYPE_DEF_FLAGS, TYPE_SEALED, 0);
    struct row *subclass = define_class(module, upgrade_name(upgrade, "Subclass"), 0, form_of(module, type));
    struct token old = default_constructor_of(module, form_of(module, type));
    struct token new = define_default_constructor(module, subclass)->id;
    upgrade_override(upgrade, subclass);
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        if (method->body != NULL)
            redirect(module, method, OP_NEWOBJ, old, new);
    return true;
}

static struct token constructor_on(struct module *module, struct token type)
{
    return default_constructor_of(module, form_named(module, ELEMENT_CLASS, type));
}

static void change_base(struct module *module, struct row *type, struct token base)
{
    struct token old = row_ref(type, TYPE_DEF_EXTENDS);
    row_set_ref(type, TYPE_DEF_EXTENDS, base);
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        if (token_equal(method->owner, type->id) && method->body != NULL)
            redirect(module, method, OP_CALL, constructor_on(module, old), constructor_on(module, base));
}

static bool can_take_new_base(const struct upgrade *upgrade, const struct row *type)
{
    return is_plain_class(upgrade, type) &&
           (!is_generic(upgrade, type) || token_table(row_ref(type, TYPE_DEF_EXTENDS)) != TABLE_TYPE_SPEC);
}

bool insert_base(const struct upgrade *upgrade)
{
    struct module *module = upgrade->module;
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, can_take_new_base);
    if (type == NULL)
        return false;
    uint32_t flags = TYPE_ABSTRACT | (row_value(type, TYPE_DEF_FLAGS) & TYPE_LAYOUT_MASK ? TYPE_SEQUENTIAL_LAYOUT : 0);
    struct row *base = define_class(module, upgrade_name(upgrade, "Between"), flags, NULL);
    row_set_ref(base, TYPE_DEF_EXTENDS, row_ref(type, TYPE_DEF_EXTENDS));
    define_default_constructor(module, base);
    if (one_in(upgrade->generator, 2))
        upgrade_add_field(upgrade, base, ACCESS_PRIVATE);
    if (one_in(upgrade->generator, 2))
        upgrade_override(upgrade, base);
    change_base(module, type, base->id);
    return true;
}

static bool is_derived(const struct upgrade *upgrade, const struct row *type)
{
    return is_plain_class(upgrade, type) &&
           !token_equal(row_ref(type, TYPE_DEF_EXTENDS), form_token(upgrade->module, FORM_OBJECT));
}

bool remove_base(const struct upgrade *upgrade)
{
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_derived);
    if (type != NULL)
        change_base(upgrade->module, type, form_token(upgrade->module, FORM_OBJECT));
    return type != NULL;
}

/* An interface of the library, with arguments if it takes any; NULL if there is none. */
static const struct form *pick_interface(const struct upgrade *upgrade)
{
    const struct row *interface = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_interface);
    if (interface == NULL)
        return NULL;
    const struct form *const arguments[] = {FORM_OBJECT, FORM_STRING, FORM_INT};
    const struct form *argument = PICK(upgrade->generator, arguments);
    return form_substitute(upgrade->module, form_self(upgrade->module, interface),
                           FORMS(argument, argument, argument, argument), NO_FORMS);
}

bool add_interface(const struct upgrade *upgrade)
{
    const struct form *interface = pick_interface(upgrade);
    const struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_any_type);
    if (interface == NULL || token_equal(interface->token, type->id))
        return false;
    define_implements(upgrade->module, type, interface);
    return true;
}

static bool is_any_row(UNUSED const struct upgrade *upgrade, UNUSED const struct row *row)
{
    return true;
}

bool remove_interface(const struct upgrade *upgrade)
{
    struct row *row = upgrade_pick(upgrade, TABLE_INTERFACE_IMPL, is_any_row);
    if (row == NULL)
        return false;
    row->removed = true;
    struct token interface = row_ref(row, INTERFACE_IMPL_INTERFACE);
    MODULE_EACH (override, upgrade->module, TABLE_METHOD_IMPL) {
        const struct row *declaration = module_row(upgrade->module, row_ref(override, METHOD_IMPL_DECLARATION));
        struct token owner =
            row_table(declaration) == TABLE_MEMBER_REF ? row_ref(declaration, MEMBER_REF_CLASS) : declaration->owner;
        override->removed = token_equal(row_parent(override), row_parent(row)) && token_equal(owner, interface);
    }
    return true;
}

bool add_constraint(const struct upgrade *upgrade)
{
    static const uint32_t flags[] = {GENERIC_REFERENCE_TYPE, GENERIC_VALUE_TYPE, GENERIC_DEFAULT_CONSTRUCTOR};
    struct row *variable = upgrade_pick(upgrade, TABLE_GENERIC_PARAM, is_any_row);
    if (variable == NULL)
        return false;
    const struct form *interface = one_in(upgrade->generator, 4) ? pick_interface(upgrade) : NULL;
    if (interface != NULL)
        define_constraint(upgrade->module, variable, interface);
    else
        flags_change(variable, GENERIC_PARAM_FLAGS, GENERIC_REFERENCE_TYPE | GENERIC_VALUE_TYPE,
                     PICK(upgrade->generator, flags));
    return true;
}

static bool has_special_constraint(UNUSED const struct upgrade *upgrade, const struct row *variable)
{
    return row_value(variable, GENERIC_PARAM_FLAGS) & ~(uint32_t)GENERIC_VARIANCE_MASK;
}

bool remove_constraint(const struct upgrade *upgrade)
{
    struct row *constraint = upgrade_pick(upgrade, TABLE_GENERIC_PARAM_CONSTRAINT, is_any_row);
    struct row *variable = upgrade_pick(upgrade, TABLE_GENERIC_PARAM, has_special_constraint);
    if (constraint != NULL)
        constraint->removed = true;
    if (variable != NULL)
        flags_change(variable, GENERIC_PARAM_FLAGS, ~(uint32_t)GENERIC_VARIANCE_MASK, 0);
    return constraint != NULL || variable != NULL;
}

static bool may_vary(const struct upgrade *upgrade, const struct row *variable)
{
    const struct row *owner = module_row(upgrade->module, row_parent(variable));
    return row_table(owner) == TABLE_TYPE_DEF &&
           (is_interface(upgrade, owner) || upgrade_method(upgrade, owner, "Invoke") != NULL);
}

static uint32_t variance_of(const struct row *variable)
{
    return row_value(variable, GENERIC_PARAM_FLAGS) & GENERIC_VARIANCE_MASK;
}

static bool could_vary(const struct upgrade *upgrade, const struct row *variable)
{
    return variance_of(variable) == 0 && may_vary(upgrade, variable);
}

bool add_variance(const struct upgrade *upgrade)
{
    struct row *variable = upgrade_pick(upgrade, TABLE_GENERIC_PARAM, could_vary);
    if (variable != NULL)
        flags_change(variable, GENERIC_PARAM_FLAGS, 0, GENERIC_COVARIANT + pick(upgrade->generator, 2));
    return variable != NULL;
}

static bool varies(UNUSED const struct upgrade *upgrade, const struct row *variable)
{
    return variance_of(variable) != 0;
}

bool change_variance(const struct upgrade *upgrade)
{
    struct row *variable = upgrade_pick(upgrade, TABLE_GENERIC_PARAM, varies);
    if (variable != NULL)
        flags_toggle(variable, GENERIC_PARAM_FLAGS,
                     one_in(upgrade->generator, 2) ? GENERIC_VARIANCE_MASK : variance_of(variable));
    return variable != NULL;
}

/* Another type, without members, takes the name. This is rare, since it often stops a compiler and so a batch. */
bool change_kind(const struct upgrade *upgrade)
{
    struct module *module = upgrade->module;
    struct row *old = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_public_type), *new;
    if (old == NULL || !one_in(upgrade->generator, 3))
        return false;
    const char *name = arena_string(module->arena, row_bytes(old, TYPE_DEF_NAME));
    bool first = !one_in(upgrade->generator, 2);
    if (first && !module_is_value_type(module, old))
        new = define_struct(module, name, 0);
    else if (!is_interface(upgrade, old) && !(first && module_is_value_type(module, old)))
        new = define_interface(module, name);
    else
        define_default_constructor(module, new = define_class(module, name, 0, NULL));
    row_set_bytes(new, TYPE_DEF_NAMESPACE, row_bytes(old, TYPE_DEF_NAMESPACE));
    for (uint32_t count = form_self(module, old)->parts.count; count > 0; count--)
        define_variable(module, new, 0);
    old->removed = true;
    module_prune(module);
    return true;
}
