/* Passes that straighten code: fewer locals, operators and branches. */
#include "minimizer/programs/passes.h"

static struct walk walk_edited(struct draft *draft, const struct edit *edit)
{
    return walk_body(draft->arena, draft_edit(draft, edit->file), method_of(draft, edit));
}

/* The code from one instruction up to another. */
static struct bytes code_between(const struct walk *walk, size_t start, size_t end)
{
    return bytes_slice(walk->method->body->code, walk->all.items[start].start,
                       walk->all.items[end].start - walk->all.items[start].start);
}

/* The one later use of the local that an instruction stores, if that is a load; otherwise SIZE_MAX. */
static size_t only_load(const struct walk *walk, size_t store)
{
    struct variable stored, used;
    size_t load = SIZE_MAX;
    if (store >= walk->all.count || !variable_of(&walk->all.items[store], &stored) || !stored.is_local ||
        stored.use != VARIABLE_STORE)
        return SIZE_MAX;
    for (size_t index = store + 1; index < walk->all.count; index++) {
        if (!variable_of(&walk->all.items[index], &used) || !used.is_local || used.index != stored.index)
            continue;
        if (used.use == VARIABLE_STORE)
            break;
        if (used.use != VARIABLE_LOAD || load != SIZE_MAX)
            return SIZE_MAX;
        load = index;
    }
    return load;
}

static void propose_locals(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count; index-- > 0;)
        if (only_load(walk, index) != SIZE_MAX)
            propose(edits, walk->method->id, (uint32_t)index, 0);
}

/* The value is worked out where it is used. */
static void forward_local(struct draft *draft, const struct edit *edit)
{
    struct walk walk = walk_edited(draft, edit);
    size_t store = edit->first, load = only_load(&walk, store);
    size_t start = load == SIZE_MAX ? SIZE_MAX : load == store + 1 ? store : walk_operands_start(&walk, store, 1);
    if (start == SIZE_MAX)
        return;
    const struct instruction *all = walk.all.items;
    struct row *method = method_of(draft, edit);
    method_splice(draft->arena, method, all[load].start, all[load].end, code_between(&walk, start, store));
    method_splice(draft->arena, method, all[start].start, all[store].end, BYTES(""));
}

LISTER(list_locals, propose_locals)
const struct pass forward_locals = {"locals", 0, list_locals, forward_local};

static void propose_operands(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count; index-- > 0;) {
        struct stack_effect effect = walk->effects[index];
        if (effect.pushes == 1 && effect.pops > 1 && walk_operands_start(walk, index, effect.pops) != SIZE_MAX)
            for (uint32_t above = 0; above < effect.pops; above++)
                propose(edits, walk->method->id, (uint32_t)index, above);
    }
}

/* An expression gives way to one of its operands. */
static void keep_operand(struct draft *draft, const struct edit *edit)
{
    struct walk walk = walk_edited(draft, edit);
    size_t index = edit->first;
    if (index >= walk.all.count)
        return;
    size_t whole = walk_operands_start(&walk, index, walk.effects[index].pops);
    size_t start = walk_operands_start(&walk, index, edit->second + 1),
           end = walk_operands_start(&walk, index, edit->second);
    if (whole != SIZE_MAX && start < end && end != SIZE_MAX)
        method_splice(draft->arena, method_of(draft, edit), walk.all.items[whole].start, walk.all.items[index].end,
                      code_between(&walk, start, end));
}

LISTER(list_operands, propose_operands)
const struct pass keep_operands = {"operators", 0, list_operands, keep_operand};

/* fold_expressions makes the branch that is never taken. */
static void propose_branches(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count; index-- > 0;) {
        const struct instruction *branch = &walk->all.items[index];
        size_t start = walk_operands_start(walk, index, walk->effects[index].pops);
        if (branch->info->flow == FLOW_CONDITIONAL && branch->opcode != OP_SWITCH && start != SIZE_MAX)
            propose(edits, walk->method->id, walk->all.items[start].start, branch->start);
    }
}

static void take_branch(struct draft *draft, const struct edit *edit)
{
    struct row *method = method_of(draft, edit);
    struct instruction branch;
    if (!il_decode(method->body->code, edit->second, &branch, NULL))
        return;
    struct body *body = arena_copy(draft->arena, method->body, sizeof *body);
    uint8_t opcode = branch.info->operand == OPERAND_BRANCH8 ? OP_BR_S : OP_BR;
    body->code = bytes_splice(draft->arena, body->code, branch.start, branch.start + 1, (struct bytes){&opcode, 1});
    method->body = body;
    delete_range(draft, edit);
}

LISTER(list_branches, propose_branches)
const struct pass take_branches = {"branches", 0, list_branches, take_branch};

static bool is_entered(const struct walk *walk, uint32_t offset)
{
    const struct body *body = walk->method->body;
    VECTOR_EACH (instruction, walk->all)
        for (uint32_t index = 0; index < instruction->target_count; index++)
            if (il_target(body->code, instruction, index) == offset)
                return true;
    for (uint32_t index = 0; index < body->clause_count; index++)
        if (body->clauses[index].handler_offset == offset ||
            (body->clauses[index].kind == CLAUSE_FILTER && body->clauses[index].token_or_filter == offset))
            return true;
    return false;
}

static void propose_dead_code(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count; index-- > 1;) {
        size_t end = index;
        while (walk->all.items[index - 1].info->flow >= FLOW_BRANCH && end < walk->all.count &&
               !is_entered(walk, walk->all.items[end].start))
            end++;
        if (end != index)
            propose(edits, walk->method->id, walk->all.items[index].start, walk->all.items[end - 1].end);
    }
}

LISTER(list_dead_code, propose_dead_code)
const struct pass remove_dead_code = {"dead code", 0, list_dead_code, delete_range};

/* What a short header stands for (II.25.4.2). */
enum { PLAIN_STACK = 8 };

static void propose_stack(const struct walk *walk, struct edits *edits)
{
    if (walk->method->body->max_stack > PLAIN_STACK)
        propose(edits, walk->method->id, 0, 0);
}

static void make_stack_plain(struct draft *draft, const struct edit *edit)
{
    struct row *method = method_of(draft, edit);
    if (method->body == NULL)
        return;
    struct body *body = arena_copy(draft->arena, method->body, sizeof *body);
    body->max_stack = PLAIN_STACK;
    method->body = body;
}

LISTER(list_stacks, propose_stack)
const struct pass plain_stacks = {"stacks", 0, list_stacks, make_stack_plain};
