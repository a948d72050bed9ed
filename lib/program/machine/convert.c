/* Conversions between numbers (III.3.27 to III.3.29). */
#include "lib/program/machine/machine.h"

#include <math.h>

static bool is_signed(enum element element)
{
    return element == ELEMENT_I1 || element == ELEMENT_I2 || element == ELEMENT_I4 || element == ELEMENT_I8 ||
           element == ELEMENT_NATIVE_INT;
}

struct value machine_narrow(int64_t number, enum element element, enum doubt doubt)
{
    uint32_t size = element_size(element);
    struct value value = {.kind = element >= ELEMENT_NATIVE_INT ? VALUE_NATIVE : VALUE_INT64, .doubt = doubt};
    if (size == sizeof number || size == 0) {
        value.integer = number;
        return value;
    }
    unsigned spare = 64 - 8 * size;
    uint64_t high = (uint64_t)number << spare;
    value.kind = VALUE_INT32;
    value.integer = (int32_t)(is_signed(element) ? (int64_t)high >> spare : (int64_t)(high >> spare));
    return value;
}

static bool fits(__int128 number, enum element element)
{
    __int128 limit = (__int128)1 << (8 * element_size(element) - is_signed(element));
    return number < limit && number >= (is_signed(element) ? -limit : 0);
}

static __int128 number_of(struct value value, bool is_unsigned)
{
    if (value_is_real(value))
        return fabs(value.real) < 0x1p100 ? (__int128)value.real : (__int128)1 << 100;
    if (!is_unsigned)
        return value.integer;
    return value.kind == VALUE_INT32 ? (uint32_t)value.integer : (uint64_t)value.integer;
}

/* Runtimes differ in whether a long integer goes to float32 in one rounding or in two. */
static struct value to_real(struct value value, enum element element, bool is_unsigned)
{
    double real = value_is_real(value) ? value.real : (double)number_of(value, is_unsigned);
    if (element == ELEMENT_R8)
        return (struct value){.kind = VALUE_DOUBLE, .doubt = value.doubt, .real = real};
    bool either_way = value_is_integer(value) && (float)real != (float)value.integer;
    return (struct value){.kind = VALUE_SINGLE, .doubt = either_way ? DOUBT_RANGE : value.doubt, .real = (float)real};
}

struct value machine_convert(struct machine *machine, struct value value, enum element element, int conversion)
{
    if (value_is_pointer(value) || value.kind == VALUE_FUNCTION) {
        if (element >= ELEMENT_NATIVE_INT)
            return value.kind == VALUE_BYREF ? machine_address(machine, value) : value;
        value = machine_narrow(0, ELEMENT_NATIVE_INT, DOUBT_ADDRESS);
    }
    machine_require(machine, value_is_integer(value) || value_is_real(value), "an operand is no number");
    if (element == ELEMENT_R4 || element == ELEMENT_R8)
        return to_real(value, element, conversion & CONVERSION_UNSIGNED);
    bool checked = conversion & CONVERSION_CHECKED;
    __int128 number = number_of(value, checked ? conversion & CONVERSION_UNSIGNED : !is_signed(element));
    if (checked) {
        machine_require(machine, value.doubt == DOUBT_NONE, machine_doubts[value.doubt]);
        if (!fits(number, element))
            machine_raise(machine, "System.OverflowException");
    }
    return machine_narrow((int64_t)number, element,
                          value_is_real(value) && !fits(number, element) ? DOUBT_RANGE : value.doubt);
}
