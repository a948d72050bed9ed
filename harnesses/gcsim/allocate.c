/* Each thread allocates from a context of its own, which it refills from the end of some heap. */
#include "harnesses/gcsim/heap.h"

#include <assert.h>
#include <sanitizer/asan_interface.h>

enum { CONTEXT_SIZE = 256 };

void allocate_retire_context(struct managed_thread *thread)
{
    heap_free(thread->mutator.gc, thread->next, thread->limit);
    thread->next = thread->limit = 0;
}

enum refill { REFILLED, BUDGET_SPENT, HEAP_FULL };

/* A thread that has waited for one collection may overdraw the budget, or others could starve it. */
static enum refill try_refill(struct managed_thread *thread, struct heap *heap, size_t size, bool may_overdraw)
{
    enum refill result = REFILLED;
    SYNC_LOCK(thread->mutator.thread, &heap->allocation);
    if (heap->budget_used >= heap->gc->settings.young_budget && !may_overdraw) {
        result = BUDGET_SPENT;
    } else if (heap->end + size > heap->starts[OLDEST] + GC_HEAP_SIZE) {
        result = HEAP_FULL;
    } else {
        thread->next = heap->end;
        thread->limit = heap->end += size;
        heap->budget_used += size;
    }
    SYNC_UNLOCK(thread->mutator.thread, &heap->allocation);
    return result;
}

static void refill(struct managed_thread *thread, size_t size)
{
    struct gc *gc = thread->mutator.gc;
    struct heap *heap = &gc->heaps[choose(gc->choices, gc->settings.heap_count)];
    allocate_retire_context(thread);
    enum refill result = try_refill(thread, heap, size, false);
    if (result == BUDGET_SPENT) {
        collect_for_budget(&thread->mutator);
        result = try_refill(thread, heap, size, true);
    }
    if (result == HEAP_FULL) {
        collect_now(&thread->mutator, (struct collection){OLDEST, .compacts = true});
        result = try_refill(thread, heap, size, true);
    }
    ORACLE(result == REFILLED, "what is live fits in a heap");
}

static struct reference allocate(struct mutator *mutator, struct object header, size_t fields_size)
{
    assert(fields_size <= GC_FIELDS_LIMIT);
    struct managed_thread *thread = (struct managed_thread *)mutator;
    size_t size = object_size(fields_size);
    if (size > thread->limit - thread->next)
        refill(thread, size_max(size, CONTEXT_SIZE));
    struct object *object = memory_at(mutator->gc, thread->next);
    ASAN_UNPOISON_MEMORY_REGION(object, size);
    memset(object, 0, size);
    *object = header;
    object->identity = ++mutator->gc->last_identity;
    thread->next += size;
    return (struct reference){thread->next - size};
}

struct reference gc_new_instance(struct mutator *mutator, const struct type *type)
{
    const struct gc_program *program = &mutator->gc->program;
    const struct layout *layout = program->layout_of(program->context, type);
    size_t end = 0;
    for (size_t i = 0; i < layout->references.count; i++) {
        struct pointer_run run = layout->references.items[i];
        ORACLE(run.offset >= end, "a layout lists each reference once, in order");
        end = run.offset + (size_t)run.count * SLOT_SIZE;
        ORACLE(run.offset % SLOT_SIZE == 0 && end <= layout->size, "a layout's references are aligned and inside it");
    }
    return allocate(mutator, (struct object){.kind = OBJECT_INSTANCE, .type = type}, layout->size);
}

struct reference gc_new_array(struct mutator *mutator, size_t length)
{
    size_t size = length * SLOT_SIZE;
    return allocate(mutator, (struct object){.kind = OBJECT_ARRAY, .fields_size = size}, size);
}

struct reference gc_new_data(struct mutator *mutator, size_t size)
{
    return allocate(mutator, (struct object){.kind = OBJECT_DATA, .fields_size = size}, size);
}
