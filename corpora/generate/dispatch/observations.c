/* Turns sites into observations. */
#include "corpora/generate/dispatch/scene.h"

enum { SITES_AT_LEAST = 4, SITES_MORE = 9 };

/* Keeps a struct or its box in a local, where the observation can see afterwards whether the call changed it. */
static struct stacked emit_keep(struct code *code, struct stacked top, uint32_t local)
{
    emit_store(code, local);
    top.is_address = !form_is_reference(top.form);
    (top.is_address ? emit_address : emit_load)(code, local);
    return top;
}

static void emit_count(struct scene *scene, struct code *code, const struct site *site, struct stacked kept,
                       uint32_t local)
{
    emit_load(code, local);
    if (!kept.is_address)
        emit_type(code, OP_UNBOX, site->receiver);
    emit_member(code, OP_LDFLD, scene_node(scene, site->receiver)->counter, site->receiver);
    emit_int(code, PER_MUTATION);
    emit(code, OP_MUL);
    emit(code, OP_ADD);
}

static void drop_if_repeated(struct generator *generator, struct row *observation)
{
    MODULE_EACH (earlier, generator->module, TABLE_METHOD_DEF) {
        if (earlier != observation && earlier->body != NULL &&
            bytes_equal(earlier->body->code, observation->body->code) &&
            token_equal(earlier->body->locals, observation->body->locals)) {
            observation->removed = true;
            generator->observation_count--;
            return;
        }
    }
}

static enum sharing pick_sharing(const struct scene *scene)
{
    struct generator *generator = scene->generator;
    return !scene->has_shared_class && uses(generator, WITH_SHARED_CLASSES, 12) ? SHARING_CLASS
           : uses(generator, WITH_SHARED_VIRTUALS, 12)                          ? SHARING_VIRTUAL_METHOD
           : uses(generator, WITH_SHARED_METHODS, 3)                            ? SHARING_METHOD
                                                                                : SHARING_NONE;
}

static void observe(struct scene *scene, const struct site *site)
{
    struct generator *generator = scene->generator;
    const struct node *node = scene_node(scene, site->receiver);
    struct code *code = begin_observation(generator, site->method == NULL ? "cast" : "call");
    enum sharing sharing = can_be_shared(scene, site) ? pick_sharing(scene) : SHARING_NONE;
    bool shared = sharing != SHARING_NONE;
    bool has_receiver = (site->method == NULL || !is_static(site->method)) &&
                        !(shared && one_in(generator, sharing == SHARING_VIRTUAL_METHOD ? 2 : 4));
    bool watched = has_receiver && site->method != NULL && node != NULL && node->counter != NULL;

    struct stacked top = has_receiver ? emit_receiver(scene, code, site) : (struct stacked){0};
    uint32_t local = watched ? code_local(code, top.form) : 0;
    if (watched)
        top = emit_keep(code, top, local);
    if (shared)
        emit_shared_site(scene, code, site, top, sharing);
    else
        emit_site(scene, code, site, top);
    if (watched)
        emit_count(scene, code, site, top, local);
    drop_if_repeated(generator, code_return(code));
}

static void observe_loads(struct scene *scene)
{
    VECTOR_EACH (node, scene->nodes)
        if ((*node)->row != NULL)
            observe_load(scene->generator, pick_instance(scene, *node, NULL));
}

void observe_sites(struct scene *scene)
{
    struct generator *generator = scene->generator;
    size_t members = 0;
    VECTOR_EACH (node, scene->nodes)
        members += is_concrete(*node) ? (*node)->members.count : 0;
    /* A larger hierarchy has more to ask. */
    size_t wanted = SITES_AT_LEAST + pick(generator, size_min(members + 1, SITES_MORE));
    for (size_t tries = 0; tries < 2 * wanted && generator->observation_count < wanted; tries++) {
        const struct form *receiver = pick_receiver(scene);
        struct site site;
        if (receiver != NULL && pick_site(scene, receiver, &site))
            observe(scene, &site);
    }
    if (generator->request->may_be_malformed)
        observe_loads(scene);
}
