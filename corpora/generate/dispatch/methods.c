/* Which methods a type declares, and how they override what it inherits. Most of what is made here loads; types.c makes
 * a type again where it does not. */
#include "corpora/generate/dispatch/scene.h"

/* A type overrides no more than it must once it has this many methods. */
enum { METHOD_LIMIT = 3, PARAMETER_LIMIT = 8 };

struct declared *node_declare(struct scene *scene, struct node *node, const char *name, uint32_t flags,
                              const struct form *signature)
{
    struct row *row = define_method(scene->module, node->row, name, flags, signature);
    if (signature->number != 0)
        define_variable(scene->module, row, scene->only_references ? GENERIC_REFERENCE_TYPE : 0);
    struct declared *method = ARENA_NEW(scene->arena, struct declared);
    *method = (struct declared){.owner = node, .row = row, .name = name, .signature = signature, .flags = flags};
    VECTOR_PUSH(scene->arena, node->methods, method);
    return method;
}

struct token declared_token(const struct scene *scene, const struct declared *method, const struct form *view)
{
    return method->row == NULL ? method_named(scene->module, view, method->name, method->signature)
                               : member_on(scene->module, method->row, view);
}

static const struct declared *find_own(const struct node *node, const char *name, const struct form *signature)
{
    VECTOR_EACH (method, node->methods)
        if (strcmp((*method)->name, name) == 0 && form_equal((*method)->signature, signature))
            return *method;
    return NULL;
}

/* The virtual method of a base class that one of this name and signature would override, or NULL. */
static const struct declared *find_inherited(const struct scene *scene, const struct node *node, const char *name,
                                             const struct form *signature)
{
    for (size_t index = node->members.count; index-- > 0;) {
        const struct member *member = &node->members.items[index];
        if (member->method->owner->kind == KIND_CLASS && strcmp(member->method->name, name) == 0 &&
            form_equal(seen_in(scene, member->method->signature, member->view), signature))
            return member->method;
    }
    return NULL;
}

static bool can_be_overridden(const struct declared *method)
{
    return !(method->flags & METHOD_FINAL) &&
           !(method->flags & METHOD_STRICT && (method->flags & ACCESS_MASK) == ACCESS_PRIVATE);
}

static uint32_t pick_access(struct scene *scene)
{
    static const uint32_t accesses[] = {ACCESS_FAMILY, ACCESS_PRIVATE, ACCESS_ASSEMBLY};
    if (!uses(scene->generator, WITH_NON_PUBLIC, 4))
        return ACCESS_PUBLIC;
    uint32_t access = PICK(scene->generator, accesses);
    return access | (one_in(scene->generator, 2) ? METHOD_STRICT : 0);
}

/* A virtual method of a class or a struct, or the one that it has already. `needed` asks for one that is public and, if
 * it can, takes the slot of its name. */
static const struct declared *declare_virtual(struct scene *scene, struct node *node, const char *name,
                                              const struct form *signature, bool needed)
{
    struct generator *generator = scene->generator;
    const struct declared *own = find_own(node, name, signature),
                          *hidden = find_inherited(scene, node, name, signature);
    if (own != NULL)
        return own;
    bool overrides = hidden != NULL && can_be_overridden(hidden);
    if (overrides && !(needed && hidden->flags & METHOD_ABSTRACT) && uses(generator, WITH_HIDING, 3))
        overrides = false;
    uint32_t flags = METHOD_VIRTUAL | (needed ? ACCESS_PUBLIC : pick_access(scene));
    if (overrides && (flags & ACCESS_MASK) != ACCESS_PUBLIC)
        flags = (flags & ~(uint32_t)ACCESS_MASK) | (hidden->flags & ACCESS_MASK);
    /* Where there is nothing to override, a method gets a new slot with or without asking for one. */
    if (!overrides && (hidden != NULL || !one_in(generator, 4)))
        flags |= METHOD_NEW_SLOT;
    if (node->flags & TYPE_ABSTRACT && one_in(generator, 2) && can_be_overridden(&(struct declared){.flags = flags}))
        flags |= METHOD_ABSTRACT;
    else if (uses(generator, WITH_SEALING, 3))
        flags |= METHOD_FINAL;
    return node_declare(scene, node, name, flags, signature);
}

static const char *fresh_name(const struct scene *scene)
{
    return arena_format(scene->arena, "X%zu", scene->module->tables[TABLE_METHOD_DEF].count + 1);
}

/* The flags of a body that is there only for a MethodImpl. */
static uint32_t pick_explicit_flags(struct scene *scene, const struct node *node, const struct declared *overridden)
{
    bool again = node->kind == KIND_INTERFACE && uses(scene->generator, WITH_REABSTRACTION, 3);
    if (is_static(overridden))
        return ACCESS_PRIVATE | METHOD_STATIC | (again ? METHOD_ABSTRACT | METHOD_VIRTUAL : 0);
    return ACCESS_PRIVATE | METHOD_VIRTUAL | METHOD_FINAL | (again ? METHOD_ABSTRACT : 0) |
           (node->kind == KIND_INTERFACE ? 0 : METHOD_NEW_SLOT);
}

/* A body that also has a slot of its own, so that overriding one slot can move the other. It is a method that the type
 * has, or one that takes the name of something that it inherits. */
static const struct declared *pick_joined_body(struct scene *scene, struct node *node, const struct form *signature)
{
    VECTOR_EACH (method, node->methods)
        if ((*method)->flags & METHOD_VIRTUAL && form_equal((*method)->signature, signature) &&
            one_in(scene->generator, 2))
            return *method;
    const char *name = node->members.items[pick(scene->generator, node->members.count)].method->name;
    return declare_virtual(scene, node, one_in(scene->generator, 2) ? name : fresh_name(scene), signature, false);
}

static void override_explicitly(struct scene *scene, struct node *node, const struct member *member,
                                const struct form *signature)
{
    const struct declared *body = NULL;
    if (node->kind != KIND_INTERFACE && !is_static(member->method) && uses(scene->generator, WITH_JOINED_SLOTS, 1))
        body = pick_joined_body(scene, node, signature);
    if (body == NULL || !(body->flags & METHOD_VIRTUAL))
        body =
            node_declare(scene, node, fresh_name(scene), pick_explicit_flags(scene, node, member->method), signature);
    struct row *row = define_override(scene->module, body->row, declared_token(scene, member->method, member->view));
    if (uses(scene->generator, WITH_ROW_ORDER, 2))
        row->order = 0;
}

/* A result that a class may narrow `result` to, or NULL. Only the loader knows whether a variation is narrower. */
static const struct form *pick_narrower(struct scene *scene, const struct node *node, const struct form *result)
{
    if (result->element == ELEMENT_OBJECT && one_in(scene->generator, 3)) {
        const struct form *other = pick_type_argument(scene, node, INVARIANT);
        return other->element != ELEMENT_OBJECT && (form_is_reference(other) || scene->only_references) ? other : NULL;
    }
    VECTOR_EACH (ancestor, node->ancestors)
        if (form_equal(*ancestor, result))
            return node->self;
    const struct form *varied = form_is_open(result) ? result : pick_variation(scene, result);
    return form_equal(varied, result) ? NULL : varied;
}

static bool override_covariantly(struct scene *scene, struct node *node, const struct member *member,
                                 const struct form *signature)
{
    struct module *module = scene->module;
    const struct form *result = scene->narrows ? pick_narrower(scene, node, signature->parts.items[0]) : NULL;
    if (result == NULL || !uses(scene->generator, WITH_COVARIANT_RETURNS, 1))
        return false;
    signature = form_function(module, signature->convention, signature->number, result, form_parameters(signature));
    const struct declared *body = declare_virtual(scene, node, member->method->name, signature, true);
    define_override(module, body->row, declared_token(scene, member->method, member->view));
    if (!one_in(scene->generator, 2) && body == node->methods.items[node->methods.count - 1])
        define_attribute(module, body->row, "System.Runtime.CompilerServices", "PreserveBaseOverridesAttribute", NULL);
    return true;
}

static void override_in_class(struct scene *scene, struct node *node, struct member *member, bool needed)
{
    struct generator *generator = scene->generator;
    const struct declared *method = member->method;
    const struct form *signature = seen_in(scene, method->signature, member->view);
    bool of_class = method->owner->kind == KIND_CLASS;
    if (of_class && node->kind == KIND_CLASS && can_be_overridden(method) && !one_in(generator, 3) &&
        override_covariantly(scene, node, member, signature)) {
        member->has_body = true;
    } else if (is_static(method) || (can_be_overridden(method) && uses(generator, WITH_METHOD_IMPLS, 2))) {
        override_explicitly(scene, node, member, signature);
        member->has_body = true;
    } else if (!needed && find_own(node, method->name, signature) == NULL && uses(generator, WITH_HIDING, 10)) {
        node_declare(scene, node, method->name, ACCESS_PUBLIC, signature);
    } else {
        uint32_t flags = declare_virtual(scene, node, method->name, signature, needed)->flags;
        bool serves = of_class ? !(flags & METHOD_NEW_SLOT) : (flags & ACCESS_MASK) == ACCESS_PUBLIC;
        serves &= (flags & METHOD_VIRTUAL) != 0;
        if (needed && !serves)
            override_explicitly(scene, node, member, signature);
        member->has_body |= serves || needed;
    }
}

static uint32_t pick_interface_flags(struct scene *scene, bool is_static_method)
{
    bool has_default = pick(scene->generator, 4) != 0 && uses(scene->generator, WITH_DEFAULT_METHODS, 1);
    return (is_static_method ? PUBLIC_STATIC | METHOD_VIRTUAL : PUBLIC_NEW_SLOT) | (has_default ? 0 : METHOD_ABSTRACT);
}

static void override_in_interface(struct scene *scene, struct node *node, struct member *member)
{
    const struct declared *method = member->method;
    const struct form *signature = seen_in(scene, method->signature, member->view);
    if (find_own(node, method->name, signature) == NULL && uses(scene->generator, WITH_HIDING, 6)) {
        node_declare(scene, node, method->name, pick_interface_flags(scene, is_static(method)), signature);
    } else {
        scene->generator->used |= (uint64_t)1 << WITH_DEFAULT_METHODS;
        override_explicitly(scene, node, member, signature);
        member->has_body = true;
    }
}

/* An interface that a class adds can be served by a public method of a base. */
static bool is_needed(const struct scene *scene, const struct node *node, const struct member *member)
{
    if (member->has_body || node->flags & TYPE_ABSTRACT)
        return false;
    const struct declared *method = member->method;
    if (method->owner->kind == KIND_CLASS || is_static(method))
        return true;
    const struct declared *inherited =
        find_inherited(scene, node, method->name, seen_in(scene, method->signature, member->view));
    return inherited == NULL || (inherited->flags & ACCESS_MASK) != ACCESS_PUBLIC ||
           scene_node(scene, node->base)->flags & TYPE_ABSTRACT;
}

static void override_some(struct scene *scene, struct node *node)
{
    struct generator *generator = scene->generator;
    size_t count = node->members.count;
    bool backwards = count > 1 && uses(generator, WITH_ROW_ORDER, 2);
    for (size_t index = 0; index < count; index++) {
        struct member *member = &node->members.items[backwards ? count - 1 - index : index];
        bool needed = is_needed(scene, node, member);
        bool wanted = node->methods.count < METHOD_LIMIT && pick(generator, 4 + count / 2) >= 2 + count / 2;
        if (needed && generator->request->may_be_malformed && one_in(generator, 16))
            continue;
        if (node->kind == KIND_INTERFACE && wanted)
            override_in_interface(scene, node, member);
        else if (needed || wanted)
            override_in_class(scene, node, member, needed);
        member->has_body |= is_concrete(node);
    }
}

static const struct form *pick_result(struct scene *scene, const struct node *node)
{
    if (scene->last_marker == NULL)
        return FORM_INT;
    if (!scene->narrows || node->kind != KIND_CLASS || one_in(scene->generator, 4))
        return pick_type_argument(scene, node, GENERIC_COVARIANT);
    return one_in(scene->generator, 4) ? node->self : FORM_OBJECT;
}

/* Overloads over a variable and over a type come to coincide in the instantiation over that type. */
static const struct form *pick_signature(struct scene *scene, const struct node *node, bool is_static_method)
{
    struct generator *generator = scene->generator;
    const struct form *parameters[PARAMETER_LIMIT], *result = pick_result(scene, node);
    uint32_t count = 0, generic_count = uses(generator, WITH_GENERIC_METHODS, 2);
    if (!one_in(generator, 4) && uses(generator, WITH_OVERLOADS, 1))
        parameters[count++] = generic_count != 0 && one_in(generator, 2)
                                  ? form_method_variable(scene->module, 0)
                                  : pick_type_argument(scene, node, GENERIC_CONTRAVARIANT);
    for (uint32_t index = 0; index < scene->padding; index++)
        parameters[count++] = FORM_INT;
    return form_function(scene->module, is_static_method ? CONVENTION_DEFAULT : CONVENTION_HAS_THIS, generic_count,
                         result, (struct form_list){parameters, count});
}

static void declare_root(struct scene *scene, struct node *node)
{
    bool is_static_method = node->kind == KIND_INTERFACE && uses(scene->generator, WITH_STATIC_VIRTUALS, 2);
    const char *name = is_static_method ? "S" : one_in(scene->generator, 4) ? "N" : "M";
    const struct form *signature = pick_signature(scene, node, is_static_method);
    if (node->kind != KIND_INTERFACE)
        declare_virtual(scene, node, name, signature, false);
    else if (find_own(node, name, signature) == NULL)
        node_declare(scene, node, name, pick_interface_flags(scene, is_static_method), signature);
}

static uint32_t pick_root_count(struct scene *scene, const struct node *node)
{
    struct generator *generator = scene->generator;
    if (node->members.count == 0 || (scene->narrows && node->base == FORM_OBJECT))
        return 1 + one_in(generator, 3);
    if (node->kind == KIND_INTERFACE)
        return one_in(generator, 4);
    return node->kind == KIND_CLASS && uses(generator, WITH_CLASS_SLOTS, 2) ? 1 + one_in(generator, 3) : 0;
}

/* Reaches what the rules above would not think of, and leaves it to the loader to say whether that is allowed. */
static void change_flags(struct scene *scene, const struct node *node)
{
    static const uint32_t changes[] = {METHOD_NEW_SLOT, METHOD_FINAL, METHOD_STRICT, ACCESS_PUBLIC ^ ACCESS_FAMILY,
                                       ACCESS_PUBLIC ^ ACCESS_PRIVATE};
    struct declared *method = node->methods.items[pick(scene->generator, size_min(node->methods.count, 256))];
    uint32_t change = PICK(scene->generator, changes), access = method->flags & ACCESS_MASK;
    /* A method of an interface is final only as the body of a MethodImpl, and must then stay out of reach. */
    bool is_fixed = node->kind == KIND_INTERFACE ? (method->flags | change) & METHOD_FINAL
                                                 : method->flags & METHOD_ABSTRACT && change == METHOD_FINAL;
    if (!(method->flags & METHOD_VIRTUAL) || is_static(method) || is_fixed)
        return;
    if (change & ACCESS_MASK && access != ACCESS_PUBLIC)
        change = access ^ ACCESS_PUBLIC;
    method->flags ^= change;
    row_set_value(method->row, METHOD_DEF_FLAGS, row_value(method->row, METHOD_DEF_FLAGS) ^ change);
}

void make_node_methods(struct scene *scene, struct node *node)
{
    uint32_t roots = pick_root_count(scene, node);
    override_some(scene, node);
    while (roots-- > 0)
        declare_root(scene, node);
    if (node->methods.count != 0 && uses(scene->generator, WITH_ODD_FLAGS, 3))
        change_flags(scene, node);
    VECTOR_EACH (method, node->methods) {
        uint32_t flags = (*method)->flags;
        bool is_explicit = (flags & ACCESS_MASK) == ACCESS_PRIVATE && flags & (METHOD_FINAL | METHOD_STATIC);
        if (flags & METHOD_VIRTUAL && !is_explicit)
            VECTOR_PUSH(scene->arena, node->members, (struct member){node->self, *method, !(flags & METHOD_ABSTRACT)});
    }
}
