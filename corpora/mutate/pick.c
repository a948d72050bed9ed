/* Random rows, cells and numbers. */
#include "corpora/mutate/operator.h"

struct row *pick_row(struct mutation *mutation, enum table table, row_filter *filter)
{
    if (table >= TABLE_COUNT)
        return NULL;
    size_t count = mutation->module->tables[table].count, seen = 0;
    for (int attempt = 0; attempt < 4 && count != 0; attempt++) {
        struct row *row = mutation->module->tables[table].items[rng_below(mutation->rng, count)];
        if (!row->removed && (filter == NULL || filter(row)))
            return row;
    }
    struct row *chosen = NULL;
    MODULE_EACH (row, mutation->module, table)
        if ((filter == NULL || filter(row)) && rng_one_in(mutation->rng, ++seen))
            chosen = row;
    return chosen;
}

/* Grows with the logarithm of the row count. */
static unsigned table_weight(const struct module *module, enum table table)
{
    size_t count = module->tables[table].count;
    return count == 0 ? 0 : 64 - (unsigned)__builtin_clzll(count);
}

struct row *pick_any_row(struct mutation *mutation)
{
    enum table chosen = TABLE_NONE;
    unsigned total = 0;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        unsigned weight = table_weight(mutation->module, table);
        if (weight != 0 && rng_below(mutation->rng, total += weight) < weight)
            chosen = table;
    }
    note_site(mutation, chosen);
    return pick_row(mutation, chosen, NULL);
}

struct row *pick_cell(struct mutation *mutation, column_filter *filter, enum column *column)
{
    unsigned total = 0;
    *column = COLUMN_NONE;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        unsigned weight = table_weight(mutation->module, table);
        if (weight != 0)
            SCHEMA_EACH_COLUMN (candidate, table)
                if (filter(candidate) && rng_below(mutation->rng, total += weight) < weight)
                    *column = candidate;
    }
    note_site(mutation, *column);
    return pick_row(mutation, column_table(*column), NULL);
}

struct token pick_coded(struct mutation *mutation, enum coded coded)
{
    const struct coded_schema *schema = &schema_coded[coded];
    for (int attempt = 0; attempt < 16; attempt++) {
        struct row *row = pick_row(mutation, schema->tables[rng_below(mutation->rng, schema->count)], NULL);
        if (row != NULL)
            return row->id;
    }
    return TOKEN_NIL;
}

struct token pick_target(struct mutation *mutation, enum column column)
{
    if (schema_column(column)->kind == COLUMN_CODED)
        return pick_coded(mutation, schema_column(column)->coded);
    struct row *row = pick_row(mutation, schema_column(column)->target, NULL);
    return row == NULL ? TOKEN_NIL : row->id;
}

uint32_t pick_number(struct mutation *mutation, uint32_t old)
{
    static const uint32_t edges[] = {0x7F,       0x80,       0xFF,       0x100,      0x3FFF,    0x4000,
                                     0x7FFF,     0x8000,     0xFFFF,     0x10000,    0x7FFFFF8, 0x1FFFFFFF,
                                     0x7FFFFFF8, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF8, 0xFFFFFFFF};
    switch (pick_variant(mutation, 5)) {
    case 0:
        return 0;
    case 1:
        return old + 1;
    case 2:
        return old - 1;
    case 3:
        return rng_below(mutation->rng, 34);
    default:
        return RNG_PICK(mutation->rng, edges);
    }
}

bool is_declared_type(const struct row *row)
{
    return token_row(row->id) != 1;
}

bool has_body(const struct row *row)
{
    return row->body != NULL;
}

bool replace_code(struct mutation *mutation, struct row *method, uint32_t start, uint32_t end, struct bytes code)
{
    const struct body *body = body_splice(mutation->arena, method->body, start, end, code);
    if (body != NULL)
        method->body = body;
    return body != NULL;
}

struct body *own_body(struct mutation *mutation, struct row *method)
{
    struct body *body = arena_copy(mutation->arena, method->body, sizeof *body);
    method->body = body;
    return body;
}
