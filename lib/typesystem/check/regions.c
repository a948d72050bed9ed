/* Exception blocks (I.12.4.2): how they nest, and how control enters and leaves them. */
#include "lib/typesystem/check/code.h"

#include <stdlib.h>

/* A block of one clause. Clauses that guard the same code share the region of the first one's try block. */
struct block {
    struct region region;
    uint32_t clause;
};

struct blocks {
    struct block *items;
    size_t count, capacity;
};

static bool need(const struct code *code, bool holds, enum rule rule, const char *detail)
{
    return require(code->checker, holds, rule, code->method, detail);
}

static bool add_block(const struct code *code, struct blocks *blocks, uint32_t clause, enum region_kind kind,
                      uint32_t start, uint64_t end)
{
    if (!need(code,
              start < end && code_at(code, start) != NULL &&
                  (end == code->body->code.size || code_at(code, (int64_t)end) != NULL),
              RULE_CLAUSE_RANGE, NULL))
        return false;
    VECTOR_PUSH(code->arena, *blocks, (struct block){{.kind = kind, .start = start, .end = (uint32_t)end}, clause});
    return true;
}

static bool check_caught_type(const struct code *code, struct token token)
{
    uint32_t encoded;
    if (!need(code, image_has(code->checker->image, token) && coded_encode(CODED_TYPE_DEF_OR_REF, token, &encoded),
              RULE_OPERAND_TOKEN, "catch"))
        return false;
    const struct operand_facts *type = operand_of(code->checker, token);
    return code_can_use(code, token, -1) &&
           need(code, type->type.kinds & (STACK_OBJECT | STACK_VARIABLE), RULE_OPERAND_TYPE, "catch");
}

static bool add_clause(const struct code *code, struct blocks *blocks, uint32_t index)
{
    const struct clause *clause = &code->body->clauses[index];
    bool catches = clause->kind == CLAUSE_CATCH || clause->kind == CLAUSE_FILTER;
    return need(code, catches || clause->kind == CLAUSE_FINALLY || clause->kind == CLAUSE_FAULT, RULE_CLAUSE_RANGE,
                "Flags") &&
           (clause->kind != CLAUSE_CATCH || check_caught_type(code, (struct token){clause->token_or_filter})) &&
           add_block(code, blocks, index, REGION_TRY, clause->try_offset,
                     (uint64_t)clause->try_offset + clause->try_length) &&
           add_block(code, blocks, index, catches ? REGION_CATCH : REGION_FINALLY, clause->handler_offset,
                     (uint64_t)clause->handler_offset + clause->handler_length) &&
           (clause->kind != CLAUSE_FILTER ||
            add_block(code, blocks, index, REGION_FILTER, clause->token_or_filter, clause->handler_offset));
}

/* Outer blocks before those inside them; then by clause. */
static int compare_blocks(const void *first, const void *second)
{
    const struct block *left = first, *right = second;
    if (left->region.start != right->region.start)
        return left->region.start < right->region.start ? -1 : 1;
    if (left->region.end != right->region.end)
        return left->region.end > right->region.end ? -1 : 1;
    return (left->clause > right->clause) - (left->clause < right->clause);
}

static bool is_cleanup(const struct code *code, uint32_t clause)
{
    return code->body->clauses[clause].kind >= CLAUSE_FINALLY;
}

/* Gives each block its parent, and each clause its try block in `guarded`. */
static bool nest_blocks(const struct code *code, struct blocks blocks, struct block *whole,
                        const struct region **guarded)
{
    struct block *open = whole;
    VECTOR_EACH (block, blocks) {
        struct region *region = &block->region;
        while (open != whole && region->start >= open->region.end)
            open = (struct block *)open->region.parent;
        if (open != whole && region->start == open->region.start && region->end == open->region.end) {
            if (!need(code,
                      region->kind == REGION_TRY && open->region.kind == REGION_TRY &&
                          !is_cleanup(code, block->clause) && !is_cleanup(code, open->clause),
                      RULE_CLAUSE_NESTING, "only catch and filter clauses share a block, and only their try block"))
                return false;
            guarded[block->clause] = &open->region;
            continue;
        }
        region->parent = &open->region;
        region->handler = region->kind == REGION_TRY ? open->region.handler : region;
        if (region->kind == REGION_TRY)
            guarded[block->clause] = region;
        if (!need(code, region->end <= open->region.end, RULE_CLAUSE_NESTING, "two blocks overlap") ||
            !need(code, open->region.kind != REGION_FILTER, RULE_CLAUSE_NESTING, "a filter holds a block") ||
            !need(code, block->clause < open->clause, RULE_CLAUSE_NESTING, "an inner clause follows an outer one"))
            return false;
        open = block;
    }
    return true;
}

static bool build_regions(struct code *code)
{
    const struct body *body = code->body;
    struct blocks blocks = {0};
    for (uint32_t index = 0; index < body->clause_count; index++)
        if (!add_clause(code, &blocks, index))
            return false;
    if (blocks.count != 0)
        qsort(blocks.items, blocks.count, sizeof *blocks.items, compare_blocks);
    struct block *whole = ARENA_NEW(code->arena, struct block);
    *whole = (struct block){.region.end = (uint32_t)body->code.size, .clause = UINT32_MAX};
    const struct region **guarded = ARENA_ARRAY(code->arena, const struct region *, body->clause_count);
    if (!nest_blocks(code, blocks, whole, guarded))
        return false;
    VECTOR_EACH (block, blocks) {
        if (block->region.kind == REGION_TRY)
            continue;
        block->region.guarded = guarded[block->clause];
        if (!need(code, block->region.parent == block->region.guarded->parent, RULE_CLAUSE_NESTING,
                  "a handler and its try block lie in different blocks"))
            return false;
    }

    code->regions = ARENA_ARRAY(code->arena, const struct region *, code->instructions.count);
    const struct region *open = &whole->region;
    size_t next = 0;
    VECTOR_EACH (instruction, code->instructions) {
        while (open->parent != NULL && instruction->start >= open->end)
            open = open->parent;
        for (; next < blocks.count && blocks.items[next].region.start == instruction->start; next++)
            if (blocks.items[next].region.parent != NULL)
                open = &blocks.items[next].region;
        code->regions[code_index(code, instruction)] = open;
    }
    return true;
}

static bool holds(const struct region *outer, const struct region *inner)
{
    return outer->kind == REGION_METHOD ||
           (inner->kind != REGION_METHOD && outer->start <= inner->start && inner->end <= outer->end);
}

/* The region that control must come from to reach `target`: a try block is entered at its first instruction. */
static const struct region *entered_from(const struct code *code, const struct region *source,
                                         const struct instruction *target)
{
    const struct region *region = code->regions[code_index(code, target)];
    while (region->kind == REGION_TRY && region->start == target->start && !holds(region, source) &&
           checker_spend(code->checker, 1, code->method))
        region = region->parent;
    return region;
}

/* `leave` gets out of try blocks and catch handlers, and may go from a handler back into its own try block. */
static bool can_leave(const struct code *code, const struct region *source, const struct instruction *target)
{
    const struct region *goal = entered_from(code, source, target), *inside = code->regions[code_index(code, target)];
    for (; source != goal && checker_spend(code->checker, 1, code->method); source = source->parent) {
        if (source->kind != REGION_TRY && source->kind != REGION_CATCH)
            return false;
        if (source->kind == REGION_CATCH && (source->guarded == goal || source->guarded == inside))
            return true;
    }
    return true;
}

static bool stands_well(const struct region *region, const struct instruction *instruction)
{
    const struct region *handler = region->handler;
    if (region->kind == REGION_FILTER && instruction->end == region->end)
        return instruction->opcode == OP_ENDFILTER;
    switch (instruction->opcode) {
    case OP_RET:
    case OP_JMP:
    case OP_TAIL:
        return region->kind == REGION_METHOD;
    case OP_ENDFINALLY:
        return region->kind == REGION_FINALLY;
    case OP_ENDFILTER:
        return false;
    case OP_RETHROW:
        return handler != NULL && handler->kind == REGION_CATCH;
    case OP_LOCALLOC:
        return handler == NULL;
    default:
        return true;
    }
}

static bool transfers_well(const struct code *code, const struct region *region, const struct instruction *instruction)
{
    if (is_leave(instruction))
        return can_leave(code, region, code_target(code, instruction, 0));
    for (uint32_t index = 0; index < instruction->target_count; index++)
        if (entered_from(code, region, code_target(code, instruction, index)) != region)
            return false;
    return !falls_through(instruction) || entered_from(code, region, instruction + 1) == region;
}

bool check_regions(struct code *code)
{
    if (!build_regions(code))
        return false;
    const struct instruction *first = code->instructions.items;
    if (!require_at(code, code->regions[0]->handler == NULL, RULE_REGION_TRANSFER, first))
        return false;
    VECTOR_EACH (instruction, code->instructions) {
        const struct region *region = code->regions[code_index(code, instruction)];
        if (!require_at(code, stands_well(region, instruction), RULE_REGION_INSTRUCTION, instruction) ||
            !require_at(code, code->body->clause_count == 0 || transfers_well(code, region, instruction),
                        RULE_REGION_TRANSFER, instruction))
            return false;
    }
    return true;
}
