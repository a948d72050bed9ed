/* Rows as they are stored, driven by the schema. */
#include "lib/metadata/listing/printer.h"

static void print_heap_cell(struct printer *printer, struct token row, enum column column)
{
    struct bytes item = printer_item(printer, row, column);
    if (item.data == NULL) {
        print_format(printer, "0x%X", image_cell(printer->image, row, column));
        print_fault(printer, "outside its heap");
    } else if (schema_column(column)->kind == COLUMN_STRING) {
        print_quoted(printer, item, '"');
    } else {
        print_text(printer, "(");
        print_hex(printer, item);
        print_text(printer, ")");
        if (column_is_signature(column)) {
            print_text(printer, " ");
            print_signature(printer, row, column);
        }
    }
}

/* The token, and the name of its row if that has one. */
static void print_reference_cell(struct printer *printer, struct token row, enum column column)
{
    struct token target = image_ref(printer->image, row, column);
    if (token_is_nil(target) && schema_column(column)->role == ROLE_OPTIONAL) {
        print_text(printer, "nil");
        return;
    }
    if (!printer_cell_exists(printer, row, column))
        return;
    print_token(printer, target);
    SCHEMA_EACH_COLUMN (name, token_table(target)) {
        if (schema_column(name)->kind == COLUMN_STRING) {
            print_text(printer, " ");
            print_quoted(printer, printer_item(printer, target, name), '"');
            break;
        }
    }
}

static void print_cell(struct printer *printer, struct token row, enum column column)
{
    const struct column_schema *schema = schema_column(column);
    uint32_t value = image_cell(printer->image, row, column);
    print_text(printer, schema->name);
    print_text(printer, "=");
    if (column_is_reference(column))
        print_reference_cell(printer, row, column);
    else if (schema->kind == COLUMN_STRING || schema->kind == COLUMN_GUID || schema->kind == COLUMN_BLOB)
        print_heap_cell(printer, row, column);
    else if (schema->defined_bits != 0 || schema->kind == COLUMN_ADDRESS ||
             (value > 0xFFFF && schema->kind != COLUMN_LIST))
        print_format(printer, "0x%X", value);
    else
        print_format(printer, "%u", value);
}

void print_row(struct printer *printer, const char *start, struct token row)
{
    if (printer->budget == 0)
        return;
    printer->raw = true;
    print_line(printer, start);
    print_token(printer, row);
    SCHEMA_EACH_COLUMN (column, token_table(row)) {
        print_text(printer, column_position(column) == 0 ? ": " : ", ");
        print_cell(printer, row, column);
    }
    print_text(printer, "\n");
    printer->raw = false;
}

/* A Ptr row that changes no order says nothing beyond there being a Ptr table. */
static bool is_plain_pointer(const struct image *image, struct token row)
{
    const struct list_schema *list = schema_list_of(token_table(row));
    return list != NULL && list->pointers == token_table(row) &&
           image_count(image, list->pointers) == image_count(image, list->members) &&
           image_cell(image, row, column_make(list->pointers, 0)) == token_row(row);
}

/* A type that only a blob names, or nothing does, still makes a TypeRef. */
static void print_unused_type_refs(struct printer *printer)
{
    IMAGE_EACH (type, printer->image, TABLE_TYPE_REF) {
        if (printer->budget == 0 || printer_has_shown(printer, type))
            continue;
        print_text(printer, ".typelist { ");
        print_type_token(printer, type);
        print_text(printer, " }\n");
    }
}

void print_remaining_rows(struct printer *printer)
{
    print_unused_type_refs(printer);
    const char *heading = "\n// Rows that the text above does not show:\n";
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        uint32_t plain = 0;
        IMAGE_EACH (row, printer->image, table) {
            if (printer_has_shown(printer, row))
                continue;
            print_text(printer, heading);
            heading = "";
            if (is_plain_pointer(printer->image, row))
                plain++;
            else
                print_row(printer, "// ", row);
        }
        if (plain != 0)
            print_format(printer, "// %s: %u rows that each name the row of their own number\n",
                         schema_tables[table].name, plain);
    }
}

void print_tables(struct printer *printer)
{
    const struct image *image = printer->image;
    print_container_notes(printer);
    for (size_t index = 0; index < image->stream_count; index++) {
        print_text(printer, "Stream ");
        print_quoted(printer, image->streams[index].name, '"');
        print_format(printer, ": %zu bytes\n", image->streams[index].data.size);
    }
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (image->present >> table & 1)
            print_format(printer, "\nTable 0x%02X, %s (%s): %u x %u bytes\n", table, schema_tables[table].name,
                         schema_tables[table].section, image_count(image, table), image->tables[table].row_size);
        IMAGE_EACH (row, image, table)
            print_row(printer, "", row);
    }
}
