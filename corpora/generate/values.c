#include "corpora/generate/values.h"

enum { RANK_LIMIT = 32 };

const struct form *form_nullable(struct module *module, const struct form *type)
{
    return form_instance(module, form_core_struct(module, "System", "Nullable`1"), FORMS(type));
}

void emit_wrap(struct code *code, const struct form *nullable)
{
    struct module *module = code->module;
    emit_token(
        code, OP_NEWOBJ,
        method_named(module, nullable, ".ctor", form_method(module, FORM_VOID, FORMS(form_variable(module, 0)))));
}

void emit_unwrap(struct code *code, const struct form *nullable)
{
    struct module *module = code->module;
    uint32_t copy = code_local(code, nullable);
    emit_store(code, copy);
    emit_address(code, copy);
    emit_token(code, OP_CALL,
               method_named(module, nullable, "get_Value", form_method(module, form_variable(module, 0), NO_FORMS)));
}

/* II.14.2: each takes some int32s, and Set a value after them. */
static struct token array_method(struct module *module, const struct form *array, const char *name,
                                 const struct form *result, uint32_t count, const struct form *value)
{
    const struct form *parameters[2 * RANK_LIMIT + 1];
    for (uint32_t index = 0; index < count; index++)
        parameters[index] = FORM_INT;
    parameters[count] = value;
    return method_named(module, array, name,
                        form_method(module, result, (struct form_list){parameters, count + (value != NULL)}));
}

void emit_new_array(struct code *code, const struct form *array)
{
    if (array->element == ELEMENT_VECTOR)
        emit_type(code, OP_NEWARR, array->parts.items[0]);
    else
        emit_token(code, OP_NEWOBJ, array_method(code->module, array, ".ctor", FORM_VOID, array->number, NULL));
}

void emit_new_bounded_array(struct code *code, const struct form *array)
{
    emit_token(code, OP_NEWOBJ, array_method(code->module, array, ".ctor", FORM_VOID, 2 * array->number, NULL));
}

void emit_element(struct code *code, enum opcode opcode, const struct form *array)
{
    struct module *module = code->module;
    const struct form *element = array->parts.items[0];
    if (array->element == ELEMENT_VECTOR)
        emit_type(code, opcode, element);
    else if (opcode == OP_LDELEM)
        emit_token(code, OP_CALL, array_method(module, array, "Get", element, array->number, NULL));
    else if (opcode == OP_STELEM)
        emit_token(code, OP_CALL, array_method(module, array, "Set", FORM_VOID, array->number, element));
    else
        emit_token(
            code, OP_CALL,
            array_method(module, array, "Address", form_around(module, ELEMENT_BYREF, element), array->number, NULL));
}

const struct form *form_array_like(struct module *module, const struct form *array, const struct form *element)
{
    if (array->element == ELEMENT_VECTOR)
        return form_around(module, ELEMENT_VECTOR, element);
    struct bytes shape = bytes_from(array->bytes, 1 + array->parts.items[0]->bytes.size);
    return form_array(module, element, array->number, bytes_from(shape, 1));
}

void emit_ints(struct code *code, int32_t value, uint32_t count)
{
    while (count-- > 0)
        emit_int(code, value);
}

void emit_something(struct code *code, const struct form *type)
{
    if (form_is_array(type)) {
        emit_ints(code, 1, form_rank(type));
        emit_new_array(code, type);
    } else if (form_is_reference(type)) {
        emit_string(code, "text");
    } else {
        emit_number(code, type, 1);
    }
}

void emit_is_something(struct code *code, const struct form *type)
{
    if (form_is_reference(type))
        emit(code, OP_LDNULL);
    else
        emit_number(code, type, 0);
    emit(code, OP_CGT_UN);
}

void emit_function_veil(struct generator *generator, struct code *code)
{
    if (!one_in(generator, 8))
        emit_hide(generator, code, FORM_NATIVE_INT);
}
