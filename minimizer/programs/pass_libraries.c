/* Passes that leave a program with fewer assemblies, and what keeps its assemblies in step. */
#include "minimizer/programs/passes.h"

/* A definition's name, and the column by which other assemblies refer to it. */
static const enum column linked_names[][2] = {{TYPE_DEF_NAME, TYPE_REF_NAME},
                                              {TYPE_DEF_NAME, EXPORTED_TYPE_NAME},
                                              {METHOD_DEF_NAME, MEMBER_REF_NAME},
                                              {FIELD_NAME, MEMBER_REF_NAME}};

/* Tagged with the column that refers to them. */
static struct map defined_names(struct arena *arena, const struct draft *draft)
{
    struct map names = {.arena = arena};
    VECTOR_EACH (file, draft->files)
        for (size_t index = 0; index < COUNT_OF(linked_names) && file->module != NULL; index++)
            MODULE_EACH (row, file->module, column_table(linked_names[index][0]))
                *map_slot(&names, row_bytes(row, linked_names[index][0]), linked_names[index][1]) = 1;
    return names;
}

void drop_dangling(struct draft *draft, const struct draft *base)
{
    ARENA_SCOPED(scratch);
    struct map before = defined_names(&scratch, base), after = defined_names(&scratch, draft);
    for (size_t file = 0; file < draft->files.count; file++) {
        for (size_t index = 0; index < COUNT_OF(linked_names) && draft->files.items[file].module != NULL; index++) {
            enum column column = linked_names[index][1];
            MODULE_EACH (row, draft->files.items[file].module, column_table(column))
                if (map_get(&before, row_bytes(row, column), column) &&
                    !map_get(&after, row_bytes(row, column), column) && !bytes_are(row_bytes(row, column), ".ctor"))
                    module_row(draft_edit(draft, file), row->id)->removed = true;
        }
    }
}

static void list_upgrade(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    if (file->is_upgrade)
        list_file(draft, file, edits);
}

/* The program is compiled against what it runs with. */
static void upgrade_now(struct draft *draft, const struct edit *edit)
{
    size_t twin = draft_twin(draft, edit->file);
    struct draft_file *upgrade = &draft->files.items[edit->file];
    if (twin != 0)
        draft->files.items[twin].dropped = true;
    upgrade->is_upgrade = false;
    upgrade->dropped = upgrade->module == NULL;
}

const struct pass upgrade_early = {"upgrades", PASS_ON_ANY_FILE, list_upgrade, upgrade_now};

static void list_library(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    if (file != draft->files.items && !file->is_upgrade && draft_twin(draft, edits->file) == 0)
        list_file(draft, file, edits);
}

struct folding {
    struct module *module;
    const struct module *library;
    struct map moves; /* from ids of the library, and later from the module's own TypeRefs */
};

static struct token moved(void *context, struct token id)
{
    struct folding *folding = context;
    uint64_t new = map_get(&folding->moves, BYTES(""), id.value);
    return new == 0 ? id : (struct token){(uint32_t) new};
}

static struct token moved_with_strings(void *context, struct token id)
{
    struct folding *folding = context;
    if (token_table(id) != TABLE_USER_STRING)
        return moved(context, id);
    return module_add_user_string(folding->module, heap_entry(folding->library->user_strings, token_row(id)));
}

/* Both have these rows already, with the same ids. */
static bool is_shared(const struct row *row)
{
    enum table table = row_table(row);
    return table == TABLE_MODULE || table == TABLE_ASSEMBLY || (table == TABLE_TYPE_DEF && token_row(row->id) == 1);
}

static void copy_rows(struct folding *folding)
{
    VECTOR(struct row *) copies = {0};
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        MODULE_EACH (row, folding->library, table) {
            if (is_shared(row))
                continue;
            struct row *copy = module_add_copy(folding->module, row, moved(folding, row->owner));
            *map_slot(&folding->moves, BYTES(""), row->id.value) = copy->id.value;
            VECTOR_PUSH(folding->module->arena, copies, copy);
        }
    }
    VECTOR_EACH (copy, copies)
        row_map_tokens(folding->module->arena, *copy, moved_with_strings, folding);
}

/* Each of the three tables has the name and the namespace side by side. */
static struct row *find_named(const struct module *module, enum column name, const struct row *reference)
{
    MODULE_EACH (row, module, column_table(name))
        if (bytes_equal(row_bytes(row, name), row_bytes(reference, TYPE_REF_NAME)) &&
            bytes_equal(row_bytes(row, name + 1), row_bytes(reference, TYPE_REF_NAMESPACE)))
            return row;
    return NULL;
}

static bool leads_to(const struct folding *folding, const struct row *reference, struct bytes assembly)
{
    const struct row *scope = module_row(folding->module, row_ref(reference, TYPE_REF_SCOPE));
    if (scope != NULL && row_table(scope) == TABLE_ASSEMBLY_REF)
        return assembly_names_equal(row_bytes(scope, ASSEMBLY_REF_NAME), assembly);
    return map_get(&folding->moves, BYTES(""), row_value(reference, TYPE_REF_SCOPE)) != 0;
}

/* References into the library become its definitions, or follow its forwarders. */
static void resolve_references(struct folding *folding, struct bytes assembly)
{
    struct module *module = folding->module;
    folding->moves = (struct map){.arena = module->arena};
    MODULE_EACH (reference, module, TABLE_TYPE_REF) {
        const struct row *type = find_named(module, TYPE_DEF_NAME, reference);
        const struct row *forwarder = find_named(module, EXPORTED_TYPE_NAME, reference);
        if (!leads_to(folding, reference, assembly))
            continue;
        if (type != NULL)
            *map_slot(&folding->moves, BYTES(""), reference->id.value) = type->id.value;
        else if (forwarder != NULL)
            row_set_ref(reference, TYPE_REF_SCOPE, row_ref(forwarder, EXPORTED_TYPE_IMPLEMENTATION));
        reference->removed = type != NULL;
    }
    MODULE_EACH (forwarder, module, TABLE_EXPORTED_TYPE)
        forwarder->removed = true;
    module_redirect(module, moved, folding);
}

static void fold_library(struct draft *draft, const struct edit *edit)
{
    struct draft_file *library = &draft->files.items[edit->file];
    struct folding folding = {draft_edit(draft, 0), library->module, {.arena = draft->arena}};
    const struct row *assembly = module_row(library->module, token_make(TABLE_ASSEMBLY, 1));
    if (assembly == NULL)
        return;
    copy_rows(&folding);
    resolve_references(&folding, row_bytes(assembly, ASSEMBLY_NAME));
    module_tidy(folding.module);
    library->dropped = true;
}

const struct pass fold_libraries = {"libraries", PASS_PRUNES, list_library, fold_library};
