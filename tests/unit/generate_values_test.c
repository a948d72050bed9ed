/* What the layout, throws and oddities families promise, as the model sees their programs. */
#include "tests/support/framework.h"
#include "tests/support/unit.h"

#include "corpora/generate/generate.h"
#include "lib/metadata/module.h"
#include "lib/program/predict.h"

enum { SAMPLE = 300 };

struct sample {
    struct generated generated;
    struct answers answers;
};

static struct sample sample_of(struct arena *arena, const char *family, uint64_t seed, unsigned lacking)
{
    struct generate_request request = {
        .framework = references_framework(test_framework()), .seed = seed, .family = family, .lacking = lacking};
    struct sample sample;
    REQUIRE(generate_program(arena, &request, &sample.generated));
    struct program *program = program_open(arena, request.framework, &sample.generated.test_case);
    REQUIRE(program != NULL);
    sample.answers = program_predict(program, NULL);
    return sample;
}

TEST(programs_are_whole_and_the_model_tells_every_answer)
{
    static const char *const families[] = {"layout", "throws", "oddities"};
    for (size_t family = 0; family < COUNT_OF(families); family++) {
        for (uint64_t seed = 0; seed < SAMPLE; seed++) {
            ARENA_SCOPED(arena);
            struct sample sample = sample_of(&arena, families[family], seed, 0);
            assert_int_equal(sample.generated.case_class, CLASS_VALID);
            assert_int_equal(sample.generated.repairs, 0);
            assert_in_range(sample.answers.count, 4, 16);
            VECTOR_EACH (answer, sample.answers)
                if (answer->kind == ANSWER_NONE)
                    fail_msg("%s %u: %s", families[family], (unsigned)seed, answer->text);
        }
    }
}

/* The first four observations take one value by different routes. */
TEST(no_route_changes_a_value)
{
    size_t telling = 0;
    for (uint64_t seed = 0; seed < SAMPLE; seed++) {
        ARENA_SCOPED(arena);
        const struct answer *answers = sample_of(&arena, "layout", seed, 0).answers.items;
        assert_int_equal(answers[0].kind, ANSWER_VALUE);
        for (size_t index = 1; index < 4; index++)
            assert_true(answer_equal(&answers[0], &answers[index]));
        telling += answers[0].value != 0;
    }
    assert_in_range(telling, SAMPLE * 9 / 10, SAMPLE);
}

TEST(every_exception_is_thrown_and_many_operations_pass)
{
    static const char *const exceptions[] = {"System.InvalidCastException",     "System.ArrayTypeMismatchException",
                                             "System.IndexOutOfRangeException", "System.NullReferenceException",
                                             "System.OverflowException",        "System.DivideByZeroException"};
    size_t counts[COUNT_OF(exceptions)] = {0}, values = 0, thrown = 0, total = 0;
    for (uint64_t seed = 0; seed < SAMPLE; seed++) {
        ARENA_SCOPED(arena);
        struct answers answers = sample_of(&arena, "throws", seed, 0).answers;
        total += answers.count;
        VECTOR_EACH (answer, answers) {
            values += answer->kind == ANSWER_VALUE;
            for (size_t index = 0; answer->kind == ANSWER_EXCEPTION && index < COUNT_OF(exceptions); index++)
                counts[index] += strcmp(answer->text, exceptions[index]) == 0;
        }
    }
    for (size_t index = 0; index < COUNT_OF(exceptions); thrown += counts[index++])
        assert_int_not_equal(counts[index], 0);
    assert_int_equal(values + thrown, total);
    assert_in_range(values, total / 4, total * 3 / 4);
}

static bool names_only_mscorlib(struct arena *arena, const struct sample *sample)
{
    const struct module *module = module_read(arena, sample->generated.test_case.assembly.contents, NULL);
    REQUIRE(module != NULL);
    return module_count(module, TABLE_ASSEMBLY_REF) == 1;
}

TEST(an_old_runtime_gets_no_newer_type)
{
    size_t newer = 0;
    for (uint64_t seed = 0; seed < SAMPLE; seed++) {
        ARENA_SCOPED(arena);
        struct sample any = sample_of(&arena, "layout", seed, 0);
        struct sample old = sample_of(&arena, "layout", seed, ABILITY_INLINE_ARRAYS | ABILITY_INTRINSIC_VALUES);
        newer += !names_only_mscorlib(&arena, &any);
        assert_true(names_only_mscorlib(&arena, &old));
    }
    assert_int_not_equal(newer, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_are_whole_and_the_model_tells_every_answer),
        cmocka_unit_test(no_route_changes_a_value),
        cmocka_unit_test(every_exception_is_thrown_and_many_operations_pass),
        cmocka_unit_test(an_old_runtime_gets_no_newer_type),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
