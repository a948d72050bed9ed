#include "harnesses/targets/sandbox.h"

#include "harnesses/targets/script.h"
#include "lib/base/text.h"

#include <stdio.h>

enum { START_SECONDS = 60 };
#define FILE_BYTES ((uint64_t)2 << 30)

struct sandbox {
    struct process *shell;
    struct tracer *tracer;
};

struct arguments {
    const char **items;
    size_t count, capacity;
};

static void add_words(struct arena *arena, struct arguments *arguments, const char *const *words)
{
    for (; *words != NULL; words++)
        VECTOR_PUSH(arena, *arguments, *words);
}

/* Each folder keeps its path, so that the tracer finds the files that a process has mapped. */
static void add_visible(struct arena *arena, struct arguments *arguments, const char *path)
{
    add_words(arena, arguments, (const char *[]){"--ro-bind-try", path, path, NULL});
}

static struct arguments confinement(struct arena *arena)
{
    struct arguments arguments = {0};
    add_words(arena, &arguments,
              words_of(arena, "bwrap --unshare-all --die-with-parent --cap-drop ALL --hostname sandbox "
                              "--proc /proc --dev /dev"));
    for (const char **path = words_of(arena, "/usr /bin /lib /lib64 /etc/ld.so.cache /etc/alternatives"); *path != NULL;
         path++)
        add_visible(arena, &arguments, *path);
    return arguments;
}

/* NULL if it works. */
static const char *try_bubblewrap(struct arena *arena)
{
    struct arguments arguments = confinement(arena);
    add_words(arena, &arguments, (const char *[]){"/bin/sh", "-c", ":", NULL});
    VECTOR_PUSH(arena, arguments, NULL);
    struct process_result result;
    if (!process_run(arena, (struct process_options){.argv = arguments.items},
                     (struct process_limits){.wall_seconds = START_SECONDS}, &result, NULL))
        return "it is not installed";
    if (result.status == 0 || result.ending == PROCESS_CANCELLED)
        return NULL;
    return text_line(arena, bytes_slice(result.output, 0, strcspn((const char *)result.output.data, "\n")));
}

bool sandbox_works(void)
{
    enum { WORKS = 1, BROKEN };
    static gsize state;
    if (g_once_init_enter(&state)) {
        ARENA_SCOPED(arena);
        const char *why = try_bubblewrap(&arena);
        if (why != NULL)
            fprintf(stderr,
                    "aotstress: bubblewrap cannot start (%s), so compilers run unconfined and only generated programs "
                    "run\n",
                    why);
        g_once_init_leave(&state, why == NULL ? WORKS : BROKEN);
    }
    return state == WORKS;
}

static struct arguments confinement_of(struct arena *arena, const struct target *target, const char *folder)
{
    struct arguments arguments = confinement(arena);
    for (const char **path = words_of(arena, target->definition->visible); *path != NULL; path++)
        add_visible(arena, &arguments, *path);
    VECTOR_EACH (own, target->folders)
        add_visible(arena, &arguments, own->path);
    if (target->setup != NULL)
        add_visible(arena, &arguments, target->setup);
    add_visible(arena, &arguments, folder);
    const char *out = arena_format(arena, "%s/out", folder);
    add_words(
        arena, &arguments,
        (const char *[]){"--bind", out, out, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", folder, NULL});
    return arguments;
}

struct sandbox *sandbox_open(const struct target *target, const char *folder, bool traced, GError **error)
{
    ARENA_SCOPED(arena);
    bool real = !target->definition->model;
    struct arguments arguments =
        real && sandbox_works() ? confinement_of(&arena, target, folder) : (struct arguments){0};
    VECTOR_PUSH(&arena, arguments, "/bin/sh");
    VECTOR_PUSH(&arena, arguments, NULL);
    const char *environment[] = {("PATH=" SCRIPT_PATH), "LC_ALL=C.UTF-8", arena_format(&arena, "HOME=%s/out", folder),
                                 arena_format(&arena, "TMPDIR=%s/out", folder), NULL};
    struct process_options options = {.argv = arguments.items,
                                      .environment = environment,
                                      .clean_environment = true,
                                      .folder = folder,
                                      .conversational = true,
                                      .file_bytes = FILE_BYTES};
    struct sandbox sandbox = {.shell = process_start(options, error)};
    if (sandbox.shell == NULL)
        return NULL;
    /* The shell's own remarks, such as "Segmentation fault", are no part of a target's output. */
    const char *start =
        arena_format(&arena, "%s%sexec 2>/dev/null; echo 0 >&0\n", script_folders(&arena, target), script_stack_limit);
    struct process_result result =
        sandbox_ask(&sandbox, &arena, start, (struct process_limits){.wall_seconds = START_SECONDS});
    if (result.ending != PROCESS_ANSWERED) {
        kit_fail(error, "the sandbox did not start: %s", g_strstrip(arena_string(&arena, result.output)));
        process_close(sandbox.shell);
        return NULL;
    }
    pid_t shell = process_descend(sandbox.shell);
    /* LeakSanitizer needs ptrace for itself. */
    if (traced && real)
        sandbox.tracer = tracer_attach(shell, target->definition->faults_are_fatal);
    return g_memdup2(&sandbox, sizeof sandbox);
}

void sandbox_close(struct sandbox *sandbox)
{
    if (sandbox == NULL)
        return;
    process_close(sandbox->shell);
    tracer_close(sandbox->tracer);
    g_free(sandbox);
}

struct process_result sandbox_ask(struct sandbox *sandbox, struct arena *arena, const char *line,
                                  struct process_limits limits)
{
    return process_ask(sandbox->shell, arena, line, limits);
}

struct process_result sandbox_run(struct sandbox *sandbox, struct arena *arena, const char *script,
                                  struct process_limits limits, struct trace *trace)
{
    /* Through eval, a syntax error in a definition ends only the subshell. */
    const char *line =
        arena_format(arena, "(exec 2>&1 </dev/null; eval %s); echo $? >&0\n", script_quote(arena, script));
    limits.sample = sandbox->tracer == NULL ? NULL : tracer_sample;
    struct process_result result = sandbox_ask(sandbox, arena, line, limits);
    if (sandbox->tracer != NULL)
        tracer_take(sandbox->tracer, trace);
    return result;
}
