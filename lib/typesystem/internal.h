/* What the loader's files share: the records behind the public structures, memory of results, and the work budget.
 *
 * Every result is a pure function of the assemblies. It is built privately and then published, and of two threads that
 * race, both go on with the winner's. No shared mark says "in progress". */
#pragma once

#include "lib/metadata/flags.h"
#include "lib/sync/table.h"
#include "lib/typesystem/deviation.h"
#include "lib/typesystem/dispatch.h"
#include "lib/typesystem/layout.h"

enum {
    NESTING_LIMIT = 64,        /* types within types */
    TYPE_SIZE_LIMIT = 1 << 14, /* nodes in a type that is written out as a tree */
    RANK_LIMIT = 32,
    MEMBER_LIMIT = 0xFFFF, /* CoreCLR counts methods, slots, fields and interfaces in 16 bits */
    SCANS_PER_STEP = 16,   /* comparisons of two words that count as one step of work */
};

/* The core library's types that the runtime knows by name. Those with an element have its number. */
enum role {
    ROLE_ORDINARY,
    ROLE_OBJECT = ELEMENT_OBJECT,
    ROLE_VALUE_TYPE,
    ROLE_ENUM,
    ROLE_ARRAY,
    ROLE_DELEGATE,
    ROLE_MULTICAST_DELEGATE,
    ROLE_NULLABLE,
    ROLE_LIST, /* this and the next four are the generic interfaces of a vector */
    ROLE_COLLECTION,
    ROLE_ENUMERABLE,
    ROLE_READ_ONLY_LIST,
    ROLE_READ_ONLY_COLLECTION,
    ROLE_INT128, /* this and those after it are aligned to their size */
    ROLE_UINT128,
    ROLE_VECTOR128,
    ROLE_VECTOR256,
    ROLE_VECTOR512,
    ROLE_COUNT,
};

struct loader {
    struct loader_options options;
    const struct assembly *core;
    struct sync_table assemblies, types, methods;
    struct sync_table notes; /* results about the shared loader's records, which cannot be written to */
};

/* Whose a record is. The hash follows from its contents alone. */
struct identity {
    const struct loader *home;
    uint64_t hash;
};

struct assembly_record {
    struct assembly assembly;
    struct identity identity;
    struct sync_pointer *rows[TABLE_COUNT]; /* by row, for the tables whose rows are resolved once */
    const struct token *roles;              /* by role; NULL unless this is the core library */
};

enum fact {
    FACT_METHODS,
    FACT_FIELDS,
    FACT_HIERARCHY,
    FACT_TABLE,
    FACT_LAYOUT,
    FACT_OWN_BUILD,
    FACT_RULES,
    FACT_BUILD,
    FACT_LOAD,
    FACT_COUNT
};

/* A variable has no members. */
#define FACT_CONSTRAINTS FACT_METHODS

struct type_record {
    struct type type;
    struct identity identity;
    uint32_t depth, size;
    enum role role;
    bool byref_like, variant;
    union {
        const struct load_failure *unknown_base; /* of a definition: why its kind is only a guess */
        const struct generic_context *scope;     /* of a variable: what its constraints can name */
    };
    struct sync_pointer facts[FACT_COUNT];
};

struct method_record {
    struct method method;
    struct identity identity;
    uint32_t position; /* among its type's methods */
    uint32_t name_hash;
    struct sync_pointer signature, pattern;
};

typedef VECTOR(const struct type *) type_vector;

static inline const struct assembly_record *assembly_record(const struct assembly *assembly)
{
    return (const struct assembly_record *)assembly;
}

static inline const struct type_record *type_record(const struct type *type)
{
    return (const struct type_record *)type;
}

static inline const struct method_record *method_record(const struct method *method)
{
    return (const struct method_record *)method;
}

static inline const struct image *assembly_image(const struct assembly *assembly)
{
    return &assembly->lookup->image;
}

static inline enum role type_role(const struct type *type)
{
    return type_record(type)->role;
}

static inline struct arena *thread_arena(const struct loader_thread *thread)
{
    return thread->sync->arena;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29;
}

static inline uint32_t hash_name(struct bytes name)
{
    return (uint32_t)bytes_hash(name, 0);
}

/* `name` is each type of a type_list in turn. */
#define TYPE_EACH(name, list)                                                                                          \
    for (const struct type *const *name##_at = (list).items, *const *name##_end = type_list_end(list),                 \
                                  *name; /* NOLINT */                                                                  \
         name##_at != name##_end && ((name) = *name##_at, true); name##_at++)

static inline const struct type *const *type_list_end(struct type_list list)
{
    return list.count == 0 ? list.items : list.items + list.count;
}

static inline bool type_lists_equal(struct type_list left, struct type_list right)
{
    if (left.count != right.count)
        return false;
    for (uint32_t index = 0; index < left.count; index++)
        if (left.items[index] != right.items[index])
            return false;
    return true;
}

/* loader.c: work, failures and memory. */

/* False once the budget is spent. From then on results may be wrong, so none is remembered or handed out. */
static inline bool spend(struct loader_thread *thread, uint64_t steps)
{
    thread->work = thread->work > steps ? thread->work - steps : 0;
    return thread->work != 0;
}

static inline bool spend_on_scan(struct loader_thread *thread, uint64_t length)
{
    return spend(thread, 1 + length / SCANS_PER_STEP);
}

extern const struct load_failure out_of_work;

/* The row `token` of `assembly` breaks `rule`. `other` is the assembly that it disagrees with: itself or NULL if none.
 */
const struct load_failure *failure_at(struct loader_thread *thread, enum load_rule rule,
                                      const struct assembly *assembly, struct token token,
                                      const struct assembly *other);

/* The same for a definition's own row, and for a method's. */
const struct load_failure *failure_of_type(struct loader_thread *thread, enum load_rule rule, const struct type *type,
                                           const struct assembly *other);
const struct load_failure *failure_of_method(struct loader_thread *thread, enum load_rule rule,
                                             const struct method *method, const struct assembly *other);

/* A failure that has its row, with an exception of its own. */
const struct load_failure *failure_thrown_as(struct loader_thread *thread, const struct load_failure *failure,
                                             const char *exception);

/* Something named by the row is not there at all, which is skew whoever asks. */
const struct load_failure *failure_of_absence(struct loader_thread *thread, enum load_rule rule,
                                              const struct assembly *assembly, struct token token);

/* No row is at fault, but whichever puts these two together. Either may be NULL. */
const struct load_failure *failure_of_use(struct loader_thread *thread, enum load_rule rule,
                                          const struct assembly *first, const struct assembly *second);

/* Gives such a failure its row, if `assembly` is not NULL. Any other failure, and NULL, stay as they are. */
const struct load_failure *failure_placed(struct loader_thread *thread, const struct load_failure *failure,
                                          const struct assembly *assembly, struct token token);

/* Where one result is kept. */
struct memo {
    struct identity owner;
    const struct sync_pointer *cell;
};

static inline struct memo type_memo(const struct type *type, enum fact fact)
{
    const struct type_record *record = type_record(type);
    return (struct memo){{record->identity.home, record->identity.hash + fact}, &record->facts[fact]};
}

/* The row exists. */
static inline struct memo row_memo(const struct assembly *assembly, struct token row)
{
    const struct assembly_record *record = assembly_record(assembly);
    return (struct memo){{record->identity.home, record->identity.hash + row.value},
                         &record->rows[token_table(row)][token_row(row)]};
}

const void *memo_recall_note(struct loader_thread *thread, struct memo memo);

/* NULL if nothing is known yet. */
__attribute__((always_inline)) static inline const void *memo_recall(struct loader_thread *thread, struct memo memo)
{
    struct sync_pointer *cell = (struct sync_pointer *)memo.cell;
    if (memo.owner.home == thread->loader)
        return SYNC_LOAD_POINTER(thread->sync, cell, memory_order_acquire);
    const void *known = sync_address(atomic_load_explicit(&cell->word.value, memory_order_relaxed));
    return known != NULL ? known : memo_recall_note(thread, memo);
}

/* Publishes a value that no lack of work can have spoilt, and returns the one to use. */
__attribute__((returns_nonnull)) const void *memo_publish(struct loader_thread *thread, struct memo memo,
                                                          const void *value);

/* The same for any other value: once the budget is spent, this returns `fallback` instead. */
static inline const void *memo_remember(struct loader_thread *thread, struct memo memo, const void *value,
                                        const void *fallback)
{
    return loader_exhausted(thread) ? fallback : memo_publish(thread, memo, value);
}

/* Looks in a table of this loader, and first in the same table of the shared one, if `shared_table` is not NULL. */
void *loader_find(struct loader_thread *thread, struct sync_table *table, const struct sync_table *shared_table,
                  uint64_t hash, sync_matches *matches, const void *key);

/* type.c */

extern const struct type_record out_of_work_type;

/* The one type with the public fields of `shape`, whose arguments are copied. */
const struct type *type_intern(struct loader_thread *thread, const struct type *shape);

const struct type *type_broken(struct loader_thread *thread, const struct load_failure *failure);

/* Room for `count` types: `local`, if they fit in it. */
enum { LOCAL_TYPES = 6 };
const struct type **type_buffer(struct loader_thread *thread, const struct type *local[LOCAL_TYPES], uint32_t count);

/* The assembly of the definition inside a type, unless it is built in: whose change could mend a failure. */
const struct assembly *type_origin(const struct type *type);

/* definition.c */

void roles_find(const struct lookup *core, struct token roles[ROLE_COUNT]);
const struct type *type_of_role(struct loader_thread *thread, enum role role);

/* A TypeDef or TypeRef. `where` takes the blame if it is neither. */
const struct type *type_from_name(struct loader_thread *thread, const struct assembly *assembly, struct token token,
                                  struct token where);

/* The first attribute of that name in System.Runtime.CompilerServices on a row, or nil. */
struct token compiler_attribute(struct loader_thread *thread, const struct assembly *assembly, struct token row,
                                const char *name);

/* The variables of a TypeDef, or of a MethodDef whose type has the variables `outer`. */
struct type_list variables_create(struct loader_thread *thread, const struct assembly *assembly, struct token owner,
                                  struct type_list outer);

/* type_signature.c */

/* NULL, with `failure` set, if the row's blob does not parse. */
const struct signature_node *row_signature(struct loader_thread *thread, const struct assembly *assembly,
                                           struct token row, enum column column, const struct load_failure **failure);

/* A type in a row's cell, such as a base or a constraint, where a generic type needs its arguments. */
const struct type *type_from_cell(struct loader_thread *thread, const struct assembly *assembly, struct token row,
                                  enum column column, struct generic_context context);

/* A pattern is a signature as the runtime compares it: with modifiers, with method variables by position alone, and
 * without the extra arguments of a vararg call. `variables` stand for !n. */
const struct type *pattern_from_signature(struct loader_thread *thread, const struct assembly *assembly,
                                          struct token where, const struct signature_node *node,
                                          struct type_list variables);

/* If the answer hangs on a type that cannot be found, this is false and sets `failure`. */
bool patterns_match(struct loader_thread *thread, const struct type *left, const struct type *right,
                    const struct load_failure **failure);

/* member.c */

/* With the owner's arguments put in. */
const struct type *method_pattern(struct loader_thread *thread, const struct method *method);

static inline bool method_names_equal(const struct method *left, const struct method *right)
{
    return method_record(left)->name_hash == method_record(right)->name_hash && bytes_equal(left->name, right->name);
}

/* The row exists. NULL if no type lists it. */
const struct method *method_of_row(struct loader_thread *thread, const struct assembly *assembly, struct token row);

/* The method of an array with that name and number of parameters, or NULL. */
const struct method *method_of_array(struct loader_thread *thread, const struct type *array, struct bytes name,
                                     uint32_t parameter_count);

struct declared_field {
    struct token token;
    uint32_t flags;
    uint32_t name_hash;
    enum element element; /* as its signature spells it, which decides its storage; 0 if that is malformed */
    const struct type *type;
};

/* A field of a class type does not, so it can name a type that is missing. */
static inline bool field_needs_its_type(const struct declared_field *field)
{
    return field->element == 0 || field->element == ELEMENT_VALUE_TYPE || field->element == ELEMENT_TYPED_REFERENCE ||
           field->element == ELEMENT_TYPE_VARIABLE || field->element == ELEMENT_METHOD_VARIABLE;
}

struct declared_fields {
    uint32_t count;
    struct declared_field items[];
};

/* Those of the type's definition, in row order. Empty once the budget is spent. */
const struct declared_fields *type_fields(struct loader_thread *thread, const struct type *type);

/* stage.c */

/* A result that needs the same result for other types first. Its structure starts with a pointer to a failure. */
struct stage {
    enum fact fact;
    size_t size;
    enum load_rule loop;
    const void *out_of_work;
    /* Lists those other types. None has a failure. */
    void (*list_needs)(struct loader_thread *thread, const struct type *type, type_vector *needs);
    /* Runs once all have succeeded. Fills `result`, which is zeroed, or returns why not. */
    const struct load_failure *(*build)(struct loader_thread *thread, const struct type *type, void *result);
};

/* Never NULL, and uses no more of the machine's stack however long the chain of needs is. */
const void *stage_result(struct loader_thread *thread, const struct stage *stage, const struct type *type);

/* hierarchy.c */

struct hierarchy {
    const struct load_failure *failure;
    const struct type *base;
    struct type_list interfaces;
    uint32_t inherited;        /* how many of them come from the base */
    struct type_list declared; /* of a definition: its InterfaceImpl rows */
};

const struct hierarchy *type_hierarchy(struct loader_thread *thread, const struct type *type);

/* `type` or the base of it that has that definition, or NULL. */
const struct type *type_ancestor(struct loader_thread *thread, const struct type *type, const struct type *definition);

/* The first position of `type`, or the list's count. */
uint32_t type_list_find(struct loader_thread *thread, struct type_list list, const struct type *type);

/* cast.c */

/* Whether every type that it can stand for is a reference type. */
bool type_is_surely_reference(struct loader_thread *thread, const struct type *type);

/* Whether two instantiations of one definition are related by its variance. */
bool type_casts_by_variance(struct loader_thread *thread, const struct type *from, const struct type *to);

/* I.8.7.1: whether an override may return `from` in place of `to`. */
bool type_is_compatible(struct loader_thread *thread, const struct type *from, const struct type *to);
