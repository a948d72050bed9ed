#include "lib/metadata/pe_write.h"

enum {
    SECTION_ALIGNMENT = 0x2000,
    SIGNATURE_OFFSET = 0x80,
    STRONG_NAME_SIZE = 128,
    SECTION_TEXT = 0x60000020,
    SECTION_RELOCATIONS = 0x42000040,
};
#define SECTION_DATA 0xC0000040U

struct section {
    const char *name;
    uint32_t characteristics, rva;
    struct bytes contents;
};

struct layout {
    const struct pe_header *header;
    struct buffer text;
    struct pe_range directories[PE_DIRECTORY_COUNT];
    struct section sections[3];
    size_t section_count;
    uint32_t file_alignment, headers_size, stub_rva, end_rva;
};

static void put_u32s(struct buffer *out, const uint32_t *values, size_t count)
{
    buffer_append(out, (struct bytes){(const uint8_t *)values, count * 4});
}

#define PUT_U32S(out, ...) put_u32s(out, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4)

static uint32_t next_rva(const struct layout *layout)
{
    return PE_TEXT_RVA + (uint32_t)layout->text.size;
}

static struct pe_range place(struct layout *layout, struct bytes bytes, size_t alignment)
{
    if (bytes.size == 0)
        return (struct pe_range){0};
    buffer_align(&layout->text, alignment);
    struct pe_range range = {next_rva(layout), (uint32_t)bytes.size};
    buffer_append(&layout->text, bytes);
    return range;
}

static void place_debug_entries(struct layout *layout, const struct module *module)
{
    struct buffer directory = {.arena = layout->text.arena};
    VECTOR_EACH (entry, module->debug_entries) {
        struct pe_range data = place(layout, entry->data, 4);
        uint32_t file_offset = data.size == 0 ? 0 : data.rva - PE_TEXT_RVA + layout->headers_size;
        PUT_U32S(&directory, 0, entry->timestamp, entry->version, entry->type, data.size, data.rva, file_offset);
    }
    layout->directories[PE_DIRECTORY_DEBUG] = place(layout, buffer_bytes(&directory), 4);
}

/* II.25.3.1: a PE32 file imports one function from mscoree.dll and jumps to it. */
static void place_start_up_stub(struct layout *layout)
{
    struct buffer *text = &layout->text;
    buffer_align(text, 4);
    uint32_t table = next_rva(layout), lookup = table + 40, hint = lookup + 8, library = hint + 14;
    PUT_U32S(text, lookup, 0, 0, library, PE_TEXT_RVA, 0, 0, 0, 0, 0, hint, 0);
    buffer_append(text, layout->header->characteristics & PE_FILE_IS_DLL ? BYTES("\0\0_CorDllMain\0")
                                                                         : BYTES("\0\0_CorExeMain\0"));
    buffer_append(text, BYTES("mscoree.dll\0"));
    store_integer(text->data, hint, 4);
    layout->directories[PE_DIRECTORY_IMPORT] = (struct pe_range){table, next_rva(layout) - table};
    layout->directories[PE_DIRECTORY_IMPORT_ADDRESSES] = (struct pe_range){PE_TEXT_RVA, 8};
    layout->stub_rva = next_rva(layout);
    buffer_integer(text, 0x25FF, 2);
    buffer_integer(text, layout->header->image_base + PE_TEXT_RVA, 4);
}

static uint32_t add_section(struct layout *layout, const char *name, uint32_t characteristics, struct bytes contents)
{
    uint32_t rva = layout->end_rva;
    layout->sections[layout->section_count++] = (struct section){name, characteristics, rva, contents};
    layout->end_rva += (uint32_t)align_up(contents.size, SECTION_ALIGNMENT);
    return rva;
}

/* II.25.3.2. */
static void add_relocations(struct layout *layout)
{
    struct buffer block = {.arena = layout->text.arena};
    uint32_t operand = layout->stub_rva + 2;
    PUT_U32S(&block, operand & ~0xFFFU, 12, 0x3000 | (operand & 0xFFF));
    uint32_t rva = add_section(layout, ".reloc", SECTION_RELOCATIONS, buffer_bytes(&block));
    layout->directories[PE_DIRECTORY_RELOCATION] = (struct pe_range){rva, 12};
}

static void lay_out(struct layout *layout, const struct module *module, const struct pe_parts *parts)
{
    const struct pe_header *header = layout->header;
    static const uint8_t blank_signature[STRONG_NAME_SIZE];
    buffer_reserve(&layout->text, PE_CODE_RVA - PE_TEXT_RVA);
    buffer_append(&layout->text, parts->code);
    struct pe_range metadata = place(layout, parts->metadata, 4);
    struct pe_range resources = place(layout, parts->resources, 8);
    struct pe_range strong_name = place(
        layout, (struct bytes){blank_signature, header->cli_flags & CLI_STRONG_NAME_SIGNED ? STRONG_NAME_SIZE : 0}, 4);
    place_debug_entries(layout, module);
    if (!header->pe32_plus)
        place_start_up_stub(layout);

    /* Field data ends its section, which is how a reader finds the size of the last item. */
    bool own_section = module->writable_data && parts->field_data.size != 0;
    uint32_t data_rva = own_section ? 0 : place(layout, parts->field_data, PE_DATA_ALIGNMENT).rva;
    add_section(layout, ".text", SECTION_TEXT, buffer_bytes(&layout->text));
    if (own_section)
        data_rva = add_section(layout, ".sdata", SECTION_DATA, parts->field_data);
    if (!header->pe32_plus)
        add_relocations(layout);
    for (size_t index = 0; index < parts->data_cell_count; index++) {
        uint8_t *cell = layout->text.data + (metadata.rva - PE_TEXT_RVA) + parts->data_cells[index];
        store_integer(cell, load_u32(cell) + data_rva, 4);
    }

    const uint32_t cli_header[] = {
        PE_CLI_HEADER_SIZE, (uint32_t)header->runtime_minor << 16 | header->runtime_major,
        metadata.rva,       metadata.size,
        header->cli_flags,  parts->entry_point.value,
        resources.rva,      resources.size,
        strong_name.rva,    strong_name.size,
    };
    memcpy(layout->text.data + 8, cli_header, sizeof cli_header);
    layout->directories[PE_DIRECTORY_CLI] = (struct pe_range){PE_TEXT_RVA + 8, PE_CLI_HEADER_SIZE};
}

/* II.25.2.1 fixes these bytes. */
static void write_dos_header(struct buffer *out)
{
    PUT_U32S(out, 0x00905A4D, 3, 4, 0xFFFF, 0xB8, 0, 0x40, 0, 0, 0, 0, 0, 0, 0, 0, SIGNATURE_OFFSET);
    buffer_append(out, BYTES("\x0E\x1F\xBA\x0E\x00\xB4\x09\xCD\x21\xB8\x01\x4C\xCD\x21"
                             "This program cannot be run in DOS mode.\r\r\n$"));
    buffer_align(out, SIGNATURE_OFFSET);
}

static uint32_t stored_size(const struct layout *layout, size_t section)
{
    return (uint32_t)align_up(layout->sections[section].contents.size, layout->file_alignment);
}

/* II.25.2.2 and II.25.2.3. */
static void write_nt_headers(struct buffer *out, const struct layout *layout)
{
    const struct pe_header *header = layout->header;
    size_t word = header->pe32_plus ? 8 : 4;
    uint32_t data_size = 0;
    for (size_t index = 1; index < layout->section_count; index++)
        data_size += stored_size(layout, index);
    PUT_U32S(out, 0x4550, (uint32_t)layout->section_count << 16 | header->machine, header->timestamp, 0, 0,
             (uint32_t)header->characteristics << 16 | (header->pe32_plus ? 0xF0 : 0xE0));
    PUT_U32S(out, header->pe32_plus ? 0x000B020B : 0x000B010B, stored_size(layout, 0), data_size, 0, layout->stub_rva,
             PE_TEXT_RVA);
    if (!header->pe32_plus)
        PUT_U32S(out, layout->sections[1].rva);
    buffer_integer(out, header->image_base, word);
    PUT_U32S(out, SECTION_ALIGNMENT, layout->file_alignment, 4, 0, 4, 0, layout->end_rva, layout->headers_size, 0,
             (uint32_t)header->dll_characteristics << 16 | header->subsystem);
    const uint64_t memory[] = {header->stack_reserve, 0x1000, 0x100000, 0x1000};
    for (size_t index = 0; index < COUNT_OF(memory); index++)
        buffer_integer(out, memory[index], word);
    PUT_U32S(out, 0, PE_DIRECTORY_COUNT);
    for (size_t index = 0; index < PE_DIRECTORY_COUNT; index++)
        PUT_U32S(out, layout->directories[index].rva, layout->directories[index].size);
}

struct bytes pe_write(struct arena *arena, const struct module *module, const struct pe_parts *parts)
{
    ARENA_SCOPED(scratch);
    uint32_t alignment = module->pe.file_alignment;
    if (alignment < 0x200 || alignment > SECTION_ALIGNMENT || __builtin_popcount(alignment) != 1)
        alignment = 0x200;
    /* The headers and the three sections of PE32, or the two of PE32+, fit the smallest alignment. */
    struct layout layout = {.header = &module->pe,
                            .text.arena = &scratch,
                            .file_alignment = alignment,
                            .headers_size = alignment,
                            .end_rva = PE_TEXT_RVA};
    lay_out(&layout, module, parts);

    struct buffer out = {.arena = arena, .capacity = layout.headers_size};
    for (size_t index = 0; index < layout.section_count; index++)
        out.capacity += stored_size(&layout, index);
    out.data = arena_allocate(arena, out.capacity);
    write_dos_header(&out);
    write_nt_headers(&out, &layout);
    uint32_t offset = layout.headers_size;
    for (size_t index = 0; index < layout.section_count; index++) {
        const struct section *section = &layout.sections[index];
        strncpy((char *)buffer_reserve(&out, 8), section->name, 8);
        PUT_U32S(&out, (uint32_t)section->contents.size, section->rva, stored_size(&layout, index), offset, 0, 0, 0,
                 section->characteristics);
        offset += stored_size(&layout, index);
    }
    for (size_t index = 0; index < layout.section_count; index++) {
        buffer_align(&out, alignment);
        buffer_append(&out, layout.sections[index].contents);
    }
    buffer_align(&out, alignment);
    return buffer_bytes(&out);
}
