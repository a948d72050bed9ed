/* The methods and fields of a type. */
#include "lib/typesystem/internal.h"

/* A method_list that owns its records. */
struct declared_methods {
    struct method_list list;
    struct method_record records[];
};

struct method_list type_methods(struct loader_thread *thread, const struct type *type)
{
    if (type->definition == NULL)
        return (struct method_list){0};
    type = type->definition;
    const struct declared_methods *known = memo_recall(thread, type_memo(type, FACT_METHODS));
    if (known != NULL)
        return known->list;

    const struct image *image = assembly_image(type->assembly);
    struct span rows = lookup_members(type->assembly->lookup, type->token, TYPE_DEF_METHOD_LIST);
    if (!spend(thread, rows.count))
        return (struct method_list){0};
    struct declared_methods *methods =
        arena_allocate(thread_arena(thread), sizeof *methods + rows.count * sizeof(struct method_record));
    const struct method **items = ARENA_ARRAY(thread_arena(thread), const struct method *, rows.count);
    for (uint32_t index = 0; index < rows.count; index++) {
        struct token row = span_at(rows, index);
        struct method_record *record = &methods->records[index];
        record->method = (struct method){.owner = type,
                                         .token = row,
                                         .flags = image_cell(image, row, METHOD_DEF_FLAGS),
                                         .name = image_string(image, row, METHOD_DEF_NAME),
                                         .definition = &record->method,
                                         .arguments = variables_create(thread, type->assembly, row, type->arguments)};
        record->identity = (struct identity){thread->loader, hash_mix(type_record(type)->identity.hash, index)};
        if (method_is_table_gap(&record->method))
            record->method.flags &= ~(uint32_t)(METHOD_VIRTUAL | METHOD_ABSTRACT);
        record->position = index;
        record->name_hash = hash_name(record->method.name);
        items[index] = &record->method;
        /* Rows can share one long name, and Ptr rows one long list of variables. */
        if (!spend_on_scan(thread, record->method.name.size))
            return (struct method_list){0};
    }
    methods->list = (struct method_list){items, rows.count};
    known = memo_publish(thread, type_memo(type, FACT_METHODS), methods);
    return known->list;
}

const struct method *method_of_row(struct loader_thread *thread, const struct assembly *assembly, struct token row)
{
    struct token owner = lookup_owner(assembly->lookup, row);
    if (token_is_nil(owner))
        return NULL;
    struct method_list methods = type_methods(thread, type_from_name(thread, assembly, owner, row));
    if (methods.count == 0)
        return NULL;
    uint32_t guess = row.value - methods.items[0]->token.value;
    if (assembly->lookup->image.tables[TABLE_METHOD_PTR].count == 0)
        return methods.items[guess];
    for (uint32_t index = 0; index < methods.count; index++) {
        if (token_equal(methods.items[index]->token, row)) {
            spend_on_scan(thread, index);
            return methods.items[index];
        }
    }
    return NULL;
}

static bool method_matches(const void *value, const void *key)
{
    const struct method_record *left = value, *right = key;
    return left->method.owner == right->method.owner && left->position == right->position &&
           type_lists_equal(left->method.arguments, right->method.arguments);
}

/* A method of an array has no definition yet, and brings its signature. */
static const struct method *method_intern(struct loader_thread *thread, struct method_record *shape,
                                          const struct type *signature)
{
    struct loader *loader = thread->loader;
    uint64_t hash = hash_mix(type_record(shape->method.owner)->identity.hash, shape->position);
    TYPE_EACH (argument, shape->method.arguments)
        hash = hash_mix(hash, type_record(argument)->identity.hash);
    spend_on_scan(thread, shape->method.arguments.count);
    const struct loader *shared = loader->options.shared;
    bool maybe_shared = shared != NULL && type_record(shape->method.owner)->identity.home == shared;
    const struct method *known =
        loader_find(thread, &loader->methods, maybe_shared ? &shared->methods : NULL, hash, method_matches, shape);
    if (known != NULL)
        return known;

    struct method_record *record = arena_copy(thread_arena(thread), shape, sizeof *shape);
    struct type_list *arguments = &record->method.arguments;
    arguments->items = arena_copy(thread_arena(thread), arguments->items, arguments->count * sizeof(struct type *));
    record->identity = (struct identity){loader, hash};
    if (record->method.definition == NULL)
        record->method.definition = &record->method;
    atomic_init(&record->signature.word.value, (uintptr_t)signature);
    spend(thread, 4);
    return sync_table_add(thread->sync, &loader->methods, hash, method_matches, shape, record);
}

static const struct method *method_variant(struct loader_thread *thread, const struct method *definition,
                                           const struct type *owner, struct type_list arguments)
{
    if (owner == definition->owner && type_lists_equal(arguments, definition->arguments))
        return definition;
    struct method_record shape = {.method = *definition,
                                  .position = method_record(definition)->position,
                                  .name_hash = method_record(definition)->name_hash};
    shape.method.owner = owner;
    shape.method.arguments = arguments;
    return method_intern(thread, &shape, NULL);
}

const struct method *method_on(struct loader_thread *thread, const struct method *method, const struct type *owner)
{
    assert(owner->definition == method->owner->definition);
    return method_variant(thread, method->definition, owner, method->definition->arguments);
}

const struct method *method_instantiate(struct loader_thread *thread, const struct method *method,
                                        struct type_list arguments)
{
    assert(arguments.count == method->arguments.count);
    return arguments.count == 0 ? method : method_variant(thread, method->definition, method->owner, arguments);
}

/* II.14.2. A vector of vectors has a constructor for each level that it can fill. */
static bool is_array_constructor(const struct type *array, uint32_t parameter_count)
{
    if (array->kind == KIND_ARRAY)
        return parameter_count == array->number || parameter_count == 2 * array->number;
    uint32_t levels = 0;
    for (; array->kind == KIND_VECTOR; array = type_element(array))
        levels++;
    return parameter_count >= 1 && parameter_count <= levels;
}

const struct method *method_of_array(struct loader_thread *thread, const struct type *array, struct bytes name,
                                     uint32_t parameter_count)
{
    enum { CONSTRUCTOR, GET, SET, ADDRESS, NONE };
    static const char *const names[] = {".ctor", "Get", "Set", "Address"};
    uint32_t which = CONSTRUCTOR, rank = array->kind == KIND_VECTOR ? 1 : array->number;
    while (which != NONE && !bytes_are(name, names[which]))
        which++;
    if (which == NONE || rank > RANK_LIMIT ||
        !(which == CONSTRUCTOR ? is_array_constructor(array, parameter_count)
                               : parameter_count == rank + (which == SET)))
        return NULL;

    const struct type *types[1 + TYPE_DEPTH_LIMIT + 2 * RANK_LIMIT];
    for (uint32_t index = 1; index <= parameter_count; index++)
        types[index] = type_builtin(thread, ELEMENT_I4);
    types[0] = which == GET       ? type_element(array)
               : which == ADDRESS ? type_compose(thread, KIND_BYREF, type_element(array), 0)
                                  : type_builtin(thread, ELEMENT_VOID);
    if (which == SET)
        types[parameter_count] = type_element(array);
    struct type signature = {.kind = KIND_FUNCTION,
                             .element = ELEMENT_FUNCTION_POINTER,
                             .flags = CONVENTION_HAS_THIS,
                             .arguments = {types, parameter_count + 1}};
    uint32_t flags = ACCESS_PUBLIC | (which == CONSTRUCTOR ? METHOD_SPECIAL_NAME | METHOD_RUNTIME_SPECIAL_NAME : 0);
    struct method_record shape = {.method = {.owner = array, .flags = flags, .name = bytes_of(names[which])},
                                  .position = parameter_count * NONE + which};
    return method_intern(thread, &shape, type_intern(thread, &signature));
}

static const struct type *read_signature(struct loader_thread *thread, const struct method *method, bool pattern)
{
    const struct assembly *assembly = method->owner->assembly;
    const struct load_failure *failure = NULL;
    const struct signature_node *root = row_signature(thread, assembly, method->token, METHOD_DEF_SIGNATURE, &failure);
    if (root != NULL && (root->convention & CONVENTION_MASK) > CONVENTION_VARARG)
        failure = failure_at(thread, LOAD_BAD_SIGNATURE, assembly, method->token, NULL);
    if (failure != NULL)
        return type_broken(thread, failure);
    return pattern ? pattern_from_signature(thread, assembly, method->token, root, method->owner->arguments)
                   : type_from_signature(thread, assembly, method->token, root, method_context(method));
}

static const struct type *signature_or_pattern(struct loader_thread *thread, const struct method *method, bool pattern)
{
    const struct method_record *record = method_record(method);
    struct memo memo = {{record->identity.home, record->identity.hash + pattern},
                        pattern ? &record->pattern : &record->signature};
    const struct type *type = memo_recall(thread, memo);
    if (type != NULL)
        return type;
    if (method == method->definition)
        type = read_signature(thread, method, pattern);
    else
        type = type_substitute(thread, signature_or_pattern(thread, method->definition, pattern),
                               pattern ? type_context(method->owner) : method_context(method));
    return memo_remember(thread, memo, type, &out_of_work_type);
}

const struct type *method_signature(struct loader_thread *thread, const struct method *method)
{
    return signature_or_pattern(thread, method, false);
}

const struct type *method_pattern(struct loader_thread *thread, const struct method *method)
{
    return signature_or_pattern(thread, method, true);
}

void type_prepare(struct loader_thread *thread, const struct type *type)
{
    struct method_list methods = type_methods(thread, type);
    for (uint32_t index = 0; index < methods.count; index++) {
        method_signature(thread, methods.items[index]);
        method_pattern(thread, methods.items[index]);
    }
}

static struct declared_field read_field(struct loader_thread *thread, const struct type *owner, struct token row)
{
    const struct image *image = assembly_image(owner->assembly);
    struct bytes name = image_string(image, row, FIELD_NAME);
    struct declared_field field = {
        .token = row, .flags = image_cell(image, row, FIELD_FLAGS), .name_hash = hash_name(name)};
    spend_on_scan(thread, name.size);
    const struct load_failure *failure = NULL;
    const struct signature_node *root = row_signature(thread, owner->assembly, row, FIELD_SIGNATURE, &failure);
    if (root != NULL && root->convention != CONVENTION_FIELD)
        failure = failure_at(thread, LOAD_BAD_SIGNATURE, owner->assembly, row, NULL);
    if (root == NULL || failure != NULL) {
        field.type = type_broken(thread, failure);
        return field;
    }
    const struct signature_node *node = signature_unmodified(root->child);
    field.type = type_from_signature(thread, owner->assembly, row, node, type_context(owner));
    if (node->element != ELEMENT_GENERIC_INSTANCE)
        field.element = node->element;
    else if (node->child->element == ELEMENT_CLASS || node->child->element == ELEMENT_VALUE_TYPE)
        field.element = node->child->element;
    return field;
}

const struct declared_fields *type_fields(struct loader_thread *thread, const struct type *type)
{
    static const struct declared_fields none;
    if (type->definition == NULL)
        return &none;
    type = type->definition;
    const struct declared_fields *known = memo_recall(thread, type_memo(type, FACT_FIELDS));
    if (known != NULL)
        return known;
    struct span rows = lookup_members(type->assembly->lookup, type->token, TYPE_DEF_FIELD_LIST);
    if (!spend(thread, rows.count))
        return &none;
    struct declared_fields *fields =
        arena_allocate(thread_arena(thread), sizeof *fields + rows.count * sizeof(struct declared_field));
    while (fields->count < rows.count && !loader_exhausted(thread)) {
        fields->items[fields->count] = read_field(thread, type, span_at(rows, fields->count));
        fields->count++;
    }
    return memo_remember(thread, type_memo(type, FACT_FIELDS), fields, &none);
}
