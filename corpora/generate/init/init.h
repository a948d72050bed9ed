/* What the parts of the family of static constructors share. */
#pragma once

#include "corpora/generate/generator.h"

// clang-format off
#define INIT_FEATURES(FEATURE) \
    FEATURE(GENERICS, "generic-statics") \
    FEATURE(FAILURES, "failing-constructors") \
    FEATURE(CYCLES, "cycles") \
    FEATURE(STRUCT_OWNERS, "constructors-of-structs") \
    FEATURE(INTERFACE_OWNERS, "constructors-of-interfaces") \
    FEATURE(BASES, "constructors-of-bases") \
    FEATURE(THREAD_STATICS, "thread-statics") \
    FEATURE(BEFORE_FIELD_INIT, "beforefieldinit") \
    FEATURE(FOREIGN_STATICS, "statics-of-other-types") \
    FEATURE(LATER_STORES, "later-stores") \
    FEATURE(WIDE_NUMBERS, "wide-numbers") \
    FEATURE(REALS, "reals") \
    FEATURE(BRANCHES, "branches") \
    FEATURE(SWITCHES, "switches") \
    FEATURE(LOOPS, "loops") \
    FEATURE(CALLS, "calls") \
    FEATURE(ARRAYS, "arrays") \
    FEATURE(FIELD_DATA, "field-data") \
    FEATURE(STRUCTS, "structs") \
    FEATURE(OBJECTS, "objects") \
    FEATURE(BOXES, "boxes") \
    FEATURE(BYREFS, "byrefs") \
    FEATURE(CASTS, "casts") \
    FEATURE(VIRTUAL_CALLS, "virtual-calls") \
    FEATURE(DELEGATES, "delegates")
// clang-format on

enum init_feature {
#define FEATURE(enumerator, name) INIT_##enumerator,
    INIT_FEATURES(FEATURE)
#undef FEATURE
};

/* Constructors that leave a trace, and the ways to set them off. */
void build_triggers(struct generator *generator);

/* Constructors that a compiler can run ahead of time, and what they leave behind. */
void build_evaluation(struct generator *generator);

/* An argument for a generic owner of statics. Two of them share their code. */
const struct form *pick_owner_argument(struct generator *generator);

static inline const char *member_name(struct generator *generator, const char *stem)
{
    return arena_format(generator->arena, "%s%u", stem, generator->helper_count++);
}
