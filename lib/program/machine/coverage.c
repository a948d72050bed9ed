/* The parts of the model. Each is a few coarse facts that a compiler is likely to branch on, and holds no name. */
#include "lib/program/machine/machine.h"

void machine_cover(struct machine *machine, const uint64_t *facts, size_t count)
{
    machine->coverage->reach(machine->coverage->context, machine->observation,
                             bytes_hash((struct bytes){(const uint8_t *)facts, count * sizeof *facts}, 0));
}

static uint64_t genericness(bool generic, bool shared)
{
    return (uint64_t)generic + shared;
}

uint64_t machine_type_sort(const struct type *type)
{
    if (type == NULL)
        return 0;
    uint64_t detail = genericness(type_context(type).type.count != 0, machine_is_shared(type));
    if (type_is_array(type))
        detail = type_is_array(type_element(type)) ? 2 : type_is_value(type_element(type));
    else if (type_is_nullable(type) || type->element == ELEMENT_OBJECT)
        detail = 3;
    else if (type_is_byref_like(type) || type->element == ELEMENT_STRING)
        detail = 4;
    return 1 + type->kind + (detail << 4);
}

uint64_t machine_sharing(const struct machine *machine)
{
    if (machine->top == NULL || machine->top->frame == NULL)
        return 0;
    const struct method *method = machine->top->frame->code->method;
    return genericness(method != method->definition, machine_is_shared_method(method));
}

enum opcode machine_opcode(const struct machine *machine)
{
    const struct activation *top = machine->top;
    return top == NULL || top->frame == NULL || top->next == 0 ? OPCODE_LIMIT
                                                               : top->frame->code->steps[top->next - 1].opcode;
}

/* The route in full with little else, and the way of calling in full with little of the route. */
void machine_cover_call(struct machine *machine, struct call_site site, struct call_target target)
{
    if (machine->coverage == NULL)
        return;
    const struct method *method = site.method;
    struct call_route route = dispatch_route(machine->thread, site.receiver, method, target.method);
    uint64_t generic_method = method->arguments.count != 0, is_static = (method->flags & METHOD_STATIC) != 0;
    MACHINE_COVER(machine, AREA_ROUTE, route.choice, route.rivals, target.outcome, is_static, generic_method,
                  site.known);
    MACHINE_COVER(machine, AREA_CALL, route.choice, target.outcome, site.way, site.known, generic_method,
                  type_is_value(site.receiver),
                  machine_is_shared_method(target.method != NULL ? target.method : method),
                  machine_sharing(machine) == 2);
    MACHINE_COVER(machine, AREA_CALL, site.way, site.known, machine_type_sort(site.receiver),
                  machine_type_sort(method->owner), (site.receiver->flags & TYPE_SEALED) != 0,
                  machine_sharing(machine));
}

static const struct type *first_argument(const struct type *type)
{
    return type->arguments.count == 0 ? NULL : type->arguments.items[0];
}

void machine_cover_cast(struct machine *machine, struct value value, const struct type *to)
{
    if (machine->coverage == NULL)
        return;
    const struct type *from = value.object->type, *inner_from = first_argument(from), *inner_to = first_argument(to);
    uint64_t outcome = from == to ? 2 : type_casts_to(machine->thread, from, to);
    MACHINE_COVER(machine, AREA_CAST, machine_opcode(machine), from->kind, machine_type_sort(to), outcome, value.known,
                  machine_sharing(machine) == 2);
    if (inner_from != NULL && inner_to != NULL)
        MACHINE_COVER(machine, AREA_CAST, from->kind, to->kind, inner_from->kind, inner_to->kind, outcome,
                      inner_from->element == inner_to->element,
                      to->definition == NULL ? 0 : first_argument(to->definition)->flags & GENERIC_VARIANCE_MASK);
}

void machine_cover_layout(struct machine *machine, const struct type *type)
{
    if (machine->coverage == NULL || type->definition == NULL)
        return;
    const struct layout *layout = type_layout(machine->thread, type);
    const struct type *base = type_base(machine->thread, type);
    uint64_t base_size = base == NULL ? 0 : type_layout(machine->thread, base)->size, nested = 0;
    bool overlaps = false;
    for (uint32_t index = 0; index < layout->field_count && index < 16; index++) {
        const struct placed_field *field = &layout->fields[index];
        if (field->type->kind == KIND_STRUCT)
            nested |= 1U << ((field->type->flags & TYPE_LAYOUT_MASK) / TYPE_SEQUENTIAL_LAYOUT);
        for (const struct placed_field *other = layout->fields; other < field; other++)
            overlaps |= field->offset < other->offset + other->size && other->offset < field->offset + field->size;
    }
    uint64_t kind = type->flags & TYPE_LAYOUT_MASK;
    MACHINE_COVER(machine, AREA_LAYOUT, kind, machine_type_sort(type), nested, overlaps, layout->references.count != 0,
                  layout->repeat > 1, layout->stated_size != 0,
                  base_size == 0 ? 0 : 1 + (base_size % POINTER_SIZE != 0));
    MACHINE_COVER(machine, AREA_LAYOUT, kind, type->kind, layout->alignment, size_min(layout->size, 33),
                  layout->references.count != 0);
}
