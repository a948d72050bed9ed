#include "corpora/generate/skew/split.h"

#include "corpora/generate/define.h"
#include "lib/metadata/prune.h"
#include "lib/program/program.h"

static uint64_t bit_of(const struct row *type)
{
    return (uint64_t)1 << token_row(type->id);
}

/* The type that a row is part of, or NULL. */
static const struct row *type_holding(const struct module *module, const struct row *row)
{
    while (row != NULL && row_table(row) != TABLE_TYPE_DEF)
        row = table_is_reference(row_table(row)) ? NULL : module_row(module, row_parent(row));
    return row;
}

/* Shows `reach` each definition that a row names, directly or through references. */
struct walk {
    struct module *module;
    void (*reach)(struct walk *walk, struct row *definition);
    const struct row *program;
    struct row *shared;
    uint64_t types;
};

static void walk_token(void *context, struct token id)
{
    struct walk *walk = context;
    struct row *row = module_row(walk->module, id);
    if (row != NULL && table_is_reference(row_table(row)))
        row_visit_tokens(walk->module->arena, row, walk_token, walk);
    else if (row != NULL)
        walk->reach(walk, row);
}

static void share_member(struct walk *walk, struct row *member)
{
    if (!token_equal(member->owner, walk->program->id))
        return;
    if (walk->shared == NULL)
        walk->shared = define_class(walk->module, "Shared", TYPE_ABSTRACT | TYPE_SEALED, NULL);
    member->owner = walk->shared->id;
    row_visit_tokens(walk->module->arena, member, walk_token, walk);
}

static void share_members(struct module *module, const struct row *program, bool helpers_too)
{
    struct walk walk = {.module = module, .reach = share_member, .program = program};
    MODULE_EACH (method, module, TABLE_METHOD_DEF) {
        if (!token_equal(method->owner, program->id))
            row_visit_tokens(module->arena, method, walk_token, &walk);
        else if (helpers_too && observation_kind(row_bytes(method, METHOD_DEF_NAME)).size == 0)
            share_member(&walk, method);
    }
}

static void widen_access(struct module *module, enum column flags)
{
    static const uint32_t wider[ACCESS_MASK + 1] = {ACCESS_PUBLIC, ACCESS_PRIVATE, ACCESS_FAMILY, ACCESS_PUBLIC,
                                                    ACCESS_FAMILY, ACCESS_PUBLIC,  ACCESS_PUBLIC, ACCESS_PUBLIC};
    MODULE_EACH (member, module, column_table(flags)) {
        uint32_t old = row_value(member, flags);
        row_set_value(member, flags, (old & ~(uint32_t)ACCESS_MASK) | wider[old & ACCESS_MASK]);
    }
}

static void widen_visibility(struct module *module)
{
    MODULE_EACH (type, module, TABLE_TYPE_DEF) {
        uint32_t old = row_value(type, TYPE_DEF_FLAGS);
        uint32_t visibility = (old & TYPE_VISIBILITY_MASK) < TYPE_NESTED_PUBLIC ? TYPE_PUBLIC : TYPE_NESTED_PUBLIC;
        if (token_row(type->id) != 1)
            row_set_value(type, TYPE_DEF_FLAGS, (old & ~(uint32_t)TYPE_VISIBILITY_MASK) | visibility);
    }
}

static void note_need(struct walk *walk, struct row *definition)
{
    const struct row *type = type_holding(walk->module, definition);
    walk->types |= type == NULL ? 0 : bit_of(type);
}

static void find_needs(struct split *split, struct module *module)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        MODULE_EACH (row, module, table) {
            const struct row *type = type_holding(module, row);
            if (type == NULL)
                continue;
            struct walk walk = {.module = module, .reach = note_need, .types = bit_of(type)};
            row_visit_tokens(module->arena, row, walk_token, &walk);
            split->needs[token_row(type->id)] |= walk.types;
            if (table == TABLE_NESTED_CLASS)
                split->needs[token_row(row_ref(row, NESTED_CLASS_ENCLOSING))] |= bit_of(type);
        }
    }
    /* Warshall's transitive closure. */
    MODULE_EACH (between, module, TABLE_TYPE_DEF)
        MODULE_EACH (type, module, TABLE_TYPE_DEF)
            if (split->needs[token_row(type->id)] & bit_of(between))
                split->needs[token_row(type->id)] |= split->needs[token_row(between->id)];
}

void split_start(struct split *split, struct module *whole, const struct row *program, bool helpers_too)
{
    *split = (struct split){.whole = whole, .names = {"program", "lib", "other", "third"}};
    share_members(whole, program, helpers_too);
    assert(whole->tables[TABLE_TYPE_DEF].count < SPLIT_TYPE_LIMIT);
    widen_visibility(whole);
    widen_access(whole, FIELD_FLAGS);
    widen_access(whole, METHOD_DEF_FLAGS);
    find_needs(split, whole);
}

void split_move(struct split *split, const struct row *type, enum home home)
{
    MODULE_EACH (needed, split->whole, TABLE_TYPE_DEF)
        if (split->needs[token_row(type->id)] & bit_of(needed) && split->homes[token_row(needed->id)] < home)
            split->homes[token_row(needed->id)] = (uint8_t)home;
}

static enum home home_of(const struct split *split, const struct row *type)
{
    return split->homes[token_row(type->id)];
}

static bool forwards(const struct split *split, const struct row *type, enum home home)
{
    enum home first = split->first_homes[token_row(type->id)];
    return first != HOME_PROGRAM && home < home_of(split, type) && (split->chained ? home >= first : home == first);
}

bool split_fills(const struct split *split, enum home home)
{
    MODULE_EACH (type, split->whole, TABLE_TYPE_DEF)
        if (home_of(split, type) == home || forwards(split, type, home))
            return true;
    return false;
}

struct extraction {
    const struct split *split;
    struct module *module;
    enum home home;
};

static const struct row *enclosing_type(const struct module *module, const struct row *type)
{
    MODULE_EACH (nesting, module, TABLE_NESTED_CLASS)
        if (token_equal(row_ref(nesting, NESTED_CLASS_NESTED), type->id))
            return module_row(module, row_ref(nesting, NESTED_CLASS_ENCLOSING));
    return NULL;
}

static struct token refer_to_type(const struct extraction *extraction, const struct row *type)
{
    const struct split *split = extraction->split;
    struct module *module = extraction->module;
    const struct row *enclosing = enclosing_type(split->whole, type);
    struct token scope = enclosing != NULL ? refer_to_type(extraction, enclosing)
                                           : module_assembly_ref(module, split->names[home_of(split, type)]);
    return module_type_ref(module, scope, arena_string(module->arena, row_bytes(type, TYPE_DEF_NAMESPACE)),
                           arena_string(module->arena, row_bytes(type, TYPE_DEF_NAME)));
}

/* A reference in place of a definition that lies further on. */
static struct token refer(void *context, struct token id)
{
    const struct extraction *extraction = context;
    const struct row *row = module_row(extraction->split->whole, id);
    const struct row *type = type_holding(extraction->split->whole, row);
    if (type == NULL || home_of(extraction->split, type) <= extraction->home)
        return id;
    if (row == type)
        return refer_to_type(extraction, type);
    bool is_field = row_table(row) == TABLE_FIELD;
    enum column column = is_field ? FIELD_SIGNATURE : METHOD_DEF_SIGNATURE;
    struct bytes signature = signature_map_tokens(extraction->module->arena, row_bytes(row, column),
                                                  schema_column(column)->blob, refer, context);
    return module_member_ref(extraction->module, refer_to_type(extraction, type),
                             row_bytes(row, is_field ? FIELD_NAME : METHOD_DEF_NAME), signature);
}

/* II.22.14: a nested type goes where the type around it does. */
static void add_forwarder(const struct extraction *extraction, const struct row *type, struct token target)
{
    struct row *forwarder = module_add(extraction->module, TABLE_EXPORTED_TYPE, TOKEN_NIL);
    row_set_value(forwarder, EXPORTED_TYPE_FLAGS, token_table(target) == TABLE_ASSEMBLY_REF ? TYPE_FORWARDER : 0);
    row_set_bytes(forwarder, EXPORTED_TYPE_NAME, row_bytes(type, TYPE_DEF_NAME));
    row_set_bytes(forwarder, EXPORTED_TYPE_NAMESPACE, row_bytes(type, TYPE_DEF_NAMESPACE));
    row_set_ref(forwarder, EXPORTED_TYPE_IMPLEMENTATION, target);
    MODULE_EACH (nested, extraction->split->whole, TABLE_TYPE_DEF)
        if (enclosing_type(extraction->split->whole, nested) == type)
            add_forwarder(extraction, nested, forwarder->id);
}

static void add_forwarders(const struct extraction *extraction)
{
    const struct split *split = extraction->split;
    MODULE_EACH (type, split->whole, TABLE_TYPE_DEF) {
        if (!forwards(split, type, extraction->home) || enclosing_type(split->whole, type) != NULL)
            continue;
        const char *next = split->names[split->chained ? extraction->home + 1 : home_of(split, type)];
        add_forwarder(extraction, type, module_assembly_ref(extraction->module, next));
    }
}

struct module *split_extract(const struct split *split, enum home home)
{
    struct module *module = module_copy(split->whole->arena, split->whole);
    struct extraction extraction = {split, module, home};
    module_name(module, split->names[home], 0);
    /* The references that there are come first, so that none is made twice. */
    MODULE_EACH (reference, module, TABLE_MEMBER_REF)
        row_map_tokens(module->arena, reference, refer, &extraction);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        MODULE_EACH (row, module, table) {
            const struct row *type = type_holding(split->whole, module_row(split->whole, row->id));
            if (type != NULL && home_of(split, type) != home && !(row_table(row) == TABLE_TYPE_DEF && bit_of(row) == 2))
                row->removed = true;
            else if (table != TABLE_MEMBER_REF)
                row_map_tokens(module->arena, row, refer, &extraction);
        }
    }
    add_forwarders(&extraction);
    return module;
}

struct module *split_tidy(struct module *module)
{
    struct row_marks marks = module_mark_used(module->arena, module);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        MODULE_EACH (row, module, table)
            row->removed = !row_is_marked(&marks, row->id);
    return module;
}
