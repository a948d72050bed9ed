/* Passes on signatures. Each lists a blob's edits from its end to its start, so that applying one moves no later one.
 */
#include "minimizer/code_walk.h"
#include "minimizer/rewrite.h"

static bool is_locals(const struct signature_node *root)
{
    return (root->convention & CONVENTION_MASK) == CONVENTION_LOCALS;
}

static void list_parameters(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    static const enum table tables[] = {TABLE_METHOD_DEF, TABLE_STAND_ALONE_SIG};
    for (size_t index = 0; index < COUNT_OF(tables); index++) {
        MODULE_EACH (row, file->module, tables[index]) {
            const struct signature_node *root = parse_row(edits->arena, row);
            for (uint32_t child = root == NULL ? 0 : root->child_count; child-- > (root != NULL && !is_locals(root));)
                propose(edits, row->id, child, 0);
        }
    }
}

static void remove_parameter(struct draft *draft, const struct edit *edit)
{
    struct module *module = draft_edit(draft, edit->file);
    struct row *row = module_row(module, edit->row);
    const struct signature_node *root = row == NULL ? NULL : parse_row(draft->arena, row);
    if (root == NULL || edit->first >= root->child_count)
        return;
    enum column column = signature_column(row_table(row));
    module_change_signature(module, row, column,
                            signature_without(draft->arena, row_bytes(row, column), root, edit->first));

    if (row->body != NULL)
        row->body =
            body_close_gap(draft->arena, row->body, false, edit->first - !(root->convention & CONVENTION_HAS_THIS));
    if (is_locals(root))
        MODULE_EACH (method, module, TABLE_METHOD_DEF)
            if (method->body != NULL && token_equal(method->body->locals, row->id))
                method->body = body_close_gap(draft->arena, method->body, true, edit->first);
}

const struct pass remove_parameters = {"parameters", PASS_UNSOUND, list_parameters, remove_parameter};

enum plain_type { PLAIN_INNER, PLAIN_VOID, PLAIN_OBJECT, PLAIN_INTEGER };

static bool returns(const struct body *body)
{
    for (struct instruction next = {0}; body != NULL && il_decode(body->code, next.end, &next, NULL);)
        if (next.opcode == OP_RET)
            return true;
    return false;
}

static void propose_for_node(struct edits *edits, const struct row *row, const struct signature_node *root,
                             const struct signature_node *node)
{
    if (node->element == ELEMENT_ROOT || node->element == ELEMENT_VOID)
        return;
    if (node->child != NULL && node->element != ELEMENT_GENERIC_INSTANCE)
        propose(edits, row->id, node->start, PLAIN_INNER);
    if (node->element != ELEMENT_I4 && node->element != ELEMENT_OBJECT) {
        propose(edits, row->id, node->start, PLAIN_OBJECT);
        propose(edits, row->id, node->start, PLAIN_INTEGER);
    }
    if (node == root->child && row_table(row) == TABLE_METHOD_DEF && !returns(row->body))
        propose(edits, row->id, node->start, PLAIN_VOID);
}

/* A MemberRef follows its definition, or names what the case does not own. */
static void list_nodes(const struct draft_file *file, bool references_too, struct edits *edits)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (signature_column(table) == COLUMN_NONE || table == TABLE_MEMBER_REF)
            continue;
        MODULE_EACH (row, file->module, table) {
            VECTOR(const struct signature_node *) nodes = {0};
            const struct signature_node *root = parse_row(edits->arena, row);
            bool is_head = false; /* of a generic instance, and so no type of its own */
            SIGNATURE_EACH_NODE (node, root) {
                if (!is_head && (references_too || !node_is_reference(node)))
                    VECTOR_PUSH(edits->arena, nodes, node);
                is_head = node->element == ELEMENT_GENERIC_INSTANCE;
            }
            while (nodes.count != 0)
                propose_for_node(edits, row, root, nodes.items[--nodes.count]);
        }
    }
}

static void list_types(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    list_nodes(file, true, edits);
}

static void list_values(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    list_nodes(file, false, edits);
}

static void make_type_plain(struct draft *draft, const struct edit *edit)
{
    static const uint8_t elements[] = {
        [PLAIN_VOID] = ELEMENT_VOID, [PLAIN_OBJECT] = ELEMENT_OBJECT, [PLAIN_INTEGER] = ELEMENT_I4};
    struct module *module = draft_edit(draft, edit->file);
    struct row *row = module_row(module, edit->row);
    SIGNATURE_EACH_NODE (node, row == NULL ? NULL : parse_row(draft->arena, row)) {
        if (node->start != edit->first || node->element == ELEMENT_ROOT ||
            (edit->second == PLAIN_INNER && node->child == NULL))
            continue;
        enum column column = signature_column(row_table(row));
        struct bytes blob = row_bytes(row, column), plain = {&elements[edit->second], 1};
        if (edit->second == PLAIN_INNER)
            plain = bytes_slice(blob, node->child->start, node->child->end - node->child->start);
        module_change_signature(module, row, column, bytes_splice(draft->arena, blob, node->start, node->end, plain));
        return;
    }
}

const struct pass plain_types = {"signatures", PASS_UNSOUND, list_types, make_type_plain};

/* Code that uses an `object` as the class that it was may run, but no compiler writes it. */
const struct pass plain_values = {"signatures", PASS_UNSOUND, list_values, make_type_plain};
