/* The search on one real target. Any worker can take the next step. */
#pragma once

#include "campaign/worker.h"

struct lane;

struct lane *lane_open(const struct subject *subject, const struct parents *parents, size_t corpus_start);
void lane_close(struct lane *lane);

/* Runs a seed as it is, or one mutant. False once it is clear that the target can use none of the seeds. */
bool lane_step(struct lane *lane, struct worker *worker);

/* After that: why the first seed did not pass. */
const char *lane_refusal(const struct lane *lane);
