/* Constraints on generic parameters (II.9.11). */
#include "lib/typesystem/rules.h"

enum { CONSTRAINT_DEPTH_LIMIT = 64 };

struct type_list type_constraints(struct loader_thread *thread, const struct type *variable)
{
    static const struct type_list none;
    if (!type_is_variable(variable) || variable->assembly == NULL)
        return none;
    const struct type_list *known = memo_recall(thread, type_memo(variable, FACT_CONSTRAINTS));
    if (known != NULL)
        return *known;
    struct span rows = lookup_children(variable->assembly->lookup, TABLE_GENERIC_PARAM_CONSTRAINT, variable->token);
    if (!spend(thread, rows.count))
        return none;
    const struct type **items = ARENA_ARRAY(thread_arena(thread), const struct type *, rows.count);
    for (uint32_t index = 0; index < rows.count; index++)
        items[index] = type_from_cell(thread, variable->assembly, span_at(rows, index), GENERIC_PARAM_CONSTRAINT_TYPE,
                                      *type_record(variable)->scope);
    known = arena_copy(thread_arena(thread), &(struct type_list){items, rows.count}, sizeof *known);
    known = memo_remember(thread, type_memo(variable, FACT_CONSTRAINTS), known, &none);
    return *known;
}

static bool is_plain_value(const struct type *type)
{
    return type_is_value(type) && type_role(type) != ROLE_NULLABLE;
}

/* Whether the variable, or one that it is constrained to, has one of the flags or is constrained to a value type. */
static bool variable_promises(struct loader_thread *thread, const struct type *variable, uint32_t flags, unsigned depth)
{
    if (variable->flags & flags)
        return true;
    struct type_list constraints = type_constraints(thread, variable);
    if (depth == CONSTRAINT_DEPTH_LIMIT || !spend(thread, 1 + constraints.count))
        return false;
    TYPE_EACH (constraint, constraints)
        if (type_is_variable(constraint) ? variable_promises(thread, constraint, GENERIC_VALUE_TYPE, depth + 1)
                                         : is_plain_value(constraint))
            return true;
    return false;
}

static bool has_default_constructor(struct loader_thread *thread, const struct type *type)
{
    if (type_is_variable(type))
        return variable_promises(thread, type, GENERIC_DEFAULT_CONSTRUCTOR | GENERIC_VALUE_TYPE, 0);
    if (type->flags & TYPE_ABSTRACT)
        return false;
    struct method_list methods = type_methods(thread, type);
    spend(thread, methods.count);
    for (uint32_t index = 0; index < methods.count; index++) {
        const struct method *method = methods.items[index];
        if (!(method->flags & METHOD_RUNTIME_SPECIAL_NAME) || method->flags & METHOD_STATIC)
            continue;
        const struct type *signature = method_signature(thread, method);
        if (signature->kind == KIND_FUNCTION && signature->arguments.count == 1 &&
            signature->flags == CONVENTION_HAS_THIS)
            return (method->flags & ACCESS_MASK) == ACCESS_PUBLIC || type_is_value(type);
    }
    return type_is_value(type);
}

static bool meets_flags(struct loader_thread *thread, uint32_t flags, const struct type *argument)
{
    bool variable = type_is_variable(argument);
    if (type_is_byref_like(argument) && !(flags & GENERIC_ALLOWS_BYREF_LIKE))
        return false;
    if (flags & GENERIC_VALUE_TYPE &&
        !(variable ? variable_promises(thread, argument, GENERIC_VALUE_TYPE, 0) : is_plain_value(argument)))
        return false;
    if (flags & GENERIC_REFERENCE_TYPE && !type_is_surely_reference(thread, argument))
        return false;
    return !(flags & GENERIC_DEFAULT_CONSTRUCTOR) || has_default_constructor(thread, argument);
}

/* An abstract argument is not held to its static virtual methods when it loads, so it is here. */
static bool meets_constraint(struct loader_thread *thread, const struct type *constraint, const struct type *argument)
{
    if (!type_casts_to(thread, argument, constraint))
        return false;
    if (argument->definition == NULL || !(argument->flags & TYPE_ABSTRACT) || constraint->kind != KIND_INTERFACE)
        return true;
    struct type_list required = type_interfaces(thread, constraint);
    TYPE_EACH (interface, required)
        if (!implements_statics(thread, argument, interface, true))
            return false;
    return implements_statics(thread, argument, constraint, true);
}

/* A type that does not load says nothing about constraints. */
static const struct load_failure *hidden_cause(struct loader_thread *thread, const struct type *argument,
                                               unsigned depth)
{
    const struct load_failure *failure = type_method_table(thread, argument)->failure;
    struct type_list parts = type_is_variable(argument) ? type_constraints(thread, argument) : argument->arguments;
    TYPE_EACH (part, parts)
        if (failure == NULL && depth < 3 && spend(thread, 1))
            failure = hidden_cause(thread, part, depth + 1);
    return failure;
}

static const struct load_failure *check_argument(struct loader_thread *thread, const struct type *variable,
                                                 const struct type *argument, struct generic_context context)
{
    if (argument->kind == KIND_POINTER || argument->kind == KIND_BYREF || argument->kind == KIND_FUNCTION ||
        argument->element == ELEMENT_VOID || argument->element == ELEMENT_TYPED_REFERENCE)
        return failure_of_use(thread, LOAD_BAD_ARGUMENT, NULL, NULL);
    bool met = meets_flags(thread, variable->flags, argument);
    struct type_list constraints = type_constraints(thread, variable);
    TYPE_EACH (open, constraints) {
        const struct type *constraint = type_substitute(thread, open, context);
        if (constraint->failure != NULL)
            return constraint->failure;
        met = met && spend(thread, 1) && meets_constraint(thread, constraint, argument);
    }
    if (met)
        return NULL;
    const struct load_failure *cause = hidden_cause(thread, argument, 0);
    return cause != NULL ? cause : failure_of_use(thread, LOAD_CONSTRAINT, variable->assembly, type_origin(argument));
}

const struct load_failure *check_arguments(struct loader_thread *thread, struct type_list variables,
                                           struct type_list arguments, struct generic_context context)
{
    const struct load_failure *failure = NULL;
    for (uint32_t index = 0; index < variables.count && failure == NULL && spend(thread, 1); index++)
        failure = check_argument(thread, variables.items[index], arguments.items[index], context);
    return failure;
}

/* Whether all the variables of its own list that it is constrained to are known to be outside any loop. */
static bool leads_to_no_loop(struct loader_thread *thread, const struct type *variable, const bool *safe)
{
    struct type_list constraints = type_constraints(thread, variable);
    spend(thread, 1 + constraints.count);
    TYPE_EACH (constraint, constraints)
        if (constraint->kind == variable->kind && !safe[constraint->number])
            return false;
    return true;
}

const struct load_failure *check_variables(struct loader_thread *thread, struct type_list variables)
{
    bool any_variable = false;
    TYPE_EACH (variable, variables) {
        struct type_list constraints = type_constraints(thread, variable);
        TYPE_EACH (constraint, constraints)
            any_variable |= constraint->kind == variable->kind;
    }
    if (!any_variable)
        return NULL;
    bool *safe = ARENA_ARRAY(thread_arena(thread), bool, variables.count);
    for (bool changed = true; changed && spend_on_scan(thread, variables.count);) {
        changed = false;
        TYPE_EACH (variable, variables)
            if (!safe[variable->number] && leads_to_no_loop(thread, variable, safe))
                changed = safe[variable->number] = true;
    }
    TYPE_EACH (variable, variables)
        if (!safe[variable->number])
            return failure_at(thread, LOAD_CONSTRAINT_LOOP, variable->assembly, variable->token, NULL);
    return NULL;
}

static bool flags_are_stricter(uint32_t before, uint32_t after)
{
    uint32_t given = before & GENERIC_VALUE_TYPE ? before | GENERIC_DEFAULT_CONSTRUCTOR : before;
    return after & ~given & (GENERIC_REFERENCE_TYPE | GENERIC_VALUE_TYPE | GENERIC_DEFAULT_CONSTRUCTOR) ||
           before & ~after & GENERIC_ALLOWS_BYREF_LIKE;
}

/* Constraints are compared for identity: one that merely follows from another counts as new. */
static bool is_implied(struct loader_thread *thread, const struct type *constraint, const struct type *variable,
                       struct generic_context context)
{
    enum role role = type_role(constraint);
    if (role == ROLE_OBJECT || (role == ROLE_VALUE_TYPE && variable->flags & GENERIC_VALUE_TYPE))
        return true;
    struct type_list constraints = type_constraints(thread, variable);
    TYPE_EACH (given, constraints)
        if (spend(thread, 1) && type_substitute(thread, given, context) == constraint)
            return true;
    return false;
}

const struct load_failure *check_not_stricter(struct loader_thread *thread, const struct method *declaration,
                                              const struct method *body, const struct type *type, struct token where)
{
    struct generic_context context = {type_context(declaration->owner).type, body->arguments};
    for (uint32_t index = 0; index < body->arguments.count && index < declaration->arguments.count; index++) {
        const struct type *before = declaration->arguments.items[index], *after = body->arguments.items[index];
        bool stricter = flags_are_stricter(before->flags, after->flags);
        struct type_list constraints = type_constraints(thread, after);
        TYPE_EACH (open, constraints) {
            const struct type *constraint = type_substitute(thread, open, type_context(body->owner));
            if (constraint->failure != NULL)
                return constraint->failure;
            stricter = stricter || !spend(thread, 1) || !is_implied(thread, constraint, before, context);
        }
        if (stricter)
            return failure_at(thread, LOAD_STRICTER_CONSTRAINTS, type->assembly, where,
                              (body->owner->assembly != type->assembly ? body : declaration)->owner->assembly);
    }
    return NULL;
}
