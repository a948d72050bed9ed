/* The pass that takes a large assembly down in one step: it keeps one suspect type and outlines of what that needs. */
#include "minimizer/draft.h"

#include "corpora/import.h"

enum { SUSPECT_LIMIT = 6, PARENT_LIMIT = 8 };

static void suspect(const struct module *module, struct token id, struct edits *edits)
{
    const struct row *row = module_row(module, id);
    for (int depth = 0; row != NULL && row_table(row) != TABLE_TYPE_DEF; depth++)
        row = depth == PARENT_LIMIT ? NULL : module_row(module, row_parent(row));
    VECTOR_EACH (edit, edits->list)
        if (row != NULL && token_equal(edit->row, row->id))
            return;
    if (row != NULL && edits->list.count <= SUSPECT_LIMIT)
        propose(edits, row->id, (uint32_t)module_total_rows(module), 0);
}

/* The types that break a rule; and those that still have code, once they are few. */
static void list_suspects(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    if (file != draft->files.items)
        return;
    VECTOR_EACH (broken, draft->report.broken)
        if (broken->file == NULL)
            suspect(file->module, broken->token, edits);
    size_t faulty = edits->list.count;
    MODULE_EACH (method, file->module, TABLE_METHOD_DEF)
        if (method->body != NULL && method->body->code.size > 2)
            suspect(file->module, method->id, edits);
    if (edits->list.count > SUSPECT_LIMIT)
        edits->list.count = faulty;
}

static void keep_suspect(struct draft *draft, const struct edit *edit)
{
    struct draft_file *file = &draft->files.items[edit->file];
    if (module_total_rows(file->module) != edit->first) /* another suspect was kept, and the ids have changed */
        return;
    const struct row *assembly = module_row(file->module, token_make(TABLE_ASSEMBLY, 1));
    struct module *slice = module_create(
        draft->arena, assembly == NULL ? "case" : arena_string(draft->arena, row_bytes(assembly, ASSEMBLY_NAME)));
    if (token_is_nil(donor_import(slice, donor_create(draft->arena, file->module), edit->row, edit->first / 2)))
        return;
    file->module = slice;
    file->edited = true;
}

const struct pass focus = {"one type", PASS_UNSOUND | PASS_NESTED | PASS_LEAVES_UNUSED, list_suspects, keep_suspect};
