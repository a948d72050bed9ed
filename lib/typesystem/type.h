/* Types. They are interned, so two are the same type exactly when they are the same pointer.
 *
 * Naming a type loads nothing and never gives NULL: what cannot be named is a type with a `failure`, and so is any type
 * built from it. type_load says whether the runtime would load it. */
#pragma once

#include "lib/metadata/signature.h"
#include "lib/typesystem/loader.h"

enum { TYPE_DEPTH_LIMIT = 64 }; /* of arguments within arguments */

enum type_kind {
    KIND_CLASS,
    KIND_INTERFACE,
    KIND_STRUCT,
    KIND_ENUM,
    KIND_PRIMITIVE, /* the numbers, bool, char and void */
    KIND_VECTOR,
    KIND_ARRAY,
    KIND_POINTER,
    KIND_BYREF,
    KIND_FUNCTION, /* a function pointer, or a method's signature */
    KIND_TYPE_VARIABLE,
    KIND_METHOD_VARIABLE,
    KIND_MODIFIED, /* only inside the signatures that the loader compares */
    KIND_BROKEN,
};

struct type_list {
    const struct type *const *items;
    uint32_t count;
};

struct type {
    enum type_kind kind;
    /* How a signature starts the type, with an enum as its underlying type and an instantiation as its definition:
     * ELEMENT_I4, ELEMENT_STRING, ELEMENT_CLASS, ELEMENT_VALUE_TYPE, ELEMENT_BYREF and so on. 0 for KIND_BROKEN. */
    enum element element;
    const struct assembly *assembly; /* of `token` */
    struct token token;              /* a TypeDef, or a variable's GenericParam; otherwise nil */
    uint32_t flags;                  /* of that row; of a function, its calling convention */
    uint32_t number; /* an array's rank, a variable's index, a signature's count of generic parameters */
    /* Set for the first five kinds. A generic definition is the instantiation over its own variables. */
    const struct type *definition;
    /* Generic arguments; the element of an array, pointer or byref; a function's return type, then its parameters. */
    struct type_list arguments;
    const struct load_failure *failure;
    bool open; /* it holds a variable */
};

/* What !n and !!n stand for. */
struct generic_context {
    struct type_list type, method;
};

/* A TypeDef, TypeRef or TypeSpec. */
const struct type *type_from_token(struct loader_thread *thread, const struct assembly *assembly, struct token token,
                                   struct generic_context context);

/* A type in a parsed signature, without its modifiers, `pinned` and sentinel; the root of a method signature gives a
 * function. `where` is the row that holds the signature, and takes the blame for its faults. */
const struct type *type_from_signature(struct loader_thread *thread, const struct assembly *assembly,
                                       struct token where, const struct signature_node *node,
                                       struct generic_context context);

/* The type of an element that takes no operand: a primitive, void, string, object or typedref. */
const struct type *type_builtin(struct loader_thread *thread, enum element element);

/* A top-level type of the core library. */
const struct type *type_core(struct loader_thread *thread, const char *space, const char *name);

/* The vector, pointer or byref of `element`, or its array of rank `rank`, which is 0 for the other kinds. */
const struct type *type_compose(struct loader_thread *thread, enum type_kind kind, const struct type *element,
                                uint32_t rank);

/* `arguments` are copied, and are as many as the definition's. */
const struct type *type_instantiate(struct loader_thread *thread, const struct type *definition,
                                    struct type_list arguments);

/* Replaces each variable by the context's type of that index, if the context has one. */
const struct type *type_substitute(struct loader_thread *thread, const struct type *type,
                                   struct generic_context context);

/* NULL if the runtime loads the type: it and all that it needs (bases, interfaces, arguments, value-type fields) break
 * no rule. Where a bad instantiation or element type is at fault, the failure names no row: use type_load_at. */
const struct load_failure *type_load(struct loader_thread *thread, const struct type *type);

/* The same, blaming the row `where`, which mentions the type, for a failure that names no row. */
const struct load_failure *type_load_at(struct loader_thread *thread, const struct type *type,
                                        const struct assembly *assembly, struct token where);

/* NULL for System.Object, interfaces, whatever is no object, and a type whose hierarchy does not load. */
const struct type *type_base(struct loader_thread *thread, const struct type *type);

/* The interface map: those of the base first. An instantiation keeps the positions of its definition, so it can hold an
 * interface twice. Empty if the hierarchy does not load. */
struct type_list type_interfaces(struct loader_thread *thread, const struct type *type);

/* The types that a variable is constrained to. */
struct type_list type_constraints(struct loader_thread *thread, const struct type *variable);

/* Whether an object of type `from`, boxed if need be, is a `to`: castclass, with variance and arrays (I.8.7). */
bool type_casts_to(struct loader_thread *thread, const struct type *from, const struct type *to);

/* Whether it is a value type with IsByRefLikeAttribute, or typedref. */
bool type_is_byref_like(const struct type *type);

/* Whether it is an instantiation of System.Nullable. */
bool type_is_nullable(const struct type *type);

bool type_is_delegate(struct loader_thread *thread, const struct type *type);

/* Follows from what the type is, so it is the same in every loader over the same files. */
uint64_t type_hash(const struct type *type);

/* For people, as in Space.Outer/Inner`1<System.Int32[]>. It holds raw text from the assembly, and is cut when long. */
const char *type_name(struct arena *arena, const struct type *type);

static inline bool type_is_value(const struct type *type)
{
    return type->kind == KIND_STRUCT || type->kind == KIND_ENUM || type->kind == KIND_PRIMITIVE;
}

static inline bool type_is_array(const struct type *type)
{
    return type->kind == KIND_VECTOR || type->kind == KIND_ARRAY;
}

/* A variable is neither this nor a value type. */
static inline bool type_is_reference(const struct type *type)
{
    return type->kind == KIND_CLASS || type->kind == KIND_INTERFACE || type_is_array(type);
}

/* Whether code over these arguments is shared among reference types. */
bool type_arguments_share_code(struct type_list arguments);

/* Whether a type as it is written holds a variable whose argument makes the code shared. */
bool type_needs_lookup(struct loader_thread *thread, const struct type *written, struct generic_context context);

static inline bool type_is_variable(const struct type *type)
{
    return type->kind == KIND_TYPE_VARIABLE || type->kind == KIND_METHOD_VARIABLE;
}

/* Of an array, a pointer or a byref. */
static inline const struct type *type_element(const struct type *type)
{
    return type->arguments.items[0];
}

/* The context of a type's fields, base and interfaces. */
static inline struct generic_context type_context(const struct type *type)
{
    return (struct generic_context){.type = type->definition != NULL ? type->arguments : (struct type_list){0}};
}
