/* The structure-aware mutator. A mutant is a pure function of its parent, the donor and the random numbers. */
#pragma once

#include "corpora/import.h"
#include "lib/base/rng.h"

struct mutant {
    struct bytes assembly;
    size_t operator_index; /* of the last operator applied */
    uint64_t site;         /* the kind of place that it changed, such as a column or an opcode; 0 if it has one kind */
};

enum { ANY_OPERATOR = -1 };

struct mutation_request {
    struct bytes parent;
    const struct module *lifted; /* the parent as a module; NULL where it cannot be lifted, which leaves byte edits */
    const struct donor *donor;   /* for splicing; may be NULL */
    unsigned steps;              /* how many operators to apply; at least 1 */
    int operator_index;          /* for the last step, or ANY_OPERATOR */
};

/* False when the operator that was asked for does not apply. */
bool mutate(struct arena *arena, const struct mutation_request *request, struct rng *rng, struct mutant *mutant);

/* Mostly 1, so that most mutants of a valid parent are one fault away from valid. */
unsigned mutate_draw_steps(struct rng *rng);

/* Changes a few bytes blindly. Schedules are mutated this way. */
struct bytes mutate_bytes(struct arena *arena, struct bytes bytes, struct rng *rng);

size_t mutate_operator_count(void);
const char *mutate_operator_name(size_t index);
