#include "reports/store.h"

#include "lib/base/map.h"
#include "reports/report_json.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

struct store {
    char *folder;
    int lock_file;
    GMutex mutex;
    struct arena arena;
    struct report report;
    struct map indexes; /* by id, from 1 */
    bool has_news;
};

char *store_path(const struct store *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *relative = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_build_filename(store->folder, relative, NULL);
}

static struct finding *find(const struct store *store, const char *id)
{
    uint64_t index = map_get(&store->indexes, bytes_of(id), 0);
    return index == 0 ? NULL : &store->report.findings.items[index - 1];
}

static bool claim_folder(struct store *store, GError **error)
{
    if (!folder_create(store->folder, error))
        return false;
    store->lock_file = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock_file >= 0 && flock(store->lock_file, LOCK_EX | LOCK_NB) == 0)
        return true;
    return kit_fail(error, "%s: %s", store->folder,
                    errno == EWOULDBLOCK ? "another campaign is using this folder" : g_strerror(errno));
}

/* What is left of a first report.json that was never finished does not count. */
static bool is_vacant(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
        if (!g_str_has_prefix(name, "report.json.") && strcmp(name, "lost+found") != 0)
            return false;
    return true;
}

static bool load(struct store *store, GError **error)
{
    g_autofree char *path = store_path(store, "report.json");
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (!is_vacant(store->folder))
            return kit_fail(error, "%s: it holds other files and is no campaign folder; name a new or empty one",
                            store->folder);
        return store_save(store, error);
    }
    if (!report_read(&store->arena, path, &store->report, error))
        return false;
    for (size_t index = 0; index < store->report.findings.count; index++) {
        struct finding *finding = &store->report.findings.items[index];
        g_autofree char *archive = store_path(store, ARCHIVE_PATH, finding->id);
        finding->archived &= g_file_test(archive, G_FILE_TEST_IS_REGULAR) != 0;
        *map_slot(&store->indexes, bytes_of(finding->id), 0) = index + 1;
    }
    return true;
}

struct store *store_open(const char *folder, GError **error)
{
    static const char *const parts[] = {"findings", "archives", "corpus"};
    struct store *store = g_new0(struct store, 1);
    *store = (struct store){.folder = g_strdup(folder), .lock_file = -1, .indexes.arena = &store->arena};
    g_mutex_init(&store->mutex);
    bool opened = claim_folder(store, error) && load(store, error);
    for (size_t index = 0; index < COUNT_OF(parts) && opened; index++) {
        g_autofree char *path = store_path(store, "%s", parts[index]);
        opened = folder_create(path, error);
    }
    if (opened)
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (store->lock_file >= 0)
        close(store->lock_file);
    g_mutex_clear(&store->mutex);
    arena_release(&store->arena);
    g_free(store->folder);
    g_free(store);
}

static const char *keep(struct store *store, const char *text)
{
    return arena_string(&store->arena, bytes_of(text));
}

void store_count_runs(struct store *store, const char *target, uint64_t runs)
{
    LOCKED(&store->mutex);
    VECTOR_EACH (tally, store->report.runs) {
        if (strcmp(tally->target, target) == 0) {
            tally->runs += runs;
            return;
        }
    }
    VECTOR_PUSH(&store->arena, store->report.runs, (struct run_tally){keep(store, target), runs});
}

bool store_has(struct store *store, const char *id)
{
    LOCKED(&store->mutex);
    return find(store, id) != NULL;
}

bool store_get(struct store *store, const char *id, struct finding *finding)
{
    LOCKED(&store->mutex);
    const struct finding *known = find(store, id);
    if (known != NULL)
        *finding = *known;
    return known != NULL;
}

bool store_sight(struct store *store, const char *id, struct finding *finding)
{
    LOCKED(&store->mutex);
    struct finding *known = find(store, id);
    if (known == NULL)
        return false;
    known->sightings++;
    *finding = *known;
    return true;
}

static bool write_case(const struct store *store, const char *part, const char *id, const struct test_case *test_case,
                       GError **error)
{
    ARENA_SCOPED(scratch);
    g_autofree char *path = store_path(store, "%s/%s.case", part, id);
    return file_replace(path, case_encode(&scratch, test_case), error);
}

static const char *const *keep_knobs(struct store *store, const char *const *knobs)
{
    if (knobs == NULL)
        return NULL;
    const char **kept = ARENA_ARRAY(&store->arena, const char *, g_strv_length((char **)knobs) + 1);
    for (size_t index = 0; knobs[index] != NULL; index++)
        kept[index] = keep(store, knobs[index]);
    return kept;
}

/* Takes over what belongs to the stored case. */
static void describe_case(struct store *store, struct finding *finding, const struct finding *source, bool archived)
{
    finding->version = keep(store, source->version);
    finding->signature = keep(store, source->signature);
    finding->knobs = keep_knobs(store, source->knobs);
    finding->run_seconds = source->run_seconds;
    finding->standing = source->standing;
    finding->standing.cause = keep(store, source->standing.cause);
    finding->archived = archived;
    store->has_news = true;
}

bool store_offer(struct store *store, const struct finding *finding, const struct test_case *test_case, GError **error)
{
    LOCKED(&store->mutex);
    struct finding *known = find(store, finding->id);
    if (known != NULL && standing_rank(&finding->standing) >= standing_rank(&known->standing))
        return true;
    if (!write_case(store, "findings", finding->id, test_case, error))
        return false;
    if (known == NULL) {
        struct finding fresh = {
            .id = keep(store, finding->id),
            .target = keep(store, finding->target),
            .verdict = finding->verdict,
            .sightings = 1,
            .is_new = true,
        };
        VECTOR_PUSH(&store->arena, store->report.findings, fresh);
        *map_slot(&store->indexes, bytes_of(fresh.id), 0) = store->report.findings.count;
        known = &store->report.findings.items[store->report.findings.count - 1];
    }
    describe_case(store, known, finding, false);
    return true;
}

GBytes *store_load_case(const struct store *store, struct arena *arena, const char *id, struct test_case *test_case,
                        GError **error)
{
    g_autofree char *path = store_path(store, "findings/%s.case", id);
    return file_map_case(arena, path, test_case, error);
}

bool store_update(struct store *store, const struct finding *before, const struct finding *after,
                  const struct test_case *test_case, bool archived, GError **error)
{
    LOCKED(&store->mutex);
    struct finding *known = find(store, before->id);
    enum rank current = standing_rank(&known->standing);
    if (current < standing_rank(&before->standing) && current < standing_rank(&after->standing))
        return true;
    if (!write_case(store, "findings", before->id, test_case, error))
        return false;
    describe_case(store, known, after, archived);
    return true;
}

bool store_set_aside(struct store *store, const char *id, const struct test_case *test_case, GError **error)
{
    g_autofree char *folder = store_path(store, "unconfirmed");
    return folder_create(folder, error) && write_case(store, "unconfirmed", id, test_case, error);
}

static GArray *sorted_findings(const struct store *store)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    g_array_append_vals(findings, store->report.findings.items, (guint)store->report.findings.count);
    g_array_sort(findings, finding_compare);
    return findings;
}

static bool save(struct store *store, GError **error)
{
    g_autofree char *path = store_path(store, "report.json");
    g_autoptr(GArray) findings = sorted_findings(store);
    struct report sorted = store->report;
    sorted.findings.items = (struct finding *)findings->data;
    store->has_news = false;
    return report_write(&sorted, path, error);
}

bool store_withdraw(struct store *store, const char *id, GError **error)
{
    ARENA_SCOPED(scratch);
    LOCKED(&store->mutex);
    struct finding *known = find(store, id);
    if (known == NULL || known->archived)
        return true;
    struct test_case test_case;
    g_autoptr(GBytes) file = store_load_case(store, &scratch, id, &test_case, error);
    if (file == NULL || !store_set_aside(store, id, &test_case, error))
        return false;
    /* The last finding takes its place. Its case goes only once the report no longer names it. */
    const struct finding *last = &store->report.findings.items[--store->report.findings.count];
    uint64_t place = map_get(&store->indexes, bytes_of(id), 0);
    *map_slot(&store->indexes, bytes_of(last->id), 0) = place;
    *map_slot(&store->indexes, bytes_of(known->id), 0) = 0;
    *known = *last;
    g_autofree char *path = store_path(store, "findings/%s.case", id);
    if (!save(store, error))
        return false;
    unlink(path);
    return true;
}

GArray *store_findings(struct store *store)
{
    LOCKED(&store->mutex);
    return sorted_findings(store);
}

void store_count_findings(struct store *store, size_t *findings, size_t *archives)
{
    LOCKED(&store->mutex);
    *findings = store->report.findings.count;
    *archives = 0;
    VECTOR_EACH (finding, store->report.findings)
        *archives += finding->archived;
}

bool store_save(struct store *store, GError **error)
{
    LOCKED(&store->mutex);
    return save(store, error);
}

bool store_has_news(struct store *store)
{
    LOCKED(&store->mutex);
    return store->has_news;
}
