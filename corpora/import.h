/* Copies a type from one module into another, with what it needs. This splices seeds, and carves small ones out of
 * large assemblies. */
#pragma once

#include "lib/metadata/module.h"

/* A module, indexed by what belongs to what. It never changes, so threads can share one. */
struct donor {
    const struct module *module;
    struct token *first_child[TABLE_COUNT], *next_sibling[TABLE_COUNT]; /* by id */
};

const struct donor *donor_create(struct arena *arena, const struct module *module);

/* Adds the type whole. Other types that it mentions come as outlines: their layout, their virtual methods and the
 * members that are used, with bodies that throw. Returns the type's new id, or nil if that takes more than
 * `row_limit` rows, in which case `module` is left half-done. The donor's bytes stay borrowed. */
struct token donor_import(struct module *module, const struct donor *donor, struct token type, size_t row_limit);
