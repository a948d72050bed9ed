#include "campaign/triage.h"

#include "minimizer/archive.h"
#include "reports/report_json.h"

static const double confirming_share = 0.05, confirming_seconds = 20;

/* Asking CoreCLR costs a run, so a known failure is looked at again only ever more rarely. */
static bool is_worth_asking(uint64_t sightings)
{
    return sightings <= 4 || (sightings & (sightings - 1)) == 0;
}

static bool repeats(struct worker *worker, const struct subject *subject, const struct test_case *test_case,
                    const struct outcome *outcome, bool patiently)
{
    ARENA_SCOPED(scratch);
    struct run_options options = {.knobs = quick_options(subject).knobs,
                                  .impatient = !patiently,
                                  .usual_seconds = outcome_usual_seconds(outcome)};
    struct outcome again = crew_run_one(worker->crew, &scratch, subject, options, test_case);
    worker_count_runs(worker, subject, 1);
    return outcome_repeats(&again, outcome);
}

/* Confirming a hang or runaway memory takes the full limits, which is the time of a thousand other runs. Each is tried
 * once, and only as far as a small share of the campaign's time goes. */
static bool can_confirm(struct worker *worker, const struct finding *finding, enum rank rank)
{
    if (finding->verdict != VERDICT_HANG && finding->verdict != VERDICT_OUT_OF_MEMORY)
        return true;
    const struct campaign_options *options = worker->options;
    g_autofree char *attempt = g_strdup_printf("%s %d", finding->id, rank);
    LOCKED(&worker->patience->mutex);
    double needed = (g_hash_table_size(worker->patience->tried) + 1) * confirming_seconds;
    return needed <= confirming_share * options->seconds * options->jobs &&
           g_hash_table_add(worker->patience->tried, g_steal_pointer(&attempt));
}

uint64_t triage_failure(struct worker *worker, const struct subject *subject, const struct test_case *test_case,
                        const struct outcome *outcome)
{
    ARENA_SCOPED(arena);
    struct store *store = worker->options->store;
    const char *name = target_name(subject->target);
    struct finding known = {.sightings = 1}, seen = {
                                                 .id = finding_id(&arena, name, outcome->verdict, outcome->signature),
                                                 .target = name,
                                                 .version = target_version(subject->target),
                                                 .verdict = outcome->verdict,
                                                 .signature = outcome->signature,
                                                 .run_seconds = outcome->cpu_seconds,
                                             };
    bool is_known = store_sight(store, seen.id, &known);
    enum rank to_beat = is_known ? standing_rank(&known.standing) : RANK_MALFORMED + 1;
    if (to_beat == RANK_VALID)
        return known.sightings;

    struct check_report report = references_check(subject->references, &arena, test_case);
    seen.standing = standing_of(&report, ACCEPTANCE_UNKNOWN, case_rows(test_case), outcome->signature);
    if (standing_rank(&seen.standing) < to_beat || (to_beat == RANK_MALFORMED && is_worth_asking(known.sightings)))
        seen.standing.acceptance = crew_accepts(worker->crew, subject, test_case);
    if (standing_rank(&seen.standing) >= to_beat)
        return known.sightings;

    if (can_confirm(worker, &seen, standing_rank(&seen.standing)) &&
        repeats(worker, subject, test_case, outcome, true)) {
        store_offer(store, &seen, test_case, &worker->error);
    } else if (!is_known) {
        if (!runners_cancelled())
            store_set_aside(store, seen.id, test_case, &worker->error);
        return 0;
    }
    return known.sightings;
}

void triage_minimize(struct worker *worker, const struct subject *subject, const struct finding *finding)
{
    ARENA_SCOPED(arena);
    struct store *store = worker->options->store;
    struct test_case test_case;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GBytes) file = store_load_case(store, &arena, finding->id, &test_case, &problem);
    if (file == NULL) {
        worker->options->notice(problem->message);
        return;
    }
    struct shrink_request request = {
        .crew = worker->crew,
        .subject = subject,
        .options = quick_options(subject),
        .failure = {.verdict = finding->verdict, .signature = finding->signature, .cpu_seconds = finding->run_seconds},
    };
    /* A case from an earlier campaign may not fail any more. */
    struct repro repro = {0};
    bool made = (finding->is_new || repeats(worker, subject, &test_case, &request.failure, false)) &&
                repro_make(&arena, request, &test_case, &repro);
    worker_count_runs(worker, subject, repro.runs);
    if (!made)
        return;
    struct finding before = *finding;
    struct standing standing =
        standing_of(&repro.report, repro.finished ? repro.acceptance : finding->standing.acceptance,
                    case_rows(&repro.test_case), finding->signature);
    g_autofree char *path = store_path(store, ARCHIVE_PATH, finding->id);
    before.version = target_version(subject->target);
    if (!repro.finished || archive_pack(&repro, path, &worker->error))
        store_update(store, &before, standing, &repro.test_case, repro.finished, &worker->error);
}
