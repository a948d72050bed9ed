/* Removing rows from a module so that what is left still fits together. */
#pragma once

#include "lib/metadata/module.h"

/* Follows up on rows that were marked as removed. What exists only for them or cannot do without them goes too. What
 * can is mended: a class inherits from further up, a signature takes a primitive instead, a body just throws, and a
 * flag that announced the row is cleared. */
void module_prune(struct module *module);

/* Whether rows of a table serve only to be referred to, as TypeRefs and signatures do. */
bool table_is_reference(enum table table);

/* Marks by table and id which rows are in use: all but those of reference tables that nothing in use refers to. */
struct row_marks {
    bool *tables[TABLE_COUNT];
};
struct row_marks module_mark_used(struct arena *arena, const struct module *module);

static inline bool row_is_marked(const struct row_marks *marks, struct token id)
{
    return marks->tables[token_table(id)][token_row(id)];
}

/* Sets or clears, on its parent, the flag that announces a Constant, FieldMarshal, FieldRVA, ImplMap or DeclSecurity
 * row, or the visibility that goes with a NestedClass row. */
void module_announce(struct module *module, const struct row *row, bool present);
