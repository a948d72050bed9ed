/* Cooperative suspension. A mutator stores its mode and then reads the trap; the collector stores the trap and then
 * reads the modes. So one of the two always sees the other. */
#include "harnesses/gcsim/heap.h"

static struct sync_word *mode_of(struct mutator *mutator)
{
    return &((struct managed_thread *)mutator)->mode;
}

void gc_enter_preemptive(struct mutator *mutator)
{
    SYNC_STORE(mutator->thread, mode_of(mutator), PREEMPTIVE, memory_order_release);
}

void gc_leave_preemptive(struct mutator *mutator)
{
    for (;;) {
        SYNC_STORE(mutator->thread, mode_of(mutator), COOPERATIVE, memory_order_seq_cst);
        if (!SYNC_LOAD(mutator->thread, &mutator->gc->trap, memory_order_seq_cst))
            return;
        gc_enter_preemptive(mutator);
        SYNC_WAIT_WHILE(mutator->thread, &mutator->gc->trap, true);
    }
}

void gc_poll(struct mutator *mutator)
{
    if (SYNC_LOAD(mutator->thread, &mutator->gc->trap, memory_order_relaxed)) {
        gc_enter_preemptive(mutator);
        gc_leave_preemptive(mutator);
    }
}

void suspend_mutators(struct gc *gc, struct sync_thread *thread)
{
    SYNC_STORE(thread, &gc->trap, true, memory_order_relaxed);
    SYNC_FENCE(thread, memory_order_seq_cst);
    EACH_THREAD (each, gc)
        SYNC_WAIT_WHILE(thread, &each->mode, COOPERATIVE);
}

void resume_mutators(struct gc *gc, struct sync_thread *thread)
{
    SYNC_STORE(thread, &gc->trap, false, memory_order_release);
}
