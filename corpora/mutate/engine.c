#include "corpora/mutate/engine.h"

#include "corpora/mutate/mutate.h"
#include "corpora/seeds.h"
#include "lib/case/case.h"

#include <stdlib.h>

enum { POOL_SIZE = 256, VERDICT_SLOTS = 1 << 14, SCHEDULE_LIMIT = 1024 };

struct parent {
    struct arena arena;
    struct test_case test_case;
    const struct module *module;
    const struct donor *donor; /* NULL where the module is */
    uint64_t hash;
};

struct engine_mutator {
    bool schedules;
    struct arena work;
    struct parent pool[POOL_SIZE]; /* the seeds, which stay, and then the latest valid inputs */
    size_t seed_count, count, added;
    struct parent latest;                                  /* engines mutate one input many times in a row */
    uint64_t valid[VERDICT_SLOTS], invalid[VERDICT_SLOTS]; /* hashes of inputs that were checked */
};

static void load_parent(struct parent *parent, struct bytes input, uint64_t hash)
{
    arena_release(&parent->arena);
    *parent = (struct parent){.hash = hash};
    case_decode(&parent->arena, arena_bytes(&parent->arena, input), &parent->test_case, NULL);
    parent->module = module_read(&parent->arena, parent->test_case.assembly.contents, NULL);
}

static const struct donor *as_donor(struct parent *parent)
{
    if (parent->donor == NULL && parent->module != NULL)
        parent->donor = donor_create(&parent->arena, parent->module);
    return parent->donor;
}

struct engine_mutator *engine_mutator_create(bool schedules)
{
    struct engine_mutator *mutator = calloc(1, sizeof *mutator);
    if (mutator == NULL)
        abort();
    mutator->schedules = schedules;
    for (const struct embedded_file *seed = seeds_all(&mutator->work); seed->name != NULL; seed++)
        load_parent(&mutator->pool[mutator->count++], seed->contents, 0);
    mutator->seed_count = mutator->count;
    return mutator;
}

void engine_mutator_destroy(struct engine_mutator *mutator)
{
    for (size_t index = 0; index < mutator->count; index++)
        arena_release(&mutator->pool[index].arena);
    arena_release(&mutator->latest.arena);
    arena_release(&mutator->work);
    free(mutator);
}

/* A valid input joins the pool when it is first seen. */
static bool is_valid(struct engine_mutator *mutator, struct bytes input, uint64_t hash)
{
    size_t slot = hash % VERDICT_SLOTS;
    if (mutator->valid[slot] == hash || mutator->invalid[slot] == hash)
        return mutator->valid[slot] == hash;
    struct test_case test_case;
    case_decode(&mutator->work, input, &test_case, NULL);
    const struct lookup *lookup = lookup_open(&mutator->work, test_case.assembly.contents, NULL);
    bool valid = lookup != NULL && check_alone(&mutator->work, lookup).case_class == CLASS_VALID;
    (valid ? mutator->valid : mutator->invalid)[slot] = hash;
    if (valid) {
        size_t place = mutator->seed_count + mutator->added++ % (POOL_SIZE - mutator->seed_count);
        load_parent(&mutator->pool[place], input, hash);
        mutator->count = size_max(mutator->count, place + 1);
    }
    return valid;
}

static struct parent *choose_parent(struct engine_mutator *mutator, struct bytes input, struct rng *rng)
{
    uint64_t hash = bytes_hash(input, 0);
    if (!is_valid(mutator, input, hash) && !rng_one_in(rng, 3))
        return &mutator->pool[rng_below(rng, mutator->count)];
    if (mutator->latest.hash != hash)
        load_parent(&mutator->latest, input, hash);
    return &mutator->latest;
}

struct bytes engine_mutate(struct engine_mutator *mutator, struct bytes input, struct bytes other, uint64_t seed,
                           size_t limit)
{
    struct arena *work = &mutator->work;
    struct rng rng = {seed};
    arena_release(work);
    const struct parent *parent = choose_parent(mutator, input, &rng);
    const struct module *given = other.size != 0 && rng_one_in(&rng, 8) ? module_read(work, other, NULL) : NULL;
    struct mutation_request request = {
        .parent = parent->test_case.assembly.contents,
        .lifted = parent->module,
        .donor = given != NULL ? donor_create(work, given) : as_donor(&mutator->pool[rng_below(&rng, mutator->count)]),
        .operator_index = ANY_OPERATOR,
    };
    for (int attempt = 0; attempt < 4; attempt++) {
        struct test_case result = parent->test_case;
        struct mutant mutant;
        request.steps = mutate_draw_steps(&rng);
        if (mutator->schedules && rng_one_in(&rng, 2)) {
            result.schedule = mutate_bytes(work, result.schedule, &rng);
            result.schedule.size = size_min(result.schedule.size, SCHEDULE_LIMIT);
        } else if (mutate(work, &request, &rng, &mutant)) {
            result.assembly.contents = mutant.assembly;
        }
        struct bytes encoded = case_encode(work, &result);
        if (encoded.size <= limit && encoded.size != 0)
            return encoded;
    }
    return bytes_slice(input, 0, size_min(input.size, limit));
}
