#include "lib/metadata/stack_effect.h"

const struct signature_node *module_signature_of(struct arena *arena, const struct module *module, struct token id)
{
    const struct row *row = module_row(module, id);
    if (row != NULL && row_table(row) == TABLE_METHOD_SPEC)
        row = module_row(module, row_ref(row, METHOD_SPEC_METHOD));
    if (row == NULL || row_table(row) == TABLE_TYPE_SPEC)
        return NULL;
    SCHEMA_EACH_COLUMN (column, row_table(row))
        if (column_is_signature(column))
            return signature_parse(arena, row_bytes(row, column), schema_column(column)->blob, NULL);
    return NULL;
}

struct stack_effect module_stack_effect(struct arena *scratch, const struct module *module, const struct row *method,
                                        const struct instruction *instruction)
{
    enum opcode opcode = instruction->opcode;
    if (instruction->info->pops != IL_VARIES)
        return (struct stack_effect){instruction->info->pops, instruction->info->pushes};
    const struct signature_node *signature =
        module_signature_of(scratch, module, opcode == OP_RET ? method->id : instruction->token);
    if (signature == NULL || signature->child == NULL)
        return (struct stack_effect){0, opcode == OP_NEWOBJ};
    uint32_t results = signature_unmodified(signature->child)->element != ELEMENT_VOID;
    uint32_t parameters = signature->child_count - 1;
    if (opcode == OP_RET)
        return (struct stack_effect){results, 0};
    if (opcode == OP_NEWOBJ)
        return (struct stack_effect){parameters, 1};
    bool takes_this = (signature->convention & (CONVENTION_HAS_THIS | CONVENTION_EXPLICIT_THIS)) == CONVENTION_HAS_THIS;
    return (struct stack_effect){parameters + takes_this + (opcode == OP_CALLI), results};
}
