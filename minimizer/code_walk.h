/* What the passes on IL share. */
#pragma once

#include "lib/metadata/stack_effect.h"
#include "minimizer/draft.h"

/* A body's instructions, with the depth of the stack before each as one pass from the top sees it. */
struct walk {
    const struct module *module;
    const struct row *method;
    struct instructions all;
    struct stack_effect *effects;
    uint32_t *depths;
};

struct walk walk_body(struct arena *arena, const struct module *module, const struct row *method);

/* The first instruction of the code that pushes the top `count` values before instruction `index`. SIZE_MAX if that
 * code branches. */
size_t walk_operands_start(const struct walk *walk, size_t index, uint32_t count);

void for_each_body(const struct draft_file *file, struct edits *edits,
                   void (*list)(const struct walk *, struct edits *));

/* Defines a pass's `list` from a function that lists the edits to one body. */
#define LISTER(name, list)                                                                                             \
    static void name(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)             \
    {                                                                                                                  \
        for_each_body(file, edits, list);                                                                              \
    }

static inline struct row *method_of(struct draft *draft, const struct edit *edit)
{
    return module_row(draft_edit(draft, edit->file), edit->row);
}

/* Does nothing where the range is not there, or a short branch would no longer reach. */
void method_splice(struct arena *arena, struct row *method, uint32_t start, uint32_t end, struct bytes replacement);

/* The `apply` of edits that name a range of code. */
void delete_range(struct draft *draft, const struct edit *edit);

enum variable_use { VARIABLE_LOAD, VARIABLE_ADDRESS, VARIABLE_STORE };

struct variable {
    bool is_local;
    enum variable_use use;
    uint32_t index;
};

/* False if the instruction names no argument or local. */
bool variable_of(const struct instruction *instruction, struct variable *variable);

/* Lowers, in place, each index above `gone` among the arguments or the locals. */
const struct body *body_close_gap(struct arena *arena, const struct body *old, bool locals, uint32_t gone);
