#include "minimizer/archive.h"

#include "lib/base/text.h"
#include "lib/metadata/listing.h"
#include "minimizer/issue.h"

#include <archive.h>
#include <archive_entry.h>
#include <jansson.h>

struct member {
    const char *path;
    struct bytes contents;
};

static void write_listing(struct buffer *out, const struct test_case *test_case, size_t index)
{
    struct error error;
    const struct lookup *lookup = lookup_open(out->arena, case_file_at(test_case, index)->contents, &error);
    if (case_file_count(test_case) > 1)
        buffer_format(out, "%s// case/%s\n", index == 0 ? "" : "\n",
                      text_line(out->arena, bytes_of(case_file_path(out->arena, test_case, index))));
    if (lookup != NULL)
        listing_write(out, lookup);
    else if (case_file_is_gone(test_case, index))
        buffer_text(out, "// The assembly is gone at run time.\n");
    else
        buffer_format(out, "// The file cannot be read at offset 0x%zX: %s.\n", error.offset, error.reason);
}

static const char *list_case(struct arena *arena, const struct test_case *test_case)
{
    struct buffer out = {.arena = arena};
    for (size_t index = 0; index < case_file_count(test_case); index++)
        write_listing(&out, test_case, index);
    return buffer_string(&out);
}

/* A release that knows only format 1 would leave the upgrades out, or only compile, and call the failure fixed. */
static int oldest_format(const struct repro *repro)
{
    return repro->test_case.upgrades.count != 0 || repro->outcome.verdict == VERDICT_WRONG_RESULT ? 2 : 1;
}

static json_t *cause_json(const struct deviation_text *cause)
{
    return cause == NULL ? json_null()
                         : json_pack("{ss ss ss sb sb ss?}", "name", cause->name, "summary", cause->summary, "clause",
                                     cause->clause, "specified", cause->specified, "runtime_departs",
                                     cause->runtime_departs, "issue", cause->issue);
}

static json_t *wrong_result_json(const struct wrong_result *wrong)
{
    json_t *engines = json_array();
    for (const char *const *line = wrong->engines; line != NULL && *line != NULL; line++)
        json_array_append_new(engines, json_string(*line));
    return json_pack("{ss? ss? ss? ss so so}", "observation", wrong->observation, "expected", wrong->expected, "actual",
                     wrong->actual, "reference", wrong->reference, "engines", engines, "cause",
                     cause_json(wrong->cause));
}

static struct bytes manifest_text(struct arena *arena, const struct repro *repro)
{
    json_t *knobs = json_object(), *references = json_array();
    json_auto_t *upgrades = json_array();
    for (const char *const *knob = repro->knobs; knob != NULL && *knob != NULL; knob++)
        json_object_setn_new(knobs, *knob, strcspn(*knob, "="), json_string(strchr(*knob, '=') + 1));
    for (size_t index = 1; index < case_file_count(&repro->test_case); index++)
        json_array_append_new(case_file_is_upgrade(&repro->test_case, index) ? upgrades : references,
                              json_string(case_file_at(&repro->test_case, index)->name));
    json_auto_t *manifest = json_pack(
        "{si ss ss so ss ss ss so sf ss so}", "format", oldest_format(repro), "target", target_name(repro->target),
        "version", target_version(repro->target), "knobs", knobs, "verdict", verdict_name(repro->outcome.verdict),
        "signature", repro->outcome.signature, "class", class_name(repro->report.case_class), "runtime_accepts",
        repro->acceptance == ACCEPTANCE_UNKNOWN ? json_null() : json_boolean(repro->acceptance == ACCEPTANCE_YES),
        "failure_rate", repro->failure_rate, "assembly", repro->test_case.assembly.name, "references", references);
    if (oldest_format(repro) >= 2)
        json_object_set(manifest, "upgrades", upgrades);
    if (repro->outcome.verdict == VERDICT_WRONG_RESULT)
        json_object_set_new(manifest, "wrong_result", wrong_result_json(&repro->wrong));
    g_autofree char *text = json_dumps(manifest, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(3));
    return bytes_of(arena_format(arena, "%s\n", text));
}

static la_ssize_t append_output(struct archive *zip UNUSED, void *out, const void *data, size_t size)
{
    buffer_append(out, (struct bytes){data, size});
    return (la_ssize_t)size;
}

/* No owner and no time stamp: libarchive then writes the earliest date that a zip can hold, in any time zone. */
static bool add_member(struct archive *zip, struct member member)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname_utf8(entry, member.path);
    archive_entry_set_size(entry, (la_int64_t)member.contents.size);
    archive_entry_set_mode(entry, AE_IFREG | (g_str_has_suffix(member.path, ".sh") ? 0755 : 0644));
    bool added =
        archive_write_header(zip, entry) == ARCHIVE_OK &&
        archive_write_data(zip, member.contents.data, member.contents.size) == (la_ssize_t)member.contents.size;
    archive_entry_free(entry);
    return added;
}

static bool write_zip(struct buffer *out, const struct member *members, size_t count, GError **error)
{
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_set_options(zip, "zip:hdrcharset=UTF-8");
    archive_write_set_bytes_in_last_block(zip, 1);
    bool written = archive_write_open(zip, out, NULL, append_output, NULL) == ARCHIVE_OK;
    for (size_t index = 0; index < count && written; index++)
        written = add_member(zip, members[index]);
    if (!written || archive_write_close(zip) != ARCHIVE_OK)
        written = kit_fail(error, "cannot pack the archive: %s", archive_error_string(zip));
    archive_write_free(zip);
    return written;
}

bool archive_pack(const struct repro *repro, const char *path, GError **error)
{
    ARENA_SCOPED(arena);
    const struct test_case *test_case = &repro->test_case;
    const char *listing = list_case(&arena, test_case);
    g_autofree char *script = target_repro_script(repro->target, repro->knobs, test_case, &repro->outcome);
    VECTOR(struct member) members = {0};
    VECTOR_PUSH(&arena, members, (struct member){"manifest.json", manifest_text(&arena, repro)});
    VECTOR_PUSH(&arena, members, (struct member){"ISSUE.md", issue_text(&arena, repro, listing)});
    VECTOR_PUSH(&arena, members, (struct member){"repro.sh", bytes_of(script)});
    VECTOR_PUSH(&arena, members, (struct member){"listing.il", bytes_of(listing)});
    VECTOR_PUSH(&arena, members, (struct member){"output.txt", bytes_of(repro->outcome.output)});
    for (size_t index = 0; index < case_file_count(test_case); index++)
        VECTOR_PUSH(&arena, members,
                    (struct member){arena_format(&arena, "case/%s", case_file_path(&arena, test_case, index)),
                                    case_file_at(test_case, index)->contents});
    if (test_case->schedule.size != 0)
        VECTOR_PUSH(&arena, members, (struct member){"case/schedule.bin", test_case->schedule});
    struct buffer zip = {.arena = &arena};
    return write_zip(&zip, members.items, members.count, error) && file_replace(path, buffer_bytes(&zip), error);
}
