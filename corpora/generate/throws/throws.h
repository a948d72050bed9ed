/* The throws family: instructions that must throw or must not, whatever becomes of their result. */
#pragma once

#include "corpora/generate/families.h"
#include "corpora/generate/values.h"

enum throws_feature {
    OPERATION_CAST,
    OPERATION_UNBOX,
    OPERATION_STORE,
    OPERATION_BOUNDS,
    OPERATION_SIZE,
    OPERATION_NULL,
    OPERATION_ARITHMETIC,
    OPERATION_CONVERSION,

    RESULT_USED,
    RESULT_POPPED,
    RESULT_DEAD,
    RESULT_ABSORBED,
    RESULT_IGNORED,
    RESULT_BRANCHED,

    OPERAND_IN_SIGHT,
    OPERAND_HIDDEN,
    OPERAND_IN_STATIC,
    OPERAND_JOINED,

    SORT_CLASS,
    SORT_VALUE,
    SORT_NULLABLE, /* this and the sorts after it are made from another type */
    SORT_ARRAY,
    SORT_GENERIC,

    GUARD_CATCH,
    GUARD_FILTER,
    GUARD_FINALLY,
    GUARD_FAULT,

    THROWS_GUARDED,
    THROWS_INLINED,
    THROWS_GENERIC_CODE,
    THROWS_PAIR,
    THROWS_NESTED,
    THROWS_LOOP,
    THROWS_GENERAL_ARRAY,
    THROWS_ENUM,
    THROWS_FAR_FIELD,
    THROWS_TYPE_TEST,
    THROWS_TYPED_REFERENCE,
    THROWS_FEATURE_COUNT,
};

/* The types of a program. Each is defined on first use. */
enum actor {
    ACTOR_BASE_CLASS,
    ACTOR_DERIVED_CLASS,
    ACTOR_STRANGER, /* a class that nothing allocates */
    ACTOR_INTERFACE,
    ACTOR_VARIANT,
    ACTOR_GENERIC_CLASS, /* implements the variant interface */
    ACTOR_STRUCT,
    ACTOR_FIRST_ENUM,
    ACTOR_SECOND_ENUM,
    ACTOR_COUNT,
};

struct throws_program {
    struct generator *generator;
    struct module *module;
    const struct form *actors[ACTOR_COUNT];
    const struct row *trace, *ignore;
};

/* Where an operation is being written. */
struct site {
    struct throws_program *program;
    struct generator *generator;
    struct module *module;
    struct code *code;
    bool is_generic, is_nested;
    VECTOR(const struct form *) arguments; /* for the variables that generic code has named */
    bool is_traced;                        /* side effects are counted, and a handler lets the count be seen */
    bool is_caught;                        /* `exception` is caught, so which of its subclasses comes does not show */
    const char *exception;                 /* set by the operation: the one that it is there to throw, in System */
};

const struct form *actor_form(struct throws_program *program, enum actor actor);
const struct form *pick_tried_type(struct throws_program *program);
const struct form *pick_value(struct throws_program *program);

/* A type for which a cast from `type` is a close call. */
const struct form *pick_neighbour(struct throws_program *program, const struct form *type);

/* A vector, or now and then a general array. */
const struct form *pick_array(struct throws_program *program, const struct form *element);

/* Pushes a reference to a new instance. */
void emit_allocation(struct site *site, const struct form *type);

/* Pushes a reference to an instance of the type or of one that is like it, or null. */
void emit_instance(struct site *site, const struct form *type);

/* The type as the site names it: in generic code, perhaps through a variable. */
const struct form *site_name(struct site *site, const struct form *type);

/* Decides how much the compiler knows of the operand on the stack. Its type holds no variable. */
void emit_veil(struct site *site, const struct form *type);

/* Now and then works another operation into the int32 on the stack, which keeps its value. */
void emit_interlude(struct site *site);

/* An int32, int64 or native int, through emit_veil and emit_interlude. */
void emit_integer(struct site *site, const struct form *type, int64_t value);

void emit_stored_value(struct site *site, const struct form *type);
void emit_get_type(struct code *code);

/* Loads, stores or takes the address of the element that the stack names. Returns the type of the result. */
const struct form *emit_element_access(struct site *site, const struct form *array);

/* Each writes one operation with its operands, and returns the type of its result as the site names it. An instruction
 * gets at most one reason to throw, since the order of its checks is open. */
typedef const struct form *operation(struct site *site);
operation write_cast, write_unbox, write_store, write_bounds, write_size, write_null, write_arithmetic,
    write_conversion;
