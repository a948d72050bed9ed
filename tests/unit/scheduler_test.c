/* Simulated threads, and lib/sync on them. */
#include "harnesses/gcsim/scheduler.h"
#include "lib/sync/table.h"
#include "tests/support/oracles.h"
#include "tests/support/unit.h"

enum { THREADS = 3, KEYS = 24 };

static struct schedule_summary run(struct scheduler *scheduler, struct choices choices, thread_body *body, void *shared)
{
    ARENA_SCOPED(arena);
    for (size_t i = 0; i < THREADS; i++)
        scheduler_add(scheduler, &arena, body, shared);
    return scheduler_run(scheduler, &choices);
}

static struct choices seeded(uint64_t seed)
{
    return (struct choices){.rng = {seed}};
}

TEST(choices_come_from_the_schedule_and_then_do_not_depend_on_the_file)
{
    struct choices one = choices_from(BYTES("\x07\xFF"), BYTES("one"));
    struct choices other = choices_from(BYTES("\x07\xFF"), BYTES("other"));
    assert_int_equal(choose(&one, 4), 3);
    assert_int_equal(choose(&one, 256), 255);
    assert_int_equal(one.rng.state, other.rng.state);
    assert_int_not_equal(choices_from(BYTES(""), BYTES("one")).rng.state,
                         choices_from(BYTES(""), BYTES("other")).rng.state);
}

struct counter {
    struct sync_word value;
    struct sync_lock lock;
};

static void count_carelessly(struct sync_thread *thread, void *argument)
{
    struct counter *counter = argument;
    uintptr_t value = SYNC_LOAD(thread, &counter->value, memory_order_relaxed);
    SYNC_STORE(thread, &counter->value, value + 1, memory_order_relaxed);
}

static void count_under_lock(struct sync_thread *thread, void *argument)
{
    struct counter *counter = argument;
    SYNC_LOCK(thread, &counter->lock);
    count_carelessly(thread, counter);
    SYNC_UNLOCK(thread, &counter->lock);
}

TEST(schedules_reach_every_outcome_of_a_race_and_each_replays)
{
    struct scheduler *scheduler = scheduler_create();
    unsigned outcomes = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct counter first = {0}, again = {0}, locked = {0};
        uint64_t hash = run(scheduler, seeded(seed), count_carelessly, &first).hash;
        run(scheduler, seeded(seed), count_under_lock, &locked);
        assert_int_equal(run(scheduler, seeded(seed), count_carelessly, &again).hash, hash);
        assert_int_equal(again.value.value, first.value.value);
        assert_int_equal(locked.value.value, THREADS);
        outcomes |= 1U << first.value.value;
    }
    assert_int_equal(outcomes, 1 << 1 | 1 << 2 | 1 << 3);
    scheduler_destroy(scheduler);
}

TEST(schedule_bytes_say_who_runs_and_for_how_long)
{
    struct scheduler *scheduler = scheduler_create();
    struct counter in_turn = {0}, interrupted = {0};
    assert_int_equal(run(scheduler, (struct choices){BYTES("\0\0\0\0\0\0"), {0}}, count_carelessly, &in_turn).switches,
                     0);
    assert_int_equal(in_turn.value.value, THREADS);
    /* The first thread loads, the others run to their ends, and it stores. */
    run(scheduler, (struct choices){BYTES("\0\1\1\0\1\0\0\0"), {0}}, count_carelessly, &interrupted);
    assert_int_equal(interrupted.value.value, 1);
    scheduler_destroy(scheduler);
}

static void keep_the_lock(struct sync_thread *thread, void *lock)
{
    SYNC_LOCK(thread, lock);
}

static void deadlock(const void *argument UNUSED)
{
    run(scheduler_create(), seeded(1), keep_the_lock, &(struct sync_lock){0});
}

TEST(a_deadlock_fails_an_oracle)
{
    assert_oracle_fails(deadlock, NULL, "some thread can always run");
}

struct interning {
    struct sync_table table;
    void *first[KEYS];
    size_t threads_started, wrong;
};

static bool same_number(const void *value, const void *key)
{
    return *(const uint64_t *)value == *(const uint64_t *)key;
}

/* Three keys share each hash, so that probes run into reserved slots. */
static uint64_t hash_of(uint64_t key)
{
    return rng_next(&(struct rng){key / 3});
}

static void intern_keys(struct sync_thread *thread, void *argument)
{
    struct interning *shared = argument;
    uint64_t start = shared->threads_started++;
    for (uint64_t i = 0; i < KEYS; i++) {
        uint64_t key = (start + i) % KEYS;
        void *known = shared->first[key];
        void *found = sync_table_find(thread, &shared->table, hash_of(key), same_number, &key);
        void *mine = arena_copy(thread->arena, &key, sizeof key);
        void *held = sync_table_add(thread, &shared->table, hash_of(key), same_number, &key, mine);
        if (shared->first[key] == NULL)
            shared->first[key] = held;
        shared->wrong += held != shared->first[key] || (found != held && (found != NULL || known != NULL));
    }
    for (uint64_t key = 0; key < KEYS; key++)
        shared->wrong += sync_table_find(thread, &shared->table, hash_of(key), same_number, &key) != shared->first[key];
}

TEST(the_table_loses_and_doubles_nothing_under_any_schedule)
{
    struct scheduler *scheduler = scheduler_create();
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct interning shared = {0};
        run(scheduler, seeded(seed), intern_keys, &shared);
        assert_int_equal(shared.wrong, 0);
    }
    scheduler_destroy(scheduler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(choices_come_from_the_schedule_and_then_do_not_depend_on_the_file),
        cmocka_unit_test(schedules_reach_every_outcome_of_a_race_and_each_replays),
        cmocka_unit_test(schedule_bytes_say_who_runs_and_for_how_long),
        cmocka_unit_test(a_deadlock_fails_an_oracle),
        cmocka_unit_test(the_table_loses_and_doubles_nothing_under_any_schedule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
