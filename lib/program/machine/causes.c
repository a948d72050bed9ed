/* Imitations of the known causes (lib/typesystem/deviation.h) that depend on the code around a call or a cast. */
#include "lib/program/machine/machine.h"

static bool is_on(const struct machine *machine, enum deviation deviation)
{
    return deviates(machine->thread, deviation);
}

/* The opcode some steps after the running one; OPCODE_LIMIT if there is none. */
static enum opcode opcode_ahead(const struct machine *machine, uint32_t distance)
{
    const struct activation *top = machine->top;
    uint32_t index = top->next + distance - 1;
    return top->frame != NULL && index < top->frame->code->step_count ? top->frame->code->steps[index].opcode
                                                                      : OPCODE_LIMIT;
}

/* With a stand-in for __Canon, a class without interfaces, for each argument that is a reference type. */
static const struct type *shared_form(struct machine *machine, const struct type *type)
{
    if (!machine_is_shared(type))
        return type;
    const struct type **arguments = ARENA_ARRAY(machine->arena, const struct type *, type->arguments.count);
    for (uint32_t index = 0; index < type->arguments.count; index++) {
        const struct type *argument = type->arguments.items[index];
        arguments[index] = type_is_reference(argument) ? machine_core_type(machine, "System.EventArgs")
                                                       : shared_form(machine, argument);
    }
    return type_instantiate(machine->thread, type->definition, (struct type_list){arguments, type->arguments.count});
}

static bool is_of_shared_interface(const struct method *method)
{
    return method->owner->kind == KIND_INTERFACE && machine_is_shared(method->owner);
}

static struct call_target imitate_bare_pointer(struct machine *machine, struct call_site site)
{
    const struct method *method = method_on(machine->thread, site.method, shared_form(machine, site.method->owner));
    struct call_target target = dispatch_call(machine->thread, site.receiver, method);
    return target.outcome == CALL_UNRELATED ? (struct call_target){.outcome = CALL_CRASH} : target;
}

static void imitate_static_call(struct machine *machine, struct call_site site, const struct method *target)
{
    if (site.receiver->kind == KIND_INTERFACE && site.receiver->arguments.count != 0 &&
        is_on(machine, DEVIATION_STATIC_ON_INTERFACE))
        machine_raise(machine, "System.TypeLoadException");
    if (site.method->arguments.count != 0 && target->owner->kind != KIND_INTERFACE &&
        !dispatch_overrides_exactly(machine->thread, target->owner, site.method) &&
        is_on(machine, DEVIATION_VARIANT_STATIC_UNINSTANTIATED))
        machine_raise(machine, "System.InvalidOperationException");
}

struct call_target machine_imitate_call(struct machine *machine, struct call_site site, struct call_target exact)
{
    if (site.way == WAY_LDVIRTFTN && is_of_shared_interface(site.method) && site.method->arguments.count == 0 &&
        opcode_ahead(machine, 1) != OP_NEWOBJ && is_on(machine, DEVIATION_POINTER_ON_SHARED_FORM))
        return imitate_bare_pointer(machine, site);
    if (site.method->flags & METHOD_STATIC && exact.outcome == CALL_RESOLVED)
        imitate_static_call(machine, site, exact.method);
    return exact;
}

void machine_imitate_delegate(struct machine *machine, const struct method *method)
{
    if (!(method->flags & (METHOD_STATIC | METHOD_VIRTUAL)) && is_of_shared_interface(method) &&
        is_on(machine, DEVIATION_DELEGATE_WITHOUT_CONTEXT))
        machine_crash(machine);
}

void machine_imitate_function(struct machine *machine, const struct method *method)
{
    if (method->flags & METHOD_STATIC && machine_is_shared_method(method) && opcode_ahead(machine, 1) == OP_CALLI &&
        is_on(machine, DEVIATION_FOLDED_CALLI))
        machine_crash(machine);
}

bool machine_drops_cast(struct machine *machine)
{
    enum opcode second = opcode_ahead(machine, 2);
    return opcode_ahead(machine, 1) == OP_LDNULL && (second == OP_CGT_UN || second == OP_CEQ) &&
           is_on(machine, DEVIATION_COMPARED_CAST_DROPPED);
}
