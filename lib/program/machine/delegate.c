/* Delegates (II.14.6). One is closed over its target if its method takes one argument more than Invoke. */
#include "lib/program/machine/machine.h"

static const struct type *invoke_signature(struct machine *machine, const struct type *type)
{
    struct method_list methods = type_methods(machine->thread, type);
    for (uint32_t index = 0; index < methods.count; index++)
        if (bytes_are(methods.items[index]->name, "Invoke"))
            return machine_signature(machine, method_on(machine->thread, methods.items[index], type));
    machine_give_up(machine, "the metadata is malformed");
}

struct value machine_new_delegate(struct machine *machine, const struct type *type, struct value target,
                                  struct value function)
{
    machine_require(machine, function.kind == VALUE_FUNCTION, "an operand is no method");
    const struct method *method = function.method;
    const struct type *offered = machine_signature(machine, method), *wanted = invoke_signature(machine, type);
    bool is_static = method->flags & METHOD_STATIC;
    uint32_t extra = offered->arguments.count + !is_static - wanted->arguments.count;
    machine_require(machine, extra <= 1 && machine_passes_as(machine, type_element(offered), type_element(wanted)),
                    "a delegate does not fit its method");
    for (uint32_t back = 1; back < size_min(offered->arguments.count, wanted->arguments.count); back++)
        machine_require(machine,
                        machine_passes_as(machine, wanted->arguments.items[wanted->arguments.count - back],
                                          offered->arguments.items[offered->arguments.count - back]),
                        "a delegate does not fit its method");
    MACHINE_COVER(machine, AREA_DELEGATE, extra, is_static, function.dispatched, machine_type_sort(method->owner),
                  method->arguments.count != 0, machine_is_shared_method(method), machine_sharing(machine));
    machine_imitate_delegate(machine, function);
    struct object *delegate = machine_allocate(machine, type);
    delegate->delegate.target = machine_object_or_null(machine, target);
    delegate->delegate.method = method;
    delegate->delegate.closed = extra == 1;
    if (extra == 1 && !is_static && target.object == NULL)
        machine_raise(machine, "System.ArgumentException");
    return value_new_object(delegate);
}

struct invocation machine_open_delegate(struct machine *machine, struct invocation invoke)
{
    const struct object *delegate =
        machine_object_of(machine, machine_coerce(machine, invoke.arguments[0], invoke.method->owner));
    const struct method *method = delegate->delegate.method;
    machine_require(machine, method != NULL, "a delegate has no method");
    if (delegate->delegate.closed) {
        struct value target = value_object(delegate->delegate.target);
        invoke.arguments[0] = method->flags & METHOD_STATIC ? target : machine_this(machine, method, target);
        return (struct invocation){method, invoke.arguments, invoke.count};
    }
    struct invocation call = {method, invoke.arguments + 1, invoke.count - 1};
    if ((method->flags & (METHOD_VIRTUAL | METHOD_STATIC)) == METHOD_VIRTUAL && !type_is_value(method->owner)) {
        machine_require(machine, method->arguments.count == 0 && call.count != 0,
                        "an open delegate has a generic virtual method");
        call.method = machine_find_target_on(machine, WAY_OPEN_DELEGATE, method, call.arguments[0]);
        call.arguments[0] = machine_this(machine, call.method, call.arguments[0]);
    }
    return call;
}
