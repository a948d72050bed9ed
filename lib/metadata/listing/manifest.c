/* The assembly, the module and what they refer to (ECMA-335 II.6). */
#include "lib/metadata/flags.h"
#include "lib/metadata/listing/printer.h"

enum { RESOURCE_PREVIEW = 48, EXPORT_NESTING_LIMIT = 32, FILE_HAS_NO_METADATA = 0x1 };

static const struct flag_word assembly_words[] = {
    FLAG_BIT(ASSEMBLY_HAS_PUBLIC_KEY, ""),
    FLAG_BIT(0x100, "retargetable"),
    {0xE00, 0x200, "windowsruntime"},
    {0x70, 0x10, "cil"},
    {0x70, 0x20, "x86"},
    {0x70, 0x40, "amd64"},
    {0x70, 0x50, "arm"},
    {0x70, 0x60, "arm64"},
    {0x70, 0x70, "noplatform"},
    {0},
};

static void print_blob_line(struct printer *printer, const char *start, struct token row, enum column column)
{
    if (image_cell(printer->image, row, column) == 0)
        return;
    print_line(printer, start);
    print_blob(printer, row, column);
    print_text(printer, "\n");
}

/* Assembly and AssemblyRef rows both hold a version, flags, a key, a name and a culture, in that order. */
static void print_identity(struct printer *printer, struct token row, enum column major)
{
    const struct image *image = printer->image;
    enum column flags = major + 4, key = major + 5, culture = major + 7;
    bool full_key = image_cell(image, row, flags) & ASSEMBLY_HAS_PUBLIC_KEY;
    print_attributes(printer, row);
    print_blob_line(printer, full_key || major == ASSEMBLY_MAJOR ? ".publickey = " : ".publickeytoken = ", row, key);
    if (full_key && image_cell(image, row, key) == 0)
        print_line(printer, "//! It is flagged as having a public key, but has none.\n");
    print_line(printer, "");
    print_format(printer, ".ver %u:%u:%u:%u\n", image_cell(image, row, major), image_cell(image, row, major + 1),
                 image_cell(image, row, major + 2), image_cell(image, row, major + 3));
    struct bytes name = printer_item(printer, row, culture);
    if (name.data == NULL) {
        print_row(printer, "//! ", row);
    } else if (name.size != 0) {
        print_line(printer, ".locale ");
        print_quoted(printer, name, '"');
        print_text(printer, "\n");
    }
}

static void print_assembly_ref(struct printer *printer, struct token row)
{
    print_text(printer, ".assembly extern");
    print_flags(printer, assembly_words, image_cell(printer->image, row, ASSEMBLY_REF_FLAGS));
    print_text(printer, " ");
    print_name(printer, row, ASSEMBLY_REF_NAME);
    if (map_get(&printer->assembly_refs, printer_item(printer, row, ASSEMBLY_REF_NAME), 0) != row.value) {
        print_text(printer, " as ");
        print_assembly_alias(printer, row);
    }
    print_open(printer);
    print_identity(printer, row, ASSEMBLY_REF_MAJOR);
    print_blob_line(printer, ".hash = ", row, ASSEMBLY_REF_HASH);
    print_close(printer);
}

static void print_assembly(struct printer *printer, struct token row)
{
    print_text(printer, token_row(row) == 1 ? ".assembly" : "//! A module has at most one Assembly row.\n.assembly");
    print_flags(printer, assembly_words, image_cell(printer->image, row, ASSEMBLY_FLAGS));
    print_text(printer, " ");
    print_name(printer, row, ASSEMBLY_NAME);
    print_open(printer);
    print_identity(printer, row, ASSEMBLY_MAJOR);
    print_security(printer, row);
    if (image_cell(printer->image, row, ASSEMBLY_HASH_ALGORITHM) != 0) {
        print_line(printer, "");
        print_format(printer, ".hash algorithm 0x%08X\n", image_cell(printer->image, row, ASSEMBLY_HASH_ALGORITHM));
    }
    print_close(printer);
}

static void print_module(struct printer *printer, struct token row)
{
    const struct image *image = printer->image;
    struct bytes id = printer_item(printer, row, MODULE_MVID);
    print_text(printer, ".module ");
    print_name(printer, row, MODULE_NAME);
    print_text(printer, " // MVID (");
    print_hex(printer, id);
    print_text(printer, ")\n");
    if (token_row(row) != 1 || id.size == 0 || image_cell(image, row, MODULE_GENERATION) != 0 ||
        image_cell(image, row, MODULE_ENC_ID) != 0 || image_cell(image, row, MODULE_ENC_BASE_ID) != 0)
        print_row(printer, "//! ", row);
    print_attributes(printer, row);
}

static void print_module_ref(struct printer *printer, struct token row)
{
    print_text(printer, ".module extern ");
    print_name(printer, row, MODULE_REF_NAME);
    print_text(printer, "\n");
}

static void print_file(struct printer *printer, struct token row)
{
    static const struct flag_word words[] = {FLAG_BIT(FILE_HAS_NO_METADATA, "nometadata"), {0}};
    print_text(printer, ".file");
    print_flags(printer, words, image_cell(printer->image, row, FILE_FLAGS));
    print_text(printer, " ");
    print_name(printer, row, FILE_NAME);
    print_text(printer, " .hash = ");
    print_blob(printer, row, FILE_HASH);
    print_text(printer, "\n");
    print_attributes(printer, row);
}

static void print_export_path(struct printer *printer, struct token row, unsigned depth)
{
    struct token outer = image_ref(printer->image, row, EXPORTED_TYPE_IMPLEMENTATION);
    if (token_table(outer) == TABLE_EXPORTED_TYPE && image_has(printer->image, outer)) {
        if (depth == EXPORT_NESTING_LIMIT || token_equal(outer, row)) {
            print_text(printer, "/*! nested in a loop or too deeply */ ");
        } else {
            print_export_path(printer, outer, depth + 1);
            print_text(printer, "/");
        }
    }
    print_full_name(printer, row);
}

/* Starts the line that says where an exported type or a resource lives. */
static void print_home(struct printer *printer, struct token row, enum column column)
{
    struct token home = image_ref(printer->image, row, column);
    print_line(printer, token_table(home) == TABLE_FILE           ? ".file "
                        : token_table(home) == TABLE_ASSEMBLY_REF ? ".assembly extern "
                                                                  : ".class extern ");
    if (!printer_cell_exists(printer, row, column))
        return;
    if (token_table(home) == TABLE_FILE)
        print_name(printer, home, FILE_NAME);
    else if (token_table(home) == TABLE_ASSEMBLY_REF)
        print_assembly_alias(printer, home);
    else
        print_export_path(printer, home, 0);
}

static void print_exported_type(struct printer *printer, struct token row)
{
    uint32_t flags = image_cell(printer->image, row, EXPORTED_TYPE_FLAGS);
    print_text(printer, flags & TYPE_FORWARDER ? ".class extern forwarder" : ".class extern");
    print_flags(printer, listing_type_flags, flags & ~(uint32_t)TYPE_FORWARDER);
    print_text(printer, " ");
    print_full_name(printer, row);
    print_open(printer);
    print_attributes(printer, row);
    print_home(printer, row, EXPORTED_TYPE_IMPLEMENTATION);
    print_text(printer, "\n");
    if (image_cell(printer->image, row, EXPORTED_TYPE_TYPE_DEF_ID) != 0) {
        print_line(printer, "");
        print_format(printer, ".class 0x%08X\n", image_cell(printer->image, row, EXPORTED_TYPE_TYPE_DEF_ID));
    }
    print_close(printer);
}

static void print_resource(struct printer *printer, struct token row)
{
    static const struct flag_word words[] = {{0x7, 0x1, "public"}, {0x7, 0x2, "private"}, {0}};
    struct token home = image_ref(printer->image, row, MANIFEST_RESOURCE_IMPLEMENTATION);
    uint32_t offset = image_cell(printer->image, row, MANIFEST_RESOURCE_OFFSET);
    struct bytes contents = image_resource(printer->image, row);
    print_text(printer, ".mresource");
    print_flags(printer, words, image_cell(printer->image, row, MANIFEST_RESOURCE_FLAGS));
    print_text(printer, " ");
    print_name(printer, row, MANIFEST_RESOURCE_NAME);
    print_open(printer);
    print_attributes(printer, row);
    if (!token_is_nil(home)) {
        print_home(printer, row, MANIFEST_RESOURCE_IMPLEMENTATION);
        if (token_table(home) == TABLE_FILE || offset != 0)
            print_format(printer, " at 0x%X", offset);
    } else if (contents.data == NULL) {
        print_line(printer, "");
        print_format(printer, "//! At offset 0x%X, it lies outside the resources.", offset);
    } else {
        print_line(printer, "");
        print_format(printer, "// %zu bytes: ", contents.size);
        print_quoted(printer, bytes_slice(contents, 0, size_min(contents.size, RESOURCE_PREVIEW)), '"');
        print_text(printer, contents.size > RESOURCE_PREVIEW ? "..." : "");
    }
    print_text(printer, "\n");
    print_close(printer);
}

/* The settings that differ from what ilasm picks by itself. */
static void print_image_settings(struct printer *printer)
{
    const struct pe_header *header = &printer->image->pe.header;
    bool keyed = image_cell(printer->image, token_make(TABLE_ASSEMBLY, 1), ASSEMBLY_PUBLIC_KEY) != 0;
    if (!header->pe32_plus && header->image_base != 0x400000)
        print_format(printer, ".imagebase 0x%08X\n", (uint32_t)header->image_base);
    if (header->cli_flags != (CLI_IL_ONLY | (keyed ? CLI_STRONG_NAME_SIGNED : 0)))
        print_format(printer, ".corflags 0x%08X\n", header->cli_flags);
    if (header->subsystem != 3)
        print_format(printer, ".subsystem %u\n", header->subsystem);
    if (header->file_alignment != 0x200)
        print_format(printer, ".file alignment 0x%X\n", header->file_alignment);
}

void print_manifest(struct printer *printer)
{
    static const struct {
        enum table table;
        void (*print)(struct printer *printer, struct token row);
    } parts[] = {
        {TABLE_ASSEMBLY_REF, print_assembly_ref},
        {TABLE_ASSEMBLY, print_assembly},
        {TABLE_MODULE, print_module},
        {TABLE_MODULE_REF, print_module_ref},
        {TABLE_FILE, print_file},
        {TABLE_EXPORTED_TYPE, print_exported_type},
        {TABLE_MANIFEST_RESOURCE, print_resource},
    };
    for (size_t index = 0; index < COUNT_OF(parts); index++)
        IMAGE_EACH (row, printer->image, parts[index].table)
            if (printer->budget != 0 && printer_claim(printer, row))
                parts[index].print(printer, row);
    if (image_count(printer->image, TABLE_MODULE) == 0)
        print_text(printer, "//! There is no Module row.\n");
    print_image_settings(printer);
}
