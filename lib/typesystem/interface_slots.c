/* Which slot of a class implements each method of its interfaces (II.12.2). A class records only what it maps itself,
 * since a call that matches by variance must know at which level each mapping was made. */
#include "lib/typesystem/rules.h"
#include "lib/typesystem/table_builder.h"

/* One interface of the map. All positions that hold the same interface share one array of slots. */
struct mapping {
    struct table_builder *builder;
    const struct type *interface;
    const struct method_table *table;
    uint32_t position;
};

static struct mapping mapping_at(struct table_builder *builder, uint32_t position)
{
    const struct type *interface = builder->hierarchy->interfaces.items[position];
    return (struct mapping){builder, interface, type_method_table(builder->thread, interface), position};
}

static bool is_mapped_by_base(const struct mapping *mapping, uint32_t slot)
{
    struct loader_thread *thread = mapping->builder->thread;
    for (const struct type *base = mapping->builder->hierarchy->base; base != NULL; base = type_base(thread, base)) {
        const struct table_record *record = table_record(thread, base);
        struct type_list interfaces = type_interfaces(thread, base);
        if (mapping->position >= interfaces.count || !spend_on_scan(thread, interfaces.count))
            return false;
        for (uint32_t position = mapping->position; position < interfaces.count; position++)
            if (interfaces.items[position] == mapping->interface &&
                table_mapped_slot(record, position, slot) != NO_SLOT)
                return true;
    }
    return false;
}

static uint32_t find_explicit(const struct mapping *mapping, const struct method *wanted)
{
    const struct table_builder *builder = mapping->builder;
    const struct table_record *record = builder->record;
    spend_on_scan(builder->thread, record->override_count);
    for (uint32_t index = 0; index < record->override_count; index++) {
        const struct override *override = &record->overrides[index];
        if (override->declaration->definition == wanted && override->declaration->owner == mapping->interface)
            return builder->method_slots[method_record(override->body)->position];
    }
    return NO_SLOT;
}

/* The first public virtual method of the class itself; then its base's, if the interface is new here. */
static uint32_t find_match(const struct mapping *mapping, const struct method *wanted,
                           const struct load_failure **failure)
{
    struct table_builder *builder = mapping->builder;

    spend_on_scan(builder->thread, builder->methods.count);
    for (uint32_t index = 0; index < builder->methods.count; index++) {
        const struct method *method = builder->methods.items[index];
        if (builder->method_slots[index] != NO_SLOT && (method->flags & ACCESS_MASK) == ACCESS_PUBLIC &&
            table_method_matches(builder, method, wanted, failure))
            return builder->method_slots[index];
    }
    return mapping->position < builder->hierarchy->inherited ? NO_SLOT
                                                             : table_find_inherited(builder, wanted, true, failure);
}

static uint32_t find_by_name(const struct mapping *mapping, const struct method *wanted,
                             const struct load_failure **failure)
{
    const struct table_builder *builder = mapping->builder;
    wanted = method_on(builder->thread, wanted, mapping->interface);
    uint32_t slot = find_match(mapping, wanted, failure);
    if (slot != NO_SLOT && *failure == NULL && wanted->arguments.count != 0) {
        const struct method *body = method_within(builder->thread, builder->slots[slot].declaration, builder->type);
        *failure = check_not_stricter(builder->thread, wanted, body, builder->type,
                                      body->owner == builder->type ? body->token : builder->type->token);
    }
    return slot;
}

static const struct load_failure *map_interface(const struct mapping *mapping)
{
    struct table_builder *builder = mapping->builder;
    struct loader_thread *thread = builder->thread;
    const struct hierarchy *hierarchy = builder->hierarchy;
    /* Unless the class lists an inherited interface again, names only fill the gaps that an abstract base has left. */
    bool left_to_base = mapping->position < hierarchy->inherited &&
                        type_list_find(thread, hierarchy->declared, mapping->interface) == hierarchy->declared.count;
    bool by_name =
        !left_to_base || hierarchy->base->flags & TYPE_ABSTRACT || deviates(thread, DEVIATION_NAME_BEATS_DEFAULT);
    if (!by_name && builder->record->override_count == 0)
        return NULL;

    const struct load_failure *failure = NULL;
    uint32_t *slots = NULL, count = mapping->table->slot_count;
    for (uint32_t slot = 0; slot < count && failure == NULL && spend(thread, 1); slot++) {
        const struct method *wanted = mapping->table->slots[slot].declaration;
        uint32_t target = find_explicit(mapping, wanted);
        if (target == NO_SLOT && by_name && !(left_to_base && is_mapped_by_base(mapping, slot)))
            target = find_by_name(mapping, wanted, &failure);
        if (target == NO_SLOT)
            continue;
        if (slots == NULL)
            slots = memset(ARENA_ARRAY(thread_arena(thread), uint32_t, count), 0xFF, count * sizeof *slots);
        slots[slot] = target;
    }
    builder->record->interface_slots[mapping->position] = slots;
    return failure;
}

const struct load_failure *table_map_interfaces(struct table_builder *builder)
{
    struct type_list interfaces = builder->hierarchy->interfaces;
    if (interfaces.count == 0 || !spend(builder->thread, interfaces.count))
        return NULL;
    uint32_t **all = builder->record->interface_slots =
        ARENA_ARRAY(thread_arena(builder->thread), uint32_t *, interfaces.count);
    for (uint32_t position = 0; position < interfaces.count && !loader_exhausted(builder->thread); position++) {
        uint32_t first = type_list_find(builder->thread, interfaces, interfaces.items[position]);
        struct mapping mapping = mapping_at(builder, position);
        all[position] = all[first];
        const struct load_failure *failure = first == position ? map_interface(&mapping) : NULL;
        if (failure != NULL)
            return failure;
    }
    return NULL;
}

/* Any default will do, even one that is ambiguous or abstract: those fail at the call. */
static bool has_default(const struct mapping *mapping, const struct method *wanted)
{
    struct loader_thread *thread = mapping->builder->thread;
    if (!(wanted->flags & METHOD_ABSTRACT) || method_is_override_body(thread, wanted))
        return true;
    TYPE_EACH (interface, mapping->builder->hierarchy->interfaces) {
        const struct table_record *record = table_record(thread, interface);
        spend_on_scan(thread, record->override_count);
        for (uint32_t index = 0; index < record->override_count; index++) {
            const struct method *declaration = record->overrides[index].declaration;
            if (declaration->definition == wanted &&
                type_substitute(thread, declaration->owner, type_context(interface)) == mapping->interface)
                return true;
        }
    }
    return false;
}

/* The body may have gone from a base in another assembly, whoever declares the method. */
static const struct load_failure *unimplemented(const struct table_builder *builder, const struct method *method)
{
    struct loader_thread *thread = builder->thread;
    const struct assembly *other = method->owner->assembly;
    for (const struct type *base = builder->hierarchy->base; base != NULL; base = type_base(thread, base))
        if (base->assembly != builder->type->assembly && base->assembly != thread->loader->core)
            other = base->assembly;
    return failure_of_type(thread, LOAD_UNIMPLEMENTED, builder->type, other);
}

const struct load_failure *table_check_complete(struct table_builder *builder)
{
    const struct hierarchy *hierarchy = builder->hierarchy;
    bool base_is_abstract = hierarchy->base != NULL && hierarchy->base->flags & TYPE_ABSTRACT;
    for (uint32_t slot = 0; base_is_abstract && slot < builder->record->table.slot_count; slot++)
        if (builder->slots[slot].body->flags & METHOD_ABSTRACT)
            return unimplemented(builder, builder->slots[slot].body);

    struct loader_thread *thread = builder->thread;
    for (uint32_t position = base_is_abstract ? 0 : hierarchy->inherited; position < hierarchy->interfaces.count;
         position++) {
        struct mapping mapping = mapping_at(builder, position);
        if (type_list_find(thread, hierarchy->interfaces, mapping.interface) != position)
            continue;
        for (uint32_t slot = 0; slot < mapping.table->slot_count; slot++) {
            if (!spend(thread, 1))
                return &out_of_work;
            const struct method *wanted = mapping.table->slots[slot].declaration;
            if (table_mapped_slot(builder->record, position, slot) == NO_SLOT && !is_mapped_by_base(&mapping, slot) &&
                !has_default(&mapping, wanted))
                return unimplemented(builder, wanted);
        }
    }
    return NULL;
}
