#include "corpora/generate/dispatch/scene.h"
#include "corpora/generate/families.h"

static const struct feature features[] = {
#define FEATURE(enumerator, name, needs) {name, needs},
    DISPATCH_FEATURES(FEATURE)
#undef FEATURE
};

static void build(struct generator *generator)
{
    /* With `this` and a hidden generic argument, the longer lists spill out of the registers. */
    static const uint32_t paddings[] = {1, 4, 6};
    struct scene scene = {.generator = generator, .module = generator->module, .arena = generator->arena};
    scene.only_references = uses(generator, WITH_CLASS_CONSTRAINTS, 3);
    scene.padding = uses(generator, WITH_MANY_PARAMETERS, 4) ? PICK(generator, paddings) : 0;
    scene.narrows = one_in(generator, 5) && feature_is_on(generator, WITH_COVARIANT_RETURNS);
    if (uses(generator, WITH_OTHER_RESULTS, 3) || scene.narrows)
        scene.last_marker = define_field(scene.module, generator->program, "last", PUBLIC_STATIC, FORM_INT);
    make_nodes(&scene);
    write_marked_bodies(&scene);
    observe_sites(&scene);
    if (scene.initializer != NULL)
        code_return(scene.initializer);
}

const struct family dispatch_family = {"dispatch", 120, build, features, COUNT_OF(features)};
