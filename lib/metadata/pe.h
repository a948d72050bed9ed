/* The PE container of an assembly (ECMA-335 II.25): PE32, PE32+ and ReadyToRun. Reading copies nothing. */
#pragma once

#include "lib/base/error.h"
#include "lib/metadata/token.h"

enum {
    PE_SIZE_LIMIT = 1 << 30,
    PE_SECTION_SIZE = 40,
    PE_DEBUG_ENTRY_SIZE = 28,
    PE_CLI_HEADER_SIZE = 72,
    PE_MACHINE_I386 = 0x14C,
    PE_FILE_IS_DLL = 0x2000,
};

enum pe_directory {
    PE_DIRECTORY_IMPORT = 1,
    PE_DIRECTORY_RELOCATION = 5,
    PE_DIRECTORY_DEBUG = 6,
    PE_DIRECTORY_IMPORT_ADDRESSES = 12,
    PE_DIRECTORY_CLI = 14,
    PE_DIRECTORY_COUNT = 16,
};

enum cli_flag {
    CLI_IL_ONLY = 0x1,
    CLI_REQUIRES_32_BIT = 0x2,
    CLI_IL_LIBRARY = 0x4,
    CLI_STRONG_NAME_SIGNED = 0x8,
    CLI_NATIVE_ENTRY_POINT = 0x10,
    CLI_PREFERS_32_BIT = 0x20000,
};

struct pe_range {
    uint32_t rva, size;
};

/* The header fields that do not follow from the layout, so a rewrite keeps them. */
struct pe_header {
    bool pe32_plus;
    uint16_t machine, characteristics, subsystem, dll_characteristics;
    uint32_t timestamp, file_alignment;
    uint64_t image_base, stack_reserve;
    uint16_t runtime_major, runtime_minor;
    uint32_t cli_flags;
    struct token entry_point;
};

struct pe {
    struct bytes file;
    struct pe_header header;
    size_t coff_offset, optional_offset, directories_offset; /* in the file */
    uint32_t section_alignment, image_size, headers_size;
    struct pe_range directories[PE_DIRECTORY_COUNT];
    struct bytes sections; /* the section table */
    struct bytes cli_header;
    struct pe_range metadata, resources, strong_name, vtable_fixups, native_header;
    bool ready_to_run;
};

struct pe_section {
    uint32_t virtual_size, rva, file_size, file_offset, characteristics;
};

struct pe_debug_entry {
    uint32_t timestamp, version, type;
    struct bytes data; /* BYTES_NONE when it lies outside the file */
};

/* Reads the headers. Fails on anything that is not a PE file with a CLI header. */
bool pe_open(struct pe *pe, struct bytes file, struct error *error);

size_t pe_section_count(const struct pe *pe);
struct pe_section pe_section(const struct pe *pe, size_t index);

/* From an RVA to the end of its section's data in the file, or BYTES_NONE. */
struct bytes pe_at(const struct pe *pe, uint32_t rva);

/* BYTES_NONE unless one section holds the whole range. */
struct bytes pe_range(const struct pe *pe, struct pe_range range);

/* False past the last entry of the debug directory. */
bool pe_debug_entry(const struct pe *pe, size_t index, struct pe_debug_entry *entry);

/* Where bytes that were read from the file lie in it. */
static inline size_t pe_offset_of(const struct pe *pe, const uint8_t *data)
{
    return (size_t)(data - pe->file.data);
}
