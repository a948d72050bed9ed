/* Imitations of the known causes (lib/typesystem/deviation.h) that drop a check or misplace a field. What the program
 * does after that is beyond the model, so most of them give up with a reason that stands for any answer. */
#include "lib/program/machine/machine.h"

static void stray(struct machine *machine, bool applies, enum deviation deviation, const char *reason)
{
    machine_require(machine, !(applies && deviates(machine->thread, deviation)), reason);
}

/* A compiler asks this of the whole program. The run so far is as near as the model gets. */
static bool seems_unallocated(struct machine *machine, const struct type *type)
{
    return (type_is_array(type) || (type->kind == KIND_CLASS && !machine_is_framework(machine, type))) &&
           machine_recall(machine, BYTES("allocated"), type) == NULL;
}

void machine_note_allocation(struct machine *machine, const struct type *type)
{
    if (machine->program->framework.asked != NULL)
        machine_note(machine, BYTES("allocated"), type, type);
}

void machine_imitate_mismatch(struct machine *machine, const struct type *array, const struct type *seen)
{
    stray(machine, array->kind == KIND_ARRAY && type_is_array(seen), DEVIATION_ARRAY_TAKEN_FOR_SEALED,
          DEVIATION_ANY_ANSWER);
    stray(machine,
          !machine_is_framework(machine, seen) && seen != type_element(array) &&
              seems_unallocated(machine, type_element(array)),
          DEVIATION_UNALLOCATED_SUBCLASS, DEVIATION_ANY_ANSWER);
}

/* The call of an array's Set that takes the result of the current step, after any conversions; or NULL. */
static const struct step *pending_store(const struct activation *top)
{
    const struct code *code = top->frame->code;
    for (const struct step *step = code->steps + top->next; step < code->steps + code->step_count; step++) {
        if (step->opcode == OP_CALL && step->run == machine_call_operations[OP_CALL].run)
            return type_is_array(step->method->owner) && bytes_are(step->method->name, "Set") ? step : NULL;
        if (step->run == NULL || strncmp(il_opcodes[step->opcode].name, "conv.", strlen("conv.")) != 0)
            break;
    }
    return NULL;
}

void machine_imitate_early_check(struct machine *machine)
{
    struct activation *top = machine->top;
    const struct step *store = machine_opcode(machine) == OPCODE_LIMIT ? NULL : pending_store(top);
    if (store == NULL || il_opcodes[machine_opcode(machine)].pushes != 1)
        return;
    uint32_t rank = machine_signature(machine, store->method)->arguments.count - 2;
    if (top->height <= rank || !deviates(machine->thread, DEVIATION_ARRAY_CHECKED_FIRST))
        return;
    top->next = top->frame->code->step_count; /* so that a failing check does not come here again */
    machine_check_element(machine, top->stack + top->height - rank - 1, rank, type_element(store->method->owner));
}

bool machine_loses_interfaces(struct machine *machine, const struct type *from, const struct type *to)
{
    const struct type *wanted = to->arguments.count == 1 ? to->arguments.items[0] : to;
    return type_is_array(from) && wanted != to && wanted->kind == KIND_INTERFACE &&
           seems_unallocated(machine, type_element(from)) && deviates(machine->thread, DEVIATION_UNALLOCATED_ELEMENT);
}

static bool names_general_array(const struct type *type)
{
    bool found = type->kind == KIND_ARRAY;
    for (uint32_t index = 0; !found && index < type->arguments.count; index++)
        found = names_general_array(type->arguments.items[index]);
    return found;
}

void machine_imitate_overload(struct machine *machine, const struct method *method)
{
    stray(machine, method->arguments.count != 0 && names_general_array(machine_signature(machine, method->definition)),
          DEVIATION_BOUNDS_IGNORED, DEVIATION_ANY_END);
}

static bool has_layout(const struct type *type)
{
    return type != NULL && (type->flags & TYPE_LAYOUT_MASK) != TYPE_AUTO_LAYOUT;
}

static bool packs_references(struct machine *machine, const struct type *type)
{
    const struct lookup *lookup = type->assembly->lookup;
    uint32_t packing =
        image_cell(&lookup->image, lookup_child(lookup, TABLE_CLASS_LAYOUT, type->token), CLASS_LAYOUT_PACKING_SIZE);
    return packing != 0 && packing < POINTER_SIZE && type_layout(machine->thread, type)->references.count != 0;
}

void machine_imitate_layout(struct machine *machine, const struct type *owner)
{
    if (!has_layout(owner))
        return;
    stray(machine, (owner->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT && packs_references(machine, owner),
          DEVIATION_PACKED_REFERENCES, DEVIATION_ANY_END);
    stray(machine, owner->kind == KIND_CLASS && has_layout(type_base(machine->thread, owner)),
          DEVIATION_LAYOUT_UNDER_LAYOUT, DEVIATION_ANY_END);
}
