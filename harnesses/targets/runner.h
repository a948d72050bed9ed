/* The one way to run something: N cases in, N outcomes out. */
#pragma once

#include "harnesses/targets/target.h"

/* Holds a scratch folder and any process that stays up. Each thread has its own, and must outlive it. */
struct runner;

struct run_options {
    const char *const *knobs;

    /* For searching and minimizing: hangs and runaway memory are cut short, so a `hang` or `out-of-memory` stands only
     * once a run without this agrees. Other verdicts and signatures do not depend on it. */
    bool impatient;

    /* What a run of a case like this took, if that is known. The limit stays well above it. */
    double usual_seconds;

    /* For crew_run: a valid or skewed case with an entry point is also run, and compared with the reference. */
    bool compares;

    /* The kit has just made these programs itself, so they may run even where there is no sandbox. */
    bool generated;

    /* For trials_run: only the reference runs, once, so only `expected` is filled in. */
    bool reference_only;
};

struct runner *runner_open(const struct target *target);
void runner_close(struct runner *runner);

/* Fills `outcomes` from `arena`. A missing target, a control that fails, a broken set-up and a run that was cancelled
 * all give VERDICT_NOT_RUN with the reason. */
void runner_run(struct runner *runner, struct arena *arena, struct run_options options, const struct test_case *cases,
                size_t count, struct outcome *outcomes);

/* Asks the `coreclr` target, whose runner this must be, whether it accepts a case. */
enum acceptance runner_accepts(struct runner *runner, const struct test_case *test_case);

/* Ends the children of all runners at once, and makes every later run VERDICT_NOT_RUN. Safe in a signal handler. */
void runners_cancel(void);
bool runners_cancelled(void);
