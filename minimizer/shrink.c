/* The search. A pass lists its edits; all are tried at once, and a group that loses the failure is tried again in
 * halves (Zeller and Hildebrandt's delta debugging, without complements). The checker turns most bad candidates away
 * before they cost a run. */
#include "minimizer/shrink.h"

#include "minimizer/draft.h"

enum { ROUND_LIMIT = 8, LARGE_ROWS = 300 };

/* In a large assembly few groups of types can go without breaking the rest, and each run is slow. Bodies always can. */
static const struct pass *const large_passes[] = {&focus, &stub_bodies, &focus};

/* Coarse before fine. */
static const struct pass *const structure_passes[] = {
    &drop_references,     &drop_schedule,  &cut_file,          &zero_bytes,        &remove_types,
    &stub_bodies,         &remove_members, &remove_details,    &remove_unused,     &stub_bodies_alone,
    &remove_faulty_rows,  &cut_code,       &remove_clauses,    &remove_statements, &fold_expressions,
    &remove_instructions, &plain_operands, &remove_parameters, &plain_types,       &plain_cells,
    &plain_container,
};

/* Where the output is run, these stand in for unsound passes. */
static const struct pass *sound_pass(const struct pass *pass)
{
    if (!(pass->flags & PASS_UNSOUND))
        return pass;
    return pass == &remove_types ? &remove_leaf_types : pass == &remove_details ? &remove_annotations : NULL;
}

/* These free nothing else, so they run once, on what is left. */
static const struct pass *const final_passes[] = {&plain_data, &plain_names, &plain_file_names};

enum known { UNKNOWN, STILL_FAILS, DIFFERS };

struct search {
    const struct shrink_request *request;
    struct arena arena;
    struct map known;  /* by the hash of a candidate */
    GPtrArray *arenas; /* of the best draft and of those that it shares bytes with */
    struct draft best;
    uint64_t best_hash;
    bool *on_bytes; /* by file: a rewrite loses the failure */
    bool stays_accepted;
    size_t runs, gains;
};

struct candidate {
    struct draft draft;
    struct test_case test_case;
    uint64_t hash;
};

struct range {
    size_t start, end;
};

static void free_arena(gpointer arena)
{
    arena_release(arena);
    g_free(arena);
}

static uint64_t *knowledge_of(struct search *search, const struct candidate *candidate)
{
    return map_slot(&search->known, BYTES(""), candidate->hash);
}

static struct candidate make_candidate(struct search *search, const struct pass *pass, const struct edit *edits,
                                       struct range range)
{
    struct candidate candidate = {.draft = draft_fork(g_new0(struct arena, 1), &search->best)};
    struct draft *draft = &candidate.draft;
    for (size_t index = pass->flags & PASS_NESTED ? range.end - 1 : range.start; index < range.end; index++)
        pass->apply(draft, &edits[index]);
    draft_follow_up(draft, &search->best, pass);
    candidate.test_case = draft_finish(draft);
    candidate.hash = case_hash(&candidate.test_case);
    draft->report = references_check(search->request->subject->references, draft->arena, &candidate.test_case);
    return candidate;
}

static bool has_entry_point(const struct draft *draft)
{
    return draft->files.items[0].module == NULL || !token_is_nil(draft->files.items[0].module->pe.entry_point);
}

static bool is_worth_a_run(struct search *search, const struct candidate *candidate, unsigned flags)
{
    return *knowledge_of(search, candidate) == UNKNOWN &&
           (!search->request->options.compares || has_entry_point(&candidate->draft)) &&
           report_is_no_worse(&candidate->draft.report, &search->best.report, flags);
}

/* A wrong result's signature says little, and an edit that made the program undefined would keep it. So the two things
 * that differ, with which the output ends, must stay as they were. */
static bool fails_alike(const struct outcome *outcome, const struct outcome *failure)
{
    const char *difference = failure->verdict == VERDICT_WRONG_RESULT && failure->output != NULL
                                 ? g_strrstr(failure->output, "expected:")
                                 : NULL;
    return outcome_repeats(outcome, failure) && (difference == NULL || g_str_has_suffix(outcome->output, difference));
}

static void run_candidates(struct search *search, const struct candidate *candidates, size_t count)
{
    ARENA_SCOPED(scratch);
    const struct shrink_request *request = search->request;
    struct run *runs = ARENA_ARRAY(&scratch, struct run, count);
    for (size_t index = 0; index < count; index++)
        runs[index] = (struct run){request->subject, request->options, .test_case = candidates[index].test_case};
    crew_run(request->crew, &scratch, runs, count);
    search->runs += count;
    for (size_t index = 0; index < count; index++) {
        const struct outcome *outcome = &runs[index].outcome;
        for (unsigned seen = 1; seen < request->repeats && outcome_repeats(outcome, &request->failure); seen++) {
            crew_run(request->crew, &scratch, &runs[index], 1);
            search->runs++;
        }
        bool keeps = fails_alike(outcome, &request->failure) &&
                     (!search->stays_accepted ||
                      crew_accepts(request->crew, request->subject, &runs[index].test_case) == ACCEPTANCE_YES);
        *knowledge_of(search, &candidates[index]) = keeps ? STILL_FAILS : DIFFERS;
    }
}

/* What is left to try after a range, the next on top. */
static void push_sequels(GArray *stack, const struct pass *pass, struct range range, bool kept)
{
    size_t middle = (range.start + range.end + 1) / 2;
    struct range lower = {range.start, middle}, upper = {middle, range.end};
    if (pass->flags & PASS_NESTED) {
        /* The middle edit was tried: go on among the bolder ones, or among the more careful. */
        struct range rest = kept ? upper : (struct range){range.start, middle - 1};
        if (rest.start != rest.end)
            g_array_append_val(stack, rest);
    } else if (!kept && range.end - range.start > 1) {
        g_array_append_val(stack, upper);
        g_array_append_val(stack, lower);
    }
}

static struct range pop_range(GArray *stack)
{
    struct range range = g_array_index(stack, struct range, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    return range;
}

static struct candidate candidate_for(struct search *search, const struct pass *pass, const struct edit *edits,
                                      struct range range)
{
    if (pass->flags & PASS_NESTED)
        range.end = (range.start + range.end + 1) / 2;
    return make_candidate(search, pass, edits, range);
}

/* Runs `first`, and on the spare jobs the candidates that come next if it and each of them is turned down. Their
 * results only fill the cache, so the search takes the same path with any number of jobs. */
static void run_ahead(struct search *search, const struct pass *pass, const struct edit *edits, GArray *stack,
                      struct range range, const struct candidate *first)
{
    g_autoptr(GArray) future = g_array_copy(stack);
    g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof *first);
    g_autoptr(GPtrArray) arenas = g_ptr_array_new_with_free_func(free_arena);
    unsigned jobs = crew_jobs(search->request->crew);
    g_array_append_vals(batch, first, 1);
    for (push_sequels(future, pass, range, false); batch->len < jobs && future->len != 0 && arenas->len < 4 * jobs;
         push_sequels(future, pass, range, false)) {
        range = pop_range(future);
        struct candidate next = candidate_for(search, pass, edits, range);
        g_ptr_array_add(arenas, next.draft.arena);
        if (next.hash != first->hash && is_worth_a_run(search, &next, pass->flags))
            g_array_append_val(batch, next);
    }
    run_candidates(search, (const struct candidate *)batch->data, batch->len);
}

static void report_progress(struct search *search, const struct pass *pass)
{
    struct test_case best = draft_finish(&search->best);
    if (search->request->progress != NULL)
        search->request->progress(pass->name, case_rows(&best), search->runs);
}

static void try_edits(struct search *search, const struct pass *pass, const struct edit *edits, struct range all)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof all);
    g_array_append_val(stack, all);
    while (stack->len != 0 && !runners_cancelled()) {
        struct range range = pop_range(stack);
        struct candidate candidate = candidate_for(search, pass, edits, range);
        if (is_worth_a_run(search, &candidate, pass->flags))
            run_ahead(search, pass, edits, stack, range, &candidate);
        bool kept = *knowledge_of(search, &candidate) == STILL_FAILS &&
                    report_is_no_worse(&candidate.draft.report, &search->best.report, pass->flags);
        if (kept && candidate.hash != search->best_hash) {
            g_ptr_array_add(search->arenas, candidate.draft.arena);
            search->best = candidate.draft;
            search->best_hash = candidate.hash;
            search->gains++;
            report_progress(search, pass);
        } else {
            free_arena(candidate.draft.arena);
        }
        push_sequels(stack, pass, range, kept);
    }
}

/* Makes the best case the only thing in memory, with ids that are its tokens again. */
static void settle(struct search *search, const struct test_case *test_case)
{
    struct draft fresh = draft_of(g_new0(struct arena, 1), test_case);
    for (size_t old = 0, new = 0; old < search->best.files.count; old++)
        if (!search->best.files.items[old].dropped)
            search->on_bytes[new ++] = search->on_bytes[old];
    for (size_t file = 0; file < fresh.files.count; file++)
        if (search->on_bytes[file])
            fresh.files.items[file].module = NULL;
    struct test_case own = draft_finish(&fresh);
    fresh.report = references_check(search->request->subject->references, fresh.arena, &own);
    search->best = fresh;
    search->best_hash = case_hash(&own);
    *map_slot(&search->known, BYTES(""), search->best_hash) = STILL_FAILS;
    g_ptr_array_set_size(search->arenas, 0);
    g_ptr_array_add(search->arenas, fresh.arena);
}

static void run_pass_on_file(struct search *search, const struct pass *pass, size_t file)
{
    ARENA_SCOPED(scratch);
    const struct draft_file *entry = &search->best.files.items[file];
    struct edits edits = {.arena = &scratch, .file = file};
    if (!pass_suits(pass, entry))
        return;
    pass->list(&search->best, entry, &edits);
    for (size_t start = 0, end; start < edits.list.count; start = end) {
        end = pass->flags & PASS_NESTED ? start + 1 : edits.list.count;
        while (end < edits.list.count && token_equal(edits.list.items[end].row, edits.list.items[start].row))
            end++;
        try_edits(search, pass, edits.list.items, (struct range){start, end});
    }
}

static void run_pass(struct search *search, const struct pass *pass)
{
    if (search->request->options.compares && (pass = sound_pass(pass)) == NULL)
        return;
    size_t gains = search->gains;
    report_progress(search, pass);
    for (size_t file = 0; file < search->best.files.count && !runners_cancelled(); file++)
        run_pass_on_file(search, pass, file);
    struct test_case best = draft_finish(&search->best);
    if (search->gains != gains)
        settle(search, &best);
}

static void rewrite(struct draft *draft, const struct edit *edit)
{
    draft_edit(draft, edit->file);
}

/* Finds the files whose failure lies in something that a module does not hold. */
static void try_rewrites(struct search *search)
{
    static const struct pass pass = {"rewriting", PASS_MAY_UNMASK, list_file, rewrite};
    for (size_t file = 0; file < search->best.files.count; file++) {
        ARENA_SCOPED(scratch);
        run_pass_on_file(search, &pass, file);
        const struct draft_file *entry = &search->best.files.items[file];
        search->on_bytes[file] =
            entry->module == NULL || !bytes_equal(module_write(&scratch, entry->module), entry->file.contents);
    }
    struct test_case best = draft_finish(&search->best);
    settle(search, &best);
}

struct shrink_result shrink(struct arena *arena, const struct shrink_request *request,
                            const struct test_case *test_case)
{
    g_autoptr(GPtrArray) arenas = g_ptr_array_new_with_free_func(free_arena);
    struct search search = {.request = request, .arenas = arenas};
    search.known.arena = &search.arena;
    search.on_bytes = ARENA_ARRAY(&search.arena, bool, case_file_count(test_case));
    settle(&search, test_case);
    search.stays_accepted = search.best.report.case_class == CLASS_MALFORMED &&
                            crew_accepts(request->crew, request->subject, test_case) == ACCEPTANCE_YES;
    run_pass(&search, &drop_references);
    try_rewrites(&search);
    for (size_t index = 0; index < COUNT_OF(large_passes) && search.best.report.rows > LARGE_ROWS; index++)
        run_pass(&search, large_passes[index]);
    for (size_t round = 0, gains = SIZE_MAX; round < ROUND_LIMIT && gains != search.gains; round++) {
        gains = search.gains;
        for (size_t index = 0; index < COUNT_OF(structure_passes); index++)
            run_pass(&search, structure_passes[index]);
    }
    for (size_t index = 0; index < COUNT_OF(final_passes); index++)
        run_pass(&search, final_passes[index]);
    struct test_case best = draft_finish(&search.best);
    struct shrink_result result = {case_copy(arena, &best), search.runs, !runners_cancelled()};
    arena_release(&search.arena);
    return result;
}
