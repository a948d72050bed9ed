/* The search for one suspect, a round at a time. Each round proposes many candidates for one compile. */
#pragma once

#include "minimizer/programs/variant.h"

struct candidate {
    struct test_case test_case;
    struct answers predicted;
    size_t observation;
    bool fails; /* for the caller to fill in: the wrong result is still there */

    uint64_t hash;
    size_t weight;
    const struct path *path; /* from the best variant; NULL for that itself */
};

struct descent {
    struct arena *arena; /* holds the best variant */
    struct goal goal;
    struct variant best;
    bool confirmed;      /* a run has shown that the best variant fails */
    bool trusts_model;   /* a known cause has foretold the smallest candidate of each round */
    struct map opinions; /* by the identity of a step */
    struct map compiled; /* by the hash of a candidate: 1 if it passed, 2 if it failed */
    VECTOR(struct candidate) candidates;
    size_t unpacked; /* how many that cannot be packed came up in this round */
};

/* `goal` has its references, known deviations and cause. False if the program has no such observation. */
bool descent_start(struct descent *descent, struct arena *arena, struct goal goal, const struct test_case *program,
                   size_t observation, const struct answer *actual);

/* Makes the next round's candidates in `round`. None means that the search is over. */
void descent_propose(struct descent *descent, struct arena *round);

/* Learns from the candidates, and goes on from the smallest that fails. Returns that one, or NULL if none does. */
const struct candidate *descent_advance(struct descent *descent);
