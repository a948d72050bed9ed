/* Vectors and general arrays (II.14.1, II.14.2 and III.4). */
#include "lib/program/machine/machine.h"

enum { ARRAY_LENGTH_LIMIT = 1 << 20 };

static struct object *create(struct machine *machine, const struct type *type, const struct dimension *dimensions,
                             uint32_t rank)
{
    uint64_t length = 1;
    for (uint32_t index = 0; index < rank; index++)
        if (dimensions[index].length < 0)
            machine_raise(machine, "System.OverflowException");
    for (uint32_t index = 0; index < rank; index++) {
        length *= (uint32_t)dimensions[index].length;
        machine_require(machine,
                        length <= ARRAY_LENGTH_LIMIT && dimensions[index].length <= ARRAY_LENGTH_LIMIT &&
                            (int64_t)dimensions[index].lower + dimensions[index].length <= INT32_MAX,
                        "an array is too large");
    }
    /* An array of rank 1 that starts at 0 is made a vector. */
    if (rank == 1 && dimensions->lower == 0)
        type = type_compose(machine->thread, KIND_VECTOR, type_element(type), 0);
    struct object *array = machine_allocate(machine, type);
    array->block = machine_block(machine, length * machine_shape(machine, type_element(type)).size, true);
    array->array.dimensions = arena_copy(machine->arena, dimensions, rank * sizeof *dimensions);
    array->array.rank = rank;
    array->array.length = (uint32_t)length;
    return array;
}

static int32_t small_index(struct machine *machine, struct value value)
{
    int64_t number = machine_index(machine, value);
    machine_require(machine, number == (int32_t)number, "an array is too large");
    return (int32_t)number;
}

/* Further lengths fill a vector of vectors. */
static struct object *create_vector(struct machine *machine, const struct type *type, const struct value *lengths,
                                    uint32_t count)
{
    struct object *vector = create(machine, type, &(struct dimension){0, small_index(machine, lengths[0])}, 1);
    for (uint32_t index = 0; count > 1 && index < vector->array.length; index++)
        machine_write(machine, vector->block, index * POINTER_SIZE, type_element(type),
                      value_object(create_vector(machine, type_element(type), lengths + 1, count - 1)));
    return vector;
}

static struct object *construct(struct machine *machine, const struct type *type, const struct value *arguments,
                                uint32_t count)
{
    if (type->kind == KIND_VECTOR)
        return create_vector(machine, type, arguments, count);
    struct dimension *dimensions = ARENA_ARRAY(machine->arena, struct dimension, type->number);
    for (uint32_t index = 0; index < type->number; index++) {
        dimensions[index].lower = count == type->number ? 0 : small_index(machine, *arguments++);
        dimensions[index].length = small_index(machine, *arguments++);
    }
    return create(machine, type, dimensions, type->number);
}

/* Whether an instruction for elements of type `wanted` may be used on the array. */
static bool suits(struct machine *machine, const struct type *element, const struct type *wanted)
{
    if (type_is_reference(element) || type_is_reference(wanted))
        return type_is_reference(element) && type_is_reference(wanted);
    if (element->kind == KIND_STRUCT || wanted->kind == KIND_STRUCT)
        return element == wanted;
    return machine_shape(machine, element).size == machine_shape(machine, wanted).size &&
           value_is_real(machine_default(machine, element)) == value_is_real(machine_default(machine, wanted));
}

struct element_access {
    struct value array;
    const struct value *indexes;
    uint32_t rank;
    const struct type *type; /* as the instruction names it */
};

static struct pointer *locate(struct machine *machine, struct element_access access)
{
    const struct object *array = machine_object_of(machine, access.array);
    machine_require(machine, array->array.rank == access.rank && suits(machine, type_element(array->type), access.type),
                    "an array is of the wrong type");
    MACHINE_COVER(machine, AREA_ARRAY, machine_opcode(machine), array->type->kind, access.array.known,
                  machine_type_sort(type_element(array->type)), type_element(array->type) == access.type,
                  machine_sharing(machine));
    uint32_t position = 0;
    for (uint32_t index = 0; index < access.rank; index++) {
        struct dimension dimension = array->array.dimensions[index];
        uint64_t offset = (uint64_t)machine_index(machine, access.indexes[index]) - (uint64_t)dimension.lower;
        if (offset >= (uint64_t)dimension.length)
            machine_raise(machine, "System.IndexOutOfRangeException");
        position = position * (uint32_t)dimension.length + (uint32_t)offset;
    }
    return machine_point_at(machine, array->block, type_element(array->type), position);
}

void machine_check_element(struct machine *machine, const struct value *operands, uint32_t rank,
                           const struct type *type)
{
    locate(machine, (struct element_access){operands[0], operands + 1, rank, type});
}

static struct value get(struct machine *machine, struct element_access access)
{
    return machine_load(machine, locate(machine, access), access.type);
}

static _Noreturn void raise_mismatch(struct machine *machine, struct element_access access)
{
    const struct type *declared = access.array.type;
    machine_imitate_mismatch(machine, access.array.object->type,
                             declared != NULL && type_is_array(declared) ? type_element(declared) : access.type);
    machine_raise(machine, "System.ArrayTypeMismatchException");
}

static void check_store(struct machine *machine, struct element_access access, struct value value)
{
    const struct type *element = type_element(access.array.object->type);
    if (type_is_reference(element) && machine_object_or_null(machine, value) != NULL &&
        !machine_is_instance(machine, value, element))
        raise_mismatch(machine, access);
}

static void set(struct machine *machine, struct element_access access, struct value value)
{
    const struct pointer *element = locate(machine, access);
    check_store(machine, access, value);
    machine_store(machine, element, type_is_reference(access.type) ? element->target : access.type, value);
}

static struct value address(struct machine *machine, struct element_access access, bool read_only)
{
    struct pointer *element = locate(machine, access);
    element->read_only = read_only;
    if (type_is_reference(access.type) && element->target != access.type) {
        if (!read_only)
            raise_mismatch(machine, access);
        machine_require(machine, type_casts_to(machine->thread, element->target, access.type),
                        "an array is of the wrong type");
    }
    return value_byref(element);
}

struct value machine_array_method(struct machine *machine, struct invocation invocation, bool read_only)
{
    const struct method *method = invocation.method;
    const struct value *arguments = invocation.arguments;
    if (method->flags & METHOD_RUNTIME_SPECIAL_NAME)
        return value_new_object(construct(machine, method->owner, arguments, invocation.count));
    bool is_set = bytes_are(method->name, "Set");
    struct element_access access = {machine_coerce(machine, arguments[0], method->owner), arguments + 1,
                                    invocation.count - 1 - is_set, type_element(method->owner)};
    if (bytes_are(method->name, "Get"))
        return get(machine, access);
    /* Unlike the instructions, these check types before bounds. Address compares whole array types, so it refuses a
     * vector that stands in for an array of rank 1. */
    const struct type *actual = machine_object_of(machine, access.array)->type;
    if (!is_set) {
        if (!read_only && type_is_reference(access.type) && actual != method->owner)
            raise_mismatch(machine, access);
        return address(machine, access, read_only);
    }
    struct value value = machine_coerce(machine, arguments[invocation.count - 1], access.type);
    check_store(machine, access, value);
    set(machine, access, value);
    return (struct value){0};
}

struct value machine_vector_method(struct machine *machine, struct invocation invocation)
{
    struct bytes name = invocation.method->name;
    const struct value *arguments = invocation.arguments;
    const struct object *vector = machine_object_of(machine, arguments[0]);
    if (bytes_are(name, "get_Count"))
        return value_int32(vector->array.length);
    if (bytes_are(name, "get_IsReadOnly"))
        return value_int32(true);
    if (bytes_are(name, "Add") || bytes_are(name, "Clear") || bytes_are(name, "Insert") || bytes_are(name, "Remove") ||
        bytes_are(name, "RemoveAt"))
        machine_raise(machine, "System.NotSupportedException");
    bool is_get = bytes_are(name, "get_Item") && invocation.count == 2;
    machine_require(machine, is_get || (bytes_are(name, "set_Item") && invocation.count == 3),
                    "the model lacks a method of vectors");
    if ((uint64_t)machine_index(machine, arguments[1]) >= vector->array.length)
        machine_raise(machine, "System.ArgumentOutOfRangeException");
    struct element_access access = {arguments[0], arguments + 1, 1, invocation.method->owner->arguments.items[0]};
    if (is_get)
        return get(machine, access);
    set(machine, access, machine_coerce(machine, arguments[2], access.type));
    return (struct value){0};
}

static struct value pop_vector(struct machine *machine)
{
    struct value vector = machine_pop(machine);
    machine_require(machine, machine_object_of(machine, vector)->type->kind == KIND_VECTOR,
                    "an array is of the wrong type");
    return vector;
}

static void new_vector(struct machine *machine, const struct step *step)
{
    struct value length = machine_pop(machine);
    machine_push(machine, value_new_object(create_vector(machine, step->type, &length, 1)));
}

static void load_length(struct machine *machine, UNUSED const struct step *step)
{
    machine_push(machine, machine_narrow(pop_vector(machine).object->array.length, ELEMENT_NATIVE_UINT, DOUBT_NONE));
}

static void load_element(struct machine *machine, const struct step *step)
{
    struct value index = machine_pop(machine);
    machine_push(machine, get(machine, (struct element_access){pop_vector(machine), &index, 1, step->type}));
}

static void load_element_address(struct machine *machine, const struct step *step)
{
    struct value index = machine_pop(machine);
    machine_push(machine, address(machine, (struct element_access){pop_vector(machine), &index, 1, step->type},
                                  step->read_only));
}

static void store_element(struct machine *machine, const struct step *step)
{
    struct value value = machine_pop(machine), index = machine_pop(machine);
    set(machine, (struct element_access){pop_vector(machine), &index, 1, step->type}, value);
}

operation_table machine_array_operations = {
    [OP_NEWARR] = {.run = new_vector},
    [OP_LDLEN] = {.run = load_length},
    [OP_LDELEMA] = {.run = load_element_address},
    [OP_LDELEM] = {.run = load_element},
    [OP_STELEM] = {.run = store_element},
    [OP_LDELEM_I1] = {.run = load_element, ELEMENT_I1},
    [OP_LDELEM_U1] = {.run = load_element, ELEMENT_U1},
    [OP_LDELEM_I2] = {.run = load_element, ELEMENT_I2},
    [OP_LDELEM_U2] = {.run = load_element, ELEMENT_U2},
    [OP_LDELEM_I4] = {.run = load_element, ELEMENT_I4},
    [OP_LDELEM_U4] = {.run = load_element, ELEMENT_U4},
    [OP_LDELEM_I8] = {.run = load_element, ELEMENT_I8},
    [OP_LDELEM_I] = {.run = load_element, ELEMENT_NATIVE_INT},
    [OP_LDELEM_R4] = {.run = load_element, ELEMENT_R4},
    [OP_LDELEM_R8] = {.run = load_element, ELEMENT_R8},
    [OP_LDELEM_REF] = {.run = load_element, ELEMENT_OBJECT},
    [OP_STELEM_I1] = {.run = store_element, ELEMENT_I1},
    [OP_STELEM_I2] = {.run = store_element, ELEMENT_I2},
    [OP_STELEM_I4] = {.run = store_element, ELEMENT_I4},
    [OP_STELEM_I8] = {.run = store_element, ELEMENT_I8},
    [OP_STELEM_I] = {.run = store_element, ELEMENT_NATIVE_INT},
    [OP_STELEM_R4] = {.run = store_element, ELEMENT_R4},
    [OP_STELEM_R8] = {.run = store_element, ELEMENT_R8},
    [OP_STELEM_REF] = {.run = store_element, ELEMENT_OBJECT},
};
