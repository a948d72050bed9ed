/* The life of a collector and of one run. */
#include "harnesses/gcsim/heap.h"

#include <assert.h>
#include <stdlib.h>

enum { ADDRESS_SPACE = GC_HEAP_LIMIT * GC_HEAP_SIZE };

static void *zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (memory == NULL)
        abort();
    return memory;
}

struct gc *gc_create(void)
{
    struct gc *gc = zeroed(sizeof *gc);
    gc->machine = (struct gc_machine){
        .scheduler = scheduler_create(),
        .memory = zeroed(ADDRESS_SPACE),
        .cards = zeroed(ADDRESS_SPACE / CARD_SIZE * sizeof(struct sync_word)),
        .verifier_notes = zeroed(ADDRESS_SPACE / OBJECT_ALIGNMENT),
    };
    heap_poison(gc, HEAP_BASE, HEAP_BASE + ADDRESS_SPACE);
    return gc;
}

void gc_destroy(struct gc *gc)
{
    free(gc->machine.verifier_notes);
    free(gc->machine.cards);
    free(gc->machine.memory);
    scheduler_destroy(gc->machine.scheduler);
    free(gc);
}

struct gc_settings gc_choose_settings(struct choices *choices)
{
    static const uint16_t budgets[] = {2048, 1536, 1024, 512};
    struct gc_settings settings = {.heap_count = 1 + choose(choices, GC_HEAP_LIMIT)};
    settings.young_budget = budgets[choose(choices, COUNT_OF(budgets))] / settings.heap_count;
    settings.mutator_count = 2 + choose(choices, GC_MUTATOR_LIMIT - 1);
    return settings;
}

static void run_mutator(struct sync_thread *thread, void *argument)
{
    struct mutator *mutator = argument;
    struct gc *gc = mutator->gc;
    mutator->thread = thread;
    gc_leave_preemptive(mutator);
    gc->program.mutate(gc->program.context, mutator);
    allocate_retire_context(argument);
    gc_enter_preemptive(mutator);
    if (SYNC_ADD(thread, &gc->exited, 1) + 1 == gc->settings.mutator_count)
        collect_stop_serving(gc, thread);
}

static void open_heaps(struct gc *gc)
{
    EACH_HEAP (heap, gc) {
        uintptr_t start = HEAP_BASE + (size_t)(heap - gc->heaps) * GC_HEAP_SIZE;
        *heap = (struct heap){.gc = gc, .starts = {start, start, start}, .end = start};
        if (is_server(gc))
            scheduler_add(gc->machine.scheduler, gc->arena, collect_serve, heap);
    }
    barrier_set_young_range(gc);
}

static void close_heaps(struct gc *gc)
{
    EACH_HEAP (heap, gc) {
        heap_poison(gc, heap->starts[OLDEST], heap->end);
        heap_clear_cards(heap);
    }
}

struct gc_summary gc_run(struct gc *gc, struct arena *arena, struct choices *choices, struct gc_settings settings,
                         struct gc_program program)
{
    assert(settings.heap_count >= 1 && settings.heap_count <= GC_HEAP_LIMIT);
    assert(settings.mutator_count >= 1 && settings.mutator_count <= GC_MUTATOR_LIMIT);
    *gc = (struct gc){
        .machine = gc->machine, .arena = arena, .choices = choices, .settings = settings, .program = program};
#ifdef AOTSTRESS_PLANTED_FAULTS
    gc->fault = fault_selected();
#endif
    EACH_THREAD (each, gc) {
        each->mutator.gc = gc;
        scheduler_add(gc->machine.scheduler, arena, run_mutator, each);
    }
    open_heaps(gc);
    gc->summary.schedule = scheduler_run(gc->machine.scheduler, choices);
    verify_heaps(gc);
    close_heaps(gc);
    return gc->summary;
}
