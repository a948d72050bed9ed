/* The search for programs, against pretended compilers. tests/e2e/shrink_test.sh has the real ones. */
#include "tests/support/framework.h"
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

#include "corpora/generate/generate.h"
#include "lib/metadata/flags.h"
#include "lib/program/predict.h"
#include "minimizer/programs/descent.h"
#include "minimizer/programs/passes.h"

enum { SAMPLE = 12, SEED_LIMIT = 3000, ROUND_LIMIT = 12 };

struct sample {
    struct arena *arena;
    struct test_case program;
    size_t observation;
    struct answer actual;
    uint64_t deviations; /* that the pretended compiler has */
    enum table needed;   /* it errs only while the program has such a row */
};

static struct answers answers_of(struct arena *arena, const struct test_case *program, uint64_t deviations)
{
    struct loader_options framework = references_framework(test_framework());
    framework.deviations = deviations;
    return program_predict(program_open(arena, framework, program), NULL);
}

static bool generate(struct sample *sample, const char *family, uint64_t seed)
{
    struct generated made;
    struct generate_request request = {
        .framework = references_framework(test_framework()), .seed = seed, .family = family};
    if (!generate_program(sample->arena, &request, &made))
        return false;
    struct answers answers = answers_of(sample->arena, &made.test_case, sample->deviations);
    struct answers exact = answers_of(sample->arena, &made.test_case, 0);
    sample->program = made.test_case;
    for (size_t index = 0; index < answers.count; index++) {
        sample->observation = (seed + index) % answers.count;
        sample->actual = answers.items[sample->observation];
        if (sample->deviations == 0 ? sample->actual.kind != ANSWER_NONE
                                    : answers_differ(&sample->actual, &exact.items[sample->observation]))
            return true;
    }
    return false;
}

static bool errs(const struct sample *sample, const struct candidate *candidate)
{
    ARENA_SCOPED(arena);
    struct image image;
    REQUIRE(image_open(&image, candidate->test_case.assembly.contents, NULL));
    const struct answer *answer =
        &answers_of(&arena, &candidate->test_case, sample->deviations).items[candidate->observation];
    return image_count(&image, sample->needed) != 0 &&
           (sample->deviations == 0 ? answer_equal(answer, &sample->actual)
                                    : answers_differ(answer, &candidate->predicted.items[candidate->observation]));
}

static void start(const struct sample *sample, const struct deviation_text *cause, struct descent *descent)
{
    struct goal goal = {
        .references = test_framework(), .known = cause == NULL ? 0 : deviation_bit(cause), .cause = cause};
    assert_true(descent_start(descent, sample->arena, goal, &sample->program, sample->observation, &sample->actual));
}

/* Returns the number of rounds. */
static size_t search(const struct sample *sample, struct descent *descent)
{
    for (size_t rounds = 0; rounds < ROUND_LIMIT; rounds++) {
        ARENA_SCOPED(round);
        descent_propose(descent, &round);
        if (descent->candidates.count == 0)
            return rounds;
        VECTOR_EACH (candidate, descent->candidates)
            candidate->fails = errs(sample, candidate);
        descent_advance(descent);
    }
    return ROUND_LIMIT;
}

static size_t count_of(const struct descent *descent, enum table table)
{
    return module_count(descent->best.draft.files.items[0].module, table);
}

static void assert_small_program(const struct sample *sample, const struct descent *descent)
{
    struct loader_options framework = references_framework(test_framework());
    struct program *before = program_open(sample->arena, framework, &sample->program);
    struct program *after = program_open(sample->arena, framework, &descent->best.test_case);
    const struct observation *observation = &after->observations.items[descent->best.observation];
    assert_string_equal(observation->name, before->observations.items[sample->observation].name);
    assert_true(image_cell(&after->files.items[0]->image, observation->method, METHOD_DEF_IMPL_FLAGS) &
                CODE_NO_INLINING);
    assert_true(references_check(test_framework(), sample->arena, &descent->best.test_case).case_class <=
                references_check(test_framework(), sample->arena, &sample->program).case_class);
    assert_in_range(count_of(descent, TABLE_TYPE_DEF) - 1, 1, 6);
    assert_true(case_rows(&descent->best.test_case) < case_rows(&sample->program));
}

TEST(every_family_shrinks_to_a_few_types_with_the_same_answer)
{
    for (size_t family = 0; generate_family_name(family) != NULL; family++) {
        for (uint64_t seed = 0; seed < SAMPLE / 3; seed++) {
            ARENA_SCOPED(arena);
            struct sample sample = {.arena = &arena, .needed = TABLE_MODULE};
            struct descent descent;
            if (!generate(&sample, generate_family_name(family), seed))
                continue;
            start(&sample, NULL, &descent);
            search(&sample, &descent);
            assert_small_program(&sample, &descent);
            assert_true(answer_equal(&descent.best.predicted.items[descent.best.observation], &sample.actual));
        }
    }
}

/* The model knows nothing of why the row is needed, and would take it out. */
TEST(a_row_that_only_the_failure_needs_stays)
{
    size_t tried = 0;
    for (uint64_t seed = 0; tried < SAMPLE / 3; seed++) {
        ARENA_SCOPED(arena);
        struct sample sample = {.arena = &arena, .needed = TABLE_METHOD_IMPL};
        struct descent descent;
        if (!generate(&sample, "dispatch", seed))
            continue;
        start(&sample, NULL, &descent);
        size_t needed = count_of(&descent, TABLE_METHOD_IMPL), rounds = search(&sample, &descent);
        assert_int_equal(descent.confirmed, needed != 0);
        if (needed == 0) {
            assert_int_equal(rounds, 1);
            continue;
        }
        assert_int_equal(count_of(&descent, TABLE_METHOD_IMPL), 1);
        assert_small_program(&sample, &descent);
        tried++;
    }
}

TEST(a_known_cause_takes_one_round_and_an_unknown_one_a_few)
{
    size_t tried = 0;
    for (uint64_t seed = 0; tried < SAMPLE / 3; seed++) {
        ARENA_SCOPED(arena);
        const struct deviation_text *cause = &deviation_texts[0];
        struct sample sample = {.arena = &arena, .deviations = deviation_bit(cause), .needed = TABLE_MODULE};
        struct descent known, unknown;
        assert_true(seed < SEED_LIMIT);
        if (!generate(&sample, "dispatch", seed))
            continue;
        start(&sample, cause, &known);
        assert_int_equal(search(&sample, &known), 1);
        assert_true(known.best.explained);
        assert_small_program(&sample, &known);
        start(&sample, NULL, &unknown);
        assert_in_range(search(&sample, &unknown), 2, 6);
        assert_small_program(&sample, &unknown);
        tried++;
    }
}

/* Takes the first step of a pass that the checker and the model allow. */
static bool take_step(struct arena *arena, const struct goal *goal, struct variant *variant, size_t pass)
{
    struct steps steps = variant_steps(arena, goal, variant, pass);
    VECTOR_EACH (step, steps) {
        struct variant next = variant_edit(arena, variant, step);
        if (variant_finish(&next, variant, step) && variant_passes(&next, variant, goal)) {
            *variant = next;
            return true;
        }
    }
    return false;
}

TEST(every_pass_shrinks_some_program)
{
    uint64_t idle = ((uint64_t)1 << program_pass_count) - 1;
    for (uint64_t seed = 0; idle != 0; seed++) {
        ARENA_SCOPED(arena);
        struct sample sample = {.arena = &arena};
        struct descent descent;
        if (seed == SEED_LIMIT / 5)
            fail_msg("pass %d never does", __builtin_ctzll(idle));
        if (!generate(&sample, NULL, seed))
            continue;
        start(&sample, NULL, &descent);
        /* Some find work only in what others leave, and after the first pass the rest are cheap. */
        for (size_t pass = 0; pass < program_pass_count; pass++)
            if (take_step(&arena, &descent.goal, &descent.best, pass))
                idle &= ~((uint64_t)1 << pass);
        start(&sample, NULL, &descent);
        for (size_t pass = 0; pass < program_pass_count; pass++)
            if (idle >> pass & 1 && take_step(&arena, &descent.goal, &descent.best, pass))
                idle ^= (uint64_t)1 << pass;
    }
}

TEST(an_edit_to_a_library_finds_its_row_in_the_upgrade)
{
    ARENA_SCOPED(arena);
    const struct module *old =
        sketch_module(&arena, "lib", "class Gone { } class A { } class B { void M(int); void M(A); }");
    const struct module *new =
        sketch_module(&arena, "lib", "class B { void M(B); void M(int); void M(A); } class A { }");
    struct test_case test_case = {.assembly = {CASE_DEFAULT_NAME, BYTES("")}};
    VECTOR_PUSH(&arena, test_case.references, (struct case_file){"lib.dll", module_write(&arena, old)});
    VECTOR_PUSH(&arena, test_case.upgrades, (struct case_file){"LIB.dll", module_write(&arena, new)});
    struct draft draft = draft_of(&arena, &test_case);
    struct edit twin;
    assert_true(edit_for_twin(&draft, &(struct edit){1, token_make(TABLE_METHOD_DEF, 2), 0, 0}, false, &twin));
    assert_int_equal(twin.file, 2);
    assert_int_equal(token_row(twin.row), 3);
    assert_false(edit_for_twin(&draft, &(struct edit){1, token_make(TABLE_TYPE_DEF, 2), 0, 0}, false, &twin));
    assert_false(edit_for_twin(&draft, &(struct edit){2, token_make(TABLE_METHOD_DEF, 1), 0, 0}, false, &twin));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_family_shrinks_to_a_few_types_with_the_same_answer),
        cmocka_unit_test(a_row_that_only_the_failure_needs_stays),
        cmocka_unit_test(a_known_cause_takes_one_round_and_an_unknown_one_a_few),
        cmocka_unit_test(every_pass_shrinks_some_program),
        cmocka_unit_test(an_edit_to_a_library_finds_its_row_in_the_upgrade),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
