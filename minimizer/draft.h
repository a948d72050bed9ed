/* A case while it is being shrunk, and the passes that propose smaller ones. */
#pragma once

#include "lib/metadata/module.h"
#include "minimizer/case_files.h"

struct draft_file {
    struct case_file file;
    struct module *module; /* NULL where the file cannot be lifted, or a rewrite loses the failure */
    bool edited;           /* `module` is this draft's own copy, and ahead of `file` */
    bool dropped, is_upgrade;
};

struct draft {
    struct arena *arena;
    VECTOR(struct draft_file) files; /* as case_files.h lists them */
    struct bytes schedule;
    struct check_report report;
};

/* Copies a case into `arena` and lifts each file. */
struct draft draft_of(struct arena *arena, const struct test_case *test_case);

/* A draft that shares its modules with `base` until they are edited. */
struct draft draft_fork(struct arena *arena, const struct draft *base);

/* The module of a file, ready to be changed. */
struct module *draft_edit(struct draft *draft, size_t file);

/* The other version of a file: the upgrade of a reference, or the reference of an upgrade. 0 if there is none. */
size_t draft_twin(const struct draft *draft, size_t file);

/* Writes the edited modules, and gives the case. */
struct test_case draft_finish(struct draft *draft);

/* One small change. What the numbers mean is up to its pass. */
struct edit {
    size_t file;
    struct token row;
    uint32_t first, second;
};

struct edits {
    struct arena *arena;
    size_t file; /* the one that is being listed */
    VECTOR(struct edit) list;
};

static inline void propose(struct edits *edits, struct token row, uint32_t first, uint32_t second)
{
    VECTOR_PUSH(edits->arena, edits->list, (struct edit){edits->file, row, first, second});
}

enum pass_flag {
    PASS_PRUNES = 1,        /* its edits remove rows */
    PASS_LEAVES_UNUSED = 2, /* references that its edits free are not removed with them */
    PASS_MAY_UNMASK = 4,    /* it removes faults, which can bring others to light */
    PASS_ON_BYTES = 8,      /* it is for files without a module */
    PASS_ON_ANY_FILE = 16,
    PASS_NESTED = 32,  /* of the edits to one row, each includes those before it, so a binary search finds the best */
    PASS_UNSOUND = 64, /* it can give an object a type that it does not have, which makes running the code undefined */
};

/* The edits of a list are applied in order, any subset of them, so each must leave the later ones meaningful. */
struct pass {
    const char *name;
    unsigned flags;
    void (*list)(const struct draft *draft, const struct draft_file *file, struct edits *edits);
    void (*apply)(struct draft *draft, const struct edit *edit);
};

/* The `list` of a pass with one edit for each file, and of a pass with one for the whole case. */
void list_file(const struct draft *draft, const struct draft_file *file, struct edits *edits);
void list_once(const struct draft *draft, const struct draft_file *file, struct edits *edits);

/* Whether a pass has anything to list for a file. */
bool pass_suits(const struct pass *pass, const struct draft_file *file);

/* Mends a fork of `base` after the edits of a pass, and removes the references that they left without a user. */
void draft_follow_up(struct draft *draft, const struct draft *base, const struct pass *pass);

/* Whether a candidate ranks no worse than the case that it was made from, and breaks no new rule. */
bool report_is_no_worse(const struct check_report *new, const struct check_report *old, unsigned pass_flags);

extern const struct pass drop_references, drop_schedule, cut_file, zero_bytes, plain_container;
extern const struct pass focus;
extern const struct pass remove_types, remove_leaf_types, remove_annotations, stub_bodies, stub_bodies_alone,
    remove_members, remove_details, remove_unused, remove_faulty_rows, plain_cells;
extern const struct pass cut_code, remove_clauses, remove_statements, fold_expressions, remove_instructions,
    plain_operands;
extern const struct pass remove_parameters, plain_types, plain_values;
extern const struct pass plain_names, renumber_names, plain_file_names, plain_data;

/* Whether a name is one that plain_names gives, or has to be what it is. */
bool name_is_plain(struct bytes name);

/* Shows `visit` each name that a module makes up itself, rather than takes from another assembly. */
void visit_own_names(const struct module *module,
                     void (*visit)(void *context, const struct row *row, enum column column), void *context);
