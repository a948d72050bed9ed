#include "harnesses/targets/runner.h"

#include "harnesses/targets/control.h"
#include "harnesses/targets/job.h"
#include "harnesses/targets/runaways.h"
#include "harnesses/targets/script.h"

#include <math.h>

enum { RESIDENT_CASES = 500 }; /* what a resident process cannot unload adds up */

/* A run usually takes less than 5 controls. An impatient one may take 6 times that, and a patient one 10 times. */
static const double usual_controls = 5, impatience = 6, patience = 10;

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

static struct outcome run_command(const struct job *job)
{
    struct runner *runner = job->runner;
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
        return job_not_run(runner, job->arena, error->message);
    return job_judge(job, &result, NULL);
}

static struct outcome run_stage(const struct job *job, enum stage stage)
{
    const char *command = arena_format(job->arena, "exec %s", script_command(job->arena, job->runner->target, stage));
    struct outcome outcome = job_run(job, command);
    /* Nothing that the case's own code started may see the next case. */
    if (stage == STAGE_RUN)
        sandbox_close(g_steal_pointer(&job->runner->shell));
    return outcome;
}

static bool start_resident(const struct job *job)
{
    struct runner *runner = job->runner;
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
static struct outcome run_resident(const struct job *job)
{
    struct runner *runner = job->runner;
    struct process_result result = {.ending = PROCESS_EXITED};
    if (start_resident(job)) {
        runner->resident_cases++;
        result = sandbox_ask(
            runner->resident, job->arena,
            arena_format(job->arena, "case/%s\n", script_file_name(job->arena, job->test_case->assembly.name)),
            job->limits);
    }
    if (result.ending == PROCESS_ANSWERED) {
        struct outcome outcome = job_judge(job, &result, NULL);
        if (!verdict_is_failure(outcome.verdict))
            return outcome;
    }
    sandbox_close(g_steal_pointer(&runner->resident));
    struct outcome alone = run_stage(job, STAGE_RUN);
    alone.cpu_seconds += result.cpu_seconds;
    return alone;
}

static struct outcome run_job(const struct job *job)
{
    struct runner *runner = job->runner;
    const struct definition *definition = runner->target->definition;
    g_autoptr(GError) error = NULL;
    if (!job_write_case(job, &error))
        return job_not_run(runner, job->arena, error->message);
    if (runner->target->command != NULL)
        return run_command(job);
    struct outcome outcome = {VERDICT_OK, "", "", 0};
    for (enum stage stage = 0; stage < STAGE_COUNT && outcome.verdict == VERDICT_OK; stage++) {
        if (definition->commands[stage] == NULL)
            continue;
        if (stage == STAGE_RUN && !definition->model && !sandbox_works())
            return job_not_run(runner, job->arena, "it can run the case's code, and bubblewrap cannot start");
        double earlier = outcome.cpu_seconds;
        bool resident = stage == STAGE_RUN && definition->resident_arguments != NULL;
        outcome = resident ? run_resident(job) : run_stage(job, stage);
        outcome.cpu_seconds += earlier;
    }
    return outcome;
}

static struct outcome run_control(struct arena *arena, void *context)
{
    struct job job = *(const struct job *)context;
    struct test_case test_case = control_case(arena);
    job.arena = arena;
    job.test_case = &test_case;
    job.limits = job_limits(job.runner->target, &test_case, INFINITY, false);
    return run_job(&job);
}

/* One frequent hang could take most of a campaign's time. So once there has been one, each run starts with a glance,
 * and only a run that is then stuck in a new place is repeated with the whole limit. */
static struct outcome run_impatiently(struct job job, double usual_seconds)
{
    struct runner *runner = job.runner;
    const double glance_seconds = 0.12, least_seconds = 0.3;
    struct runaways *runaways = runner->target->memory->runaways;
    struct outcome outcome = {0};
    job.prune = true;
    if (usual_seconds < 1 && runaways_are_known(runaways)) {
        job.limits = job_limits(runner->target, job.test_case, MAX(usual_seconds, glance_seconds), true);
        outcome = run_job(&job);
        if (outcome.verdict != VERDICT_HANG || runaways_recognise(runaways, job.arena, &outcome))
            return outcome;
    }
    double earlier = outcome.cpu_seconds;
    job.limits = job_limits(runner->target, job.test_case, MAX(usual_seconds * impatience, least_seconds), true);
    outcome = run_job(&job);
    outcome.cpu_seconds += earlier;
    runaways_add(runaways, &outcome);
    return outcome;
}

static struct outcome run_case(struct runner *runner, struct arena *arena, struct run_options options,
                               const struct test_case *test_case)
{
    const struct target *target = runner->target;
    const char *refusal = job_refusal(arena, target, options.knobs, test_case);
    if (refusal != NULL)
        return job_not_run(runner, arena, refusal);

    struct job job = {runner,
                      arena,
                      script_settings(arena, target, options.knobs),
                      test_case,
                      job_limits(target, test_case, INFINITY, false),
                      false};
    /* Nothing is known of what the user's command accepts, or of how long it takes. */
    if (target->command != NULL)
        return run_job(&job);
    const struct control *control = control_of(target, job.settings, run_control, &job);
    if (control->failure[0] != '\0')
        return job_not_run(runner, arena, control->failure);
    double usual = MAX(usual_controls * control->cpu_seconds, options.usual_seconds);
    if (options.impatient)
        return run_impatiently(job, usual);
    job.limits = job_limits(target, test_case, MAX(usual, 1) * patience, false);
    return run_job(&job);
}

void runner_run(struct runner *runner, struct arena *arena, struct run_options options, const struct test_case *cases,
                size_t count, struct outcome *outcomes)
{
    for (size_t index = 0; index < count; index++) {
        ARENA_SCOPED(work);
        outcomes[index] = outcome_copy(arena, run_case(runner, &work, options, &cases[index]));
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
