/* Which operands go together, and how they compare (III.1.5). */
#include "lib/program/machine/machine.h"

#include <math.h>

enum value_kind machine_common_kind(struct machine *machine, struct value left, struct value right)
{
    machine_require(machine,
                    value_is_integer(left) && value_is_integer(right) &&
                        (left.kind == VALUE_INT64) == (right.kind == VALUE_INT64),
                    "two operands do not go together");
    return left.kind > right.kind ? left.kind : right.kind;
}

#define ORDER(left, right) ((left) < (right) ? RELATION_LESS : (left) > (right) ? RELATION_GREATER : RELATION_EQUAL)

static bool is_null(struct value value)
{
    return value.doubt == DOUBT_NONE && value.integer == 0;
}

static bool asks_for_order(int relations)
{
    return !(relations & RELATION_LESS) != !(relations & RELATION_GREATER);
}

/* Null is below every address. Two pointers to one method need not be equal. */
static int order_addresses(struct machine *machine, struct value left, struct value right, int relations)
{
    machine_require(machine,
                    (left.kind == VALUE_OBJECT) == (right.kind == VALUE_OBJECT) && left.kind != VALUE_STRUCT &&
                        right.kind != VALUE_STRUCT && !value_is_real(left) && !value_is_real(right),
                    "two operands do not go together");
    if ((is_null(left) || is_null(right)) && left.doubt == right.doubt &&
        (relations & RELATION_UNSIGNED || !asks_for_order(relations)))
        return ORDER(!is_null(left), !is_null(right));
    if (value_is_pointer(left) && value_is_pointer(right) && !is_null(left) && !is_null(right) &&
        left.pointer->block == right.pointer->block) {
        struct value difference = machine_pointer_difference(machine, left.pointer, right.pointer);
        machine_require(machine, difference.doubt == DOUBT_NONE || !asks_for_order(relations),
                        machine_doubts[difference.doubt]);
        return ORDER(difference.integer, 0);
    }
    machine_require(machine,
                    !asks_for_order(relations) &&
                        (left.kind == VALUE_OBJECT || (value_is_pointer(left) && value_is_pointer(right))),
                    machine_doubts[DOUBT_ADDRESS]);
    return left.object == right.object ? RELATION_EQUAL : RELATION_LESS;
}

static int order(struct machine *machine, struct value left, struct value right, int relations)
{
    if (value_is_real(left) && value_is_real(right))
        return isunordered(left.real, right.real) ? RELATION_UNSIGNED : ORDER(left.real, right.real);
    if (!value_is_integer(left) || !value_is_integer(right))
        return order_addresses(machine, left, right, relations);
    machine_common_kind(machine, left, right);
    if (!(relations & RELATION_UNSIGNED))
        return ORDER(left.integer, right.integer);
    machine_require(machine, left.kind == right.kind || (left.kind == VALUE_INT32 ? left : right).integer >= 0,
                    "a negative int32 is widened for an unsigned comparison");
    return ORDER((uint64_t)left.integer, (uint64_t)right.integer);
}

struct value machine_compare(struct machine *machine, struct value left, struct value right, int relations)
{
    return machine_narrow((order(machine, left, right, relations) & relations) != 0, ELEMENT_I4,
                          left.doubt != DOUBT_NONE ? left.doubt : right.doubt);
}
