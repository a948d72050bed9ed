/* A repro: a minimized case with all that was measured about it. */
#pragma once

#include "minimizer/shrink.h"

struct repro {
    const struct target *target;
    const char *const *knobs; /* under which it fails as `outcome` says */
    struct test_case test_case;
    struct outcome outcome;
    struct check_report report;
    enum acceptance acceptance;
    double failure_rate;

    /* What the target does with its default knobs, where those are not `knobs`. */
    bool differs_by_default;
    struct outcome by_default;

    size_t runs;
    bool finished; /* false if the runners were cancelled; then only the case is sure to be set */
};

/* Shrinks a case that failed as `request` says, and measures the result. It keeps the default knobs where the failure
 * shows under them. False if the failure does not show again, even on the case as it was given. */
bool repro_make(struct arena *arena, struct shrink_request request, const struct test_case *test_case,
                struct repro *repro);

/* One line for each kind of thing from the original that the failure needs, such as names or resources.
 * NULL-terminated. */
const char *const *repro_leftovers(struct arena *arena, const struct test_case *test_case);
