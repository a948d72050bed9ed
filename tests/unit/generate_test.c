/* Properties of every family of programs, over the framework of the installed CoreCLR. */
#include "tests/support/framework.h"
#include "tests/support/unit.h"

#include "corpora/generate/generate.h"
#include "lib/metadata/flags.h"
#include "lib/metadata/module.h"
#include "tests/support/loaded.h"

#include <stdlib.h>

enum { SAMPLE = 150, FEATURE_SAMPLE_LIMIT = 4000 };

static struct generate_request request_for(size_t family, uint64_t seed)
{
    return (struct generate_request){
        .framework = references_framework(test_framework()), .seed = seed, .family = generate_family_name(family)};
}

#define EACH_FAMILY(family) for (size_t family = 0; generate_family_name(family) != NULL; (family)++) /* NOLINT */

/* Empty where there is no program. */
static struct bytes file_for(struct arena *arena, const struct generate_request *request, struct generated *result)
{
    return generate_program(arena, request, result) ? case_encode(arena, &result->test_case) : BYTES("");
}

TEST(a_request_and_its_recorded_choices_give_the_same_bytes)
{
    EACH_FAMILY (family) {
        for (uint64_t seed = 0; seed < SAMPLE / 3; seed++) {
            ARENA_SCOPED(arena);
            struct generate_request request = request_for(family, seed);
            struct generated first, again;
            struct bytes file = file_for(&arena, &request, &first);
            assert_same_bytes(file_for(&arena, &request, &again), file);

            request.choices = first.choices;
            request.seed = ~seed;
            request.family = NULL;
            assert_same_bytes(file_for(&arena, &request, &again), file);
            assert_same_bytes(again.choices, first.choices);
            assert_string_equal(again.family, generate_family_name(family));
        }
    }
}

TEST(seeds_give_different_programs_and_few_are_lost_or_repaired)
{
    EACH_FAMILY (family) {
        ARENA_SCOPED(arena);
        struct map seen = {.arena = &arena};
        size_t whole = 0;
        for (uint64_t seed = 0; seed < SAMPLE; seed++) {
            ARENA_SCOPED(scratch);
            struct generate_request request = request_for(family, seed);
            struct generated result;
            struct bytes file = file_for(&scratch, &request, &result);
            whole += file.size != 0 && result.repairs == 0;
            map_slot(&seen, BYTES(""), bytes_hash(file, 0));
        }
        if (whole < SAMPLE * 3 / 4 || seen.count < SAMPLE * 3 / 4)
            fail_msg("%s: %zu whole and %zu different", generate_family_name(family), whole, seen.count);
    }
}

static void assert_is_as_reported(struct arena *arena, const struct generate_request *request)
{
    struct generated result;
    if (!generate_program(arena, request, &result))
        return;
    assert_int_equal(references_check(test_framework(), arena, &result.test_case).case_class, result.case_class);
    assert_true(result.case_class != CLASS_MALFORMED || request->may_be_malformed);
    const struct program *program = program_open(arena, request->framework, &result.test_case);
    REQUIRE(program != NULL);
    assert_int_not_equal(program->observations.count, 0);
}

TEST(check_gives_the_reported_class)
{
    EACH_FAMILY (family) {
        for (uint64_t seed = 0; seed < SAMPLE; seed++) {
            ARENA_SCOPED(arena);
            struct generate_request request = request_for(family, seed);
            request.may_be_malformed = seed % 3 == 0;
            assert_is_as_reported(&arena, &request);
        }
    }
}

/* Runs of one byte take the same branch again and again, which random bytes never do. */
TEST(any_bytes_are_safe)
{
    struct rng rng = {1};
    EACH_FAMILY (family) {
        for (unsigned round = 0; round < SAMPLE; round++) {
            ARENA_SCOPED(arena);
            uint8_t choices[4096];
            memset(choices, round % 2 == 0 ? (int)round / 2 : 256 - (int)round / 2 - 1, sizeof choices);
            for (size_t changes = rng_below(&rng, 3) * 20; changes > 0; changes--)
                choices[rng_below(&rng, 300)] = (uint8_t)rng_next(&rng);
            struct generate_request request = request_for(family, round);
            request.choices = (struct bytes){choices, sizeof choices};
            assert_is_as_reported(&arena, &request);
        }
    }
}

TEST(zeros_give_a_small_program)
{
    static const uint8_t zeros[4096];
    ARENA_SCOPED(arena);
    struct generate_request request = request_for(0, 0);
    request.choices = (struct bytes){zeros, sizeof zeros};
    struct generated result;
    REQUIRE(generate_program(&arena, &request, &result));
    assert_int_equal(result.features, 0);
    assert_in_range(references_check(test_framework(), &arena, &result.test_case).rows, 1, 20);
}

static uint64_t all_features(size_t family)
{
    uint64_t all = 0;
    for (size_t index = 0; generate_feature_name(family, index) != NULL; index++)
        all |= (uint64_t)1 << index;
    return all;
}

TEST(every_feature_is_reached)
{
    EACH_FAMILY (family) {
        uint64_t missing = all_features(family);
        for (uint64_t seed = 0; seed < FEATURE_SAMPLE_LIMIT && missing != 0; seed++) {
            ARENA_SCOPED(arena);
            struct generate_request request = request_for(family, seed);
            struct generated result;
            if (generate_program(&arena, &request, &result) && result.repairs == 0)
                missing &= ~result.features;
        }
        if (missing != 0)
            fail_msg("%s never uses %s", generate_family_name(family),
                     generate_feature_name(family, (size_t)__builtin_ctzll(missing)));
    }
}

/* The abilities that show in the rows of the program's own assembly. */
static unsigned abilities_in(struct arena *arena, const struct generated *result)
{
    const struct module *module = module_read(arena, result->test_case.assembly.contents, NULL);
    REQUIRE(module != NULL);
    unsigned found = 0;
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        if (row_value(method, METHOD_DEF_FLAGS) & METHOD_STATIC && row_value(method, METHOD_DEF_FLAGS) & METHOD_VIRTUAL)
            found |= ABILITY_STATIC_VIRTUALS;
    MODULE_EACH (type, module, TABLE_TYPE_REF) {
        found |=
            bytes_are(row_bytes(type, TYPE_REF_NAME), "PreserveBaseOverridesAttribute") ? ABILITY_COVARIANT_RETURNS : 0;
        found |= bytes_are(row_bytes(type, TYPE_REF_NAME), "InlineArrayAttribute") ? ABILITY_INLINE_ARRAYS : 0;
    }
    return found;
}

TEST(a_lacking_ability_is_left_out)
{
    unsigned with = 0, without = 0;
    EACH_FAMILY (family) {
        for (uint64_t seed = 0; seed < (family == 0 ? 4 * SAMPLE : SAMPLE / 2); seed++) {
            ARENA_SCOPED(arena);
            struct generate_request request = request_for(family, seed);
            struct generated result;
            with |= generate_program(&arena, &request, &result) ? abilities_in(&arena, &result) : 0;
            request.lacking = ~0U;
            without |= generate_program(&arena, &request, &result) ? abilities_in(&arena, &result) : 0;
        }
    }
    assert_true(with & ABILITY_STATIC_VIRTUALS && with & ABILITY_COVARIANT_RETURNS);
    assert_int_equal(without, 0);
}

static const struct lookup *resolve_to_core(void *core, UNUSED struct bytes name)
{
    return core;
}

/* The harnesses' core library lacks the longer System.Func types. */
TEST(an_observation_that_cannot_be_had_is_dropped)
{
    struct core_library core = loaded_core();
    struct generate_request request = {
        .framework = {.core = core.lookup, .resolve = resolve_to_core, .context = (void *)core.lookup},
        .family = "dispatch"};
    size_t repaired = 0;
    for (; request.seed < 2 * (uint64_t)SAMPLE; request.seed++) {
        ARENA_SCOPED(arena);
        struct generated result;
        if (!generate_program(&arena, &request, &result) || result.repairs == 0)
            continue;
        repaired++;
        assert_non_null(result.fault);
        const struct program *program = program_open(&arena, request.framework, &result.test_case);
        REQUIRE(program != NULL);
        assert_int_equal(check_with(&arena, program->files.items[0], program->options).case_class, CLASS_VALID);
        const struct module *module = module_read(&arena, result.test_case.assembly.contents, NULL);
        REQUIRE(module != NULL);
        VECTOR_EACH (observation, program->observations)
            assert_false(bytes_equal(module_row(module, observation->method)->body->code, body_throwing(&arena)->code));
    }
    assert_int_not_equal(repaired, 0);
}

TEST(an_unknown_family_gives_nothing)
{
    ARENA_SCOPED(arena);
    struct generate_request request = request_for(0, 0);
    request.family = "none";
    assert_false(generate_program(&arena, &request, &(struct generated){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_and_its_recorded_choices_give_the_same_bytes),
        cmocka_unit_test(seeds_give_different_programs_and_few_are_lost_or_repaired),
        cmocka_unit_test(check_gives_the_reported_class),
        cmocka_unit_test(any_bytes_are_safe),
        cmocka_unit_test(zeros_give_a_small_program),
        cmocka_unit_test(every_feature_is_reached),
        cmocka_unit_test(a_lacking_ability_is_left_out),
        cmocka_unit_test(an_observation_that_cannot_be_had_is_dropped),
        cmocka_unit_test(an_unknown_family_gives_nothing),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
