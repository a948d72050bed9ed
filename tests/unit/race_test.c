/* The race harness on the seeds. */
#include "corpora/seeds.h"
#include "harnesses/fuzz/oracles/race.h"
#include "lib/case/case.h"
#include "tests/support/unit.h"

struct fixture {
    struct arena arena;
    struct core_library core;
    struct gc *gc;
};

static int set_up(void **state)
{
    static struct fixture fixture;
    fixture.core = core_library_load(&fixture.arena);
    fixture.gc = gc_create();
    *state = &fixture;
    return 0;
}

static struct race_summary run(struct fixture *fixture, struct bytes assembly, struct bytes schedule)
{
    ARENA_SCOPED(arena);
    struct test_case test_case;
    REQUIRE(case_decode(&arena, assembly, &test_case, NULL));
    test_case.schedule = schedule;
    return race_run(fixture->gc, fixture->core, case_encode(&arena, &test_case));
}

TEST(with_any_number_of_heaps_the_seeds_allocate_call_and_collect_every_generation)
{
    for (unsigned heaps = 0; heaps < GC_HEAP_LIMIT; heaps++) {
        size_t runs = 0, instances = 0, calls = 0, moved = 0, by_card = 0, collections[GC_GENERATIONS] = {0};
        for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++) {
            for (uint8_t variation = 0; variation < 16; variation++, runs++) {
                const uint8_t schedule[] = {(uint8_t)heaps, variation};
                struct race_summary summary = run(*state, seed->contents, (struct bytes){schedule, sizeof schedule});
                assert_true(summary.answers > 0);
                instances += summary.instances;
                calls += summary.calls;
                moved += summary.gc.moved;
                by_card += summary.gc.found_by_card;
                for (size_t generation = 0; generation < GC_GENERATIONS; generation++)
                    collections[generation] += summary.gc.collections[generation];
            }
        }
        assert_true(instances > runs && calls > runs && moved > runs && by_card > runs && collections[0] > runs);
        assert_true(collections[1] > 0 && collections[2] > 0);
    }
}

TEST(a_plain_assembly_is_a_whole_input_and_replays_step_for_step)
{
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++) {
        struct race_summary first = run(*state, seed->contents, BYTES(""));
        struct race_summary other = run(*state, seed->contents, BYTES("other"));
        struct race_summary again = run(*state, seed->contents, BYTES(""));
        assert_true(first.gc.schedule.steps > 0);
        assert_int_equal(again.gc.schedule.steps, first.gc.schedule.steps);
        assert_int_equal(again.gc.schedule.hash, first.gc.schedule.hash);
        assert_int_not_equal(other.gc.schedule.hash, first.gc.schedule.hash);
    }
}

TEST(what_is_no_assembly_runs_nothing)
{
    assert_int_equal(run(*state, BYTES(""), BYTES("")).gc.schedule.steps, 0);
    assert_int_equal(run(*state, BYTES("MZ"), BYTES("\1")).gc.schedule.steps, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_any_number_of_heaps_the_seeds_allocate_call_and_collect_every_generation),
        cmocka_unit_test(a_plain_assembly_is_a_whole_input_and_replays_step_for_step),
        cmocka_unit_test(what_is_no_assembly_runs_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
