/* The simulated garbage collector, as the threads that allocate see it (docs/simulator.md). Whatever goes wrong in the
 * heap fails an oracle. */
#pragma once

#include "harnesses/gcsim/scheduler.h"
#include "lib/typesystem/layout.h"

enum {
    GC_HEAP_LIMIT = 4,
    GC_MUTATOR_LIMIT = SCHEDULER_THREAD_LIMIT - GC_HEAP_LIMIT,
    GC_GENERATIONS = 3,
    GC_ROOTS = 6,             /* of each mutator */
    GC_STATICS = 2,           /* roots that all share */
    GC_FIELDS_LIMIT = 1024,   /* bytes in one object */
    GC_HEAP_SIZE = 128 << 10, /* all that is live must fit in any one heap */
};

/* A simulated address, which is the same in every run; 0 is null. It is stale after any call that may collect, unless
 * it is read again from a root. */
struct reference {
    uintptr_t address;
};

struct gc_settings {
    size_t heap_count;   /* 1 is workstation GC, more is server GC */
    size_t young_budget; /* the bytes that one heap hands out between collections */
    size_t mutator_count;
};

/* A thread that runs managed code. It starts cooperative: no collection runs until it polls. */
struct mutator {
    struct sync_thread *thread;
    struct gc *gc;
    struct reference roots[GC_ROOTS];
};

/* What runs on the collector. */
struct gc_program {
    void (*mutate)(void *context, struct mutator *mutator); /* the body of each mutator */
    /* How to scan an instance. It takes no simulated step. */
    const struct layout *(*layout_of)(void *context, const struct type *type);
    void *context;
};

struct gc_summary {
    struct schedule_summary schedule;
    uint32_t collections[GC_GENERATIONS]; /* by the oldest generation condemned */
    uint32_t compactions, moved, freed, found_by_card;
};

/* A collector keeps its stacks and its address space from run to run, and nothing else. */
struct gc *gc_create(void);
void gc_destroy(struct gc *gc);

/* Takes one choice for each setting, in the order of the fields. */
struct gc_settings gc_choose_settings(struct choices *choices);

/* Runs the mutators over empty heaps until all have returned. */
struct gc_summary gc_run(struct gc *gc, struct arena *arena, struct choices *choices, struct gc_settings settings,
                         struct gc_program program);

/* These may collect. */

/* Zeroed objects: an instance, an array of references, and bytes that hold no reference. */
struct reference gc_new_instance(struct mutator *mutator, const struct type *type);
struct reference gc_new_array(struct mutator *mutator, size_t length);
struct reference gc_new_data(struct mutator *mutator, size_t size);

/* Lets a pending collection run. */
void gc_poll(struct mutator *mutator);

/* Between these two the thread is preemptive: collections run beside it, and it must not touch objects or roots. A
 * thread is preemptive whenever it waits for another. */
void gc_enter_preemptive(struct mutator *mutator);
void gc_leave_preemptive(struct mutator *mutator);

/* Collects `generation` and all that are younger. */
void gc_collect(struct mutator *mutator, unsigned generation);

/* These never collect. */

/* What an instance's header points at: the loader's type, which like the runtime's MethodTable leads to its layout and
 * its slots. NULL for other objects. */
const struct type *gc_type(struct mutator *mutator, struct reference object);

size_t gc_fields_size(struct mutator *mutator, struct reference object);

/* A number from 1 that stays with the object when it moves. */
uint32_t gc_identity(struct mutator *mutator, struct reference object);

/* Fields that hold no reference. */
void *gc_data(struct mutator *mutator, struct reference object, size_t offset, size_t size);

/* A load acquires. A store releases, and passes the write barrier. */
struct reference gc_load(struct mutator *mutator, struct reference object, size_t offset);
void gc_store(struct mutator *mutator, struct reference object, size_t offset, struct reference value);
struct reference gc_load_static(struct mutator *mutator, size_t index);
void gc_store_static(struct mutator *mutator, size_t index, struct reference value);
