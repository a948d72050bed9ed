/* The heap verifier. It finds roots and follows references by itself, so that it shares no mistake with marking. */
#include "harnesses/gcsim/heap.h"

enum note { NO_OBJECT, UNREACHED, REACHED };

static uint8_t *note_of(const struct gc *gc, uintptr_t address)
{
    return &gc->machine.verifier_notes[(address - HEAP_BASE) / OBJECT_ALIGNMENT];
}

static void note_objects(const struct gc *gc, uintptr_t from, uintptr_t to)
{
    memset(note_of(gc, from), NO_OBJECT, (to - from) / OBJECT_ALIGNMENT);
    EACH_OBJECT (view, gc, from, to) {
        ORACLE(view.end <= to, "objects fill each generation exactly");
        ORACLE(*plain(&view.object->forward) == UNMARKED, "no mark outlasts a collection");
        if (view.object->kind != OBJECT_FREE)
            *note_of(gc, view.address) = UNREACHED;
    }
}

/* Returns the identity of the object, or 0 for null. */
static uint32_t reach(struct gc *gc, uintptr_t address)
{
    if (address == 0)
        return 0;
    heap_generation_of(gc, address);
    uint8_t *note = note_of(gc, address);
    ORACLE(address % OBJECT_ALIGNMENT == 0 && *note != NO_OBJECT, "a reference points at a live object");
    if (*note == UNREACHED) {
        *note = REACHED;
        VECTOR_PUSH(gc->arena, gc->verifier_stack, address);
    }
    return ((struct object *)memory_at(gc, address))->identity;
}

/* Hashes the object with identities in place of addresses. */
static uint64_t verify_object(struct gc *gc, uintptr_t address, uint64_t hash)
{
    struct view view;
    heap_view(gc, address, &view);
    uintptr_t copy[(sizeof(struct object) + GC_FIELDS_LIMIT) / SLOT_SIZE];
    size_t size = sizeof(struct object) + view.fields_size;
    memcpy(copy, view.object, size);
    EACH_SLOT (slot, view) {
        uintptr_t *value = &copy[(slot - address) / SLOT_SIZE];
        if (*value == 0)
            continue;
        *value = reach(gc, *value);
        ORACLE(*plain(card_of(gc, slot)) || !heap_needs_card(gc, slot),
               "a card marks each reference to a younger generation");
    }
    return bytes_hash((struct bytes){(const uint8_t *)copy, size}, hash);
}

uint64_t verify_heaps(struct gc *gc)
{
    EACH_HEAP (heap, gc)
        for (unsigned generation = 0; generation < GC_GENERATIONS; generation++)
            note_objects(gc, heap->starts[generation], generation == 0 ? heap->end : heap->starts[generation - 1]);
    uint32_t roots[GC_MUTATOR_LIMIT * GC_ROOTS + GC_STATICS];
    size_t count = 0;
    EACH_THREAD (each, gc)
        for (size_t i = 0; i < GC_ROOTS; i++)
            roots[count++] = reach(gc, each->mutator.roots[i].address);
    for (size_t i = 0; i < GC_STATICS; i++)
        roots[count++] = reach(gc, *plain(&gc->statics[i]));
    uint64_t hash = bytes_hash((struct bytes){(const uint8_t *)roots, count * sizeof *roots}, 0);
    while (gc->verifier_stack.count > 0)
        hash = verify_object(gc, gc->verifier_stack.items[--gc->verifier_stack.count], hash);
    return hash;
}
