#include "lib/metadata/il.h"

#include "lib/base/cursor.h"

enum { TWO_BYTE_PREFIX = 0xFE, TWO_BYTE_BASE = 0x100 };

const struct opcode_info il_opcodes[OPCODE_LIMIT] = {
#define X(identifier, value, name, operand, pops, pushes, flow)                                                        \
    [value] = {name, OPERAND_##operand, FLOW_##flow, pops, pushes},
    IL_OPCODES(X)
#undef X
};

size_t il_operand_size(enum operand operand)
{
    switch (operand) {
    case OPERAND_NONE:
        return 0;
    case OPERAND_VARIABLE8:
    case OPERAND_U1:
    case OPERAND_I1:
    case OPERAND_BRANCH8:
        return 1;
    case OPERAND_VARIABLE16:
        return 2;
    case OPERAND_I8:
    case OPERAND_R8:
        return 8;
    default:
        return 4;
    }
}

bool il_decode(struct bytes code, uint32_t offset, struct instruction *instruction, struct error *error)
{
    struct cursor cursor = cursor_at(code, offset);
    unsigned opcode = cursor_u8(&cursor);
    if (opcode == TWO_BYTE_PREFIX)
        opcode = TWO_BYTE_BASE + cursor_u8(&cursor);
    if (opcode >= OPCODE_LIMIT || il_opcodes[opcode].name == NULL)
        return error_at(error, offset, "the code holds an unknown opcode");
    const struct opcode_info *info = &il_opcodes[opcode];
    *instruction =
        (struct instruction){.opcode = opcode, .info = info, .start = offset, .operand_start = (uint32_t)cursor.offset};
    instruction->operand = cursor_integer(&cursor, il_operand_size(info->operand));
    if (info->operand >= OPERAND_METHOD) {
        instruction->token.value = (uint32_t)instruction->operand;
    } else if (info->operand == OPERAND_SWITCH) {
        instruction->target_count = (uint32_t)instruction->operand;
        cursor_bytes(&cursor, 4 * instruction->operand);
    } else if (info->operand >= OPERAND_BRANCH8) {
        instruction->target_count = 1;
    }
    instruction->end = (uint32_t)cursor.offset;
    return !cursor.failed || error_at(error, offset, "the code ends inside an instruction");
}

int64_t il_target(struct bytes code, const struct instruction *instruction, uint32_t index)
{
    int64_t end = instruction->end;
    if (instruction->info->operand == OPERAND_SWITCH)
        return end + (int32_t)load_u32(code.data + instruction->operand_start + 4 + (size_t)4 * index);
    return end + (instruction->info->operand == OPERAND_BRANCH8 ? (int8_t)instruction->operand
                                                                : (int32_t)instruction->operand);
}

void il_encode(struct buffer *out, enum opcode opcode, uint64_t operand)
{
    if ((unsigned)opcode >= TWO_BYTE_BASE)
        buffer_integer(out, TWO_BYTE_PREFIX, 1);
    buffer_integer(out, opcode, 1);
    buffer_integer(out, operand, il_operand_size(il_opcodes[opcode].operand));
}
