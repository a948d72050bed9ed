/* The passes that shrink programs, and what one step with them must leave in place. */
#include "lib/metadata/flags.h"
#include "lib/metadata/prune.h"
#include "minimizer/programs/passes.h"
#include "minimizer/programs/variant.h"

enum trait {
    SAFE = 1,       /* see pass_is_safe */
    OFFSETS = 2,    /* its numbers are places in the row's code or signature */
    PAIRS = 4,      /* its first number may be an id */
    WHOLE_CASE = 8, /* it sees to both versions of a library itself */
    REMOVES = 16,   /* it removes definitions that other assemblies may name */
};

struct program_pass {
    const struct pass *pass;
    unsigned traits;
};

static void remove_observation(struct draft *draft, const struct edit *edit)
{
    method_of(draft, edit)->removed = true;
    module_prune(draft_edit(draft, 0));
    drop_unreached(draft, 0);
}

static void remove_all_other_observations(struct draft *draft, const struct edit *edit)
{
    struct module *module = draft_edit(draft, 0);
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        method->removed = !token_equal(method->id, edit->row) && is_observation(module, method);
    module_prune(module);
    drop_unreached(draft, 0);
}

/* These two are listed by variant_steps, which knows the goal. */
static const struct pass isolate = {"one observation", PASS_PRUNES, NULL, remove_all_other_observations};
static const struct pass remove_observations = {"observations", PASS_PRUNES, NULL, remove_observation};

static const struct program_pass program_passes[] = {
    {&isolate, SAFE},
    {&remove_observations, 0},
    {&remove_unreached, SAFE},
    {&upgrade_early, WHOLE_CASE},
    {&drop_references, WHOLE_CASE},
    {&fold_libraries, WHOLE_CASE},
    {&remove_types, REMOVES},
    {&replace_types, PAIRS},
    {&inline_calls, OFFSETS},
    {&stub_bodies, 0},
    {&remove_members, REMOVES},
    {&remove_details, 0},
    {&remove_generic_parameters, 0},
    {&merge_types, PAIRS},
    {&remove_clauses, OFFSETS},
    {&remove_statements, OFFSETS},
    {&keep_operands, OFFSETS},
    {&take_branches, OFFSETS},
    {&fold_expressions, OFFSETS},
    {&remove_instructions, OFFSETS},
    {&remove_dead_code, OFFSETS | SAFE},
    {&forward_locals, OFFSETS},
    {&remove_arguments, WHOLE_CASE},
    {&remove_parameters, OFFSETS},
    {&plain_operands, OFFSETS},
    {&plain_arguments, OFFSETS},
    {&plain_values, OFFSETS},
    {&plain_cells, 0},
    {&tidy_references, 0},
    {&plain_stacks, SAFE},
    {&plain_names, WHOLE_CASE | SAFE},
    {&plain_file_names, WHOLE_CASE | SAFE},
    {&renumber_names, WHOLE_CASE | SAFE},
};

const size_t program_pass_count = COUNT_OF(program_passes);

bool pass_is_safe(size_t pass)
{
    return program_passes[pass].traits & SAFE;
}

bool step_has_offsets(const struct step *step)
{
    return step->pass->traits & OFFSETS;
}

static void list_observations(const struct module *module, const char *name, bool others, struct edits *edits)
{
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        if (is_observation(module, method) && bytes_are(row_bytes(method, METHOD_DEF_NAME), name) != others)
            propose(edits, method->id, 0, 0);
}

struct steps variant_steps(struct arena *arena, const struct goal *goal, const struct variant *variant, size_t number)
{
    const struct draft *draft = &variant->draft;
    const struct pass *pass = program_passes[number].pass;
    struct edits edits = {.arena = arena};
    if (pass->list == NULL)
        list_observations(draft->files.items[0].module, goal->observation, pass != &isolate, &edits);
    for (; edits.file < draft->files.count && pass->list != NULL; edits.file++)
        if (pass_suits(pass, &draft->files.items[edits.file]))
            pass->list(draft, &draft->files.items[edits.file], &edits);
    struct steps steps = {0};
    VECTOR_EACH (edit, edits.list)
        VECTOR_PUSH(arena, steps, (struct step){&program_passes[number], *edit});
    return steps;
}

struct variant variant_edit(struct arena *arena, const struct variant *base, const struct step *step)
{
    struct variant variant = {.draft = draft_fork(arena, &base->draft)};
    struct edit twin;
    step->pass->pass->apply(&variant.draft, &step->edit);
    if (!(step->pass->traits & WHOLE_CASE) &&
        edit_for_twin(&base->draft, &step->edit, step->pass->traits & PAIRS, &twin))
        step->pass->pass->apply(&variant.draft, &twin);
    return variant;
}

/* Hashes what lies between the start and the end that the two have in common. */
static uint64_t hash_change(struct bytes old, struct bytes new, uint64_t hash)
{
    size_t start = 0;
    while (start < old.size && start < new.size &&old.data[start] == new.data[start])
        start++;
    while (start < old.size && start < new.size &&old.data[old.size - 1] == new.data[new.size - 1]) {
        old.size--;
        new.size--;
    }
    return bytes_hash(bytes_from(old, start), bytes_hash(bytes_from(new, start), hash));
}

uint64_t step_identity(const struct step *step, const struct variant *base, const struct variant *edited)
{
    const struct edit *edit = &step->edit;
    bool has_offsets = step_has_offsets(step);
    uint64_t parts[] = {(uint64_t)(step->pass - program_passes), edit->file, edit->row.value,
                        has_offsets ? 0 : edit->first, has_offsets ? 0 : edit->second};
    uint64_t hash = bytes_hash((struct bytes){(const uint8_t *)parts, sizeof parts}, 0);
    if (!has_offsets)
        return hash;
    const struct row *old = module_row(base->draft.files.items[edit->file].module, edit->row);
    const struct row *new = module_row(edited->draft.files.items[edit->file].module, edit->row);
    enum column column = signature_column(row_table(old));
    if (new != NULL && old->body != NULL &&new->body != NULL)
        hash = hash_change(old->body->code, new->body->code, hash);
    return hash_change(row_bytes(old, column), new == NULL ? BYTES("") : row_bytes(new, column), hash);
}

static bool is_marker(const struct body *body)
{
    struct instruction first;
    return body != NULL && il_decode(body->code, 0, &first, NULL) && first.opcode == OP_LDC_I4 &&
           first.operand >= MARKER_FIRST && first.operand < MARKER_LIMIT;
}

/* A marker that an edit has stubbed or cut just returns its number. */
static bool restore_marker(struct module *module, struct row *method, const struct body *old)
{
    const struct signature_node *root = parse_row(module->arena, method);
    if (root == NULL || root->child == NULL || signature_unmodified(root->child)->element != ELEMENT_I4)
        return false;
    method->body = body_of(module->arena, bytes_splice(module->arena, old->code, 5, old->code.size, BYTES("\x2A")));
    return true;
}

static bool calls_constructor(const struct module *module, const struct body *body)
{
    bool has_this = false;
    for (struct instruction next = {0}; body != NULL && il_decode(body->code, next.end, &next, NULL);) {
        has_this |= next.opcode == OP_LDARG_0;
        if (has_this && next.opcode == OP_CALL && bytes_are(member_name(module, next.token), ".ctor"))
            return true;
    }
    return false;
}

/* A constructor that skips its base's would run, but no compiler writes one. */
static bool keeps_methods(struct module *module, const struct module *before)
{
    MODULE_EACH (method, module, TABLE_METHOD_DEF) {
        const struct row *old = module_row(before, method->id);
        if (old == NULL)
            continue;
        if (is_observation(before, old) &&
            (!is_observation(module, method) ||
             row_value(method, METHOD_DEF_IMPL_FLAGS) != row_value(old, METHOD_DEF_IMPL_FLAGS)))
            return false;
        if (method->body == old->body || method->body == NULL)
            continue;
        if (is_marker(old->body) && !is_marker(method->body) && !restore_marker(module, method, old->body))
            return false;
        if (bytes_are(row_bytes(method, METHOD_DEF_NAME), ".ctor") && calls_constructor(before, old->body) &&
            !calls_constructor(module, method->body))
            return false;
    }
    return true;
}

static size_t weigh_row(struct arena *scratch, const struct row *row)
{
    enum { TYPE = 1000, METHOD = 150, ROW = 30, CALL = 8, INSTRUCTION = 2 };
    size_t weight = row_table(row) == TABLE_TYPE_DEF ? TYPE : row_table(row) == TABLE_METHOD_DEF ? METHOD : ROW;
    if (signature_column(row_table(row)) != COLUMN_NONE)
        SIGNATURE_EACH_NODE (node, parse_row(scratch, row))
            weight++;
    for (struct instruction next = {0}; row->body != NULL && il_decode(row->body->code, next.end, &next, NULL);)
        weight += !token_is_nil(next.token) ? CALL : next.opcode == OP_POP ? 1 : INSTRUCTION;
    return weight;
}

size_t draft_weight(const struct draft *draft)
{
    ARENA_SCOPED(scratch);
    size_t weight = 0;
    VECTOR_EACH (file, draft->files) {
        weight += !file->dropped;
        for (enum table table = 0; table < TABLE_COUNT && file->module != NULL && !file->dropped; table++)
            MODULE_EACH (row, file->module, table)
                weight += weigh_row(&scratch, row);
    }
    return weight;
}

bool variant_finish(struct variant *variant, const struct variant *base, const struct step *step)
{
    struct draft *draft = &variant->draft;
    draft_follow_up(draft, &base->draft, step->pass->pass);
    if (step->pass->traits & REMOVES && step->edit.file != 0) {
        drop_dangling(draft, &base->draft);
        draft_follow_up(draft, &base->draft, step->pass->pass);
    }
    for (size_t file = 0; file < draft->files.count; file++)
        if (draft->files.items[file].edited &&
            !keeps_methods(draft->files.items[file].module, base->draft.files.items[file].module))
            return false;
    variant->weight = draft_weight(draft);
    if (variant->weight > base->weight)
        return false;
    variant->test_case = draft_finish(draft);
    variant->hash = case_hash(&variant->test_case);
    return variant->hash != base->hash;
}
