/* How mutators read and write objects, and the write barrier. */
#include "harnesses/gcsim/heap.h"

static void view_live_object(struct mutator *mutator, struct reference object, struct view *view)
{
    ORACLE(*plain(&((struct managed_thread *)mutator)->mode) == COOPERATIVE, "only a cooperative thread uses objects");
    heap_view(mutator->gc, object.address, view);
    ORACLE(view->object->kind != OBJECT_FREE, "an object in use has not been freed");
}

const struct type *gc_type(struct mutator *mutator, struct reference object)
{
    struct view view;
    view_live_object(mutator, object, &view);
    return view.object->kind == OBJECT_INSTANCE ? view.object->type : NULL;
}

size_t gc_fields_size(struct mutator *mutator, struct reference object)
{
    struct view view;
    view_live_object(mutator, object, &view);
    return view.fields_size;
}

uint32_t gc_identity(struct mutator *mutator, struct reference object)
{
    struct view view;
    view_live_object(mutator, object, &view);
    return view.object->identity;
}

/* Whether the collector takes any of these bytes for a reference. */
static bool is_scanned(const struct view *view, size_t offset, size_t size)
{
    for (size_t i = 0; i < view->references.count; i++) {
        struct pointer_run run = view_run(view, i);
        if (run.offset < offset + size && offset < run.offset + (size_t)run.count * SLOT_SIZE)
            return true;
    }
    return false;
}

static void *field(struct mutator *mutator, struct reference object, size_t offset, size_t size, bool is_reference)
{
    struct view view;
    view_live_object(mutator, object, &view);
    ORACLE(offset + size <= view.fields_size, "a field lies inside its object");
    if (is_reference)
        ORACLE(offset % SLOT_SIZE == 0 && is_scanned(&view, offset, size), "the collector scans each reference field");
    else
        ORACLE(!is_scanned(&view, offset, size), "the collector scans only reference fields");
    return view.object->fields + offset;
}

void *gc_data(struct mutator *mutator, struct reference object, size_t offset, size_t size)
{
    return field(mutator, object, offset, size, false);
}

struct reference gc_load(struct mutator *mutator, struct reference object, size_t offset)
{
    struct sync_word *slot = field(mutator, object, offset, SLOT_SIZE, true);
    return (struct reference){SYNC_LOAD(mutator->thread, slot, memory_order_acquire)};
}

/* Server GC has young objects in every heap, so like the runtime it takes all but null for young. */
void barrier_set_young_range(struct gc *gc)
{
    gc->young_low = is_server(gc) ? 1 : gc->heaps[0].starts[OLDEST - 1];
    gc->young_high = is_server(gc) ? UINTPTR_MAX : HEAP_BASE + GC_HEAP_SIZE;
}

static bool may_be_young(const struct gc *gc, uintptr_t address)
{
#ifdef AOTSTRESS_PLANTED_FAULTS
    if (gc->fault == FAULT_SIGNED_BARRIER)
        return (intptr_t)address >= (intptr_t)gc->young_low && (intptr_t)address < (intptr_t)gc->young_high;
#endif
    return address >= gc->young_low && address < gc->young_high;
}

void gc_store(struct mutator *mutator, struct reference object, size_t offset, struct reference value)
{
    struct sync_word *slot = field(mutator, object, offset, SLOT_SIZE, true);
    SYNC_STORE(mutator->thread, slot, value.address, memory_order_release);
    if (may_be_young(mutator->gc, value.address)) {
        struct sync_word *card = card_of(mutator->gc, object.address + sizeof(struct object) + offset);
        SYNC_STORE(mutator->thread, card, true, memory_order_relaxed);
    }
}

struct reference gc_load_static(struct mutator *mutator, size_t index)
{
    return (struct reference){SYNC_LOAD(mutator->thread, &mutator->gc->statics[index], memory_order_acquire)};
}

void gc_store_static(struct mutator *mutator, size_t index, struct reference value)
{
    SYNC_STORE(mutator->thread, &mutator->gc->statics[index], value.address, memory_order_release);
}
