/* The collector's own state, shared by the files of this folder. */
#pragma once

#include "harnesses/fuzz/oracles/oracle.h"
#include "harnesses/gcsim/faults.h"
#include "harnesses/gcsim/gc.h"

enum {
    HEAP_BASE = 0x10000000, /* the simulated address of the first heap; the others follow it */
    OBJECT_ALIGNMENT = 32,  /* no less than a header, so that a free object fits any gap */
    CARD_SIZE = 128,
    SLOT_SIZE = sizeof(struct sync_word),
    OLDEST = GC_GENERATIONS - 1,
    POISON = 0xDD,
};

enum object_kind { OBJECT_FREE = 1, OBJECT_INSTANCE, OBJECT_ARRAY, OBJECT_DATA };
enum { UNMARKED, MARKED };

struct object {
    union {
        const struct type *type; /* an instance's */
        size_t fields_size;      /* any other's */
    };
    struct sync_word forward; /* UNMARKED, then MARKED, then the address that the plan gives it */
    uint32_t identity;
    uint32_t kind;
    uint8_t fields[];
};

/* An object as a walk of the heap sees it. */
struct view {
    struct object *object;
    uintptr_t address, end;
    size_t fields_size;
    struct pointer_runs references; /* an array has one run and no items: see view_run */
};

/* One segment: the oldest generation first, and free space last. */
struct heap {
    struct gc *gc;
    uintptr_t starts[GC_GENERATIONS];
    uintptr_t end;
    size_t budget_used;
    struct sync_lock allocation;
    /* During a collection: */
    VECTOR(uintptr_t) mark_stack;
    VECTOR(uintptr_t) carded;      /* the slots of older objects that cards led to */
    VECTOR(struct view) survivors; /* in address order */
    uintptr_t planned_starts[GC_GENERATIONS];
};

enum thread_mode { PREEMPTIVE, COOPERATIVE };

struct managed_thread {
    struct mutator mutator; /* first, so that the rest can be found from it */
    struct sync_word mode;
    uintptr_t next, limit; /* the allocation context */
};

struct collection {
    unsigned condemned;
    bool compacts;
};

struct join {
    struct sync_word arrived, round, stage;
};

/* What outlasts a run. */
struct gc_machine {
    struct scheduler *scheduler;
    uint8_t *memory;
    struct sync_word *cards;
    uint8_t *verifier_notes; /* one for each OBJECT_ALIGNMENT bytes */
};

struct gc {
    struct gc_machine machine;
    struct arena *arena;
    struct choices *choices;
    struct gc_settings settings;
    struct gc_program program;
    struct gc_summary summary;
#ifdef AOTSTRESS_PLANTED_FAULTS
    enum fault fault;
#endif

    struct heap heaps[GC_HEAP_LIMIT];
    uintptr_t young_low, young_high; /* the barrier marks a card for references in this range */
    uint32_t last_identity;
    struct sync_word statics[GC_STATICS];

    struct managed_thread threads[GC_MUTATOR_LIMIT];
    struct sync_word exited;
    struct sync_word trap; /* set while threads must not be cooperative */

    struct sync_lock collecting;
    struct collection collection;
    struct sync_word requested, finished; /* counts of collections */
    struct join join;
    uint64_t fingerprint; /* from before the collection */
    VECTOR(uintptr_t) verifier_stack;
};

#define EACH_HEAP(heap, gc)                                                                                            \
    for (struct heap * (heap) = (gc)->heaps; (heap) < (gc)->heaps + (gc)->settings.heap_count; (heap)++)
#define EACH_THREAD(each, gc)                                                                                          \
    for (struct managed_thread * (each) = (gc)->threads; (each) < (gc)->threads + (gc)->settings.mutator_count;        \
         (each)++)

/* Visits the objects in [from, to), free ones too. */
#define EACH_OBJECT(each, gc, from, to)                                                                                \
    for (struct view each = {.end = (from)}; (each).end < (to) && (heap_view(gc, (each).end, &(each)), true);)

/* Visits the addresses of an object's references. */
#define EACH_SLOT(slot, view)                                                                                          \
    for (uint32_t run_ = 0; run_ < (view).references.count; run_++)                                                    \
        for (uintptr_t slot = run_start(&(view), run_), end_ = (slot) + view_run(&(view), run_).count * SLOT_SIZE;     \
             (slot) < end_; (slot) += SLOT_SIZE)

static inline bool is_server(const struct gc *gc)
{
    return gc->settings.heap_count > 1;
}

static inline void *memory_at(const struct gc *gc, uintptr_t address)
{
    return gc->machine.memory + (address - HEAP_BASE);
}

static inline struct sync_word *card_of(const struct gc *gc, uintptr_t address)
{
    return &gc->machine.cards[(address - HEAP_BASE) / CARD_SIZE];
}

/* Plain access to a slot or a card, for while the mutators are suspended. */
static inline uintptr_t *plain(void *word)
{
    return word;
}

static inline struct pointer_run view_run(const struct view *view, size_t index)
{
    const struct pointer_run *items = view->references.items;
    return items != NULL ? items[index] : (struct pointer_run){0, (uint32_t)(view->fields_size / SLOT_SIZE)};
}

static inline uintptr_t run_start(const struct view *view, size_t index)
{
    return view->address + sizeof(struct object) + view_run(view, index).offset;
}

static inline size_t object_size(size_t fields_size)
{
    return align_up(sizeof(struct object) + fields_size, OBJECT_ALIGNMENT);
}

/* heap.c */

/* These check that `address` is in the used part of a heap, and that a header is there. */
unsigned heap_generation_of(const struct gc *gc, uintptr_t address);
struct object *heap_object(const struct gc *gc, uintptr_t address);
void heap_view(const struct gc *gc, uintptr_t address, struct view *view);

/* Makes a range unusable, by its contents and to AddressSanitizer. */
void heap_poison(struct gc *gc, uintptr_t from, uintptr_t to);

/* Turns a range, which may be empty, into one free object. */
void heap_free(struct gc *gc, uintptr_t from, uintptr_t to);

/* Whether the slot at this address refers to a younger generation than its own. */
bool heap_needs_card(const struct gc *gc, uintptr_t slot);
void heap_clear_cards(struct heap *heap);

/* allocate.c */

/* Gives up the rest of a thread's allocation context, so that the heap can be walked. */
void allocate_retire_context(struct managed_thread *thread);

/* access.c */

/* Tells the barrier where the young generations are now. */
void barrier_set_young_range(struct gc *gc);

/* suspend.c */

/* Returns once no mutator is cooperative, and keeps it so until they are resumed. */
void suspend_mutators(struct gc *gc, struct sync_thread *thread);
void resume_mutators(struct gc *gc, struct sync_thread *thread);

/* collect.c */

/* Runs a collection for a cooperative mutator and waits for it. */
void collect_now(struct mutator *mutator, struct collection collection);

/* The same for a mutator whose budget is spent, unless another's collection comes first. */
void collect_for_budget(struct mutator *mutator);

/* The body of a server GC thread, whose argument is its heap; and how to end them all. */
void collect_serve(struct sync_thread *thread, void *argument);
void collect_stop_serving(struct gc *gc, struct sync_thread *thread);

/* phases.c: one heap's share of each phase. All heaps must finish a phase before any starts the next. */

void phase_mark(struct heap *heap, struct sync_thread *thread);
void phase_plan(struct heap *heap);
void phase_relocate(struct heap *heap);
void phase_compact_or_sweep(struct heap *heap);
void phase_update_cards(struct heap *heap);

/* verify.c */

/* Checks the heaps while no mutator runs or has an allocation context. Returns a hash of all that is reachable, which
 * does not depend on where objects are. */
uint64_t verify_heaps(struct gc *gc);
