#include "harnesses/targets/job.h"

#include "harnesses/targets/classify.h"
#include "harnesses/targets/control.h"
#include "harnesses/targets/script.h"
#include "harnesses/targets/scrub.h"
#include "lib/base/text.h"

#include <unistd.h>

enum { IMPATIENT_MEMORY_SHARE = 4 };

static const double wall_per_cpu_second = 100;

const char *job_refusal(struct arena *arena, const struct target *target, const char *const *knobs,
                        const struct test_case *test_case)
{
    g_autoptr(GError) error = NULL;
    if (runners_cancelled())
        return "cancelled";
    if (target->missing != NULL)
        return target->missing;
    if (!target_check_knobs(target, knobs, &error))
        return arena_string(arena, bytes_of(error->message));
    for (const char **feature = words_of(arena, target->definition->unsupported); *feature != NULL; feature++)
        if (feature_is_used(*feature, test_case))
            return arena_format(arena, "%s does not support %s", target->name, *feature);
    return NULL;
}

struct outcome job_not_run(const struct runner *runner, struct arena *arena, const char *reason)
{
    const char *scratch = runner->scratch == NULL ? NULL : scratch_path(runner->scratch);
    reason = runners_cancelled() ? "cancelled" : scrub(arena, runner->target->equipped, scratch, reason);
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
    return g_file_set_contents_full(arena_format(arena, "%s/%s", folder, script_file_name(arena, file.name)),
                                    file.contents.size == 0 ? "" : (const char *)file.contents.data,
                                    (gssize)file.contents.size, G_FILE_SET_CONTENTS_NONE, 0644, error);
}

bool job_write_folder(const struct job *job, const char *name, const struct test_case *test_case, GError **error)
{
    const char *folder = arena_format(job->arena, "%s/%s", scratch_path(job->runner->scratch), name);
    if (!empty_folder(job->arena, folder, error))
        return false;
    VECTOR_EACH (reference, test_case->references)
        if (!write_file(job->arena, folder, *reference, error))
            return false;
    return write_file(job->arena, folder, test_case->assembly, error);
}

bool job_write_case(const struct job *job, GError **error)
{
    struct runner *runner = job->runner;
    if (runner->scratch == NULL && (runner->scratch = scratch_open(error)) == NULL)
        return false;
    struct test_case files = *job->test_case;
    if (runner->target->definition->model)
        files = (struct test_case){.assembly = {files.assembly.name, case_encode(job->arena, job->test_case)}};
    return empty_folder(job->arena, arena_format(job->arena, "%s/out", scratch_path(runner->scratch)), error) &&
           job_write_folder(job, "case", &files, error);
}

struct outcome job_judge(const struct job *job, const struct process_result *result, const struct trace *trace)
{
    struct runner *runner = job->runner;
    static const struct trace no_trace;
    return classify(job->arena, runner->target, scratch_path(runner->scratch), result,
                    trace == NULL ? &no_trace : trace);
}

/* Shell text that points the prunable folder at what the case needs of it, or nothing. */
static const char *pruning(const struct job *job)
{
    struct runner *runner = job->runner;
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

struct outcome job_run(const struct job *job, const char *command)
{
    struct runner *runner = job->runner;
    struct arena *arena = job->arena;
    const struct target *target = runner->target;
    g_autoptr(GError) error = NULL;
    if (runner->shell == NULL &&
        (runner->shell = sandbox_open(target, scratch_path(runner->scratch), true, &error)) == NULL)
        return job_not_run(runner, arena, error->message);
    const char *script = arena_format(arena, "%s%s%s%s", pruning(job), script_case(arena, target, job->test_case),
                                      job->settings, command);
    struct trace trace = {0};
    struct process_result result = sandbox_run(runner->shell, arena, script, job->limits, &trace);
    if (result.ending != PROCESS_ANSWERED)
        sandbox_close(g_steal_pointer(&runner->shell));
    if (result.ending == PROCESS_EXITED)
        return job_not_run(runner, arena, "the sandbox ended");
    return job_judge(job, &result, &trace);
}

struct process_limits job_limits(const struct target *target, const struct test_case *test_case, double seconds,
                                 bool impatient)
{
    seconds = script_seconds(target, test_case) * MIN(seconds / target->definition->seconds, 1);
    uint64_t bytes = (script_megabytes(target, test_case) << 20) / (impatient ? IMPATIENT_MEMORY_SHARE : 1);
    return job_limits_exactly(seconds, bytes);
}

struct process_limits job_limits_exactly(double seconds, uint64_t bytes)
{
    return (struct process_limits){seconds, MAX(seconds, 1) * wall_per_cpu_second, bytes, NULL};
}
