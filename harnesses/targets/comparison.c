#include "harnesses/targets/comparison.h"

#include "harnesses/targets/batch.h"
#include "harnesses/targets/heat.h"
#include "harnesses/targets/latitude.h"
#include "harnesses/targets/script.h"
#include "harnesses/targets/scrub.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/program/driver.h"

#include <math.h>
#include <signal.h>

enum { SHOWN_LIMIT = 200 };

/* A compiled program that takes this many times as long as the reference, and a second more, hangs. */
static const double slowness = 10;

/* What can be compared of one run. */
struct behaviour {
    struct execution execution;
    const char *stop;      /* how it failed to finish, or NULL */
    const char *exception; /* the type of an unhandled one, or NULL */
};

struct comparison {
    struct job job;
    const char *trouble;
    double cpu_seconds;
};

static struct outcome not_compared(struct arena *arena, const char *reason)
{
    return (struct outcome){VERDICT_OK, text_line(arena, bytes_of(arena_format(arena, "not compared: %s", reason))), "",
                            0};
}

static struct behaviour watch(struct comparison *comparison, enum side side, double seconds)
{
    const struct job *job = &comparison->job;
    struct behaviour seen = {.execution = execution_run(job, side, NULL, seconds)};
    const struct process_result *process = &seen.execution.process;
    comparison->cpu_seconds += process->cpu_seconds;
    if (seen.execution.trouble != NULL) {
        comparison->trouble = seen.execution.trouble;
        return (struct behaviour){.stop = comparison->trouble};
    }
    if (process->status != 0)
        seen.exception = patterns_find(job->arena, &job->runner->target->definition->program.unhandled,
                                       (const char *)process->output.data, 1);
    bool signalled = process->status > PROCESS_SIGNALLED && process->status <= PROCESS_SIGNALLED + SIGSYS;
    if (process->ending != PROCESS_ANSWERED || (signalled && seen.exception == NULL))
        seen.stop = execution_stop(&seen.execution);
    return seen;
}

/* Each run of the reference starts from empty folders. */
static struct behaviour watch_reference(struct comparison *comparison, double seconds)
{
    struct outcome placed = execution_prepare(&comparison->job, SIDE_REFERENCE);
    if (placed.verdict == VERDICT_OK)
        return watch(comparison, SIDE_REFERENCE, seconds);
    comparison->trouble = placed.signature;
    return (struct behaviour){.stop = comparison->trouble};
}

static bool end_alike(const struct behaviour *left, const struct behaviour *right)
{
    return g_strcmp0(left->stop, right->stop) == 0 && g_strcmp0(left->exception, right->exception) == 0 &&
           (left->stop != NULL || left->exception != NULL ||
            left->execution.process.status == right->execution.process.status);
}

/* What a crash prints, and how far a hang gets, is chance. */
static bool behave_alike(const struct behaviour *left, const struct behaviour *right)
{
    return end_alike(left, right) &&
           (left->stop != NULL || bytes_equal(left->execution.printed, right->execution.printed));
}

/* In words that hold no name or number of the program. */
static const char *ending_sort(const struct behaviour *seen)
{
    if (seen->exception != NULL)
        return g_str_has_prefix(seen->exception, "System.") ? strrchr(seen->exception, '.') + 1 : "an exception";
    return seen->stop != NULL ? seen->stop : "an exit status";
}

static const char *ending_text(struct arena *arena, const struct behaviour *seen)
{
    if (seen->exception != NULL)
        return arena_format(arena, "an unhandled %s", seen->exception);
    return seen->stop != NULL ? seen->stop : arena_format(arena, "exit status %d", seen->execution.process.status);
}

static const char *line_from(struct arena *arena, struct bytes printed, size_t start)
{
    struct bytes rest = bytes_from(printed, start);
    size_t size = first_line(rest).size;
    return rest.size == 0 ? "(no more output)" : text_line(arena, bytes_slice(rest, 0, size_min(size, SHOWN_LIMIT)));
}

static void show_output(struct buffer *out, struct bytes expected, struct bytes actual)
{
    size_t line = 1, start = 0, at = 0;
    for (; at < size_min(expected.size, actual.size) && expected.data[at] == actual.data[at]; at++) {
        line += expected.data[at] == '\n';
        start = expected.data[at] == '\n' ? at + 1 : start;
    }
    start = size_max(start, at - size_min(at, SHOWN_LIMIT / 2));
    buffer_format(out, "line %zu of the output\n    expected: %s\n    actual:   %s\n", line,
                  line_from(out->arena, expected, start), line_from(out->arena, actual, start));
}

static struct outcome wrong_result(const struct job *job, const struct behaviour *expected,
                                   const struct behaviour *actual)
{
    struct arena *arena = job->arena;
    struct buffer shown = {.arena = arena};
    const char *signature = "output: other text";
    if (!bytes_equal(expected->execution.printed, actual->execution.printed))
        show_output(&shown, expected->execution.printed, actual->execution.printed);
    if (!end_alike(expected, actual)) {
        const char *wanted = ending_sort(expected), *got = ending_sort(actual);
        signature = strcmp(wanted, got) != 0    ? arena_format(arena, "end: %s instead of %s", got, wanted)
                    : actual->exception != NULL ? "end: the wrong exception"
                                                : "end: the wrong exit status";
        buffer_format(&shown, "the end\n    expected: %s\n    actual:   %s\n", ending_text(arena, expected),
                      ending_text(arena, actual));
    }
    const char *output =
        scrub(arena, job->runner->target->equipped, scratch_path(job->runner->scratch), buffer_string(&shown));
    return (struct outcome){VERDICT_WRONG_RESULT, signature, output, 0};
}

/* As Exception.ToString does. Frames go with inlining, and each runtime has its own words. */
static bool prints_exception(const struct behaviour *seen)
{
    struct bytes printed = seen->execution.printed;
    return printed.data != NULL && (memmem(printed.data, printed.size, "Exception: ", strlen("Exception: ")) != NULL ||
                                    memmem(printed.data, printed.size, "\n   at ", strlen("\n   at ")) != NULL);
}

/* Why a difference need not be the compiler's fault, or NULL. */
static const char *excuse(const struct job *job, const struct behaviour *expected, const struct behaviour *actual,
                          const char *compiler_output)
{
    struct arena *arena = job->arena;
    struct image image;
    if (image_open(&image, job->test_case->assembly.contents, NULL) &&
        !execution_proves(&actual->execution, NULL,
                          arena_string(arena, image_string(&image, image.pe.header.entry_point, METHOD_DEF_NAME))))
        return "nothing proves that the compiled code ran";
    const char *caveat = patterns_find(arena, &job->runner->target->definition->program.caveat, compiler_output, 1);
    if (caveat != NULL)
        return arena_format(arena, "it differs, and the compiler warns of that (%s)", caveat);
    const char *latitude = prints_exception(expected) ? "it prints an exception" : latitude_of(arena, job->test_case);
    return latitude == NULL ? NULL : arena_format(arena, "it differs, and may: %s", latitude);
}

/* The reference runs first and last, so a program that prints the time cannot seem steady. */
static struct outcome compare(struct comparison *comparison)
{
    const struct job *job = &comparison->job;
    struct arena *arena = job->arena;
    double seconds = script_seconds(job->runner->target, job->test_case);
    struct behaviour expected = watch_reference(comparison, seconds);
    if (expected.stop != NULL)
        return not_compared(arena, arena_format(arena, "on the reference it ends in %s", expected.stop));
    struct outcome built = execution_prepare(job, SIDE_TARGET);
    comparison->cpu_seconds += built.cpu_seconds;
    if (built.verdict != VERDICT_OK)
        return built;
    seconds = MAX(seconds, 1 + slowness * expected.execution.process.cpu_seconds);
    struct behaviour actual = watch(comparison, SIDE_TARGET, seconds);
    if (behave_alike(&expected, &actual))
        return (struct outcome){VERDICT_OK, "", "", 0};
    const char *reason = excuse(job, &expected, &actual, built.output);
    if (reason != NULL)
        return not_compared(arena, reason);
    struct behaviour actual_again = watch(comparison, SIDE_TARGET, seconds);
    struct behaviour expected_again = watch_reference(comparison, seconds);
    if (!behave_alike(&expected, &expected_again) || !behave_alike(&actual, &actual_again))
        return not_compared(arena, "it differs from run to run");
    return wrong_result(job, &expected, &actual);
}

static struct outcome run_program(struct seat *seat, struct arena *arena, const struct run *run)
{
    struct trial trial = {.test_case = run->test_case};
    struct heat heat = {run->subject, run->options, .arena = arena};
    VECTOR_PUSH(arena, heat.trials, &trial);
    heat_run(seat, &heat);
    return trial.outcome;
}

static struct outcome run_application(struct seat *seat, struct arena *arena, const struct run *run)
{
    const struct target *target = run->subject->target;
    struct batch control = {seat_runner(seat, target), arena, run->options, 0};
    const char *failure = execution_obstacle(arena, target, run->options, &run->test_case);
    if (failure != NULL || (failure = batch_check(&control)) != NULL)
        return job_not_run(control.runner, arena, failure);
    struct comparison comparison = {.job = {control.runner, arena, script_settings(arena, target, run->options.knobs),
                                            &run->test_case, job_limits(target, &run->test_case, INFINITY, false),
                                            false}};
    struct outcome outcome = compare(&comparison);
    if (comparison.trouble != NULL)
        outcome = job_not_run(control.runner, arena, comparison.trouble);
    seat_review_rejection(seat, run->subject, &run->test_case, &outcome);
    outcome.cpu_seconds = comparison.cpu_seconds;
    return outcome;
}

void comparison_run(struct seat *seat, struct arena *arena, struct run *run)
{
    const struct target *target = run->subject->target;
    struct image image;
    if (target->definition->program.commands[STAGE_RUN] == NULL ||
        !image_open(&image, run->test_case.assembly.contents, NULL) ||
        token_table(image.pe.header.entry_point) != TABLE_METHOD_DEF ||
        references_check(run->subject->references, arena, &run->test_case).case_class == CLASS_MALFORMED)
        return;
    double earlier = run->outcome.cpu_seconds;
    /* A program that can never run here is compiled and no more. Upgrades that a knob forbids are a mistake. */
    const char *obstacle = execution_obstacle(arena, target, run->options, &(struct test_case){0});
    if (obstacle != NULL)
        run->outcome = not_compared(arena, obstacle);
    else if (driver_is_present(&run->test_case))
        run->outcome = run_program(seat, arena, run);
    else
        run->outcome = run_application(seat, arena, run);
    run->outcome.cpu_seconds += earlier;
}
