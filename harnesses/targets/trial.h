/* Compiles many programs at once, runs what comes out, and compares each answer with the reference's. */
#pragma once

#include "harnesses/targets/crew.h"
#include "lib/program/program.h"

struct trial {
    struct test_case test_case; /* a program, with or without its entry point */

    /* Optional. Where the target's reference is CoreCLR and the compiled program gives just these answers, the
     * reference does not run. */
    struct answers predicted;

    /* The rest is filled in. */
    struct answers expected; /* where `actual` differs, two runs of the reference agree on it; else ANSWER_NONE */
    struct answers actual;
    bool *compiled; /* by observation: it is proven that the target's code ran, and no JIT fell in for it */

    /* `ok`; `wrong-result` with the signature of the first difference; a failure of the compiler that this program
     * causes; or `not-run`. Its seconds are the program's share. */
    struct outcome outcome;
};

/* Whether the target can run what it compiles, here. */
bool subject_runs_programs(const struct subject *subject);

/* A program that stops the compiler or the run costs the others nothing but time. Results live in `arena`. */
void trials_run(struct crew *crew, struct arena *arena, const struct subject *subject, struct run_options options,
                struct trial *trials, size_t count);

/* Whether the target's own code gave a wrong answer there. */
static inline bool trial_is_wrong(const struct trial *trial, size_t observation)
{
    return trial->compiled[observation] &&
           answers_differ(&trial->expected.items[observation], &trial->actual.items[observation]);
}
