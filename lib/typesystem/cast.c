/* Assignment compatibility as CoreCLR's casts decide it (I.8.7). */
#include "lib/typesystem/deviation.h"
#include "lib/typesystem/internal.h"

/* Subtyping with variance is undecidable in general (Kennedy and Pierce, 2007). Past this depth the answer is no. */
enum { CAST_DEPTH_LIMIT = 80 };

/* The questions that are being asked, innermost first. */
struct question {
    const struct type *from, *to;
    const struct question *outer;
    unsigned depth;
};

static bool casts(struct loader_thread *thread, const struct type *from, const struct type *to,
                  const struct question *outer);

/* `class` on another variable does not count, since that one could be an interface that a value type implements. */
static bool constrained_to_class(struct loader_thread *thread, const struct type *variable, unsigned depth)
{
    struct type_list constraints = type_constraints(thread, variable);
    if (depth == CAST_DEPTH_LIMIT || !spend(thread, 1 + constraints.count))
        return false;
    TYPE_EACH (constraint, constraints) {
        enum role role = type_role(constraint);
        if (type_is_variable(constraint) ? constrained_to_class(thread, constraint, depth + 1)
                                         : type_is_reference(constraint) && constraint->kind != KIND_INTERFACE &&
                                               role != ROLE_OBJECT && role != ROLE_VALUE_TYPE && role != ROLE_ENUM)
            return true;
    }
    return false;
}

bool type_is_surely_reference(struct loader_thread *thread, const struct type *type)
{
    if (!type_is_variable(type))
        return type_is_reference(type);
    return type->flags & GENERIC_REFERENCE_TYPE || constrained_to_class(thread, type, 0);
}

/* I.8.7: signed and unsigned integers of one size, and their enums, are one reduced type. 0 for other types. */
static enum element reduced_element(const struct type *type)
{
    switch (type->element) {
    case ELEMENT_U1:
    case ELEMENT_U2:
    case ELEMENT_U4:
    case ELEMENT_U8:
    case ELEMENT_NATIVE_UINT:
        return type->element - 1;
    default:
        return element_size(type->element) != 0 ? type->element : 0;
    }
}

static bool same_reduced_type(const struct type *from, const struct type *to)
{
    return from == to || (reduced_element(from) != 0 && reduced_element(from) == reduced_element(to));
}

static bool reference_casts(struct loader_thread *thread, const struct type *from, const struct type *to,
                            const struct question *outer)
{
    return type_is_surely_reference(thread, from) && casts(thread, from, to, outer);
}

static bool element_casts(struct loader_thread *thread, const struct type *from, const struct type *to,
                          const struct question *outer)
{
    if (from != to && from->kind == KIND_POINTER && to->kind == KIND_POINTER &&
        same_reduced_type(type_element(from), type_element(to)))
        return deviates(thread, DEVIATION_POINTER_SIGN_IGNORED);
    return same_reduced_type(from, to) || reference_casts(thread, from, to, outer);
}

static bool varies_to(struct loader_thread *thread, const struct type *from, const struct type *to,
                      const struct question *outer)
{
    if (from == to)
        return true;
    if (from->definition != to->definition || !type_record(to)->variant || !spend_on_scan(thread, to->arguments.count))
        return false;
    for (uint32_t index = 0; index < to->arguments.count; index++) {
        const struct type *source = from->arguments.items[index], *target = to->arguments.items[index];
        uint32_t variance = to->definition->arguments.items[index]->flags & GENERIC_VARIANCE_MASK;
        if (source != target && !(variance == GENERIC_COVARIANT && reference_casts(thread, source, target, outer)) &&
            !(variance == GENERIC_CONTRAVARIANT && reference_casts(thread, target, source, outer)))
            return false;
    }
    return true;
}

static bool variable_casts(struct loader_thread *thread, const struct question *question)
{
    enum role role = type_role(question->to);
    if (role == ROLE_OBJECT || (role == ROLE_VALUE_TYPE && question->from->flags & GENERIC_VALUE_TYPE))
        return true;
    struct type_list constraints = type_constraints(thread, question->from);
    TYPE_EACH (constraint, constraints)
        if (casts(thread, constraint, question->to, question))
            return true;
    return false;
}

static bool casts_to_interface(struct loader_thread *thread, const struct question *question)
{
    const struct type *from = question->from, *to = question->to;
    if (from->kind == KIND_VECTOR && type_role(to) >= ROLE_LIST && type_role(to) <= ROLE_READ_ONLY_COLLECTION &&
        to->arguments.count == 1)
        return element_casts(thread, type_element(from), to->arguments.items[0], question);
    struct type_list interfaces = type_interfaces(thread, from);
    if (type_list_find(thread, interfaces, to) < interfaces.count)
        return true;
    if (!type_record(to)->variant)
        return false;
    if (varies_to(thread, from, to, question))
        return true;
    TYPE_EACH (interface, interfaces)
        if (varies_to(thread, interface, to, question))
            return true;
    return false;
}

static bool answer(struct loader_thread *thread, const struct question *question)
{
    const struct type *from = question->from, *to = question->to;
    if (type_is_variable(from))
        return variable_casts(thread, question);
    if (from->definition == NULL && !type_is_array(from))
        return false;
    if (type_is_array(to)) {
        bool same_shape = from->kind == KIND_VECTOR ? to->kind == KIND_VECTOR || to->number == 1
                                                    : from->kind == to->kind && from->number == to->number;
        return same_shape && element_casts(thread, type_element(from), type_element(to), question);
    }
    if (to->kind == KIND_INTERFACE)
        return casts_to_interface(thread, question);
    if (to->kind != KIND_CLASS)
        return false;
    /* Only <Module> can be a class without a base. */
    if (type_role(to) == ROLE_OBJECT)
        return !token_equal(from->token, token_make(TABLE_TYPE_DEF, 1)) || type_base(thread, from) != NULL;
    const struct type *ancestor = type_ancestor(thread, from, to->definition);
    return ancestor != NULL && varies_to(thread, ancestor, to, question);
}

static bool casts(struct loader_thread *thread, const struct type *from, const struct type *to,
                  const struct question *outer)
{
    if (from == to)
        return true;
    struct question question = {from, to, outer, outer == NULL ? 0 : outer->depth + 1};
    if (from->failure != NULL || to->failure != NULL || question.depth == CAST_DEPTH_LIMIT ||
        !spend_on_scan(thread, question.depth))
        return false;
    /* What holds only because it holds does not. */
    for (; outer != NULL; outer = outer->outer)
        if (outer->from == from && outer->to == to)
            return false;
    return answer(thread, &question);
}

bool type_casts_to(struct loader_thread *thread, const struct type *from, const struct type *to)
{
    return casts(thread, from, to, NULL);
}

bool type_casts_by_variance(struct loader_thread *thread, const struct type *from, const struct type *to)
{
    return varies_to(thread, from, to, NULL);
}

bool type_is_compatible(struct loader_thread *thread, const struct type *from, const struct type *to)
{
    if (from->kind == to->kind && (from->kind == KIND_BYREF || from->kind == KIND_POINTER))
        return same_reduced_type(type_element(from), type_element(to));
    if (type_is_value(from))
        return from == to;
    return type_casts_to(thread, from, to);
}
