/* Which facts of a layout a program may rely on (II.10.1.2 and II.10.7). */
#include "lib/program/machine/machine.h"

enum { SHAPE_DEPTH_LIMIT = 64, SHAPE_SIZE_LIMIT = 1 << 20 };

static struct shape instance_shape(struct machine *machine, const struct type *type, unsigned depth);

static struct shape variable_shape(struct machine *machine, const struct type *type, unsigned depth)
{
    if (type->kind == KIND_STRUCT)
        return instance_shape(machine, type, depth);
    uint32_t size = element_size(type->element);
    bool plain = size != 0 || type->kind == KIND_POINTER || type->kind == KIND_FUNCTION;
    return (struct shape){
        .size = size != 0 ? size : POINTER_SIZE, .fixed_offsets = true, .fixed = true, .plain = plain};
}

/* The JIT copies every byte of a struct that states its offsets or its size, and may copy others field by field. */
static const uint8_t *find_padding(struct machine *machine, const struct type *type, const struct layout *layout,
                                   unsigned depth)
{
    if (type->kind != KIND_STRUCT || (type->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT ||
        layout->stated_size != 0)
        return NULL;
    machine_spend(machine, layout->size / 16);
    uint8_t *padding = memset(arena_allocate(machine->arena, layout->size), true, layout->size);
    for (uint32_t index = 0; index < layout->field_count; index++) {
        const struct placed_field *field = &layout->fields[index];
        const uint8_t *inner = variable_shape(machine, field->type, depth + 1).padding;
        for (uint32_t copy = 0; copy < layout->repeat; copy++) {
            uint8_t *at = padding + field->offset + copy * field->size;
            if (inner == NULL)
                memset(at, false, field->size);
            else
                memcpy(at, inner, field->size);
        }
    }
    return bytes_are_zero((struct bytes){padding, layout->size}) ? NULL : padding;
}

static struct shape instance_shape(struct machine *machine, const struct type *type, unsigned depth)
{
    const struct shape *known = machine_recall(machine, BYTES("shape"), type);
    if (known != NULL)
        return *known;
    const struct layout *layout = type_layout(machine->thread, type);
    machine_require(machine, layout->failure == NULL, "a type has no layout");
    machine_require(machine, depth < SHAPE_DEPTH_LIMIT && layout->size <= SHAPE_SIZE_LIMIT, "a type is too large");
    machine_spend(machine, layout->field_count + layout->byrefs.count);
    for (uint32_t index = 0; index < layout->byrefs.count; index++)
        machine_require(machine, layout->byrefs.items[index].offset % POINTER_SIZE == 0,
                        "the collector misses a misaligned byref");

    bool is_explicit = (type->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT;
    struct shape shape = {.size = layout->size, .fixed = is_explicit || layout->sequential};
    const struct type *base = type->kind == KIND_CLASS && shape.fixed ? type_base(machine->thread, type) : NULL;
    if (base != NULL && base->element != ELEMENT_OBJECT)
        shape.fixed = instance_shape(machine, base, depth + 1).fixed;
    for (uint32_t index = 0; index < layout->field_count && shape.fixed; index++)
        shape.fixed = variable_shape(machine, layout->fields[index].type, depth + 1).fixed;
    shape.fixed_offsets = shape.fixed || is_explicit;
    shape.plain = shape.fixed && layout->references.count + layout->byrefs.count == 0;
    shape.padding = find_padding(machine, type, layout, depth);
    machine_note(machine, BYTES("shape"), type, arena_copy(machine->arena, &shape, sizeof shape));
    return shape;
}

struct shape machine_shape(struct machine *machine, const struct type *type)
{
    return variable_shape(machine, type, 0);
}

struct shape machine_instance_shape(struct machine *machine, const struct type *type)
{
    return instance_shape(machine, type, 0);
}

struct value machine_size_of(struct machine *machine, const struct type *type)
{
    struct shape shape = machine_shape(machine, type);
    machine_cover_layout(machine, type);
    return machine_narrow(shape.size, ELEMENT_I4, shape.fixed ? DOUBT_NONE : DOUBT_LAYOUT);
}
