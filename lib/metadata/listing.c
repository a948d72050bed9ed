#include "lib/metadata/listing/printer.h"

static void index_assembly_refs(struct printer *printer)
{
    IMAGE_EACH (reference, printer->image, TABLE_ASSEMBLY_REF) {
        uint64_t *first = map_slot(&printer->assembly_refs, printer_item(printer, reference, ASSEMBLY_REF_NAME), 0);
        if (*first == 0)
            *first = reference.value;
    }
}

void listing_stream(const struct lookup *lookup, enum listing_view view, listing_sink *sink, void *context)
{
    ARENA_SCOPED(arena);
    struct printer printer = {
        .lookup = lookup,
        .image = &lookup->image,
        .sink = sink,
        .context = context,
        .budget = LISTING_GROWTH_LIMIT * lookup->image.pe.file.size,
        .assembly_refs.arena = &arena,
        .data_labels.arena = &arena,
        .field_data = {.scratch = &arena, .lookup = lookup},
    };
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (image_count(printer.image, table) != 0)
            printer.shown[table] = ARENA_ARRAY(&arena, bool, image_count(printer.image, table));
    index_assembly_refs(&printer);
    if (view == LISTING_IL) {
        print_container_notes(&printer);
        print_manifest(&printer);
        print_types(&printer);
        print_remaining_rows(&printer);
    } else {
        print_tables(&printer);
    }
    printer_flush(&printer);
    if (printer.budget == 0)
        sink(context, BYTES("\n//! The listing stops here: it has outgrown its limit of 128 times the file.\n"));
}

static void append(void *out, struct bytes text)
{
    buffer_append(out, text);
}

void listing_write(struct buffer *out, const struct lookup *lookup)
{
    listing_stream(lookup, LISTING_IL, append, out);
}

void listing_write_tables(struct buffer *out, const struct lookup *lookup)
{
    listing_stream(lookup, LISTING_TABLES, append, out);
}
