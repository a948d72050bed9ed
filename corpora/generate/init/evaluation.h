/* The code of a static constructor that computes: its places, and the expressions over them. */
#pragma once

#include "corpora/generate/init/init.h"

/* III.1.1. A real is always a float64 on the stack, so no answer depends on the precision that it is kept in. */
enum number { NUMBER_INT, NUMBER_LONG, NUMBER_NATIVE, NUMBER_REAL };

struct scalar {
    enum element element;
    enum number number;
    enum opcode load_indirect, store_indirect, load_element, store_element;
};

enum place_kind { PLACE_STATIC, PLACE_LOCAL, PLACE_ELEMENT, PLACE_IN_STRUCT, PLACE_IN_OBJECT, PLACE_IN_BOX };

/* Where a number is kept. */
struct place {
    enum place_kind kind;
    const struct scalar *scalar;
    struct row *root;  /* the static field that it lies in or behind */
    struct row *inner; /* its field in a struct or an object */
    uint32_t index;    /* of the local or the element */
};

struct evaluation {
    struct generator *generator;
    struct module *module;
    struct code *code;
    struct row *owner; /* of the constructor */
    bool precise;      /* otherwise it may run at any time, so it must not fail or see what changes */
    VECTOR(struct place) places;

    /* Types that are made when they are first needed. */
    struct row *pair, *cell, *subcell, *callback;
};

const struct scalar *pick_scalar(struct generator *generator);

/* Adds the places of one new static field, or a local, and emits the code that allocates them. */
void add_places(struct evaluation *evaluation);

/* Adds a static field that holds a number. */
struct place add_static_place(struct evaluation *evaluation);

/* Copies one field to a new one, so that an object is behind both or a struct is in both. */
void add_alias(struct evaluation *evaluation);

/* A place that the constructor may read, or write. */
struct place pick_place(struct evaluation *evaluation, bool written);

/* Whether only the constructor of its type may write it. */
bool place_is_read_only(const struct place *place);

/* `owner` is the type with the root, as the code names it. */
void emit_place(struct evaluation *evaluation, const struct place *place, const struct form *owner);

/* begin_store; code that leaves a number; end_store. */
struct store {
    struct place place;
    const struct form *owner;
    bool indirect;
};
struct store begin_store(struct evaluation *evaluation, const struct place *place, const struct form *owner);
void end_store(struct evaluation *evaluation, const struct store *store);

/* The type with a place's root: the constructor's own, or an instantiation. NULL for a local. */
const struct form *pick_owner_of(struct evaluation *evaluation, const struct place *place);

/* A class with fields and a virtual method `Which`, or its subclass. */
const struct form *cell_form(struct evaluation *evaluation, bool derived);

void emit_expression(struct evaluation *evaluation, enum number number, unsigned depth);

/* Converts the number on the stack. A real that is out of range, for which III.3.27 gives no result, becomes its sign.
 */
void emit_conversion(struct evaluation *evaluation, enum number from, enum number to);
