#include "tests/support/framework.h"
#include "tests/support/unit.h"

#include "campaign/sighting.h"
#include "corpora/generate/generate.h"

static struct answers one_value(struct arena *arena, int32_t value)
{
    struct answer *answer = ARENA_NEW(arena, struct answer);
    *answer = (struct answer){ANSWER_VALUE, value, NULL};
    return (struct answers){answer, 1};
}

TEST(where_only_the_jit_of_mono_differs_the_compiler_is_not_blamed)
{
    ARENA_SCOPED(arena);
    struct catalog *catalog = catalog_open(NULL);
    struct subject subject = {.target = catalog_find(catalog, "mono-aot", NULL), .references = test_framework()};
    struct generate_request request = {.framework = references_framework(test_framework()), .seed = 1};
    struct generated generated;
    REQUIRE(generate_program(&arena, &request, &generated));
    struct trial trial = {.test_case = generated.test_case,
                          .predicted = one_value(&arena, 1),
                          .expected = one_value(&arena, 2),
                          .actual = one_value(&arena, 1),
                          .compiled = (bool[]){true}};
    assert_int_equal(sightings_of(&arena, &subject, 0, &trial).count, 0);
    trial.actual = one_value(&arena, 3);
    assert_int_equal(sightings_of(&arena, &subject, 0, &trial).count, 1);
    catalog_close(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(where_only_the_jit_of_mono_differs_the_compiler_is_not_blamed),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
