/* Decoding and encoding of single IL instructions. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"
#include "lib/metadata/opcodes.h"
#include "lib/metadata/token.h"

enum opcode {
#define X(identifier, value, ...) OP_##identifier = (value),
    IL_OPCODES(X)
#undef X
        OPCODE_LIMIT,
};

enum operand {
    OPERAND_NONE,
    OPERAND_VARIABLE8,
    OPERAND_VARIABLE16,
    OPERAND_U1,
    OPERAND_I1,
    OPERAND_I4,
    OPERAND_I8,
    OPERAND_R4,
    OPERAND_R8,
    OPERAND_BRANCH8,
    OPERAND_BRANCH32,
    OPERAND_SWITCH,
    OPERAND_METHOD, /* this and the kinds after it are tokens */
    OPERAND_FIELD,
    OPERAND_TYPE,
    OPERAND_TOKEN,
    OPERAND_SIGNATURE,
    OPERAND_STRING,
};

enum flow { FLOW_NEXT, FLOW_PREFIX, FLOW_CALL, FLOW_CONDITIONAL, FLOW_BRANCH, FLOW_RETURN, FLOW_THROW };

/* A count of pops or pushes that a signature decides. */
enum { IL_VARIES = 0xFF };

struct opcode_info {
    const char *name; /* NULL for an unassigned value */
    enum operand operand;
    enum flow flow;
    uint8_t pops, pushes;
};

extern const struct opcode_info il_opcodes[OPCODE_LIMIT];

struct instruction {
    enum opcode opcode;
    const struct opcode_info *info;
    uint32_t start, operand_start, end;
    uint64_t operand;      /* as stored, zero-extended; the case count of a switch */
    struct token token;    /* nil unless the operand is a token */
    uint32_t target_count; /* 1 for a branch, the case count for a switch */
};

/* Decodes the instruction at `offset`. Fails at the end of the code, on an unknown opcode and on a cut-off operand. */
bool il_decode(struct bytes code, uint32_t offset, struct instruction *instruction, struct error *error);

/* Where a branch or a switch case leads. Malformed code can lead outside the method. */
int64_t il_target(struct bytes code, const struct instruction *instruction, uint32_t index);

/* The size of an operand; for a switch, of its case count. */
size_t il_operand_size(enum operand operand);

/* Appends an instruction. The cases of a switch are the caller's to append. */
void il_encode(struct buffer *out, enum opcode opcode, uint64_t operand);
