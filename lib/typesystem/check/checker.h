/* What the stages of the checker share. Each stage relies on those before it having found nothing. */
#pragma once

#include "lib/metadata/flags.h"
#include "lib/metadata/signature.h"
#include "lib/typesystem/check/check.h"
#include "lib/typesystem/check/rules.h"

/* The TypeDef, MethodDef or Field that a token stands for. `lookup` is NULL where that is not known. */
struct definition {
    const struct lookup *lookup;
    struct token token;
};

enum category {
    CATEGORY_UNKNOWN,
    CATEGORY_CLASS,
    CATEGORY_DELEGATE,
    CATEGORY_INTERFACE,
    CATEGORY_STRUCT,
    CATEGORY_ENUM
};

/* What is known of a TypeDef or TypeRef. Without a definition, that is only what its name says. */
struct type_facts {
    struct definition definition;
    enum category category;
    uint32_t flags, arity;
    enum element builtin;    /* its short form in a signature, or 0 */
    enum element underlying; /* of an enum, or 0 */
    bool byref_like;
    bool is_array;     /* System.Array */
    uint32_t identity; /* a hash of its name; never 0 */
};

/* How many generic parameters of a type and of a method there are, or are needed. */
struct variables {
    uint32_t type, method;
};

struct parsed_signature {
    const struct signature_node *root;
    struct variables needs;
};

/* A token in a method's code whose meaning depends on the method's generic parameters. */
struct use {
    struct token method, token;
};

/* `constrained. type` before a static virtual method, in the code of `method`. */
struct static_call {
    struct token method, type, callee;
};

struct named_argument {
    struct token attribute;
    bool is_field;
    struct bytes name;
};

struct checker {
    struct arena *arena; /* holds the report */
    struct arena *scratch;
    const struct lookup *lookup;
    const struct image *image;
    struct check_report report;
    enum case_class blame;        /* the class that a broken rule gives */
    size_t work;                  /* steps left */
    struct loader_thread *thread; /* NULL when the assembly is checked alone */
    const struct loader_options *options;
    /* Left for the loader, if there is one. */
    VECTOR(struct use) uses;
    VECTOR(struct static_call) static_calls;
    VECTOR(struct named_argument) named_arguments;
    /* By table and row, each for the tables that have such a thing. */
    struct definition *definitions[TABLE_COUNT]; /* of TypeRefs and MemberRefs */
    struct type_facts *facts[TABLE_COUNT];
    const struct parsed_signature **signatures[TABLE_COUNT];
    const struct operand_facts **operands[TABLE_COUNT];
};

/* Records a broken rule. `offset` is in the method's code, or -1. */
void checker_break(struct checker *checker, enum rule rule, struct token token, int32_t offset, const char *detail);

/* Returns `holds`, and records the rule as broken unless it does. */
static inline bool require(struct checker *checker, bool holds, enum rule rule, struct token token, const char *detail)
{
    if (!holds)
        checker_break(checker, rule, token, -1, detail);
    return holds;
}

/* Pays for work that the size of the file does not bound by itself, such as a blob that many rows share. False when
 * the budget is spent, which breaks a rule, and when the report is full. */
bool checker_spend(struct checker *checker, size_t steps, struct token token);

/* Applies rules to each row of a table, until the report is full or the budget is spent. */
void checker_each(struct checker *checker, enum table table, void (*check)(struct checker *, struct token));

static inline bool implies(bool premise, bool conclusion)
{
    return !premise || conclusion;
}

static inline bool variables_within(struct variables needs, struct variables available)
{
    return needs.type <= available.type && needs.method <= available.method;
}

static inline uint32_t checker_cell(const struct checker *checker, struct token row, enum column column)
{
    return image_cell(checker->image, row, column);
}

static inline struct token checker_ref(const struct checker *checker, struct token row, enum column column)
{
    return image_ref(checker->image, row, column);
}

static inline bool checker_has_child(const struct checker *checker, enum table table, struct token parent)
{
    return lookup_children(checker->lookup, table, parent).count != 0;
}

static inline const struct type_facts *checker_facts(const struct checker *checker, struct token type)
{
    return &checker->facts[token_table(type)][token_row(type)];
}

static inline const struct parsed_signature *checker_signature(const struct checker *checker, struct token row)
{
    return checker->signatures[token_table(row)][token_row(row)];
}

static inline bool is_module_type(struct token type)
{
    return token_equal(type, token_make(TABLE_TYPE_DEF, 1));
}

static inline uint32_t name_identity(struct bytes space, struct bytes name)
{
    return (uint32_t)bytes_hash(name, bytes_hash(space, 0)) | 1;
}

static inline bool category_is_value(enum category category)
{
    return category >= CATEGORY_STRUCT;
}

static inline unsigned convention_kind(const struct signature_node *node)
{
    return node->convention & CONVENTION_MASK;
}

/* The stages, in their order. */
void check_container(struct checker *checker);
void check_cells(struct checker *checker);
void gather_facts(struct checker *checker);
void check_signatures(struct checker *checker);
void check_duplicates(struct checker *checker);
void check_types(struct checker *checker);
void check_members(struct checker *checker);
void check_method_rows(struct checker *checker);
void check_manifest(struct checker *checker);
void check_blobs(struct checker *checker);
void check_marshalling(struct checker *checker);
void check_code(struct checker *checker);

/* The steps that differ with and without other assemblies. */
struct resolution {
    void (*resolve_types)(struct checker *checker);
    void (*resolve_members)(struct checker *checker);
    void (*load)(struct checker *checker); /* may be NULL */
};

/* Runs the stages. `checker` needs only its arena, lookup and blame, and its loader if it has one. */
struct check_report checker_run(struct checker checker, const struct resolution *resolution);

/* These find the definitions that lie in the assembly itself. */
void resolve_own_types(struct checker *checker);
void resolve_own_members(struct checker *checker);

/* Whether it defines System.Object. */
bool is_core_library(const struct lookup *lookup);

/* What is known of the class or value type that a node names or instantiates, or NULL. */
const struct type_facts *facts_of_node(const struct checker *checker, const struct signature_node *node);

/* The generic parameters that a TypeDef or MethodDef can name. */
struct variables variables_of(const struct checker *checker, struct token owner);
