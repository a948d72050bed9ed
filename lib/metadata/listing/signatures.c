/* Signatures (ECMA-335 II.23.2) in the syntax of II.7.1. */
#include "lib/base/cursor.h"
#include "lib/metadata/listing/printer.h"

enum { RANK_LIMIT = 32, NAMED_VARIABLE_LIMIT = 32 };

static const char *const simple_types[] = {
    [ELEMENT_VOID] = "void",
    [ELEMENT_BOOLEAN] = "bool",
    [ELEMENT_CHAR] = "char",
    [ELEMENT_I1] = "int8",
    [ELEMENT_U1] = "uint8",
    [ELEMENT_I2] = "int16",
    [ELEMENT_U2] = "uint16",
    [ELEMENT_I4] = "int32",
    [ELEMENT_U4] = "uint32",
    [ELEMENT_I8] = "int64",
    [ELEMENT_U8] = "uint64",
    [ELEMENT_R4] = "float32",
    [ELEMENT_R8] = "float64",
    [ELEMENT_STRING] = "string",
    [ELEMENT_TYPED_REFERENCE] = "typedref",
    [ELEMENT_NATIVE_INT] = "native int",
    [ELEMENT_NATIVE_UINT] = "native uint",
    [ELEMENT_OBJECT] = "object",
};

static bool is_method_convention(unsigned convention)
{
    return (convention & CONVENTION_MASK) <= CONVENTION_VARARG ||
           (convention & CONVENTION_MASK) == CONVENTION_UNMANAGED;
}

static bool fits_column(unsigned convention, enum blob_kind kind)
{
    switch (kind) {
    case BLOB_FIELD_SIGNATURE:
        return convention == CONVENTION_FIELD;
    case BLOB_METHOD_SIGNATURE:
        return is_method_convention(convention);
    case BLOB_MEMBER_SIGNATURE:
        return convention == CONVENTION_FIELD || is_method_convention(convention);
    case BLOB_STAND_ALONE_SIGNATURE:
        return convention == CONVENTION_LOCALS || convention == CONVENTION_FIELD || is_method_convention(convention);
    case BLOB_PROPERTY_SIGNATURE:
        return (convention & ~(unsigned)CONVENTION_HAS_THIS) == CONVENTION_PROPERTY;
    case BLOB_INSTANTIATION:
        return convention == CONVENTION_INSTANTIATION;
    default:
        return true;
    }
}

static void print_bytes_at_fault(struct printer *printer, const char *reason, struct bytes bytes)
{
    print_format(printer, "/*! %s: (", reason);
    print_hex(printer, bytes);
    print_text(printer, ") */ ");
}

const struct signature_node *printer_signature(struct printer *printer, struct arena *arena, struct token row,
                                               enum column column)
{
    struct bytes blob = printer_item(printer, row, column);
    if (blob.data == NULL) {
        print_format(printer, "/*! the signature 0x%X lies outside #Blob */ ", image_cell(printer->image, row, column));
        return NULL;
    }
    struct error error = {.reason = "the signature is of the wrong kind"};
    const struct signature_node *root = signature_parse(arena, blob, schema_column(column)->blob, &error);
    if (root == NULL || !fits_column(root->convention, schema_column(column)->blob)) {
        print_bytes_at_fault(printer, error.reason, blob);
        return NULL;
    }
    if (root->end != blob.size)
        print_bytes_at_fault(printer, "bytes follow the signature", bytes_from(blob, root->end));
    return root;
}

/* The row that gives a variable a name of its own, or nil. */
static struct token find_variable(struct printer *printer, struct token owner, uint32_t number)
{
    struct span parameters = lookup_children(printer->lookup, TABLE_GENERIC_PARAM, owner);
    if (number >= parameters.count || number >= NAMED_VARIABLE_LIMIT)
        return TOKEN_NIL;
    struct token found = span_at(parameters, number);
    struct bytes name = printer_item(printer, found, GENERIC_PARAM_NAME);
    for (uint32_t index = 0; index < number; index++)
        if (bytes_equal(name, printer_item(printer, span_at(parameters, index), GENERIC_PARAM_NAME)))
            return TOKEN_NIL;
    return name.size != 0 && image_cell(printer->image, found, GENERIC_PARAM_NUMBER) == number ? found : TOKEN_NIL;
}

static void print_variable(struct printer *printer, const char *mark, struct token owner, uint32_t number)
{
    struct token parameter = find_variable(printer, owner, number);
    print_text(printer, mark);
    if (token_is_nil(parameter))
        print_format(printer, "%u", number);
    else
        print_name(printer, parameter, GENERIC_PARAM_NAME);
}

/* II.23.2.13 and II.14.2. */
static void print_shape(struct printer *printer, struct bytes shape)
{
    struct cursor sizes = cursor_at(shape, 0);
    uint32_t rank = cursor_compressed(&sizes), size_count = cursor_compressed(&sizes);
    struct cursor bounds = sizes;
    for (uint32_t index = 0; index < size_count; index++)
        cursor_compressed(&bounds);
    uint32_t bound_count = cursor_compressed(&bounds);
    print_text(printer, "[");
    if (rank == 0 || rank > RANK_LIMIT || size_count > rank || bound_count > rank) {
        print_format(printer, "/*! rank %u with %u sizes and %u lower bounds: (", rank, size_count, bound_count);
        print_hex(printer, shape);
        print_text(printer, ") */]");
        return;
    }
    for (uint32_t index = 0; index < rank; index++) {
        print_text(printer, index == 0 ? "" : ",");
        long low = index < bound_count ? cursor_compressed_signed(&bounds) : 0;
        long size = index < size_count ? cursor_compressed(&sizes) : 0;
        if (index < bound_count && index < size_count)
            print_format(printer, "%ld...%ld", low, low + size - 1);
        else if (index < bound_count)
            print_format(printer, "%ld...", low);
        else if (index < size_count)
            print_format(printer, "%ld", size);
        else if (rank == 1)
            print_text(printer, "...");
    }
    print_text(printer, "]");
}

void print_convention(struct printer *printer, const struct signature_node *method)
{
    static const char *const kinds[CONVENTION_MASK + 1] = {
        [CONVENTION_DEFAULT] = "",
        [CONVENTION_C] = "unmanaged cdecl ",
        [CONVENTION_STANDARD] = "unmanaged stdcall ",
        [CONVENTION_THIS] = "unmanaged thiscall ",
        [CONVENTION_FAST] = "unmanaged fastcall ",
        [CONVENTION_VARARG] = "vararg ",
        [CONVENTION_UNMANAGED] = "unmanaged ",
    };
    const char *kind = kinds[method->convention & CONVENTION_MASK];
    if (method->element == ELEMENT_ROOT && (method->convention & CONVENTION_MASK) == CONVENTION_PROPERTY)
        kind = "";
    if (kind == NULL || method->convention & 0x80) {
        print_format(printer, "callconv(0x%02X) /*! unknown convention */ ", method->convention);
        return;
    }
    print_text(printer, method->convention & CONVENTION_HAS_THIS ? "instance " : "");
    print_text(printer, method->convention & CONVENTION_EXPLICIT_THIS ? "explicit " : "");
    print_text(printer, kind);
    if (method->convention & CONVENTION_GENERIC && method->number == 0)
        print_text(printer, "/*! generic, with 0 parameters */ ");
}

static void print_call_site(struct printer *printer, const struct signature_node *method, const char *middle)
{
    print_convention(printer, method);
    print_type(printer, method->child);
    if (method->number != 0)
        print_format(printer, " /* with %u generic parameters */", method->number);
    print_text(printer, middle);
    print_type_list(printer, method->child->sibling);
    print_text(printer, ")");
}

/* What follows the type that a node wraps. */
static void print_suffix(struct printer *printer, const struct signature_node *type)
{
    switch (type->element) {
    case ELEMENT_ARRAY:
        print_shape(printer, type->shape);
        break;
    case ELEMENT_GENERIC_INSTANCE:
        print_text(printer, "<");
        print_type_list(printer, type->child->sibling);
        print_text(printer, ">");
        break;
    case ELEMENT_REQUIRED_MODIFIER:
    case ELEMENT_OPTIONAL_MODIFIER:
        print_text(printer, type->element == ELEMENT_REQUIRED_MODIFIER ? " modreq(" : " modopt(");
        print_type_token(printer, type->token);
        print_text(printer, ")");
        break;
    case ELEMENT_POINTER:
        print_text(printer, "*");
        break;
    case ELEMENT_BYREF:
        print_text(printer, "&");
        break;
    case ELEMENT_VECTOR:
        print_text(printer, "[]");
        break;
    default:
        print_text(printer, " pinned");
    }
}

void print_type(struct printer *printer, const struct signature_node *type)
{
    if (printer->budget == 0)
        return;
    switch (type->element) {
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE:
        print_text(printer, type->element == ELEMENT_CLASS ? "class " : "valuetype ");
        if (token_table(type->token) == TABLE_TYPE_SPEC)
            print_bad_token(printer, type->token);
        else
            print_type_token(printer, type->token);
        break;
    case ELEMENT_TYPE_VARIABLE:
        print_variable(printer, "!", printer->type, type->number);
        break;
    case ELEMENT_METHOD_VARIABLE:
        print_variable(printer, "!!", printer->method, type->number);
        break;
    case ELEMENT_FUNCTION_POINTER:
        print_text(printer, "method ");
        print_call_site(printer, type, " *(");
        break;
    case ELEMENT_SENTINEL:
        print_text(printer, "..., ");
        print_type(printer, type->child);
        break;
    default:
        if (type->child == NULL) {
            print_text(printer, simple_types[type->element]);
        } else {
            print_type(printer, type->child);
            print_suffix(printer, type);
        }
    }
}

void print_type_list(struct printer *printer, const struct signature_node *first)
{
    for (const struct signature_node *type = first; type != NULL; type = type->sibling) {
        print_text(printer, type == first ? "" : ", ");
        print_type(printer, type);
    }
}

void print_signature(struct printer *printer, struct token row, enum column column)
{
    ARENA_SCOPED(arena);
    const struct signature_node *root = printer_signature(printer, &arena, row, column);
    if (root == NULL)
        return;
    if (root->element != ELEMENT_ROOT)
        print_type(printer, root);
    else if (is_method_convention(root->convention) || column == PROPERTY_SIGNATURE)
        print_call_site(printer, root, "(");
    else
        print_type_list(printer, root->child);
}
