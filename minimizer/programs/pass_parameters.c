/* Passes that take a parameter from a type, or from all methods that override each other, and mend every use. */
#include "lib/metadata/prune.h"
#include "minimizer/programs/passes.h"

enum { CHOICE_LIMIT = 3, PARENT_LIMIT = 8 };

/* The name of a method, and those that MethodImpls tie to it. */
static struct map family_of(struct arena *arena, const struct module *module, struct token method)
{
    struct map names = {.arena = arena};
    *map_slot(&names, member_name(module, method), 0) = 1;
    for (size_t count = 0; count != names.count;) {
        count = names.count;
        MODULE_EACH (row, module, TABLE_METHOD_IMPL) {
            struct bytes body = member_name(module, row_ref(row, METHOD_IMPL_BODY));
            struct bytes declaration = member_name(module, row_ref(row, METHOD_IMPL_DECLARATION));
            if (map_get(&names, body, 0) || map_get(&names, declaration, 0)) {
                *map_slot(&names, body, 0) = 1;
                *map_slot(&names, declaration, 0) = 1;
            }
        }
    }
    return names;
}

static bool is_in_family(const struct map *family, const struct module *module, struct token id)
{
    return map_get(family, member_name(module, id), 0) != 0;
}

static void offer(struct arena *arena, struct types *choices, struct types arguments, uint32_t number)
{
    if (number >= arguments.count || choices->count == CHOICE_LIMIT ||
        !type_is_closed(signature_parse(arena, arguments.items[number], BLOB_TYPE_SIGNATURE, NULL)))
        return;
    VECTOR_EACH (choice, *choices)
        if (bytes_equal(*choice, arguments.items[number]))
            return;
    VECTOR_PUSH(arena, *choices, arguments.items[number]);
}

/* What a generic parameter may become: the closed types that it is given, or else object. */
static struct types choices_for(struct arena *arena, const struct module *module, const struct row *parameter)
{
    struct token owner = row_ref(parameter, GENERIC_PARAM_OWNER);
    uint32_t number = row_value(parameter, GENERIC_PARAM_NUMBER);
    struct types choices = {0};
    MODULE_EACH (row, module, TABLE_METHOD_SPEC)
        if (bytes_equal(member_name(module, row->id), member_name(module, owner)))
            offer(arena, &choices, arguments_of(arena, module, row->id), number);
    MODULE_EACH (row, module, TABLE_TYPE_SPEC)
        SIGNATURE_EACH_NODE (node, parse_row(arena, row))
            if (token_equal(node_head(node), owner))
                offer(arena, &choices, type_arguments(arena, row_bytes(row, TYPE_SPEC_SIGNATURE), node), number);
    if (choices.count == 0)
        VECTOR_PUSH(arena, choices, BYTES("\x1C"));
    return choices;
}

static void list_generic_parameters(const struct draft *draft UNUSED, const struct draft_file *file,
                                    struct edits *edits)
{
    MODULE_EACH (parameter, file->module, TABLE_GENERIC_PARAM)
        for (size_t choice = choices_for(edits->arena, file->module, parameter).count; choice-- > 0;)
            propose(edits, parameter->id, (uint32_t)choice, 0);
}

struct removal {
    struct module *module;
    struct token owner;
    uint32_t number;
    struct substitution substitution;
};

static bool lies_within(const struct module *module, const struct row *row, struct token owner)
{
    for (int depth = 0; row != NULL && depth < PARENT_LIMIT; depth++, row = module_row(module, row_parent(row)))
        if (token_equal(row->id, owner))
            return true;
    return false;
}

/* Substitutes in all that belongs to `owner`, and takes the parameter's row away. */
static void specialize(const struct removal *removal, struct token owner)
{
    struct module *module = removal->module;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (!table_is_reference(table))
            MODULE_EACH (row, module, table)
                if (lies_within(module, row, owner))
                    substitute_row(module, row, &removal->substitution);
    MODULE_EACH (parameter, module, TABLE_GENERIC_PARAM) {
        uint32_t number = row_value(parameter, GENERIC_PARAM_NUMBER);
        if (!token_equal(row_ref(parameter, GENERIC_PARAM_OWNER), owner))
            continue;
        parameter->removed = number == removal->number;
        row_set_value(parameter, GENERIC_PARAM_NUMBER, number - (number > removal->number));
    }
}

static void specialize_reference(const struct removal *removal, struct row *reference)
{
    row_set_bytes(reference, MEMBER_REF_SIGNATURE,
                  substitute(removal->module->arena, row_bytes(reference, MEMBER_REF_SIGNATURE), BLOB_MEMBER_SIGNATURE,
                             &removal->substitution));
}

static bool drop_type_argument(struct rewrite *rewrite, const struct signature_node *node)
{
    const struct removal *removal = rewrite->context;
    if (node->element != ELEMENT_GENERIC_INSTANCE || !token_equal(node_head(node), removal->owner))
        return false;
    struct types arguments = {0};
    uint32_t position = 0;
    SIGNATURE_EACH_CHILD (child, node)
        if (child != node->child && position++ != removal->number)
            VECTOR_PUSH(rewrite->out.arena, arguments, rewrite_part(rewrite, child));
    buffer_append(&rewrite->out, type_instance(rewrite->out.arena, node_bytes(rewrite->blob, node->child), arguments));
    return true;
}

static void remove_from_type(const struct removal *removal)
{
    specialize(removal, removal->owner);
    MODULE_EACH (reference, removal->module, TABLE_MEMBER_REF)
        if (token_equal(type_head(removal->module, row_ref(reference, MEMBER_REF_CLASS)), removal->owner))
            specialize_reference(removal, reference);
    rewrite_module(removal->module, drop_type_argument, removal);
}

/* Gives a method's signature one generic parameter less, if it has `count`. */
static bool lower_generic_count(struct arena *arena, struct row *method, size_t count)
{
    const struct signature_node *root = parse_row(arena, method);
    if (root == NULL || root->child == NULL || root->number != count)
        return false;
    enum column column = signature_column(row_table(method));
    struct buffer out = {.arena = arena};
    signature_write_head(&out, (uint8_t)(count == 1 ? root->convention & ~CONVENTION_GENERIC : root->convention),
                         root->number - 1, root->child_count);
    buffer_append(&out, bytes_from(row_bytes(method, column), root->child->start));
    row_set_bytes(method, column, buffer_bytes(&out));
    return true;
}

static struct token skip_empty_instantiation(void *module, struct token id)
{
    const struct row *row = token_table(id) == TABLE_METHOD_SPEC ? module_row(module, id) : NULL;
    return row != NULL && row_bytes(row, METHOD_SPEC_INSTANTIATION).size == 2 ? row_ref(row, METHOD_SPEC_METHOD) : id;
}

static void remove_from_methods(const struct removal *removal)
{
    struct module *module = removal->module;
    struct map family = family_of(module->arena, module, removal->owner);
    size_t count = removal->substitution.of_method.count;
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        if (is_in_family(&family, module, method->id) && lower_generic_count(module->arena, method, count))
            specialize(removal, method->id);
    MODULE_EACH (reference, module, TABLE_MEMBER_REF)
        if (is_in_family(&family, module, reference->id) && lower_generic_count(module->arena, reference, count))
            specialize_reference(removal, reference);
    MODULE_EACH (row, module, TABLE_METHOD_SPEC) {
        const struct signature_node *root = parse_row(module->arena, row);
        if (is_in_family(&family, module, row->id) && root != NULL && root->child_count == count)
            row_set_bytes(
                row, METHOD_SPEC_INSTANTIATION,
                signature_without(module->arena, row_bytes(row, METHOD_SPEC_INSTANTIATION), root, removal->number));
    }
    module_redirect(module, skip_empty_instantiation, module);
}

static void remove_generic_parameter(struct draft *draft, const struct edit *edit)
{
    struct module *module = draft_edit(draft, edit->file);
    const struct row *parameter = module_row(module, edit->row);
    struct removal removal = {.module = module,
                              .owner = row_ref(parameter, GENERIC_PARAM_OWNER),
                              .number = row_value(parameter, GENERIC_PARAM_NUMBER)};
    bool of_type = token_table(removal.owner) == TABLE_TYPE_DEF;
    struct types choices = choices_for(draft->arena, module, parameter);
    struct types types = type_variables(draft->arena, of_type ? ELEMENT_TYPE_VARIABLE : ELEMENT_METHOD_VARIABLE,
                                        generic_arity(module, removal.owner));
    if (edit->first >= choices.count || removal.number >= types.count)
        return;
    memmove(&types.items[removal.number + 1], &types.items[removal.number],
            (types.count - removal.number - 1) * sizeof *types.items);
    types.items[removal.number] = choices.items[edit->first];
    *(of_type ? &removal.substitution.of_type : &removal.substitution.of_method) = types;
    (of_type ? remove_from_type : remove_from_methods)(&removal);
    module_tidy(module);
}

const struct pass remove_generic_parameters = {"generic parameters", PASS_PRUNES, list_generic_parameters,
                                               remove_generic_parameter};

/* The numbers are the parameter's place among the children of the signature, and how many those are. */
static void list_arguments(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    struct map seen = {.arena = edits->arena};
    MODULE_EACH (method, file->module, TABLE_METHOD_DEF) {
        const struct signature_node *root = parse_row(edits->arena, method);
        if (root != NULL && (*map_slot(&seen, row_bytes(method, METHOD_DEF_NAME), root->child_count))++ == 0)
            for (uint32_t child = root->child_count; child-- > 1;)
                propose(edits, method->id, child, root->child_count);
    }
}

static const struct signature_node *affected(struct module *module, const struct map *family, const struct edit *edit,
                                             struct token id)
{
    const struct signature_node *root =
        is_in_family(family, module, id) ? module_signature_of(module->arena, module, id) : NULL;
    return root != NULL && root->child_count == edit->second ? root : NULL;
}

/* From the end, so that no deletion moves a later one. A call within a deleted argument goes with it. */
static void stop_passing(struct module *module, const struct map *family, const struct edit *edit, struct row *caller)
{
    struct walk walk = walk_body(module->arena, module, caller);
    uint32_t limit = UINT32_MAX;
    for (size_t index = walk.all.count; index-- > 0;) {
        const struct instruction *call = &walk.all.items[index];
        if (call->info->flow != FLOW_CALL || call->start >= limit ||
            affected(module, family, edit, call->token) == NULL)
            continue;
        size_t start = walk_operands_start(&walk, index, edit->second - edit->first);
        size_t end = walk_operands_start(&walk, index, edit->second - edit->first - 1);
        if (start == SIZE_MAX || end == SIZE_MAX)
            continue;
        limit = walk.all.items[start].start;
        method_splice(module->arena, caller, limit, walk.all.items[end].start, BYTES(""));
    }
}

static void stop_taking(struct module *module, const struct map *family, const struct edit *edit, struct row *method)
{
    const struct signature_node *root = affected(module, family, edit, method->id);
    enum column column = signature_column(row_table(method));
    if (root == NULL)
        return;
    row_set_bytes(method, column, signature_without(module->arena, row_bytes(method, column), root, edit->first));
    if (method->body != NULL)
        method->body =
            body_close_gap(module->arena, method->body, false, edit->first - !(root->convention & CONVENTION_HAS_THIS));
}

static void remove_argument(struct draft *draft, const struct edit *edit)
{
    struct map family = family_of(draft->arena, draft->files.items[edit->file].module, edit->row);
    for (size_t file = 0; file < draft->files.count; file++) {
        if (!pass_suits(&remove_arguments, &draft->files.items[file]))
            continue;
        struct module *module = draft_edit(draft, file);
        MODULE_EACH (method, module, TABLE_METHOD_DEF)
            if (method->body != NULL)
                stop_passing(module, &family, edit, method);
        MODULE_EACH (method, module, TABLE_METHOD_DEF)
            stop_taking(module, &family, edit, method);
        MODULE_EACH (reference, module, TABLE_MEMBER_REF)
            stop_taking(module, &family, edit, reference);
    }
}

const struct pass remove_arguments = {"arguments", 0, list_arguments, remove_argument};
