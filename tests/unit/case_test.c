#include "tests/support/unit.h"

#include "lib/case/finding.h"

/* Format 1, as stored corpora hold it. */
#define STORED_CASE                                                                                                    \
    BYTES("MZ-main"                                                                                                    \
          "\x01\x07Lib.DLL\0\0\0\0"                                                                                    \
          "\x02\x05r.dll\x03\0\0\0ref"                                                                                 \
          "\x03\x00\x02\0\0\0\x07\x09"                                                                                 \
          "\x23\0\0\0\x01\0\0\0AOTSCASE")

TEST(a_stored_case_of_format_1_opens_and_is_written_the_same)
{
    ARENA_SCOPED(arena);
    struct test_case test_case;
    assert_true(case_decode(&arena, STORED_CASE, &test_case, NULL));
    assert_string_equal(test_case.assembly.name, "Lib.DLL");
    assert_same_bytes(test_case.assembly.contents, BYTES("MZ-main"));
    REQUIRE(test_case.references.count == 1);
    assert_string_equal(test_case.references.items[0].name, "r.dll");
    assert_same_bytes(test_case.references.items[0].contents, BYTES("ref"));
    assert_same_bytes(test_case.schedule, BYTES("\x07\x09"));
    assert_same_bytes(case_encode(&arena, &test_case), STORED_CASE);
}

/* Format 2: one reference is replaced, one is gone and one is new. */
#define STORED_UPGRADE                                                                                                 \
    BYTES("MZ-main"                                                                                                    \
          "\x02\x05r.dll\x03\0\0\0old"                                                                                 \
          "\x02\x05g.dll\x01\0\0\0g"                                                                                   \
          "\x04\x05R.dll\x03\0\0\0new"                                                                                 \
          "\x04\x05g.dll\0\0\0\0"                                                                                      \
          "\x04\x05n.dll\x01\0\0\0n"                                                                                   \
          "\x3F\0\0\0\x02\0\0\0AOTSCASE")

TEST(a_stored_case_of_format_2_opens_and_is_upgraded_at_run_time)
{
    ARENA_SCOPED(arena);
    struct test_case test_case;
    assert_true(case_decode(&arena, STORED_UPGRADE, &test_case, NULL));
    struct test_case copy = case_copy(&arena, &test_case), running = case_at_run_time(&arena, &test_case);
    assert_same_bytes(case_encode(&arena, &copy), STORED_UPGRADE);
    REQUIRE(running.references.count == 2 && running.upgrades.count == 0);
    assert_same_bytes(running.references.items[0].contents, BYTES("new"));
    assert_string_equal(running.references.items[1].name, "n.dll");
}

TEST(a_plain_file_is_a_case_and_stays_plain)
{
    ARENA_SCOPED(arena);
    struct test_case test_case;
    assert_true(case_decode(&arena, BYTES("MZ and then some more bytes"), &test_case, NULL));
    assert_same_bytes(case_encode(&arena, &test_case), BYTES("MZ and then some more bytes"));
}

TEST(no_damage_to_a_footer_yields_an_unsafe_name)
{
    size_t refused = 0;
    for (size_t at = 0; at < STORED_CASE.size; at++) {
        for (unsigned value = 0; value < 256; value++) {
            ARENA_SCOPED(arena);
            uint8_t *copy = arena_copy(&arena, STORED_CASE.data, STORED_CASE.size);
            copy[at] = (uint8_t)value;
            struct test_case test_case;
            struct error error;
            if (!case_decode(&arena, (struct bytes){copy, STORED_CASE.size}, &test_case, &error)) {
                assert_non_null(strstr(error.reason, "newer release"));
                refused++;
            }
            assert_true(case_name_is_safe(bytes_of(test_case.assembly.name)));
            VECTOR_EACH (reference, test_case.references)
                assert_true(case_name_is_safe(bytes_of(reference->name)));
        }
    }
    assert_int_not_equal(refused, 0);
}

TEST(names_that_a_shell_or_a_compiler_would_read_as_more_are_unsafe)
{
    static const char *const unsafe[] = {"../a.dll", "a/b.dll", "-r.dll", "@a.dll",  ".dll",
                                         "*.dll",    "a\n.dll", "a.so",   "\xFF.dll"};
    for (size_t index = 0; index < COUNT_OF(unsafe); index++)
        assert_false(case_name_is_safe(bytes_of(unsafe[index])));
    assert_true(case_name_is_safe(BYTES("Caf\xC3\xA9 au lait.DLL")));
}

/* Campaign folders hold ids, so they may never change. */
TEST(an_id_follows_from_target_verdict_and_signature)
{
    ARENA_SCOPED(arena);
    assert_string_equal(finding_id(&arena, "ilc", VERDICT_CRASH, "boom"), "ilc-f2359f2f0e30");
    assert_string_not_equal(finding_id(&arena, "ilc", VERDICT_HANG, "boom"),
                            finding_id(&arena, "ilc", VERDICT_CRASH, "boom"));
    assert_null(strchr(finding_id(&arena, "../x", VERDICT_CRASH, ""), '/'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_case_of_format_1_opens_and_is_written_the_same),
        cmocka_unit_test(a_stored_case_of_format_2_opens_and_is_upgraded_at_run_time),
        cmocka_unit_test(a_plain_file_is_a_case_and_stays_plain),
        cmocka_unit_test(no_damage_to_a_footer_yields_an_unsafe_name),
        cmocka_unit_test(names_that_a_shell_or_a_compiler_would_read_as_more_are_unsafe),
        cmocka_unit_test(an_id_follows_from_target_verdict_and_signature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
