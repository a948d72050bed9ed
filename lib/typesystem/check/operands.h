/* What a type, member or signature token stands for, as far as rows and code that use it need to know. */
#pragma once

#include "lib/typesystem/check/checker.h"

/* The kinds of value on the evaluation stack (III.1.1). */
enum stack_kind {
    STACK_INT32 = 0x01,
    STACK_INT64 = 0x02,
    STACK_NATIVE = 0x04,
    STACK_FLOAT = 0x08,
    STACK_OBJECT = 0x10,
    STACK_BYREF = 0x20,
    STACK_STRUCT = 0x40,
    STACK_VARIABLE = 0x80, /* a generic parameter; the method that uses it knows more */
    STACK_ANY = 0x7F,
};

/* A type as the stack sees it. Several kinds mean that it is one of them, as for a value type of another assembly,
 * which may be an enum. Void has none. */
struct value {
    unsigned kinds;
    uint32_t identity; /* equal for equal types, and 0 if unknown; for a variable, its index and whether a method's */
    unsigned unfit;    /* of an object: the kinds that cannot be its elements, so all for what is no vector */
};

struct values {
    struct value *items;
    uint32_t count;
};

/* Generic parameters that remain are those of whatever uses the token. */
struct operand_facts {
    struct variables needs;
    bool open; /* it names a generic type or method without arguments */

    /* The type, or the owner of the member. */
    struct value type;
    enum element element;          /* how a signature starts it; 0 for a token that is no built-in type */
    const struct type_facts *head; /* of its generic definition or itself; knows nothing for an array and the like */
    struct values type_arguments;

    /* A member or a stand-alone signature. */
    const struct signature_node *signature;
    struct values values; /* the children of the signature, after substitution */
    struct bytes name;
    bool resolved; /* its definition is known, and with it the flags */
    uint32_t flags;
};

/* For a row of a table that IL can name. */
const struct operand_facts *operand_of(struct checker *checker, struct token token);

/* Whether `user` may use the token: it is not open, and needs no more than the `available` generic parameters. */
bool require_closed(struct checker *checker, struct token user, int32_t offset, const struct operand_facts *operand,
                    struct variables available);

/* Whether it is one of the three classes that value types inherit from. */
bool is_base_of_values(struct value type);

/* Whether a MethodDef returns a Task or a ValueTask; `result` is then what that yields, which may be void. */
bool awaited_type(struct checker *checker, struct token method, struct value *result);

/* False if a value type is known to meet the constraints of one of the method's variables. */
bool variable_can_be_object(struct checker *checker, struct token method, struct value variable);

struct value value_of_builtin(enum element element);
struct value vector_of(struct value element);

static inline bool operand_is_field(const struct operand_facts *operand)
{
    return operand->signature != NULL && operand->signature->convention == CONVENTION_FIELD;
}

static inline bool operand_has_this(const struct operand_facts *operand)
{
    return operand->signature->convention & CONVENTION_HAS_THIS;
}

static inline bool operand_is_array(const struct operand_facts *operand)
{
    return operand->element == ELEMENT_VECTOR || operand->element == ELEMENT_ARRAY;
}

/* Whether it is a class, an interface or a value type: no array, pointer or generic parameter. */
static inline bool operand_is_named(const struct operand_facts *operand)
{
    return operand->head->identity != 0 || operand->element == ELEMENT_OBJECT || operand->element == ELEMENT_STRING ||
           element_size(operand->element) != 0;
}
