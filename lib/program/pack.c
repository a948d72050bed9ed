#include "lib/program/pack.h"

#include "lib/metadata/flags.h"
#include "lib/program/driver.h"

#define PACK_NAME "pack"

/* A run that starts in the middle has only Main and one part compiled for nothing. */
enum { PROGRAMS_PER_PART = 32 };

/* One assembly of the pack. */
struct merged {
    const char *name;
    bool is_upgrade;
    struct module *module;
    struct buffer user_strings;
    struct map shared; /* the AssemblyRefs, and the TypeRefs into the framework */
};

struct rows {
    struct row **items;
    size_t count, capacity;
};

struct packer {
    struct arena *arena;
    VECTOR(struct merged *) assemblies;
    struct map places; /* in `assemblies`, from 1, by name and whether it is an upgrade */
};

/* One file of one program on its way into the pack. */
struct merge {
    struct packer *packer;
    const struct test_case *program;
    struct bytes own_name; /* of the program's assembly */
    const char *prefix;
    const struct module *from;
    struct merged *into;
    uint32_t *ids[TABLE_COUNT]; /* new by old */
    uint32_t first_string;
};

static const struct case_file *find_file(const struct case_file *files, size_t count, struct bytes name)
{
    for (size_t index = 0; index < count; index++)
        if (assembly_names_equal(pack_library_name(&files[index]), name))
            return &files[index];
    return NULL;
}

/* What an assembly of the program is called in the pack; NULL for any other. Libraries become one only if they are
 * there at the same times, and never under a name that another program may miss. */
static const char *packed_name(const struct merge *merge, struct bytes name)
{
    const struct test_case *program = merge->program;
    const struct case_file *before = find_file(program->references.items, program->references.count, name);
    const struct case_file *upgrade = find_file(program->upgrades.items, program->upgrades.count, name);
    const struct case_file *after = upgrade == NULL ? before : upgrade->contents.size == 0 ? NULL : upgrade;
    if (before == NULL && after == NULL)
        return assembly_names_equal(name, merge->own_name) ? PACK_NAME : NULL;
    return arena_format(merge->packer->arena, "%s.%.*s",
                        before == NULL  ? "added"
                        : after == NULL ? "dropped"
                                        : "kept",
                        (int)name.size, (const char *)pack_library_name(before != NULL ? before : after).data);
}

static struct merged *assembly_named(struct packer *packer, const char *name, bool is_upgrade)
{
    uint64_t *place = map_slot(&packer->places, bytes_of(name), is_upgrade);
    if (*place == 0) {
        struct arena *arena = packer->arena;
        struct merged merged = {name, is_upgrade, module_create(arena, name), {.arena = arena}, {.arena = arena}};
        VECTOR_PUSH(arena, packer->assemblies, arena_copy(arena, &merged, sizeof merged));
        *place = packer->assemblies.count;
    }
    return packer->assemblies.items[*place - 1];
}

static struct token new_id(void *context, struct token id)
{
    const struct merge *merge = context;
    if (token_table(id) == TABLE_USER_STRING)
        return token_make(TABLE_USER_STRING, merge->first_string + token_row(id));
    if (module_row(merge->from, id) != NULL)
        return (struct token){merge->ids[token_table(id)][token_row(id)]};
    return token_is_nil(id) ? id : token_make(token_table(id), ROW_LIMIT);
}

static void add_prefix(const struct merge *merge, struct row *row, enum column column)
{
    struct bytes text = row_bytes(row, column);
    struct buffer prefixed = {.arena = merge->packer->arena};
    buffer_text(&prefixed, merge->prefix);
    buffer_text(&prefixed, text.size == 0 ? "" : ".");
    buffer_append(&prefixed, text);
    row_set_bytes(row, column, buffer_bytes(&prefixed));
}

/* Whether the scope of a TypeRef or an ExportedType makes it a top-level type of the program. */
static bool is_own_scope(const struct merge *merge, struct token scope)
{
    const struct row *row = module_row(merge->from, scope);
    if (row != NULL && row_table(row) == TABLE_ASSEMBLY_REF)
        return packed_name(merge, row_bytes(row, ASSEMBLY_REF_NAME)) != NULL;
    return row == NULL || row_table(row) == TABLE_MODULE;
}

static bool is_global(struct token owner)
{
    return token_equal(owner, token_make(TABLE_TYPE_DEF, 1));
}

/* The name that would clash with another program's, or COLUMN_NONE. */
static enum column clashing_name(const struct merge *merge, const struct row *row)
{
    switch (row_table(row)) {
    case TABLE_TYPE_DEF:
        return (row_value(row, TYPE_DEF_FLAGS) & TYPE_VISIBILITY_MASK) < TYPE_NESTED_PUBLIC ? TYPE_DEF_NAMESPACE
                                                                                            : COLUMN_NONE;
    case TABLE_TYPE_REF:
        return is_own_scope(merge, row_ref(row, TYPE_REF_SCOPE)) ? TYPE_REF_NAMESPACE : COLUMN_NONE;
    case TABLE_EXPORTED_TYPE:
        return token_table(row_ref(row, EXPORTED_TYPE_IMPLEMENTATION)) != TABLE_EXPORTED_TYPE ? EXPORTED_TYPE_NAMESPACE
                                                                                              : COLUMN_NONE;
    case TABLE_FIELD:
        return is_global(row->owner) ? FIELD_NAME : COLUMN_NONE;
    case TABLE_METHOD_DEF:
        return is_global(row->owner) ? METHOD_DEF_NAME : COLUMN_NONE;
    case TABLE_MEMBER_REF:
        return is_global(row_ref(row, MEMBER_REF_CLASS)) ? MEMBER_REF_NAME : COLUMN_NONE;
    default:
        return COLUMN_NONE;
    }
}

/* Where the id of a row that all programs share is kept; NULL for a row of the program's own. */
static uint64_t *shared_id(struct merge *merge, const struct row *row)
{
    if (row_table(row) == TABLE_ASSEMBLY_REF) {
        const char *packed = packed_name(merge, row_bytes(row, ASSEMBLY_REF_NAME));
        return map_slot(&merge->into->shared, packed != NULL ? bytes_of(packed) : row_bytes(row, ASSEMBLY_REF_NAME), 0);
    }
    if (row_table(row) != TABLE_TYPE_REF || token_table(row_ref(row, TYPE_REF_SCOPE)) != TABLE_ASSEMBLY_REF ||
        is_own_scope(merge, row_ref(row, TYPE_REF_SCOPE)))
        return NULL;
    uint64_t tag = bytes_hash(row_bytes(row, TYPE_REF_NAMESPACE), new_id(merge, row_ref(row, TYPE_REF_SCOPE)).value);
    return map_slot(&merge->into->shared, row_bytes(row, TYPE_REF_NAME), tag);
}

/* The new id of a row. A row that had to be added joins `added`, still with the old ids in it. */
static struct token place_row(struct merge *merge, const struct row *row, struct rows *added)
{
    enum table table = row_table(row);
    if (table == TABLE_MODULE || table == TABLE_ASSEMBLY || is_global(row->id))
        return row->id;
    uint64_t *shared = shared_id(merge, row);
    if (shared != NULL && *shared != 0)
        return (struct token){(uint32_t)*shared};
    struct row *copy = module_add_copy(merge->into->module, row, row->owner);
    VECTOR_PUSH(merge->packer->arena, *added, copy);
    if (shared != NULL)
        *shared = copy->id.value;
    if (clashing_name(merge, row) != COLUMN_NONE)
        add_prefix(merge, copy, clashing_name(merge, row));
    const char *packed = table == TABLE_ASSEMBLY_REF ? packed_name(merge, row_bytes(row, ASSEMBLY_REF_NAME)) : NULL;
    if (packed != NULL)
        row_set_bytes(copy, ASSEMBLY_REF_NAME, bytes_of(packed));
    return copy->id;
}

static void merge_module(struct merge *merge, const struct module *from, struct merged *into)
{
    struct arena *arena = merge->packer->arena;
    struct rows added = {0};
    merge->from = from;
    merge->into = into;
    merge->first_string = (uint32_t)into->user_strings.size;
    buffer_append(&into->user_strings, from->user_strings);
    into->module->user_strings = buffer_bytes(&into->user_strings);
    into->module->writable_data |= from->writable_data;
    /* Backwards, so that AssemblyRefs come before TypeRefs. */
    for (enum table table = TABLE_DOCUMENT; table-- > 0;) {
        merge->ids[table] = ARENA_ARRAY(arena, uint32_t, from->tables[table].count + 1);
        MODULE_EACH (row, from, table)
            merge->ids[table][token_row(row->id)] = place_row(merge, row, &added).value;
    }
    VECTOR_EACH (row, added) {
        (*row)->owner = new_id(merge, (*row)->owner);
        row_map_tokens(arena, *row, new_id, merge);
    }
}

static void merge_library(struct merge *merge, const struct case_file *file, bool is_upgrade)
{
    const struct module *library = module_read(merge->packer->arena, file->contents, NULL);
    if (library != NULL)
        merge_module(merge, library,
                     assembly_named(merge->packer, packed_name(merge, pack_library_name(file)), is_upgrade));
}

/* Returns its observations, as rows of the pack. */
static struct rows merge_program(struct packer *packer, const struct test_case *program, size_t number)
{
    struct arena *arena = packer->arena;
    struct rows observations = {0};
    struct module *module = module_read(arena, program->assembly.contents, NULL);
    if (module == NULL)
        return observations;
    const struct lookup *lookup = lookup_open(arena, program->assembly.contents, NULL);
    struct merge merge = {packer, program, image_name(&lookup->image),
                          .prefix = arena_format(arena, PACK_NAMESPACE "%zu", number)};
    driver_strip(module);
    merge_module(&merge, module, packer->assemblies.items[0]);
    struct observations own = program_observations(arena, lookup);
    VECTOR_EACH (observation, own) {
        struct row *method = module_row(merge.into->module, new_id(&merge, observation->method));
        if (method == NULL)
            continue;
        uint32_t others = row_value(method, METHOD_DEF_FLAGS) & ~(uint32_t)ACCESS_MASK;
        row_set_value(method, METHOD_DEF_FLAGS, others | ACCESS_PUBLIC);
        VECTOR_PUSH(arena, observations, method);
    }
    VECTOR_EACH (reference, program->references)
        merge_library(&merge, reference, false);
    struct test_case running = case_at_run_time(arena, program);
    VECTOR_EACH (reference, running.references)
        merge_library(&merge, reference, true);
    return observations;
}

/* Appends `if (first <= last) { guarded }`, where `first` is the argument. */
static void add_guarded(struct buffer *code, size_t last, const struct buffer *guarded)
{
    il_encode(code, OP_LDARG_0, 0);
    il_encode(code, OP_LDC_I4, last);
    il_encode(code, OP_BGT, guarded->size);
    buffer_append(code, buffer_bytes(guarded));
}

static struct row *add_unoptimized(struct driver *driver, const char *name, struct bytes signature, struct buffer *code)
{
    il_encode(code, OP_RET, 0);
    struct row *method = driver_method(driver, name, signature, buffer_bytes(code));
    row_set_value(method, METHOD_DEF_IMPL_FLAGS, CODE_NO_INLINING | CODE_NO_OPTIMIZATION);
    return method;
}

static struct token add_part(struct driver *driver, struct bytes start, const struct rows *programs, size_t first,
                             size_t end)
{
    struct arena *arena = driver->module->arena;
    struct buffer code = {.arena = arena};
    buffer_append(&code, start);
    for (size_t number = first; number < end; number++) {
        struct buffer calls = {.arena = arena};
        VECTOR_EACH (observation, programs[number])
            driver_observe(driver, &calls, *observation);
        /* In a method of their own, a class Program that does not load stops no other program. */
        struct buffer call = {.arena = arena};
        il_encode(
            &call, OP_CALL,
            add_unoptimized(driver, arena_format(arena, "Run%zu", number), BYTES("\x00\x00\x01"), &calls)->id.value);
        add_guarded(&code, number, &call);
    }
    return add_unoptimized(driver, arena_format(arena, "From%zu", first), BYTES("\x00\x01\x01\x08"), &code)->id;
}

static void add_entry_point(struct module *module, const struct rows *programs, size_t count)
{
    struct row *type = module_add(module, TABLE_TYPE_DEF, TOKEN_NIL);
    row_set_bytes(type, TYPE_DEF_NAME, BYTES(PACK_DRIVER));
    row_set_ref(type, TYPE_DEF_EXTENDS, module_core_type(module, "System", "Object"));
    struct driver driver = driver_start(module, type->id);
    struct buffer start = {.arena = module->arena}, code = {.arena = module->arena};
    driver_print(&driver, &start, PACK_STARTED);
    /* Counting characters spares a whole program the code that parses a number. */
    il_encode(&code, OP_LDARG_0, 0);
    il_encode(&code, OP_LDC_I4_0, 0);
    il_encode(&code, OP_LDELEM_REF, 0);
    il_encode(&code, OP_CALLVIRT, driver_import(&driver, "String", "get_Length", BYTES("\x20\x00\x08")).value);
    struct buffer parts = {.arena = module->arena};
    for (size_t first = 0; first < count; first += PROGRAMS_PER_PART) {
        size_t end = size_min(first + PROGRAMS_PER_PART, count);
        struct buffer call = {.arena = module->arena};
        il_encode(&call, OP_LDARG_0, 0);
        il_encode(&call, OP_CALL, add_part(&driver, buffer_bytes(&start), programs, first, end).value);
        add_guarded(&parts, end - 1, &call);
    }
    il_encode(&code, OP_CALL, add_unoptimized(&driver, "From", BYTES("\x00\x01\x01\x08"), &parts)->id.value);
    struct row *main = add_unoptimized(&driver, "Main", BYTES("\x00\x01\x01\x1D\x0E"), &code);
    row_set_value(main, METHOD_DEF_IMPL_FLAGS, CODE_AGGRESSIVE_OPTIMIZATION);
    driver_set_entry_point(&driver, main);
}

struct test_case pack_programs(struct arena *arena, const struct test_case *programs, size_t count)
{
    ARENA_SCOPED(scratch);
    struct packer packer = {&scratch, .places.arena = &scratch};
    struct module *module = assembly_named(&packer, PACK_NAME, false)->module;
    struct rows *observations = ARENA_ARRAY(&scratch, struct rows, count);
    for (size_t number = 0; number < count; number++)
        observations[number] = merge_program(&packer, &programs[number], number);
    add_entry_point(module, observations, count);

    struct test_case pack = {0};
    VECTOR_EACH (each, packer.assemblies) {
        const struct merged *merged = *each;
        struct case_file file = {arena_format(arena, "%s.dll", merged->name), module_write(arena, merged->module)};
        if (merged->module == module)
            pack.assembly = file;
        else if (merged->is_upgrade)
            VECTOR_PUSH(arena, pack.upgrades, file);
        else
            VECTOR_PUSH(arena, pack.references, file);
        if (merged->module != module && map_get(&packer.places, bytes_of(merged->name), true) == 0)
            VECTOR_PUSH(arena, pack.upgrades, (struct case_file){file.name, BYTES("")});
    }
    return pack;
}
