/* Makes programs (lib/program/program.h). docs/programs.md lists the families and their features. */
#pragma once

#include "lib/base/rng.h"
#include "lib/program/program.h"

/* What some runtimes lack. */
enum ability {
    ABILITY_STATIC_VIRTUALS = 1,
    ABILITY_COVARIANT_RETURNS = 2,
    ABILITY_INLINE_ARRAYS = 4,
    ABILITY_BYREF_FIELDS = 8,
    ABILITY_DEEP_GENERICS = 16,     /* instantiations that grow past the depth at which ILC stops following a cycle */
    ABILITY_GENERIC_CYCLES = 32,    /* code that names ever larger instantiations, which crossgen2 follows for ever */
    ABILITY_BREAKING_UPGRADES = 64, /* compiled code notices that a type has lost a supertype or changed its kind */
    ABILITY_SHARED_VIRTUAL_POINTERS = 128, /* ldvirtftn, not for a delegate, of an interface that holds a variable */
    ABILITY_INTRINSIC_VALUES = 256,        /* Int128 and the vector types */
    ABILITY_LOWER_BOUNDS = 512,            /* of arrays, other than zero */
    ABILITY_FREQUENT_STATIC_GENERICS = 1 << 16, /* static generic virtual calls in shared code, more than rarely */
};

struct generate_request {
    struct loader_options framework;
    struct bytes choices;  /* any bytes; each choice takes the next, so a small change gives a similar program */
    uint64_t seed;         /* for the choices that come after them */
    const char *family;    /* NULL for any */
    unsigned lacking;      /* the abilities to do without */
    bool may_be_malformed; /* some of its types may break a rule of loading, which only tests of the model want */
};

struct generated {
    struct test_case test_case; /* without an entry point */
    enum case_class case_class; /* what `check` will say */
    const char *family;
    struct bytes choices; /* all that it made; as a request's `choices` they give the same program */
    uint64_t features;    /* a bit for each feature of the family that it uses */
    unsigned repairs;     /* how often rows that broke a rule were dropped */
    const char *fault;    /* the first such rule, or NULL */
};

/* The same request gives the same bytes. False where the choices lead to no observation. */
bool generate_program(struct arena *arena, const struct generate_request *request, struct generated *result);

/* NULL past the last. */
const char *generate_family_name(size_t index);

/* By the index of a family and of a bit. NULL past its last feature. */
const char *generate_feature_name(size_t family, size_t index);
