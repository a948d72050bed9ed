/* One case made of programs, compiled once and run until each has had its turn. */
#pragma once

#include "harnesses/targets/execution.h"
#include "lib/program/program.h"

struct entrant {
    const struct test_case *test_case;
    struct observations observations;

    /* From the last batch that it was in. */
    struct answers answers;
    bool *compiled;
    bool unreached;         /* the pack could not call it, so only a run alone can tell */
    struct outcome failure; /* `ok` unless the compiler or the linker put one down to this program */
};

/* Gives it new answers, all ANSWER_NONE. */
void entrant_forget(struct arena *arena, struct entrant *entrant);

struct batch {
    struct runner *runner;
    struct arena *arena; /* for the answers and the outcome */
    struct run_options options;
    double control_seconds;
};

/* Runs programs on one side, and fills in their answers if the outcome is `ok`. One program has its own entry point;
 * more must be fit for a pack. If those fail together, a failure says no more than that one of them is to blame. */
struct outcome batch_run(const struct batch *batch, enum side side, struct entrant *const *entrants, size_t count);

/* Only compiles them, and for no longer than `seconds`; past that the outcome is a hang. */
struct outcome batch_glance(const struct batch *batch, struct entrant *const *entrants, size_t count, double seconds);

/* Why no result of this runner under these options can be trusted, or NULL. Sets `control_seconds`. */
const char *batch_check(struct batch *batch);
