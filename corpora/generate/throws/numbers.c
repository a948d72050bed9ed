/* Operations that check a number: arithmetic, conversions, indexes and sizes. */
#include "corpora/generate/throws/throws.h"

#include <math.h>

void emit_integer(struct site *site, const struct form *type, int64_t value)
{
    emit_number(site->code, type == FORM_INT ? FORM_INT : FORM_LONG, value);
    if (type == FORM_NATIVE_INT)
        emit(site->code, OP_CONV_I);
    emit_veil(site, type);
    if (type == FORM_INT)
        emit_interlude(site);
}

void emit_stored_value(struct site *site, const struct form *type)
{
    if (type == FORM_INT)
        emit_integer(site, type, 1);
    else
        emit_default(site->code, type);
}

static const struct form *pick_width(struct generator *generator)
{
    const struct form *widths[] = {FORM_INT, FORM_LONG, FORM_INT, FORM_LONG, FORM_NATIVE_INT};
    return PICK(generator, widths);
}

/* At or next to a power of two where some type ends, of either sign. */
static int64_t pick_edge(struct generator *generator, const struct form *type)
{
    static const uint32_t powers[] = {0, 0, 0, 1, 7, 8, 15, 16, 31, 31, 32, 63, 63};
    uint64_t value = ((uint64_t)1 << PICK(generator, powers)) - pick(generator, 2);
    if (one_in(generator, 2))
        value = -value;
    return type == FORM_INT ? (int32_t)value : (int64_t)value;
}

/* The smallest number over -1 throws some ArithmeticException (III.3.31), and its remainder may (III.3.55). */
const struct form *write_arithmetic(struct site *site)
{
    static const enum opcode opcodes[] = {OP_DIV,        OP_REM,     OP_DIV_UN,     OP_REM_UN,  OP_ADD_OVF,
                                          OP_ADD_OVF_UN, OP_SUB_OVF, OP_SUB_OVF_UN, OP_MUL_OVF, OP_MUL_OVF_UN};
    const struct form *type = pick_width(site->generator);
    enum opcode opcode = PICK(site->generator, opcodes);
    int64_t left = pick_edge(site->generator, type), right = pick_edge(site->generator, type);
    int64_t smallest = type == FORM_INT ? INT32_MIN : INT64_MIN;
    if (opcode == OP_DIV && site->is_caught && one_in(site->generator, 2)) {
        left = smallest;
        right = -1;
    } else if (left == smallest && right == -1 && (opcode == OP_DIV || opcode == OP_REM)) {
        right = 0;
    }
    emit_integer(site, type, left);
    emit_integer(site, type, right);
    emit(site->code, opcode);
    site->exception = "ArithmeticException";
    return type;
}

static void emit_real_edge(struct site *site)
{
    static const double offsets[] = {0, 0.5, -0.5, 1, -1, INFINITY, -INFINITY, NAN};
    const struct form *type = form_builtin(one_in(site->generator, 3) ? ELEMENT_R4 : ELEMENT_R8);
    double edge = (double)pick_edge(site->generator, FORM_LONG);
    emit_real(site->code, type, edge + PICK(site->generator, offsets));
    emit_veil(site, type);
}

const struct form *write_conversion(struct site *site)
{
    static const struct {
        enum opcode from_signed, from_unsigned;
        enum element result;
    } conversions[] = {
        {OP_CONV_OVF_I4, OP_CONV_OVF_I4_UN, ELEMENT_I4},       {OP_CONV_OVF_U4, OP_CONV_OVF_U4_UN, ELEMENT_I4},
        {OP_CONV_OVF_I1, OP_CONV_OVF_I1_UN, ELEMENT_I4},       {OP_CONV_OVF_U1, OP_CONV_OVF_U1_UN, ELEMENT_I4},
        {OP_CONV_OVF_I2, OP_CONV_OVF_I2_UN, ELEMENT_I4},       {OP_CONV_OVF_U2, OP_CONV_OVF_U2_UN, ELEMENT_I4},
        {OP_CONV_OVF_I8, OP_CONV_OVF_I8_UN, ELEMENT_I8},       {OP_CONV_OVF_U8, OP_CONV_OVF_U8_UN, ELEMENT_I8},
        {OP_CONV_OVF_I, OP_CONV_OVF_I_UN, ELEMENT_NATIVE_INT}, {OP_CONV_OVF_U, OP_CONV_OVF_U_UN, ELEMENT_NATIVE_INT},
    };
    struct generator *generator = site->generator;
    site->exception = "ArithmeticException";
    if (one_in(generator, 3)) {
        emit_real_edge(site);
        /* III.3.24 too names only ArithmeticException. */
        if (site->is_caught && one_in(generator, 2)) {
            emit(site->code, OP_CKFINITE);
            return form_builtin(ELEMENT_R8);
        }
    } else {
        const struct form *type = pick_width(generator);
        emit_integer(site, type, pick_edge(generator, type));
    }
    uint32_t choice = pick(generator, COUNT_OF(conversions));
    emit(site->code, one_in(generator, 2) ? conversions[choice].from_unsigned : conversions[choice].from_signed);
    return form_builtin(conversions[choice].result);
}

/* Some come from an operation whose range a compiler may work out. */
static void emit_index(struct site *site, int32_t length, bool may_be_native)
{
    static const enum opcode narrowings[] = {OP_REM, OP_REM_UN, OP_AND, OP_SHR, OP_SHR_UN, OP_SUB, OP_OR};
    struct generator *generator = site->generator;
    const int32_t indexes[] = {0, length, length - 1, -1, length + 1, INT32_MIN, INT32_MAX, -length};
    int64_t index = PICK(generator, indexes);
    if (may_be_native && one_in(generator, 5)) {
        emit_integer(site, FORM_NATIVE_INT, index + ((int64_t)pick(generator, 2) << 32));
        return;
    }
    emit_integer(site, FORM_INT, index);
    if (one_in(generator, 3)) {
        enum opcode opcode = PICK(generator, narrowings);
        emit_int(site->code, opcode == OP_SHR || opcode == OP_SHR_UN
                                 ? 30
                                 : (int32_t)size_max((size_t)length + pick(generator, 2), 1));
        emit(site->code, opcode);
    }
}

static const struct form *pick_named_array(struct site *site, const struct form **closed)
{
    const struct form *element = pick_tried_type(site->program);
    *closed = pick_array(site->program, element);
    return form_array_like(site->module, *closed, site_name(site, element));
}

const struct form *emit_element_access(struct site *site, const struct form *array)
{
    static const enum opcode opcodes[] = {OP_LDELEM, OP_STELEM, OP_LDELEMA};
    const struct form *element = array->parts.items[0];
    enum opcode opcode = PICK(site->generator, opcodes);
    if (opcode == OP_STELEM)
        emit_stored_value(site, element);
    emit_element(site->code, opcode, array);
    return opcode == OP_LDELEM   ? element
           : opcode == OP_STELEM ? FORM_VOID
                                 : form_around(site->module, ELEMENT_BYREF, element);
}

const struct form *write_bounds(struct site *site)
{
    static const int32_t lengths[] = {1, 0, 2, 3, 4};
    const struct form *closed, *array = pick_named_array(site, &closed);
    int32_t length = PICK(site->generator, lengths);
    uint32_t rank = form_rank(array), tried = pick(site->generator, rank);
    for (uint32_t dimension = 0; dimension < rank; dimension++)
        emit_integer(site, FORM_INT, dimension == tried ? length : 2);
    emit_new_array(site->code, array);
    if (form_equal(array, closed))
        emit_veil(site, array);
    emit_ints(site->code, 0, tried);
    emit_index(site, length, array->element == ELEMENT_VECTOR);
    emit_ints(site->code, 0, rank - tried - 1);
    site->exception = "IndexOutOfRangeException";
    return emit_element_access(site, array);
}

/* A size that is merely too large is left out: it may throw either of two exceptions, or succeed. */
const struct form *write_size(struct site *site)
{
    static const int32_t sizes[] = {-1, 0, 2, INT32_MIN, -2};
    const struct form *closed, *array = pick_named_array(site, &closed);
    bool is_vector = array->element == ELEMENT_VECTOR;
    for (uint32_t dimension = 0; dimension < form_rank(array); dimension++) {
        const struct form *type = is_vector && one_in(site->generator, 3) ? FORM_NATIVE_INT : FORM_INT;
        emit_integer(site, type, PICK(site->generator, sizes));
    }
    emit_new_array(site->code, array);
    site->exception = "OverflowException";
    if (!is_vector || one_in(site->generator, 2))
        return array;
    emit(site->code, OP_LDLEN);
    return FORM_NATIVE_INT;
}
