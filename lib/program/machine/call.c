/* Each way of calling a method (III.2.1, III.2.4, III.3.19, III.3.20, III.4.2, III.4.18 and III.4.21). */
#include "lib/program/machine/machine.h"

static bool is_vector_stub(struct invocation invocation)
{
    const struct method *method = invocation.method;
    return method->flags & METHOD_ABSTRACT && !(method->flags & METHOD_STATIC) && method->owner->arguments.count == 1 &&
           invocation.arguments[0].kind == VALUE_OBJECT && invocation.arguments[0].object != NULL &&
           invocation.arguments[0].object->type->kind == KIND_VECTOR;
}

struct value machine_invoke(struct machine *machine, struct invocation invocation)
{
    struct value result = {0};
    while (invocation.method != NULL) {
        const struct method *method = invocation.method;
        machine_spend(machine, 1);
        machine_require(machine,
                        invocation.count + 1 ==
                            machine_signature(machine, method)->arguments.count + !(method->flags & METHOD_STATIC),
                        "a call has the wrong number of arguments");
        machine_require(machine, !type_is_array(method->owner), "a method of an array is called indirectly");
        if (bytes_are(method->name, "Invoke") && type_is_delegate(machine->thread, method->owner))
            invocation = machine_open_delegate(machine, invocation);
        else if (is_vector_stub(invocation))
            return machine_vector_method(machine, invocation);
        else if (machine_is_framework(machine, method->owner) && machine_run_library(machine, invocation, &result))
            break;
        else
            result = machine_interpret(machine, &invocation);
    }
    return result;
}

bool machine_passes_as(struct machine *machine, const struct type *from, const struct type *to)
{
    if (type_is_reference(from))
        return type_casts_to(machine->thread, from, to);
    return from == to || (from->element == to->element && element_size(from->element) != 0);
}

/* Takes the parameters from the stack. With `first` as 1, the first argument is left for the caller to fill in. */
static struct invocation pop_arguments(struct machine *machine, const struct type *signature, uint32_t first)
{
    uint32_t count = signature->arguments.count - 1;
    struct invocation invocation = {NULL, ARENA_ARRAY(machine->arena, struct value, first + count), first + count};
    for (uint32_t index = count; index != 0; index--)
        invocation.arguments[first + index - 1] =
            machine_coerce(machine, machine_pop(machine), signature->arguments.items[index]);
    return invocation;
}

static struct invocation pop_call(struct machine *machine, const struct method *method)
{
    bool has_this = !(method->flags & METHOD_STATIC);
    struct invocation invocation = pop_arguments(machine, machine_signature(machine, method), has_this);
    invocation.method = method;
    if (has_this)
        invocation.arguments[0] = machine_pop(machine);
    return invocation;
}

static void hand_over(struct machine *machine, struct invocation invocation)
{
    struct activation *top = machine->top;
    const struct type *result = type_element(machine_signature(machine, invocation.method));
    machine_require(machine,
                    top->height == 0 && top->clause == NULL &&
                        machine_passes_as(machine, result, top->frame->code->result),
                    "a tail call does not fit its caller");
    top->frame->successor = invocation;
    top->done = true;
}

static void finish_call(struct machine *machine, const struct step *step, const struct type *signature,
                        struct invocation invocation)
{
    if (step->tail && !type_is_array(invocation.method->owner)) {
        hand_over(machine, invocation);
        return;
    }
    struct value result = type_is_array(invocation.method->owner) && step->opcode != OP_CALLI &&
                                  !(invocation.method->flags & METHOD_RUNTIME_SPECIAL_NAME)
                              ? machine_array_method(machine, invocation, step->read_only)
                              : machine_invoke(machine, invocation);
    if (type_element(signature)->element != ELEMENT_VOID)
        machine_push(machine, machine_coerce(machine, result, type_element(signature)));
}

static struct call_site constrained_site(const struct step *step, enum call_way way)
{
    return (struct call_site){way, step->method, step->constrained, step->constrained, true, step->looked_up};
}

/* The target of call or ldftn. */
static const struct method *direct_target(struct machine *machine, const struct step *step, enum call_way way)
{
    const struct method *method = step->method;
    bool static_virtual = (method->flags & (METHOD_STATIC | METHOD_VIRTUAL)) == (METHOD_STATIC | METHOD_VIRTUAL);
    if (step->constrained == NULL)
        return dispatch_direct(machine->thread, method);
    machine_require(machine, static_virtual, "constrained. stands before a method that is not static and virtual");
    return machine_find_target(machine, constrained_site(step, way));
}

static void call(struct machine *machine, const struct step *step)
{
    struct invocation invocation = pop_call(machine, step->method);
    machine_require(machine, step->constrained != NULL || !(step->method->flags & METHOD_ABSTRACT),
                    "an abstract method is called directly");
    invocation.method = direct_target(machine, step, WAY_STATIC);
    finish_call(machine, step, machine_signature(machine, step->method), invocation);
}

static void bind_to_object(struct machine *machine, struct invocation *invocation, enum call_way way)
{
    invocation->method = machine_find_target_on(machine, way, invocation->method, invocation->arguments[0]);
    invocation->arguments[0] = machine_this(machine, invocation->method, invocation->arguments[0]);
}

static void bind_constrained(struct machine *machine, struct invocation *invocation, const struct step *step)
{
    const struct type *type = step->constrained;
    struct value *self = &invocation->arguments[0];
    if (type_is_reference(type)) {
        *self = machine_load(machine, machine_pointer_of(machine, *self), type);
        bind_to_object(machine, invocation, WAY_CONSTRAINED);
        return;
    }
    struct call_site site = constrained_site(step, WAY_CONSTRAINED);
    bool boxes = machine_boxes_receiver(machine, site);
    invocation->method = machine_find_target(machine, site);
    if (boxes || invocation->method->owner != type) {
        *self = machine_box(machine, type, machine_load(machine, machine_pointer_of(machine, *self), type));
        machine_object_of(machine, *self);
        *self = machine_this(machine, invocation->method, *self);
    }
}

static void call_virtual(struct machine *machine, const struct step *step)
{
    machine_require(machine, !(step->method->flags & METHOD_STATIC), "a static method is called on an object");
    struct invocation invocation = pop_call(machine, step->method);
    machine_imitate_type_test(machine, invocation);
    if (step->constrained != NULL)
        bind_constrained(machine, &invocation, step);
    else
        bind_to_object(machine, &invocation, WAY_CALLVIRT);
    finish_call(machine, step, machine_signature(machine, step->method), invocation);
}

static void call_indirect(struct machine *machine, const struct step *step)
{
    struct value function = machine_pop(machine);
    machine_require(machine, function.kind == VALUE_FUNCTION, "an operand is no method");
    const struct type *signature = step->type, *actual = machine_signature(machine, function.method);
    bool has_this = signature->flags & CONVENTION_HAS_THIS;
    uint32_t listed_this = has_this && signature->flags & CONVENTION_EXPLICIT_THIS;
    bool fits = has_this == !(function.method->flags & METHOD_STATIC) &&
                signature->arguments.count == actual->arguments.count + listed_this &&
                machine_passes_as(machine, type_element(actual), type_element(signature));
    for (uint32_t index = 1; fits && index < actual->arguments.count; index++)
        fits =
            machine_passes_as(machine, signature->arguments.items[index + listed_this], actual->arguments.items[index]);
    machine_require(machine, fits, "calli does not fit its method");
    struct invocation invocation = pop_call(machine, function.method);
    MACHINE_COVER(machine, AREA_DELEGATE, signature->flags, function.dispatched,
                  machine_type_sort(function.method->owner), function.method->arguments.count != 0,
                  machine_is_shared_method(function.method), step->tail);
    if (function.dispatched)
        invocation.arguments[0] = machine_this(machine, function.method, invocation.arguments[0]);
    finish_call(machine, step, signature, invocation);
}

static void jump(struct machine *machine, const struct step *step)
{
    const struct frame *frame = machine->top->frame;
    const struct code *code = frame->code;
    machine_require(machine, machine_signature(machine, step->method) == machine_signature(machine, code->method),
                    "a tail call does not fit its caller");
    machine_require(machine, !machine_is_shared_method(step->method) && !machine_is_shared_method(code->method),
                    "jmp cannot pass on a generic context");
    struct value *arguments = ARENA_ARRAY(machine->arena, struct value, code->argument_count);
    for (uint32_t index = 0; index < code->argument_count; index++)
        arguments[index] = machine_read(machine, frame->variables[index], 0, code->variables[index].type);
    hand_over(machine,
              (struct invocation){dispatch_direct(machine->thread, step->method), arguments, code->argument_count});
}

static void load_function(struct machine *machine, const struct step *step)
{
    machine_imitate_function(machine, step->method);
    machine_push(machine,
                 (struct value){.kind = VALUE_FUNCTION, .method = direct_target(machine, step, WAY_STATIC_LDFTN)});
}

static void load_virtual_function(struct machine *machine, const struct step *step)
{
    struct value receiver = machine_pop(machine);
    bool is_direct = (step->method->flags & (METHOD_VIRTUAL | METHOD_FINAL)) != METHOD_VIRTUAL ||
                     step->method->owner->flags & TYPE_SEALED;
    machine_require(machine, machine_object_or_null(machine, receiver) != NULL || !is_direct,
                    "CoreCLR does not check for null where ldvirtftn has only one possible target");
    const struct method *method = machine_skips_pointer_check(machine, receiver)
                                      ? step->method
                                      : machine_find_target_on(machine, WAY_LDVIRTFTN, step->method, receiver);
    machine_push(machine, (struct value){.kind = VALUE_FUNCTION, .dispatched = true, .method = method});
}

struct value machine_construct(struct machine *machine, struct invocation invocation)
{
    const struct type *type = invocation.method->owner;
    machine_require(machine, !(type->flags & TYPE_ABSTRACT), "it makes an instance of an abstract class");
    if (!type_is_value(type)) {
        struct value object = invocation.arguments[0] = value_new_object(machine_allocate(machine, type));
        machine_invoke(machine, invocation);
        return object;
    }
    struct block *block = machine_block(machine, machine_shape(machine, type).size, false);
    invocation.arguments[0] = value_byref(machine_point_at(machine, block, type, 0));
    machine_invoke(machine, invocation);
    return machine_read(machine, block, 0, type);
}

static void new_object(struct machine *machine, const struct step *step)
{
    const struct method *method = step->method;
    const struct type *type = method->owner;
    machine_require(machine, bytes_are(method->name, ".ctor") && !(method->flags & METHOD_STATIC),
                    "newobj names no constructor");
    struct invocation invocation = pop_arguments(machine, machine_signature(machine, method), !type_is_array(type));
    invocation.method = method;
    if (type_is_array(type))
        machine_push(machine, machine_array_method(machine, invocation, false));
    else if (type_is_delegate(machine->thread, type) && invocation.count == 3)
        machine_push(machine, machine_new_delegate(machine, type, invocation.arguments[1], invocation.arguments[2]));
    else
        machine_push(machine, machine_construct(machine, invocation));
}

operation_table machine_call_operations = {
    [OP_CALL] = {.run = call},           [OP_CALLVIRT] = {.run = call_virtual},
    [OP_CALLI] = {.run = call_indirect}, [OP_JMP] = {.run = jump},
    [OP_LDFTN] = {.run = load_function}, [OP_LDVIRTFTN] = {.run = load_virtual_function},
    [OP_NEWOBJ] = {.run = new_object},
};
