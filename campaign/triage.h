/* From a failing run to a finding, and from a finding to its archive. */
#pragma once

#include "campaign/worker.h"
#include "minimizer/repro.h"

/* A finding without a standing, whose id follows from `identity`. */
struct finding finding_for(struct arena *arena, const struct subject *subject, const struct outcome *outcome,
                           const char *identity, const char *const *knobs);

/* Counts a failure under its finding. A new one is run again first, with the full limits, and is set aside unless it
 * repeats. Returns how often the failure has now been seen, or 0 if it did not count. */
uint64_t triage_failure(struct worker *worker, const struct subject *subject, const struct test_case *test_case,
                        const struct outcome *outcome);

/* The same for a generated program that stopped the compiler under `knobs`. */
void triage_program_failure(struct worker *worker, const struct subject *subject, const char *const *knobs,
                            const struct test_case *program, const struct outcome *outcome);

/* Packs a finished repro as the archive of a finding, which may be new. */
void triage_archive(struct worker *worker, const struct subject *subject, const struct finding *finding,
                    const struct repro *repro, const char *cause);

/* Minimizes a finding and packs its archive. If time runs out first, the smaller case is kept for later. */
void triage_minimize(struct worker *worker, const struct subject *subject, const struct finding *finding);
