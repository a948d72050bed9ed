/* Operators on single IL instructions. */
#include "corpora/mutate/operator.h"

struct spot {
    struct row *method;
    struct instructions all;
    const struct instruction *at;
};

typedef bool instruction_filter(const struct instruction *instruction);

static bool has_token(const struct instruction *instruction)
{
    return instruction->info->operand >= OPERAND_METHOD;
}

static bool has_number(const struct instruction *instruction)
{
    return instruction->info->operand >= OPERAND_VARIABLE8 && instruction->info->operand <= OPERAND_R8;
}

static bool branches(const struct instruction *instruction)
{
    return instruction->target_count != 0;
}

/* The longer of two methods, so that short stubs do not take most of the edits. */
static bool pick_spot(struct mutation *mutation, instruction_filter *filter, struct spot *spot)
{
    for (int attempt = 0; attempt < 6; attempt++) {
        struct row *first = pick_row(mutation, TABLE_METHOD_DEF, has_body);
        struct row *second = pick_row(mutation, TABLE_METHOD_DEF, has_body);
        if (first == NULL || second == NULL)
            return false;
        *spot = (struct spot){.method = first->body->code.size > second->body->code.size ? first : second};
        spot->all = body_instructions(mutation->arena, spot->method->body);
        size_t seen = 0;
        VECTOR_EACH (instruction, spot->all)
            if ((filter == NULL || filter(instruction)) && rng_one_in(mutation->rng, ++seen))
                spot->at = instruction;
        if (spot->at != NULL)
            return true;
    }
    return false;
}

static bool put(struct mutation *mutation, const struct spot *spot, uint32_t end, enum opcode opcode, uint64_t operand)
{
    struct buffer code = {.arena = mutation->arena};
    il_encode(&code, opcode, operand);
    return replace_code(mutation, spot->method, spot->at->start, end, buffer_bytes(&code));
}

static enum opcode any_opcode(struct mutation *mutation)
{
    enum opcode opcode;
    do
        opcode = rng_below(mutation->rng, OPCODE_LIMIT);
    while (il_opcodes[opcode].name == NULL || opcode == OP_SWITCH);
    return opcode;
}

/* A token of a table that fits the operand. */
static struct token fitting_token(struct mutation *mutation, enum operand operand)
{
    static const enum table tables[][3] = {
        [OPERAND_METHOD] = {TABLE_METHOD_DEF, TABLE_MEMBER_REF, TABLE_METHOD_SPEC},
        [OPERAND_FIELD] = {TABLE_FIELD, TABLE_FIELD, TABLE_MEMBER_REF},
        [OPERAND_TOKEN] = {TABLE_FIELD, TABLE_METHOD_DEF, TABLE_MEMBER_REF},
        [OPERAND_SIGNATURE] = {TABLE_STAND_ALONE_SIG, TABLE_STAND_ALONE_SIG, TABLE_STAND_ALONE_SIG},
    };
    if (operand == OPERAND_STRING)
        return module_add_user_string(mutation->module, rng_one_in(mutation->rng, 2) ? BYTES("\0") : BYTES("a\0\0"));
    const struct row *row =
        operand == OPERAND_TYPE ? NULL : pick_row(mutation, RNG_PICK(mutation->rng, tables[operand]), NULL);
    return row == NULL ? pick_type(mutation) : row->id;
}

/* Keeps the operand, and often the effect on the stack too. */
static bool swap_opcode(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, rng_one_in(mutation->rng, 2) ? has_token : NULL, &spot))
        return false;
    const struct opcode_info *old = spot.at->info;
    bool same_effect = rng_one_in(mutation->rng, 2);
    for (int attempt = 0; attempt < 400; attempt++) {
        enum opcode opcode = any_opcode(mutation);
        const struct opcode_info *info = &il_opcodes[opcode];
        if (info == old || info->operand != old->operand ||
            (same_effect && (info->pops != old->pops || info->pushes != old->pushes)))
            continue;
        note_site(mutation, opcode);
        return put(mutation, &spot, spot.at->end, opcode, spot.at->operand);
    }
    return false;
}

static bool retarget_operand(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, has_token, &spot))
        return false;
    note_site(mutation, spot.at->opcode);
    return put(mutation, &spot, spot.at->end, spot.at->opcode, fitting_token(mutation, spot.at->info->operand).value);
}

/* A row of any table, a nil row, a row past the end, or no table at all. */
static bool break_operand(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, has_token, &spot))
        return false;
    const struct row *row = pick_any_row(mutation);
    enum table table = token_table(spot.at->token);
    const struct token tokens[] = {row == NULL ? TOKEN_NIL : row->id, token_make(table, 0), token_make(table, 0xFFFF),
                                   token_make(rng_below(mutation->rng, 0x100), 1)};
    mutation->site = spot.at->info->operand;
    return put(mutation, &spot, spot.at->end, spot.at->opcode, PICK_VARIANT(mutation, tokens).value);
}

static bool change_immediate(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, has_number, &spot))
        return false;
    note_site(mutation, spot.at->opcode);
    uint64_t value = pick_number(mutation, (uint32_t)spot.at->operand);
    bool is_long = il_operand_size(spot.at->info->operand) == 8;
    return put(mutation, &spot, spot.at->end, spot.at->opcode,
               is_long && rng_one_in(mutation->rng, 2) ? value << 32 : value);
}

static bool insert_instruction(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, NULL, &spot))
        return false;
    enum opcode opcode = any_opcode(mutation);
    enum operand operand = il_opcodes[opcode].operand;
    uint64_t value = operand >= OPERAND_METHOD ? fitting_token(mutation, operand).value : rng_below(mutation->rng, 3);
    mutation->site = opcode;
    return put(mutation, &spot, rng_one_in(mutation->rng, 2) ? spot.at->start : spot.at->end, opcode, value);
}

static bool add_prefix(struct mutation *mutation)
{
    static const enum opcode prefixes[] = {OP_CONSTRAINED, OP_CONSTRAINED, OP_TAIL, OP_READONLY,
                                           OP_VOLATILE,    OP_UNALIGNED,   OP_NO};
    struct spot spot;
    if (!pick_spot(mutation, has_token, &spot))
        return false;
    enum opcode prefix = PICK_VARIANT(mutation, prefixes);
    note_site(mutation, spot.at->opcode);
    return put(mutation, &spot, spot.at->start, prefix,
               prefix == OP_CONSTRAINED ? pick_type(mutation).value : rng_below(mutation->rng, 5));
}

static bool delete_instruction(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, NULL, &spot))
        return false;
    note_site(mutation, spot.at->info->flow);
    return replace_code(mutation, spot.method, spot.at->start, spot.at->end, BYTES(""));
}

/* To another instruction, into the middle of one, or out of the method. */
static bool redirect_branch(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, branches, &spot))
        return false;
    uint32_t other = spot.all.items[rng_below(mutation->rng, spot.all.count)].start;
    const uint32_t targets[] = {other, other, other + 1, (uint32_t)spot.method->body->code.size, UINT32_MAX};
    size_t width = il_operand_size(spot.at->info->operand);
    size_t at = spot.at->end - width * (1 + rng_below(mutation->rng, spot.at->target_count));
    uint32_t distance = PICK_VARIANT(mutation, targets) - spot.at->end;
    note_site(mutation, spot.at->info->flow);
    struct body *body = own_body(mutation, spot.method);
    body->code =
        bytes_splice(mutation->arena, body->code, at, at + width, (struct bytes){(const uint8_t *)&distance, width});
    return true;
}

/* The code ends early, holds an unassigned opcode, or has a switch with too many cases. */
static bool break_code(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, NULL, &spot))
        return false;
    const struct bytes patches[] = {BYTES(""),     BYTES("\x24"), BYTES("\xFE\x7F"),
                                    BYTES("\xF0"), BYTES("\xFE"), BYTES("\x45\xFF\xFF\xFF\x7F")};
    struct bytes patch = PICK_VARIANT(mutation, patches);
    struct body *body = own_body(mutation, spot.method);
    size_t start = spot.at->start + (patch.size == 0 ? rng_below(mutation->rng, 2) : 0);
    body->code = bytes_splice(mutation->arena, body->code, start,
                              patch.size <= 1 && rng_one_in(mutation->rng, 2) ? body->code.size : start, patch);
    return true;
}

const struct operator_entry code_operators[] = {
    OPERATOR(swap_opcode, 45),        OPERATOR(retarget_operand, 60),
    OPERATOR(break_operand, 12),      OPERATOR(change_immediate, 10),
    OPERATOR(insert_instruction, 25), OPERATOR(add_prefix, 15),
    OPERATOR(delete_instruction, 12), OPERATOR(redirect_branch, 8),
    OPERATOR(break_code, 4),          {0},
};
