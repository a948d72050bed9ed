/* What is unusual about the file around the rows: headers, streams, sort order and list starts. */
#include "lib/base/cursor.h"
#include "lib/metadata/listing/printer.h"

enum { DEBUG_ENTRY_LIMIT = 16 };

static void print_pe_notes(struct printer *printer)
{
    const struct pe *pe = &printer->image->pe;
    if (pe->header.pe32_plus || pe->header.machine != PE_MACHINE_I386)
        print_format(printer, "// The file is %s for machine 0x%04X.\n", pe->header.pe32_plus ? "PE32+" : "PE32",
                     pe->header.machine);
    if (pe->ready_to_run)
        print_text(printer, "// It holds ReadyToRun code, which is not listed.\n");
    if (pe->header.runtime_major != 2 || (pe->header.runtime_minor != 5 && pe->header.runtime_minor != 0))
        print_format(printer, "// The CLI header has version %u.%u.\n", pe->header.runtime_major,
                     pe->header.runtime_minor);
    struct token entry = pe->header.entry_point;
    if (entry.value != 0 && (token_table(entry) != TABLE_METHOD_DEF || !image_has(printer->image, entry)))
        print_format(printer, "//! The entry point 0x%08X is no method of this module.\n", entry.value);
    struct pe_debug_entry debug;
    for (size_t index = 0; index < DEBUG_ENTRY_LIMIT && pe_debug_entry(pe, index, &debug); index++) {
        if (debug.data.data == NULL)
            print_format(printer, "//! The debug entry of type %u lies outside the file.\n", debug.type);
        else
            print_format(printer, "// The debug directory has an entry of type %u and %zu bytes.\n", debug.type,
                         debug.data.size);
    }
}

static bool has_usual_streams(const struct image *image)
{
    static const char *const names[] = {"#~", "#Strings", "#US", "#GUID", "#Blob"};
    size_t found = 0;
    for (size_t name = 0; name < COUNT_OF(names); name++) {
        bool present = false;
        for (size_t index = 0; index < image->stream_count; index++)
            present |= bytes_are(image->streams[index].name, names[name]);
        found += present;
    }
    return found == image->stream_count;
}

static void print_metadata_notes(struct printer *printer)
{
    const struct image *image = printer->image;
    const struct metadata_header *header = &image->header;
    struct cursor cursor = cursor_at(header->version, 0);
    struct bytes version = cursor_terminated(&cursor);
    if (!bytes_are(version, "v4.0.30319") || header->root_major != 1 || header->root_minor != 1) {
        print_format(printer, "// The metadata has version %u.%u, ", header->root_major, header->root_minor);
        print_quoted(printer, cursor.failed ? header->version : version, '"');
        print_text(printer, ".\n");
    }
    if (header->tables_major != 2 || header->tables_minor != 0)
        print_format(printer, "// The tables have version %u.%u.\n", header->tables_major, header->tables_minor);
    unsigned needed = (image->strings.size > 0xFFFF ? HEAP_WIDE_STRINGS : 0) |
                      (image->guids.size > 0xFFFF ? HEAP_WIDE_GUIDS : 0) |
                      (image->blobs.size > 0xFFFF ? HEAP_WIDE_BLOBS : 0);
    if (header->heap_flags != needed)
        print_format(printer, "// The heap flags are 0x%02X.\n", header->heap_flags);
    if (has_usual_streams(image))
        return;
    for (size_t index = 0; index < image->stream_count; index++) {
        print_text(printer, index == 0 ? "// The streams are " : ", ");
        print_quoted(printer, image->streams[index].name, '"');
    }
    print_text(printer, ".\n");
}

static void print_order_notes(struct printer *printer)
{
    const struct image *image = printer->image;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        bool claimed = image->header.sorted >> table & 1;
        if (!image_is_sorted(image, table))
            print_format(printer, "//! The %s table is not sorted, and is %smarked as sorted.\n",
                         schema_tables[table].name, claimed ? "" : "not ");
        else if (!claimed && image_count(image, table) > 1 && schema_tables[table].sort_key != COLUMN_NONE)
            print_format(printer, "// The %s table is not marked as sorted.\n", schema_tables[table].name);
    }
    for (const struct list_schema *list = schema_lists; list < schema_lists + LIST_COUNT; list++) {
        IMAGE_EACH (owner, image, column_table(list->column)) {
            uint32_t start = lookup_members(printer->lookup, owner, list->column).start;
            if (start == image_cell(image, owner, list->column))
                continue;
            print_format(printer, "//! This %s is out of range or order, and is taken as %u: ",
                         schema_column(list->column)->name, start);
            print_row(printer, "", owner);
        }
    }
}

void print_container_notes(struct printer *printer)
{
    print_pe_notes(printer);
    print_metadata_notes(printer);
    print_order_notes(printer);
}
