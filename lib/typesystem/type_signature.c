/* From signatures to types. A TypeSpec is never followed from inside a signature, so none can loop. */
#include "lib/typesystem/internal.h"

struct reader {
    struct loader_thread *thread;
    const struct assembly *assembly;
    struct token where;
    struct generic_context context;
    bool pattern;
    unsigned depth;
};

static const struct type *read_type(struct reader *reader, const struct signature_node *node);

static const struct type *fault(struct reader *reader, enum load_rule rule, const struct assembly *other)
{
    return type_broken(reader->thread, failure_at(reader->thread, rule, reader->assembly, reader->where, other));
}

/* Interns `shape` with the types of `node` and its siblings as arguments. */
static const struct type *read_arguments(struct reader *reader, struct type shape, const struct signature_node *node,
                                         uint32_t count)
{
    if (!spend(reader->thread, count))
        return &out_of_work_type.type;
    const struct type *local[LOCAL_TYPES];
    const struct type **items = type_buffer(reader->thread, local, count);
    shape.arguments = (struct type_list){items, 0};
    for (; node != NULL && !(reader->pattern && node->element == ELEMENT_SENTINEL); node = node->sibling)
        items[shape.arguments.count++] = read_type(reader, node);
    if (shape.definition == NULL)
        return type_intern(reader->thread, &shape);
    if (shape.arguments.count != shape.definition->arguments.count)
        return fault(reader, LOAD_ARGUMENT_COUNT, shape.assembly);
    return type_instantiate(reader->thread, shape.definition, shape.arguments);
}

/* `head` is a class or a value type, and `count` arguments follow it. */
static const struct type *read_named(struct reader *reader, const struct signature_node *head, uint32_t count)
{
    if (head->element != ELEMENT_CLASS && head->element != ELEMENT_VALUE_TYPE)
        return fault(reader, LOAD_BAD_SIGNATURE, NULL);
    if (token_table(head->token) == TABLE_TYPE_SPEC)
        return fault(reader, LOAD_TYPE_SPEC_IN_SIGNATURE, NULL);
    const struct type *named = type_from_name(reader->thread, reader->assembly, head->token, reader->where);
    if (named->failure == NULL && named->arguments.count != count)
        return fault(reader, LOAD_ARGUMENT_COUNT, named->assembly);
    const struct type *type = count == 0 ? named : read_arguments(reader, *named, head->sibling, count);
    if (named->failure != NULL)
        return type;

    bool agrees = type_is_value(named) == (head->element == ELEMENT_VALUE_TYPE);
    if (reader->pattern) {
        /* The runtime compares spellings: `class System.String` is not `string`. */
        if (agrees && (named->kind == KIND_ENUM || named->element == head->element))
            return type;
        return type_intern(reader->thread,
                           &(struct type){.kind = KIND_MODIFIED, .element = head->element, .arguments = {&type, 1}});
    }
    if (agrees)
        return type;
    const struct load_failure *unknown_base = type_record(named)->unknown_base;
    return unknown_base != NULL ? type_broken(reader->thread, unknown_base)
                                : fault(reader, LOAD_KIND_MISMATCH, named->assembly);
}

static const struct type *read_variable(struct reader *reader, const struct signature_node *node)
{
    bool of_method = node->element == ELEMENT_METHOD_VARIABLE;
    if (of_method && reader->pattern)
        return type_intern(
            reader->thread,
            &(struct type){.kind = KIND_METHOD_VARIABLE, .element = node->element, .number = node->number});
    struct type_list list = of_method ? reader->context.method : reader->context.type;
    return node->number < list.count ? list.items[node->number] : fault(reader, LOAD_BAD_VARIABLE, NULL);
}

static const struct type *read_modifier(struct reader *reader, const struct signature_node *node)
{
    const struct type *items[2] = {read_type(reader, node->child)};
    struct type shape = {.kind = KIND_MODIFIED, .element = node->element, .arguments = {items, 1}};
    if (token_table(node->token) == TABLE_TYPE_SPEC) {
        shape.assembly = reader->assembly;
        shape.token = node->token;
    } else {
        items[shape.arguments.count++] = type_from_name(reader->thread, reader->assembly, node->token, reader->where);
    }
    return type_intern(reader->thread, &shape);
}

static const struct type *read_array(struct reader *reader, const struct signature_node *node)
{
    const struct type *array = type_compose(reader->thread, KIND_ARRAY, read_type(reader, node->child), node->number);
    if (!reader->pattern)
        return array;
    /* Sizes and lower bounds are no part of the type, but signatures that differ in them are different. */
    return type_intern(reader->thread, &(struct type){.kind = KIND_MODIFIED,
                                                      .element = ELEMENT_ARRAY,
                                                      .number = hash_name(node->shape),
                                                      .arguments = {&array, 1}});
}

static const struct type *read_function(struct reader *reader, const struct signature_node *node)
{
    uint32_t convention = node->convention, kind = convention & CONVENTION_MASK;
    if (kind > CONVENTION_VARARG && kind != CONVENTION_UNMANAGED && kind != CONVENTION_PROPERTY)
        return fault(reader, LOAD_BAD_SIGNATURE, NULL);
    /* As a type, a function pointer does not tell the unmanaged conventions apart. */
    if (node->element != ELEMENT_ROOT && !reader->pattern && kind != CONVENTION_DEFAULT && kind != CONVENTION_VARARG)
        convention = (convention - kind) | CONVENTION_UNMANAGED;
    if (node->child->element == ELEMENT_SENTINEL)
        return fault(reader, LOAD_BAD_SIGNATURE, NULL);
    struct type shape = {
        .kind = KIND_FUNCTION, .element = ELEMENT_FUNCTION_POINTER, .flags = convention, .number = node->number};
    return read_arguments(reader, shape, node->child, node->child_count);
}

static const struct type *read_element(struct reader *reader, const struct signature_node *node)
{
    switch (node->element) {
    case ELEMENT_REQUIRED_MODIFIER:
    case ELEMENT_OPTIONAL_MODIFIER:
        return reader->pattern ? read_modifier(reader, node) : read_type(reader, node->child);
    case ELEMENT_PINNED:
    case ELEMENT_SENTINEL:
        return read_type(reader, node->child);
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE:
        return read_named(reader, node, 0);
    case ELEMENT_GENERIC_INSTANCE:
        return node->child_count == 1 ? fault(reader, LOAD_BAD_SIGNATURE, NULL)
                                      : read_named(reader, node->child, node->child_count - 1);
    case ELEMENT_TYPE_VARIABLE:
    case ELEMENT_METHOD_VARIABLE:
        return read_variable(reader, node);
    case ELEMENT_POINTER:
        return type_compose(reader->thread, KIND_POINTER, read_type(reader, node->child), 0);
    case ELEMENT_BYREF:
        return type_compose(reader->thread, KIND_BYREF, read_type(reader, node->child), 0);
    case ELEMENT_VECTOR:
        return type_compose(reader->thread, KIND_VECTOR, read_type(reader, node->child), 0);
    case ELEMENT_ARRAY:
        return read_array(reader, node);
    case ELEMENT_ROOT:
        return node->convention == CONVENTION_FIELD ? read_type(reader, node->child) : read_function(reader, node);
    case ELEMENT_FUNCTION_POINTER:
        return read_function(reader, node);
    default:
        return type_builtin(reader->thread, node->element);
    }
}

/* A signature may nest deeper than any type can, and deeper than a fiber's stack would bear here. */
static const struct type *read_type(struct reader *reader, const struct signature_node *node)
{
    if (reader->depth > TYPE_DEPTH_LIMIT)
        return fault(reader, LOAD_TOO_DEEP, NULL);
    reader->depth++;
    const struct type *type = read_element(reader, node);
    reader->depth--;
    return type;
}

const struct type *type_from_signature(struct loader_thread *thread, const struct assembly *assembly,
                                       struct token where, const struct signature_node *node,
                                       struct generic_context context)
{
    return read_type(&(struct reader){thread, assembly, where, context, false, 0}, node);
}

const struct type *pattern_from_signature(struct loader_thread *thread, const struct assembly *assembly,
                                          struct token where, const struct signature_node *node,
                                          struct type_list variables)
{
    return read_type(&(struct reader){thread, assembly, where, {.type = variables}, true, 0}, node);
}

const struct signature_node *row_signature(struct loader_thread *thread, const struct assembly *assembly,
                                           struct token row, enum column column, const struct load_failure **failure)
{
    /* These are read again in every context. */
    bool kept = column == TYPE_SPEC_SIGNATURE || column == METHOD_SPEC_INSTANTIATION;
    const struct signature_node *root = kept ? memo_recall(thread, row_memo(assembly, row)) : NULL;
    if (root != NULL)
        return root;
    struct bytes blob = image_blob(assembly_image(assembly), row, column);
    if (!spend(thread, 1 + blob.size)) {
        *failure = &out_of_work;
        return NULL;
    }
    root = signature_parse(thread_arena(thread), blob,
                           column == TYPE_SPEC_SIGNATURE ? BLOB_TYPE_SIGNATURE : BLOB_MEMBER_SIGNATURE, NULL);
    if (root == NULL)
        *failure = failure_at(thread, LOAD_BAD_SIGNATURE, assembly, row, NULL);
    return root != NULL && kept ? memo_publish(thread, row_memo(assembly, row), root) : root;
}

static bool is_type_spec(const struct assembly *assembly, struct token token)
{
    return token_table(token) == TABLE_TYPE_SPEC && image_has(assembly_image(assembly), token);
}

const struct type *type_from_token(struct loader_thread *thread, const struct assembly *assembly, struct token token,
                                   struct generic_context context)
{
    if (!is_type_spec(assembly, token))
        return type_from_name(thread, assembly, token, token);
    const struct load_failure *failure = NULL;
    const struct signature_node *node = row_signature(thread, assembly, token, TYPE_SPEC_SIGNATURE, &failure);
    return node == NULL ? type_broken(thread, failure) : type_from_signature(thread, assembly, token, node, context);
}

const struct type *type_from_cell(struct loader_thread *thread, const struct assembly *assembly, struct token row,
                                  enum column column, struct generic_context context)
{
    struct token token = image_ref(assembly_image(assembly), row, column);
    if (is_type_spec(assembly, token))
        return type_from_token(thread, assembly, token, context);
    const struct type *type = type_from_name(thread, assembly, token, row);
    return type->open ? type_broken(thread, failure_at(thread, LOAD_ARGUMENT_COUNT, assembly, row, type->assembly))
                      : type;
}

/* The name of a definition, or of a TypeRef that leads nowhere; otherwise BYTES_NONE. */
static struct bytes simple_name(const struct type *type)
{
    if (type->definition != NULL)
        return image_string(assembly_image(type->assembly), type->token, TYPE_DEF_NAME);
    if (type->kind != KIND_BROKEN || type->failure == NULL || token_table(type->failure->token) != TABLE_TYPE_REF)
        return BYTES_NONE;
    return image_string(assembly_image(type->failure->assembly), type->failure->token, TYPE_REF_NAME);
}

static bool is_past_budget(const struct type *type)
{
    return type->failure != NULL && type->failure->blame == BLAME_BUDGET;
}

/* Whether the two could be one type, if all that they name were there. */
static bool could_match(struct loader_thread *thread, const struct type *left, const struct type *right)
{
    if (left == right)
        return true;
    if ((left->failure == NULL && right->failure == NULL) || !spend(thread, 1))
        return false;
    if (left->kind == KIND_BROKEN || right->kind == KIND_BROKEN) {
        if (is_past_budget(left) || is_past_budget(right))
            return true;
        if (simple_name(left).data == NULL || !bytes_equal(simple_name(left), simple_name(right)))
            return false;
    } else if (left->element != right->element || left->definition != right->definition ||
               left->flags != right->flags || left->number != right->number) {
        return false;
    }
    if (left->arguments.count != right->arguments.count)
        return false;
    for (uint32_t index = 0; index < left->arguments.count; index++)
        if (!could_match(thread, left->arguments.items[index], right->arguments.items[index]))
            return false;
    return true;
}

bool patterns_match(struct loader_thread *thread, const struct type *left, const struct type *right,
                    const struct load_failure **failure)
{
    /* All types past a budget are one type, so there equality proves nothing. */
    if (left == right && !is_past_budget(left))
        return true;
    if (could_match(thread, left, right))
        *failure = left->failure != NULL ? left->failure : right->failure;
    return false;
}
