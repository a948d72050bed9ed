#include "harnesses/targets/runner.h"

#include "harnesses/targets/classify.h"
#include "harnesses/targets/control.h"
#include "harnesses/targets/pruning.h"
#include "harnesses/targets/runaways.h"
#include "harnesses/targets/sandbox.h"
#include "harnesses/targets/scratch.h"
#include "harnesses/targets/script.h"
#include "harnesses/targets/scrub.h"
#include "lib/base/text.h"

#include <math.h>

#include <unistd.h>

enum {
    RESIDENT_CASES = 500, /* what a resident process cannot unload adds up */
    IMPATIENT_MEMORY_SHARE = 4,
};

/* A run usually takes less than 5 controls. An impatient one may take 6 times that, and a patient one 10 times. */
static const double usual_controls = 5, impatience = 6, patience = 10;
static const double wall_per_cpu_second = 100;

struct runner {
    const struct target *target;
    struct scratch *scratch;
    struct pruner *pruner;
    struct sandbox *shell, *resident;
    char *resident_settings;
    unsigned resident_cases;
};

/* One case under one set of knobs. */
struct job {
    struct arena *arena;
    const char *settings;
    const struct test_case *test_case;
    struct process_limits limits;
    bool prune;
};

struct control {
    double cpu_seconds;
    char failure[]; /* empty if it passed */
};

void runners_cancel(void)
{
    processes_cancel();
}

bool runners_cancelled(void)
{
    return processes_cancelled();
}

struct runner *runner_open(const struct target *target)
{
    return g_memdup2(&(struct runner){.target = target}, sizeof(struct runner));
}

void runner_close(struct runner *runner)
{
    if (runner == NULL)
        return;
    sandbox_close(runner->shell);
    sandbox_close(runner->resident);
    pruner_close(runner->pruner);
    scratch_close(runner->scratch);
    g_free(runner->resident_settings);
    g_free(runner);
}

static struct outcome not_run(const struct runner *runner, struct arena *arena, const char *reason)
{
    const char *scratch = runner->scratch == NULL ? NULL : scratch_path(runner->scratch);
    reason = runners_cancelled() ? "cancelled" : scrub(arena, runner->target, scratch, reason);
    return (struct outcome){VERDICT_NOT_RUN, text_line(arena, bytes_of(reason)), "", 0};
}

/* The folder itself stays, as it is a mount point in the sandbox. */
static bool empty_folder(struct arena *arena, const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        const char *entry = arena_format(arena, "%s/%s", path, name);
        if (unlink(entry) != 0)
            folder_remove(entry);
    }
    return folder != NULL || folder_create(path, error);
}

static bool write_file(struct arena *arena, const char *folder, struct case_file file, GError **error)
{
    if (!case_name_is_safe(bytes_of(file.name)))
        return kit_fail(error, "a file of the case has an unsafe name");
    return g_file_set_contents_full(arena_format(arena, "%s/case/%s", folder, script_file_name(arena, file.name)),
                                    file.contents.size == 0 ? "" : (const char *)file.contents.data,
                                    (gssize)file.contents.size, G_FILE_SET_CONTENTS_NONE, 0644, error);
}

static bool write_case(struct runner *runner, const struct job *job, GError **error)
{
    struct arena *arena = job->arena;
    if (runner->scratch == NULL && (runner->scratch = scratch_open(error)) == NULL)
        return false;
    const char *folder = scratch_path(runner->scratch);
    if (!empty_folder(arena, arena_format(arena, "%s/case", folder), error) ||
        !empty_folder(arena, arena_format(arena, "%s/out", folder), error))
        return false;
    struct case_file assembly = job->test_case->assembly;
    if (runner->target->definition->model)
        return write_file(arena, folder, (struct case_file){assembly.name, case_encode(arena, job->test_case)}, error);
    VECTOR_EACH (reference, job->test_case->references)
        if (!write_file(arena, folder, *reference, error))
            return false;
    return write_file(arena, folder, assembly, error);
}

static struct outcome judge(struct runner *runner, const struct job *job, const struct process_result *result,
                            const struct trace *trace)
{
    static const struct trace no_trace;
    return classify(job->arena, runner->target, scratch_path(runner->scratch), result,
                    trace == NULL ? &no_trace : trace);
}

static struct outcome run_command(struct runner *runner, const struct job *job)
{
    const char *path = arena_format(job->arena, "%s/case/%s", scratch_path(runner->scratch),
                                    script_file_name(job->arena, job->test_case->assembly.name));
    VECTOR(const char *) argv = {0};
    for (const char **word = runner->target->command; *word != NULL; word++) {
        g_autoptr(GString) text = g_string_new(*word);
        g_string_replace(text, "@@", path, 0);
        VECTOR_PUSH(job->arena, argv, arena_string(job->arena, bytes_of(text->str)));
    }
    VECTOR_PUSH(job->arena, argv, NULL);
    g_autoptr(GError) error = NULL;
    struct process_result result;
    if (!process_run(job->arena, (struct process_options){.argv = argv.items}, job->limits, &result, &error))
        return not_run(runner, job->arena, error->message);
    return judge(runner, job, &result, NULL);
}

/* Shell text that points the prunable folder at what the case needs of it, or nothing. */
static const char *pruning(struct runner *runner, const struct job *job)
{
    const char *links = arena_format(job->arena, "%s/framework", scratch_path(runner->scratch));
    VECTOR_EACH (folder, runner->target->folders) {
        if (!job->prune || g_strcmp0(folder->name, runner->target->definition->prunable) != 0)
            continue;
        if (runner->pruner == NULL)
            runner->pruner = pruner_open(folder->path, links);
        if (pruner_update(runner->pruner, job->test_case))
            return arena_format(job->arena, "%s=%s\n", folder->name, script_quote(job->arena, links));
    }
    return "";
}

static struct outcome run_stage(struct runner *runner, const struct job *job, enum stage stage)
{
    struct arena *arena = job->arena;
    const struct target *target = runner->target;
    g_autoptr(GError) error = NULL;
    if (runner->shell == NULL &&
        (runner->shell = sandbox_open(target, scratch_path(runner->scratch), true, &error)) == NULL)
        return not_run(runner, arena, error->message);
    const char *script =
        arena_format(arena, "%s%s%sexec %s", pruning(runner, job), script_case(arena, target, job->test_case),
                     job->settings, script_command(arena, target, stage));
    struct trace trace = {0};
    struct process_result result = sandbox_run(runner->shell, arena, script, job->limits, &trace);
    /* Nothing that the case's own code started may see the next case. */
    if (result.ending != PROCESS_ANSWERED || stage == STAGE_RUN)
        sandbox_close(g_steal_pointer(&runner->shell));
    if (result.ending == PROCESS_EXITED)
        return not_run(runner, arena, "the sandbox ended");
    return judge(runner, job, &result, &trace);
}

static bool start_resident(struct runner *runner, const struct job *job)
{
    const struct target *target = runner->target;
    if (runner->resident != NULL && runner->resident_cases < RESIDENT_CASES &&
        strcmp(runner->resident_settings, job->settings) == 0)
        return true;
    sandbox_close(runner->resident);
    g_free(runner->resident_settings);
    runner->resident_settings = g_strdup(job->settings);
    runner->resident_cases = 0;
    runner->resident = sandbox_open(target, scratch_path(runner->scratch), false, NULL);
    const char *start =
        arena_format(job->arena, "{ %sexec %s %s 2>&1; }\n", job->settings,
                     script_command(job->arena, target, STAGE_RUN), target->definition->resident_arguments);
    return runner->resident != NULL &&
           sandbox_ask(runner->resident, job->arena, start, job->limits).ending == PROCESS_ANSWERED;
}

/* A failure here may be an earlier case's doing, so it counts only if it comes again in a process of its own. */
static struct outcome run_resident(struct runner *runner, const struct job *job)
{
    struct process_result result = {.ending = PROCESS_EXITED};
    if (start_resident(runner, job)) {
        runner->resident_cases++;
        result = sandbox_ask(
            runner->resident, job->arena,
            arena_format(job->arena, "case/%s\n", script_file_name(job->arena, job->test_case->assembly.name)),
            job->limits);
    }
    if (result.ending == PROCESS_ANSWERED) {
        struct outcome outcome = judge(runner, job, &result, NULL);
        if (!verdict_is_failure(outcome.verdict))
            return outcome;
    }
    sandbox_close(g_steal_pointer(&runner->resident));
    struct outcome alone = run_stage(runner, job, STAGE_RUN);
    alone.cpu_seconds += result.cpu_seconds;
    return alone;
}

static struct outcome run_job(struct runner *runner, const struct job *job)
{
    const struct definition *definition = runner->target->definition;
    g_autoptr(GError) error = NULL;
    if (!write_case(runner, job, &error))
        return not_run(runner, job->arena, error->message);
    if (runner->target->command != NULL)
        return run_command(runner, job);
    struct outcome outcome = {VERDICT_OK, "", "", 0};
    for (enum stage stage = 0; stage < STAGE_COUNT && outcome.verdict == VERDICT_OK; stage++) {
        if (definition->commands[stage] == NULL)
            continue;
        if (stage == STAGE_RUN && !definition->model && !sandbox_works())
            return not_run(runner, job->arena, "it can run the case's code, and bubblewrap cannot start");
        double earlier = outcome.cpu_seconds;
        bool resident = stage == STAGE_RUN && definition->resident_arguments != NULL;
        outcome = resident ? run_resident(runner, job) : run_stage(runner, job, stage);
        outcome.cpu_seconds += earlier;
    }
    return outcome;
}

/* `seconds` is for a small case, and is cut to the definition's limit. */
static struct process_limits limits_of(const struct target *target, const struct test_case *test_case, double seconds,
                                       bool impatient)
{
    seconds = script_seconds(target, test_case) * MIN(seconds / target->definition->seconds, 1);
    uint64_t bytes = (script_megabytes(target, test_case) << 20) / (impatient ? IMPATIENT_MEMORY_SHARE : 1);
    return (struct process_limits){seconds, MAX(seconds, 1) * wall_per_cpu_second, bytes, NULL};
}

static struct control *run_control(struct runner *runner, const char *settings)
{
    ARENA_SCOPED(arena);
    struct test_case test_case = control_case(&arena);
    struct outcome outcome =
        run_job(runner, &(struct job){&arena, settings, &test_case,
                                      limits_of(runner->target, &test_case, INFINITY, false), false});
    const char *failure = outcome.signature;
    if (outcome.verdict != VERDICT_OK && outcome.verdict != VERDICT_NOT_RUN)
        failure = arena_format(&arena, "a known-good assembly does not pass (%s: %s)", verdict_name(outcome.verdict),
                               outcome.signature);
    struct control *control = g_malloc(sizeof *control + strlen(failure) + 1);
    control->cpu_seconds = outcome.cpu_seconds;
    memcpy(control->failure, failure, strlen(failure) + 1);
    return control;
}

static const struct control *control_of(struct runner *runner, const char *settings)
{
    struct target_memory *memory = runner->target->memory;
    g_mutex_lock(&memory->lock);
    struct control *control = g_hash_table_lookup(memory->controls, settings);
    if (control == NULL) {
        control = run_control(runner, settings);
        g_hash_table_insert(memory->controls, g_strdup(settings), control);
    }
    g_mutex_unlock(&memory->lock);
    return control;
}

/* One frequent hang could take most of a campaign's time. So once there has been one, each run starts with a glance,
 * and only a run that is then stuck in a new place is repeated with the whole limit. */
static struct outcome run_impatiently(struct runner *runner, struct job job, double usual_seconds)
{
    const double glance_seconds = 0.12, least_seconds = 0.3;
    struct runaways *runaways = runner->target->memory->runaways;
    struct outcome outcome = {0};
    job.prune = true;
    if (usual_seconds < 1 && runaways_are_known(runaways)) {
        job.limits = limits_of(runner->target, job.test_case, MAX(usual_seconds, glance_seconds), true);
        outcome = run_job(runner, &job);
        if (outcome.verdict != VERDICT_HANG || runaways_recognise(runaways, job.arena, &outcome))
            return outcome;
    }
    double earlier = outcome.cpu_seconds;
    job.limits = limits_of(runner->target, job.test_case, MAX(usual_seconds * impatience, least_seconds), true);
    outcome = run_job(runner, &job);
    outcome.cpu_seconds += earlier;
    runaways_add(runaways, &outcome);
    return outcome;
}

static struct outcome run_case(struct runner *runner, struct arena *arena, struct run_options options,
                               const struct test_case *test_case)
{
    const struct target *target = runner->target;
    g_autoptr(GError) error = NULL;
    if (runners_cancelled() || target->missing != NULL)
        return not_run(runner, arena, target->missing);
    if (!target_check_knobs(target, options.knobs, &error))
        return not_run(runner, arena, error->message);
    for (const char **feature = words_of(arena, target->definition->unsupported); *feature != NULL; feature++)
        if (feature_is_used(*feature, test_case))
            return not_run(runner, arena, arena_format(arena, "%s does not support %s", target->name, *feature));

    struct job job = {arena, script_settings(arena, target, options.knobs), test_case,
                      limits_of(target, test_case, INFINITY, false), false};
    /* Nothing is known of what the user's command accepts, or of how long it takes. */
    if (target->command != NULL)
        return run_job(runner, &job);
    const struct control *control = control_of(runner, job.settings);
    if (control->failure[0] != '\0')
        return not_run(runner, arena, control->failure);
    double usual = MAX(usual_controls * control->cpu_seconds, options.usual_seconds);
    if (options.impatient)
        return run_impatiently(runner, job, usual);
    job.limits = limits_of(target, test_case, MAX(usual, 1) * patience, false);
    return run_job(runner, &job);
}

void runner_run(struct runner *runner, struct arena *arena, struct run_options options, const struct test_case *cases,
                size_t count, struct outcome *outcomes)
{
    for (size_t index = 0; index < count; index++) {
        ARENA_SCOPED(work);
        outcomes[index] = run_case(runner, &work, options, &cases[index]);
        outcomes[index].signature = arena_string(arena, bytes_of(outcomes[index].signature));
        outcomes[index].output = arena_string(arena, bytes_of(outcomes[index].output));
    }
}

enum acceptance runner_accepts(struct runner *runner, const struct test_case *test_case)
{
    ARENA_SCOPED(arena);
    enum verdict verdict = run_case(runner, &arena, (struct run_options){.impatient = true}, test_case).verdict;
    if (verdict == VERDICT_OK)
        return ACCEPTANCE_YES;
    return verdict == VERDICT_REJECTED || verdict == VERDICT_CRASH ? ACCEPTANCE_NO : ACCEPTANCE_UNKNOWN;
}
