#include "minimizer/rewrite.h"

enum column signature_column(enum table table)
{
    SCHEMA_EACH_COLUMN (column, table)
        if (column_is_signature(column))
            return column;
    return COLUMN_NONE;
}

const struct signature_node *parse_row(struct arena *arena, const struct row *row)
{
    enum column column = signature_column(row_table(row));
    return signature_parse(arena, row_bytes(row, column), schema_column(column)->blob, NULL);
}

struct bytes signature_without(struct arena *arena, struct bytes blob, const struct signature_node *root,
                               uint32_t child)
{
    struct buffer out = {.arena = arena};
    signature_write_head(&out, root->convention, root->number, root->child_count - 1);
    uint32_t position = 0;
    SIGNATURE_EACH_CHILD (node, root)
        if (position++ != child)
            buffer_append(&out, node_bytes(blob, node));
    return buffer_bytes(&out);
}

/* The parser bounds the depth. */
static void rewrite_node(struct rewrite *rewrite, const struct signature_node *node)
{
    if (node->element != ELEMENT_ROOT && rewrite->replace(rewrite, node))
        return;
    uint32_t copied = node->start;
    SIGNATURE_EACH_CHILD (child, node) {
        buffer_append(&rewrite->out, bytes_slice(rewrite->blob, copied, child->start - copied));
        rewrite_node(rewrite, child);
        copied = child->end;
    }
    buffer_append(&rewrite->out, bytes_slice(rewrite->blob, copied, node->end - copied));
}

struct bytes rewrite_part(const struct rewrite *rewrite, const struct signature_node *node)
{
    struct rewrite part = {{.arena = rewrite->out.arena}, rewrite->blob, rewrite->replace, rewrite->context};
    rewrite_node(&part, node);
    return buffer_bytes(&part.out);
}

static struct bytes rewrite_blob(struct arena *arena, struct bytes blob, enum blob_kind kind, node_replacer *replace,
                                 const void *context)
{
    const struct signature_node *root = signature_parse(arena, blob, kind, NULL);
    return root == NULL ? blob : rewrite_part(&(struct rewrite){{.arena = arena}, blob, replace, context}, root);
}

void rewrite_module(struct module *module, node_replacer *replace, const void *context)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        enum column column = signature_column(table);
        if (column != COLUMN_NONE)
            MODULE_EACH (row, module, table)
                row_set_bytes(
                    row, column,
                    rewrite_blob(module->arena, row_bytes(row, column), schema_column(column)->blob, replace, context));
    }
}

struct types type_arguments(struct arena *arena, struct bytes blob, const struct signature_node *node)
{
    struct types arguments = {0};
    if (node != NULL && (node->element == ELEMENT_GENERIC_INSTANCE || node->element == ELEMENT_ROOT))
        SIGNATURE_EACH_CHILD (child, node)
            if (child != node->child || node->element == ELEMENT_ROOT)
                VECTOR_PUSH(arena, arguments, node_bytes(blob, child));
    return arguments;
}

struct types arguments_of(struct arena *arena, const struct module *module, struct token id)
{
    const struct row *row = module_row(module, id);
    if (row == NULL || (row_table(row) != TABLE_TYPE_SPEC && row_table(row) != TABLE_METHOD_SPEC))
        return (struct types){0};
    return type_arguments(arena, row_bytes(row, signature_column(row_table(row))), parse_row(arena, row));
}

struct types type_variables(struct arena *arena, enum element element, size_t count)
{
    struct types variables = {0};
    for (uint32_t number = 0; number < count; number++) {
        struct buffer out = {.arena = arena};
        buffer_integer(&out, element, 1);
        buffer_compressed(&out, number);
        VECTOR_PUSH(arena, variables, buffer_bytes(&out));
    }
    return variables;
}

struct bytes type_instance(struct arena *arena, struct bytes generic, struct types arguments)
{
    if (arguments.count == 0)
        return generic;
    struct buffer out = {.arena = arena};
    buffer_integer(&out, ELEMENT_GENERIC_INSTANCE, 1);
    buffer_append(&out, generic);
    buffer_compressed(&out, (uint32_t)arguments.count);
    VECTOR_EACH (argument, arguments)
        buffer_append(&out, *argument);
    return buffer_bytes(&out);
}

bool type_is_closed(const struct signature_node *node)
{
    for (const struct signature_node *part = node; part != NULL && part->start < node->end; part = part->next)
        if (part->element == ELEMENT_TYPE_VARIABLE || part->element == ELEMENT_METHOD_VARIABLE)
            return false;
    return true;
}

bool node_is_reference(const struct signature_node *node)
{
    enum element element = node->element == ELEMENT_GENERIC_INSTANCE ? node->child->element : node->element;
    return element == ELEMENT_CLASS || element == ELEMENT_VECTOR || element == ELEMENT_ARRAY;
}

struct token node_head(const struct signature_node *node)
{
    if (node != NULL && node->element == ELEMENT_GENERIC_INSTANCE)
        node = node->child;
    return node != NULL && (node->element == ELEMENT_CLASS || node->element == ELEMENT_VALUE_TYPE) ? node->token
                                                                                                   : TOKEN_NIL;
}

struct token type_head(const struct module *module, struct token type)
{
    ARENA_SCOPED(scratch);
    const struct row *row = module_row(module, type);
    return row != NULL && row_table(row) == TABLE_TYPE_SPEC ? node_head(parse_row(&scratch, row)) : type;
}

static bool replace_variable(struct rewrite *rewrite, const struct signature_node *node)
{
    const struct substitution *substitution = rewrite->context;
    const struct types *types = node->element == ELEMENT_TYPE_VARIABLE     ? &substitution->of_type
                                : node->element == ELEMENT_METHOD_VARIABLE ? &substitution->of_method
                                                                           : NULL;
    if (types == NULL || node->number >= types->count)
        return false;
    buffer_append(&rewrite->out, types->items[node->number]);
    return true;
}

struct bytes substitute(struct arena *arena, struct bytes blob, enum blob_kind kind,
                        const struct substitution *substitution)
{
    return rewrite_blob(arena, blob, kind, replace_variable, substitution);
}

struct substituting {
    struct module *module;
    const struct substitution *substitution;
};

/* A MemberRef's signature speaks of the variables of its own parent, so it stays. */
static void substitute_signature(const struct substituting *substituting, struct row *row)
{
    enum column column = signature_column(row_table(row));
    if (column != COLUMN_NONE && column != MEMBER_REF_SIGNATURE)
        row_set_bytes(row, column,
                      substitute(substituting->module->arena, row_bytes(row, column), schema_column(column)->blob,
                                 substituting->substitution));
}

/* It recurs from a MethodSpec to a MemberRef to a TypeSpec, and their columns allow no more. */
static struct token substitute_token(void *context, struct token id)
{
    const struct substituting *substituting = context;
    const struct row *row = module_row(substituting->module, id);
    enum table table = token_table(id);
    if (row == NULL || (table != TABLE_TYPE_SPEC && table != TABLE_STAND_ALONE_SIG && table != TABLE_MEMBER_REF &&
                        table != TABLE_METHOD_SPEC))
        return id;
    struct row *copy = module_add_copy(substituting->module, row, TOKEN_NIL);
    substitute_signature(substituting, copy);
    SCHEMA_EACH_COLUMN (column, table)
        if (column_is_reference(column))
            row_set_ref(copy, column, substitute_token(context, row_ref(copy, column)));
    return copy->id;
}

void substitute_row(struct module *module, struct row *row, const struct substitution *substitution)
{
    struct substituting substituting = {module, substitution};
    substitute_signature(&substituting, row);
    row_map_tokens(module->arena, row, substitute_token, &substituting);
}

struct row *find_member(const struct module *module, struct token type, struct bytes name, struct bytes signature)
{
    enum table table = bytes_are(bytes_slice(signature, 0, 1), "\x06") ? TABLE_FIELD : TABLE_METHOD_DEF;
    MODULE_EACH (member, module, table)
        if (token_equal(member->owner, type) && bytes_equal(member_name(module, member->id), name) &&
            bytes_equal(row_bytes(member, signature_column(table)), signature))
            return member;
    return NULL;
}

struct bytes member_name(const struct module *module, struct token id)
{
    static const enum column names[] = {FIELD_NAME, METHOD_DEF_NAME, MEMBER_REF_NAME};
    const struct row *row = module_row(module, id);
    if (row != NULL && row_table(row) == TABLE_METHOD_SPEC)
        row = module_row(module, row_ref(row, METHOD_SPEC_METHOD));
    for (size_t index = 0; index < COUNT_OF(names) && row != NULL; index++)
        if (column_table(names[index]) == row_table(row))
            return row_bytes(row, names[index]);
    return BYTES("");
}
