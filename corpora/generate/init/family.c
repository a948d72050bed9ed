#include "corpora/generate/families.h"
#include "corpora/generate/init/init.h"

static const struct feature features[] = {
#define FEATURE(enumerator, name) {name, 0},
    INIT_FEATURES(FEATURE)
#undef FEATURE
};

const struct form *pick_owner_argument(struct generator *generator)
{
    static const enum element elements[] = {ELEMENT_STRING, ELEMENT_OBJECT, ELEMENT_I2};
    return form_builtin(PICK(generator, elements));
}

static void build(struct generator *generator)
{
    (one_in(generator, 3) ? build_triggers : build_evaluation)(generator);
}

const struct family init_family = {"init", 16, build, features, COUNT_OF(features)};
