#include "harnesses/targets/stacks/program.h"

#include "lib/base/cursor.h"

#include <gelf.h>

enum { FINGERPRINT_BYTES = 512 };

/* For each file seen so far, by build id or else by path: its names by start address. */
static GHashTable *programs;
static GStringChunk *strings;
static GMutex programs_lock;

struct function {
    uint64_t start, size;
};

static bool find_segment(Elf *elf, uint32_t type, const uint64_t *address, GElf_Phdr *segment)
{
    for (int index = 0; gelf_getphdr(elf, index, segment) != NULL; index++)
        if (segment->p_type == type && (address == NULL || *address - segment->p_vaddr < segment->p_filesz))
            return true;
    return false;
}

struct bytes program_at(Elf *elf, uint64_t address)
{
    GElf_Phdr segment;
    struct bytes file;
    file.data = (const uint8_t *)elf_rawfile(elf, &file.size);
    if (!find_segment(elf, PT_LOAD, &address, &segment))
        return BYTES_NONE;
    return bytes_from(bytes_slice(file, segment.p_offset, segment.p_filesz), address - segment.p_vaddr);
}

/* Searches .eh_frame_hdr (LSB Core 10.6), in the encoding that every Linux linker gives it. */
static bool find_function(Elf *elf, uint64_t address, struct function *function)
{
    enum { USUAL_ENCODINGS = 0x3B031B01, RANGE_IN_ENTRY = 12 };
    GElf_Phdr segment;
    if (!find_segment(elf, PT_GNU_EH_FRAME, NULL, &segment))
        return false;
    struct cursor header = cursor_at(program_at(elf, segment.p_vaddr), 0);
    if (cursor_u32(&header) != USUAL_ENCODINGS)
        return false;
    cursor_u32(&header);
    struct bytes table = cursor_bytes(&header, (size_t)cursor_u32(&header) * 8);
    *function = (struct function){0};
    uint64_t entry = 0;
    for (size_t low = 0, high = table.size / 8; low < high;) {
        size_t middle = (low + high) / 2;
        uint64_t start = segment.p_vaddr + (uint64_t)(int32_t)load_u32(table.data + middle * 8);
        if (start > address) {
            high = middle;
            continue;
        }
        low = middle + 1;
        function->start = start;
        entry = segment.p_vaddr + (uint64_t)(int32_t)load_u32(table.data + middle * 8 + 4);
    }
    struct cursor range = cursor_at(program_at(elf, entry), RANGE_IN_ENTRY);
    function->size = cursor_u32(&range);
    return entry != 0 && address - function->start < function->size;
}

/* Hashes x64 code without what may be the displacement of a call, a jump or a RIP-relative operand, so the hash stays
 * when the function or what it uses moves. */
static uint32_t fingerprint(Elf *elf, struct function function)
{
    struct bytes code = bytes_slice(program_at(elf, function.start), 0, size_min(function.size, FINGERPRINT_BYTES));
    uint8_t kept[FINGERPRINT_BYTES];
    size_t count = 0;
    for (size_t offset = 0; offset < code.size; offset++) {
        uint8_t byte = kept[count++] = code.data[offset];
        bool branch = byte == 0xE8 || byte == 0xE9 || (count > 1 && kept[count - 2] == 0x0F && byte >> 4 == 8);
        if (branch || (byte & 0xC7) == 0x05)
            offset += 4;
    }
    return (uint32_t)bytes_hash((struct bytes){kept, count}, function.size);
}

static GHashTable *names_of(Dwfl_Module *module, Elf *elf, const char *path)
{
    const unsigned char *id;
    GElf_Addr ignored;
    int size = dwfl_module_build_id(module, &id, &ignored);
    g_autofree char *key = size > 0 ? g_base64_encode(id, (gsize)size) : g_strdup(path);
    if (programs == NULL) {
        programs = g_hash_table_new(g_str_hash, g_str_equal);
        strings = g_string_chunk_new(1 << 16);
    }
    GHashTable *names = g_hash_table_lookup(programs, key);
    if (names == NULL) {
        names = g_hash_table_new(NULL, NULL);
        native_aot_names(elf, names, strings);
        g_hash_table_insert(programs, g_steal_pointer(&key), names);
    }
    return names;
}

static const char *symbol_at(Dwfl_Module *module, Dwarf_Addr pc)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, pc, &offset, &symbol, NULL, NULL, NULL);
    return name != NULL && offset < symbol.st_size ? g_string_chunk_insert_const(strings, name) : NULL;
}

const char *program_function(Dwfl_Module *module, Dwarf_Addr pc)
{
    Dwarf_Addr bias;
    Elf *elf = module == NULL ? NULL : dwfl_module_getelf(module, &bias);
    struct function function;
    if (elf == NULL || !find_function(elf, pc - bias, &function))
        return "?";
    const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    g_mutex_lock(&programs_lock);
    GHashTable *names = names_of(module, elf, path);
    const char *name = g_hash_table_lookup(names, GSIZE_TO_POINTER(function.start));
    if (name == NULL)
        name = symbol_at(module, pc);
    if (name == NULL) {
        g_autofree char *file = g_path_get_basename(path);
        g_autofree char *text = g_strdup_printf("%s#%08x", file, fingerprint(elf, function));
        name = g_string_chunk_insert_const(strings, text);
    }
    g_hash_table_insert(names, GSIZE_TO_POINTER(function.start), (char *)name);
    g_mutex_unlock(&programs_lock);
    return name;
}
