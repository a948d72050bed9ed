/* Rewriting the types in a module's signatures. A type is the bytes of its signature, with the module's ids. */
#pragma once

#include "lib/metadata/module.h"

/* COLUMN_NONE for a table without signatures. */
enum column signature_column(enum table table);

/* NULL if the row's signature cannot be parsed. */
const struct signature_node *parse_row(struct arena *arena, const struct row *row);

static inline struct bytes node_bytes(struct bytes blob, const struct signature_node *node)
{
    return bytes_slice(blob, node->start, node->end - node->start);
}

/* A blob without one child of its root. */
struct bytes signature_without(struct arena *arena, struct bytes blob, const struct signature_node *root,
                               uint32_t child);

struct rewrite;

/* Writes what takes the place of a node, or returns false to keep it and be asked about its children. */
typedef bool node_replacer(struct rewrite *rewrite, const struct signature_node *node);

struct rewrite {
    struct buffer out;
    struct bytes blob;
    node_replacer *replace;
    const void *context;
};

/* For a replacer: the rewritten bytes of a node below its own. */
struct bytes rewrite_part(const struct rewrite *rewrite, const struct signature_node *node);

/* Rewrites every signature in place. */
void rewrite_module(struct module *module, node_replacer *replace, const void *context);

struct types {
    struct bytes *items;
    size_t count, capacity;
};

/* The arguments of a generic instance or of a method's instantiation; none for any other node. */
struct types type_arguments(struct arena *arena, struct bytes blob, const struct signature_node *node);

/* Those of a TypeSpec or a MethodSpec; none for any other id. */
struct types arguments_of(struct arena *arena, const struct module *module, struct token id);

/* The variables from 0 up, as !N or !!N. */
struct types type_variables(struct arena *arena, enum element element, size_t count);

/* `generic` itself if there are no arguments. */
struct bytes type_instance(struct arena *arena, struct bytes generic, struct types arguments);

bool type_is_closed(const struct signature_node *node);

/* Whether it is a class or an array. */
bool node_is_reference(const struct signature_node *node);

/* The TypeDef or TypeRef that a type names or instantiates; nil if there is none. */
struct token node_head(const struct signature_node *node);
struct token type_head(const struct module *module, struct token type);

/* What variables stand for. One past the end of its list stays. */
struct substitution {
    struct types of_type, of_method;
};

struct bytes substitute(struct arena *arena, struct bytes blob, enum blob_kind kind,
                        const struct substitution *substitution);

/* Substitutes in a definition's signature and in all that it refers to. Other rows may share those references, so it
 * gets new ones. */
void substitute_row(struct module *module, struct row *row, const struct substitution *substitution);

/* Maps the ids in every row, except the one by which a definition or a detail names its parent. */
void module_redirect(struct module *module, token_mapper *map, void *context);

/* The field or method of a TypeDef, or NULL. */
struct row *find_member(const struct module *module, struct token type, struct bytes name, struct bytes signature);

/* Of a field, a method, a MemberRef or a MethodSpec; empty for any other id. */
struct bytes member_name(const struct module *module, struct token id);

/* Spells each reference in the shortest way, and merges rows that have become equal. */
void module_tidy(struct module *module);
