/* The layout family: one type is made up, and values of it are filled, moved about and read back. */
#pragma once

#include "corpora/generate/families.h"
#include "corpora/generate/values.h"

enum layout_feature {
    LAYOUT_SEQUENTIAL,
    LAYOUT_EXPLICIT,
    LAYOUT_AUTO,
    LAYOUT_PACKED,
    LAYOUT_STATED_SIZE,
    LAYOUT_OVERLAP,
    LAYOUT_INLINE_ARRAY,
    LAYOUT_GENERIC,
    LAYOUT_CLASS,
    LAYOUT_INHERITANCE,
    LAYOUT_BYREF_LIKE,
    LAYOUT_BYREF_FIELD,
    LAYOUT_INTRINSIC_VALUE,

    MEMBER_INTEGER,
    MEMBER_FLOAT,
    MEMBER_REFERENCE,
    MEMBER_STRUCT,
    MEMBER_EMPTY,
    MEMBER_ENUM,
    MEMBER_NULLABLE,
    MEMBER_FRAMEWORK,

    ROUTE_LOCAL,
    ROUTE_ADDRESS,
    ROUTE_CALL,
    ROUTE_FIELD, /* this and the routes after it take no byref-like value */
    ROUTE_STATIC,
    ROUTE_ARRAY,
    ROUTE_BOX,
    ROUTE_NULLABLE,

    CALLEE_STATIC,
    CALLEE_GENERIC,
    CALLEE_INSTANCE,

    WAY_DIRECT,
    WAY_CALLI,
    WAY_DELEGATE,
    WAY_TAIL,

    LAYOUT_CROWDED_CALL,
    LAYOUT_HANDLER,
    LAYOUT_COLLECTION,
    LAYOUT_JITTED,
    LAYOUT_PREINITIALIZED,
    LAYOUT_MAPPED_DATA,
    LAYOUT_MEASURES,
    LAYOUT_FEATURE_COUNT,
};

enum leaf_kind { LEAF_NUMBER, LEAF_REFERENCE, LEAF_BYREF, LEAF_NULLABLE };

/* The way from a value to one of the things in it that are set and read. */
struct path {
    struct token field;
    uint32_t index;          /* in an inline array */
    const struct shape *to;  /* what the field holds */
    const struct path *next; /* NULL if that is the leaf */
};

struct shape {
    const struct form *form;
    const struct form *number; /* of a leaf: what it holds, under an enum or a Nullable */
    enum leaf_kind leaf_kind;
    bool is_leaf, is_class, is_byref_like;
    bool has_pointers, has_reals, has_filler; /* filler is room that a stated size adds */
    bool is_fixed;                            /* every runtime lays it out alike, and any bits are a value */
    uint32_t extent, alignment;               /* no runtime takes more */
    VECTOR(const struct path *) paths;
};

struct layout_program {
    struct generator *generator;
    struct module *module;
    uint32_t type_count;
    const struct shape *shape;

    /* Made on first use. */
    const struct shape *enumeration, *empty;
    const struct row *holder, *held, *collect;
};

/* Defines the type, and those inside it. */
const struct shape *make_shape(struct layout_program *program);

/* `static S Fill()` gives each leaf a value of its own, and `static int32 Digest(S)` mixes them all. */
struct token define_fill(struct layout_program *program, uint32_t implementation);
struct token define_digest(struct layout_program *program, uint32_t implementation);

/* The bytes from one leaf to another. */
void emit_distance(struct layout_program *program, struct code *code, const struct path *from, const struct path *to);

/* Implementation flags for a helper. */
uint32_t pick_compilation(struct generator *generator);

/* Takes the value, which is alone on the stack, through something that must not change it. */
void emit_route(struct layout_program *program, struct code *code);
