/* Virtual, interface and static virtual calls, searched in the order in which CoreCLR's MethodTable searches. */
#include "lib/typesystem/deviation_hooks.h"
#include "lib/typesystem/rules.h"

struct call_target call_resolved(const struct method *method)
{
    return (struct call_target){.outcome = method->flags & METHOD_ABSTRACT ? CALL_NO_BODY : CALL_RESOLVED,
                                .method = method};
}

static struct call_target run_slot(struct loader_thread *thread, const struct type *receiver, uint32_t slot,
                                   bool is_virtual)
{
    const struct method_table *table = type_method_table(thread, receiver);
    if (slot >= table->slot_count)
        return (struct call_target){.outcome = CALL_UNRELATED};
    const struct method *body = table->slots[slot].body;
    if (is_virtual && loader_imitates(thread))
        body = imitate_slot(thread, receiver, slot, body);
    return body == NULL ? (struct call_target){.outcome = CALL_CRASH}
                        : call_resolved(method_within(thread, body, receiver));
}

bool call_accepts(const struct call *call, const struct type *interface, bool by_variance)
{
    return interface == call->interface ||
           (by_variance && type_casts_by_variance(call->thread, interface, call->interface));
}

static uint32_t find_in_class(const struct call *call, const struct type *level, uint32_t slot, bool by_variance)
{
    const struct table_record *record = table_record(call->thread, level);
    struct type_list interfaces = type_interfaces(call->thread, level);
    spend_on_scan(call->thread, interfaces.count);
    for (uint32_t position = 0; position < interfaces.count; position++) {
        const struct type *interface = interfaces.items[position];
        if (interface->definition == call->interface->definition &&
            table_mapped_slot(record, position, slot) != NO_SLOT && call_accepts(call, interface, by_variance))
            return table_mapped_slot(record, position, slot);
    }
    return NO_SLOT;
}

/* The body of a MethodImpl that `owner` has for the method, or NULL. Static methods go by row, the others by body. */
static const struct method *find_override(const struct call *call, const struct type *owner, bool by_variance)
{
    const struct table_record *record = table_record(call->thread, owner);
    const struct override *best = NULL;
    spend_on_scan(call->thread, record->override_count);
    for (uint32_t index = 0; index < record->override_count; index++) {
        const struct override *override = &record->overrides[index];
        if (override->declaration->definition != call->method ||
            !call_accepts(call, type_substitute(call->thread, override->declaration->owner, type_context(owner)),
                          by_variance))
            continue;
        if (best != NULL && call->twice != NULL && owner->kind != KIND_INTERFACE)
            *call->twice = true;
        if (best == NULL || (call->method->flags & METHOD_STATIC && override->row.value < best->row.value))
            best = override;
    }
    return best == NULL ? NULL : method_on(call->thread, best->body, owner);
}

bool dispatch_overrides_exactly(struct loader_thread *thread, const struct type *type, const struct method *method)
{
    return find_override(&(struct call){thread, type, method->owner, method->definition, NULL}, type, false) != NULL;
}

bool dispatch_maps_itself(struct loader_thread *thread, const struct type *type, uint32_t position,
                          const struct method *method)
{
    const struct table_record *record = table_record(thread, type);
    uint32_t slot = method_slot(thread, method->definition);
    if (slot != NO_SLOT)
        slot = table_mapped_slot(record, position, slot);
    return slot != NO_SLOT && record->table.slots[slot].body->owner == type->definition;
}

const struct method *call_candidate(const struct call *call, const struct type *interface, bool by_variance)
{
    if (interface->definition != call->interface->definition)
        return find_override(call, interface, by_variance);
    return !(call->method->flags & METHOD_ABSTRACT) && call_accepts(call, interface, by_variance)
               ? method_on(call->thread, call->method, interface)
               : NULL;
}

/* The most specific candidates so far, with NULL where one has dropped out. */
typedef VECTOR(const struct method *) candidate_vector;

static void consider(const struct call *call, candidate_vector *candidates, const struct type *interface,
                     bool by_variance)
{
    const struct method *method = call_candidate(call, interface, by_variance);
    if (method == NULL || !spend(call->thread, candidates->count))
        return;
    bool placed = false;
    VECTOR_EACH (rival, *candidates) {
        if (*rival == NULL)
            continue;
        const struct type *other = (*rival)->owner;
        if (other == interface)
            return;
        if (by_variance && other->definition == interface->definition)
            continue;
        if (type_casts_to(call->thread, interface, other)) {
            *rival = placed ? NULL : method;
            placed = true;
        } else if (type_casts_to(call->thread, other, interface)) {
            return;
        }
    }
    if (!placed)
        VECTOR_PUSH(thread_arena(call->thread), *candidates, method);
}

/* The interfaces that the most derived class adds come first. Among matches by variance, the first
 * wins without a conflict. Without any candidate, there is no method. */
static struct call_target find_default(const struct call *call, bool by_variance)
{
    const struct method *first[8];
    candidate_vector candidates = {first, 0, COUNT_OF(first)};
    if (call->receiver->kind == KIND_INTERFACE)
        consider(call, &candidates, call->receiver, by_variance);
    for (const struct type *level = call->receiver; level != NULL && spend(call->thread, 1);) {
        const struct hierarchy *hierarchy = type_hierarchy(call->thread, level);
        for (uint32_t position = hierarchy->inherited; position < hierarchy->interfaces.count; position++)
            consider(call, &candidates, hierarchy->interfaces.items[position], by_variance);
        level = hierarchy->base;
    }

    const struct method *best = NULL;
    VECTOR_EACH (candidate, candidates) {
        if (best == NULL)
            best = *candidate;
        else if (*candidate != NULL && !by_variance)
            return (struct call_target){.outcome = CALL_AMBIGUOUS, .method = best};
    }
    return best == NULL ? (struct call_target){.outcome = CALL_NO_BODY} : call_resolved(best);
}

static struct call_target use_default(const struct call *call, bool allow_variance)
{
    struct call_target target = find_default(call, false);
    if (allow_variance && (target.method == NULL ||
                           (target.outcome == CALL_AMBIGUOUS && deviates(call->thread, DEVIATION_AMBIGUITY_RETRIED))))
        target = find_default(call, true);
    return loader_imitates(call->thread) ? imitate_default(call, target) : target;
}

/* So a match by variance on a derived class beats an exact match on its base. */
static struct call_target call_interface(const struct call *call)
{
    struct loader_thread *thread = call->thread;
    uint32_t slot = method_slot(thread, call->method), target = NO_SLOT;
    bool variant = type_record(call->interface)->variant;
    const struct type *level = type_is_array(call->receiver) ? type_base(thread, call->receiver) : call->receiver;
    for (; level != NULL && slot != NO_SLOT && target == NO_SLOT && !loader_exhausted(thread);
         level = type_base(thread, level)) {
        target = find_in_class(call, level, slot, false);
        if (target == NO_SLOT && variant)
            target = find_in_class(call, level, slot, true);
    }
    if (loader_imitates(thread))
        target = imitate_mapping(call, target);
    if (target != NO_SLOT)
        return run_slot(thread, call->receiver, target, true);
    if (type_is_array(call->receiver) && call->interface->arguments.count != 0)
        return (struct call_target){.outcome = CALL_ARRAY_STUB};
    return use_default(call, variant);
}

static const struct method *find_static_in_class(const struct call *call, const struct type *level, bool allow_variance)
{
    const struct method *body = find_override(call, level, false);
    if (body != NULL || !allow_variance)
        return body;
    struct type_list interfaces = type_interfaces(call->thread, level);
    spend_on_scan(call->thread, interfaces.count);
    TYPE_EACH (interface, interfaces) {
        if (interface == call->interface || !call_accepts(call, interface, true))
            continue;
        body = find_override(&(struct call){call->thread, call->receiver, interface, call->method, NULL}, level, false);
        if (body != NULL)
            break;
    }
    return body;
}

static struct call_target call_static(const struct call *call, bool allow_variance)
{
    const struct type *level = type_is_array(call->receiver) ? type_base(call->thread, call->receiver) : call->receiver;
    for (; level != NULL && !loader_exhausted(call->thread); level = type_base(call->thread, level)) {
        const struct method *body = find_static_in_class(call, level, allow_variance);
        if (body != NULL)
            return call_resolved(body);
    }
    return use_default(call, allow_variance);
}

bool implements_statics(struct loader_thread *thread, const struct type *type, const struct type *interface,
                        bool allow_variance)
{
    const uint32_t wanted = METHOD_STATIC | METHOD_VIRTUAL | METHOD_ABSTRACT;
    struct method_list methods = type_methods(thread, interface);
    spend_on_scan(thread, methods.count);
    for (uint32_t index = 0; index < methods.count && !loader_exhausted(thread); index++) {
        const struct method *method = methods.items[index];
        bool twice = false;
        if ((method->flags & wanted) == wanted && !method_is_override_body(thread, method) &&
            (call_static(&(struct call){thread, type, interface, method, &twice}, allow_variance).method == NULL ||
             twice))
            return false;
    }
    return true;
}

static struct call_target find_target(struct loader_thread *thread, const struct type *receiver,
                                      const struct method *method)
{
    struct call call = {thread, receiver, method->owner, method->definition, NULL};
    bool has_methods = receiver->definition != NULL || type_is_array(receiver);
    if (!has_methods || !type_casts_to(thread, receiver, method->owner))
        return (struct call_target){.outcome = CALL_UNRELATED};
    if (!(method->flags & METHOD_VIRTUAL))
        return call_resolved(method);
    if (method->flags & METHOD_STATIC) {
        /* The JIT takes a static method for ambiguous unless it has found one that is abstract. */
        struct call_target target = call_static(&call, type_record(method->owner)->variant);
        return target.method == NULL ? (struct call_target){.outcome = CALL_AMBIGUOUS} : target;
    }
    if (receiver->kind == KIND_INTERFACE)
        return (struct call_target){.outcome = CALL_UNRELATED};
    if (method->owner->kind == KIND_INTERFACE)
        return call_interface(&call);
    uint32_t slot = loader_imitates(thread) ? imitate_called_slot(thread, method) : method_slot(thread, method);
    /* A final method is called directly, although a MethodImpl can have joined its slot to one that is not final. */
    if (method->flags & METHOD_FINAL)
        receiver = type_ancestor(thread, receiver, method->owner->definition);
    return receiver == NULL ? (struct call_target){.outcome = CALL_UNRELATED} : run_slot(thread, receiver, slot, true);
}

const struct method *dispatch_direct(struct loader_thread *thread, const struct method *method)
{
    if (!(method->flags & METHOD_VIRTUAL) || method->owner->kind != KIND_CLASS)
        return method;
    const struct method *body = run_slot(thread, method->owner, method_slot(thread, method), false).method;
    if (body == NULL || body->definition == method->definition || deviates(thread, DEVIATION_NAMED_BODY_CALLED))
        return method;
    return method_instantiate(thread, body, method->arguments);
}

const struct method *dispatch_referenced(struct loader_thread *thread, const struct method *method)
{
    const struct method *body = dispatch_direct(thread, method);
    if (body == method || deviates(thread, DEVIATION_DISPLACED_METHOD_BOUND))
        return body;
    const struct slot *slot = &type_method_table(thread, method->owner)->slots[method_slot(thread, method)];
    return method_instantiate(thread, method_within(thread, slot->declaration, method->owner), method->arguments);
}

struct call_target dispatch_call(struct loader_thread *thread, const struct type *receiver, const struct method *method)
{
    const struct load_failure *failure = type_load(thread, receiver);
    if (failure == NULL)
        failure = type_load(thread, method->owner);
    if (failure != NULL)
        return (struct call_target){.outcome = CALL_FAILED, .failure = failure};
    /* The runtime instantiates whatever is in a generic method's slot. */
    const struct method *direct = method->arguments.count != 0 ? dispatch_direct(thread, method) : method;
    if (direct != method && !deviates(thread, DEVIATION_GENERIC_OVERRIDE_IGNORED))
        method = direct;
    struct call_target target = find_target(thread, receiver, method);
    if (!spend(thread, 1))
        return (struct call_target){.outcome = CALL_FAILED, .failure = &out_of_work};
    if (target.outcome != CALL_RESOLVED)
        return (struct call_target){.outcome = target.outcome};
    target.method = method_instantiate(thread, target.method, method->arguments);
    return target;
}
