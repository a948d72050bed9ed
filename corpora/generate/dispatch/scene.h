/* The dispatch family: a small hierarchy of types, and calls into it. The hierarchy is made first; then the loader says
 * which calls are type-safe. */
#pragma once

#include "corpora/generate/generator.h"

/* FEATURE(enumerator, name, abilities that it needs) */
// clang-format off
#define DISPATCH_FEATURES(FEATURE) \
    FEATURE(VARIANCE, "variance", 0) \
    FEATURE(TWO_VARIABLES, "two-variables", 0) \
    FEATURE(GENERIC_CLASSES, "generic-classes", 0) \
    FEATURE(CLASS_CONSTRAINTS, "class-constraints", 0) \
    FEATURE(STRUCTS, "structs", 0) \
    FEATURE(ABSTRACT_CLASSES, "abstract-classes", 0) \
    FEATURE(SEALING, "sealing", 0) \
    FEATURE(INTERFACE_INHERITANCE, "interface-inheritance", 0) \
    FEATURE(LISTED_PARENTS, "listed-parents", 0) \
    FEATURE(REIMPLEMENTATION, "reimplementation", 0) \
    FEATURE(CORE_INTERFACE, "core-interface", 0) \
    FEATURE(OBJECT_METHODS, "object-methods", 0) \
    FEATURE(VALUE_ARGUMENTS, "value-arguments", 0) \
    FEATURE(ARRAY_ARGUMENTS, "array-arguments", 0) \
    FEATURE(OWN_ARGUMENTS, "own-arguments", 0) \
    FEATURE(CLASS_SLOTS, "class-slots", 0) \
    FEATURE(HIDING, "hiding", 0) \
    FEATURE(NON_PUBLIC, "non-public", 0) \
    FEATURE(ODD_FLAGS, "odd-flags", 0) \
    FEATURE(METHOD_IMPLS, "method-impls", 0) \
    FEATURE(JOINED_SLOTS, "joined-slots", 0) \
    FEATURE(ROW_ORDER, "row-order", 0) \
    FEATURE(DEFAULT_METHODS, "default-methods", 0) \
    FEATURE(REABSTRACTION, "reabstraction", 0) \
    FEATURE(STATIC_VIRTUALS, "static-virtuals", ABILITY_STATIC_VIRTUALS) \
    FEATURE(GENERIC_METHODS, "generic-methods", 0) \
    FEATURE(OVERLOADS, "overloads", 0) \
    FEATURE(OTHER_RESULTS, "other-results", 0) \
    FEATURE(COVARIANT_RETURNS, "covariant-returns", ABILITY_COVARIANT_RETURNS) \
    FEATURE(MANY_PARAMETERS, "many-parameters", 0) \
    FEATURE(TELLING, "telling", 0) \
    FEATURE(MUTATION, "mutation", 0) \
    FEATURE(NO_INLINING, "no-inlining", 0) \
    FEATURE(STORED_RECEIVERS, "stored-receivers", 0) \
    FEATURE(READONLY_RECEIVERS, "readonly-receivers", 0) \
    FEATURE(MERGED_RECEIVERS, "merged-receivers", 0) \
    FEATURE(CAST_RECEIVERS, "cast-receivers", 0) \
    FEATURE(ARRAY_RECEIVERS, "array-receivers", 0) \
    FEATURE(DIRECT_CALLS, "direct-calls", 0) \
    FEATURE(CONSTRAINED_CALLS, "constrained-calls", 0) \
    FEATURE(DELEGATES, "delegates", 0) \
    FEATURE(FUNCTION_POINTERS, "function-pointers", 0) \
    FEATURE(RELAYS, "relays", 0) \
    FEATURE(SHARED_METHODS, "shared-methods", 0) \
    FEATURE(SHARED_CLASSES, "shared-classes", 0) \
    FEATURE(SHARED_VIRTUALS, "shared-virtuals", 0) \
    FEATURE(INHERITED_NAMES, "inherited-names", 0) \
    FEATURE(ABSTRACT_RECEIVERS, "abstract-receivers", ABILITY_STATIC_VIRTUALS) \
    FEATURE(CASTS, "casts", 0)
// clang-format on

enum dispatch_feature {
#define FEATURE(enumerator, name, needs) WITH_##enumerator,
    DISPATCH_FEATURES(FEATURE)
#undef FEATURE
};

enum { ARITY_LIMIT = 2, INVARIANT = 0 };

/* What an answer tells on top of a marker and type arguments. */
enum { PER_ARGUMENT = 100 * MARKER_LIMIT, PER_MUTATION = 1000 * MARKER_LIMIT };

struct declared {
    const struct node *owner;
    struct row *row; /* NULL in mscorlib */
    const char *name;
    const struct form *signature;
    uint32_t flags;
    bool unmarked;  /* it has no marker, and returns the answer as it is */
    bool displaced; /* a MethodImpl of its own type has given its slot to another body */
};

/* A virtual method that a type declares or inherits. */
struct member {
    const struct form *view; /* the method's owner, in the variables of that type */
    const struct declared *method;
    bool has_body; /* as far as the generator can tell without the loader */
};

/* A type of the hierarchy, or one of mscorlib. */
struct node {
    enum type_kind kind; /* class, interface or struct */
    struct row *row;     /* NULL in mscorlib */
    uint32_t flags;
    uint32_t variances[ARITY_LIMIT];
    const struct form *self, *base;
    VECTOR(const struct form *) ancestors; /* all bases and interfaces, in its variables */
    VECTOR(struct member) members;
    VECTOR(struct declared *) methods;
    struct row *constructor; /* once it is needed */
    struct row *counter;     /* of a struct: the field that its methods add one to, or NULL */
};

struct scene {
    struct generator *generator;
    struct module *module;
    struct arena *arena;
    VECTOR(struct node *) nodes; /* System.Object first; each names only itself and earlier ones */
    bool only_references;        /* every generic parameter has the `class` constraint */
    bool narrows;                /* the classes are made for covariant returns */
    uint32_t padding;            /* the int32 parameters that end a signature */
    struct row *last_marker;     /* where methods have other results, the static in which they leave their answer */
    struct program *program;     /* the hierarchy alone, once it is made */
    struct code *initializer;    /* the static constructor of readonly receivers, once it is needed */
    const struct row *virtuals;  /* the class of generic virtual methods that sites stand in, once it is needed */
    bool has_shared_class;       /* one is enough, since a program should have few types */
};

/* A call, or without `method` a cast. Its forms are closed unless it stands in generic code. */
struct site {
    const struct form *receiver; /* the exact type */
    const struct form *view;     /* the owner of the method, or the type that is cast to */
    const struct declared *method;
    struct form_list arguments; /* of a generic method */
};

/* What is on top of the stack. */
struct stacked {
    const struct form *form;
    bool is_address;
};

static inline bool is_static(const struct declared *method)
{
    return method->flags & METHOD_STATIC;
}

static inline bool is_concrete(const struct node *node)
{
    return node->row != NULL && !(node->flags & TYPE_ABSTRACT);
}

/* arguments.c */

/* NULL for a form that is none of the nodes. */
struct node *scene_node(const struct scene *scene, const struct form *form);

/* A form in the variables of a node, as it is in `instance` of that node. */
const struct form *seen_in(const struct scene *scene, const struct form *form, const struct form *instance);

/* `scope` has the variables that may be named, or is NULL. `position` is the variance of where the result will stand.
 */
const struct form *pick_type_argument(struct scene *scene, const struct node *scope, uint32_t position);
const struct form *pick_instance(struct scene *scene, const struct node *node, const struct node *scope);

/* A closed type like `form`, with another argument or element. It may or may not be related. */
const struct form *pick_variation(struct scene *scene, const struct form *form);

/* The loader's view of closed forms. */
const struct type *scene_type(const struct scene *scene, const struct form *form);
bool scene_loads(const struct scene *scene, const struct form *form);
bool scene_casts(const struct scene *scene, const struct form *from, const struct form *to);

/* types.c */

/* A node for a type of mscorlib, and a virtual method of it. */
struct node *add_core_node(struct scene *scene, enum type_kind kind, const struct form *self, uint32_t variance);
struct declared *add_core_method(struct scene *scene, struct node *node, const char *name,
                                 const struct form *signature);

/* Makes the nodes, without bodies, and opens `program`. All of them load, unless the request allows otherwise. */
void make_nodes(struct scene *scene);

/* methods.c */

/* Declares a method, with its generic parameter if it has one. */
struct declared *node_declare(struct scene *scene, struct node *node, const char *name, uint32_t flags,
                              const struct form *signature);

/* Gives a node, whose ancestors are known, its overrides and its own methods. */
void make_node_methods(struct scene *scene, struct node *node);

struct token declared_token(const struct scene *scene, const struct declared *method, const struct form *view);

/* bodies.c */

void write_marked_bodies(struct scene *scene);

/* receivers.c */

/* A closed concrete type of the hierarchy that loads, or NULL. */
const struct form *pick_receiver(struct scene *scene);

/* Pushes a new value of a node or a vector. */
struct stacked emit_fresh_receiver(struct scene *scene, struct code *code, const struct form *type);

/* Pushes the receiver of a closed site by some route, as its own type or a wider one that still has the method. */
struct stacked emit_receiver(struct scene *scene, struct code *code, const struct site *site);

/* These turn what is on the stack into an object reference or into an address. */
void emit_as_object(struct code *code, struct stacked top);
void emit_as_address(struct code *code, struct stacked top);

/* ways.c */

/* Makes the call or the cast in some way, and leaves the answer. `top` is the receiver; a static call has none. */
void emit_site(struct scene *scene, struct code *code, const struct site *site, struct stacked top);

/* System.Func over those parameters and that result, and a call of its Invoke. */
const struct form *function_type(struct module *module, struct form_list parameters, const struct form *result);
void emit_invoke(struct code *code, const struct form *delegate);

/* sharing.c */

enum sharing { SHARING_NONE, SHARING_METHOD, SHARING_CLASS, SHARING_VIRTUAL_METHOD };

/* The same for a closed site, from generic code that is called here. Without `top.form`, that code makes the receiver.
 */
void emit_shared_site(struct scene *scene, struct code *code, const struct site *site, struct stacked top,
                      enum sharing sharing);

/* sites.c */

/* A closed site, as a rule on `receiver` or a vector of it. False if what was drawn cannot be observed. */
bool pick_site(struct scene *scene, const struct form *receiver, struct site *site);

/* Whether a closed site may stand in generic code. Where a static virtual call must throw, CoreCLR can refuse shared
 * code as an invalid program, and the reference would be the one at fault. */
bool can_be_shared(const struct scene *scene, const struct site *site);

/* observations.c */

void observe_sites(struct scene *scene);
