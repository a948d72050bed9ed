#include "corpora/generate/oddities/oddities.h"

static void build(struct generator *generator)
{
    static void (*const scenes[])(struct generator *) = {build_overloads, build_fields, build_names, build_arrays,
                                                         build_jumps};
    scenes[pick_feature(generator, SCENE_OVERLOADS, one_in(generator, 4) ? 1 : COUNT_OF(scenes))](generator);
}

static const struct feature features[ODD_FEATURE_COUNT] = {
    [SCENE_OVERLOADS] = {"overloads", 0},
    [SCENE_FIELDS] = {"overloaded-fields", 0},
    [SCENE_NAMES] = {"names", 0},
    [SCENE_ARRAYS] = {"arrays", 0},
    [SCENE_JUMPS] = {"forwarding", 0},
    [TWIN_MODIFIERS] = {"modifiers", 0},
    [TWIN_SHAPES] = {"array-shapes", 0},
    [TWIN_FUNCTIONS] = {"function-pointers", 0},
    [TWIN_PRIMITIVES] = {"primitives", 0},
    [OVERLOAD_STATIC] = {"static", 0},
    [OVERLOAD_VIRTUAL] = {"virtual", 0},
    [OVERLOAD_INTERFACE] = {"interface", 0},
    [ODD_RETURN_TYPE] = {"return-type", 0},
    [ODD_GENERIC_METHOD] = {"generic-method", 0},
    [ODD_GENERIC_OWNER] = {"generic-owner", 0},
    [ODD_BURIED_TWIN] = {"buried-difference", 0},
    [ODD_MEMBER_REF] = {"member-ref", 0},
    [ODD_CALLI] = {"calli", 0},
    [ODD_TAIL] = {"tail-call", 0},
    [ODD_JMP] = {"jmp", 0},
    [ODD_NON_ASCII] = {"non-ascii", 0},
    [ODD_LONG_NAME] = {"long-name", 0},
    [ODD_NESTING] = {"nesting", 0},
    [ODD_SHIFTED_NAME] = {"shifted-name", 0},
    [ODD_RANK_ONE] = {"rank-one", 0},
    [ODD_LOWER_BOUNDS] = {"lower-bounds", ABILITY_LOWER_BOUNDS},
    [ODD_POINTER_ELEMENTS] = {"pointer-elements", 0},
};

const struct family oddities_family = {"oddities", 20, build, features, COUNT_OF(features)};
