/* lib/sync on real threads. scheduler_test.c runs it on simulated ones. */
#include "lib/base/rng.h"
#include "lib/sync/table.h"
#include "tests/support/unit.h"

#include <pthread.h>

enum { THREADS = 4, KEYS = 20000 };

static bool same_number(const void *value, const void *key)
{
    return *(const uint64_t *)value == *(const uint64_t *)key;
}

static uint64_t hash_of(uint64_t key)
{
    return rng_next(&(struct rng){key});
}

static void *add(struct sync_thread *thread, struct sync_table *table, uint64_t hash, uint64_t key)
{
    return sync_table_add(thread, table, hash, same_number, &key, arena_copy(thread->arena, &key, sizeof key));
}

TEST(a_table_keeps_the_first_value_of_each_key_even_if_all_hashes_collide)
{
    ARENA_SCOPED(arena);
    struct sync_thread thread = {.arena = &arena};
    struct sync_table table = {0};
    void *first[100];
    for (uint64_t key = 0; key < COUNT_OF(first); key++) {
        assert_int_equal(sync_table_count(&thread, &table), key);
        assert_null(sync_table_find(&thread, &table, 0, same_number, &key));
        first[key] = add(&thread, &table, 0, key);
    }
    for (uint64_t key = 0; key < COUNT_OF(first); key++) {
        assert_ptr_equal(sync_table_find(&thread, &table, 0, same_number, &key), first[key]);
        assert_ptr_equal(add(&thread, &table, 0, key), first[key]);
    }
}

TEST(the_first_published_pointer_wins)
{
    struct sync_thread thread = {0};
    struct sync_pointer pointer = {0};
    int values[2] = {0};
    assert_ptr_equal(SYNC_PUBLISH(&thread, &pointer, &values[0]), &values[0]);
    assert_ptr_equal(SYNC_PUBLISH(&thread, &pointer, &values[1]), &values[0]);
    assert_ptr_equal(SYNC_LOAD_POINTER(&thread, &pointer, memory_order_acquire), &values[0]);
}

struct recorder {
    struct sync_thread thread;
    struct sync_access last;
};

static uintptr_t record(struct sync_thread *thread, const struct sync_access *access)
{
    ((struct recorder *)thread)->last = *access;
    return 42;
}

TEST(a_hook_replaces_the_access_and_learns_its_line)
{
    struct recorder recorder = {.thread.hooks = &(struct sync_hooks){record}};
    struct sync_word word = {0};
    assert_int_equal(SYNC_COMPARE_SWAP(&recorder.thread, &word, 0, 7), 42);
    assert_int_equal(word.value, 0);
    assert_int_equal(recorder.last.operand, 7);
    const char *site = (SYNC_FENCE(&recorder.thread, memory_order_release), SYNC_SITE);
    assert_string_equal(recorder.last.site, site);
    assert_int_equal(recorder.last.order, memory_order_release);
}

struct shared {
    struct sync_word started;
    struct sync_table table;
    struct sync_lock lock;
    size_t guarded_count;
};

struct racer {
    struct shared *shared;
    struct arena arena;
    void **values;
    size_t misses;
};

static void *race(void *argument)
{
    struct racer *racer = argument;
    struct shared *shared = racer->shared;
    struct sync_thread thread = {.arena = &racer->arena};
    racer->values = ARENA_ARRAY(&racer->arena, void *, KEYS);
    SYNC_WAIT_WHILE(&thread, &shared->started, false);
    for (uint64_t key = 0; key < KEYS; key++) {
        racer->values[key] = add(&thread, &shared->table, hash_of(key), key);
        uint64_t earlier = key / 2;
        void *found = sync_table_find(&thread, &shared->table, hash_of(earlier), same_number, &earlier);
        racer->misses += found != racer->values[earlier];
        SYNC_LOCK(&thread, &shared->lock);
        shared->guarded_count++;
        SYNC_UNLOCK(&thread, &shared->lock);
    }
    return NULL;
}

TEST(real_threads_agree_on_every_value_and_the_lock_excludes)
{
    struct sync_thread thread = {0};
    struct shared shared = {0};
    struct racer racers[THREADS];
    pthread_t handles[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        racers[i] = (struct racer){.shared = &shared};
        assert_int_equal(pthread_create(&handles[i], NULL, race, &racers[i]), 0);
    }
    SYNC_STORE(&thread, &shared.started, true, memory_order_release);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(handles[i], NULL);
    assert_int_equal(sync_table_count(&thread, &shared.table), KEYS);
    assert_int_equal(shared.guarded_count, THREADS * KEYS);
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(racers[i].misses, 0);
        assert_memory_equal(racers[i].values, racers[0].values, KEYS * sizeof(void *));
    }
    for (size_t i = 0; i < THREADS; i++)
        arena_release(&racers[i].arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_keeps_the_first_value_of_each_key_even_if_all_hashes_collide),
        cmocka_unit_test(the_first_published_pointer_wins),
        cmocka_unit_test(a_hook_replaces_the_access_and_learns_its_line),
        cmocka_unit_test(real_threads_agree_on_every_value_and_the_lock_excludes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
