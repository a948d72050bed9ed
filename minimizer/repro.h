/* A repro: a minimized case with all that was measured about it. */
#pragma once

#include "minimizer/program_shrink.h"
#include "minimizer/shrink.h"

/* What a wrong result is, as harmless text. */
struct wrong_result {
    const char *observation, *expected, *actual; /* NULL unless the case is a program */
    const char *reference;                       /* what gave the expected answer */
    const char *const *engines;                  /* what other engines answered, a line each; may be NULL */
    const struct deviation_text *cause;          /* NULL where no known cause explains it */
    const char *doubt;                           /* why the model cannot tell a program's answer; NULL if it can */
};

struct repro {
    const struct target *target;
    const char *const *knobs; /* under which it fails as `outcome` says */
    struct test_case test_case;
    struct outcome outcome;
    struct check_report report;
    enum acceptance acceptance;
    double failure_rate;
    struct wrong_result wrong; /* for that verdict */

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

/* The repro of a suspect that shrink_programs has shrunk under `request`. It runs alone: once, or a few times where
 * that is quick. `engines` is NULL, or NULL-terminated lines such as "ilc: 1003 (I`1::M)", which stay borrowed. False
 * if it does not fail alone in the same way; `runs` is set even then. */
bool repro_of_suspect(struct arena *arena, const struct program_shrink_request *request, const struct suspect *suspect,
                      const char *const *engines, struct repro *repro);

/* One line for each kind of thing from the original that the failure needs, such as names or resources.
 * NULL-terminated. */
const char *const *repro_leftovers(struct arena *arena, const struct test_case *test_case);
