#include "cli/status_line.h"
#include "cli/targeting.h"
#include "lib/case/finding.h"
#include "minimizer/archive.h"

#include <errno.h>
#include <unistd.h>

/* A failure that shows only now and then gets this many chances. */
enum { FIRST_RUNS = 3 };

struct request {
    struct targeting targeting;
    const char *path;
    char *output;
    gboolean as_is;
    const char *const *archived_knobs; /* NULL unless the file is an archive with knobs that the target has */
    struct arena arena;
    struct crew *crew;
};

static void show_progress(const char *pass, size_t rows, size_t runs)
{
    status_show("%zu rows after %zu runs; at: %s", rows, runs, pass);
}

/* Looks for the failure under the quick knobs, which make minimizing cheap; then under the default ones, with the
 * output run too; then under an archive's. */
static size_t find_failure(struct request *request, const struct test_case *test_case, struct shrink_request *shrinking)
{
    const char *const *quick = target_quick_knobs(shrinking->subject->target);
    size_t runs = 0;
    for (bool by_default = quick == NULL || quick[0] == NULL; runs < FIRST_RUNS; by_default = true) {
        shrinking->options = (struct run_options){.knobs = by_default ? NULL : quick, .compares = by_default};
        if (runs == FIRST_RUNS - 1)
            shrinking->options.knobs = request->archived_knobs;
        shrinking->failure =
            crew_run_one(request->crew, &request->arena, shrinking->subject, shrinking->options, test_case);
        runs++;
        if (verdict_is_failure(shrinking->failure.verdict) || shrinking->failure.verdict == VERDICT_NOT_RUN)
            break;
    }
    shrinking->options.impatient = true;
    return runs;
}

static void describe(struct request *request, const struct subject *subject, const struct test_case *before,
                     const struct repro *repro)
{
    const struct test_case *after = &repro->test_case;
    const char *const *leftovers = repro_leftovers(&request->arena, after);
    struct standing standing =
        standing_of(&repro->report, repro->acceptance, case_rows(after), repro->outcome.signature);
    if (request->targeting.json) {
        json_t *kept = json_array();
        for (const char *const *line = leftovers; *line != NULL; line++)
            json_array_append_new(kept, json_string(*line));
        cli_print_json(json_pack("{so ss ss ss ss sf sI sI sI sI sI so}", "archive", cli_json_text(request->output),
                                 "target", subject->label, "verdict", verdict_name(repro->outcome.verdict), "signature",
                                 repro->outcome.signature, "class", class_name(standing.case_class), "failure_rate",
                                 repro->failure_rate, "runs", (json_int_t)repro->runs, "bytes_before",
                                 (json_int_t)case_size(before), "bytes_after", (json_int_t)case_size(after),
                                 "rows_before", (json_int_t)case_rows(before), "rows_after", (json_int_t)standing.rows,
                                 "kept", kept));
        return;
    }
    cli_print("%s: %s on %s input", subject->label, verdict_name(repro->outcome.verdict),
              rank_name(standing_rank(&standing)));
    cli_print("  %s", repro->outcome.signature);
    if (repro->wrong.observation != NULL)
        cli_print("  %s gives %s, and on %s %s", repro->wrong.observation, repro->wrong.actual, repro->wrong.reference,
                  repro->wrong.expected);
    if (repro->wrong.doubt != NULL)
        cli_print("  the difference may be a legal one; the model cannot tell the answer: %s", repro->wrong.doubt);
    if (repro->wrong.cause != NULL)
        cli_print("  known cause: %s", repro->wrong.cause->name);
    cli_print("From %zu rows and %zu bytes to %zu rows and %zu bytes, in %zu runs.", case_rows(before),
              case_size(before), standing.rows, case_size(after), repro->runs);
    if (repro->failure_rate < 1)
        cli_print("The failure is not steady: it showed in %.0f%% of the last runs.", repro->failure_rate * 100);
    if (leftovers[0] != NULL)
        cli_print("The failure needs these parts of the original, so look them over before you publish it:");
    for (const char *const *line = leftovers; *line != NULL; line++)
        cli_print("  %s", *line);
    cli_print("Archive: %s", request->output);
}

/* Without the runs that measure it, an interrupted result is no archive, but it is a head start for the next try. */
static int keep_unfinished(struct request *request, const struct test_case *test_case)
{
    g_autoptr(GError) error = NULL;
    const char *path = arena_format(&request->arena, "%s.case", request->output);
    if (!file_replace(path, case_encode(&request->arena, test_case), &error))
        return cli_fail("%s", error->message);
    cli_fail("interrupted at %zu rows; minimize %s to go on from there", case_rows(test_case), path);
    return EXIT_INTERRUPTED;
}

static int explain_no_failure(const struct request *request, const struct subject *subject,
                              const struct outcome *outcome)
{
    if (was_signalled())
        return EXIT_INTERRUPTED;
    if (outcome->verdict == VERDICT_NOT_RUN) {
        cli_fail("%s: %s cannot run it: %s", request->path, subject->label, outcome->signature);
        return EXIT_NOT_RUN;
    }
    cli_fail("%s: it does not fail on %s; the verdict is %s%s%s", request->path, subject->label,
             verdict_name(outcome->verdict), outcome->signature[0] == '\0' ? "" : ": ", outcome->signature);
    return EXIT_FOUND;
}

static int shrink_and_pack(struct request *request, const struct subject *subject, const struct test_case *test_case)
{
    g_autoptr(GError) error = NULL;
    struct shrink_request shrinking = {.crew = request->crew, .subject = subject, .progress = show_progress};
    size_t first_runs = find_failure(request, test_case, &shrinking);
    if (!verdict_is_failure(shrinking.failure.verdict))
        return explain_no_failure(request, subject, &shrinking.failure);
    struct repro repro;
    bool made = repro_make(&request->arena, shrinking, test_case, &repro);
    status_clear();
    if (!made) {
        cli_fail("%s: it failed once, but not again: %s", request->path, shrinking.failure.signature);
        return EXIT_FOUND;
    }
    if (!repro.finished)
        return keep_unfinished(request, &repro.test_case);
    if (!archive_pack(&repro, request->output, &error))
        return cli_fail("%s", error->message);
    repro.runs += first_runs;
    describe(request, subject, test_case, &repro);
    return 0;
}

/* Minimizing can take minutes, so what would stop the archive from being written is found first. */
static bool check_output(const struct request *request, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(request->output);
    g_autoptr(GBytes) old = file_map(request->output, NULL);
    if (g_file_test(request->output, G_FILE_TEST_EXISTS) &&
        (old == NULL || (g_bytes_get_size(old) != 0 && !archive_is_zip(bytes_of_gbytes(old)))))
        return kit_fail(error, "%s: it exists and is no archive, so it is not replaced", request->output);
    return folder_create(folder, error) &&
           (access(folder, W_OK) == 0 || kit_fail(error, "%s: %s", folder, g_strerror(errno)));
}

static int start(struct request *request)
{
    const struct subject *subject = request->targeting.chosen->pdata[0];
    g_autoptr(GError) error = NULL;
    struct test_case test_case;
    g_autoptr(GBytes) file = file_map_case(&request->arena, request->path, &test_case, &error);
    struct opened_archive opened;
    if (file == NULL || !check_output(request, &error))
        return cli_fail("%s", error->message);
    if (archive_is_zip(bytes_of_gbytes(file))) {
        if (!archive_open(&request->arena, bytes_of_gbytes(file), request->path, &opened, &error))
            return cli_fail("%s", error->message);
        test_case = opened.test_case;
        if (target_check_knobs(subject->target, opened.knobs, NULL))
            request->archived_knobs = opened.knobs;
    } else if (!request->as_is && why_no_assembly(request->path, &test_case) != NULL) {
        return cli_fail("%s: %s", request->path, why_no_assembly(request->path, &test_case));
    }
    if (target_missing(subject->target) != NULL) {
        cli_fail("%s", target_missing(subject->target));
        return EXIT_NOT_RUN;
    }
    const char *missing = targeting_complete(subject, &request->arena, request->path, &test_case);
    if (missing != NULL && !request->as_is) {
        cli_fail("%s: %s, or pass --as-is", request->path, outcome_for_missing(&request->arena, missing).signature);
        return EXIT_NOT_RUN;
    }
    cancel_on_signals();
    request->crew = crew_open((unsigned)request->targeting.jobs);
    int status = shrink_and_pack(request, subject, &test_case);
    crew_close(request->crew);
    return status;
}

int command_minimize(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output, "The archive to write", "OUT.zip"},
        {"as-is", 0, 0, G_OPTION_ARG_NONE, &request.as_is, AS_IS_HELP, NULL},
        {0},
    };
    int status = EXIT_USAGE;
    if (targeting_parse(&request.targeting, &argc, &argv, "FILE (--target T | -- COMMAND @@) -o OUT.zip", options)) {
        request.path = argv[1];
        if (argc != 2)
            cli_fail("name one file to minimize");
        else if (!targeting_is_explicit(&request.targeting) || request.targeting.chosen->len != 1)
            cli_fail("name one --target, or a command after --");
        else if (request.output == NULL)
            cli_fail("name the archive with -o OUT.zip");
        else
            status = start(&request);
    }
    targeting_close(&request.targeting);
    arena_release(&request.arena);
    g_free(request.output);
    return status;
}
