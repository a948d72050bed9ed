/* A full load: a type and all that it leads to each pass their own rules. Here loops are legal, as in A : B<A>.
 *
 * The walk is depth first in a fixed order, and skips only types from which no failure can be reached. So the failure
 * that it meets first is the same whatever has been loaded before. */
#include "lib/typesystem/rules.h"

enum { ELEMENT_SIZE_LIMIT = 0xFFFF };

/* What is remembered in place of NULL. */
static const struct load_failure success;

/* How far a type is loaded. */
enum level {
    LEVEL_PARENTS, /* it, its arguments, its bases and its interfaces are built */
    LEVEL_BUILT,   /* so are the types of its value-type fields */
    LEVEL_FULL,    /* and all of these keep to their constraints and to the rules of access */
};

static const struct load_failure *load_to(struct loader_thread *thread, const struct type *type, enum level level);

static const struct load_failure *failure_or_null(const struct load_failure *remembered)
{
    return remembered == &success ? NULL : remembered;
}

static const struct load_failure *check_nesting(struct loader_thread *thread, const struct type *type)
{
    struct token chain[NESTING_LIMIT] = {type->token};
    for (size_t count = 1; count < NESTING_LIMIT; count++) {
        chain[count] = lookup_enclosing(type->assembly->lookup, chain[count - 1]);
        if (token_is_nil(chain[count]))
            return NULL;
        if (token_equal(chain[count], chain[count / 2]))
            return failure_of_type(thread, LOAD_NESTING_LOOP, type, NULL);
    }
    return failure_of_type(thread, LOAD_TOO_DEEP, type, NULL);
}

static const struct load_failure *check_flags(struct loader_thread *thread, const struct type *type)
{
    bool sound = type->kind != KIND_INTERFACE || type->flags & TYPE_ABSTRACT;
    return sound ? NULL : failure_of_type(thread, LOAD_BAD_TYPE_FLAGS, type, NULL);
}

static const struct load_failure *check_table(struct loader_thread *thread, const struct type *type)
{
    return type_method_table(thread, type)->failure;
}

/* CoreCLR builds a base before it looks for the type's interfaces, so the base's fault comes first. */
static const struct load_failure *check_base_first(struct loader_thread *thread, const struct type *type)
{
    if (type_hierarchy(thread, type)->failure == NULL)
        return NULL;
    const struct type *base = type_from_cell(thread, type->assembly, type->token, TYPE_DEF_EXTENDS, type_context(type));
    return base->failure == NULL && base->kind == KIND_CLASS ? check_table(thread, base) : NULL;
}

static const struct load_failure *check_layout(struct loader_thread *thread, const struct type *type)
{
    return type_layout(thread, type)->failure;
}

/* Each definition that a type names, without putting them together. */
static const struct load_failure *build_names(struct loader_thread *thread, const struct type *type)
{
    if (type->failure != NULL && type->failure->rule != LOAD_KIND_MISMATCH && type->kind == KIND_BROKEN)
        return type->failure;
    const struct load_failure *failure =
        type->definition == NULL ? NULL : load_to(thread, type->definition, LEVEL_BUILT);
    TYPE_EACH (argument, type->arguments)
        if (failure == NULL && spend(thread, 1))
            failure = build_names(thread, argument);
    return failure;
}

/* CoreCLR instantiates a generic interface among the constraints only when it has an argument to check. */
static const struct load_failure *check_constraints(struct loader_thread *thread, const struct type *type,
                                                    struct type_list variables)
{
    const struct load_failure *failure = NULL;
    TYPE_EACH (variable, variables) {
        struct type_list constraints = type_constraints(thread, variable);
        TYPE_EACH (constraint, constraints) {
            bool put_off = constraint->definition != NULL && constraint->definition->kind == KIND_INTERFACE;
            if (failure == NULL)
                failure = put_off ? build_names(thread, constraint) : load_to(thread, constraint, LEVEL_BUILT);
            if (failure == NULL)
                failure = check_access(thread, type, constraint);
        }
    }
    return failure != NULL ? failure : check_variables(thread, variables);
}

/* All constraints are built before any argument is held to one. */
static const struct load_failure *check_constrained(struct loader_thread *thread, struct type_list variables,
                                                    struct type_list arguments, struct generic_context context)
{
    const struct load_failure *failure = NULL;
    TYPE_EACH (variable, variables) {
        struct type_list constraints = type_constraints(thread, variable);
        TYPE_EACH (constraint, constraints)
            if (failure == NULL && spend(thread, 1))
                failure = load_to(thread, type_substitute(thread, constraint, context), LEVEL_BUILT);
    }
    return failure != NULL ? failure : check_arguments(thread, variables, arguments, context);
}

static const struct load_failure *check_all_variables(struct loader_thread *thread, const struct type *type)
{
    const struct load_failure *failure = check_constraints(thread, type, type->arguments);
    struct method_list methods = type_methods(thread, type);
    for (uint32_t index = 0; index < methods.count && failure == NULL; index++)
        failure = check_constraints(thread, type, methods.items[index]->arguments);
    return failure;
}

static bool is_stored_value(const struct declared_field *field)
{
    return field->element == ELEMENT_VALUE_TYPE && !(field->flags & FIELD_LITERAL);
}

static const struct load_failure *check_all_access(struct loader_thread *thread, const struct type *type)
{
    const struct hierarchy *hierarchy = type_hierarchy(thread, type);
    const struct load_failure *failure = hierarchy->base == NULL ? NULL : check_access(thread, type, hierarchy->base);
    TYPE_EACH (interface, hierarchy->declared)
        if (failure == NULL)
            failure = check_access(thread, type, interface);
    const struct declared_fields *fields = type_fields(thread, type);
    for (uint32_t index = 0; index < fields->count && failure == NULL; index++)
        if (is_stored_value(&fields->items[index]) && fields->items[index].type->kind == KIND_STRUCT)
            failure = check_access(thread, type, fields->items[index].type);
    return failure;
}

static const struct load_failure *check_statics(struct loader_thread *thread, const struct type *type)
{
    struct type_list interfaces = type->flags & TYPE_ABSTRACT ? (struct type_list){0} : type_interfaces(thread, type);
    TYPE_EACH (interface, interfaces)
        if (!implements_statics(thread, type, interface, false))
            return failure_of_type(thread, LOAD_UNIMPLEMENTED, type, interface->assembly);
    return NULL;
}

typedef const struct load_failure *type_rule(struct loader_thread *thread, const struct type *type);

static const struct load_failure *apply_rules(struct loader_thread *thread, const struct type *type, enum fact fact,
                                              type_rule *const *rules)
{
    const struct load_failure *failure = memo_recall(thread, type_memo(type, fact));
    if (failure != NULL)
        return failure_or_null(failure);
    for (; *rules != NULL && failure == NULL && spend(thread, 1); rules++)
        failure = failure_placed(thread, (*rules)(thread, type), type->assembly, type->token);
    return failure_or_null(
        memo_remember(thread, type_memo(type, fact), failure == NULL ? &success : failure, &out_of_work));
}

static const struct load_failure *build_definition(struct loader_thread *thread, const struct type *type)
{
    static type_rule *const rules[] = {check_nesting, check_flags,     check_base_first, check_table, check_fields,
                                       check_layout,  check_expansion, check_variance,   NULL};
    return apply_rules(thread, type, FACT_OWN_BUILD, rules);
}

static const struct load_failure *check_definition(struct loader_thread *thread, const struct type *type)
{
    static type_rule *const rules[] = {build_definition, check_all_variables,     check_all_access,
                                       check_statics,    check_covariant_returns, NULL};
    return apply_rules(thread, type, FACT_RULES, rules);
}

static const struct load_failure *check_static_arguments(struct loader_thread *thread, const struct type *type)
{
    const struct declared_fields *fields = type_fields(thread, type);
    spend_on_scan(thread, fields->count);
    for (const struct declared_field *field = fields->items; field < fields->items + fields->count; field++) {
        if (!(field->flags & FIELD_STATIC) || field->element != ELEMENT_TYPE_VARIABLE)
            continue;
        const struct type *stored = type_substitute(thread, field->type, type_context(type));
        if (type_is_byref_like(stored))
            return failure_of_use(thread, LOAD_BYREF_LIKE_FIELD, type->assembly, type_origin(stored));
    }
    return NULL;
}

static const struct load_failure *build_instantiation(struct loader_thread *thread, const struct type *type)
{
    const struct load_failure *failure = build_definition(thread, type->definition);
    if (failure == NULL)
        failure = type_hierarchy(thread, type)->failure;
    if (failure == NULL)
        failure = check_interfaces_distinct(thread, type);
    if (failure == NULL)
        failure = check_layout(thread, type);
    return failure != NULL ? failure : check_static_arguments(thread, type);
}

static const struct load_failure *check_instantiation(struct loader_thread *thread, const struct type *type)
{
    const struct load_failure *failure = check_definition(thread, type->definition);
    if (failure == NULL)
        failure = check_constrained(thread, type->definition->arguments, type->arguments, type_context(type));
    if (failure == NULL)
        failure = build_instantiation(thread, type);
    if (failure == NULL && type_arguments_share_code(type->arguments))
        failure = load_to(thread, type, LEVEL_BUILT);
    return failure != NULL ? failure : check_covariant_returns(thread, type);
}

/* II.14.1 to II.14.4. */
static const struct load_failure *check_element(struct loader_thread *thread, const struct type *type)
{
    const struct type *element = type_element(type);
    if (element->kind == KIND_BYREF || (type->kind == KIND_ARRAY && type->number - 1 >= RANK_LIMIT))
        return failure_of_use(thread, LOAD_BAD_ELEMENT, NULL, NULL);
    if (!type_is_array(type))
        return NULL;
    if (element->element == ELEMENT_VOID || type_is_byref_like(element))
        return failure_of_use(thread, LOAD_BAD_ELEMENT, type_origin(element), NULL);
    if (element->kind == KIND_STRUCT && type_layout(thread, element)->size > ELEMENT_SIZE_LIMIT)
        return failure_of_use(thread, LOAD_TOO_LARGE, type_origin(element), NULL);
    return check_table(thread, type);
}

static const struct load_failure *check_alone(struct loader_thread *thread, const struct type *type, enum level level)
{
    if (type->failure != NULL)
        return type->failure;
    if (type->definition != NULL && level != LEVEL_FULL)
        return (type->definition == type ? build_definition : build_instantiation)(thread, type);
    if (type->definition != NULL)
        return (type->definition == type ? check_definition : check_instantiation)(thread, type);
    return type->kind >= KIND_VECTOR && type->kind <= KIND_BYREF ? check_element(thread, type) : NULL;
}

struct visit {
    const struct type *type;
    const struct type *user; /* the definition that led to it, or NULL if it is part of the type that was asked for */
};

struct walk {
    struct loader_thread *thread;
    enum level level;
    VECTOR(struct visit) pending;
    type_vector seen;
    struct map seen_index; /* only once `seen` is too long to scan */
};

static bool is_new(struct walk *walk, const struct type *type)
{
    enum { SCAN_LIMIT = 64 };
    struct type_list scanned = {walk->seen.items, (uint32_t)size_min(walk->seen.count, SCAN_LIMIT)};
    if (type_list_find(walk->thread, scanned, type) < scanned.count ||
        (scanned.count == SCAN_LIMIT && (*map_slot(&walk->seen_index, BYTES(""), (uintptr_t)type))++ != 0))
        return false;
    VECTOR_PUSH(thread_arena(walk->thread), walk->seen, type);
    return true;
}

/* What is built has its parents. */
static struct memo level_memo(const struct type *type, enum level level)
{
    return type_memo(type, level == LEVEL_FULL ? FACT_LOAD : FACT_BUILD);
}

static void reach(struct walk *walk, const struct type *type, const struct type *user)
{
    if (type == NULL || type_is_variable(type) ||
        (type->failure == NULL && memo_recall(walk->thread, level_memo(type, walk->level)) == &success))
        return;
    if (is_new(walk, type))
        VECTOR_PUSH(thread_arena(walk->thread), walk->pending, (struct visit){type, user});
}

/* For an interface over nothing but the value type that has it, or over nothing but the first argument of the interface
 * that has it, CoreCLR keeps only the definition until it needs more. It does build it for the type's shared code. */
static const struct type *loaded_interface(const struct walk *walk, const struct type *type,
                                           const struct type *interface)
{
    if (walk->level != LEVEL_FULL && type_arguments_share_code(type->arguments))
        return interface;
    const struct type *implied = type_is_value(type) ? type : NULL;
    if (type->kind == KIND_INTERFACE && type->arguments.count != 0)
        implied = type->arguments.items[0];
    TYPE_EACH (argument, interface->arguments)
        if (argument != implied)
            return interface;
    return interface->definition;
}

/* NULL if the field's type does not load at this level. Instantiations that share code share their instance fields,
 * whose types are then over __Canon, which is held to no constraint. */
static const struct type *loaded_field(const struct walk *walk, const struct type *type,
                                       const struct declared_field *field)
{
    if (walk->level == LEVEL_PARENTS || !is_stored_value(field) ||
        (walk->level == LEVEL_FULL && !(field->flags & FIELD_STATIC) &&
         type_needs_lookup(walk->thread, field->type, type_context(type))))
        return NULL;
    return type_substitute(walk->thread, field->type, type_context(type));
}

/* What is reached last is visited first. */
static void reach_parts(struct walk *walk, struct visit visit)
{
    struct loader_thread *thread = walk->thread;
    const struct type *type = visit.type, *definition = type->definition;
    if (definition != NULL) {
        const struct declared_fields *fields = type_fields(thread, type);
        const struct hierarchy *hierarchy = type_hierarchy(thread, type);
        /* The definition goes first, so what fails only in an instantiation is the fault of whoever made it. */
        const struct type *user = type == definition ? type : visit.user;
        spend(thread, fields->count + hierarchy->interfaces.count - hierarchy->inherited);
        for (uint32_t index = fields->count; index-- != 0;)
            reach(walk, loaded_field(walk, type, &fields->items[index]), user);
        for (uint32_t index = hierarchy->interfaces.count; index-- != hierarchy->inherited;)
            reach(walk, loaded_interface(walk, type, hierarchy->interfaces.items[index]), user);
        reach(walk, hierarchy->base, user);
    }
    for (uint32_t index = type->arguments.count; index-- != 0;)
        reach(walk, type->arguments.items[index], visit.user);
    reach(walk, definition, NULL);
}

/* Out of line, so that a known result does not pay for this frame. */
__attribute__((noinline)) static const struct load_failure *walk_from(struct loader_thread *thread,
                                                                      const struct type *type, enum level level)
{
    struct visit first_pending[16];
    const struct type *first_seen[32];
    struct walk walk = {thread,
                        level,
                        {first_pending, 0, COUNT_OF(first_pending)},
                        {first_seen, 0, COUNT_OF(first_seen)},
                        {.arena = thread_arena(thread)}};
    reach(&walk, type, NULL);
    while (walk.pending.count != 0 && spend(thread, 1)) {
        struct visit visit = walk.pending.items[--walk.pending.count];
        const struct load_failure *failure = check_alone(thread, visit.type, level);
        if (failure != NULL)
            return visit.user == NULL ? failure
                                      : failure_placed(thread, failure, visit.user->assembly, visit.user->token);
        reach_parts(&walk, visit);
    }
    VECTOR_EACH (loaded, walk.seen)
        if (level != LEVEL_PARENTS)
            memo_remember(thread, level_memo(*loaded, level), &success, NULL);
    return &success;
}

static const struct load_failure *load_to(struct loader_thread *thread, const struct type *type, enum level level)
{
    if (type->failure != NULL)
        return type->failure;
    const struct load_failure *known = memo_recall(thread, level_memo(type, level));
    if (known == NULL)
        known = memo_remember(thread, level_memo(type, level), walk_from(thread, type, level), &out_of_work);
    return failure_or_null(known);
}

const struct load_failure *type_load(struct loader_thread *thread, const struct type *type)
{
    return load_to(thread, type, LEVEL_FULL);
}

const struct load_failure *load_parents(struct loader_thread *thread, const struct type *type)
{
    return type->failure != NULL ? type->failure : failure_or_null(walk_from(thread, type, LEVEL_PARENTS));
}

const struct load_failure *type_load_at(struct loader_thread *thread, const struct type *type,
                                        const struct assembly *assembly, struct token where)
{
    return failure_placed(thread, type_load(thread, type), assembly, where);
}

const struct load_failure *method_load_at(struct loader_thread *thread, const struct method *method,
                                          const struct assembly *assembly, struct token where)
{
    const struct load_failure *failure = type_load(thread, method->owner);
    struct type_list variables = method->definition->arguments;
    if (!type_lists_equal(variables, method->arguments)) {
        TYPE_EACH (argument, method->arguments)
            if (failure == NULL)
                failure = type_load(thread, argument);
        if (failure == NULL)
            failure = check_constrained(thread, variables, method->arguments, method_context(method));
    }
    return loader_exhausted(thread) ? &out_of_work : failure_placed(thread, failure, assembly, where);
}
