/* Passes that remove rows and bodies, and make cells plain. */
#include "minimizer/draft.h"

#include "lib/metadata/flags.h"
#include "lib/metadata/prune.h"
#include "minimizer/rewrite.h"

static void remove_row(struct draft *draft, const struct edit *edit)
{
    struct row *row = module_row(draft_edit(draft, edit->file), edit->row);
    if (row != NULL)
        row->removed = true;
}

static void list_table(const struct module *module, enum table table, struct edits *edits)
{
    MODULE_EACH (row, module, table)
        if (token_row(row->id) != 1 || (table != TABLE_TYPE_DEF && table != TABLE_MODULE && table != TABLE_ASSEMBLY))
            propose(edits, row->id, 0, 0);
}

static void list_types(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    list_table(file->module, TABLE_TYPE_DEF, edits);
}

const struct pass remove_types = {"types", PASS_UNSOUND | PASS_PRUNES, list_types, remove_row};

/* Every object that is left then keeps the classes that it can be used as. */
static void list_leaf_types(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    struct map bases = {.arena = edits->arena};
    MODULE_EACH (type, file->module, TABLE_TYPE_DEF)
        *map_slot(&bases, BYTES(""), type_head(file->module, row_ref(type, TYPE_DEF_EXTENDS)).value) = 1;
    MODULE_EACH (type, file->module, TABLE_TYPE_DEF)
        if (token_row(type->id) != 1 && map_get(&bases, BYTES(""), type->id.value) == 0)
            propose(edits, type->id, 0, 0);
}

const struct pass remove_leaf_types = {"types", PASS_PRUNES, list_leaf_types, remove_row};

/* The details that say nothing of a type's bases or of where its fields lie. */
static void list_annotations(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    static const enum table tables[] = {TABLE_CUSTOM_ATTRIBUTE, TABLE_DECL_SECURITY,    TABLE_PARAM,
                                        TABLE_EVENT_MAP,        TABLE_PROPERTY_MAP,     TABLE_METHOD_IMPL,
                                        TABLE_EXPORTED_TYPE,    TABLE_MANIFEST_RESOURCE};
    for (size_t index = 0; index < COUNT_OF(tables); index++)
        list_table(file->module, tables[index], edits);
}

const struct pass remove_annotations = {"details", PASS_PRUNES, list_annotations, remove_row};

static void list_members(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    list_table(file->module, TABLE_METHOD_DEF, edits);
    list_table(file->module, TABLE_FIELD, edits);
}

const struct pass remove_members = {"members", PASS_PRUNES, list_members, remove_row};

/* A Ptr table goes as a whole, and stands in the list as its nil token. */
static void list_details(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (table_is_pointer(table) && module_count(file->module, table) != 0)
            propose(edits, token_make(table, 0), 0, 0);
        else if (table != TABLE_TYPE_DEF && table != TABLE_METHOD_DEF && table != TABLE_FIELD &&
                 !table_is_reference(table))
            list_table(file->module, table, edits);
    }
}

static void remove_detail(struct draft *draft, const struct edit *edit)
{
    remove_row(draft, edit);
    if (token_is_nil(edit->row))
        MODULE_EACH (row, draft_edit(draft, edit->file), token_table(edit->row))
            row->removed = true;
}

const struct pass remove_details = {"details", PASS_UNSOUND | PASS_PRUNES, list_details, remove_detail};

static void list_unused(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    struct row_marks used = module_mark_used(edits->arena, file->module);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        MODULE_EACH (row, file->module, table)
            if (!row_is_marked(&used, row->id))
                propose(edits, row->id, 0, 0);
}

const struct pass remove_unused = {"unused references", PASS_PRUNES, list_unused, remove_row};

static void list_faulty(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    VECTOR_EACH (broken, draft->report.broken) {
        bool here = broken->file == NULL ? file == draft->files.items : strcmp(broken->file, file->file.name) == 0;
        if (here && module_row(file->module, broken->token) != NULL && token_table(broken->token) != TABLE_MODULE)
            propose(edits, broken->token, 0, 0);
    }
}

const struct pass remove_faulty_rows = {"faulty rows", PASS_PRUNES | PASS_MAY_UNMASK, list_faulty, remove_row};

static void list_bodies(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    const struct body *stub = body_throwing(edits->arena);
    MODULE_EACH (method, file->module, TABLE_METHOD_DEF) {
        const struct body *body = method->body;
        if (body != NULL ? body->fat || (!bytes_equal(body->code, stub->code) && !bytes_are(body->code, "\x2A"))
                         : row_cell(method, METHOD_DEF_RVA)->raw || row_bytes(method, METHOD_DEF_RVA).size != 0)
            propose(edits, method->id, 0, 0);
    }
}

static void stub_body(struct draft *draft, const struct edit *edit)
{
    struct row *method = module_row(draft_edit(draft, edit->file), edit->row);
    row_set_value(method, METHOD_DEF_RVA, 0);
    method->body = body_throwing(draft->arena);
}

const struct pass stub_bodies = {"bodies", 0, list_bodies, stub_body};

/* Some compilers walk every TypeSpec or MemberRef, so the fault can be in one that no code needs to use. */
const struct pass stub_bodies_alone = {"bodies", PASS_LEAVES_UNUSED, list_bodies, stub_body};

/* Bits that seldom matter, and what they become. */
static const struct plain_bits {
    enum column column;
    uint32_t mask, value;
} plain_bits[] = {
    {TYPE_DEF_FLAGS, TYPE_BEFORE_FIELD_INIT | TYPE_SERIALIZABLE | TYPE_STRING_FORMAT_MASK, 0},
    {TYPE_DEF_FLAGS, TYPE_LAYOUT_MASK, TYPE_AUTO_LAYOUT},
    {TYPE_DEF_FLAGS, TYPE_SEALED, 0},
    {FIELD_FLAGS, ACCESS_MASK | FIELD_INIT_ONLY | FIELD_NOT_SERIALIZED, ACCESS_PUBLIC},
    {METHOD_DEF_FLAGS, ACCESS_MASK | METHOD_HIDE_BY_SIGNATURE | METHOD_STRICT, ACCESS_PUBLIC},
    {METHOD_DEF_FLAGS, METHOD_VIRTUAL | METHOD_NEW_SLOT | METHOD_FINAL, 0},
    {METHOD_DEF_FLAGS, METHOD_FINAL, 0},
    {METHOD_DEF_IMPL_FLAGS, ~(uint32_t)CODE_TYPE_MASK, 0},
    {GENERIC_PARAM_FLAGS, GENERIC_VARIANCE_MASK, 0},
    {GENERIC_PARAM_FLAGS, ~(uint32_t)GENERIC_VARIANCE_MASK, 0},
    {ASSEMBLY_MAJOR, UINT32_MAX, 0},
    {ASSEMBLY_MINOR, UINT32_MAX, 0},
    {ASSEMBLY_BUILD, UINT32_MAX, 0},
    {ASSEMBLY_REVISION, UINT32_MAX, 0},
};

enum { PLAIN_BASE = COUNT_OF(plain_bits), PLAIN_LIST };

static bool extends_object(const struct module *module, const struct row *type)
{
    const struct row *base = module_row(module, row_ref(type, TYPE_DEF_EXTENDS));
    return base != NULL && row_table(base) == TABLE_TYPE_REF && bytes_are(row_bytes(base, TYPE_REF_NAME), "Object");
}

static void list_cells(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    for (uint32_t index = 0; index < COUNT_OF(plain_bits); index++)
        MODULE_EACH (row, file->module, column_table(plain_bits[index].column))
            if ((row_value(row, plain_bits[index].column) & plain_bits[index].mask) != plain_bits[index].value)
                propose(edits, row->id, index, 0);
    MODULE_EACH (type, file->module, TABLE_TYPE_DEF)
        if (!token_is_nil(row_ref(type, TYPE_DEF_EXTENDS)) && !extends_object(file->module, type))
            propose(edits, type->id, PLAIN_BASE, 0);
    for (size_t index = 0; index < LIST_COUNT; index++) {
        enum column list = schema_lists[index].column;
        MODULE_EACH (row, file->module, column_table(list))
            if (row_cell(row, list)->raw || row_value(row, list) != 0)
                propose(edits, row->id, PLAIN_LIST, list);
    }
}

static void make_cell_plain(struct draft *draft, const struct edit *edit)
{
    struct module *module = draft_edit(draft, edit->file);
    struct row *row = module_row(module, edit->row);
    if (row == NULL)
        return;
    if (edit->first == PLAIN_BASE) {
        row_set_ref(row, TYPE_DEF_EXTENDS, module_core_type(module, "System", "Object"));
    } else if (edit->first == PLAIN_LIST) {
        row_set_value(row, edit->second, 0);
    } else {
        const struct plain_bits *bits = &plain_bits[edit->first];
        row_set_value(row, bits->column, (row_value(row, bits->column) & ~bits->mask) | bits->value);
    }
}

const struct pass plain_cells = {"flags", PASS_UNSOUND, list_cells, make_cell_plain};
