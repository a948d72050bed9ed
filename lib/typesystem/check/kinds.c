#include "lib/typesystem/check/kinds.h"

enum {
    I4 = STACK_INT32,
    I8 = STACK_INT64,
    NATIVE = STACK_NATIVE,
    FLOAT = STACK_FLOAT,
    OBJECT = STACK_OBJECT,
    BYREF = STACK_BYREF,
    INDEX = STACK_INDEX,
    NUMBER = STACK_NUMBER,
    ADDRESS = STACK_ADDRESS,
    /* Table III.8: converting a reference to a wide integer stops the collector from tracking it. */
    WIDENS = NUMBER | BYREF | OBJECT,
    TRUTH = STACK_INTEGER | BYREF | OBJECT,
};

// clang-format off
const struct effect fixed_effects[OPCODE_LIMIT] = {
    [OP_LDNULL] = {{0}, OBJECT},
    [OP_LDC_I4_M1 ... OP_LDC_I4] = {{0}, I4}, [OP_LDC_I8] = {{0}, I8}, [OP_LDC_R4 ... OP_LDC_R8] = {{0}, FLOAT},
    [OP_POP] = {{STACK_ANY}, 0},
    [OP_BRFALSE_S ... OP_BRTRUE_S] = {{TRUTH}, 0}, [OP_BRFALSE ... OP_BRTRUE] = {{TRUTH}, 0},
    [OP_SWITCH] = {{INDEX}, 0}, [OP_THROW] = {{OBJECT}, 0}, [OP_ENDFILTER] = {{I4}, 0},

    [OP_LDIND_I1 ... OP_LDIND_U4] = {{ADDRESS}, I4}, [OP_LDIND_I8] = {{ADDRESS}, I8}, [OP_LDIND_I] = {{ADDRESS}, NATIVE},
    [OP_LDIND_R4 ... OP_LDIND_R8] = {{ADDRESS}, FLOAT}, [OP_LDIND_REF] = {{ADDRESS}, OBJECT},
    [OP_STIND_I1 ... OP_STIND_I4] = {{ADDRESS, INDEX}, 0}, [OP_STIND_I8] = {{ADDRESS, I8}, 0},
    [OP_STIND_I] = {{ADDRESS, INDEX | BYREF}, 0}, [OP_STIND_R4 ... OP_STIND_R8] = {{ADDRESS, FLOAT}, 0},
    [OP_STIND_REF] = {{ADDRESS, OBJECT}, 0},
    [OP_CPOBJ] = {{ADDRESS, ADDRESS}, 0}, [OP_INITOBJ] = {{ADDRESS}, 0}, [OP_LOCALLOC] = {{INDEX}, NATIVE},
    [OP_CPBLK] = {{ADDRESS, ADDRESS, INDEX}, 0}, [OP_INITBLK] = {{ADDRESS, INDEX, INDEX}, 0},

    [OP_CONV_I1 ... OP_CONV_I4] = {{NUMBER}, I4}, [OP_CONV_U4] = {{NUMBER}, I4},
    [OP_CONV_U2 ... OP_CONV_U1] = {{NUMBER}, I4}, [OP_CONV_OVF_I1 ... OP_CONV_OVF_U4] = {{NUMBER}, I4},
    [OP_CONV_OVF_I1_UN ... OP_CONV_OVF_I4_UN] = {{NUMBER}, I4}, [OP_CONV_OVF_U1_UN ... OP_CONV_OVF_U4_UN] = {{NUMBER}, I4},
    [OP_CONV_I8] = {{WIDENS}, I8}, [OP_CONV_U8] = {{WIDENS}, I8}, [OP_CONV_OVF_I8 ... OP_CONV_OVF_U8] = {{WIDENS}, I8},
    [OP_CONV_OVF_I8_UN] = {{WIDENS}, I8}, [OP_CONV_OVF_U8_UN] = {{WIDENS}, I8},
    [OP_CONV_I ... OP_CONV_OVF_U] = {{WIDENS}, NATIVE}, [OP_CONV_U] = {{WIDENS}, NATIVE},
    [OP_CONV_OVF_I_UN ... OP_CONV_OVF_U_UN] = {{WIDENS}, NATIVE},
    [OP_CONV_R4 ... OP_CONV_R8] = {{NUMBER}, FLOAT}, [OP_CONV_R_UN] = {{NUMBER}, FLOAT}, [OP_CKFINITE] = {{FLOAT}, FLOAT},

    [OP_CASTCLASS ... OP_ISINST] = {{OBJECT}, OBJECT}, [OP_UNBOX] = {{OBJECT}, BYREF}, [OP_SIZEOF] = {{0}, I4},
    [OP_LDFTN] = {{0}, NATIVE}, [OP_LDVIRTFTN] = {{OBJECT}, NATIVE},
};
// clang-format on

unsigned element_kinds(enum opcode opcode)
{
    switch (opcode) {
    case OP_LDELEM_I1 ... OP_LDELEM_U4:
    case OP_STELEM_I1 ... OP_STELEM_I4:
        return I4;
    case OP_LDELEM_I8:
    case OP_STELEM_I8:
        return I8;
    case OP_LDELEM_I:
    case OP_STELEM_I:
        return NATIVE;
    case OP_LDELEM_R4 ... OP_LDELEM_R8:
    case OP_STELEM_R4 ... OP_STELEM_R8:
        return FLOAT;
    case OP_LDELEM_REF:
    case OP_STELEM_REF:
        return OBJECT;
    default:
        return STACK_ANY;
    }
}

enum family {
    FAMILY_NONE,
    FAMILY_ADD,
    FAMILY_SUBTRACT,
    FAMILY_ARITHMETIC,
    FAMILY_INTEGER,
    FAMILY_CHECKED_ADD,
    FAMILY_CHECKED_SUBTRACT,
    FAMILY_SHIFT,
    FAMILY_ORDER,
    FAMILY_EQUALITY, /* with cgt.un, which tells an object from null */
};

// clang-format off
static const uint8_t families[OPCODE_LIMIT] = {
    [OP_ADD] = FAMILY_ADD, [OP_SUB] = FAMILY_SUBTRACT,
    [OP_MUL ... OP_DIV] = FAMILY_ARITHMETIC, [OP_REM] = FAMILY_ARITHMETIC,
    [OP_DIV_UN] = FAMILY_INTEGER, [OP_REM_UN ... OP_XOR] = FAMILY_INTEGER,
    [OP_ADD_OVF] = FAMILY_INTEGER, [OP_MUL_OVF ... OP_SUB_OVF] = FAMILY_INTEGER,
    [OP_ADD_OVF_UN] = FAMILY_CHECKED_ADD, [OP_SUB_OVF_UN] = FAMILY_CHECKED_SUBTRACT,
    [OP_SHL ... OP_SHR_UN] = FAMILY_SHIFT,
    [OP_BGE_S ... OP_BLT_S] = FAMILY_ORDER, [OP_BGE_UN_S ... OP_BLT_UN_S] = FAMILY_ORDER,
    [OP_BGE ... OP_BLT] = FAMILY_ORDER, [OP_BGE_UN ... OP_BLT_UN] = FAMILY_ORDER,
    [OP_CGT] = FAMILY_ORDER, [OP_CLT ... OP_CLT_UN] = FAMILY_ORDER, [OP_CGT_UN] = FAMILY_EQUALITY,
    [OP_BEQ_S] = FAMILY_EQUALITY, [OP_BNE_UN_S] = FAMILY_EQUALITY, [OP_BEQ] = FAMILY_EQUALITY,
    [OP_BNE_UN] = FAMILY_EQUALITY, [OP_CEQ] = FAMILY_EQUALITY,
};
// clang-format on

bool kinds_are_paired(enum opcode opcode)
{
    return families[opcode] != FAMILY_NONE;
}

static bool either_way(unsigned left, unsigned right, unsigned one, unsigned other)
{
    return ((left & one) && (right & other)) || ((left & other) && (right & one));
}

unsigned kinds_combine(enum opcode opcode, unsigned left, unsigned right)
{
    enum family family = families[opcode];
    unsigned both = left & right;
    unsigned integers = (both & STACK_INTEGER) | (either_way(left, right, I4, NATIVE) ? NATIVE : 0);
    unsigned numbers = integers | (both & FLOAT);
    unsigned sum = either_way(left, right, BYREF, INDEX) ? BYREF : 0;
    /* Mono's C# compiler subtracts and orders a pinned byref and a pointer, and the runtimes let it. */
    unsigned difference =
        ((left & BYREF) && (right & INDEX) ? BYREF : 0) | ((left & ADDRESS) && (right & BYREF) ? NATIVE : 0);
    switch (family) {
    case FAMILY_ADD:
        return numbers | sum;
    case FAMILY_SUBTRACT:
        return numbers | difference;
    case FAMILY_ARITHMETIC:
        return numbers;
    case FAMILY_INTEGER:
        return integers;
    case FAMILY_CHECKED_ADD:
        return integers | sum;
    case FAMILY_CHECKED_SUBTRACT:
        return integers | difference;
    case FAMILY_SHIFT:
        return right & INDEX ? left & STACK_INTEGER : 0;
    default:
        return numbers || either_way(left, right, BYREF, ADDRESS) || (family == FAMILY_EQUALITY && (both & OBJECT)) ? I4
                                                                                                                    : 0;
    }
}

/* The kinds that two values can have in common: two value types must be the same type. */
static unsigned common_kinds(struct value left, struct value right)
{
    bool differ = left.identity != right.identity && left.identity != 0 && right.identity != 0;
    return left.kinds & right.kinds & (differ ? ~(unsigned)STACK_STRUCT : ~0U);
}

bool value_fits(struct value value, struct value wanted)
{
    return common_kinds(value, wanted) != 0 || either_way(value.kinds, wanted.kinds, NATIVE, I4 | BYREF);
}

struct value value_merge(struct value known, struct value arriving)
{
    if (common_kinds(known, arriving) != 0)
        return (struct value){known.kinds, known.identity, known.unfit & arriving.unfit};
    /* The runtime widens here, and compilers count on it. */
    if (either_way(known.kinds, arriving.kinds, NATIVE, BYREF))
        return (struct value){BYREF, 0, 0};
    return (struct value){either_way(known.kinds, arriving.kinds, NATIVE, I4) ? NATIVE : 0, 0, 0};
}
