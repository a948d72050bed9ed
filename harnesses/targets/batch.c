#include "harnesses/targets/batch.h"

#include "harnesses/targets/control.h"
#include "harnesses/targets/script.h"
#include "lib/base/text.h"
#include "lib/program/driver.h"
#include "lib/program/pack.h"

#include <math.h>

/* A run that is cut short goes on where it was, so these bound one program, and only spare a long run its restarts. */
static const double patient_run_seconds = 5, impatient_run_seconds = 1, run_seconds_per_program = 0.002;

/* A pack that is cut short is split, so a limit that is too low loses nothing but time. */
static const double build_controls = 4, build_seconds_per_byte = 1.0 / (32 << 10), least_build_seconds = 1;

enum { ANSWER_TEXT_LIMIT = 400 };

/* How far the runs of one batch have come. */
struct reader {
    const struct batch *batch;
    struct entrant *const *entrants;
    size_t count;
    size_t program, observation; /* the next to answer */
    bool started;
};

static struct answer parse_answer(struct arena *arena, struct bytes text)
{
    char digits[16];
    gint64 value;
    g_snprintf(digits, sizeof digits, "%.*s", (int)size_min(text.size, sizeof digits), (const char *)text.data);
    if (g_ascii_string_to_signed(digits, 10, INT32_MIN, INT32_MAX, &value, NULL))
        return (struct answer){ANSWER_VALUE, (int32_t)value, NULL};
    const char *name = text_line(arena, bytes_of(pack_plain_names(arena, text)));
    return (struct answer){ANSWER_EXCEPTION, 0, arena_format(arena, "%.*s", ANSWER_TEXT_LIMIT, name)};
}

static void record(struct reader *reader, const struct execution *execution, struct answer answer)
{
    struct entrant *entrant = reader->entrants[reader->program];
    char type[64] = PROGRAM_CLASS;
    if (reader->count > 1)
        g_snprintf(type, sizeof type, PACK_NAMESPACE "%zu." PROGRAM_CLASS, reader->program);
    entrant->answers.items[reader->observation] = answer;
    entrant->compiled[reader->observation] =
        execution_proves(execution, type, entrant->observations.items[reader->observation].name);
    if (answer.kind != ANSWER_STOP && ++reader->observation < entrant->observations.count)
        return;
    reader->program++;
    reader->observation = 0;
}

/* A runtime may print lines of its own. */
static void read_lines(struct reader *reader, const struct execution *execution)
{
    struct bytes rest = execution->printed;
    /* A line that the end of the process cut off is no answer. */
    for (struct bytes line; reader->program < reader->count && (line = first_line(rest)).size < rest.size;) {
        const char *name = reader->entrants[reader->program]->observations.items[reader->observation].name;
        size_t size = strlen(name);
        reader->started |= bytes_are(line, PACK_STARTED);
        if (bytes_are(bytes_slice(line, 0, size), name) && bytes_are(bytes_slice(line, size, 2), ": "))
            record(reader, execution, parse_answer(reader->batch->arena, bytes_from(line, size + 2)));
        rest = bytes_from(rest, line.size + 1);
    }
}

static void clear_answers(struct arena *arena, struct entrant *entrant)
{
    size_t count = entrant->observations.count;
    entrant->answers = (struct answers){ARENA_ARRAY(arena, struct answer, count), count};
    entrant->compiled = ARENA_ARRAY(arena, bool, count);
    for (size_t index = 0; index < count; index++)
        entrant->answers.items[index].text = "it was not run";
}

void entrant_forget(struct arena *arena, struct entrant *entrant)
{
    clear_answers(arena, entrant);
    entrant->unreached = false;
    entrant->failure = (struct outcome){VERDICT_OK, "", "", 0};
}

static struct outcome not_started(const struct job *job, const struct execution *execution)
{
    const char *errors = (const char *)execution->process.output.data;
    const char *reason = arena_format(job->arena, "it does not start: %.*s", (int)strcspn(errors, "\n"), errors);
    reason = job_not_run(job->runner, job->arena, reason).signature;
    return (struct outcome){VERDICT_CRASH, reason, reason, 0};
}

/* A stop may be an earlier program's doing, so it counts only for the first program of a run. */
static struct outcome run_on(struct reader *reader, const struct job *job, enum side side)
{
    const struct batch *batch = reader->batch;
    size_t first = reader->program;
    bool is_pack = reader->count > 1;
    g_autofree char *skipped = is_pack ? g_strnfill(first, '.') : NULL;
    double seconds = (batch->options.impatient ? impatient_run_seconds : patient_run_seconds) +
                     run_seconds_per_program * (double)(reader->count - first);
    struct execution execution = execution_run(job, side, skipped, seconds);
    if (execution.trouble != NULL)
        return job_not_run(job->runner, job->arena, execution.trouble);
    reader->started = !is_pack;
    read_lines(reader, &execution);
    struct outcome outcome = {VERDICT_OK, "", "", 0};
    if (!reader->started) {
        outcome = not_started(job, &execution);
    } else if (is_pack && side == SIDE_TARGET && job->runner->target->definition->program.fallback.count != 0 &&
               !execution_fell_back(&execution, PACK_DRIVER)) {
        outcome = job_not_run(job->runner, job->arena, "the log does not show what the JIT compiles");
    } else if (reader->program == first) {
        /* What an observation throws is caught, so this is from the code that calls it. */
        reader->entrants[first]->unreached =
            is_pack && reader->observation == 0 &&
            patterns_find(job->arena, &job->runner->target->definition->program.unhandled,
                          (const char *)execution.process.output.data, 0) != NULL;
        record(reader, &execution, (struct answer){ANSWER_STOP, 0, execution_stop(&execution)});
    } else if (reader->program < reader->count) {
        clear_answers(batch->arena, reader->entrants[reader->program]);
        reader->observation = 0;
    }
    outcome.cpu_seconds = execution.process.cpu_seconds;
    return outcome;
}

static struct test_case case_of(struct arena *arena, struct entrant *const *entrants, size_t count)
{
    if (count == 1)
        return driver_add(arena, entrants[0]->test_case);
    struct test_case *programs = ARENA_ARRAY(arena, struct test_case, count);
    for (size_t index = 0; index < count; index++)
        programs[index] = *entrants[index]->test_case;
    return pack_programs(arena, programs, count);
}

static struct process_limits build_limits(const struct batch *batch, const struct test_case *test_case, size_t count)
{
    const struct target *target = batch->runner->target;
    if (batch->control_seconds == 0 || (count == 1 && !batch->options.impatient))
        return job_limits(target, test_case, INFINITY, false);
    double seconds = MAX(build_controls * batch->control_seconds, least_build_seconds) +
                     build_seconds_per_byte * (double)case_size(test_case);
    return job_limits_exactly(seconds, script_megabytes(target, test_case) << 20);
}

/* The lines that are not about another program, as they would read for this one alone. */
static const char *own_lines(struct arena *arena, const char *output, size_t program)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    struct buffer kept = {.arena = arena};
    for (char **line = lines; *line != NULL; line++)
        if (**line != '\0' && (pack_program_named(*line) == SIZE_MAX || pack_program_named(*line) == program))
            buffer_format(&kept, "%s\n", pack_plain_names(arena, bytes_of(*line)));
    return buffer_string(&kept);
}

/* The signature is that of the first failure, so only its culprit is blamed. */
static void lay_blame(const struct batch *batch, struct outcome failure, struct entrant *const *entrants, size_t count)
{
    const char *passage =
        patterns_find(batch->arena, &batch->runner->target->definition->program.blame, failure.output, 0);
    size_t named = passage == NULL ? SIZE_MAX : pack_program_named(passage);
    if (named >= count)
        return;
    failure.output = own_lines(batch->arena, failure.output, named);
    entrants[named]->failure = failure;
}

static struct job job_of(const struct batch *batch, struct arena *arena, const struct test_case *test_case,
                         size_t count)
{
    return (struct job){batch->runner,
                        arena,
                        script_settings(arena, batch->runner->target, batch->options.knobs),
                        test_case,
                        build_limits(batch, test_case, count),
                        false};
}

struct outcome batch_glance(const struct batch *batch, struct entrant *const *entrants, size_t count, double seconds)
{
    ARENA_SCOPED(scratch);
    struct test_case test_case = case_of(&scratch, entrants, count);
    struct job job = job_of(batch, &scratch, &test_case, count);
    job.limits = job_limits_exactly(seconds, job.limits.memory_bytes);
    return outcome_copy(batch->arena, execution_prepare(&job, SIDE_TARGET));
}

struct outcome batch_run(const struct batch *batch, enum side side, struct entrant *const *entrants, size_t count)
{
    ARENA_SCOPED(scratch);
    struct test_case test_case = case_of(&scratch, entrants, count);
    struct job job = job_of(batch, &scratch, &test_case, count);
    for (size_t index = 0; index < count; index++)
        entrant_forget(batch->arena, entrants[index]);
    struct outcome outcome = outcome_copy(batch->arena, execution_prepare(&job, side));
    if (count > 1 && outcome.verdict != VERDICT_OK)
        lay_blame(batch, outcome, entrants, count);
    for (struct reader reader = {batch, entrants, .count = count};
         outcome.verdict == VERDICT_OK && reader.program < count;) {
        ARENA_SCOPED(logs);
        struct job run = job;
        run.arena = &logs;
        double earlier = outcome.cpu_seconds;
        outcome = outcome_copy(batch->arena, run_on(&reader, &run, side));
        outcome.cpu_seconds += earlier;
    }
    return outcome;
}

static const char *control_fault(struct arena *arena, const struct entrant *entrant, enum side side)
{
    struct answers known = control_answers(arena);
    for (size_t index = 0; index < known.count; index++) {
        if (!answer_equal(&known.items[index], &entrant->answers.items[index]))
            return side == SIDE_TARGET ? "a known-good program gives wrong answers"
                                       : "a known-good program gives wrong answers on the reference";
        if (side == SIDE_TARGET && !entrant->compiled[index])
            return "the log does not prove that the compiled code of a known-good program ran";
    }
    return NULL;
}

static struct outcome run_control(struct arena *arena, void *context)
{
    struct batch batch = *(const struct batch *)context;
    batch.arena = arena;
    batch.options.impatient = false;
    struct test_case program = control_program(arena);
    struct entrant first = {
        &program, .observations = program_observations(arena, lookup_open(arena, program.assembly.contents, NULL))};
    struct entrant second = first;
    struct outcome outcome = {0};
    for (enum side side = 0; side <= SIDE_REFERENCE && outcome.verdict == VERDICT_OK; side++) {
        double earlier = outcome.cpu_seconds;
        outcome = batch_run(&batch, side, (struct entrant *[]){&first, &second}, 2);
        outcome.cpu_seconds += earlier;
        const char *fault = outcome.verdict == VERDICT_OK ? control_fault(arena, &second, side) : NULL;
        if (fault != NULL)
            outcome = job_not_run(batch.runner, arena, fault);
    }
    return outcome;
}

const char *batch_check(struct batch *batch)
{
    ARENA_SCOPED(scratch);
    const struct target *target = batch->runner->target;
    const char *key = arena_format(&scratch, "programs\n%s", script_settings(&scratch, target, batch->options.knobs));
    const struct control *control = control_of(target, key, run_control, batch);
    batch->control_seconds = control->cpu_seconds;
    return control->failure[0] == '\0' ? NULL : control->failure;
}
