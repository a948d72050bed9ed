/* Seeded random numbers: SplitMix64 (Steele, Lea and Flood, 2014). Any state is a good seed. */
#pragma once

#include "lib/base/bytes.h"

struct rng {
    uint64_t state;
};

static inline uint64_t rng_next(struct rng *rng)
{
    uint64_t mixed = rng->state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

/* Uniform in [0, bound), or 0 when `bound` is 0. `bound` is below 2^32. */
static inline uint32_t rng_below(struct rng *rng, size_t bound)
{
    return (uint32_t)((rng_next(rng) >> 32) * bound >> 32);
}

static inline bool rng_one_in(struct rng *rng, size_t odds)
{
    return rng_below(rng, odds) == 0;
}

#define RNG_PICK(rng, array) ((array)[rng_below(rng, COUNT_OF(array))])
