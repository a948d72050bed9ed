/* Addresses, objects and free space. */
#include "harnesses/gcsim/heap.h"

#include <sanitizer/asan_interface.h>

static const struct heap *heap_of(const struct gc *gc, uintptr_t address)
{
    size_t index = (address - HEAP_BASE) / GC_HEAP_SIZE;
    ORACLE(index < gc->settings.heap_count && address < gc->heaps[index].end, "a reference points into a heap");
    return &gc->heaps[index];
}

unsigned heap_generation_of(const struct gc *gc, uintptr_t address)
{
    const struct heap *heap = heap_of(gc, address);
    return (unsigned)(address < heap->starts[0]) + (unsigned)(address < heap->starts[1]);
}

struct object *heap_object(const struct gc *gc, uintptr_t address)
{
    heap_of(gc, address);
    struct object *object = memory_at(gc, address);
    ORACLE(address % OBJECT_ALIGNMENT == 0 && object->kind >= OBJECT_FREE && object->kind <= OBJECT_DATA,
           "an object starts with a header");
    return object;
}

void heap_view(const struct gc *gc, uintptr_t address, struct view *view)
{
    struct object *object = heap_object(gc, address);
    if (object->kind == OBJECT_INSTANCE) {
        const struct layout *layout = gc->program.layout_of(gc->program.context, object->type);
        view->fields_size = layout->size;
        view->references = layout->references;
    } else {
        view->fields_size = object->fields_size;
        view->references = (struct pointer_runs){.count = object->kind == OBJECT_ARRAY};
    }
    view->object = object;
    view->address = address;
    view->end = address + object_size(view->fields_size);
}

void heap_poison(struct gc *gc, uintptr_t from, uintptr_t to)
{
    void *memory = memory_at(gc, from);
    ASAN_UNPOISON_MEMORY_REGION(memory, to - from);
    memset(memory, POISON, to - from);
    ASAN_POISON_MEMORY_REGION(memory, to - from);
}

void heap_free(struct gc *gc, uintptr_t from, uintptr_t to)
{
    if (from == to)
        return;
    struct object *object = memory_at(gc, from);
    heap_poison(gc, from, to);
    ASAN_UNPOISON_MEMORY_REGION(object, sizeof *object);
    *object = (struct object){.kind = OBJECT_FREE, .fields_size = to - from - sizeof *object};
}

bool heap_needs_card(const struct gc *gc, uintptr_t slot)
{
    uintptr_t target = *plain(memory_at(gc, slot));
    return target != 0 && heap_generation_of(gc, target) < heap_generation_of(gc, slot);
}

void heap_clear_cards(struct heap *heap)
{
    size_t count = align_up(heap->end - heap->starts[OLDEST], CARD_SIZE) / CARD_SIZE;
    memset(card_of(heap->gc, heap->starts[OLDEST]), 0, count * sizeof(struct sync_word));
}
