/* The collector, with one made-up type in place of a loader. */
#include "harnesses/gcsim/heap.h"
#include "harnesses/gcsim/token_cache.h"
#include "tests/support/oracles.h"
#include "tests/support/unit.h"

#include <sanitizer/asan_interface.h>

/* The fields of a node. */
enum { LEFT = 0, NUMBER = 8, RIGHT = 16, NODE_SIZE = 24 };

static const struct type node_type;

static const struct layout *layout_of(void *context UNUSED, const struct type *type)
{
    static const struct pointer_run runs[] = {{LEFT, 1}, {RIGHT, 1}};
    static const struct layout layout = {.size = NODE_SIZE, .references = {runs, COUNT_OF(runs)}};
    return type == &node_type ? &layout : NULL;
}

typedef void script(void *context, struct mutator *mutator);

static struct gc_summary run_alone(script *body, size_t heap_count)
{
    ARENA_SCOPED(arena);
    struct gc *gc = gc_create();
    struct gc_settings settings = {heap_count, .young_budget = SIZE_MAX, .mutator_count = 1};
    struct gc_summary summary =
        gc_run(gc, &arena, &(struct choices){0}, settings, (struct gc_program){body, layout_of, NULL});
    gc_destroy(gc);
    return summary;
}

static struct reference new_node(struct mutator *mutator)
{
    return gc_new_instance(mutator, &node_type);
}

static void compact(struct mutator *mutator, unsigned generation)
{
    collect_now(mutator, (struct collection){generation, .compacts = true});
}

static bool is_poisoned(struct mutator *mutator, struct reference stale)
{
    return __asan_address_is_poisoned(((struct object *)memory_at(mutator->gc, stale.address))->fields);
}

#define SCRIPT(name) static void name(void *context UNUSED, struct mutator *mutator)

SCRIPT(sweep_then_compact)
{
    struct reference dead = new_node(mutator), live = mutator->roots[0] = new_node(mutator);
    uint32_t identity = gc_identity(mutator, live);
    assert_int_equal(heap_generation_of(mutator->gc, live.address), 0);
    collect_now(mutator, (struct collection){0, .compacts = false});
    assert_int_equal(mutator->roots[0].address, live.address);
    assert_int_equal(heap_generation_of(mutator->gc, live.address), 1);
    assert_true(is_poisoned(mutator, dead));
    compact(mutator, 1);
    assert_int_equal(mutator->roots[0].address, dead.address);
    assert_int_equal(heap_generation_of(mutator->gc, dead.address), 2);
    assert_int_equal(gc_identity(mutator, mutator->roots[0]), identity);
    assert_true(is_poisoned(mutator, live));
}

TEST(survivors_grow_older_and_what_died_or_moved_is_poisoned)
{
    for (size_t heaps = 1; heaps <= GC_HEAP_LIMIT; heaps++) {
        struct gc_summary summary = run_alone(sweep_then_compact, heaps);
        assert_int_equal(summary.freed, 1);
        assert_int_equal(summary.moved, 1);
    }
}

static void link_old_to_young(struct mutator *mutator)
{
    mutator->roots[0] = new_node(mutator);
    compact(mutator, 0);
    compact(mutator, 1);
    new_node(mutator);
    struct reference young = new_node(mutator);
    gc_store(mutator, mutator->roots[0], RIGHT, young);
}

SCRIPT(keep_by_card)
{
    link_old_to_young(mutator);
    for (unsigned generation = 0; generation < GC_GENERATIONS; generation++) {
        compact(mutator, generation);
        assert_int_equal(gc_identity(mutator, gc_load(mutator, mutator->roots[0], RIGHT)), 3);
    }
    assert_false(*plain(card_of(mutator->gc, mutator->roots[0].address)));
}

TEST(a_card_keeps_a_young_object_until_it_is_as_old_as_its_holder)
{
    for (size_t heaps = 1; heaps <= GC_HEAP_LIMIT; heaps++)
        assert_int_equal(run_alone(keep_by_card, heaps).found_by_card, 2);
}

SCRIPT(make_much_garbage)
{
    for (size_t i = 0; i < 2 * GC_HEAP_SIZE / GC_FIELDS_LIMIT; i++)
        gc_new_data(mutator, GC_FIELDS_LIMIT);
}

TEST(a_full_heap_forces_a_full_compaction)
{
    assert_int_equal(run_alone(make_much_garbage, 1).collections[OLDEST], 2);
}

/* Each node records the identities of its children, which is a check that owes nothing to the verifier. */
static uint32_t *recorded_child(struct mutator *mutator, struct reference node, size_t side)
{
    return gc_data(mutator, node, NUMBER + (side == RIGHT ? sizeof(uint32_t) : 0), sizeof(uint32_t));
}

static void shuffle_graph(void *context, struct mutator *mutator)
{
    struct rng *rng = context;
    for (size_t i = 0; i < GC_ROOTS; i++)
        mutator->roots[i] = new_node(mutator);
    for (size_t turn = 0; turn < 60; turn++) {
        struct reference fresh = new_node(mutator), *root = &RNG_PICK(rng, mutator->roots);
        size_t side = rng_one_in(rng, 2) ? LEFT : RIGHT;
        struct reference child = gc_load(mutator, *root, side);
        assert_int_equal(child.address == 0 ? 0 : gc_identity(mutator, child), *recorded_child(mutator, *root, side));
        struct reference next = rng_one_in(rng, 2) ? fresh : RNG_PICK(rng, mutator->roots);
        gc_store(mutator, *root, side, next);
        *recorded_child(mutator, *root, side) = gc_identity(mutator, next);
        if (rng_one_in(rng, 3))
            RNG_PICK(rng, mutator->roots) = child.address == 0 ? fresh : child;
        if (rng_one_in(rng, 30))
            gc_collect(mutator, rng_below(rng, GC_GENERATIONS));
        gc_poll(mutator);
    }
}

static struct gc_summary run_seeded(struct gc *gc, uint64_t seed, script *body, void *context)
{
    ARENA_SCOPED(arena);
    struct choices choices = {.rng = {seed}};
    struct gc_settings settings = gc_choose_settings(&choices);
    return gc_run(gc, &arena, &choices, settings, (struct gc_program){body, layout_of, context});
}

TEST(random_graphs_survive_and_a_run_does_not_depend_on_those_before)
{
    struct gc *gc = gc_create();
    struct gc_summary first = run_seeded(gc, 0, shuffle_graph, &(struct rng){0});
    for (uint64_t seed = 1; seed < 150; seed++) {
        struct gc_summary summary = run_seeded(gc, seed, shuffle_graph, &(struct rng){seed});
        assert_true(summary.moved > 0 && summary.freed > 0);
    }
    struct gc_summary again = run_seeded(gc, 0, shuffle_graph, &(struct rng){0});
    assert_int_equal(again.schedule.hash, first.schedule.hash);
    assert_int_equal(again.moved, first.moved);
    gc_destroy(gc);
}

struct cache_race {
    struct token_cache cache;
    uint32_t identities[64];
};

static void fill_cache(void *context, struct mutator *mutator)
{
    struct cache_race *race = context;
    for (uint32_t i = 0; i < COUNT_OF(race->identities); i++) {
        struct token token = token_make(TABLE_TYPE_DEF, i + 1);
        struct cached_token held = token_cache_add(mutator, &race->cache, token, &race->identities[i]);
        if (race->identities[i] == 0)
            race->identities[i] = held.identity;
        assert_int_equal(held.identity, race->identities[i]);
        assert_ptr_equal(token_cache_find(mutator, token_make(TABLE_TYPE_DEF, i / 2 + 1)).value,
                         &race->identities[i / 2]);
    }
    assert_int_equal(token_cache_find(mutator, token_make(TABLE_FIELD, 1)).identity, 0);
}

TEST(the_token_cache_keeps_one_entry_for_each_token)
{
    struct gc *gc = gc_create();
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct cache_race race = {0};
        assert_true(run_seeded(gc, seed, fill_cache, &race).moved > 0);
        assert_int_equal(race.cache.count, COUNT_OF(race.identities));
    }
    gc_destroy(gc);
}

SCRIPT(lose_a_card)
{
    link_old_to_young(mutator);
    EACH_HEAP (heap, mutator->gc)
        heap_clear_cards(heap);
}

SCRIPT(use_unrooted)
{
    struct reference unrooted = new_node(mutator);
    compact(mutator, 0);
    gc_identity(mutator, unrooted);
}

SCRIPT(use_swept)
{
    struct reference unrooted = new_node(mutator);
    mutator->roots[0] = new_node(mutator);
    collect_now(mutator, (struct collection){0, .compacts = false});
    gc_identity(mutator, unrooted);
}

SCRIPT(root_the_middle)
{
    mutator->roots[0].address = new_node(mutator).address + OBJECT_ALIGNMENT;
}

SCRIPT(store_in_a_number)
{
    gc_store(mutator, new_node(mutator), NUMBER, (struct reference){0});
}

SCRIPT(write_over_a_reference)
{
    gc_data(mutator, new_node(mutator), RIGHT - 1, 2);
}

SCRIPT(write_past_the_end)
{
    gc_data(mutator, new_node(mutator), NODE_SIZE, 1);
}

SCRIPT(touch_while_preemptive)
{
    struct reference node = new_node(mutator);
    gc_enter_preemptive(mutator);
    gc_identity(mutator, node);
}

/* Stands for a thread that suspension missed. */
SCRIPT(write_during_a_collection)
{
    struct gc *gc = mutator->gc;
    mutator->roots[0] = new_node(mutator);
    uint8_t *number = gc_data(mutator, mutator->roots[0], NUMBER, 1);
    gc_enter_preemptive(mutator);
    SYNC_ADD(mutator->thread, &gc->requested, 1);
    SYNC_WAIT_WHILE(mutator->thread, &gc->join.round, 0);
    *number = 1;
    gc_leave_preemptive(mutator);
}

SCRIPT(wait_while_cooperative)
{
    SYNC_ADD(mutator->thread, &mutator->gc->requested, 1);
    SYNC_WAIT_WHILE(mutator->thread, &mutator->gc->finished, 0);
}

SCRIPT(leave_a_join_half_done)
{
    SYNC_STORE(mutator->thread, &mutator->gc->join.stage, 99, memory_order_relaxed);
    compact(mutator, 0);
}

SCRIPT(keep_too_much)
{
    for (;;) {
        struct reference array = gc_new_array(mutator, GC_FIELDS_LIMIT / POINTER_SIZE);
        gc_store(mutator, array, 0, mutator->roots[0]);
        mutator->roots[0] = array;
    }
}

struct mistake {
    script *body;
    const char *claim;
};

static void make_mistake(const void *mistake)
{
    run_alone(((const struct mistake *)mistake)->body, 2);
}

TEST(each_mistake_fails_its_oracle)
{
    static const struct mistake mistakes[] = {
        {lose_a_card, "a card marks each reference to a younger generation"},
        {use_unrooted, "a reference points into a heap"},
        {use_swept, "an object in use has not been freed"},
        {root_the_middle, "a reference points at a live object"},
        {store_in_a_number, "the collector scans each reference field"},
        {write_over_a_reference, "the collector scans only reference fields"},
        {write_past_the_end, "a field lies inside its object"},
        {touch_while_preemptive, "only a cooperative thread uses objects"},
        {write_during_a_collection, "a collection changes nothing that is reachable"},
        {wait_while_cooperative, "some thread can always run"},
        {leave_a_join_half_done, "all GC threads wait at the same join"},
        {keep_too_much, "what is live fits in a heap"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_oracle_fails(make_mistake, &mistakes[i], mistakes[i].claim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survivors_grow_older_and_what_died_or_moved_is_poisoned),
        cmocka_unit_test(a_card_keeps_a_young_object_until_it_is_as_old_as_its_holder),
        cmocka_unit_test(a_full_heap_forces_a_full_compaction),
        cmocka_unit_test(random_graphs_survive_and_a_run_does_not_depend_on_those_before),
        cmocka_unit_test(the_token_cache_keeps_one_entry_for_each_token),
        cmocka_unit_test(each_mistake_fails_its_oracle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
