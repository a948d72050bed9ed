/* Slots, and overriding by name (II.10.3). */
#include "lib/typesystem/rules.h"
#include "lib/typesystem/table_builder.h"

static const struct table_record no_methods;

uint32_t method_slot(struct loader_thread *thread, const struct method *method)
{
    if (method->owner->definition == NULL)
        return NO_SLOT;
    const struct table_record *record = table_record(thread, method->owner);
    return record->table.failure != NULL ? NO_SLOT : record->method_slots[method_record(method)->position];
}

const struct method *method_within(struct loader_thread *thread, const struct method *method, const struct type *type)
{
    if (method->owner->arguments.count == 0)
        return method;
    const struct type *owner = type_ancestor(thread, type, method->owner->definition);
    return owner == NULL ? method : method_on(thread, method, owner);
}

bool table_method_matches(struct table_builder *builder, const struct method *candidate, const struct method *wanted,
                          const struct load_failure **failure)
{
    struct loader_thread *thread = builder->thread;
    return method_names_equal(candidate, wanted) && spend_on_scan(thread, wanted->name.size) &&
           patterns_match(thread, method_pattern(thread, wanted),
                          method_pattern(thread, method_within(thread, candidate, builder->type)), failure);
}

uint32_t table_find_inherited(struct table_builder *builder, const struct method *wanted, bool public_only,
                              const struct load_failure **failure)
{
    const struct method_table *base = &builder->base->table;
    uint32_t hash = method_record(wanted)->name_hash;
    if (!spend_on_scan(builder->thread, base->slot_count))
        return NO_SLOT;
    for (uint32_t slot = base->slot_count; slot-- != 0;) {
        const struct method *declaration = base->slots[slot].declaration;
        if (method_record(declaration)->name_hash == hash &&
            (!public_only || (declaration->flags & ACCESS_MASK) == ACCESS_PUBLIC) &&
            table_method_matches(builder, declaration, wanted, failure))
            return slot;
    }
    return NO_SLOT;
}

/* II.10.3.3: only a `strict` method must be accessible to what overrides it. */
static bool may_override(struct table_builder *builder, const struct method *declaration)
{
    const struct type *owner = declaration->owner->definition;
    if (!(declaration->flags & METHOD_STRICT))
        return true;
    switch (declaration->flags & ACCESS_MASK) {
    case ACCESS_COMPILER_CONTROLLED:
        return owner == builder->type;
    case ACCESS_PRIVATE:
        return type_is_within(builder->type, owner);
    case ACCESS_FAMILY_AND_ASSEMBLY:
    case ACCESS_ASSEMBLY:
        return assembly_sees_internals(builder->thread, builder->type->assembly, owner->assembly);
    default:
        return true;
    }
}

const struct load_failure *table_check_override(struct table_builder *builder, const struct method *declaration,
                                                const struct method *body, struct token where)
{
    const struct assembly *assembly = builder->type->assembly, *other = declaration->owner->assembly;
    if (declaration->flags & METHOD_FINAL)
        return failure_at(builder->thread, LOAD_FINAL_OVERRIDDEN, assembly, where, other);
    if (!may_override(builder, declaration))
        return failure_at(builder->thread, LOAD_INACCESSIBLE, assembly, where, other);
    return check_not_stricter(builder->thread, declaration, body, builder->type, where);
}

/* The table of II.10.3.3. */
static bool keeps_access(struct table_builder *builder, const struct method *declaration, const struct method *body)
{
    uint32_t before = declaration->flags & ACCESS_MASK, after = body->flags & ACCESS_MASK;
    const struct assembly *owner = declaration->owner->assembly, *user = builder->type->assembly;
    if (before == ACCESS_COMPILER_CONTROLLED)
        return owner == user;
    if (before == ACCESS_FAMILY_OR_ASSEMBLY && after == ACCESS_FAMILY)
        return owner != user;
    if (after < before || (before == ACCESS_ASSEMBLY && after == ACCESS_FAMILY))
        return false;
    bool must_share_assembly = (before == ACCESS_FAMILY_AND_ASSEMBLY && after <= ACCESS_ASSEMBLY) ||
                               (before == ACCESS_ASSEMBLY && after != ACCESS_PUBLIC);
    return !must_share_assembly || assembly_sees_internals(builder->thread, user, owner);
}

static const struct load_failure *place_virtual(struct table_builder *builder, const struct method *method)
{
    const struct load_failure *failure = NULL;
    uint32_t slot = method->flags & METHOD_NEW_SLOT ? NO_SLOT : table_find_inherited(builder, method, false, &failure);
    if (slot == NO_SLOT) {
        slot = builder->record->table.slot_count++;
    } else if (failure == NULL) {
        const struct method *declaration =
            method_within(builder->thread, builder->base->table.slots[slot].declaration, builder->type);
        failure = table_check_override(builder, declaration, method, method->token);
        if (failure == NULL && !keeps_access(builder, declaration, method))
            failure = failure_of_method(builder->thread, LOAD_ACCESS_REDUCED, method, declaration->owner->assembly);
    }
    builder->slots[slot] = (struct slot){method, method};
    builder->traits[slot] &= (uint8_t)~SLOT_LATE;
    builder->method_slots[method_record(method)->position] = slot;
    return failure;
}

static bool takes_slot(const struct method *method)
{
    return (method->flags & (METHOD_VIRTUAL | METHOD_STATIC)) == METHOD_VIRTUAL;
}

static const struct load_failure *place_virtuals(struct table_builder *builder)
{
    struct arena *arena = thread_arena(builder->thread);
    const struct table_record *base = builder->base;
    uint32_t capacity = base->table.slot_count;
    for (uint32_t index = 0; index < builder->methods.count; index++)
        capacity += takes_slot(builder->methods.items[index]);
    if (!spend(builder->thread, capacity / 4))
        return &out_of_work;
    struct table_record *record = builder->record;
    record->table.slots = builder->slots = ARENA_ARRAY(arena, struct slot, capacity);
    record->traits = builder->traits = ARENA_ARRAY(arena, uint8_t, capacity);
    record->method_slots = builder->method_slots = ARENA_ARRAY(arena, uint32_t, builder->methods.count);
    record->table.slot_count = base->table.slot_count;
    if (base->table.slot_count != 0) {
        memcpy(builder->slots, base->table.slots, base->table.slot_count * sizeof(struct slot));
        memcpy(builder->traits, base->traits, base->table.slot_count);
    }

    for (uint32_t index = 0; index < builder->methods.count; index++) {
        builder->method_slots[index] = NO_SLOT;
        const struct method *method = builder->methods.items[index];
        const struct load_failure *failure = takes_slot(method) ? place_virtual(builder, method) : NULL;
        if (failure != NULL)
            return failure;
    }
    return record->table.slot_count > MEMBER_LIMIT
               ? failure_of_type(builder->thread, LOAD_TOO_LARGE, builder->type, NULL)
               : NULL;
}

static void list_needs(struct loader_thread *thread, const struct type *type, type_vector *needs)
{
    const struct hierarchy *hierarchy = type_hierarchy(thread, type);
    if (hierarchy->base != NULL)
        VECTOR_PUSH(thread_arena(thread), *needs, hierarchy->base->definition);
    TYPE_EACH (interface, hierarchy->declared)
        VECTOR_PUSH(thread_arena(thread), *needs, interface->definition);
}

static const struct load_failure *build(struct loader_thread *thread, const struct type *type, void *record)
{
    const struct hierarchy *hierarchy = type_hierarchy(thread, type);
    if (hierarchy->failure != NULL)
        return hierarchy->failure;
    struct table_builder builder = {.thread = thread,
                                    .type = type,
                                    .hierarchy = hierarchy,
                                    .base =
                                        hierarchy->base == NULL ? &no_methods : table_record(thread, hierarchy->base),
                                    .methods = type_methods(thread, type),
                                    .record = record};
    /* Methods are seen through every base, so each must be within the budget. */
    for (const struct type *base = hierarchy->base; base != NULL && base->arguments.count != 0 && spend(thread, 1);
         base = type_base(thread, base))
        if (type_hierarchy(thread, base)->failure != NULL)
            return type_hierarchy(thread, base)->failure;

    const struct load_failure *failure = check_methods(thread, type);
    if (failure == NULL)
        failure = place_virtuals(&builder);
    if (failure == NULL)
        failure = table_read_overrides(&builder);
    if (failure != NULL || type->kind == KIND_INTERFACE || loader_exhausted(thread))
        return failure;
    table_place_overrides(&builder);
    failure = table_map_interfaces(&builder);
    if (failure == NULL && !(type->flags & TYPE_ABSTRACT))
        failure = table_check_complete(&builder);
    table_preserve_base_overrides(&builder);
    return failure;
}

const struct method_table *type_method_table(struct loader_thread *thread, const struct type *type)
{
    static const struct table_record unfinished = {.table.failure = &out_of_work};
    static const struct stage stage = {FACT_TABLE,  sizeof unfinished, LOAD_INHERITANCE_LOOP,
                                       &unfinished, list_needs,        build};
    if (type->failure == NULL && type_is_array(type))
        type = type_of_role(thread, ROLE_ARRAY);
    if (type->failure == NULL && type->definition == NULL)
        return &no_methods.table;
    return stage_result(thread, &stage, type->failure != NULL ? type : type->definition);
}
