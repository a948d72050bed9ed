/* Operators on single cells. The schema says which columns each fits. */
#include "corpora/mutate/operator.h"

static bool is_flags(enum column column)
{
    return schema_column(column)->defined_bits != 0;
}

static bool is_number(enum column column)
{
    return schema_column(column)->kind <= COLUMN_U32 && !is_flags(column);
}

static bool is_type_column(enum column column)
{
    return schema_column(column)->kind == COLUMN_CODED && schema_column(column)->coded == CODED_TYPE_DEF_OR_REF;
}

static bool is_heap_index(enum column column)
{
    return schema_column(column)->kind >= COLUMN_STRING && schema_column(column)->kind <= COLUMN_BLOB;
}

static bool is_list(enum column column)
{
    return schema_column(column)->kind == COLUMN_LIST;
}

static bool is_not_list(enum column column)
{
    return !is_list(column);
}

static bool is_address(enum column column)
{
    return schema_column(column)->kind == COLUMN_ADDRESS;
}

static bool is_data_blob(enum column column)
{
    return schema_column(column)->kind == COLUMN_BLOB && !column_is_signature(column);
}

static bool change_number(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, is_number, &column);
    if (row != NULL)
        row_set_value(row, column, pick_number(mutation, row_value(row, column)));
    return row != NULL;
}

/* Mostly a bit that means something. */
static bool flip_flag(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, is_flags, &column);
    if (row == NULL)
        return false;
    uint32_t allowed = rng_one_in(mutation->rng, 16) ? UINT32_MAX : schema_column(column)->defined_bits, bit;
    do
        bit = 1U << rng_below(mutation->rng, schema_column(column)->kind == COLUMN_U16 ? 16 : 32);
    while ((bit & allowed) == 0);
    note_site(mutation, bit);
    row_set_value(row, column, row_value(row, column) ^ bit);
    return true;
}

static bool copy_cell(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, is_not_list, &column);
    const struct row *source = row == NULL ? NULL : pick_row(mutation, row_table(row), NULL);
    if (source == row)
        return false;
    *row_cell(row, column) = *row_cell(source, column);
    if (column == METHOD_DEF_RVA)
        row->body = source->body;
    return true;
}

static bool retarget_index(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, column_is_reference, &column);
    if (row == NULL)
        return false;
    struct token old = row_ref(row, column), target = pick_target(mutation, column);
    note_site(mutation, token_table(target));
    row_set_ref(row, column, target);
    return !token_equal(old, target);
}

static bool retarget_type(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, is_type_column, &column);
    if (row != NULL)
        row_set_ref(row, column, pick_type(mutation));
    return row != NULL;
}

static bool reparent_member_ref(struct mutation *mutation)
{
    struct row *row = pick_row(mutation, TABLE_MEMBER_REF, NULL);
    if (row != NULL)
        row_set_ref(row, MEMBER_REF_CLASS, pick_type(mutation));
    return row != NULL;
}

/* Nil, just past the table, far past it, or with a tag that may be unused. */
static bool dangle_index(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, column_is_reference, &column);
    if (row == NULL)
        return false;
    enum table table = token_table(pick_target(mutation, column));
    uint32_t rows[] = {0, (uint32_t)module_count(mutation->module, table) + 1, 0x3FF}, value;
    column_encode(column, token_make(table, PICK_VARIANT(mutation, rows)), &value);
    if (schema_column(column)->kind == COLUMN_CODED && rng_one_in(mutation->rng, 4))
        value |= (1U << schema_coded[schema_column(column)->coded].tag_bits) - 1;
    row_set_raw(row, column, value);
    return true;
}

static bool break_heap_index(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, is_heap_index, &column);
    const uint32_t offsets[] = {0, 1 + rng_below(mutation->rng, 200), 0xFFFF};
    if (row != NULL)
        row_set_raw(row, column, PICK_VARIANT(mutation, offsets));
    return row != NULL;
}

static bool move_list_start(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, is_list, &column);
    if (row == NULL)
        return false;
    uint32_t count = (uint32_t)module_count(mutation->module, schema_column(column)->target);
    const uint32_t starts[] = {1 + rng_below(mutation->rng, count), 1, 0, count + 1, count + 2, 0xFFFF};
    row_set_raw(row, column, PICK_VARIANT(mutation, starts));
    return true;
}

static bool break_address(struct mutation *mutation)
{
    enum column column;
    struct row *row = pick_cell(mutation, is_address, &column);
    if (row == NULL)
        return false;
    const uint32_t addresses[] = {0, 1, 0x2050 + rng_below(mutation->rng, 0x400), 0x100000, 0x7FFFFFFF, 0xFFFFFFFC};
    row->body = NULL;
    row_set_raw(row, column, PICK_VARIANT(mutation, addresses));
    return true;
}

/* Constants, attribute arguments, marshalling descriptors, keys and permission sets. */
static bool damage_blob(struct mutation *mutation)
{
    static const uint8_t telling[] = {0x00, 0x01, 0x0E, 0x1D, 0x1E, 0x17, 0x2A, 0x2C, 0x50,
                                      0x51, 0x53, 0x54, 0x55, 0x7F, 0x80, 0xC0, 0xFF};
    enum column column;
    struct row *row = pick_cell(mutation, is_data_blob, &column);
    if (row == NULL)
        return false;
    struct bytes blob = row_bytes(row, column);
    size_t at = rng_below(mutation->rng, blob.size);
    uint8_t byte =
        rng_one_in(mutation->rng, 2) ? RNG_PICK(mutation->rng, telling) : (uint8_t)rng_below(mutation->rng, 0x60);
    const size_t ends[] = {size_min(at + 1, blob.size), at, blob.size};
    size_t end = PICK_VARIANT(mutation, ends);
    row_set_bytes(
        row, column,
        bytes_splice(mutation->arena, blob, at, end, (struct bytes){&byte, end != blob.size || end - at <= 1}));
    return true;
}

const struct operator_entry cell_operators[] = {
    OPERATOR(change_number, 12),  OPERATOR(flip_flag, 50),        OPERATOR(copy_cell, 30),
    OPERATOR(retarget_index, 40), OPERATOR(retarget_type, 20),    OPERATOR(reparent_member_ref, 8),
    OPERATOR(dangle_index, 15),   OPERATOR(break_heap_index, 10), OPERATOR(move_list_start, 6),
    OPERATOR(break_address, 4),   OPERATOR(damage_blob, 15),      {0},
};
