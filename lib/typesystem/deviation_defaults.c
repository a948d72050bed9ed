/* Default methods as the type system of crossgen2 and ILC chooses them. */
#include "lib/typesystem/deviation_hooks.h"

/* In the type declaration order of II.12.2, where an interface comes after those that it requires. */
static void list_in_order(struct loader_thread *thread, const struct type *type, type_vector *order, unsigned depth)
{
    TYPE_EACH (interface, type_interfaces(thread, type))
        if (depth < NESTING_LIMIT && !loader_exhausted(thread) &&
            type_list_find(thread, (struct type_list){order->items, (uint32_t)order->count}, interface) == order->count)
            list_in_order(thread, interface, order, depth + 1);
    if (type->kind == KIND_INTERFACE)
        VECTOR_PUSH(thread_arena(thread), *order, type);
}

/* One pass keeps the best so far. A better one ends any conflict, even one with a third that it does not require. */
static struct call_target choose_in_one_pass(const struct call *call)
{
    const struct method *best = NULL;
    bool conflict = false;
    type_vector order = {0};
    list_in_order(call->thread, call->receiver, &order, 0);
    for (size_t index = 0; index < order.count; index++) {
        const struct type *interface = order.items[index];
        const struct method *candidate = call_candidate(call, interface, false);
        if (candidate == NULL)
            continue;
        if (best == NULL || has_interface(call->thread, interface, best->owner)) {
            best = candidate;
            conflict = false;
        } else if (interface != call->interface && !has_interface(call->thread, best->owner, interface)) {
            conflict = true;
        }
    }
    if (best == NULL)
        return (struct call_target){.outcome = CALL_NO_BODY};
    return conflict ? (struct call_target){.outcome = CALL_AMBIGUOUS, .method = best} : call_resolved(best);
}

/* The default for the first interface that fits and has one. `view` is the receiver or its definition. */
static struct call_target choose_for_first(const struct call *call, const struct type *view, bool by_variance)
{
    struct type_list actual = type_interfaces(call->thread, call->receiver), seen = type_interfaces(call->thread, view);
    struct call_target target = {.outcome = CALL_NO_BODY};
    uint32_t count = actual.count + (view->kind == KIND_INTERFACE);
    for (uint32_t index = 0; index < count && target.method == NULL && spend(call->thread, count); index++)
        if (call_accepts(call, index < actual.count ? actual.items[index] : call->receiver, by_variance))
            target = choose_in_one_pass(&(struct call){
                call->thread, view, index < actual.count ? seen.items[index] : view, call->method, NULL});
    if (target.method != NULL && view != call->receiver)
        target.method = method_on(call->thread, target.method,
                                  type_substitute(call->thread, target.method->owner, type_context(call->receiver)));
    return target;
}

static bool differ(struct call_target left, struct call_target right)
{
    return left.outcome != right.outcome || (left.outcome == CALL_RESOLVED && left.method != right.method);
}

struct call_target imitate_default(const struct call *call, struct call_target exact)
{
    if (exact.method == NULL || call->receiver->definition == NULL)
        return exact;
    enum deviation cause =
        exact.outcome == CALL_AMBIGUOUS ? DEVIATION_AMBIGUITY_FORGOTTEN : DEVIATION_SPECIFIC_WITHOUT_VARIANCE;
    struct call_target closed = choose_for_first(call, call->receiver, false);
    if (closed.method == NULL) {
        cause = DEVIATION_FIRST_VARIANT_DEFAULT;
        closed = choose_for_first(call, call->receiver, true);
    }
    struct call_target open = choose_for_first(call, call->receiver->definition, false);
    if (open.method == NULL)
        open = choose_for_first(call, call->receiver->definition, true);
    if (differ(open, closed) && differ(open, exact) && deviates(call->thread, DEVIATION_DEFAULT_BEFORE_SUBSTITUTION))
        return open;
    return differ(closed, exact) && deviates(call->thread, cause) ? closed : exact;
}
