#include "corpora/generate/form.h"

#define BUILTIN(name) [ELEMENT_##name] = {.element = ELEMENT_##name, .bytes = {(const uint8_t[]){ELEMENT_##name}, 1}}

static const struct form builtins[] = {
    BUILTIN(VOID),       BUILTIN(BOOLEAN),     BUILTIN(CHAR),   BUILTIN(I1),     BUILTIN(U1),
    BUILTIN(I2),         BUILTIN(U2),          BUILTIN(I4),     BUILTIN(U4),     BUILTIN(I8),
    BUILTIN(U8),         BUILTIN(R4),          BUILTIN(R8),     BUILTIN(STRING), BUILTIN(TYPED_REFERENCE),
    BUILTIN(NATIVE_INT), BUILTIN(NATIVE_UINT), BUILTIN(OBJECT),
};

static const char *const builtin_names[] = {
    [ELEMENT_VOID] = "Void",
    "Boolean",
    "Char",
    "SByte",
    "Byte",
    "Int16",
    "UInt16",
    "Int32",
    "UInt32",
    "Int64",
    "UInt64",
    "Single",
    "Double",
    "String",
    [ELEMENT_TYPED_REFERENCE] = "TypedReference",
    [ELEMENT_NATIVE_INT] = "IntPtr",
    "UIntPtr",
    [ELEMENT_OBJECT] = "Object",
};

const struct form *form_builtin(enum element element)
{
    assert(element < COUNT_OF(builtins) && builtins[element].bytes.size != 0);
    return &builtins[element];
}

static void append_all(struct buffer *out, struct form_list list)
{
    for (uint32_t index = 0; index < list.count; index++)
        buffer_append(out, list.items[index]->bytes);
}

/* The stored form is `head`, the parts and `tail`. */
static const struct form *assemble(struct module *module, struct form form, struct buffer *head, struct bytes tail)
{
    append_all(head, form.parts);
    buffer_append(head, tail);
    form.bytes = buffer_bytes(head);
    if (form.parts.count != 0)
        form.parts.items = arena_copy(module->arena, form.parts.items, form.parts.count * sizeof(struct form *));
    return arena_copy(module->arena, &form, sizeof form);
}

static struct buffer start(struct module *module, enum element element)
{
    struct buffer out = {.arena = module->arena};
    buffer_integer(&out, element, 1);
    return out;
}

static const struct form *with_token(struct module *module, struct form form)
{
    struct buffer out = {.arena = module->arena};
    signature_write_token(&out, form.element, form.token);
    return assemble(module, form, &out, BYTES(""));
}

const struct form *form_named(struct module *module, enum element element, struct token type)
{
    return with_token(module, (struct form){.element = element, .token = type});
}

const struct form *form_core_class(struct module *module, const char *space, const char *name)
{
    return form_named(module, ELEMENT_CLASS, module_core_type(module, space, name));
}

const struct form *form_core_struct(struct module *module, const char *space, const char *name)
{
    return form_named(module, ELEMENT_VALUE_TYPE, module_core_type(module, space, name));
}

struct token recent_type(struct module *module, const char *space, const char *name)
{
    return module_type_ref(module, module_assembly_ref(module, "System.Runtime"), space, name);
}

const struct form *form_of(struct module *module, const struct row *type)
{
    return form_named(module, module_is_value_type(module, type) ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS, type->id);
}

const struct form *form_self(struct module *module, const struct row *type)
{
    VECTOR(const struct form *) variables = {0};
    MODULE_EACH (parameter, module, TABLE_GENERIC_PARAM)
        if (token_equal(row_ref(parameter, GENERIC_PARAM_OWNER), type->id))
            VECTOR_PUSH(module->arena, variables, form_variable(module, (uint32_t)variables.count));
    return form_instance(module, form_of(module, type), (struct form_list){variables.items, (uint32_t)variables.count});
}

const struct form *form_instance(struct module *module, const struct form *generic, struct form_list arguments)
{
    if (arguments.count == 0)
        return generic;
    struct buffer out = start(module, ELEMENT_GENERIC_INSTANCE);
    signature_write_token(&out, generic->bytes.data[generic->element == ELEMENT_GENERIC_INSTANCE], generic->token);
    buffer_compressed(&out, arguments.count);
    struct form form = {.element = ELEMENT_GENERIC_INSTANCE, .token = generic->token, .parts = arguments};
    return assemble(module, form, &out, BYTES(""));
}

static const struct form *variable(struct module *module, enum element element, uint32_t index)
{
    struct buffer out = start(module, element);
    buffer_compressed(&out, index);
    return assemble(module, (struct form){.element = element, .number = index}, &out, BYTES(""));
}

const struct form *form_variable(struct module *module, uint32_t index)
{
    return variable(module, ELEMENT_TYPE_VARIABLE, index);
}

const struct form *form_method_variable(struct module *module, uint32_t index)
{
    return variable(module, ELEMENT_METHOD_VARIABLE, index);
}

const struct form *form_around(struct module *module, enum element element, const struct form *inner)
{
    struct buffer out = start(module, element);
    return assemble(module, (struct form){.element = element, .parts = FORMS(inner)}, &out, BYTES(""));
}

const struct form *form_array(struct module *module, const struct form *inner, uint32_t rank, struct bytes bounds)
{
    struct buffer out = start(module, ELEMENT_ARRAY), shape = {.arena = module->arena};
    buffer_compressed(&shape, rank);
    buffer_append(&shape, bounds.data == NULL ? BYTES("\0\0") : bounds);
    return assemble(module, (struct form){.element = ELEMENT_ARRAY, .number = rank, .parts = FORMS(inner)}, &out,
                    buffer_bytes(&shape));
}

const struct form *form_modified(struct module *module, enum element element, struct token modifier,
                                 const struct form *inner)
{
    return with_token(module, (struct form){.element = element, .token = modifier, .parts = FORMS(inner)});
}

const struct form *form_function(struct module *module, uint8_t convention, uint32_t generic_count,
                                 const struct form *result, struct form_list parameters)
{
    const struct form *parts[parameters.count + 1];
    for (uint32_t index = 0; index <= parameters.count; index++)
        parts[index] = index == 0 ? result : parameters.items[index - 1];
    struct form form = {.element = ELEMENT_FUNCTION_POINTER,
                        .convention = convention | (generic_count == 0 ? 0 : CONVENTION_GENERIC),
                        .number = generic_count,
                        .parts = {parts, parameters.count + 1}};
    struct buffer out = start(module, form.element);
    signature_write_head(&out, form.convention, generic_count, form.parts.count);
    return assemble(module, form, &out, BYTES(""));
}

const struct form *form_static(struct module *module, const struct form *result, struct form_list parameters)
{
    return form_function(module, CONVENTION_DEFAULT, 0, result, parameters);
}

const struct form *form_method(struct module *module, const struct form *result, struct form_list parameters)
{
    return form_function(module, CONVENTION_HAS_THIS, 0, result, parameters);
}

/* The same form around as many other parts, which lie between its head and an array's shape. */
static const struct form *with_parts(struct module *module, struct form form, const struct form *const *parts)
{
    size_t size = 0;
    for (uint32_t index = 0; index < form.parts.count; index++)
        size += form.parts.items[index]->bytes.size;
    size_t head_size = form.element == ELEMENT_ARRAY ? 1 : form.bytes.size - size;
    struct buffer out = {.arena = module->arena};
    buffer_append(&out, bytes_slice(form.bytes, 0, head_size));
    form.parts.items = parts;
    return assemble(module, form, &out, bytes_from(form.bytes, head_size + size));
}

const struct form *form_substitute(struct module *module, const struct form *form, struct form_list type_arguments,
                                   struct form_list method_arguments)
{
    if (form->element == ELEMENT_TYPE_VARIABLE && form->number < type_arguments.count)
        return type_arguments.items[form->number];
    if (form->element == ELEMENT_METHOD_VARIABLE && form->number < method_arguments.count)
        return method_arguments.items[form->number];
    const struct form *parts[form->parts.count + 1];
    bool changed = false;
    for (uint32_t index = 0; index < form->parts.count; index++) {
        parts[index] = form_substitute(module, form->parts.items[index], type_arguments, method_arguments);
        changed |= parts[index] != form->parts.items[index];
    }
    return changed ? with_parts(module, *form, parts) : form;
}

struct token form_token(struct module *module, const struct form *form)
{
    if (form->element == ELEMENT_CLASS || form->element == ELEMENT_VALUE_TYPE)
        return form->token;
    if (form->element < COUNT_OF(builtin_names) && builtin_names[form->element] != NULL)
        return module_core_type(module, "System", builtin_names[form->element]);
    return module_signature(module, TABLE_TYPE_SPEC, form->bytes);
}

bool form_is_reference(const struct form *form)
{
    enum element element = form->bytes.data[form->element == ELEMENT_GENERIC_INSTANCE];
    return element == ELEMENT_CLASS || element == ELEMENT_STRING || element == ELEMENT_OBJECT ||
           element == ELEMENT_VECTOR || element == ELEMENT_ARRAY;
}

bool form_is_open(const struct form *form)
{
    bool open = form->element == ELEMENT_TYPE_VARIABLE || form->element == ELEMENT_METHOD_VARIABLE;
    for (uint32_t index = 0; !open && index < form->parts.count; index++)
        open = form_is_open(form->parts.items[index]);
    return open;
}

struct bytes form_field_blob(struct module *module, const struct form *type)
{
    return bytes_splice(module->arena, type->bytes, 0, 0, (struct bytes){(const uint8_t[]){CONVENTION_FIELD}, 1});
}

struct bytes form_method_blob(const struct form *signature)
{
    return bytes_from(signature->bytes, 1);
}

struct bytes form_list_blob(struct module *module, uint8_t convention, struct form_list list)
{
    struct buffer out = {.arena = module->arena};
    signature_write_head(&out, convention, 0, list.count);
    append_all(&out, list);
    return buffer_bytes(&out);
}
