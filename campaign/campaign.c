/* Shares the time out. Each worker takes, again and again, the kind of work that is furthest behind its share. */
#include "campaign/campaign.h"

#include "campaign/engines.h"
#include "campaign/hunts.h"
#include "campaign/lane.h"
#include "campaign/triage.h"

#include <math.h>

static const double program_share = 0.65, carving_share = 0.1;

/* Of the time that programs leave. */
static const double engine_share = 0.12, minimize_share = 0.45;
static const double shortest_slice = 2, longest_slice = 300;

/* Malformed findings wait this long for better ones to turn up: half the campaign, or ten minutes. */
static const double longest_patience = 600;

static const double tick_seconds = 0.1, save_seconds = 30;

/* Roughly how many failing runs minimizing takes. A program that has to be built whole pays as much for those that
 * pass. */
static const double failing_runs = 30, program_runs = 150;

struct real_part {
    const struct subject *subject;
    struct lane *lane;
    double seconds, steps;
    bool given_up;
};

struct engine_part {
    const struct subject *subject;
    enum engine engine;
    double seconds;
    bool given_up;
};

struct campaign {
    const struct campaign_options *options;
    struct arena arena;
    double started;
    GMutex mutex;
    struct hunts *hunts;
    VECTOR(struct real_part) reals;
    VECTOR(struct engine_part) engines;
    double minimize_seconds, next_look;
    GHashTable *claimed; /* the rank at which a finding was taken for minimizing, plus 1, by id */
    struct patience patience;
    atomic_uint working;
};

struct thread {
    struct campaign *campaign;
    struct worker worker;
    GThread *handle;
};

static double elapsed(const struct campaign *campaign)
{
    return clock_seconds() - campaign->started;
}

static double seconds_left(const struct campaign *campaign)
{
    return campaign->options->seconds - elapsed(campaign);
}

static double seconds_beside_programs(const struct campaign *campaign)
{
    return elapsed(campaign) * campaign->options->jobs - hunts_seconds(campaign->hunts);
}

static bool programs_are_behind(const struct campaign *campaign)
{
    return hunts_seconds(campaign->hunts) < program_share * elapsed(campaign) * campaign->options->jobs;
}

/* Equal time would starve a slow compiler and equal runs all others, so their product is kept equal. */
static struct real_part *neediest_real(struct campaign *campaign)
{
    struct real_part *neediest = NULL;
    VECTOR_EACH (part, campaign->reals)
        if (campaign->options->mutants && !part->given_up &&
            (neediest == NULL || part->seconds * part->steps < neediest->seconds * neediest->steps))
            neediest = part;
    return neediest;
}

/* With no real target to feed, the engines get all the time. */
static struct engine_part *claim_engine(struct campaign *campaign, double *slice)
{
    LOCKED(&campaign->mutex);
    const struct campaign_options *options = campaign->options;
    struct engine_part *neediest = NULL;
    double spent = 0, share = neediest_real(campaign) == NULL ? 1 : engine_share;
    VECTOR_EACH (part, campaign->engines) {
        spent += part->seconds;
        if (!part->given_up && (neediest == NULL || part->seconds < neediest->seconds))
            neediest = part;
    }
    if (neediest == NULL || (share < 1 && spent >= share * seconds_beside_programs(campaign)))
        return NULL;
    if (hunts_can_go_on(campaign->hunts))
        share *= 1 - program_share;
    double even = options->seconds * options->jobs * share / (double)campaign->engines.count;
    *slice = fmin(fmax(fmin(even, longest_slice), shortest_slice), seconds_left(campaign) - 1);
    neediest->seconds += fmax(*slice, 0);
    return *slice >= shortest_slice ? neediest : NULL;
}

static void run_engine(struct campaign *campaign, struct worker *worker, struct engine_part *part, double seconds)
{
    ARENA_SCOPED(arena);
    const char *harness = target_name(part->subject->target);
    struct engine_slice slice = {part->engine,           harness,         seconds,
                                 rng_next(&worker->rng), worker->parents, worker->corpus};
    struct engine_result result;
    double started = clock_seconds();
    if (!engine_run(&arena, &slice, &result, &worker->error))
        return;
    worker_count_runs(worker, part->subject, result.runs);
    VECTOR_EACH (input, result.failures) {
        struct test_case test_case;
        case_decode(&arena, *input, &test_case, NULL);
        struct outcome outcome =
            crew_run_one(worker->crew, &arena, part->subject, quick_options(part->subject), &test_case);
        if (verdict_is_failure(outcome.verdict) && worker->error == NULL)
            triage_failure(worker, part->subject, &test_case, &outcome);
    }
    LOCKED(&campaign->mutex);
    part->seconds += clock_seconds() - started - seconds;
    if (result.problem != NULL && !part->given_up) {
        part->given_up = true;
        campaign->options->notice(
            arena_format(&arena, "%s does not run on %s: %s", engine_name(part->engine), harness, result.problem));
    }
}

/* The finding's target, at its version if the campaign has that. */
static const struct subject *subject_of(const struct campaign *campaign, const struct finding *finding)
{
    const struct subject *found = NULL;
    VECTOR_EACH (part, campaign->reals)
        if (!part->given_up && strcmp(target_name(part->subject->target), finding->target) == 0 &&
            (found == NULL || strcmp(target_version(part->subject->target), finding->version) == 0))
            found = part->subject;
    VECTOR_EACH (part, campaign->engines)
        if (strcmp(target_name(part->subject->target), finding->target) == 0)
            found = part->subject;
    return found;
}

/* Minimizing a program that way can keep a worker for minutes, which a campaign cannot spare at its start. */
static bool has_time_for(const struct campaign *campaign, const struct finding *finding)
{
    double seconds = finding->run_seconds * (finding->knobs == NULL ? failing_runs : program_runs);
    return seconds < seconds_left(campaign) / 4 && (finding->knobs == NULL || seconds < elapsed(campaign));
}

static bool is_ready(const struct campaign *campaign, const struct finding *finding)
{
    enum rank rank = standing_rank(&finding->standing);
    guint claimed = GPOINTER_TO_UINT(g_hash_table_lookup(campaign->claimed, finding->id));
    bool had_to_wait =
        rank != RANK_MALFORMED || elapsed(campaign) > fmin(campaign->options->seconds / 2, longest_patience);
    return !finding->archived && finding->verdict != VERDICT_WRONG_RESULT && (claimed == 0 || rank + 1 < claimed) &&
           had_to_wait && has_time_for(campaign, finding) && subject_of(campaign, finding) != NULL;
}

/* Best rank first; but a target without an archive goes before all, and within a rank the targets take turns. */
static bool claim_finding(struct campaign *campaign, struct finding *chosen, const struct subject **subject)
{
    LOCKED(&campaign->mutex);
    const struct campaign_options *options = campaign->options;
    double now = elapsed(campaign);
    if (!options->minimize || now < campaign->next_look ||
        campaign->minimize_seconds > minimize_share * seconds_beside_programs(campaign))
        return false;
    g_autoptr(GArray) findings = store_findings(options->store);
    ARENA_SCOPED(scratch);
    struct map served = {.arena = &scratch};
    const struct finding *all = (const struct finding *)findings->data;
    for (guint index = 0; index < findings->len; index++)
        *map_slot(&served, bytes_of(all[index].target), 0) +=
            all[index].archived || g_hash_table_contains(campaign->claimed, all[index].id);
    uint64_t best = UINT64_MAX;
    for (guint index = 0; index < findings->len; index++) {
        uint64_t turns = map_get(&served, bytes_of(all[index].target), 0);
        uint64_t place = (uint64_t)(turns != 0) << 40 | (uint64_t)standing_rank(&all[index].standing) << 32 | turns;
        if (place < best && is_ready(campaign, &all[index])) {
            best = place;
            *chosen = all[index];
        }
    }
    if (best == UINT64_MAX) {
        campaign->next_look = now + 1;
        return false;
    }
    g_hash_table_insert(campaign->claimed, (gpointer)chosen->id, GUINT_TO_POINTER(1));
    *subject = subject_of(campaign, chosen);
    return true;
}

/* While it is being minimized a finding counts as claimed at the best rank, so no other worker takes it. */
static void minimize(struct campaign *campaign, struct worker *worker, const struct subject *subject,
                     const struct finding *finding)
{
    double started = clock_seconds();
    triage_minimize(worker, subject, finding);
    LOCKED(&campaign->mutex);
    campaign->minimize_seconds += clock_seconds() - started;
    g_hash_table_insert(campaign->claimed, (gpointer)finding->id,
                        GUINT_TO_POINTER(standing_rank(&finding->standing) + 1));
}

static bool step_real(struct campaign *campaign, struct worker *worker)
{
    g_mutex_lock(&campaign->mutex);
    struct real_part *part = neediest_real(campaign);
    g_mutex_unlock(&campaign->mutex);
    if (part == NULL)
        return false;
    double started = clock_seconds();
    bool alive = lane_step(part->lane, worker);
    LOCKED(&campaign->mutex);
    part->seconds += clock_seconds() - started;
    part->steps++;
    if (!alive && !part->given_up && !runners_cancelled()) {
        g_autofree char *line =
            g_strdup_printf("%s passes no seed and is left out: %s", part->subject->label, lane_refusal(part->lane));
        campaign->options->notice(line);
        part->given_up = true;
    }
    return true;
}

/* Whether a target that the user asked for can still run. */
static bool has_purpose(struct campaign *campaign)
{
    LOCKED(&campaign->mutex);
    VECTOR_EACH (part, campaign->engines)
        for (struct subject *const *subject = campaign->options->subjects; *subject != NULL; subject++)
            if (!part->given_up && (*subject)->target == part->subject->target)
                return true;
    return neediest_real(campaign) != NULL || hunts_can_go_on(campaign->hunts);
}

static gpointer work(gpointer data)
{
    struct thread *thread = data;
    struct campaign *campaign = thread->campaign;
    struct worker *worker = &thread->worker;
    worker->crew = crew_open(1);
    while (!runners_cancelled() && worker->error == NULL && has_purpose(campaign)) {
        struct engine_part *engine;
        struct finding finding;
        const struct subject *subject;
        double slice;
        if (programs_are_behind(campaign) && hunts_step(campaign->hunts, worker, seconds_left(campaign)))
            continue;
        if (claim_finding(campaign, &finding, &subject))
            minimize(campaign, worker, subject, &finding);
        else if ((engine = claim_engine(campaign, &slice)) != NULL)
            run_engine(campaign, worker, engine, slice);
        else if (!step_real(campaign, worker) && !hunts_step(campaign->hunts, worker, seconds_left(campaign)))
            g_usleep((gulong)(tick_seconds * G_USEC_PER_SEC));
    }
    if (worker->error != NULL)
        runners_cancel();
    crew_close(worker->crew);
    campaign->working--;
    return NULL;
}

static void show_status(const struct campaign *campaign, const struct thread *threads)
{
    struct campaign_status status = {.seconds_left = fmax(seconds_left(campaign), 0)};
    for (unsigned job = 0; job < campaign->options->jobs; job++) {
        status.real_runs_per_second += (double)threads[job].worker.real_runs / elapsed(campaign);
        status.model_runs_per_second += (double)threads[job].worker.model_runs / elapsed(campaign);
    }
    store_count_findings(campaign->options->store, &status.findings, &status.archives);
    campaign->options->status(&status);
}

/* Keeps the time and the report while the workers work. News is saved within a second. */
static bool supervise(struct campaign *campaign, const struct thread *threads, GError **error)
{
    struct store *store = campaign->options->store;
    bool saved = true;
    for (double last_save = 0; campaign->working != 0;) {
        g_usleep((gulong)(tick_seconds * G_USEC_PER_SEC));
        if (seconds_left(campaign) <= 0 || !saved)
            runners_cancel();
        if (saved && elapsed(campaign) - last_save > (store_has_news(store) ? 1 : save_seconds)) {
            saved = store_save(store, error);
            last_save = elapsed(campaign);
        }
        show_status(campaign, threads);
    }
    return saved && store_save(store, error);
}

static void plan(struct campaign *campaign, const struct parents *parents, struct corpus *corpus)
{
    const struct campaign_options *options = campaign->options;
    for (struct subject *const *subject = options->subjects; *subject != NULL; subject++)
        if (!target_is_model((*subject)->target))
            VECTOR_PUSH(&campaign->arena, campaign->reals,
                        (struct real_part){*subject, .lane = lane_open(*subject, parents, corpus_count(corpus))});
    /* Neighbours differ in harness and in engine, so that even a short campaign has some of each. */
    size_t harnesses = 0;
    while (options->mutants && options->guides[harnesses] != NULL)
        harnesses++;
    for (size_t round = 0; round < ENGINE_COUNT; round++)
        for (size_t index = 0; index < harnesses; index++)
            VECTOR_PUSH(&campaign->arena, campaign->engines,
                        (struct engine_part){options->guides[index], .engine = (index + round) % ENGINE_COUNT});
}

static bool run_threads(struct campaign *campaign, const struct parents *parents, struct corpus *corpus, GError **error)
{
    const struct campaign_options *options = campaign->options;
    struct thread *threads = ARENA_ARRAY(&campaign->arena, struct thread, options->jobs);
    struct rng seeds = {options->seed};
    campaign->working = options->jobs;
    for (struct thread *thread = threads; thread < threads + options->jobs; thread++) {
        thread->campaign = campaign;
        thread->worker = (struct worker){.options = options,
                                         .parents = parents,
                                         .corpus = corpus,
                                         .patience = &campaign->patience,
                                         .rng = {rng_next(&seeds)}};
        thread->handle = g_thread_new("worker", work, thread);
    }
    bool fine = supervise(campaign, threads, error);
    for (struct thread *thread = threads; thread < threads + options->jobs; thread++) {
        g_thread_join(thread->handle);
        if (fine && thread->worker.error != NULL)
            fine = kit_fail(error, "%s", thread->worker.error->message);
        g_clear_error(&thread->worker.error);
    }
    return fine;
}

bool campaign_run(const struct campaign_options *options, bool *idle, GError **error)
{
    struct campaign campaign = {.options = options, .started = clock_seconds()};
    g_autofree char *folder = store_path(options->store, "corpus");
    struct corpus *corpus = corpus_open(folder, error);
    if (corpus == NULL)
        return false;
    g_mutex_init(&campaign.mutex);
    campaign.claimed = g_hash_table_new(g_str_hash, g_str_equal);
    g_mutex_init(&campaign.patience.mutex);
    campaign.patience.tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    parents_carve(options->parents, options->seed, options->seconds * carving_share);
    campaign.hunts = hunts_open(options);
    plan(&campaign, options->parents, corpus);
    bool fine = run_threads(&campaign, options->parents, corpus, error);
    *idle = !has_purpose(&campaign);
    VECTOR_EACH (part, campaign.reals)
        lane_close(part->lane);
    hunts_close(campaign.hunts);
    g_hash_table_unref(campaign.claimed);
    g_hash_table_unref(campaign.patience.tried);
    g_mutex_clear(&campaign.patience.mutex);
    g_mutex_clear(&campaign.mutex);
    arena_release(&campaign.arena);
    corpus_close(corpus);
    return fine;
}
