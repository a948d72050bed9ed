/* A NativeAOT program prints method names in its stack traces from two blobs: a map from code addresses to handles, and
 * the NativeFormat metadata that the handles point into. This reads both, as .NET 8 to 11 lay them out. */
#include "harnesses/targets/stacks/program.h"

#include "lib/base/cursor.h"

#include <gelf.h>

enum { HEADER_SIGNATURE = 0x525452, METADATA_BLOB = 313, STACK_TRACE_BLOB = 327, NESTING_LIMIT = 16 };
enum command { NEW_TYPE = 1, NEW_NAME = 2, NEW_SIGNATURE = 4, NEW_GENERIC_SIGNATURE = 8 };

enum record {
    NAMESPACE_DEFINITION = 0x2F,
    NAMESPACE_REFERENCE = 0x30,
    TYPE_DEFINITION = 0x3A,
    TYPE_INSTANTIATION = 0x3C,
    TYPE_REFERENCE = 0x3D,
    TYPE_SPECIFICATION = 0x3E,
};

struct metadata {
    struct bytes bytes;
    unsigned kind_bits; /* of a handle: 8 until .NET 9, then 7 */
};

static bool find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
        if (gelf_getshdr(section, header) != NULL && g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
            return true;
    return false;
}

/* In the file, a pointer's value is the addend of its relocation. */
static uint64_t pointer_at(Elf *elf, uint64_t address)
{
    GElf_Shdr section;
    if (!find_section(elf, ".rela.dyn", &section))
        return 0;
    struct cursor relocations = cursor_at(bytes_slice(program_at(elf, section.sh_addr), 0, section.sh_size), 0);
    while (cursor_left(&relocations) > 0) {
        uint64_t place = cursor_integer(&relocations, 8);
        cursor_integer(&relocations, 8);
        uint64_t addend = cursor_integer(&relocations, 8);
        if (place == address)
            return addend;
    }
    return 0;
}

/* The address of a blob in the module's ReadyToRun header, or 0. */
static uint64_t find_blob(Elf *elf, uint32_t id)
{
    enum { HEADER_SIZE = 16, START_IN_ROW = 8 };
    GElf_Shdr modules;
    if (!find_section(elf, "__modules", &modules))
        return 0;
    uint64_t address = pointer_at(elf, modules.sh_addr);
    struct cursor header = cursor_at(program_at(elf, address), 0);
    if (cursor_u32(&header) != HEADER_SIGNATURE)
        return 0;
    cursor_bytes(&header, 8);
    size_t count = cursor_u16(&header), row_size = cursor_u8(&header);
    for (size_t index = 0; index < count; index++) {
        struct cursor row = cursor_at(header.bytes, HEADER_SIZE + index * row_size);
        if (cursor_u32(&row) == id)
            return pointer_at(elf, address + HEADER_SIZE + index * row_size + START_IN_ROW);
    }
    return 0;
}

/* The count of low one bits in the first byte is the count of further bytes. */
static uint32_t read_number(struct cursor *cursor)
{
    uint32_t first = cursor_u8(cursor);
    unsigned more = (unsigned)__builtin_ctz(~first);
    if (more >= 4)
        return cursor_u32(cursor);
    return (first | (uint32_t)cursor_integer(cursor, more) << 8) >> (more + 1);
}

static void append_name(GString *text, const struct metadata *metadata, uint32_t offset)
{
    struct cursor record = cursor_at(metadata->bytes, offset);
    struct bytes name = offset == 0 ? BYTES_NONE : cursor_bytes(&record, read_number(&record));
    if (name.size == 0)
        return;
    if (text->len > 0)
        g_string_append_c(text, '.');
    g_string_append_len(text, (const char *)name.data, (gssize)name.size);
}

static void append_scope(GString *text, const struct metadata *metadata, uint32_t kind, uint32_t offset, int depth)
{
    struct cursor record = cursor_at(metadata->bytes, offset);
    if (depth > NESTING_LIMIT)
        return;
    if (kind == TYPE_DEFINITION) {
        enum { FLAGS, BASE, NAMESPACE, NAME, SIZE, PACKING, ENCLOSING, FIELD_COUNT };
        uint32_t fields[FIELD_COUNT];
        for (size_t index = 0; index < FIELD_COUNT; index++)
            fields[index] = read_number(&record);
        if (fields[ENCLOSING] != 0)
            append_scope(text, metadata, TYPE_DEFINITION, fields[ENCLOSING], depth + 1);
        else
            append_scope(text, metadata, NAMESPACE_DEFINITION, fields[NAMESPACE], depth + 1);
        append_name(text, metadata, fields[NAME]);
        return;
    }
    bool named = kind == NAMESPACE_DEFINITION || kind == NAMESPACE_REFERENCE || kind == TYPE_REFERENCE;
    if (!named && kind != TYPE_SPECIFICATION && kind != TYPE_INSTANTIATION)
        return;
    uint32_t outer = read_number(&record);
    append_scope(text, metadata, outer & ((1U << metadata->kind_bits) - 1), outer >> metadata->kind_bits, depth + 1);
    if (named)
        append_name(text, metadata, read_number(&record));
}

static const char *method_name(GStringChunk *strings, struct bytes bytes, uint32_t type, uint32_t name)
{
    struct metadata metadata = {bytes, type >> 24 > TYPE_SPECIFICATION ? 7 : 8};
    g_autoptr(GString) text = g_string_new(NULL);
    append_scope(text, &metadata, type >> (32 - metadata.kind_bits), type & UINT32_MAX >> metadata.kind_bits, 0);
    append_name(text, &metadata, name);
    return g_string_chunk_insert_const(strings, text->str);
}

void native_aot_names(Elf *elf, GHashTable *names, GStringChunk *strings)
{
    uint64_t map_address = find_blob(elf, STACK_TRACE_BLOB), metadata_address = find_blob(elf, METADATA_BLOB);
    if (map_address == 0 || metadata_address == 0)
        return;
    struct bytes metadata = program_at(elf, metadata_address);
    struct cursor map = cursor_at(program_at(elf, map_address), 0);
    uint32_t type = 0, name = 0;
    for (uint32_t left = cursor_u32(&map); left > 0 && !map.failed; left--) {
        uint8_t command = cursor_u8(&map);
        if (command & NEW_TYPE)
            type = cursor_u32(&map);
        if (command & NEW_NAME)
            name = read_number(&map);
        for (int skipped = (command & NEW_SIGNATURE ? 1 : 0) + (command & NEW_GENERIC_SIGNATURE ? 2 : 0); skipped > 0;
             skipped--)
            read_number(&map);
        uint64_t start = map_address + map.offset;
        start += (uint64_t)(int32_t)cursor_u32(&map);
        /* A method that is hidden from stack traces may have no name. */
        const char *text = type == 0 || name == 0 ? "System.Hidden" : method_name(strings, metadata, type, name);
        g_hash_table_insert(names, GSIZE_TO_POINTER(start), (char *)text);
    }
}
