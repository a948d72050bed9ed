/* Types near the rules on bases, interfaces, generic parameters and signatures. */
#include "corpora/generate/load/load.h"

static struct row *new_class(struct generator *generator, uint32_t flags, const struct form *base)
{
    return define_class(generator->module, next_type_name(generator, "C"), flags, base);
}

static struct row *new_interface(struct generator *generator)
{
    return define_interface(generator->module, next_type_name(generator, "I"));
}

/* Gives a type one parameter. */
static const struct form *generic(struct generator *generator, const struct row *type, uint32_t flags)
{
    define_variable(generator->module, type, flags);
    return form_of(generator->module, type);
}

static const struct form *over(struct generator *generator, const struct form *type, const struct form *argument)
{
    return form_instance(generator->module, type, FORMS(argument));
}

static const struct form *any_kind_of_type(struct generator *generator)
{
    static const char *const core[] = {"Object", "String",    "Array",     "Delegate",   "MulticastDelegate",
                                       "Enum",   "ValueType", "Attribute", "IDisposable"};
    struct module *module = generator->module;
    switch (pick(generator, 8)) {
    case 0:
        return form_of(module, new_class(generator, 0, NULL));
    case 1:
        return form_of(module, new_class(generator, TYPE_SEALED, NULL));
    case 2:
    case 3:
        return form_of(module, new_interface(generator));
    case 4:
        return form_of(module, define_struct(module, next_type_name(generator, "S"), 0));
    case 5:
        return form_around(module, ELEMENT_VECTOR, FORM_INT);
    default:
        return form_core_class(module, "System", PICK(generator, core));
    }
}

const struct form *edge_of_base(struct generator *generator)
{
    static const uint32_t flags[] = {0, TYPE_SEALED, TYPE_ABSTRACT, TYPE_INTERFACE | TYPE_ABSTRACT, TYPE_INTERFACE};
    const struct form *base = any_kind_of_type(generator);
    struct row *type = new_class(generator, PICK(generator, flags), base);
    if (one_in(generator, 6))
        row_set_ref(type, TYPE_DEF_EXTENDS, one_in(generator, 2) ? type->id : TOKEN_NIL);
    return form_of(generator->module, type);
}

const struct form *edge_of_interface(struct generator *generator)
{
    struct row *type = one_in(generator, 2) ? new_interface(generator) : new_class(generator, 0, NULL);
    define_implements(generator->module, type, any_kind_of_type(generator));
    return form_of(generator->module, type);
}

const struct form *edge_of_coincidence(struct generator *generator)
{
    struct module *module = generator->module;
    const struct form *interface = generic(generator, new_interface(generator), 0);
    struct row *base = new_class(generator, 0, NULL), *type = new_class(generator, 0, form_of(module, base));
    define_implements(module, type, over(generator, interface, form_variable(module, 0)));
    define_implements(module, one_in(generator, 2) ? type : base, over(generator, interface, FORM_INT));
    const struct form *self = generic(generator, type, 0);
    return over(generator, self, one_in(generator, 2) ? FORM_INT : FORM_STRING);
}

const struct form *edge_of_variance(struct generator *generator)
{
    struct module *module = generator->module;
    struct row *inner = new_interface(generator);
    const struct form *wrapper = generic(generator, inner, pick(generator, 3)), *used = form_variable(module, 0);
    struct row *type = one_in(generator, 6) ? new_class(generator, TYPE_ABSTRACT, NULL) : new_interface(generator);
    const struct form *self = generic(generator, type, 1 + pick(generator, 2));
    for (uint32_t layers = pick(generator, 3); layers > 0; layers--)
        used = one_in(generator, 4) ? form_around(module, ELEMENT_VECTOR, used) : over(generator, wrapper, used);
    if (one_in(generator, 4)) {
        define_implements(module, type, over(generator, wrapper, used));
    } else {
        used = one_in(generator, 6) ? form_around(module, ELEMENT_BYREF, used) : used;
        define_method(module, type, "M", PUBLIC_NEW_SLOT | METHOD_ABSTRACT,
                      one_in(generator, 2) ? form_method(module, FORM_VOID, FORMS(used))
                                           : form_method(module, used, NO_FORMS));
    }
    return over(generator, self, FORM_OBJECT);
}

const struct form *edge_of_constraints(struct generator *generator)
{
    static const enum element elements[] = {ELEMENT_OBJECT, ELEMENT_STRING, ELEMENT_I4};
    struct module *module = generator->module;
    struct row *type = new_class(generator, 0, NULL);
    const struct form *arguments[2];
    for (size_t index = 0; index < COUNT_OF(arguments); index++) {
        const struct row *variable = define_variable(module, type, 0);
        if (one_in(generator, 2))
            define_constraint(module, variable, form_variable(module, pick(generator, 2)));
        arguments[index] = form_builtin(PICK(generator, elements));
    }
    return form_instance(module, form_of(module, type), (struct form_list){arguments, 2});
}

static void nest(struct module *module, struct row *type, const struct row *enclosing, uint32_t visibility)
{
    row_set_value(type, TYPE_DEF_FLAGS,
                  (row_value(type, TYPE_DEF_FLAGS) & ~(uint32_t)TYPE_VISIBILITY_MASK) | visibility);
    row_set_ref(define_child(module, NESTED_CLASS_NESTED, type->id), NESTED_CLASS_ENCLOSING, enclosing->id);
}

const struct form *edge_of_access(struct generator *generator)
{
    enum { AS_BASE, AS_INTERFACE, AS_FIELD, AS_CONSTRAINT } use = pick(generator, 4);
    struct module *module = generator->module;
    struct row *outer = new_class(generator, 0, NULL);
    struct row *inner = use == AS_INTERFACE ? new_interface(generator)
                        : use == AS_FIELD   ? define_struct(module, next_type_name(generator, "S"), 0)
                                            : new_class(generator, 0, NULL);
    nest(module, inner, outer, TYPE_NESTED_PUBLIC + pick(generator, 6));
    const struct form *used = form_of(module, inner);
    struct row *user = new_class(generator, 0,
                                 use == AS_BASE         ? used
                                 : one_in(generator, 2) ? form_of(module, outer)
                                                        : NULL);
    if (one_in(generator, 4))
        nest(module, user, outer, TYPE_NESTED_PUBLIC);
    if (use == AS_INTERFACE)
        define_implements(module, user, used);
    if (use == AS_FIELD)
        define_field(module, user, "f", ACCESS_PRIVATE, used);
    if (use == AS_CONSTRAINT)
        define_constraint(module, define_variable(module, user, 0), used);
    return form_of(module, user);
}

static const struct form *odd_type(struct generator *generator)
{
    static const uint32_t ranks[] = {1, 2, 32, 33};
    struct module *module = generator->module;
    switch (pick(generator, 7)) {
    case 0:
        return form_array(module, FORM_INT, PICK(generator, ranks), BYTES_NONE);
    case 1:
        return form_around(module, ELEMENT_POINTER, FORM_INT);
    case 2:
        return form_around(module, ELEMENT_BYREF, FORM_INT);
    case 3:
        return FORM_VOID;
    case 4:
        return form_builtin(ELEMENT_TYPED_REFERENCE);
    case 5:
        return form_static(module, FORM_INT, NO_FORMS);
    default: {
        struct row *type = define_struct(module, next_type_name(generator, "S"), 0);
        if (has_ability(generator, ABILITY_BYREF_FIELDS))
            make_byref_like(module, type);
        return form_of(module, type);
    }
    }
}

const struct form *edge_of_argument(struct generator *generator)
{
    static const enum element wrappers[] = {ELEMENT_VECTOR, ELEMENT_POINTER, ELEMENT_BYREF};
    const struct form *odd = odd_type(generator);
    if (one_in(generator, 2))
        return form_around(generator->module, PICK(generator, wrappers), odd);
    bool allows = one_in(generator, 2) && has_ability(generator, ABILITY_BYREF_FIELDS);
    return over(generator, generic(generator, new_class(generator, 0, NULL), allows ? GENERIC_ALLOWS_BYREF_LIKE : 0),
                odd);
}

const struct form *edge_of_signature(struct generator *generator)
{
    struct module *module = generator->module;
    const struct form *holder = generic(generator, new_class(generator, 0, NULL), 0);
    switch (pick(generator, 5)) {
    case 0:
        return form_instance(module, holder,
                             (struct form_list){FORMS(FORM_INT, FORM_INT).items, 1 + pick(generator, 2)});
    case 1: {
        struct token type = form_token(module, any_kind_of_type(generator));
        return over(generator, holder,
                    form_named(module, one_in(generator, 2) ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS, type));
    }
    case 2: {
        struct row *type = new_class(generator, 0, over(generator, holder, form_variable(module, pick(generator, 2))));
        return over(generator, generic(generator, type, 0), FORM_INT);
    }
    case 3:
        return over(generator, holder,
                    form_core_class(module, "System", one_in(generator, 2) ? "Absent" : "Attribute"));
    default:
        return over(generator, holder,
                    form_named(module, ELEMENT_CLASS,
                               module_type_ref(module, module_assembly_ref(module, "gone"), "", "Absent")));
    }
}
