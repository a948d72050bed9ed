/* The mutator as libFuzzer and AFL++ call it: bytes of a case in, bytes out. */
#pragma once

#include "lib/base/arena.h"

/* Remembers valid inputs that it has seen. An engine keeps mutants for their coverage, and most are malformed; going
 * back to a valid parent most of the time keeps faults from piling up. */
struct engine_mutator;

/* `schedules` makes it mutate the simulator's schedule as well as the assembly. */
struct engine_mutator *engine_mutator_create(bool schedules);
void engine_mutator_destroy(struct engine_mutator *mutator);

/* A mutant of at most `limit` bytes, which lasts until the next call. `other` is a second input to splice from, or
 * empty. */
struct bytes engine_mutate(struct engine_mutator *mutator, struct bytes input, struct bytes other, uint64_t seed,
                           size_t limit);
