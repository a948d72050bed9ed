/* The pass that removes what no observation reaches. Members are reached by name, which errs on the side of keeping. */
#include "lib/metadata/flags.h"
#include "lib/metadata/prune.h"
#include "lib/program/program.h"
#include "minimizer/programs/passes.h"

struct token program_class(const struct module *module)
{
    MODULE_EACH (type, module, TABLE_TYPE_DEF)
        if (bytes_are(row_bytes(type, TYPE_DEF_NAME), PROGRAM_CLASS) && row_bytes(type, TYPE_DEF_NAMESPACE).size == 0)
            return type->id;
    return TOKEN_NIL;
}

bool is_observation(const struct module *module, const struct row *method)
{
    return observation_kind(row_bytes(method, METHOD_DEF_NAME)).size != 0 &&
           token_equal(method->owner, program_class(module));
}

struct reach {
    const struct module *module;
    struct map named;   /* by id: a row that is reached names it */
    struct map reached; /* by id */
    struct map names;   /* of the types and members that are referred to */
};

static void name_row(void *reach, struct token id)
{
    *map_slot(&((struct reach *)reach)->named, BYTES(""), id.value) = 1;
}

static void note_name(struct reach *reach, const struct row *row)
{
    if (row_table(row) == TABLE_MEMBER_REF || row_table(row) == TABLE_TYPE_REF)
        *map_slot(&reach->names, row_bytes(row, row_table(row) == TABLE_TYPE_REF ? TYPE_REF_NAME : MEMBER_REF_NAME),
                  0) = 1;
}

/* Whether a row counts as soon as its parent does, or its name is in use. */
static bool comes_along(const struct reach *reach, const struct row *row)
{
    switch (row_table(row)) {
    case TABLE_TYPE_DEF:
        return token_row(row->id) == 1 || token_equal(row->id, program_class(reach->module)) ||
               map_get(&reach->names, row_bytes(row, TYPE_DEF_NAME), 0);
    case TABLE_METHOD_DEF:
        return row_value(row, METHOD_DEF_FLAGS) & (METHOD_VIRTUAL | METHOD_RUNTIME_SPECIAL_NAME) ||
               is_observation(reach->module, row) || map_get(&reach->names, row_bytes(row, METHOD_DEF_NAME), 0);
    case TABLE_FIELD:
        return !(row_value(row, FIELD_FLAGS) & FIELD_STATIC) || map_get(&reach->names, row_bytes(row, FIELD_NAME), 0);
    default:
        return !table_is_reference(row_table(row));
    }
}

static bool is_reached(const struct reach *reach, struct token id)
{
    return map_get(&reach->reached, BYTES(""), id.value) != 0;
}

static bool spread(struct reach *reach, struct arena *scratch)
{
    size_t before = reach->reached.count;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        MODULE_EACH (row, reach->module, table) {
            if (is_reached(reach, row->id) ||
                !(map_get(&reach->named, BYTES(""), row->id.value) ||
                  ((token_is_nil(row_parent(row)) || is_reached(reach, row_parent(row))) && comes_along(reach, row))))
                continue;
            *map_slot(&reach->reached, BYTES(""), row->id.value) = 1;
            name_row(reach, row->owner);
            note_name(reach, row);
            row_visit_tokens(scratch, row, name_row, reach);
        }
    }
    return reach->reached.count != before;
}

void drop_unreached(struct draft *draft, size_t file)
{
    ARENA_SCOPED(scratch);
    struct module *module = draft_edit(draft, file);
    struct reach reach = {module, {.arena = &scratch}, {.arena = &scratch}, {.arena = &scratch}};
    VECTOR_EACH (other, draft->files) {
        if (other->module == NULL || other->module == module || other->dropped)
            continue;
        MODULE_EACH (row, other->module, TABLE_TYPE_REF)
            note_name(&reach, row);
        MODULE_EACH (row, other->module, TABLE_MEMBER_REF)
            note_name(&reach, row);
    }
    while (spread(&reach, &scratch))
        continue;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        MODULE_EACH (row, module, table)
            row->removed = !is_reached(&reach, row->id);
}

static void remove_all_unreached(struct draft *draft, const struct edit *edit)
{
    drop_unreached(draft, edit->file);
}

const struct pass remove_unreached = {"unreached", PASS_PRUNES, list_file, remove_all_unreached};

static void tidy(struct draft *draft, const struct edit *edit)
{
    module_tidy(draft_edit(draft, edit->file));
}

const struct pass tidy_references = {"spelling", PASS_PRUNES, list_file, tidy};
