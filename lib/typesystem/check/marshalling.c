/* Marshalling descriptors (II.22.17). */
#include "lib/base/cursor.h"
#include "lib/typesystem/check/operands.h"

/* II.23.4, and the further native types that System.Runtime.InteropServices.UnmanagedType has. */
enum native_type {
    NATIVE_BOOLEAN = 0x02,
    NATIVE_I1,
    NATIVE_U1,
    NATIVE_I2,
    NATIVE_U2,
    NATIVE_I4,
    NATIVE_U4,
    NATIVE_I8,
    NATIVE_U8,
    NATIVE_R4,
    NATIVE_R8,
    NATIVE_COUNTED_STRING = 0x13,
    NATIVE_NARROW_STRING,
    NATIVE_WIDE_STRING,
    NATIVE_PLATFORM_STRING,
    NATIVE_FIXED_STRING = 0x17,
    NATIVE_UNKNOWN_INTERFACE = 0x19,
    NATIVE_DISPATCH_INTERFACE = 0x1A,
    NATIVE_INTERFACE = 0x1C,
    NATIVE_SAFE_ARRAY = 0x1D,
    NATIVE_FIXED_ARRAY = 0x1E,
    NATIVE_INT,
    NATIVE_UINT,
    NATIVE_BY_VALUE_STRING = 0x22,
    NATIVE_NARROW_COUNTED_STRING,
    NATIVE_PLATFORM_COUNTED_STRING,
    NATIVE_VARIANT_BOOLEAN,
    NATIVE_FUNCTION,
    NATIVE_ARRAY = 0x2A,
    NATIVE_CUSTOM = 0x2C,
    NATIVE_ERROR,
    NATIVE_INSPECTABLE,
    NATIVE_RUNTIME_STRING,
    NATIVE_UTF8_STRING,
    NATIVE_UNSPECIFIED = 0x50,
};

static bool is_native_type(uint32_t type)
{
    return type >= NATIVE_BOOLEAN && type <= NATIVE_UTF8_STRING && type != 0x27 && type != 0x29;
}

/* Operands at the end of a descriptor may be left out. */
static uint32_t optional_number(struct cursor *cursor, uint32_t otherwise)
{
    return cursor_left(cursor) == 0 ? otherwise : cursor_compressed(cursor);
}

static void read_element_type(struct cursor *cursor)
{
    uint32_t type = optional_number(cursor, NATIVE_UNSPECIFIED);
    cursor->failed |= type != NATIVE_UNSPECIFIED && !is_native_type(type);
}

/* `parameter_count` is that of the method whose parameter it describes; a field has none. */
static bool descriptor_parses(struct bytes blob, bool of_field, uint32_t parameter_count)
{
    struct cursor cursor = cursor_at(blob, 0);
    uint8_t type = cursor_u8(&cursor);
    if (type == NATIVE_FIXED_STRING || type == NATIVE_FIXED_ARRAY) {
        cursor.failed = !of_field;
        cursor_compressed(&cursor);
        if (type == NATIVE_FIXED_ARRAY)
            read_element_type(&cursor);
    } else if (type == NATIVE_ARRAY) {
        read_element_type(&cursor);
        uint32_t parameter = optional_number(&cursor, 0);
        optional_number(&cursor, 0);
        bool has_parameter = optional_number(&cursor, parameter != 0) & 1;
        cursor.failed |= has_parameter && parameter >= parameter_count;
    } else if (type == NATIVE_SAFE_ARRAY) {
        optional_number(&cursor, 0);
        cursor_bytes(&cursor, optional_number(&cursor, 0));
    } else if (type == NATIVE_CUSTOM) {
        for (int string = 0; string < 4; string++)
            cursor_counted(&cursor);
    } else if (type == NATIVE_UNKNOWN_INTERFACE || type == NATIVE_DISPATCH_INTERFACE || type == NATIVE_INTERFACE) {
        optional_number(&cursor, 0);
    }
    return is_native_type(type) && !cursor.failed && cursor_left(&cursor) == 0;
}

#define BIT(type) ((uint64_t)1 << NATIVE_##type)
#define BITS(first, last) (2 * BIT(last) - BIT(first))

/* The native types that a managed type can be marshalled as, by its family. Sizes are for the runtime to compare. */
static uint64_t suitable_types(const struct checker *checker, const struct signature_node *type)
{
    uint64_t integers = BITS(I1, U8) | BITS(INT, UINT) | BIT(ERROR);
    uint64_t strings = BITS(COUNTED_STRING, FIXED_STRING) | BITS(BY_VALUE_STRING, PLATFORM_COUNTED_STRING) |
                       BITS(RUNTIME_STRING, UTF8_STRING);
    uint64_t arrays = BITS(SAFE_ARRAY, FIXED_ARRAY) | BIT(ARRAY);
    uint64_t interfaces = BITS(UNKNOWN_INTERFACE, DISPATCH_INTERFACE) | BIT(INTERFACE) | BIT(INSPECTABLE);
    const struct type_facts *facts = facts_of_node(checker, type);
    switch (type->element) {
    case ELEMENT_BOOLEAN:
        return BIT(BOOLEAN) | BIT(VARIANT_BOOLEAN) | integers;
    case ELEMENT_CHAR ... ELEMENT_U8:
        return integers;
    case ELEMENT_R4 ... ELEMENT_R8:
        return BITS(R4, R8);
    case ELEMENT_STRING:
        return strings | BIT(CUSTOM);
    case ELEMENT_VECTOR:
    case ELEMENT_ARRAY:
        return arrays | interfaces | BIT(CUSTOM);
    case ELEMENT_CLASS:
        /* StringBuilder and System.Array are classes too. */
        if (facts->category == CATEGORY_UNKNOWN || facts->definition.lookup != checker->lookup)
            return ~integers;
        return ~(integers | (facts->category == CATEGORY_DELEGATE ? 0 : BIT(FUNCTION)));
    default:
        return UINT64_MAX;
    }
}

static void check_descriptor(struct checker *checker, struct token row)
{
    struct token parent = checker_ref(checker, row, FIELD_MARSHAL_PARENT);
    bool of_field = token_table(parent) == TABLE_FIELD;
    const struct signature_node *root =
        checker_signature(checker, of_field ? parent : lookup_owner(checker->lookup, parent))->root;
    struct bytes blob = image_blob(checker->image, row, FIELD_MARSHAL_NATIVE_TYPE);
    uint32_t position = of_field ? 0 : checker_cell(checker, parent, PARAM_SEQUENCE);
    if (!require(checker, descriptor_parses(blob, of_field, root->child_count - 1), RULE_MARSHALLING, row, NULL) ||
        position >= root->child_count || !checker_spend(checker, position, row))
        return;
    const struct signature_node *type = root->child;
    while (position-- != 0)
        type = type->sibling;
    type = signature_unmodified(type);
    if (type->element == ELEMENT_BYREF)
        type = signature_unmodified(type->child);
    require(checker, suitable_types(checker, type) >> blob.data[0] & 1, RULE_MARSHALLING, row,
            "the managed type cannot become that native type");
}

void check_marshalling(struct checker *checker)
{
    checker_each(checker, TABLE_FIELD_MARSHAL, check_descriptor);
}
