/* The final row numbers of a module: members follow their owners, and sorted tables their keys (ECMA-335 II.22). */
#pragma once

#include "lib/metadata/module.h"

struct numbering {
    const struct module *module;
    struct table_sizes sizes;             /* only `rows` is filled */
    const struct row **rows[TABLE_COUNT]; /* in final order */
    uint32_t *numbers[TABLE_COUNT];       /* by id; 0 for a removed row */
};

void numbering_assign(struct numbering *numbering, struct arena *arena, const struct module *module);

/* The final token: nil for a removed row, and the id itself where it never named a row. */
struct token numbering_token(const struct numbering *numbering, struct token id);

/* What a number, index or coded index is stored as. */
uint32_t numbering_cell(const struct numbering *numbering, const struct row *row, enum column column);

/* The table whose rows a list column counts. */
enum table numbering_listed_table(const struct numbering *numbering, const struct list_schema *list);
