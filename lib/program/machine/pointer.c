/* Byrefs and pointers. One may be used for what really lies there, and plain data may be read as other plain data. */
#include "lib/program/machine/machine.h"

enum { MEMBER_DEPTH_LIMIT = 64 };

static struct pointer *copy_pointer(struct machine *machine, struct pointer pointer)
{
    return arena_copy(machine->arena, &pointer, sizeof pointer);
}

struct pointer *machine_point_at(struct machine *machine, struct block *block, const struct type *type, uint32_t index)
{
    uint32_t size = machine_shape(machine, type).size;
    return copy_pointer(
        machine, (struct pointer){block, (int64_t)index * size, type, .extent = {type, 0, block->size / size, false}});
}

static struct shape extent_shape(struct machine *machine, struct extent extent)
{
    return (extent.is_instance ? machine_instance_shape : machine_shape)(machine, extent.type);
}

static bool serves_as(const struct type *held, const struct type *wanted)
{
    return type_is_reference(wanted) ? type_is_reference(held) : held == wanted;
}

/* The type that serves as `wanted` at a defined offset among the fields of `type`, or NULL. */
static const struct type *find_member(struct machine *machine, const struct type *type, uint32_t offset,
                                      const struct type *wanted, unsigned depth)
{
    const struct layout *layout = type_layout(machine->thread, type);
    bool only_field = layout->field_count == 1 && type->kind == KIND_STRUCT;
    if (depth == MEMBER_DEPTH_LIMIT || !(only_field || machine_instance_shape(machine, type).fixed_offsets))
        return NULL;
    if (layout->repeat > 1 && offset / layout->fields->size < layout->repeat)
        offset %= layout->fields->size;
    machine_spend(machine, layout->field_count);
    for (uint32_t index = 0; index < layout->field_count; index++) {
        const struct placed_field *field = &layout->fields[index];
        if (serves_as(field->type, wanted) && offset == field->offset)
            return field->type;
        const struct type *found = field->type->kind == KIND_STRUCT && offset - field->offset < field->size
                                       ? find_member(machine, field->type, offset - field->offset, wanted, depth + 1)
                                       : NULL;
        if (found != NULL)
            return found;
    }
    return NULL;
}

static bool is_inside(const struct pointer *pointer, struct shape shape, int64_t size)
{
    int64_t offset = pointer->offset - pointer->extent.offset;
    return offset >= 0 && size >= 0 && size <= (int64_t)shape.size * pointer->extent.count - offset;
}

static const struct type *type_at(struct machine *machine, const struct pointer *pointer, const struct type *wanted)
{
    if (pointer->target != NULL && serves_as(pointer->target, wanted))
        return pointer->target;
    struct extent extent = pointer->extent;
    struct shape held = extent_shape(machine, extent), shape = machine_shape(machine, wanted);
    machine_require(machine, is_inside(pointer, held, shape.size), "an access is out of bounds");
    if (shape.plain && (held.plain || (pointer->target != NULL && machine_shape(machine, pointer->target).plain &&
                                       shape.size <= machine_shape(machine, pointer->target).size)))
        return wanted;
    uint32_t offset = (uint32_t)(pointer->offset - extent.offset) % held.size;
    if (offset == 0 && !extent.is_instance && serves_as(extent.type, wanted))
        return extent.type;
    const struct type *member = extent.is_instance || extent.type->kind == KIND_STRUCT
                                    ? find_member(machine, extent.type, offset, wanted, 0)
                                    : NULL;
    if (member == NULL)
        machine_give_up(machine, "a pointer is of the wrong type");
    return member;
}

const struct pointer *machine_view(struct machine *machine, const struct pointer *pointer, const struct type *type)
{
    type = type_at(machine, pointer, type);
    if (type == pointer->target)
        return pointer;
    struct pointer *view = copy_pointer(machine, *pointer);
    view->target = type;
    return view;
}

const struct pointer *machine_pointer_of(struct machine *machine, struct value value)
{
    bool is_zero = value.kind == VALUE_NATIVE && machine_index(machine, value) == 0;
    machine_require(machine, is_zero || value_is_pointer(value), "an operand is no pointer");
    if (is_zero || value.pointer == NULL)
        machine_raise(machine, "System.NullReferenceException");
    return value.pointer;
}

struct value machine_load(struct machine *machine, const struct pointer *pointer, const struct type *type)
{
    const struct type *held = type_at(machine, pointer, type);
    struct value value = machine_read(machine, pointer->block, (uint32_t)pointer->offset, held);
    return held == type || type->element == ELEMENT_OBJECT ? value : machine_coerce(machine, value, type);
}

void machine_store(struct machine *machine, const struct pointer *pointer, const struct type *type, struct value value)
{
    const struct type *held = type_at(machine, pointer, type);
    machine_require(machine, !pointer->read_only || !type_is_reference(held), "a store goes through a readonly. byref");
    machine_write(machine, pointer->block, (uint32_t)pointer->offset, held,
                  held == type ? value : machine_coerce(machine, value, type));
}

/* A size that depends on a layout is still the right stride over values of that layout. */
struct value machine_pointer_add(struct machine *machine, struct value pointer, struct value bytes)
{
    machine_require(machine, pointer.pointer != NULL, machine_doubts[DOUBT_ADDRESS]);
    struct shape shape = extent_shape(machine, pointer.pointer->extent);
    if (bytes.doubt == DOUBT_LAYOUT && !shape.fixed)
        bytes.doubt = DOUBT_NONE;
    int64_t distance = machine_index(machine, bytes);
    struct pointer *moved = copy_pointer(machine, *pointer.pointer);
    machine_require(machine, distance == (int32_t)distance, "a pointer leaves its variable");
    moved->offset += distance;
    moved->target = NULL;
    machine_require(machine, is_inside(moved, shape, 0), "a pointer leaves its variable");
    pointer.pointer = moved;
    return pointer;
}

struct value machine_pointer_difference(struct machine *machine, const struct pointer *left,
                                        const struct pointer *right)
{
    if (left == NULL || right == NULL || left->block != right->block)
        return machine_narrow(0, ELEMENT_NATIVE_INT, left == right ? DOUBT_NONE : DOUBT_ADDRESS);
    struct extent extent = left->extent;
    struct shape shape = extent_shape(machine, extent);
    bool related = extent.type == right->extent.type ||
                   (extent.is_instance && right->extent.is_instance && extent_shape(machine, right->extent).fixed);
    bool defined = related && extent.offset == right->extent.offset &&
                   (left->offset == right->offset || (extent.count == 1 ? shape.fixed_offsets : shape.fixed));
    return machine_narrow(left->offset - right->offset, ELEMENT_NATIVE_INT, defined ? DOUBT_NONE : DOUBT_LAYOUT);
}

struct value machine_address(struct machine *machine, struct value byref)
{
    if (byref.pointer == NULL)
        return machine_narrow(0, ELEMENT_NATIVE_INT, DOUBT_NONE);
    const struct block *block = byref.pointer->block;
    machine_require(machine, !block->on_heap || block->pinned, "it takes the address of something that can move");
    return (struct value){.kind = VALUE_ADDRESS, .pointer = byref.pointer};
}

static const struct pointer *pop_pointer(struct machine *machine)
{
    return machine_pointer_of(machine, machine_pop(machine));
}

static void load_indirect(struct machine *machine, const struct step *step)
{
    machine_push(machine, machine_load(machine, pop_pointer(machine), step->type));
}

static void store_indirect(struct machine *machine, const struct step *step)
{
    struct value value = machine_pop(machine);
    machine_store(machine, pop_pointer(machine), step->type, value);
}

static void copy_object(struct machine *machine, const struct step *step)
{
    load_indirect(machine, step);
    store_indirect(machine, step);
}

static void clear_object(struct machine *machine, const struct step *step)
{
    machine_store(machine, pop_pointer(machine), step->type, machine_default(machine, step->type));
}

static void size_of(struct machine *machine, const struct step *step)
{
    machine_push(machine, machine_size_of(machine, step->type));
}

static const struct pointer *pop_plain_bytes(struct machine *machine, int64_t size)
{
    const struct pointer *pointer = pop_pointer(machine);
    struct shape shape = extent_shape(machine, pointer->extent);
    machine_require(machine, shape.plain, "it treats references or an automatic layout as bytes");
    machine_require(machine, is_inside(pointer, shape, size) && !pointer->block->dead, "an access is out of bounds");
    machine_spend(machine, (uint64_t)size / 64);
    return pointer;
}

static void copy_bytes(struct machine *machine, UNUSED const struct step *step)
{
    int64_t size = machine_index(machine, machine_pop(machine));
    const struct pointer *from = pop_plain_bytes(machine, size), *to = pop_plain_bytes(machine, size);
    machine_require(machine,
                    from->block != to->block || from->offset + size <= to->offset || to->offset + size <= from->offset,
                    "cpblk copies between bytes that overlap");
    machine_check_read(machine, from->block);
    machine_check_write(machine, to->block);
    memcpy(to->block->bytes + to->offset, from->block->bytes + from->offset, (size_t)size);
    memcpy(to->block->doubts + to->offset, from->block->doubts + from->offset, (size_t)size);
}

static void fill_bytes(struct machine *machine, UNUSED const struct step *step)
{
    int64_t size = machine_index(machine, machine_pop(machine)), byte = machine_index(machine, machine_pop(machine));
    const struct pointer *to = pop_plain_bytes(machine, size);
    machine_check_write(machine, to->block);
    memset(to->block->bytes + to->offset, (uint8_t)byte, (size_t)size);
    memset(to->block->doubts + to->offset, DOUBT_NONE, (size_t)size);
}

static void allocate_on_stack(struct machine *machine, UNUSED const struct step *step)
{
    int64_t size = machine_index(machine, machine_pop(machine));
    machine_require(machine, size > 0 && size <= UINT16_MAX, "localloc takes nothing, or too much");
    struct frame *frame = machine->top->frame;
    struct block *block = machine_block(machine, (uint64_t)size, false);
    if (!frame->code->body->init_locals)
        memset(block->doubts, DOUBT_UNINITIALIZED, block->size);
    VECTOR_PUSH(machine->arena, frame->allocated, block);
    const struct pointer *pointer = machine_point_at(machine, block, type_builtin(machine->thread, ELEMENT_U1), 0);
    machine_push(machine, (struct value){.kind = VALUE_ADDRESS, .pointer = pointer});
}

/* A typed reference holds a byref and then its System.Type. */
static void make_typed_reference(struct machine *machine, const struct step *step)
{
    struct loader_thread *thread = machine->thread;
    struct value reference = machine_default(machine, type_builtin(thread, ELEMENT_TYPED_REFERENCE));
    machine_write(machine, reference.block, 0, type_compose(thread, KIND_BYREF, step->type, 0), machine_pop(machine));
    machine_write(machine, reference.block, POINTER_SIZE, type_builtin(thread, ELEMENT_OBJECT),
                  value_object(machine_type_object(machine, step->type)));
    machine_push(machine, reference);
}

static void open_typed_reference(struct machine *machine, const struct step *step)
{
    struct loader_thread *thread = machine->thread;
    struct value reference =
        machine_coerce(machine, machine_pop(machine), type_builtin(thread, ELEMENT_TYPED_REFERENCE));
    const struct object *type =
        machine_read(machine, reference.block, POINTER_SIZE, type_builtin(thread, ELEMENT_OBJECT)).object;
    machine_require(machine, type != NULL, "a typed reference is empty");
    if (step->opcode == OP_REFANYTYPE)
        machine_push(machine, machine_type_handle(machine, type->meaning));
    else if (type->meaning == step->type)
        machine_push(machine,
                     machine_read(machine, reference.block, 0, type_compose(thread, KIND_BYREF, step->type, 0)));
    else
        machine_raise(machine, "System.InvalidCastException");
}

operation_table machine_pointer_operations = {
    [OP_LDIND_I1] = {.run = load_indirect, ELEMENT_I1},
    [OP_LDIND_U1] = {.run = load_indirect, ELEMENT_U1},
    [OP_LDIND_I2] = {.run = load_indirect, ELEMENT_I2},
    [OP_LDIND_U2] = {.run = load_indirect, ELEMENT_U2},
    [OP_LDIND_I4] = {.run = load_indirect, ELEMENT_I4},
    [OP_LDIND_U4] = {.run = load_indirect, ELEMENT_U4},
    [OP_LDIND_I8] = {.run = load_indirect, ELEMENT_I8},
    [OP_LDIND_I] = {.run = load_indirect, ELEMENT_NATIVE_INT},
    [OP_LDIND_R4] = {.run = load_indirect, ELEMENT_R4},
    [OP_LDIND_R8] = {.run = load_indirect, ELEMENT_R8},
    [OP_LDIND_REF] = {.run = load_indirect, ELEMENT_OBJECT},
    [OP_STIND_I1] = {.run = store_indirect, ELEMENT_I1},
    [OP_STIND_I2] = {.run = store_indirect, ELEMENT_I2},
    [OP_STIND_I4] = {.run = store_indirect, ELEMENT_I4},
    [OP_STIND_I8] = {.run = store_indirect, ELEMENT_I8},
    [OP_STIND_I] = {.run = store_indirect, ELEMENT_NATIVE_INT},
    [OP_STIND_R4] = {.run = store_indirect, ELEMENT_R4},
    [OP_STIND_R8] = {.run = store_indirect, ELEMENT_R8},
    [OP_STIND_REF] = {.run = store_indirect, ELEMENT_OBJECT},
    [OP_LDOBJ] = {.run = load_indirect},
    [OP_STOBJ] = {.run = store_indirect},
    [OP_CPOBJ] = {.run = copy_object},
    [OP_INITOBJ] = {.run = clear_object},
    [OP_SIZEOF] = {.run = size_of},
    [OP_CPBLK] = {.run = copy_bytes},
    [OP_INITBLK] = {.run = fill_bytes},
    [OP_LOCALLOC] = {.run = allocate_on_stack},
    [OP_MKREFANY] = {.run = make_typed_reference},
    [OP_REFANYVAL] = {.run = open_typed_reference},
    [OP_REFANYTYPE] = {.run = open_typed_reference},
};
