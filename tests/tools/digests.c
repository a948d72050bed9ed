/* digests: for each path on standard input, prints a digest of each kind of answer that the reader gives.
 * Digests.cs prints the same lines from System.Reflection.Metadata. */
#include "harnesses/targets/files.h"
#include "lib/metadata/body.h"
#include "lib/metadata/flags.h"
#include "lib/metadata/lookup.h"
#include "lib/metadata/signature.h"

#include <inttypes.h>
#include <stdio.h>

static const struct lookup *lookup;
static const struct image *image;
static const char *path;
static uint64_t digest, answers;

static uint64_t mix(uint64_t state, uint64_t value)
{
    state = (state ^ value) * 0x9E3779B97F4A7C15 + 1;
    return state ^ state >> 32;
}

static void add(uint64_t value)
{
    digest = mix(digest, value);
    answers++;
}

static uint32_t value_of(struct token token)
{
    return token_is_nil(token) ? 0 : token.value;
}

static void add_token(struct token token)
{
    add(value_of(token));
}

static void add_bytes(struct bytes bytes)
{
    add(bytes.size);
    for (size_t index = 0; index < bytes.size; index++)
        digest = mix(digest, bytes.data[index]);
}

static void add_cell(struct token row, enum column column)
{
    enum column_kind kind = schema_column(column)->kind;
    if (column_is_reference(column))
        add_token(image_ref(image, row, column));
    else if (kind == COLUMN_STRING || kind == COLUMN_GUID || kind == COLUMN_BLOB)
        add_bytes(image_heap_item(image, row, column));
    else if (kind != COLUMN_LIST)
        add(image_cell(image, row, column));
}

static void add_span(struct span span)
{
    for (uint32_t index = 0; index < span.count; index++)
        add_token(span_at(span, index));
    add(span.count);
}

static void add_span_cells(struct span span, enum column column)
{
    for (uint32_t index = 0; index < span.count; index++)
        add_cell(span_at(span, index), column);
    add(span.count);
}

static void add_child_cell(struct token parent, enum column column)
{
    add_cell(lookup_child(lookup, column_table(column), parent), column);
}

static void finish(const char *kind)
{
    printf("%s\t%s\t%" PRIu64 "\t%016" PRIX64 "\n", path, kind, answers, digest);
    digest = answers = 0;
}

/* The other tables are reached through the lookups below, since the other reader shows them in no other way. */
static void digest_cells(void)
{
    static const enum table tables[] = {
        TABLE_MODULE,        TABLE_TYPE_REF,        TABLE_TYPE_DEF,
        TABLE_FIELD,         TABLE_METHOD_DEF,      TABLE_PARAM,
        TABLE_MEMBER_REF,    TABLE_CONSTANT,        TABLE_CUSTOM_ATTRIBUTE,
        TABLE_DECL_SECURITY, TABLE_STAND_ALONE_SIG, TABLE_EVENT,
        TABLE_PROPERTY,      TABLE_METHOD_IMPL,     TABLE_MODULE_REF,
        TABLE_TYPE_SPEC,     TABLE_ASSEMBLY,        TABLE_ASSEMBLY_REF,
        TABLE_FILE,          TABLE_EXPORTED_TYPE,   TABLE_MANIFEST_RESOURCE,
        TABLE_GENERIC_PARAM, TABLE_METHOD_SPEC,     TABLE_GENERIC_PARAM_CONSTRAINT,
    };
    for (enum table table = 0; table < TABLE_COUNT; table++)
        add(image_count(image, table));
    finish("counts");
    for (size_t index = 0; index < COUNT_OF(tables); index++)
        IMAGE_EACH (row, image, tables[index])
            SCHEMA_EACH_COLUMN (column, tables[index])
                add_cell(row, column);
    finish("cells");
}

static void digest_types(void)
{
    IMAGE_EACH (type, image, TABLE_TYPE_DEF) {
        add_span(lookup_members(lookup, type, TYPE_DEF_FIELD_LIST));
        add_span(lookup_members(lookup, type, TYPE_DEF_METHOD_LIST));
        add_span(lookup_events(lookup, type));
        add_span(lookup_properties(lookup, type));
        add_span(lookup_children(lookup, TABLE_GENERIC_PARAM, type));
        add_span(lookup_children(lookup, TABLE_METHOD_IMPL, type));
        add_span(lookup_children(lookup, TABLE_DECL_SECURITY, type));
        add_span_cells(lookup_children(lookup, TABLE_INTERFACE_IMPL, type), INTERFACE_IMPL_INTERFACE);
        add_span_cells(lookup_nested(lookup, type), NESTED_CLASS_NESTED);
        add_token(lookup_enclosing(lookup, type));
        add_child_cell(type, CLASS_LAYOUT_PACKING_SIZE);
        add_child_cell(type, CLASS_LAYOUT_CLASS_SIZE);
    }
    IMAGE_EACH (parameter, image, TABLE_GENERIC_PARAM)
        add_span(lookup_children(lookup, TABLE_GENERIC_PARAM_CONSTRAINT, parameter));
    finish("types");
}

/* The last accessor of each kind, and all the others. */
static void add_accessors(struct token association, const uint32_t *kinds)
{
    struct span rows = lookup_children(lookup, TABLE_METHOD_SEMANTICS, association);
    for (const uint32_t *kind = kinds; *kind != 0; kind++) {
        struct token last = TOKEN_NIL;
        for (uint32_t index = 0; index < rows.count; index++)
            if (image_cell(image, span_at(rows, index), METHOD_SEMANTICS_FLAGS) == *kind)
                last = span_at(rows, index);
        add_cell(last, METHOD_SEMANTICS_METHOD);
    }
    for (uint32_t index = 0; index < rows.count; index++)
        if (image_cell(image, span_at(rows, index), METHOD_SEMANTICS_FLAGS) == SEMANTICS_OTHER)
            add_cell(span_at(rows, index), METHOD_SEMANTICS_METHOD);
}

static void digest_members(void)
{
    IMAGE_EACH (field, image, TABLE_FIELD) {
        struct token layout = lookup_child(lookup, TABLE_FIELD_LAYOUT, field);
        add_token(lookup_owner(lookup, field));
        add_token(lookup_child(lookup, TABLE_CONSTANT, field));
        add(token_is_nil(layout) ? UINT32_MAX : image_cell(image, layout, FIELD_LAYOUT_OFFSET));
        add_child_cell(field, FIELD_RVA_RVA);
        add_child_cell(field, FIELD_MARSHAL_NATIVE_TYPE);
    }
    IMAGE_EACH (method, image, TABLE_METHOD_DEF) {
        add_token(lookup_owner(lookup, method));
        add_span(lookup_members(lookup, method, METHOD_DEF_PARAM_LIST));
        add_span(lookup_children(lookup, TABLE_GENERIC_PARAM, method));
        add_span(lookup_children(lookup, TABLE_DECL_SECURITY, method));
        add_child_cell(method, IMPL_MAP_FLAGS);
        add_child_cell(method, IMPL_MAP_IMPORT_NAME);
        add_child_cell(method, IMPL_MAP_IMPORT_SCOPE);
    }
    IMAGE_EACH (parameter, image, TABLE_PARAM) {
        add_token(lookup_child(lookup, TABLE_CONSTANT, parameter));
        add_child_cell(parameter, FIELD_MARSHAL_NATIVE_TYPE);
    }
    IMAGE_EACH (property, image, TABLE_PROPERTY) {
        add_cell(lookup_owner(lookup, property), PROPERTY_MAP_PARENT);
        add_token(lookup_child(lookup, TABLE_CONSTANT, property));
        add_accessors(property, (const uint32_t[]){SEMANTICS_GETTER, SEMANTICS_SETTER, 0});
    }
    IMAGE_EACH (event, image, TABLE_EVENT) {
        add_cell(lookup_owner(lookup, event), EVENT_MAP_PARENT);
        add_accessors(event, (const uint32_t[]){SEMANTICS_ADD, SEMANTICS_REMOVE, SEMANTICS_FIRE, 0});
    }
    finish("members");
}

static void digest_attributes(void)
{
    uint32_t encoded;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (coded_encode(CODED_HAS_CUSTOM_ATTRIBUTE, token_make(table, 1), &encoded))
            IMAGE_EACH (row, image, table)
                add_span(lookup_children(lookup, TABLE_CUSTOM_ATTRIBUTE, row));
    IMAGE_EACH (attribute, image, TABLE_CUSTOM_ATTRIBUTE)
        add_token(lookup_attribute_type(lookup, attribute));
    finish("attributes");
}

static void add_members_by_name(struct token type, enum column list, enum column name)
{
    struct span members = lookup_members(lookup, type, list);
    for (uint32_t index = 0; index < members.count; index++)
        add_token(lookup_member(lookup, type, list, image_string(image, span_at(members, index), name), TOKEN_NIL));
}

static void digest_names(void)
{
    IMAGE_EACH (type, image, TABLE_TYPE_DEF) {
        add_token(lookup_type(lookup, lookup_enclosing(lookup, type), image_string(image, type, TYPE_DEF_NAMESPACE),
                              image_string(image, type, TYPE_DEF_NAME)));
        add_members_by_name(type, TYPE_DEF_FIELD_LIST, FIELD_NAME);
        add_members_by_name(type, TYPE_DEF_METHOD_LIST, METHOD_DEF_NAME);
    }
    IMAGE_EACH (type, image, TABLE_EXPORTED_TYPE) {
        struct token home = image_ref(image, type, EXPORTED_TYPE_IMPLEMENTATION);
        add_token(lookup_type(lookup, token_table(home) == TABLE_EXPORTED_TYPE ? home : TOKEN_NIL,
                              image_string(image, type, EXPORTED_TYPE_NAMESPACE),
                              image_string(image, type, EXPORTED_TYPE_NAME)));
    }
    /* Most of these are not there. */
    IMAGE_EACH (type, image, TABLE_TYPE_REF)
        add_token(lookup_type(lookup, TOKEN_NIL, image_string(image, type, TYPE_REF_NAMESPACE),
                              image_string(image, type, TYPE_REF_NAME)));
    finish("names");
}

static uint64_t hash_node(const struct signature_node *node)
{
    if (node->element == ELEMENT_SENTINEL)
        return hash_node(node->child);
    uint64_t hash = mix(mix(mix(0, node->element), node->convention), node->number + value_of(node->token));
    SIGNATURE_EACH_CHILD (child, node)
        hash = mix(hash, hash_node(child));
    return hash;
}

static void digest_signatures(void)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        ARENA_SCOPED(arena);
        SCHEMA_EACH_COLUMN (column, table) {
            if (!column_is_signature(column))
                continue;
            IMAGE_EACH (row, image, table) {
                const struct signature_node *root =
                    signature_parse(&arena, image_blob(image, row, column), schema_column(column)->blob, NULL);
                add(root == NULL ? 0 : hash_node(root));
            }
        }
    }
    finish("signatures");
}

static void add_body(const struct body *body)
{
    add(body->stored_size);
    add(body->max_stack);
    add(body->init_locals);
    add_token(body->locals);
    add_bytes(body->code);
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const struct clause *clause = &body->clauses[index];
        add(clause->kind);
        add(clause->try_offset);
        add(clause->try_length);
        add(clause->handler_offset);
        add(clause->handler_length);
        add(clause->kind <= CLAUSE_FILTER ? clause->token_or_filter : 0);
    }
}

static void digest_contents(void)
{
    ARENA_SCOPED(arena);
    IMAGE_EACH (method, image, TABLE_METHOD_DEF) {
        uint32_t rva = image_cell(image, method, METHOD_DEF_RVA);
        bool is_il = (image_cell(image, method, METHOD_DEF_IMPL_FLAGS) & CODE_TYPE_MASK) == CODE_IL;
        const struct body *body = rva != 0 && is_il ? body_read(&arena, pe_at(&image->pe, rva), NULL) : NULL;
        if (body != NULL)
            add_body(body);
    }
    finish("bodies");
    IMAGE_EACH (resource, image, TABLE_MANIFEST_RESOURCE)
        add_bytes(image_resource(image, resource));
    add(image->pe.header.entry_point.value);
    add(image->pe.header.cli_flags);
    finish("resources");
}

static void digest_file(void)
{
    ARENA_SCOPED(arena);
    g_autoptr(GBytes) file = file_map(path, NULL);
    lookup = file == NULL ? NULL : lookup_open(&arena, bytes_of_gbytes(file), NULL);
    if (lookup == NULL) {
        finish("no-assembly");
        return;
    }
    image = &lookup->image;
    finish(image->pe.header.cli_flags & CLI_IL_ONLY ? "il-only" : image->pe.ready_to_run ? "ready-to-run" : "mixed");
    digest_cells();
    digest_types();
    digest_members();
    digest_attributes();
    digest_names();
    digest_signatures();
    digest_contents();
}

int main(void)
{
    static char line[4096];
    while (fgets(line, sizeof line, stdin) != NULL) {
        path = g_strchomp(line);
        digest_file();
    }
    return 0;
}
