#include "minimizer/draft.h"

#include "lib/metadata/prune.h"

#include <strings.h>

struct draft draft_of(struct arena *arena, const struct test_case *test_case)
{
    struct test_case own = case_copy(arena, test_case);
    struct draft draft = {.arena = arena, .schedule = own.schedule};
    for (size_t index = 0; index < case_file_count(&own); index++) {
        struct case_file file = *case_file_at(&own, index);
        VECTOR_PUSH(arena, draft.files,
                    (struct draft_file){file, module_read(arena, file.contents, NULL),
                                        .is_upgrade = case_file_is_upgrade(&own, index)});
    }
    return draft;
}

struct draft draft_fork(struct arena *arena, const struct draft *base)
{
    struct draft draft = {.arena = arena, .schedule = base->schedule};
    VECTOR_EACH (file, base->files)
        VECTOR_PUSH(arena, draft.files,
                    (struct draft_file){file->file, file->module, false, file->dropped, file->is_upgrade});
    return draft;
}

struct module *draft_edit(struct draft *draft, size_t file)
{
    struct draft_file *entry = &draft->files.items[file];
    if (!entry->edited)
        entry->module = module_copy(draft->arena, entry->module);
    entry->edited = true;
    return entry->module;
}

size_t draft_twin(const struct draft *draft, size_t file)
{
    const struct draft_file *files = draft->files.items;
    for (size_t other = 1; other < draft->files.count; other++)
        if (files[other].is_upgrade != files[file].is_upgrade && !files[other].dropped &&
            strcasecmp(files[other].file.name, files[file].file.name) == 0)
            return other;
    return 0;
}

struct test_case draft_finish(struct draft *draft)
{
    struct test_case test_case = {.schedule = draft->schedule};
    VECTOR_EACH (file, draft->files) {
        if (file->edited)
            file->file.contents = module_write(draft->arena, file->module);
        file->edited = false;
        if (file == draft->files.items)
            test_case.assembly = file->file;
        else if (!file->dropped && file->is_upgrade)
            VECTOR_PUSH(draft->arena, test_case.upgrades, file->file);
        else if (!file->dropped)
            VECTOR_PUSH(draft->arena, test_case.references, file->file);
    }
    return test_case;
}

void list_file(const struct draft *draft UNUSED, const struct draft_file *file UNUSED, struct edits *edits)
{
    propose(edits, TOKEN_NIL, 0, 0);
}

void list_once(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    if (file == draft->files.items)
        list_file(draft, file, edits);
}

bool pass_suits(const struct pass *pass, const struct draft_file *file)
{
    return !file->dropped &&
           (pass->flags & PASS_ON_ANY_FILE || (file->module == NULL) == ((pass->flags & PASS_ON_BYTES) != 0));
}

static void remove_freed(struct module *module, const struct module *before)
{
    ARENA_SCOPED(scratch);
    struct row_marks were_used = module_mark_used(&scratch, before), used = module_mark_used(&scratch, module);
    bool freed = false;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        MODULE_EACH (row, module, table)
            if (!row_is_marked(&used, row->id) &&
                (module_row(before, row->id) == NULL || row_is_marked(&were_used, row->id)))
                freed = row->removed = true;
    if (freed)
        module_prune(module);
}

void draft_follow_up(struct draft *draft, const struct draft *base, const struct pass *pass)
{
    for (size_t file = 0; file < draft->files.count; file++) {
        if (draft->files.items[file].edited && pass->flags & PASS_PRUNES)
            module_prune(draft->files.items[file].module);
        if (draft->files.items[file].edited && !(pass->flags & PASS_LEAVES_UNUSED))
            remove_freed(draft->files.items[file].module, base->files.items[file].module);
    }
}

static bool breaks(const struct check_report *report, const char *rule)
{
    VECTOR_EACH (broken, report->broken)
        if (strcmp(broken->rule, rule) == 0)
            return true;
    return false;
}

bool report_is_no_worse(const struct check_report *new, const struct check_report *old, unsigned pass_flags)
{
    if (new->case_class != old->case_class || pass_flags & PASS_MAY_UNMASK)
        return new->case_class <= old->case_class;
    VECTOR_EACH (broken, new->broken)
        if (!breaks(old, broken->rule))
            return false;
    return new->broken.count <= old->broken.count;
}
