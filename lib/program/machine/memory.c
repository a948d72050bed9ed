/* Values into bytes and back, and which values a variable of each type takes (III.1.6). */
#include "lib/program/machine/machine.h"

#include <math.h>

enum { BYTES_PER_STEP = 64 };

/* An index in both halves of a pointer's bytes, so that halves of two pointers do not pass for one. */
#define BOTH_HALVES 0x100000001

struct block *machine_block(struct machine *machine, uint64_t size, bool on_heap)
{
    machine_spend(machine, 1 + size / BYTES_PER_STEP);
    struct block *block = arena_allocate(machine->arena, sizeof *block + 2 * size);
    uint8_t *bytes = (uint8_t *)(block + 1);
    *block = (struct block){bytes, bytes + size, (uint32_t)size, machine->initializing, .on_heap = on_heap};
    return block;
}

/* A class that is missing is still a class. */
static bool holds_object(const struct type *type)
{
    return type_is_reference(type) || type->kind == KIND_BROKEN;
}

static bool is_native(const struct type *type)
{
    return type->element == ELEMENT_NATIVE_INT || type->element == ELEMENT_NATIVE_UINT || type->kind == KIND_POINTER ||
           type->kind == KIND_FUNCTION;
}

static struct value coerce_object(struct machine *machine, struct value value, const struct type *type)
{
    const struct object *object = machine_object_or_null(machine, value);
    machine_require(machine, object == NULL || value.type == type || type_casts_to(machine->thread, object->type, type),
                    "an object is of the wrong type");
    value.type = type;
    return value;
}

static struct value coerce_byref(struct machine *machine, struct value value, const struct type *target)
{
    if (value.kind == VALUE_NATIVE && machine_index(machine, value) == 0)
        return value_byref(NULL);
    machine_require(machine, value_is_pointer(value), "an operand is no pointer");
    if (value.pointer == NULL)
        return value;
    const struct pointer *view = machine_view(machine, value.pointer, target);
    machine_require(machine,
                    view->target == target || (view->read_only && type_casts_to(machine->thread, view->target, target)),
                    "a byref is of the wrong type");
    return value_byref(view);
}

static struct value coerce_native(struct machine *machine, struct value value, const struct type *type)
{
    if (value.kind == VALUE_BYREF)
        return machine_address(machine, value);
    if (value.kind == VALUE_ADDRESS || value.kind == VALUE_FUNCTION || value.kind == VALUE_NATIVE)
        return value;
    machine_require(machine, value.kind == VALUE_INT32, "a value is of the wrong type");
    bool either_way = value.integer < 0 && type->element != ELEMENT_NATIVE_INT;
    return machine_narrow(value.integer, ELEMENT_NATIVE_INT, either_way ? DOUBT_RANGE : value.doubt);
}

static bool takes_number(const struct type *type, struct value value)
{
    if (type->element == ELEMENT_R4 || type->element == ELEMENT_R8)
        return value_is_real(value);
    if (element_size(type->element) == sizeof(int64_t))
        return value.kind == VALUE_INT64;
    return element_size(type->element) != 0 && (value.kind == VALUE_INT32 || value.kind == VALUE_NATIVE);
}

struct value machine_coerce(struct machine *machine, struct value value, const struct type *type)
{
    if (holds_object(type))
        return coerce_object(machine, value, type);
    if (type->kind == KIND_BYREF)
        return coerce_byref(machine, value, type_element(type));
    if (is_native(type))
        return coerce_native(machine, value, type);
    if (value.kind == VALUE_STRUCT && value.type == type)
        return value;
    machine_require(machine, takes_number(type, value), "a value is of the wrong type");
    return machine_convert(machine, value, type->element, 0);
}

static struct value struct_of(struct machine *machine, const struct type *type, const struct block *source,
                              uint32_t offset)
{
    struct shape shape = machine_shape(machine, type);
    struct block *copy = machine_block(machine, shape.size, false);
    if (source != NULL) {
        memcpy(copy->bytes, source->bytes + offset, shape.size);
        memcpy(copy->doubts, source->doubts + offset, shape.size);
    }
    for (uint32_t index = 0; shape.padding != NULL && index < shape.size; index++)
        if (shape.padding[index])
            copy->doubts[index] = DOUBT_PADDING;
    return (struct value){.kind = VALUE_STRUCT, .type = type, .block = copy};
}

static struct value scalar_of(struct machine *machine, const struct type *type, uint64_t bits, enum doubt doubt)
{
    if (holds_object(type) || type->kind == KIND_BYREF) {
        machine_require(machine, doubt == DOUBT_NONE, machine_doubts[doubt]);
        machine_require(machine, bits == 0, "a number is taken for a reference");
        return (struct value){.kind = type->kind == KIND_BYREF ? VALUE_BYREF : VALUE_OBJECT, .type = type};
    }
    if (type->element != ELEMENT_R4 && type->element != ELEMENT_R8)
        return machine_narrow((int64_t)bits, is_native(type) ? ELEMENT_NATIVE_INT : type->element, doubt);
    union {
        uint64_t bits;
        float single;
        double real;
    } number = {bits};
    bool single = type->element == ELEMENT_R4;
    struct value value = {.kind = single ? VALUE_SINGLE : VALUE_DOUBLE, .real = single ? number.single : number.real};
    value.doubt = doubt == DOUBT_NAN && isnan(value.real) ? DOUBT_NONE : doubt;
    return value;
}

struct value machine_default(struct machine *machine, const struct type *type)
{
    return type->kind == KIND_STRUCT ? struct_of(machine, type, NULL, 0) : scalar_of(machine, type, 0, DOUBT_NONE);
}

static uint32_t checked_size(struct machine *machine, const struct block *block, uint32_t offset,
                             const struct type *type)
{
    uint32_t size = machine_shape(machine, type).size;
    machine_require(machine, !block->dead, "a pointer outlives its variable");
    machine_require(machine, (uint64_t)offset + size <= block->size, "an access is out of bounds");
    return size;
}

struct value machine_read(struct machine *machine, struct block *block, uint32_t offset, const struct type *type)
{
    uint32_t size = checked_size(machine, block, offset, type);
    machine_check_read(machine, block);
    if (type->kind == KIND_STRUCT)
        return struct_of(machine, type, block, offset);
    uint64_t bits = 0;
    memcpy(&bits, block->bytes + offset, size);
    enum doubt doubt = DOUBT_NONE;
    uint32_t address_bytes = 0;
    for (uint32_t index = 0; index < size; index++) {
        address_bytes += block->doubts[offset + index] == DOUBT_ADDRESS;
        if (doubt == DOUBT_NONE || doubt == DOUBT_NAN)
            doubt = (enum doubt)(block->doubts[offset + index] == DOUBT_NONE ? doubt : block->doubts[offset + index]);
    }
    uint32_t index = (uint32_t)bits - 1;
    if (address_bytes != POINTER_SIZE || bits % BOTH_HALVES != 0 || index >= machine->addresses.count ||
        !(holds_object(type) || type->kind == KIND_BYREF || is_native(type)))
        return scalar_of(machine, type, bits, doubt);
    struct value value = machine->addresses.items[index];
    value.known &= !block->on_heap;
    return machine_coerce(machine, value, type);
}

static uint64_t bits_of(struct machine *machine, struct value value, enum doubt *doubt)
{
    *doubt = value.doubt;
    if (value_is_integer(value))
        return *doubt == DOUBT_ADDRESS ? 0 : (uint64_t)value.integer;
    if (value_is_real(value)) {
        if (*doubt == DOUBT_NONE && isnan(value.real))
            *doubt = DOUBT_NAN;
        float single = (float)value.real;
        return value.kind == VALUE_SINGLE ? load_u32((const uint8_t *)&single) : (uint64_t)value.integer;
    }
    if (value.object == NULL)
        return 0;
    *doubt = DOUBT_ADDRESS;
    VECTOR_PUSH(machine->arena, machine->addresses, value);
    return machine->addresses.count * BOTH_HALVES;
}

void machine_write(struct machine *machine, struct block *block, uint32_t offset, const struct type *type,
                   struct value value)
{
    uint32_t size = checked_size(machine, block, offset, type);
    value = machine_coerce(machine, value, type);
    machine_check_write(machine, block);
    if (value.kind == VALUE_STRUCT) {
        machine_spend(machine, size / BYTES_PER_STEP);
        memcpy(block->bytes + offset, value.block->bytes, size);
        memcpy(block->doubts + offset, value.block->doubts, size);
        return;
    }
    enum doubt doubt;
    store_integer(block->bytes + offset, bits_of(machine, value, &doubt), size);
    memset(block->doubts + offset, (int)doubt, size);
}
