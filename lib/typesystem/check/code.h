/* One method body, as the rules for IL share it. Those rules stop at a method's first fault. */
#pragma once

#include "lib/metadata/body.h"
#include "lib/typesystem/check/operands.h"

enum region_kind { REGION_METHOD, REGION_TRY, REGION_FILTER, REGION_CATCH, REGION_FINALLY /* or fault */ };

/* An exception block, or the whole method. Regions form a tree. */
struct region {
    enum region_kind kind;
    uint32_t start, end;
    const struct region *parent;
    const struct region *guarded; /* the try block of a handler or a filter */
    const struct region *handler; /* the innermost handler or filter that holds it, itself included, or NULL */
};

struct code {
    struct checker *checker;
    struct arena *arena; /* lasts for this method */
    struct token method;
    const struct body *body;
    const struct operand_facts *self;
    struct variables variables;
    struct values locals;
    struct instructions instructions;
    uint32_t *positions;           /* by offset: 1 + the index of the instruction that starts there, or 0 */
    const struct region **regions; /* by index: the innermost */
};

/* Returns `holds`, and records the rule as broken at that instruction unless it does. */
static inline bool require_at(const struct code *code, bool holds, enum rule rule, const struct instruction *at)
{
    if (!holds)
        checker_break(code->checker, rule, code->method, (int32_t)at->start, at->info->name);
    return holds;
}

/* The instruction that control can reach at an offset, or NULL. Prefixes and what they modify count as one. */
const struct instruction *code_at(const struct code *code, int64_t offset);

/* That prefix of an instruction, or NULL. */
const struct instruction *code_prefix(const struct code *code, const struct instruction *instruction,
                                      enum opcode prefix);

/* Whether the method may use a token, as for require_closed. Notes the use for the loader. */
bool code_can_use(const struct code *code, struct token token, int32_t offset);

/* What an instruction does with an argument or a local. */
struct variable_access {
    enum { VARIABLE_NONE, VARIABLE_LOAD, VARIABLE_ADDRESS, VARIABLE_STORE } action;
    bool is_local;
    uint32_t index;
};

struct variable_access variable_access(const struct instruction *instruction);

static inline size_t code_index(const struct code *code, const struct instruction *instruction)
{
    return (size_t)(instruction - code->instructions.items);
}

static inline const struct instruction *code_target(const struct code *code, const struct instruction *branch,
                                                    uint32_t index)
{
    return code_at(code, il_target(code->body->code, branch, index));
}

static inline bool falls_through(const struct instruction *instruction)
{
    return instruction->info->flow < FLOW_BRANCH;
}

static inline bool is_leave(const struct instruction *instruction)
{
    return instruction->opcode == OP_LEAVE || instruction->opcode == OP_LEAVE_S;
}

/* The stages after decoding, in their order. Each returns false on a fault. */
bool check_operands(struct code *code);
bool check_regions(struct code *code);
bool check_stack(struct code *code);
