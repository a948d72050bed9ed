/* The one description of every metadata table and column. It drives the reader, the writer, the listing, the checker,
 * the mutator and the minimizer. */
#pragma once

#include "lib/metadata/columns.h"

#include <stddef.h>

enum { COLUMN_LIMIT = 9, LIST_COUNT = 7 };

enum column_kind {
    COLUMN_U16,
    COLUMN_U32,
    COLUMN_ADDRESS, /* 4 bytes that locate a method body, field data or a resource */
    COLUMN_STRING,
    COLUMN_GUID,
    COLUMN_BLOB,
    COLUMN_INDEX,
    COLUMN_CODED,
    COLUMN_LIST,
};

/* What a reference means to the row that holds it. */
enum column_role {
    ROLE_NONE,
    ROLE_OPTIONAL, /* may be nil */
    ROLE_REQUIRED,
    ROLE_PARENT, /* required, and the row exists only to describe the row that it names */
};

enum blob_kind {
    BLOB_DATA,
    BLOB_CONSTANT,
    BLOB_ATTRIBUTE,
    BLOB_MARSHAL,
    BLOB_FIELD_SIGNATURE, /* this and the kinds after it are signatures */
    BLOB_METHOD_SIGNATURE,
    BLOB_MEMBER_SIGNATURE,      /* of a field or a method */
    BLOB_STAND_ALONE_SIGNATURE, /* of locals or an indirect call */
    BLOB_PROPERTY_SIGNATURE,
    BLOB_INSTANTIATION,
    BLOB_TYPE_SIGNATURE,
};

/* II.24.2.6. */
enum coded {
    CODED_TYPE_DEF_OR_REF,
    CODED_HAS_CONSTANT,
    CODED_HAS_CUSTOM_ATTRIBUTE,
    CODED_HAS_FIELD_MARSHAL,
    CODED_HAS_DECL_SECURITY,
    CODED_MEMBER_REF_PARENT,
    CODED_HAS_SEMANTICS,
    CODED_METHOD_DEF_OR_REF,
    CODED_MEMBER_FORWARDED,
    CODED_IMPLEMENTATION,
    CODED_CUSTOM_ATTRIBUTE_TYPE,
    CODED_RESOLUTION_SCOPE,
    CODED_TYPE_OR_METHOD_DEF,
    CODED_HAS_CUSTOM_DEBUG_INFORMATION,
    CODED_COUNT,
};

struct column_schema {
    const char *name;
    enum column_kind kind;
    enum column_role role; /* of an index or a coded index */
    enum table target;     /* of an index or a list */
    enum coded coded;
    enum blob_kind blob;
    uint32_t defined_bits; /* of a flags column; 0 for any other */
};

struct table_schema {
    const char *name; /* NULL for an unassigned number */
    const char *section;
    enum column sort_key, second_key; /* COLUMN_NONE where the table need not be sorted */
    unsigned column_count;
    struct column_schema columns[COLUMN_LIMIT];
};

struct coded_schema {
    uint8_t tag_bits;
    uint8_t count;
    uint8_t tables[27]; /* by tag; TABLE_NONE for an unused one */
};

/* A run of rows that another row owns. While the pointer table has rows, the column indexes that instead. */
struct list_schema {
    enum column column;
    enum table members, pointers;
};

extern const struct table_schema schema_tables[TABLE_COUNT];
extern const struct coded_schema schema_coded[CODED_COUNT];
extern const struct list_schema schema_lists[LIST_COUNT];

static inline enum column column_make(enum table table, unsigned position)
{
    return (enum column)((unsigned)table << 4 | position);
}

static inline enum table column_table(enum column column)
{
    return (enum table)(column >> 4);
}

static inline unsigned column_position(enum column column)
{
    return column & 15;
}

static inline const struct column_schema *schema_column(enum column column)
{
    return &schema_tables[column_table(column)].columns[column_position(column)];
}

#define SCHEMA_EACH_COLUMN(name, table)                                                                                \
    for (enum column name = column_make(table, 0); column_position(name) < schema_tables[table].column_count; (name)++)

static inline bool column_is_reference(enum column column)
{
    return schema_column(column)->role != ROLE_NONE;
}

static inline bool column_is_signature(enum column column)
{
    return schema_column(column)->blob >= BLOB_FIELD_SIGNATURE;
}

/* The list whose members or pointers are rows of `table`, or NULL. */
const struct list_schema *schema_list_of(enum table table);

/* Whether it is one of the five Ptr tables. */
static inline bool table_is_pointer(enum table table)
{
    const struct list_schema *list = schema_list_of(table);
    return list != NULL && list->pointers == table;
}

/* The table's ROLE_PARENT column, or COLUMN_NONE. */
enum column schema_parent_column(enum table table);

static inline struct token coded_decode(enum coded coded, uint32_t value)
{
    const struct coded_schema *schema = &schema_coded[coded];
    uint32_t tag = value & ((1U << schema->tag_bits) - 1);
    if (tag >= schema->count || schema->tables[tag] == TABLE_NONE)
        return TOKEN_INVALID;
    return token_make(schema->tables[tag], value >> schema->tag_bits);
}

static inline struct token column_decode(enum column column, uint32_t value)
{
    const struct column_schema *schema = schema_column(column);
    return schema->kind == COLUMN_CODED ? coded_decode(schema->coded, value) : token_make(schema->target, value);
}

/* Both return false when the index cannot name that table. */
bool coded_encode(enum coded coded, struct token token, uint32_t *value);
bool column_encode(enum column column, struct token token, uint32_t *value);

enum heap_flag { HEAP_WIDE_STRINGS = 0x01, HEAP_WIDE_GUIDS = 0x02, HEAP_WIDE_BLOBS = 0x04, HEAP_EXTRA_DATA = 0x40 };

/* All that the width of a column depends on. */
struct table_sizes {
    uint32_t rows[TABLE_COUNT];
    uint8_t heap_flags;
    bool wide_indexes; /* a #JTD stream is present */
};

/* 2 or 4. */
uint8_t column_width(const struct table_sizes *sizes, enum column column);
