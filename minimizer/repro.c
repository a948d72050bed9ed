#include "minimizer/repro.h"

enum { RATE_RUNS = 5, CAREFUL_REPEATS = 4 };

/* Slow runs are measured less often. */
static const double rate_seconds = 0.5;

/* Fills in the outcome and the rate under `knobs`. The rate is 0 if the failure did not show. */
static void measure(struct arena *arena, const struct shrink_request *request, const char *const *knobs, bool hopeful,
                    struct repro *repro)
{
    unsigned runs = 0, failures = 0;
    for (double seconds = 0; runs < RATE_RUNS && (seconds < rate_seconds || (failures == 0 && hopeful));) {
        struct outcome outcome = crew_run_one(request->crew, arena, request->subject,
                                              (struct run_options){.knobs = knobs}, &repro->test_case);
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

static void prefer_default_knobs(struct arena *arena, const struct shrink_request *request, struct repro *repro)
{
    if (repro->knobs == NULL || repro->knobs[0] == NULL)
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

bool repro_make(struct arena *arena, struct shrink_request request, const struct test_case *test_case,
                struct repro *repro)
{
    *repro = (struct repro){.target = request.subject->target};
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
    repro->report = references_check(request.subject->references, arena, &repro->test_case);
    repro->acceptance = crew_accepts(request.crew, request.subject, &repro->test_case);
    repro->finished = !runners_cancelled();
    return true;
}
