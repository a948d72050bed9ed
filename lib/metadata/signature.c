#include "lib/metadata/signature.h"

#include "lib/base/cursor.h"

struct parser {
    struct arena *arena;
    struct cursor cursor;
    struct signature_node *first, *last;
    struct error *error;
};

static struct signature_node *parse_type(struct parser *parser, unsigned depth);

static struct signature_node *start_node(struct parser *parser)
{
    struct signature_node *node = ARENA_NEW(parser->arena, struct signature_node);
    node->start = (uint32_t)parser->cursor.offset;
    *(parser->last == NULL ? &parser->first : &parser->last->next) = node;
    return parser->last = node;
}

static bool still_inside(struct parser *parser)
{
    return !parser->cursor.failed ||
           error_at(parser->error, parser->cursor.offset, "the signature is cut off or holds a bad compressed integer");
}

/* Appends `count` children after `previous`, which is NULL for the first. */
static bool parse_children(struct parser *parser, struct signature_node *parent, struct signature_node *previous,
                           uint32_t count, unsigned depth)
{
    for (uint32_t index = 0; index < count; index++) {
        struct signature_node *child = parse_type(parser, depth + 1);
        if (child == NULL)
            return false;
        *(previous == NULL ? &parent->child : &previous->sibling) = child;
        previous = child;
        parent->child_count++;
    }
    return true;
}

/* II.23.2.1 to II.23.2.6 and II.23.2.15. */
static bool parse_convention(struct parser *parser, struct signature_node *node, unsigned depth)
{
    struct cursor *cursor = &parser->cursor;
    node->convention = cursor_u8(cursor);
    unsigned kind = node->element == ELEMENT_ROOT ? node->convention & CONVENTION_MASK : CONVENTION_DEFAULT;
    uint32_t count = 1;
    if (kind == CONVENTION_LOCALS || kind == CONVENTION_INSTANTIATION) {
        count = cursor_compressed(cursor);
    } else if (kind != CONVENTION_FIELD) {
        if (node->convention & CONVENTION_GENERIC)
            node->number = cursor_compressed(cursor);
        count += cursor_compressed(cursor);
    }
    node->head_end = (uint32_t)cursor->offset;
    return parse_children(parser, node, NULL, count, depth);
}

/* II.23.2.13. */
static void parse_shape(struct parser *parser, struct signature_node *node)
{
    struct cursor *cursor = &parser->cursor;
    size_t start = cursor->offset;
    node->number = cursor_compressed(cursor);
    for (int list = 0; list < 2; list++)
        for (uint32_t count = cursor_compressed(cursor); count != 0 && !cursor->failed; count--)
            cursor_compressed(cursor);
    node->shape = bytes_slice(cursor->bytes, start, cursor->offset - start);
}

static bool parse_operands(struct parser *parser, struct signature_node *node, unsigned depth)
{
    struct cursor *cursor = &parser->cursor;
    if (signature_has_token(node))
        node->token = coded_decode(CODED_TYPE_DEF_OR_REF, cursor_compressed(cursor));
    else if (node->element == ELEMENT_TYPE_VARIABLE || node->element == ELEMENT_METHOD_VARIABLE)
        node->number = cursor_compressed(cursor);
    if (!still_inside(parser))
        return false;
    node->head_end = (uint32_t)cursor->offset;

    switch (node->element) {
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_VECTOR:
    case ELEMENT_REQUIRED_MODIFIER:
    case ELEMENT_OPTIONAL_MODIFIER:
    case ELEMENT_SENTINEL:
    case ELEMENT_PINNED:
        return parse_children(parser, node, NULL, 1, depth);
    case ELEMENT_ARRAY:
        if (!parse_children(parser, node, NULL, 1, depth))
            return false;
        parse_shape(parser, node);
        return true;
    case ELEMENT_GENERIC_INSTANCE:
        return parse_children(parser, node, NULL, 1, depth) &&
               parse_children(parser, node, node->child, cursor_compressed(cursor), depth);
    case ELEMENT_FUNCTION_POINTER:
        return parse_convention(parser, node, depth);
    case ELEMENT_VOID:
    case ELEMENT_STRING:
    case ELEMENT_OBJECT:
    case ELEMENT_TYPED_REFERENCE:
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE:
    case ELEMENT_TYPE_VARIABLE:
    case ELEMENT_METHOD_VARIABLE:
        return true;
    default:
        return element_size(node->element) != 0 ||
               error_at(parser->error, node->start, "the signature holds an unknown element type");
    }
}

/* II.23.2.12. */
static struct signature_node *parse_type(struct parser *parser, unsigned depth)
{
    if (depth > SIGNATURE_DEPTH_LIMIT) {
        error_at(parser->error, parser->cursor.offset, "the signature nests deeper than 128 levels");
        return NULL;
    }
    struct signature_node *node = start_node(parser);
    node->element = cursor_u8(&parser->cursor);
    if (!parse_operands(parser, node, depth) || !still_inside(parser))
        return NULL;
    node->end = (uint32_t)parser->cursor.offset;
    return node;
}

static bool parse_blob(struct parser *parser, enum blob_kind kind)
{
    if (kind == BLOB_TYPE_SIGNATURE)
        return parse_type(parser, 0) != NULL;
    struct signature_node *root = start_node(parser);
    if (!parse_convention(parser, root, 0) || !still_inside(parser))
        return false;
    root->end = (uint32_t)parser->cursor.offset;
    return true;
}

const struct signature_node *signature_parse(struct arena *arena, struct bytes blob, enum blob_kind kind,
                                             struct error *error)
{
    struct parser parser = {.arena = arena, .cursor = cursor_at(blob, 0), .error = error};
    return parse_blob(&parser, kind) ? parser.first : NULL;
}

const struct signature_node *signature_unmodified(const struct signature_node *node)
{
    while (node->element == ELEMENT_REQUIRED_MODIFIER || node->element == ELEMENT_OPTIONAL_MODIFIER ||
           node->element == ELEMENT_PINNED || node->element == ELEMENT_SENTINEL)
        node = node->child;
    return node;
}

uint32_t element_size(enum element element)
{
    static const uint8_t sizes[] = {
        [ELEMENT_BOOLEAN] = 1,    [ELEMENT_CHAR] = 2,        [ELEMENT_I1] = 1, [ELEMENT_U1] = 1,
        [ELEMENT_I2] = 2,         [ELEMENT_U2] = 2,          [ELEMENT_I4] = 4, [ELEMENT_U4] = 4,
        [ELEMENT_I8] = 8,         [ELEMENT_U8] = 8,          [ELEMENT_R4] = 4, [ELEMENT_R8] = 8,
        [ELEMENT_NATIVE_INT] = 8, [ELEMENT_NATIVE_UINT] = 8,
    };
    return element < COUNT_OF(sizes) ? sizes[element] : 0;
}

void signature_write_token(struct buffer *out, enum element element, struct token token)
{
    uint32_t encoded;
    coded_encode(CODED_TYPE_DEF_OR_REF, token, &encoded);
    buffer_integer(out, element, 1);
    buffer_compressed(out, encoded);
}

void signature_write_head(struct buffer *out, uint8_t convention, uint32_t generic_count, uint32_t child_count)
{
    unsigned kind = convention & CONVENTION_MASK;
    buffer_integer(out, convention, 1);
    if (convention & CONVENTION_GENERIC)
        buffer_compressed(out, generic_count);
    if (kind != CONVENTION_FIELD)
        buffer_compressed(out, child_count - (kind != CONVENTION_LOCALS && kind != CONVENTION_INSTANTIATION));
}

struct bytes signature_map_tokens(struct arena *arena, struct bytes blob, enum blob_kind kind, token_mapper *map,
                                  void *context)
{
    struct parser parser = {.arena = arena, .cursor = cursor_at(blob, 0)};
    parse_blob(&parser, kind);
    struct buffer out = {.arena = arena};
    size_t copied = 0;
    SIGNATURE_EACH_NODE (node, parser.first) {
        if (!signature_has_token(node) || node->head_end == 0)
            continue;
        struct token mapped = map(context, node->token);
        if (token_equal(mapped, node->token))
            continue;
        buffer_append(&out, bytes_slice(blob, copied, node->start - copied));
        signature_write_token(&out, node->element, mapped);
        copied = node->head_end;
    }
    if (copied == 0)
        return blob;
    buffer_append(&out, bytes_from(blob, copied));
    return buffer_bytes(&out);
}
