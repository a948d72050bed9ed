/* Simulated threads. Each access through lib/sync is a step, and the choices decide after which steps another thread
 * runs. Memory is sequentially consistent. */
#pragma once

#include "lib/base/choices.h"
#include "lib/sync/sync.h"

enum { SCHEDULER_THREAD_LIMIT = 8 };

typedef void thread_body(struct sync_thread *thread, void *argument);

/* A scheduler keeps its stacks from run to run, and nothing else. */
struct scheduler *scheduler_create(void);
void scheduler_destroy(struct scheduler *scheduler);

/* Adds a thread to the next run. Its context holds `arena`, which simulated threads may share. */
void scheduler_add(struct scheduler *scheduler, struct arena *arena, thread_body *body, void *argument);

struct schedule_summary {
    uint64_t steps;
    uint64_t switches; /* away from a thread that had not returned */
    uint64_t hash;     /* of which thread ran from which step */
};

/* Runs the threads until all have returned. An oracle fails if those that are left all wait. */
struct schedule_summary scheduler_run(struct scheduler *scheduler, struct choices *choices);
