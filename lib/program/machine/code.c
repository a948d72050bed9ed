/* From a method to its steps. Like the JIT, this resolves all that a path leads to before any of it runs. */
#include "lib/program/machine/machine.h"

struct compiler {
    struct machine *machine;
    struct code *code;
    const struct assembly *assembly;
};

static const struct operation *find_operation(enum opcode opcode)
{
    static const struct operation *const tables[] = {
        machine_flow_operations,    machine_number_operations, machine_call_operations,     machine_object_operations,
        machine_pointer_operations, machine_array_operations,  machine_exception_operations};
    for (size_t index = 0; index < COUNT_OF(tables); index++)
        if (tables[index][opcode].run != NULL)
            return &tables[index][opcode];
    return NULL;
}

static void fail(struct compiler *compiler, const char *exception)
{
    struct code *code = compiler->code;
    if (exception == NULL)
        return;
    machine_require(compiler->machine, code->exception == NULL || strcmp(code->exception, exception) == 0,
                    "it depends on which of two faults a compiler meets first");
    code->exception = exception;
}

static void add_variable(struct compiler *compiler, const struct type *type, bool pinned)
{
    bool indirect = type->kind == KIND_BYREF || type->kind == KIND_POINTER || type->kind == KIND_FUNCTION;
    const char *exception = indirect ? NULL : machine_load_type(compiler->machine, type);
    fail(compiler, exception);
    if (exception != NULL)
        type = type_builtin(compiler->machine->thread, ELEMENT_OBJECT);
    machine_require(compiler->machine, type->element != ELEMENT_VOID, "a variable is void");
    compiler->code->variables[compiler->code->variable_count++] = (struct variable){type, pinned, exception != NULL};
}

static const struct signature_node *read_locals(struct compiler *compiler)
{
    static const struct signature_node none;
    struct token token = compiler->code->body->locals;
    if (token_is_nil(token))
        return &none;
    const struct signature_node *locals = machine_stand_alone(compiler->machine, compiler->assembly, token);
    machine_require(compiler->machine, locals->convention == CONVENTION_LOCALS, "a signature is malformed");
    return locals;
}

static void read_variables(struct compiler *compiler)
{
    struct machine *machine = compiler->machine;
    struct code *code = compiler->code;
    const struct method *method = code->method;
    const struct type *signature = machine_signature(machine, method), *owner = method->owner;
    const struct signature_node *locals = read_locals(compiler);
    machine_spend(machine, signature->arguments.count + locals->child_count);
    code->variables = ARENA_ARRAY(machine->arena, struct variable, signature->arguments.count + locals->child_count);
    code->result = type_element(signature);
    fail(compiler, machine_load_type(machine, code->result));
    if (!(method->flags & METHOD_STATIC))
        add_variable(compiler, type_is_value(owner) ? type_compose(machine->thread, KIND_BYREF, owner, 0) : owner,
                     false);
    for (uint32_t index = 1; index < signature->arguments.count; index++)
        add_variable(compiler, signature->arguments.items[index], false);
    code->argument_count = code->variable_count;
    SIGNATURE_EACH_CHILD (node, locals)
        add_variable(
            compiler,
            type_from_signature(machine->thread, compiler->assembly, code->body->locals, node, method_context(method)),
            node->element == ELEMENT_PINNED);
}

static struct instruction decode(struct compiler *compiler, uint32_t offset)
{
    struct instruction instruction;
    machine_require(compiler->machine, il_decode(compiler->code->body->code, offset, &instruction, NULL),
                    "the code is malformed");
    return instruction;
}

static void find_steps(struct compiler *compiler)
{
    struct code *code = compiler->code;
    size_t size = code->body->code.size;
    machine_spend(compiler->machine, size);
    uint32_t *offsets = ARENA_ARRAY(compiler->machine->arena, uint32_t, size);
    bool prefixed = false;
    for (uint32_t offset = 0; offset < size;) {
        struct instruction instruction = decode(compiler, offset);
        if (!prefixed)
            offsets[code->step_count++] = offset;
        prefixed = instruction.info->flow == FLOW_PREFIX;
        offset = instruction.end;
    }
    code->steps = ARENA_ARRAY(compiler->machine->arena, struct step, code->step_count);
    for (uint32_t index = 0; index < code->step_count; index++)
        code->steps[index].offset = offsets[index];
}

uint32_t machine_step_at(struct machine *machine, const struct code *code, int64_t offset)
{
    uint32_t low = 0, high = code->step_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (code->steps[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    machine_require(machine, low < code->step_count && code->steps[low].offset == offset, "the code is malformed");
    return low;
}

static void throw_late(struct machine *machine, const struct step *step)
{
    machine_raise(machine, step->exception);
}

void machine_throw_late(struct step *step, const char *exception)
{
    step->run = throw_late;
    step->exception = exception;
}

static void resolve(struct compiler *compiler, struct token token, struct step *step)
{
    const struct method *method = compiler->code->method;
    const char *exception = machine_resolve(compiler->machine, method, token, step);
    bool is_skewable = compiler->machine->program->files.count > 1 && method != method->definition;
    const char *as_written = NULL;
    if (exception != NULL ? machine_is_shared_method(method) : is_skewable)
        as_written =
            machine_resolve(compiler->machine, method->definition, token, &(struct step){.opcode = step->opcode});
    machine_require(compiler->machine, exception != NULL || as_written == NULL,
                    "generic code breaks a constraint that its arguments meet");
    if (exception != NULL)
        machine_throw_late(step, exception);
    /* Shared code looks up what depends on its type arguments only when it gets there. */
    if (as_written != NULL || !machine_is_shared_method(method))
        fail(compiler, exception);
}

/* A compiler that inlines a callee may throw for its faults as early as for the caller's own. */
static void look_into_callee(struct compiler *compiler, const struct step *step)
{
    enum { INLINING_DEPTH = 3 };
    struct machine *machine = compiler->machine;
    if (step->run == throw_late || machine->inlining == INLINING_DEPTH || token_is_nil(step->method->token) ||
        machine_is_framework(machine, step->method->owner))
        return;
    const struct image *image = &step->method->owner->assembly->lookup->image;
    if (image_cell(image, step->method->token, METHOD_DEF_RVA) == 0 ||
        image_cell(image, step->method->token, METHOD_DEF_IMPL_FLAGS) & CODE_NO_INLINING)
        return;
    machine->inlining++;
    const char *exception = machine_compile(machine, step->method)->exception;
    machine->inlining--;
    fail(compiler, exception);
}

/* Returns the instruction after the prefixes. */
static struct instruction read_step(struct compiler *compiler, struct step *step)
{
    struct machine *machine = compiler->machine;
    struct instruction instruction = decode(compiler, step->offset);
    struct token constrained = TOKEN_NIL;
    for (; instruction.info->flow == FLOW_PREFIX; instruction = decode(compiler, instruction.end)) {
        machine_require(machine, instruction.opcode != OP_NO, "the model lacks an instruction");
        step->tail |= instruction.opcode == OP_TAIL;
        step->read_only |= instruction.opcode == OP_READONLY;
        if (instruction.opcode == OP_CONSTRAINED)
            constrained = instruction.token;
    }
    const struct operation *operation = find_operation(instruction.opcode);
    if (operation == NULL)
        machine_give_up(machine, "the model lacks an instruction");
    step->run = operation->run;
    bool is_literal = instruction.info->operand != OPERAND_NONE && instruction.target_count == 0;
    step->number = is_literal ? (int64_t)instruction.operand : operation->number;
    if (constrained.value != 0) {
        step->opcode = OP_CONSTRAINED;
        resolve(compiler, constrained, step);
        step->constrained = step->type;
    }
    step->opcode = instruction.opcode;
    if (operation->element != ELEMENT_ROOT) {
        step->type = type_builtin(machine->thread, operation->element);
        machine_require(machine, step->type->failure == NULL, "the core library lacks a type");
    }
    if (instruction.info->operand >= OPERAND_METHOD && instruction.opcode != OP_LDSTR && step->run != throw_late)
        resolve(compiler, instruction.token, step);
    return instruction;
}

typedef VECTOR(uint32_t) index_vector;

static void read_targets(struct compiler *compiler, const struct instruction *instruction, struct step *step,
                         index_vector *pending)
{
    struct machine *machine = compiler->machine;
    uint32_t *targets = ARENA_ARRAY(machine->arena, uint32_t, instruction->target_count);
    for (uint32_t index = 0; index < instruction->target_count; index++) {
        targets[index] =
            machine_step_at(machine, compiler->code, il_target(compiler->code->body->code, instruction, index));
        VECTOR_PUSH(machine->arena, *pending, targets[index]);
    }
    step->targets = targets;
    if (instruction->opcode == OP_SWITCH)
        step->number = instruction->target_count;
}

static void add_handlers(struct compiler *compiler, uint32_t offset, index_vector *pending)
{
    struct machine *machine = compiler->machine;
    const struct body *body = compiler->code->body;
    machine_spend(machine, body->clause_count);
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const struct clause *clause = &body->clauses[index];
        if (clause->try_offset != offset)
            continue;
        VECTOR_PUSH(machine->arena, *pending, machine_step_at(machine, compiler->code, clause->handler_offset));
        if (clause->kind == CLAUSE_FILTER)
            VECTOR_PUSH(machine->arena, *pending, machine_step_at(machine, compiler->code, clause->token_or_filter));
    }
}

static void read_steps(struct compiler *compiler)
{
    struct code *code = compiler->code;
    uint32_t first[16] = {0};
    index_vector pending = {first, 1, COUNT_OF(first)};
    while (pending.count != 0) {
        uint32_t index = pending.items[--pending.count];
        machine_require(compiler->machine, index < code->step_count, "the code is malformed");
        struct step *step = &code->steps[index];
        if (step->run != NULL)
            continue;
        add_handlers(compiler, step->offset, &pending);
        struct instruction instruction = read_step(compiler, step);
        if (instruction.opcode == OP_CALL)
            look_into_callee(compiler, step);
        if (instruction.target_count != 0)
            read_targets(compiler, &instruction, step, &pending);
        if (instruction.info->flow < FLOW_BRANCH)
            VECTOR_PUSH(compiler->machine->arena, pending, index + 1);
    }
}

/* An upgrade can make a struct of what the code takes for a reference. The JIT then refuses the whole method. */
static void check_null_tests(struct compiler *compiler)
{
    const struct code *code = compiler->code;
    for (const struct step *step = code->steps; step + 2 < code->steps + code->step_count; step++) {
        bool loads = step->opcode == OP_LDELEM || step->opcode == OP_LDOBJ || step->opcode == OP_UNBOX_ANY;
        bool tested = step[1].opcode == OP_LDNULL && (step[2].opcode == OP_CGT_UN || step[2].opcode == OP_CEQ);
        machine_require(compiler->machine, !loads || !tested || step->type->kind != KIND_STRUCT,
                        "a value is of the wrong type");
    }
}

static const struct code *compile(struct machine *machine, const struct method *method)
{
    const struct assembly *assembly = method->owner->assembly;
    const struct image *image = &assembly->lookup->image;
    uint32_t address = image_cell(image, method->token, METHOD_DEF_RVA);
    uint32_t flags = image_cell(image, method->token, METHOD_DEF_IMPL_FLAGS);
    machine_require(machine,
                    address != 0 && !(method->flags & (METHOD_ABSTRACT | METHOD_PINVOKE)) &&
                        !(flags & (CODE_TYPE_MASK | CODE_UNMANAGED | CODE_INTERNAL_CALL | CODE_ASYNC)),
                    "a method has no IL");
    struct code *code = ARENA_NEW(machine->arena, struct code);
    *code = (struct code){.method = method,
                          .body = body_read(machine->arena, pe_at(&image->pe, address), NULL),
                          .inlinable = !(flags & CODE_NO_INLINING)};
    machine_require(machine, code->body != NULL, "the code is malformed");
    struct compiler compiler = {.machine = machine, .code = code, .assembly = assembly};
    read_variables(&compiler);
    find_steps(&compiler);
    read_steps(&compiler);
    check_null_tests(&compiler);
    return code;
}

const struct code *machine_compile(struct machine *machine, const struct method *method)
{
    const struct code *code = machine_recall(machine, BYTES("code"), method);
    if (code == NULL) {
        code = compile(machine, method);
        machine_note(machine, BYTES("code"), method, code);
        machine->ran_default |= method->owner->kind == KIND_INTERFACE && method->flags & METHOD_VIRTUAL;
    }
    return code;
}
