/* The known causes in the model, on the stored program for each. tests/e2e/causes_test.sh runs the same programs
 * through the real compilers. */
#include "tests/support/framework.h"
#include "tests/support/unit.h"

#include "harnesses/targets/files.h"
#include "lib/program/explain.h"
#include "lib/program/predict.h"

#include <glob.h>

#define ALL_CAUSES (UINT64_MAX >> (64 - DEVIATION_COUNT))

/* The first of its stored programs. */
static struct test_case stored_case(struct arena *arena, const struct deviation_text *cause)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL), *folder = g_path_get_dirname(self);
    glob_t found;
    if (glob(arena_format(arena, "%s/../../../tests/stored/causes/%s.*.dll", folder, cause->name), 0, NULL, &found) !=
        0)
        fail_msg("%s has no stored program", cause->name);
    struct test_case test_case;
    g_autoptr(GBytes) file = file_map_case(arena, found.gl_pathv[0], &test_case, NULL);
    globfree(&found);
    REQUIRE(file != NULL);
    return case_copy(arena, &test_case);
}

static struct answers predict(struct arena *arena, const struct test_case *test_case, uint64_t deviations)
{
    struct loader_options options = references_framework(test_framework());
    options.deviations = deviations;
    struct program *program = program_open(arena, options, test_case);
    REQUIRE(program != NULL);
    return program_predict(program, NULL);
}

static const struct deviation_text *blame(struct arena *arena, const struct test_case *test_case, uint64_t known,
                                          size_t observation, struct answer actual)
{
    return explainer_blame(explainer_open(arena, references_framework(test_framework()), test_case, known), observation,
                           &actual);
}

/* The first observation whose answer the switch changes, with CoreCLR's answer and the compiler's. */
struct change {
    struct test_case test_case;
    size_t observation;
    struct answer exact, deviant;
};

static struct change change_of(struct arena *arena, const struct deviation_text *cause)
{
    struct test_case test_case = stored_case(arena, cause);
    struct answers exact = predict(arena, &test_case, 0), deviant = predict(arena, &test_case, deviation_bit(cause));
    size_t index = 0;
    while (index < exact.count && answer_equal(&exact.items[index], &deviant.items[index]))
        index++;
    if (index == exact.count)
        fail_msg("%s changes no answer of its program", cause->name);
    return (struct change){test_case, index, exact.items[index], deviant.items[index]};
}

TEST(each_switch_changes_an_answer_and_is_blamed_only_if_it_is_known)
{
    for (const struct deviation_text *cause = deviation_texts; cause < deviation_texts + deviation_count; cause++) {
        ARENA_SCOPED(arena);
        assert_ptr_equal(deviation_find(cause->name), cause);
        struct change change = change_of(&arena, cause);
        assert_int_not_equal(change.exact.kind, ANSWER_NONE);
        assert_null(blame(&arena, &change.test_case, ALL_CAUSES, change.observation, change.exact));
        if (change.deviant.kind == ANSWER_NONE)
            continue;
        assert_ptr_equal(blame(&arena, &change.test_case, deviation_bit(cause), change.observation, change.deviant),
                         cause);
        assert_null(blame(&arena, &change.test_case, 0, change.observation, change.deviant));
    }
}

TEST(a_switch_explains_no_other_answer_than_its_own)
{
    ARENA_SCOPED(arena);
    struct change change = change_of(&arena, &deviation_texts[DEVIATION_NAME_BEATS_DEFAULT]);
    const struct answer others[] = {{ANSWER_VALUE, change.deviant.value + MARKER_LIMIT, NULL},
                                    {ANSWER_EXCEPTION, 0, "System.TypeLoadException"},
                                    {ANSWER_STOP, 0, "a crash"},
                                    {ANSWER_NONE, 0, "it was not run"}};
    for (size_t index = 0; index < COUNT_OF(others); index++)
        assert_null(blame(&arena, &change.test_case, ALL_CAUSES, change.observation, others[index]));
    assert_null(blame(&arena, &change.test_case, ALL_CAUSES, SIZE_MAX, change.deviant));
}

TEST(a_case_that_does_not_open_has_no_cause)
{
    ARENA_SCOPED(arena);
    struct test_case rubble = {.assembly = {CASE_DEFAULT_NAME, BYTES("MZ")}};
    assert_null(blame(&arena, &rubble, ALL_CAUSES, 0, (struct answer){ANSWER_VALUE, 1, NULL}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_switch_changes_an_answer_and_is_blamed_only_if_it_is_known),
        cmocka_unit_test(a_switch_explains_no_other_answer_than_its_own),
        cmocka_unit_test(a_case_that_does_not_open_has_no_cause),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
