/* Finds a row again in the other version of its assembly, by the names in it and in what it refers to. */
#include "minimizer/programs/passes.h"

enum { KEY_DEPTH_LIMIT = 6 };

struct keying {
    struct arena *arena;
    const struct module *module;
    int depth;
};

static uint64_t key_of(struct keying keying, struct token id);

static struct token key_as_token(void *keying, struct token id)
{
    return token_make(TABLE_TYPE_DEF, key_of(*(struct keying *)keying, id) & ROW_LIMIT);
}

static uint64_t key_of(struct keying keying, struct token id)
{
    const struct row *row = module_row(keying.module, id);
    if (row == NULL || keying.depth++ == KEY_DEPTH_LIMIT)
        return 0;
    bool is_type = row_table(row) == TABLE_TYPE_DEF || row_table(row) == TABLE_TYPE_REF;
    uint64_t key = key_of(keying, row->owner);
    SCHEMA_EACH_COLUMN (column, row_table(row)) {
        if (schema_column(column)->kind == COLUMN_STRING)
            key = bytes_hash(row_bytes(row, column), key);
        else if (column_is_signature(column))
            key = bytes_hash(signature_map_tokens(keying.arena, row_bytes(row, column), schema_column(column)->blob,
                                                  key_as_token, &keying),
                             key);
        else if (column_is_reference(column) && !is_type)
            key = key * 31 + key_of(keying, row_ref(row, column));
    }
    return key;
}

static const struct row *counterpart(const struct module *own, struct token id, const struct module *other)
{
    ARENA_SCOPED(scratch);
    uint64_t key = key_of((struct keying){&scratch, own, 0}, id);
    MODULE_EACH (row, other, token_table(id))
        if (key_of((struct keying){&scratch, other, 0}, row->id) == key)
            return row;
    return NULL;
}

/* Offsets into one mean the same in the other. */
static bool have_one_shape(const struct body *left, const struct body *right)
{
    return left == NULL || right == NULL
               ? left == right
               : left->code.size == right->code.size && left->clause_count == right->clause_count;
}

bool edit_for_twin(const struct draft *draft, const struct edit *edit, bool pairs, struct edit *result)
{
    *result = *edit;
    result->file = draft_twin(draft, edit->file);
    const struct module *own = draft->files.items[edit->file].module, *other = draft->files.items[result->file].module;
    if (result->file == 0 || other == NULL)
        return false;
    if (token_is_nil(edit->row))
        return true;
    const struct row *row = counterpart(own, edit->row, other);
    if (row == NULL)
        return false;
    result->row = row->id;
    if (pairs && module_row(own, (struct token){edit->first}) != NULL) {
        const struct row *second = counterpart(own, (struct token){edit->first}, other);
        if (second == NULL)
            return false;
        result->first = second->id.value;
    }
    return edit->first + edit->second == 0 || have_one_shape(module_row(own, edit->row)->body, row->body);
}
