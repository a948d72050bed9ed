/* The seeds that ilasm cannot write, each derived from one that it can. */
#include "corpora/seeds.h"

#include "lib/metadata/module.h"

enum { MACHINE_AMD64 = 0x8664, LARGE_ADDRESS_AWARE = 0x20, PLATFORM_WINDOWS_NT = 2, FILE_HAS_NO_METADATA = 1 };
enum { DEBUG_CODE_VIEW = 2, DEBUG_REPRODUCIBLE = 16, DEBUG_PDB_CHECKSUM = 19, PORTABLE_CODE_VIEW = 0x504D0100 };

#define SOME_GUID "\x01\x23\x45\x67\x89\xAB\xCD\xEF\x01\x23\x45\x67\x89\xAB\xCD\xEF"
#define SOME_SHA1 SOME_GUID "\x01\x23\x45\x67"

static struct token first_of(enum table table)
{
    return token_make(table, 1);
}

/* A row that describes the first row of its parent's table. */
static struct row *add_child(struct module *module, enum table table, enum table parent)
{
    struct row *row = module_add(module, table, TOKEN_NIL);
    row_set_ref(row, schema_parent_column(table), first_of(parent));
    return row;
}

/* As after an edit in the debugger: lists go through Ptr tables, and a type's first member lies last in its table. */
static void add_pointer_tables(struct module *module)
{
    module->metadata.uncompressed = true;
    for (const struct list_schema *list = schema_lists; list < schema_lists + LIST_COUNT; list++) {
        if (list->pointers == TABLE_NONE)
            continue;
        MODULE_EACH (member, module, list->members)
            row_set_ref(module_add(module, list->pointers, member->owner), column_make(list->pointers, 0), member->id);
        module_row(module, first_of(list->members))->order = UINT32_MAX;
    }
}

static void widen_indexes(struct module *module)
{
    module->metadata.uncompressed = module->metadata.wide_indexes = true;
    module->metadata.heap_flags = HEAP_WIDE_STRINGS | HEAP_WIDE_GUIDS | HEAP_WIDE_BLOBS;
}

static void add_edit_log(struct module *module)
{
    module->metadata.uncompressed = true;
    MODULE_EACH (method, module, TABLE_METHOD_DEF) {
        row_set_value(module_add(module, TABLE_ENC_LOG, TOKEN_NIL), ENC_LOG_TOKEN, method->id.value);
        row_set_value(module_add(module, TABLE_ENC_MAP, TOKEN_NIL), ENC_MAP_TOKEN, method->id.value);
    }
}

/* II.22.3 to II.22.7 tell readers to ignore these. */
static void add_platform_tables(struct module *module)
{
    row_set_value(module_add(module, TABLE_ASSEMBLY_PROCESSOR, TOKEN_NIL), ASSEMBLY_PROCESSOR_PROCESSOR,
                  PE_MACHINE_I386);
    row_set_value(module_add(module, TABLE_ASSEMBLY_OS, TOKEN_NIL), ASSEMBLY_OS_PLATFORM, PLATFORM_WINDOWS_NT);
    row_set_value(add_child(module, TABLE_ASSEMBLY_REF_PROCESSOR, TABLE_ASSEMBLY_REF), ASSEMBLY_REF_PROCESSOR_PROCESSOR,
                  PE_MACHINE_I386);
    row_set_value(add_child(module, TABLE_ASSEMBLY_REF_OS, TABLE_ASSEMBLY_REF), ASSEMBLY_REF_OS_PLATFORM,
                  PLATFORM_WINDOWS_NT);
}

/* A resource in a file beside the assembly. */
static void link_file(struct module *module)
{
    struct row *file = module_add(module, TABLE_FILE, TOKEN_NIL);
    row_set_value(file, FILE_FLAGS, FILE_HAS_NO_METADATA);
    row_set_bytes(file, FILE_NAME, BYTES("notes.txt"));
    row_set_bytes(file, FILE_HASH, BYTES(SOME_SHA1));
    struct row *resource = module_add_copy(module, module_row(module, first_of(TABLE_MANIFEST_RESOURCE)), TOKEN_NIL);
    row_set_value(resource, MANIFEST_RESOURCE_OFFSET, 0);
    row_set_bytes(resource, MANIFEST_RESOURCE_NAME, BYTES("notes"));
    row_set_ref(resource, MANIFEST_RESOURCE_IMPLEMENTATION, file->id);
}

/* The Portable PDB format lets its tables stand beside the others. */
static void add_debug_tables(struct module *module)
{
    for (enum table table = TABLE_DOCUMENT; table < TABLE_COUNT; table++)
        module->metadata.sorted |= (uint64_t)(schema_tables[table].sort_key != COLUMN_NONE) << table;
    struct row *document = module_add(module, TABLE_DOCUMENT, TOKEN_NIL);
    row_set_bytes(document, DOCUMENT_NAME, BYTES("/\0\0")); /* a separator and two empty parts */
    row_set_bytes(document, DOCUMENT_LANGUAGE, BYTES(SOME_GUID));
    MODULE_EACH (method, module, TABLE_METHOD_DEF) {
        struct row *lines = module_add(module, TABLE_METHOD_DEBUG_INFORMATION, TOKEN_NIL);
        row_set_ref(lines, METHOD_DEBUG_INFORMATION_DOCUMENT, document->id);
        /* No locals, then one point at offset 0 that spans line 1, columns 1 to 2. */
        row_set_bytes(lines, METHOD_DEBUG_INFORMATION_SEQUENCE_POINTS, BYTES("\0\0\0\1\1\1"));
    }
    struct row *scope = add_child(module, TABLE_LOCAL_SCOPE, TABLE_METHOD_DEF);
    row_set_ref(scope, LOCAL_SCOPE_IMPORT_SCOPE, module_add(module, TABLE_IMPORT_SCOPE, TOKEN_NIL)->id);
    row_set_value(scope, LOCAL_SCOPE_LENGTH, (uint32_t)module_row(module, first_of(TABLE_METHOD_DEF))->body->code.size);
    row_set_bytes(module_add(module, TABLE_LOCAL_VARIABLE, scope->id), LOCAL_VARIABLE_NAME, BYTES("variable"));
    struct row *constant = module_add(module, TABLE_LOCAL_CONSTANT, scope->id);
    row_set_bytes(constant, LOCAL_CONSTANT_NAME, BYTES("yes"));
    row_set_bytes(constant, LOCAL_CONSTANT_SIGNATURE, BYTES("\x02\x01"));
    row_set_ref(add_child(module, TABLE_STATE_MACHINE_METHOD, TABLE_METHOD_DEF), STATE_MACHINE_METHOD_KICKOFF,
                token_make(TABLE_METHOD_DEF, 2));
    row_set_bytes(add_child(module, TABLE_CUSTOM_DEBUG_INFORMATION, TABLE_MODULE), CUSTOM_DEBUG_INFORMATION_KIND,
                  BYTES(SOME_GUID));
}

/* The entries that a deterministic C# build has. The PDB that they name does not exist. */
static void add_debug_directory(struct module *module)
{
    const struct pe_debug_entry entries[] = {
        {1, PORTABLE_CODE_VIEW, DEBUG_CODE_VIEW, BYTES("RSDS" SOME_GUID "\1\0\0\0debug_directory.pdb\0")},
        {0, 1, DEBUG_PDB_CHECKSUM, BYTES("SHA256\0" SOME_GUID SOME_GUID)},
        {0, 0, DEBUG_REPRODUCIBLE, BYTES("")},
    };
    for (size_t index = 0; index < COUNT_OF(entries); index++)
        VECTOR_PUSH(module->arena, module->debug_entries, entries[index]);
}

static void make_pe32_plus(struct module *module)
{
    module->pe.pe32_plus = true;
    module->pe.machine = MACHINE_AMD64;
    module->pe.characteristics |= LARGE_ADDRESS_AWARE;
    module->pe.image_base = 0x180000000;
}

static const struct derivation {
    const char *name, *source;
    void (*edit)(struct module *module);
} derivations[] = {
    {"debug_directory", "delegates.dll", add_debug_directory},
    {"debug_tables", "memory.dll", add_debug_tables},
    {"edit_log", "variance.dll", add_edit_log},
    {"linked_file", "manifest.dll", link_file},
    {"pe32_plus", "statics.dll", make_pe32_plus},
    {"platform_tables", "default_methods.dll", add_platform_tables},
    {"pointer_tables", "members.dll", add_pointer_tables},
    {"wide_indexes", "generics.dll", widen_indexes},
};

static struct embedded_file derive(struct arena *arena, const struct derivation *derivation)
{
    ARENA_SCOPED(scratch);
    const struct embedded_file *source = embedded_seeds;
    while (source->name != NULL && strcmp(source->name, derivation->source) != 0)
        source++;
    assert(source->name != NULL);
    struct module *module = module_read(&scratch, source->contents, NULL);
    const char *file_name = arena_format(arena, "%s.dll", derivation->name);
    row_set_bytes(module_row(module, first_of(TABLE_ASSEMBLY)), ASSEMBLY_NAME, bytes_of(derivation->name));
    row_set_bytes(module_row(module, first_of(TABLE_MODULE)), MODULE_NAME, bytes_of(file_name));
    derivation->edit(module);
    struct bytes file = module_write(&scratch, module);
    return (struct embedded_file){file_name, {(const uint8_t *)arena_string(arena, file), file.size}};
}

const struct embedded_file *seeds_all(struct arena *arena)
{
    VECTOR(struct embedded_file) all = {0};
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++)
        VECTOR_PUSH(arena, all, *seed);
    for (size_t index = 0; index < COUNT_OF(derivations); index++)
        VECTOR_PUSH(arena, all, derive(arena, &derivations[index]));
    VECTOR_PUSH(arena, all, (struct embedded_file){0});
    return all.items;
}
