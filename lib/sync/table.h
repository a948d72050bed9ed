/* An insert-only hash table whose readers never wait, after the one that .NET's compilers intern their types in
 * (LockFreeReaderHashtable). Writers run side by side; only growth takes a lock. */
#pragma once

#include "lib/sync/sync.h"

/* A zeroed table is empty and ready. Its memory comes from the arenas of the threads that add to it. */
struct sync_table {
    struct sync_pointer array;
    struct sync_lock growth;
};

/* Whether `value` is the one for `key`. It must not use the table. */
typedef bool sync_matches(const void *value, const void *key);

/* The value for a key, or NULL. All bits of `hash` must be well mixed. Hash contents, never addresses or the order of
 * creation, or the same input takes different paths from run to run. */
void *sync_table_find(struct sync_thread *thread, struct sync_table *table, uint64_t hash, sync_matches *matches,
                      const void *key);

/* Adds a complete value unless its key has one, and returns the one that the table holds. Always use that one: threads
 * that race each make their own. */
__attribute__((returns_nonnull)) void *sync_table_add(struct sync_thread *thread, struct sync_table *table,
                                                      uint64_t hash, sync_matches *matches, const void *key,
                                                      void *value);

/* How many values it holds, counting those that are being added. */
size_t sync_table_count(struct sync_thread *thread, struct sync_table *table);
