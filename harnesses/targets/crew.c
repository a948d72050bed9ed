#include "harnesses/targets/crew.h"

#include "harnesses/targets/comparison.h"
#include "harnesses/targets/definition.h"

struct crew {
    unsigned jobs;
    GAsyncQueue *seats; /* the idle ones */
    GThreadPool *threads;
};

struct seat {
    GHashTable *runners; /* by target */
};

struct task {
    seat_work *work;
    void *item;
    GAsyncQueue *done;
};

/* A run, and where its outcome lives until the crew is done. */
struct pending_run {
    struct run *run;
    struct arena arena;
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

struct runner *seat_runner(struct seat *seat, const struct target *target)
{
    struct runner *runner = g_hash_table_lookup(seat->runners, target);
    if (runner == NULL)
        g_hash_table_insert(seat->runners, (gpointer)target, runner = runner_open(target));
    return runner;
}

static struct seat *seat_open(void)
{
    struct seat seat = {g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)runner_close)};
    return g_memdup2(&seat, sizeof seat);
}

static void seat_close(gpointer data)
{
    struct seat *seat = data;
    g_hash_table_unref(seat->runners);
    g_free(seat);
}

static enum acceptance ask_coreclr(struct seat *seat, const struct subject *subject, const struct test_case *test_case)
{
    return subject->coreclr == NULL ? ACCEPTANCE_UNKNOWN
                                    : runner_accepts(seat_runner(seat, subject->coreclr), test_case);
}

void seat_review_rejection(struct seat *seat, const struct subject *subject, const struct test_case *test_case,
                           struct outcome *outcome)
{
    ARENA_SCOPED(scratch);
    if (outcome->verdict == VERDICT_REJECTED && subject->target->definition->commands[STAGE_COMPILE] != NULL &&
        references_missing(subject->references, &scratch, test_case) == NULL &&
        ask_coreclr(seat, subject, test_case) == ACCEPTANCE_YES &&
        references_check(subject->references, &scratch, test_case).case_class != CLASS_SKEWED)
        outcome->verdict = VERDICT_WRONGLY_REJECTED;
}

static void run_task(gpointer data, gpointer context)
{
    struct task *task = data;
    struct crew *crew = context;
    struct seat *seat = g_async_queue_pop(crew->seats);
    task->work(seat, task->item);
    g_async_queue_push_front(crew->seats, seat);
    g_async_queue_push(task->done, task);
}

struct crew *crew_open(unsigned jobs)
{
    struct crew *crew = g_new0(struct crew, 1);
    crew->jobs = jobs;
    crew->seats = g_async_queue_new_full(seat_close);
    for (unsigned job = 0; job < jobs; job++)
        g_async_queue_push(crew->seats, seat_open());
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

void crew_share(struct crew *crew, seat_work *work, void *items, size_t item_size, size_t count)
{
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    g_autofree struct task *tasks = g_new(struct task, count);
    for (size_t index = 0; index < count; index++) {
        tasks[index] = (struct task){work, (char *)items + index * item_size, done};
        if (crew->threads != NULL)
            g_thread_pool_push(crew->threads, &tasks[index], NULL);
        else
            run_task(&tasks[index], crew);
    }
    for (size_t left = count; left != 0; left--)
        g_async_queue_pop(done);
}

static void run_one(struct seat *seat, void *item)
{
    struct pending_run *pending = item;
    struct run *run = pending->run;
    runner_run(seat_runner(seat, run->subject->target), &pending->arena, run->options, &run->test_case, 1,
               &run->outcome);
    seat_review_rejection(seat, run->subject, &run->test_case, &run->outcome);
    if (run->options.compares && run->outcome.verdict == VERDICT_OK)
        comparison_run(seat, &pending->arena, run);
}

void crew_run(struct crew *crew, struct arena *arena, struct run *runs, size_t count)
{
    g_autofree struct pending_run *pending = g_new0(struct pending_run, count);
    for (size_t index = 0; index < count; index++) {
        pending[index].run = &runs[index];
        runs[index].outcome = (struct outcome){VERDICT_NOT_RUN, "", "", 0};
    }
    crew_share(crew, run_one, pending, sizeof *pending, count);
    for (size_t index = 0; index < count; index++) {
        runs[index].outcome = outcome_copy(arena, runs[index].outcome);
        arena_release(&pending[index].arena);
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
    struct seat *seat = g_async_queue_pop(crew->seats);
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
