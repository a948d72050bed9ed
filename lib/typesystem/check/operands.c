#include "lib/typesystem/check/operands.h"

enum { STACK_UNKNOWN_VALUE = STACK_INT32 | STACK_INT64 | STACK_NATIVE | STACK_STRUCT, STEPS_PER_BYTE = 2 };

static const struct type_facts no_facts;

/* What !n and !!n stand for. A variable without an argument stays as it is. */
struct substitution {
    struct values type, method;
};

static unsigned kinds_of_element(enum element element)
{
    switch (element) {
    case ELEMENT_VOID:
        return 0;
    case ELEMENT_BOOLEAN ... ELEMENT_U4:
        return STACK_INT32;
    case ELEMENT_I8 ... ELEMENT_U8:
        return STACK_INT64;
    case ELEMENT_R4 ... ELEMENT_R8:
        return STACK_FLOAT;
    case ELEMENT_NATIVE_INT ... ELEMENT_FUNCTION_POINTER:
    case ELEMENT_POINTER:
        return STACK_NATIVE;
    case ELEMENT_BYREF:
        return STACK_BYREF;
    case ELEMENT_TYPED_REFERENCE:
        return STACK_STRUCT;
    default:
        return STACK_OBJECT;
    }
}

struct value value_of_builtin(enum element element)
{
    return (struct value){kinds_of_element(element), 0x80000000 | element, element == ELEMENT_STRING ? STACK_ANY : 0};
}

struct value vector_of(struct value element)
{
    unsigned kinds = element.kinds == STACK_VARIABLE ? STACK_STRUCT | STACK_OBJECT : element.kinds;
    return (struct value){STACK_OBJECT, 0, STACK_ANY & ~kinds};
}

/* `element` is what a signature calls the type, or 0 for a bare token. */
static struct value value_of_named(const struct type_facts *facts, enum element element)
{
    if (facts->builtin != 0)
        return value_of_builtin(facts->builtin);
    unsigned kinds = STACK_OBJECT;
    if (facts->category == CATEGORY_ENUM)
        kinds = kinds_of_element(facts->underlying);
    else if (facts->category == CATEGORY_STRUCT)
        kinds = STACK_STRUCT;
    else if (facts->category == CATEGORY_UNKNOWN && element != ELEMENT_CLASS)
        kinds = STACK_UNKNOWN_VALUE | (element == 0 ? STACK_OBJECT : 0);
    bool no_vector = facts->category == CATEGORY_DELEGATE || (facts->category == CATEGORY_CLASS && !facts->is_array);
    return (struct value){kinds, facts->identity, no_vector ? STACK_ANY : 0};
}

static struct value value_of(const struct checker *checker, const struct signature_node *node,
                             const struct substitution *substitution)
{
    node = signature_unmodified(node);
    if (node->element == ELEMENT_CLASS || node->element == ELEMENT_VALUE_TYPE)
        return value_of_named(checker_facts(checker, node->token), node->element);
    if (node->element == ELEMENT_TYPE_VARIABLE || node->element == ELEMENT_METHOD_VARIABLE) {
        bool of_method = node->element == ELEMENT_METHOD_VARIABLE;
        struct values arguments = of_method ? substitution->method : substitution->type;
        return node->number < arguments.count ? arguments.items[node->number]
                                              : (struct value){STACK_VARIABLE, (node->number + 1) << 1 | of_method, 0};
    }
    struct value value = value_of_builtin(node->element);
    SIGNATURE_EACH_CHILD (child, node) {
        struct value part = value_of(checker, child, substitution);
        value.identity = (value.identity ^ value.identity >> 15) * 0x9E3779B1 + part.identity;
        if (node->element == ELEMENT_GENERIC_INSTANCE && child == node->child)
            value = (struct value){part.kinds, value.identity, part.unfit};
        else if (node->element == ELEMENT_VECTOR)
            value.unfit = vector_of(part).unfit;
    }
    if (node->element == ELEMENT_ARRAY && node->number > 1)
        value.unfit = STACK_ANY;
    return value;
}

/* The values of `first` and its siblings. There are none once the budget is spent. */
static struct values values_of(struct checker *checker, struct token token, const struct signature_node *parent,
                               const struct signature_node *first, const struct substitution *substitution)
{
    if (!checker_spend(checker, STEPS_PER_BYTE * (size_t)(parent->end - parent->start), token))
        return (struct values){0};
    struct values values = {ARENA_ARRAY(checker->scratch, struct value, parent->child_count), 0};
    for (const struct signature_node *node = first; node != NULL; node = node->sibling)
        values.items[values.count++] = value_of(checker, node, substitution);
    return values;
}

static void add_needs(struct operand_facts *operand, struct variables needs)
{
    operand->needs.type = (uint32_t)size_max(operand->needs.type, needs.type);
    operand->needs.method = (uint32_t)size_max(operand->needs.method, needs.method);
}

static void learn_named(struct checker *checker, struct operand_facts *operand, struct token token)
{
    operand->head = checker_facts(checker, token);
    operand->type = value_of_named(operand->head, 0);
    operand->element = operand->head->builtin;
    operand->open = operand->head->arity != 0;
}

static void learn_type_spec(struct checker *checker, struct operand_facts *operand, struct token token)
{
    const struct parsed_signature *parsed = checker_signature(checker, token);
    const struct signature_node *node = signature_unmodified(parsed->root);
    operand->needs = parsed->needs;
    operand->element = node->element;
    if (!checker_spend(checker, node->end - node->start, token))
        return;
    operand->type = value_of(checker, node, &(struct substitution){0});
    if (node->element == ELEMENT_GENERIC_INSTANCE) {
        operand->type_arguments = values_of(checker, token, node, node->child->sibling, &(struct substitution){0});
        node = node->child;
    }
    if (signature_has_token(node))
        operand->head = checker_facts(checker, node->token);
}

static void learn_signature(struct checker *checker, struct operand_facts *operand, struct token token,
                            struct values method_arguments)
{
    operand->values = values_of(checker, token, operand->signature, operand->signature->child,
                                &(struct substitution){operand->type_arguments, method_arguments});
}

static void learn_member(struct checker *checker, struct operand_facts *operand, struct token token)
{
    enum table table = token_table(token);
    struct token owner = lookup_owner(checker->lookup, token);
    struct definition definition = {checker->lookup, token};
    if (table == TABLE_MEMBER_REF) {
        owner = checker_ref(checker, token, MEMBER_REF_CLASS);
        definition = checker->definitions[table][token_row(token)];
        if (token_table(owner) == TABLE_METHOD_DEF)
            definition = (struct definition){checker->lookup, owner};
    }
    if (token_table(owner) != TABLE_MODULE_REF)
        *operand = *operand_of(checker, owner);
    const struct parsed_signature *parsed = checker_signature(checker, token);
    operand->signature = parsed->root;
    operand->open |= parsed->root->number != 0;
    operand->name = image_string(checker->image, token,
                                 table == TABLE_FIELD        ? FIELD_NAME
                                 : table == TABLE_METHOD_DEF ? METHOD_DEF_NAME
                                                             : MEMBER_REF_NAME);
    operand->resolved = definition.lookup != NULL;
    if (operand->resolved)
        operand->flags = image_cell(&definition.lookup->image, definition.token,
                                    token_table(definition.token) == TABLE_FIELD ? FIELD_FLAGS : METHOD_DEF_FLAGS);
    /* The signatures of an array's methods and of vararg calls are in the caller's terms. */
    if (table == TABLE_MEMBER_REF && (operand_is_array(operand) || convention_kind(parsed->root) == CONVENTION_VARARG))
        add_needs(operand, parsed->needs);
    else
        operand->open |= parsed->needs.type > operand->type_arguments.count;
    learn_signature(checker, operand, token, (struct values){0});
}

static void learn_method_spec(struct checker *checker, struct operand_facts *operand, struct token token)
{
    const struct parsed_signature *parsed = checker_signature(checker, token);
    struct token generic = checker_ref(checker, token, METHOD_SPEC_METHOD);
    *operand = *operand_of(checker, generic);
    operand->open = operand->type_arguments.count == 0 &&
                    (operand->head->arity != 0 || checker_signature(checker, generic)->needs.type != 0);
    add_needs(operand, parsed->needs);
    learn_signature(checker, operand, token,
                    values_of(checker, token, parsed->root, parsed->root->child, &(struct substitution){0}));
}

const struct operand_facts *operand_of(struct checker *checker, struct token token)
{
    enum table table = token_table(token);
    if (checker->operands[table] == NULL)
        checker->operands[table] =
            ARENA_ARRAY(checker->scratch, const struct operand_facts *, image_count(checker->image, table) + 1);
    if (checker->operands[table][token_row(token)] != NULL)
        return checker->operands[table][token_row(token)];
    struct operand_facts *operand = ARENA_NEW(checker->scratch, struct operand_facts);
    *operand = (struct operand_facts){.type.kinds = STACK_ANY, .head = &no_facts};
    if (table == TABLE_TYPE_DEF || table == TABLE_TYPE_REF) {
        learn_named(checker, operand, token);
    } else if (table == TABLE_TYPE_SPEC) {
        learn_type_spec(checker, operand, token);
    } else if (table == TABLE_METHOD_SPEC) {
        learn_method_spec(checker, operand, token);
    } else if (table == TABLE_STAND_ALONE_SIG) {
        operand->signature = checker_signature(checker, token)->root;
        operand->needs = checker_signature(checker, token)->needs;
        learn_signature(checker, operand, token, (struct values){0});
    } else {
        learn_member(checker, operand, token);
    }
    return checker->operands[table][token_row(token)] = operand;
}

bool require_closed(struct checker *checker, struct token user, int32_t offset, const struct operand_facts *operand,
                    struct variables available)
{
    if (!operand->open && variables_within(operand->needs, available))
        return true;
    checker_break(checker, operand->open ? RULE_OPEN_GENERIC : RULE_BAD_VARIABLE, user, offset, NULL);
    return false;
}

bool awaited_type(struct checker *checker, struct token method, struct value *result)
{
    const struct signature_node *node = signature_unmodified(checker_signature(checker, method)->root->child);
    bool yields = node->element == ELEMENT_GENERIC_INSTANCE;
    struct token type = yields ? node->child->token : node->token;
    bool is_task =
        lookup_type_is(checker->lookup, type, "System.Threading.Tasks", yields ? "Task`1" : "Task") ||
        lookup_type_is(checker->lookup, type, "System.Threading.Tasks", yields ? "ValueTask`1" : "ValueTask");
    if (is_task && checker_spend(checker, node->end - node->start, method))
        *result = yields ? value_of(checker, node->child->sibling, &(struct substitution){0})
                         : value_of_builtin(ELEMENT_VOID);
    return is_task;
}

bool is_base_of_values(struct value type)
{
    return type.identity == value_of_builtin(ELEMENT_OBJECT).identity ||
           type.identity == name_identity(BYTES("System"), BYTES("ValueType")) ||
           type.identity == name_identity(BYTES("System"), BYTES("Enum"));
}

bool variable_can_be_object(struct checker *checker, struct token method, struct value variable)
{
    const struct lookup *lookup = checker->lookup;
    struct token owner = variable.identity & 1 ? method : lookup_owner(lookup, method);
    struct token parameter = span_at(lookup_children(lookup, TABLE_GENERIC_PARAM, owner), (variable.identity >> 1) - 1);
    uint32_t flags = checker_cell(checker, parameter, GENERIC_PARAM_FLAGS);
    if (flags & (GENERIC_REFERENCE_TYPE | GENERIC_VALUE_TYPE))
        return flags & GENERIC_REFERENCE_TYPE;
    struct span rows = lookup_children(lookup, TABLE_GENERIC_PARAM_CONSTRAINT, parameter);
    for (uint32_t index = 0; index < rows.count && checker_spend(checker, 1, method); index++) {
        const struct operand_facts *bound =
            operand_of(checker, checker_ref(checker, span_at(rows, index), GENERIC_PARAM_CONSTRAINT_TYPE));
        if ((bound->type.kinds & (STACK_OBJECT | STACK_VARIABLE)) && bound->head->category != CATEGORY_INTERFACE &&
            !is_base_of_values(bound->type))
            return true;
    }
    return false;
}
