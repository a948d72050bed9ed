/* Passes on IL. Each lists a body's edits from its end to its start, so that applying one moves no later offset. */
#include "minimizer/code_walk.h"

static void splice(struct draft *draft, const struct edit *edit, uint32_t end, struct bytes replacement)
{
    method_splice(draft->arena, method_of(draft, edit), edit->first, end, replacement);
}

/* Ends the method early with a throw. */
static void propose_cuts(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count; index-- > 1;)
        if (walk->all.items[index].start + 2 < walk->method->body->code.size &&
            walk->all.items[index - 1].info->flow != FLOW_PREFIX)
            propose(edits, walk->method->id, walk->all.items[index].start, 0);
}

static void cut_at(struct draft *draft, const struct edit *edit)
{
    struct row *method = method_of(draft, edit);
    if (edit->first >= method->body->code.size)
        return;
    splice(draft, edit, (uint32_t)method->body->code.size, body_throwing(draft->arena)->code);
    struct body *body = arena_copy(draft->arena, method->body, sizeof *body);
    struct clause *clauses = ARENA_ARRAY(draft->arena, struct clause, body->clause_count);
    body->clause_count = 0;
    for (uint32_t index = 0; index < method->body->clause_count; index++)
        if (body->clauses[index].handler_offset < edit->first)
            clauses[body->clause_count++] = body->clauses[index];
    body->clauses = clauses;
    body->max_stack += body->fat && body->max_stack < 8; /* room for the null */
    method->body = body;
}

LISTER(list_cuts, propose_cuts)
const struct pass cut_code = {"code", PASS_NESTED, list_cuts, cut_at};

static void propose_clauses(const struct walk *walk, struct edits *edits)
{
    for (uint32_t index = walk->method->body->clause_count; index-- > 0;)
        propose(edits, walk->method->id, index, 0);
}

/* The handler and the filter go with the clause. */
static void remove_clause(struct draft *draft, const struct edit *edit)
{
    struct row *method = method_of(draft, edit);
    struct body *body = arena_copy(draft->arena, method->body, sizeof *body);
    struct clause *clauses = arena_copy(draft->arena, body->clauses, body->clause_count * sizeof *clauses),
                  gone = clauses[edit->first];
    memmove(&clauses[edit->first], &clauses[edit->first + 1], (--body->clause_count - edit->first) * sizeof *clauses);
    body->clauses = clauses;
    method->body = body;
    struct edit range = {edit->file, edit->row, gone.kind == CLAUSE_FILTER ? gone.token_or_filter : gone.handler_offset,
                         gone.handler_offset + gone.handler_length};
    if (range.first < range.second)
        delete_range(draft, &range);
}

LISTER(list_clauses, propose_clauses)
const struct pass remove_clauses = {"exception clauses", 0, list_clauses, remove_clause};

/* A statement runs from one empty stack to the next. The last instruction stays, since the code must not run out. */
static void propose_statements(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count, end = SIZE_MAX; index-- > 0;) {
        if (walk->depths[index] != 0 || (index != 0 && walk->all.items[index - 1].info->flow == FLOW_PREFIX))
            continue;
        if (end != SIZE_MAX)
            propose(edits, walk->method->id, walk->all.items[index].start, walk->all.items[end].start);
        end = index;
    }
}

LISTER(list_statements, propose_statements)
const struct pass remove_statements = {"statements", 0, list_statements, delete_range};

enum fold { FOLD_NULL, FOLD_ZERO, FOLD_ADDRESS, FOLD_POPS };

/* An instruction gives way to pops of its operands and a constant for its result. The checker weeds out the constants
 * of the wrong kind, and remove_statements then takes what only feeds a pop. */
static void propose_folds(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count; index-- > 0;) {
        const struct instruction *instruction = &walk->all.items[index];
        struct stack_effect effect = walk->effects[index];
        enum opcode opcode = instruction->opcode;
        bool is_plain = opcode == OP_POP || opcode == OP_CONV_U || (opcode >= OP_LDNULL && opcode <= OP_LDC_I4_8);
        if (is_plain || instruction->info->flow >= FLOW_BRANCH || effect.pushes > 1 ||
            effect.pops + effect.pushes == 0 || effect.pops > 64)
            continue;
        for (uint32_t fold = effect.pushes == 0 ? FOLD_POPS : 0; fold < FOLD_POPS + (effect.pushes == 0); fold++)
            propose(edits, walk->method->id, instruction->start, opcode << 16 | effect.pops << 8 | fold);
    }
}

static void fold(struct draft *draft, const struct edit *edit)
{
    static const char *const results[] = {
        [FOLD_NULL] = "\x14", [FOLD_ZERO] = "\x16", [FOLD_ADDRESS] = "\x16\xE0", [FOLD_POPS] = ""};
    struct instruction instruction;
    if (!il_decode(method_of(draft, edit)->body->code, edit->first, &instruction, NULL) ||
        instruction.opcode != edit->second >> 16)
        return;
    struct buffer code = {.arena = draft->arena};
    for (uint32_t pops = edit->second >> 8 & 0xFF; pops != 0; pops--)
        il_encode(&code, OP_POP, 0);
    buffer_text(&code, results[edit->second & 0xFF]);
    splice(draft, edit, instruction.end, buffer_bytes(&code));
}

LISTER(list_folds, propose_folds)
const struct pass fold_expressions = {"expressions", 0, list_folds, fold};

/* A value that is popped at once, and any instruction that leaves the depth of the stack as it was. */
static void propose_instructions(const struct walk *walk, struct edits *edits)
{
    for (size_t index = walk->all.count; index-- > 0;) {
        const struct instruction *instruction = &walk->all.items[index];
        bool is_wasted = index != 0 && instruction->opcode == OP_POP &&
                         walk->effects[index - 1].pushes == walk->effects[index - 1].pops + 1;
        if (is_wasted)
            propose(edits, walk->method->id, walk->all.items[--index].start, instruction->end);
        else if (walk->effects[index].pops == walk->effects[index].pushes && index + 1 < walk->all.count)
            propose(edits, walk->method->id, instruction->start, instruction->end);
    }
}

LISTER(list_instructions, propose_instructions)
const struct pass remove_instructions = {"instructions", PASS_UNSOUND, list_instructions, delete_range};

/* A literal becomes "a", and a header loses its locals and its long form; the offset UINT32_MAX stands for the header.
 */
static void propose_operands(const struct walk *walk, struct edits *edits)
{
    VECTOR_EACH (instruction, walk->all)
        if (instruction->opcode == OP_LDSTR)
            propose(edits, walk->method->id, instruction->start, instruction->end);
    if (walk->method->body->fat || walk->method->body->init_locals || walk->method->body->max_stack > 8)
        propose(edits, walk->method->id, UINT32_MAX, 0);
}

static void make_operand_plain(struct draft *draft, const struct edit *edit)
{
    struct row *method = method_of(draft, edit);
    if (edit->first == UINT32_MAX) {
        struct body *body = arena_copy(draft->arena, body_of(draft->arena, method->body->code), sizeof *body);
        body->clauses = method->body->clauses;
        body->clause_count = method->body->clause_count;
        method->body = body;
        return;
    }
    struct module *module = draft_edit(draft, edit->file);
    struct token plain = token_make(TABLE_USER_STRING, (uint32_t)module->user_strings.size - 4);
    if (!bytes_equal(heap_entry(module->user_strings, token_row(plain)), BYTES("a\0\0")))
        plain = module_add_user_string(module, BYTES("a\0\0"));
    struct buffer code = {.arena = draft->arena};
    il_encode(&code, OP_LDSTR, plain.value);
    splice(draft, edit, edit->second, buffer_bytes(&code));
}

LISTER(list_operands, propose_operands)
const struct pass plain_operands = {"operands", 0, list_operands, make_operand_plain};
