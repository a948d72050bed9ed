#include "lib/metadata/numbering.h"

#include <stdlib.h>

struct place {
    uint64_t key;
    const struct row *row;
};

struct token numbering_token(const struct numbering *numbering, struct token id)
{
    enum table table = token_table(id);
    if (table >= TABLE_COUNT || token_row(id) - 1 >= numbering->module->tables[table].count)
        return id;
    return token_make(table, numbering->numbers[table][token_row(id) - 1]);
}

uint32_t numbering_cell(const struct numbering *numbering, const struct row *row, enum column column)
{
    uint32_t value = row_value(row, column);
    if (!row_cell(row, column)->raw && column_is_reference(column))
        column_encode(column, numbering_token(numbering, row_ref(row, column)), &value);
    return value;
}

enum table numbering_listed_table(const struct numbering *numbering, const struct list_schema *list)
{
    return list->pointers != TABLE_NONE && numbering->sizes.rows[list->pointers] != 0 ? list->pointers : list->members;
}

static int compare_places(const void *left, const void *right)
{
    const struct place *first = left, *second = right;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    if (first->row->order != second->row->order)
        return first->row->order < second->row->order ? -1 : 1;
    return first->row->id.value < second->row->id.value ? -1 : 1;
}

static uint64_t sort_key(const struct numbering *numbering, const struct row *row, bool listed)
{
    const struct table_schema *schema = &schema_tables[row_table(row)];
    if (listed)
        return token_row(numbering_token(numbering, row->owner));
    if (schema->sort_key == COLUMN_NONE || numbering->module->unsorted >> row_table(row) & 1)
        return 0;
    uint64_t key = (uint64_t)numbering_cell(numbering, row, schema->sort_key) << 32;
    return schema->second_key == COLUMN_NONE ? key : key | numbering_cell(numbering, row, schema->second_key);
}

static void number_table(struct numbering *numbering, struct arena *arena, enum table table)
{
    const struct module *module = numbering->module;
    const struct list_schema *list = schema_list_of(table);
    bool listed = list != NULL && numbering_listed_table(numbering, list) == table;
    struct place *places = ARENA_ARRAY(arena, struct place, numbering->sizes.rows[table]);
    uint32_t count = 0;
    bool in_order = true;
    MODULE_EACH (row, module, table) {
        places[count] = (struct place){sort_key(numbering, row, listed), row};
        in_order = in_order && (count == 0 || compare_places(&places[count - 1], &places[count]) < 0);
        count++;
    }
    if (!in_order)
        qsort(places, count, sizeof *places, compare_places);
    numbering->rows[table] = ARENA_ARRAY(arena, const struct row *, count);
    numbering->numbers[table] = ARENA_ARRAY(arena, uint32_t, module->tables[table].count);
    for (uint32_t index = 0; index < count; index++) {
        numbering->rows[table][index] = places[index].row;
        numbering->numbers[table][token_row(places[index].row->id) - 1] = index + 1;
    }
}

/* A table is numbered after those that its order depends on. Table numbers give that order within a round. */
static int round_of(enum table table)
{
    if (table == TABLE_CUSTOM_ATTRIBUTE)
        return 2;
    return schema_tables[table].sort_key != COLUMN_NONE || table > TABLE_LOCAL_SCOPE;
}

void numbering_assign(struct numbering *numbering, struct arena *arena, const struct module *module)
{
    *numbering = (struct numbering){.module = module};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        numbering->sizes.rows[table] = (uint32_t)module_count(module, table);
    for (int round = 0; round < 3; round++)
        for (enum table table = 0; table < TABLE_COUNT; table++)
            if (module->tables[table].count != 0 && round_of(table) == round)
                number_table(numbering, arena, table);
}
