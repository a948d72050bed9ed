#include "harnesses/gcsim/scheduler.h"

#include "harnesses/fuzz/oracles/oracle.h"
#include "harnesses/gcsim/fiber.h"

#include <assert.h>
#include <stdlib.h>

struct thread {
    struct sync_thread context; /* first, so that the hook finds the rest */
    struct fiber fiber;
    struct scheduler *scheduler;
    thread_body *body; /* NULL once it has returned */
    void *argument;
    const struct sync_access *wait;
};

struct scheduler {
    struct fiber caller;
    struct thread threads[SCHEDULER_THREAD_LIMIT];
    size_t thread_count, unfinished;
    struct choices *choices;
    uint64_t turn_end; /* the step at which the running thread is preempted */
    struct schedule_summary summary;
};

static uintptr_t value_of(struct sync_word *word)
{
    return atomic_load_explicit(&word->value, memory_order_relaxed);
}

static bool can_run(const struct thread *thread)
{
    return thread->body != NULL && (thread->wait == NULL || value_of(thread->wait->word) != thread->wait->expected);
}

/* Some races need a switch within a few steps, and others need one thread to sleep through much of another's work. */
static uint64_t choose_turn_length(struct choices *choices)
{
    static const uint16_t lengths[] = {UINT16_MAX, 1, 1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 50, 90, 200, 500};
    return lengths[choose(choices, COUNT_OF(lengths))];
}

/* The whole scheduling policy: who runs next, and for how long. */
static struct thread *start_turn(struct scheduler *scheduler)
{
    uint8_t ready[SCHEDULER_THREAD_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < scheduler->thread_count; i++)
        if (can_run(&scheduler->threads[i]))
            ready[count++] = (uint8_t)i;
    ORACLE(count > 0, "some thread can always run");
    size_t next = ready[choose(scheduler->choices, count)];
    struct schedule_summary *summary = &scheduler->summary;
    scheduler->turn_end = summary->steps + choose_turn_length(scheduler->choices);
    summary->hash = rng_next(&(struct rng){summary->hash + summary->steps * SCHEDULER_THREAD_LIMIT + next});
    return &scheduler->threads[next];
}

static void end_turn(struct thread *thread)
{
    struct thread *next = start_turn(thread->scheduler);
    if (next != thread) {
        thread->scheduler->summary.switches++;
        fiber_switch(&thread->fiber, &next->fiber);
    }
}

static uintptr_t step(struct sync_thread *context, const struct sync_access *access)
{
    struct thread *thread = (struct thread *)context;
    if (thread->scheduler->summary.steps >= thread->scheduler->turn_end)
        end_turn(thread);
    thread->scheduler->summary.steps++;
    if (access->operation == SYNC_WAIT && value_of(access->word) == access->expected) {
        thread->wait = access;
        end_turn(thread);
        thread->wait = NULL;
    }
    /* One OS thread runs all fibers, so the processor need order nothing. */
    if (access->operation == SYNC_FENCE)
        return 0;
    return sync_perform(access->operation, memory_order_relaxed, access->word, access->operand, access->expected);
}

static struct fiber *run_thread(struct fiber *fiber)
{
    struct thread *thread = (struct thread *)((char *)fiber - offsetof(struct thread, fiber));
    struct scheduler *scheduler = thread->scheduler;
    thread->body(&thread->context, thread->argument);
    thread->body = NULL;
    return --scheduler->unfinished == 0 ? &scheduler->caller : &start_turn(scheduler)->fiber;
}

struct scheduler *scheduler_create(void)
{
    struct scheduler *scheduler = calloc(1, sizeof *scheduler);
    if (scheduler == NULL)
        abort();
    for (size_t i = 0; i < SCHEDULER_THREAD_LIMIT; i++) {
        scheduler->threads[i].scheduler = scheduler;
        fiber_create(&scheduler->threads[i].fiber, run_thread);
    }
    return scheduler;
}

void scheduler_destroy(struct scheduler *scheduler)
{
    for (size_t i = 0; i < SCHEDULER_THREAD_LIMIT; i++)
        fiber_destroy(&scheduler->threads[i].fiber);
    free(scheduler);
}

void scheduler_add(struct scheduler *scheduler, struct arena *arena, thread_body *body, void *argument)
{
    static const struct sync_hooks hooks = {step};
    assert(scheduler->thread_count < SCHEDULER_THREAD_LIMIT);
    struct thread *thread = &scheduler->threads[scheduler->thread_count++];
    thread->context = (struct sync_thread){arena, &hooks};
    thread->body = body;
    thread->argument = argument;
}

struct schedule_summary scheduler_run(struct scheduler *scheduler, struct choices *choices)
{
    scheduler->choices = choices;
    scheduler->summary = (struct schedule_summary){0};
    scheduler->unfinished = scheduler->thread_count;
    fiber_switch(&scheduler->caller, &start_turn(scheduler)->fiber);
    scheduler->thread_count = 0;
    return scheduler->summary;
}
