/* What a generic definition may do with its own parameters. */
#include "lib/typesystem/rules.h"

/* II.9.2 draws an edge from a parameter to each parameter of a base or interface whose argument holds it. The edge is
 * expanding unless the argument is the parameter itself, and no loop may have such an edge. */
struct flow {
    struct loader_thread *thread;
    type_vector reached;
    const struct assembly *other;
};

static bool mentions(struct loader_thread *thread, const struct type *type, const struct type *variable)
{
    if (type == variable || !type->open || !spend(thread, 1))
        return type == variable;
    TYPE_EACH (argument, type->arguments)
        if (mentions(thread, argument, variable))
            return true;
    return false;
}

static void follow_into(struct flow *flow, const struct type *type, const struct type *variable, bool expanding_only)
{
    for (uint32_t index = 0; index < type->arguments.count; index++) {
        const struct type *argument = type->arguments.items[index];
        if (!mentions(flow->thread, argument, variable))
            continue;
        follow_into(flow, argument, variable, expanding_only);
        if (type->definition == NULL || (expanding_only && argument == variable))
            continue;
        const struct type *target = type->definition->arguments.items[index];
        struct type_list reached = {flow->reached.items, (uint32_t)flow->reached.count};
        if (type_list_find(flow->thread, reached, target) == reached.count)
            VECTOR_PUSH(thread_arena(flow->thread), flow->reached, target);
    }
}

static void follow_edges(struct flow *flow, const struct type *variable, bool expanding_only)
{
    const struct assembly *assembly = variable->assembly;
    struct token owner = image_ref(assembly_image(assembly), variable->token, GENERIC_PARAM_OWNER);
    const struct hierarchy *hierarchy =
        type_hierarchy(flow->thread, type_from_name(flow->thread, assembly, owner, owner));
    size_t before = flow->reached.count;
    if (hierarchy->base != NULL)
        follow_into(flow, hierarchy->base, variable, expanding_only);
    spend_on_scan(flow->thread, hierarchy->declared.count);
    TYPE_EACH (interface, hierarchy->declared)
        follow_into(flow, interface, variable, expanding_only);
    if (flow->reached.count != before && flow->other != assembly && !expanding_only)
        flow->other = flow->other == NULL || assembly != flow->thread->loader->core ? assembly : flow->other;
}

const struct load_failure *check_expansion(struct loader_thread *thread, const struct type *type)
{
    TYPE_EACH (variable, type->arguments) {
        struct flow flow = {.thread = thread};
        follow_edges(&flow, variable, true);
        for (size_t index = 0; index < flow.reached.count && spend(thread, 1); index++) {
            if (flow.reached.items[index] == variable)
                return failure_of_type(thread, LOAD_EXPANDING_GENERIC, type, flow.other);
            follow_edges(&flow, flow.reached.items[index], false);
        }
    }
    return NULL;
}

static bool is_declared_or_required(struct loader_thread *thread, const struct hierarchy *open, uint32_t position)
{
    const struct type *interface = open->interfaces.items[position];
    if (position >= open->inherited)
        return true;
    TYPE_EACH (declared, open->declared) {
        struct type_list required = type_interfaces(thread, declared);
        if (declared == interface || type_list_find(thread, required, interface) < required.count)
            return true;
    }
    return false;
}

const struct load_failure *check_interfaces_distinct(struct loader_thread *thread, const struct type *type)
{
    const struct hierarchy *open = type_hierarchy(thread, type->definition);
    struct type_list closed = type_interfaces(thread, type);
    for (uint32_t second = 1; second < closed.count && spend_on_scan(thread, second); second++)
        for (uint32_t first = 0; first < second; first++)
            if (closed.items[first] == closed.items[second] &&
                open->interfaces.items[first] != open->interfaces.items[second] &&
                is_declared_or_required(thread, open, first) && is_declared_or_required(thread, open, second))
                return failure_of_use(thread, LOAD_INTERFACES_COINCIDE, type->assembly, NULL);
    return NULL;
}

enum { INVARIANT };

static uint32_t opposite(uint32_t position)
{
    return position == INVARIANT ? INVARIANT : position ^ GENERIC_VARIANCE_MASK;
}

/* II.9.7. `other` is set to the assembly of a generic type that a misplaced parameter is an argument of. */
static bool is_safe(struct loader_thread *thread, const struct type *type, uint32_t position,
                    const struct assembly **other)
{
    if (!type->open || type->kind == KIND_BROKEN || !spend(thread, 1))
        return true;
    if (type_is_variable(type)) {
        uint32_t variance = type->flags & GENERIC_VARIANCE_MASK;
        return type->kind == KIND_METHOD_VARIABLE || variance == INVARIANT || variance == position;
    }
    for (uint32_t index = 0; index < type->arguments.count; index++) {
        uint32_t variance = type_is_array(type) ? GENERIC_COVARIANT : INVARIANT;
        if (type->definition != NULL)
            variance = type->definition->arguments.items[index]->flags & GENERIC_VARIANCE_MASK;
        uint32_t inner = variance == GENERIC_COVARIANT ? position
                         : variance == INVARIANT       ? INVARIANT
                                                       : opposite(position);
        if (!is_safe(thread, type->arguments.items[index], inner, other)) {
            if (type->definition != NULL && *other == NULL)
                *other = type->assembly;
            return false;
        }
    }
    return true;
}

static bool method_is_safe(struct loader_thread *thread, const struct method *method, const struct assembly **other)
{
    if ((method->flags & (METHOD_STATIC | METHOD_VIRTUAL)) == METHOD_STATIC)
        return true;
    const struct type *signature = method_signature(thread, method);
    for (uint32_t index = 0; signature->kind == KIND_FUNCTION && index < signature->arguments.count; index++)
        if (!is_safe(thread, signature->arguments.items[index], index == 0 ? GENERIC_COVARIANT : GENERIC_CONTRAVARIANT,
                     other))
            return false;
    TYPE_EACH (variable, method->arguments) {
        struct type_list constraints = type_constraints(thread, variable);
        TYPE_EACH (constraint, constraints)
            if (!is_safe(thread, constraint, GENERIC_CONTRAVARIANT, other))
                return false;
    }
    return true;
}

const struct load_failure *check_variance(struct loader_thread *thread, const struct type *type)
{
    if (!type_record(type)->variant)
        return NULL;
    bool may_vary = type->kind == KIND_INTERFACE || type_is_delegate(thread, type);
    TYPE_EACH (variable, type->arguments)
        if (!may_vary || (variable->flags & GENERIC_VARIANCE_MASK) == GENERIC_VARIANCE_MASK)
            return failure_of_type(thread, LOAD_VARIANCE_OWNER, type, NULL);

    const struct assembly *other = NULL;
    struct type_list declared = type_hierarchy(thread, type)->declared;
    TYPE_EACH (interface, declared)
        if (!is_safe(thread, interface, GENERIC_COVARIANT, &other))
            return failure_of_type(thread, LOAD_VARIANCE_POSITION, type, other);
    struct method_list methods = type_methods(thread, type);
    for (uint32_t index = 0; index < methods.count; index++)
        if (!method_is_safe(thread, methods.items[index], &other))
            return failure_of_method(thread, LOAD_VARIANCE_POSITION, methods.items[index], other);
    return NULL;
}
