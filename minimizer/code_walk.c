#include "minimizer/code_walk.h"

static bool starts_with_exception(const struct body *body, uint32_t offset)
{
    for (const struct clause *clause = body->clauses; clause != NULL && clause < body->clauses + body->clause_count;
         clause++)
        if ((clause->kind <= CLAUSE_FILTER && clause->handler_offset == offset) ||
            (clause->kind == CLAUSE_FILTER && clause->token_or_filter == offset))
            return true;
    return false;
}

struct walk walk_body(struct arena *arena, const struct module *module, const struct row *method)
{
    struct walk walk = {.module = module, .method = method, .all = body_instructions(arena, method->body)};
    walk.effects = ARENA_ARRAY(arena, struct stack_effect, walk.all.count);
    walk.depths = ARENA_ARRAY(arena, uint32_t, walk.all.count + 1);
    for (size_t index = 0; index < walk.all.count; index++) {
        const struct instruction *instruction = &walk.all.items[index];
        struct stack_effect effect = walk.effects[index] = module_stack_effect(arena, module, method, instruction);
        uint32_t depth = walk.depths[index] += starts_with_exception(method->body, instruction->start);
        bool falls_through = instruction->info->flow < FLOW_BRANCH;
        walk.depths[index + 1] = falls_through ? (depth > effect.pops ? depth - effect.pops : 0) + effect.pushes : 0;
    }
    return walk;
}

void for_each_body(const struct draft_file *file, struct edits *edits,
                   void (*list)(const struct walk *, struct edits *))
{
    MODULE_EACH (method, file->module, TABLE_METHOD_DEF) {
        ARENA_SCOPED(scratch);
        if (method->body != NULL) {
            struct walk walk = walk_body(&scratch, file->module, method);
            list(&walk, edits);
        }
    }
}

size_t walk_operands_start(const struct walk *walk, size_t index, uint32_t count)
{
    if (walk->depths[index] < count)
        return SIZE_MAX;
    uint32_t depth = walk->depths[index] - count;
    while (walk->depths[index] != depth || (index != 0 && walk->all.items[index - 1].info->flow == FLOW_PREFIX))
        if (index == 0 || walk->all.items[--index].info->flow >= FLOW_CONDITIONAL)
            return SIZE_MAX;
    return index;
}

void method_splice(struct arena *arena, struct row *method, uint32_t start, uint32_t end, struct bytes replacement)
{
    const struct body *body =
        end <= method->body->code.size ? body_splice(arena, method->body, start, end, replacement) : NULL;
    if (body != NULL)
        method->body = body;
}

void delete_range(struct draft *draft, const struct edit *edit)
{
    method_splice(draft->arena, method_of(draft, edit), edit->first, edit->second, BYTES(""));
}

static bool has_short_variable(enum opcode opcode)
{
    return opcode >= OP_LDARG_0 && opcode <= OP_STLOC_3;
}

bool variable_of(const struct instruction *instruction, struct variable *variable)
{
    enum opcode opcode = instruction->opcode;
    if (has_short_variable(opcode)) {
        *variable = (struct variable){opcode >= OP_LDLOC_0, opcode >= OP_STLOC_0 ? VARIABLE_STORE : VARIABLE_LOAD,
                                      (opcode - OP_LDARG_0) % 4};
        return true;
    }
    if (instruction->info->operand != OPERAND_VARIABLE8 && instruction->info->operand != OPERAND_VARIABLE16)
        return false;
    uint32_t form = opcode - (opcode >= OP_LDARG ? OP_LDARG : OP_LDARG_S);
    *variable = (struct variable){form >= 3, form % 3, (uint32_t)instruction->operand};
    return true;
}

const struct body *body_close_gap(struct arena *arena, const struct body *old, bool locals, uint32_t gone)
{
    struct body *body = arena_copy(arena, old, sizeof *body);
    uint8_t *code = arena_copy(arena, old->code.data, old->code.size);
    body->code.data = code;
    for (struct instruction next = {0}; il_decode(old->code, next.end, &next, NULL);) {
        struct variable variable;
        if (!variable_of(&next, &variable) || variable.is_local != locals || variable.index <= gone)
            continue;
        if (has_short_variable(next.opcode))
            code[next.start]--;
        else
            store_integer(code + next.operand_start, next.operand - 1, il_operand_size(next.info->operand));
    }
    return body;
}
