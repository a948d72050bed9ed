/* The one layer for shared state. Each operation is a C11 atomic, unless the thread has hooks: then the simulator
 * carries it out, and may run another thread first. Zeroed words, pointers and locks are ready. */
#pragma once

#include "lib/base/arena.h"

#include <stdatomic.h>

/* What one thread passes to everything that touches shared state. Start one as `{.arena = arena}`. */
struct sync_thread {
    struct arena *arena;            /* this thread's alone; it must outlive all that the thread publishes */
    const struct sync_hooks *hooks; /* NULL outside the simulator */
};

struct sync_word {
    _Atomic uintptr_t value;
};

struct sync_pointer {
    struct sync_word word;
};

/* Not reentrant. */
struct sync_lock {
    struct sync_word held;
};

enum sync_operation { SYNC_LOAD, SYNC_STORE, SYNC_ADD, SYNC_COMPARE_SWAP, SYNC_FENCE, SYNC_WAIT };

struct sync_access {
    enum sync_operation operation;
    memory_order order;
    struct sync_word *word; /* NULL for a fence */
    uintptr_t operand;      /* what is stored or added */
    uintptr_t expected;     /* what a swap replaces, or what a wait waits to see gone */
    const char *site;       /* "file:line" */
};

struct sync_hooks {
    /* Carries the access out, and returns what it read. */
    uintptr_t (*access)(struct sync_thread *thread, const struct sync_access *access);
};

/* Each takes the thread, then the address of a word. Sums and swaps are sequentially consistent. */
#define SYNC_LOAD(thread, word, order) sync_access(thread, SYNC_LOAD, order, word, 0, 0, SYNC_SITE)
#define SYNC_STORE(thread, word, value, order) ((void)sync_access(thread, SYNC_STORE, order, word, value, 0, SYNC_SITE))
#define SYNC_FENCE(thread, order) ((void)sync_access(thread, SYNC_FENCE, order, NULL, 0, 0, SYNC_SITE))

/* These two return the value from before, so a swap took place if it returns `expected`. */
#define SYNC_ADD(thread, word, amount) sync_access(thread, SYNC_ADD, memory_order_seq_cst, word, amount, 0, SYNC_SITE)
#define SYNC_COMPARE_SWAP(thread, word, expected, value)                                                               \
    sync_access(thread, SYNC_COMPARE_SWAP, memory_order_seq_cst, word, value, expected, SYNC_SITE)

/* Blocks while the word holds `value`, then acquires and returns what it holds. Never spin on a load instead: the
 * simulator could not tell that from progress. */
#define SYNC_WAIT_WHILE(thread, word, value)                                                                           \
    sync_access(thread, SYNC_WAIT, memory_order_acquire, word, 0, value, SYNC_SITE)

/* Each takes the address of a sync_pointer. */
#define SYNC_LOAD_POINTER(thread, pointer, order) sync_address(SYNC_LOAD(thread, &(pointer)->word, order))
#define SYNC_STORE_POINTER(thread, pointer, value, order)                                                              \
    SYNC_STORE(thread, &(pointer)->word, (uintptr_t)(value), order)

/* Sets a NULL pointer to `value`, and returns whichever value won. This is how lazy data is published. */
#define SYNC_PUBLISH(thread, pointer, value) sync_publish(thread, pointer, value, SYNC_SITE)

#define SYNC_LOCK(thread, lock) sync_lock(thread, lock, SYNC_SITE)
#define SYNC_UNLOCK(thread, lock) SYNC_STORE(thread, &(lock)->held, 0, memory_order_release)

/* The rest serves the macros above, and hooks. */

#define SYNC_QUOTE(text) #text
#define SYNC_LINE(line) SYNC_QUOTE(line)
#define SYNC_SITE __FILE__ ":" SYNC_LINE(__LINE__)

uintptr_t sync_wait_on_hardware(struct sync_word *word, uintptr_t value);
void sync_lock(struct sync_thread *thread, struct sync_lock *lock, const char *site);

/* The access as the processor does it. */
__attribute__((always_inline)) static inline uintptr_t sync_perform(enum sync_operation operation, memory_order order,
                                                                    struct sync_word *word, uintptr_t operand,
                                                                    uintptr_t expected)
{
    switch (operation) {
    case SYNC_LOAD:
        return atomic_load_explicit(&word->value, order);
    case SYNC_STORE:
        atomic_store_explicit(&word->value, operand, order);
        break;
    case SYNC_ADD:
        return atomic_fetch_add(&word->value, operand);
    case SYNC_COMPARE_SWAP:
        atomic_compare_exchange_strong(&word->value, &expected, operand);
        return expected;
    case SYNC_FENCE:
        atomic_thread_fence(order);
        break;
    case SYNC_WAIT:
        return sync_wait_on_hardware(word, expected);
    }
    return 0;
}

/* Out of line, so that callers pay for one test of `hooks` and no stack frame. */
uintptr_t sync_call_hook(struct sync_thread *thread, enum sync_operation operation, memory_order order,
                         struct sync_word *word, uintptr_t operand, uintptr_t expected, const char *site);

__attribute__((always_inline)) static inline uintptr_t sync_access(struct sync_thread *thread,
                                                                   enum sync_operation operation, memory_order order,
                                                                   struct sync_word *word, uintptr_t operand,
                                                                   uintptr_t expected, const char *site)
{
    if (__builtin_expect(thread->hooks != NULL, 0))
        return sync_call_hook(thread, operation, order, word, operand, expected, site);
    return sync_perform(operation, order, word, operand, expected);
}

static inline void *sync_address(uintptr_t value)
{
    return (void *)value; /* NOLINT(performance-no-int-to-ptr) */
}

static inline void *sync_publish(struct sync_thread *thread, struct sync_pointer *pointer, const void *value,
                                 const char *site)
{
    uintptr_t before =
        sync_access(thread, SYNC_COMPARE_SWAP, memory_order_seq_cst, &pointer->word, (uintptr_t)value, 0, site);
    return sync_address(before == 0 ? (uintptr_t)value : before);
}
