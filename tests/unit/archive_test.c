#include "tests/support/unit.h"

#include "minimizer/archive.h"
#include "minimizer/issue.h"

#include <archive.h>
#include <archive_entry.h>

#define MANIFEST(format, assembly)                                                                                     \
    "{\"format\":" format ",\"target\":\"ilc\",\"version\":\"10.0.0\",\"knobs\":{\"mode\":\"multifile\"},"             \
    "\"verdict\":\"crash\",\"signature\":\"boom\\u001b\",\"failure_rate\":1,\"assembly\":\"" assembly                  \
    "\",\"references\":[]}"

#define UPGRADING(format, upgrades) MANIFEST(format ",\"upgrades\":" upgrades, "a.dll")

enum { ZIP_LIMIT = 1 << 20 };

struct entry {
    const char *path, *text; /* a link where the text is NULL */
    size_t megabytes;        /* of zeros after the text */
};

static struct bytes zip_of(struct arena *arena, const struct entry *entries)
{
    uint8_t *data = arena_allocate(arena, ZIP_LIMIT), *zeros = arena_allocate(arena, 1 << 20);
    size_t size;
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_open_memory(zip, data, ZIP_LIMIT, &size);
    for (; entries->path != NULL; entries++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, entries->path);
        archive_entry_set_mode(entry, entries->text == NULL ? AE_IFLNK : AE_IFREG);
        archive_entry_set_symlink(entry, entries->text == NULL ? "elsewhere" : NULL);
        assert_int_equal(archive_write_header(zip, entry), ARCHIVE_OK);
        if (entries->text != NULL)
            archive_write_data(zip, entries->text, strlen(entries->text));
        for (size_t count = 0; count < entries->megabytes; count++)
            archive_write_data(zip, zeros, 1 << 20);
        archive_entry_free(entry);
    }
    archive_write_free(zip);
    return (struct bytes){data, size};
}

static void assert_refused(struct bytes zip, const char *reason)
{
    ARENA_SCOPED(arena);
    struct opened_archive opened;
    g_autoptr(GError) error = NULL;
    assert_false(archive_open(&arena, zip, "a.zip", &opened, &error));
    REQUIRE(error != NULL);
    if (strstr(error->message, reason) == NULL)
        fail_msg("%s", error->message);
}

TEST(a_manifest_with_a_byte_order_mark_opens_and_its_text_is_harmless)
{
    ARENA_SCOPED(arena);
    struct opened_archive opened;
    struct bytes zip = zip_of(
        &arena, (struct entry[]){
                    {"case/a.dll", "MZ", 0}, {"manifest.json", "\xEF\xBB\xBF" MANIFEST("1", "a.dll") "\r\n", 0}, {0}});
    assert_true(archive_open(&arena, zip, "a.zip", &opened, NULL));
    assert_string_equal(opened.knobs[0], "mode=multifile");
    assert_string_equal(opened.expected.signature, "boom\\x1B");
    assert_same_bytes(opened.test_case.assembly.contents, BYTES("MZ"));
    assert_refused(bytes_slice(zip, 0, 100), "damaged");
}

TEST(a_bad_archive_is_refused_with_its_reason)
{
    ARENA_SCOPED(arena);
    const struct entry good = {"manifest.json", MANIFEST("1", "a.dll"), 0}, assembly = {"case/a.dll", "MZ", 0};
    const struct {
        struct entry entries[4];
        const char *reason;
    } archives[] = {
        {{good, {"case/../../a.dll", "MZ", 0}}, "leads out"},
        {{good, {"/a.dll", "MZ", 0}}, "leads out"},
        {{good, {"case/a.dll", NULL, 0}}, "link"},
        {{good, {"case/a.dll", "MZ", 257}}, "256 MiB"},
        {{good, {"case/a.dll", "MZ", 0}, {"case/a.dll", "MZ", 0}}, "twice"},
        {{good}, "does not hold"},
        {{{"manifest.json", MANIFEST("1", "-o.dll"), 0}, {"case/-o.dll", "MZ", 0}}, "plain file name"},
        {{{"manifest.json", MANIFEST("3", "a.dll"), 0}}, "newer release"},
        {{{"manifest.json", MANIFEST("2", "a.dll"), 0}}, "do not suit its format"},
        {{{"manifest.json", UPGRADING("1", "[]"), 0}}, "do not suit its format"},
        {{{"manifest.json", UPGRADING("2", "[\"b.dll\"]"), 0}, assembly, {"case/b.dll", "MZ", 0}}, "does not hold"},
        {{{"manifest.json", UPGRADING("2", "[\"../a.dll\"]"), 0}, assembly}, "plain file name"},
        {{{"manifest.json", UPGRADING("2", "[\"A.dll\"]"), 0}, assembly, {"case/upgrades/A.dll", "", 0}}, "twice"},
        {{{"manifest.json", UPGRADING("2", "[\"b.dll\",\"b.dll\"]"), 0}, assembly, {"case/upgrades/b.dll", "", 0}},
         "twice"},
        {{{"manifest.json", "{", 0}}, "damaged"},
        {{{"readme.txt", "hello", 0}}, "no manifest"},
    };
    for (size_t index = 0; index < COUNT_OF(archives); index++)
        assert_refused(zip_of(&arena, archives[index].entries), archives[index].reason);
}

TEST(output_cannot_leave_its_block_in_the_issue_text)
{
    ARENA_SCOPED(arena);
    struct catalog *catalog = catalog_open(NULL);
    struct repro repro = {
        .target = catalog_find(catalog, "crossgen2", NULL),
        .test_case.assembly = {CASE_DEFAULT_NAME, BYTES("")},
        .outcome = {VERDICT_CRASH, "boom", "a\n````\n# Heading", 0},
    };
    const char *text = arena_string(&arena, issue_text(&arena, &repro, ""));
    assert_non_null(strstr(text, "\n`````text\na\n````\n# Heading\n`````\n"));
    catalog_close(catalog);
}

/* Packs a repro, and opens it again. Returns its format. */
static int pack_and_open(struct arena *arena, const struct repro *repro, struct opened_archive *opened)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const char *path = arena_format(arena, "%s/a.zip", folder);
    assert_true(archive_pack(repro, path, NULL));
    g_autoptr(GBytes) file = file_map(path, NULL);
    assert_true(archive_open(arena, bytes_of_gbytes(file), path, opened, NULL));
    assert_int_equal(remove(path) | remove(folder), 0);
    return opened->format;
}

TEST(only_what_an_older_release_would_misread_is_format_2)
{
    ARENA_SCOPED(arena);
    struct catalog *catalog = catalog_open(NULL);
    struct opened_archive opened;
    struct repro repro = {
        .target = catalog_find(catalog, "crossgen2", NULL),
        .test_case.assembly = {CASE_DEFAULT_NAME, BYTES("MZ")},
        .outcome = {VERDICT_WRONG_RESULT, "boom", "", 0},
        .wrong.reference = "CoreCLR",
    };
    VECTOR_PUSH(&arena, repro.test_case.references, (struct case_file){"a.dll", BYTES("old")});
    VECTOR_PUSH(&arena, repro.test_case.references, (struct case_file){"b.dll", BYTES("old")});
    assert_int_equal(pack_and_open(&arena, &repro, &opened), 2);
    repro.outcome.verdict = VERDICT_CRASH;
    assert_int_equal(pack_and_open(&arena, &repro, &opened), 1);
    VECTOR_PUSH(&arena, repro.test_case.upgrades, (struct case_file){"a.dll", BYTES("new")});
    VECTOR_PUSH(&arena, repro.test_case.upgrades, (struct case_file){"b.dll", BYTES("")});
    assert_int_equal(pack_and_open(&arena, &repro, &opened), 2);
    assert_same_bytes(case_encode(&arena, &opened.test_case), case_encode(&arena, &repro.test_case));
    catalog_close(catalog);
}

TEST(the_first_ten_lines_of_the_issue_text_tell_a_wrong_result)
{
    ARENA_SCOPED(arena);
    struct catalog *catalog = catalog_open(NULL);
    const struct deviation_text cause = {"a-cause", "it errs", "II.12.2", .specified = true,
                                         .issue = "dotnet/runtime#1"};
    struct repro repro = {
        .target = catalog_find(catalog, "crossgen2", NULL),
        .test_case.assembly = {CASE_DEFAULT_NAME, BYTES("")},
        .outcome = {VERDICT_WRONG_RESULT, "call: the wrong class method", "", 0},
        .wrong = {"call_0", "1001 (A::M)", "1002 (```::M)", "CoreCLR", (const char *[]){"ilc: 1001", NULL},
                  .cause = &cause},
    };
    const char *text = arena_string(&arena, issue_text(&arena, &repro, ""));
    g_auto(GStrv) lines = g_strsplit(text, "\n", 11);
    const char *start = arena_string(&arena, bytes_slice(bytes_of(text), 0, strlen(text) - strlen(lines[10])));
    const char *const parts[] = {"call_0",          "on CoreCLR", "````text\nexpected: 1001 (A::M)\nactual:   1002",
                                 "it errs",         "II.12.2",    "specification decides",
                                 "dotnet/runtime#1"};
    for (size_t index = 0; index < COUNT_OF(parts); index++)
        if (strstr(start, parts[index]) == NULL)
            fail_msg("%s is not in:\n%s", parts[index], start);
    assert_non_null(strstr(text, "\nilc: 1001\n"));
    catalog_close(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_with_a_byte_order_mark_opens_and_its_text_is_harmless),
        cmocka_unit_test(a_bad_archive_is_refused_with_its_reason),
        cmocka_unit_test(output_cannot_leave_its_block_in_the_issue_text),
        cmocka_unit_test(only_what_an_older_release_would_misread_is_format_2),
        cmocka_unit_test(the_first_ten_lines_of_the_issue_text_tell_a_wrong_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
