/* Forms: types and method signatures as a module writes them. They hold ids of that module and live in its arena. */
#pragma once

#include "lib/metadata/module.h"

struct form_list {
    const struct form *const *items;
    uint32_t count;
};

struct form {
    enum element element; /* a method signature is an ELEMENT_FUNCTION_POINTER */
    uint8_t convention;   /* of a signature */
    uint32_t number;      /* a variable's index, an array's rank, a signature's count of generic parameters */
    struct token token;   /* of a class, value type, modifier or instantiated type */
    /* Generic arguments; the type under an array, pointer, byref or modifier; the return type, then the parameters. */
    struct form_list parts;
    struct bytes bytes; /* as in a blob */
};

/* A list that lasts until the end of the block: FORMS(FORM_INT, FORM_STRING). */
#define FORMS(...)                                                                                                     \
    ((struct form_list){(const struct form *const[]){__VA_ARGS__},                                                     \
                        sizeof((const struct form *const[]){__VA_ARGS__}) / sizeof(const struct form *)})
#define NO_FORMS ((struct form_list){0})

/* An element without an operand: a primitive, void, string, object or typedref. */
const struct form *form_builtin(enum element element);

#define FORM_VOID form_builtin(ELEMENT_VOID)
#define FORM_BOOL form_builtin(ELEMENT_BOOLEAN)
#define FORM_INT form_builtin(ELEMENT_I4)
#define FORM_LONG form_builtin(ELEMENT_I8)
#define FORM_NATIVE_INT form_builtin(ELEMENT_NATIVE_INT)
#define FORM_STRING form_builtin(ELEMENT_STRING)
#define FORM_OBJECT form_builtin(ELEMENT_OBJECT)

/* `element` is ELEMENT_CLASS or ELEMENT_VALUE_TYPE, and `type` a TypeDef or TypeRef. */
const struct form *form_named(struct module *module, enum element element, struct token type);

/* A class or a value type of mscorlib. */
const struct form *form_core_class(struct module *module, const char *space, const char *name);
const struct form *form_core_struct(struct module *module, const char *space, const char *name);

/* A TypeRef for a type that is newer than mscorlib, and so only in System.Runtime. */
struct token recent_type(struct module *module, const char *space, const char *name);

/* A TypeDef, without arguments. */
const struct form *form_of(struct module *module, const struct row *type);

/* A TypeDef as its own code names it: over its own variables, if it has any. */
const struct form *form_self(struct module *module, const struct row *type);

/* `generic` is a named form or another instantiation of it. With no arguments, this gives `generic` itself. */
const struct form *form_instance(struct module *module, const struct form *generic, struct form_list arguments);

/* !index and !!index. */
const struct form *form_variable(struct module *module, uint32_t index);
const struct form *form_method_variable(struct module *module, uint32_t index);

/* `element` is ELEMENT_VECTOR, ELEMENT_POINTER, ELEMENT_BYREF or ELEMENT_PINNED. */
const struct form *form_around(struct module *module, enum element element, const struct form *inner);

/* `bounds` is what follows the rank in II.23.2.13; BYTES_NONE for no sizes and no lower bounds. */
const struct form *form_array(struct module *module, const struct form *inner, uint32_t rank, struct bytes bounds);

/* `element` is ELEMENT_REQUIRED_MODIFIER or ELEMENT_OPTIONAL_MODIFIER. */
const struct form *form_modified(struct module *module, enum element element, struct token modifier,
                                 const struct form *inner);

/* A method signature, which is also the type of a pointer to such a function. */
const struct form *form_function(struct module *module, uint8_t convention, uint32_t generic_count,
                                 const struct form *result, struct form_list parameters);

/* The usual two. */
const struct form *form_static(struct module *module, const struct form *result, struct form_list parameters);
const struct form *form_method(struct module *module, const struct form *result, struct form_list parameters);

/* Replaces !n and !!n, where the lists are long enough. */
const struct form *form_substitute(struct module *module, const struct form *form, struct form_list type_arguments,
                                   struct form_list method_arguments);

/* The operand that names a type: its TypeDef or TypeRef, or else a TypeSpec. */
struct token form_token(struct module *module, const struct form *form);

/* The blob of a field of that type, and of a method with that signature. */
struct bytes form_field_blob(struct module *module, const struct form *type);
struct bytes form_method_blob(const struct form *signature);

/* The blob of a list, under CONVENTION_LOCALS or CONVENTION_INSTANTIATION. */
struct bytes form_list_blob(struct module *module, uint8_t convention, struct form_list list);

/* Whether it is sure to be a class, an interface or an array. A variable is not. */
bool form_is_reference(const struct form *form);

/* Whether it holds a variable. */
bool form_is_open(const struct form *form);

static inline bool form_equal(const struct form *left, const struct form *right)
{
    return bytes_equal(left->bytes, right->bytes);
}

/* Of a signature. */
static inline struct form_list form_parameters(const struct form *signature)
{
    return (struct form_list){signature->parts.items + 1, signature->parts.count - 1};
}
