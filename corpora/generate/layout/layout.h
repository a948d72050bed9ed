/* The layout family: one type is made up, and values of it are filled, moved about and read back. */
#pragma once

#include "corpora/generate/families.h"
#include "corpora/generate/values.h"
#include "lib/typesystem/layout.h"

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

/* A type with this many leaves gets only plain fields more. */
enum { LEAF_LIMIT = 12 };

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

struct shape *new_shape(struct layout_program *program, struct shape shape);
const struct shape *make_struct_shape(struct layout_program *program, bool is_byref_like);
const struct shape *make_integer_shape(struct layout_program *program);
const struct shape *make_reference_shape(struct layout_program *program);

/* Anything that `owner` may hold. */
const struct shape *make_member_shape(struct layout_program *program, const struct shape *owner);

/* A ClassLayout row. */
void state_layout(struct module *module, const struct row *type, uint32_t packing, uint32_t size);

/* `static S Fill()` gives each leaf a value of its own, and `static int32 Digest(S)` mixes them all. */
struct token define_fill(struct layout_program *program, uint32_t implementation);
struct token define_digest(struct layout_program *program, uint32_t implementation);

/* The bytes from one leaf to another. */
void emit_distance(struct layout_program *program, struct code *code, const struct path *from, const struct path *to);

/* Implementation flags for a helper. */
uint32_t pick_compilation(struct generator *generator);

/* Takes the value, which is alone on the stack, through something that must not change it. */
void emit_route(struct layout_program *program, struct code *code);

/* A value on a route. */
struct trip {
    struct layout_program *program;
    struct code *code;
    const struct form *type; /* as this code names it */
    bool in_callee;          /* where the type may hold a variable, and no more calls are made */
};

void take_route(const struct trip *trip);
void through_call(const struct trip *trip);

/* Moves the value into a new local. */
uint32_t trip_stash(const struct trip *trip);

/* A collection costs more than all the rest of a program, so a program has at most one. */
void maybe_collect(const struct trip *trip);

/* An instantiation of `class Holder<T> { uint8 before; T held; }`. */
const struct form *holder_of(struct layout_program *program, const struct form *type);
