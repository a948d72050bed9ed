/* Generates, compiles, runs and compares programs for a while, as a campaign does.
 * Usage: program_speed guided|unguided|alone TARGET SECONDS SEED. `alone` gives each program a compile and a run of its
 * own. Prints programs a second, the parts of the model that they reached, the programs with a wrong result, the kinds
 * of failure (a cause with a signature) and the known causes among them. */
#include "campaign/breeder.h"
#include "campaign/sighting.h"
#include "campaign/worker.h"

#include <stdio.h>

struct tally {
    size_t programs, wrong;
    struct map kinds;
    uint64_t causes;
};

static void note_kind(struct tally *tally, const char *signature, uint64_t cause)
{
    map_slot(&tally->kinds, BYTES(""), bytes_hash(bytes_of(signature), cause));
    tally->causes |= cause;
}

static void run_batch(struct crew *crew, const struct subject *subject, struct breeder *breeder, struct rng *rng,
                      size_t size, struct tally *tally)
{
    ARENA_SCOPED(arena);
    struct trial *trials = ARENA_ARRAY(&arena, struct trial, size);
    for (size_t index = 0; index < size; index++)
        trials[index] = breeder_next(breeder, &arena, rng);
    trials_run(crew, &arena, subject, program_options(NULL), trials, size);
    for (const struct trial *trial = trials; trial < trials + size; trial++) {
        enum verdict verdict = trial->outcome.verdict;
        tally->programs += verdict != VERDICT_NOT_RUN;
        tally->wrong += verdict == VERDICT_WRONG_RESULT;
        if (verdict_is_failure(verdict) && verdict != VERDICT_WRONG_RESULT) {
            breeder_avoid(breeder, &trial->test_case);
            note_kind(tally, trial->outcome.signature, 0);
        }
        struct sightings sightings = sightings_of(&arena, subject, target_causes(subject->target), trial);
        VECTOR_EACH (sighting, sightings)
            if (!sighting->blames_model)
                note_kind(tally, sighting->signature, sighting->cause == NULL ? 0 : deviation_bit(sighting->cause));
    }
}

int main(int argc, char **argv)
{
    struct catalog *catalog = catalog_open(NULL);
    const struct target *target = argc != 5 || catalog == NULL ? NULL : catalog_find(catalog, argv[2], NULL);
    struct subject *subject = target == NULL ? NULL : subject_open(catalog, target, NULL, NULL);
    if (subject == NULL || !subject_runs_programs(subject))
        return fputs("usage: program_speed guided|unguided|alone TARGET SECONDS SEED\n", stderr), 2;
    ARENA_SCOPED(arena);
    struct crew *crew = crew_open(1);
    struct generate_request request = {references_framework(subject->references), .lacking = target_lacking(target)};
    struct breeder *breeder = breeder_open(request, strcmp(argv[1], "guided") == 0 ? BREEDER_CANDIDATES : 1);
    struct rng rng = {g_ascii_strtoull(argv[4], NULL, 10)};

    /* The first run of a target includes its controls, which would count against `alone` the most. */
    run_batch(crew, subject, breeder, &rng, 1, &(struct tally){.kinds.arena = &arena});
    struct tally tally = {.kinds.arena = &arena};
    double started = clock_seconds();
    while (clock_seconds() - started < g_ascii_strtod(argv[3], NULL))
        run_batch(crew, subject, breeder, &rng, strcmp(argv[1], "alone") == 0 ? 1 : target_batch_size(target), &tally);
    printf("%.3f %zu %zu %zu %d\n", (double)tally.programs / (clock_seconds() - started), breeder_parts(breeder),
           tally.wrong, tally.kinds.count, __builtin_popcountll(tally.causes));
    breeder_close(breeder);
    crew_close(crew);
    subject_close(subject);
    catalog_close(catalog);
    return tally.programs == 0;
}
