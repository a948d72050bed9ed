/* Operators that make a method use a type, field or method. A compiler looks only at what code uses. Each snippet
 * leaves the stack as it found it, and the result is valid wherever the operands suit the instruction. */
#include "corpora/mutate/operator.h"

#include "lib/metadata/stack_effect.h"

enum { ARGUMENT_LIMIT = 16 };

static bool prepend(struct mutation *mutation, const struct buffer *code)
{
    struct row *method = pick_row(mutation, TABLE_METHOD_DEF, has_body);
    if (method == NULL)
        return false;
    /* Branches and clauses that start at 0 must keep meaning the old code. */
    struct body *body = own_body(mutation, method);
    struct clause *clauses = arena_copy(mutation->arena, body->clauses, body->clause_count * sizeof *clauses);
    for (struct clause *clause = clauses; clause < clauses + body->clause_count; clause++) {
        clause->try_offset += (uint32_t)code->size;
        clause->handler_offset += (uint32_t)code->size;
        clause->token_or_filter += clause->kind == CLAUSE_FILTER ? (uint32_t)code->size : 0;
    }
    body->clauses = clauses;
    body->code = bytes_splice(mutation->arena, body->code, 0, 0, buffer_bytes(code));
    body->max_stack = (uint16_t)size_max(body->max_stack, ARGUMENT_LIMIT + 2);
    return true;
}

static void push_address(struct buffer *code)
{
    il_encode(code, OP_LDC_I4_S, 64);
    il_encode(code, OP_CONV_U, 0);
}

/* A value of a type, as far as that can be made without a local. */
static void push_value(struct mutation *mutation, struct buffer *code, struct bytes blob,
                       const struct signature_node *type)
{
    type = signature_unmodified(type);
    const struct signature_node *head = type->element == ELEMENT_GENERIC_INSTANCE ? type->child : type;
    enum element element = head->element;
    if (element == ELEMENT_VALUE_TYPE) {
        struct bytes own = bytes_slice(blob, type->start, type->end - type->start);
        push_address(code);
        il_encode(code, OP_LDOBJ,
                  (head == type ? type->token : module_signature(mutation->module, TABLE_TYPE_SPEC, own)).value);
    } else if (element == ELEMENT_R4 || element == ELEMENT_R8) {
        il_encode(code, OP_LDC_R8, 0);
    } else if (element == ELEMENT_I8 || element == ELEMENT_U8) {
        il_encode(code, OP_LDC_I8, 1);
    } else if (element_size(element) == 8 || element == ELEMENT_POINTER || element == ELEMENT_BYREF ||
               element == ELEMENT_FUNCTION_POINTER) {
        push_address(code);
    } else {
        il_encode(code, element_size(element) != 0 ? OP_LDC_I4_1 : OP_LDNULL, 0);
    }
}

static bool use_type(struct mutation *mutation)
{
    /* Before the instruction: a for an address, n for null, 1 for an integer, v for a value of the type. */
    static const struct use {
        const char *operands;
        enum opcode opcode;
    } uses[] = {
        {"", OP_LDTOKEN},   {"", OP_SIZEOF},   {"1", OP_NEWARR},    {"n", OP_CASTCLASS},
        {"n", OP_ISINST},   {"n", OP_UNBOX},   {"n", OP_UNBOX_ANY}, {"a", OP_INITOBJ},
        {"a", OP_MKREFANY}, {"aa", OP_CPOBJ},  {"av", OP_STOBJ},    {"v", OP_BOX},
        {"n1", OP_LDELEMA}, {"n1", OP_LDELEM}, {"n1v", OP_STELEM},  {"a", OP_CONSTRAINED},
    };
    const struct use *use = &PICK_VARIANT(mutation, uses);
    struct token type = pick_type(mutation);
    struct buffer code = {.arena = mutation->arena};
    for (const char *operand = use->operands; *operand != '\0'; operand++) {
        if (*operand == 'a' || *operand == 'v')
            push_address(&code);
        if (*operand != 'a')
            il_encode(&code, *operand == 'v' ? OP_LDOBJ : *operand == 'n' ? OP_LDNULL : OP_LDC_I4_1, type.value);
    }
    il_encode(&code, use->opcode, type.value);
    if (use->opcode == OP_CONSTRAINED) {
        struct token object = module_core_type(mutation->module, "System", "Object");
        il_encode(&code, OP_CALLVIRT,
                  module_member_ref(mutation->module, object, BYTES("GetHashCode"), BYTES("\x20\x00\x08")).value);
    }
    if (il_opcodes[use->opcode].pushes != 0 || use->opcode == OP_CONSTRAINED)
        il_encode(&code, OP_POP, 0);
    return prepend(mutation, &code);
}

/* A member as code must name it: through an instance of its type where that is generic. */
static struct token refer_to(struct mutation *mutation, const struct row *member, enum column name,
                             enum column signature)
{
    if (generic_arity(mutation->module, member->owner) == 0)
        return member->id;
    struct buffer instance = {.arena = mutation->arena};
    write_named_type(mutation, &instance, member->owner, 0);
    struct token parent = module_signature(mutation->module, TABLE_TYPE_SPEC, buffer_bytes(&instance));
    return module_member_ref(mutation->module, parent, row_bytes(member, name), row_bytes(member, signature));
}

static bool use_field(struct mutation *mutation)
{
    static const enum opcode uses[][2] = {
        {OP_LDFLD, OP_LDSFLD}, {OP_LDFLDA, OP_LDSFLDA}, {OP_STFLD, OP_STSFLD}, {OP_LDTOKEN, OP_LDTOKEN}};
    const struct row *field = pick_row(mutation, TABLE_FIELD, NULL);
    const struct signature_node *root =
        field == NULL ? NULL : module_signature_of(mutation->arena, mutation->module, field->id);
    if (root == NULL || root->child == NULL)
        return false;
    bool is_static = row_value(field, FIELD_FLAGS) & FIELD_STATIC;
    enum opcode opcode = RNG_PICK(mutation->rng, uses)[is_static != rng_one_in(mutation->rng, 6)];
    note_site(mutation, opcode * 2 + is_static);
    struct buffer code = {.arena = mutation->arena};
    if (opcode == OP_LDFLD || opcode == OP_LDFLDA || opcode == OP_STFLD)
        push_address(&code);
    if (il_opcodes[opcode].pushes == 0)
        push_value(mutation, &code, row_bytes(field, FIELD_SIGNATURE), root->child);
    il_encode(&code, opcode, refer_to(mutation, field, FIELD_NAME, FIELD_SIGNATURE).value);
    if (il_opcodes[opcode].pushes != 0)
        il_encode(&code, OP_POP, 0);
    return prepend(mutation, &code);
}

static struct token instantiate(struct mutation *mutation, struct token method, uint32_t arity)
{
    struct buffer arguments = {.arena = mutation->arena};
    buffer_integer(&arguments, CONVENTION_INSTANTIATION, 1);
    buffer_compressed(&arguments, arity);
    while (arity-- != 0)
        write_random_type(mutation, &arguments, 0);
    struct row *instance = module_add(mutation->module, TABLE_METHOD_SPEC, TOKEN_NIL);
    row_set_ref(instance, METHOD_SPEC_METHOD, method);
    row_set_bytes(instance, METHOD_SPEC_INSTANTIATION, buffer_bytes(&arguments));
    return instance->id;
}

static bool use_method(struct mutation *mutation)
{
    static const enum opcode uses[] = {OP_CALL,  OP_CALLVIRT,  OP_CONSTRAINED, OP_NEWOBJ,
                                       OP_LDFTN, OP_LDVIRTFTN, OP_LDTOKEN};
    const struct row *method = pick_row(mutation, TABLE_METHOD_DEF, NULL);
    const struct signature_node *root =
        method == NULL ? NULL : module_signature_of(mutation->arena, mutation->module, method->id);
    if (root == NULL || root->child == NULL || root->child_count > ARGUMENT_LIMIT || root->number > ARGUMENT_LIMIT)
        return false;
    enum opcode use = PICK_VARIANT(mutation, uses), opcode = use;
    note_site(mutation, row_value(method, METHOD_DEF_FLAGS) &
                            (METHOD_STATIC | METHOD_VIRTUAL | METHOD_ABSTRACT | METHOD_PINVOKE));
    bool has_this = root->convention & CONVENTION_HAS_THIS;
    if (use == OP_CONSTRAINED)
        opcode = has_this ? OP_CALLVIRT : OP_CALL;
    struct token callee = refer_to(mutation, method, METHOD_DEF_NAME, METHOD_DEF_SIGNATURE);
    if (root->number != 0)
        callee = instantiate(mutation, callee, root->number);

    struct buffer code = {.arena = mutation->arena};
    bool calls = il_opcodes[opcode].flow == FLOW_CALL;
    const struct row *owner = module_row(mutation->module, method->owner);
    if (has_this && calls && use != OP_NEWOBJ &&
        (use == OP_CONSTRAINED || (owner != NULL && module_is_value_type(mutation->module, owner))))
        push_address(&code);
    else if (use == OP_LDVIRTFTN || (has_this && calls && use != OP_NEWOBJ))
        il_encode(&code, OP_LDNULL, 0);
    for (const struct signature_node *parameter = root->child->sibling; calls && parameter != NULL;
         parameter = parameter->sibling)
        push_value(mutation, &code, row_bytes(method, METHOD_DEF_SIGNATURE), parameter);
    if (use == OP_CONSTRAINED)
        il_encode(&code, use, pick_type(mutation).value);
    il_encode(&code, opcode, callee.value);
    if (!calls || use == OP_NEWOBJ || signature_unmodified(root->child)->element != ELEMENT_VOID)
        il_encode(&code, OP_POP, 0);
    return prepend(mutation, &code);
}

const struct operator_entry snippet_operators[] = {
    OPERATOR(use_type, 30), OPERATOR(use_field, 12), OPERATOR(use_method, 35), {0}};
