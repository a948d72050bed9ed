/* A compile is dear and one more candidate in it is cheap, so each round does three things at once. It chains the steps
 * that are known to be harmless; it tries each other step alone at the end of that chain; and it ventures on from
 * there, as far as the model allows. Stops along the way are candidates too, so a chain that loses the failure shows
 * where. */
#include "minimizer/programs/descent.h"

#include "harnesses/targets/runner.h"
#include "lib/program/pack.h"

enum { SWEEP_LIMIT = 8, SINGLE_LIMIT = 100, STOP_LIMIT = 16, TRUSTED_STOPS = 3, VENTURES = 2, UNPACKED_LIMIT = 8 };

enum opinion { UNTRIED, HARMLESS, HARMFUL };
enum result { NOT_COMPILED, PASSED, FAILED };

struct path {
    const struct path *previous;
    struct step step;
    uint64_t identity;
    uint64_t from; /* the hash of the variant before the step */
    size_t length;
    struct candidate end;
};

/* Which steps a chain takes. */
enum daring { HARMLESS_ONLY, SAME_ANSWER, ANY_STEP };

struct chain {
    struct descent *descent;
    struct arena *round;
    GPtrArray *arenas;   /* of the variants along the way */
    struct map *refused; /* steps that the model turned down since the chain last grew */
    struct variant variant;
    const struct path *path;
};

static void free_arena(gpointer arena)
{
    arena_release(arena);
    g_free(arena);
}

static uint64_t number_of(const struct map *map, uint64_t key)
{
    return map_get(map, BYTES(""), key);
}

static void set_number(struct map *map, uint64_t key, uint64_t number)
{
    *map_slot(map, BYTES(""), key) = number;
}

static struct candidate candidate_of(struct arena *arena, const struct variant *variant, const struct path *path)
{
    return (struct candidate){case_copy(arena, &variant->test_case),
                              answers_copy(arena, variant->predicted),
                              variant->observation,
                              false,
                              variant->hash,
                              variant->weight,
                              path};
}

static bool is_new(const struct descent *descent, uint64_t hash)
{
    VECTOR_EACH (candidate, descent->candidates)
        if (candidate->hash == hash)
            return false;
    return number_of(&descent->compiled, hash) == NOT_COMPILED;
}

/* A candidate that cannot be packed costs a compile of its own, so few of those are taken. */
static void offer(const struct chain *chain, const struct candidate *candidate)
{
    struct descent *descent = chain->descent;
    if (is_new(descent, candidate->hash) &&
        (pack_admits(&candidate->test_case) || descent->unpacked++ < UNPACKED_LIMIT))
        VECTOR_PUSH(chain->round, descent->candidates, *candidate);
}

/* Takes a step from the chain's end into `arena`, if the opinion of it is one of the bits in `wanted`. */
static const struct path *try_step(const struct chain *chain, const struct step *step, unsigned wanted,
                                   struct arena *arena, struct variant *next)
{
    const struct descent *descent = chain->descent;
    if (step_has_offsets(step))
        *next = variant_edit(arena, &chain->variant, step);
    uint64_t identity = step_identity(step, &chain->variant, next);
    if (!(wanted >> number_of(&descent->opinions, identity) & 1))
        return NULL;
    if (!step_has_offsets(step))
        *next = variant_edit(arena, &chain->variant, step);
    if (!variant_finish(next, &chain->variant, step) || number_of(&descent->compiled, next->hash) == PASSED)
        return NULL;
    uint64_t *refused = map_slot(chain->refused, BYTES(""), next->hash);
    if (*refused != 0 || (*refused = !variant_passes(next, &chain->variant, &descent->goal)))
        return NULL;
    struct path *path = ARENA_NEW(chain->round, struct path);
    *path = (struct path){chain->path,
                          *step,
                          identity,
                          chain->variant.hash,
                          chain->path == NULL ? 1 : chain->path->length + 1,
                          candidate_of(chain->round, next, path)};
    return path;
}

static bool gives_same_answer(const struct variant *left, const struct variant *right)
{
    return answer_equal(&left->predicted.items[left->observation], &right->predicted.items[right->observation]);
}

static bool was_there(const struct path *path, uint64_t hash)
{
    while (path != NULL && path->from != hash)
        path = path->previous;
    return path != NULL;
}

static bool extend(struct chain *chain, const struct step *step, unsigned wanted, enum daring daring)
{
    struct arena *arena = g_new0(struct arena, 1);
    struct variant next;
    const struct path *path = try_step(chain, step, wanted, arena, &next);
    if (path == NULL || was_there(path, next.hash) ||
        (daring == SAME_ANSWER && !gives_same_answer(&next, &chain->variant))) {
        free_arena(arena);
        return false;
    }
    g_ptr_array_add(chain->arenas, arena);
    chain->variant = next;
    chain->path = path;
    return true;
}

/* A step moves the offsets of the others, so they are listed again after each. */
static void sweep_pass(struct chain *chain, size_t pass, enum daring daring, bool backwards)
{
    ARENA_SCOPED(scratch);
    unsigned wanted = 1U << HARMLESS | (daring != HARMLESS_ONLY || pass_is_safe(pass) ? 1U << UNTRIED : 0);
    struct steps steps = variant_steps(&scratch, &chain->descent->goal, &chain->variant, pass);
    for (size_t done = 0; done < steps.count && !runners_cancelled(); done++) {
        size_t count = steps.count;
        if (!extend(chain, &steps.items[backwards ? count - 1 - done : done], wanted, daring))
            continue;
        steps = variant_steps(&scratch, &chain->descent->goal, &chain->variant, pass);
        done -= steps.count < count; /* the next one has moved up */
    }
}

static void descend(struct chain *chain, enum daring daring, bool backwards)
{
    uint64_t before = 0;
    for (int sweep = 0; sweep < SWEEP_LIMIT && before != chain->variant.hash; sweep++) {
        before = chain->variant.hash;
        for (size_t pass = 0; pass < program_pass_count; pass++)
            sweep_pass(chain, pass, daring, backwards);
    }
}

/* Offers the chain's end, and up to `limit` evenly spaced stops since `start`. */
static void offer_stops(const struct chain *chain, const struct path *start, size_t limit)
{
    size_t length = chain->path == start ? 0 : chain->path->length - (start == NULL ? 0 : start->length);
    size_t index = 0, stride = length / (limit + 1) + 1;
    for (const struct path *path = chain->path; path != start; path = path->previous)
        if (index++ % stride == 0)
            offer(chain, &path->end);
}

/* Returns how many it offered. */
static size_t offer_singles(const struct chain *chain, enum opinion opinion, size_t limit)
{
    struct descent *descent = chain->descent;
    size_t start = descent->candidates.count;
    for (size_t pass = 0; pass < program_pass_count; pass++) {
        ARENA_SCOPED(scratch);
        struct steps steps = variant_steps(&scratch, &descent->goal, &chain->variant, pass);
        for (size_t index = 0; index < steps.count && descent->candidates.count - start < limit && !runners_cancelled();
             index++) {
            ARENA_SCOPED(arena);
            struct variant next;
            const struct path *path = try_step(chain, &steps.items[index], 1U << opinion, &arena, &next);
            if (path != NULL)
                offer(chain, &path->end);
        }
    }
    return descent->candidates.count - start;
}

static void explore(struct chain *chain)
{
    descend(chain, HARMLESS_ONLY, false);
    offer_stops(chain, NULL, chain->descent->confirmed ? STOP_LIMIT : TRUSTED_STOPS);
    size_t untried = offer_singles(chain, UNTRIED, SINGLE_LIMIT);
    /* What was harmful in a larger program may not be any more, but that alone is worth no compile. */
    if (chain->descent->candidates.count != 0)
        offer_singles(chain, HARMFUL, SINGLE_LIMIT - untried);
    /* Before anything is known, a venture loses the failure at once. */
    for (int index = 0; index < VENTURES && untried != 0 && chain->descent->confirmed; index++) {
        struct chain venture = *chain;
        descend(&venture, index == 0 ? ANY_STEP : SAME_ANSWER, index != 0);
        offer_stops(&venture, chain->path, STOP_LIMIT);
    }
}

void descent_propose(struct descent *descent, struct arena *round)
{
    g_autoptr(GPtrArray) arenas = g_ptr_array_new_with_free_func(free_arena);
    struct chain chain = {descent, round, arenas, &(struct map){.arena = round}, descent->best, NULL};
    descent->candidates.items = NULL;
    descent->candidates.count = descent->candidates.capacity = descent->unpacked = 0;
    if (!descent->confirmed) {
        struct candidate itself = candidate_of(round, &descent->best, NULL);
        offer(&chain, &itself);
        if (descent->candidates.count == 0) /* it has passed, and so has all that was made of it */
            return;
    }
    if (descent->trusts_model) {
        descend(&chain, ANY_STEP, false);
        offer_stops(&chain, NULL, TRUSTED_STOPS);
    } else {
        explore(&chain);
    }
}

/* Between two candidates that fail, every step was harmless. If the later one passes and they are a step apart, that
 * step was harmful; if they are further apart, the steps have to be tried again. */
static void learn(struct descent *descent, const struct candidate *candidate)
{
    const struct path *first = candidate->path;
    while (first != NULL && number_of(&descent->compiled, first->from) == NOT_COMPILED)
        first = first->previous;
    if (first == NULL || number_of(&descent->compiled, first->from) != FAILED)
        return;
    enum opinion opinion = candidate->fails ? HARMLESS : first == candidate->path ? HARMFUL : UNTRIED;
    for (const struct path *path = candidate->path; path != first->previous; path = path->previous)
        if (opinion != UNTRIED || number_of(&descent->opinions, path->identity) == HARMLESS)
            set_number(&descent->opinions, path->identity, opinion);
}

static bool is_smaller(const struct candidate *left, const struct candidate *right)
{
    if (left->weight != right->weight)
        return left->weight < right->weight;
    return left->path != NULL && (right->path == NULL || left->path->length > right->path->length);
}

/* The variants along a path were not kept, so its steps are taken again. */
static void follow(struct descent *descent, const struct path *path)
{
    ARENA_SCOPED(scratch);
    const struct step **steps = ARENA_ARRAY(&scratch, const struct step *, path->length);
    for (const struct path *part = path; part != NULL; part = part->previous)
        steps[part->length - 1] = &part->step;
    for (size_t index = 0; index < path->length; index++) {
        struct variant next = variant_edit(descent->arena, &descent->best, steps[index]);
        variant_finish(&next, &descent->best, steps[index]);
        descent->best = next;
    }
    variant_measure(&descent->best, &descent->goal);
    assert(descent->best.hash == path->end.hash);
}

const struct candidate *descent_advance(struct descent *descent)
{
    const struct candidate *smallest = NULL;
    VECTOR_EACH (candidate, descent->candidates) {
        set_number(&descent->compiled, candidate->hash, candidate->fails ? FAILED : PASSED);
        if (candidate->fails && (smallest == NULL || is_smaller(candidate, smallest)))
            smallest = candidate;
    }
    VECTOR_EACH (candidate, descent->candidates)
        descent->trusts_model &= smallest != NULL && !is_smaller(candidate, smallest);
    /* Harm is learnt last, so that it stands where two chains disagree. */
    for (int harmful = 0; harmful < 2; harmful++)
        VECTOR_EACH (candidate, descent->candidates)
            if (candidate->fails != harmful)
                learn(descent, candidate);
    descent->confirmed |= smallest != NULL;
    if (smallest != NULL && smallest->path != NULL)
        follow(descent, smallest->path);
    return smallest;
}

bool descent_start(struct descent *descent, struct arena *arena, struct goal goal, const struct test_case *program,
                   size_t observation, const struct answer *actual)
{
    *descent = (struct descent){.arena = arena, .goal = goal, .opinions.arena = arena, .compiled.arena = arena};
    if (!variant_start(arena, program, observation, actual, &descent->goal, &descent->best))
        return false;
    descent->trusts_model = goal.cause != NULL && descent->best.explained;
    return true;
}
