#include "harnesses/targets/execution.h"

#include "harnesses/targets/script.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_LIMIT = 256 << 20, SHELL_BLOCK = 512, LOG_FILE_LIMIT = 16 };

enum mention { MENTION_COMPILED, MENTION_FALLBACK };

/* The first of a list of settings that does not hold, or NULL. One for a knob that is not there holds. */
static const char *unmet(struct arena *arena, const struct definition *definition, const char *list,
                         const char *const *knobs)
{
    for (const char **setting = words_of(arena, list); *setting != NULL; setting++)
        VECTOR_EACH (knob, definition->knobs) {
            const char *name = arena_format(arena, "%s=", knob->name);
            if (g_str_has_prefix(*setting, name) &&
                strcmp(*setting + strlen(name), knob_choice(knob, knobs)->name) != 0)
                return *setting;
        }
    return NULL;
}

const char *execution_obstacle(struct arena *arena, const struct target *target, struct run_options options,
                               const struct test_case *test_case)
{
    const struct program_format *program = &target->definition->program;
    if (program->commands[STAGE_RUN] == NULL || program->reference == NULL)
        return arena_format(arena, "%s cannot run what it compiles", target->name);
    if (target->equipped->missing != NULL)
        return arena_format(arena, "for running programs, %s", target->equipped->missing);
    const char *setting = unmet(arena, target->definition, program->needs, options.knobs);
    if (setting != NULL)
        return arena_format(arena, "a program runs only with %s", setting);
    setting = unmet(arena, target->definition, program->upgrades_need, options.knobs);
    if (setting != NULL && test_case->upgrades.count != 0)
        return arena_format(arena, "a reference may change only with %s", setting);
    return options.generated || sandbox_works() ? NULL : "its code would run, and bubblewrap cannot start";
}

struct test_case execution_input(struct arena *arena, const struct target *target, const struct test_case *test_case)
{
    return target->definition->program.links_upgrades ? case_at_run_time(arena, test_case) : *test_case;
}

struct outcome execution_prepare(const struct job *job, enum side side)
{
    struct arena *arena = job->arena;
    const struct target *target = job->runner->target;
    struct test_case input = execution_input(arena, target, job->test_case);
    struct test_case running = case_at_run_time(arena, job->test_case);
    struct job build = *job;
    build.test_case = &input;
    g_autoptr(GError) error = NULL;
    if (!job_write_case(&build, &error) || !job_write_folder(job, "running", &running, &error))
        return job_not_run(job->runner, arena, error->message);
    struct outcome outcome = {VERDICT_OK, "", "", 0};
    for (enum stage stage = 0; side == SIDE_TARGET && stage < STAGE_RUN && outcome.verdict == VERDICT_OK; stage++) {
        const char *command = script_build(arena, target, stage);
        if (command == NULL)
            continue;
        struct outcome earlier = outcome;
        outcome = job_run(&build, arena_format(arena, "%sexec %s", script_major(arena, target), command));
        outcome.cpu_seconds += earlier.cpu_seconds;
        if (outcome.verdict == VERDICT_OK)
            outcome.output = arena_format(arena, "%s%s", earlier.output, outcome.output);
        else
            outcome.output = arena_format(arena, BUILD_HEADING "%s", outcome.output);
    }
    return outcome;
}

/* The program could write there, so this follows no link and waits for no pipe. The bytes have a NUL after them. */
static struct bytes read_left_file(struct arena *arena, int folder, const char *name)
{
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    struct bytes contents = BYTES("");
    if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
        size_t size = size_min((size_t)status.st_size, FILE_LIMIT);
        uint8_t *data = arena_allocate(arena, size + 1);
        ssize_t got = TEMP_FAILURE_RETRY(read(file, data, size));
        contents = (struct bytes){data, got < 0 ? 0 : (size_t)got};
    }
    if (file >= 0)
        close(file);
    return contents;
}

/* A mention is of a method, of all that have its name, or of all that its type has. */
static uint64_t mention_tag(struct bytes type, enum mention mention)
{
    return bytes_hash(type, mention);
}

static struct bytes group_of(const GMatchInfo *match, struct bytes text, int group)
{
    int start = -1, end = -1;
    g_match_info_fetch_pos(match, group, &start, &end);
    return start < 0 ? BYTES("") : bytes_slice(text, (size_t)start, (size_t)(end - start));
}

static void note_mentions(struct map *mentions, struct bytes log, const struct patterns *patterns, enum mention mention)
{
    VECTOR_EACH (pattern, *patterns) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match_full(*pattern, (const char *)log.data, (gssize)log.size, 0, 0, &match, NULL);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            struct bytes type = group_of(match, log, 1), method = group_of(match, log, 2);
            *map_slot(mentions, method, mention_tag(type, mention)) = true;
            *map_slot(mentions, method, mention_tag(BYTES(""), mention)) = true;
            *map_slot(mentions, BYTES(""), mention_tag(type, mention)) = true;
        }
    }
}

static void read_logs(struct execution *execution, struct arena *arena, const struct program_format *program,
                      const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    g_autoptr(GDir) logs = g_dir_open(path, 0, NULL);
    const char *name;
    for (int count = 0; logs != NULL && count < LOG_FILE_LIMIT && (name = g_dir_read_name(logs)) != NULL; count++) {
        struct bytes log = read_left_file(arena, folder, name);
        note_mentions(&execution->mentions, log, &program->compiled, MENTION_COMPILED);
        note_mentions(&execution->mentions, log, &program->fallback, MENTION_FALLBACK);
    }
    close(folder);
}

static bool renew(const char *path, bool is_folder, GError **error)
{
    if (unlink(path) != 0)
        folder_remove(path);
    return !is_folder || folder_create(path, error);
}

static const char *trouble_with(const struct process_result *result)
{
    if (result->ending == PROCESS_CANCELLED)
        return "cancelled";
    if (result->ending == PROCESS_EXITED)
        return "the sandbox ended";
    bool killed = result->ending == PROCESS_ANSWERED && result->status == PROCESS_SIGNALLED + SIGKILL;
    return killed ? "it was killed from outside" : NULL;
}

/* Each run has a sandbox of its own. It is not traced, since to a program a fault is an everyday exception. */
struct execution execution_run(const struct job *job, enum side side, const char *argument, double seconds)
{
    struct arena *arena = job->arena;
    const struct target *target = job->runner->target->equipped;
    const struct program_format *program = &target->definition->program;
    const char *folder = scratch_path(job->runner->scratch);
    const char *printed = arena_format(arena, "%s/out/printed", folder),
               *logs = arena_format(arena, "%s/out/log", folder);
    struct execution execution = {.mentions.arena = arena, .needs_mention = program->compiled.count != 0};
    g_autoptr(GError) error = NULL;
    struct sandbox *sandbox = NULL;
    if (!renew(printed, false, &error) || !renew(logs, true, &error) ||
        !renew(arena_format(arena, "%s/out/run", folder), true, &error) ||
        (sandbox = sandbox_open(target, folder, false, &error)) == NULL) {
        execution.trouble = arena_string(arena, bytes_of(error->message));
        return execution;
    }
    const char *script = arena_format(
        arena, "%s%s%sset -- %s\nulimit -f %d\nexec >out/printed\n%s", script_case(arena, target, job->test_case),
        job->settings, script_functions(arena, target), argument == NULL ? "" : script_quote(arena, argument),
        FILE_LIMIT / SHELL_BLOCK, script_execution(arena, target, side));
    struct process_limits limits = job_limits_exactly(seconds, script_megabytes(target, job->test_case) << 20);
    execution.process = sandbox_run(sandbox, arena, script, limits, NULL);
    sandbox_close(sandbox);
    execution.trouble = trouble_with(&execution.process);
    execution.printed = read_left_file(arena, AT_FDCWD, printed);
    if (side == SIDE_TARGET)
        read_logs(&execution, arena, program, logs);
    return execution;
}

bool execution_proves(const struct execution *execution, const char *type, const char *method)
{
    struct bytes owner = type == NULL ? BYTES("") : bytes_of(type);
    return !map_get(&execution->mentions, bytes_of(method), mention_tag(owner, MENTION_FALLBACK)) &&
           (!execution->needs_mention ||
            map_get(&execution->mentions, bytes_of(method), mention_tag(owner, MENTION_COMPILED)));
}

bool execution_fell_back(const struct execution *execution, const char *type)
{
    return map_get(&execution->mentions, BYTES(""), mention_tag(bytes_of(type), MENTION_FALLBACK));
}

const char *execution_stop(const struct execution *execution)
{
    return execution->process.ending == PROCESS_OUT_OF_TIME     ? "a hang"
           : execution->process.ending == PROCESS_OUT_OF_MEMORY ? "too much memory"
                                                                : "a crash";
}
