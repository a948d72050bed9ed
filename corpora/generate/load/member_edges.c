/* Types near the rules on methods, overrides, fields and layouts. */
#include "corpora/generate/load/load.h"

static struct row *new_class(struct generator *generator, uint32_t flags, const struct row *base)
{
    struct module *module = generator->module;
    return define_class(module, next_type_name(generator, "C"), flags, base == NULL ? NULL : form_of(module, base));
}

static struct row *new_struct(struct generator *generator, uint32_t flags)
{
    return define_struct(generator->module, next_type_name(generator, "S"), flags);
}

static struct row *any_owner(struct generator *generator)
{
    uint32_t kind = pick(generator, 4);
    return kind == 3   ? define_interface(generator->module, next_type_name(generator, "I"))
           : kind == 2 ? new_struct(generator, 0)
                       : new_class(generator, kind == 1 ? TYPE_ABSTRACT : 0, NULL);
}

/* Nothing calls it. */
static struct row *add_method(struct module *module, const struct row *type, const char *name, uint32_t flags,
                              const struct form *result)
{
    struct row *method = define_method(module, type, name, flags,
                                       (flags & METHOD_STATIC ? form_static : form_method)(module, result, NO_FORMS));
    method->body = flags & METHOD_ABSTRACT ? NULL : body_throwing(module->arena);
    return method;
}

static uint32_t perhaps(struct generator *generator, uint32_t flags, size_t odds)
{
    return one_in(generator, odds) ? flags : 0;
}

const struct form *edge_of_enum(struct generator *generator)
{
    static const enum element elements[] = {ELEMENT_I4,   ELEMENT_U1,         ELEMENT_I8, ELEMENT_BOOLEAN,
                                            ELEMENT_CHAR, ELEMENT_NATIVE_INT, ELEMENT_R8, ELEMENT_STRING};
    struct module *module = generator->module;
    struct row *type = define_enum(module, next_type_name(generator, "E"), form_builtin(PICK(generator, elements)));
    if (one_in(generator, 3))
        define_field(module, type, "f", ACCESS_PUBLIC | perhaps(generator, FIELD_STATIC, 2), FORM_INT);
    if (one_in(generator, 6))
        add_method(module, type, "M", ACCESS_PUBLIC | perhaps(generator, METHOD_STATIC, 2), FORM_INT);
    return form_of(module, type);
}

const struct form *edge_of_delegate(struct generator *generator)
{
    static const char *const names[] = {"M", "BeginInvoke", "EndInvoke"};
    struct module *module = generator->module;
    struct row *type = define_delegate(module, next_type_name(generator, "D"), form_method(module, FORM_INT, NO_FORMS));
    if (one_in(generator, 4))
        row_set_value(type, TYPE_DEF_FLAGS, TYPE_PUBLIC);
    if (one_in(generator, 2)) {
        struct row *method = add_method(module, type, PICK(generator, names), ACCESS_PUBLIC, FORM_INT);
        if (one_in(generator, 2)) {
            row_set_value(method, METHOD_DEF_IMPL_FLAGS, CODE_RUNTIME);
            method->body = NULL;
        }
    }
    return form_of(module, type);
}

const struct form *edge_of_method(struct generator *generator)
{
    static const char *const names[] = {"M", "M", "M", ".ctor", ".cctor"};
    struct row *type = any_owner(generator);
    const char *name = PICK(generator, names);
    uint32_t flags = ACCESS_PUBLIC | (name[0] == '.' ? METHOD_SPECIAL_NAME | METHOD_RUNTIME_SPECIAL_NAME : 0);
    flags |= perhaps(generator, METHOD_STATIC, 2);
    if (has_ability(generator, ABILITY_STATIC_VIRTUALS) || !(flags & METHOD_STATIC)) {
        flags |= perhaps(generator, METHOD_VIRTUAL, 2);
        flags |= perhaps(generator, METHOD_ABSTRACT, 3);
    }
    struct row *method = add_method(generator->module, type, name, flags, one_in(generator, 4) ? FORM_INT : FORM_VOID);
    row_set_value(method, METHOD_DEF_IMPL_FLAGS, perhaps(generator, CODE_SYNCHRONIZED, 6));
    return form_of(generator->module, type);
}

const struct form *edge_of_field(struct generator *generator)
{
    struct module *module = generator->module;
    bool modern = has_ability(generator, ABILITY_BYREF_FIELDS);
    struct row *type = one_in(generator, 3) && modern ? new_struct(generator, 0) : NULL;
    if (type != NULL)
        make_byref_like(module, type);
    else
        type = any_owner(generator);
    const struct form *const forms[] = {FORM_INT, form_of(module, type), FORM_VOID,
                                        form_around(module, ELEMENT_BYREF, FORM_INT),
                                        form_builtin(ELEMENT_TYPED_REFERENCE)};
    uint32_t flags = ACCESS_PUBLIC | perhaps(generator, FIELD_STATIC, 3);
    define_field(module, type, "f", flags, PICK(generator, forms));
    return form_of(module, type);
}

static struct row *add_overriding(struct generator *generator, const struct row *type, uint32_t flags, bool is_generic)
{
    static const uint32_t constraints[] = {0, GENERIC_REFERENCE_TYPE, GENERIC_VALUE_TYPE, GENERIC_DEFAULT_CONSTRUCTOR};
    struct module *module = generator->module;
    flags |= one_in(generator, 2) ? ACCESS_PRIVATE + pick(generator, 5) : ACCESS_PUBLIC;
    struct row *method = add_method(module, type, "M", flags, FORM_INT);
    if (is_generic) {
        row_set_bytes(method, METHOD_DEF_SIGNATURE,
                      form_method_blob(form_function(module, CONVENTION_HAS_THIS, 1, FORM_INT, NO_FORMS)));
        define_variable(module, method, PICK(generator, constraints));
    }
    return method;
}

const struct form *edge_of_override(struct generator *generator)
{
    static const uint32_t first[] = {0, METHOD_FINAL, METHOD_ABSTRACT, METHOD_STRICT};
    static const uint32_t second[] = {METHOD_VIRTUAL, METHOD_VIRTUAL, METHOD_VIRTUAL | METHOD_NEW_SLOT, 0};
    struct module *module = generator->module;
    bool of_interface = one_in(generator, 3), is_generic = one_in(generator, 3);
    struct row *base = of_interface ? define_interface(module, next_type_name(generator, "I"))
                                    : new_class(generator, TYPE_ABSTRACT, NULL);
    struct row *type = new_class(generator, perhaps(generator, TYPE_ABSTRACT, 4), of_interface ? NULL : base);
    if (of_interface)
        define_implements(module, type, form_of(module, base));
    add_overriding(generator, base, METHOD_VIRTUAL | METHOD_NEW_SLOT | PICK(generator, first), is_generic);
    add_overriding(generator, type, PICK(generator, second), is_generic);
    return form_of(module, type);
}

const struct form *edge_of_method_impl(struct generator *generator)
{
    static const uint32_t flags[] = {
        PUBLIC_NEW_SLOT, PUBLIC_NEW_SLOT, PUBLIC_NEW_SLOT, PUBLIC_NEW_SLOT, PUBLIC_NEW_SLOT | METHOD_FINAL,
        ACCESS_PUBLIC,   PUBLIC_STATIC};
    static const enum element results[] = {ELEMENT_OBJECT, ELEMENT_OBJECT, ELEMENT_I4, ELEMENT_STRING};
    size_t result_count = COUNT_OF(results) - !has_ability(generator, ABILITY_COVARIANT_RETURNS);
    struct module *module = generator->module;
    struct row *base = new_class(generator, 0, NULL),
               *type = new_class(generator, 0, one_in(generator, 6) ? NULL : base);
    const struct form *result = form_builtin(results[pick(generator, result_count)]);
    struct token declaration = add_method(module, base, "M", PICK(generator, flags), result)->id;
    for (uint32_t left = 1 + one_in(generator, 5); left > 0; left--) {
        result = one_in(generator, 2) ? form_builtin(results[pick(generator, result_count)]) : result;
        struct row *body = add_method(module, type, left == 1 ? "N" : "O", PICK(generator, flags), result);
        define_override(module, body, declaration);
    }
    return form_of(module, type);
}

static void add_placed_field(struct generator *generator, const struct row *type, const char *name,
                             const struct form *form)
{
    static const uint32_t offsets[] = {0, 8, 16, 4, 7, 0x8000000};
    struct row *field = define_field(generator->module, type, name, ACCESS_PUBLIC, form);
    if ((row_value(type, TYPE_DEF_FLAGS) & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT && !one_in(generator, 8))
        row_set_value(define_child(generator->module, FIELD_LAYOUT_FIELD, field->id), FIELD_LAYOUT_OFFSET,
                      PICK(generator, offsets));
}

static uint32_t any_layout(struct generator *generator)
{
    static const uint32_t layouts[] = {TYPE_AUTO_LAYOUT, TYPE_SEQUENTIAL_LAYOUT, TYPE_EXPLICIT_LAYOUT};
    return PICK(generator, layouts);
}

const struct form *edge_of_layout(struct generator *generator)
{
    static const uint32_t packings[] = {0, 1, 128, 3, 256}, sizes[] = {0, 1, 0xFFFF, 0x10000};
    struct module *module = generator->module;
    struct row *base = one_in(generator, 3) ? new_class(generator, any_layout(generator), NULL) : NULL;
    uint32_t layout = any_layout(generator);
    struct row *type = base != NULL ? new_class(generator, layout, base) : new_struct(generator, layout);
    add_placed_field(generator, type, "a", FORM_INT);
    add_placed_field(generator, type, "b", one_in(generator, 2) ? FORM_OBJECT : FORM_LONG);
    if (one_in(generator, 2)) {
        struct row *row = define_child(module, CLASS_LAYOUT_PARENT, type->id);
        row_set_value(row, CLASS_LAYOUT_PACKING_SIZE, PICK(generator, packings));
        row_set_value(row, CLASS_LAYOUT_CLASS_SIZE, PICK(generator, sizes));
    }
    if (one_in(generator, 6))
        define_variable(module, type, 0);
    const struct form *form = form_substitute(module, form_self(module, type), FORMS(FORM_INT), NO_FORMS);
    return one_in(generator, 3) ? form_around(module, ELEMENT_VECTOR, form) : form;
}

const struct form *edge_of_inline_array(struct generator *generator)
{
    static const int32_t lengths[] = {2, 1, 0, -1, 0x4000000};
    struct row *type = new_struct(generator, any_layout(generator));
    if (has_ability(generator, ABILITY_INLINE_ARRAYS))
        define_attribute(generator->module, type, "System.Runtime.CompilerServices", "InlineArrayAttribute",
                         &PICK(generator, lengths));
    if (!one_in(generator, 6))
        add_placed_field(generator, type, "a", FORM_INT);
    if (one_in(generator, 6))
        add_placed_field(generator, type, "b", FORM_INT);
    return form_of(generator->module, type);
}
