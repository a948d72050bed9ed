/* The floor to beat: random byte changes to the kit's own seeds, run and classified by the kit's own runner.
 * Usage: blind_bytes TARGET SECONDS SEED. Prints the runs and the distinct crash signatures. */
#include "corpora/seeds.h"
#include "harnesses/targets/runner.h"
#include "lib/base/map.h"
#include "lib/base/rng.h"

#include <stdio.h>

/* Few changes suit Mono best and many suit crossgen2, so each mutant draws its own bound. */
static const size_t most_bytes[] = {3, 8, 24};

static struct outcome run(struct runner *runner, struct arena *arena, const struct target *target, struct rng *rng,
                          struct bytes assembly)
{
    struct outcome outcome;
    runner_run(runner, arena, (struct run_options){.knobs = target_search_knobs(target, rng), .impatient = true},
               &(struct test_case){.assembly = {CASE_DEFAULT_NAME, assembly}}, 1, &outcome);
    return outcome;
}

int main(int argc, char **argv)
{
    struct catalog *catalog = catalog_open(NULL);
    const struct target *target = argc != 4 || catalog == NULL ? NULL : catalog_find(catalog, argv[1], NULL);
    if (target == NULL)
        return fputs("usage: blind_bytes TARGET SECONDS SEED\n", stderr), 2;
    ARENA_SCOPED(arena);
    struct runner *runner = runner_open(target);
    struct rng rng = {g_ascii_strtoull(argv[3], NULL, 10)};
    size_t runs = 0;
    double deadline = clock_seconds() + g_ascii_strtod(argv[2], NULL);

    VECTOR(struct bytes) seeds = {0};
    for (const struct embedded_file *seed = seeds_all(&arena); seed->name != NULL; seed++, runs++)
        if (run(runner, &arena, target, &rng, seed->contents).verdict == VERDICT_OK)
            VECTOR_PUSH(&arena, seeds, seed->contents);

    struct map signatures = {.arena = &arena};
    for (; seeds.count != 0 && clock_seconds() < deadline; runs++) {
        ARENA_SCOPED(scratch);
        struct bytes seed = seeds.items[rng_below(&rng, seeds.count)];
        uint8_t *mutant = arena_copy(&scratch, seed.data, seed.size);
        for (uint32_t changes = 1 + rng_below(&rng, RNG_PICK(&rng, most_bytes)); changes != 0; changes--)
            mutant[rng_below(&rng, seed.size)] = (uint8_t)rng_next(&rng);
        struct outcome outcome = run(runner, &scratch, target, &rng, (struct bytes){mutant, seed.size});
        if (outcome.verdict == VERDICT_CRASH)
            map_slot(&signatures, arena_bytes(&arena, bytes_of(outcome.signature)), 0);
    }
    printf("%zu %zu\n", runs, signatures.count);
    runner_close(runner);
    catalog_close(catalog);
    return seeds.count == 0;
}
