/* Decides which candidate is worth a run of a real compiler. Making and checking one costs microseconds and a run
 * costs tens of milliseconds, so several are made for each run, and the kind that has lately given the most new
 * failures per second wins. */
#pragma once

#include "lib/base/map.h"

/* A candidate's kind, from coarse to fine. */
enum { TRAIT_OPERATOR, TRAIT_SITE, TRAIT_RULE, TRAIT_PLACE, TRAIT_PARENT, TRAIT_STEPS, TRAIT_COUNT };

struct traits {
    uint64_t values[TRAIT_COUNT];
};

struct yield {
    double novelty, seconds;
};

/* For one target. Start it zeroed. */
struct selection {
    struct arena arena;
    struct map indexes; /* by trait and value, from 1 */
    VECTOR(struct yield) yields;
    struct yield total;
    double runs;
};

/* Only the order of scores means anything. */
double selection_score(const struct selection *selection, const struct traits *traits);

/* `sightings` counts how often the run's failure has now been seen; 0 for no failure. */
void selection_learn(struct selection *selection, const struct traits *traits, uint64_t sightings, double seconds);
