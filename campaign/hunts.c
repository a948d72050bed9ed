#include "campaign/hunts.h"

#include "campaign/breeder.h"
#include "campaign/leads.h"
#include "campaign/triage.h"
#include "lib/program/driver.h"
#include "lib/program/predict.h"

#include <math.h>

static const double minimize_share = 0.55;

/* The first batch is a part of a whole one, so that findings come early. */
enum { FIRST_BATCH_PART = 3, LEADS_AT_ONCE = 12 };

struct hunt {
    const struct subject *subject;
    uint64_t known;
    struct breeder *breeder;
    struct leads *leads;
    size_t knob_sets;
    double seconds, minimize_seconds, programs;
    size_t batches;
    bool given_up;
};

struct hunts {
    struct arena arena;
    GMutex mutex;
    VECTOR(struct hunt) list;
    double seconds, minimize_seconds, counted_until;
    unsigned busy;
};

typedef VECTOR(struct trial) trial_vector;

struct hunts *hunts_open(const struct campaign_options *options)
{
    struct hunts *hunts = g_new0(struct hunts, 1);
    g_mutex_init(&hunts->mutex);
    for (struct subject *const *subject = options->subjects; options->programs && *subject != NULL; subject++) {
        const struct target *target = (*subject)->target;
        struct generate_request request = {references_framework((*subject)->references),
                                           .lacking = target_lacking(target)};
        if (!subject_runs_programs(*subject) || request.framework.core == NULL)
            continue;
        struct hunt hunt = {*subject, target_causes(target) & ~options->forgotten,
                            .breeder = breeder_open(request, BREEDER_CANDIDATES)};
        hunt.leads = leads_open(*subject, hunt.known);
        while (target_program_knobs(target, hunt.knob_sets) != NULL)
            hunt.knob_sets++;
        VECTOR_PUSH(&hunts->arena, hunts->list, hunt);
    }
    return hunts;
}

void hunts_close(struct hunts *hunts)
{
    VECTOR_EACH (hunt, hunts->list) {
        breeder_close(hunt->breeder);
        leads_close(hunt->leads);
    }
    g_mutex_clear(&hunts->mutex);
    arena_release(&hunts->arena);
    g_free(hunts);
}

static void count_time(struct hunts *hunts)
{
    double now = clock_seconds();
    hunts->seconds += hunts->busy * (now - hunts->counted_until);
    hunts->counted_until = now;
}

double hunts_seconds(struct hunts *hunts)
{
    LOCKED(&hunts->mutex);
    count_time(hunts);
    return hunts->seconds;
}

/* As with mutants, the product of time and batches is kept equal. */
static struct hunt *neediest_search(struct hunts *hunts)
{
    struct hunt *neediest = NULL;
    VECTOR_EACH (hunt, hunts->list)
        if (!hunt->given_up && (neediest == NULL || (hunt->seconds + 1) * (double)hunt->batches <
                                                        (neediest->seconds + 1) * (double)neediest->batches))
            neediest = hunt;
    return neediest;
}

bool hunts_can_go_on(struct hunts *hunts)
{
    LOCKED(&hunts->mutex);
    return neediest_search(hunts) != NULL;
}

/* A slow target can use up the share in one step, so each may also spend as long as it has searched. */
static struct hunt *neediest_leads(struct hunts *hunts)
{
    struct hunt *neediest = NULL;
    VECTOR_EACH (hunt, hunts->list)
        if (leads_waiting(hunt->leads) != 0 &&
            (neediest == NULL || hunt->minimize_seconds < neediest->minimize_seconds))
            neediest = hunt;
    bool has_credit = neediest != NULL && neediest->minimize_seconds <= neediest->seconds;
    return has_credit || hunts->minimize_seconds <= minimize_share * hunts->seconds ? neediest : NULL;
}

/* What an earlier campaign had no time to minimize is seen again this way. */
static void add_stored_programs(const struct hunt *hunt, struct store *store, struct arena *arena,
                                const char *const *knobs, trial_vector *trials)
{
    g_autoptr(GArray) findings = store_findings(store);
    const struct finding *all = (const struct finding *)findings->data;
    for (const struct finding *finding = all; finding < all + findings->len; finding++) {
        if (finding->is_new || finding->archived || finding->verdict != VERDICT_WRONG_RESULT ||
            finding->knobs == NULL || strcmp(finding->target, target_name(hunt->subject->target)) != 0 ||
            !g_strv_equal(finding->knobs, knobs))
            continue;
        struct test_case stored;
        g_autoptr(GBytes) file = store_load_case(store, arena, finding->id, &stored, NULL);
        if (file == NULL || !driver_is_present(&stored))
            continue;
        struct trial trial = {.test_case = case_copy(arena, &stored)};
        struct program *program =
            program_open(arena, references_framework(hunt->subject->references), &trial.test_case);
        if (program == NULL)
            continue;
        trial.predicted = program_predict(program, NULL);
        VECTOR_PUSH(arena, *trials, trial);
    }
}

/* Returns why no program ran, or NULL. */
static const char *search(struct hunt *hunt, struct worker *worker, struct arena *arena, size_t batch, size_t size)
{
    const char *const *knobs = target_program_knobs(hunt->subject->target, batch % hunt->knob_sets);
    trial_vector trials = {0};
    if (batch < hunt->knob_sets && worker->options->minimize)
        add_stored_programs(hunt, worker->options->store, arena, knobs, &trials);
    struct run_options options = program_options(knobs);
    options.generated = trials.count == 0;
    for (size_t made = 0; made < size && !runners_cancelled(); made++)
        VECTOR_PUSH(arena, trials, breeder_next(hunt->breeder, arena, &worker->rng));
    trials_run(worker->crew, arena, hunt->subject, options, trials.items, trials.count);

    size_t ran = 0;
    VECTOR_EACH (trial, trials) {
        enum verdict verdict = trial->outcome.verdict;
        ran += verdict != VERDICT_NOT_RUN;
        if (verdict_is_failure(verdict) && verdict != VERDICT_WRONG_RESULT && worker->error == NULL) {
            breeder_avoid(hunt->breeder, &trial->test_case);
            triage_program_failure(worker, hunt->subject, knobs, &trial->test_case, &trial->outcome);
        }
        struct sightings sightings = sightings_of(arena, hunt->subject, hunt->known, trial);
        VECTOR_EACH (sighting, sightings)
            if (worker->error == NULL)
                leads_sight(hunt->leads, worker, knobs, trial, sighting);
    }
    worker_count_runs(worker, hunt->subject, ran);
    return ran != 0 || trials.count == 0 || !options.generated || runners_cancelled()
               ? NULL
               : trials.items[0].outcome.signature;
}

/* A batch that the end of the campaign cuts off is lost, so the last ones are smaller. */
static size_t batch_size(const struct hunt *hunt, double seconds_left)
{
    size_t whole = target_batch_size(hunt->subject->target);
    if (hunt->programs == 0)
        return whole / FIRST_BATCH_PART + 1;
    return (size_t)fmin((double)whole, fmax(seconds_left, 0) / 2 * hunt->programs / hunt->seconds + 1);
}

bool hunts_step(struct hunts *hunts, struct worker *worker, double seconds_left)
{
    ARENA_SCOPED(arena);
    g_mutex_lock(&hunts->mutex);
    count_time(hunts);
    struct hunt *following = neediest_leads(hunts), *hunt = following != NULL ? following : neediest_search(hunts);
    size_t size = hunt == NULL ? 0 : batch_size(hunt, seconds_left);
    size_t batch = hunt == NULL || following != NULL ? 0 : hunt->batches++;
    hunts->busy += hunt != NULL;
    g_mutex_unlock(&hunts->mutex);
    if (hunt == NULL)
        return false;

    double started = clock_seconds();
    const char *refusal = NULL;
    if (following != NULL)
        leads_follow(hunt->leads, worker, LEADS_AT_ONCE);
    else
        refusal = search(hunt, worker, &arena, batch, size);

    LOCKED(&hunts->mutex);
    count_time(hunts);
    hunts->busy--;
    double seconds = clock_seconds() - started;
    if (following != NULL) {
        hunt->minimize_seconds += seconds;
        hunts->minimize_seconds += seconds;
    } else {
        hunt->seconds += seconds;
        hunt->programs += (double)size;
    }
    if (refusal != NULL && !hunt->given_up && size > 1) {
        hunt->given_up = true;
        worker->options->notice(arena_format(&arena, "%s runs no programs: %s", hunt->subject->label, refusal));
    }
    return true;
}
