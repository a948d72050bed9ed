#include "lib/typesystem/deviation.h"

#include "lib/typesystem/internal.h"

static_assert(DEVIATION_COUNT <= 64, "a set of deviations is one word");

const struct deviation_text deviation_texts[] = {
#define CAUSE(enumerator, name, clause, ruling, issue, summary)                                                        \
    {name, summary, clause, (ruling) == RULING_RUNTIME, (ruling) == RULING_COMPILER, issue},
    DEVIATIONS(CAUSE)
#undef CAUSE
};
const size_t deviation_count = DEVIATION_COUNT;

const struct deviation_text *deviation_find(const char *name)
{
    for (size_t index = 0; index < deviation_count; index++)
        if (strcmp(deviation_texts[index].name, name) == 0)
            return &deviation_texts[index];
    return NULL;
}

bool deviates(const struct loader_thread *thread, enum deviation deviation)
{
    const struct loader_options *options = &thread->loader->options;
    uint64_t bit = deviation_bit(&deviation_texts[deviation]);
    if (options->asked != NULL)
        *options->asked |= bit;
    return options->deviations & bit;
}
