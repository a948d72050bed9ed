/* Passes that leave a program with fewer assemblies. */
#include "minimizer/programs/passes.h"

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
