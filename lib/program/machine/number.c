/* Constants and arithmetic (III.3). */
#include "lib/program/machine/machine.h"

#include <math.h>

static void load_constant(struct machine *machine, const struct step *step)
{
    machine_push(machine, machine_narrow(step->number, step->type->element, DOUBT_NONE));
}

static void load_real(struct machine *machine, const struct step *step)
{
    union {
        int64_t bits;
        float single;
        double real;
    } number = {step->number};
    machine_push(machine, step->opcode == OP_LDC_R4 ? (struct value){.kind = VALUE_SINGLE, .real = number.single}
                                                    : (struct value){.kind = VALUE_DOUBLE, .real = number.real});
}

static struct value integer_of(enum value_kind kind, uint64_t bits, enum doubt doubt)
{
    return (struct value){.kind = kind, .doubt = doubt, .integer = kind == VALUE_INT32 ? (int32_t)bits : (int64_t)bits};
}

static enum doubt either_doubt(struct value left, struct value right)
{
    return left.doubt > right.doubt ? left.doubt : right.doubt;
}

static struct value compute_real(struct machine *machine, enum opcode opcode, struct value left, struct value right)
{
    machine_require(machine, opcode >= OP_ADD && opcode <= OP_REM && opcode != OP_DIV_UN, "an operand is no integer");
    double real = opcode == OP_ADD   ? left.real + right.real
                  : opcode == OP_SUB ? left.real - right.real
                  : opcode == OP_MUL ? left.real * right.real
                  : opcode == OP_DIV ? left.real / right.real
                                     : fmod(left.real, right.real);
    bool single = left.kind == VALUE_SINGLE && right.kind == VALUE_SINGLE;
    return (struct value){.kind = single ? VALUE_SINGLE : VALUE_DOUBLE,
                          .doubt = either_doubt(left, right),
                          .real = single ? (float)real : real};
}

static struct value compute_pointer(struct machine *machine, enum opcode opcode, struct value left, struct value right)
{
    if (opcode == OP_ADD)
        return value_is_pointer(left) ? machine_pointer_add(machine, left, right)
                                      : machine_pointer_add(machine, right, left);
    machine_require(machine, opcode == OP_SUB && value_is_pointer(left), machine_doubts[DOUBT_ADDRESS]);
    if (value_is_pointer(right))
        return machine_pointer_difference(machine, left.pointer, right.pointer);
    right.integer = (int64_t) - (uint64_t)right.integer;
    return machine_pointer_add(machine, left, right);
}

static uint64_t compute_bits(enum opcode opcode, uint64_t left, uint64_t right)
{
    switch (opcode) {
    case OP_ADD:
        return left + right;
    case OP_SUB:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    default:
        return left ^ right;
    }
}

static void compute(struct machine *machine, const struct step *step)
{
    struct value right = machine_pop(machine), left = machine_pop(machine);
    if (value_is_real(left) && value_is_real(right))
        machine_push(machine, compute_real(machine, step->opcode, left, right));
    else if (value_is_pointer(left) || value_is_pointer(right))
        machine_push(machine, compute_pointer(machine, step->opcode, left, right));
    else
        machine_push(machine, integer_of(machine_common_kind(machine, left, right),
                                         compute_bits(step->opcode, (uint64_t)left.integer, (uint64_t)right.integer),
                                         either_doubt(left, right)));
}

static __int128 widen(struct machine *machine, struct value value, enum value_kind kind, bool is_unsigned)
{
    machine_require(machine, value.doubt == DOUBT_NONE, machine_doubts[value.doubt]);
    if (!is_unsigned)
        return value.integer;
    machine_require(machine, value.kind == kind || value.integer >= 0,
                    "a negative int32 is widened for unsigned arithmetic");
    return kind == VALUE_INT32 ? (uint32_t)value.integer : (uint64_t)value.integer;
}

/* For a remainder this is the quotient, which overflows in the same cases. */
static __int128 compute_exactly(struct machine *machine, enum opcode opcode, __int128 left, __int128 right)
{
    switch (opcode) {
    case OP_ADD_OVF:
    case OP_ADD_OVF_UN:
        return left + right;
    case OP_SUB_OVF:
    case OP_SUB_OVF_UN:
        return left - right;
    case OP_MUL_OVF:
    case OP_MUL_OVF_UN:
        return (__int128)((unsigned __int128)left * (unsigned __int128)right);
    default:
        if (right == 0)
            machine_raise(machine, "System.DivideByZeroException");
        return left / right;
    }
}

/* Whatever can throw. `number` says whether it is unsigned. */
static void compute_checked(struct machine *machine, const struct step *step)
{
    struct value second = machine_pop(machine), first = machine_pop(machine);
    if (value_is_real(first) && value_is_real(second)) {
        machine_push(machine, compute_real(machine, step->opcode, first, second));
        return;
    }
    enum value_kind kind = machine_common_kind(machine, first, second);
    __int128 left = widen(machine, first, kind, step->number), right = widen(machine, second, kind, step->number);
    __int128 exact = compute_exactly(machine, step->opcode, left, right);
    struct value result = integer_of(kind, (uint64_t)exact, DOUBT_NONE);
    if (widen(machine, result, kind, step->number) != exact)
        machine_raise(machine, "System.OverflowException");
    bool remainder = step->opcode == OP_REM || step->opcode == OP_REM_UN;
    machine_push(machine, remainder ? integer_of(kind, (uint64_t)(left - exact * right), DOUBT_NONE) : result);
}

static void shift(struct machine *machine, const struct step *step)
{
    int64_t count = machine_index(machine, machine_pop(machine));
    struct value value = machine_pop(machine);
    enum value_kind kind = machine_common_kind(machine, value, value);
    int64_t width = kind == VALUE_INT32 ? 32 : 64;
    enum doubt doubt = count < 0 || count >= width ? DOUBT_RANGE : value.doubt;
    count &= width - 1;
    uint64_t bits = kind == VALUE_INT32 ? (uint32_t)value.integer : (uint64_t)value.integer;
    bits = step->opcode == OP_SHL   ? bits << count
           : step->opcode == OP_SHR ? (uint64_t)(value.integer >> count)
                                    : bits >> count;
    machine_push(machine, integer_of(kind, bits, doubt));
}

static void invert(struct machine *machine, const struct step *step)
{
    struct value value = machine_pop(machine);
    if (value_is_real(value) && step->opcode == OP_NEG)
        value.real = -value.real;
    else
        value = integer_of(machine_common_kind(machine, value, value),
                           ~(uint64_t)value.integer + (step->opcode == OP_NEG), value.doubt);
    machine_push(machine, value);
}

static void check_finite(struct machine *machine, UNUSED const struct step *step)
{
    struct value value = machine_pop(machine);
    machine_require(machine, value_is_real(value), "an operand is no number");
    machine_require(machine, value.doubt == DOUBT_NONE, machine_doubts[value.doubt]);
    if (!isfinite(value.real))
        machine_raise(machine, "System.OverflowException");
    machine_push(machine, value);
}

static void compare(struct machine *machine, const struct step *step)
{
    struct value right = machine_pop(machine), left = machine_pop(machine);
    machine_push(machine, machine_compare(machine, left, right, (int)step->number));
}

static void convert(struct machine *machine, const struct step *step)
{
    machine_push(machine, machine_convert(machine, machine_pop(machine), step->type->element, (int)step->number));
}

#define CONVERSIONS(name, element)                                                                                     \
    [OP_CONV_##name] = {.run = convert, element},                                                                      \
    [OP_CONV_OVF_##name] = {.run = convert, element, CONVERSION_CHECKED},                                              \
    [OP_CONV_OVF_##name##_UN] = {.run = convert, element, CONVERSION_CHECKED | CONVERSION_UNSIGNED}

operation_table machine_number_operations = {
    [OP_LDC_I4_M1] = {.run = load_constant, ELEMENT_I4, -1},
    [OP_LDC_I4_0] = {.run = load_constant, ELEMENT_I4, 0},
    [OP_LDC_I4_1] = {.run = load_constant, ELEMENT_I4, 1},
    [OP_LDC_I4_2] = {.run = load_constant, ELEMENT_I4, 2},
    [OP_LDC_I4_3] = {.run = load_constant, ELEMENT_I4, 3},
    [OP_LDC_I4_4] = {.run = load_constant, ELEMENT_I4, 4},
    [OP_LDC_I4_5] = {.run = load_constant, ELEMENT_I4, 5},
    [OP_LDC_I4_6] = {.run = load_constant, ELEMENT_I4, 6},
    [OP_LDC_I4_7] = {.run = load_constant, ELEMENT_I4, 7},
    [OP_LDC_I4_8] = {.run = load_constant, ELEMENT_I4, 8},
    [OP_LDC_I4_S] = {.run = load_constant, ELEMENT_I1},
    [OP_LDC_I4] = {.run = load_constant, ELEMENT_I4},
    [OP_LDC_I8] = {.run = load_constant, ELEMENT_I8},
    [OP_LDC_R4] = {.run = load_real},
    [OP_LDC_R8] = {.run = load_real},
    [OP_ADD] = {.run = compute},
    [OP_SUB] = {.run = compute},
    [OP_MUL] = {.run = compute},
    [OP_AND] = {.run = compute},
    [OP_OR] = {.run = compute},
    [OP_XOR] = {.run = compute},
    [OP_DIV] = {.run = compute_checked},
    [OP_DIV_UN] = {.run = compute_checked, .number = true},
    [OP_REM] = {.run = compute_checked},
    [OP_REM_UN] = {.run = compute_checked, .number = true},
    [OP_ADD_OVF] = {.run = compute_checked},
    [OP_ADD_OVF_UN] = {.run = compute_checked, .number = true},
    [OP_SUB_OVF] = {.run = compute_checked},
    [OP_SUB_OVF_UN] = {.run = compute_checked, .number = true},
    [OP_MUL_OVF] = {.run = compute_checked},
    [OP_MUL_OVF_UN] = {.run = compute_checked, .number = true},
    [OP_SHL] = {.run = shift},
    [OP_SHR] = {.run = shift},
    [OP_SHR_UN] = {.run = shift},
    [OP_NEG] = {.run = invert},
    [OP_NOT] = {.run = invert},
    [OP_CKFINITE] = {.run = check_finite},
    [OP_CEQ] = {.run = compare, .number = RELATION_EQUAL},
    [OP_CGT] = {.run = compare, .number = RELATION_GREATER},
    [OP_CLT] = {.run = compare, .number = RELATION_LESS},
    [OP_CGT_UN] = {.run = compare, .number = RELATION_GREATER | RELATION_UNSIGNED},
    [OP_CLT_UN] = {.run = compare, .number = RELATION_LESS | RELATION_UNSIGNED},
    [OP_CONV_R4] = {.run = convert, ELEMENT_R4},
    [OP_CONV_R8] = {.run = convert, ELEMENT_R8},
    [OP_CONV_R_UN] = {.run = convert, ELEMENT_R8, CONVERSION_UNSIGNED},
    CONVERSIONS(I1, ELEMENT_I1),
    CONVERSIONS(U1, ELEMENT_U1),
    CONVERSIONS(I2, ELEMENT_I2),
    CONVERSIONS(U2, ELEMENT_U2),
    CONVERSIONS(I4, ELEMENT_I4),
    CONVERSIONS(U4, ELEMENT_U4),
    CONVERSIONS(I8, ELEMENT_I8),
    CONVERSIONS(U8, ELEMENT_U8),
    CONVERSIONS(I, ELEMENT_NATIVE_INT),
    CONVERSIONS(U, ELEMENT_NATIVE_UINT),
};
