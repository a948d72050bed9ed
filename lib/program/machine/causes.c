/* Imitations of the known causes (lib/typesystem/deviation.h) that depend on the code around a call or a cast. */
#include "lib/program/machine/machine.h"

static bool is_on(const struct machine *machine, enum deviation deviation)
{
    return deviates(machine->thread, deviation);
}

enum opcode machine_opcode_ahead(const struct machine *machine, uint32_t distance)
{
    const struct activation *top = machine->top;
    uint32_t index = top->next + distance - 1;
    return top->frame != NULL && index < top->frame->code->step_count ? top->frame->code->steps[index].opcode
                                                                      : OPCODE_LIMIT;
}

/* A class without interfaces that programs do not use, as __Canon is. */
static const struct type *stranger(struct machine *machine)
{
    return machine_core_type(machine, "System.EventArgs");
}

const struct type *machine_shared_form(struct machine *machine, const struct type *type)
{
    if (!machine_is_shared(type))
        return type;
    const struct type **arguments = ARENA_ARRAY(machine->arena, const struct type *, type->arguments.count);
    for (uint32_t index = 0; index < type->arguments.count; index++) {
        const struct type *argument = type->arguments.items[index];
        arguments[index] = type_is_reference(argument) ? stranger(machine) : machine_shared_form(machine, argument);
    }
    return type_instantiate(machine->thread, type->definition, (struct type_list){arguments, type->arguments.count});
}

static bool is_of_shared_interface(const struct method *method)
{
    return method->owner->kind == KIND_INTERFACE && machine_is_shared(method->owner);
}

static struct call_target imitate_bare_pointer(struct machine *machine, struct call_site site)
{
    const struct method *method =
        method_on(machine->thread, site.method, machine_shared_form(machine, site.method->owner));
    struct call_target target = dispatch_call(machine->thread, site.receiver, method);
    return target.outcome == CALL_UNRELATED ? (struct call_target){.outcome = CALL_CRASH} : target;
}

static void imitate_static_call(struct machine *machine, struct call_site site, const struct method *target)
{
    /* The dictionary of a generic virtual method is built while the program runs, where a failure ends it. */
    const struct method *caller = machine->top->frame->code->method;
    bool is_late = site.looked_up && caller->flags & METHOD_VIRTUAL && caller->arguments.count != 0;
    if (site.receiver->kind == KIND_INTERFACE && is_on(machine, DEVIATION_STATIC_ON_INTERFACE)) {
        if (is_late)
            machine_crash(machine);
        machine_raise(machine, "System.TypeLoadException");
    }
    if (is_late && site.method->arguments.count != 0 && is_on(machine, DEVIATION_STATIC_IN_GENERIC_VIRTUAL))
        machine_crash(machine);
    bool is_default = target->owner->kind == KIND_INTERFACE &&
                      (target->owner != site.receiver || target->definition == site.method->definition);
    if (site.method->arguments.count != 0 && !is_default &&
        !dispatch_overrides_exactly(machine->thread, target->owner, site.method) &&
        is_on(machine, DEVIATION_VARIANT_STATIC_UNINSTANTIATED)) {
        /* Shared code may reach the body, with its arguments out of place. */
        machine_require(machine, !site.looked_up, DEVIATION_ANY_ANSWER);
        machine_raise(machine, "System.InvalidOperationException");
    }
}

/* The runtime's slot holds the body of a MethodImpl of the same class. */
static bool is_displaced(const struct method *method, const struct method *target)
{
    return target->owner == method->owner && target->definition != method->definition;
}

static bool is_generic_override(const struct method *method)
{
    return method->arguments.count != 0 && method->owner->kind == KIND_CLASS && !(method->flags & METHOD_NEW_SLOT);
}

struct call_target machine_imitate_call(struct machine *machine, struct call_site site, struct call_target exact)
{
    machine_imitate_overload(machine, site.method);
    bool throws = exact.outcome == CALL_AMBIGUOUS || exact.outcome == CALL_NO_BODY;
    if (site.method->flags & METHOD_STATIC) {
        if (exact.outcome == CALL_RESOLVED)
            imitate_static_call(machine, site, exact.method);
        if (throws && is_on(machine, DEVIATION_STATIC_FAILURE_AS_BAD_IMAGE)) {
            machine_require(machine, !site.looked_up, DEVIATION_ANY_LOAD_EXCEPTION);
            machine_raise(machine, "System.BadImageFormatException");
        }
    } else if (throws && site.method->arguments.count != 0 && site.method->owner->kind == KIND_CLASS &&
               is_on(machine, DEVIATION_GENERIC_OVERRIDE_IGNORED)) {
        /* The look-up ends at an abstract override, which ILC has compiled into a throw. */
        machine_raise(machine, "System.InvalidProgramException");
    } else if (throws && site.method->arguments.count != 0 && is_on(machine, DEVIATION_GENERIC_LOOKUP_CRASH)) {
        machine_crash(machine);
    } else if (site.way == WAY_LDVIRTFTN && machine_opcode_ahead(machine, 1) == OP_NEWOBJ) {
        if (is_generic_override(site.method) && is_on(machine, DEVIATION_DELEGATE_TO_GENERIC_OVERRIDE))
            machine_give_up(machine, DEVIATION_ANY_END);
    } else if (site.way == WAY_LDVIRTFTN && is_of_shared_interface(site.method) && site.method->arguments.count == 0 &&
               is_on(machine, DEVIATION_POINTER_ON_SHARED_FORM)) {
        return imitate_bare_pointer(machine, site);
    }
    if (exact.outcome == CALL_RESOLVED && is_displaced(site.method, exact.method) &&
        is_on(machine, DEVIATION_SEALED_CALL_DIRECT))
        exact.method = site.method;
    return exact;
}

/* The runtime binds such a reference to the base's method, which the compiled code instantiates on the derived class.
 */
bool machine_refuses_reference(struct machine *machine, const struct method *method)
{
    return is_generic_override(method) && dispatch_direct(machine->thread, method) != method &&
           is_on(machine, DEVIATION_DISPLACED_METHOD_BOUND);
}

bool machine_skips_pointer_check(struct machine *machine, struct value receiver)
{
    if (machine_object_or_null(machine, receiver) != NULL)
        return false;
    if (is_on(machine, DEVIATION_NULL_POINTER_CRASH))
        machine_crash(machine);
    return is_on(machine, DEVIATION_NULL_POINTER_UNCHECKED);
}

void machine_imitate_type_test(struct machine *machine, struct invocation invocation)
{
    struct value *receiver = &invocation.arguments[0];
    if (receiver->kind == VALUE_OBJECT && receiver->object == NULL && bytes_are(invocation.method->name, "GetType") &&
        machine_opcode_ahead(machine, 1) == OP_LDTOKEN && is_on(machine, DEVIATION_NULL_TYPE_TEST))
        *receiver = value_object(machine_allocate(machine, stranger(machine)));
}

void machine_imitate_function(struct machine *machine, const struct method *method)
{
    if (method->flags & METHOD_STATIC && machine_is_shared_method(method) &&
        machine_opcode_ahead(machine, 1) == OP_CALLI && is_on(machine, DEVIATION_FOLDED_CALLI))
        machine_crash(machine);
}

void machine_imitate_delegate(struct machine *machine, struct value function)
{
    const struct method *method = function.method;
    bool is_direct = !function.dispatched || !(method->flags & METHOD_VIRTUAL);
    if (is_direct && !(method->flags & METHOD_STATIC) && is_of_shared_interface(method) &&
        is_on(machine, DEVIATION_DELEGATE_WITHOUT_CONTEXT))
        machine_give_up(machine, DEVIATION_ANY_END);
}

/* The JIT knows that a cast gives its operand, and puts a constant in its place. */
bool machine_drops_cast(struct machine *machine, const struct object *object)
{
    bool is_constant = object->read_only_static || object->text.data != NULL || object->meaning != NULL;
    if (!is_constant || !is_on(machine, DEVIATION_CONSTANT_CAST_DROPPED))
        return false;
    enum opcode next = machine_opcode_ahead(machine, 1);
    machine_require(machine, next == OP_LDNULL || next == OP_POP, DEVIATION_ANY_ANSWER);
    return true;
}
