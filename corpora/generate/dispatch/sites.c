/* Chooses what to call or cast. */
#include "corpora/generate/dispatch/scene.h"
#include "lib/typesystem/dispatch.h"

enum { WIDENING_TRIES = 3 };

/* A type that `view` casts to by variance, or `view`. */
static const struct form *pick_wider(struct scene *scene, const struct form *view)
{
    const struct node *node = scene_node(scene, view);
    bool varies = node == NULL || (node->variances[0] | node->variances[1]) != INVARIANT;
    if (!varies || form_is_open(view) || pick(scene->generator, 3) == 0)
        return view;
    for (unsigned tries = 0; tries < WIDENING_TRIES; tries++) {
        const struct form *wider = pick_variation(scene, view);
        if (scene_casts(scene, view, wider))
            return wider;
    }
    return view;
}

/* The hierarchy's methods were added type by type, so their ids are their tokens. */
static const struct method *loaded_method(const struct scene *scene, const struct site *site)
{
    struct loader_thread *thread = &scene->program->thread;
    const struct type *owner = scene_type(scene, site->view);
    struct method_list methods = type_methods(thread, owner);
    for (uint32_t index = 0; index < methods.count; index++) {
        const struct method *method = methods.items[index];
        if (site->method->row != NULL ? token_equal(method->token, site->method->row->id)
                                      : method->flags & METHOD_VIRTUAL && bytes_are(method->name, site->method->name))
            return method_on(thread, method, owner);
    }
    return NULL;
}

/* Of a closed call. It fails unless all that the call names loads. */
static struct call_target predict_target(const struct scene *scene, const struct site *site)
{
    struct loader_thread *thread = &scene->program->thread;
    const struct method *method = loaded_method(scene, site);
    if (method == NULL || (site->arguments.count != 0 && !scene_loads(scene, site->arguments.items[0])))
        return (struct call_target){.outcome = CALL_FAILED};
    if (site->arguments.count != 0) {
        const struct type *argument = scene_type(scene, site->arguments.items[0]);
        method = method_instantiate(thread, method, (struct type_list){&argument, 1});
    }
    if (type_load(thread, method_signature(thread, method)) != NULL)
        return (struct call_target){.outcome = CALL_FAILED};
    return dispatch_call(thread, scene_type(scene, site->receiver), method);
}

/* Whether a closed call reaches a marker or throws. What System.Object's own methods return may vary. */
static bool can_be_observed(const struct scene *scene, const struct site *site)
{
    struct call_target target = predict_target(scene, site);
    return target.outcome == CALL_RESOLVED ? target.method->owner->assembly == scene->program->assembly
                                           : target.outcome == CALL_NO_BODY || target.outcome == CALL_AMBIGUOUS;
}

bool can_be_shared(const struct scene *scene, const struct site *site)
{
    if (site->method == NULL || !is_static(site->method))
        return true;
    /* Many of these stop ILC, which costs its whole batch another compile. */
    bool is_welcome = site->arguments.count == 0 || has_ability(scene->generator, ABILITY_FREQUENT_STATIC_GENERICS) ||
                      one_in(scene->generator, 64);
    return is_welcome && predict_target(scene, site).outcome == CALL_RESOLVED;
}

/* A call of one of the node's members on `receiver`, which is an instantiation of it. Interfaces get two draws, since
 * their calls have more rules. `scope` is as for pick_type_argument. */
static struct site pick_call(struct scene *scene, const struct form *receiver, const struct node *scope)
{
    const struct node *node = scene_node(scene, receiver);
    const struct member *member = &node->members.items[pick(scene->generator, size_min(node->members.count, 256))];
    if (member->method->owner->kind != KIND_INTERFACE)
        member = &node->members.items[pick(scene->generator, size_min(node->members.count, 256))];
    struct site site = {receiver, pick_wider(scene, seen_in(scene, member->view, receiver)), member->method, NO_FORMS};
    if (member->method->signature->number != 0) {
        const struct form *argument = pick_type_argument(scene, scope, INVARIANT);
        site.arguments = (struct form_list){arena_copy(scene->arena, &argument, sizeof(struct form *)), 1};
    }
    return site;
}

/* `from` is the type whose code names it, or NULL for Program. For a generic method that is displaced, CoreCLR checks
 * access to the body in its slot. */
static bool can_name(const struct declared *method, const struct node *from)
{
    return ((method->flags & ACCESS_MASK) == ACCESS_PUBLIC || method->owner == from) &&
           !(method->displaced && method->signature->number != 0);
}

/* A relay is a new method of the receiver or an ancestor that makes a call on `this`, in that type's variables. This
 * gives the site that calls the relay. */
static bool pick_relayed_call(struct scene *scene, const struct form *receiver, struct site *outer)
{
    const struct node *last = scene_node(scene, receiver);
    size_t choice = pick(scene->generator, last->ancestors.count + 1);
    const struct form *view = choice == 0 ? receiver : seen_in(scene, last->ancestors.items[choice - 1], receiver);
    struct node *node = scene_node(scene, view);
    if (node->row == NULL || node->members.count == 0)
        return false;
    struct site inner = pick_call(scene, node->self, node);
    const struct form *argument = inner.arguments.count == 0 ? NULL : seen_in(scene, inner.arguments.items[0], view);
    struct site closed = {is_static(inner.method) ? view : receiver,
                          seen_in(scene, inner.view, view),
                          inner.method,
                          {&argument, inner.arguments.count}};
    if (!can_name(inner.method, node) || (is_static(inner.method) && !is_concrete(node)) ||
        !can_be_observed(scene, &closed) || !can_be_shared(scene, &closed))
        return false;

    const char *name = helper_name(scene->generator, "Relay");
    struct declared *relay =
        node_declare(scene, node, name, one_in(scene->generator, 2) ? PUBLIC_NEW_SLOT : ACCESS_PUBLIC,
                     form_method(scene->module, FORM_INT, NO_FORMS));
    relay->unmarked = true;
    struct code *code = code_begin(scene->module, relay->row);
    if (!is_static(inner.method))
        emit_argument(code, 0);
    emit_site(scene, code, &inner, (struct stacked){node->self, node->kind == KIND_STRUCT});
    code_return(code);
    *outer = (struct site){receiver, view, relay, NO_FORMS};
    return true;
}

static const struct form *collection_of(struct scene *scene, const char *name, const struct form *element)
{
    struct module *module = scene->module;
    return form_instance(module, form_core_class(module, "System.Collections.Generic", name), FORMS(element));
}

/* The runtime itself implements the collection interfaces of a vector, for every type that its elements cast to. */
static struct site pick_array_call(struct scene *scene, const struct form *element)
{
    static const char *const collections[] = {"ICollection`1", "IReadOnlyCollection`1"};
    const struct form *vector = form_around(scene->module, ELEMENT_VECTOR, element);
    const struct form *wider = pick_wider(scene, vector)->parts.items[0];
    const struct form *view = collection_of(scene, PICK(scene->generator, collections), wider);
    struct node *node = ARENA_NEW(scene->arena, struct node);
    *node = (struct node){.kind = KIND_INTERFACE, .self = view};
    struct declared *method = add_core_method(scene, node, "get_Count", form_method(scene->module, FORM_INT, NO_FORMS));
    method->unmarked = true;
    return (struct site){vector, view, method, NO_FORMS};
}

/* A cast to a type that the receiver has or nearly has. */
static struct site pick_cast(struct scene *scene, const struct form *receiver)
{
    static const char *const collections[] = {"IEnumerable`1", "IList`1", "IReadOnlyList`1"};
    struct generator *generator = scene->generator;
    const struct node *node = scene_node(scene, receiver);
    size_t choice = pick(generator, node->ancestors.count + 1);
    const struct form *view = choice == node->ancestors.count
                                  ? pick_instance(scene, scene->nodes.items[pick(generator, scene->nodes.count)], NULL)
                                  : seen_in(scene, node->ancestors.items[node->ancestors.count - 1 - choice], receiver);
    if (pick(generator, 4) != 0)
        view = pick_variation(scene, view);
    if (uses(generator, WITH_ARRAY_RECEIVERS, 3)) {
        receiver = form_around(scene->module, ELEMENT_VECTOR, receiver);
        view = one_in(generator, 2) ? collection_of(scene, PICK(generator, collections), view)
                                    : form_around(scene->module, ELEMENT_VECTOR, view);
    }
    return (struct site){receiver, view, NULL, NO_FORMS};
}

/* Names the method on the receiver's own type, which leaves it to be looked up by name and signature. Whatever that
 * finds must be public and no method of System.Object. It must be virtual too, as CoreCLR looks past a base's other
 * methods. */
static void name_on_receiver(struct scene *scene, struct site *site)
{
    const struct node *node = scene_node(scene, site->receiver);
    const struct declared *method = site->method;
    if (method->owner->kind != KIND_CLASS || method->owner == node || method->row == NULL || node->kind != KIND_CLASS)
        return;
    const struct form *owner = NULL;
    VECTOR_EACH (member, node->members)
        owner = member->method == method ? member->view : owner;
    VECTOR_EACH (other, scene->nodes)
        VECTOR_EACH (rival, (*other)->methods)
            if (strcmp((*rival)->name, method->name) == 0 &&
                (!can_name(*rival, NULL) || (*rival)->row == NULL || !((*rival)->flags & METHOD_VIRTUAL)))
                return;
    if (owner == NULL || !uses(scene->generator, WITH_INHERITED_NAMES, 3))
        return;
    struct declared named = {.owner = node,
                             .name = method->name,
                             .signature = seen_in(scene, method->signature, owner),
                             .flags = method->flags};
    site->method = arena_copy(scene->arena, &named, sizeof named);
    site->view = site->receiver;
}

/* An interface or an abstract class can stand before a static virtual call, where it has a body for every one. */
static bool pick_abstract_call(struct scene *scene, struct site *site)
{
    const struct node *node = scene->nodes.items[pick(scene->generator, scene->nodes.count)];
    if (node->row == NULL || is_concrete(node) || node->members.count == 0)
        return false;
    const struct form *receiver = pick_instance(scene, node, NULL);
    VECTOR_EACH (member, node->members) {
        struct site other = {receiver, seen_in(scene, member->view, receiver), member->method, NO_FORMS};
        if (is_static(member->method) && predict_target(scene, &other).outcome != CALL_RESOLVED)
            return false;
    }
    *site = pick_call(scene, receiver, NULL);
    return is_static(site->method) && predict_target(scene, site).outcome == CALL_RESOLVED;
}

bool pick_site(struct scene *scene, const struct form *receiver, struct site *site)
{
    struct generator *generator = scene->generator;
    if (uses(generator, WITH_CASTS, 6)) {
        *site = pick_cast(scene, receiver);
        return scene_loads(scene, site->view);
    }
    if (uses(generator, WITH_ARRAY_RECEIVERS, 24)) {
        *site = pick_array_call(scene, !scene->only_references && one_in(generator, 4) ? FORM_INT : receiver);
        return true;
    }
    if (uses(generator, WITH_ABSTRACT_RECEIVERS, 10) && pick_abstract_call(scene, site))
        return true;
    if (uses(generator, WITH_RELAYS, 4) && pick_relayed_call(scene, receiver, site))
        return true;
    if (scene_node(scene, receiver)->members.count == 0)
        return false;
    *site = pick_call(scene, receiver, NULL);
    if (!can_name(site->method, NULL) || !can_be_observed(scene, site))
        return false;
    name_on_receiver(scene, site);
    return true;
}
