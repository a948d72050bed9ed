/* The oddities family: what IL can say and C# cannot. A program has one scene. */
#pragma once

#include "corpora/generate/families.h"
#include "corpora/generate/values.h"

enum oddities_feature {
    SCENE_OVERLOADS,
    SCENE_FIELDS,
    SCENE_NAMES,
    SCENE_ARRAYS,
    SCENE_JUMPS,

    TWIN_MODIFIERS,
    TWIN_SHAPES,
    TWIN_FUNCTIONS,
    TWIN_PRIMITIVES,

    OVERLOAD_STATIC,
    OVERLOAD_VIRTUAL,
    OVERLOAD_INTERFACE,

    ODD_RETURN_TYPE,
    ODD_GENERIC_METHOD,
    ODD_GENERIC_OWNER,
    ODD_BURIED_TWIN,
    ODD_MEMBER_REF,
    ODD_CALLI,
    ODD_TAIL,
    ODD_JMP,
    ODD_NON_ASCII,
    ODD_LONG_NAME,
    ODD_NESTING,
    ODD_SHIFTED_NAME,
    ODD_RANK_ONE,
    ODD_LOWER_BOUNDS,
    ODD_POINTER_ELEMENTS,
    ODD_FEATURE_COUNT,
};

enum { TWIN_LIMIT = 5, OBSERVATION_MINIMUM = 4 };

/* Types that a signature tells apart only just. */
struct twins {
    const struct form *items[TWIN_LIMIT];
    uint32_t count;
};

/* With `has_variable`, one of them may be !0, which stands for int32. */
struct twins pick_twins(struct generator *generator, bool has_variable);

const struct form *pick_function_pointer(struct generator *generator);

/* The member itself, or a MemberRef that a compiler has to look up by name and signature. */
struct token pick_reference(struct generator *generator, const struct row *member, const struct form *owner);

void build_overloads(struct generator *generator);
void build_fields(struct generator *generator);
void build_names(struct generator *generator);
void build_arrays(struct generator *generator);
void build_jumps(struct generator *generator);
