#include "corpora/generate/code.h"

#include "corpora/generate/define.h"

struct code *code_begin(struct module *module, struct row *method)
{
    struct code code = {.module = module, .method = method, .max_stack = 8, .out = {.arena = module->arena}};
    return arena_copy(module->arena, &code, sizeof code);
}

static uint32_t here(const struct code *code)
{
    return (uint32_t)code->out.size;
}

struct row *code_end(struct code *code)
{
    VECTOR_EACH (branch, code->branches)
        store_integer(code->out.data + branch->end - 4, code->labels.items[branch->target.index] - branch->next, 4);
    struct body body = {.code = buffer_bytes(&code->out),
                        .max_stack = code->max_stack,
                        .init_locals = code->locals.count != 0,
                        .clause_count = (uint32_t)code->clauses.count,
                        .clauses = code->clauses.items};
    struct form_list locals = {code->locals.items, (uint32_t)code->locals.count};
    if (locals.count != 0)
        body.locals = module_signature(code->module, TABLE_STAND_ALONE_SIG,
                                       form_list_blob(code->module, CONVENTION_LOCALS, locals));
    code->method->body = arena_copy(code->module->arena, &body, sizeof body);
    return code->method;
}

struct row *code_return(struct code *code)
{
    emit(code, OP_RET);
    return code_end(code);
}

uint32_t code_local(struct code *code, const struct form *type)
{
    VECTOR_PUSH(code->module->arena, code->locals, type);
    return (uint32_t)code->locals.count - 1;
}

void emit(struct code *code, enum opcode opcode)
{
    il_encode(&code->out, opcode, 0);
}

void emit_operand(struct code *code, enum opcode opcode, uint64_t operand)
{
    il_encode(&code->out, opcode, operand);
}

void emit_token(struct code *code, enum opcode opcode, struct token token)
{
    il_encode(&code->out, opcode, token.value);
}

void emit_type(struct code *code, enum opcode opcode, const struct form *type)
{
    emit_token(code, opcode, form_token(code->module, type));
}

void emit_member(struct code *code, enum opcode opcode, const struct row *member, const struct form *owner)
{
    emit_token(code, opcode, member_on(code->module, member, owner));
}

void emit_int(struct code *code, int32_t value)
{
    if (value >= -1 && value <= 8)
        emit(code, (enum opcode)(OP_LDC_I4_0 + value));
    else
        emit_operand(code, value >= INT8_MIN && value <= INT8_MAX ? OP_LDC_I4_S : OP_LDC_I4, (uint32_t)value);
}

static void emit_indexed(struct code *code, enum opcode first, enum opcode general, uint32_t index)
{
    assert(index <= UINT8_MAX);
    emit_operand(code, index < 4 ? first + index : general, index);
}

void emit_argument(struct code *code, uint32_t index)
{
    emit_indexed(code, OP_LDARG_0, OP_LDARG_S, index);
}

void emit_load(struct code *code, uint32_t local)
{
    emit_indexed(code, OP_LDLOC_0, OP_LDLOC_S, local);
}

void emit_store(struct code *code, uint32_t local)
{
    emit_indexed(code, OP_STLOC_0, OP_STLOC_S, local);
}

void emit_address(struct code *code, uint32_t local)
{
    emit_operand(code, OP_LDLOCA_S, local);
}

void emit_string(struct code *code, const char *text)
{
    struct buffer entry = {.arena = code->module->arena};
    for (; *text != '\0'; text++)
        buffer_integer(&entry, (uint8_t)*text, 2);
    buffer_integer(&entry, 0, 1);
    emit_token(code, OP_LDSTR, module_add_user_string(code->module, buffer_bytes(&entry)));
}

void emit_calli(struct code *code, const struct form *signature)
{
    emit_token(code, OP_CALLI, module_signature(code->module, TABLE_STAND_ALONE_SIG, form_method_blob(signature)));
}

void emit_real(struct code *code, const struct form *type, double value)
{
    float narrow = (float)value;
    uint64_t bits = 0;
    memcpy(&bits, type->element == ELEMENT_R4 ? (const void *)&narrow : &value, element_size(type->element));
    emit_operand(code, type->element == ELEMENT_R4 ? OP_LDC_R4 : OP_LDC_R8, bits);
}

void emit_number(struct code *code, const struct form *type, int64_t value)
{
    enum element element = type->element;
    uint32_t size = element_size(element);
    if (element == ELEMENT_R4 || element == ELEMENT_R8) {
        emit_real(code, type, (double)value);
    } else if (element == ELEMENT_I8 || element == ELEMENT_U8) {
        emit_operand(code, OP_LDC_I8, (uint64_t)value);
    } else if (size == 1 || size == 2) {
        int32_t range = 1 << 8 * size, low = (int32_t)(value & (range - 1));
        bool is_signed = element == ELEMENT_I1 || element == ELEMENT_I2;
        emit_int(code, is_signed && low >= range / 2 ? low - range : low);
    } else {
        emit_int(code, (int32_t)value);
        if (size != 4)
            emit(code, OP_CONV_I);
    }
}

void emit_type_of(struct code *code, const struct form *type)
{
    struct module *module = code->module;
    const struct form *class = form_core_class(module, "System", "Type");
    emit_type(code, OP_LDTOKEN, type);
    emit_token(
        code, OP_CALL,
        method_named(module, class, "GetTypeFromHandle",
                     form_static(module, class, FORMS(form_core_struct(module, "System", "RuntimeTypeHandle")))));
}

void emit_new_delegate(struct code *code, const struct form *type)
{
    const struct form *signature = form_method(code->module, FORM_VOID, FORMS(FORM_OBJECT, FORM_NATIVE_INT));
    emit_token(code, OP_NEWOBJ, method_named(code->module, type, ".ctor", signature));
}

void emit_default(struct code *code, const struct form *type)
{
    if (type->element >= ELEMENT_BOOLEAN && type->element <= ELEMENT_U4)
        emit_int(code, 0);
    else if (form_is_reference(type))
        emit(code, OP_LDNULL);
    else
        emit_load(code, code_local(code, type));
}

struct label code_label(struct code *code)
{
    VECTOR_PUSH(code->module->arena, code->labels, 0);
    return (struct label){(uint32_t)code->labels.count - 1};
}

void code_place(struct code *code, struct label label)
{
    code->labels.items[label.index] = here(code);
}

void emit_branch(struct code *code, enum opcode opcode, struct label target)
{
    assert(il_opcodes[opcode].operand == OPERAND_BRANCH32);
    emit(code, opcode);
    VECTOR_PUSH(code->module->arena, code->branches, (struct branch){here(code), here(code), target});
}

void emit_switch(struct code *code, const struct label *targets, uint32_t count)
{
    emit_operand(code, OP_SWITCH, count);
    uint32_t next = here(code) + 4 * count;
    for (uint32_t index = 0; index < count; index++) {
        buffer_reserve(&code->out, 4);
        VECTOR_PUSH(code->module->arena, code->branches, (struct branch){here(code), next, targets[index]});
    }
}

struct guarded code_try(struct code *code)
{
    return (struct guarded){{.try_offset = here(code)}, code_label(code)};
}

static void begin_handler(struct code *code, struct guarded *guarded, enum clause_kind kind)
{
    emit_branch(code, OP_LEAVE, guarded->after);
    guarded->clause.kind = kind;
    guarded->clause.try_length = here(code) - guarded->clause.try_offset;
    guarded->clause.handler_offset = here(code);
}

void code_catch(struct code *code, struct guarded *guarded, const struct form *exception)
{
    begin_handler(code, guarded, CLAUSE_CATCH);
    guarded->clause.token_or_filter = form_token(code->module, exception).value;
}

void code_finally(struct code *code, struct guarded *guarded)
{
    begin_handler(code, guarded, CLAUSE_FINALLY);
}

void code_fault(struct code *code, struct guarded *guarded)
{
    begin_handler(code, guarded, CLAUSE_FAULT);
}

void code_filter(struct code *code, struct guarded *guarded)
{
    begin_handler(code, guarded, CLAUSE_FILTER);
    guarded->clause.token_or_filter = here(code);
}

void code_end_filter(struct code *code, struct guarded *guarded)
{
    emit(code, OP_ENDFILTER);
    guarded->clause.handler_offset = here(code);
}

void code_end_try(struct code *code, struct guarded *guarded)
{
    if (guarded->clause.kind == CLAUSE_CATCH || guarded->clause.kind == CLAUSE_FILTER)
        emit_branch(code, OP_LEAVE, guarded->after);
    else
        emit(code, OP_ENDFINALLY);
    guarded->clause.handler_length = here(code) - guarded->clause.handler_offset;
    VECTOR_PUSH(code->module->arena, code->clauses, guarded->clause);
    code_place(code, guarded->after);
}
