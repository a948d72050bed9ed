#include "campaign/breeder.h"

#include "lib/program/predict.h"

#include <math.h>

enum { POOL_SIZE = 2048, RARE_COMPILES = 2, AVOIDANCE = 24 };

struct breeder {
    struct generate_request request;
    unsigned candidates;
    GMutex mutex;
    struct arena arena;
    struct map compiles; /* by part: how many of the chosen programs reached it */
    struct map stops;    /* and how many of those stopped the compiler */
    GPtrArray *pool;     /* the choices of those that reached a rare part */
};

struct candidate {
    struct arena arena;
    struct generated generated;
    struct answers predicted;
    struct map seen;
    VECTOR(uint64_t) parts;
};

struct breeder *breeder_open(struct generate_request request, unsigned candidates)
{
    struct breeder *breeder = g_new0(struct breeder, 1);
    *breeder = (struct breeder){request, candidates, .compiles.arena = &breeder->arena, .stops.arena = &breeder->arena,
                                .pool = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    g_mutex_init(&breeder->mutex);
    return breeder;
}

void breeder_close(struct breeder *breeder)
{
    g_ptr_array_unref(breeder->pool);
    g_mutex_clear(&breeder->mutex);
    arena_release(&breeder->arena);
    g_free(breeder);
}

size_t breeder_parts(struct breeder *breeder)
{
    LOCKED(&breeder->mutex);
    return breeder->compiles.count;
}

/* Changes a few choices of a program from the pool, and perhaps drops the later ones. Empty while the pool is. */
static struct bytes vary_choices(struct breeder *breeder, struct arena *arena, struct rng *rng)
{
    LOCKED(&breeder->mutex);
    if (breeder->pool->len == 0)
        return BYTES("");
    struct bytes parent = bytes_of_gbytes(breeder->pool->pdata[rng_below(rng, breeder->pool->len)]);
    uint8_t *choices = arena_copy(arena, parent.data, parent.size);
    size_t size = rng_one_in(rng, 2) ? parent.size : rng_below(rng, parent.size);
    for (uint32_t changes = 1 + rng_below(rng, 4); changes != 0 && size != 0; changes--)
        choices[rng_below(rng, size)] = (uint8_t)rng_next(rng);
    return (struct bytes){choices, size};
}

static void reach(void *context, size_t observation UNUSED, uint64_t part)
{
    struct candidate *candidate = context;
    if ((*map_slot(&candidate->seen, BYTES(""), part))++ == 0)
        VECTOR_PUSH(&candidate->arena, candidate->parts, part);
}

/* A known cause that the program comes near is a part too, and the one that those which stop a compiler share most. */
static void predict(const struct breeder *breeder, const struct test_case *test_case, struct candidate *candidate)
{
    uint64_t asked = 0;
    struct loader_options framework = breeder->request.framework;
    framework.asked = &asked;
    struct program *program = program_open(&candidate->arena, framework, test_case);
    candidate->seen.arena = &candidate->arena;
    candidate->predicted = program_predict(program, &(struct coverage){reach, candidate});
    for (; asked != 0; asked &= asked - 1)
        reach(candidate, 0, asked & -asked);
}

void breeder_avoid(struct breeder *breeder, const struct test_case *program)
{
    struct candidate stopper = {0};
    predict(breeder, program, &stopper);
    LOCKED(&breeder->mutex);
    VECTOR_EACH (part, stopper.parts)
        (*map_slot(&breeder->stops, BYTES(""), *part))++;
    arena_release(&stopper.arena);
}

static bool make_candidate(struct breeder *breeder, struct rng *rng, struct candidate *candidate)
{
    struct generate_request request = breeder->request;
    request.seed = rng_next(rng);
    if (breeder->candidates > 1 && rng_one_in(rng, 2))
        request.choices = vary_choices(breeder, &candidate->arena, rng);
    if (!generate_program(&candidate->arena, &request, &candidate->generated))
        return false;
    predict(breeder, &candidate->generated.test_case, candidate);
    return true;
}

/* Rarity by the byte, since a compile takes time in step with the size. */
static double score(struct breeder *breeder, const struct candidate *candidate)
{
    double rarity = 0, risk = 0;
    LOCKED(&breeder->mutex);
    VECTOR_EACH (part, candidate->parts) {
        double compiles = (double)map_get(&breeder->compiles, BYTES(""), *part);
        double stops = (double)map_get(&breeder->stops, BYTES(""), *part);
        rarity += 1 / (1 + compiles);
        risk = fmax(risk, stops / (fmax(compiles, stops) + 1));
    }
    return rarity * pow(1 - risk, AVOIDANCE) / (double)case_size(&candidate->generated.test_case);
}

static void learn(struct breeder *breeder, struct rng *rng, const struct candidate *chosen)
{
    bool is_rare = false;
    LOCKED(&breeder->mutex);
    VECTOR_EACH (part, chosen->parts)
        is_rare |= (*map_slot(&breeder->compiles, BYTES(""), *part))++ < RARE_COMPILES;
    if (!is_rare)
        return;
    if (breeder->pool->len == POOL_SIZE)
        g_ptr_array_remove_index_fast(breeder->pool, rng_below(rng, POOL_SIZE));
    g_ptr_array_add(breeder->pool, g_bytes_new(chosen->generated.choices.data, chosen->generated.choices.size));
}

struct trial breeder_next(struct breeder *breeder, struct arena *arena, struct rng *rng)
{
    struct candidate both[2] = {0}, *best = &both[0];
    double best_score = -1;
    for (unsigned made = 0; made < breeder->candidates;) {
        struct candidate *next = &both[best == &both[0]];
        arena_release(&next->arena);
        *next = (struct candidate){0};
        if (!make_candidate(breeder, rng, next))
            continue;
        made++;
        double next_score = score(breeder, next);
        if (next_score > best_score) {
            best_score = next_score;
            best = next;
        }
    }
    learn(breeder, rng, best);
    struct trial trial = {case_copy(arena, &best->generated.test_case),
                          .predicted = answers_copy(arena, best->predicted)};
    arena_release(&both[0].arena);
    arena_release(&both[1].arena);
    return trial;
}
