/* From a name to its TypeDef, across assemblies, and from a TypeDef to its type. */
#include "lib/typesystem/internal.h"

static const struct {
    const char *space, *name;
} role_names[ROLE_COUNT] = {
    [ELEMENT_VOID] = {"System", "Void"},
    [ELEMENT_BOOLEAN] = {"System", "Boolean"},
    [ELEMENT_CHAR] = {"System", "Char"},
    [ELEMENT_I1] = {"System", "SByte"},
    [ELEMENT_U1] = {"System", "Byte"},
    [ELEMENT_I2] = {"System", "Int16"},
    [ELEMENT_U2] = {"System", "UInt16"},
    [ELEMENT_I4] = {"System", "Int32"},
    [ELEMENT_U4] = {"System", "UInt32"},
    [ELEMENT_I8] = {"System", "Int64"},
    [ELEMENT_U8] = {"System", "UInt64"},
    [ELEMENT_R4] = {"System", "Single"},
    [ELEMENT_R8] = {"System", "Double"},
    [ELEMENT_STRING] = {"System", "String"},
    [ELEMENT_TYPED_REFERENCE] = {"System", "TypedReference"},
    [ELEMENT_NATIVE_INT] = {"System", "IntPtr"},
    [ELEMENT_NATIVE_UINT] = {"System", "UIntPtr"},
    [ROLE_OBJECT] = {"System", "Object"},
    [ROLE_VALUE_TYPE] = {"System", "ValueType"},
    [ROLE_ENUM] = {"System", "Enum"},
    [ROLE_ARRAY] = {"System", "Array"},
    [ROLE_DELEGATE] = {"System", "Delegate"},
    [ROLE_MULTICAST_DELEGATE] = {"System", "MulticastDelegate"},
    [ROLE_NULLABLE] = {"System", "Nullable`1"},
    [ROLE_LIST] = {"System.Collections.Generic", "IList`1"},
    [ROLE_COLLECTION] = {"System.Collections.Generic", "ICollection`1"},
    [ROLE_ENUMERABLE] = {"System.Collections.Generic", "IEnumerable`1"},
    [ROLE_READ_ONLY_LIST] = {"System.Collections.Generic", "IReadOnlyList`1"},
    [ROLE_READ_ONLY_COLLECTION] = {"System.Collections.Generic", "IReadOnlyCollection`1"},
    [ROLE_INT128] = {"System", "Int128"},
    [ROLE_UINT128] = {"System", "UInt128"},
    [ROLE_VECTOR128] = {"System.Runtime.Intrinsics", "Vector128`1"},
    [ROLE_VECTOR256] = {"System.Runtime.Intrinsics", "Vector256`1"},
    [ROLE_VECTOR512] = {"System.Runtime.Intrinsics", "Vector512`1"},
};

static const struct load_failure missing_core_type = {.rule = LOAD_MISSING_CORE_TYPE, .blame = BLAME_SKEW};

/* A TypeDef, or why there is none. */
struct location {
    const struct assembly *assembly;
    struct token token;
    const struct load_failure *failure;
};

void roles_find(const struct lookup *core, struct token roles[ROLE_COUNT])
{
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (role_names[role].name != NULL)
            roles[role] =
                lookup_type(core, TOKEN_NIL, bytes_of(role_names[role].space), bytes_of(role_names[role].name));
}

static enum role role_at(struct location location)
{
    const struct token *roles = location.assembly == NULL ? NULL : assembly_record(location.assembly)->roles;
    for (enum role role = ROLE_COUNT - 1; roles != NULL && role != ROLE_ORDINARY; role--)
        if (token_equal(roles[role], location.token))
            return role;
    return ROLE_ORDINARY;
}

/* The assembly that an AssemblyRef names, or NULL. */
static const struct assembly *referenced_assembly(struct loader_thread *thread, const struct assembly *assembly,
                                                  struct token reference)
{
    static const struct assembly missing;
    const struct assembly *found = memo_recall(thread, row_memo(assembly, reference));
    if (found == NULL) {
        const struct loader_options *options = &thread->loader->options;
        struct bytes name = image_string(assembly_image(assembly), reference, ASSEMBLY_REF_NAME);
        const struct lookup *lookup = NULL;
        if (assembly_names_equal(name, image_name(assembly_image(assembly))))
            lookup = assembly->lookup;
        else if (options->resolve != NULL && name.data != NULL)
            lookup = options->resolve(options->context, name);
        found = memo_publish(thread, row_memo(assembly, reference),
                             lookup == NULL ? &missing : loader_assembly(thread, lookup));
    }
    return found == &missing ? NULL : found;
}

/* A search on behalf of one TypeRef, which takes the blame. */
struct search {
    struct loader_thread *thread;
    const struct assembly *assembly;
    struct token reference;
    const struct assembly *other; /* the last other assembly that it has been to */
};

static struct location search_failed(const struct search *search, enum load_rule rule)
{
    return (struct location){
        .failure = rule == LOAD_MISSING_ASSEMBLY
                       ? failure_of_absence(search->thread, rule, search->assembly, search->reference)
                       : failure_at(search->thread, rule, search->assembly, search->reference, search->other)};
}

static struct token find_name(const struct search *search, struct token reference, struct location scope)
{
    const struct image *image = assembly_image(search->assembly);
    struct bytes space = image_string(image, reference, TYPE_REF_NAMESPACE);
    struct bytes name = image_string(image, reference, TYPE_REF_NAME);
    spend_on_scan(search->thread, space.size + name.size);
    return lookup_type(scope.assembly->lookup, scope.token, space, name);
}

/* II.22.38 and II.22.14. Brent's method finds a loop of forwarders. CoreCLR has no assemblies of several modules. */
static struct location locate_outermost(struct search *search, struct token reference)
{
    const struct assembly *assembly = search->assembly, *landmark = NULL;
    struct token scope = image_ref(assembly_image(assembly), reference, TYPE_REF_SCOPE);
    for (size_t hops = 1;; hops++) {
        if (!token_is_nil(scope) && !image_has(assembly_image(assembly), scope))
            return search_failed(search, LOAD_BAD_TOKEN);
        if (!token_is_nil(scope) && token_table(scope) != TABLE_MODULE)
            assembly =
                token_table(scope) == TABLE_ASSEMBLY_REF ? referenced_assembly(search->thread, assembly, scope) : NULL;
        if (assembly == NULL)
            return search_failed(search, LOAD_MISSING_ASSEMBLY);
        if (assembly != search->assembly)
            search->other = assembly;
        if (assembly == landmark)
            return search_failed(search, LOAD_FORWARDER_LOOP);
        if ((hops & (hops - 1)) == 0)
            landmark = assembly;

        struct token found = find_name(search, reference, (struct location){.assembly = assembly});
        if (token_table(found) == TABLE_TYPE_DEF)
            return (struct location){.assembly = assembly, .token = found};
        if (token_is_nil(found))
            return search_failed(search, LOAD_MISSING_TYPE);
        scope = image_ref(assembly_image(assembly), found, EXPORTED_TYPE_IMPLEMENTATION);
    }
}

static struct location locate_reference(struct search *search)
{
    const struct image *image = assembly_image(search->assembly);
    struct token chain[NESTING_LIMIT] = {search->reference};
    size_t count = 1;
    for (;;) {
        struct token scope = image_ref(image, chain[count - 1], TYPE_REF_SCOPE);
        if (token_table(scope) != TABLE_TYPE_REF || !image_has(image, scope))
            break;
        if (token_equal(scope, chain[count / 2]))
            return search_failed(search, LOAD_NESTING_LOOP);
        if (count == NESTING_LIMIT)
            return search_failed(search, LOAD_TOO_DEEP);
        chain[count++] = scope;
    }
    struct location location = locate_outermost(search, chain[--count]);
    while (location.assembly != NULL && count != 0) {
        location.token = find_name(search, chain[--count], location);
        if (token_table(location.token) != TABLE_TYPE_DEF)
            return search_failed(search, LOAD_MISSING_TYPE);
    }
    return location;
}

static struct location locate(struct loader_thread *thread, const struct assembly *assembly, struct token token,
                              struct token where)
{
    enum table table = token_table(token);
    if ((table != TABLE_TYPE_DEF && table != TABLE_TYPE_REF) || !image_has(assembly_image(assembly), token))
        return (struct location){.failure = failure_at(thread, LOAD_BAD_TOKEN, assembly, where, NULL)};
    if (table == TABLE_TYPE_DEF)
        return (struct location){.assembly = assembly, .token = token};
    const struct location *known = memo_recall(thread, row_memo(assembly, token));
    if (known == NULL) {
        struct location found = locate_reference(&(struct search){thread, assembly, token, NULL});
        known = memo_publish(thread, row_memo(assembly, token), arena_copy(thread_arena(thread), &found, sizeof found));
    }
    return *known;
}

static struct identity row_identity(struct loader_thread *thread, const struct assembly *assembly, struct token row)
{
    return (struct identity){thread->loader, hash_mix(assembly_record(assembly)->identity.hash, row.value)};
}

struct type_list variables_create(struct loader_thread *thread, const struct assembly *assembly, struct token owner,
                                  struct type_list outer)
{
    struct span rows = lookup_children(assembly->lookup, TABLE_GENERIC_PARAM, owner);
    if (rows.count == 0)
        return (struct type_list){0};
    struct arena *arena = thread_arena(thread);
    const struct type **items = ARENA_ARRAY(arena, const struct type *, rows.count);
    struct type_list variables = {items, rows.count};
    bool of_type = token_table(owner) == TABLE_TYPE_DEF;
    struct generic_context *scope = ARENA_NEW(arena, struct generic_context);
    *scope = of_type ? (struct generic_context){.type = variables} : (struct generic_context){outer, variables};
    for (uint32_t index = 0; index < rows.count; index++) {
        struct token row = span_at(rows, index);
        struct type_record *record = ARENA_NEW(arena, struct type_record);
        record->type = (struct type){.kind = of_type ? KIND_TYPE_VARIABLE : KIND_METHOD_VARIABLE,
                                     .element = of_type ? ELEMENT_TYPE_VARIABLE : ELEMENT_METHOD_VARIABLE,
                                     .assembly = assembly,
                                     .token = row,
                                     .flags = image_cell(assembly_image(assembly), row, GENERIC_PARAM_FLAGS),
                                     .number = index,
                                     .open = true};
        record->identity = row_identity(thread, assembly, row);
        record->scope = scope;
        items[index] = &record->type;
    }
    spend(thread, rows.count);
    return variables;
}

struct token compiler_attribute(struct loader_thread *thread, const struct assembly *assembly, struct token row,
                                const char *name)
{
    uint32_t count = lookup_children(assembly->lookup, TABLE_CUSTOM_ATTRIBUTE, row).count;
    spend(thread, count);
    return count == 0 ? TOKEN_NIL : lookup_attribute(assembly->lookup, row, "System.Runtime.CompilerServices", name);
}

/* II.14.3: the primitive of an enum's first instance field, read without resolving anything. */
static enum element underlying_element(struct loader_thread *thread, const struct type *type)
{
    const struct image *image = assembly_image(type->assembly);
    struct span fields = lookup_members(type->assembly->lookup, type->token, TYPE_DEF_FIELD_LIST);
    for (uint32_t index = 0; index < fields.count; index++) {
        struct token field = span_at(fields, index);
        if (image_cell(image, field, FIELD_FLAGS) & FIELD_STATIC)
            continue;
        /* Room for a primitive and any sane number of modifiers. */
        struct bytes blob = image_blob(image, field, FIELD_SIGNATURE);
        const struct signature_node *root = signature_parse(
            thread_arena(thread), bytes_slice(blob, 0, size_min(blob.size, 64)), BLOB_FIELD_SIGNATURE, NULL);
        if (root != NULL && root->convention == CONVENTION_FIELD &&
            element_size(signature_unmodified(root->child)->element) != 0)
            return signature_unmodified(root->child)->element;
        break;
    }
    return ELEMENT_VALUE_TYPE;
}

/* II.13: the name of the base decides whether a type is a value type, so no other type is needed. */
static void classify(struct loader_thread *thread, struct type_record *record)
{
    struct type *type = &record->type;
    type->kind = type->flags & TYPE_INTERFACE ? KIND_INTERFACE : KIND_CLASS;
    type->element = ELEMENT_CLASS;
    struct token extends = image_ref(assembly_image(type->assembly), type->token, TYPE_DEF_EXTENDS);
    if (type->kind == KIND_CLASS && !token_is_nil(extends) && token_table(extends) != TABLE_TYPE_SPEC) {
        struct location base = locate(thread, type->assembly, extends, type->token);
        enum role base_role = role_at(base);
        record->unknown_base = base.failure;
        if (base_role == ROLE_ENUM) {
            type->kind = KIND_ENUM;
            type->element = underlying_element(thread, type);
        } else if (base_role == ROLE_VALUE_TYPE && record->role != ROLE_ENUM) {
            type->kind = KIND_STRUCT;
            type->element = ELEMENT_VALUE_TYPE;
        }
    }

    enum element element = (enum element)record->role;
    bool built_in = record->role != ROLE_ORDINARY && record->role <= ROLE_OBJECT && type->arguments.count == 0;
    if (built_in && type->kind == (element == ELEMENT_STRING || element == ELEMENT_OBJECT ? KIND_CLASS : KIND_STRUCT)) {
        type->element = element;
        if (element == ELEMENT_VOID || element_size(element) != 0)
            type->kind = KIND_PRIMITIVE;
    }
    record->byref_like =
        type->kind == KIND_STRUCT &&
        (type->element == ELEMENT_TYPED_REFERENCE ||
         !token_is_nil(compiler_attribute(thread, type->assembly, type->token, "IsByRefLikeAttribute")));
}

static const struct type *type_at(struct loader_thread *thread, struct location location)
{
    if (location.failure != NULL)
        return type_broken(thread, location.failure);
    const struct assembly *assembly = location.assembly;
    const struct type *known = memo_recall(thread, row_memo(assembly, location.token));
    if (known != NULL)
        return known;

    struct type_record *record = ARENA_NEW(thread_arena(thread), struct type_record);
    struct type_list variables = variables_create(thread, assembly, location.token, (struct type_list){0});
    record->type = (struct type){.assembly = assembly,
                                 .token = location.token,
                                 .flags = image_cell(assembly_image(assembly), location.token, TYPE_DEF_FLAGS),
                                 .definition = &record->type,
                                 .arguments = variables,
                                 .open = variables.count != 0};
    record->identity = row_identity(thread, assembly, location.token);
    record->depth = variables.count != 0;
    record->size = variables.count;
    record->role = role_at(location);
    TYPE_EACH (variable, variables)
        record->variant |= (variable->flags & GENERIC_VARIANCE_MASK) != 0;
    classify(thread, record);
    return memo_publish(thread, row_memo(assembly, location.token), record);
}

const struct type *type_from_name(struct loader_thread *thread, const struct assembly *assembly, struct token token,
                                  struct token where)
{
    return type_at(thread, locate(thread, assembly, token, where));
}

static const struct type *core_type_at(struct loader_thread *thread, struct token token)
{
    if (token_table(token) != TABLE_TYPE_DEF)
        return type_broken(thread, &missing_core_type);
    return type_at(thread, (struct location){.assembly = thread->loader->core, .token = token});
}

const struct type *type_of_role(struct loader_thread *thread, enum role role)
{
    const struct assembly *core = thread->loader->core;
    return core_type_at(thread, core == NULL ? TOKEN_NIL : assembly_record(core)->roles[role]);
}

const struct type *type_builtin(struct loader_thread *thread, enum element element)
{
    assert(element <= ELEMENT_OBJECT && role_names[element].name != NULL);
    const struct type *type = type_of_role(thread, (enum role)element);
    return type->element == element && type->kind != KIND_ENUM ? type : type_broken(thread, &missing_core_type);
}

const struct type *type_core(struct loader_thread *thread, const char *space, const char *name)
{
    const struct lookup *core = thread->loader->options.core;
    return core_type_at(thread,
                        core == NULL ? TOKEN_NIL : lookup_type(core, TOKEN_NIL, bytes_of(space), bytes_of(name)));
}
