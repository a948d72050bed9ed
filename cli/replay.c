#include "cli/status_line.h"
#include "cli/targeting.h"
#include "minimizer/archive.h"

#include <stdio.h>

/* Runs are gathered until every job has this many. */
enum { RUNS_PER_JOB = 16, UNSTEADY_ATTEMPTS = 30 };

/* One file, with a run for each of its targets. */
struct item {
    const char *path;
    bool was_named;                       /* rather than found in a folder */
    const struct opened_archive *archive; /* NULL for any other file */
    const char *unusable;                 /* why it is not run at all, or NULL */
    size_t first_run, run_count;
};

struct replay {
    struct targeting targeting;
    gboolean as_is;
    struct crew *crew;
    size_t verdicts[VERDICT_COUNT], unreadable, files;

    /* The batch. */
    struct arena arena;
    GPtrArray *mapped;
    VECTOR(struct item) items;
    VECTOR(struct run) runs;
    VECTOR(const char *) missing; /* by run: the reference that its case lacks, or NULL */
};

static const char *archive_state(const struct opened_archive *archive, const struct outcome *outcome)
{
    if (outcome->verdict == VERDICT_NOT_RUN)
        return NULL;
    return outcome_repeats(outcome, &archive->expected) ? "still failing"
           : verdict_is_failure(outcome->verdict)       ? "failing differently"
                                                        : "fixed";
}

static void print_difference(const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        if (**line != '\0')
            cli_print("    %s", *line);
}

static void print_outcome(struct replay *replay, const struct item *item, const char *target,
                          const struct outcome *outcome, bool quietly)
{
    const char *state = item->archive == NULL ? NULL : archive_state(item->archive, outcome);
    bool passes = outcome->verdict == VERDICT_OK || outcome->verdict == VERDICT_REJECTED;
    const char *difference = outcome->verdict == VERDICT_WRONG_RESULT ? outcome->output : NULL;
    replay->verdicts[outcome->verdict]++;
    status_clear();
    if (replay->targeting.json)
        cli_print_json(json_pack("{so ss ss ss ss* ss*}", "file", cli_json_text(item->path), "target", target,
                                 "verdict", verdict_name(outcome->verdict), "signature", outcome->signature, "state",
                                 state, "difference", difference));
    else if (!quietly && (item->was_named || state != NULL || !passes))
        cli_print("%s: %s: %s%s%s%s%s", item->path, target, state == NULL ? "" : state, state == NULL ? "" : ": ",
                  verdict_name(outcome->verdict), outcome->signature[0] == '\0' ? "" : ": ", outcome->signature);
    if (difference != NULL && !replay->targeting.json)
        print_difference(difference);
}

static void retry_unsteady(struct replay *replay, const struct opened_archive *archive, struct run *run)
{
    for (int attempt = 1; archive->failure_rate < 1 && attempt < UNSTEADY_ATTEMPTS; attempt++)
        if (run->outcome.verdict != VERDICT_NOT_RUN && !outcome_repeats(&run->outcome, &archive->expected))
            crew_run(replay->crew, &replay->arena, run, 1);
}

static void print_item(struct replay *replay, const struct item *item)
{
    const GPtrArray *chosen = replay->targeting.chosen;
    if (item->unusable != NULL && !replay->targeting.json)
        cli_print("%s: not-run: %s", item->path, item->unusable);
    for (guint index = 0; item->unusable != NULL && index < chosen->len; index++)
        print_outcome(replay, item, ((const struct subject *)chosen->pdata[index])->label,
                      &(struct outcome){.verdict = VERDICT_NOT_RUN, .signature = item->unusable}, true);
    for (size_t index = item->first_run; index < item->first_run + item->run_count; index++) {
        struct run *run = &replay->runs.items[index];
        const char *missing = replay->missing.items[index];
        if (item->archive != NULL)
            retry_unsteady(replay, item->archive, run);
        /* A wrong result that could not be looked for is not fixed. */
        if (item->archive != NULL && item->archive->expected.verdict == VERDICT_WRONG_RESULT &&
            run->outcome.verdict == VERDICT_OK && run->outcome.signature[0] != '\0')
            run->outcome.verdict = VERDICT_NOT_RUN;
        if (missing != NULL && run->outcome.verdict != VERDICT_OK && run->outcome.verdict != VERDICT_NOT_RUN)
            run->outcome = outcome_for_missing(&replay->arena, missing);
        bool said_already = targeting_is_explicit(&replay->targeting) && target_missing(run->subject->target) != NULL;
        print_outcome(replay, item, run->subject->label, &run->outcome, said_already);
    }
}

static void flush(struct replay *replay)
{
    crew_run(replay->crew, &replay->arena, replay->runs.items, replay->runs.count);
    VECTOR_EACH (item, replay->items)
        if (!runners_cancelled())
            print_item(replay, item);
    fflush(stdout);
    status_show("%zu files", replay->files);
    arena_release(&replay->arena);
    g_ptr_array_set_size(replay->mapped, 0);
    replay->items = (__typeof__(replay->items)){0};
    replay->runs = (__typeof__(replay->runs)){0};
    replay->missing = (__typeof__(replay->missing)){0};
}

static void add_run(struct replay *replay, struct item *item, struct run run)
{
    const char *missing =
        item->archive != NULL ? NULL : targeting_complete(run.subject, &replay->arena, item->path, &run.test_case);
    run.options.compares = true;
    VECTOR_PUSH(&replay->arena, replay->runs, run);
    VECTOR_PUSH(&replay->arena, replay->missing, replay->as_is ? NULL : missing);
    item->run_count++;
}

/* An archive runs on the target and version that it names, unless the user names others. */
static bool add_archive(struct replay *replay, struct item *item, GError **error)
{
    const struct opened_archive *archive = item->archive;
    struct targeting *targeting = &replay->targeting;
    struct run run = {.test_case = archive->test_case};
    if (targeting_is_explicit(targeting)) {
        for (guint index = 0; index < targeting->chosen->len; index++) {
            run.subject = targeting->chosen->pdata[index];
            run.options.knobs = target_check_knobs(run.subject->target, archive->knobs, NULL) ? archive->knobs : NULL;
            add_run(replay, item, run);
        }
        return true;
    }
    const struct target *target = catalog_find(targeting->catalog, archive->target, NULL);
    if (target == NULL) {
        const char *reason =
            "it was made with a command or a target that is not defined here; give one after -- or with --target";
        print_outcome(replay, item, archive->target, &(struct outcome){.verdict = VERDICT_NOT_RUN, .signature = reason},
                      false);
        return true;
    }
    if (target_is_packaged(target) && archive->version[0] != '\0' &&
        strcmp(archive->version, target_version(target)) != 0)
        target = catalog_find(targeting->catalog,
                              arena_format(&replay->arena, "%s@%s", archive->target, archive->version), error);
    if (target == NULL || !target_check_knobs(target, archive->knobs, error) ||
        (run.subject = targeting_subject(targeting, target, error)) == NULL) {
        g_prefix_error(error, "%s: ", item->path);
        return false;
    }
    run.options.knobs = archive->knobs;
    add_run(replay, item, run);
    return true;
}

/* A folder also holds reports, symbols and an engine's notes. */
static bool looks_like_input(const char *path, struct bytes contents)
{
    return path_names_assembly(path) || g_str_has_suffix(path, ".case") ||
           bytes_equal(bytes_slice(contents, 0, 2), BYTES("MZ")) ||
           (archive_is_zip(contents) &&
            g_ascii_strcasecmp(path + strlen(path) - size_min(strlen(path), 4), ".zip") == 0);
}

static bool add_file(struct replay *replay, const char *path, bool was_named, GError **error)
{
    struct item item = {arena_string(&replay->arena, bytes_of(path)), was_named, .first_run = replay->runs.count};
    struct test_case test_case;
    GBytes *file = file_map_case(&replay->arena, path, &test_case, error);
    if (file == NULL)
        return false;
    g_ptr_array_add(replay->mapped, file);
    if (!was_named && !looks_like_input(path, bytes_of_gbytes(file)))
        return true;
    if (archive_is_zip(bytes_of_gbytes(file))) {
        struct opened_archive *archive = ARENA_NEW(&replay->arena, struct opened_archive);
        item.archive = archive;
        if (!archive_open(&replay->arena, bytes_of_gbytes(file), path, archive, error) ||
            !add_archive(replay, &item, error))
            return false;
    } else if (replay->as_is || (item.unusable = why_no_assembly(path, &test_case)) == NULL) {
        for (guint index = 0; index < replay->targeting.chosen->len; index++)
            add_run(replay, &item, (struct run){replay->targeting.chosen->pdata[index], .test_case = test_case});
    }
    replay->files++;
    VECTOR_PUSH(&replay->arena, replay->items, item);
    return true;
}

static void complain(struct replay *replay, GError **error)
{
    status_notice((*error)->message);
    g_clear_error(error);
    replay->unreadable++;
}

static void add_path(struct replay *replay, const char *path)
{
    g_autoptr(GError) error = NULL;
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(GPtrArray) paths = is_folder ? folder_list(path, true, &error) : NULL;
    size_t before = replay->files + replay->unreadable, count = !is_folder ? 1 : paths == NULL ? 0 : paths->len;
    for (size_t index = 0; index < count && !runners_cancelled(); index++) {
        if (!add_file(replay, is_folder ? paths->pdata[index] : path, !is_folder, &error))
            complain(replay, &error);
        if (size_max(replay->runs.count, replay->mapped->len) >= (size_t)RUNS_PER_JOB * crew_jobs(replay->crew))
            flush(replay);
    }
    if (error == NULL && before == replay->files + replay->unreadable && !runners_cancelled())
        kit_fail(&error, "%s: the folder holds no assembly, case or archive", path);
    if (error != NULL)
        complain(replay, &error);
}

static int conclude(const struct replay *replay)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool failed = false;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        failed |= verdict_is_failure(verdict) && replay->verdicts[verdict] != 0;
        if (replay->verdicts[verdict] != 0)
            g_string_append_printf(line, "%s%zu %s", line->len == 0 ? "" : ", ", replay->verdicts[verdict],
                                   verdict_name(verdict));
    }
    status_clear();
    if (replay->files > 1 && !replay->targeting.json)
        cli_print("%zu files: %s", replay->files, line->str);
    if (was_signalled())
        return EXIT_INTERRUPTED;
    return replay->unreadable != 0                  ? EXIT_USAGE
           : failed                                 ? EXIT_FOUND
           : replay->verdicts[VERDICT_NOT_RUN] != 0 ? EXIT_NOT_RUN
                                                    : 0;
}

static int start(struct replay *replay, char **paths)
{
    const GPtrArray *chosen = replay->targeting.chosen;
    if (paths[0] == NULL)
        return cli_fail("name a file, a folder or an archive to replay");
    if (chosen->len == 0) {
        cli_fail("no target is installed; see `aotstress targets`");
        return EXIT_NOT_RUN;
    }
    for (guint index = 0; index < chosen->len; index++)
        if (target_missing(((const struct subject *)chosen->pdata[index])->target) != NULL)
            cli_fail("%s", target_missing(((const struct subject *)chosen->pdata[index])->target));
    cancel_on_signals();
    replay->crew = crew_open((unsigned)replay->targeting.jobs);
    replay->mapped = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (; *paths != NULL; paths++)
        add_path(replay, *paths);
    flush(replay);
    g_ptr_array_unref(replay->mapped);
    crew_close(replay->crew);
    return conclude(replay);
}

int command_replay(int argc, char **argv)
{
    struct replay replay = {0};
    const GOptionEntry options[] = {
        {"as-is", 0, 0, G_OPTION_ARG_NONE, &replay.as_is, AS_IS_HELP, NULL},
        {0},
    };
    int status = targeting_parse(&replay.targeting, &argc, &argv, "PATH... [-- COMMAND @@]", options)
                     ? start(&replay, argv + 1)
                     : EXIT_USAGE;
    targeting_close(&replay.targeting);
    return status;
}
