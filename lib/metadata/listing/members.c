/* Fields, properties and events (ECMA-335 II.16 to II.18). */
#include "lib/metadata/flags.h"
#include "lib/metadata/listing/printer.h"

static const struct flag_word field_words[] = {
    ACCESS_WORDS,
    FLAG_BIT(FIELD_STATIC, "static"),
    FLAG_BIT(FIELD_INIT_ONLY, "initonly"),
    FLAG_BIT(FIELD_LITERAL, "literal"),
    FLAG_BIT(FIELD_NOT_SERIALIZED, "notserialized"),
    FLAG_BIT(FIELD_SPECIAL_NAME, "specialname"),
    FLAG_BIT(FIELD_RUNTIME_SPECIAL_NAME, "rtspecialname"),
    FLAG_BIT(FIELD_HAS_RVA, ""),
    FLAG_BIT(FIELD_HAS_MARSHAL, ""),
    FLAG_BIT(FIELD_HAS_DEFAULT, ""),
    {0},
};

/* Properties and events keep these two bits where fields do. */
static const struct flag_word association_words[] = {
    FLAG_BIT(FIELD_SPECIAL_NAME, "specialname"),
    FLAG_BIT(FIELD_RUNTIME_SPECIAL_NAME, "rtspecialname"),
    {0},
};

/* Data is labelled by the first row that points at it, so the listing does not depend on the file's layout. */
static uint32_t data_label(struct printer *printer, struct token row)
{
    uint64_t *label = map_slot(&printer->data_labels, BYTES(""), image_cell(printer->image, row, FIELD_RVA_RVA));
    if (*label == 0)
        *label = token_row(row);
    return (uint32_t)*label;
}

static void print_field_data(struct printer *printer, struct token row)
{
    struct field_data data = field_data_read(&printer->field_data, row);
    if (data.bytes.data == NULL) {
        print_line(printer, "");
        print_format(printer, "//! Its data at RVA 0x%X lies outside every section.\n",
                     image_cell(printer->image, row, FIELD_RVA_RVA));
    } else if (data_label(printer, row) == token_row(row)) {
        print_line(printer, data.own_section ? ".data" : ".data cil");
        print_format(printer, " D_%u = bytearray ", token_row(row));
        print_data(printer, data.bytes);
        print_text(printer, "\n");
    }
}

void print_field(struct printer *printer, struct token field)
{
    uint32_t flags = image_cell(printer->image, field, FIELD_FLAGS);
    struct token layout = printer_claim_child(printer, TABLE_FIELD_LAYOUT, field);
    struct token data = printer_claim_child(printer, TABLE_FIELD_RVA, field);
    print_line(printer, ".field");
    if (!token_is_nil(layout))
        print_format(printer, " [%u]", image_cell(printer->image, layout, FIELD_LAYOUT_OFFSET));
    print_flags(printer, field_words, flags);
    print_marshal(printer, field);
    print_text(printer, " ");
    print_signature(printer, field, FIELD_SIGNATURE);
    print_text(printer, " ");
    print_name(printer, field, FIELD_NAME);
    if (!token_is_nil(data))
        print_format(printer, " at D_%u", data_label(printer, data));
    print_announced(printer, flags & FIELD_HAS_RVA, TABLE_FIELD_RVA, field);
    print_announced(printer, flags & FIELD_HAS_MARSHAL, TABLE_FIELD_MARSHAL, field);
    print_announced(printer, flags & FIELD_HAS_DEFAULT, TABLE_CONSTANT, field);
    print_constant(printer, field);
    print_text(printer, "\n");
    print_attributes(printer, field);
    if (!token_is_nil(data))
        print_field_data(printer, data);
}

static void print_accessors(struct printer *printer, struct token association)
{
    static const char *const directives[] = {
        [SEMANTICS_SETTER] = ".set ", [SEMANTICS_GETTER] = ".get ",      [SEMANTICS_OTHER] = ".other ",
        [SEMANTICS_ADD] = ".addon ",  [SEMANTICS_REMOVE] = ".removeon ", [SEMANTICS_FIRE] = ".fire ",
    };
    print_open(printer);
    print_attributes(printer, association);
    CHILD_EACH (row, printer, TABLE_METHOD_SEMANTICS, association) {
        uint32_t flags = image_cell(printer->image, row, METHOD_SEMANTICS_FLAGS);
        const char *directive = flags < COUNT_OF(directives) ? directives[flags] : NULL;
        printer_claim(printer, row);
        print_line(printer, directive == NULL ? ".other " : directive);
        print_member_cell(printer, row, METHOD_SEMANTICS_METHOD);
        if (directive == NULL)
            print_fault(printer, "with semantics 0x%X", flags);
        print_text(printer, "\n");
    }
    print_close(printer);
}

void print_property(struct printer *printer, struct token property)
{
    ARENA_SCOPED(arena);
    uint32_t flags = image_cell(printer->image, property, PROPERTY_FLAGS);
    print_line(printer, ".property");
    print_flags(printer, association_words, flags & ~(uint32_t)PROPERTY_HAS_DEFAULT);
    print_text(printer, " ");
    const struct signature_node *root = printer_signature(printer, &arena, property, PROPERTY_SIGNATURE);
    if (root != NULL) {
        print_convention(printer, root);
        print_type(printer, root->child);
        print_text(printer, " ");
    }
    print_name(printer, property, PROPERTY_NAME);
    print_text(printer, "(");
    print_type_list(printer, root == NULL ? NULL : root->child->sibling);
    print_text(printer, ")");
    print_announced(printer, flags & PROPERTY_HAS_DEFAULT, TABLE_CONSTANT, property);
    print_constant(printer, property);
    print_accessors(printer, property);
}

void print_event(struct printer *printer, struct token event)
{
    print_line(printer, ".event");
    print_flags(printer, association_words, image_cell(printer->image, event, EVENT_FLAGS));
    print_text(printer, " ");
    if (!token_is_nil(image_ref(printer->image, event, EVENT_TYPE))) {
        print_type_cell(printer, event, EVENT_TYPE);
        print_text(printer, " ");
    }
    print_name(printer, event, EVENT_NAME);
    print_accessors(printer, event);
}
