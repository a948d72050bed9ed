#include "lib/metadata/pe.h"

#include "lib/base/cursor.h"

enum { SECTION_LIMIT = 96, READY_TO_RUN_SIGNATURE = 0x00525452 };

static struct pe_range read_range(struct cursor *cursor)
{
    uint32_t rva = cursor_u32(cursor);
    return (struct pe_range){rva, cursor_u32(cursor)};
}

/* II.25.2.3. The magic decides the layout: the machine field of a ReadyToRun image is scrambled by its OS. */
static bool read_optional_header(struct pe *pe, struct cursor *cursor, struct error *error)
{
    struct pe_header *header = &pe->header;
    pe->optional_offset = cursor->offset;
    uint16_t magic = cursor_u16(cursor);
    if (!cursor->failed && magic != 0x10B && magic != 0x20B)
        return error_at(error, pe->optional_offset, "the PE optional header is neither PE32 nor PE32+");
    header->pe32_plus = magic == 0x20B;
    size_t word = header->pe32_plus ? 8 : 4;
    cursor_bytes(cursor, 30 - word);
    header->image_base = cursor_integer(cursor, word);
    pe->section_alignment = cursor_u32(cursor);
    header->file_alignment = cursor_u32(cursor);
    cursor_bytes(cursor, 16);
    pe->image_size = cursor_u32(cursor);
    pe->headers_size = cursor_u32(cursor);
    cursor_u32(cursor);
    header->subsystem = cursor_u16(cursor);
    header->dll_characteristics = cursor_u16(cursor);
    header->stack_reserve = cursor_integer(cursor, word);
    cursor_bytes(cursor, 3 * word + 8);
    pe->directories_offset = cursor->offset;
    for (size_t index = 0; index < PE_DIRECTORY_COUNT; index++)
        pe->directories[index] = read_range(cursor);
    return true;
}

/* II.25.2.1 to II.25.3. Like System.Reflection.Metadata, this expects the section table right after 16 directories. */
static bool read_headers(struct pe *pe, struct error *error)
{
    if (!bytes_equal(bytes_slice(pe->file, 0, 2), BYTES("MZ")))
        return error_at(error, 0, "not a .NET assembly: it is no PE file");
    struct cursor cursor = cursor_at(pe->file, 0x3C);
    size_t signature_offset = cursor_u32(&cursor);
    if (!cursor.failed)
        cursor = cursor_at(pe->file, signature_offset);
    if (cursor_u32(&cursor) != 0x4550 && !cursor.failed)
        return error_at(error, signature_offset, "not a .NET assembly: the PE signature is missing");
    pe->coff_offset = cursor.offset;
    pe->header.machine = cursor_u16(&cursor);
    size_t section_count = cursor_u16(&cursor);
    pe->header.timestamp = cursor_u32(&cursor);
    cursor_bytes(&cursor, 10);
    pe->header.characteristics = cursor_u16(&cursor);
    if (!read_optional_header(pe, &cursor, error))
        return false;
    if (section_count > SECTION_LIMIT)
        return error_at(error, pe->coff_offset + 2, "the PE file has more than 96 sections");
    pe->sections = cursor_bytes(&cursor, section_count * PE_SECTION_SIZE);
    return !cursor.failed || error_at(error, pe->file.size, "the file is cut off inside its PE headers");
}

static bool is_cut_off(const struct pe *pe)
{
    for (size_t index = 0; index < pe_section_count(pe); index++) {
        struct pe_section section = pe_section(pe, index);
        if ((size_t)section.file_offset + section.file_size > pe->file.size)
            return true;
    }
    return false;
}

/* II.25.3.3. */
static bool read_cli_header(struct pe *pe, struct error *error)
{
    size_t directory_offset = pe->directories_offset + (size_t)8 * PE_DIRECTORY_CLI;
    uint32_t rva = pe->directories[PE_DIRECTORY_CLI].rva;
    if (rva == 0)
        return error_at(error, directory_offset, "not a .NET assembly: it is a native PE file without a CLI header");
    pe->cli_header = pe_range(pe, (struct pe_range){rva, PE_CLI_HEADER_SIZE});
    struct cursor cursor = cursor_at(pe->cli_header, 4);
    pe->header.runtime_major = cursor_u16(&cursor);
    pe->header.runtime_minor = cursor_u16(&cursor);
    pe->metadata = read_range(&cursor);
    pe->header.cli_flags = cursor_u32(&cursor);
    pe->header.entry_point.value = cursor_u32(&cursor);
    pe->resources = read_range(&cursor);
    pe->strong_name = read_range(&cursor);
    read_range(&cursor);
    pe->vtable_fixups = read_range(&cursor);
    read_range(&cursor);
    pe->native_header = read_range(&cursor);
    if (pe_range(pe, pe->metadata).data == NULL) {
        if (is_cut_off(pe))
            return error_at(error, pe->file.size, "the file is cut off before the end of its metadata");
        return error_at(error, directory_offset,
                        cursor.failed ? "the CLI header lies outside every section"
                                      : "the metadata lies outside every section");
    }
    struct cursor native = cursor_at(pe_range(pe, pe->native_header), 0);
    pe->ready_to_run = cursor_u32(&native) == READY_TO_RUN_SIGNATURE;
    return true;
}

bool pe_open(struct pe *pe, struct bytes file, struct error *error)
{
    *pe = (struct pe){.file = file};
    if (file.size == 0)
        return error_at(error, 0, "the file is empty");
    if (file.size > PE_SIZE_LIMIT)
        return error_at(error, PE_SIZE_LIMIT, "the file is larger than the limit of 1 GiB");
    return read_headers(pe, error) && read_cli_header(pe, error);
}

size_t pe_section_count(const struct pe *pe)
{
    return pe->sections.size / PE_SECTION_SIZE;
}

struct pe_section pe_section(const struct pe *pe, size_t index)
{
    const uint8_t *at = pe->sections.data + index * PE_SECTION_SIZE;
    return (struct pe_section){load_u32(at + 8), load_u32(at + 12), load_u32(at + 16), load_u32(at + 20),
                               load_u32(at + 36)};
}

struct bytes pe_at(const struct pe *pe, uint32_t rva)
{
    for (size_t index = 0; index < pe_section_count(pe) && rva != 0; index++) {
        struct pe_section section = pe_section(pe, index);
        if (rva < section.rva || rva - section.rva >= section.virtual_size)
            continue;
        struct bytes data = bytes_from(pe->file, section.file_offset);
        data.size = size_min(data.size, size_min(section.file_size, section.virtual_size));
        return bytes_from(data, rva - section.rva);
    }
    return BYTES_NONE;
}

struct bytes pe_range(const struct pe *pe, struct pe_range range)
{
    return bytes_slice(pe_at(pe, range.rva), 0, range.size);
}

bool pe_debug_entry(const struct pe *pe, size_t index, struct pe_debug_entry *entry)
{
    struct cursor cursor = cursor_at(pe_range(pe, pe->directories[PE_DIRECTORY_DEBUG]), index * PE_DEBUG_ENTRY_SIZE);
    cursor_u32(&cursor);
    entry->timestamp = cursor_u32(&cursor);
    entry->version = cursor_u32(&cursor);
    entry->type = cursor_u32(&cursor);
    uint32_t size = cursor_u32(&cursor);
    cursor_u32(&cursor);
    entry->data = bytes_slice(pe->file, cursor_u32(&cursor), size);
    return !cursor.failed;
}
