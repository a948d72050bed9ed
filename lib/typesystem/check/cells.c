/* The rules that hold for every table alike (II.22), driven by the schema. After these, every cell can be followed. */
#include "lib/base/text.h"
#include "lib/typesystem/check/checker.h"

enum { NAME_LIMIT = 1023 };

static bool may_be_empty(enum column column)
{
    switch (column) {
    case MODULE_MVID:
    case FIELD_MARSHAL_NATIVE_TYPE:
    case FILE_HASH:
    case IMPL_MAP_IMPORT_NAME:
        return false;
    case PARAM_NAME:
        return true;
    default:
        return schema_column(column)->kind != COLUMN_STRING || strcmp(schema_column(column)->name, "Name") != 0;
    }
}

static bool is_utf8(struct bytes text)
{
    uint32_t code;
    for (size_t offset = 0, size; offset < text.size; offset += size) {
        size = text.data[offset] < 0x80 ? 1 : text_character(bytes_from(text, offset), &code);
        if (size == 0)
            return false;
    }
    return true;
}

static void check_heap_column(struct checker *checker, enum column column)
{
    const struct column_schema *schema = schema_column(column);
    bool optional = may_be_empty(column);
    IMAGE_EACH (row, checker->image, column_table(column)) {
        struct bytes item = image_heap_item(checker->image, row, column);
        if (!require(checker, item.data != NULL, RULE_HEAP_INDEX, row, schema->name))
            continue;
        require(checker, optional || item.size != 0, RULE_EMPTY_CELL, row, schema->name);
        if (schema->kind != COLUMN_STRING)
            continue;
        if (require(checker, item.size <= NAME_LIMIT, RULE_NAME_LENGTH, row, schema->name))
            require(checker, is_utf8(item), RULE_STRING_ENCODING, row, schema->name);
        else
            return;
    }
}

static void check_reference_column(struct checker *checker, enum column column)
{
    const struct column_schema *schema = schema_column(column);
    IMAGE_EACH (row, checker->image, column_table(column)) {

        /* Only 0 is empty. Readers disagree on row 0 under another tag. */
        if (checker_cell(checker, row, column) == 0)
            require(checker, schema->role == ROLE_OPTIONAL, RULE_EMPTY_CELL, row, schema->name);
        else
            require(checker, image_has(checker->image, checker_ref(checker, row, column)), RULE_ROW_INDEX, row,
                    schema->name);
    }
}

static void check_flags_column(struct checker *checker, enum column column)
{
    const struct column_schema *schema = schema_column(column);
    IMAGE_EACH (row, checker->image, column_table(column))
        require(checker, (checker_cell(checker, row, column) & ~schema->defined_bits) == 0, RULE_UNDEFINED_FLAGS, row,
                schema->name);
}

static void check_pointers(struct checker *checker, const struct list_schema *list)
{
    uint32_t count = image_count(checker->image, list->members);
    if (!require(checker, image_count(checker->image, list->pointers) == count, RULE_POINTER_TABLE,
                 token_make(list->pointers, 1), "the two tables differ in length"))
        return;
    bool *named = ARENA_ARRAY(checker->scratch, bool, count + 1);
    IMAGE_EACH (pointer, checker->image, list->pointers) {
        uint32_t member = checker_cell(checker, pointer, column_make(list->pointers, 0));
        if (member <= count && require(checker, !named[member], RULE_POINTER_TABLE, pointer, NULL))
            named[member] = true;
    }
}

/* Every member has exactly one owner. */
static void check_list(struct checker *checker, const struct list_schema *list)
{
    enum table owners = column_table(list->column);
    const char *name = schema_column(list->column)->name;
    uint32_t count = image_count(checker->image, list->members), previous = 1;
    if (image_count(checker->image, list->pointers) != 0)
        check_pointers(checker, list);
    require(checker, count == 0 || image_count(checker->image, owners) != 0, RULE_LIST_RANGE,
            token_make(list->members, 1), "it has no owner");
    IMAGE_EACH (owner, checker->image, owners) {
        uint32_t start = checker_cell(checker, owner, list->column);
        uint32_t last_allowed = token_row(owner) == 1 ? 1 : count + 1;
        if (require(checker, start >= previous && start <= last_allowed, RULE_LIST_RANGE, owner, name))
            previous = start;
    }
}

/* Readers search a map table by halves too when the Sorted mask says that they can. */
static void check_order(struct checker *checker, enum table table)
{
    enum column first = schema_tables[table].sort_key, second = schema_tables[table].second_key;
    if ((table == TABLE_EVENT_MAP || table == TABLE_PROPERTY_MAP) && (checker->image->header.sorted >> table & 1))
        first = schema_parent_column(table);
    if (first == COLUMN_NONE)
        return;
    uint64_t previous = 0;
    IMAGE_EACH (row, checker->image, table) {
        uint64_t key = (uint64_t)checker_cell(checker, row, first) << 32 |
                       (second == COLUMN_NONE ? 0 : checker_cell(checker, row, second));
        if (!require(checker, key >= previous, RULE_SORT_ORDER, row, schema_column(first)->name))
            return;
        previous = key;
    }
}

void check_cells(struct checker *checker)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (image_count(checker->image, table) == 0)
            continue;
        SCHEMA_EACH_COLUMN (column, table) {
            enum column_kind kind = schema_column(column)->kind;
            if (kind == COLUMN_STRING || kind == COLUMN_GUID || kind == COLUMN_BLOB)
                check_heap_column(checker, column);
            else if (column_is_reference(column))
                check_reference_column(checker, column);
            else if (schema_column(column)->defined_bits != 0)
                check_flags_column(checker, column);
        }
        check_order(checker, table);
    }
    for (size_t index = 0; index < LIST_COUNT; index++)
        check_list(checker, &schema_lists[index]);
}
