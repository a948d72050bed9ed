/* Type declarations (ECMA-335 II.10), and the members that belong to none. */
#include "lib/metadata/flags.h"
#include "lib/metadata/listing/printer.h"

enum { INDENT_LIMIT = 32 };

const struct flag_word listing_type_flags[] = {
    FLAG_BIT(TYPE_INTERFACE, "interface"),
    {TYPE_VISIBILITY_MASK, TYPE_PUBLIC, "public"},
    {TYPE_VISIBILITY_MASK, TYPE_NESTED_PUBLIC, "nested public"},
    {TYPE_VISIBILITY_MASK, TYPE_NESTED_PRIVATE, "nested private"},
    {TYPE_VISIBILITY_MASK, 4, "nested family"},
    {TYPE_VISIBILITY_MASK, 5, "nested assembly"},
    {TYPE_VISIBILITY_MASK, 6, "nested famandassem"},
    {TYPE_VISIBILITY_MASK, 7, "nested famorassem"},
    {TYPE_LAYOUT_MASK, TYPE_SEQUENTIAL_LAYOUT, "sequential"},
    {TYPE_LAYOUT_MASK, TYPE_EXPLICIT_LAYOUT, "explicit"},
    {TYPE_STRING_FORMAT_MASK, 0x10000, "unicode"},
    {TYPE_STRING_FORMAT_MASK, 0x20000, "autochar"},
    FLAG_BIT(TYPE_ABSTRACT, "abstract"),
    FLAG_BIT(TYPE_SEALED, "sealed"),
    FLAG_BIT(TYPE_SPECIAL_NAME, "specialname"),
    FLAG_BIT(TYPE_RUNTIME_SPECIAL_NAME, "rtspecialname"),
    FLAG_BIT(TYPE_IMPORT, "import"),
    FLAG_BIT(TYPE_SERIALIZABLE, "serializable"),
    FLAG_BIT(TYPE_WINDOWS_RUNTIME, "windowsruntime"),
    FLAG_BIT(TYPE_BEFORE_FIELD_INIT, "beforefieldinit"),
    {0},
};

typedef void member_printer(struct printer *printer, struct token member);

/* A Ptr table can name a row twice, or one that does not exist. Such a Ptr row shows among the remaining rows. */
static void print_members(struct printer *printer, struct span members, member_printer *print)
{
    SPAN_EACH (member, printer, members)
        if (printer_claim(printer, member))
            print(printer, member);
}

static void print_mapped_members(struct printer *printer, struct token type, enum column list, member_printer *print)
{
    struct token map = lookup_child(printer->lookup, column_table(list), type);
    struct span members = lookup_members(printer->lookup, map, list);
    if (members.count != 0)
        printer_claim(printer, map);
    print_members(printer, members, print);
}

static void print_heading(struct printer *printer, struct token type, bool nested)
{
    uint32_t flags = image_cell(printer->image, type, TYPE_DEF_FLAGS);
    print_line(printer, ".class");
    print_flags(printer, listing_type_flags, flags & ~(uint32_t)TYPE_HAS_SECURITY);
    print_text(printer, " ");
    print_full_name(printer, type);
    print_generic_parameters(printer, type);
    if (!token_is_nil(image_ref(printer->image, type, TYPE_DEF_EXTENDS))) {
        print_text(printer, " extends ");
        print_type_cell(printer, type, TYPE_DEF_EXTENDS);
    } else if ((flags & TYPE_INTERFACE) == 0 && !lookup_type_is(printer->lookup, type, "System", "Object")) {
        print_fault(printer, "no base type");
    }
    const char *separator = " implements ";
    CHILD_EACH (row, printer, TABLE_INTERFACE_IMPL, type) {
        printer_claim(printer, row);
        print_text(printer, separator);
        print_type_cell(printer, row, INTERFACE_IMPL_INTERFACE);
        separator = ", ";
    }
    print_security_flag(printer, flags & TYPE_HAS_SECURITY, type);
    if (nested != ((flags & TYPE_VISIBILITY_MASK) >= TYPE_NESTED_PUBLIC))
        print_fault(printer, nested ? "nested, but not flagged so" : "flagged as nested, but in no type above");
}

static void print_descriptions(struct printer *printer, struct token type)
{
    struct token layout = printer_claim_child(printer, TABLE_CLASS_LAYOUT, type);
    if (!token_is_nil(layout)) {
        print_line(printer, "");
        print_format(printer, ".pack %u\n", image_cell(printer->image, layout, CLASS_LAYOUT_PACKING_SIZE));
        print_line(printer, "");
        print_format(printer, ".size %u\n", image_cell(printer->image, layout, CLASS_LAYOUT_CLASS_SIZE));
    }
    print_attributes(printer, type);
    print_security(printer, type);
    print_generic_attributes(printer, type);
    CHILD_EACH (row, printer, TABLE_INTERFACE_IMPL, type) {
        if (!printer_has_child(printer, TABLE_CUSTOM_ATTRIBUTE, row))
            continue;
        print_line(printer, ".interfaceimpl type ");
        print_type_cell(printer, row, INTERFACE_IMPL_INTERFACE);
        print_text(printer, "\n");
        print_attributes(printer, row);
    }
}

static void print_overrides(struct printer *printer, struct token type)
{
    CHILD_EACH (row, printer, TABLE_METHOD_IMPL, type) {
        printer_claim(printer, row);
        print_line(printer, ".override method ");
        print_member_cell(printer, row, METHOD_IMPL_DECLARATION);
        print_text(printer, "\n");
        print_line(printer, "    with method ");
        print_member_cell(printer, row, METHOD_IMPL_BODY);
        print_text(printer, "\n");
    }
}

static void print_class(struct printer *printer, struct token type, bool nested)
{
    printer->type = type;
    print_heading(printer, type, nested);
    print_open(printer);
    print_descriptions(printer, type);
    SPAN_EACH (row, printer, lookup_nested(printer->lookup, type)) {
        struct token inner = image_ref(printer->image, row, NESTED_CLASS_NESTED);
        if (printer->indent < INDENT_LIMIT &&
            token_equal(row, lookup_child(printer->lookup, TABLE_NESTED_CLASS, inner)) &&
            printer_claim(printer, inner)) {
            printer_claim(printer, row);
            print_class(printer, inner, true);
        }
    }
    printer->type = type;
    print_members(printer, lookup_members(printer->lookup, type, TYPE_DEF_FIELD_LIST), print_field);
    print_members(printer, lookup_members(printer->lookup, type, TYPE_DEF_METHOD_LIST), print_method);
    print_overrides(printer, type);
    print_mapped_members(printer, type, EVENT_MAP_EVENT_LIST, print_event);
    print_mapped_members(printer, type, PROPERTY_MAP_PROPERTY_LIST, print_property);
    print_close(printer);
    printer->type = TOKEN_NIL;
}

/* II.10.8: the first type holds the global members. */
static void print_globals(struct printer *printer)
{
    struct token type = token_make(TABLE_TYPE_DEF, 1);
    if (!printer_claim(printer, type))
        return;
    struct span fields = lookup_members(printer->lookup, type, TYPE_DEF_FIELD_LIST);
    struct span methods = lookup_members(printer->lookup, type, TYPE_DEF_METHOD_LIST);
    if (!lookup_type_is(printer->lookup, type, "", "<Module>") ||
        printer_item(printer, type, TYPE_DEF_NAMESPACE).data == NULL ||
        image_cell(printer->image, type, TYPE_DEF_FLAGS) != 0 ||
        image_cell(printer->image, type, TYPE_DEF_EXTENDS) != 0)
        print_row(printer, "\n// The global type is ", type);
    print_text(printer, fields.count + methods.count == 0 ? "" : "\n");
    print_members(printer, fields, print_field);
    print_members(printer, methods, print_method);
}

static void print_strays(struct printer *printer, enum table table, member_printer *print)
{
    IMAGE_EACH (member, printer->image, table) {
        if (printer->budget == 0 || !printer_claim(printer, member))
            continue;
        print_text(printer, "\n//! ");
        print_token(printer, member);
        print_text(printer, " belongs to no type:\n");
        print(printer, member);
    }
}

void print_types(struct printer *printer)
{
    print_globals(printer);
    IMAGE_EACH (type, printer->image, TABLE_TYPE_DEF) {
        if (!printer_has_child(printer, TABLE_NESTED_CLASS, type) && printer_claim(printer, type)) {
            print_text(printer, "\n");
            print_class(printer, type, false);
        }
    }
    IMAGE_EACH (type, printer->image, TABLE_TYPE_DEF) {
        if (printer_claim(printer, type)) {
            print_row(printer, "\n//! This nesting cannot be followed from a top-level type: ",
                      printer_claim_child(printer, TABLE_NESTED_CLASS, type));
            print_class(printer, type, true);
        }
    }
    print_strays(printer, TABLE_FIELD, print_field);
    print_strays(printer, TABLE_METHOD_DEF, print_method);
    print_strays(printer, TABLE_EVENT, print_event);
    print_strays(printer, TABLE_PROPERTY, print_property);
}
