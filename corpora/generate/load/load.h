/* What the parts of the loading family share. */
#pragma once

#include "corpora/generate/generator.h"

// clang-format off
#define LOAD_FEATURES(FEATURE) \
    FEATURE(RECURSIVE_BASES, "recursive-bases", 0) \
    FEATURE(RECURSIVE_INTERFACES, "recursive-interfaces", 0) \
    FEATURE(RECURSIVE_FIELDS, "recursive-fields", 0) \
    FEATURE(RECURSIVE_STATICS, "recursive-statics", 0) \
    FEATURE(TYPE_CONSTRAINTS, "type-constraints", 0) \
    FEATURE(SPECIAL_CONSTRAINTS, "special-constraints", 0) \
    FEATURE(METHOD_CONSTRAINTS, "method-constraints", 0) \
    FEATURE(ARRAY_ARGUMENTS, "array-arguments", 0) \
    FEATURE(BYREF_LIKE_ARGUMENTS, "byref-like-arguments", ABILITY_BYREF_FIELDS) \
    FEATURE(EXPANSION, "expanding-generics", ABILITY_GENERIC_CYCLES) \
    FEATURE(DEEP_EXPANSION, "deep-expansion", ABILITY_DEEP_GENERICS) \
    FEATURE(EDGES, "edges-of-rules", 0)
// clang-format on

enum load_feature {
#define FEATURE(enumerator, name, needs) WITH_##enumerator,
    LOAD_FEATURES(FEATURE)
#undef FEATURE
};

enum { WEB_LIMIT = 4 };

/* A few types that name each other. */
struct web {
    struct generator *generator;
    struct module *module;
    struct row *types[WEB_LIMIT];
    uint32_t count;
};

/* Declares the types, which have nothing to do with each other yet. */
void web_start(struct web *web, struct generator *generator);

/* Adds a base, an interface, a field or a constraint, which may break a rule. */
void web_tie(struct web *web);

/* A type of the web with arguments, which may name the first `variables` of a type's variables. */
const struct form *web_instance(const struct web *web, const struct row *type, uint32_t variables, unsigned depth);

/* Adds an observation that loads `subject`, an instance of `type`. */
void observe_use(const struct web *web, const struct row *type, const struct form *subject);

/* Adds one that makes ever larger instantiations of `type`, a generic type, up to a depth that is known at run time. */
void observe_expansion(const struct web *web, const struct row *type);

/* Each adds a few types on one side or the other of some rules of loading, and returns the one to load. */
typedef const struct form *edge_maker(struct generator *generator);
edge_maker edge_of_base, edge_of_interface, edge_of_coincidence, edge_of_variance, edge_of_constraints, edge_of_access,
    edge_of_argument, edge_of_signature, edge_of_enum, edge_of_delegate, edge_of_method, edge_of_field,
    edge_of_override, edge_of_method_impl, edge_of_layout, edge_of_inline_array;

/* A name that no type has yet. */
static inline const char *next_type_name(struct generator *generator, const char *stem)
{
    return arena_format(generator->arena, "%s%zu", stem, generator->module->tables[TABLE_TYPE_DEF].count - 2);
}

void make_byref_like(struct module *module, const struct row *type);
