/* The driver and the packer, over generated programs. tests/e2e/comparison_test.sh runs what they make. */
#include "tests/support/framework.h"
#include "tests/support/unit.h"

#include "corpora/generate/generate.h"
#include "lib/program/driver.h"
#include "lib/program/pack.h"

enum { SAMPLE = 120 };

/* The first that is of the wanted class, from `*seed` on. */
static struct test_case next_program(struct arena *arena, uint64_t *seed, enum case_class wanted)
{
    struct generate_request request = {.framework = references_framework(test_framework())};
    struct generated generated;
    do
        request.seed = (*seed)++;
    while (!generate_program(arena, &request, &generated) || generated.case_class != wanted);
    return generated.test_case;
}

static size_t rows_of(struct arena *arena, const struct test_case *test_case)
{
    return module_total_rows(module_read(arena, test_case->assembly.contents, NULL));
}

TEST(an_entry_point_comes_and_goes_without_a_trace)
{
    for (uint64_t seed = 0; seed < SAMPLE;) {
        ARENA_SCOPED(arena);
        struct test_case bare = next_program(&arena, &seed, CLASS_VALID), whole = driver_add(&arena, &bare);
        struct test_case stripped = driver_remove(&arena, &whole);
        assert_false(driver_is_present(&bare));
        assert_true(driver_is_present(&whole));
        assert_false(driver_is_present(&stripped));
        assert_true(rows_of(&arena, &stripped) <= rows_of(&arena, &bare));
        assert_int_equal(references_check(test_framework(), &arena, &whole).case_class, CLASS_VALID);
    }
}

TEST(an_entry_point_that_was_edited_is_no_driver)
{
    ARENA_SCOPED(arena);
    struct test_case program = next_program(&arena, &(uint64_t){0}, CLASS_VALID);
    program = driver_add(&arena, &program);
    struct module *module = module_read(&arena, program.assembly.contents, NULL);
    module_row(module, module->pe.entry_point)->body = body_throwing(&arena);
    program.assembly.contents = module_write(&arena, module);
    assert_false(driver_is_present(&program));
}

static void assert_pack_keeps(enum case_class case_class)
{
    ARENA_SCOPED(arena);
    VECTOR(struct test_case) programs = {0};
    for (uint64_t seed = 0; seed < SAMPLE;) {
        struct test_case program = next_program(&arena, &seed, case_class);
        if (pack_admits(&program))
            VECTOR_PUSH(&arena, programs, seed % 2 == 0 ? program : driver_add(&arena, &program));
    }
    REQUIRE(programs.count > 1);
    struct test_case pack = pack_programs(&arena, programs.items, programs.count);
    assert_int_equal(references_check(test_framework(), &arena, &pack).case_class, case_class);
}

TEST(a_pack_has_the_class_of_its_programs)
{
    assert_pack_keeps(CLASS_VALID);
    assert_pack_keeps(CLASS_SKEWED);
}

TEST(what_holds_for_a_whole_assembly_keeps_a_program_out)
{
    ARENA_SCOPED(arena);
    struct module *module = module_create(&arena, "case");
    assert_true(pack_admits(&(struct test_case){.assembly = {"case.dll", module_write(&arena, module)}}));
    row_set_bytes(module_add(module, TABLE_METHOD_DEF, token_make(TABLE_TYPE_DEF, 1)), METHOD_DEF_NAME,
                  BYTES(".cctor"));
    assert_false(pack_admits(&(struct test_case){.assembly = {"case.dll", module_write(&arena, module)}}));
    assert_false(pack_admits(&(struct test_case){.assembly = {"case.dll", BYTES("MZ")}}));
}

TEST(names_lead_back_to_their_program)
{
    ARENA_SCOPED(arena);
    const char *text = "[pack]Packed3.A<Packed3.N.B>, pack_Packed41_C, Packed.D, Packed7";
    assert_int_equal(pack_program_named(text), 41);
    assert_int_equal(pack_program_named("Packed.D"), SIZE_MAX);
    assert_string_equal(pack_plain_names(&arena, bytes_of(text)), "[pack]A<N.B>, pack_C, Packed.D, Packed7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_point_comes_and_goes_without_a_trace),
        cmocka_unit_test(an_entry_point_that_was_edited_is_no_driver),
        cmocka_unit_test(a_pack_has_the_class_of_its_programs),
        cmocka_unit_test(what_holds_for_a_whole_assembly_keeps_a_program_out),
        cmocka_unit_test(names_lead_back_to_their_program),
    };
    return cmocka_run_group_tests(tests, test_framework_open, test_framework_close);
}
