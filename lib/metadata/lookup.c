#include "lib/metadata/lookup.h"

#include <stdlib.h>

static void index_list(struct arena *arena, const struct image *image, const struct list_schema *schema,
                       struct list_index *list)
{
    enum table owners = column_table(schema->column);
    uint32_t member_count = image_count(image, schema->members);
    uint32_t pointer_count = image_count(image, schema->pointers);
    uint32_t end = (pointer_count != 0 ? pointer_count : member_count) + 1;
    uint32_t owner_count = image_count(image, owners);

    list->starts = ARENA_ARRAY(arena, uint32_t, owner_count + 2);
    list->starts[0] = 1;
    for (uint32_t owner = 1; owner <= owner_count; owner++) {
        uint32_t start = image_cell(image, token_make(owners, owner), schema->column);
        list->starts[owner] = start > end || start < list->starts[owner - 1] ? list->starts[owner - 1] : start;
    }
    list->starts[owner_count + 1] = end;

    if (pointer_count != 0) {
        list->members = ARENA_ARRAY(arena, uint32_t, end);
        IMAGE_EACH (pointer, image, schema->pointers)
            list->members[token_row(pointer)] =
                (uint32_t)size_min(image_cell(image, pointer, column_make(schema->pointers, 0)), ROW_LIMIT);
    }

    list->owners = ARENA_ARRAY(arena, uint32_t, member_count + 1);
    for (uint32_t owner = owner_count; owner >= 1; owner--) {
        for (uint32_t position = list->starts[owner]; position < list->starts[owner + 1]; position++) {
            uint32_t member = list->members == NULL ? position : list->members[position];
            if (member <= member_count)
                list->owners[member] = owner;
        }
    }
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* Row numbers by position (from 1) in order of a column's stored value, or NULL if the rows are in that order. The
 * Sorted mask is not trusted. */
static const uint32_t *order_by(struct arena *arena, const struct image *image, enum column column)
{
    enum table table = column_table(column);
    uint32_t count = image_count(image, table), row = 1;
    while (row < count &&
           image_cell(image, token_make(table, row), column) <= image_cell(image, token_make(table, row + 1), column))
        row++;
    if (row >= count)
        return NULL;
    ARENA_SCOPED(scratch);
    uint64_t *keys = ARENA_ARRAY(&scratch, uint64_t, count);
    for (row = 1; row <= count; row++)
        keys[row - 1] = (uint64_t)image_cell(image, token_make(table, row), column) << 32 | row;
    qsort(keys, count, sizeof *keys, compare_keys);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (row = 1; row <= count; row++)
        rows[row] = (uint32_t)keys[row - 1];
    return rows;
}

/* The first position, from 0, whose value is at least `key`. */
static uint32_t lower_bound(const struct image *image, struct span all, enum column column, uint64_t key)
{
    uint32_t low = 0, high = all.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (image_cell(image, span_at(all, middle), column) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct span rows_naming(const struct image *image, enum column column, const uint32_t *order, struct token token)
{
    struct span span = {column_table(column), 1, image_count(image, column_table(column)), order};
    uint32_t key;
    if (token_is_nil(token) || !column_encode(column, token, &key))
        return (struct span){.table = span.table};
    uint32_t first = lower_bound(image, span, column, key);
    span.start += first;
    span.count -= first;
    /* Most runs are short, so the end is found by doubling. */
    uint32_t reach = 1;
    while (reach <= span.count && image_cell(image, span_at(span, reach - 1), column) == key)
        reach *= 2;
    span.count = (uint32_t)size_min(span.count, reach - 1);
    span.count = lower_bound(image, span, column, (uint64_t)key + 1);
    return span;
}

/* The namespace is part of the tag only as a 64-bit hash, which two namespaces of one file do not share in practice. */
static uint64_t name_tag(struct token enclosing, struct bytes space)
{
    return bytes_hash(space, token_is_nil(enclosing) ? 0 : enclosing.value);
}

/* False once the names have used up `budget`. */
static bool index_name(struct lookup *lookup, struct token type, struct token enclosing, enum column space_column,
                       enum column name_column, size_t *budget)
{
    struct bytes space = image_string(&lookup->image, type, space_column);
    struct bytes name = image_string(&lookup->image, type, name_column);
    uint64_t *slot = map_slot(&lookup->type_names, name, name_tag(enclosing, space));
    if (*slot == 0)
        *slot = type.value;
    return !__builtin_sub_overflow(*budget, space.size + name.size, budget);
}

static bool index_names(struct arena *arena, struct lookup *lookup)
{
    const struct image *image = &lookup->image;
    size_t budget = image_sharing_budget(image);
    lookup->type_names.arena = arena;
    map_reserve(&lookup->type_names, image_count(image, TABLE_TYPE_DEF) + image_count(image, TABLE_EXPORTED_TYPE));
    IMAGE_EACH (type, image, TABLE_TYPE_DEF)
        if (!index_name(lookup, type, lookup_enclosing(lookup, type), TYPE_DEF_NAMESPACE, TYPE_DEF_NAME, &budget))
            return false;
    IMAGE_EACH (type, image, TABLE_EXPORTED_TYPE) {
        struct token home = image_ref(image, type, EXPORTED_TYPE_IMPLEMENTATION);
        if (!index_name(lookup, type, token_table(home) == TABLE_EXPORTED_TYPE ? home : TOKEN_NIL,
                        EXPORTED_TYPE_NAMESPACE, EXPORTED_TYPE_NAME, &budget))
            return false;
    }
    return true;
}

const struct lookup *lookup_open(struct arena *arena, struct bytes file, struct error *error)
{
    struct lookup *lookup = ARENA_NEW(arena, struct lookup);
    const struct image *image = &lookup->image;
    if (!image_open(&lookup->image, file, error))
        return NULL;
    for (size_t index = 0; index < LIST_COUNT; index++)
        index_list(arena, image, &schema_lists[index], &lookup->lists[index]);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (image_count(image, table) > 1 && schema_parent_column(table) != COLUMN_NONE)
            lookup->by_parent[table] = order_by(arena, image, schema_parent_column(table));
    lookup->by_enclosing = order_by(arena, image, NESTED_CLASS_ENCLOSING);
    return index_names(arena, lookup) || error_at(error, 0, TOO_MUCH_SHARING) ? lookup : NULL;
}

struct span lookup_members(const struct lookup *lookup, struct token owner, enum column list)
{
    enum table table = schema_column(list)->target;
    if (token_table(owner) != column_table(list) || !image_has(&lookup->image, owner))
        return (struct span){.table = table};
    const struct list_index *index = &lookup->lists[schema_list_of(table) - schema_lists];
    uint32_t start = index->starts[token_row(owner)];
    return (struct span){table, start, index->starts[token_row(owner) + 1] - start, index->members};
}

struct token lookup_owner(const struct lookup *lookup, struct token member)
{
    const struct list_schema *list = schema_list_of(token_table(member));
    if (list == NULL || list->members != token_table(member) || !image_has(&lookup->image, member))
        return TOKEN_NIL;
    uint32_t owner = lookup->lists[list - schema_lists].owners[token_row(member)];
    return owner == 0 ? TOKEN_NIL : token_make(column_table(list->column), owner);
}

struct span lookup_children(const struct lookup *lookup, enum table table, struct token parent)
{
    if (image_count(&lookup->image, table) == 0)
        return (struct span){.table = table};
    return rows_naming(&lookup->image, schema_parent_column(table), lookup->by_parent[table], parent);
}

struct token lookup_child(const struct lookup *lookup, enum table table, struct token parent)
{
    struct span children = lookup_children(lookup, table, parent);
    return children.count == 0 ? TOKEN_NIL : span_at(children, 0);
}

struct span lookup_events(const struct lookup *lookup, struct token type)
{
    return lookup_members(lookup, lookup_child(lookup, TABLE_EVENT_MAP, type), EVENT_MAP_EVENT_LIST);
}

struct span lookup_properties(const struct lookup *lookup, struct token type)
{
    return lookup_members(lookup, lookup_child(lookup, TABLE_PROPERTY_MAP, type), PROPERTY_MAP_PROPERTY_LIST);
}

struct token lookup_enclosing(const struct lookup *lookup, struct token type)
{
    struct token enclosing =
        image_ref(&lookup->image, lookup_child(lookup, TABLE_NESTED_CLASS, type), NESTED_CLASS_ENCLOSING);
    return token_is_nil(enclosing) ? TOKEN_NIL : enclosing;
}

struct span lookup_nested(const struct lookup *lookup, struct token type)
{
    return rows_naming(&lookup->image, NESTED_CLASS_ENCLOSING, lookup->by_enclosing, type);
}

struct token lookup_type(const struct lookup *lookup, struct token enclosing, struct bytes space, struct bytes name)
{
    return (struct token){(uint32_t)map_get(&lookup->type_names, name, name_tag(enclosing, space))};
}

struct token lookup_member(const struct lookup *lookup, struct token type, enum column list, struct bytes name,
                           struct token previous)
{
    struct span members = lookup_members(lookup, type, list);
    enum column column = members.table == TABLE_FIELD ? FIELD_NAME : METHOD_DEF_NAME;
    struct token best = TOKEN_NIL;
    /* "After" is by row number, so that a walk ends even where a Ptr table repeats a member. */
    uint32_t skipped =
        members.rows == NULL && token_row(previous) >= members.start ? token_row(previous) - members.start : 0;
    for (uint32_t index = skipped; index < members.count; index++) {
        struct token member = span_at(members, index);
        if (token_row(member) <= token_row(previous) || (!token_is_nil(best) && member.value > best.value) ||
            !image_has(&lookup->image, member) || !bytes_equal(image_string(&lookup->image, member, column), name))
            continue;
        best = member;
        if (members.rows == NULL)
            break;
    }
    return best;
}

struct token lookup_attribute_type(const struct lookup *lookup, struct token attribute)
{
    struct token constructor = image_ref(&lookup->image, attribute, CUSTOM_ATTRIBUTE_CONSTRUCTOR);
    if (token_table(constructor) != TABLE_MEMBER_REF)
        return lookup_owner(lookup, constructor);
    struct token parent = image_ref(&lookup->image, constructor, MEMBER_REF_CLASS);
    uint32_t encoded;
    return image_has(&lookup->image, parent) && coded_encode(CODED_TYPE_DEF_OR_REF, parent, &encoded) ? parent
                                                                                                      : TOKEN_NIL;
}

bool lookup_type_is(const struct lookup *lookup, struct token type, const char *space, const char *name)
{
    const struct image *image = &lookup->image;
    bool defined = token_table(type) == TABLE_TYPE_DEF;
    return (defined || token_table(type) == TABLE_TYPE_REF) && image_has(image, type) &&
           bytes_are(image_string(image, type, defined ? TYPE_DEF_NAME : TYPE_REF_NAME), name) &&
           bytes_are(image_string(image, type, defined ? TYPE_DEF_NAMESPACE : TYPE_REF_NAMESPACE), space);
}

struct token lookup_attribute(const struct lookup *lookup, struct token parent, const char *space, const char *name)
{
    struct span attributes = lookup_children(lookup, TABLE_CUSTOM_ATTRIBUTE, parent);
    for (uint32_t index = 0; index < attributes.count; index++)
        if (lookup_type_is(lookup, lookup_attribute_type(lookup, span_at(attributes, index)), space, name))
            return span_at(attributes, index);
    return TOKEN_NIL;
}
