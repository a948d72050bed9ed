/* Passes that put one type in the place of another, wherever it stands. */
#include "lib/metadata/flags.h"
#include "minimizer/programs/passes.h"

static const uint8_t simple_types[] = {ELEMENT_OBJECT, ELEMENT_STRING, ELEMENT_I4};

/* What becomes of the members of a type that is replaced. */
enum members { MEMBERS_GO, MEMBERS_MOVE, MEMBERS_PREVAIL /* over those with the same name and signature */ };

struct replacement {
    struct module *module;
    struct token old, new;
    struct bytes type; /* in terms of the old type's variables */
};

/* A TypeDef stands for its instance over the variables from 0 up. Only a base or an interface comes as a TypeRef. */
static struct bytes spell(struct module *module, struct token type)
{
    const struct row *row = module_row(module, type);
    if (row_table(row) == TABLE_TYPE_SPEC)
        return row_bytes(row, TYPE_SPEC_SIGNATURE);
    struct buffer out = {.arena = module->arena};
    signature_write_token(&out, module_is_value_type(module, row) ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS, type);
    return type_instance(module->arena, buffer_bytes(&out),
                         type_variables(module->arena, ELEMENT_TYPE_VARIABLE, generic_arity(module, type)));
}

static bool replace_in_signature(struct rewrite *rewrite, const struct signature_node *node)
{
    const struct replacement *replacement = rewrite->context;
    if (!token_equal(node_head(node), replacement->old))
        return false;
    struct substitution substitution = {0};
    SIGNATURE_EACH_CHILD (child, node)
        if (child != node->child)
            VECTOR_PUSH(rewrite->out.arena, substitution.of_type, rewrite_part(rewrite, child));
    buffer_append(&rewrite->out, substitute(rewrite->out.arena, replacement->type, BLOB_TYPE_SIGNATURE, &substitution));
    return true;
}

/* A member is then looked for in the new type, by name. */
static struct token replace_token(void *context, struct token id)
{
    const struct replacement *replacement = context;
    struct module *module = replacement->module;
    const struct row *row = module_row(module, id);
    if (row == NULL || !token_equal(row->owner, replacement->old))
        return token_equal(id, replacement->old) ? replacement->new : id;
    return module_member_ref(module, replacement->new, member_name(module, id),
                             row_bytes(row, signature_column(row_table(row))));
}

static bool extends(const struct module *module, const struct row *type, struct token base)
{
    return token_equal(type_head(module, row_ref(type, TYPE_DEF_EXTENDS)), base);
}

/* Of two constructors that of the base stays, since the other calls it. */
static void move_members(struct module *module, enum table table, struct token old, struct token new, bool prevail,
                         bool is_base)
{
    MODULE_EACH (member, module, table) {
        if (!token_equal(member->owner, old))
            continue;
        struct bytes name = member_name(module, member->id);
        struct row *rival = find_member(module, new, name, row_bytes(member, signature_column(table)));
        if (rival == NULL) {
            member->owner = new;
        } else if (bytes_are(name, ".ctor") ? is_base : prevail) {
            memcpy(rival->cells, member->cells, row_size(table) - sizeof *rival);
            rival->body = member->body;
        }
    }
}

static void move_details(struct module *module, enum column parent, struct token old, struct token new)
{
    MODULE_EACH (row, module, column_table(parent))
        if (token_equal(row_ref(row, parent), old))
            row_set_ref(row, parent, new);
}

/* The edit's first number is the id of the new type, or an element. */
static void replace_type(struct draft *draft, const struct edit *edit)
{
    struct module *module = draft_edit(draft, edit->file);
    struct token new = {edit->first};
    struct replacement replacement = {
        module, edit->row, .type = arena_bytes(draft->arena, (struct bytes){&(uint8_t){(uint8_t)edit->first}, 1})};
    if (module_row(module, new) != NULL)
        replacement.type = spell(module, new);
    struct row *old = module_row(module, edit->row), *heir = module_row(module, type_head(module, new));
    bool is_base = heir != NULL && row_table(heir) == TABLE_TYPE_DEF && extends(module, heir, old->id);
    if (is_base)
        row_set_ref(heir, TYPE_DEF_EXTENDS, row_ref(old, TYPE_DEF_EXTENDS));

    rewrite_module(module, replace_in_signature, &replacement);
    replacement.new = module_signature(module, TABLE_TYPE_SPEC, replacement.type);
    module_redirect(module, replace_token, &replacement);
    if (edit->second != MEMBERS_GO && heir != NULL) {
        move_members(module, TABLE_FIELD, old->id, heir->id, false, is_base);
        move_members(module, TABLE_METHOD_DEF, old->id, heir->id, edit->second == MEMBERS_PREVAIL, is_base);
        move_details(module, INTERFACE_IMPL_CLASS, old->id, heir->id);
        move_details(module, METHOD_IMPL_CLASS, old->id, heir->id);
    }
    old->removed = true;
    MODULE_EACH (row, module, TABLE_INTERFACE_IMPL)
        row->removed =
            token_equal(type_head(module, row_ref(row, INTERFACE_IMPL_INTERFACE)), row_ref(row, INTERFACE_IMPL_CLASS));
    module_tidy(module);
}

static bool may_go(const struct module *module, const struct row *type)
{
    return token_row(type->id) != 1 && !token_equal(type->id, program_class(module));
}

static bool is_own(const struct module *module, struct token type)
{
    return token_table(type_head(module, type)) == TABLE_TYPE_DEF &&
           module_row(module, type_head(module, type)) != NULL;
}

static void list_replacements(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    const struct module *module = file->module;
    MODULE_EACH (type, module, TABLE_TYPE_DEF) {
        if (!may_go(module, type))
            continue;
        if (is_own(module, row_ref(type, TYPE_DEF_EXTENDS)))
            propose(edits, type->id, row_value(type, TYPE_DEF_EXTENDS), MEMBERS_GO);
        for (size_t index = 0; index < COUNT_OF(simple_types); index++)
            propose(edits, type->id, simple_types[index], MEMBERS_GO);
        MODULE_EACH (row, module, TABLE_INTERFACE_IMPL)
            if (token_equal(row_ref(row, INTERFACE_IMPL_CLASS), type->id) &&
                row_value(type, TYPE_DEF_FLAGS) & TYPE_INTERFACE)
                propose(edits, type->id, row_value(row, INTERFACE_IMPL_INTERFACE), MEMBERS_GO);
    }
}

const struct pass replace_types = {"replaced types", PASS_PRUNES, list_replacements, replace_type};

static bool are_alike(const struct module *module, const struct row *left, const struct row *right)
{
    return !((row_value(left, TYPE_DEF_FLAGS) ^ row_value(right, TYPE_DEF_FLAGS)) & TYPE_INTERFACE) &&
           module_is_value_type(module, left) == module_is_value_type(module, right) &&
           generic_arity(module, left->id) == generic_arity(module, right->id);
}

/* Only such a class joins Program. */
static bool holds_helpers(const struct module *module, const struct row *type)
{
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        if (token_equal(method->owner, type->id) &&
            (row_value(method, METHOD_DEF_FLAGS) & (METHOD_STATIC | METHOD_RUNTIME_SPECIAL_NAME)) != METHOD_STATIC)
            return false;
    MODULE_EACH (row, module, TABLE_INTERFACE_IMPL)
        if (token_equal(row_ref(row, INTERFACE_IMPL_CLASS), type->id))
            return false;
    MODULE_EACH (other, module, TABLE_TYPE_DEF)
        if (extends(module, other, type->id))
            return false;
    return true;
}

static void list_merges(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    const struct module *module = file->module;
    MODULE_EACH (type, module, TABLE_TYPE_DEF) {
        if (!may_go(module, type))
            continue;
        struct token base = row_ref(type, TYPE_DEF_EXTENDS);
        if (token_table(base) == TABLE_TYPE_SPEC && is_own(module, base) && generic_arity(module, type->id) == 0)
            propose(edits, type->id, base.value, MEMBERS_PREVAIL);
        MODULE_EACH (other, module, TABLE_TYPE_DEF) {
            if (other == type || token_row(other->id) == 1 || !are_alike(module, type, other) ||
                !(may_go(module, other) || holds_helpers(module, type)))
                continue;
            propose(edits, type->id, other->id.value,
                    extends(module, type, other->id) ? MEMBERS_PREVAIL : MEMBERS_MOVE);
            if (may_go(module, other) && !extends(module, type, other->id))
                propose(edits, type->id, other->id.value, MEMBERS_GO);
        }
    }
}

const struct pass merge_types = {"merged types", PASS_PRUNES, list_merges, replace_type};

enum { INNER_TYPE = COUNT_OF(simple_types) };

static void propose_simpler(struct edits *edits, const struct row *row, const struct signature_node *node)
{
    bool is_simple = memchr(simple_types, (int)node->element, sizeof simple_types) != NULL;
    for (uint32_t choice = 0; choice < (is_simple ? node->element == ELEMENT_STRING : INNER_TYPE); choice++)
        propose(edits, row->id, node->start, choice);
    if (node->child != NULL)
        propose(edits, row->id, node->start, INNER_TYPE);
}

/* A class or an array gives way only as a type argument or an element, for the reason that plain_values has. */
static void propose_children(struct edits *edits, struct map *seen, const struct row *row,
                             const struct signature_node *node)
{
    bool holds_parameters = node->element == ELEMENT_ROOT && row_table(row) != TABLE_METHOD_SPEC;
    SIGNATURE_EACH_CHILD (child, node) {
        if ((node->element == ELEMENT_GENERIC_INSTANCE && child == node->child) || child->element == ELEMENT_VOID ||
            (holds_parameters && node_is_reference(child)) || !type_is_closed(child))
            continue;
        if ((*map_slot(seen, node_bytes(row_bytes(row, signature_column(row_table(row))), child), 0))++ == 0)
            propose_simpler(edits, row, child);
    }
}

static void list_arguments(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    struct map seen = {.arena = edits->arena};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (signature_column(table) != COLUMN_NONE)
            MODULE_EACH (row, file->module, table)
                SIGNATURE_EACH_NODE (node, parse_row(edits->arena, row))
                    propose_children(edits, &seen, row, node);
}

static bool replace_equal(struct rewrite *rewrite, const struct signature_node *node)
{
    const struct bytes *old_and_new = rewrite->context;
    if (!bytes_equal(node_bytes(rewrite->blob, node), old_and_new[0]))
        return false;
    buffer_append(&rewrite->out, old_and_new[1]);
    return true;
}

static void make_argument_plain(struct draft *draft, const struct edit *edit)
{
    struct module *module = draft_edit(draft, edit->file);
    const struct row *row = module_row(module, edit->row);
    struct bytes blob = row_bytes(row, signature_column(row_table(row)));
    SIGNATURE_EACH_NODE (node, parse_row(draft->arena, row)) {
        const struct signature_node *inner =
            node->element == ELEMENT_GENERIC_INSTANCE ? node->child->sibling : node->child;
        if (node->start != edit->first || node->element == ELEMENT_ROOT ||
            (edit->second == INNER_TYPE && inner == NULL))
            continue;
        struct bytes old_and_new[] = {node_bytes(blob, node), edit->second == INNER_TYPE
                                                                  ? node_bytes(blob, inner)
                                                                  : (struct bytes){&simple_types[edit->second], 1}};
        rewrite_module(module, replace_equal, old_and_new);
        module_tidy(module);
        return;
    }
}

const struct pass plain_arguments = {"type arguments", PASS_PRUNES, list_arguments, make_argument_plain};
