/* What the families load, init and skew promise beyond what generate_test holds every family to. */
#include "tests/support/unit.h"

#include "corpora/generate/generate.h"
#include "corpora/generate/skew/split.h"
#include "lib/program/predict.h"
#include "tests/support/framework.h"

enum { SAMPLE = 100, SEARCH_LIMIT = 6000 };

static struct generate_request request_for(const char *family, uint64_t seed)
{
    return (struct generate_request){
        .framework = references_framework(test_framework()), .seed = seed, .family = family};
}

static struct program *open_case(struct arena *arena, struct test_case test_case)
{
    struct program *program = program_open(arena, references_framework(test_framework()), &test_case);
    REQUIRE(program != NULL);
    return program;
}

static struct answers predict(struct arena *arena, struct test_case test_case)
{
    return program_predict(open_case(arena, test_case), NULL);
}

static struct answers predict_before_upgrades(struct arena *arena, struct test_case test_case)
{
    test_case.upgrades.count = 0;
    return predict(arena, test_case);
}

static bool same_answers(struct answers left, struct answers right)
{
    assert_int_equal(left.count, right.count);
    for (size_t index = 0; index < left.count; index++)
        if (answers_differ(&left.items[index], &right.items[index]))
            return false;
    return true;
}

static size_t skew_index(void)
{
    size_t family = 0;
    while (strcmp(generate_family_name(family), "skew") != 0)
        family++;
    return family;
}

/* `names` ends with NULL. */
static uint64_t skew_features(const char *const *names)
{
    uint64_t features = 0;
    for (; *names != NULL; names++) {
        size_t index = 0;
        while (strcmp(generate_feature_name(skew_index(), index), *names) != 0)
            index++;
        features |= (uint64_t)1 << index;
    }
    return features;
}

#define SKEW_FEATURES(...) skew_features((const char *const[]){__VA_ARGS__, NULL})

TEST(the_model_tells_every_answer)
{
    static const char *const families[] = {"load", "init", "skew"};
    for (uint64_t seed = 0; seed < COUNT_OF(families) * SAMPLE; seed++) {
        ARENA_SCOPED(arena);
        struct generate_request request = request_for(families[seed % COUNT_OF(families)], seed);
        struct generated result;
        if (!generate_program(&arena, &request, &result))
            continue;
        struct answers answers = predict(&arena, result.test_case);
        VECTOR_EACH (answer, answers)
            if (answer->kind == ANSWER_NONE)
                fail_msg("%s %d: %s", request.family, (int)seed, answer->text);
    }
}

static struct case_file extract(const struct split *split, enum home home)
{
    struct module *module = split_tidy(split_extract(split, home));
    return (struct case_file){arena_format(module->arena, "%s.dll", split->names[home]),
                              module_write(module->arena, module)};
}

static struct bytes identity_of(struct arena *arena, struct case_file file)
{
    const struct module *module = module_read(arena, file.contents, NULL);
    REQUIRE(module != NULL);
    return row_bytes(module_row(module, token_make(TABLE_MODULE, 1)), MODULE_MVID);
}

TEST(splitting_keeps_a_program_valid_and_its_answers_the_same)
{
    for (uint64_t seed = 0; seed < SAMPLE / 2; seed++) {
        ARENA_SCOPED(arena);
        struct generate_request request = request_for("init", seed);
        struct generated result;
        REQUIRE(generate_program(&arena, &request, &result));
        struct module *whole = module_read(&arena, result.test_case.assembly.contents, NULL);
        REQUIRE(whole != NULL);
        struct split split;
        split_start(&split, whole, module_row(whole, token_make(TABLE_TYPE_DEF, 2)), seed % 2 == 0);
        MODULE_EACH (type, whole, TABLE_TYPE_DEF)
            if (token_row(type->id) > 2)
                split_move(&split, type, token_row(type->id) == 3 ? HOME_OTHER : HOME_LIBRARY);
        struct test_case parts = {.assembly = extract(&split, HOME_PROGRAM)};
        VECTOR_PUSH(&arena, parts.references, extract(&split, HOME_LIBRARY));
        VECTOR_PUSH(&arena, parts.references, extract(&split, HOME_OTHER));

        const struct lookup *const *files = open_case(&arena, parts)->files.items;
        assert_int_equal(image_count(&files[0]->image, TABLE_TYPE_DEF), 2);
        assert_false(bytes_equal(identity_of(&arena, parts.references.items[0]),
                                 identity_of(&arena, parts.references.items[1])));
        assert_int_equal(references_check(test_framework(), &arena, &parts).case_class, CLASS_VALID);
        assert_true(same_answers(predict(&arena, parts), predict(&arena, result.test_case)));
    }
}

/* Each of these must, as the only change, alter an answer of some program. The harmless ones never may. */
TEST(upgrades_show_in_the_answers_unless_they_are_harmless)
{
    uint64_t unseen = SKEW_FEATURES("method-gone", "field-gone", "type-gone", "assembly-gone", "body-changed",
                                    "override-added", "override-removed", "static-constructor-added", "sealed-changed",
                                    "abstract-changed", "base-removed", "constraint-added", "field-retyped");
    uint64_t harmless = SKEW_FEATURES("type-forwarded", "forwarder-chain", "two-libraries", "static-field-added");
    size_t harmless_count = 0;
    for (uint64_t seed = 0; seed < SEARCH_LIMIT && (unseen != 0 || harmless_count < 10); seed++) {
        ARENA_SCOPED(arena);
        struct generate_request request = request_for("skew", seed);
        struct generated result;
        if (!generate_program(&arena, &request, &result) || result.test_case.upgrades.count == 0)
            continue;
        uint64_t changes = result.features & ~harmless;
        bool same = same_answers(predict_before_upgrades(&arena, result.test_case), predict(&arena, result.test_case));
        if (changes == 0) {
            assert_true(same && result.case_class == CLASS_VALID);
            harmless_count++;
        } else if (!same && (changes & (changes - 1)) == 0) {
            unseen &= ~changes;
        }
    }
    if (unseen != 0)
        fail_msg("%s never shows", generate_feature_name(skew_index(), (size_t)__builtin_ctzll(unseen)));
    assert_true(harmless_count >= 10);
}

TEST(a_compiler_that_lacks_breaking_upgrades_sees_them)
{
    uint64_t breaking = SKEW_FEATURES("base-removed", "interface-removed", "variance-changed", "abstract-changed",
                                      "kind-changed", "enum-retyped");
    size_t seen = 0, unseen = 0;
    for (uint64_t seed = 0; seed < 2 * (uint64_t)SAMPLE; seed++) {
        ARENA_SCOPED(arena);
        struct generate_request request = request_for("skew", seed);
        request.lacking = seed % 2 == 0 ? ABILITY_BREAKING_UPGRADES : 0;
        struct generated result;
        if (!generate_program(&arena, &request, &result) || !(result.features & breaking))
            continue;
        assert_true(request.lacking == 0 || result.test_case.upgrades.count == 0);
        seen += request.lacking != 0;
        unseen += result.test_case.upgrades.count != 0;
    }
    assert_true(seen != 0 && unseen != 0);
}

static uint64_t broken_rules(struct program *program)
{
    uint64_t rules = 0;
    for (enum table table = TABLE_TYPE_DEF; table <= TABLE_TYPE_SPEC; table += TABLE_TYPE_SPEC - TABLE_TYPE_DEF) {
        IMAGE_EACH (row, &program->assembly->lookup->image, table) {
            const struct load_failure *failure =
                type_load(&program->thread,
                          type_from_token(&program->thread, program->assembly, row, (struct generic_context){0}));
            rules |= failure == NULL ? 0 : (uint64_t)1 << failure->rule;
        }
    }
    return rules;
}

TEST(malformed_programs_break_the_rules_of_loading)
{
    /* Those of members and forwarders are the skew family's; the rest take a damaged file or a spent budget. */
    static const enum load_rule spared[] = {LOAD_MISSING_METHOD, LOAD_MISSING_FIELD, LOAD_FORWARDER_LOOP,
                                            LOAD_BAD_TOKEN,      LOAD_BAD_SIGNATURE, LOAD_MISSING_CORE_TYPE,
                                            LOAD_NESTING_LOOP,   LOAD_TOO_DEEP,      LOAD_OUT_OF_WORK};
    uint64_t unbroken = ((uint64_t)1 << LOAD_RULE_COUNT) - 1;
    for (size_t index = 0; index < COUNT_OF(spared); index++)
        unbroken &= ~((uint64_t)1 << spared[index]);
    for (uint64_t seed = 0; seed < SEARCH_LIMIT && unbroken != 0; seed++) {
        ARENA_SCOPED(arena);
        struct generate_request request = request_for("load", seed);
        request.may_be_malformed = true;
        struct generated result;
        if (generate_program(&arena, &request, &result))
            unbroken &= ~broken_rules(open_case(&arena, result.test_case));
    }
    if (unbroken != 0)
        fail_msg("nothing breaks %s", load_rules[__builtin_ctzll(unbroken)].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_tells_every_answer),
        cmocka_unit_test(splitting_keeps_a_program_valid_and_its_answers_the_same),
        cmocka_unit_test(upgrades_show_in_the_answers_unless_they_are_harmless),
        cmocka_unit_test(a_compiler_that_lacks_breaking_upgrades_sees_them),
        cmocka_unit_test(malformed_programs_break_the_rules_of_loading),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
