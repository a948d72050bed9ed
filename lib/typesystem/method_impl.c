/* Explicit overrides (II.10.3.2 and II.22.27), with the covariant returns of the runtime's addenda. */
#include "lib/typesystem/rules.h"
#include "lib/typesystem/table_builder.h"

#include <stdlib.h>

static const struct load_failure *fault(const struct table_builder *builder, const struct override *override,
                                        enum load_rule rule, const struct assembly *other)
{
    return failure_at(builder->thread, rule, builder->type->assembly, override->row, other);
}

/* An instance body is virtual, and final on an interface. A static one is virtual only to be abstract again. */
static bool body_is_suitable(const struct table_builder *builder, const struct method *body)
{
    if (body->owner->definition != builder->type)
        return false;
    if (body->flags & METHOD_STATIC)
        return !(body->flags & METHOD_VIRTUAL) == !(body->flags & METHOD_ABSTRACT);
    return body->flags & METHOD_VIRTUAL && (builder->type->kind != KIND_INTERFACE || body->flags & METHOD_FINAL);
}

static uint32_t slot_of(const struct table_builder *builder, const struct method *method)
{
    return method->owner->definition == builder->type ? builder->method_slots[method_record(method)->position]
                                                      : method_slot(builder->thread, method);
}

/* Whether `owner` is the type itself, or a base or an interface that it has. */
static bool is_related(const struct table_builder *builder, const struct type *owner)
{
    struct type_list interfaces = builder->hierarchy->interfaces;
    if (owner == builder->type)
        return true;
    return owner->kind == KIND_INTERFACE
               ? type_list_find(builder->thread, interfaces, owner) < interfaces.count
               : type_ancestor(builder->thread, builder->hierarchy->base, owner->definition) != NULL;
}

/* The declaration as the type sees it. NULL if there is none. */
static const struct method *bind_declaration(const struct table_builder *builder, const struct method *written)
{
    struct loader_thread *thread = builder->thread;
    const struct type *owner = written->owner;
    if (!(written->flags & METHOD_VIRTUAL) || owner->definition == NULL || !is_related(builder, owner))
        return NULL;
    if (owner == builder->type || owner->kind == KIND_INTERFACE)
        return written;
    uint32_t slot = method_slot(thread, written);
    return slot >= builder->base->table.slot_count
               ? NULL
               : method_within(thread, builder->base->table.slots[slot].declaration, builder->type);
}

static bool parameters_equal(const struct type *left, const struct type *right)
{
    return left->kind == KIND_FUNCTION && right->kind == KIND_FUNCTION && left->flags == right->flags &&
           left->number == right->number &&
           type_lists_equal((struct type_list){left->arguments.items + 1, left->arguments.count - 1},
                            (struct type_list){right->arguments.items + 1, right->arguments.count - 1});
}

static const struct load_failure *check_signature(const struct table_builder *builder, struct override *override,
                                                  const struct method *declaration)
{
    struct loader_thread *thread = builder->thread;
    const struct type *wanted = method_pattern(thread, declaration), *given = method_pattern(thread, override->body);
    const struct load_failure *failure = NULL;
    if (patterns_match(thread, given, wanted, &failure) || failure != NULL)
        return failure;
    if (builder->type->kind == KIND_CLASS && declaration->owner->kind == KIND_CLASS &&
        parameters_equal(given, wanted)) {
        override->covariant = true;
        return NULL;
    }
    return fault(builder, override, LOAD_OVERRIDE_SIGNATURE, NULL);
}

static const struct method *read_method(const struct table_builder *builder, struct token row, enum column column,
                                        const struct load_failure **failure)
{
    const struct assembly *assembly = builder->type->assembly;
    struct token token = image_ref(assembly_image(assembly), row, column);
    if (image_has(assembly_image(assembly), token))
        return method_from_token(builder->thread, assembly, token, type_context(builder->type), failure);
    *failure = failure_at(builder->thread, LOAD_BAD_TOKEN, assembly, row, NULL);
    return NULL;
}

/* CoreCLR looks for the declaration's owner among the type's bases and interfaces before it looks for the method. */
static const struct load_failure *missing_declaration(const struct table_builder *builder,
                                                      const struct override *override,
                                                      const struct load_failure *missing)
{
    struct loader_thread *thread = builder->thread;
    const struct type *type = builder->type;
    const struct image *image = assembly_image(type->assembly);
    struct token declaration = image_ref(image, override->row, METHOD_IMPL_DECLARATION);
    if (token_table(declaration) != TABLE_MEMBER_REF)
        return missing;
    const struct type *owner =
        type_from_token(thread, type->assembly, image_ref(image, declaration, MEMBER_REF_CLASS), type_context(type));
    if (owner->definition == NULL || is_related(builder, owner))
        return missing;
    return fault(builder, override, LOAD_OVERRIDE_DECLARATION, owner->assembly);
}

static const struct load_failure *read_override(struct table_builder *builder, struct override *override)
{
    const struct load_failure *failure = NULL;
    const struct method *body = read_method(builder, override->row, METHOD_IMPL_BODY, &failure);
    const struct method *written =
        body == NULL ? NULL : read_method(builder, override->row, METHOD_IMPL_DECLARATION, &failure);
    if (written == NULL)
        return body != NULL && failure->rule == LOAD_MISSING_METHOD ? missing_declaration(builder, override, failure)
                                                                    : failure;
    if (!body_is_suitable(builder, body))
        return fault(builder, override, LOAD_OVERRIDE_BODY, NULL);
    override->body = body->definition;
    override->declaration = bind_declaration(builder, written);
    if (override->declaration == NULL)
        return fault(builder, override, LOAD_OVERRIDE_DECLARATION, written->owner->assembly);
    failure = check_signature(builder, override, written);
    if (failure == NULL && override->declaration != written)
        failure = check_signature(builder, override, override->declaration);
    return failure != NULL ? failure
                           : table_check_override(builder, override->declaration, override->body, override->row);
}

static int compare_overrides(const void *first, const void *second)
{
    const struct override *left = first, *right = second;
    uint32_t left_body = method_record(left->body)->position, right_body = method_record(right->body)->position;
    if (left_body != right_body)
        return left_body < right_body ? -1 : 1;
    return (left->row.value > right->row.value) - (left->row.value < right->row.value);
}

/* The same pair may be written twice, and on an interface the first of two bodies wins. A method of the type is not
 * both overridden and a body. */
static const struct load_failure *check_unique(const struct table_builder *builder, const struct override *override)
{
    const struct table_record *record = builder->record;
    spend_on_scan(builder->thread, record->override_count);
    for (const struct override *other = record->overrides; other < record->overrides + record->override_count; other++)
        if (other->body == override->declaration ||
            (builder->type->kind != KIND_INTERFACE && other < override && other->declaration == override->declaration &&
             other->body != override->body))
            return fault(builder, override, LOAD_OVERRIDE_TWICE, NULL);
    return NULL;
}

const struct load_failure *table_read_overrides(struct table_builder *builder)
{
    struct span rows = lookup_children(builder->type->assembly->lookup, TABLE_METHOD_IMPL, builder->type->token);
    if (rows.count == 0)
        return NULL;
    if (!spend(builder->thread, rows.count))
        return &out_of_work;
    struct override *overrides = ARENA_ARRAY(thread_arena(builder->thread), struct override, rows.count);
    for (uint32_t index = 0; index < rows.count; index++) {
        overrides[index].row = span_at(rows, index);
        const struct load_failure *failure = read_override(builder, &overrides[index]);
        if (failure != NULL)
            return failure;
    }
    qsort(overrides, rows.count, sizeof *overrides, compare_overrides);
    builder->record->overrides = overrides;
    builder->record->override_count = rows.count;
    const struct load_failure *failure = NULL;
    for (uint32_t index = 0; index < rows.count && failure == NULL && !loader_exhausted(builder->thread); index++)
        failure = check_unique(builder, &overrides[index]);
    return failure;
}

/* Whether it is the body for some method of a type of that kind. */
static bool has_body(struct loader_thread *thread, const struct table_record *record, const struct method *method,
                     enum type_kind kind)
{
    spend_on_scan(thread, record->override_count);
    for (uint32_t index = 0; index < record->override_count; index++)
        if (record->overrides[index].body == method->definition &&
            record->overrides[index].declaration->owner->kind == kind)
            return true;
    return false;
}

bool method_is_override_body(struct loader_thread *thread, const struct method *method)
{
    return has_body(thread, table_record(thread, method->owner), method, KIND_INTERFACE);
}

/* A slot that holds the body of another slot follows that slot when it is overridden. */
static void follow_joined_slots(struct table_builder *builder)
{
    struct slot *slots = builder->slots;
    uint32_t count = builder->record->table.slot_count;
    for (bool changed = true; changed && spend_on_scan(builder->thread, count);) {
        changed = false;
        for (uint32_t slot = 0; slot < count; slot++) {
            if (slots[slot].body == slots[slot].declaration)
                continue;
            uint32_t home = slot_of(builder, slots[slot].body);
            spend(builder->thread, 1);
            if (home < count && slots[home].body != slots[slot].body) {
                slots[slot].body = slots[home].body;
                builder->traits[slot] |= builder->traits[home] & SLOT_COVARIANT;
                changed = true;
            }
        }
    }
}

static bool is_class_override(const struct table_builder *builder, const struct method *body)
{
    return body->owner == builder->type && has_body(builder->thread, builder->record, body, KIND_CLASS);
}

static void note_preserving_body(struct table_builder *builder, uint32_t slot)
{
    const struct method *body = builder->slots[slot].body;
    if (is_class_override(builder, body) &&
        !token_is_nil(compiler_attribute(builder->thread, builder->type->assembly, body->token,
                                         "PreserveBaseOverridesAttribute")))
        builder->traits[slot] |= SLOT_PRESERVED;
}

/* CoreCLR builds the tables of a class and of its bases before it preserves overrides in any, unless some base was
 * loaded earlier. It then mends inherited slots from a copy that is up to date for one level only, and does not join
 * slots again. */
static bool depends_on_order(const struct table_builder *builder)
{
    const struct method_table *base = &builder->base->table;
    for (uint32_t slot = 0; slot < base->slot_count; slot++)
        if (builder->traits[slot] & SLOT_LATE &&
            (builder->slots[slot].body != base->slots[slot].body ||
             base->slots[slot].body->owner != builder->hierarchy->base->definition))
            return true;
    return base->depends_on_order;
}

void table_preserve_base_overrides(struct table_builder *builder)
{
    builder->record->table.depends_on_order = depends_on_order(builder);
    if (builder->record->override_count == 0)
        return;
    const struct method_table *base = &builder->base->table;
    for (uint32_t slot = 0; slot < builder->record->table.slot_count && !loader_exhausted(builder->thread); slot++) {
        note_preserving_body(builder, slot);
        const struct method *body = builder->slots[slot].body;
        if (slot >= base->slot_count || !(builder->traits[slot] & SLOT_PRESERVED) || !is_class_override(builder, body))
            continue;
        spend_on_scan(builder->thread, base->slot_count);
        for (uint32_t later = slot + 1; later < base->slot_count; later++) {
            if (builder->slots[later].body == base->slots[slot].body) {
                builder->slots[later].body = body;
                builder->traits[later] |= SLOT_LATE | (builder->traits[slot] & SLOT_COVARIANT);
            }
        }
    }
}

void table_place_overrides(struct table_builder *builder)
{
    builder->record->has_covariant_slots = builder->base->has_covariant_slots;
    for (uint32_t index = 0; index < builder->record->override_count; index++) {
        const struct override *override = &builder->record->overrides[index];
        uint32_t slot =
            override->declaration->owner->kind == KIND_INTERFACE ? NO_SLOT : slot_of(builder, override->declaration);
        if (slot == NO_SLOT)
            continue;
        builder->slots[slot].body = override->body;
        if (slot < builder->base->table.slot_count && builder->slots[slot].declaration != override->body)
            builder->slots[slot].declaration = builder->base->table.slots[slot].declaration;
        builder->traits[slot] &= (uint8_t)~SLOT_LATE;
        builder->traits[slot] |= override->covariant ? SLOT_COVARIANT : 0;
        builder->record->has_covariant_slots |= override->covariant;
    }
    follow_joined_slots(builder);
}

static const struct load_failure *check_return(struct loader_thread *thread, const struct type *type,
                                               const struct method *body, const struct method *replaced)
{
    const struct method *narrow = method_within(thread, body, type), *wide = method_within(thread, replaced, type);
    if (wide->arguments.count == narrow->arguments.count)
        wide = method_instantiate(thread, wide, narrow->arguments);
    const struct type *given = method_signature(thread, narrow), *wanted = method_signature(thread, wide);
    if (given->kind != KIND_FUNCTION || wanted->kind != KIND_FUNCTION)
        return given->failure != NULL ? given->failure : wanted->failure;
    given = type_element(given);
    wanted = type_element(wanted);
    const struct load_failure *cause = load_parents(thread, wanted);
    if (cause == NULL)
        cause = load_parents(thread, given);
    if (cause != NULL || type_is_compatible(thread, given, wanted))
        return cause;
    if (type != type->definition)
        return failure_of_use(thread, LOAD_COVARIANT_RETURN, type->assembly, type_origin(given));
    const struct assembly *other = type_origin(given) == NULL || type_origin(given) == type->assembly
                                       ? replaced->owner->assembly
                                       : type_origin(given);
    return failure_at(thread, LOAD_COVARIANT_RETURN, type->assembly, body->owner == type ? body->token : type->token,
                      other);
}

/* A new body returns what the one before it did, or something narrower. */
const struct load_failure *check_covariant_returns(struct loader_thread *thread, const struct type *type)
{
    const struct table_record *record = table_record(thread, type);
    if (!record->has_covariant_slots || !spend_on_scan(thread, record->table.slot_count))
        return NULL;
    const struct type *base_type = type_base(thread, type);
    const struct method_table *base = base_type == NULL ? NULL : type_method_table(thread, base_type);
    for (uint32_t slot = 0; base != NULL && slot < record->table.slot_count; slot++) {
        if (!(record->traits[slot] & SLOT_COVARIANT))
            continue;
        const struct slot *now = &record->table.slots[slot];
        const struct method *replaced = slot < base->slot_count ? base->slots[slot].body : now->declaration;
        const struct load_failure *failure =
            now->body == replaced ? NULL : check_return(thread, type, now->body, replaced);
        if (failure != NULL)
            return failure;
    }
    return NULL;
}
