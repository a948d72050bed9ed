/* The budget, the evaluation stack, and small questions that every part of the machine asks. */
#include "lib/program/machine/machine.h"

enum { MEMORY_LIMIT = 32 << 20 };

const char *const machine_doubts[DOUBT_COUNT] = {
    [DOUBT_UNINITIALIZED] = "it depends on uninitialized memory",
    [DOUBT_PADDING] = "it depends on padding",
    [DOUBT_LAYOUT] = "it depends on an automatic layout",
    [DOUBT_ADDRESS] = "it depends on an address",
    [DOUBT_NAN] = "it depends on the bits of a NaN",
    [DOUBT_RANGE] = "it depends on a shift or a conversion that is out of range",
    [DOUBT_TIMING] = "it depends on when a beforefieldinit constructor runs",
    [DOUBT_EARLIER] = "it depends on an earlier observation that has no answer",
};

void machine_give_up(struct machine *machine, const char *reason)
{
    machine->reason = reason;
    longjmp(machine->escape, 1);
}

void machine_crash(struct machine *machine)
{
    machine_give_up(machine, NULL);
}

void machine_spend(struct machine *machine, uint64_t steps)
{
    machine_require(machine, steps < machine->steps, "it takes too many steps");
    machine_require(machine, machine->arena->reserved < MEMORY_LIMIT, "it takes too much memory");
    machine->steps -= steps;
}

void machine_push(struct machine *machine, struct value value)
{
    struct activation *top = machine->top;
    machine_require(machine, top->height < top->frame->code->body->max_stack, "the stack overflows");
    top->stack[top->height++] = value;
}

struct value machine_pop(struct machine *machine)
{
    machine_require(machine, machine->top->height != 0, "the stack underflows");
    return machine->top->stack[--machine->top->height];
}

int64_t machine_index(struct machine *machine, struct value value)
{
    machine_require(machine, value.kind == VALUE_INT32 || value.kind == VALUE_NATIVE, "an operand is no integer");
    machine_require(machine, value.doubt == DOUBT_NONE, machine_doubts[value.doubt]);
    return value.integer;
}

struct object *machine_object_or_null(struct machine *machine, struct value value)
{
    machine_require(machine, value.kind == VALUE_OBJECT, "an operand is no object");
    return value.object;
}

struct object *machine_object_of(struct machine *machine, struct value value)
{
    struct object *object = machine_object_or_null(machine, value);
    if (object == NULL)
        machine_raise(machine, "System.NullReferenceException");
    return object;
}

void *machine_recall(struct machine *machine, struct bytes topic, const void *subject)
{
    return (void *)map_get(&machine->records, topic, (uintptr_t)subject);
}

void machine_note(struct machine *machine, struct bytes topic, const void *subject, const void *record)
{
    *map_slot(&machine->records, topic, (uintptr_t)subject) = (uintptr_t)record;
}

const struct type *machine_core_type(struct machine *machine, const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *space = arena_string(machine->arena, bytes_slice(bytes_of(name), 0, (size_t)(dot - name)));
    const struct type *type = type_core(machine->thread, space, dot + 1);
    machine_require(machine, type_load(machine->thread, type) == NULL, "the core library lacks a type");
    return type;
}

bool machine_is_framework(const struct machine *machine, const struct type *type)
{
    VECTOR_EACH (file, machine->program->files)
        if (type->assembly == NULL || *file == type->assembly->lookup)
            return false;
    return true;
}

const struct method *machine_find_method(struct machine *machine, const struct type *type, const char *name)
{
    struct method_list methods = type_methods(machine->thread, type);
    struct bytes wanted = bytes_of(name);
    machine_spend(machine, methods.count / 16);
    for (uint32_t index = 0; index < methods.count; index++)
        if (bytes_equal(methods.items[index]->name, wanted) &&
            method_signature(machine->thread, methods.items[index])->arguments.count == 1)
            return method_on(machine->thread, methods.items[index], type);
    return NULL;
}

bool machine_is_shared(const struct type *type)
{
    return type_arguments_share_code(type_context(type).type);
}

bool machine_is_shared_method(const struct method *method)
{
    return machine_is_shared(method->owner) || type_arguments_share_code(method->arguments);
}
