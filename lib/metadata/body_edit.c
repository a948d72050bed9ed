/* Edits that keep a body's branches, clauses and tokens consistent. */
#include "lib/metadata/body.h"

struct draft {
    struct body *body;
    uint8_t *code;
    struct clause *clauses;
};

/* A copy of `body` around `code`, which the draft then owns. */
static struct draft start_draft(struct arena *arena, const struct body *body, struct bytes code)
{
    struct draft draft = {arena_copy(arena, body, sizeof *body), (uint8_t *)code.data,
                          arena_copy(arena, body->clauses, body->clause_count * sizeof(struct clause))};
    draft.body->code = code;
    draft.body->clauses = draft.clauses;
    return draft;
}

/* Maps a token, and copies the body at the first change. */
static bool changes(struct arena *arena, const struct body *body, struct draft *draft, struct token *token,
                    token_mapper *map, void *context)
{
    struct token old = *token;
    *token = map(context, old);
    if (token_equal(*token, old))
        return false;
    if (draft->body == NULL)
        *draft = start_draft(arena, body, arena_bytes(arena, body->code));
    return true;
}

const struct body *body_map_tokens(struct arena *arena, const struct body *body, token_mapper *map, void *context)
{
    struct draft draft = {0};
    struct token token = body->locals;
    if (!token_is_nil(token) && changes(arena, body, &draft, &token, map, context))
        draft.body->locals = token_is_nil(token) ? TOKEN_NIL : token;
    for (uint32_t offset = 0; offset < body->code.size;) {
        struct instruction instruction;
        if (!il_decode(body->code, offset, &instruction, NULL)) {
            offset++;
            continue;
        }
        if (!token_is_nil(instruction.token) && changes(arena, body, &draft, &instruction.token, map, context))
            store_integer(draft.code + instruction.operand_start, instruction.token.value, 4);
        offset = instruction.end;
    }
    for (uint32_t index = 0; index < body->clause_count; index++) {
        token.value = body->clauses[index].token_or_filter;
        if (body->clauses[index].kind == CLAUSE_CATCH && changes(arena, body, &draft, &token, map, context))
            draft.clauses[index].token_or_filter = token.value;
    }
    return draft.body == NULL ? body : draft.body;
}

struct shift {
    int64_t start, end, growth;
};

static int64_t moved(struct shift shift, int64_t offset)
{
    return offset <= shift.start ? offset : offset < shift.end ? shift.start : offset + shift.growth;
}

static void move_region(struct shift shift, uint32_t *offset, uint32_t *length)
{
    int64_t end = moved(shift, (int64_t)*offset + *length);
    *offset = (uint32_t)moved(shift, *offset);
    *length = (uint32_t)(end - *offset);
}

static bool move_targets(struct shift shift, struct bytes old_code, const struct instruction *instruction,
                         uint8_t *code)
{
    int64_t growth = instruction->start >= shift.end ? shift.growth : 0;
    bool is_short = instruction->info->operand == OPERAND_BRANCH8;
    uint8_t *at = code + instruction->operand_start + growth + (instruction->opcode == OP_SWITCH ? 4 : 0);
    for (uint32_t index = 0; index < instruction->target_count; index++) {
        int64_t distance = moved(shift, il_target(old_code, instruction, index)) - (instruction->end + growth);
        if (is_short && (distance < INT8_MIN || distance > INT8_MAX))
            return false;
        store_integer(at + (size_t)4 * index, (uint64_t)distance, is_short ? 1 : 4);
    }
    return true;
}

const struct body *body_splice(struct arena *arena, const struct body *body, uint32_t start, uint32_t end,
                               struct bytes replacement)
{
    struct shift shift = {start, end, (int64_t)replacement.size - (end - start)};
    struct draft draft = start_draft(arena, body, bytes_splice(arena, body->code, start, end, replacement));
    for (struct instruction next = {0}; il_decode(body->code, next.end, &next, NULL);)
        if ((next.end <= start || next.start >= end) && !move_targets(shift, body->code, &next, draft.code))
            return NULL;
    for (struct clause *clause = draft.clauses; clause < draft.clauses + body->clause_count; clause++) {
        move_region(shift, &clause->try_offset, &clause->try_length);
        move_region(shift, &clause->handler_offset, &clause->handler_length);
        if (clause->kind == CLAUSE_FILTER)
            clause->token_or_filter = (uint32_t)moved(shift, clause->token_or_filter);
    }
    return draft.body;
}
