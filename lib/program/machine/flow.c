/* Frames, variables and branches: the loop that runs the steps. */
#include "lib/program/machine/machine.h"

enum { NESTING_LIMIT = 200 };

static void run_steps(struct machine *machine, struct activation *activation)
{
    const struct code *code = activation->frame->code;
    while (!activation->done) {
        machine_spend(machine, 1);
        const struct step *step = &code->steps[activation->next];
        if (activation->next++ >= code->step_count || step->run == NULL)
            machine_give_up(machine, "the code is malformed");
        activation->position = step->offset;
        step->run(machine, step);
    }
}

/* A catch block of this activation starts over from the landing. */
static void run_with_landing(struct machine *machine, struct activation *activation)
{
    unsigned nesting = machine->nesting;
    if (setjmp(activation->landing) != 0) {
        machine->nesting = nesting;
        machine_push(machine, value_object(activation->exception));
    }
    run_steps(machine, activation);
}

/* Gives what is left on the stack, if anything. */
static struct value activate(struct machine *machine, struct frame *frame, const struct clause *clause, uint32_t first,
                             struct object *exception)
{
    const struct body *body = frame->code->body;
    machine_require(machine, machine->nesting++ < NESTING_LIMIT, "calls nest too deeply");
    struct value usual[8];
    struct activation activation = {.caller = machine->top, .frame = frame, .clause = clause, .next = first};
    activation.stack =
        body->max_stack <= COUNT_OF(usual) ? usual : ARENA_ARRAY(machine->arena, struct value, body->max_stack);
    machine->top = &activation;
    if (exception != NULL)
        machine_push(machine, value_object(exception));
    (body->clause_count == 0 ? run_steps : run_with_landing)(machine, &activation);
    machine->top = activation.caller;
    machine->nesting--;
    return activation.height == 1 ? activation.stack[0] : (struct value){0};
}

struct value machine_run_clause(struct machine *machine, struct frame *frame, const struct clause *clause,
                                struct object *exception)
{
    uint32_t offset = clause->kind == CLAUSE_FILTER ? clause->token_or_filter : clause->handler_offset;
    return activate(machine, frame, clause, machine_step_at(machine, frame->code, offset), exception);
}

static void open_frame(struct machine *machine, struct frame *frame, struct invocation invocation)
{
    const struct code *code = frame->code;
    machine_require(machine, invocation.count == code->argument_count, "a call has the wrong number of arguments");
    frame->variables = ARENA_ARRAY(machine->arena, struct block *, code->variable_count);
    frame->caught = ARENA_ARRAY(machine->arena, struct object *, code->body->clause_count);
    for (uint32_t index = 0; index < code->variable_count; index++) {
        const struct type *type = code->variables[index].type;
        struct block *block = frame->variables[index] =
            machine_block(machine, machine_shape(machine, type).size, false);
        if (index < code->argument_count) {
            invocation.arguments[index].known &= code->inlinable;
            machine_write(machine, block, 0, type, invocation.arguments[index]);
        } else if (!code->body->init_locals) {
            memset(block->doubts, DOUBT_UNINITIALIZED, block->size);
        } else if (type->kind == KIND_STRUCT) {
            machine_write(machine, block, 0, type, machine_default(machine, type));
        }
    }
}

void machine_close_frame(const struct frame *frame)
{
    for (uint32_t index = 0; index < frame->code->variable_count; index++)
        frame->variables[index]->dead = true;
    VECTOR_EACH (block, frame->allocated)
        (*block)->dead = true;
}

static struct value run_code(struct machine *machine, const struct code *code, struct invocation *invocation)
{
    struct frame frame = {.code = code};
    open_frame(machine, &frame, *invocation);
    machine_initialize_for(machine, invocation->method);
    struct value result = activate(machine, &frame, NULL, 0, NULL);
    *invocation = frame.successor;
    if (invocation->method == NULL && frame.code->result->element != ELEMENT_VOID)
        result = machine_coerce(machine, result, frame.code->result);
    machine_close_frame(&frame);
    result.known &= frame.code->inlinable;
    return result;
}

static void rehearse(struct machine *machine, void *context)
{
    struct invocation *invocation = context;
    run_code(machine, machine_compile(machine, invocation->method), invocation);
}

/* I.12.4.2.1: the JIT throws before the method starts, but a compiler may wait for the instruction at fault. */
static void throw_at_start(struct machine *machine, const struct code *code, struct invocation invocation)
{
    uint64_t effects = machine->effects;
    const struct object *late = machine_try(machine, rehearse, &invocation);
    machine_require(machine,
                    late != NULL && late->type == machine_core_type(machine, code->exception) &&
                        machine->effects == effects,
                    "it depends on when a reference is resolved");
    machine_raise(machine, code->exception);
}

struct value machine_interpret(struct machine *machine, struct invocation *invocation)
{
    const struct code *code = machine_compile(machine, invocation->method);
    if (code->exception != NULL)
        throw_at_start(machine, code, *invocation);
    return run_code(machine, code, invocation);
}

static void leave_method(struct machine *machine, UNUSED const struct step *step)
{
    struct activation *top = machine->top;
    machine_require(machine, top->clause == NULL && top->height == (top->frame->code->result->element != ELEMENT_VOID),
                    "a method returns with the wrong stack");
    top->done = true;
}

static uint32_t variable_index(struct machine *machine, const struct step *step)
{
    const struct code *code = machine->top->frame->code;
    enum opcode opcode = step->opcode;
    bool is_local = (opcode >= OP_LDLOC_0 && opcode <= OP_STLOC_3) || (opcode >= OP_LDLOC_S && opcode <= OP_STLOC_S) ||
                    opcode >= OP_LDLOC;
    int64_t index = step->number + (is_local ? code->argument_count : 0);
    machine_require(machine, index < (is_local ? code->variable_count : code->argument_count), "the code is malformed");
    if (code->variables[index].fails)
        machine_raise(machine, code->exception);
    return (uint32_t)index;
}

static void load_variable(struct machine *machine, const struct step *step)
{
    const struct frame *frame = machine->top->frame;
    uint32_t index = variable_index(machine, step);
    machine_push(machine, machine_read(machine, frame->variables[index], 0, frame->code->variables[index].type));
}

static void point_at_variable(struct machine *machine, const struct step *step)
{
    const struct frame *frame = machine->top->frame;
    uint32_t index = variable_index(machine, step);
    machine_push(machine, value_byref(machine_point_at(machine, frame->variables[index],
                                                       frame->code->variables[index].type, 0)));
}

static void store_variable(struct machine *machine, const struct step *step)
{
    const struct frame *frame = machine->top->frame;
    uint32_t index = variable_index(machine, step);
    struct value value = machine_pop(machine);
    machine_write(machine, frame->variables[index], 0, frame->code->variables[index].type, value);
    if (frame->code->variables[index].pinned && value.kind == VALUE_BYREF && value.pointer != NULL)
        value.pointer->block->pinned = true;
    else if (frame->code->variables[index].pinned && value.kind == VALUE_OBJECT && value.object != NULL)
        value.object->block->pinned = true;
}

static void do_nothing(UNUSED struct machine *machine, UNUSED const struct step *step)
{
}

static void duplicate(struct machine *machine, UNUSED const struct step *step)
{
    struct value value = machine_pop(machine);
    machine_push(machine, value);
    machine_push(machine, value);
}

static void discard(struct machine *machine, UNUSED const struct step *step)
{
    machine_pop(machine);
}

static void branch(struct machine *machine, const struct step *step)
{
    machine->top->next = step->targets[0];
}

static void branch_on_relation(struct machine *machine, const struct step *step)
{
    struct value right = machine_pop(machine), left = machine_pop(machine);
    if (machine_index(machine, machine_compare(machine, left, right, (int)step->number)))
        branch(machine, step);
}

static void branch_on_zero(struct machine *machine, const struct step *step)
{
    struct value value = machine_pop(machine);
    machine_require(machine, !value_is_real(value), "an operand is no integer");
    if (machine_index(machine, machine_compare(machine, value, (struct value){.kind = value.kind}, RELATION_EQUAL)) ==
        step->number)
        branch(machine, step);
}

static void branch_by_table(struct machine *machine, const struct step *step)
{
    int64_t index = machine_index(machine, machine_pop(machine));
    if (index >= 0 && index < step->number)
        machine->top->next = step->targets[index];
}

#define BOTH_FORMS(name, ...) [OP_##name] = {.run = __VA_ARGS__}, [OP_##name##_S] = {.run = __VA_ARGS__}
#define FIRST_FOUR(name, function)                                                                                     \
    [OP_##name##_0] = {.run = (function)}, [OP_##name##_1] = {.run = (function), .number = 1},                         \
    [OP_##name##_2] = {.run = (function), .number = 2}, [OP_##name##_3] = {.run = (function), .number = 3}
#define BRANCHES(name, relations)                                                                                      \
    BOTH_FORMS(name, branch_on_relation, .number = (relations)),                                                       \
        BOTH_FORMS(name##_UN, branch_on_relation, .number = (relations) | RELATION_UNSIGNED)

operation_table machine_flow_operations = {
    [OP_NOP] = {.run = do_nothing},
    [OP_DUP] = {.run = duplicate},
    [OP_POP] = {.run = discard},
    [OP_RET] = {.run = leave_method},
    [OP_SWITCH] = {.run = branch_by_table},
    FIRST_FOUR(LDARG, load_variable),
    FIRST_FOUR(LDLOC, load_variable),
    FIRST_FOUR(STLOC, store_variable),
    BOTH_FORMS(LDARG, load_variable),
    BOTH_FORMS(LDLOC, load_variable),
    BOTH_FORMS(LDARGA, point_at_variable),
    BOTH_FORMS(LDLOCA, point_at_variable),
    BOTH_FORMS(STARG, store_variable),
    BOTH_FORMS(STLOC, store_variable),
    BOTH_FORMS(BR, branch),
    BOTH_FORMS(BRTRUE, branch_on_zero),
    BOTH_FORMS(BRFALSE, branch_on_zero, .number = true),
    BOTH_FORMS(BEQ, branch_on_relation, .number = RELATION_EQUAL),
    BOTH_FORMS(BNE_UN, branch_on_relation, .number = RELATION_LESS | RELATION_GREATER | RELATION_UNSIGNED),
    BRANCHES(BLT, RELATION_LESS),
    BRANCHES(BLE, RELATION_LESS | RELATION_EQUAL),
    BRANCHES(BGT, RELATION_GREATER),
    BRANCHES(BGE, RELATION_GREATER | RELATION_EQUAL),
};
