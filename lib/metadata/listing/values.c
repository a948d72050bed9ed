/* Literals and blobs: constants, marshalling descriptors, custom attributes and permission sets. */
#include "lib/base/cursor.h"
#include "lib/metadata/listing/printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BYTES_PER_LINE = 24, LEGIBLE_RUN = 4 };

static bool is_printable(unsigned code)
{
    return code >= ' ' && code <= '~';
}

/* Shows the bytes as text too, if some of them look like it. */
static void print_legible(struct printer *printer, struct bytes line)
{
    uint8_t text[BYTES_PER_LINE];
    size_t run = 0, longest = 0;
    for (size_t index = 0; index < line.size; index++) {
        bool printable = is_printable(line.data[index]);
        /* A backslash would join the next line to the comment. */
        text[index] = printable && line.data[index] != '\\' ? line.data[index] : '.';
        run = printable ? run + 1 : 0;
        longest = size_max(longest, run);
    }
    if (longest >= LEGIBLE_RUN) {
        print_text(printer, " // ");
        print_bytes(printer, (struct bytes){text, line.size});
    }
}

void print_data(struct printer *printer, struct bytes data)
{
    bool wraps = data.size > BYTES_PER_LINE;
    print_text(printer, data.size == 0 ? "()" : "(");
    for (size_t start = 0; start < data.size && printer->budget != 0; start += BYTES_PER_LINE) {
        struct bytes line = bytes_slice(data, start, size_min(BYTES_PER_LINE, data.size - start));
        if (wraps) {
            print_text(printer, "\n");
            print_line(printer, "    ");
        }
        print_hex(printer, line);
        print_text(printer, start + line.size == data.size ? ")" : "");
        print_legible(printer, line);
    }
}

void print_blob(struct printer *printer, struct token row, enum column column)
{
    struct bytes blob = printer_item(printer, row, column);
    print_data(printer, blob);
    if (blob.data == NULL)
        print_fault(printer, "0x%X lies outside #Blob", image_cell(printer->image, row, column));
}

void print_utf16(struct printer *printer, struct bytes text)
{
    ARENA_SCOPED(arena);
    uint8_t *narrow = arena_allocate(&arena, text.size / 2);
    bool plain = text.size % 2 == 0;
    for (size_t index = 0; plain && index < text.size / 2; index++) {
        unsigned code = load_u16(text.data + 2 * index);
        plain = is_printable(code) || code == '\n' || code == '\t' || code == '\r';
        narrow[index] = (uint8_t)code;
    }
    if (plain) {
        print_quoted(printer, (struct bytes){narrow, text.size / 2}, '"');
    } else {
        print_text(printer, "bytearray ");
        print_data(printer, text);
    }
}

/* The shortest decimal that reads back the same. Where none does, the bits, which ilasm takes as an integer. */
void print_real(struct printer *printer, uint64_t bits, size_t size, bool typed)
{
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    double value = size == sizeof narrow ? narrow : wide;
    if (bits != 0 && !isnormal(value)) {
        print_format(printer, "float%zu(0x%0*" PRIX64 ")", size * 8, (int)size * 2, bits);
        return;
    }
    char text[32];
    for (int digits = size == sizeof narrow ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        double again = strtod(text, NULL);
        if (size == sizeof narrow ? (float)again == narrow : again == wide)
            break;
    }
    if (typed)
        print_format(printer, "float%zu(", size * 8);
    print_format(printer, "%s%s%s", text, strpbrk(text, ".e") == NULL ? ".0" : "", typed ? ")" : "");
}

/* II.16.2. False if the type and the bytes make no literal. */
static bool print_literal(struct printer *printer, enum element type, struct bytes value)
{
    struct cursor cursor = cursor_at(value, 0);
    uint64_t bits = cursor_integer(&cursor, size_min(value.size, 8));
    unsigned width = (unsigned)value.size * 8;
    if (type == ELEMENT_STRING && value.size % 2 == 0)
        print_utf16(printer, value);
    else if (type == ELEMENT_CLASS && value.size == 4 && bits == 0)
        print_text(printer, "nullref");
    else if (type < ELEMENT_BOOLEAN || type > ELEMENT_R8 || value.size != element_size(type) ||
             (type == ELEMENT_BOOLEAN && bits > 1))
        return false;
    else if (type == ELEMENT_BOOLEAN)
        print_text(printer, bits ? "bool(true)" : "bool(false)");
    else if (type == ELEMENT_CHAR)
        print_format(printer, "char(0x%04" PRIX64 ")", bits);
    else if (type >= ELEMENT_R4)
        print_real(printer, bits, value.size, true);
    else if ((type - ELEMENT_I1) % 2 == 0)
        print_format(printer, "int%u(%" PRId64 ")", width, (int64_t)(bits << (64 - width)) >> (64 - width));
    else
        print_format(printer, "uint%u(%" PRIu64 ")", width, bits);
    return true;
}

void print_constant(struct printer *printer, struct token parent)
{
    struct token constant = printer_claim_child(printer, TABLE_CONSTANT, parent);
    if (token_is_nil(constant))
        return;
    uint32_t type = image_cell(printer->image, constant, CONSTANT_TYPE);
    struct bytes value = printer_item(printer, constant, CONSTANT_VALUE);
    print_text(printer, " = ");
    if (value.data == NULL || !print_literal(printer, type, value)) {
        print_format(printer, "/*! no constant of type 0x%02X */ bytearray ", type);
        print_blob(printer, constant, CONSTANT_VALUE);
    }
}

enum native_type { NATIVE_FIXED_STRING = 0x17, NATIVE_FIXED_ARRAY = 0x1E, NATIVE_ARRAY = 0x2A };

/* II.23.4 and II.7.4: the native types that take no operand. */
static const char *native_name(unsigned type)
{
    static const char *const names[] = {
        [0x02] = "bool",         [0x03] = "int8",     [0x04] = "uint8",     [0x05] = "int16",     [0x06] = "uint16",
        [0x07] = "int32",        [0x08] = "uint32",   [0x09] = "int64",     [0x0A] = "uint64",    [0x0B] = "float32",
        [0x0C] = "float64",      [0x0F] = "currency", [0x13] = "bstr",      [0x14] = "lpstr",     [0x15] = "lpwstr",
        [0x16] = "lptstr",       [0x19] = "iunknown", [0x1A] = "idispatch", [0x1B] = "struct",    [0x1C] = "interface",
        [0x1F] = "int",          [0x20] = "uint",     [0x22] = "byvalstr",  [0x23] = "ansi bstr", [0x24] = "tbstr",
        [0x25] = "variant bool", [0x26] = "method",   [0x28] = "as any",    [0x2B] = "lpstruct",  [0x2D] = "error",
    };
    return type < COUNT_OF(names) ? names[type] : NULL;
}

/* False for a descriptor that is better shown as bytes. */
static bool print_native_type(struct printer *printer, struct bytes blob)
{
    struct cursor cursor = cursor_at(blob, 0);
    unsigned type = cursor_u8(&cursor);
    bool counted = type == NATIVE_FIXED_STRING || type == NATIVE_FIXED_ARRAY;
    uint32_t count = counted ? cursor_compressed(&cursor) : 0;
    const char *name = type == NATIVE_FIXED_STRING                          ? ""
                       : type == NATIVE_FIXED_ARRAY || type == NATIVE_ARRAY ? native_name(cursor_u8(&cursor))
                                                                            : native_name(type);
    bool sized = type == NATIVE_ARRAY && cursor_left(&cursor) != 0;
    uint32_t parameter = sized ? cursor_compressed(&cursor) : 0;
    if (name == NULL || cursor.failed || cursor_left(&cursor) != 0)
        return false;
    if (counted)
        print_format(printer, type == NATIVE_FIXED_STRING ? "fixed sysstring [%u]" : "fixed array [%u] ", count);
    print_text(printer, name);
    if (sized)
        print_format(printer, "[+%u]", parameter);
    else if (type == NATIVE_ARRAY)
        print_text(printer, "[]");
    return true;
}

void print_marshal(struct printer *printer, struct token parent)
{
    struct token row = lookup_child(printer->lookup, TABLE_FIELD_MARSHAL, parent);
    struct bytes blob = token_is_nil(row) ? BYTES_NONE : printer_item(printer, row, FIELD_MARSHAL_NATIVE_TYPE);
    if (blob.data == NULL)
        return;
    printer_claim(printer, row);
    print_text(printer, " marshal(");
    if (!print_native_type(printer, blob)) {
        print_text(printer, "{");
        print_hex(printer, blob);
        print_text(printer, "}");
    }
    print_text(printer, ")");
}

void print_attributes(struct printer *printer, struct token parent)
{
    CHILD_EACH (attribute, printer, TABLE_CUSTOM_ATTRIBUTE, parent) {
        printer_claim(printer, attribute);
        print_line(printer, ".custom ");
        print_member_cell(printer, attribute, CUSTOM_ATTRIBUTE_CONSTRUCTOR);
        if (image_cell(printer->image, attribute, CUSTOM_ATTRIBUTE_VALUE) != 0) {
            print_text(printer, " = ");
            print_blob(printer, attribute, CUSTOM_ATTRIBUTE_VALUE);
        }
        print_text(printer, "\n");
    }
}

/* II.20 and II.22.11. */
void print_security(struct printer *printer, struct token parent)
{
    static const char *const actions[] = {
        "request",      "demand",           "assert",
        "deny",         "permitonly",       "linkcheck",
        "inheritcheck", "reqmin",           "reqopt",
        "reqrefuse",    "prejitgrant",      "prejitdeny",
        "noncasdemand", "noncaslinkdemand", "noncasinheritance",
    };
    CHILD_EACH (row, printer, TABLE_DECL_SECURITY, parent) {
        uint32_t action = image_cell(printer->image, row, DECL_SECURITY_ACTION);
        printer_claim(printer, row);
        print_line(printer, ".permissionset ");
        if (action - 1 < COUNT_OF(actions))
            print_text(printer, actions[action - 1]);
        else
            print_format(printer, "%u /*! no such action */", action);
        print_text(printer, " = ");
        print_blob(printer, row, DECL_SECURITY_PERMISSION_SET);
        print_text(printer, "\n");
    }
}
