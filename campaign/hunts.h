/* The search for wrong code: batches of generated programs go to each target that can run them. Threads can share it.
 */
#pragma once

#include "campaign/worker.h"

struct hunts;

struct hunts *hunts_open(const struct campaign_options *options);
void hunts_close(struct hunts *hunts);

/* Whether a target can still run programs. */
bool hunts_can_go_on(struct hunts *hunts);

/* The time that all workers have spent here, up to this moment. */
double hunts_seconds(struct hunts *hunts);

/* Runs one batch, or minimizes some of what earlier ones found. False if there is nothing to do. */
bool hunts_step(struct hunts *hunts, struct worker *worker, double seconds_left);
