/* Mark, plan, then relocate and compact, or sweep. Survivors keep their order and grow one generation older. */
#include "harnesses/gcsim/heap.h"

#include <sanitizer/asan_interface.h>

typedef void slot_visitor(struct heap *heap, struct sync_thread *thread, uintptr_t *slot);

static uintptr_t condemned_start(const struct heap *heap)
{
    return heap->starts[heap->gc->collection.condemned];
}

static bool is_condemned(const struct gc *gc, uintptr_t address)
{
    return address != 0 && heap_generation_of(gc, address) <= gc->collection.condemned;
}

/* Threads and statics are dealt out among the heaps. Older objects are roots where a card says so. */
static void visit_roots(struct heap *heap, struct sync_thread *thread, slot_visitor *visit)
{
    struct gc *gc = heap->gc;
    size_t first = (size_t)(heap - gc->heaps);
    for (size_t i = first; i < gc->settings.mutator_count; i += gc->settings.heap_count)
        for (size_t root = 0; root < GC_ROOTS; root++)
            visit(heap, thread, &gc->threads[i].mutator.roots[root].address);
    for (size_t i = first; i < GC_STATICS; i += gc->settings.heap_count)
        visit(heap, thread, plain(&gc->statics[i]));
    VECTOR_EACH (slot, heap->carded)
        visit(heap, thread, memory_at(gc, *slot));
}

static void visit_fields(struct heap *heap, struct sync_thread *thread, const struct view *view, slot_visitor *visit)
{
    EACH_SLOT (slot, *view)
        visit(heap, thread, memory_at(heap->gc, slot));
}

static void find_carded_slots(struct heap *heap)
{
    struct gc *gc = heap->gc;
    heap->carded.count = 0;
    EACH_OBJECT (older, gc, heap->starts[OLDEST], condemned_start(heap))
        EACH_SLOT (slot, older) {
            if (*plain(card_of(gc, slot))) {
                VECTOR_PUSH(gc->arena, heap->carded, slot);
                gc->summary.found_by_card += is_condemned(gc, *plain(memory_at(gc, slot)));
            }
        }
}

/* A GC thread follows references into any heap, so two may reach one object at once. */
static void mark(struct heap *heap, struct sync_thread *thread, uintptr_t *slot)
{
    struct gc *gc = heap->gc;
    if (is_condemned(gc, *slot) &&
        SYNC_COMPARE_SWAP(thread, &heap_object(gc, *slot)->forward, UNMARKED, MARKED) == UNMARKED)
        VECTOR_PUSH(gc->arena, heap->mark_stack, *slot);
}

void phase_mark(struct heap *heap, struct sync_thread *thread)
{
    find_carded_slots(heap);
    visit_roots(heap, thread, mark);
    while (heap->mark_stack.count > 0) {
        struct view view;
        heap_view(heap->gc, heap->mark_stack.items[--heap->mark_stack.count], &view);
        visit_fields(heap, thread, &view, mark);
    }
}

/* Gives each survivor in [from, to) an address from `next` on, and returns where the last one will end. */
static uintptr_t plan_range(struct heap *heap, uintptr_t from, uintptr_t to, uintptr_t next)
{
    struct gc *gc = heap->gc;
    EACH_OBJECT (view, gc, from, to) {
        uintptr_t *forward = plain(&view.object->forward);
        if (*forward == MARKED) {
            *forward = gc->collection.compacts ? next : view.address;
            next = *forward + (view.end - view.address);
            VECTOR_PUSH(gc->arena, heap->survivors, view);
        } else {
            gc->summary.freed += view.object->kind != OBJECT_FREE;
        }
    }
    return next;
}

void phase_plan(struct heap *heap)
{
    heap->survivors.count = 0;
    uintptr_t next = plan_range(heap, condemned_start(heap), heap->starts[0], condemned_start(heap));
    heap->planned_starts[OLDEST] = heap->starts[OLDEST];
    heap->planned_starts[1] = heap->gc->collection.condemned == 0 ? heap->starts[1] : next;
    heap->planned_starts[0] = plan_range(heap, heap->starts[0], heap->end, next);
}

static void relocate(struct heap *heap, struct sync_thread *thread UNUSED, uintptr_t *slot)
{
    if (is_condemned(heap->gc, *slot))
        *slot = *plain(&heap_object(heap->gc, *slot)->forward);
}

void phase_relocate(struct heap *heap)
{
    visit_roots(heap, NULL, relocate);
    VECTOR_EACH (survivor, heap->survivors)
        visit_fields(heap, NULL, survivor, relocate);
}

static void move(struct gc *gc, struct view *view, uintptr_t address)
{
    size_t size = view->end - view->address;
    struct object *object = memory_at(gc, address);
    ASAN_UNPOISON_MEMORY_REGION(object, size);
    memmove(object, view->object, size);
    *view = (struct view){object, address, address + size, view->fields_size, view->references};
    gc->summary.moved++;
}

/* A sweep is a plan in which nothing moves, which leaves gaps. */
void phase_compact_or_sweep(struct heap *heap)
{
    struct gc *gc = heap->gc;
    uintptr_t next = condemned_start(heap);
    VECTOR_EACH (survivor, heap->survivors) {
        uintptr_t address = *plain(&survivor->object->forward);
        *plain(&survivor->object->forward) = UNMARKED;
        heap_free(gc, next, address);
        if (address != survivor->address)
            move(gc, survivor, address);
        next = survivor->end;
    }
    heap_poison(gc, next, heap->end);
    heap_clear_cards(heap);
    memcpy(heap->starts, heap->planned_starts, sizeof heap->starts);
    heap->end = next;
    heap->budget_used = 0;
}

static void update_card(struct gc *gc, uintptr_t slot)
{
    if (heap_needs_card(gc, slot))
        *plain(card_of(gc, slot)) = true;
}

/* Only slots that the collection visited get their cards back, so a card that the barrier missed stays missing. */
void phase_update_cards(struct heap *heap)
{
    VECTOR_EACH (slot, heap->carded)
        update_card(heap->gc, *slot);
    VECTOR_EACH (survivor, heap->survivors)
        EACH_SLOT (slot, *survivor)
            update_card(heap->gc, slot);
}
