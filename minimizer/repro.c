#include "minimizer/repro.h"

#include "lib/base/text.h"
#include "lib/program/driver.h"
#include "lib/program/explain.h"
#include "lib/program/predict.h"

enum { RATE_RUNS = 5, CAREFUL_REPEATS = 4 };

/* Slow runs are measured less often. */
static const double rate_seconds = 0.5;

/* Fills in the outcome and the rate under `knobs`. The rate is 0 if the failure did not show. */
static void measure(struct arena *arena, const struct shrink_request *request, const char *const *knobs, bool hopeful,
                    struct repro *repro)
{
    struct run_options options = {
        .knobs = knobs, .compares = request->options.compares, .generated = request->options.generated};
    unsigned runs = 0, failures = 0;
    for (double seconds = 0; runs < RATE_RUNS && (seconds < rate_seconds || (failures == 0 && hopeful));) {
        struct outcome outcome = crew_run_one(request->crew, arena, request->subject, options, &repro->test_case);
        bool repeats = outcome_repeats(&outcome, &request->failure);
        if (failures == 0)
            repro->outcome = outcome;
        failures += repeats;
        seconds += outcome.cpu_seconds;
        runs++;
    }
    repro->runs += runs;
    repro->knobs = knobs;
    repro->failure_rate = (double)failures / runs;
}

static void shrink_and_measure(struct arena *arena, const struct shrink_request *request,
                               const struct test_case *test_case, struct repro *repro)
{
    struct shrink_result result = shrink(arena, request, test_case);
    repro->test_case = result.test_case;
    repro->runs += result.runs;
    measure(arena, request, request->options.knobs, true, repro);
}

static bool are_default(const char *const *knobs)
{
    return knobs == NULL || knobs[0] == NULL;
}

static void prefer_default_knobs(struct arena *arena, const struct shrink_request *request, struct repro *repro)
{
    if (are_default(repro->knobs))
        return;
    struct repro plain = *repro;
    measure(arena, request, NULL, false, &plain);
    if (plain.failure_rate >= repro->failure_rate) {
        *repro = plain;
    } else {
        repro->runs = plain.runs;
        repro->by_default = plain.outcome;
        repro->differs_by_default = plain.failure_rate == 0;
    }
}

static void classify(struct arena *arena, const struct shrink_request *request, struct repro *repro)
{
    repro->report = references_check(request->subject->references, arena, &repro->test_case);
    repro->acceptance = crew_accepts(request->crew, request->subject, &repro->test_case);
    if (request->failure.verdict == VERDICT_WRONG_RESULT)
        repro->wrong.reference = target_reference_name(repro->target);
    repro->finished = !runners_cancelled();
}

bool repro_of_suspect(struct arena *arena, const struct program_shrink_request *request, const struct suspect *suspect,
                      const char *const *engines, struct repro *repro)
{
    *repro = (struct repro){.target = request->subject->target, .test_case = suspect->test_case};
    struct program *program =
        program_open(arena, references_framework(request->subject->references), &repro->test_case);
    if (program == NULL || suspect->observation >= program->observations.count)
        return false;
    repro->wrong = (struct wrong_result){
        program->observations.items[suspect->observation].name, answer_text(program, &suspect->expected),
        answer_text(program, &suspect->actual), .engines = engines, .cause = suspect->cause};
    struct shrink_request alone = {request->crew, request->subject, request->options,
                                   .failure = {.verdict = VERDICT_WRONG_RESULT,
                                               .signature = answer_signature(program, suspect->observation,
                                                                             &suspect->expected, &suspect->actual)}};
    alone.options.compares = true;
    /* The default knobs come first, since one run is then enough for most. */
    measure(arena, &alone, NULL, false, repro);
    if (repro->failure_rate == 0 && !are_default(request->options.knobs)) {
        repro->by_default = repro->outcome;
        repro->differs_by_default = true;
        measure(arena, &alone, request->options.knobs, false, repro);
    }
    classify(arena, &alone, repro);
    return repro->failure_rate > 0 || !repro->finished;
}

/* The first wrong answer of a program, if it has the failure's signature. */
static bool find_suspect(struct arena *arena, const struct program_shrink_request *request,
                         const struct outcome *failure, const struct test_case *test_case, struct suspect *suspect)
{
    struct trial trial = {.test_case = *test_case};
    trials_run(request->crew, arena, request->subject, request->options, &trial, 1);
    if (!outcome_repeats(&trial.outcome, failure))
        return false;
    size_t first = 0;
    while (first < trial.actual.count && !trial_is_wrong(&trial, first))
        first++;
    if (first == trial.actual.count)
        return false;
    *suspect = (struct suspect){*test_case, first, trial.expected.items[first], .actual = trial.actual.items[first]};
    suspect->cause = explainer_blame(
        explainer_open(arena, references_framework(request->subject->references), test_case, request->known), first,
        &suspect->actual);
    return true;
}

static const char *doubt_about(struct arena *arena, const struct subject *subject, const struct suspect *suspect)
{
    struct program *program = program_open(arena, references_framework(subject->references), &suspect->test_case);
    const struct answer *answer = program == NULL ? NULL : &program_predict(program, NULL).items[suspect->observation];
    return answer == NULL || answer->kind != ANSWER_NONE ? NULL : text_line(arena, bytes_of(answer->text));
}

/* False where the model's help does not lead to a program that fails alone. Sets `runs` and the doubt either way. */
static bool make_from_program(struct arena *arena, const struct shrink_request *request,
                              const struct test_case *test_case, struct repro *repro)
{
    struct program_shrink_request shrinking = {request->crew, request->subject, request->options,
                                               target_causes(request->subject->target)};
    struct suspect suspect = {0};
    if (!find_suspect(arena, &shrinking, &request->failure, test_case, &suspect))
        return false;
    repro->wrong.doubt = doubt_about(arena, request->subject, &suspect);
    bool made = shrink_programs(arena, &shrinking, &suspect, 1) != 0 && !suspect.lost &&
                repro_of_suspect(arena, &shrinking, &suspect, NULL, repro);
    repro->runs += 1 + suspect.rounds;
    return made;
}

bool repro_make(struct arena *arena, struct shrink_request request, const struct test_case *test_case,
                struct repro *repro)
{
    *repro = (struct repro){0};
    request.options.compares = request.failure.verdict == VERDICT_WRONG_RESULT;
    if (request.options.compares && driver_is_present(test_case) &&
        make_from_program(arena, &request, test_case, repro))
        return true;
    *repro = (struct repro){.target = request.subject->target, .wrong.doubt = repro->wrong.doubt, .runs = repro->runs};
    request.options.generated = false; /* no model vouches for these candidates */
    request.repeats = 1;
    request.options.usual_seconds = outcome_usual_seconds(&request.failure);
    shrink_and_measure(arena, &request, test_case, repro);
    /* A search that trusts single runs can drift to a case that seldom fails. */
    if (repro->failure_rate < 1 && !runners_cancelled()) {
        request.repeats = CAREFUL_REPEATS;
        shrink_and_measure(arena, &request, test_case, repro);
    }
    if (repro->failure_rate == 0 && !runners_cancelled()) {
        repro->test_case = *test_case;
        measure(arena, &request, request.options.knobs, true, repro);
        if (repro->failure_rate == 0 && !runners_cancelled())
            return false;
    }
    prefer_default_knobs(arena, &request, repro);
    classify(arena, &request, repro);
    return true;
}
