#include "harnesses/targets/heat.h"

#include "harnesses/targets/batch.h"
#include "lib/base/buffer.h"
#include "lib/program/pack.h"

enum { TRIES_BEFORE_HALVING = 6 };

static const double glance_controls = 1.2, glance_margin = 1.2, least_glance_seconds = 0.05;

struct contender {
    struct entrant entrant; /* first, so that an entrant leads back here */
    struct trial *trial;
};

struct entrants {
    struct entrant **items;
    size_t count, capacity;
};

struct judge {
    struct seat *seat;
    const struct subject *subject;
    struct batch batch;
    double cpu_seconds;
};

static struct trial *trial_of(struct entrant *entrant)
{
    return ((struct contender *)entrant)->trial;
}

static void fail(struct judge *judge, struct entrant *entrant, struct outcome outcome)
{
    struct trial *trial = trial_of(entrant);
    trial->outcome = outcome;
    seat_review_rejection(judge->seat, judge->subject, &trial->test_case, &trial->outcome);
}

/* Runs them together once. Those that are done with leave the list: all that were reached, unless the batch failed. */
static struct outcome attempt(struct judge *judge, enum side side, struct entrants *entrants)
{
    struct outcome outcome = batch_run(&judge->batch, side, entrants->items, entrants->count);
    bool is_final = entrants->count == 1 || outcome.verdict == VERDICT_OK || outcome.verdict == VERDICT_NOT_RUN;
    size_t left = 0;
    judge->cpu_seconds += outcome.cpu_seconds;
    VECTOR_EACH (entrant, *entrants) {
        if ((*entrant)->failure.verdict != VERDICT_OK)
            fail(judge, *entrant, (*entrant)->failure);
        else if (!is_final || (outcome.verdict == VERDICT_OK && (*entrant)->unreached))
            entrants->items[left++] = *entrant;
        else if (outcome.verdict != VERDICT_OK)
            fail(judge, *entrant, outcome);
    }
    entrants->count = left;
    return outcome;
}

/* Where a compile crashes sooner than the smallest one succeeds, halves that pass would take all the time. So the
 * search takes a half that outlasts the crash to be clean. SIZE_MAX where that does not pay. */
static size_t search_by_glances(struct judge *judge, const struct entrants *entrants, const struct outcome *failure)
{
    double seconds = failure->cpu_seconds;
    if (!g_str_has_prefix(failure->output, BUILD_HEADING) || seconds > glance_controls * judge->batch.control_seconds)
        return SIZE_MAX;
    size_t first = 0;
    for (size_t count = entrants->count; count > 1;) {
        size_t half = count / 2;
        struct outcome outcome =
            batch_glance(&judge->batch, entrants->items + first, half, seconds * glance_margin + least_glance_seconds);
        judge->cpu_seconds += outcome.cpu_seconds;
        if (outcome_repeats(&outcome, failure)) {
            seconds = outcome.cpu_seconds;
            count = half;
        } else {
            first += half;
            count -= half;
        }
    }
    return first;
}

/* The program that a failure mentions last, or that a search points at, is worth a try alone. Returns whether it
 * failed. */
static bool try_suspect(struct judge *judge, enum side side, struct entrants *entrants, const struct outcome *failure)
{
    size_t named = pack_program_named(failure->output);
    if (named >= entrants->count && (named = search_by_glances(judge, entrants, failure)) == SIZE_MAX)
        return false;
    struct entrant *suspect = entrants->items[named];
    entrants->items[named] = entrants->items[--entrants->count];
    return attempt(judge, side, &(struct entrants){&suspect, 1, 1}).verdict != VERDICT_OK;
}

/* Gets each its answers or its own failure, and returns whether a batch failed. Without a culprit, or after a few, the
 * rest are halved, so many failures cost no more than halving does. `doomed` ones are known to fail together. */
static bool settle(struct judge *judge, enum side side, struct entrants entrants, bool doomed)
{
    bool failed = false;
    doomed &= entrants.count > 1;
    for (int tries = 0; !doomed && entrants.count != 0 && tries < TRIES_BEFORE_HALVING; tries++) {
        size_t before = entrants.count;
        struct outcome outcome = attempt(judge, side, &entrants);
        failed |= outcome.verdict != VERDICT_OK;
        doomed = entrants.count == before && !try_suspect(judge, side, &entrants, &outcome);
    }
    if (entrants.count == 0)
        return failed;
    size_t half = entrants.count / 2;
    bool first_failed = settle(judge, side, (struct entrants){entrants.items, half, half}, false);
    settle(judge, side, (struct entrants){entrants.items + half, entrants.count - half, half}, doomed && !first_failed);
    return true;
}

/* Runs those that `wanted` picks and that have not failed, and returns them. */
static struct entrants run_some(struct judge *judge, enum side side, struct entrants all,
                                bool (*wanted)(const struct trial *trial))
{
    struct entrants some = {0};
    VECTOR_EACH (entrant, all)
        if (trial_of(*entrant)->outcome.verdict == VERDICT_OK && (wanted == NULL || wanted(trial_of(*entrant))))
            VECTOR_PUSH(judge->batch.arena, some, *entrant);
    struct entrants unsettled = some;
    unsettled.items = arena_copy(judge->batch.arena, some.items, some.count * sizeof *some.items);
    settle(judge, side, unsettled, false);
    return some;
}

static bool is_as_predicted(const struct trial *trial)
{
    bool equal = trial->predicted.count == trial->actual.count;
    for (size_t index = 0; equal && index < trial->actual.count; index++)
        equal = trial->predicted.items[index].kind != ANSWER_NONE &&
                answer_equal(&trial->predicted.items[index], &trial->actual.items[index]);
    return equal;
}

static bool is_surprising(const struct trial *trial)
{
    return !is_as_predicted(trial);
}

static bool differs(const struct trial *trial)
{
    for (size_t index = 0; index < trial->actual.count; index++)
        if (answers_differ(&trial->expected.items[index], &trial->actual.items[index]))
            return true;
    return false;
}

/* A difference stands only where the reference gives an answer, and gives it again. */
static void confirm(struct trial *trial, const struct answers *again)
{
    for (size_t index = 0; index < trial->expected.count; index++) {
        struct answer *expected = &trial->expected.items[index];
        if (!answers_differ(expected, &trial->actual.items[index]))
            continue;
        if (expected->kind == ANSWER_STOP)
            *expected = (struct answer){ANSWER_NONE, 0, "the reference stops there"};
        else if (!answer_equal(expected, &again->items[index]))
            *expected = (struct answer){ANSWER_NONE, 0, "two runs of the reference disagree"};
    }
}

static void compare(struct judge *judge, struct entrants all)
{
    struct arena *arena = judge->batch.arena;
    bool trusts = target_follows_coreclr(judge->subject->target);
    struct entrants some =
        judge->batch.options.reference_only ? (struct entrants){0} : run_some(judge, SIDE_TARGET, all, NULL);
    VECTOR_EACH (entrant, some) {
        struct trial *trial = trial_of(*entrant);
        if (trial->outcome.verdict != VERDICT_OK)
            continue;
        trial->actual = (*entrant)->answers;
        trial->compiled = (*entrant)->compiled;
        if (trusts && is_as_predicted(trial))
            trial->expected.items = arena_copy(arena, trial->actual.items, trial->actual.count * sizeof(struct answer));
    }
    some = run_some(judge, SIDE_REFERENCE, all, trusts ? is_surprising : NULL);
    VECTOR_EACH (entrant, some)
        trial_of(*entrant)->expected = (*entrant)->answers;
    some = run_some(judge, SIDE_REFERENCE, all, differs);
    VECTOR_EACH (entrant, some)
        confirm(trial_of(*entrant), &(*entrant)->answers);
}

static void judge_answers(const struct judge *judge, struct trial *trial)
{
    ARENA_SCOPED(scratch);
    struct program *program = NULL;
    struct buffer lines = {.arena = &scratch};
    const char *signature = NULL;
    for (size_t index = 0; index < trial->actual.count; index++) {
        if (!trial_is_wrong(trial, index))
            continue;
        if (program == NULL && (program = program_open(&scratch, references_framework(judge->subject->references),
                                                       &trial->test_case)) == NULL)
            return;
        const struct answer *expected = &trial->expected.items[index], *actual = &trial->actual.items[index];
        if (signature == NULL)
            signature = answer_signature(program, index, expected, actual);
        buffer_format(&lines, "%s\n    expected: %s\n    actual:   %s\n", program->observations.items[index].name,
                      answer_text(program, expected), answer_text(program, actual));
    }
    if (signature != NULL)
        trial->outcome = outcome_copy(judge->batch.arena,
                                      (struct outcome){VERDICT_WRONG_RESULT, signature, buffer_string(&lines), 0});
}

/* NULL, with the trial's outcome set, if it cannot run. */
static struct entrant *enter(struct judge *judge, struct trial *trial)
{
    struct arena *arena = judge->batch.arena;
    ARENA_SCOPED(scratch);
    const struct target *target = judge->subject->target;
    const struct lookup *lookup = lookup_open(&scratch, trial->test_case.assembly.contents, NULL);
    struct contender *contender = ARENA_NEW(arena, struct contender);
    struct entrant *entrant = &contender->entrant;
    contender->trial = trial;
    entrant->test_case = &trial->test_case;
    if (lookup != NULL)
        entrant->observations = program_observations(arena, lookup);
    entrant_forget(arena, entrant);
    trial->expected = entrant->answers;
    entrant_forget(arena, entrant);
    trial->actual = entrant->answers;
    trial->compiled = entrant->compiled;

    const char *reason = job_refusal(&scratch, target, judge->batch.options.knobs, &trial->test_case);
    if (reason == NULL)
        reason = execution_obstacle(&scratch, target, judge->batch.options, &trial->test_case);
    if (reason == NULL)
        reason = entrant->observations.count == 0 ? "it has no observations" : batch_check(&judge->batch);
    trial->outcome =
        reason == NULL ? (struct outcome){VERDICT_OK, "", "", 0} : job_not_run(judge->batch.runner, arena, reason);
    return reason == NULL ? entrant : NULL;
}

void heat_run(struct seat *seat, const struct heat *heat)
{
    struct judge judge = {
        seat, heat->subject, {seat_runner(seat, heat->subject->target), heat->arena, heat->options, 0}, 0};
    struct entrants all = {0};
    VECTOR_EACH (trial, heat->trials) {
        struct entrant *entrant = enter(&judge, *trial);
        if (entrant != NULL)
            VECTOR_PUSH(heat->arena, all, entrant);
    }
    compare(&judge, all);
    VECTOR_EACH (entrant, all) {
        struct trial *trial = trial_of(*entrant);
        if (trial->outcome.verdict == VERDICT_OK)
            judge_answers(&judge, trial);
        trial->outcome.cpu_seconds = judge.cpu_seconds / (double)all.count;
    }
}
