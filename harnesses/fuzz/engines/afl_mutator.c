/* Plugs the mutator into afl-fuzz, which loads this library through AFL_CUSTOM_MUTATOR_LIBRARY. */
#include "corpora/mutate/engine.h"
#include "lib/base/rng.h"

#include <stdlib.h>

struct plug_in {
    struct engine_mutator *mutator;
    struct rng rng;
};

struct plug_in *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(struct plug_in *plug_in, uint8_t *data, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t limit);
void afl_custom_deinit(struct plug_in *plug_in);

struct plug_in *afl_custom_init(void *afl UNUSED, unsigned seed)
{
    struct plug_in *plug_in = malloc(sizeof *plug_in);
    if (plug_in != NULL)
        *plug_in = (struct plug_in){engine_mutator_create(getenv("AOTSTRESS_SCHEDULES") != NULL), {seed}};
    return plug_in;
}

size_t afl_custom_fuzz(struct plug_in *plug_in, uint8_t *data, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t limit)
{
    struct bytes mutant =
        engine_mutate(plug_in->mutator, (struct bytes){data, size},
                      (struct bytes){other, other == NULL ? 0 : other_size}, rng_next(&plug_in->rng), limit);
    *out = (uint8_t *)mutant.data;
    return mutant.size;
}

void afl_custom_deinit(struct plug_in *plug_in)
{
    engine_mutator_destroy(plug_in->mutator);
    free(plug_in);
}
