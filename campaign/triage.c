#include "campaign/triage.h"

#include "lib/program/driver.h"
#include "minimizer/archive.h"
#include "reports/report_json.h"

static const double confirming_share = 0.05, confirming_seconds = 20;

/* Asking CoreCLR costs a run, so a known failure is looked at again only ever more rarely. */
static bool is_worth_asking(uint64_t sightings)
{
    return sightings <= 4 || (sightings & (sightings - 1)) == 0;
}

struct finding finding_for(struct arena *arena, const struct subject *subject, const struct outcome *outcome,
                           const char *identity, const char *const *knobs)
{
    const char *name = target_name(subject->target);
    return (struct finding){
        .id = finding_id(arena, name, outcome->verdict, identity),
        .target = name,
        .version = target_version(subject->target),
        .verdict = outcome->verdict,
        .signature = outcome->signature,
        .knobs = knobs,
        .run_seconds = outcome->cpu_seconds,
    };
}

/* `knobs` are those of a finding. Its case may have been stored by anyone, so it needs the sandbox to run. */
static struct run_options options_for(const struct subject *subject, const char *const *knobs)
{
    return knobs == NULL ? quick_options(subject)
                         : (struct run_options){.knobs = knobs, .impatient = true, .compares = true};
}

/* A program that came in a batch learns here what a run of its own costs. */
static bool repeats(struct worker *worker, const struct subject *subject, struct finding *finding,
                    const struct test_case *test_case, bool patiently)
{
    ARENA_SCOPED(scratch);
    struct outcome outcome = {finding->verdict, finding->signature, "", finding->run_seconds};
    struct run_options options = options_for(subject, finding->knobs);
    options.impatient = !patiently;
    options.usual_seconds = outcome_usual_seconds(&outcome);
    struct outcome again = crew_run_one(worker->crew, &scratch, subject, options, test_case);
    worker_count_runs(worker, subject, 1);
    if (finding->knobs != NULL)
        finding->run_seconds = again.cpu_seconds;
    return outcome_repeats(&again, &outcome);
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

static uint64_t triage(struct worker *worker, const struct subject *subject, const char *const *knobs,
                       const struct test_case *test_case, const struct outcome *outcome)
{
    ARENA_SCOPED(arena);
    struct store *store = worker->options->store;
    struct finding known = {.sightings = 1}, seen = finding_for(&arena, subject, outcome, outcome->signature, knobs);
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

    if (can_confirm(worker, &seen, standing_rank(&seen.standing)) && repeats(worker, subject, &seen, test_case, true)) {
        store_offer(store, &seen, test_case, &worker->error);
    } else if (!is_known) {
        if (!runners_cancelled())
            store_set_aside(store, seen.id, test_case, &worker->error);
        return 0;
    }
    return known.sightings;
}

uint64_t triage_failure(struct worker *worker, const struct subject *subject, const struct test_case *test_case,
                        const struct outcome *outcome)
{
    return triage(worker, subject, NULL, test_case, outcome);
}

/* Most such failures show in a quick compile too, where they are much cheaper to minimize. */
void triage_program_failure(struct worker *worker, const struct subject *subject, const char *const *knobs,
                            const struct test_case *program, const struct outcome *outcome)
{
    ARENA_SCOPED(arena);
    struct finding known;
    const char *id = finding_id(&arena, target_name(subject->target), outcome->verdict, outcome->signature);
    if (store_get(worker->options->store, id, &known) &&
        (standing_rank(&known.standing) == RANK_VALID || !is_worth_asking(known.sightings))) {
        store_sight(worker->options->store, id, &known);
        return;
    }
    struct outcome quick = crew_run_one(worker->crew, &arena, subject, quick_options(subject), program);
    if (outcome_repeats(&quick, outcome)) {
        triage(worker, subject, NULL, program, &quick);
    } else {
        struct test_case runnable = driver_add(&arena, program);
        triage(worker, subject, knobs, &runnable, outcome);
    }
}

void triage_archive(struct worker *worker, const struct subject *subject, const struct finding *finding,
                    const struct repro *repro, const char *cause)
{
    struct store *store = worker->options->store;
    struct finding after = *finding;
    after.version = target_version(subject->target);
    after.signature = repro->outcome.signature;
    after.standing =
        standing_of(&repro->report, repro->acceptance, case_rows(&repro->test_case), repro->outcome.signature);
    after.standing.cause = cause != NULL ? cause : after.standing.cause;
    g_autofree char *path = store_path(store, ARCHIVE_PATH, finding->id);
    if ((store_has(store, after.id) || store_offer(store, &after, &repro->test_case, &worker->error)) &&
        archive_pack(repro, path, &worker->error))
        store_update(store, finding, &after, &repro->test_case, true, &worker->error);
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
        .options = options_for(subject, finding->knobs),
        .failure = {.verdict = finding->verdict, .signature = finding->signature, .cpu_seconds = finding->run_seconds},
    };
    /* A case from an earlier campaign may not fail any more. */
    struct repro repro = {0};
    struct finding after = *finding;
    bool made = (finding->is_new || repeats(worker, subject, &after, &test_case, false)) &&
                repro_make(&arena, request, &test_case, &repro);
    worker_count_runs(worker, subject, repro.runs);
    if (made && repro.finished) {
        triage_archive(worker, subject, finding, &repro, NULL);
    } else if (made) {
        after.version = target_version(subject->target);
        after.standing =
            standing_of(&repro.report, finding->standing.acceptance, case_rows(&repro.test_case), finding->signature);
        store_update(store, finding, &after, &repro.test_case, false, &worker->error);
    }
}
