#include "corpora/generate/define.h"

#include "corpora/generate/code.h"

enum { SPECIAL = METHOD_SPECIAL_NAME | METHOD_RUNTIME_SPECIAL_NAME };

struct row *define_child(struct module *module, enum column parent_column, struct token parent)
{
    struct row *row = module_add(module, column_table(parent_column), TOKEN_NIL);
    row_set_ref(row, parent_column, parent);
    return row;
}

static struct row *define_type(struct module *module, const char *name, uint32_t flags, struct token base)
{
    struct row *type = module_add(module, TABLE_TYPE_DEF, TOKEN_NIL);
    row_set_value(type, TYPE_DEF_FLAGS, flags & TYPE_VISIBILITY_MASK ? flags : flags | TYPE_PUBLIC);
    row_set_bytes(type, TYPE_DEF_NAME, bytes_of(name));
    row_set_ref(type, TYPE_DEF_EXTENDS, base);
    return type;
}

struct row *define_class(struct module *module, const char *name, uint32_t flags, const struct form *base)
{
    return define_type(module, name, flags, form_token(module, base == NULL ? FORM_OBJECT : base));
}

struct row *define_interface(struct module *module, const char *name)
{
    return define_type(module, name, TYPE_INTERFACE | TYPE_ABSTRACT, TOKEN_NIL);
}

struct row *define_struct(struct module *module, const char *name, uint32_t flags)
{
    return define_type(module, name, flags | TYPE_SEALED, module_core_type(module, "System", "ValueType"));
}

struct row *define_enum(struct module *module, const char *name, const struct form *underlying)
{
    struct row *type = define_type(module, name, TYPE_SEALED, module_core_type(module, "System", "Enum"));
    define_field(module, type, "value__", ACCESS_PUBLIC | FIELD_SPECIAL_NAME | FIELD_RUNTIME_SPECIAL_NAME, underlying);
    return type;
}

struct row *define_delegate(struct module *module, const char *name, const struct form *invoke)
{
    struct row *type = define_type(module, name, TYPE_SEALED, module_core_type(module, "System", "MulticastDelegate"));
    row_set_value(define_constructor(module, type, FORMS(FORM_OBJECT, FORM_NATIVE_INT)), METHOD_DEF_IMPL_FLAGS,
                  CODE_RUNTIME);
    row_set_value(define_method(module, type, "Invoke", PUBLIC_NEW_SLOT, invoke), METHOD_DEF_IMPL_FLAGS, CODE_RUNTIME);
    return type;
}

void define_implements(struct module *module, const struct row *type, const struct form *interface)
{
    row_set_ref(define_child(module, INTERFACE_IMPL_CLASS, type->id), INTERFACE_IMPL_INTERFACE,
                form_token(module, interface));
}

struct row *define_variable(struct module *module, const struct row *owner, uint32_t flags)
{
    uint32_t number = 0;
    MODULE_EACH (earlier, module, TABLE_GENERIC_PARAM)
        number += token_equal(row_ref(earlier, GENERIC_PARAM_OWNER), owner->id);
    struct row *variable = define_child(module, GENERIC_PARAM_OWNER, owner->id);
    row_set_value(variable, GENERIC_PARAM_NUMBER, number);
    row_set_value(variable, GENERIC_PARAM_FLAGS, flags);
    const char *letter = row_table(owner) == TABLE_TYPE_DEF ? "T" : "U";
    row_set_bytes(variable, GENERIC_PARAM_NAME,
                  bytes_of(number == 0 ? letter : arena_format(module->arena, "%s%u", letter, number)));
    return variable;
}

void define_constraint(struct module *module, const struct row *variable, const struct form *type)
{
    row_set_ref(define_child(module, GENERIC_PARAM_CONSTRAINT_OWNER, variable->id), GENERIC_PARAM_CONSTRAINT_TYPE,
                form_token(module, type));
}

struct row *define_field(struct module *module, const struct row *type, const char *name, uint32_t flags,
                         const struct form *form)
{
    struct row *field = module_add(module, TABLE_FIELD, type->id);
    row_set_value(field, FIELD_FLAGS, flags);
    row_set_bytes(field, FIELD_NAME, bytes_of(name));
    row_set_bytes(field, FIELD_SIGNATURE, form_field_blob(module, form));
    return field;
}

struct row *define_method(struct module *module, const struct row *type, const char *name, uint32_t flags,
                          const struct form *signature)
{
    struct row *method = module_add(module, TABLE_METHOD_DEF, type->id);
    row_set_value(method, METHOD_DEF_FLAGS, flags | METHOD_HIDE_BY_SIGNATURE);
    row_set_bytes(method, METHOD_DEF_NAME, bytes_of(name));
    row_set_bytes(method, METHOD_DEF_SIGNATURE, form_method_blob(signature));
    return method;
}

struct row *define_constructor(struct module *module, const struct row *type, struct form_list parameters)
{
    return define_method(module, type, ".ctor", ACCESS_PUBLIC | SPECIAL, form_method(module, FORM_VOID, parameters));
}

struct row *define_static_constructor(struct module *module, const struct row *type)
{
    return define_method(module, type, ".cctor", ACCESS_PRIVATE | METHOD_STATIC | SPECIAL,
                         form_static(module, FORM_VOID, NO_FORMS));
}

static struct token default_constructor_in(struct module *module, struct token type)
{
    if (token_table(type) == TABLE_TYPE_DEF)
        MODULE_EACH (method, module, TABLE_METHOD_DEF)
            if (token_equal(method->owner, type) && bytes_are(row_bytes(method, METHOD_DEF_NAME), ".ctor") &&
                bytes_equal(row_bytes(method, METHOD_DEF_SIGNATURE), BYTES("\x20\0\1")))
                return method->id;
    return module_member_ref(module, type, BYTES(".ctor"), BYTES("\x20\0\1"));
}

struct token default_constructor_of(struct module *module, const struct form *owner)
{
    return default_constructor_in(module, form_token(module, owner));
}

struct row *define_default_constructor(struct module *module, const struct row *type)
{
    struct code *code = code_begin(module, define_constructor(module, type, NO_FORMS));
    emit_argument(code, 0);
    emit_token(code, OP_CALL, default_constructor_in(module, row_ref(type, TYPE_DEF_EXTENDS)));
    return code_return(code);
}

struct row *define_override(struct module *module, const struct row *body, struct token declaration)
{
    struct row *override = define_child(module, METHOD_IMPL_CLASS, body->owner);
    row_set_ref(override, METHOD_IMPL_BODY, body->id);
    row_set_ref(override, METHOD_IMPL_DECLARATION, declaration);
    return override;
}

static const struct form *attribute_type(struct module *module, const char *space, const char *name)
{
    static const char *const recent[] = {"InlineArrayAttribute", "PreserveBaseOverridesAttribute"};
    for (size_t index = 0; index < COUNT_OF(recent); index++)
        if (strcmp(name, recent[index]) == 0)
            return form_named(module, ELEMENT_CLASS, recent_type(module, space, name));
    return form_core_class(module, space, name);
}

struct row *define_attribute(struct module *module, const struct row *parent, const char *space, const char *name,
                             const int32_t *argument)
{
    struct row *attribute = define_child(module, CUSTOM_ATTRIBUTE_PARENT, parent->id);
    row_set_ref(attribute, CUSTOM_ATTRIBUTE_CONSTRUCTOR,
                method_named(module, attribute_type(module, space, name), ".ctor",
                             form_method(module, FORM_VOID, argument == NULL ? NO_FORMS : FORMS(FORM_INT))));
    struct buffer value = {.arena = module->arena};
    buffer_integer(&value, 1, 2); /* II.23.3: the prolog, the arguments, and the count of named ones */
    if (argument != NULL)
        buffer_integer(&value, (uint32_t)*argument, 4);
    buffer_integer(&value, 0, 2);
    row_set_bytes(attribute, CUSTOM_ATTRIBUTE_VALUE, buffer_bytes(&value));
    return attribute;
}

struct token member_on(struct module *module, const struct row *member, const struct form *owner)
{
    if (owner == NULL)
        owner = form_self(module, module_row(module, member->owner));
    if (owner->element != ELEMENT_GENERIC_INSTANCE && token_equal(owner->token, member->owner))
        return member->id;
    return member_by_name(module, member, owner);
}

struct token member_by_name(struct module *module, const struct row *member, const struct form *owner)
{
    bool is_field = row_table(member) == TABLE_FIELD;
    return module_member_ref(module, form_token(module, owner),
                             row_bytes(member, is_field ? FIELD_NAME : METHOD_DEF_NAME),
                             row_bytes(member, is_field ? FIELD_SIGNATURE : METHOD_DEF_SIGNATURE));
}

struct token method_named(struct module *module, const struct form *owner, const char *name,
                          const struct form *signature)
{
    return module_member_ref(module, form_token(module, owner), bytes_of(name), form_method_blob(signature));
}

struct token field_named(struct module *module, const struct form *owner, const char *name, const struct form *type)
{
    return module_member_ref(module, form_token(module, owner), bytes_of(name), form_field_blob(module, type));
}

struct token method_with(struct module *module, struct token method, struct form_list arguments)
{
    if (arguments.count == 0)
        return method;
    struct bytes blob = form_list_blob(module, CONVENTION_INSTANTIATION, arguments);
    MODULE_EACH (row, module, TABLE_METHOD_SPEC)
        if (token_equal(row_ref(row, METHOD_SPEC_METHOD), method) &&
            bytes_equal(row_bytes(row, METHOD_SPEC_INSTANTIATION), blob))
            return row->id;
    struct row *row = define_child(module, METHOD_SPEC_METHOD, method);
    row_set_bytes(row, METHOD_SPEC_INSTANTIATION, blob);
    return row->id;
}
