/* Virtual calls on classes as the type system of crossgen2 and ILC resolves them. It keeps no table of slots: for each
 * call it walks the bases, and gathers the slots that MethodImpls have joined to the one that is called. */
#include "lib/typesystem/deviation_hooks.h"

enum { GROUP_LIMIT = 64 }; /* slots, a bit each; and bases */

const struct method *find_namesake(struct loader_thread *thread, const struct type *owner, const struct method *wanted,
                                   enum search search)
{
    const struct method *found = NULL;
    struct method_list methods = type_methods(thread, owner);
    spend_on_scan(thread, methods.count);
    for (uint32_t index = 0; index < methods.count && (found == NULL || search != SEARCH_FIRST_PUBLIC); index++) {
        const struct method *method = methods.items[index];
        if (method_names_equal(method, wanted) && method_slot(thread, method) != NO_SLOT &&
            (search == SEARCH_LAST || (method->flags & ACCESS_MASK) == ACCESS_PUBLIC) &&
            method_pattern(thread, method_on(thread, method, owner)) == method_pattern(thread, wanted))
            found = method_on(thread, method, owner);
    }
    return found;
}

uint32_t slot_after_substitution(struct loader_thread *thread, const struct method *method)
{
    for (const struct type *base = type_base(thread, method->owner);
         base != NULL && !(method->flags & METHOD_NEW_SLOT) && spend(thread, 1); base = type_base(thread, base)) {
        const struct method *earlier = find_namesake(thread, base, method, SEARCH_LAST);
        method = earlier != NULL ? earlier : method;
    }
    return method_slot(thread, method);
}

uint32_t imitate_called_slot(struct loader_thread *thread, const struct method *method)
{
    uint32_t exact = method_slot(thread, method), slot = slot_after_substitution(thread, method);
    return slot != exact && deviates(thread, DEVIATION_OVERRIDDEN_AFTER_SUBSTITUTION) ? slot : exact;
}

struct walk {
    struct loader_thread *thread;
    const struct type *receiver; /* a definition */
    bool substitutes; /* signatures are compared as the receiver sees them, and not as their own class does */
};

struct group {
    uint32_t leader;    /* the slot whose last override by name is called */
    uint64_t followers; /* the slots that are joined to it */
    uint64_t preserved; /* the slots that PreserveBaseOverridesAttribute keeps joined */
};

/* A MethodImpl, as two slots. */
struct join {
    uint32_t from, to;
};

static uint64_t bit(uint32_t slot)
{
    return (uint64_t)1 << slot;
}

static uint32_t slot_of(const struct walk *walk, const struct method *method)
{
    method = method_within(walk->thread, method->definition, walk->receiver);
    return (walk->substitutes ? slot_after_substitution : method_slot)(walk->thread, method);
}

/* The last method of this very class that has the slot, or NULL. */
static const struct method *find_own(const struct walk *walk, const struct type *level, uint32_t slot)
{
    struct method_list methods = type_methods(walk->thread, level);
    spend_on_scan(walk->thread, methods.count);
    for (uint32_t index = methods.count; index-- != 0;)
        if (method_slot(walk->thread, methods.items[index]) != NO_SLOT && slot_of(walk, methods.items[index]) == slot)
            return methods.items[index];
    return NULL;
}

/* The method that made the slot. */
static const struct method *find_origin(const struct walk *walk, uint32_t slot)
{
    const struct method *origin = NULL;
    for (const struct type *level = walk->receiver;
         level != NULL && slot < type_method_table(walk->thread, level)->slot_count && spend(walk->thread, 1);
         level = type_base(walk->thread, level))
        origin = type_method_table(walk->thread, level)->slots[slot].declaration;
    return origin;
}

static bool preserves(const struct walk *walk, uint32_t slot)
{
    const struct method *origin = find_origin(walk, slot);
    return origin != NULL && !token_is_nil(compiler_attribute(walk->thread, origin->owner->assembly, origin->token,
                                                              "PreserveBaseOverridesAttribute"));
}

static const struct type *result_of(const struct walk *walk, uint32_t slot)
{
    const struct method *method = type_method_table(walk->thread, walk->receiver)->slots[slot].declaration;
    const struct type *pattern = method_pattern(walk->thread, method_within(walk->thread, method, walk->receiver));
    return pattern->kind == KIND_FUNCTION ? type_element(pattern) : pattern;
}

/* The MethodImpl of a class at a position in row order. False if it is one for an interface. */
static bool read_join(const struct walk *walk, const struct table_record *record, uint32_t position, struct join *join)
{
    for (uint32_t index = 0; index < record->override_count && spend(walk->thread, record->override_count); index++) {
        const struct override *override = &record->overrides[index];
        uint32_t earlier = 0;
        for (uint32_t other = 0; other < record->override_count; other++)
            earlier += record->overrides[other].row.value < override->row.value;
        if (earlier == position && override->declaration->owner->kind != KIND_INTERFACE) {
            *join = (struct join){slot_of(walk, override->declaration), slot_of(walk, override->body)};
            return join->from < GROUP_LIMIT && join->to < GROUP_LIMIT;
        }
    }
    return false;
}

/* A slot that already follows never takes the lead. */
static void hand_lead(struct group *group, uint32_t slot)
{
    if (slot != group->leader && !(group->followers & bit(slot)))
        *group = (struct group){slot, group->followers | bit(group->leader), group->preserved};
}

/* Only one MethodImpl is followed at a time, even where its body is overridden in turn. */
static void follow_leader(const struct walk *walk, const struct table_record *record, struct group *group)
{
    struct join join;
    for (uint32_t position = 0; position < record->override_count; position++) {
        if (read_join(walk, record, position, &join) && join.from == group->leader) {
            group->preserved |= preserves(walk, join.to) ? bit(join.from) | bit(join.to) : 0;
            hand_lead(group, join.to);
            return;
        }
    }
}

static void follow_preserved(const struct walk *walk, struct join join, struct group *group)
{
    if (type_is_compatible(walk->thread, result_of(walk, join.to), result_of(walk, group->leader))) {
        group->preserved |= bit(join.from) | bit(join.to);
        hand_lead(group, join.to);
    }
}

static void gather(const struct walk *walk, const struct type *level, struct group *group);

/* `parted` are the slots that this class has taken out of the group. */
static void apply_join(const struct walk *walk, const struct type *base, struct join join, struct group *group,
                       uint64_t *parted)
{
    uint64_t all = group->followers | bit(group->leader);
    if (group->followers & bit(join.from) && !(all & bit(join.to))) {
        group->followers &= ~bit(join.from);
        *parted |= bit(join.from);
        if (group->preserved & bit(join.from) || preserves(walk, join.to))
            follow_preserved(walk, join, group);
    } else if (!(all & bit(join.from)) && all & bit(join.to)) {
        struct group joining = {.leader = join.from};
        gather(walk, base, &joining);
        group->preserved |= joining.preserved;
        group->followers |= (joining.followers | bit(joining.leader)) & ~*parted & ~bit(group->leader);
        if (group->preserved & bit(join.from) || (join.to == group->leader && preserves(walk, join.to)))
            group->preserved |= bit(join.from) | bit(join.to);
    } else if (!(all & bit(join.from)) && group->preserved & bit(join.from)) {
        follow_preserved(walk, join, group);
    }
}

static void gather(const struct walk *walk, const struct type *level, struct group *group)
{
    if (level == NULL || !spend(walk->thread, 1))
        return;
    const struct table_record *record = table_record(walk->thread, level);
    const struct type *base = type_base(walk->thread, level);
    uint32_t called = group->leader;
    follow_leader(walk, record, group);
    if (base != NULL && find_own(walk, level, group->leader) == NULL) {
        gather(walk, base, group);
        follow_leader(walk, record, group);
    }
    uint64_t parted = 0;
    uint32_t inherited = base == NULL ? 0 : type_method_table(walk->thread, base)->slot_count;
    for (uint32_t slot = 0; slot < inherited; slot++)
        if (slot != called && group->followers & bit(slot) && find_own(walk, level, slot) != NULL)
            parted |= bit(slot);
    group->followers &= ~parted;
    struct join join;
    for (uint32_t position = 0; position < record->override_count; position++)
        if (read_join(walk, record, position, &join))
            apply_join(walk, base, join, group, &parted);
}

/* The last method that takes the slot by name, or NULL. */
static const struct method *find_named(const struct walk *walk, uint32_t slot)
{
    const struct method *named = NULL;
    for (const struct type *level = walk->receiver; level != NULL && named == NULL;
         level = type_base(walk->thread, level))
        named = find_own(walk, level, slot);
    return named;
}

static const struct method *resolve(const struct walk *walk, uint32_t slot)
{
    struct group group = {.leader = slot};
    gather(walk, walk->receiver, &group);
    return find_named(walk, group.leader);
}

static bool fits_groups(struct loader_thread *thread, const struct type *receiver)
{
    uint32_t levels = 0;
    for (const struct type *level = receiver; level != NULL && levels <= GROUP_LIMIT; level = type_base(thread, level))
        levels++;
    return levels <= GROUP_LIMIT && type_method_table(thread, receiver)->slot_count <= GROUP_LIMIT;
}

/* ILC compiles a class's overrides of generic methods only if one of them overrides by name or serves an interface. */
static bool compiles_overrides(const struct walk *walk, const struct type *level)
{
    struct method_list methods = type_methods(walk->thread, level);
    for (uint32_t index = 0; index < methods.count && spend(walk->thread, 1); index++) {
        const struct method *method = methods.items[index];
        uint32_t slot = method_slot(walk->thread, method);
        const struct method *origin = method->arguments.count == 0 || slot == NO_SLOT ? NULL : find_origin(walk, slot);
        if (origin != NULL && origin->definition != method->definition)
            return true;
    }
    TYPE_EACH (interface, type_interfaces(walk->thread, level)) {
        methods = type_methods(walk->thread, interface);
        for (uint32_t index = 0; index < methods.count && spend(walk->thread, 1); index++)
            if (methods.items[index]->arguments.count != 0 && methods.items[index]->flags & METHOD_VIRTUAL)
                return true;
    }
    return false;
}

/* Whether the assembly of the class instantiates one of its virtual methods, which gives the class rows in ILC's table.
 */
static bool is_listed(struct loader_thread *thread, const struct type *level)
{
    const struct image *image = assembly_image(level->assembly);
    for (struct token row = token_make(TABLE_METHOD_SPEC, 1); image_has(image, row) && spend(thread, 1); row.value++) {
        const struct load_failure *failure = NULL;
        const struct method *method = method_from_token(
            thread, level->assembly, image_ref(image, row, METHOD_SPEC_METHOD), (struct generic_context){0}, &failure);
        if (method != NULL && method->flags & METHOD_VIRTUAL && method->owner->definition == level->definition)
            return true;
    }
    return false;
}

/* The row of the nearest class that has one. NULL if its body is not compiled. */
static const struct method *find_in_generic_table(const struct walk *walk, uint32_t slot)
{
    const struct method *origin = find_origin(walk, slot);
    for (const struct type *level = walk->receiver; level != NULL && spend(walk->thread, 1);
         level = type_base(walk->thread, level)) {
        const struct method_table *table = type_method_table(walk->thread, level);
        if (slot >= table->slot_count)
            break;
        const struct method *body = table->slots[slot].body;
        if (compiles_overrides(walk, level))
            return body;
        if (body->owner->definition == level->definition &&
            (level->definition == origin->owner->definition || is_listed(walk->thread, level)))
            return body->definition == origin->definition && !(body->flags & METHOD_ABSTRACT) ? body : NULL;
    }
    return NULL;
}

const struct method *imitate_slot(struct loader_thread *thread, const struct type *receiver, uint32_t slot,
                                  const struct method *exact)
{
    if (receiver->definition == NULL || !fits_groups(thread, receiver))
        return exact;
    struct walk walk = {thread, receiver->definition, false};
    const struct method *listed = exact->arguments.count == 0 ? exact : find_in_generic_table(&walk, slot);
    if (listed != exact && deviates(thread, DEVIATION_GENERIC_OVERRIDE_IGNORED))
        return listed;
    const struct method *joined = resolve(&walk, slot);
    walk.substitutes = true;
    const struct method *substituted = resolve(&walk, slot);
    if (substituted != NULL && substituted != joined && deviates(thread, DEVIATION_OVERRIDDEN_AFTER_SUBSTITUTION))
        return substituted;
    return joined != NULL && joined != exact && deviates(thread, DEVIATION_JOINED_SLOTS) ? joined : exact;
}
