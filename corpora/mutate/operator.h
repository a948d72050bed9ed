/* What an operator is, and the random choices that operators share. */
#pragma once

#include "corpora/mutate/mutate.h"
#include "lib/metadata/flags.h"

struct mutation {
    struct arena *arena;
    struct rng *rng;
    struct module *module; /* what module operators edit */
    struct bytes file;     /* what file operators replace */
    const struct donor *donor;
    uint64_t site;
};

/* `apply` returns false when it finds nothing to work on. A family is a list that ends with a NULL name. */
struct operator_entry {
    const char *name;
    unsigned weight;
    bool (*apply)(struct mutation *mutation);
};

#define OPERATOR(function, weight)                                                                                     \
    {                                                                                                                  \
#function, weight, function                                                                                    \
    }

extern const struct operator_entry cell_operators[], row_operators[], name_operators[], attribute_operators[],
    signature_operators[], code_operators[], snippet_operators[], body_operators[], cycle_operators[],
    container_operators[], file_operators[];

/* Adds to what tells this kind of change from others of the same operator. */
static inline void note_site(struct mutation *mutation, uint64_t detail)
{
    mutation->site = mutation->site * 0x9E3779B1 + detail + 1;
}

/* A number below `count` that becomes part of the site. */
static inline uint32_t pick_variant(struct mutation *mutation, size_t count)
{
    uint32_t variant = rng_below(mutation->rng, count);
    note_site(mutation, variant);
    return variant;
}

#define PICK_VARIANT(mutation, array) ((array)[pick_variant(mutation, COUNT_OF(array))])

typedef bool row_filter(const struct row *row);
typedef bool column_filter(enum column column);

/* A row that passes `filter`, which may be NULL; or NULL. */
struct row *pick_row(struct mutation *mutation, enum table table, row_filter *filter);

/* A row of any table. Rare tables get their share. */
struct row *pick_any_row(struct mutation *mutation);

/* A cell of a column that passes `filter`. Rare columns get their share. */
struct row *pick_cell(struct mutation *mutation, column_filter *filter, enum column *column);

/* An existing row that an index, or a coded index, can name; nil if there is none. */
struct token pick_target(struct mutation *mutation, enum column column);
struct token pick_coded(struct mutation *mutation, enum coded coded);

/* A value near `old`, or one at the edge of a range. */
uint32_t pick_number(struct mutation *mutation, uint32_t old);

/* A TypeRef, added if need be, to a type that compilers treat specially. `arity` may be NULL. */
struct token pick_core_type(struct mutation *mutation, enum element *element, unsigned *arity);

/* Appends a well-formed type, which need not be allowed where it goes. */
void write_random_type(struct mutation *mutation, struct buffer *out, unsigned depth);

/* A type for an instruction or a column: an existing row, a core type or a new TypeSpec. */
struct token pick_type(struct mutation *mutation);

/* Appends CLASS or VALUETYPE, as fits, and the token; a generic type gets random arguments. */
void write_named_type(struct mutation *mutation, struct buffer *out, struct token type, unsigned depth);

/* Filters. */
bool is_declared_type(const struct row *row); /* any but <Module> */
bool has_body(const struct row *row);

/* Gives a method a body with [start, end) replaced. False if a short branch no longer reaches. */
bool replace_code(struct mutation *mutation, struct row *method, uint32_t start, uint32_t end, struct bytes code);

/* A body that the operator may change, already attached to the method. */
struct body *own_body(struct mutation *mutation, struct row *method);
