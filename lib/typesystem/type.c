/* Interning, and making types out of types. Nothing here reads metadata, but for names. */
#include "lib/typesystem/internal.h"

enum { NAME_LIMIT = 1000 };

const struct type_record out_of_work_type = {.type = {.kind = KIND_BROKEN, .failure = &out_of_work}};

static const struct load_failure too_deep = {.rule = LOAD_TOO_DEEP, .blame = BLAME_BUDGET};

static bool failures_equal(const struct load_failure *left, const struct load_failure *right)
{
    return left->rule == right->rule && left->blame == right->blame && left->assembly == right->assembly &&
           token_equal(left->token, right->token);
}

static bool type_matches(const void *value, const void *key)
{
    const struct type *type = value, *shape = key;
    return type->kind == shape->kind && type->element == shape->element && type->assembly == shape->assembly &&
           token_equal(type->token, shape->token) && type->flags == shape->flags && type->number == shape->number &&
           type_lists_equal(type->arguments, shape->arguments) &&
           (type->kind != KIND_BROKEN || failures_equal(type->failure, shape->failure));
}

static uint64_t hash_head(const struct type *shape)
{
    uint64_t hash = hash_mix((uint64_t)shape->kind << 40 | (uint64_t)shape->element << 32 | shape->number,
                             (uint64_t)shape->token.value << 32 | shape->flags);
    if (shape->kind == KIND_BROKEN)
        hash = hash_mix(hash, (uint64_t)shape->failure->token.value << 32 | shape->failure->rule);
    return shape->assembly == NULL ? hash : hash_mix(hash, assembly_record(shape->assembly)->identity.hash);
}

static struct type_record *type_create(struct loader_thread *thread, const struct type *shape, uint64_t hash)
{
    struct arena *arena = thread_arena(thread);
    struct type_record *record = ARENA_NEW(arena, struct type_record);
    struct type *type = &record->type;
    *type = *shape;
    record->identity = (struct identity){thread->loader, hash};
    type->arguments.items = arena_copy(arena, shape->arguments.items, shape->arguments.count * sizeof(struct type *));
    type->open = type_is_variable(type);
    if (type->kind != KIND_BROKEN)
        type->failure = NULL;
    TYPE_EACH (argument, type->arguments) {
        type->open |= argument->open;
        if (type->failure == NULL)
            type->failure = argument->failure;
    }
    if (type->definition != NULL) {
        record->role = type_role(type->definition);
        record->byref_like = type_record(type->definition)->byref_like;
        record->variant = type_record(type->definition)->variant;
    }
    return record;
}

const struct type *type_intern(struct loader_thread *thread, const struct type *shape)
{
    struct loader *loader = thread->loader;
    uint64_t hash = hash_head(shape);
    size_t depth = 0, size = 0;
    bool all_shared = loader->options.shared != NULL;
    for (uint32_t index = 0; index < shape->arguments.count; index++) {
        const struct type_record *record = type_record(shape->arguments.items[index]);
        hash = hash_mix(hash, record->identity.hash);
        depth = size_max(depth, record->depth + 1);
        size += record->size + 1;
        all_shared &= record->identity.home != loader;
    }
    spend_on_scan(thread, shape->arguments.count);
    if (depth > TYPE_DEPTH_LIMIT || size > TYPE_SIZE_LIMIT)
        return type_broken(thread, &too_deep);

    const struct type *known = loader_find(thread, &loader->types, all_shared ? &loader->options.shared->types : NULL,
                                           hash, type_matches, shape);
    if (known != NULL)
        return known;
    struct type_record *record = type_create(thread, shape, hash);
    record->depth = (uint32_t)depth;
    record->size = (uint32_t)size;
    spend(thread, 4);
    return sync_table_add(thread->sync, &loader->types, hash, type_matches, shape, record);
}

const struct type *type_broken(struct loader_thread *thread, const struct load_failure *failure)
{
    if (failure == &out_of_work)
        return &out_of_work_type.type;
    return type_intern(thread, &(struct type){.kind = KIND_BROKEN, .failure = failure});
}

const struct type *type_compose(struct loader_thread *thread, enum type_kind kind, const struct type *element,
                                uint32_t rank)
{
    static const enum element elements[] = {[KIND_VECTOR] = ELEMENT_VECTOR,
                                            [KIND_ARRAY] = ELEMENT_ARRAY,
                                            [KIND_POINTER] = ELEMENT_POINTER,
                                            [KIND_BYREF] = ELEMENT_BYREF};
    assert(kind >= KIND_VECTOR && kind <= KIND_BYREF);
    return type_intern(
        thread, &(struct type){.kind = kind, .element = elements[kind], .number = rank, .arguments = {&element, 1}});
}

/* A type like `type` but for its arguments. */
static const struct type *type_rebuild(struct loader_thread *thread, const struct type *type,
                                       struct type_list arguments)
{
    if (type->definition != NULL && type_lists_equal(type->definition->arguments, arguments))
        return type->definition;
    struct type shape = *type;
    shape.arguments = arguments;
    return type_intern(thread, &shape);
}

const struct type *type_instantiate(struct loader_thread *thread, const struct type *definition,
                                    struct type_list arguments)
{
    assert(definition->definition == definition && arguments.count == definition->arguments.count);
    return type_rebuild(thread, definition, arguments);
}

const struct type **type_buffer(struct loader_thread *thread, const struct type *local[LOCAL_TYPES], uint32_t count)
{
    return count <= LOCAL_TYPES ? local : ARENA_ARRAY(thread_arena(thread), const struct type *, count);
}

static const struct type *substitute_arguments(struct loader_thread *thread, const struct type *type,
                                               struct generic_context context)
{
    if (!spend(thread, type->arguments.count))
        return &out_of_work_type.type;
    const struct type *local[LOCAL_TYPES];
    const struct type **items = type_buffer(thread, local, type->arguments.count);
    for (uint32_t index = 0; index < type->arguments.count; index++)
        items[index] = type_substitute(thread, type->arguments.items[index], context);
    struct type_list arguments = {items, type->arguments.count};
    return type_lists_equal(arguments, type->arguments) ? type : type_rebuild(thread, type, arguments);
}

const struct type *type_substitute(struct loader_thread *thread, const struct type *type,
                                   struct generic_context context)
{
    if (!type->open)
        return type;
    if (!type_is_variable(type))
        return substitute_arguments(thread, type, context);
    struct type_list list = type->kind == KIND_TYPE_VARIABLE ? context.type : context.method;
    return type->number < list.count ? list.items[type->number] : type;
}

bool type_is_byref_like(const struct type *type)
{
    return type_record(type)->byref_like;
}

bool type_is_nullable(const struct type *type)
{
    return type_role(type) == ROLE_NULLABLE && type->arguments.count == 1;
}

uint64_t type_hash(const struct type *type)
{
    return type_record(type)->identity.hash;
}

const struct assembly *type_origin(const struct type *type)
{
    while (type->kind >= KIND_VECTOR && type->kind <= KIND_BYREF)
        type = type_element(type);
    return type_role(type) != ROLE_ORDINARY && type_role(type) <= ROLE_OBJECT ? NULL : type->assembly;
}

static void write_text(struct buffer *out, struct bytes text)
{
    if (out->size < NAME_LIMIT && text.size != 0)
        buffer_append(out, bytes_slice(text, 0, size_min(text.size, NAME_LIMIT - out->size)));
}

static void write_definition(struct buffer *out, const struct lookup *lookup, struct token token, unsigned depth)
{
    struct token enclosing = lookup_enclosing(lookup, token);
    if (image_has(&lookup->image, enclosing) && depth < NESTING_LIMIT) {
        write_definition(out, lookup, enclosing, depth + 1);
        write_text(out, BYTES("/"));
    }
    struct bytes space = image_string(&lookup->image, token, TYPE_DEF_NAMESPACE);
    write_text(out, space);
    write_text(out, space.size == 0 ? BYTES("") : BYTES("."));
    write_text(out, image_string(&lookup->image, token, TYPE_DEF_NAME));
}

static void write_type(struct buffer *out, const struct type *type);

static void write_arguments(struct buffer *out, const struct type *type, uint32_t first, const char *brackets)
{
    write_text(out, (struct bytes){(const uint8_t *)brackets, 1});
    for (uint32_t index = first; index < type->arguments.count && out->size < NAME_LIMIT; index++) {
        write_text(out, index == first ? BYTES("") : BYTES(","));
        write_type(out, type->arguments.items[index]);
    }
    write_text(out, bytes_of(brackets + 1));
}

static void write_type(struct buffer *out, const struct type *type)
{
    if (type->definition != NULL) {
        write_definition(out, type->assembly->lookup, type->token, 0);
        if (type->arguments.count != 0)
            write_arguments(out, type, 0, "<>");
    } else if (type_is_variable(type)) {
        buffer_format(out, "%s%u", type->kind == KIND_TYPE_VARIABLE ? "!" : "!!", type->number);
    } else if (type->kind == KIND_BROKEN) {
        buffer_format(out, "(%s)", load_rules[type->failure->rule].name);
    } else {
        write_type(out, type_element(type));
        if (type->kind == KIND_FUNCTION)
            write_arguments(out, type, 1, "()");
        else if (type->kind == KIND_ARRAY)
            buffer_format(out, "[rank %u]", type->number);
        else if (type->kind != KIND_MODIFIED)
            buffer_text(out, type->kind == KIND_VECTOR ? "[]" : type->kind == KIND_POINTER ? "*" : "&");
    }
}

const char *type_name(struct arena *arena, const struct type *type)
{
    struct buffer out = {.arena = arena};
    write_type(&out, type);
    return buffer_string(&out);
}

bool type_arguments_share_code(struct type_list arguments)
{
    for (uint32_t index = 0; index < arguments.count; index++)
        if (type_is_reference(arguments.items[index]) ||
            type_arguments_share_code(type_context(arguments.items[index]).type))
            return true;
    return false;
}

bool type_needs_lookup(struct loader_thread *thread, const struct type *written, struct generic_context context)
{
    if (type_is_variable(written)) {
        const struct type *argument = type_substitute(thread, written, context);
        return type_arguments_share_code((struct type_list){&argument, 1});
    }
    for (uint32_t index = 0; written->open && index < written->arguments.count; index++)
        if (type_needs_lookup(thread, written->arguments.items[index], context))
            return true;
    return false;
}
