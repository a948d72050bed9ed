/* Interface methods mapped on the instantiated class, as crossgen2 and ILC do it to make a call direct. II.12.2 maps
 * them on the open class, where fewer interfaces and signatures are equal. */
#include "lib/typesystem/deviation_hooks.h"

bool has_interface(struct loader_thread *thread, const struct type *type, const struct type *interface)
{
    struct type_list list = type == NULL ? (struct type_list){0} : type_interfaces(thread, type);
    return type_list_find(thread, list, interface) < list.count;
}

static bool lists_interface(struct loader_thread *thread, const struct type *type, const struct type *interface)
{
    TYPE_EACH (declared, type_hierarchy(thread, type->definition)->declared)
        if (type_substitute(thread, declared, type_context(type)) == interface)
            return true;
    return false;
}

/* Of several, the one whose interface comes first. */
static const struct method *find_explicit(struct loader_thread *thread, const struct type *level,
                                          const struct method *wanted)
{
    const struct table_record *record = table_record(thread, level);
    TYPE_EACH (open, type_interfaces(thread, level->definition)) {
        if (!spend_on_scan(thread, record->override_count) ||
            type_substitute(thread, open, type_context(level)) != wanted->owner)
            continue;
        for (uint32_t index = 0; index < record->override_count; index++)
            if (record->overrides[index].declaration->definition == wanted->definition &&
                record->overrides[index].declaration->owner == open)
                return method_on(thread, record->overrides[index].body, level);
    }
    return NULL;
}

static const struct method *find_inherited(struct loader_thread *thread, const struct type *base,
                                           const struct method *wanted)
{
    const struct method *found = NULL;
    for (; base != NULL && found == NULL && spend(thread, 1); base = type_base(thread, base))
        found = find_namesake(thread, base, wanted, SEARCH_LAST_PUBLIC);
    return found;
}

/* Whether this class or a base has something to map the method to. */
static bool is_mapped(struct loader_thread *thread, const struct type *level, const struct method *wanted)
{
    if (has_interface(thread, level, wanted->owner) && find_inherited(thread, level, wanted) != NULL)
        return true;
    for (; level != NULL && spend(thread, 1); level = type_base(thread, level))
        if (find_explicit(thread, level, wanted) != NULL)
            return true;
    return false;
}

static const struct method *find_in_class(struct loader_thread *thread, const struct type *level,
                                          const struct method *wanted)
{
    const struct method *found = find_explicit(thread, level, wanted);
    if (found != NULL)
        return found;
    const struct type *base = type_base(thread, level);
    found = find_namesake(thread, level, wanted, SEARCH_FIRST_PUBLIC);
    if (!has_interface(thread, base, wanted->owner))
        return found != NULL ? found : find_inherited(thread, base, wanted);
    if (found == NULL || lists_interface(thread, level, wanted->owner))
        return found;
    return !is_mapped(thread, base, wanted) &&
                   (base->flags & TYPE_ABSTRACT || deviates(thread, DEVIATION_NAME_BEATS_DEFAULT))
               ? found
               : NULL;
}

static const struct method *find_fitting(const struct call *call, const struct type *level, bool by_variance)
{
    TYPE_EACH (interface, type_interfaces(call->thread, level)) {
        const struct method *found =
            call_accepts(call, interface, by_variance)
                ? find_in_class(call->thread, level, method_on(call->thread, call->method, interface))
                : NULL;
        if (found != NULL)
            return found;
    }
    return NULL;
}

/* ILC's table of generic methods repeats for each class what it inherits, so the nearest class has no precedence.
 * Its rows are grouped by body, those of the bases first. */
static const struct method *find_in_flat_table(const struct call *call, bool by_variance)
{
    struct loader_thread *thread = call->thread;
    const struct type *open = call->receiver->definition;
    const struct method *first = NULL;
    TYPE_EACH (interface, type_interfaces(thread, open)) {
        if (!call_accepts(call, type_substitute(thread, interface, type_context(call->receiver)), by_variance))
            continue;
        const struct method *found = NULL;
        for (const struct type *level = open;
             found == NULL && has_interface(thread, level, interface) && spend(thread, 1);
             level = type_base(thread, level))
            found = find_in_class(thread, level, method_on(thread, call->method, interface));
        if (found != NULL && (first == NULL || type_ancestor(thread, found->owner, first->owner->definition) == NULL))
            first = found;
    }
    return first;
}

static uint32_t map_generic(const struct call *call, uint32_t exact)
{
    const struct method *found = find_in_flat_table(call, false);
    if (found == NULL)
        found = find_in_flat_table(call, true);
    uint32_t slot = found == NULL ? exact : slot_after_substitution(call->thread, found);
    return slot != exact && deviates(call->thread, DEVIATION_GENERIC_TABLE_FLAT) ? slot : exact;
}

uint32_t imitate_mapping(const struct call *call, uint32_t exact)
{
    struct loader_thread *thread = call->thread;
    if (call->method->arguments.count != 0 && call->receiver->definition != NULL)
        exact = map_generic(call, exact);
    const struct method *found = NULL;
    for (const struct type *level = call->receiver;
         found == NULL && level != NULL && level->definition != NULL && spend(thread, 1);
         level = type_base(thread, level)) {
        found = find_fitting(call, level, false);
        if (found == NULL)
            found = find_fitting(call, level, true);
    }
    uint32_t slot = found == NULL ? exact : slot_after_substitution(thread, found);
    return slot != exact && deviates(thread, DEVIATION_MAPPED_AFTER_SUBSTITUTION) ? slot : exact;
}
