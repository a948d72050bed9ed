#include "campaign/sighting.h"

#include "lib/program/explain.h"

struct sightings sightings_of(struct arena *arena, const struct subject *subject, uint64_t known,
                              const struct trial *trial)
{
    ARENA_SCOPED(scratch);
    struct loader_options framework = references_framework(subject->references);
    struct sightings sightings = {0};
    struct program *program = NULL;
    struct explainer *explainer = NULL;
    uint64_t seen = 0;
    for (size_t index = 0; index < size_min(trial->actual.count, trial->predicted.count); index++) {
        const struct answer *predicted = &trial->predicted.items[index], *expected = &trial->expected.items[index];
        const struct answer *actual = &trial->actual.items[index];
        bool blames_model = target_follows_coreclr(subject->target) && answers_differ(predicted, expected);
        /* Where compiled code answers as CoreCLR does and Mono's JIT does not, the compiler is not at fault. */
        if (!blames_model && (!answers_differ(predicted, actual) || !trial_is_wrong(trial, index)))
            continue;
        if (program == NULL) {
            program = program_open(&scratch, framework, &trial->test_case);
            explainer = explainer_open(&scratch, framework, &trial->test_case, known);
        }
        const struct deviation_text *cause = blames_model ? NULL : explainer_blame(explainer, index, actual);
        if (cause != NULL && seen & deviation_bit(cause))
            continue;
        const char *signature = answer_signature(program, index, expected, blames_model ? predicted : actual);
        VECTOR_PUSH(arena, sightings,
                    (struct sighting){index, arena_string(arena, bytes_of(signature)), cause, blames_model});
        if (cause == NULL)
            break;
        seen |= deviation_bit(cause);
    }
    return sightings;
}
