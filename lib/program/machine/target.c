/* The one place where the machine asks which method a virtual call reaches. */
#include "lib/program/machine/machine.h"

const struct method *machine_find_target(struct machine *machine, struct call_site site)
{
    struct call_target target = dispatch_call(machine->thread, site.receiver, site.method);
    machine_cover_call(machine, site, target);
    switch (target.outcome) {
    case CALL_RESOLVED:
        return target.method;
    case CALL_ARRAY_STUB:
        return site.method;
    case CALL_NO_BODY:
        machine_raise(machine, "System.EntryPointNotFoundException");
    case CALL_AMBIGUOUS:
        machine_raise(machine, "System.Runtime.AmbiguousImplementationException");
    case CALL_UNRELATED:
        machine_give_up(machine, "a receiver is of the wrong type");
    default:
        machine_give_up(machine, "the loader gave up");
    }
}

const struct method *machine_find_target_on(struct machine *machine, enum call_way way, const struct method *method,
                                            struct value receiver)
{
    machine_require(machine, !(method->flags & METHOD_STATIC), "a static method is called on an object");
    const struct type *type = machine_object_of(machine, receiver)->type;
    if (!(method->flags & METHOD_VIRTUAL))
        return method;
    return machine_find_target(machine, (struct call_site){way, method, type, receiver.type, receiver.known});
}

struct value machine_this(struct machine *machine, const struct method *method, struct value receiver)
{
    if (!type_is_value(method->owner))
        return receiver;
    const struct object *box = machine_object_of(machine, receiver);
    machine_require(machine, box->type == method->owner, "a receiver is of the wrong type");
    return value_byref(machine_point_at(machine, box->block, box->type, 0));
}
