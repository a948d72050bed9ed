/* Passes that take the names and data of the original out of a case. */
#include "minimizer/draft.h"

#include "lib/metadata/flags.h"

#include <strings.h>

/* A plain name is its letter and a number. `twin` is the column by which other rows refer to the name. */
static const struct own_name {
    enum column column, twin;
    const char *letter;
} own_names[] = {
    {TYPE_DEF_NAMESPACE, TYPE_REF_NAMESPACE, "N"},
    {TYPE_DEF_NAME, TYPE_REF_NAME, "C"},
    {FIELD_NAME, MEMBER_REF_NAME, "f"},
    {METHOD_DEF_NAME, MEMBER_REF_NAME, "M"},
    {PARAM_NAME, COLUMN_NONE, "p"},
    {GENERIC_PARAM_NAME, COLUMN_NONE, "T"},
    {EVENT_NAME, COLUMN_NONE, "E"},
    {PROPERTY_NAME, COLUMN_NONE, "P"},
    {MODULE_NAME, COLUMN_NONE, "m"},
    {MODULE_REF_NAME, FILE_NAME, "m"},
    {FILE_NAME, COLUMN_NONE, "m"},
    {IMPL_MAP_IMPORT_NAME, COLUMN_NONE, "i"},
    {MANIFEST_RESOURCE_NAME, COLUMN_NONE, "r"},
    {EXPORTED_TYPE_NAMESPACE, TYPE_REF_NAMESPACE, "N"},
    {EXPORTED_TYPE_NAME, TYPE_REF_NAME, "X"},
    {LOCAL_VARIABLE_NAME, COLUMN_NONE, "v"},
    {LOCAL_CONSTANT_NAME, COLUMN_NONE, "k"},
    {ASSEMBLY_NAME, COLUMN_NONE, "a"},
};

static bool is_numbered(struct bytes name)
{
    size_t digits = 1;
    while (digits < name.size && name.data[digits] >= '0' && name.data[digits] <= '9')
        digits++;
    return digits > 1 && digits < 8 && (digits == name.size || bytes_are(bytes_from(name, digits), ".dll"));
}

bool name_is_plain(struct bytes name)
{
    static const char *const fixed[] = {"", ".ctor", ".cctor", "<Module>", "value__", "case", CASE_DEFAULT_NAME};
    for (size_t index = 0; index < COUNT_OF(fixed); index++)
        if (bytes_are(name, fixed[index]))
            return true;
    return is_numbered(name);
}

void visit_own_names(const struct module *module,
                     void (*visit)(void *context, const struct row *row, enum column column), void *context)
{
    for (size_t index = 0; index < COUNT_OF(own_names); index++)
        MODULE_EACH (row, module, column_table(own_names[index].column))
            if (!name_is_plain(row_bytes(row, own_names[index].column)))
                visit(context, row, own_names[index].column);
}

struct listing {
    struct edits *edits;
    struct map seen;
};

static void propose_name(void *context, const struct row *row, enum column column)
{
    struct listing *listing = context;
    if (column != ASSEMBLY_NAME && (*map_slot(&listing->seen, row_bytes(row, column), column))++ == 0)
        propose(listing->edits, row->id, column, 0);
}

static void list_names(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    visit_own_names(file->module, propose_name, &(struct listing){edits, .seen.arena = edits->arena});
}

/* Finds `old` in a column of every file, and replaces it unless `new` is BYTES_NONE. */
static bool rename_everywhere(struct draft *draft, enum column column, struct bytes old, struct bytes new)
{
    bool found = false;
    for (size_t file = 0; file < draft->files.count && column != COLUMN_NONE; file++) {
        if (draft->files.items[file].module == NULL || draft->files.items[file].dropped)
            continue;
        MODULE_EACH (row, draft->files.items[file].module, column_table(column)) {
            if (!bytes_equal(row_bytes(row, column), old))
                continue;
            found = true;
            if (new.data != NULL)
                row_set_bytes(module_row(draft_edit(draft, file), row->id), column, new);
        }
    }
    return found;
}

/* A type's name stands in its definition, in references and in forwarders. */
static bool rename_kind(struct draft *draft, const struct own_name *kind, struct bytes old, struct bytes new)
{
    bool found = rename_everywhere(draft, kind->twin, old, new);
    for (const struct own_name *other = own_names; other < own_names + COUNT_OF(own_names); other++)
        if (other == kind || (other->twin == kind->twin && column_table(kind->twin) == TABLE_TYPE_REF))
            found |= rename_everywhere(draft, other->column, old, new);
    return found;
}

/* The first free plain name for a row. Interfaces and value types have letters of their own. */
static struct bytes free_name(struct draft *draft, const struct module *module, const struct row *row,
                              const struct own_name *kind)
{
    const char *letter = kind->letter;
    if (kind->column == TYPE_DEF_NAME)
        letter = row_value(row, TYPE_DEF_FLAGS) & TYPE_INTERFACE ? "I"
                 : module_is_value_type(module, row)             ? "S"
                                                                 : letter;
    for (uint32_t number = 1;; number++) {
        struct bytes name = bytes_of(arena_format(draft->arena, "%s%u", letter, number));
        if (!rename_kind(draft, kind, name, BYTES_NONE))
            return name;
    }
}

/* A name changes wherever it stands, because overrides and references match by name. A namespace simply goes. */
static void rename_row(struct draft *draft, size_t file, const struct row *row, const struct own_name *kind)
{
    struct bytes old = row_bytes(row, kind->column);
    struct bytes new =
        kind->twin == TYPE_REF_NAMESPACE ? BYTES("") : free_name(draft, draft->files.items[file].module, row, kind);
    rename_kind(draft, kind, old, new);
}

static void rename_one(struct draft *draft, const struct edit *edit)
{
    const struct own_name *kind = own_names;
    while (kind->column != edit->first)
        kind++;
    const struct row *row = module_row(draft->files.items[edit->file].module, edit->row);
    if (row != NULL && !name_is_plain(row_bytes(row, kind->column)))
        rename_row(draft, edit->file, row, kind);
}

const struct pass plain_names = {"names", 0, list_names, rename_one};

/* In two steps, so that no number is taken when its turn comes: each name first gets a mark in front. */
static void renumber_kind(struct draft *draft, const struct own_name *kind, bool marking)
{
    for (size_t file = 0; file < draft->files.count; file++) {
        if (draft->files.items[file].module == NULL || draft->files.items[file].dropped)
            continue;
        MODULE_EACH (row, draft_edit(draft, file), column_table(kind->column)) {
            struct bytes name = row_bytes(row, kind->column);
            if (marking && is_numbered(name)) {
                rename_kind(draft, kind, name, bytes_splice(draft->arena, name, 0, 0, BYTES("\1")));
            } else if (!marking && bytes_are(bytes_slice(name, 0, 1), "\1")) {
                rename_row(draft, file, row, kind);
            }
        }
    }
}

static void renumber(struct draft *draft, const struct edit *edit UNUSED)
{
    for (const struct own_name *kind = own_names; kind->column != MODULE_NAME; kind++) {
        renumber_kind(draft, kind, true);
        renumber_kind(draft, kind, false);
    }
}

const struct pass renumber_names = {"numbers", 0, list_once, renumber};

static const struct row *assembly_of(const struct draft_file *file)
{
    return file->module == NULL ? NULL : module_row(file->module, token_make(TABLE_ASSEMBLY, 1));
}

static void list_file_names(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    const struct row *assembly = assembly_of(file);
    if (assembly != NULL && !name_is_plain(row_bytes(assembly, ASSEMBLY_NAME)))
        propose(edits, assembly->id, 0, 0);
    if (file == draft->files.items && strcmp(file->file.name, CASE_DEFAULT_NAME) != 0)
        propose(edits, TOKEN_NIL, 0, 0);
}

static bool file_name_is_taken(const struct draft *draft, size_t own, const char *name)
{
    for (size_t file = 0; file < draft->files.count; file++)
        if (file != own && strcasecmp(draft->files.items[file].file.name, name) == 0)
            return true;
    return false;
}

/* A reference is found by its file name, so that changes with the assembly's name, in both of its versions. */
static void rename_file(struct draft *draft, const struct edit *edit)
{
    const char *name = "case", *file_name = CASE_DEFAULT_NAME;
    for (uint32_t number = 1; (number == 1 && edit->file != 0) || file_name_is_taken(draft, edit->file, file_name);
         number++) {
        name = arena_format(draft->arena, "a%u", number);
        file_name = arena_format(draft->arena, "%s.dll", name);
    }
    size_t twin = draft_twin(draft, edit->file);
    draft->files.items[edit->file].file.name = file_name;
    if (twin != 0)
        draft->files.items[twin].file.name = file_name;
    if (token_is_nil(edit->row))
        return;
    struct bytes old = row_bytes(assembly_of(&draft->files.items[edit->file]), ASSEMBLY_NAME);
    row_set_bytes(module_row(draft_edit(draft, edit->file), edit->row), ASSEMBLY_NAME, bytes_of(name));
    if (twin != 0 && assembly_of(&draft->files.items[twin]) != NULL)
        row_set_bytes(module_row(draft_edit(draft, twin), edit->row), ASSEMBLY_NAME, bytes_of(name));
    rename_everywhere(draft, ASSEMBLY_REF_NAME, old, bytes_of(name));
}

const struct pass plain_file_names = {"file names", PASS_ON_ANY_FILE, list_file_names, rename_file};

static const enum column data_columns[] = {
    MODULE_MVID,      MANIFEST_RESOURCE_OFFSET, FIELD_RVA_RVA, CONSTANT_VALUE,        ASSEMBLY_PUBLIC_KEY,
    ASSEMBLY_CULTURE, ASSEMBLY_REF_HASH,        FILE_HASH,     CUSTOM_ATTRIBUTE_VALUE};

static void list_data(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    for (size_t index = 0; index < COUNT_OF(data_columns); index++)
        MODULE_EACH (row, file->module, column_table(data_columns[index]))
            if (row_bytes(row, data_columns[index]).size != 0)
                propose(edits, row->id, data_columns[index], 0);
}

/* Data whose size matters becomes zeros; other data goes. */
static void blank_data(struct draft *draft, const struct edit *edit)
{
    enum column column = edit->first;
    struct row *row = module_row(draft_edit(draft, edit->file), edit->row);
    if (row == NULL)
        return;
    struct bytes *data = &row_cell(row, column)->bytes;
    bool is_text = column == CONSTANT_VALUE && row_value(row, CONSTANT_TYPE) == ELEMENT_STRING;
    if (column == MODULE_MVID)
        *data = bytes_of(arena_format(draft->arena, "aotstress %6zu", edit->file));
    else if (column == CUSTOM_ATTRIBUTE_VALUE)
        *data = BYTES("\x01\0\0\0"); /* no arguments */
    else if (column == FIELD_RVA_RVA || column == FILE_HASH || (column == CONSTANT_VALUE && !is_text))
        data->data = arena_allocate(draft->arena, data->size);
    else
        *data = BYTES("");
    if (column == ASSEMBLY_PUBLIC_KEY)
        row_set_value(row, ASSEMBLY_FLAGS, 0);
}

const struct pass plain_data = {"data", 0, list_data, blank_data};
