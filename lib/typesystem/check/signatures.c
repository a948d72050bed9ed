/* Signatures (II.23.2, as the addenda correct it): which element may stand where. After these rules, every row with a
 * signature has it parsed, and every token in it can be followed. */
#include "lib/base/cursor.h"
#include "lib/typesystem/check/checker.h"

enum { RANK_LIMIT = 32, LOCAL_LIMIT = 0xFFFE, STEPS_PER_BYTE = 16 };

/* What may stand in a place besides the types that may stand anywhere. */
enum place {
    ALLOWS_POINTER = 0x1,
    ALLOWS_VOID = 0x2,
    ALLOWS_BYREF = 0x4,
    ALLOWS_TYPED_REFERENCE = 0x8,
    ALLOWS_PINNED = 0x10,
    PLACE_GENERIC_ARGUMENT = 0,
    PLACE_ARRAY_ELEMENT = ALLOWS_POINTER,
    PLACE_BYREF_TARGET = ALLOWS_POINTER | ALLOWS_TYPED_REFERENCE,
    PLACE_POINTER_TARGET = PLACE_BYREF_TARGET | ALLOWS_VOID,
    PLACE_PARAMETER = PLACE_BYREF_TARGET | ALLOWS_BYREF,
    PLACE_RETURN = PLACE_PARAMETER | ALLOWS_VOID,
    PLACE_LOCAL = PLACE_PARAMETER | ALLOWS_PINNED,
};

struct walk {
    struct checker *checker;
    struct token row;
    struct variables needs;
};

static bool need(const struct walk *walk, bool holds, enum rule rule, const char *detail)
{
    return require(walk->checker, holds, rule, walk->row, detail);
}

static void walk_type(struct walk *walk, const struct signature_node *node, enum place place);

static bool walk_token(const struct walk *walk, struct token token)
{
    return need(walk, image_has(walk->checker->image, token), RULE_BAD_TOKEN, "in a signature") &&
           need(walk, token_table(token) != TABLE_TYPE_SPEC, RULE_TYPE_SPEC_IN_SIGNATURE, NULL);
}

static void walk_named(const struct walk *walk, const struct signature_node *node, uint32_t argument_count)
{
    if (!walk_token(walk, node->token))
        return;
    const struct type_facts *facts = checker_facts(walk->checker, node->token);
    need(walk, facts->builtin == 0, RULE_SIGNATURE_SHORT_FORM, NULL);
    if (facts->category == CATEGORY_UNKNOWN)
        return;
    need(walk, category_is_value(facts->category) == (node->element == ELEMENT_VALUE_TYPE), RULE_KIND_MISMATCH, NULL);
    need(walk, facts->arity == argument_count, RULE_ARGUMENT_COUNT, NULL);
}

static void walk_instance(struct walk *walk, const struct signature_node *node)
{
    const struct signature_node *head = node->child;
    if (!need(walk, head->element == ELEMENT_CLASS || head->element == ELEMENT_VALUE_TYPE, RULE_BAD_SIGNATURE,
              "what is instantiated is no class or value type") ||
        !need(walk, node->child_count > 1, RULE_ARGUMENT_COUNT, NULL))
        return;
    walk_named(walk, head, node->child_count - 1);
    for (const struct signature_node *argument = head->sibling; argument != NULL; argument = argument->sibling)
        walk_type(walk, argument, PLACE_GENERIC_ARGUMENT);
}

static bool shape_is_sound(const struct signature_node *array)
{
    struct cursor cursor = cursor_at(array->shape, 0);
    uint32_t rank = cursor_compressed(&cursor), size_count = cursor_compressed(&cursor);
    if (rank == 0 || rank > RANK_LIMIT || size_count > rank)
        return false;
    while (size_count-- != 0)
        cursor_compressed(&cursor);
    return cursor_compressed(&cursor) <= rank;
}

/* II.23.2.1 to II.23.2.3. `owner` is the table of the row, or TABLE_NONE for a function pointer. */
static void walk_method(struct walk *walk, const struct signature_node *node, enum table owner)
{
    unsigned kind = convention_kind(node), flags = node->convention & ~(unsigned)CONVENTION_MASK;
    bool indirect = owner == TABLE_STAND_ALONE_SIG || owner == TABLE_NONE;
    bool managed = kind == CONVENTION_DEFAULT || kind == CONVENTION_VARARG;
    unsigned allowed = CONVENTION_HAS_THIS | (indirect ? CONVENTION_EXPLICIT_THIS : CONVENTION_GENERIC);
    bool explicit_this = flags & CONVENTION_EXPLICIT_THIS;
    need(walk,
         (managed || (indirect && (kind < CONVENTION_VARARG || kind == CONVENTION_UNMANAGED))) &&
             (flags & ~allowed) == 0 &&
             implies(explicit_this, (flags & CONVENTION_HAS_THIS) && node->child_count > 1) &&
             implies(flags & CONVENTION_GENERIC, kind == CONVENTION_DEFAULT && node->number != 0),
         RULE_SIGNATURE_CONVENTION, NULL);
    bool sentinel_allowed = (owner == TABLE_MEMBER_REF || owner == TABLE_STAND_ALONE_SIG) &&
                            (kind == CONVENTION_VARARG || kind == CONVENTION_C);
    SIGNATURE_EACH_CHILD (child, node) {
        bool sentinel = sentinel_allowed && child != node->child && child->element == ELEMENT_SENTINEL;
        sentinel_allowed &= !sentinel;
        walk_type(walk, sentinel ? child->child : child, child == node->child ? PLACE_RETURN : PLACE_PARAMETER);
    }
}

static void need_place(const struct walk *walk, enum place place, enum place wanted, const char *what)
{
    need(walk, place & wanted, place == PLACE_GENERIC_ARGUMENT ? RULE_BAD_ARGUMENT : RULE_SIGNATURE_ELEMENT, what);
}

/* The parser has bounded the depth. */
static void walk_type(struct walk *walk, const struct signature_node *node, enum place place)
{
    switch (node->element) {
    case ELEMENT_VOID:
        need_place(walk, place, ALLOWS_VOID, "void");
        break;
    case ELEMENT_TYPED_REFERENCE:
        need_place(walk, place, ALLOWS_TYPED_REFERENCE, "typedref");
        break;
    case ELEMENT_BYREF:
        need_place(walk, place, ALLOWS_BYREF, "a byref");
        walk_type(walk, node->child, PLACE_BYREF_TARGET);
        break;
    case ELEMENT_POINTER:
        need_place(walk, place, ALLOWS_POINTER, "a pointer");
        walk_type(walk, node->child, PLACE_POINTER_TARGET);
        break;
    case ELEMENT_FUNCTION_POINTER:
        need_place(walk, place, ALLOWS_POINTER, "a function pointer");
        walk_method(walk, node, TABLE_NONE);
        break;
    case ELEMENT_PINNED:
        need_place(walk, place, ALLOWS_PINNED, "pinned");
        walk_type(walk, node->child, PLACE_PARAMETER);
        break;
    case ELEMENT_SENTINEL:
        need(walk, false, RULE_SIGNATURE_ELEMENT, "a sentinel");
        break;
    case ELEMENT_ARRAY:
    case ELEMENT_VECTOR:
        need(walk, node->element == ELEMENT_VECTOR || shape_is_sound(node), RULE_ARRAY_SHAPE, NULL);
        walk_type(walk, node->child, PLACE_ARRAY_ELEMENT);
        break;
    case ELEMENT_REQUIRED_MODIFIER:
    case ELEMENT_OPTIONAL_MODIFIER:
        walk_token(walk, node->token);
        walk_type(walk, node->child, place);
        break;
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE:
        walk_named(walk, node, 0);
        break;
    case ELEMENT_GENERIC_INSTANCE:
        walk_instance(walk, node);
        break;
    case ELEMENT_TYPE_VARIABLE:
        walk->needs.type = (uint32_t)size_max(walk->needs.type, node->number + 1);
        break;
    case ELEMENT_METHOD_VARIABLE:
        walk->needs.method = (uint32_t)size_max(walk->needs.method, node->number + 1);
        break;
    default:
        break;
    }
}

static void walk_list(struct walk *walk, const struct signature_node *root, unsigned convention, enum place place)
{
    if (!need(walk, root->convention == convention, RULE_SIGNATURE_CONVENTION, NULL))
        return;
    SIGNATURE_EACH_CHILD (child, root)
        walk_type(walk, child, place);
}

static void walk_root(struct walk *walk, const struct signature_node *root)
{
    enum table table = token_table(walk->row);
    unsigned kind = convention_kind(root);
    if (table == TABLE_TYPE_SPEC) {
        walk_type(walk, root, PLACE_RETURN);
    } else if (table == TABLE_PROPERTY) {
        walk_list(walk, root, CONVENTION_PROPERTY | (root->convention & CONVENTION_HAS_THIS), PLACE_PARAMETER);
    } else if (table == TABLE_METHOD_SPEC) {
        walk_list(walk, root, CONVENTION_INSTANTIATION, PLACE_GENERIC_ARGUMENT);
    } else if (table == TABLE_FIELD || (table != TABLE_METHOD_DEF && kind == CONVENTION_FIELD)) {
        /* Compilers put the types of local constants in StandAloneSig as field signatures, for the debugger. */
        walk_list(walk, root, CONVENTION_FIELD, PLACE_PARAMETER);
    } else if (table == TABLE_STAND_ALONE_SIG && kind == CONVENTION_LOCALS) {
        need(walk, root->child_count <= LOCAL_LIMIT, RULE_BAD_SIGNATURE, "more than 65,534 locals");
        walk_list(walk, root, CONVENTION_LOCALS, PLACE_LOCAL);
    } else {
        walk_method(walk, root, table);
    }
}

static const struct parsed_signature *parse(struct checker *checker, struct token row, enum column column)
{
    struct parsed_signature *parsed = ARENA_NEW(checker->scratch, struct parsed_signature);
    struct bytes blob = image_blob(checker->image, row, column);
    struct error error = {0};
    if (!checker_spend(checker, STEPS_PER_BYTE * blob.size, row))
        return parsed;
    parsed->root = signature_parse(checker->scratch, blob, schema_column(column)->blob, &error);
    if (!require(checker, parsed->root != NULL, RULE_BAD_SIGNATURE, row, error.reason))
        return parsed;
    require(checker, parsed->root->end == blob.size, RULE_SIGNATURE_TRAILING, row, NULL);
    struct walk walk = {.checker = checker, .row = row};
    walk_root(&walk, parsed->root);
    parsed->needs = walk.needs;
    return parsed;
}

/* Rows that share a blob share its parse, and the first of them takes the blame for its faults. */
static void check_column(struct checker *checker, enum column column, struct map *first_rows)
{
    enum table table = column_table(column);
    const struct parsed_signature **parsed = checker->signatures[table] =
        ARENA_ARRAY(checker->scratch, const struct parsed_signature *, image_count(checker->image, table) + 1);
    IMAGE_EACH (row, checker->image, table) {
        uint64_t *first = map_slot(first_rows, BYTES(""), (uint64_t)table << 32 | checker_cell(checker, row, column));
        if (*first == 0)
            parsed[ *first = token_row(row)] = parse(checker, row, column);
        parsed[token_row(row)] = parsed[*first];
    }
}

void check_signatures(struct checker *checker)
{
    struct map first_rows = {.arena = checker->scratch};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (image_count(checker->image, table) != 0)
            SCHEMA_EACH_COLUMN (column, table)
                if (column_is_signature(column))
                    check_column(checker, column, &first_rows);
}
