#include "harnesses/fuzz/oracles/lookups.h"

#include "harnesses/fuzz/oracles/oracle.h"

/* A scan costs a whole table, so only this many rows of each table are looked up, spread evenly. */
enum { SAMPLES = 12 };

#define EACH_SAMPLE(name, image, table)                                                                                \
    for (struct token name = token_make(table, 1); image_has(image, name);                                             \
         (name).value += image_count(image, table) / SAMPLES + 1)

/* The first owner whose run holds the member, straight from the stored starts. */
static struct token scan_for_owner(const struct image *image, const struct list_schema *list, struct token member)
{
    bool indirect = image_count(image, list->pointers) != 0;
    uint32_t end = image_count(image, indirect ? list->pointers : list->members) + 1;
    for (uint32_t position = indirect ? 1 : token_row(member); position < (indirect ? end : token_row(member) + 1);
         position++) {
        if (indirect && image_cell(image, token_make(list->pointers, position), column_make(list->pointers, 0)) !=
                            token_row(member))
            continue;
        struct token owner = TOKEN_NIL;
        uint32_t start = 1;
        IMAGE_EACH (candidate, image, column_table(list->column)) {
            uint32_t stored = image_cell(image, candidate, list->column);
            start = stored >= start && stored <= end ? stored : start;
            owner = start <= position ? candidate : owner;
        }
        if (!token_is_nil(owner))
            return owner;
    }
    return TOKEN_NIL;
}

static void check_list(const struct lookup *lookup, const struct list_schema *list)
{
    const struct image *image = &lookup->image;
    EACH_SAMPLE (member, image, list->members) {
        struct token owner = lookup_owner(lookup, member);
        ORACLE(token_equal(owner, scan_for_owner(image, list, member)), "the owner of a member equals a scan");
        struct span members = lookup_members(lookup, owner, list->column);
        bool listed = token_is_nil(owner);
        for (uint32_t index = 0; index < members.count; index++)
            listed |= token_equal(span_at(members, index), member);
        ORACLE(listed, "a member is in its owner's list");
    }
}

static void check_span(const struct image *image, struct span found, enum column column, struct token key)
{
    uint32_t matches = 0;
    IMAGE_EACH (row, image, column_table(column))
        if (!token_is_nil(key) && token_equal(image_ref(image, row, column), key))
            ORACLE(matches < found.count && token_equal(span_at(found, matches++), row),
                   "a keyed range holds each row that a scan finds");
    ORACLE(matches == found.count, "a keyed range holds no more rows than a scan finds");
}

static void check_children(const struct lookup *lookup, enum table table)
{
    const struct image *image = &lookup->image;
    enum column column = schema_parent_column(table);
    if (column == COLUMN_NONE)
        return;
    EACH_SAMPLE (row, image, table) {
        /* A key that is present, and its neighbour, which may not be. */
        struct token parent = image_ref(image, row, column);
        for (int step = 0; step < 2 && token_row(parent) < ROW_LIMIT; step++, parent.value++)
            check_span(image, lookup_children(lookup, table, parent), column, parent);
    }
}

struct type_name {
    struct token enclosing;
    struct bytes space, name;
};

static struct type_name name_of(const struct lookup *lookup, struct token type)
{
    const struct image *image = &lookup->image;
    if (token_table(type) == TABLE_TYPE_DEF)
        return (struct type_name){lookup_enclosing(lookup, type), image_string(image, type, TYPE_DEF_NAMESPACE),
                                  image_string(image, type, TYPE_DEF_NAME)};
    struct token home = image_ref(image, type, EXPORTED_TYPE_IMPLEMENTATION);
    return (struct type_name){token_table(home) == TABLE_EXPORTED_TYPE && !token_is_nil(home) ? home : TOKEN_NIL,
                              image_string(image, type, EXPORTED_TYPE_NAMESPACE),
                              image_string(image, type, EXPORTED_TYPE_NAME)};
}

static struct token scan_for_type(const struct lookup *lookup, struct type_name wanted)
{
    static const enum table tables[] = {TABLE_TYPE_DEF, TABLE_EXPORTED_TYPE};
    for (size_t index = 0; index < COUNT_OF(tables); index++) {
        IMAGE_EACH (type, &lookup->image, tables[index]) {
            struct type_name name = name_of(lookup, type);
            if (bytes_equal(name.name, wanted.name) && bytes_equal(name.space, wanted.space) &&
                token_equal(name.enclosing, wanted.enclosing))
                return type;
        }
    }
    return TOKEN_NIL;
}

static void check_type_names(const struct lookup *lookup, enum table table)
{
    EACH_SAMPLE (type, &lookup->image, table) {
        /* Every other name is cut short, so that misses are tried too. */
        struct type_name name = name_of(lookup, type);
        name.name.size -= name.name.size != 0 && token_row(type) % 2 == 1;
        ORACLE(token_equal(lookup_type(lookup, name.enclosing, name.space, name.name), scan_for_type(lookup, name)),
               "a type found by name equals a scan");
    }
}

static void check_member_names(const struct lookup *lookup, enum column list, enum column name_column)
{
    const struct image *image = &lookup->image;
    EACH_SAMPLE (member, image, column_table(name_column)) {
        struct token owner = lookup_owner(lookup, member), found = TOKEN_NIL;
        struct bytes name = image_string(image, member, name_column);
        int steps = 0;
        do {
            struct token previous = found;
            found = lookup_member(lookup, owner, list, name, previous);
            ORACLE(token_is_nil(found) ||
                       (found.value > previous.value && bytes_equal(image_string(image, found, name_column), name)),
                   "members found by name have that name and come in order");
        } while (!token_is_nil(found) && found.value < member.value && ++steps < SAMPLES);
        ORACLE(token_is_nil(owner) || steps == SAMPLES || token_equal(found, member), "a member is found by its name");
    }
}

static void check_attributes(const struct lookup *lookup)
{
    ARENA_SCOPED(scratch);
    const struct image *image = &lookup->image;
    EACH_SAMPLE (attribute, image, TABLE_CUSTOM_ATTRIBUTE) {
        struct token type = lookup_attribute_type(lookup, attribute),
                     parent = image_ref(image, attribute, CUSTOM_ATTRIBUTE_PARENT);
        if (token_table(type) != TABLE_TYPE_REF || !image_has(image, parent))
            continue;
        struct token found =
            lookup_attribute(lookup, parent, arena_string(&scratch, image_string(image, type, TYPE_REF_NAMESPACE)),
                             arena_string(&scratch, image_string(image, type, TYPE_REF_NAME)));
        ORACLE(!token_is_nil(found) && found.value <= attribute.value, "an attribute is found by the name of its type");
    }
}

void oracle_lookups(const struct lookup *lookup)
{
    for (size_t index = 0; index < LIST_COUNT; index++)
        check_list(lookup, &schema_lists[index]);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (image_count(&lookup->image, table) != 0)
            check_children(lookup, table);
    EACH_SAMPLE (type, &lookup->image, TABLE_TYPE_DEF)
        check_span(&lookup->image, lookup_nested(lookup, type), NESTED_CLASS_ENCLOSING, type);
    check_type_names(lookup, TABLE_TYPE_DEF);
    check_type_names(lookup, TABLE_EXPORTED_TYPE);
    check_member_names(lookup, TYPE_DEF_FIELD_LIST, FIELD_NAME);
    check_member_names(lookup, TYPE_DEF_METHOD_LIST, METHOD_DEF_NAME);
    check_attributes(lookup);
}
