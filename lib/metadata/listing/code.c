/* Method bodies (ECMA-335 II.15.4.1 and II.19). Only the instructions that something points at get a label. */
#include "lib/metadata/body.h"
#include "lib/metadata/flags.h"
#include "lib/metadata/listing/printer.h"

#include <inttypes.h>

enum { DEFAULT_MAX_STACK = 8, STARTS_HERE = 1, POINTED_AT = 2 };

struct code {
    struct printer *printer;
    const struct body *body;
    uint8_t *marks; /* by offset, with one more for the end */
};

static void point_at(struct code *code, int64_t offset)
{
    if (offset >= 0 && (uint64_t)offset <= code->body->code.size)
        code->marks[offset] |= POINTED_AT;
}

static void mark_offsets(struct code *code)
{
    const struct body *body = code->body;
    for (uint32_t offset = 0; offset < body->code.size;) {
        struct instruction instruction;
        code->marks[offset] |= STARTS_HERE;
        if (!il_decode(body->code, offset++, &instruction, NULL))
            continue;
        for (uint32_t index = 0; index < instruction.target_count; index++)
            point_at(code, il_target(body->code, &instruction, index));
        offset = instruction.end;
    }
    code->marks[body->code.size] |= STARTS_HERE;
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const struct clause *clause = &body->clauses[index];
        point_at(code, clause->try_offset);
        point_at(code, (int64_t)clause->try_offset + clause->try_length);
        point_at(code, clause->handler_offset);
        point_at(code, (int64_t)clause->handler_offset + clause->handler_length);
        if (clause->kind == CLAUSE_FILTER)
            point_at(code, clause->token_or_filter);
    }
}

/* A label, or where there can be none the number that ilasm takes instead: the distance from `base`. */
static void print_place(struct code *code, int64_t offset, uint32_t base)
{
    bool inside = offset >= 0 && (uint64_t)offset <= code->body->code.size;
    if (inside && code->marks[offset] & STARTS_HERE) {
        print_format(code->printer, "IL_%04" PRIX64, offset);
        return;
    }
    print_format(code->printer, "%" PRId64, offset - base);
    print_fault(code->printer, inside ? "inside an instruction" : "outside the method");
}

static void print_targets(struct code *code, const struct instruction *instruction)
{
    for (uint32_t index = 0; index < instruction->target_count && code->printer->budget != 0; index++) {
        print_text(code->printer, index == 0 ? "" : ", ");
        print_place(code, il_target(code->body->code, instruction, index), instruction->end);
    }
}

static void print_user_string(struct printer *printer, struct token token)
{
    struct bytes entry = image_user_string(printer->image, token);
    if (entry.size == 0) {
        print_token(printer, token);
        print_fault(printer, "no entry of #US");
    } else if (printer_spend(printer, entry.size)) {
        print_text(printer, entry.size % 2 == 0 ? "/*! without its final byte */ " : "");
        print_utf16(printer, bytes_slice(entry, 0, entry.size - entry.size % 2));
    }
}

/* The first byte of a StandAloneSig that exists and is not empty. Otherwise prints the fault and gives -1. */
static int claim_stand_alone(struct printer *printer, struct token token)
{
    struct bytes blob = token_table(token) == TABLE_STAND_ALONE_SIG && image_has(printer->image, token)
                            ? image_blob(printer->image, token, STAND_ALONE_SIG_SIGNATURE)
                            : BYTES_NONE;
    if (blob.size != 0) {
        printer_claim(printer, token);
        return blob.data[0];
    }
    print_token(printer, token);
    print_fault(printer, "no signature");
    return -1;
}

static void print_indirect_call(struct printer *printer, struct token token)
{
    int convention = claim_stand_alone(printer, token);
    if (convention >= 0)
        print_signature(printer, token, STAND_ALONE_SIG_SIGNATURE);
    if (convention == CONVENTION_LOCALS || convention == CONVENTION_FIELD)
        print_fault(printer, "no method signature");
}

static void print_token_operand(struct printer *printer, enum operand operand, struct token token)
{
    uint32_t encoded;
    if (operand == OPERAND_TYPE || (operand == OPERAND_TOKEN && coded_encode(CODED_TYPE_DEF_OR_REF, token, &encoded))) {
        print_type_token(printer, token);
        return;
    }
    bool exists = image_has(printer->image, token), is_field = printer_is_field(printer, token);
    if (operand == OPERAND_TOKEN && exists)
        print_text(printer, is_field ? "field " : "method ");
    print_member(printer, token);
    if (operand != OPERAND_TOKEN && exists && is_field != (operand == OPERAND_FIELD))
        print_fault(printer, is_field ? "no method" : "no field");
}

static void print_operand(struct code *code, const struct instruction *instruction)
{
    struct printer *printer = code->printer;
    switch (instruction->info->operand) {
    case OPERAND_VARIABLE8:
    case OPERAND_VARIABLE16:
    case OPERAND_U1:
    case OPERAND_I8:
        print_format(printer, "%" PRId64, (int64_t)instruction->operand);
        break;
    case OPERAND_I1:
        print_format(printer, "%d", (int8_t)instruction->operand);
        break;
    case OPERAND_I4:
        print_format(printer, "%d", (int32_t)instruction->operand);
        break;
    case OPERAND_R4:
    case OPERAND_R8:
        print_real(printer, instruction->operand, il_operand_size(instruction->info->operand), false);
        break;
    case OPERAND_BRANCH8:
    case OPERAND_BRANCH32:
        print_targets(code, instruction);
        break;
    case OPERAND_SWITCH:
        print_text(printer, "(");
        print_targets(code, instruction);
        print_text(printer, ")");
        break;
    case OPERAND_STRING:
        print_user_string(printer, instruction->token);
        break;
    case OPERAND_SIGNATURE:
        print_indirect_call(printer, instruction->token);
        break;
    default:
        print_token_operand(printer, instruction->info->operand, instruction->token);
    }
}

static void print_label(struct code *code, size_t offset)
{
    if ((code->marks[offset] & POINTED_AT) == 0)
        return;
    code->printer->indent--;
    print_line(code->printer, "");
    print_format(code->printer, "IL_%04zX:\n", offset);
    code->printer->indent++;
}

static void print_instructions(struct code *code)
{
    struct printer *printer = code->printer;
    struct bytes bytes = code->body->code;
    for (uint32_t offset = 0; offset < bytes.size && printer->budget != 0;) {
        struct instruction instruction;
        struct error error;
        print_label(code, offset);
        if (!il_decode(bytes, offset, &instruction, &error)) {
            print_line(printer, "");
            print_format(printer, ".emitbyte 0x%02X //! %s\n", bytes.data[offset++], error.reason);
            continue;
        }
        print_line(printer, instruction.info->name);
        if (instruction.info->operand != OPERAND_NONE) {
            print_text(printer, " ");
            print_operand(code, &instruction);
        }
        print_text(printer, "\n");
        offset = instruction.end;
    }
    print_label(code, bytes.size);
}

static void print_range(struct code *code, uint32_t offset, uint32_t length)
{
    print_place(code, offset, 0);
    print_text(code->printer, " to ");
    print_place(code, (int64_t)offset + length, 0);
}

/* The form with labels can say any order and any overlap, which blocks cannot. */
static void print_clause(struct code *code, const struct clause *clause)
{
    struct printer *printer = code->printer;
    print_line(printer, ".try ");
    print_range(code, clause->try_offset, clause->try_length);
    if (clause->kind == CLAUSE_CATCH) {
        print_text(printer, " catch ");
        print_type_token(printer, (struct token){clause->token_or_filter});
    } else if (clause->kind == CLAUSE_FILTER) {
        print_text(printer, " filter ");
        print_place(code, clause->token_or_filter, 0);
    } else if (clause->kind == CLAUSE_FINALLY || clause->kind == CLAUSE_FAULT) {
        print_text(printer, clause->kind == CLAUSE_FINALLY ? " finally" : " fault");
    } else {
        print_fault(printer, "of kind 0x%X, with 0x%08X", clause->kind, clause->token_or_filter);
    }
    print_text(printer, " handler ");
    print_range(code, clause->handler_offset, clause->handler_length);
    print_text(printer, "\n");
}

static void print_frame(struct printer *printer, const struct body *body)
{
    if (body->max_stack != DEFAULT_MAX_STACK) {
        print_line(printer, "");
        print_format(printer, ".maxstack %u\n", body->max_stack);
    }
    if (body->locals.value == 0) {
        if (body->init_locals)
            print_line(printer, ".zeroinit\n");
        return;
    }
    print_line(printer, body->init_locals ? ".locals init (" : ".locals (");
    int convention = claim_stand_alone(printer, body->locals);
    if (convention >= 0)
        print_signature(printer, body->locals, STAND_ALONE_SIG_SIGNATURE);
    if (convention >= 0 && convention != CONVENTION_LOCALS)
        print_fault(printer, "no signature of locals");
    print_text(printer, ")\n");
}

void print_body(struct printer *printer, struct token method)
{
    ARENA_SCOPED(arena);
    uint32_t rva = image_cell(printer->image, method, METHOD_DEF_RVA);
    if (rva == 0 || printer->budget == 0)
        return;
    struct error error;
    struct bytes bytes = pe_at(&printer->image->pe, rva);
    const struct body *body = body_read(&arena, bytes, &error);
    bool native = (image_cell(printer->image, method, METHOD_DEF_IMPL_FLAGS) & CODE_TYPE_MASK) == CODE_NATIVE;
    if (body == NULL || (native && (printer->image->pe.header.cli_flags & CLI_IL_ONLY) == 0)) {
        print_line(printer, "");
        print_format(printer, "//%s At RVA 0x%X, %s: (", native ? "" : "!", rva, native ? "native code" : error.reason);
        print_hex(printer, bytes_slice(bytes, 0, size_min(bytes.size, 16)));
        print_text(printer, ")\n");
        return;
    }
    printer_spend(printer, body->stored_size);
    struct code code = {printer, body, arena_allocate(&arena, body->code.size + 1)};
    mark_offsets(&code);
    print_frame(printer, body);
    if (body->code.size == 0)
        print_line(printer, "//! The body holds no code.\n");
    print_instructions(&code);
    for (uint32_t index = 0; index < body->clause_count && printer->budget != 0; index++)
        print_clause(&code, &body->clauses[index]);
}
