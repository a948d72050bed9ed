/* The blobs that are no signatures: constants, custom attributes and permission sets. */
#include "lib/base/cursor.h"
#include "lib/typesystem/check/operands.h"

/* II.23.3. */
enum {
    ATTRIBUTE_PROLOG = 1,
    TAG_TYPE = 0x50,
    TAG_BOXED = 0x51,
    TAG_FIELD = 0x53,
    TAG_PROPERTY = 0x54,
    TAG_ENUM = 0x55,
    NULL_STRING = 0xFF,
    NESTING_LIMIT = 16,
    GUESS_LIMIT = 4,
};

enum { SECURITY_ACTION_LAST = 15 };

static void check_constant(struct checker *checker, struct token row)
{
    uint32_t type = checker_cell(checker, row, CONSTANT_TYPE);
    struct bytes value = image_blob(checker->image, row, CONSTANT_VALUE);
    bool sound = type >= ELEMENT_BOOLEAN && type <= ELEMENT_R8 && value.size == element_size(type);
    if (type == ELEMENT_STRING)
        sound = value.size % 2 == 0;
    else if (type == ELEMENT_CLASS)
        sound = bytes_equal(value, BYTES("\0\0\0\0"));
    require(checker, sound, RULE_CONSTANT, row, NULL);
}

/* A blob does not say how large an enum is, and its definition may be out of reach. So a blob is sound if some choice
 * of sizes for its first few such enums makes it parse. */
struct reader {
    struct checker *checker;
    struct token attribute; /* nil where the names of arguments need not be noted */
    struct cursor cursor;
    unsigned guesses; /* two bits for each enum */
    unsigned guessed; /* how many enums were met */
};

struct argument_type {
    unsigned code; /* a primitive, string, TAG_TYPE, TAG_BOXED or TAG_ENUM; 0 if no argument can have the type */
    bool is_vector;
};

static unsigned guess_enum(struct reader *reader)
{
    static const uint8_t likeliest_first[] = {ELEMENT_I4, ELEMENT_U1, ELEMENT_I8, ELEMENT_I2};
    return likeliest_first[reader->guessed == GUESS_LIMIT ? 0 : reader->guesses >> 2 * reader->guessed++ & 3];
}

static void read_string(struct cursor *cursor, bool optional)
{
    if (optional && cursor_left(cursor) != 0 && cursor->bytes.data[cursor->offset] == NULL_STRING)
        cursor_u8(cursor);
    else if (cursor_counted(cursor).size == 0 && !optional)
        cursor->failed = true;
}

static struct argument_type read_type(struct reader *reader)
{
    struct argument_type type = {.code = cursor_u8(&reader->cursor)};
    if (type.code == ELEMENT_VECTOR)
        type = (struct argument_type){cursor_u8(&reader->cursor), true};
    if (type.code == TAG_ENUM)
        read_string(&reader->cursor, false);
    return type;
}

static void read_value(struct reader *reader, struct argument_type type, unsigned depth)
{
    struct cursor *cursor = &reader->cursor;
    unsigned code = type.code == TAG_ENUM ? guess_enum(reader) : type.code;
    bool primitive = code >= ELEMENT_BOOLEAN && code <= ELEMENT_R8;
    uint32_t count = type.is_vector ? cursor_u32(cursor) : 1;
    if (depth > NESTING_LIMIT || (!primitive && code != ELEMENT_STRING && code != TAG_TYPE && code != TAG_BOXED))
        cursor->failed = true;
    if (count == UINT32_MAX)
        return;
    for (; count != 0 && !cursor->failed; count--) {
        if (primitive)
            cursor_bytes(cursor, element_size(code));
        else if (code == TAG_BOXED)
            read_value(reader, read_type(reader), depth + 1);
        else
            read_string(cursor, true);
    }
}

static void read_named_arguments(struct reader *reader, uint32_t count)
{
    for (; count != 0 && !reader->cursor.failed; count--) {
        uint8_t member = cursor_u8(&reader->cursor);
        reader->cursor.failed |= member != TAG_FIELD && member != TAG_PROPERTY;
        struct argument_type type = read_type(reader);
        struct bytes name = cursor_counted(&reader->cursor);
        reader->cursor.failed |= name.size == 0;
        if (!token_is_nil(reader->attribute))
            VECTOR_PUSH(reader->checker->scratch, reader->checker->named_arguments,
                        (struct named_argument){reader->attribute, member == TAG_FIELD, name});
        read_value(reader, type, 0);
    }
}

/* The argument of a generic attribute that a variable stands for, or the node itself. */
static const struct signature_node *substituted(struct checker *checker, const struct signature_node *node,
                                                struct token owner)
{
    node = signature_unmodified(node);
    if (node->element != ELEMENT_TYPE_VARIABLE || token_table(owner) != TABLE_TYPE_SPEC)
        return node;
    const struct signature_node *instance = signature_unmodified(checker_signature(checker, owner)->root);
    if (instance->element != ELEMENT_GENERIC_INSTANCE || node->number >= instance->child_count - 1 ||
        !checker_spend(checker, node->number, owner))
        return node;
    const struct signature_node *argument = instance->child->sibling;
    for (uint32_t index = 0; index < node->number; index++)
        argument = argument->sibling;
    return signature_unmodified(argument);
}

static struct argument_type type_of_parameter(struct checker *checker, const struct signature_node *node,
                                              struct token owner)
{
    node = substituted(checker, node, owner);
    struct argument_type type = {.is_vector = node->element == ELEMENT_VECTOR};
    if (type.is_vector)
        node = substituted(checker, node->child, owner);
    if (node->element == ELEMENT_GENERIC_INSTANCE)
        node = node->child;
    if (node->element >= ELEMENT_BOOLEAN && node->element <= ELEMENT_STRING) {
        type.code = node->element;
    } else if (node->element == ELEMENT_OBJECT) {
        type.code = TAG_BOXED;
    } else if (node->element == ELEMENT_CLASS) {
        type.code = lookup_type_is(checker->lookup, node->token, "System", "Type") ? TAG_TYPE : 0;
    } else if (node->element == ELEMENT_VALUE_TYPE) {
        const struct type_facts *facts = checker_facts(checker, node->token);
        type.code = facts->category == CATEGORY_UNKNOWN ? TAG_ENUM : facts->underlying;
    }
    return type;
}

/* `attribute` is a CustomAttribute, or a DeclSecurity row for the named arguments of one permission. */
static bool arguments_parse(struct checker *checker, struct token attribute, struct bytes blob,
                            const struct signature_node *constructor)
{
    struct token owner = constructor == NULL ? TOKEN_NIL : lookup_attribute_type(checker->lookup, attribute);
    size_t steps = blob.size + (constructor == NULL ? 0 : constructor->end);
    for (unsigned guesses = 0, most = 0; guesses < 1U << 2 * most; guesses++) {
        if (!checker_spend(checker, steps, attribute))
            return true;
        size_t noted = checker->named_arguments.count;
        struct reader reader = {checker, constructor != NULL && checker->thread != NULL ? attribute : TOKEN_NIL,
                                cursor_at(blob, 0), guesses, 0};
        if (constructor != NULL) {
            reader.cursor.failed = cursor_u16(&reader.cursor) != ATTRIBUTE_PROLOG;
            for (const struct signature_node *node = constructor->child->sibling; node != NULL; node = node->sibling)
                read_value(&reader, type_of_parameter(checker, node, owner), 0);
        }
        read_named_arguments(&reader,
                             constructor != NULL ? cursor_u16(&reader.cursor) : cursor_compressed(&reader.cursor));
        if (!reader.cursor.failed && cursor_left(&reader.cursor) == 0)
            return true;
        checker->named_arguments.count = noted;
        most = (unsigned)size_max(most, reader.guessed);
    }
    return false;
}

static void check_attribute(struct checker *checker, struct token row)
{
    const struct operand_facts *constructor =
        operand_of(checker, checker_ref(checker, row, CUSTOM_ATTRIBUTE_CONSTRUCTOR));
    const struct signature_node *signature = constructor->signature;
    struct bytes blob = image_blob(checker->image, row, CUSTOM_ATTRIBUTE_VALUE);
    if (!require(checker,
                 bytes_are(constructor->name, ".ctor") && signature->convention == CONVENTION_HAS_THIS &&
                     signature->child->element == ELEMENT_VOID && constructor->head->identity != 0 &&
                     (constructor->type.kinds & STACK_OBJECT),
                 RULE_ATTRIBUTE_CONSTRUCTOR, row, NULL) ||
        !require_closed(checker, row, -1, constructor, (struct variables){0}))
        return;
    require(checker, blob.size == 0 ? signature->child_count == 1 : arguments_parse(checker, row, blob, signature),
            RULE_ATTRIBUTE_VALUE, row, NULL);
}

static bool permissions_parse(struct checker *checker, struct token row, struct bytes blob)
{
    struct cursor cursor = cursor_at(blob, 0);
    /* The older form is XML in UTF-16. */
    if (cursor_u8(&cursor) != '.')
        return blob.size % 2 == 0 && (blob.size == 0 || load_u16(blob.data) == '<');
    for (uint32_t count = cursor_compressed(&cursor); count != 0 && checker_spend(checker, 1, row); count--) {
        read_string(&cursor, false);
        struct bytes arguments = cursor_counted(&cursor);
        if (cursor.failed || !arguments_parse(checker, row, arguments, NULL))
            return false;
    }
    return !cursor.failed && cursor_left(&cursor) == 0;
}

static void check_security(struct checker *checker, struct token row)
{
    uint32_t action = checker_cell(checker, row, DECL_SECURITY_ACTION);
    require(checker, action != 0 && action <= SECURITY_ACTION_LAST, RULE_SECURITY, row, "Action");
    require(checker, permissions_parse(checker, row, image_blob(checker->image, row, DECL_SECURITY_PERMISSION_SET)),
            RULE_SECURITY, row, "PermissionSet");
}

void check_blobs(struct checker *checker)
{
    checker_each(checker, TABLE_CONSTANT, check_constant);
    checker_each(checker, TABLE_CUSTOM_ATTRIBUTE, check_attribute);
    checker_each(checker, TABLE_DECL_SECURITY, check_security);
}
