/* The PE file (II.25) and the physical layout of the metadata (II.24). */
#include "lib/base/cursor.h"
#include "lib/typesystem/check/checker.h"

enum {
    FILE_HAS_NO_RELOCATIONS = 0x1,
    FILE_IS_EXECUTABLE = 0x2,
    FILE_IS_SYSTEM = 0x1000,
    DIRECTORY_CERTIFICATE = 4,
    /* Import, Win32 resources, certificate, relocations, debug, import addresses and the CLI header. */
    IL_ONLY_DIRECTORIES = 1 << 1 | 1 << 2 | 1 << 4 | 1 << 5 | 1 << 6 | 1 << 12 | 1 << 14,
    CLI_TRACKS_DEBUG_DATA = 0x10000,
    SECTION_HOLDS_CODE = 0x20,
    SECTION_EXECUTABLE = 0x20000000,
    SECTION_READABLE = 0x40000000,
    IMPORT_SIZE = 20,
    FIX_UP_32 = 3,
    FIX_UP_64 = 10,
    VERSION_LIMIT = 256,
};

#define SECTION_WRITABLE 0x80000000U
/* The kinds of contents, discardable, not cached, not paged, and the three permissions. */
#define SECTION_ALLOWED 0xEE0000E0U

static bool need(struct checker *checker, bool holds, enum rule rule, const char *detail)
{
    return require(checker, holds, rule, TOKEN_NIL, detail);
}

static bool is_power_of_two(uint32_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static bool machine_fits(const struct pe *pe)
{
    /* A ReadyToRun image mixes its operating system into the machine: Windows, Linux, Apple, the BSDs and SunOS. */
    static const uint16_t systems[] = {0, 0x7B79, 0x4644, 0xADC4, 0x1993, 0x1992};
    for (size_t index = 0; index < (pe->ready_to_run ? COUNT_OF(systems) : 1); index++) {
        unsigned machine = pe->header.machine ^ systems[index];
        if (machine == PE_MACHINE_I386 || machine == 0x1C4)
            return !pe->header.pe32_plus;
        if (machine == 0x8664 || machine == 0xAA64 || machine == 0x200 || machine == 0x6264 || machine == 0x5064)
            return pe->header.pe32_plus;
    }
    return false;
}

/* Whether each size that the header reserves is at least the size that it commits. */
static bool commits_fit(const struct pe *pe)
{
    size_t word = pe->header.pe32_plus ? 8 : 4;
    struct cursor cursor = cursor_at(pe->file, pe->optional_offset + 72);
    bool fit = true;
    for (int pair = 0; pair < 2; pair++) {
        uint64_t reserved = cursor_integer(&cursor, word);
        fit &= cursor_integer(&cursor, word) <= reserved;
    }
    return fit;
}

/* False if the alignments are of no use. */
static bool check_pe_header(struct checker *checker, const struct pe *pe)
{
    const struct pe_header *header = &pe->header;
    const uint8_t *file = pe->file.data;
    size_t sections_offset = pe_offset_of(pe, pe->sections.data);
    need(checker, pe->coff_offset >= 0x44 && pe->coff_offset % 4 == 0, RULE_PE_HEADER, "offset of the PE signature");
    need(checker, machine_fits(pe), RULE_PE_HEADER, "Machine");
    need(checker, load_u16(file + pe->coff_offset + 16) == sections_offset - pe->optional_offset, RULE_PE_HEADER,
         "SizeOfOptionalHeader");
    need(checker, (header->characteristics & (FILE_IS_EXECUTABLE | FILE_IS_SYSTEM)) == FILE_IS_EXECUTABLE,
         RULE_PE_HEADER, "Characteristics");
    need(checker, header->image_base % 0x10000 == 0, RULE_PE_HEADER, "ImageBase");
    need(checker, header->subsystem == 2 || header->subsystem == 3, RULE_PE_HEADER, "Subsystem");
    need(checker, load_u32(file + pe->optional_offset + 52) == 0, RULE_PE_HEADER, "Win32VersionValue");
    need(checker, commits_fit(pe), RULE_PE_HEADER, "more is committed than reserved");
    need(checker, load_u32(file + pe->directories_offset - 4) == PE_DIRECTORY_COUNT, RULE_PE_HEADER,
         "NumberOfRvaAndSizes");
    if (!need(checker,
              is_power_of_two(header->file_alignment) && header->file_alignment >= 0x200 &&
                  header->file_alignment <= 0x10000 && is_power_of_two(pe->section_alignment) &&
                  pe->section_alignment >= header->file_alignment,
              RULE_PE_HEADER, "FileAlignment or SectionAlignment"))
        return false;
    need(checker, pe->image_size % pe->section_alignment == 0, RULE_PE_HEADER, "SizeOfImage");
    return need(checker,
                pe->headers_size % header->file_alignment == 0 &&
                    pe->headers_size >= sections_offset + pe->sections.size,
                RULE_PE_HEADER, "SizeOfHeaders");
}

static void check_sections(struct checker *checker, const struct pe *pe)
{
    size_t address_end = pe->headers_size, file_end = pe->headers_size;
    for (size_t index = 0; index < pe_section_count(pe); index++) {
        struct pe_section section = pe_section(pe, index);
        need(checker,
             section.rva % pe->section_alignment == 0 &&
                 (section.file_offset | section.file_size) % pe->header.file_alignment == 0,
             RULE_PE_SECTION, "it is not aligned");
        need(checker, section.rva >= address_end && implies(section.file_size != 0, section.file_offset >= file_end),
             RULE_PE_SECTION, "it overlaps what comes before it");
        address_end = (size_t)section.rva + section.virtual_size;
        file_end = size_max(file_end, (size_t)section.file_offset + section.file_size);
        need(checker, file_end <= pe->file.size, RULE_PE_SECTION, "the file is cut off inside it");
        need(checker, address_end <= pe->image_size, RULE_PE_SECTION, "it ends past SizeOfImage");
        need(checker, section.file_size <= align_up(section.virtual_size, pe->section_alignment), RULE_PE_SECTION,
             "it is larger in the file than in memory");
        uint32_t flags = section.characteristics;
        need(checker,
             (flags & ~SECTION_ALLOWED) == 0 && (flags & SECTION_READABLE) &&
                 !((flags & SECTION_HOLDS_CODE) && (flags & SECTION_WRITABLE)),
             RULE_PE_SECTION, "Characteristics");
    }
}

/* The characteristics of the section that holds an address, or 0. */
static uint32_t flags_at(const struct pe *pe, uint32_t rva)
{
    for (size_t index = 0; index < pe_section_count(pe); index++) {
        struct pe_section section = pe_section(pe, index);
        if (rva >= section.rva && rva - section.rva < section.virtual_size)
            return section.characteristics;
    }
    return 0;
}

static bool is_absent_or_inside(const struct pe *pe, struct pe_range range)
{
    return range.rva == 0 ? range.size == 0 : pe_range(pe, range).data != NULL;
}

static void check_directories(struct checker *checker, const struct pe *pe)
{
    bool il_only = (pe->header.cli_flags & CLI_IL_ONLY) && !pe->ready_to_run;
    for (unsigned index = 0; index < PE_DIRECTORY_COUNT; index++) {
        struct pe_range range = pe->directories[index];
        /* A certificate is found by its offset in the file, and signing tools strip it without a trace elsewhere. */
        need(checker, index == DIRECTORY_CERTIFICATE || is_absent_or_inside(pe, range), RULE_PE_DIRECTORY,
             "it lies outside every section");
        need(checker, implies(il_only && range.rva != 0, IL_ONLY_DIRECTORIES >> index & 1), RULE_PE_DIRECTORY,
             "an IL-only image may not have it");
    }
    need(checker, pe->directories[PE_DIRECTORY_DEBUG].size % PE_DEBUG_ENTRY_SIZE == 0, RULE_PE_DIRECTORY,
         "the debug directory ends inside an entry");
    struct pe_debug_entry entry;
    for (size_t index = 0; pe_debug_entry(pe, index, &entry); index++) {
        const uint8_t *stored = pe_range(pe, pe->directories[PE_DIRECTORY_DEBUG]).data + index * PE_DEBUG_ENTRY_SIZE;
        need(checker, load_u32(stored) == 0 && entry.data.data != NULL, RULE_PE_DIRECTORY,
             "a debug entry has characteristics or lies outside the file");
    }
}

static bool is_text_at(const struct pe *pe, uint32_t rva, const char *text)
{
    struct cursor cursor = cursor_at(pe_at(pe, rva), 0);
    return assembly_names_equal(cursor_terminated(&cursor), bytes_of(text));
}

/* II.25.3.1: one function of mscoree.dll, and nothing else. */
static bool imports_only_the_runtime(const struct pe *pe)
{
    static const uint8_t terminator[IMPORT_SIZE];
    struct bytes imports = pe_range(pe, pe->directories[PE_DIRECTORY_IMPORT]);
    if (imports.size < 2 * sizeof terminator || memcmp(imports.data + IMPORT_SIZE, terminator, IMPORT_SIZE) != 0)
        return false;
    struct cursor functions = cursor_at(pe_at(pe, load_u32(imports.data)), 0);
    uint32_t name = cursor_u32(&functions) + 2; /* after a hint */
    return cursor_u32(&functions) == 0 && !functions.failed && load_u32(imports.data + 4) == 0 &&
           load_u32(imports.data + 8) + 1 <= 1 && is_text_at(pe, load_u32(imports.data + 12), "mscoree.dll") &&
           pe_range(pe, (struct pe_range){load_u32(imports.data + 16), 8}).data != NULL &&
           (is_text_at(pe, name, "_CorDllMain") || is_text_at(pe, name, "_CorExeMain"));
}

/* II.25.3.2: one block, whose only fix-up is that of the entry stub, in a section that is only read. */
static bool relocates_only_the_stub(const struct pe *pe)
{
    struct pe_range range = pe->directories[PE_DIRECTORY_RELOCATION];
    struct bytes block = pe_range(pe, range);
    if (pe->header.characteristics & FILE_HAS_NO_RELOCATIONS)
        return range.rva == 0 && !(pe->header.characteristics & PE_FILE_IS_DLL);
    if (block.size < 10 || load_u32(block.data + 4) != block.size)
        return false;
    bool sound = load_u16(block.data + 8) >> 12 == (pe->header.pe32_plus ? FIX_UP_64 : FIX_UP_32);
    for (size_t offset = 10; offset + 2 <= block.size; offset += 2)
        sound &= load_u16(block.data + offset) >> 12 == 0;
    return sound && !(flags_at(pe, range.rva) & (SECTION_EXECUTABLE | SECTION_WRITABLE));
}

static void check_stub(struct checker *checker, const struct pe *pe)
{
    if (pe->ready_to_run || !(pe->header.cli_flags & CLI_IL_ONLY) ||
        (pe->directories[PE_DIRECTORY_IMPORT].rva == 0 && pe->directories[PE_DIRECTORY_RELOCATION].rva == 0))
        return;
    need(checker, imports_only_the_runtime(pe), RULE_PE_DIRECTORY, "the import table");
    need(checker, relocates_only_the_stub(pe), RULE_PE_DIRECTORY, "the relocations");
}

static void check_cli_header(struct checker *checker, const struct pe *pe)
{
    const uint8_t *stored = pe->cli_header.data;
    uint32_t flags = pe->header.cli_flags;
    uint32_t known = CLI_IL_ONLY | CLI_REQUIRES_32_BIT | CLI_STRONG_NAME_SIGNED | CLI_TRACKS_DEBUG_DATA |
                     CLI_PREFERS_32_BIT | (pe->ready_to_run ? CLI_IL_LIBRARY : 0);
    if (!need(checker, (flags & CLI_IL_ONLY) || pe->ready_to_run, RULE_IL_ONLY, NULL))
        return;
    need(checker, load_u32(stored) >= PE_CLI_HEADER_SIZE && pe->directories[PE_DIRECTORY_CLI].size >= load_u32(stored),
         RULE_CLI_HEADER, "its size");
    need(checker, pe->header.runtime_major == 2, RULE_CLI_HEADER, "MajorRuntimeVersion");
    need(checker,
         (flags & ~known) == 0 && implies(flags & CLI_PREFERS_32_BIT, flags & CLI_REQUIRES_32_BIT) &&
             implies(flags & CLI_REQUIRES_32_BIT, !pe->header.pe32_plus),
         RULE_CLI_HEADER, "Flags");
    need(checker, pe->metadata.rva % 4 == 0 && !(flags_at(pe, pe->metadata.rva) & SECTION_WRITABLE), RULE_CLI_HEADER,
         "the metadata is not aligned, or can be written");
    need(checker, is_absent_or_inside(pe, pe->resources), RULE_CLI_HEADER, "Resources");
    need(checker,
         is_absent_or_inside(pe, pe->strong_name) && implies(flags & CLI_STRONG_NAME_SIGNED, pe->strong_name.rva != 0),
         RULE_CLI_HEADER, "StrongNameSignature");
    /* CodeManagerTable, VTableFixups and ExportAddressTableJumps are all for native code. */
    static const uint8_t zeros[32];
    need(checker, memcmp(stored + 40, zeros, pe->ready_to_run ? 24 : 32) == 0, RULE_CLI_HEADER,
         "a directory for native code");
}

static void check_root(struct checker *checker, const struct image *image)
{
    const struct metadata_header *header = &image->header;
    struct bytes version = header->version;
    need(checker, header->root_major == 1 && header->root_minor == 1, RULE_METADATA_ROOT, "its version is not 1.1");
    need(checker, load_u32(image->metadata.data + 8) == 0 && load_u16(version.data + version.size) == 0,
         RULE_METADATA_ROOT, "Reserved or Flags");
    need(checker, version.size % 4 == 0 && version.size <= VERSION_LIMIT && memchr(version.data, 0, version.size),
         RULE_METADATA_ROOT, "the version string");
}

static void check_streams(struct checker *checker, const struct image *image)
{
    static const char *const names[] = {"#~", "#-", "#Strings", "#US", "#GUID", "#Blob"};
    const struct stream *last = &image->streams[image->stream_count - 1];
    unsigned seen = 0;
    for (const struct stream *stream = image->streams; stream <= last; stream++) {
        unsigned kind = 0;
        while (kind < COUNT_OF(names) && !bytes_are(stream->name, names[kind]))
            kind++;
        unsigned bit = kind == 0 ? 2 : 1U << kind; /* there is one table stream, under either name */
        need(checker, kind < COUNT_OF(names), RULE_STREAM_HEADER, "its name is unknown");
        need(checker, (seen & bit) == 0, RULE_STREAM_HEADER, "it is there twice");
        seen |= bit;
        struct bytes data = stream->data;
        need(checker, ((size_t)(data.data - image->metadata.data) | data.size) % 4 == 0, RULE_STREAM_HEADER,
             "its offset or size is no multiple of 4");
        bool apart = data.data > last->name.data + last->name.size;
        for (const struct stream *other = image->streams; other < stream; other++)
            apart &= data.data >= other->data.data + other->data.size || other->data.data >= data.data + data.size;
        need(checker, apart || data.size == 0, RULE_STREAM_HEADER, "it overlaps another stream or the headers");
    }
}

static bool starts_with_empty_entry(struct bytes heap)
{
    return heap.size == 0 || heap.data[0] == 0;
}

static void check_heaps(struct checker *checker, const struct image *image)
{
    struct bytes strings = image->strings;
    need(checker, strings.size != 0 && strings.data[0] == 0 && strings.data[strings.size - 1] == 0, RULE_HEAP_SHAPE,
         "#Strings");
    need(checker, starts_with_empty_entry(image->blobs), RULE_HEAP_SHAPE, "#Blob");
    need(checker, starts_with_empty_entry(image->user_strings), RULE_HEAP_SHAPE, "#US");
    need(checker, image->guids.size % 16 == 0, RULE_HEAP_SHAPE, "#GUID");
}

static void check_table_header(struct checker *checker, const struct image *image)
{
    const struct metadata_header *header = &image->header;
    need(checker, header->tables_major == 2 && header->tables_minor == 0, RULE_TABLE_HEADER, "its version is not 2.0");
    need(checker, load_u32(image->table_stream.data) == 0, RULE_TABLE_HEADER, "Reserved");
    need(checker, (header->heap_flags & ~(HEAP_WIDE_STRINGS | HEAP_WIDE_GUIDS | HEAP_WIDE_BLOBS)) == 0,
         RULE_TABLE_HEADER, "HeapSizes");
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        bool for_editing = table_is_pointer(table) || table == TABLE_ENC_LOG || table == TABLE_ENC_MAP;
        if (image->present >> table & 1)
            need(checker,
                 table < TABLE_DOCUMENT && implies(for_editing && image_count(image, table) != 0, header->uncompressed),
                 RULE_TABLE_FORBIDDEN, schema_tables[table].name);
    }
    need(checker, image_count(image, TABLE_MODULE) == 1, RULE_ROW_COUNT, "Module");
    need(checker, image_count(image, TABLE_ASSEMBLY) == 1, RULE_ROW_COUNT, "Assembly");
    need(checker, image_count(image, TABLE_TYPE_DEF) != 0, RULE_ROW_COUNT, "TypeDef");
}

void check_container(struct checker *checker)
{
    const struct image *image = checker->image;
    if (check_pe_header(checker, &image->pe))
        check_sections(checker, &image->pe);
    if (checker->report.broken.count != 0)
        return;
    check_directories(checker, &image->pe);
    check_stub(checker, &image->pe);
    check_cli_header(checker, &image->pe);
    check_root(checker, image);
    check_streams(checker, image);
    check_heaps(checker, image);
    check_table_header(checker, image);
}
