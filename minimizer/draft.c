#include "minimizer/draft.h"

static void add_file(struct draft *draft, struct case_file file)
{
    VECTOR_PUSH(draft->arena, draft->files,
                (struct draft_file){file, .module = module_read(draft->arena, file.contents, NULL)});
}

struct draft draft_of(struct arena *arena, const struct test_case *test_case)
{
    struct test_case own = case_copy(arena, test_case);
    struct draft draft = {.arena = arena, .schedule = own.schedule};
    add_file(&draft, own.assembly);
    VECTOR_EACH (reference, own.references)
        add_file(&draft, *reference);
    return draft;
}

struct draft draft_fork(struct arena *arena, const struct draft *base)
{
    struct draft draft = {.arena = arena, .schedule = base->schedule};
    VECTOR_EACH (file, base->files)
        VECTOR_PUSH(arena, draft.files, (struct draft_file){file->file, file->module, false, file->dropped});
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

struct test_case draft_finish(struct draft *draft)
{
    struct test_case test_case = {.schedule = draft->schedule};
    VECTOR_EACH (file, draft->files) {
        if (file->edited)
            file->file.contents = module_write(draft->arena, file->module);
        file->edited = false;
        if (file == draft->files.items)
            test_case.assembly = file->file;
        else if (!file->dropped)
            VECTOR_PUSH(draft->arena, test_case.references, file->file);
    }
    return test_case;
}
