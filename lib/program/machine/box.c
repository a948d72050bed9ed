/* Casts, boxing and unboxing (III.4.1, III.4.3, III.4.6, III.4.32 and III.4.33). */
#include "lib/program/machine/machine.h"

/* T for Nullable<T>, and any other type as it is. */
static const struct type *boxed_type(const struct type *type)
{
    return type_is_nullable(type) ? type->arguments.items[0] : type;
}

/* The flag of a Nullable<T> is its first field, and the value its second. */
static const struct placed_field *nullable_fields(struct machine *machine, const struct type *type)
{
    const struct layout *layout = type_layout(machine->thread, type);
    machine_require(machine, layout->field_count == 2, "the core library lacks a type");
    return layout->fields;
}

struct value machine_box(struct machine *machine, const struct type *type, struct value value)
{
    value = machine_coerce(machine, value, type);
    if (type_is_reference(type))
        return value;
    machine_require(machine, type_is_value(type) && !type_is_byref_like(type), "it boxes what cannot be boxed");
    MACHINE_COVER(machine, AREA_BOX, machine_type_sort(type), machine_type_sort(boxed_type(type)),
                  machine_opcode(machine), machine_sharing(machine));
    if (type_is_nullable(type)) {
        const struct placed_field *fields = nullable_fields(machine, type);
        if (machine_index(machine, machine_read(machine, value.block, fields[0].offset, fields[0].type)) == 0)
            return value_object(NULL);
        type = fields[1].type;
        value = machine_read(machine, value.block, fields[1].offset, type);
    }
    struct object *box = machine_allocate(machine, type);
    machine_write(machine, box->block, 0, type, value);
    return value_new_object(box);
}

bool machine_is_instance(struct machine *machine, struct value value, const struct type *type)
{
    machine_cover_cast(machine, value, type);
    return type_casts_to(machine->thread, value.object->type, boxed_type(type)) &&
           !machine_loses_interfaces(machine, value.object->type, type);
}

struct value machine_cast(struct machine *machine, struct value value, const struct type *type)
{
    if (machine_object_or_null(machine, value) != NULL && !machine_is_instance(machine, value, type) &&
        !machine_drops_cast(machine, value.object))
        machine_raise(machine, "System.InvalidCastException");
    value.type = boxed_type(type);
    return value;
}

static struct value unbox_nullable(struct machine *machine, struct value value, const struct type *type)
{
    struct value nullable = machine_default(machine, type);
    const struct object *box = machine_cast(machine, value, type).object;
    if (box != NULL) {
        const struct placed_field *fields = nullable_fields(machine, type);
        machine_write(machine, nullable.block, fields[0].offset, fields[0].type, value_int32(true));
        machine_write(machine, nullable.block, fields[1].offset, fields[1].type,
                      machine_read(machine, box->block, 0, box->type));
    }
    return nullable;
}

/* An enum unboxes as its underlying type and as any other enum over that, but int32 does not as uint32. */
const struct pointer *machine_unbox(struct machine *machine, struct value value, const struct type *type)
{
    machine_require(machine, type_is_value(type) && !type_is_byref_like(type), "it unboxes what cannot be boxed");
    if (type_is_nullable(type))
        return machine_point_at(machine, unbox_nullable(machine, value, type).block, type, 0);
    const struct object *box = machine_object_of(machine, value);
    machine_cover_cast(machine, value, type);
    if (box->type != type && (type->kind == KIND_STRUCT || box->type->element != type->element))
        machine_raise(machine, "System.InvalidCastException");
    return machine_point_at(machine, box->block, type, 0);
}

struct value machine_unbox_any(struct machine *machine, struct value value, const struct type *type)
{
    return type_is_reference(type) ? machine_cast(machine, value, type)
                                   : machine_load(machine, machine_unbox(machine, value, type), type);
}
