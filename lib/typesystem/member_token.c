/* From tokens to methods and fields (II.22.25 and II.22.29). */
#include "lib/typesystem/internal.h"

/* What a MemberRef names in its parent's definition, which is the same in every context. */
struct resolution {
    const struct load_failure *failure;
    const struct method *method;
    const struct declared_field *field;
};

struct reference {
    struct loader_thread *thread;
    const struct assembly *assembly;
    struct token token;
    struct bytes name;
    const struct type *parent;
};

bool member_ref_is_field(const struct lookup *lookup, struct token member_ref)
{
    struct bytes signature = image_blob(&lookup->image, member_ref, MEMBER_REF_SIGNATURE);
    return signature.size != 0 && (signature.data[0] & CONVENTION_MASK) == CONVENTION_FIELD;
}

static const struct load_failure *fault(const struct reference *reference, enum load_rule rule,
                                        const struct assembly *other)
{
    return failure_at(reference->thread, rule, reference->assembly, reference->token, other);
}

/* The last match in `owner`. */
static struct resolution find_declared_method(const struct reference *reference, const struct type *owner,
                                              const struct type *pattern, uint32_t required_flags)
{
    struct loader_thread *thread = reference->thread;
    struct method_list methods = type_methods(thread, owner);
    uint32_t hash = hash_name(reference->name);
    struct resolution found = {0};
    spend_on_scan(thread, methods.count + reference->name.size);
    for (uint32_t index = methods.count; index-- != 0 && !loader_exhausted(thread);) {
        const struct method *method = methods.items[index];
        if (method_record(method)->name_hash != hash || (method->flags & required_flags) != required_flags ||
            !bytes_equal(method->name, reference->name))
            continue;
        spend_on_scan(thread, reference->name.size);
        if (patterns_match(thread, pattern, method_pattern(thread, method_on(thread, method, owner)), &found.failure))
            return (struct resolution){.method = method};
    }
    return found;
}

/* Constructors are not inherited, and of other methods only those with `inherited_flags`. */
static struct resolution find_upwards(const struct reference *reference, const struct type *pattern,
                                      uint32_t inherited_flags)
{
    struct loader_thread *thread = reference->thread;
    const struct type *definition = reference->parent->definition;
    const struct assembly *other = definition->assembly;
    for (const struct type *owner = definition; owner != NULL && !loader_exhausted(thread);) {
        struct resolution found =
            find_declared_method(reference, owner, pattern, owner != definition ? inherited_flags : 0);
        if (found.method != NULL || found.failure != NULL)
            return found;
        if (bytes_are(reference->name, ".ctor") || bytes_are(reference->name, ".cctor"))
            break;
        const struct hierarchy *hierarchy = type_hierarchy(thread, owner);
        if (hierarchy->failure != NULL)
            return (struct resolution){.failure = hierarchy->failure};
        owner = hierarchy->base;
        if (owner != NULL && owner->assembly != reference->assembly && owner->assembly != thread->loader->core)
            other = owner->assembly;
    }
    return (struct resolution){.failure = fault(reference, LOAD_MISSING_METHOD, other)};
}

/* CoreCLR looks at every slot of a class before the methods of its base, so a virtual method wins over a nearer one
 * that is not. A value type inherits only virtual methods. */
static struct resolution find_method(const struct reference *reference, const struct type *pattern)
{
    struct resolution found = find_upwards(reference, pattern, METHOD_VIRTUAL);
    bool goes_on =
        found.failure != NULL && found.failure->rule == LOAD_MISSING_METHOD && !type_is_value(reference->parent);
    goes_on = goes_on || (found.method != NULL && found.method->owner != reference->parent->definition &&
                          deviates(reference->thread, DEVIATION_NEAREST_METHOD_BOUND));
    return goes_on ? find_upwards(reference, pattern, 0) : found;
}

/* Fields are not inherited, and a literal has no storage to refer to. */
static struct resolution find_field(const struct reference *reference, const struct type *pattern)
{
    struct loader_thread *thread = reference->thread;
    const struct type *owner = reference->parent->definition;
    const struct declared_fields *fields = type_fields(thread, owner);
    uint32_t hash = hash_name(reference->name);
    const struct load_failure *failure = NULL;
    spend_on_scan(thread, fields->count + reference->name.size);
    for (const struct declared_field *field = fields->items; field < fields->items + fields->count; field++) {
        if (field->name_hash != hash || field->flags & FIELD_LITERAL || !spend_on_scan(thread, reference->name.size) ||
            !bytes_equal(image_string(assembly_image(owner->assembly), field->token, FIELD_NAME), reference->name))
            continue;
        const struct signature_node *root =
            row_signature(thread, owner->assembly, field->token, FIELD_SIGNATURE, &failure);
        if ((root != NULL &&
             patterns_match(thread, pattern,
                            pattern_from_signature(thread, owner->assembly, field->token, root, owner->arguments),
                            &failure)) ||
            deviates(thread, DEVIATION_FIELD_BY_NAME))
            return (struct resolution){.field = field};
    }
    return (struct resolution){.failure =
                                   failure != NULL ? failure : fault(reference, LOAD_MISSING_FIELD, owner->assembly)};
}

static struct resolution search(const struct reference *reference)
{
    struct loader_thread *thread = reference->thread;
    struct resolution found = {0};
    const struct signature_node *root =
        row_signature(thread, reference->assembly, reference->token, MEMBER_REF_SIGNATURE, &found.failure);
    if (root == NULL)
        return found;
    const struct type *pattern = pattern_from_signature(thread, reference->assembly, reference->token, root,
                                                        reference->parent->definition->arguments);
    return (member_ref_is_field(reference->assembly->lookup, reference->token) ? find_field : find_method)(reference,
                                                                                                           pattern);
}

static struct resolution resolve(const struct reference *reference)
{
    static const struct resolution unfinished = {.failure = &out_of_work};
    struct loader_thread *thread = reference->thread;
    struct memo memo = row_memo(reference->assembly, reference->token);
    const struct resolution *known = memo_recall(thread, memo);
    if (known == NULL) {
        struct resolution found = search(reference);
        known = memo_remember(thread, memo, arena_copy(thread_arena(thread), &found, sizeof found), &unfinished);
    }
    return *known;
}

/* Whether a TypeSpec is a bare variable, whose members would depend on the context. */
static bool is_bare_variable(const struct reference *reference, struct token parent)
{
    if (token_table(parent) != TABLE_TYPE_SPEC)
        return false;
    const struct load_failure *failure = NULL;
    const struct signature_node *node =
        row_signature(reference->thread, reference->assembly, parent, TYPE_SPEC_SIGNATURE, &failure);
    return node != NULL && (signature_unmodified(node)->element == ELEMENT_TYPE_VARIABLE ||
                            signature_unmodified(node)->element == ELEMENT_METHOD_VARIABLE);
}

static const struct type *read_parent(const struct reference *reference, struct token parent,
                                      struct generic_context context)
{
    struct loader_thread *thread = reference->thread;
    if (!image_has(assembly_image(reference->assembly), parent) || token_table(parent) == TABLE_METHOD_DEF)
        return type_broken(thread, fault(reference, LOAD_BAD_TOKEN, NULL));
    if (token_table(parent) == TABLE_MODULE_REF)
        return type_broken(thread,
                           failure_of_absence(thread, LOAD_MISSING_ASSEMBLY, reference->assembly, reference->token));
    return type_from_token(thread, reference->assembly, parent, context);
}

/* Fills in the name and the parent, which on success is an array or has a definition. */
static const struct load_failure *open_reference(struct reference *reference, struct generic_context context,
                                                 enum load_rule missing)
{
    const struct image *image = assembly_image(reference->assembly);
    struct token parent = image_ref(image, reference->token, MEMBER_REF_CLASS);
    reference->name = image_string(image, reference->token, MEMBER_REF_NAME);
    reference->parent = read_parent(reference, parent, context);
    if (reference->parent->failure != NULL)
        return reference->parent->failure;
    if ((reference->parent->definition == NULL && !type_is_array(reference->parent)) ||
        is_bare_variable(reference, parent))
        return fault(reference, missing, NULL);
    return NULL;
}

static struct resolution find_array_method(const struct reference *reference, struct generic_context context)
{
    struct loader_thread *thread = reference->thread;
    struct resolution found = {0};
    const struct signature_node *root =
        row_signature(thread, reference->assembly, reference->token, MEMBER_REF_SIGNATURE, &found.failure);
    if (root == NULL)
        return found;
    const struct type *signature = type_from_signature(thread, reference->assembly, reference->token, root, context);
    if (signature->failure != NULL)
        return (struct resolution){.failure = signature->failure};
    const struct method *method = method_of_array(thread, reference->parent, reference->name, root->child_count - 1);
    if (method != NULL && method_signature(thread, method) == signature)
        return (struct resolution){.method = method};
    /* It may be a method of System.Array. */
    struct reference inherited = *reference;
    inherited.parent = type_base(thread, reference->parent);
    if (method == NULL && inherited.parent != NULL && !bytes_are(reference->name, ".ctor"))
        found = resolve(&inherited);
    return found.method != NULL ? found : (struct resolution){.failure = fault(reference, LOAD_MISSING_METHOD, NULL)};
}

static struct resolution from_method_def(const struct reference *reference, struct token row)
{
    const struct method *method = method_of_row(reference->thread, reference->assembly, row);
    return (struct resolution){.method = method,
                               .failure = method == NULL ? fault(reference, LOAD_BAD_TOKEN, NULL) : NULL};
}

/* The fixed part of a vararg call site is the signature of the method that it calls. */
static struct resolution from_call_site(const struct reference *reference, struct token row)
{
    struct loader_thread *thread = reference->thread;
    struct resolution found = from_method_def(reference, row);
    const struct signature_node *root =
        row_signature(thread, reference->assembly, reference->token, MEMBER_REF_SIGNATURE, &found.failure);
    if (found.method == NULL || root == NULL)
        return (struct resolution){.failure = found.failure};
    const struct type *pattern =
        pattern_from_signature(thread, reference->assembly, reference->token, root, found.method->owner->arguments);
    if (patterns_match(thread, pattern, method_pattern(thread, found.method), &found.failure))
        return found;
    return (struct resolution){.failure =
                                   found.failure != NULL ? found.failure : fault(reference, LOAD_MISSING_METHOD, NULL)};
}

static struct resolution from_def_or_ref(struct reference *reference, struct generic_context context)
{
    const struct image *image = assembly_image(reference->assembly);
    enum table table = token_table(reference->token);
    if (table == TABLE_METHOD_DEF && image_has(image, reference->token))
        return from_method_def(reference, reference->token);
    if (table != TABLE_MEMBER_REF || !image_has(image, reference->token) ||
        member_ref_is_field(reference->assembly->lookup, reference->token))
        return (struct resolution){.failure = fault(reference, LOAD_BAD_TOKEN, NULL)};
    struct token parent = image_ref(image, reference->token, MEMBER_REF_CLASS);
    if (token_table(parent) == TABLE_METHOD_DEF && image_has(image, parent))
        return from_call_site(reference, parent);

    struct resolution found = {.failure = open_reference(reference, context, LOAD_MISSING_METHOD)};
    if (found.failure != NULL)
        return found;
    if (type_is_array(reference->parent))
        return find_array_method(reference, context);
    found = resolve(reference);
    if (found.method == NULL)
        return found;
    struct loader_thread *thread = reference->thread;
    const struct type *owner = type_ancestor(thread, reference->parent, found.method->owner);
    return owner == NULL ? (struct resolution){.failure = fault(reference, LOAD_TOO_DEEP, NULL)}
                         : (struct resolution){.method = method_on(thread, found.method, owner)};
}

static struct resolution from_method_spec(const struct reference *reference, struct generic_context context)
{
    struct loader_thread *thread = reference->thread;
    struct reference generic = *reference;
    generic.token = image_ref(assembly_image(reference->assembly), reference->token, METHOD_SPEC_METHOD);
    if (!image_has(assembly_image(reference->assembly), generic.token))
        return (struct resolution){.failure = fault(reference, LOAD_BAD_TOKEN, NULL)};
    struct resolution found = from_def_or_ref(&generic, context);
    const struct signature_node *root =
        found.method == NULL
            ? NULL
            : row_signature(thread, reference->assembly, reference->token, METHOD_SPEC_INSTANTIATION, &found.failure);
    if (root == NULL)
        return (struct resolution){.failure = found.failure};
    if (root->convention != CONVENTION_INSTANTIATION)
        return (struct resolution){.failure = fault(reference, LOAD_BAD_SIGNATURE, NULL)};
    if (root->child_count == 0 || root->child_count != found.method->arguments.count)
        return (struct resolution){.failure = fault(reference, LOAD_ARGUMENT_COUNT, NULL)};
    if (!spend(thread, root->child_count))
        return (struct resolution){.failure = &out_of_work};

    const struct type *local[LOCAL_TYPES];
    const struct type **items = type_buffer(thread, local, root->child_count);
    uint32_t count = 0;
    SIGNATURE_EACH_CHILD (node, root) {
        items[count] = type_from_signature(thread, reference->assembly, reference->token, node, context);
        if (items[count++]->failure != NULL)
            return (struct resolution){.failure = items[count - 1]->failure};
    }
    return (struct resolution){.method = method_instantiate(thread, found.method, (struct type_list){items, count})};
}

const struct method *method_from_token(struct loader_thread *thread, const struct assembly *assembly,
                                       struct token token, struct generic_context context,
                                       const struct load_failure **failure)
{
    struct reference reference = {.thread = thread, .assembly = assembly, .token = token};
    bool instantiated = token_table(token) == TABLE_METHOD_SPEC && image_has(assembly_image(assembly), token);
    struct resolution found =
        instantiated ? from_method_spec(&reference, context) : from_def_or_ref(&reference, context);
    if (loader_exhausted(thread))
        found = (struct resolution){.failure = &out_of_work};
    *failure = failure_placed(thread, found.failure, assembly, token);
    return found.method;
}

static struct resolution from_field_def(struct reference *reference)
{
    struct token owner = lookup_owner(reference->assembly->lookup, reference->token);
    reference->parent = type_from_name(reference->thread, reference->assembly, owner, reference->token);
    const struct declared_fields *fields = type_fields(reference->thread, reference->parent);
    /* Only a Ptr table puts a field anywhere else. */
    uint32_t first = fields->count == 0 ? 0 : reference->token.value - fields->items[0].token.value;
    if (first >= fields->count || !token_equal(fields->items[first].token, reference->token)) {
        first = 0;
        spend_on_scan(reference->thread, fields->count);
    }
    for (uint32_t index = first; index < fields->count; index++)
        if (token_equal(fields->items[index].token, reference->token))
            return (struct resolution){.field = &fields->items[index]};
    return (struct resolution){.failure = fault(reference, LOAD_BAD_TOKEN, NULL)};
}

static struct resolution from_field_token(struct reference *reference, struct generic_context context)
{
    const struct lookup *lookup = reference->assembly->lookup;
    if (token_table(reference->token) == TABLE_FIELD)
        return from_field_def(reference);
    if (token_table(reference->token) != TABLE_MEMBER_REF || !member_ref_is_field(lookup, reference->token))
        return (struct resolution){.failure = fault(reference, LOAD_BAD_TOKEN, NULL)};
    const struct load_failure *failure = open_reference(reference, context, LOAD_MISSING_FIELD);
    if (failure == NULL && type_is_array(reference->parent))
        failure = fault(reference, LOAD_MISSING_FIELD, NULL);
    return failure != NULL ? (struct resolution){.failure = failure} : resolve(reference);
}

const struct load_failure *field_from_token(struct loader_thread *thread, const struct assembly *assembly,
                                            struct token token, struct generic_context context, struct field *field)
{
    struct reference reference = {.thread = thread, .assembly = assembly, .token = token};
    struct resolution found = from_field_token(&reference, context);
    if (found.field != NULL)
        *field = (struct field){reference.parent, found.field->token, found.field->flags,
                                type_substitute(thread, found.field->type, type_context(reference.parent))};
    return loader_exhausted(thread) ? &out_of_work : failure_placed(thread, found.failure, assembly, token);
}
