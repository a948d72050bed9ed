/* Runs any case that has an entry point, and compares what it does with the reference. */
#pragma once

#include "harnesses/targets/seat.h"

/* Goes on from a run whose outcome is `ok`. It stays so if there is nothing to run, and gains a reason for a signature
 * if the two could not be compared. */
void comparison_run(struct seat *seat, struct arena *arena, struct run *run);
