#include "campaign/leads.h"

#include "campaign/triage.h"
#include "lib/base/buffer.h"
#include "lib/program/driver.h"

/* A finding that fails only in a batch is given up after this many programs. */
enum { ATTEMPT_LIMIT = 3 };

struct lead {
    struct arena arena;
    struct finding finding; /* as it was when the program was kept */
    struct suspect suspect;
    bool is_sample; /* the finding has its archive, and this may be another cause with the same signature */
    VECTOR(const char *) engines;
    struct buffer cause;
};

struct leads {
    const struct subject *subject;
    uint64_t known;
    GMutex mutex;
    GPtrArray *waiting;
    struct arena arena;
    struct map attempts, in_hand; /* by id; attempts by rank too */
};

static void lead_free(gpointer data)
{
    struct lead *lead = data;
    arena_release(&lead->arena);
    g_free(lead);
}

struct leads *leads_open(const struct subject *subject, uint64_t known)
{
    struct leads *leads = g_new0(struct leads, 1);
    *leads = (struct leads){subject, known, .waiting = g_ptr_array_new_with_free_func(lead_free),
                            .attempts.arena = &leads->arena, .in_hand.arena = &leads->arena};
    g_mutex_init(&leads->mutex);
    return leads;
}

void leads_close(struct leads *leads)
{
    g_ptr_array_unref(leads->waiting);
    g_mutex_clear(&leads->mutex);
    arena_release(&leads->arena);
    g_free(leads);
}

size_t leads_waiting(struct leads *leads)
{
    LOCKED(&leads->mutex);
    return leads->waiting->len;
}

static uint64_t *attempts_at(struct leads *leads, const struct finding *finding)
{
    return map_slot(&leads->attempts, BYTES(""), bytes_hash(bytes_of(finding->id), standing_rank(&finding->standing)));
}

static uint64_t *in_hand(struct leads *leads, const struct finding *finding)
{
    return map_slot(&leads->in_hand, BYTES(""), bytes_hash(bytes_of(finding->id), 0));
}

/* The 4th, 16th, 64th sighting and so on. */
static bool is_worth_sampling(uint64_t sightings)
{
    return sightings > 1 && (sightings & (sightings - 1)) == 0 && __builtin_ctzll(sightings) % 2 == 0;
}

static void keep_lead(struct leads *leads, const struct finding *finding, const struct trial *trial,
                      const struct sighting *sighting)
{
    LOCKED(&leads->mutex);
    if (*in_hand(leads, finding) != 0 || (!finding->archived && (*attempts_at(leads, finding))++ >= ATTEMPT_LIMIT))
        return;
    *in_hand(leads, finding) = 1;
    struct lead *lead = g_new0(struct lead, 1);
    lead->finding = *finding;
    lead->is_sample = finding->archived;
    lead->suspect = (struct suspect){
        .test_case = case_copy(&lead->arena, &trial->test_case),
        .observation = sighting->observation,
        .expected = answer_copy(&lead->arena, &trial->expected.items[sighting->observation]),
        .actual = answer_copy(&lead->arena, &trial->actual.items[sighting->observation]),
        .cause = sighting->cause,
    };
    g_ptr_array_add(leads->waiting, lead);
}

/* That is a fault of the kit, so it is no finding. */
static void set_model_aside(struct worker *worker, const struct trial *trial, const struct sighting *sighting)
{
    ARENA_SCOPED(arena);
    struct test_case runnable = driver_add(&arena, &trial->test_case);
    store_set_aside(worker->options->store, finding_id(&arena, "model", VERDICT_WRONG_RESULT, sighting->signature),
                    &runnable, &worker->error);
}

void leads_sight(struct leads *leads, struct worker *worker, const char *const *knobs, const struct trial *trial,
                 const struct sighting *sighting)
{
    if (sighting->blames_model) {
        set_model_aside(worker, trial, sighting);
        return;
    }
    ARENA_SCOPED(arena);
    struct store *store = worker->options->store;
    const char *cause = sighting->cause == NULL ? sighting->signature : sighting->cause->name;
    struct outcome outcome = {VERDICT_WRONG_RESULT, sighting->signature, "", trial->outcome.cpu_seconds};
    struct finding seen = finding_for(&arena, leads->subject, &outcome, cause, knobs), known;
    bool is_known = store_sight(store, seen.id, &known);
    bool samples = is_known && sighting->cause == NULL && is_worth_sampling(known.sightings);
    if (is_known && known.archived && standing_rank(&known.standing) == RANK_VALID && !samples)
        return;

    struct check_report report = references_check(leads->subject->references, &arena, &trial->test_case);
    seen.standing = (struct standing){report.case_class, ACCEPTANCE_UNKNOWN, case_rows(&trial->test_case), cause};
    if (!is_known || standing_rank(&seen.standing) < standing_rank(&known.standing)) {
        struct test_case runnable = driver_add(&arena, &trial->test_case);
        if (!store_offer(store, &seen, &runnable, &worker->error) || !store_get(store, seen.id, &known))
            return;
    }
    known.knobs = knobs;
    if (worker->options->minimize &&
        (known.archived ? samples : standing_rank(&seen.standing) == standing_rank(&known.standing)))
        keep_lead(leads, &known, trial, sighting);
}

/* Findings before samples, and known causes, which shrink on the model, before the others. */
static gint compare_leads(gconstpointer left, gconstpointer right)
{
    const struct lead *first = *(struct lead *const *)left, *second = *(struct lead *const *)right;
    int order = first->is_sample - second->is_sample;
    if (order == 0)
        order = (int)standing_rank(&first->finding.standing) - (int)standing_rank(&second->finding.standing);
    return order != 0 ? order : (first->suspect.cause == NULL) - (second->suspect.cause == NULL);
}

/* The best, and those that can share its compiles. */
static GPtrArray *take_leads(struct leads *leads, size_t count)
{
    GPtrArray *taken = g_ptr_array_new_with_free_func(lead_free);
    LOCKED(&leads->mutex);
    g_ptr_array_sort(leads->waiting, compare_leads);
    for (guint index = 0; index < leads->waiting->len && taken->len < count;) {
        const struct lead *next = leads->waiting->pdata[index], *first = taken->len == 0 ? next : taken->pdata[0];
        if (next->finding.knobs == first->finding.knobs &&
            (next->suspect.cause == NULL) == (first->suspect.cause == NULL))
            g_ptr_array_add(taken, g_ptr_array_steal_index(leads->waiting, index));
        else
            index++;
    }
    return taken;
}

static void note_engine(struct lead *lead, const struct subject *other, const struct trial *trial)
{
    size_t observation = lead->suspect.observation;
    if (observation >= trial->actual.count || !trial->compiled[observation])
        return;
    const struct answer *answer = &trial->actual.items[observation];
    struct program *program = program_open(&lead->arena, references_framework(other->references), &trial->test_case);
    VECTOR_PUSH(&lead->arena, lead->engines,
                arena_format(&lead->arena, "%s: %s", other->label, answer_text(program, answer)));
    if (lead->suspect.cause == NULL && answers_differ(answer, &lead->suspect.expected))
        buffer_format(&lead->cause, "; %s gives %s", other->label, answer_sort(program, answer));
}

/* Runs the minimized programs on the other engines that answer to the same reference. */
static void ask_other_engines(const struct leads *leads, struct worker *worker, GPtrArray *taken)
{
    for (struct subject *const *other = worker->options->subjects; *other != NULL; other++) {
        if (*other == leads->subject || !subject_runs_programs(*other) || !target_follows_coreclr((*other)->target) ||
            !target_follows_coreclr(leads->subject->target))
            continue;
        ARENA_SCOPED(arena);
        struct trial *trials = ARENA_ARRAY(&arena, struct trial, taken->len);
        for (guint index = 0; index < taken->len; index++)
            trials[index].test_case = ((struct lead *)taken->pdata[index])->suspect.test_case;
        trials_run(worker->crew, &arena, *other, program_options(NULL), trials, taken->len);
        worker_count_runs(worker, *other, taken->len);
        for (guint index = 0; index < taken->len; index++)
            note_engine(taken->pdata[index], *other, &trials[index]);
    }
}

/* A sample becomes a finding of its own if the engines tell it from every finding so far. */
static bool regroup(const struct leads *leads, struct worker *worker, struct lead *lead, const char *cause)
{
    struct store *store = worker->options->store;
    struct finding *finding = &lead->finding;
    struct outcome outcome = {VERDICT_WRONG_RESULT, finding->signature, "", finding->run_seconds};
    if (strcmp(cause, finding->standing.cause) == 0)
        return false;
    *finding = finding_for(&lead->arena, leads->subject, &outcome, arena_format(&lead->arena, "also %s", cause),
                           finding->knobs);
    return !store_has(store, finding->id);
}

static void conclude(const struct leads *leads, struct worker *worker, const struct program_shrink_request *request,
                     struct lead *lead)
{
    struct store *store = worker->options->store;
    const char *cause = buffer_string(&lead->cause);
    if (lead->is_sample && !regroup(leads, worker, lead, cause))
        return;
    struct repro repro = {0};
    VECTOR_PUSH(&lead->arena, lead->engines, NULL);
    bool fails =
        !lead->suspect.lost && repro_of_suspect(&lead->arena, request, &lead->suspect, lead->engines.items, &repro);
    worker_count_runs(worker, leads->subject, repro.runs);
    if (runners_cancelled())
        return;
    if (fails)
        triage_archive(worker, leads->subject, &lead->finding, &repro, cause);
    else if (!lead->is_sample && lead->finding.is_new)
        store_withdraw(store, lead->finding.id, &worker->error);
}

void leads_follow(struct leads *leads, struct worker *worker, size_t count)
{
    g_autoptr(GPtrArray) taken = take_leads(leads, count);
    if (taken->len == 0)
        return;
    ARENA_SCOPED(arena);
    struct lead **all = (struct lead **)taken->pdata;
    struct program_shrink_request request = {worker->crew, leads->subject, program_options(all[0]->finding.knobs),
                                             leads->known};
    struct suspect *suspects = ARENA_ARRAY(&arena, struct suspect, taken->len);
    for (guint index = 0; index < taken->len; index++)
        suspects[index] = all[index]->suspect;
    worker_count_runs(worker, leads->subject, shrink_programs(&arena, &request, suspects, taken->len));
    for (guint index = 0; index < taken->len; index++) {
        const struct deviation_text *known = suspects[index].cause;
        all[index]->suspect = suspects[index];
        all[index]->cause.arena = &all[index]->arena;
        buffer_text(&all[index]->cause, known == NULL ? all[index]->finding.signature : known->name);
    }
    ask_other_engines(leads, worker, taken);
    for (guint index = 0; index < taken->len && worker->error == NULL && !runners_cancelled(); index++) {
        struct finding before = all[index]->finding;
        conclude(leads, worker, &request, all[index]);
        LOCKED(&leads->mutex);
        *in_hand(leads, &before) = 0;
    }
}
