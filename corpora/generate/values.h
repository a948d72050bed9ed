/* Code that makes and reads arrays, Nullables and other plain values. */
#pragma once

#include "corpora/generate/generator.h"

const struct form *form_nullable(struct module *module, const struct form *type);

/* From a value to its Nullable, and back, which throws if there is none. */
void emit_wrap(struct code *code, const struct form *nullable);
void emit_unwrap(struct code *code, const struct form *nullable);

static inline bool form_is_array(const struct form *type)
{
    return type->element == ELEMENT_VECTOR || type->element == ELEMENT_ARRAY;
}

static inline bool form_is_real(const struct form *type)
{
    return type->element == ELEMENT_R4 || type->element == ELEMENT_R8;
}

/* How many indexes a vector or a general array takes. */
static inline uint32_t form_rank(const struct form *array)
{
    return array->element == ELEMENT_VECTOR ? 1 : array->number;
}

/* An array of the same rank and bounds. */
const struct form *form_array_like(struct module *module, const struct form *array, const struct form *element);

void emit_ints(struct code *code, int32_t value, uint32_t count);

/* Takes a length for each dimension. */
void emit_new_array(struct code *code, const struct form *array);

/* Takes a lower bound and a length for each dimension of a general array. */
void emit_new_bounded_array(struct code *code, const struct form *array);

/* OP_LDELEM, OP_STELEM or OP_LDELEMA; on a general array, the method that does the same. */
void emit_element(struct code *code, enum opcode opcode, const struct form *array);

/* A value other than zero, of a number, a pointer, an array, object or string. */
void emit_something(struct code *code, const struct form *type);

/* Turns a number, a pointer or a reference into 0 if it is zero, and else 1. */
void emit_is_something(struct code *code, const struct form *type);

/* Mostly hides the function pointer on the stack. One that a compiler sees makes a direct call of `calli`. */
void emit_function_veil(struct generator *generator, struct code *code);
