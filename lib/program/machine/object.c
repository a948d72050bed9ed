/* Objects, fields, strings and handles (III.4). */
#include "lib/program/machine/machine.h"

struct object *machine_allocate(struct machine *machine, const struct type *type)
{
    struct object *object = ARENA_NEW(machine->arena, struct object);
    object->type = type;
    machine_note_allocation(machine, type);
    object->block = machine_block(machine, type_layout(machine->thread, type)->size, true);
    return object;
}

static const struct placed_field *find_placed(struct machine *machine, const struct field *field)
{
    const struct layout *layout = type_layout(machine->thread, field->owner);
    machine_spend(machine, layout->field_count / 16);
    for (uint32_t index = 0; index < layout->field_count; index++)
        if (token_equal(layout->fields[index].token, field->token))
            return &layout->fields[index];
    machine_give_up(machine, "a type has no layout");
}

static struct pointer point_at_instance(struct machine *machine, struct value instance, const struct type *owner)
{
    if (instance.kind == VALUE_STRUCT)
        return *machine_point_at(machine, machine_coerce(machine, instance, owner).block, owner, 0);
    if (type_is_value(owner))
        return *machine_view(machine, machine_pointer_of(machine, instance), owner);
    const struct object *object = machine_object_of(machine, instance);
    const struct type *level = object->type;
    while (level != NULL && level != owner)
        level = type_base(machine->thread, level);
    machine_require(machine, level != NULL, "an object is of the wrong type");
    machine_require(machine, !machine_is_framework(machine, owner), "it reads the fields of a class of the framework");
    return (struct pointer){.block = object->block, .extent = {owner, 0, 1, true}};
}

/* Whether all that happens to what the step loads is that it is popped. */
static bool is_dropped(const struct machine *machine, const struct step *step)
{
    const struct code *code = machine->top->frame->code;
    const struct step *next = step + 1, *end = code->steps + code->step_count;
    if (step->opcode == OP_LDSFLDA && next < end && next->opcode >= OP_LDIND_I1 && next->opcode <= OP_LDIND_REF)
        next++;
    return step->opcode != OP_STSFLD && next < end && next->opcode == OP_POP;
}

/* Takes the instance from the stack, if the instruction has one. */
static const struct pointer *point_at_field(struct machine *machine, const struct step *step)
{
    const struct field *field = step->field;
    bool has_instance = step->opcode <= OP_STFLD;
    struct value instance = has_instance ? machine_pop(machine) : (struct value){0};
    MACHINE_COVER(machine, AREA_FIELD, step->opcode, instance.kind, machine_type_sort(field->type),
                  field->owner->flags & TYPE_LAYOUT_MASK, machine_is_shared(field->owner));
    if (field->flags & FIELD_STATIC && is_dropped(machine, step))
        machine_check_dropped_read(machine, field);
    if (field->flags & FIELD_STATIC)
        return machine_point_at(machine, machine_static_field(machine, field), field->type, 0);
    machine_require(machine, has_instance && (instance.kind != VALUE_STRUCT || step->opcode == OP_LDFLD),
                    "a field has no instance");
    machine_cover_layout(machine, field->owner);
    machine_imitate_layout(machine, field->owner);
    struct pointer pointer = point_at_instance(machine, instance, field->owner);
    pointer.offset += find_placed(machine, field)->offset;
    pointer.target = field->type;
    pointer.read_only = false;
    if (!machine_instance_shape(machine, field->owner).fixed_offsets &&
        type_layout(machine->thread, field->owner)->repeat == 1)
        pointer.extent = (struct extent){field->type, (uint32_t)pointer.offset, 1, false};
    return arena_copy(machine->arena, &pointer, sizeof pointer);
}

static void load_field(struct machine *machine, const struct step *step)
{
    struct value value = machine_load(machine, point_at_field(machine, step), step->field->type);
    if (value.kind == VALUE_OBJECT && value.object != NULL && step->field->flags & FIELD_STATIC &&
        step->field->flags & FIELD_INIT_ONLY)
        value.object->read_only_static = true;
    machine_push(machine, value);
}

static void load_field_address(struct machine *machine, const struct step *step)
{
    machine_push(machine, value_byref(point_at_field(machine, step)));
}

static void store_field(struct machine *machine, const struct step *step)
{
    struct value value = machine_pop(machine);
    machine_store(machine, point_at_field(machine, step), step->field->type, value);
}

static void load_null(struct machine *machine, UNUSED const struct step *step)
{
    machine_push(machine, value_object(NULL));
}

/* III.4.16: equal literals are one object. */
static void load_string(struct machine *machine, const struct step *step)
{
    const struct image *image = &machine->top->frame->code->method->owner->assembly->lookup->image;
    struct bytes text = image_user_string(image, (struct token){(uint32_t)step->number});
    machine_require(machine, text.data != NULL, "the metadata is malformed");
    machine_spend(machine, text.size / 64);
    text.size &= ~(size_t)1;
    struct object *string = machine_recall(machine, text, NULL);
    if (string == NULL) {
        string = machine_allocate(machine, step->type);
        string->text = text;
        machine_note(machine, text, NULL, string);
    }
    machine_push(machine, value_new_object(string));
}

struct object *machine_type_object(struct machine *machine, const struct type *type)
{
    struct object *object = machine_recall(machine, BYTES("type"), type);
    if (object == NULL) {
        object = machine_allocate(machine, machine_core_type(machine, "System.RuntimeType"));
        object->meaning = type;
        machine_note(machine, BYTES("type"), type, object);
    }
    return object;
}

static struct value make_handle(struct machine *machine, const char *name, struct object *object)
{
    struct value handle = machine_default(machine, machine_core_type(machine, name));
    machine_require(machine, handle.kind == VALUE_STRUCT, "the core library lacks a type");
    machine_write(machine, handle.block, 0, object->type, value_object(object));
    return handle;
}

struct value machine_type_handle(struct machine *machine, const struct type *type)
{
    return make_handle(machine, "System.RuntimeTypeHandle", machine_type_object(machine, type));
}

struct object *machine_handle_object(struct machine *machine, struct value handle)
{
    machine_require(machine, handle.kind == VALUE_STRUCT, "a value is of the wrong type");
    struct object *object =
        machine_read(machine, handle.block, 0, type_builtin(machine->thread, ELEMENT_OBJECT)).object;
    machine_require(machine, object != NULL, "a handle is empty");
    return object;
}

/* `number` is the kind of operand. */
static void load_token(struct machine *machine, const struct step *step)
{
    if (step->number == OPERAND_TYPE) {
        MACHINE_COVER(machine, AREA_LOAD, machine_type_sort(step->type), machine_sharing(machine));
        machine_push(machine, machine_type_handle(machine, step->type));
        return;
    }
    struct object *member = machine_allocate(machine, type_builtin(machine->thread, ELEMENT_OBJECT));
    member->field = step->number == OPERAND_FIELD ? step->field : NULL;
    machine_push(machine,
                 make_handle(machine,
                             member->field != NULL ? "System.RuntimeFieldHandle" : "System.RuntimeMethodHandle",
                             member));
}

static void box(struct machine *machine, const struct step *step)
{
    machine_push(machine, machine_box(machine, step->type, machine_pop(machine)));
}

static void unbox(struct machine *machine, const struct step *step)
{
    machine_push(machine, value_byref(machine_unbox(machine, machine_pop(machine), step->type)));
}

static void unbox_any(struct machine *machine, const struct step *step)
{
    machine_push(machine, machine_unbox_any(machine, machine_pop(machine), step->type));
}

static void cast(struct machine *machine, const struct step *step)
{
    machine_push(machine, machine_cast(machine, machine_pop(machine), step->type));
}

static void test_instance(struct machine *machine, const struct step *step)
{
    struct value value = machine_pop(machine);
    bool passes = machine_object_or_null(machine, value) != NULL && machine_is_instance(machine, value, step->type);
    value.type = step->type;
    machine_push(machine, passes ? value : value_object(NULL));
}

operation_table machine_object_operations = {
    [OP_LDFLD] = {.run = load_field},
    [OP_LDSFLD] = {.run = load_field},
    [OP_LDFLDA] = {.run = load_field_address},
    [OP_LDSFLDA] = {.run = load_field_address},
    [OP_STFLD] = {.run = store_field},
    [OP_STSFLD] = {.run = store_field},
    [OP_LDNULL] = {.run = load_null},
    [OP_LDSTR] = {.run = load_string, ELEMENT_STRING},
    [OP_LDTOKEN] = {.run = load_token},
    [OP_BOX] = {.run = box},
    [OP_UNBOX] = {.run = unbox},
    [OP_UNBOX_ANY] = {.run = unbox_any},
    [OP_CASTCLASS] = {.run = cast},
    [OP_ISINST] = {.run = test_instance},
};
