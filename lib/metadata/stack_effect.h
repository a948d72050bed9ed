/* How many values an instruction of an editable module takes from the stack and leaves on it. */
#pragma once

#include "lib/metadata/module.h"

struct stack_effect {
    uint32_t pops, pushes;
};

/* The parsed signature of a field, method, member reference, method instantiation or StandAloneSig; NULL if there is
 * none. For an instantiation it is the generic method's. */
const struct signature_node *module_signature_of(struct arena *arena, const struct module *module, struct token id);

/* `method` holds the instruction. A signature that cannot be read counts as taking and returning nothing. */
struct stack_effect module_stack_effect(struct arena *scratch, const struct module *module, const struct row *method,
                                        const struct instruction *instruction);
