#include "lib/base/choices.h"

struct choices choices_from(struct bytes schedule, struct bytes file)
{
    return (struct choices){schedule, {bytes_hash(schedule.size > 0 ? schedule : file, 0)}};
}

uint32_t choose(struct choices *choices, size_t bound)
{
    if (choices->schedule.size == 0)
        return rng_below(&choices->rng, bound);
    choices->schedule.size--;
    return (uint32_t)(*choices->schedule.data++ % bound);
}
