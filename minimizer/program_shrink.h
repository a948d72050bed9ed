/* Shrinks programs that give a wrong result, with the candidates of all of them packed into the same compiles. */
#pragma once

#include "harnesses/targets/trial.h"
#include "lib/typesystem/deviation.h"

struct suspect {
    struct test_case test_case; /* the program; afterwards the smallest, with an entry point */
    size_t observation;         /* the one that is wrong; afterwards it is the first that is */
    struct answer expected, actual;
    const struct deviation_text *cause; /* NULL where no known cause explains it */
    bool lost;                          /* set if it did not show again, or the model cannot vouch for it */
    unsigned rounds;                    /* how many rounds of compiling it took part in */
    double cpu_seconds;                 /* its share of what those took of the target */
};

struct program_shrink_request {
    struct crew *crew;
    const struct subject *subject;
    struct run_options options;
    uint64_t known; /* the deviations that count as known */
};

/* Each keeps its signature, and its cause or its lack of one, and the model can still tell its answer. Its class stays,
 * or gets better when its upgrades go. If the runners are cancelled, each is the smallest that was seen to fail.
 * Returns how many candidates were compiled. */
size_t shrink_programs(struct arena *arena, const struct program_shrink_request *request, struct suspect *suspects,
                       size_t count);
