/* The trials that one job takes on together. */
#pragma once

#include "harnesses/targets/seat.h"
#include "harnesses/targets/trial.h"

struct heat {
    const struct subject *subject;
    struct run_options options;
    VECTOR(struct trial *) trials; /* one, or any number that a pack admits */
    struct arena *arena;           /* for their results */
};

/* Fills in the trials, as trials_run says. */
void heat_run(struct seat *seat, const struct heat *heat);
