/* Shares trials out into heats. */
#include "harnesses/targets/execution.h"
#include "harnesses/targets/heat.h"
#include "lib/program/pack.h"

/* An idle job is worth a compile's fixed cost only for this share of a batch. */
enum { LEAST_BATCH_SHARE = 4 };

bool subject_runs_programs(const struct subject *subject)
{
    ARENA_SCOPED(scratch);
    return target_missing(subject->target) == NULL &&
           execution_obstacle(&scratch, subject->target, (struct run_options){.generated = true},
                              &(struct test_case){0}) == NULL;
}

static void run_heat(struct seat *seat, void *heat)
{
    heat_run(seat, heat);
}

static void keep_results(struct arena *arena, struct trial *trial)
{
    trial->expected = answers_copy(arena, trial->expected);
    trial->actual = answers_copy(arena, trial->actual);
    trial->compiled = arena_copy(arena, trial->compiled, trial->actual.count * sizeof *trial->compiled);
    trial->outcome = outcome_copy(arena, trial->outcome);
}

/* As many programs as a heat takes, so that the heats come out alike. */
static size_t heat_size(size_t count, size_t batch, size_t jobs)
{
    size_t heats = size_max((count + batch / 2) / batch, size_min(jobs, count * LEAST_BATCH_SHARE / batch));
    return heats <= 1 ? count : (count + heats - 1) / heats;
}

void trials_run(struct crew *crew, struct arena *arena, const struct subject *subject, struct run_options options,
                struct trial *trials, size_t count)
{
    ARENA_SCOPED(scratch);
    VECTOR(struct heat) heats = {0};
    size_t size = heat_size(count, target_batch_size(subject->target), crew_jobs(crew)), open = SIZE_MAX;
    for (struct trial *trial = trials; trial < trials + count; trial++) {
        bool packs = pack_admits(&trial->test_case);
        size_t index = packs && open != SIZE_MAX && heats.items[open].trials.count < size ? open : heats.count;
        if (index == heats.count)
            VECTOR_PUSH(&scratch, heats, (struct heat){subject, options, .arena = ARENA_NEW(&scratch, struct arena)});
        VECTOR_PUSH(&scratch, heats.items[index].trials, trial);
        open = packs ? index : open;
    }
    crew_share(crew, run_heat, heats.items, sizeof *heats.items, heats.count);
    VECTOR_EACH (heat, heats) {
        VECTOR_EACH (trial, heat->trials)
            keep_results(arena, *trial);
        arena_release(heat->arena);
    }
}
