/* The editable module that the mutator and the minimizer work on.
 *
 * Every row has an id: a token that stays the same through all edits. Cells, signatures and IL refer to rows by id, and
 * the writer turns ids into final tokens. A value that points nowhere is kept as it was, because it is often the bug.
 * Bytes and bodies are shared and never changed in place, so a copy of a module is cheap. */
#pragma once

#include "lib/metadata/body.h"
#include "lib/metadata/lookup.h"
#include "lib/metadata/signature.h"

struct cell {
    struct bytes bytes; /* a string, blob or GUID; or what an address points at, when that is no method body */
    uint32_t value;     /* a number or an id; in a list, 0 or the id of a start that overrides the true one; for field
                           data, its alignment */
    bool raw;           /* `value` is stored as it is */
};

struct row {
    struct token id;
    struct token owner; /* of a list member or its Ptr row; nil otherwise */
    uint32_t order;     /* its place among the rows that the writer finds equal in owner and sort key */
    bool removed;
    const struct body *body; /* of a method */
    struct cell cells[];
};

struct module {
    struct arena *arena;
    struct pe_header pe;
    struct metadata_header metadata;
    bool writable_data; /* field data gets a section of its own that can be written to */
    uint64_t unsorted;  /* a bit per table whose sort key the writer ignores */
    struct bytes user_strings;
    VECTOR(struct row *) tables[TABLE_COUNT]; /* by id, removed rows too */
    VECTOR(struct stream) extra_streams;      /* unknown or shadowed by a later one of the same name */
    VECTOR(struct pe_debug_entry) debug_entries;
};

/* A library with a Module row, an Assembly row and <Module>. */
struct module *module_create(struct arena *arena, const char *name);

/* Names the module and its assembly. The MVID follows from `name` and `build`, since Mono takes two modules with the
 * same one for the same module. */
void module_name(struct module *module, const char *name, unsigned build);

/* Lifts a file, which stays borrowed. Ids start out as its tokens. ReadyToRun code, Win32 resources and signatures are
 * left behind. NULL if the file cannot be opened or its methods are native code. */
struct module *module_read(struct arena *arena, struct bytes file, struct error *error);

struct module *module_copy(struct arena *arena, const struct module *module);

/* Numbers the rows and emits a PE file. The same module always gives the same bytes. */
struct bytes module_write(struct arena *arena, const struct module *module);

/* NULL if there is no such row or it was removed. */
static inline struct row *module_row(const struct module *module, struct token id)
{
    enum table table = token_table(id);
    if (table >= TABLE_COUNT || token_row(id) - 1 >= module->tables[table].count)
        return NULL;
    struct row *row = module->tables[table].items[token_row(id) - 1];
    return row->removed ? NULL : row;
}

/* The next row after `id` that is not removed, or NULL. */
struct row *module_next(const struct module *module, struct token id);

/* `name` is each row of a table in id order, those added meanwhile included. */
#define MODULE_EACH(name, module, table)                                                                               \
    for (struct row *name = module_next(module, token_make(table, 0)); (name) != NULL; /* NOLINT */                    \
         (name) = module_next(module, (name)->id))

size_t module_count(const struct module *module, enum table table);
size_t module_total_rows(const struct module *module);

/* A new row of zeros, nil references and empty heap items. `owner` is nil unless the table's rows are list members. */
struct row *module_add(struct module *module, enum table table, struct token owner);

/* A new row with the cells and body of `source`, which may belong to another module. */
struct row *module_add_copy(struct module *module, const struct row *source, struct token owner);

/* These find the row, or add it. `scope` is an AssemblyRef or an enclosing TypeRef. */
struct token module_assembly_ref(struct module *module, const char *name);
struct token module_type_ref(struct module *module, struct token scope, const char *space, const char *name);
struct token module_member_ref(struct module *module, struct token parent, struct bytes name, struct bytes signature);
struct token module_signature(struct module *module, enum table table, struct bytes signature);

/* A TypeRef into the module's core library, or into mscorlib if it names none. */
struct token module_core_type(struct module *module, const char *space, const char *name);

/* Gives a row a new signature. Members match by name and signature, so where the row defines a field or a method,
 * every definition and reference that matched it changes too. */
void module_change_signature(struct module *module, struct row *row, enum column column, struct bytes signature);

/* The id of a new #US entry, given as UTF-16 and its flag byte. */
struct token module_add_user_string(struct module *module, struct bytes entry);

static inline enum table row_table(const struct row *row)
{
    return token_table(row->id);
}

static inline struct cell *row_cell(const struct row *row, enum column column)
{
    assert(row_table(row) == column_table(column));
    return (struct cell *)&row->cells[column_position(column)];
}

static inline uint32_t row_value(const struct row *row, enum column column)
{
    return row_cell(row, column)->value;
}

/* Empty for a raw cell. */
static inline struct bytes row_bytes(const struct row *row, enum column column)
{
    return row_cell(row, column)->bytes.data == NULL ? BYTES("") : row_cell(row, column)->bytes;
}

/* TOKEN_INVALID for a raw cell. */
static inline struct token row_ref(const struct row *row, enum column column)
{
    return row_cell(row, column)->raw ? TOKEN_INVALID : (struct token){row_value(row, column)};
}

static inline void row_set_value(struct row *row, enum column column, uint32_t value)
{
    *row_cell(row, column) = (struct cell){.value = value};
}

static inline void row_set_ref(struct row *row, enum column column, struct token id)
{
    row_set_value(row, column, id.value);
}

static inline void row_set_bytes(struct row *row, enum column column, struct bytes bytes)
{
    *row_cell(row, column) = (struct cell){.bytes = bytes};
}

static inline void row_set_raw(struct row *row, enum column column, uint32_t value)
{
    *row_cell(row, column) = (struct cell){.value = value, .raw = true};
}

static inline size_t row_size(enum table table)
{
    return sizeof(struct row) + schema_tables[table].column_count * sizeof(struct cell);
}

/* Whether a row is a TypeDef that extends a TypeRef named ValueType or Enum. */
bool module_is_value_type(const struct module *module, const struct row *type);

/* How many generic parameters a type or a method has. */
unsigned generic_arity(const struct module *module, struct token owner);

/* The row that this one exists for: its owner, or what its ROLE_PARENT column names. Nil if it stands alone. */
struct token row_parent(const struct row *row);

/* Maps every id in the row's cells, signatures and body. Its own id and its owner stay. */
void row_map_tokens(struct arena *arena, struct row *row, token_mapper *map, void *context);

/* Shows `visit` the same ids, and changes nothing. */
typedef void token_visitor(void *context, struct token id);
void row_visit_tokens(struct arena *scratch, const struct row *row, token_visitor *visit, void *context);
