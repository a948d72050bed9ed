#include "minimizer/archive.h"

#include "lib/base/buffer.h"
#include "lib/base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <jansson.h>

enum { EXPANSION_LIMIT = 256 << 20, ENTRY_LIMIT = 2 * CASE_REFERENCE_LIMIT + 64, CHUNK = 1 << 16 };

struct contents {
    struct arena *arena;
    struct map indexes; /* by path, from 1 */
    VECTOR(struct bytes) files;
    size_t total;
};

bool archive_is_zip(struct bytes file)
{
    return bytes_equal(bytes_slice(file, 0, 4), BYTES("PK\x03\x04")) ||
           bytes_equal(bytes_slice(file, 0, 4), BYTES("PK\x05\x06"));
}

static bool leaves_the_folder(const char *path)
{
    g_auto(GStrv) parts = g_strsplit_set(path, "/\\", -1);
    return path[0] == '/' || g_strv_contains((const char *const *)parts, "..");
}

/* These return NULL, or why the archive is refused. */

static const char *read_entry(struct archive *zip, struct archive_entry *entry, struct contents *contents)
{
    static const char too_large[] = "it unpacks to more than the limit of 256 MiB";
    const char *path = archive_entry_pathname(entry);
    if (path == NULL || leaves_the_folder(path))
        return "it holds a path that leads out of its folder";
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return NULL;
    if (archive_entry_filetype(entry) != AE_IFREG)
        return "it holds a link or a special file";
    if (strcmp(path, "manifest.json") != 0 && !g_str_has_prefix(path, "case/"))
        return NULL;
    if (archive_entry_size(entry) > EXPANSION_LIMIT)
        return too_large;
    struct buffer data = {.arena = contents->arena};
    uint8_t chunk[CHUNK];
    for (la_ssize_t size; (size = archive_read_data(zip, chunk, sizeof chunk)) != 0;) {
        if (size < 0)
            return "it is damaged or cut off";
        if ((contents->total += (size_t)size) > EXPANSION_LIMIT)
            return too_large;
        buffer_append(&data, (struct bytes){chunk, (size_t)size});
    }
    VECTOR_PUSH(contents->arena, contents->files, buffer_bytes(&data));
    uint64_t *index = map_slot(&contents->indexes, arena_bytes(contents->arena, bytes_of(path)), 0);
    if (*index != 0)
        return "it holds one path twice";
    *index = contents->files.count;
    return NULL;
}

static const char *read_zip(struct bytes file, struct contents *contents)
{
    struct archive *zip = archive_read_new();
    archive_read_support_format_zip_seekable(zip);
    const char *problem = NULL;
    int status = archive_read_open_memory(zip, file.data, file.size);
    struct archive_entry *entry;
    for (size_t count = 0;
         problem == NULL && status == ARCHIVE_OK && (status = archive_read_next_header(zip, &entry)) == ARCHIVE_OK;)
        problem = ++count > ENTRY_LIMIT ? "it holds more files than a repro can" : read_entry(zip, entry, contents);
    archive_read_free(zip);
    return problem != NULL || status == ARCHIVE_EOF ? problem : "it is damaged or cut off";
}

static struct bytes find_file(const struct contents *contents, const char *path)
{
    uint64_t index = map_get(&contents->indexes, bytes_of(path), 0);
    return index - 1 >= contents->files.count ? BYTES_NONE : contents->files.items[index - 1];
}

static const char *take_assembly(const struct contents *contents, const char *folder, const char *name,
                                 struct case_file *file)
{
    if (name == NULL || !case_name_is_safe(bytes_of(name)))
        return "its manifest gives an assembly a name that is not a plain file name";
    *file = (struct case_file){arena_string(contents->arena, bytes_of(name)),
                               find_file(contents, arena_format(contents->arena, "%s/%s", folder, name))};
    return file->contents.data == NULL ? "its manifest names an assembly that it does not hold" : NULL;
}

static const char *take_case(const struct contents *contents, const char *assembly, json_t *references,
                             struct test_case *test_case)
{
    *test_case = (struct test_case){.schedule = find_file(contents, "case/schedule.bin")};
    const char *problem = take_assembly(contents, "case", assembly, &test_case->assembly);
    for (size_t index = 0; index < json_array_size(references) && problem == NULL; index++) {
        struct case_file file = {0};
        problem = take_assembly(contents, "case", json_string_value(json_array_get(references, index)), &file);
        if (problem == NULL && case_has_file(test_case, file.name))
            problem = "its manifest names one assembly twice";
        VECTOR_PUSH(contents->arena, test_case->references, file);
    }
    return problem;
}

static const char *take_upgrades(const struct contents *contents, json_t *upgrades, struct test_case *test_case)
{
    for (size_t index = 0; index < json_array_size(upgrades); index++) {
        struct case_file file = {0};
        const char *problem =
            take_assembly(contents, "case/upgrades", json_string_value(json_array_get(upgrades, index)), &file);
        if (problem != NULL)
            return problem;
        struct test_case taken = {.assembly = test_case->assembly,
                                  .references = {test_case->upgrades.items, test_case->upgrades.count, 0}};
        if (case_has_file(&taken, file.name))
            return "its manifest names one assembly twice";
        VECTOR_PUSH(contents->arena, test_case->upgrades, file);
    }
    return NULL;
}

static const char *take_manifest(const struct contents *contents, struct opened_archive *opened)
{
    struct arena *arena = contents->arena;
    struct bytes text = find_file(contents, "manifest.json");
    if (text.data == NULL)
        return "it is no repro archive: it has no manifest.json";
    json_error_t error;
    json_auto_t *manifest = json_from_text(text, &error);
    if (json_integer_value(json_object_get(manifest, "format")) > ARCHIVE_FORMAT)
        return "it was written by a newer release of aotstress";
    const char *target, *version, *verdict, *signature, *assembly, *name;
    json_t *knobs, *references, *value;
    if (manifest == NULL ||
        json_unpack_ex(manifest, &error, 0, "{si ss ss so ss ss sF ss so}", "format", &opened->format, "target",
                       &target, "version", &version, "knobs", &knobs, "verdict", &verdict, "signature", &signature,
                       "failure_rate", &opened->failure_rate, "assembly", &assembly, "references", &references) != 0)
        return arena_format(arena, "its manifest.json is damaged: %s", error.text);
    if (!verdict_parse(verdict, &opened->expected.verdict) || !json_is_object(knobs) || !json_is_array(references))
        return "its manifest.json is damaged: the verdict, the knobs or the references are not as they must be";
    json_t *upgrades = json_object_get(manifest, "upgrades");
    if (opened->format >= 2 ? !json_is_array(upgrades) : upgrades != NULL)
        return "its manifest.json is damaged: the upgrades do not suit its format";
    if (json_array_size(references) > CASE_REFERENCE_LIMIT || json_array_size(upgrades) > CASE_REFERENCE_LIMIT)
        return "it holds more files than a repro can";
    opened->target = text_line(arena, bytes_of(target));
    opened->version = text_line(arena, bytes_of(version));
    opened->expected.signature = text_line(arena, bytes_of(signature));
    const char **settings = ARENA_ARRAY(arena, const char *, json_object_size(knobs) + 1);
    opened->knobs = settings;
    json_object_foreach (knobs, name, value)
        *settings++ = arena_format(arena, "%s=%s", name, json_is_string(value) ? json_string_value(value) : "");
    const char *problem = take_case(contents, assembly, references, &opened->test_case);
    return problem != NULL ? problem : take_upgrades(contents, upgrades, &opened->test_case);
}

bool archive_open(struct arena *arena, struct bytes file, const char *path, struct opened_archive *opened,
                  GError **error)
{
    struct contents contents = {.arena = arena, .indexes.arena = arena};
    *opened = (struct opened_archive){.expected.output = ""};
    const char *problem = read_zip(file, &contents);
    if (problem == NULL)
        problem = take_manifest(&contents, opened);
    return problem == NULL || kit_fail(error, "%s: %s", path, problem);
}
