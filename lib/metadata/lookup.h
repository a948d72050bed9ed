/* Indexed lookups over an image. Building takes one pass; after that nothing changes, so threads can share one. */
#pragma once

#include "lib/base/map.h"
#include "lib/metadata/image.h"

/* Rows of one table. Read them with span_at. */
struct span {
    enum table table;
    uint32_t start, count;
    const uint32_t *rows; /* row numbers by position, or NULL where a position is its own row number */
};

/* A member that a Ptr row names may not exist; the image's accessors are safe on it. */
static inline struct token span_at(struct span span, uint32_t index)
{
    return token_make(span.table, span.rows == NULL ? span.start + index : span.rows[span.start + index]);
}

struct list_index {
    uint32_t *starts;  /* by owner row, with one more for the end */
    uint32_t *members; /* by position; NULL without a Ptr table */
    uint32_t *owners;  /* by member row */
};

struct lookup {
    struct image image;
    struct list_index lists[LIST_COUNT];
    const uint32_t *by_parent[TABLE_COUNT]; /* NULL where the table is in that order already */
    const uint32_t *by_enclosing;
    struct map type_names;
};

/* Opens `file`, which stays borrowed, and indexes it. NULL on failure. */
const struct lookup *lookup_open(struct arena *arena, struct bytes file, struct error *error);

/* The members of a list column, such as TYPE_DEF_METHOD_LIST. A start that is out of range, or below an earlier one,
 * counts as the start before it, so lists never overlap even in a malformed file. */
struct span lookup_members(const struct lookup *lookup, struct token owner, enum column list);

/* The row whose list holds a field, method, parameter, event or property; nil if none. For the last two that is the
 * map row. Where a Ptr table lists a member twice, the first owner wins. */
struct token lookup_owner(const struct lookup *lookup, struct token member);

/* The rows of `table` whose ROLE_PARENT column names `parent`, in row order, whether or not the table is sorted:
 * attributes, constants, interfaces, generic parameters, layouts, maps and so on. Not for Ptr tables. */
struct span lookup_children(const struct lookup *lookup, enum table table, struct token parent);

/* The first of those, or nil. */
struct token lookup_child(const struct lookup *lookup, enum table table, struct token parent);

struct span lookup_events(const struct lookup *lookup, struct token type);
struct span lookup_properties(const struct lookup *lookup, struct token type);

/* What a TypeDef is nested in according to its first NestedClass row, or nil. Malformed nesting can loop. */
struct token lookup_enclosing(const struct lookup *lookup, struct token type);

/* The NestedClass rows whose enclosing type is `type`. */
struct span lookup_nested(const struct lookup *lookup, struct token type);

/* The first TypeDef of that name, or else the first ExportedType (a forwarder, usually), or nil. `enclosing` is nil for
 * a top-level type, and otherwise an earlier result. */
struct token lookup_type(const struct lookup *lookup, struct token enclosing, struct bytes space, struct bytes name);

/* The first field or method of a type with that name after `previous`, which is nil at first. */
struct token lookup_member(const struct lookup *lookup, struct token type, enum column list, struct bytes name,
                           struct token previous);

/* The TypeDef, TypeRef or TypeSpec that declares a CustomAttribute's constructor, or nil. */
struct token lookup_attribute_type(const struct lookup *lookup, struct token attribute);

/* Whether a TypeDef or TypeRef has that name. */
bool lookup_type_is(const struct lookup *lookup, struct token type, const char *space, const char *name);

/* The first CustomAttribute on `parent` whose type has that name, or nil. */
struct token lookup_attribute(const struct lookup *lookup, struct token parent, const char *space, const char *name);
