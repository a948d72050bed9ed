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

static void list_file(struct buffer *out, const struct case_file *file, bool named)
{
    struct error error;
    const struct lookup *lookup = lookup_open(out->arena, file->contents, &error);
    if (named)
        buffer_format(out, "%s// case/%s\n", out->size == 0 ? "" : "\n", text_line(out->arena, bytes_of(file->name)));
    if (lookup != NULL)
        listing_write(out, lookup);
    else
        buffer_format(out, "// The file cannot be read at offset 0x%zX: %s.\n", error.offset, error.reason);
}

static const char *list_case(struct arena *arena, const struct test_case *test_case)
{
    struct buffer out = {.arena = arena};
    list_file(&out, &test_case->assembly, test_case->references.count != 0);
    VECTOR_EACH (reference, test_case->references)
        list_file(&out, reference, true);
    return buffer_string(&out);
}

static struct bytes manifest_text(struct arena *arena, const struct repro *repro)
{
    json_t *knobs = json_object(), *references = json_array();
    for (const char *const *knob = repro->knobs; knob != NULL && *knob != NULL; knob++)
        json_object_setn_new(knobs, *knob, strcspn(*knob, "="), json_string(strchr(*knob, '=') + 1));
    VECTOR_EACH (reference, repro->test_case.references)
        json_array_append_new(references, json_string(reference->name));
    json_auto_t *manifest = json_pack(
        "{si ss ss so ss ss ss so sf ss so}", "format", ARCHIVE_FORMAT, "target", target_name(repro->target), "version",
        target_version(repro->target), "knobs", knobs, "verdict", verdict_name(repro->outcome.verdict), "signature",
        repro->outcome.signature, "class", class_name(repro->report.case_class), "runtime_accepts",
        repro->acceptance == ACCEPTANCE_UNKNOWN ? json_null() : json_boolean(repro->acceptance == ACCEPTANCE_YES),
        "failure_rate", repro->failure_rate, "assembly", repro->test_case.assembly.name, "references", references);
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
    VECTOR_PUSH(
        &arena, members,
        (struct member){arena_format(&arena, "case/%s", test_case->assembly.name), test_case->assembly.contents});
    VECTOR_EACH (reference, test_case->references)
        VECTOR_PUSH(&arena, members,
                    (struct member){arena_format(&arena, "case/%s", reference->name), reference->contents});
    if (test_case->schedule.size != 0)
        VECTOR_PUSH(&arena, members, (struct member){"case/schedule.bin", test_case->schedule});
    struct buffer zip = {.arena = &arena};
    return write_zip(&zip, members.items, members.count, error) && file_replace(path, buffer_bytes(&zip), error);
}
