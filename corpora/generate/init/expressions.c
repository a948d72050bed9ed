/* Random expressions, each with just one result under ECMA-335. */
#include "corpora/generate/init/evaluation.h"

#include <math.h>

static const struct form *form_of_number(enum number number)
{
    static const enum element elements[] = {ELEMENT_I4, ELEMENT_I8, ELEMENT_NATIVE_INT, ELEMENT_R8};
    return form_builtin(elements[number]);
}

static enum number pick_number(const struct evaluation *evaluation)
{
    return pick_scalar(evaluation->generator)->number;
}

static void emit_constant(struct evaluation *evaluation, enum number number)
{
    static const int64_t integers[] = {0,         1,          2,      3,         -1,        -7,
                                       127,       128,        255,    0x8000,    0x12345,   INT32_MAX,
                                       INT32_MIN, UINT32_MAX, -0x100, INT64_MAX, INT64_MIN, 0x100000001};
    static const double reals[] = {0.0, -0.0, 1.0, -1.5, 0.1, 255.5, 16777217.0, 1e300, INFINITY, NAN, NAN};
    if (number == NUMBER_REAL)
        emit_real(evaluation->code, form_of_number(number), PICK(evaluation->generator, reals));
    else
        emit_number(evaluation->code, form_of_number(number), PICK(evaluation->generator, integers));
}

static void emit_bounded_real(struct code *code)
{
    static const double limit = 1e6, scale = 1024;
    const struct form *real = form_of_number(NUMBER_REAL);
    uint32_t value = code_local(code, real);
    struct label outside = code_label(code), done = code_label(code);
    emit_store(code, value);
    for (int side = -1; side <= 1; side += 2) {
        emit_load(code, value);
        emit_real(code, real, side * limit);
        emit_branch(code, side < 0 ? OP_BLT_UN : OP_BGT_UN, outside);
    }
    emit_load(code, value);
    emit_real(code, real, scale);
    emit(code, OP_MUL);
    emit(code, OP_CONV_I4);
    emit_branch(code, OP_BR, done);
    code_place(code, outside);
    for (int side = 0; side < 2; side++) {
        emit_load(code, value);
        emit_real(code, real, 0);
        emit(code, side == 0 ? OP_CGT : OP_CLT);
    }
    emit(code, OP_SUB);
    code_place(code, done);
}

void emit_conversion(struct evaluation *evaluation, enum number from, enum number to)
{
    static const enum opcode conversions[][2] = {
        {OP_CONV_I4, OP_CONV_U4}, {OP_CONV_I8, OP_CONV_U8}, {OP_CONV_I, OP_CONV_U}, {OP_CONV_R8, OP_CONV_R8}};
    if (from == NUMBER_REAL && to != NUMBER_REAL) {
        emit_bounded_real(evaluation->code);
        from = NUMBER_INT;
    }
    if (from != to)
        emit(evaluation->code, PICK(evaluation->generator, conversions[to]));
}

/* Each of these returns what it leaves on the stack, which need not be the number that is wanted. */
typedef enum number operation(struct evaluation *evaluation, enum number wanted, unsigned depth);

static enum number load_place(struct evaluation *evaluation, UNUSED enum number wanted, UNUSED unsigned depth)
{
    struct place place = pick_place(evaluation, false);
    emit_place(evaluation, &place, pick_owner_of(evaluation, &place));
    return place.scalar->number;
}

/* What is on the stack must keep its value when the place that it came from gets another. */
static enum number load_and_overwrite(struct evaluation *evaluation, UNUSED enum number wanted, unsigned depth)
{
    struct place place = pick_place(evaluation, true);
    const struct form *owner = pick_owner_of(evaluation, &place);
    emit_place(evaluation, &place, owner);
    struct store store = begin_store(evaluation, &place, owner);
    emit_expression(evaluation, place.scalar->number, depth);
    end_store(evaluation, &store);
    return place.scalar->number;
}

static enum number unary(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    static const enum opcode narrowing[] = {OP_CONV_I1, OP_CONV_U1, OP_CONV_I2, OP_CONV_U2};
    emit_expression(evaluation, wanted, depth);
    uint32_t choice = pick(evaluation->generator, 4);
    if (choice >= 2 && wanted == NUMBER_REAL) {
        emit(evaluation->code, OP_CONV_R4);
        emit(evaluation->code, OP_CONV_R8);
    } else if (choice >= 2) {
        emit(evaluation->code, PICK(evaluation->generator, narrowing));
        return NUMBER_INT;
    } else {
        emit(evaluation->code, choice == 0 || wanted == NUMBER_REAL ? OP_NEG : OP_NOT);
    }
    return wanted;
}

static enum number binary(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    static const enum opcode integral[] = {OP_ADD, OP_SUB, OP_MUL, OP_AND, OP_OR, OP_XOR};
    static const enum opcode real[] = {OP_ADD, OP_SUB, OP_MUL, OP_DIV};
    struct generator *generator = evaluation->generator;
    emit_expression(evaluation, wanted, depth);
    emit_expression(evaluation, wanted == NUMBER_NATIVE && one_in(generator, 3) ? NUMBER_INT : wanted, depth);
    emit(evaluation->code, wanted == NUMBER_REAL ? PICK(generator, real) : PICK(generator, integral));
    return wanted;
}

static enum number integral(enum number wanted)
{
    return wanted == NUMBER_REAL ? NUMBER_INT : wanted;
}

/* Never by -1, where III.3.55 lets a remainder throw or not. */
static enum number divide(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    static const enum opcode opcodes[] = {OP_DIV, OP_REM, OP_DIV_UN, OP_REM_UN};
    static const int64_t divisors[] = {1, 2, -2, 7, INT32_MIN};
    struct generator *generator = evaluation->generator;
    emit_expression(evaluation, integral(wanted), depth);
    emit_number(evaluation->code, form_of_number(integral(wanted)),
                evaluation->precise && uses(generator, INIT_FAILURES, 8) ? 0 : PICK(generator, divisors));
    emit(evaluation->code, PICK(generator, opcodes));
    return integral(wanted);
}

static enum number shift(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    static const enum opcode opcodes[] = {OP_SHL, OP_SHR, OP_SHR_UN};
    enum number number = wanted == NUMBER_LONG ? NUMBER_LONG : NUMBER_INT;
    emit_expression(evaluation, number, depth);
    emit_int(evaluation->code, (int32_t)pick(evaluation->generator, number == NUMBER_LONG ? 64 : 32));
    emit(evaluation->code, PICK(evaluation->generator, opcodes));
    return number;
}

static enum number overflow(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    static const enum opcode opcodes[] = {OP_ADD_OVF, OP_SUB_OVF_UN, OP_MUL_OVF, OP_CONV_OVF_U1, OP_CONV_OVF_I4_UN};
    if (!evaluation->precise || !uses(evaluation->generator, INIT_FAILURES, 2))
        return binary(evaluation, wanted, depth);
    enum opcode opcode = PICK(evaluation->generator, opcodes);
    for (unsigned operand = 0; operand < il_opcodes[opcode].pops; operand++)
        emit_expression(evaluation, integral(wanted), depth);
    emit(evaluation->code, opcode);
    return il_opcodes[opcode].pops == 1 ? NUMBER_INT : integral(wanted);
}

static void emit_comparands(struct evaluation *evaluation, unsigned depth)
{
    enum number number = uses(evaluation->generator, INIT_REALS, 2) ? NUMBER_REAL : pick_number(evaluation);
    emit_expression(evaluation, number, depth);
    if (one_in(evaluation->generator, 3))
        emit(evaluation->code, OP_DUP);
    else
        emit_expression(evaluation, number, depth);
}

static enum number compare(struct evaluation *evaluation, UNUSED enum number wanted, unsigned depth)
{
    static const enum opcode opcodes[] = {OP_CEQ, OP_CEQ, OP_CGT, OP_CGT_UN, OP_CLT, OP_CLT_UN};
    emit_comparands(evaluation, depth);
    emit(evaluation->code, PICK(evaluation->generator, opcodes));
    return NUMBER_INT;
}

static enum number branch(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    static const enum opcode opcodes[] = {OP_BEQ,    OP_BNE_UN, OP_BGE,    OP_BGE_UN, OP_BGT,
                                          OP_BGT_UN, OP_BLE,    OP_BLE_UN, OP_BLT,    OP_BLT_UN};
    if (!uses(evaluation->generator, INIT_BRANCHES, 1))
        return compare(evaluation, wanted, depth);
    struct code *code = evaluation->code;
    struct label taken = code_label(code), done = code_label(code);
    emit_comparands(evaluation, depth);
    emit_branch(code, PICK(evaluation->generator, opcodes), taken);
    emit_constant(evaluation, wanted);
    emit_branch(code, OP_BR, done);
    code_place(code, taken);
    emit_expression(evaluation, wanted, depth);
    code_place(code, done);
    return wanted;
}

static enum number choose_case(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    enum { CASES = 2 };
    if (!uses(evaluation->generator, INIT_SWITCHES, 1))
        return unary(evaluation, wanted, depth);
    struct code *code = evaluation->code;
    struct label cases[CASES] = {code_label(code), code_label(code)}, done = code_label(code);
    if (one_in(evaluation->generator, 2))
        emit_expression(evaluation, NUMBER_INT, depth);
    else
        emit_int(code, (int32_t)pick(evaluation->generator, CASES + 2));
    emit_switch(code, cases, CASES);
    for (uint32_t index = 0; index < CASES; index++) {
        emit_constant(evaluation, wanted);
        emit_branch(code, OP_BR, done);
        code_place(code, cases[index]);
    }
    emit_constant(evaluation, wanted);
    code_place(code, done);
    return wanted;
}

/* III.1.6: passing and returning cut a number down to the declared type. */
static enum number call(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    struct generator *generator = evaluation->generator;
    if (!uses(generator, INIT_CALLS, 1))
        return shift(evaluation, wanted, depth);
    const struct scalar *scalar = pick_scalar(generator);
    const struct form *type = form_builtin(scalar->element == ELEMENT_R4 ? ELEMENT_R8 : scalar->element);
    const struct form *full = form_of_number(scalar->number);
    bool cuts_result = one_in(generator, 2);
    struct code *helper =
        begin_helper(generator, "Negate", 0,
                     form_static(evaluation->module, cuts_result ? type : full, FORMS(cuts_result ? full : type)));
    emit_argument(helper, 0);
    emit(helper, OP_NEG);
    if (one_in(generator, 2)) {
        emit_operand(helper, OP_STARG_S, 0);
        emit_argument(helper, 0);
    }
    code_return(helper);
    emit_expression(evaluation, scalar->number, depth);
    emit_token(evaluation->code, OP_CALL, helper->method->id);
    return scalar->number;
}

static void emit_new_cell(struct evaluation *evaluation)
{
    const struct form *class = cell_form(evaluation, one_in(evaluation->generator, 2));
    emit_token(evaluation->code, OP_NEWOBJ, default_constructor_of(evaluation->module, class));
}

static enum number call_virtual(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    if (!uses(evaluation->generator, INIT_VIRTUAL_CALLS, 2))
        return load_place(evaluation, wanted, depth);
    struct module *module = evaluation->module;
    emit_new_cell(evaluation);
    emit_token(evaluation->code, one_in(evaluation->generator, 3) ? OP_CALL : OP_CALLVIRT,
               method_named(module, cell_form(evaluation, false), "Which", form_method(module, FORM_INT, NO_FORMS)));
    return NUMBER_INT;
}

static enum number cast(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    struct generator *generator = evaluation->generator;
    struct code *code = evaluation->code;
    if (!uses(generator, INIT_CASTS, 2))
        return load_place(evaluation, wanted, depth);
    const struct form *element = form_builtin(pick_scalar(generator)->element);
    const struct form *target = form_builtin(pick_scalar(generator)->element);
    uint32_t choice = pick(generator, 3);
    if (choice == 0) {
        emit_new_cell(evaluation);
        target = cell_form(evaluation, one_in(generator, 2));
    } else if (choice == 1) {
        emit_default(code, element);
        emit_type(code, OP_BOX, element);
    } else {
        emit_int(code, 1);
        emit_type(code, OP_NEWARR, element);
        target = form_around(evaluation->module, ELEMENT_VECTOR, target);
    }
    emit_type(code, evaluation->precise && uses(generator, INIT_FAILURES, 3) ? OP_CASTCLASS : OP_ISINST, target);
    emit(code, OP_LDNULL);
    emit(code, one_in(generator, 2) ? OP_CEQ : OP_CGT_UN);
    return NUMBER_INT;
}

/* In a generic owner it differs by instantiation. */
static enum number measure(struct evaluation *evaluation, enum number wanted, unsigned depth)
{
    struct form_list variables = form_self(evaluation->module, evaluation->owner)->parts;
    if (variables.count == 0)
        return load_place(evaluation, wanted, depth);
    emit_type(evaluation->code, OP_SIZEOF, variables.items[0]);
    return NUMBER_INT;
}

void emit_expression(struct evaluation *evaluation, enum number number, unsigned depth)
{
    static operation *const leaves[] = {load_place, load_place, call_virtual, cast, measure};
    static operation *const operations[] = {binary,   binary,  unary,  load_and_overwrite, divide, shift,
                                            overflow, compare, branch, choose_case,        call};
    struct generator *generator = evaluation->generator;
    /* A place that is read is often still zero, so most leaves are constants. */
    uint32_t choice = depth == 0 ? one_in(generator, 3) : pick(generator, 12);
    if (choice == 0) {
        emit_constant(evaluation, number);
        return;
    }
    enum number inner = one_in(generator, 4) ? pick_number(evaluation) : number;
    operation *chosen = choice == 1 ? PICK(generator, leaves) : PICK(generator, operations);
    emit_conversion(evaluation, chosen(evaluation, inner, depth - 1), number);
}
