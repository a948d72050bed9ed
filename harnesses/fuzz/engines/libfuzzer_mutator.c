/* Plugs the mutator into libFuzzer, which finds these functions by name. */
#include "corpora/mutate/engine.h"

#include <errno.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t limit, unsigned seed);

static size_t mutate_into(uint8_t *out, size_t limit, struct bytes input, struct bytes other, unsigned seed)
{
    static struct engine_mutator *mutator;
    if (mutator == NULL)
        mutator = engine_mutator_create(strstr(program_invocation_short_name, "race") != NULL);
    struct bytes mutant = engine_mutate(mutator, input, other, seed, limit);
    if (mutant.size != 0)
        memmove(out, mutant.data, mutant.size);
    return mutant.size;
}

/* Now and then libFuzzer's own byte mutators run, since they know what the harness compared. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    if (seed % 16 == 0)
        return LLVMFuzzerMutate(data, size, limit);
    return mutate_into(data, limit, (struct bytes){data, size}, BYTES(""), seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t limit, unsigned seed)
{
    return mutate_into(out, limit, (struct bytes){data, size}, (struct bytes){other, other_size}, seed);
}
