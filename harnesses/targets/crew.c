#include "harnesses/targets/crew.h"

#include "harnesses/targets/definition.h"

struct crew {
    unsigned jobs;
    GAsyncQueue *seats; /* the idle ones; a seat is a table of runners by target */
    GThreadPool *threads;
};

struct task {
    struct run *run;
    struct arena arena;
    GAsyncQueue *done;
};

const char *const *framework_for(struct catalog *catalog, const struct target *target)
{
    static const char *const none[] = {NULL};
    if (target != NULL && target_framework(target)[0] != NULL)
        return target_framework(target);
    static const char *const usual[] = {"coreclr", "crossgen2", "mono-aot"};
    for (size_t index = 0; index < COUNT_OF(usual); index++) {
        const struct target *other = catalog_find(catalog, usual[index], NULL);
        if (other != NULL && target_missing(other) == NULL)
            return target_framework(other);
    }
    return none;
}

struct subject *subject_open(struct catalog *catalog, const struct target *target, const char *const *user_folders,
                             GError **error)
{
    struct references *references =
        references_open(framework_for(catalog, target_missing(target) == NULL ? target : NULL), user_folders, error);
    if (references == NULL)
        return NULL;
    const struct target *coreclr = catalog_find(catalog, "coreclr", NULL);
    const struct target *usual = catalog_find(catalog, target_name(target), NULL);
    char *label = usual == NULL || usual == target
                      ? g_strdup(target_name(target))
                      : g_strconcat(target_name(target), "@", target_version(target), NULL);
    struct subject subject = {target, label, references,
                              coreclr != NULL && target_missing(coreclr) == NULL ? coreclr : NULL};
    return g_memdup2(&subject, sizeof subject);
}

void subject_close(struct subject *subject)
{
    references_close(subject->references);
    g_free(subject->label);
    g_free(subject);
}

static struct runner *runner_of(GHashTable *seat, const struct target *target)
{
    struct runner *runner = g_hash_table_lookup(seat, target);
    if (runner == NULL)
        g_hash_table_insert(seat, (gpointer)target, runner = runner_open(target));
    return runner;
}

static enum acceptance ask_coreclr(GHashTable *seat, const struct subject *subject, const struct test_case *test_case)
{
    return subject->coreclr == NULL ? ACCEPTANCE_UNKNOWN : runner_accepts(runner_of(seat, subject->coreclr), test_case);
}

static bool was_wrongly_rejected(GHashTable *seat, const struct subject *subject, const struct test_case *test_case)
{
    ARENA_SCOPED(scratch);
    return subject->target->definition->commands[STAGE_COMPILE] != NULL &&
           references_missing(subject->references, &scratch, test_case) == NULL &&
           ask_coreclr(seat, subject, test_case) == ACCEPTANCE_YES &&
           references_check(subject->references, &scratch, test_case).case_class != CLASS_SKEWED;
}

static void run_task(gpointer data, gpointer context)
{
    struct task *task = data;
    struct run *run = task->run;
    struct crew *crew = context;
    GHashTable *seat = g_async_queue_pop(crew->seats);
    runner_run(runner_of(seat, run->subject->target), &task->arena, run->options, &run->test_case, 1, &run->outcome);
    if (run->outcome.verdict == VERDICT_REJECTED && was_wrongly_rejected(seat, run->subject, &run->test_case))
        run->outcome.verdict = VERDICT_WRONGLY_REJECTED;
    g_async_queue_push_front(crew->seats, seat);
    g_async_queue_push(task->done, task);
}

struct crew *crew_open(unsigned jobs)
{
    struct crew *crew = g_new0(struct crew, 1);
    crew->jobs = jobs;
    crew->seats = g_async_queue_new_full((GDestroyNotify)g_hash_table_unref);
    for (unsigned job = 0; job < jobs; job++)
        g_async_queue_push(crew->seats, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)runner_close));
    if (jobs > 1)
        crew->threads = g_thread_pool_new(run_task, crew, (int)jobs, TRUE, NULL);
    return crew;
}

void crew_close(struct crew *crew)
{
    g_async_queue_unref(crew->seats);
    if (crew->threads != NULL)
        g_thread_pool_free(crew->threads, FALSE, TRUE);
    g_free(crew);
}

unsigned crew_jobs(const struct crew *crew)
{
    return crew->jobs;
}

void crew_run(struct crew *crew, struct arena *arena, struct run *runs, size_t count)
{
    ARENA_SCOPED(scratch);
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    struct task *tasks = ARENA_ARRAY(&scratch, struct task, count);
    for (size_t index = 0; index < count; index++) {
        tasks[index] = (struct task){&runs[index], .done = done};
        if (crew->threads != NULL)
            g_thread_pool_push(crew->threads, &tasks[index], NULL);
        else
            run_task(&tasks[index], crew);
    }
    for (size_t left = count; left != 0; left--) {
        struct task *task = g_async_queue_pop(done);
        struct outcome *outcome = &task->run->outcome;
        outcome->signature = arena_string(arena, bytes_of(outcome->signature));
        outcome->output = arena_string(arena, bytes_of(outcome->output));
        arena_release(&task->arena);
    }
}

struct outcome crew_run_one(struct crew *crew, struct arena *arena, const struct subject *subject,
                            struct run_options options, const struct test_case *test_case)
{
    struct run run = {subject, options, .test_case = *test_case};
    crew_run(crew, arena, &run, 1);
    return run.outcome;
}

enum acceptance crew_accepts(struct crew *crew, const struct subject *subject, const struct test_case *test_case)
{
    GHashTable *seat = g_async_queue_pop(crew->seats);
    enum acceptance acceptance = ask_coreclr(seat, subject, test_case);
    g_async_queue_push_front(crew->seats, seat);
    return acceptance;
}

struct outcome outcome_for_missing(struct arena *arena, const char *reference)
{
    const char *reason = arena_format(arena,
                                      "it refers to the assembly %s, which is neither in the framework nor beside it; "
                                      "give its folder with -r",
                                      reference);
    return (struct outcome){.verdict = VERDICT_NOT_RUN, .signature = reason, .output = ""};
}

bool outcome_repeats(const struct outcome *first, const struct outcome *second)
{
    return first->verdict == second->verdict && strcmp(first->signature, second->signature) == 0;
}
