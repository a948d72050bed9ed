/* Properties of the interpreter. tests/e2e/agreement_test.sh checks its answers. */
#include "tests/support/framework.h"
#include "tests/support/unit.h"

#include "corpora/generate/generate.h"
#include "corpora/mutate/mutate.h"
#include "lib/program/predict.h"

#include <stdlib.h>

static bool generate(struct arena *arena, uint64_t seed, struct test_case *test_case)
{
    size_t families = 1;
    while (generate_family_name(families) != NULL)
        families++;
    struct generate_request request = {.framework = references_framework(test_framework()),
                                       .seed = seed,
                                       .family = generate_family_name(seed % families)};
    struct generated generated = {0};
    bool made = generate_program(arena, &request, &generated);
    *test_case = generated.test_case;
    return made;
}

static struct answers predict(struct arena *arena, const struct test_case *test_case, const struct coverage *coverage)
{
    struct program *program = program_open(arena, references_framework(test_framework()), test_case);
    return program == NULL ? (struct answers){0} : program_predict(program, coverage);
}

struct parts {
    struct map seen;
    size_t reports, last_observation;
};

static void reach(void *context, size_t observation, uint64_t part)
{
    struct parts *parts = context;
    assert_true(observation >= parts->last_observation);
    parts->last_observation = observation;
    parts->reports++;
    map_slot(&parts->seen, BYTES(""), part);
}

TEST(coverage_changes_no_answer_and_programs_share_their_parts)
{
    ARENA_SCOPED(arena);
    struct parts parts = {.seen.arena = &arena};
    for (uint64_t seed = 0; seed < 300; seed++) {
        ARENA_SCOPED(scratch);
        struct test_case test_case;
        if (!generate(&scratch, seed, &test_case))
            continue;
        parts.last_observation = 0;
        struct answers plain = predict(&scratch, &test_case, NULL);
        struct answers covered = predict(&scratch, &test_case, &(struct coverage){reach, &parts});
        assert_int_equal(plain.count, covered.count);
        for (size_t index = 0; index < plain.count; index++)
            assert_true(answer_equal(&plain.items[index], &covered.items[index]));

        size_t known = parts.seen.count;
        parts.last_observation = 0;
        struct test_case copy = case_copy(&scratch, &test_case);
        predict(&scratch, &copy, &(struct coverage){reach, &parts});
        assert_int_equal(parts.seen.count, known);
    }
    assert_in_range(parts.seen.count, 500, parts.reports / 10);
}

/* PREDICT_ROUNDS makes this a longer search. */
TEST(mutants_get_an_answer_or_a_reason)
{
    const char *wanted = getenv("PREDICT_ROUNDS");
    uint64_t rounds = wanted == NULL ? 300 : strtoull(wanted, NULL, 0);
    size_t kinds[ANSWER_STOP + 1] = {0};
    for (uint64_t seed = 0; seed < rounds; seed++) {
        ARENA_SCOPED(arena);
        struct test_case test_case;
        if (!generate(&arena, seed, &test_case))
            continue;
        struct bytes parent = test_case.assembly.contents;
        struct mutation_request request = {parent, module_read(&arena, parent, NULL), NULL, 3, ANY_OPERATOR};
        struct rng rng = {seed};
        for (unsigned round = 0; round < 16; round++) {
            ARENA_SCOPED(scratch);
            struct mutant mutant = {.assembly = mutate_bytes(&scratch, parent, &rng)};
            if (round % 2 == 0 && !mutate(&scratch, &request, &rng, &mutant))
                continue;
            test_case.assembly.contents = mutant.assembly;
            struct answers answers =
                predict(&scratch, &test_case, &(struct coverage){reach, &(struct parts){.seen.arena = &scratch}});
            VECTOR_EACH (answer, answers) {
                assert_true(answer->kind == ANSWER_VALUE || answer->text != NULL);
                kinds[answer->kind]++;
            }
        }
    }
    assert_true(kinds[ANSWER_NONE] > rounds && kinds[ANSWER_VALUE] > rounds && kinds[ANSWER_EXCEPTION] > rounds);
    assert_int_equal(kinds[ANSWER_STOP], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coverage_changes_no_answer_and_programs_share_their_parts),
        cmocka_unit_test(mutants_get_an_answer_or_a_reason),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
