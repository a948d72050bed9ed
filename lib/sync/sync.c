#include "lib/sync/sync.h"

#include <sched.h>

/* It holds no input and runs at every simulated step, so the sanitizer's guarded stack frame is not worth its cost. */
__attribute__((no_sanitize("address", "undefined", "coverage"))) uintptr_t
sync_call_hook(struct sync_thread *thread, enum sync_operation operation, memory_order order, struct sync_word *word,
               uintptr_t operand, uintptr_t expected, const char *site)
{
    return thread->hooks->access(thread, &(struct sync_access){operation, order, word, operand, expected, site});
}

/* Waits last a few instructions, or one copy of a table, which is too short to be worth sleeping. */
uintptr_t sync_wait_on_hardware(struct sync_word *word, uintptr_t value)
{
    uintptr_t seen;
    while ((seen = atomic_load_explicit(&word->value, memory_order_acquire)) == value)
        sched_yield();
    return seen;
}

void sync_lock(struct sync_thread *thread, struct sync_lock *lock, const char *site)
{
    while (sync_access(thread, SYNC_COMPARE_SWAP, memory_order_seq_cst, &lock->held, 1, 0, site) != 0)
        sync_access(thread, SYNC_WAIT, memory_order_acquire, &lock->held, 0, 1, site);
}
