/* Operators on method headers and exception clauses. */
#include "corpora/mutate/operator.h"

static bool has_clauses(const struct row *row)
{
    return row->body != NULL && row->body->clause_count != 0;
}

static bool lacks_body(const struct row *row)
{
    return row->body == NULL;
}

static bool change_header(struct mutation *mutation)
{
    struct row *method = pick_row(mutation, TABLE_METHOD_DEF, has_body);
    if (method == NULL)
        return false;
    struct body *body = own_body(mutation, method);
    const struct row *other;
    body->fat = true;
    switch (pick_variant(mutation, 5)) {
    case 0:
        body->max_stack = (uint16_t)pick_number(mutation, body->max_stack);
        break;
    case 1:
        body->init_locals = !body->init_locals;
        break;
    case 2:
        other = pick_row(mutation, TABLE_STAND_ALONE_SIG, NULL);
        body->locals = other == NULL ? token_make(TABLE_STAND_ALONE_SIG, 1) : other->id;
        break;
    case 3:
        other = pick_any_row(mutation);
        body->locals = other == NULL ? TOKEN_INVALID : other->id;
        break;
    default:
        body->code = BYTES("");
    }
    return true;
}

/* A header that no reader can finish: a bad format, a bad size, endless code, or a broken clause table. */
static bool break_header(struct mutation *mutation)
{
    const struct bytes headers[] = {
        BYTES("\x00\x2A"),
        BYTES("\x03\x00\x08\x00\x01\x00\x00\x00\x00\x00\x00\x00\x2A"),
        BYTES("\x03\x30\x08\x00\xFF\xFF\xFF\x7F\x00\x00\x00\x00\x2A"),
        BYTES("\x03\x30\x08\x00\xFF\xFF\xFF\xFF\x00\x00\x00\x00\x2A"),
        BYTES("\x0B\x30\x08\x00\x01\x00\x00\x00\x00\x00\x00\x00\x2A\0\0\0\x41\xFC\xFF\xFF"),
        BYTES("\x0B\x30\x08\x00\x01\x00\x00\x00\x00\x00\x00\x00\x2A\0\0\0\x80\x00\x00\x00"),
    };
    struct row *method = pick_row(mutation, TABLE_METHOD_DEF, has_body);
    if (method == NULL)
        return false;
    method->body = NULL;
    row_set_bytes(method, METHOD_DEF_RVA, PICK_VARIANT(mutation, headers));
    return true;
}

static bool give_or_take_body(struct mutation *mutation)
{
    bool gives = pick_variant(mutation, 2);
    struct row *method = pick_row(mutation, TABLE_METHOD_DEF, gives ? lacks_body : has_body);
    if (method == NULL)
        return false;
    row_set_value(method, METHOD_DEF_RVA, 0);
    method->body = gives ? body_throwing(mutation->arena) : NULL;
    return true;
}

/* The start of an instruction, or the end of the code. */
static uint32_t pick_offset(struct mutation *mutation, const struct body *body)
{
    struct instructions all = body_instructions(mutation->arena, body);
    size_t index = rng_below(mutation->rng, all.count + 1);
    return index == all.count ? (uint32_t)body->code.size : all.items[index].start;
}

/* With room for one more at the end. */
static struct clause *own_clauses(struct mutation *mutation, struct body *body)
{
    struct clause *clauses = ARENA_ARRAY(mutation->arena, struct clause, body->clause_count + 1);
    for (uint32_t index = 0; index < body->clause_count; index++)
        clauses[index] = body->clauses[index];
    body->clauses = clauses;
    return clauses;
}

static bool change_clause(struct mutation *mutation)
{
    struct row *method = pick_row(mutation, TABLE_METHOD_DEF, has_clauses);
    if (method == NULL)
        return false;
    struct body *body = own_body(mutation, method);
    struct clause *clauses = own_clauses(mutation, body);
    struct clause *clause = &clauses[rng_below(mutation->rng, body->clause_count)], old = *clause;
    uint32_t offset =
        pick_variant(mutation, 3) == 0 ? pick_number(mutation, old.try_offset) : pick_offset(mutation, body);
    switch (pick_variant(mutation, 9)) {
    case 0:
        clause->kind = pick_variant(mutation, 9);
        break;
    case 1:
        clause->try_offset = offset;
        break;
    case 2:
        clause->try_length = offset - old.try_offset;
        break;
    case 3:
        clause->handler_offset = offset;
        break;
    case 4:
        clause->handler_length = offset - old.handler_offset;
        break;
    case 5:
        clause->token_or_filter =
            old.kind == CLAUSE_CATCH && rng_one_in(mutation->rng, 2) ? pick_type(mutation).value : offset;
        break;
    case 6:
        clauses[body->clause_count++] = old;
        break;
    case 7:
        *clause = clauses[--body->clause_count];
        break;
    default:
        *clause = clauses[0];
        clauses[0] = old;
    }
    return true;
}

static bool add_clause(struct mutation *mutation)
{
    static const uint32_t kinds[] = {CLAUSE_CATCH, CLAUSE_FILTER, CLAUSE_FINALLY, CLAUSE_FAULT};
    struct row *method = pick_row(mutation, TABLE_METHOD_DEF, has_body);
    if (method == NULL)
        return false;
    struct body *body = own_body(mutation, method);
    uint32_t kind = PICK_VARIANT(mutation, kinds), middle = pick_offset(mutation, body);
    uint32_t extra = kind == CLAUSE_CATCH    ? pick_type(mutation).value
                     : kind == CLAUSE_FILTER ? pick_offset(mutation, body)
                                             : 0;
    struct clause *clauses = own_clauses(mutation, body);
    clauses[body->clause_count++] = (struct clause){kind, 0, middle, middle, (uint32_t)body->code.size - middle, extra};
    return true;
}

const struct operator_entry body_operators[] = {
    OPERATOR(change_header, 8),  OPERATOR(break_header, 2), OPERATOR(give_or_take_body, 6),
    OPERATOR(change_clause, 12), OPERATOR(add_clause, 4),   {0},
};
