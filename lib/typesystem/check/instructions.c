/* The rules for single instructions (III.2 to III.4): operands, branch targets and prefixes. */
#include "lib/typesystem/check/code.h"

static bool is_user_string(const struct image *image, struct token token)
{
    /* UTF-16, then a byte that is 0 or 1 (II.24.2.4). */
    struct bytes entry = image_user_string(image, token);
    return entry.size % 2 == 1 && entry.data[entry.size - 1] <= 1;
}

/* Whether the token names a row of the kind that the instruction takes. */
static bool token_fits(const struct checker *checker, enum operand wanted, struct token token)
{
    enum operand kind;
    if (!image_has(checker->image, token))
        return false;
    switch (token_table(token)) {
    case TABLE_TYPE_DEF:
    case TABLE_TYPE_REF:
    case TABLE_TYPE_SPEC:
        kind = OPERAND_TYPE;
        break;
    case TABLE_FIELD:
    case TABLE_METHOD_DEF:
    case TABLE_MEMBER_REF:
    case TABLE_METHOD_SPEC:
        kind = checker_signature(checker, token)->root->convention == CONVENTION_FIELD ? OPERAND_FIELD : OPERAND_METHOD;
        break;
    case TABLE_STAND_ALONE_SIG: {
        unsigned convention = checker_signature(checker, token)->root->convention;
        return wanted == OPERAND_SIGNATURE && convention != CONVENTION_FIELD && convention != CONVENTION_LOCALS;
    }
    default:
        return false;
    }
    return wanted == kind || wanted == OPERAND_TOKEN;
}

static bool type_suits(enum opcode opcode, const struct operand_facts *type)
{
    bool stack_only = type->element == ELEMENT_TYPED_REFERENCE || type->head->byref_like;
    bool is_pointer = type->element == ELEMENT_POINTER || type->element == ELEMENT_FUNCTION_POINTER;
    if (type->element == ELEMENT_VOID || type->element == ELEMENT_BYREF)
        return false;
    switch (opcode) {
    case OP_UNBOX:
        return !stack_only && !is_pointer && type->type.kinds != STACK_OBJECT;
    case OP_BOX:
    case OP_UNBOX_ANY:
    case OP_CASTCLASS:
    case OP_ISINST:
        return !stack_only && !is_pointer;
    case OP_CONSTRAINED:
        return !is_pointer && type->element != ELEMENT_TYPED_REFERENCE;
    case OP_NEWARR:
    case OP_LDELEM:
    case OP_LDELEMA:
    case OP_STELEM:
        return !stack_only;
    default:
        return true;
    }
}

static bool field_suits(enum opcode opcode, const struct operand_facts *field)
{
    bool wants_static = opcode >= OP_LDSFLD && opcode <= OP_STSFLD;
    return !field->resolved || (!(field->flags & FIELD_LITERAL) && implies(wants_static, field->flags & FIELD_STATIC));
}

static bool same_signature(const struct operand_facts *left, const struct operand_facts *right)
{
    unsigned ignored = CONVENTION_GENERIC;
    bool same = (left->signature->convention | ignored) == (right->signature->convention | ignored) &&
                left->values.count == right->values.count;
    for (uint32_t index = 0; same && index < left->values.count; index++)
        same = left->values.items[index].identity == right->values.items[index].identity;
    return same;
}

static bool method_suits(const struct code *code, const struct instruction *instruction,
                         const struct operand_facts *method)
{
    bool is_abstract = method->flags & METHOD_ABSTRACT;
    bool constrained = code_prefix(code, instruction, OP_CONSTRAINED) != NULL;
    switch (instruction->opcode) {
    case OP_NEWOBJ:
        return bytes_are(method->name, ".ctor") && operand_has_this(method) &&
               method->signature->child->element == ELEMENT_VOID && !(method->head->flags & TYPE_ABSTRACT);
    case OP_CALLVIRT:
    case OP_LDVIRTFTN:
        /* The F# compiler calls base constructors with callvirt. */
        return operand_has_this(method) &&
               (constrained || instruction->opcode == OP_LDVIRTFTN || (method->type.kinds & STACK_OBJECT));
    case OP_JMP:
        return !is_abstract && checker_spend(code->checker, method->values.count, code->method) &&
               same_signature(method, code->self);
    default:
        /* The addenda let `constrained.` pick the body of a static virtual method. */
        if (constrained)
            return !operand_has_this(method) && implies(method->resolved, method->flags & METHOD_VIRTUAL);
        return !is_abstract;
    }
}

static bool check_token(const struct code *code, const struct instruction *instruction)
{
    struct checker *checker = code->checker;
    enum operand kind = instruction->info->operand;
    if (kind == OPERAND_STRING)
        return require_at(code, is_user_string(checker->image, instruction->token), RULE_OPERAND_TOKEN, instruction);
    if (!require_at(code, token_fits(checker, kind, instruction->token), RULE_OPERAND_TOKEN, instruction))
        return false;
    const struct operand_facts *operand = operand_of(checker, instruction->token);
    if (kind == OPERAND_TOKEN)
        return require_at(code, !operand_is_field(operand) || field_suits(OP_LDTOKEN, operand), RULE_OPERAND_FIELD,
                          instruction) &&
               (operand->open ? require_at(code, variables_within(operand->needs, code->variables), RULE_BAD_VARIABLE,
                                           instruction)
                              : code_can_use(code, instruction->token, (int32_t)instruction->start));
    if (!code_can_use(code, instruction->token, (int32_t)instruction->start))
        return false;
    switch (kind) {
    case OPERAND_TYPE:
        return require_at(code, type_suits(instruction->opcode, operand), RULE_OPERAND_TYPE, instruction);
    case OPERAND_FIELD:
        return require_at(code, field_suits(instruction->opcode, operand), RULE_OPERAND_FIELD, instruction);
    case OPERAND_METHOD:
        return require_at(code, method_suits(code, instruction, operand), RULE_OPERAND_METHOD, instruction);
    default:
        return true;
    }
}

static bool reaches_memory(enum opcode opcode)
{
    return (opcode >= OP_LDIND_I1 && opcode <= OP_STIND_R8) || opcode == OP_STIND_I || opcode == OP_LDFLD ||
           opcode == OP_STFLD || opcode == OP_LDOBJ || opcode == OP_STOBJ || opcode == OP_INITBLK || opcode == OP_CPBLK;
}

/* A value type inherits methods from three classes only. */
static bool can_constrain(const struct code *code, struct token type, struct token method)
{
    struct checker *checker = code->checker;
    const struct operand_facts *receiver = operand_of(checker, type), *callee = operand_of(checker, method);
    enum category owner = callee->head->category;
    if (checker->thread != NULL && !operand_has_this(callee))
        VECTOR_PUSH(checker->scratch, checker->static_calls, (struct static_call){code->method, type, method});
    if (receiver->type.kinds & (STACK_OBJECT | STACK_VARIABLE) || owner == CATEGORY_UNKNOWN ||
        owner == CATEGORY_INTERFACE)
        return true;
    return callee->type.identity == receiver->type.identity || is_base_of_values(callee->type);
}

/* `modified` has had its own operand checked, and is not the last instruction unless it ends the flow. */
static bool prefix_suits(const struct code *code, const struct instruction *prefix, const struct instruction *modified)
{
    enum opcode opcode = modified->opcode;
    switch (prefix->opcode) {
    case OP_CONSTRAINED:
        return (opcode == OP_CALLVIRT || opcode == OP_CALL || opcode == OP_LDFTN) &&
               can_constrain(code, prefix->token, modified->token);
    case OP_READONLY:
        if (opcode != OP_CALL && opcode != OP_CALLVIRT)
            return opcode == OP_LDELEMA;
        const struct operand_facts *method = operand_of(code->checker, modified->token);
        return operand_is_array(method) && bytes_are(method->name, "Address");
    case OP_TAIL:
        return modified->info->flow == FLOW_CALL && opcode != OP_NEWOBJ && modified == prefix + 1 &&
               modified[1].opcode == OP_RET;
    case OP_UNALIGNED:
        return reaches_memory(opcode) && (prefix->operand == 1 || prefix->operand == 2 || prefix->operand == 4);
    case OP_VOLATILE:
        return reaches_memory(opcode) || opcode == OP_LDSFLD || opcode == OP_STSFLD;
    default:
        /* No compiler emits `no.`, and CoreCLR refuses it. */
        return false;
    }
}

static bool check_prefixes(const struct code *code, const struct instruction *modified)
{
    for (const struct instruction *prefix = modified;
         prefix > code->instructions.items && (--prefix)->info->flow == FLOW_PREFIX;)
        if (!require_at(code, prefix_suits(code, prefix, modified), RULE_PREFIX, prefix))
            return false;
    return true;
}

static bool check_instruction(const struct code *code, const struct instruction *instruction)
{
    struct variable_access access = variable_access(instruction);
    uint32_t argument_count = code->self->signature->child_count - 1 + operand_has_this(code->self);
    if (access.action != VARIABLE_NONE &&
        !require_at(code, access.index < (access.is_local ? code->locals.count : argument_count), RULE_VARIABLE_INDEX,
                    instruction))
        return false;
    if (instruction->opcode == OP_ARGLIST &&
        !require_at(code, convention_kind(code->self->signature) == CONVENTION_VARARG, RULE_VARIABLE_INDEX,
                    instruction))
        return false;
    for (uint32_t index = 0; index < instruction->target_count; index++)
        if (!require_at(code, code_target(code, instruction, index) != NULL, RULE_BRANCH_TARGET, instruction))
            return false;
    if (instruction->info->operand >= OPERAND_METHOD && !check_token(code, instruction))
        return false;
    if (instruction->info->flow == FLOW_PREFIX)
        return require_at(code, code_prefix(code, instruction, instruction->opcode) == NULL, RULE_PREFIX, instruction);
    return check_prefixes(code, instruction);
}

bool check_operands(struct code *code)
{
    VECTOR_EACH (instruction, code->instructions)
        if (!check_instruction(code, instruction))
            return false;
    return true;
}
