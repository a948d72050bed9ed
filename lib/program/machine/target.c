/* The one place where the machine asks which method a virtual call reaches. */
#include "lib/program/machine/machine.h"

/* Shared code reaches a static method that has no single body through a stub, which the JIT refuses if it needs a
 * generic context. */
static bool is_stub_invalid(struct call_site site)
{
    return site.looked_up && site.method->flags & METHOD_STATIC && site.method->arguments.count == 0 &&
           machine_is_shared(site.method->owner);
}

/* The search for a default loads each interface, even one that a struct has put off because it is over that struct. */
static void load_interfaces(struct machine *machine, const struct type *receiver)
{
    struct type_list interfaces = type_interfaces(machine->thread, receiver);
    for (uint32_t index = 0; index < interfaces.count; index++) {
        const char *exception = machine_load_type(machine, interfaces.items[index]);
        if (exception != NULL)
            machine_raise(machine, exception);
    }
}

const struct method *machine_find_target(struct machine *machine, struct call_site site)
{
    struct call_target target =
        machine_imitate_call(machine, site, dispatch_call(machine->thread, site.receiver, site.method));
    machine_cover_call(machine, site, target);
    if (type_is_value(site.receiver) && site.method->owner->kind == KIND_INTERFACE &&
        (target.method == NULL || target.method->owner->kind == KIND_INTERFACE))
        load_interfaces(machine, site.receiver);
    /* For a constrained call, the JIT looks up the method on each like interface of the struct. It takes the first
     * default, and leaves that in the runtime's cache for all later calls if it has code by then. */
    if (site.way == WAY_CONSTRAINED && type_is_value(site.receiver) && machine->ran_default)
        machine_note(machine, BYTES("cached"), site.receiver, site.receiver);
    if (is_stub_invalid(site) && (target.outcome == CALL_NO_BODY || target.outcome == CALL_AMBIGUOUS))
        machine_raise(machine, "System.InvalidProgramException");
    switch (target.outcome) {
    case CALL_RESOLVED:
        return target.method;
    case CALL_ARRAY_STUB:
        return site.method;
    case CALL_NO_BODY:
        /* In a class, this is a final method whose slot a MethodImpl has given to an abstract one. */
        machine_raise(machine, site.method->owner->kind == KIND_CLASS ? "System.BadImageFormatException"
                                                                      : "System.EntryPointNotFoundException");
    case CALL_AMBIGUOUS:
        machine_require(machine,
                        machine_recall(machine, BYTES("cached"), site.receiver) == NULL ||
                            machine->program->framework.deviations != 0,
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

/* The interface at `position` in the map of the struct's shared code. */
static const struct type *shared_interface(struct machine *machine, const struct type *receiver, uint32_t position)
{
    const struct type *written = type_interfaces(machine->thread, receiver->definition).items[position];
    const struct type *interface = type_interfaces(machine->thread, receiver).items[position];
    return type_needs_lookup(machine->thread, written, type_context(receiver)) ? machine_shared_form(machine, interface)
                                                                               : interface;
}

static bool shared_code_implements(struct machine *machine, struct call_site site, const struct type *interface)
{
    struct type_list interfaces = type_interfaces(machine->thread, site.receiver);
    for (uint32_t position = 0; position < interfaces.count; position++)
        if (interfaces.items[position]->definition == interface->definition &&
            dispatch_maps_itself(machine->thread, site.receiver, position, site.method) &&
            type_casts_to(machine->thread, shared_interface(machine, site.receiver, position), interface))
            return true;
    return false;
}

/* Shared code cannot tell apart the interfaces of a struct that differ only in reference types. The JIT goes by the
 * last of them, although III.2.1 asks for a box exactly where the struct lacks the method. */
bool machine_boxes_receiver(struct machine *machine, struct call_site site)
{
    const struct type *owner = site.method->owner;
    if (!site.looked_up || owner->kind != KIND_INTERFACE)
        return false;
    struct type_list interfaces = type_interfaces(machine->thread, site.receiver);
    uint32_t count = 0, last = 0;
    for (uint32_t position = 0; position < interfaces.count; position++) {
        if (interfaces.items[position]->definition == owner->definition &&
            machine_shared_form(machine, interfaces.items[position]) == machine_shared_form(machine, owner)) {
            last = position;
            count++;
        }
    }
    if (count < 2 || deviates(machine->thread, DEVIATION_CONSTRAINED_EXACTLY))
        return false;
    machine_require(machine, site.method->flags & METHOD_VIRTUAL, "shared code constrains a call that is not virtual");
    if (!shared_code_implements(machine, site, shared_interface(machine, site.receiver, last)))
        return true;
    /* Where there is no target at all, CoreCLR crashes, and the answer stays the specified one. */
    const struct method *target = dispatch_call(machine->thread, site.receiver, site.method).method;
    if (target != NULL && target->owner != site.receiver)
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
