/* Open addressing with double hashing. A slot goes from empty to reserved, then to a value or back to empty. Writers
 * never probe past a reserved slot, so a reader may stop at one. Old arrays stay, since readers may be in them. */
#include "lib/sync/table.h"

enum { EMPTY, RESERVED };
enum { FIRST_CAPACITY = 16, FULL_PERCENT = 60 };

struct slot {
    struct sync_word value;
    uint64_t hash; /* written while the slot is reserved */
};

struct array {
    size_t capacity;
    struct sync_word claims;  /* values and writers at work; bounding it keeps an empty slot, so probes end */
    struct sync_word retired; /* set before the values are copied out */
    struct slot slots[];
};

static struct slot *probe(struct array *array, uint64_t hash, size_t attempt)
{
    return &array->slots[(hash + attempt * (hash >> 32 | 1)) & (array->capacity - 1)];
}

void *sync_table_find(struct sync_thread *thread, struct sync_table *table, uint64_t hash, sync_matches *matches,
                      const void *key)
{
    struct array *array = SYNC_LOAD_POINTER(thread, &table->array, memory_order_acquire);
    if (array == NULL)
        return NULL;
    for (size_t attempt = 0;; attempt++) {
        struct slot *slot = probe(array, hash, attempt);
        uintptr_t value = SYNC_LOAD(thread, &slot->value, memory_order_acquire);
        if (value == EMPTY || value == RESERVED)
            return NULL;
        if (slot->hash == hash && matches(sync_address(value), key))
            return sync_address(value);
    }
}

/* A value or EMPTY. */
static uintptr_t settled_value(struct sync_thread *thread, struct slot *slot)
{
    uintptr_t value = SYNC_LOAD(thread, &slot->value, memory_order_acquire);
    return value == RESERVED ? SYNC_WAIT_WHILE(thread, &slot->value, RESERVED) : value;
}

/* For an array that no other thread has seen. */
static void place(struct array *array, uint64_t hash, uintptr_t value)
{
    size_t attempt = 0;
    while (atomic_load_explicit(&probe(array, hash, attempt)->value.value, memory_order_relaxed) != EMPTY)
        attempt++;
    struct slot *slot = probe(array, hash, attempt);
    atomic_init(&slot->value.value, value);
    slot->hash = hash;
}

static void copy_values(struct sync_thread *thread, struct array *from, struct array *to)
{
    /* A writer reserves a slot and then reads `retired`; this does the reverse, so one of the two sees the other. */
    SYNC_STORE(thread, &from->retired, true, memory_order_relaxed);
    SYNC_FENCE(thread, memory_order_seq_cst);
    size_t count = 0;
    for (struct slot *slot = from->slots; slot < from->slots + from->capacity; slot++) {
        uintptr_t value = settled_value(thread, slot);
        if (value != EMPTY) {
            place(to, slot->hash, value);
            count++;
        }
    }
    atomic_init(&to->claims.value, count);
}

/* Returns once `full` has been replaced, by this thread or another. */
static void grow(struct sync_thread *thread, struct sync_table *table, struct array *full)
{
    SYNC_LOCK(thread, &table->growth);
    if (SYNC_LOAD_POINTER(thread, &table->array, memory_order_relaxed) == full) {
        size_t capacity = full == NULL ? FIRST_CAPACITY : full->capacity * 2;
        struct array *grown = arena_allocate(thread->arena, sizeof *grown + capacity * sizeof(struct slot));
        grown->capacity = capacity;
        if (full != NULL)
            copy_values(thread, full, grown);
        SYNC_STORE_POINTER(thread, &table->array, grown, memory_order_release);
    }
    SYNC_UNLOCK(thread, &table->growth);
}

enum insertion { INSERTED, SLOT_TAKEN, MUST_GROW };

static enum insertion insert(struct sync_thread *thread, struct array *array, struct slot *slot, uint64_t hash,
                             void *value)
{
    enum insertion result = MUST_GROW;
    if (SYNC_ADD(thread, &array->claims, 1) < array->capacity * FULL_PERCENT / 100) {
        if (SYNC_COMPARE_SWAP(thread, &slot->value, EMPTY, RESERVED) != EMPTY) {
            result = SLOT_TAKEN;
        } else if (SYNC_LOAD(thread, &array->retired, memory_order_seq_cst)) {
            SYNC_STORE(thread, &slot->value, EMPTY, memory_order_release);
        } else {
            slot->hash = hash;
            SYNC_STORE(thread, &slot->value, (uintptr_t)value, memory_order_release);
            return INSERTED;
        }
    }
    SYNC_ADD(thread, &array->claims, (uintptr_t)-1);
    return result;
}

/* The value that the array holds for the key afterwards, or NULL if it must grow first. */
static void *add_to_array(struct sync_thread *thread, struct array *array, uint64_t hash, sync_matches *matches,
                          const void *key, void *value)
{
    for (size_t attempt = 0;;) {
        struct slot *slot = probe(array, hash, attempt);
        void *present = sync_address(settled_value(thread, slot));
        if (present == NULL) {
            enum insertion result = insert(thread, array, slot, hash, value);
            if (result != SLOT_TAKEN)
                return result == INSERTED ? value : NULL;
        } else if (slot->hash == hash && matches(present, key)) {
            return present;
        } else {
            attempt++;
        }
    }
}

void *sync_table_add(struct sync_thread *thread, struct sync_table *table, uint64_t hash, sync_matches *matches,
                     const void *key, void *value)
{
    for (;;) {
        struct array *array = SYNC_LOAD_POINTER(thread, &table->array, memory_order_acquire);
        void *held = array == NULL ? NULL : add_to_array(thread, array, hash, matches, key, value);
        if (held != NULL)
            return held;
        grow(thread, table, array);
    }
}

size_t sync_table_count(struct sync_thread *thread, struct sync_table *table)
{
    struct array *array = SYNC_LOAD_POINTER(thread, &table->array, memory_order_acquire);
    return array == NULL ? 0 : SYNC_LOAD(thread, &array->claims, memory_order_relaxed);
}
