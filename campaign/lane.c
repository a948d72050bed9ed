#include "campaign/lane.h"

#include "campaign/selection.h"
#include "campaign/triage.h"
#include "corpora/mutate/mutate.h"

enum { CANDIDATES = 12, CORPUS_ODDS = 6, NOTICE_LIMIT = 10 };

/* A seed that the target passed, with the references that it needs there. */
struct usable {
    const struct parent *parent;
    struct test_case test_case;
    double seconds; /* what it took */
};

struct lane {
    const struct subject *subject;
    GMutex mutex;
    struct arena arena;
    VECTOR(const struct parent *) waiting; /* to be run as they are, the next at the end */
    VECTOR(struct usable) usable[2];       /* the project's own, and the user's */
    size_t being_vetted, notices, next_input;
    double vetting_seconds, search_seconds;
    const char *first_refusal;
    struct map taken; /* the hashes of the assemblies from the corpus */
    struct selection selection;
};

struct candidate {
    struct test_case test_case;
    double usual_seconds;
    struct traits traits;
};

/* The project's seeds come first, so the search starts at once; large files come last, since each takes seconds. */
static int vetting_order(const struct parent *parent)
{
    return parent->path == NULL ? 0 : parent->donor != NULL ? 1 : 2;
}

struct lane *lane_open(const struct subject *subject, const struct parents *parents, size_t corpus_start)
{
    struct lane *lane = g_new0(struct lane, 1);
    lane->subject = subject;
    lane->next_input = corpus_start;
    lane->taken.arena = &lane->arena;
    g_mutex_init(&lane->mutex);
    for (int order = 2; order >= 0; order--)
        for (size_t index = parents->list.count; index-- > 0;)
            if (vetting_order(&parents->list.items[index]) == order)
                VECTOR_PUSH(&lane->arena, lane->waiting, &parents->list.items[index]);
    return lane;
}

void lane_close(struct lane *lane)
{
    g_mutex_clear(&lane->mutex);
    arena_release(&lane->selection.arena);
    arena_release(&lane->arena);
    g_free(lane);
}

static bool is_new_failure(const struct lane *lane, const struct worker *worker, struct arena *arena,
                           const struct outcome *outcome)
{
    const char *name = target_name(lane->subject->target);
    return verdict_is_failure(outcome->verdict) &&
           !store_has(worker->options->store, finding_id(arena, name, outcome->verdict, outcome->signature));
}

static struct outcome run_and_triage(struct lane *lane, struct worker *worker, struct arena *arena,
                                     struct run_options quick, const struct test_case *test_case, uint64_t *sightings)
{
    struct run_options first = quick;
    first.knobs = target_search_knobs(lane->subject->target, &worker->rng);
    struct outcome outcome = crew_run_one(worker->crew, arena, lane->subject, first, test_case);
    worker_count_runs(worker, lane->subject, outcome.verdict != VERDICT_NOT_RUN);
    if (first.knobs != quick.knobs && is_new_failure(lane, worker, arena, &outcome)) {
        outcome = crew_run_one(worker->crew, arena, lane->subject, quick, test_case);
        worker_count_runs(worker, lane->subject, 1);
    }
    *sightings = verdict_is_failure(outcome.verdict) ? triage_failure(worker, lane->subject, test_case, &outcome) : 0;
    return outcome;
}

static void refuse_seed(struct lane *lane, const struct worker *worker, const struct parent *parent,
                        const struct outcome *outcome)
{
    const char *label = lane->subject->label;
    if (lane->first_refusal == NULL)
        lane->first_refusal = arena_string(&lane->arena, bytes_of(outcome->signature));
    if (parent->path == NULL || parent->is_slice || runners_cancelled() || ++lane->notices > NOTICE_LIMIT + 1)
        return;
    g_autofree char *line = lane->notices > NOTICE_LIMIT
                                ? g_strdup_printf("%s: more seeds cannot be used; `replay` tells which", label)
                                : g_strdup_printf("%s: %s is not fuzzed, as it is %s unchanged: %s", label,
                                                  parent->path, verdict_name(outcome->verdict), outcome->signature);
    worker->options->notice(line);
}

/* A seed that fails as it is gives a finding, but its mutants would only repeat it. */
static void vet(struct lane *lane, struct worker *worker, const struct parent *parent)
{
    ARENA_SCOPED(arena);
    struct references *references = lane->subject->references;
    struct test_case test_case = parent->test_case;
    test_case.references.capacity = test_case.references.count;
    const char *missing = NULL;
    double started = clock_seconds();
    if (parent->path != NULL) {
        references_complete(references, &arena, parent->folder, &test_case);
        missing = references_missing(references, &arena, &test_case);
    }
    uint64_t sightings;
    struct run_options options = quick_options(lane->subject);
    options.impatient = parent->path == NULL; /* the user's seed may simply be slow to compile */
    struct outcome outcome = missing != NULL ? outcome_for_missing(&arena, missing)
                                             : run_and_triage(lane, worker, &arena, options, &test_case, &sightings);

    LOCKED(&lane->mutex);
    lane->being_vetted--;
    lane->vetting_seconds += clock_seconds() - started;
    if (outcome.verdict != VERDICT_OK) {
        refuse_seed(lane, worker, parent, &outcome);
    } else if (parent->donor != NULL) {
        struct usable usable = {parent, {.assembly = test_case.assembly}, outcome.cpu_seconds};
        VECTOR_EACH (reference, test_case.references)
            VECTOR_PUSH(&lane->arena, usable.test_case.references,
                        (struct case_file){arena_string(&lane->arena, bytes_of(reference->name)), reference->contents});
        VECTOR_PUSH(&lane->arena, lane->usable[parent->path != NULL], usable);
    }
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return text == NULL ? seed : bytes_hash(bytes_of(text), seed);
}

static void note_broken_rule(struct candidate *candidate)
{
    ARENA_SCOPED(scratch);
    struct error error = {0};
    const struct lookup *lookup = lookup_open(&scratch, candidate->test_case.assembly.contents, &error);
    struct check_report report = lookup == NULL ? (struct check_report){0} : check_alone(&scratch, lookup);
    uint64_t *values = candidate->traits.values;
    if (report.broken.count != 0) {
        values[TRAIT_RULE] = hash_text(report.broken.items[0].rule, 0);
        values[TRAIT_PLACE] =
            hash_text(report.broken.items[0].detail, values[TRAIT_RULE] + token_table(report.broken.items[0].token));
    } else {
        values[TRAIT_RULE] = lookup == NULL;
        values[TRAIT_PLACE] = hash_text(error.reason, lookup == NULL ? 0 : values[TRAIT_OPERATOR]);
    }
}

/* Half of the parents are the user's, however few those are. */
static struct usable draw_parent(struct lane *lane, struct rng *rng)
{
    LOCKED(&lane->mutex);
    size_t group = lane->usable[1].count != 0 && (lane->usable[0].count == 0 || rng_one_in(rng, 2));
    return lane->usable[group].items[rng_below(rng, lane->usable[group].count)];
}

static bool make_mutant(struct lane *lane, struct worker *worker, struct arena *arena, struct candidate *candidate)
{
    struct usable from = draw_parent(lane, &worker->rng);
    struct mutation_request request = {
        .parent = from.test_case.assembly.contents,
        .lifted = from.parent->donor->module,
        .donor = draw_parent(lane, &worker->rng).parent->donor,
        .steps = mutate_draw_steps(&worker->rng),
        .operator_index = ANY_OPERATOR,
    };
    struct mutant mutant;
    if (!mutate(arena, &request, &worker->rng, &mutant))
        return false;
    *candidate = (struct candidate){.test_case = from.test_case, .usual_seconds = from.seconds};
    candidate->test_case.assembly.contents = mutant.assembly;
    candidate->traits.values[TRAIT_OPERATOR] = mutant.operator_index + 1;
    candidate->traits.values[TRAIT_SITE] = mutant.site << 8 | (mutant.operator_index + 1);
    candidate->traits.values[TRAIT_STEPS] = request.steps;
    candidate->traits.values[TRAIT_PARENT] = (uintptr_t)from.parent;
    return true;
}

/* The oldest input whose assembly this target has not had. Many inputs of `race` differ in their schedule alone. */
static bool take_input(struct lane *lane, struct worker *worker, struct arena *arena, struct candidate *candidate)
{
    LOCKED(&lane->mutex);
    while (lane->next_input < corpus_count(worker->corpus)) {
        g_autoptr(GBytes) input = corpus_load(worker->corpus, lane->next_input++);
        struct test_case test_case;
        if (input == NULL || !case_decode(arena, bytes_of_gbytes(input), &test_case, NULL) ||
            (*map_slot(&lane->taken, BYTES(""), bytes_hash(test_case.assembly.contents, 0)))++ != 0)
            continue;
        test_case.schedule = BYTES("");
        *candidate = (struct candidate){.test_case = case_copy(arena, &test_case)};
        return true;
    }
    return false;
}

/* An engine's input has lost track of its seed, so each folder with seeds may hold its references. */
static void find_references(struct lane *lane, const struct worker *worker, struct arena *arena,
                            struct test_case *test_case)
{
    const char *tried = "";
    VECTOR_EACH (parent, worker->parents->list) {
        if (parent->path == NULL || parent->is_slice || strcmp(parent->folder, tried) == 0)
            continue;
        if (references_missing(lane->subject->references, arena, test_case) == NULL)
            return;
        references_complete(lane->subject->references, arena, tried = parent->folder, test_case);
    }
}

static void search(struct lane *lane, struct worker *worker)
{
    ARENA_SCOPED(arena);
    bool from_corpus = rng_one_in(&worker->rng, CORPUS_ODDS);
    struct candidate best = {0}, next;
    double best_score = -1;
    for (int count = 0; count < CANDIDATES; count++) {
        if (!(from_corpus && take_input(lane, worker, &arena, &next)) && !make_mutant(lane, worker, &arena, &next))
            continue;
        note_broken_rule(&next);
        LOCKED(&lane->mutex);
        double score = selection_score(&lane->selection, &next.traits);
        if (score > best_score) {
            best_score = score;
            best = next;
        }
    }
    if (best_score < 0)
        return;
    if (best.traits.values[TRAIT_PARENT] == 0)
        find_references(lane, worker, &arena, &best.test_case);
    uint64_t sightings;
    double started = clock_seconds();
    struct run_options options = quick_options(lane->subject);
    options.usual_seconds = best.usual_seconds;
    run_and_triage(lane, worker, &arena, options, &best.test_case, &sightings);
    double seconds = clock_seconds() - started;
    LOCKED(&lane->mutex);
    lane->search_seconds += seconds;
    selection_learn(&lane->selection, &best.traits, sightings, seconds);
}

enum step { STEP_VET, STEP_SEARCH, STEP_WAIT, STEP_GIVE_UP };

/* The user's seeds can be many and large, so running them gets at most half of the time. */
static enum step next_step(struct lane *lane, const struct parent **parent)
{
    LOCKED(&lane->mutex);
    bool can_search = lane->usable[0].count + lane->usable[1].count != 0;
    if (lane->waiting.count != 0) {
        *parent = lane->waiting.items[lane->waiting.count - 1];
        if (!can_search || (*parent)->path == NULL || lane->usable[1].count == 0 ||
            lane->vetting_seconds <= lane->search_seconds) {
            lane->waiting.count--;
            lane->being_vetted++;
            return STEP_VET;
        }
    }
    return can_search ? STEP_SEARCH : lane->being_vetted != 0 ? STEP_WAIT : STEP_GIVE_UP;
}

bool lane_step(struct lane *lane, struct worker *worker)
{
    const struct parent *parent = NULL;
    switch (next_step(lane, &parent)) {
    case STEP_VET:
        vet(lane, worker, parent);
        return true;
    case STEP_SEARCH:
        search(lane, worker);
        return true;
    case STEP_WAIT:
        g_usleep(10000);
        return true;
    default:
        return false;
    }
}

const char *lane_refusal(const struct lane *lane)
{
    return lane->first_refusal;
}
