/* The types that are cast to and from. */
#include "corpora/generate/throws/throws.h"

static const struct form *pick_integer(struct generator *generator)
{
    static const enum element integers[] = {ELEMENT_I4, ELEMENT_U4, ELEMENT_I4, ELEMENT_U1, ELEMENT_I1, ELEMENT_I8};
    return form_builtin(PICK(generator, integers));
}

static struct row *define_heir(struct throws_program *program, const char *name)
{
    struct generator *generator = program->generator;
    const struct form *base = actor_form(program, ACTOR_BASE_CLASS);
    struct row *type = define_class(program->module, name, one_in(generator, 2) ? TYPE_SEALED : 0, base);
    if (one_in(generator, 2))
        define_implements(program->module, type, actor_form(program, ACTOR_INTERFACE));
    return type;
}

static struct row *define_generic(struct throws_program *program, enum actor actor)
{
    static const uint32_t variances[] = {GENERIC_COVARIANT, GENERIC_CONTRAVARIANT, GENERIC_COVARIANT, 0};
    struct module *module = program->module;
    if (actor == ACTOR_VARIANT) {
        struct row *type = define_interface(module, "Variant`1");
        define_variable(module, type, PICK(program->generator, variances));
        return type;
    }
    struct row *type = define_class(module, "Generic`1", one_in(program->generator, 2) ? TYPE_SEALED : 0, NULL);
    define_variable(module, type, 0);
    define_implements(module, type,
                      form_instance(module, actor_form(program, ACTOR_VARIANT), FORMS(form_variable(module, 0))));
    return type;
}

static struct row *define_actor(struct throws_program *program, enum actor actor)
{
    struct module *module = program->module;
    switch (actor) {
    case ACTOR_BASE_CLASS:
        return define_class(module, "Base", 0, NULL);
    case ACTOR_DERIVED_CLASS:
        return define_heir(program, "Derived");
    case ACTOR_STRANGER:
        return define_heir(program, "Stranger");
    case ACTOR_INTERFACE:
        return define_interface(module, "I");
    case ACTOR_VARIANT:
    case ACTOR_GENERIC_CLASS:
        return define_generic(program, actor);
    case ACTOR_STRUCT:
        return define_struct(module, "S", TYPE_SEQUENTIAL_LAYOUT);
    default:
        return define_enum(module, actor == ACTOR_FIRST_ENUM ? "E" : "F", pick_integer(program->generator));
    }
}

const struct form *actor_form(struct throws_program *program, enum actor actor)
{
    if (program->actors[actor] != NULL)
        return program->actors[actor];
    const struct row *type = define_actor(program, actor);
    if (actor == ACTOR_BASE_CLASS || actor == ACTOR_DERIVED_CLASS || actor == ACTOR_GENERIC_CLASS)
        define_default_constructor(program->module, type);
    if (actor == ACTOR_STRUCT)
        define_field(program->module, type, "number", ACCESS_PUBLIC, FORM_INT);
    if (actor == ACTOR_STRUCT && one_in(program->generator, 2))
        define_implements(program->module, type, actor_form(program, ACTOR_INTERFACE));
    return program->actors[actor] = form_of(program->module, type);
}

static bool is_actor(const struct throws_program *program, const struct form *type, enum actor actor)
{
    return program->actors[actor] != NULL && token_equal(program->actors[actor]->token, type->token);
}

static const struct form *pick_class(struct throws_program *program)
{
    uint32_t choice = pick(program->generator, ACTOR_INTERFACE + 3);
    return choice <= ACTOR_INTERFACE       ? actor_form(program, choice)
           : choice == ACTOR_INTERFACE + 1 ? FORM_OBJECT
                                           : FORM_STRING;
}

const struct form *pick_value(struct throws_program *program)
{
    static const enum element others[] = {ELEMENT_R4, ELEMENT_BOOLEAN,    ELEMENT_CHAR,
                                          ELEMENT_U2, ELEMENT_NATIVE_INT, ELEMENT_U8};
    struct generator *generator = program->generator;
    if (uses(generator, THROWS_ENUM, 2))
        return actor_form(program, ACTOR_FIRST_ENUM + pick(generator, 2));
    if (one_in(generator, 5))
        return actor_form(program, ACTOR_STRUCT);
    return one_in(generator, 4) ? form_builtin(PICK(generator, others)) : pick_integer(generator);
}

const struct form *pick_array(struct throws_program *program, const struct form *element)
{
    if (uses(program->generator, THROWS_GENERAL_ARRAY, 3))
        return form_array(program->module, element, 2 + one_in(program->generator, 4), BYTES_NONE);
    return form_around(program->module, ELEMENT_VECTOR, element);
}

static const struct form *pick_generic(struct throws_program *program, const struct form *argument)
{
    enum actor actor = one_in(program->generator, 2) ? ACTOR_VARIANT : ACTOR_GENERIC_CLASS;
    return form_instance(program->module, actor_form(program, actor), FORMS(argument));
}

static const struct form *pick_within(struct throws_program *program, uint32_t depth)
{
    unsigned end = depth == 0 ? SORT_NULLABLE : SORT_GENERIC + 1;
    switch (pick_feature(program->generator, SORT_CLASS, end - SORT_CLASS)) {
    case SORT_CLASS:
        return pick_class(program);
    case SORT_VALUE:
        return pick_value(program);
    case SORT_NULLABLE:
        return form_nullable(program->module, pick_value(program));
    case SORT_ARRAY:
        return pick_array(program, pick_within(program, depth - 1));
    default:
        return pick_generic(program, pick_within(program, depth - 1));
    }
}

const struct form *pick_tried_type(struct throws_program *program)
{
    return pick_within(program, 1 + one_in(program->generator, 3));
}

static const struct form *array_neighbour(struct throws_program *program, const struct form *array)
{
    static const char *const interfaces[] = {"IList`1", "IEnumerable`1", "IReadOnlyList`1", "ICollection`1"};
    static const char *const bases[] = {"Array", "ICloneable"};
    struct generator *generator = program->generator;
    struct module *module = program->module;
    if (one_in(generator, 10))
        return form_core_class(module, "System", PICK(generator, bases));
    const struct form *element = pick_neighbour(program, array->parts.items[0]);
    if (one_in(generator, 4))
        return form_instance(module, form_core_class(module, "System.Collections.Generic", PICK(generator, interfaces)),
                             FORMS(element));
    return one_in(generator, 5) ? pick_array(program, element) : form_array_like(module, array, element);
}

static const struct form *value_neighbour(struct throws_program *program, const struct form *type)
{
    static const char *const bases[] = {"ValueType", "Enum", "IComparable"};
    struct generator *generator = program->generator;
    if (one_in(generator, 6))
        return one_in(generator, 3) ? actor_form(program, ACTOR_INTERFACE)
                                    : form_core_class(program->module, "System", PICK(generator, bases));
    const struct form *inner = type->element == ELEMENT_GENERIC_INSTANCE ? type->parts.items[0] : type;
    const struct form *value = one_in(generator, 4) ? inner : pick_value(program);
    return uses(generator, SORT_NULLABLE, 3) ? form_nullable(program->module, value) : value;
}

const struct form *pick_neighbour(struct throws_program *program, const struct form *type)
{
    if (!one_in(program->generator, 5)) {
        if (form_is_array(type))
            return array_neighbour(program, type);
        if (!form_is_reference(type))
            return value_neighbour(program, type);
        if (type->element == ELEMENT_GENERIC_INSTANCE)
            return pick_generic(program, pick_neighbour(program, type->parts.items[0]));
        return pick_class(program);
    }
    return type;
}

/* A type that can be allocated, in place of one that cannot or shall not. */
static const struct form *stand_in(struct throws_program *program, const struct form *type)
{
    if (is_actor(program, type, ACTOR_STRANGER) || is_actor(program, type, ACTOR_INTERFACE))
        return actor_form(program, ACTOR_DERIVED_CLASS);
    if (is_actor(program, type, ACTOR_VARIANT))
        return form_instance(program->module, actor_form(program, ACTOR_GENERIC_CLASS), type->parts);
    if (token_table(type->token) != TABLE_TYPE_REF || !form_is_reference(type))
        return type;
    return type->parts.count != 0 ? form_around(program->module, ELEMENT_VECTOR, type->parts.items[0]) : FORM_INT;
}

static void emit_plain_value(struct site *site, const struct form *type)
{
    bool is_nullable = type->element == ELEMENT_GENERIC_INSTANCE;
    if (type->element == ELEMENT_VALUE_TYPE || (is_nullable && one_in(site->generator, 4))) {
        emit_default(site->code, type);
    } else if (is_nullable) {
        emit_plain_value(site, type->parts.items[0]);
        emit_wrap(site->code, type);
    } else {
        emit_number(site->code, type, type->element == ELEMENT_BOOLEAN ? 1 : -3);
    }
}

void emit_allocation(struct site *site, const struct form *type)
{
    struct code *code = site->code;
    if (form_is_array(type)) {
        for (uint32_t dimension = 0; dimension < form_rank(type); dimension++)
            emit_int(code, 1);
        emit_new_array(code, form_array_like(site->module, type, site_name(site, type->parts.items[0])));
    } else if (type->element == ELEMENT_STRING) {
        emit_string(code, "text");
    } else if (form_is_reference(type)) {
        emit_token(code, OP_NEWOBJ, default_constructor_of(site->module, type));
    } else {
        emit_plain_value(site, type);
        emit_type(code, OP_BOX, type);
    }
}

void emit_instance(struct site *site, const struct form *type)
{
    if (one_in(site->generator, 12)) {
        emit(site->code, OP_LDNULL);
        emit_veil(site, FORM_OBJECT);
        return;
    }
    const struct form *made = stand_in(site->program, type);
    emit_allocation(site, made);
    emit_veil(site, form_is_reference(made) && one_in(site->generator, 2) ? made : FORM_OBJECT);
    /* Compilers match patterns that start with the boxing of a variable. */
    const struct form *named = site_name(site, made);
    if (named != made) {
        emit_type(site->code, OP_UNBOX_ANY, named);
        emit_type(site->code, OP_BOX, named);
    }
}
