/* Where every choice of a simulated run or a generated program comes from: given bytes, then a generator. */
#pragma once

#include "lib/base/rng.h"

struct choices {
    struct bytes schedule; /* what is left of it */
    struct rng rng;
};

/* The schedule alone seeds the generator, so that the choices stay while an assembly is mutated or minimized. A case
 * without one is seeded by its whole file. */
struct choices choices_from(struct bytes schedule, struct bytes file);

/* A number below `bound`, which is 1 to 256, from one byte. Callers make 0 the plainest choice. */
uint32_t choose(struct choices *choices, size_t bound);
