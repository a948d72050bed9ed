/* From a failing run to a finding, and from a finding to its archive. */
#pragma once

#include "campaign/worker.h"

/* Counts a failure under its finding. A new one is run again first, with the full limits, and is set aside unless it
 * repeats. Returns how often the failure has now been seen, or 0 if it did not count. */
uint64_t triage_failure(struct worker *worker, const struct subject *subject, const struct test_case *test_case,
                        const struct outcome *outcome);

/* Minimizes a finding and packs its archive. If time runs out first, the smaller case is kept for later. */
void triage_minimize(struct worker *worker, const struct subject *subject, const struct finding *finding);
