/* Operators on the trees of signatures. */
#include "corpora/mutate/operator.h"

struct spot {
    struct row *row;
    enum column column;
    struct bytes blob;
    const struct signature_node *node;
};

typedef bool node_filter(const struct signature_node *node);

static bool is_type(const struct signature_node *node)
{
    return node->element != ELEMENT_ROOT;
}

static bool has_convention(const struct signature_node *node)
{
    return node->element == ELEMENT_ROOT || node->element == ELEMENT_FUNCTION_POINTER;
}

static bool has_count(const struct signature_node *node)
{
    return node->element == ELEMENT_GENERIC_INSTANCE ||
           (has_convention(node) && (node->convention & CONVENTION_MASK) != CONVENTION_FIELD);
}

static bool is_variable(const struct signature_node *node)
{
    return node->element == ELEMENT_TYPE_VARIABLE || node->element == ELEMENT_METHOD_VARIABLE;
}

static bool is_array(const struct signature_node *node)
{
    return node->element == ELEMENT_ARRAY;
}

static bool wraps_a_type(const struct signature_node *node)
{
    return is_type(node) && node->child != NULL;
}

static bool pick_spot(struct mutation *mutation, node_filter *filter, struct spot *spot)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        mutation->site = 0;
        *spot = (struct spot){0};
        if ((spot->row = pick_cell(mutation, column_is_signature, &spot->column)) == NULL)
            return false;
        spot->blob = row_bytes(spot->row, spot->column);
        size_t seen = 0;
        SIGNATURE_EACH_NODE (node,
                             signature_parse(mutation->arena, spot->blob, schema_column(spot->column)->blob, NULL))
            if (filter(node) && rng_one_in(mutation->rng, ++seen))
                spot->node = node;
        if (spot->node != NULL)
            return true;
    }
    return false;
}

/* Mostly the references to a definition follow it. */
static bool replace(struct mutation *mutation, const struct spot *spot, size_t start, size_t end, struct bytes bytes)
{
    struct bytes changed = bytes_splice(mutation->arena, spot->blob, start, end, bytes);
    if (rng_one_in(mutation->rng, 4))
        row_set_bytes(spot->row, spot->column, changed);
    else
        module_change_signature(mutation->module, spot->row, spot->column, changed);
    return !bytes_equal(changed, spot->blob);
}

static bool replace_type(struct mutation *mutation)
{
    struct spot spot;
    struct buffer type = {.arena = mutation->arena};
    if (!pick_spot(mutation, is_type, &spot))
        return false;
    write_random_type(mutation, &type, 0);
    return replace(mutation, &spot, spot.node->start, spot.node->end, buffer_bytes(&type));
}

static bool wrap_type(struct mutation *mutation)
{
    static const uint8_t wrappers[] = {ELEMENT_POINTER, ELEMENT_BYREF,    ELEMENT_VECTOR,
                                       ELEMENT_PINNED,  ELEMENT_SENTINEL, ELEMENT_REQUIRED_MODIFIER};
    struct spot spot;
    struct buffer prefix = {.arena = mutation->arena};
    if (!pick_spot(mutation, is_type, &spot))
        return false;
    enum element wrapper = PICK_VARIANT(mutation, wrappers);
    if (wrapper == ELEMENT_REQUIRED_MODIFIER)
        signature_write_token(&prefix, wrapper + rng_below(mutation->rng, 2), pick_type(mutation));
    else
        buffer_integer(&prefix, wrapper, 1);
    return replace(mutation, &spot, spot.node->start, spot.node->start, buffer_bytes(&prefix));
}

/* An instance becomes its open generic type, an array its element, and so on. */
static bool unwrap_type(struct mutation *mutation)
{
    struct spot spot;
    if (!pick_spot(mutation, wraps_a_type, &spot))
        return false;
    const struct signature_node *child = spot.node->child;
    note_site(mutation, spot.node->element);
    return replace(mutation, &spot, spot.node->start, spot.node->end,
                   bytes_slice(spot.blob, child->start, child->end - child->start));
}

static bool retarget_signature_token(struct mutation *mutation)
{
    struct spot spot;
    struct buffer head = {.arena = mutation->arena};
    if (!pick_spot(mutation, signature_has_token, &spot))
        return false;
    enum element element = spot.node->element;
    struct token token = spot.node->token;
    uint32_t variant = pick_variant(mutation, 4);
    if (variant == 0)
        element = element == ELEMENT_CLASS ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS;
    else
        token = variant == 1
                    ? token_make(rng_below(mutation->rng, 2) + TABLE_TYPE_REF, 0x3FF * pick_variant(mutation, 2))
                    : pick_type(mutation);
    signature_write_token(&head, element, token);
    return replace(mutation, &spot, spot.node->start, spot.node->head_end, buffer_bytes(&head));
}

static bool change_variable(struct mutation *mutation)
{
    struct spot spot;
    struct buffer variable = {.arena = mutation->arena};
    if (!pick_spot(mutation, is_variable, &spot))
        return false;
    bool switches = pick_variant(mutation, 3) == 0;
    buffer_integer(&variable,
                   switches ? ELEMENT_TYPE_VARIABLE + ELEMENT_METHOD_VARIABLE - spot.node->element : spot.node->element,
                   1);
    buffer_compressed(&variable, switches ? spot.node->number : pick_number(mutation, spot.node->number));
    return replace(mutation, &spot, spot.node->start, spot.node->end, buffer_bytes(&variable));
}

static bool change_convention(struct mutation *mutation)
{
    struct spot spot;
    struct buffer head = {.arena = mutation->arena};
    if (!pick_spot(mutation, has_convention, &spot))
        return false;
    const struct signature_node *node = spot.node;
    uint32_t variant = pick_variant(mutation, 17), generic_count = node->number == 0 ? 1 : node->number;
    uint32_t convention = node->convention;
    if (variant < 12)
        convention = (convention & ~(uint32_t)CONVENTION_MASK) | variant;
    else if (variant < 15)
        convention ^= (uint32_t)CONVENTION_GENERIC << (variant - 12);
    else
        convention |= CONVENTION_GENERIC, generic_count = pick_number(mutation, node->number);
    signature_write_head(&head, (uint8_t)convention, generic_count, node->child_count);
    return replace(mutation, &spot, node->start + is_type(node), node->head_end, buffer_bytes(&head));
}

/* One more parameter, local or type argument; one fewer; or just a wrong count. */
static bool change_arity(struct mutation *mutation)
{
    struct spot spot;
    struct buffer out = {.arena = mutation->arena};
    if (!pick_spot(mutation, has_count, &spot) || spot.node->child == NULL)
        return false;
    const struct signature_node *node = spot.node, *last = node->child;
    while (last->sibling != NULL)
        last = last->sibling;
    bool is_instance = node->element == ELEMENT_GENERIC_INSTANCE;
    note_site(mutation, is_instance);
    uint32_t variant = pick_variant(mutation, 3);
    const uint32_t counts[] = {node->child_count + 1, node->child_count - 1,
                               variant == 2 ? pick_number(mutation, node->child_count) : 0};
    const struct signature_node *first = is_instance ? node->child->sibling : node->child;
    if (first == NULL)
        return false;
    if (is_instance)
        buffer_compressed(&out, counts[variant] - 1);
    else
        signature_write_head(&out, node->convention, node->number, counts[variant]);
    buffer_append(&out, bytes_slice(spot.blob, first->start, (variant == 1 ? last->start : last->end) - first->start));
    if (variant == 0)
        write_random_type(mutation, &out, 0);
    return replace(mutation, &spot, is_instance ? node->child->end : node->start + is_type(node), node->end,
                   buffer_bytes(&out));
}

static bool change_array_shape(struct mutation *mutation)
{
    struct spot spot;
    struct buffer shape = {.arena = mutation->arena};
    if (!pick_spot(mutation, is_array, &spot))
        return false;
    buffer_compressed(&shape, pick_number(mutation, spot.node->number));
    for (int list = 0; list < 2; list++) {
        uint32_t count = rng_below(mutation->rng, 4);
        buffer_compressed(&shape, count);
        while (count-- != 0)
            buffer_compressed(&shape, (uint32_t)rng_next(mutation->rng) >> rng_below(mutation->rng, 32));
    }
    return replace(mutation, &spot, spot.node->child->end, spot.node->end, buffer_bytes(&shape));
}

/* Cuts the blob off at a type, or puts there an element that is internal to runtimes or unassigned. */
static bool break_signature(struct mutation *mutation)
{
    static const uint8_t elements[] = {0x00, 0x17, 0x21, 0x3E, 0x3F, 0x50, 0x55, 0xFF};
    struct spot spot;
    if (!pick_spot(mutation, is_type, &spot))
        return false;
    if (pick_variant(mutation, 2))
        return replace(mutation, &spot, spot.node->start + rng_below(mutation->rng, 2), spot.blob.size, BYTES(""));
    return replace(mutation, &spot, spot.node->start, spot.node->start + 1,
                   (struct bytes){&RNG_PICK(mutation->rng, elements), 1});
}

static bool nest_deeply(struct mutation *mutation)
{
    static const uint8_t wrappers[] = {ELEMENT_POINTER, ELEMENT_VECTOR};
    static const uint16_t depths[] = {20, 100, 2000, 30000};
    struct spot spot;
    struct buffer out = {.arena = mutation->arena};
    if (!pick_spot(mutation, is_type, &spot))
        return false;
    size_t depth = PICK_VARIANT(mutation, depths);
    memset(buffer_reserve(&out, depth), RNG_PICK(mutation->rng, wrappers), depth);
    buffer_integer(&out, ELEMENT_I4, 1);
    return replace(mutation, &spot, spot.node->start, spot.node->end, buffer_bytes(&out));
}

const struct operator_entry signature_operators[] = {
    OPERATOR(replace_type, 70),
    OPERATOR(wrap_type, 25),
    OPERATOR(unwrap_type, 12),
    OPERATOR(retarget_signature_token, 25),
    OPERATOR(change_variable, 10),
    OPERATOR(change_convention, 25),
    OPERATOR(change_arity, 25),
    OPERATOR(change_array_shape, 3),
    OPERATOR(break_signature, 6),
    OPERATOR(nest_deeply, 1),
    {0},
};
