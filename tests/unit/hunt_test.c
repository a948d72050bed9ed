#include "tests/support/unit.h"

#include "campaign/breeder.h"
#include "harnesses/targets/scratch.h"
#include "reports/store.h"
#include "tests/support/framework.h"

static size_t parts_reached(unsigned candidates)
{
    struct breeder *breeder =
        breeder_open((struct generate_request){.framework = references_framework(test_framework())}, candidates);
    struct rng rng = {1};
    for (int count = 0; count < 400; count++) {
        ARENA_SCOPED(arena);
        assert_int_not_equal(breeder_next(breeder, &arena, &rng).predicted.count, 0);
    }
    size_t parts = breeder_parts(breeder);
    breeder_close(breeder);
    return parts;
}

TEST(guided_programs_reach_more_of_the_model)
{
    assert_true(parts_reached(BREEDER_CANDIDATES) > parts_reached(1));
}

static void offer(struct store *store, const char *id, const char *const *knobs)
{
    struct finding finding = {id, "ilc", "1", VERDICT_WRONG_RESULT, "symptom", {.cause = id}, .knobs = knobs};
    assert_true(store_offer(store, &finding, &(struct test_case){.assembly = {CASE_DEFAULT_NAME, bytes_of(id)}}, NULL));
}

TEST(a_withdrawn_finding_keeps_its_case_and_leaves_the_others_whole)
{
    ARENA_SCOPED(arena);
    struct scratch *scratch = scratch_open(NULL);
    const char *folder = arena_format(&arena, "%s/campaign", scratch_path(scratch));
    struct store *store = store_open(folder, NULL);
    offer(store, "first", NULL);
    offer(store, "second", (const char *const[]){NULL});
    offer(store, "third", (const char *const[]){"optimize=off", NULL});
    assert_true(store_withdraw(store, "first", NULL));
    for (int opening = 0; opening < 2; opening++) {
        struct finding second, third;
        assert_false(store_has(store, "first"));
        REQUIRE(store_get(store, "second", &second) && store_get(store, "third", &third));
        assert_true(second.knobs != NULL && second.knobs[0] == NULL);
        assert_string_equal(third.knobs[0], "optimize=off");
        store_close(store);
        store = store_open(folder, NULL);
    }
    assert_true(g_file_test(arena_format(&arena, "%s/unconfirmed/first.case", folder), G_FILE_TEST_EXISTS));
    assert_false(g_file_test(arena_format(&arena, "%s/findings/first.case", folder), G_FILE_TEST_EXISTS));
    store_close(store);
    scratch_close(scratch);
}

TEST(a_wrong_result_that_the_specification_decides_comes_first)
{
    const struct finding crash = {"a", .verdict = VERDICT_CRASH, .standing.cause = ""};
    const struct finding unexplained = {"m", .verdict = VERDICT_WRONG_RESULT, .standing.cause = "call: a value"};
    for (size_t index = 0; index < deviation_count; index++) {
        struct finding known = {"z", .verdict = VERDICT_WRONG_RESULT, .standing.cause = deviation_texts[index].name};
        assert_true(finding_compare(&known, &crash) < 0);
        assert_int_equal(finding_compare(&known, &unexplained) < 0, deviation_texts[index].specified);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guided_programs_reach_more_of_the_model),
        cmocka_unit_test(a_withdrawn_finding_keeps_its_case_and_leaves_the_others_whole),
        cmocka_unit_test(a_wrong_result_that_the_specification_decides_comes_first),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
