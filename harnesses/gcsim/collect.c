/* One collection from request to resumption. Under server GC each heap's thread does that heap's share, and they meet
 * at a join between phases. Under workstation GC the mutator that asked does it all. */
#include "harnesses/gcsim/heap.h"

#define STOP_SERVING UINTPTR_MAX

enum stage { STAGE_START = 1, STAGE_MARKED, STAGE_PLANNED, STAGE_RELOCATED, STAGE_COMPACTED, STAGE_DONE };

/* Waits for all GC threads. The last to arrive runs `alone`, which may be NULL, before any goes on. */
static void join(struct gc *gc, struct sync_thread *thread, enum stage stage,
                 void (*alone)(struct gc *gc, struct sync_thread *thread))
{
    struct join *state = &gc->join;
    uintptr_t round = SYNC_LOAD(thread, &state->round, memory_order_acquire);
    uintptr_t others = SYNC_COMPARE_SWAP(thread, &state->stage, 0, stage);
    ORACLE(others == 0 || others == stage, "all GC threads wait at the same join");
    if (SYNC_ADD(thread, &state->arrived, 1) + 1 < gc->settings.heap_count) {
        SYNC_WAIT_WHILE(thread, &state->round, round);
        return;
    }
    if (alone != NULL)
        alone(gc, thread);
    SYNC_STORE(thread, &state->arrived, 0, memory_order_relaxed);
    SYNC_STORE(thread, &state->stage, 0, memory_order_relaxed);
    SYNC_STORE(thread, &state->round, round + 1, memory_order_release);
}

static void begin_collection(struct gc *gc, struct sync_thread *thread)
{
    suspend_mutators(gc, thread);
    EACH_THREAD (each, gc)
        allocate_retire_context(each);
    gc->fingerprint = verify_heaps(gc);
}

static void end_collection(struct gc *gc, struct sync_thread *thread)
{
    ORACLE(verify_heaps(gc) == gc->fingerprint, "a collection changes nothing that is reachable");
    barrier_set_young_range(gc);
    gc->summary.collections[gc->collection.condemned]++;
    gc->summary.compactions += gc->collection.compacts;
    resume_mutators(gc, thread);
    SYNC_ADD(thread, &gc->finished, 1);
}

static void collect_heap(struct heap *heap, struct sync_thread *thread)
{
    struct gc *gc = heap->gc;
    join(gc, thread, STAGE_START, begin_collection);
    phase_mark(heap, thread);
    join(gc, thread, STAGE_MARKED, NULL);
    phase_plan(heap);
    join(gc, thread, STAGE_PLANNED, NULL);
    if (gc->collection.compacts) {
        phase_relocate(heap);
        join(gc, thread, STAGE_RELOCATED, NULL);
    }
    phase_compact_or_sweep(heap);
    join(gc, thread, STAGE_COMPACTED, NULL);
    phase_update_cards(heap);
    join(gc, thread, STAGE_DONE, end_collection);
}

void collect_serve(struct sync_thread *thread, void *argument)
{
    struct heap *heap = argument;
    for (uintptr_t served = 0; SYNC_WAIT_WHILE(thread, &heap->gc->requested, served) != STOP_SERVING; served++)
        collect_heap(heap, thread);
}

void collect_stop_serving(struct gc *gc, struct sync_thread *thread)
{
    SYNC_STORE(thread, &gc->requested, STOP_SERVING, memory_order_release);
}

static void request(struct mutator *mutator, struct collection collection, bool even_after_another)
{
    struct gc *gc = mutator->gc;
    struct sync_thread *thread = mutator->thread;
    uintptr_t seen = SYNC_LOAD(thread, &gc->finished, memory_order_relaxed);
    gc_enter_preemptive(mutator);
    SYNC_LOCK(thread, &gc->collecting);
    uintptr_t finished = SYNC_LOAD(thread, &gc->finished, memory_order_relaxed);
    if (finished == seen || even_after_another) {
        gc->collection = collection;
        if (is_server(gc))
            SYNC_ADD(thread, &gc->requested, 1);
        else
            collect_heap(&gc->heaps[0], thread);
        SYNC_WAIT_WHILE(thread, &gc->finished, finished);
    }
    /* Cooperative first, so that no other collection comes between this one and the allocation that needed it. */
    gc_leave_preemptive(mutator);
    SYNC_UNLOCK(thread, &gc->collecting);
}

static struct collection choose_collection(struct gc *gc, unsigned generation)
{
    return (struct collection){generation, .compacts = choose(gc->choices, 4) != 3};
}

void collect_now(struct mutator *mutator, struct collection collection)
{
    request(mutator, collection, true);
}

void collect_for_budget(struct mutator *mutator)
{
    static const uint8_t generations[] = {0, 0, 0, 0, 1, 1, 1, 2};
    struct gc *gc = mutator->gc;
    request(mutator, choose_collection(gc, generations[choose(gc->choices, COUNT_OF(generations))]), false);
}

void gc_collect(struct mutator *mutator, unsigned generation)
{
    collect_now(mutator, choose_collection(mutator->gc, generation));
}
