/* Shrinks a failing case by rows and references. */
#pragma once

#include "harnesses/targets/crew.h"
#include "minimizer/case_files.h"

struct shrink_request {
    struct crew *crew;
    const struct subject *subject;
    struct run_options options;
    struct outcome failure; /* the verdict and signature to keep */
    unsigned repeats;       /* how many times in a row a candidate must fail */

    /* If set, it hears of each pass and each gain. */
    void (*progress)(const char *pass, size_t rows, size_t runs);
};

struct shrink_result {
    struct test_case test_case; /* the smallest that failed; in the arena */
    size_t runs;
    bool finished; /* false if the runners were cancelled first */
};

/* The result ranks no worse than the case, and breaks no rule that the case kept. It does not depend on the
 * number of jobs. */
struct shrink_result shrink(struct arena *arena, const struct shrink_request *request,
                            const struct test_case *test_case);
