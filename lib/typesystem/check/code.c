/* Method bodies (II.25.4): their headers, and decoding them for the rules that follow. */
#include "lib/typesystem/check/code.h"

enum { FAT_FLAGS_DEFINED = 0x1B, FAT_FLAGS_MASK = 0xFFF, FAT_HEADER_SIZE = 12, HAS_SECTIONS = 0x8 };
enum { SECTION_CLAUSES = 0x1, SECTION_FAT = 0x40, SECTION_HEADER_SIZE = 4 };

const struct instruction *code_at(const struct code *code, int64_t offset)
{
    if (offset < 0 || (uint64_t)offset >= code->body->code.size || code->positions[offset] == 0)
        return NULL;
    const struct instruction *instruction = &code->instructions.items[code->positions[offset] - 1];
    return offset != 0 && instruction[-1].info->flow == FLOW_PREFIX ? NULL : instruction;
}

const struct instruction *code_prefix(const struct code *code, const struct instruction *instruction,
                                      enum opcode prefix)
{
    while (instruction > code->instructions.items && (--instruction)->info->flow == FLOW_PREFIX)
        if (instruction->opcode == prefix)
            return instruction;
    return NULL;
}

bool code_can_use(const struct code *code, struct token token, int32_t offset)
{
    struct checker *checker = code->checker;
    const struct operand_facts *operand = operand_of(checker, token);
    if (!require_closed(checker, code->method, offset, operand, code->variables))
        return false;
    if (checker->thread != NULL && !variables_within(operand->needs, (struct variables){0}))
        VECTOR_PUSH(checker->scratch, checker->uses, (struct use){code->method, token});
    return true;
}

struct variable_access variable_access(const struct instruction *instruction)
{
    enum opcode opcode = instruction->opcode;
    if (opcode >= OP_LDARG_0 && opcode <= OP_STLOC_3)
        return (struct variable_access){opcode >= OP_STLOC_0 ? VARIABLE_STORE : VARIABLE_LOAD, opcode >= OP_LDLOC_0,
                                        (opcode - OP_LDARG_0) % 4};
    if (instruction->info->operand != OPERAND_VARIABLE8 && instruction->info->operand != OPERAND_VARIABLE16)
        return (struct variable_access){VARIABLE_NONE, false, 0};
    /* Both the short and the long forms run: load, address and store of an argument, then of a local. */
    unsigned form = opcode - (opcode >= OP_LDARG ? OP_LDARG : OP_LDARG_S);
    return (struct variable_access){VARIABLE_LOAD + form % 3, form >= 3, (uint32_t)instruction->operand};
}

/* What the reader lets pass in a fat header and its section, or NULL. */
static const char *fat_header_fault(const struct body *body, struct bytes stored, uint32_t rva)
{
    uint32_t flags = load_u16(stored.data) & FAT_FLAGS_MASK;
    if (rva % 4 != 0)
        return "a fat header is not aligned";
    if (flags & ~(uint32_t)FAT_FLAGS_DEFINED)
        return "the header has unknown flags";
    if (!(flags & HAS_SECTIONS))
        return NULL;
    size_t start = align_up(FAT_HEADER_SIZE + body->code.size, 4);
    uint32_t header = load_u32(stored.data + start);
    size_t size = header & SECTION_FAT ? header >> 8 : header >> 8 & 0xFF, clauses = body->stored_size - start;
    if ((header & 0xFF & ~(uint32_t)SECTION_FAT) != SECTION_CLAUSES)
        return "the exception table has unknown flags";
    /* Some compilers leave the section's own header out of its size. */
    return size == clauses || size == clauses - SECTION_HEADER_SIZE ? NULL : "the exception table ends inside a clause";
}

static bool read_header(struct code *code, uint32_t rva)
{
    struct checker *checker = code->checker;
    struct bytes stored = pe_at(&checker->image->pe, rva);
    struct error error = {0};
    code->body = body_read(code->arena, stored, &error);
    if (!require(checker, code->body != NULL, RULE_BODY_HEADER, code->method, error.reason) ||
        !checker_spend(checker, code->body->stored_size, code->method))
        return false;
    const char *fault = code->body->fat ? fat_header_fault(code->body, stored, rva) : NULL;
    return require(checker, fault == NULL, RULE_BODY_HEADER, code->method, fault);
}

static bool read_locals(struct code *code)
{
    struct checker *checker = code->checker;
    struct token token = code->body->locals;
    if (token.value == 0)
        return true;
    if (!require(checker,
                 token_table(token) == TABLE_STAND_ALONE_SIG && image_has(checker->image, token) &&
                     checker_signature(checker, token)->root->convention == CONVENTION_LOCALS,
                 RULE_LOCALS, code->method, NULL))
        return false;
    code->locals = operand_of(checker, token)->values;
    return code_can_use(code, token, -1);
}

static bool decode(struct code *code)
{
    struct bytes bytes = code->body->code;
    struct instructions *all = &code->instructions;
    code->positions = ARENA_ARRAY(code->arena, uint32_t, bytes.size);
    for (struct instruction next = {0}; next.end < bytes.size;) {
        struct error error;
        if (!il_decode(bytes, next.end, &next, &error)) {
            checker_break(code->checker, RULE_OPCODE, code->method, (int32_t)error.offset, error.reason);
            return false;
        }
        VECTOR_PUSH(code->arena, *all, next);
        code->positions[next.start] = (uint32_t)all->count;
    }
    if (all->count == 0)
        return require(code->checker, false, RULE_FALLS_OFF, code->method, "there is no code");
    const struct instruction *last = &all->items[all->count - 1];
    return require_at(code, !falls_through(last), RULE_FALLS_OFF, last);
}

static void check_body(struct checker *checker, struct token method)
{
    uint32_t rva = checker_cell(checker, method, METHOD_DEF_RVA);
    if (rva == 0)
        return;
    ARENA_SCOPED(arena);
    struct code code = {.checker = checker,
                        .arena = &arena,
                        .method = method,
                        .self = operand_of(checker, method),
                        .variables = variables_of(checker, method)};
    /* Operands lack their values once the budget is spent, so the stack is followed only while some is left. */
    if (read_header(&code, rva) && read_locals(&code) && decode(&code) && check_operands(&code) &&
        check_regions(&code) && checker_spend(checker, 1, method))
        check_stack(&code);
}

void check_code(struct checker *checker)
{
    checker_each(checker, TABLE_METHOD_DEF, check_body);
}
