/* Receivers, and the routes by which they reach a call. A route decides how much a compiler knows of the exact type. */
#include "corpora/generate/dispatch/scene.h"

const struct form *pick_receiver(struct scene *scene)
{
    /* Later types inherit more, so the search goes from the last, and most often stops there. */
    size_t count = scene->nodes.count, skipped = pick(scene->generator, 5) * 2 / 3;
    for (size_t step = 0; step < count * 3; step++) {
        const struct node *node = scene->nodes.items[count - 1 - step % count];
        if (!is_concrete(node) || (skipped != 0 && skipped--))
            continue;
        const struct form *receiver = pick_instance(scene, node, NULL);
        if (scene_loads(scene, receiver))
            return receiver;
    }
    return NULL;
}

static void need_constructor(struct scene *scene, struct node *node)
{
    if (node->row == NULL || node->constructor != NULL)
        return;
    need_constructor(scene, scene_node(scene, node->base));
    node->constructor = define_default_constructor(scene->module, node->row);
}

struct stacked emit_fresh_receiver(struct scene *scene, struct code *code, const struct form *type)
{
    if (type->element == ELEMENT_VECTOR) {
        emit_int(code, 2);
        emit_type(code, OP_NEWARR, type->parts.items[0]);
    } else if (form_is_reference(type)) {
        need_constructor(scene, scene_node(scene, type));
        emit_member(code, OP_NEWOBJ, scene_node(scene, type)->constructor, type);
    } else {
        emit_default(code, type);
    }
    return (struct stacked){type, false};
}

void emit_as_object(struct code *code, struct stacked top)
{
    if (top.is_address)
        emit_type(code, OP_LDOBJ, top.form);
    if (!form_is_reference(top.form))
        emit_type(code, OP_BOX, top.form);
}

void emit_as_address(struct code *code, struct stacked top)
{
    if (top.is_address)
        return;
    uint32_t local = code_local(code, top.form);
    emit_store(code, local);
    emit_address(code, local);
}

/* A receiver on its way, and the type that it is held as. */
struct route {
    struct scene *scene;
    struct code *code;
    const struct form *receiver, *held;
};

static void in_sight(struct route route)
{
    struct stacked top = emit_fresh_receiver(route.scene, route.code, route.receiver);
    if (form_is_reference(route.held))
        emit_as_object(route.code, top);
}

static void hidden(struct route route)
{
    in_sight(route);
    emit_hide(route.scene->generator, route.code, route.held);
}

static struct token define_static(struct route route, struct token owner, uint32_t flags)
{
    struct scene *scene = route.scene;
    const char *name = helper_name(scene->generator, "held");
    return define_field(scene->module, module_row(scene->module, owner), name, PUBLIC_STATIC | flags, route.held)->id;
}

static void through_static(struct route route)
{
    struct token field = define_static(route, route.scene->generator->program->id, 0);
    in_sight(route);
    emit_token(route.code, OP_STSFLD, field);
    emit_token(route.code, OP_LDSFLD, field);
}

static void through_array(struct route route)
{
    emit_int(route.code, 1);
    emit_type(route.code, OP_NEWARR, route.held);
    emit(route.code, OP_DUP);
    emit_int(route.code, 0);
    in_sight(route);
    emit_type(route.code, OP_STELEM, route.held);
    emit_int(route.code, 0);
    emit_type(route.code, OP_LDELEM, route.held);
}

/* The constructor only allocates, so nothing depends on when it runs. One on Program could not be packed. */
static void through_readonly_static(struct route route)
{
    struct scene *scene = route.scene;
    if (scene->initializer == NULL) {
        uint32_t flags = TYPE_ABSTRACT | TYPE_SEALED | (one_in(scene->generator, 2) ? TYPE_BEFORE_FIELD_INIT : 0);
        struct row *holder = define_class(scene->module, "Holder", flags, NULL);
        scene->initializer = code_begin(scene->module, define_static_constructor(scene->module, holder));
    }
    struct token field = define_static(route, scene->initializer->method->owner, FIELD_INIT_ONLY);
    emit_token(route.code, OP_LDSFLD, field);
    route.code = scene->initializer;
    in_sight(route);
    emit_token(route.code, OP_STSFLD, field);
}

/* One of two types, by a condition that the compiler cannot know. */
static void merged(struct route route)
{
    struct code *code = route.code;
    struct route other = route;
    other.receiver = pick_receiver(route.scene);
    if (other.receiver == NULL || !scene_casts(route.scene, other.receiver, route.held))
        other.receiver = route.receiver;
    uint32_t local = code_local(code, route.held);
    struct label taken = code_label(code), joined = code_label(code);
    emit_int(code, 1);
    emit_hide(route.scene->generator, code, FORM_INT);
    emit_branch(code, OP_BRTRUE, taken);
    in_sight(other);
    emit_store(code, local);
    emit_branch(code, OP_BR, joined);
    code_place(code, taken);
    in_sight(route);
    emit_store(code, local);
    code_place(code, joined);
    emit_load(code, local);
}

static void through_cast(struct route route)
{
    struct route as_object = route;
    as_object.held = FORM_OBJECT;
    (one_in(route.scene->generator, 2) ? hidden : in_sight)(as_object);
    enum opcode cast = !form_is_reference(route.held)      ? OP_UNBOX_ANY
                       : one_in(route.scene->generator, 2) ? OP_ISINST
                                                           : OP_CASTCLASS;
    emit_type(route.code, cast, route.held);
}

static const struct form *pick_held(struct scene *scene, const struct site *site)
{
    const struct node *node = scene_node(scene, site->receiver);
    uint32_t choice = pick(scene->generator, 5);
    if (choice < 2 || !form_is_reference(site->view))
        return site->receiver;
    if (choice == 4 && node != NULL) {
        const struct form *between =
            seen_in(scene, node->ancestors.items[pick(scene->generator, node->ancestors.count)], site->receiver);
        if (site->method == NULL || scene_casts(scene, between, site->view))
            return between;
    }
    return site->method == NULL ? FORM_OBJECT : site->view;
}

struct stacked emit_receiver(struct scene *scene, struct code *code, const struct site *site)
{
    struct generator *generator = scene->generator;
    struct route route = {scene, code, site->receiver, pick_held(scene, site)};
    if (uses(generator, WITH_STORED_RECEIVERS, 8))
        (one_in(generator, 2) ? through_array : through_static)(route);
    else if (uses(generator, WITH_READONLY_RECEIVERS, 8))
        through_readonly_static(route);
    else if (uses(generator, WITH_MERGED_RECEIVERS, 8))
        merged(route);
    else if (uses(generator, WITH_CAST_RECEIVERS, 6))
        through_cast(route);
    else
        (one_in(generator, 2) ? hidden : in_sight)(route);
    return (struct stacked){route.held, false};
}
