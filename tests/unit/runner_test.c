#include "harnesses/targets/control.h"
#include "harnesses/targets/process.h"
#include "harnesses/targets/runner.h"
#include "harnesses/targets/scratch.h"
#include "tests/support/unit.h"

#include <signal.h>

enum { THREADS = 4, CASES = 6 };

static struct process_result run_shell(struct arena *arena, const char *script, struct process_options options,
                                       struct process_limits limits)
{
    struct process_result result;
    options.argv = (const char *[]){"sh", "-c", script, NULL};
    REQUIRE(process_run(arena, options, limits, &result, NULL));
    return result;
}

TEST(a_child_gets_its_environment_and_reports_back)
{
    ARENA_SCOPED(arena);
    struct process_options options = {.environment = (const char *[]){"WORD=a=b", NULL}, .folder = "/usr"};
    struct process_result result =
        run_shell(&arena, "echo $WORD; pwd >&2; exit 3", options, (struct process_limits){0});
    assert_int_equal(result.ending, PROCESS_EXITED);
    assert_int_equal(result.status, 3);
    assert_same_bytes(result.output, BYTES("a=b\n/usr\n"));
    assert_int_equal(run_shell(&arena, "kill -SEGV $$", options, (struct process_limits){0}).status,
                     PROCESS_SIGNALLED + SIGSEGV);
}

TEST(a_grandchild_counts_against_the_limit)
{
    ARENA_SCOPED(arena);
    struct process_result result = run_shell(&arena, "(while :; do :; done) & wait", (struct process_options){0},
                                             (struct process_limits){.cpu_seconds = 0.1});
    assert_int_equal(result.ending, PROCESS_OUT_OF_TIME);
    assert_true(result.cpu_seconds >= 0.1);
}

TEST(an_orphan_ends_with_the_child)
{
    ARENA_SCOPED(arena);
    struct process_result result =
        run_shell(&arena, "setsid sleep 1000 & echo $!", (struct process_options){0}, (struct process_limits){0});
    assert_int_equal(kill((pid_t)strtol((const char *)result.output.data, NULL, 10), 0), -1);
}

TEST(a_gentle_end_lets_the_child_tidy_up)
{
    ARENA_SCOPED(arena);
    const char *argv[] = {"sh", "-c", "trap 'echo tidy; exit' INT; echo 0 >&0; sleep 1000 & wait", NULL};
    struct process *process =
        process_start((struct process_options){.argv = argv, .gentle = true, .conversational = true}, NULL);
    assert_int_equal(process_ask(process, &arena, "", (struct process_limits){0}).ending, PROCESS_ANSWERED);
    struct process_result result = process_ask(process, &arena, "", (struct process_limits){.wall_seconds = 0.01});
    process_close(process);
    assert_int_equal(result.ending, PROCESS_OUT_OF_TIME);
    assert_same_bytes(result.output, BYTES("tidy\n"));
}

/* The target runs each case's reference as a script. */
static void *count_right_outcomes(void *target)
{
    ARENA_SCOPED(arena);
    struct test_case cases[CASES];
    struct outcome outcomes[CASES];
    for (size_t index = 0; index < CASES; index++) {
        cases[index] = (struct test_case){.assembly = {"a b.dll", BYTES("")}};
        const char *script = index == 0 ? "kill -ILL $$" : arena_format(&arena, "exit %zu", index);
        VECTOR_PUSH(&arena, cases[index].references, (struct case_file){"it's.dll", bytes_of(script)});
    }
    struct runner *runner = runner_open(target);
    runner_run(runner, &arena, (struct run_options){0}, cases, CASES, outcomes);
    runner_close(runner);
    size_t right = g_str_has_prefix(outcomes[0].signature, "SIGILL in ") ? 1 : 0;
    for (size_t index = 1; index < CASES; index++)
        right += strcmp(outcomes[index].signature, arena_format(&arena, "exit status %zu", index)) == 0;
    return GSIZE_TO_POINTER(right);
}

TEST(threads_share_a_target_and_pass_references)
{
    ARENA_SCOPED(arena);
    struct scratch *scratch = scratch_open(NULL);
    const char *path = arena_format(&arena, "%s/own.ini", scratch_path(scratch));
    assert_true(file_replace(path, BYTES("[target]\nreference = -e\n[compile]\ncommand = sh \"$@\"\n"), NULL));
    struct catalog *catalog = catalog_open(NULL);
    const struct target *target = catalog_add_file(catalog, path, NULL);
    scratch_close(scratch);
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));

    GThread *threads[THREADS];
    for (size_t index = 0; index < THREADS; index++)
        threads[index] = g_thread_new("runner", count_right_outcomes, (void *)target);
    for (size_t index = 0; index < THREADS; index++)
        assert_int_equal(GPOINTER_TO_SIZE(g_thread_join(threads[index])), CASES);
    catalog_close(catalog);
}

TEST(coreclr_says_whether_it_accepts)
{
    ARENA_SCOPED(arena);
    struct catalog *catalog = catalog_open(NULL);
    const struct target *target = catalog_find(catalog, "coreclr", NULL);
    struct runner *runner = runner_open(target);
    struct test_case good = control_case(&arena), bad = {.assembly = {"case.dll", BYTES("MZ")}};
    bool installed = target_missing(target) == NULL;
    assert_int_equal(runner_accepts(runner, &good), installed ? ACCEPTANCE_YES : ACCEPTANCE_UNKNOWN);
    assert_int_equal(runner_accepts(runner, &bad), installed ? ACCEPTANCE_NO : ACCEPTANCE_UNKNOWN);
    runner_close(runner);
    catalog_close(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_gets_its_environment_and_reports_back),
        cmocka_unit_test(a_grandchild_counts_against_the_limit),
        cmocka_unit_test(an_orphan_ends_with_the_child),
        cmocka_unit_test(a_gentle_end_lets_the_child_tidy_up),
        cmocka_unit_test(threads_share_a_target_and_pass_references),
        cmocka_unit_test(coreclr_says_whether_it_accepts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
