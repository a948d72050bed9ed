/* `selftest`: hunts each planted fault with an ordinary libFuzzer campaign. Nothing here knows any one fault. */
#include "cli/cli.h"
#include "corpora/seeds.h"
#include "harnesses/gcsim/faults.h"
#include "harnesses/targets/process.h"
#include "harnesses/targets/scratch.h"

#include <math.h>
#include <stdio.h>

/* libFuzzer ends a hunt by itself; this much more is for one that is stuck. */
static const double grace_seconds = 60;

struct selftest {
    struct arena *arena;
    const char *harness;
    int seed;
    double seconds;
    gboolean json;
};

struct hunt {
    const char *fault;
    uint64_t runs;
    double seconds;
    const char *oracle; /* the claim that failed, or NULL */
    const char *miss;   /* why the fault does not count as found, or NULL */
};

/* `fault` is empty for none. */
static bool run_harness(const struct selftest *selftest, const char *fault, const char *folder, const char *const *argv,
                        struct process_result *result, GError **error)
{
    const char *environment[] = {arena_format(selftest->arena, FAULT_VARIABLE "=%s", fault), "ASAN_OPTIONS=symbolize=0",
                                 NULL};
    struct process_options options = {.argv = argv, .environment = environment, .folder = folder};
    struct process_limits limits = {.wall_seconds = selftest->seconds + grace_seconds};
    return process_run(selftest->arena, options, limits, result, error);
}

static bool passed(struct process_result result)
{
    return result.ending == PROCESS_EXITED && result.status == 0;
}

/* The rest of the first line that holds `label`, or NULL. */
static const char *text_after(struct arena *arena, struct process_result result, const char *label)
{
    const char *text = strstr((const char *)result.output.data, label);
    if (text == NULL)
        return NULL;
    text += strlen(label);
    return arena_format(arena, "%.*s", (int)strcspn(text, "\n"), text);
}

static GStrv list_faults(const struct selftest *selftest, GError **error)
{
    const char *argv[] = {selftest->harness, NULL};
    struct process_result result;
    if (!g_file_test(selftest->harness, G_FILE_TEST_IS_EXECUTABLE)) {
        kit_fail(error, "%s is not built; run `./build.sh selftest`", selftest->harness);
        return NULL;
    }
    if (!run_harness(selftest, FAULT_LIST_REQUEST, NULL, argv, &result, error))
        return NULL;
    if (!passed(result) || result.output.size == 0) {
        kit_fail(error, "%s does not list its faults: it ended with status %d", selftest->harness, result.status);
        return NULL;
    }
    return g_strsplit(g_strchomp(arena_string(selftest->arena, result.output)), "\n", -1);
}

static bool write_seeds(struct arena *arena, const char *folder, GError **error)
{
    if (!folder_create(folder, error))
        return false;
    for (const struct embedded_file *seed = seeds_all(arena); seed->name != NULL; seed++)
        if (!file_replace(arena_format(arena, "%s/%s", folder, seed->name), seed->contents, error))
            return false;
    return true;
}

/* A failing input counts only if the fault is what makes it fail. */
static bool confirm(const struct selftest *selftest, const char *folder, struct hunt *hunt, GError **error)
{
    const char *argv[] = {selftest->harness, "./found", NULL};
    struct process_result with, without;
    if (!run_harness(selftest, hunt->fault, folder, argv, &with, error) ||
        !run_harness(selftest, "", folder, argv, &without, error))
        return false;
    if (!passed(without))
        hunt->miss = "an input fails without the fault too, which is a bug in the model";
    else if (passed(with) || g_strcmp0(text_after(selftest->arena, with, "oracle: "), hunt->oracle) != 0)
        hunt->miss = "an input failed, but does not replay";
    return true;
}

static bool hunt_in(const struct selftest *selftest, const char *folder, struct hunt *hunt, GError **error)
{
    struct arena *arena = selftest->arena;
    const char *argv[] = {selftest->harness,
                          arena_format(arena, "-seed=%d", selftest->seed),
                          arena_format(arena, "-max_total_time=%.0f", ceil(selftest->seconds)),
                          "-exact_artifact_path=found",
                          "-print_final_stats=1",
                          "corpus",
                          NULL};
    if (!write_seeds(arena, arena_format(arena, "%s/corpus", folder), error))
        return false;
    struct process_result result;
    double started = clock_seconds();
    if (!run_harness(selftest, hunt->fault, folder, argv, &result, error))
        return false;
    hunt->seconds = clock_seconds() - started;
    const char *runs = text_after(arena, result, "stat::number_of_executed_units:");
    hunt->runs = runs == NULL ? 0 : g_ascii_strtoull(runs, NULL, 10);
    hunt->oracle = text_after(arena, result, "oracle: ");
    if (!passed(result) && g_file_test(arena_format(arena, "%s/found", folder), G_FILE_TEST_EXISTS))
        return confirm(selftest, folder, hunt, error);
    hunt->miss = passed(result) ? "no input failed in time" : "the harness stopped and left no input";
    return true;
}

static void print_hunt(const struct selftest *selftest, const struct hunt *hunt)
{
    const char *detail = hunt->miss != NULL ? hunt->miss : hunt->oracle != NULL ? hunt->oracle : "a crash";
    if (selftest->json)
        cli_print_json(json_pack("{s:s, s:b, s:I, s:f, s:o}", "fault", hunt->fault, "found", hunt->miss == NULL, "runs",
                                 (json_int_t)hunt->runs, "seconds", hunt->seconds, "detail", cli_json_text(detail)));
    else
        cli_print("%s: %s after %" G_GUINT64_FORMAT " runs in %.1f s (%s)", hunt->fault,
                  hunt->miss == NULL ? "found" : "MISSED", hunt->runs, hunt->seconds, detail);
    fflush(stdout);
}

static int hunt_all(const struct selftest *selftest, char **faults)
{
    int status = 0;
    for (; *faults != NULL; faults++) {
        g_autoptr(GError) error = NULL;
        struct hunt hunt = {.fault = *faults};
        struct scratch *scratch = scratch_open(&error);
        if (scratch == NULL)
            return cli_fail("%s", error->message);
        bool ran = hunt_in(selftest, scratch_path(scratch), &hunt, &error);
        scratch_close(scratch);
        if (!ran)
            return cli_fail("%s", error->message);
        print_hunt(selftest, &hunt);
        if (hunt.miss != NULL)
            status = EXIT_FOUND;
    }
    return status;
}

int command_selftest(int argc, char **argv)
{
    ARENA_SCOPED(arena);
    g_autofree char *harness = harness_path("race-selftest");
    g_autofree char *time = NULL;
    struct selftest selftest = {&arena, harness, .seed = 1};
    const GOptionEntry options[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &selftest.seed, "Seed the fuzzer (default 1)", "N"},
        {"time", 0, 0, G_OPTION_ARG_STRING, &time, "Give up on a fault after this long (default 60s)", "T"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &selftest.json, "Print one JSON object for each fault", NULL},
        {0},
    };
    if (!cli_parse(&argc, &argv, "[FAULT...]", options) ||
        !cli_parse_duration(time == NULL ? "60s" : time, &selftest.seconds))
        return EXIT_USAGE;
    if (selftest.seed < 1)
        return cli_fail("--seed takes a number from 1");

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) faults = list_faults(&selftest, &error);
    if (faults == NULL)
        return cli_fail("%s", error->message);
    for (int i = 1; i < argc; i++) {
        if (!g_strv_contains((const char *const *)faults, argv[i])) {
            g_autofree char *names = g_strjoinv(", ", faults);
            return cli_fail("there is no planted fault '%s'; there are: %s", argv[i], names);
        }
    }
    return hunt_all(&selftest, argc > 1 ? argv + 1 : faults);
}
