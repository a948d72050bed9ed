/* The pass that puts the code of a static helper in the place of a call. */
#include "lib/metadata/flags.h"
#include "minimizer/programs/passes.h"

/* The method that a token names, if the module defines it, and what its variables stand for there. */
static const struct row *find_callee(struct arena *arena, const struct module *module, struct token id,
                                     struct substitution *substitution)
{
    const struct row *row = module_row(module, id);
    *substitution = (struct substitution){.of_method = arguments_of(arena, module, id)};
    if (row != NULL && row_table(row) == TABLE_METHOD_SPEC)
        row = module_row(module, row_ref(row, METHOD_SPEC_METHOD));
    if (row != NULL && row_table(row) == TABLE_MEMBER_REF) {
        struct token parent = row_ref(row, MEMBER_REF_CLASS);
        substitution->of_type = arguments_of(arena, module, parent);
        row = find_member(module, type_head(module, parent), row_bytes(row, MEMBER_REF_NAME),
                          row_bytes(row, MEMBER_REF_SIGNATURE));
    }
    return row != NULL && row_table(row) == TABLE_METHOD_DEF ? row : NULL;
}

/* Its one return is its last instruction. */
static bool can_inline(const struct row *callee)
{
    if (callee->body == NULL || callee->body->clause_count != 0 ||
        (row_value(callee, METHOD_DEF_FLAGS) & (METHOD_STATIC | METHOD_VIRTUAL)) != METHOD_STATIC)
        return false;
    for (struct instruction next = {0}; il_decode(callee->body->code, next.end, &next, NULL);)
        if (next.opcode == OP_RET)
            return next.end == callee->body->code.size;
    return false;
}

static void propose_calls(const struct walk *walk, struct edits *edits)
{
    struct substitution substitution;
    VECTOR_EACH (call, walk->all) {
        const struct row *callee =
            call->opcode == OP_CALL ? find_callee(edits->arena, walk->module, call->token, &substitution) : NULL;
        if (callee != NULL && can_inline(callee) && !token_equal(callee->id, walk->method->id))
            propose(edits, walk->method->id, call->start, call->end);
    }
}

static struct bytes use_local(struct arena *arena, enum variable_use use, uint32_t index)
{
    struct buffer code = {.arena = arena};
    if (index < 4 && use != VARIABLE_ADDRESS)
        il_encode(&code, (use == VARIABLE_LOAD ? OP_LDLOC_0 : OP_STLOC_0) + index, 0);
    else
        il_encode(&code, (index <= UINT8_MAX ? OP_LDLOC_S : OP_LDLOC) + use, index);
    return buffer_bytes(&code);
}

/* Appends the types of a row's signature from child `first` on, and counts them. */
static uint32_t append_types(struct buffer *out, const struct row *row, uint32_t first)
{
    const struct signature_node *root = row == NULL ? NULL : parse_row(out->arena, row);
    if (root == NULL)
        return 0;
    uint32_t position = 0;
    SIGNATURE_EACH_CHILD (child, root)
        if (position++ >= first)
            buffer_append(out, node_bytes(row_bytes(row, signature_column(row_table(row))), child));
    return position - first;
}

/* The callee's code, with its arguments and then its locals as the locals from `base` up. */
static struct bytes moved_code(struct arena *arena, struct row *callee, uint32_t base, uint32_t arguments)
{
    struct instructions all = body_instructions(arena, callee->body);
    for (size_t index = all.count; index-- > 0;) {
        const struct instruction *instruction = &all.items[index];
        struct variable variable;
        if (instruction->opcode == OP_RET)
            method_splice(arena, callee, instruction->start, instruction->end, BYTES(""));
        else if (variable_of(instruction, &variable))
            method_splice(arena, callee, instruction->start, instruction->end,
                          use_local(arena, variable.use, base + variable.index + (variable.is_local ? arguments : 0)));
    }
    struct buffer code = {.arena = arena};
    for (uint32_t index = arguments; index-- > 0;)
        buffer_append(&code, use_local(arena, VARIABLE_STORE, base + index));
    buffer_append(&code, callee->body->code);
    return buffer_bytes(&code);
}

static void inline_call(struct draft *draft, const struct edit *edit)
{
    struct arena *arena = draft->arena;
    struct module *module = draft_edit(draft, edit->file);
    struct row *caller = method_of(draft, edit);
    struct instruction call;
    struct substitution substitution;
    const struct row *found = il_decode(caller->body->code, edit->first, &call, NULL)
                                  ? find_callee(arena, module, call.token, &substitution)
                                  : NULL;
    if (found == NULL || !can_inline(found))
        return;
    struct row *callee = arena_copy(arena, found, row_size(TABLE_METHOD_DEF));
    substitute_row(module, callee, &substitution);

    struct buffer types = {.arena = arena}, locals = {.arena = arena};
    uint32_t base = append_types(&types, module_row(module, caller->body->locals), 0);
    uint32_t arguments = append_types(&types, callee, 1);
    uint32_t count = base + arguments + append_types(&types, module_row(module, callee->body->locals), 0);
    signature_write_head(&locals, CONVENTION_LOCALS, 0, count);
    buffer_append(&locals, buffer_bytes(&types));

    struct body *body = arena_copy(arena, caller->body, sizeof *body);
    if (count != 0) {
        body->locals = module_signature(module, TABLE_STAND_ALONE_SIG, buffer_bytes(&locals));
        body->init_locals = true;
    }
    body->max_stack += callee->body->max_stack;
    caller->body = body;
    method_splice(arena, caller, call.start, call.end, moved_code(arena, callee, base, arguments));
    module_tidy(module);
    drop_unreached(draft, edit->file);
}

LISTER(list_calls, propose_calls)
const struct pass inline_calls = {"helpers", PASS_PRUNES, list_calls, inline_call};
