#include "harnesses/fuzz/oracles/type_answers.h"

#include "lib/metadata/flags.h"

#define CLAIM(condition, claim) ORACLE_UNLESS_EXHAUSTED(thread, condition, claim)

/* Checks that compare every pair stop after this many. */
enum { PAIRED_LIMIT = 48 };

/* How many of the bytes [start, start + size) the runs cover. */
static uint32_t covered(struct pointer_runs runs, uint32_t start, uint32_t size)
{
    size_t total = 0;
    for (uint32_t index = 0; index < runs.count && runs.items[index].offset < start + size; index++) {
        size_t first = size_max(runs.items[index].offset, start);
        size_t end = size_min(runs.items[index].offset + runs.items[index].count * POINTER_SIZE, start + size);
        total += end > first ? end - first : 0;
    }
    return (uint32_t)total;
}

static void check_runs(struct loader_thread *thread, struct pointer_runs runs, uint32_t size, uint32_t alignment)
{
    uint64_t end = 0;
    for (uint32_t index = 0; index < runs.count; index++) {
        struct pointer_run run = runs.items[index];
        CLAIM(run.offset % alignment == 0, "a reference is aligned");
        CLAIM(run.count != 0 && (index == 0 || run.offset > end), "runs of references rise and do not touch");
        end = run.offset + (uint64_t)run.count * POINTER_SIZE;
        CLAIM(end <= size, "a reference lies inside the instance");
    }
}

static void check_field(struct loader_thread *thread, const struct layout *layout, const struct placed_field *field)
{
    CLAIM(field->size != 0 && (uint64_t)field->offset + field->size <= layout->size,
          "a field lies inside the instance");
    if (field->type->failure != NULL || type_is_variable(field->type))
        return;
    uint32_t expected = type_is_reference(field->type) ? POINTER_SIZE : 0;
    if (field->type->kind == KIND_STRUCT) {
        const struct layout *value = type_layout(thread, field->type);
        CLAIM(field->size == value->size, "a field has the size of its type");
        expected = covered(value->references, 0, value->size);
    }
    CLAIM(covered(layout->references, field->offset, field->size) == expected,
          "the collector sees a field's references, and nothing else in it");
}

void oracle_layout(struct loader_thread *thread, const struct type *type, const struct layout *layout)
{
    CLAIM(layout->failure == NULL, "a type that loads has a layout");
    if (type->definition == NULL)
        return;
    CLAIM(!type_is_value(type) || layout->size != 0, "a value has a size");
    check_runs(thread, layout->references, layout->size, POINTER_SIZE);
    check_runs(thread, layout->byrefs, layout->size, 1);
    CLAIM(layout->byrefs.count == 0 || type_is_byref_like(type), "only a byref-like type holds a byref");

    const struct type *base_type = type->kind == KIND_CLASS ? type_base(thread, type) : NULL;
    const struct layout *base = base_type == NULL ? &(const struct layout){0} : type_layout(thread, base_type);
    CLAIM(covered(layout->references, 0, base->size / POINTER_SIZE * POINTER_SIZE) ==
              covered(base->references, 0, base->size),
          "a derived class keeps its base's references");
    bool may_overlap = (type->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT;
    for (uint32_t index = 0; index < layout->field_count && index < PAIRED_LIMIT; index++) {
        const struct placed_field *field = &layout->fields[index];
        check_field(thread, layout, field);
        /* An empty base has one byte, which its derived classes reuse. */
        CLAIM(field->offset >= base->size || base->size == 1, "a field lies after those of the base");
        for (const struct placed_field *other = layout->fields; !may_overlap && other < field; other++)
            CLAIM(field->offset >= other->offset + other->size || other->offset >= field->offset + field->size,
                  "fields overlap only in an explicit layout");
    }
}

void oracle_method_table(struct loader_thread *thread, const struct type *type, const struct method_table *table)
{
    CLAIM(table->failure == NULL, "a type that loads has a method table");
    const struct type *base_type = type_base(thread, type);
    if (base_type == NULL)
        return;
    const struct method_table *base = type_method_table(thread, base_type);
    CLAIM(table->slot_count >= base->slot_count, "a derived table extends its base's");
    for (uint32_t slot = 0; slot < table->slot_count && !loader_exhausted(thread); slot++) {
        const struct method *declaration = table->slots[slot].declaration;
        const struct method *inherited = slot < base->slot_count ? base->slots[slot].declaration : NULL;
        if (declaration == inherited)
            continue;
        CLAIM(declaration->owner == type->definition, "only a type's own methods take slots by name");
        CLAIM(inherited == NULL || (bytes_equal(declaration->name, inherited->name) &&
                                    !(declaration->flags & METHOD_NEW_SLOT) && !(inherited->flags & METHOD_FINAL)),
              "an override has the name of a method that is not final");
    }
}

static bool list_has(struct type_list list, const struct type *type)
{
    for (uint32_t index = 0; index < list.count; index++)
        if (list.items[index] == type)
            return true;
    return false;
}

void oracle_hierarchy(struct loader_thread *thread, const struct type *type)
{
    CLAIM(type_casts_to(thread, type, type), "a type casts to itself");
    CLAIM(type->definition == NULL || type_instantiate(thread, type->definition, type->arguments) == type,
          "a type has one identity");
    struct type_list interfaces = type_interfaces(thread, type);
    const struct type *base = type_base(thread, type);
    if (base != NULL) {
        CLAIM(type_load(thread, base) == NULL, "the base of a type that loads does too");
        CLAIM(type_casts_to(thread, type, base), "a type casts to its base");
        struct type_list inherited = type_interfaces(thread, base);
        for (uint32_t index = 0; index < inherited.count; index++)
            CLAIM(index < interfaces.count && interfaces.items[index] == inherited.items[index],
                  "an interface map starts with the base's");
    }
    for (uint32_t index = 0; index < interfaces.count && index < PAIRED_LIMIT; index++) {
        const struct type *interface = interfaces.items[index];
        if (type_is_array(type) && interface->failure != NULL)
            continue;
        CLAIM(interface->kind == KIND_INTERFACE && type_casts_to(thread, type, interface),
              "a type casts to each interface in its map");
        struct type_list required = type_interfaces(thread, interface);
        CLAIM(required.count == 0 || list_has(interfaces, required.items[required.count - 1]),
              "an interface map holds what its interfaces require");
    }
}

void oracle_cast(struct loader_thread *thread, const struct type *from, const struct type *interface, bool casts)
{
    struct type_list interfaces = type_interfaces(thread, from);
    bool exact = from == interface || list_has(interfaces, interface),
         related = from->definition == interface->definition;
    for (uint32_t index = 0; index < interfaces.count; index++)
        related |= interfaces.items[index]->definition == interface->definition;
    bool may_vary = type_is_array(from);
    for (uint32_t index = 0; index < interface->arguments.count; index++)
        may_vary |= (interface->definition->arguments.items[index]->flags & GENERIC_VARIANCE_MASK) != 0;
    CLAIM(casts == exact || (casts && related && may_vary), "a cast agrees with the interface map");
}

/* A return type may narrow, on a class. */
static bool fits(struct loader_thread *thread, const struct method *body, const struct method *declaration)
{
    const struct type *given = method_signature(thread, body), *wanted = method_signature(thread, declaration);
    if (given == wanted || given->failure != NULL || wanted->failure != NULL)
        return true;
    if (given->flags != wanted->flags || given->arguments.count != wanted->arguments.count ||
        body->owner->kind == KIND_INTERFACE)
        return false;
    for (uint32_t index = 1; index < given->arguments.count; index++)
        if (given->arguments.items[index] != wanted->arguments.items[index])
            return false;
    given = type_element(given);
    wanted = type_element(wanted);
    if (given->kind == KIND_BYREF || given->kind == KIND_POINTER)
        return given->kind == wanted->kind;
    /* The loader casts from each body to the one before. Those steps add up only where the types obey their rules. */
    return !type_is_value(given) && (type_casts_to(thread, given, wanted) || given->open || wanted->open ||
                                     type_load(thread, given) != NULL || type_load(thread, wanted) != NULL);
}

static bool fits_on(struct loader_thread *thread, const struct method *body, const struct method *method,
                    const struct type *owner)
{
    return owner->definition == method->owner->definition && type_casts_to(thread, owner, method->owner) &&
           fits(thread, body, method_instantiate(thread, method_on(thread, method, owner), method->arguments));
}

/* By variance, the slot may be that of another instantiation which the receiver has. */
static bool fits_slot(struct loader_thread *thread, const struct type *receiver, const struct method *method,
                      const struct method *body)
{
    if (fits(thread, body, method) || fits_on(thread, body, method, receiver))
        return true;
    struct type_list interfaces = type_interfaces(thread, receiver);
    for (uint32_t index = 0; index < interfaces.count; index++)
        if (fits_on(thread, body, method, interfaces.items[index]))
            return true;
    return false;
}

static bool is_in_hierarchy(struct loader_thread *thread, const struct type *receiver, const struct type *owner)
{
    for (const struct type *level = receiver; level != NULL; level = type_base(thread, level))
        if (level == owner)
            return true;
    return list_has(type_interfaces(thread, receiver), owner);
}

void oracle_call(struct loader_thread *thread, const struct type *receiver, const struct method *method,
                 struct call_target target)
{
    if (target.outcome != CALL_RESOLVED) {
        CLAIM(target.outcome != CALL_UNRELATED, "a call on a type that casts to the method's owner is dispatched");
        CLAIM((target.outcome == CALL_FAILED) == (type_load(thread, method->owner) != NULL),
              "a call fails only if a type does not load");
        CLAIM(method->owner->kind == KIND_INTERFACE || type_is_array(receiver) || receiver->flags & TYPE_ABSTRACT,
              "every class method of a type with instances has a body");
        return;
    }
    const struct method *body = target.method;
    CLAIM(!(body->flags & METHOD_ABSTRACT), "a resolved method is not abstract");
    CLAIM((body->flags & METHOD_STATIC) == (method->flags & METHOD_STATIC) &&
              body->flags & (METHOD_STATIC | METHOD_VIRTUAL),
          "a resolved method is static or virtual as the call is");
    CLAIM(is_in_hierarchy(thread, receiver, body->owner), "a resolved method is declared in the receiver's hierarchy");
    CLAIM(fits_slot(thread, receiver, method, body), "a resolved method fits its slot");
}
