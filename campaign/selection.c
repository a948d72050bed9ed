#include "campaign/selection.h"

/* How many runs it takes before a kind's own record outweighs that of the coarser kind. */
static const double doubt_runs[TRAIT_COUNT] = {
    [TRAIT_OPERATOR] = 30, [TRAIT_SITE] = 4,    [TRAIT_RULE] = 15,
    [TRAIT_PLACE] = 4,     [TRAIT_PARENT] = 60, [TRAIT_STEPS] = 100,
};

static struct bytes key_of(size_t trait)
{
    return bytes_slice(BYTES("0123456789"), trait, 1);
}

/* Novelty a second, drawn towards `prior` while the record is short. */
static double estimate(const struct selection *selection, const struct traits *traits, size_t trait, double prior)
{
    uint64_t index = map_get(&selection->indexes, key_of(trait), traits->values[trait]);
    struct yield own = index == 0 ? (struct yield){0} : selection->yields.items[index - 1];
    double doubt = doubt_runs[trait] * selection->total.seconds / selection->runs;
    return (own.novelty + prior * doubt) / (own.seconds + doubt);
}

double selection_score(const struct selection *selection, const struct traits *traits)
{
    if (selection->total.seconds <= 0)
        return 0;
    double overall = (selection->total.novelty + 1) / selection->total.seconds;
    return estimate(selection, traits, TRAIT_SITE, estimate(selection, traits, TRAIT_OPERATOR, overall)) *
           estimate(selection, traits, TRAIT_PLACE, estimate(selection, traits, TRAIT_RULE, overall)) *
           estimate(selection, traits, TRAIT_PARENT, overall) * estimate(selection, traits, TRAIT_STEPS, overall);
}

void selection_learn(struct selection *selection, const struct traits *traits, uint64_t sightings, double seconds)
{
    /* A failure that is still rare hints at more of its kind nearby; a common one does not. */
    double novelty = sightings == 0 ? 0 : 1 / ((double)sightings * (double)sightings);
    selection->indexes.arena = &selection->arena;
    selection->total.novelty += novelty;
    selection->total.seconds += seconds;
    selection->runs++;
    for (size_t trait = 0; trait < TRAIT_COUNT; trait++) {
        uint64_t *index = map_slot(&selection->indexes, key_of(trait), traits->values[trait]);
        if (*index == 0) {
            VECTOR_PUSH(&selection->arena, selection->yields, (struct yield){0});
            *index = selection->yields.count;
        }
        selection->yields.items[*index - 1].novelty += novelty;
        selection->yields.items[*index - 1].seconds += seconds;
    }
}
