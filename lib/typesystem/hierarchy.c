/* Bases and interface maps. A definition needs only other definitions; an instantiation substitutes into its own. */
#include "lib/typesystem/internal.h"

/* The runtime takes a TypeSpec here only if it is an instantiation. */
static const struct type *written_type(struct loader_thread *thread, const struct type *type, struct token row,
                                       enum column column, enum load_rule rule)
{
    const struct type *written = type_from_cell(thread, type->assembly, row, column, type_context(type));
    if (written->failure == NULL && (written->definition == NULL || written->arguments.count == 0) &&
        token_table(image_ref(assembly_image(type->assembly), row, column)) == TABLE_TYPE_SPEC)
        return type_broken(thread, failure_at(thread, rule, type->assembly, row, NULL));
    return written;
}

/* NULL if it has none. */
static const struct type *written_base(struct loader_thread *thread, const struct type *type)
{
    if (token_is_nil(image_ref(assembly_image(type->assembly), type->token, TYPE_DEF_EXTENDS)))
        return NULL;
    return written_type(thread, type, type->token, TYPE_DEF_EXTENDS, LOAD_BAD_BASE);
}

static const struct type *written_interface(struct loader_thread *thread, const struct type *type, struct token row)
{
    return written_type(thread, type, row, INTERFACE_IMPL_INTERFACE, LOAD_NOT_AN_INTERFACE);
}

static void need_definition(struct loader_thread *thread, const struct type *type, type_vector *needs)
{
    if (type != NULL && type->definition != NULL)
        VECTOR_PUSH(thread_arena(thread), *needs, type->definition);
}

static void list_needs(struct loader_thread *thread, const struct type *type, type_vector *needs)
{
    if (type_is_array(type)) {
        need_definition(thread, type_of_role(thread, ROLE_ARRAY), needs);
    } else if (type->definition != type) {
        need_definition(thread, type, needs);
    } else {
        need_definition(thread, written_base(thread, type), needs);
        struct span rows = lookup_children(type->assembly->lookup, TABLE_INTERFACE_IMPL, type->token);
        for (uint32_t index = 0; index < rows.count && spend(thread, 1); index++)
            need_definition(thread, written_interface(thread, type, span_at(rows, index)), needs);
    }
}

/* II.22.37. */
static const struct load_failure *check_base(struct loader_thread *thread, const struct type *type,
                                             const struct type *base)
{
    if (base == NULL) {
        bool rootless = type->kind == KIND_INTERFACE || type_role(type) == ROLE_OBJECT || token_row(type->token) == 1;
        return rootless ? NULL : failure_of_type(thread, LOAD_NO_BASE, type, NULL);
    }
    if (base->failure != NULL)
        return base->failure;
    if (type->kind == KIND_INTERFACE)
        return failure_of_type(thread, LOAD_BAD_BASE, type, NULL);
    if (base->kind == KIND_INTERFACE)
        return failure_of_type(thread, LOAD_INTERFACE_BASE, type, base->assembly);
    if (base->flags & TYPE_SEALED || type_is_value(base))
        return failure_of_type(thread, LOAD_SEALED_BASE, type, type_origin(base));
    bool reserved = type_role(base) == ROLE_ARRAY ||
                    (type_role(base) == ROLE_DELEGATE && type_role(type) != ROLE_MULTICAST_DELEGATE);
    return reserved || token_row(base->token) == 1 ? failure_of_type(thread, LOAD_BAD_BASE, type, NULL) : NULL;
}

uint32_t type_list_find(struct loader_thread *thread, struct type_list list, const struct type *type)
{
    uint32_t index = 0;
    while (index < list.count && list.items[index] != type)
        index++;
    spend_on_scan(thread, index);
    return index;
}

/* False if it is there already. */
static bool add_interface(struct loader_thread *thread, type_vector *map, const struct type *interface)
{
    if (type_list_find(thread, (struct type_list){map->items, (uint32_t)map->count}, interface) < map->count)
        return false;
    VECTOR_PUSH(thread_arena(thread), *map, interface);
    return true;
}

/* An interface comes before those that it requires. */
static const struct load_failure *add_declared(struct loader_thread *thread, type_vector *map,
                                               const struct type *interface)
{
    if (!add_interface(thread, map, interface))
        return NULL;
    const struct hierarchy *required = type_hierarchy(thread, interface);
    for (uint32_t index = 0; index < required->interfaces.count && !loader_exhausted(thread); index++)
        add_interface(thread, map, required->interfaces.items[index]);
    return required->failure;
}

static const struct load_failure *inherit(struct loader_thread *thread, const struct type *base,
                                          struct hierarchy *hierarchy, type_vector *map)
{
    const struct hierarchy *inherited = type_hierarchy(thread, base);
    hierarchy->base = base;
    hierarchy->interfaces = inherited->interfaces;
    hierarchy->inherited = inherited->interfaces.count;
    /* The vector is full, so the first push copies it. */
    *map = (type_vector){(const struct type **)inherited->interfaces.items, hierarchy->inherited, hierarchy->inherited};
    return inherited->failure;
}

static const struct load_failure *build_definition(struct loader_thread *thread, const struct type *type,
                                                   struct hierarchy *hierarchy)
{
    const struct type *base = written_base(thread, type);
    const struct load_failure *failure = check_base(thread, type, base);
    type_vector map = {0};
    if (failure == NULL && base != NULL)
        failure = inherit(thread, base, hierarchy, &map);

    struct span rows = lookup_children(type->assembly->lookup, TABLE_INTERFACE_IMPL, type->token);
    const struct type **declared = ARENA_ARRAY(thread_arena(thread), const struct type *, rows.count);
    for (uint32_t index = 0; index < rows.count && failure == NULL && spend(thread, 1); index++) {
        const struct type *interface = declared[index] = written_interface(thread, type, span_at(rows, index));
        if (interface->failure != NULL)
            return interface->failure;
        if (interface->kind != KIND_INTERFACE)
            return failure_at(thread, LOAD_NOT_AN_INTERFACE, type->assembly, span_at(rows, index),
                              type_origin(interface));
        failure = add_declared(thread, &map, interface);
    }
    if (map.count > MEMBER_LIMIT)
        return failure_of_type(thread, LOAD_TOO_LARGE, type, NULL);
    hierarchy->interfaces = (struct type_list){map.items, (uint32_t)map.count};
    hierarchy->declared = (struct type_list){declared, rows.count};
    return failure;
}

static const struct load_failure *build_instantiation(struct loader_thread *thread, const struct type *type,
                                                      struct hierarchy *hierarchy)
{
    const struct hierarchy *open = type_hierarchy(thread, type->definition);
    if (!spend(thread, open->interfaces.count))
        return &out_of_work;
    const struct type **items = ARENA_ARRAY(thread_arena(thread), const struct type *, open->interfaces.count);
    for (uint32_t index = 0; index < open->interfaces.count; index++) {
        items[index] = type_substitute(thread, open->interfaces.items[index], type_context(type));
        if (items[index]->failure != NULL)
            return items[index]->failure;
    }
    hierarchy->interfaces = (struct type_list){items, open->interfaces.count};
    hierarchy->inherited = open->inherited;
    if (open->base == NULL)
        return NULL;
    hierarchy->base = type_substitute(thread, open->base, type_context(type));
    return hierarchy->base->failure;
}

/* I.8.9.1: a vector also has the generic collection interfaces, where its element can be a generic argument. */
static const struct load_failure *build_array(struct loader_thread *thread, const struct type *type,
                                              struct hierarchy *hierarchy)
{
    type_vector map;
    const struct load_failure *failure = inherit(thread, type_of_role(thread, ROLE_ARRAY), hierarchy, &map);
    enum type_kind kind = type_element(type)->kind;
    if (failure != NULL || type->kind != KIND_VECTOR || kind == KIND_POINTER || kind == KIND_FUNCTION)
        return failure;
    for (enum role role = ROLE_LIST; role <= ROLE_READ_ONLY_COLLECTION; role++) {
        const struct type *definition = type_of_role(thread, role);
        if (definition->kind == KIND_INTERFACE && definition->arguments.count == 1)
            add_interface(thread, &map, type_instantiate(thread, definition, type->arguments));
    }
    hierarchy->interfaces = (struct type_list){map.items, (uint32_t)map.count};
    return NULL;
}

static const struct load_failure *build(struct loader_thread *thread, const struct type *type, void *hierarchy)
{
    if (type_is_array(type))
        return build_array(thread, type, hierarchy);
    if (type->definition == NULL)
        return NULL;
    return (type->definition == type ? build_definition : build_instantiation)(thread, type, hierarchy);
}

const struct hierarchy *type_hierarchy(struct loader_thread *thread, const struct type *type)
{
    static const struct hierarchy unfinished = {.failure = &out_of_work};
    static const struct stage stage = {FACT_HIERARCHY, sizeof unfinished, LOAD_INHERITANCE_LOOP,
                                       &unfinished,    list_needs,        build};
    return stage_result(thread, &stage, type);
}

const struct type *type_base(struct loader_thread *thread, const struct type *type)
{
    return type_hierarchy(thread, type)->base;
}

struct type_list type_interfaces(struct loader_thread *thread, const struct type *type)
{
    return type_hierarchy(thread, type)->interfaces;
}

const struct type *type_ancestor(struct loader_thread *thread, const struct type *type, const struct type *definition)
{
    while (type != NULL && type->definition != definition)
        type = spend(thread, 1) ? type_base(thread, type) : NULL;
    return type;
}

bool type_is_delegate(struct loader_thread *thread, const struct type *type)
{
    const struct type *base = type_base(thread, type);
    return base != NULL && type_role(base) == ROLE_MULTICAST_DELEGATE;
}
