#include "minimizer/program_shrink.h"

#include "lib/program/driver.h"
#include "lib/program/explain.h"
#include "minimizer/programs/descent.h"

/* A group's candidates fill a few compiles, and what is kept of its searches stays small. */
enum { ROUND_LIMIT = 12, GROUP_SIZE = 16 };

struct hunt {
    struct suspect *suspect;
    struct arena arena;
    struct descent descent;
    const char *signature;
    bool model_agrees; /* with the reference, on the suspect */
    bool is_over;
    struct trial *trials; /* by candidate */
};

static struct answer copy_answer(struct arena *arena, struct answer answer)
{
    if (answer.text != NULL)
        answer.text = arena_string(arena, bytes_of(answer.text));
    return answer;
}

static void start(struct hunt *hunt, const struct program_shrink_request *request, struct suspect *suspect)
{
    struct test_case program = driver_remove(&hunt->arena, &suspect->test_case);
    struct goal goal = {.references = request->subject->references, .known = request->known, .cause = suspect->cause};
    hunt->suspect = suspect;
    suspect->lost = true;
    suspect->rounds = 0;
    suspect->cpu_seconds = 0;
    hunt->is_over =
        !descent_start(&hunt->descent, &hunt->arena, goal, &program, suspect->observation, &suspect->actual);
    if (hunt->is_over)
        return;
    const struct variant *first = &hunt->descent.best;
    hunt->signature =
        answer_signature(program_open(&hunt->arena, references_framework(goal.references), &first->test_case),
                         suspect->observation, &suspect->expected, &suspect->actual);
    hunt->model_agrees = target_follows_coreclr(request->subject->target) &&
                         !answers_differ(&first->predicted.items[first->observation], &suspect->expected);
}

static bool still_fails(const struct hunt *hunt, const struct candidate *candidate, const struct trial *trial)
{
    ARENA_SCOPED(scratch);
    const struct goal *goal = &hunt->descent.goal;
    size_t observation = candidate->observation;
    if (trial->outcome.verdict != VERDICT_WRONG_RESULT || !trial_is_wrong(trial, observation))
        return false;
    const struct answer *expected = &trial->expected.items[observation], *actual = &trial->actual.items[observation];
    /* Where the two part ways, the model no longer vouches for what the program does. */
    if (hunt->model_agrees && answers_differ(&candidate->predicted.items[observation], expected))
        return false;
    struct loader_options framework = references_framework(goal->references);
    struct program *program = program_open(&scratch, framework, &candidate->test_case);
    return strcmp(answer_signature(program, observation, expected, actual), hunt->signature) == 0 &&
           explainer_blame(explainer_open(&scratch, framework, &candidate->test_case, goal->known), observation,
                           actual) == goal->cause;
}

static void advance(struct hunt *hunt, struct arena *arena)
{
    struct descent *descent = &hunt->descent;
    for (size_t index = 0; index < descent->candidates.count; index++)
        descent->candidates.items[index].fails =
            still_fails(hunt, &descent->candidates.items[index], &hunt->trials[index]);
    const struct candidate *smallest = descent_advance(descent);
    struct suspect *suspect = hunt->suspect;
    suspect->rounds++;
    for (size_t index = 0; index < descent->candidates.count; index++)
        suspect->cpu_seconds += hunt->trials[index].outcome.cpu_seconds;
    /* The model has then taken every step that there is. */
    hunt->is_over = descent->trusts_model;
    if (smallest == NULL)
        return;
    const struct trial *trial = &hunt->trials[smallest - descent->candidates.items];
    struct test_case own = case_copy(arena, &smallest->test_case);
    suspect->test_case = driver_add(arena, &own);
    suspect->observation = smallest->observation;
    suspect->expected = copy_answer(arena, trial->expected.items[smallest->observation]);
    suspect->actual = copy_answer(arena, trial->actual.items[smallest->observation]);
    suspect->lost = smallest->predicted.items[smallest->observation].kind == ANSWER_NONE;
    for (size_t earlier = 0; earlier < smallest->observation; earlier++)
        suspect->lost |= trial_is_wrong(trial, earlier);
}

/* Returns how many candidates it compiled. */
static size_t run_round(struct arena *arena, const struct program_shrink_request *request, struct hunt *hunts,
                        size_t count)
{
    ARENA_SCOPED(round);
    size_t total = 0;
    for (struct hunt *hunt = hunts; hunt < hunts + count; hunt++) {
        if (!hunt->is_over)
            descent_propose(&hunt->descent, &round);
        hunt->is_over |= hunt->descent.candidates.count == 0;
        total += hunt->is_over ? 0 : hunt->descent.candidates.count;
    }
    if (total == 0 || runners_cancelled())
        return 0;
    struct trial *trials = ARENA_ARRAY(&round, struct trial, total), *next = trials;
    for (struct hunt *hunt = hunts; hunt < hunts + count; hunt++) {
        hunt->trials = next;
        if (!hunt->is_over)
            VECTOR_EACH (candidate, hunt->descent.candidates)
                *next++ = (struct trial){.test_case = candidate->test_case,
                                         .predicted = hunt->model_agrees ? candidate->predicted : (struct answers){0}};
    }
    trials_run(request->crew, &round, request->subject, request->options, trials, total);
    for (struct hunt *hunt = hunts; hunt < hunts + count && !runners_cancelled(); hunt++)
        if (!hunt->is_over)
            advance(hunt, arena);
    return total;
}

static size_t shrink_group(struct arena *arena, const struct program_shrink_request *request, struct suspect *suspects,
                           size_t count)
{
    struct hunt hunts[GROUP_SIZE] = {0};
    for (size_t index = 0; index < count; index++)
        start(&hunts[index], request, &suspects[index]);
    size_t compiled = 0;
    for (size_t round = 0, more = 1; round < ROUND_LIMIT && more != 0; round++)
        compiled += more = run_round(arena, request, hunts, count);
    for (size_t index = 0; index < count; index++) {
        /* A search that was stopped before its first answer says nothing against its suspect. */
        if (suspects[index].rounds == 0 && runners_cancelled()) {
            suspects[index].test_case = driver_add(arena, &suspects[index].test_case);
            suspects[index].lost = false;
        }
        arena_release(&hunts[index].arena);
    }
    return compiled;
}

size_t shrink_programs(struct arena *arena, const struct program_shrink_request *request, struct suspect *suspects,
                       size_t count)
{
    size_t compiled = 0;
    for (size_t start = 0; start < count; start += GROUP_SIZE)
        compiled += shrink_group(arena, request, suspects + start, size_min(GROUP_SIZE, count - start));
    return compiled;
}
