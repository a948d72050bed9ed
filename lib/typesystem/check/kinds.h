/* The tables of III.1.5 and III.1.6, over sets of stack kinds. An answer holds if it does for some choice of kinds. */
#pragma once

#include "lib/metadata/il.h"
#include "lib/typesystem/check/operands.h"

enum {
    STACK_INDEX = STACK_INT32 | STACK_NATIVE,
    STACK_INTEGER = STACK_INDEX | STACK_INT64,
    STACK_NUMBER = STACK_INTEGER | STACK_FLOAT,
    STACK_ADDRESS = STACK_NATIVE | STACK_BYREF,
};

/* What an instruction with a fixed effect pops, deepest first, and pushes. */
struct effect {
    uint8_t pops[3], push;
};

/* All zeros for an opcode whose effect depends on its operand or on what it pops. */
extern const struct effect fixed_effects[OPCODE_LIMIT];

/* The kind of element that a form of `ldelem` or `stelem` names; any for another opcode. */
unsigned element_kinds(enum opcode opcode);

/* Whether the opcode computes with, compares or branches on two values. */
bool kinds_are_paired(enum opcode opcode);

/* What such an opcode gives for two operands; int32 for a comparison or a branch. 0 if it does not take them. */
unsigned kinds_combine(enum opcode opcode, unsigned left, unsigned right);

/* Whether a value can be passed as, stored in or returned as a `wanted`. */
bool value_fits(struct value value, struct value wanted);

/* What two paths leave in one stack slot. It has no kinds if they disagree. */
struct value value_merge(struct value known, struct value arriving);
