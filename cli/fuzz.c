#include "campaign/campaign.h"
#include "cli/status_line.h"
#include "cli/targeting.h"
#include "reports/report_json.h"
#include "reports/summary.h"

#include <inttypes.h>
#include <stdio.h>

struct request {
    struct targeting targeting;
    char *time, *folder, *fail_on, *only, **forget;
    gint64 seed;
    gboolean no_minimize;
};

static void show_status(const struct campaign_status *status)
{
    unsigned left = (unsigned)(status->seconds_left + 0.5);
    status_show("%u:%02u:%02u left | runs/s: %.0f real, %.0f model | findings: %zu | archives: %zu", left / 3600,
                left / 60 % 60, left % 60, status->real_runs_per_second, status->model_runs_per_second,
                status->findings, status->archives);
}

static bool all_are_installed(const GPtrArray *chosen)
{
    for (guint index = 0; index < chosen->len; index++) {
        const struct subject *subject = chosen->pdata[index];
        if (target_missing(subject->target) != NULL) {
            cli_fail("%s", target_missing(subject->target));
            return false;
        }
    }
    if (chosen->len == 0)
        cli_fail("no target is installed; see `aotstress targets`");
    return chosen->len != 0;
}

/* The harnesses that were asked for; if none was, all of them guide the search on the real targets. */
static GPtrArray *choose_guides(struct targeting *targeting)
{
    GPtrArray *guides = g_ptr_array_new_null_terminated(4, NULL, TRUE);
    for (guint index = 0; index < targeting->chosen->len; index++)
        if (target_is_model(((struct subject *)targeting->chosen->pdata[index])->target))
            g_ptr_array_add(guides, targeting->chosen->pdata[index]);
    bool were_named = guides->len != 0;
    for (const struct target *const *target = catalog_all(targeting->catalog); *target != NULL && !were_named;
         target++) {
        struct subject *subject = target_is_model(*target) && target_missing(*target) == NULL
                                      ? targeting_subject(targeting, *target, NULL)
                                      : NULL;
        if (subject != NULL)
            g_ptr_array_add(guides, subject);
    }
    return guides;
}

static void announce(const struct request *request, const struct campaign_options *options)
{
    g_autoptr(GString) line = g_string_new("fuzzing ");
    for (struct subject *const *subject = options->subjects; *subject != NULL; subject++)
        g_string_append_printf(line, "%s%s", (*subject)->label, subject[1] == NULL ? "" : ", ");
    g_string_append_printf(line, " with --time %s --jobs %u --seed %" PRIu64, request->time, options->jobs,
                           options->seed);
    status_notice(line->str);
}

static int report(const struct request *request, struct store *store)
{
    ARENA_SCOPED(arena);
    g_autoptr(GArray) sorted = store_findings(store);
    const struct finding *findings = (const struct finding *)sorted->data;
    bool has_new = false;
    for (guint index = 0; index < sorted->len; index++) {
        has_new |= findings[index].is_new;
        if (request->targeting.json)
            cli_print_json(finding_json(&findings[index]));
    }
    if (!request->targeting.json)
        fputs(summary_text(&arena, findings, sorted->len, request->folder), stdout);
    if (was_signalled())
        return EXIT_INTERRUPTED;
    return (g_strcmp0(request->fail_on, "new") == 0 && has_new) ||
                   (g_strcmp0(request->fail_on, "any") == 0 && sorted->len != 0)
               ? EXIT_FOUND
               : 0;
}

static int run(struct request *request, struct campaign_options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) guides = choose_guides(&request->targeting);
    options->guides = (struct subject *const *)guides->pdata;
    if ((options->store = store_open(request->folder, &error)) == NULL)
        return cli_fail("%s", error->message);
    announce(request, options);
    cancel_on_signals();
    bool idle, fine = campaign_run(options, &idle, &error);
    status_clear();
    int status = !fine ? cli_fail("%s", error->message) : idle ? EXIT_NOT_RUN : report(request, options->store);
    if (fine && idle && !options->mutants)
        cli_fail("none of these targets can run programs");
    store_close(options->store);
    return status;
}

static bool choose_inputs(const struct request *request, struct campaign_options *options)
{
    options->programs = request->only == NULL || strcmp(request->only, "programs") == 0;
    options->mutants = request->only == NULL || strcmp(request->only, "mutants") == 0;
    if (!options->programs && !options->mutants) {
        cli_fail("--only takes `programs` or `mutants`");
        return false;
    }
    for (char **name = request->forget; name != NULL && *name != NULL; name++) {
        const struct deviation_text *cause = deviation_find(*name);
        if (cause == NULL && strcmp(*name, "all") != 0) {
            cli_fail("--forget: there is no known cause '%s'", *name);
            return false;
        }
        options->forgotten |= cause == NULL ? UINT64_MAX : deviation_bit(cause);
    }
    return true;
}

static int start(struct request *request, const char *const *seed_paths)
{
    struct parents parents;
    struct campaign_options options = {
        .subjects = (struct subject *const *)request->targeting.chosen->pdata,
        .parents = &parents,
        .jobs = (unsigned)request->targeting.jobs,
        .seed = (uint64_t)request->seed,
        .minimize = !request->no_minimize,
        .notice = status_notice,
        .status = show_status,
    };
    request->time = request->time != NULL ? request->time : g_strdup("2m");
    request->folder = request->folder != NULL ? request->folder : g_strdup("aotstress-out");
    if (request->fail_on != NULL && !g_strv_contains((const char *const[]){"new", "any", NULL}, request->fail_on))
        return cli_fail("--fail-on takes `new` or `any`");
    if (!cli_parse_duration(request->time, &options.seconds) || !choose_inputs(request, &options))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    int status = !parents_open(&parents, seed_paths, status_notice, &error) ? cli_fail("%s", error->message)
                 : !all_are_installed(request->targeting.chosen)            ? EXIT_NOT_RUN
                                                                            : run(request, &options);
    parents_close(&parents);
    return status;
}

int command_fuzz(int argc, char **argv)
{
    struct request request = {.seed = g_random_int()};
    const GOptionEntry options[] = {
        {"time", 0, 0, G_OPTION_ARG_STRING, &request.time, "Run this long, minimizing included (default: 2m)", "TIME"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.folder,
         "The campaign folder, new or to resume (default: aotstress-out)", "DIR"},
        {"fail-on", 0, 0, G_OPTION_ARG_STRING, &request.fail_on, "Exit with 1 on a new finding, or on any", "new|any"},
        {"no-minimize", 0, 0, G_OPTION_ARG_NONE, &request.no_minimize, "Spend all the time on the search", NULL},
        {"only", 0, 0, G_OPTION_ARG_STRING, &request.only, "Search with one kind of input", "programs|mutants"},
        {"forget", 0, 0, G_OPTION_ARG_STRING_ARRAY, &request.forget, "Treat a known cause of wrong code as unknown",
         "CAUSE|all"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &request.seed, "Seed the random numbers (default: a new one each time)",
         "N"},
        {0},
    };
    int status = EXIT_USAGE;
    if (targeting_parse(&request.targeting, &argc, &argv, "[SEED...] [-- COMMAND @@]", options))
        status = start(&request, (const char *const *)argv + 1);
    targeting_close(&request.targeting);
    g_free(request.time);
    g_free(request.folder);
    g_free(request.fail_on);
    g_free(request.only);
    g_strfreev(request.forget);
    return status;
}
