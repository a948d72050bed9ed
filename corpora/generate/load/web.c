/* Types that lead back to themselves through bases, interfaces, fields and constraints. */
#include "corpora/generate/load/load.h"

void make_byref_like(struct module *module, const struct row *type)
{
    define_attribute(module, type, "System.Runtime.CompilerServices", "IsByRefLikeAttribute", NULL);
}

static struct row *declare(struct generator *generator)
{
    struct module *module = generator->module;
    uint32_t kind = pick(generator, 5);
    if (kind < 2)
        return define_class(module, next_type_name(generator, "C"), 0, NULL);
    if (kind == 2)
        return define_interface(module, next_type_name(generator, "I"));
    struct row *type = define_struct(module, next_type_name(generator, "S"), kind == 3 ? 0 : TYPE_SEQUENTIAL_LAYOUT);
    if (uses(generator, WITH_BYREF_LIKE_ARGUMENTS, 4))
        make_byref_like(module, type);
    return type;
}

void web_start(struct web *web, struct generator *generator)
{
    static const uint32_t arities[] = {0, 1, 1, 1, 2};
    *web = (struct web){generator, generator->module, .count = 2 + pick(generator, WEB_LIMIT - 1)};
    for (uint32_t index = 0; index < web->count; index++) {
        struct row *type = web->types[index] = declare(generator);
        for (uint32_t left = index == 0 ? 1 : PICK(generator, arities); left > 0; left--)
            define_variable(web->module, type,
                            uses(generator, WITH_BYREF_LIKE_ARGUMENTS, 2) ? GENERIC_ALLOWS_BYREF_LIKE : 0);
    }
}

static uint32_t arity(const struct web *web, const struct row *type)
{
    return form_self(web->module, type)->parts.count;
}

static struct row *any_type(const struct web *web)
{
    return web->types[pick(web->generator, web->count)];
}

static const struct form *any_form(const struct web *web, uint32_t variables, unsigned depth)
{
    static const enum element simple[] = {ELEMENT_I4, ELEMENT_OBJECT, ELEMENT_STRING, ELEMENT_U1};
    uint32_t choice = pick(web->generator, 6);
    if (variables != 0 && choice % 3 == 1)
        return form_variable(web->module, pick(web->generator, variables));
    const struct row *type = any_type(web);
    if (choice == 0 || (depth == 0 && arity(web, type) != 0))
        return form_builtin(PICK(web->generator, simple));
    const struct form *form = web_instance(web, type, variables, depth);
    return uses(web->generator, WITH_ARRAY_ARGUMENTS, 5) ? form_around(web->module, ELEMENT_VECTOR, form) : form;
}

const struct form *web_instance(const struct web *web, const struct row *type, uint32_t variables, unsigned depth)
{
    const struct form *arguments[2];
    uint32_t count = arity(web, type);
    for (uint32_t index = 0; index < count; index++)
        arguments[index] = any_form(web, variables, depth - 1);
    return form_instance(web->module, form_of(web->module, type), (struct form_list){arguments, count});
}

/* The first type from a random one on that is an interface, or a class; failing that, any. */
static const struct form *instance_of_kind(const struct web *web, const struct row *user, bool interface)
{
    uint32_t start = pick(web->generator, web->count);
    const struct row *type = web->types[start];
    for (uint32_t step = web->count; step-- > 0;) {
        const struct row *other = web->types[(start + step) % web->count];
        if (other != user && interface == ((row_value(other, TYPE_DEF_FLAGS) & TYPE_INTERFACE) != 0) &&
            !module_is_value_type(web->module, other))
            type = other;
    }
    return web_instance(web, type, arity(web, user), 2 + pick(web->generator, 2));
}

static void constrain(const struct web *web, const struct row *type, struct row *variable)
{
    static const uint32_t flags[] = {GENERIC_REFERENCE_TYPE, GENERIC_DEFAULT_CONSTRUCTOR,
                                     GENERIC_VALUE_TYPE | GENERIC_DEFAULT_CONSTRUCTOR};
    struct generator *generator = web->generator;
    if (uses(generator, WITH_SPECIAL_CONSTRAINTS, 2))
        row_set_value(variable, GENERIC_PARAM_FLAGS, PICK(generator, flags));
    else if (uses(generator, WITH_TYPE_CONSTRAINTS, 1))
        define_constraint(web->module, variable,
                          one_in(generator, 4) ? any_form(web, arity(web, type), 1)
                                               : instance_of_kind(web, type, one_in(generator, 2)));
}

static void add_field(const struct web *web, const struct row *type, uint32_t flags)
{
    const struct form *form = one_in(web->generator, 4) ? any_form(web, arity(web, type), 1)
                                                        : web_instance(web, any_type(web), arity(web, type), 2);
    define_field(web->module, type, arena_format(web->module->arena, "f%u", web->generator->helper_count++),
                 ACCESS_PUBLIC | flags, form);
}

/* An interface requires only earlier types, since CoreCLR overflows its stack on a loop of them. */
static void add_interface(const struct web *web, const struct row *type, bool is_interface)
{
    const struct form *interface = instance_of_kind(web, type, true);
    if (!is_interface || interface->token.value < type->id.value)
        define_implements(web->module, type, interface);
}

void web_tie(struct web *web)
{
    struct generator *generator = web->generator;
    struct row *type = any_type(web);
    bool is_interface = row_value(type, TYPE_DEF_FLAGS) & TYPE_INTERFACE;
    if (!is_interface && !module_is_value_type(web->module, type) && uses(generator, WITH_RECURSIVE_BASES, 3))
        row_set_ref(type, TYPE_DEF_EXTENDS, form_token(web->module, instance_of_kind(web, type, false)));
    else if (uses(generator, WITH_RECURSIVE_INTERFACES, 3))
        add_interface(web, type, is_interface);
    else if (!is_interface && uses(generator, WITH_RECURSIVE_FIELDS, 2))
        add_field(web, type, 0);
    else if (uses(generator, WITH_RECURSIVE_STATICS, 2))
        add_field(web, type, FIELD_STATIC);
    else
        MODULE_EACH (variable, web->module, TABLE_GENERIC_PARAM)
            if (token_equal(row_parent(variable), type->id) && one_in(generator, 2))
                constrain(web, type, variable);
}
