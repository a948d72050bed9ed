/* Tail calls and `jmp`, which hand their arguments on in the caller's own registers and stack slots. */
#include "corpora/generate/oddities/oddities.h"

enum { PARAMETER_LIMIT = 12 };

static const struct form *pick_signature(struct generator *generator)
{
    static const enum element elements[] = {ELEMENT_I4, ELEMENT_I8, ELEMENT_I4, ELEMENT_R8,
                                            ELEMENT_I1, ELEMENT_U2, ELEMENT_R4};
    const struct form *parameters[PARAMETER_LIMIT];
    uint32_t count = 1 + pick(generator, PARAMETER_LIMIT);
    for (uint32_t index = 0; index < count; index++)
        parameters[index] = form_builtin(PICK(generator, elements));
    return form_static(generator->module, FORM_INT, (struct form_list){parameters, count});
}

static struct code *begin_stage(struct generator *generator, const char *stem, const struct form *signature)
{
    struct code *code = begin_helper(generator, stem, one_in(generator, 4) ? 0 : CODE_NO_INLINING, signature);
    code->max_stack = PARAMETER_LIMIT + 1;
    return code;
}

/* All numbers are small and whole, so each type holds them. */
static struct token define_target(struct generator *generator, const struct form *signature)
{
    struct code *code = begin_stage(generator, "Digest", signature);
    emit_int(code, 0);
    for (uint32_t index = 0; index < form_parameters(signature).count; index++) {
        emit_int(code, 31);
        emit(code, OP_MUL);
        emit_argument(code, index);
        emit(code, OP_CONV_I4);
        emit(code, OP_ADD);
    }
    return code_return(code)->id;
}

/* Some argument of that type, or else a constant. */
static void emit_like(struct generator *generator, struct code *code, struct form_list own, const struct form *type)
{
    uint32_t start = pick(generator, own.count);
    for (uint32_t step = 0; step < own.count; step++) {
        if (own.items[(start + step) % own.count] == type) {
            emit_argument(code, (start + step) % own.count);
            return;
        }
    }
    emit_number(code, type, 50 + start);
}

static struct token define_forwarder(struct generator *generator, const struct form *signature, struct token target,
                                     const struct form *target_signature)
{
    struct code *code = begin_stage(generator, "Forward", signature);
    struct form_list own = form_parameters(signature), wanted = form_parameters(target_signature);
    if (signature == target_signature && uses(generator, ODD_JMP, 1)) {
        uint32_t changed = pick(generator, own.count);
        emit_like(generator, code, own, own.items[changed]);
        emit_operand(code, OP_STARG_S, changed);
        emit_token(code, OP_JMP, target);
        return code_end(code)->id;
    }
    for (uint32_t index = 0; index < wanted.count; index++)
        emit_like(generator, code, own, wanted.items[index]);
    bool by_pointer = uses(generator, ODD_CALLI, 2);
    if (by_pointer)
        emit_token(code, OP_LDFTN, target);
    if (uses(generator, ODD_TAIL, 1))
        emit(code, OP_TAIL);
    if (by_pointer)
        emit_calli(code, target_signature);
    else
        emit_token(code, OP_CALL, target);
    return code_return(code)->id;
}

void build_jumps(struct generator *generator)
{
    const struct form *target_signature = pick_signature(generator);
    struct token target = define_target(generator, target_signature);
    for (uint32_t count = 0; count < OBSERVATION_MINIMUM; count++) {
        const struct form *signature = one_in(generator, 2) ? pick_signature(generator) : target_signature;
        struct token forwarder = define_forwarder(generator, signature, target, target_signature);
        struct code *code = begin_observation(generator, "call");
        code->max_stack = PARAMETER_LIMIT;
        for (uint32_t index = 0; index < form_parameters(signature).count; index++)
            emit_number(code, form_parameters(signature).items[index], index + 1);
        emit_token(code, OP_CALL, forwarder);
        code_return(code);
    }
}
