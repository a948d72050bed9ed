/* The one place where the machine asks which method a virtual call reaches. */
#include "lib/program/machine/machine.h"

/* Shared code reaches a static method that has no single body through a stub, which the JIT refuses if it needs a
 * generic context. */
static bool is_stub_invalid(struct call_site site)
{
    return site.looked_up && site.method->flags & METHOD_STATIC && site.method->arguments.count == 0 &&
           machine_is_shared(site.method->owner);
}

const struct method *machine_find_target(struct machine *machine, struct call_site site)
{
    struct call_target target =
        machine_imitate_call(machine, site, dispatch_call(machine->thread, site.receiver, site.method));
    machine_cover_call(machine, site, target);
    if (is_stub_invalid(site) && (target.outcome == CALL_NO_BODY || target.outcome == CALL_AMBIGUOUS))
        machine_raise(machine, "System.InvalidProgramException");
    switch (target.outcome) {
    case CALL_RESOLVED:
        return target.method;
    case CALL_ARRAY_STUB:
        return site.method;
    case CALL_NO_BODY:
        machine_raise(machine, "System.EntryPointNotFoundException");
    case CALL_AMBIGUOUS:
        /* The JIT's own look-up takes the first default, and leaves it in the runtime's cache if it has code by then.
         */
        machine_require(machine, site.way != WAY_CONSTRAINED || !type_is_value(site.receiver) || !machine->ran_default,
                        "it depends on which default methods CoreCLR has compiled before");
        machine_raise(machine, "System.Runtime.AmbiguousImplementationException");
    case CALL_CRASH:
        machine_crash(machine);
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
    machine_require(machine, method->owner->kind != KIND_INTERFACE || !(method->flags & METHOD_FINAL),
                    "the JIT may or may not call a final method of an interface directly");
    return machine_find_target(machine, (struct call_site){way, method, type, receiver.type, receiver.known, false});
}

static bool share_code(struct machine *machine, const struct type *left, const struct type *right)
{
    bool alike = left->definition == right->definition;
    for (uint32_t index = 0; alike && left != right && index < left->arguments.count; index++) {
        const struct type *first = left->arguments.items[index], *second = right->arguments.items[index];
        machine_spend(machine, 1);
        alike = type_is_reference(first) ? type_is_reference(second) : share_code(machine, first, second);
    }
    return alike;
}

static bool is_own(struct machine *machine, const struct type *receiver, const struct method *method)
{
    const struct method *target = dispatch_call(machine->thread, receiver, method).method;
    return target != NULL && target->owner == receiver;
}

/* Shared code cannot tell apart the interfaces of a struct that differ only in reference types. The JIT goes by the
 * last of them, although III.2.1 asks for a box exactly where the struct lacks the method. */
bool machine_boxes_receiver(struct machine *machine, struct call_site site)
{
    if (!site.looked_up || site.method->owner->kind != KIND_INTERFACE)
        return false;
    struct type_list interfaces = type_interfaces(machine->thread, site.receiver);
    const struct type *last = NULL;
    uint32_t count = 0;
    for (uint32_t index = 0; index < interfaces.count; index++) {
        if (share_code(machine, interfaces.items[index], site.method->owner)) {
            last = interfaces.items[index];
            count++;
        }
    }
    if (count < 2 || deviates(machine->thread, DEVIATION_CONSTRAINED_EXACTLY))
        return false;
    machine_require(machine, site.method->flags & METHOD_VIRTUAL, "shared code constrains a call that is not virtual");
    if (!is_own(machine, site.receiver, method_on(machine->thread, site.method, last)))
        return true;
    if (!is_own(machine, site.receiver, site.method))
        machine_raise(machine, "System.NotSupportedException");
    return false;
}

struct value machine_this(struct machine *machine, const struct method *method, struct value receiver)
{
    if (!type_is_value(method->owner))
        return receiver;
    const struct object *box = machine_object_of(machine, receiver);
    machine_require(machine, box->type == method->owner, "a receiver is of the wrong type");
    return value_byref(machine_point_at(machine, box->block, box->type, 0));
}
