/* Methods and fields, and the tokens that name them. */
#pragma once

#include "lib/metadata/flags.h"
#include "lib/typesystem/type.h"

/* Interned, like types. */
struct method {
    const struct type *owner;
    struct token token; /* a MethodDef in the owner's assembly; nil for the methods of an array */
    uint32_t flags;
    struct bytes name;
    const struct method *definition; /* on the owner's definition, and not instantiated */
    struct type_list arguments;      /* its own variables, unless it is instantiated */
};

struct method_list {
    const struct method *const *items;
    uint32_t count;
};

struct field {
    const struct type *owner;
    struct token token; /* a Field in the owner's assembly */
    uint32_t flags;
    const struct type *type; /* after substitution, without modifiers; it may have a failure */
};

/* The methods that a type's definition declares, in row order. See method_on for those of an instantiation. */
struct method_list type_methods(struct loader_thread *thread, const struct type *type);

/* Reads the signatures of all its methods now, for the sake of a loader that will be shared. */
void type_prepare(struct loader_thread *thread, const struct type *type);

/* The same method on `owner`, which has the same definition as its own. Its method arguments are dropped. */
const struct method *method_on(struct loader_thread *thread, const struct method *method, const struct type *owner);

/* `arguments` are copied, and are as many as the method's. */
const struct method *method_instantiate(struct loader_thread *thread, const struct method *method,
                                        struct type_list arguments);

/* A KIND_FUNCTION after substitution, without modifiers and without `this`; or a type with a failure. */
const struct type *method_signature(struct loader_thread *thread, const struct method *method);

/* NULL if the owner and the method's arguments load and meet their constraints. `where` is as for type_load_at. */
const struct load_failure *method_load_at(struct loader_thread *thread, const struct method *method,
                                          const struct assembly *assembly, struct token where);

/* A MethodDef, MemberRef or MethodSpec; a vararg call site gives the method that it calls. On failure: NULL, and
 * `failure` is set. This finds the method and no more: method_load_at does the rest. */
const struct method *method_from_token(struct loader_thread *thread, const struct assembly *assembly,
                                       struct token token, struct generic_context context,
                                       const struct load_failure **failure);

/* A Field or MemberRef. NULL on success. */
const struct load_failure *field_from_token(struct loader_thread *thread, const struct assembly *assembly,
                                            struct token token, struct generic_context context, struct field *field);

/* Whether a MemberRef's signature is that of a field. */
bool member_ref_is_field(const struct lookup *lookup, struct token member_ref);

/* It stands for unused slots of a COM interface, and is neither virtual nor abstract whatever its row says. */
static inline bool method_is_table_gap(const struct method *method)
{
    return method->flags & METHOD_RUNTIME_SPECIAL_NAME && bytes_are(bytes_slice(method->name, 0, 5), "_Vtbl");
}

/* The context of a method's signature and body. */
static inline struct generic_context method_context(const struct method *method)
{
    return (struct generic_context){type_context(method->owner).type, method->arguments};
}
