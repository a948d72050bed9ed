/* Operators on how a module is stored: streams, index widths, header fields and debug entries. */
#include "corpora/mutate/operator.h"

static bool change_encoding(struct mutation *mutation)
{
    struct metadata_header *header = &mutation->module->metadata;
    uint32_t variant = pick_variant(mutation, 13);
    if (variant < 8)
        header->heap_flags ^= (uint8_t)(1 << variant);
    else if (variant == 8)
        header->uncompressed = !header->uncompressed;
    else if (variant == 9)
        header->wide_indexes = !header->wide_indexes;
    else if (variant == 10)
        header->sorted = ~header->sorted;
    else if (variant == 11)
        header->tables_major = (uint8_t)rng_below(mutation->rng, 4);
    else
        header->version = rng_one_in(mutation->rng, 2) ? BYTES("WindowsRuntime 1.4;CLR v4.0.30319\0") : BYTES("");
    return true;
}

/* The lists then go through a Ptr table, as after edit and continue. */
static bool add_pointer_table(struct mutation *mutation)
{
    struct module *module = mutation->module;
    const struct list_schema *list = &PICK_VARIANT(mutation, schema_lists);
    if (list->pointers == TABLE_NONE || module_count(module, list->pointers) != 0 ||
        module_count(module, list->members) == 0)
        return false;
    MODULE_EACH (member, module, list->members) {
        row_set_ref(module_add(module, list->pointers, member->owner), column_make(list->pointers, 0), member->id);
        member->order = (uint32_t)rng_next(mutation->rng);
    }
    module->metadata.uncompressed = true;
    return true;
}

static bool add_stream(struct mutation *mutation)
{
    static const char *const names[] = {"#Strings", "#Blob", "#US", "#GUID", "#~", "#-", "#Pdb", "#Schema", "#strings"};
    struct stream stream = {.name = bytes_of(PICK_VARIANT(mutation, names))};
    stream.data = mutate_bytes(
        mutation->arena, BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), mutation->rng);
    VECTOR_PUSH(mutation->arena, mutation->module->extra_streams, stream);
    return true;
}

static bool change_pe_field(struct mutation *mutation)
{
    static const uint16_t machines[] = {0, PE_MACHINE_I386, 0x8664, 0xAA64, 0x01C4, 0xFD1D};
    struct pe_header *header = &mutation->module->pe;
    switch (pick_variant(mutation, 4)) {
    case 0:
        header->pe32_plus = rng_one_in(mutation->rng, 2);
        header->machine = RNG_PICK(mutation->rng, machines);
        break;
    case 1:
        header->cli_flags ^= 1U << pick_variant(mutation, 5);
        break;
    case 2:
        header->characteristics ^= PE_FILE_IS_DLL;
        break;
    default:
        header->runtime_major = (uint16_t)pick_number(mutation, header->runtime_major);
    }
    return true;
}

static bool change_entry_point(struct mutation *mutation)
{
    const struct row *row =
        pick_variant(mutation, 2) ? pick_row(mutation, TABLE_METHOD_DEF, NULL) : pick_any_row(mutation);
    if (row != NULL)
        mutation->module->pe.entry_point = row->id;
    return row != NULL;
}

/* CodeView, reproducible, embedded PDB, checksum and perf map entries, a little off. */
static bool add_debug_entry(struct mutation *mutation)
{
    const struct pe_debug_entry entries[] = {
        {1, 0x504D0100, 2, BYTES("RSDS0123456789abcdef\x01\0\0\0a.pdb\0")},
        {0, 0, 16, BYTES("")},
        {0, 0x01000100, 17,
         BYTES("MPDB\x04\0\0\0\x01\x04\0\xFB\xFF"
               "BSJB")},
        {0, 1, 19,
         BYTES("SHA256\0"
               "0123456789abcdef0123456789abcdef")},
        {0, 1, 21, BYTES("R2RM0123456789abcdef\x01\0\0\0a.map\0")},
    };
    struct pe_debug_entry entry = PICK_VARIANT(mutation, entries);
    uint32_t variant = pick_variant(mutation, 3);
    if (variant == 1)
        entry.data = mutate_bytes(mutation->arena, entry.data, mutation->rng);
    else if (variant == 2)
        entry.data.size = rng_below(mutation->rng, entry.data.size);
    VECTOR_PUSH(mutation->arena, mutation->module->debug_entries, entry);
    return true;
}

const struct operator_entry container_operators[] = {
    OPERATOR(change_encoding, 3),
    OPERATOR(add_pointer_table, 2),
    OPERATOR(add_stream, 1),
    OPERATOR(change_pe_field, 2),
    OPERATOR(change_entry_point, 3),
    OPERATOR(add_debug_entry, 3),
    {0},
};
