/* Exceptions in two passes (I.12.4.2.5): filters choose a handler, and only then do finally blocks run. */
#include "lib/program/machine/machine.h"

struct handler {
    struct activation *activation;
    uint32_t clause;
};

static bool is_in_try(const struct clause *clause, uint32_t offset)
{
    return offset - clause->try_offset < clause->try_length;
}

static bool is_in_handler(const struct clause *clause, uint32_t offset)
{
    return offset - clause->handler_offset < clause->handler_length;
}

/* The activation of a filter or of a finally block sees only the clauses inside it, which come before its own. */
static bool guards(const struct activation *activation, const struct clause *clause, uint32_t offset)
{
    return is_in_try(clause, offset) && (activation->clause == NULL || clause < activation->clause);
}

struct object *machine_try(struct machine *machine, void (*action)(struct machine *machine, void *context),
                           void *context)
{
    struct activation barrier = {.caller = machine->top};
    unsigned nesting = machine->nesting;
    machine->top = &barrier;
    if (setjmp(barrier.landing) == 0)
        action(machine, context);
    machine->nesting = nesting;
    const struct activation *landed = machine->top;
    machine->top = landed->caller;
    return landed->exception;
}

struct attempt {
    struct invocation invocation;
    struct value result;
};

static void attempt_call(struct machine *machine, void *context)
{
    struct attempt *attempt = context;
    attempt->result = machine_invoke(machine, attempt->invocation);
}

struct object *machine_try_call(struct machine *machine, struct invocation invocation, struct value *result)
{
    struct attempt attempt = {.invocation = invocation};
    struct object *exception = machine_try(machine, attempt_call, &attempt);
    if (result != NULL)
        *result = attempt.result;
    return exception;
}

struct filtering {
    struct frame *frame;
    const struct clause *clause;
    struct object *exception;
    bool accepted;
};

static void run_filter(struct machine *machine, void *context)
{
    struct filtering *filtering = context;
    int64_t verdict =
        machine_index(machine, machine_run_clause(machine, filtering->frame, filtering->clause, filtering->exception));
    machine_require(machine, verdict == 0 || verdict == 1, "a filter gives neither 0 nor 1");
    filtering->accepted = verdict;
}

static bool catches(struct machine *machine, struct frame *frame, const struct clause *clause, struct object *exception)
{
    if (clause->kind == CLAUSE_FILTER) {
        struct filtering filtering = {frame, clause, exception, false};
        machine_try(machine, run_filter, &filtering);
        return filtering.accepted;
    }
    if (clause->kind != CLAUSE_CATCH)
        return false;
    const struct method *method = frame->code->method;
    const struct type *type = type_from_token(machine->thread, method->owner->assembly,
                                              (struct token){clause->token_or_filter}, method_context(method));
    machine_require(machine, machine_load_type(machine, type) == NULL, "the type of a catch clause does not load");
    machine_require(machine, type->kind == KIND_CLASS, "the type of a catch clause is no class");
    return type_casts_to(machine->thread, exception->type, type);
}

static struct handler find_handler(struct machine *machine, struct object *exception)
{
    struct activation *activation = machine->top;
    for (; activation->frame != NULL; activation = activation->caller) {
        const struct body *body = activation->frame->code->body;
        machine_spend(machine, body->clause_count);
        for (uint32_t index = activation->first_clause; index < body->clause_count; index++) {
            if (!guards(activation, &body->clauses[index], activation->position))
                continue;
            machine_require(machine, !exception->untimely, machine_doubts[DOUBT_TIMING]);
            if (catches(machine, activation->frame, &body->clauses[index], exception))
                return (struct handler){activation, index};
        }
    }
    return (struct handler){activation, 0};
}

/* Meanwhile the activation stands in the block, so that an exception from there meets only the clauses around it. */
static void run_block(struct machine *machine, struct activation *activation, uint32_t index)
{
    const struct clause *clause = &activation->frame->code->body->clauses[index];
    uint32_t position = activation->position;
    MACHINE_COVER(machine, AREA_EXCEPTION, clause->kind, activation->clause != NULL, machine_sharing(machine));
    activation->position = clause->handler_offset;
    activation->first_clause = index + 1;
    machine_run_clause(machine, activation->frame, clause, NULL);
    activation->position = position;
    activation->first_clause = 0;
}

static void unwind(struct machine *machine, struct activation *activation, uint32_t end)
{
    const struct clause *clauses = activation->frame->code->body->clauses;
    machine->top = activation;
    for (uint32_t index = activation->first_clause; index < end; index++)
        if ((clauses[index].kind == CLAUSE_FINALLY || clauses[index].kind == CLAUSE_FAULT) &&
            guards(activation, &clauses[index], activation->position))
            run_block(machine, activation, index);
}

/* Whether a null waits on the stack, and a generic virtual call follows before any branch. */
static bool may_call_on_null(struct machine *machine, const struct activation *activation)
{
    bool has_null = false;
    for (uint32_t index = 0; index < activation->height; index++)
        has_null |= activation->stack[index].kind == VALUE_OBJECT && activation->stack[index].object == NULL;
    for (uint32_t index = activation->next; has_null && index < activation->frame->code->step_count; index++) {
        const struct step *step = &activation->frame->code->steps[index];
        machine_spend(machine, 1);
        if (step->generic_virtual || il_opcodes[step->opcode].flow >= FLOW_CONDITIONAL)
            return step->generic_virtual;
    }
    return false;
}

/* The JIT may look up a generic virtual method before it computes the arguments, against III.4.2. */
static void check_order_of_faults(struct machine *machine, const struct activation *last,
                                  const struct object *exception)
{
    for (const struct activation *activation = machine->top; activation != last->caller;
         activation = activation->caller)
        machine_require(machine,
                        !may_call_on_null(machine, activation) ||
                            exception->type == machine_core_type(machine, "System.NullReferenceException"),
                        "CoreCLR may test the receiver of a generic virtual call before it computes the arguments");
}

void machine_throw(struct machine *machine, struct object *exception)
{
    struct handler handler = find_handler(machine, exception);
    check_order_of_faults(machine, handler.activation, exception);
    struct activation *activation = machine->top;
    for (; activation != handler.activation; activation = activation->caller) {
        unwind(machine, activation, activation->frame->code->body->clause_count);
        if (activation->clause == NULL)
            machine_close_frame(activation->frame);
    }
    if (activation->frame != NULL) {
        const struct code *code = activation->frame->code;
        unwind(machine, activation, handler.clause);
        MACHINE_COVER(machine, AREA_EXCEPTION, code->body->clauses[handler.clause].kind, activation->clause != NULL,
                      machine_sharing(machine), machine_type_sort(exception->type));
        activation->frame->caught[handler.clause] = exception;
        activation->next = machine_step_at(machine, code, code->body->clauses[handler.clause].handler_offset);
        activation->height = activation->first_clause = 0;
    }
    machine->top = activation;
    activation->exception = exception;
    longjmp(activation->landing, 1);
}

void machine_raise(struct machine *machine, const char *name)
{
    MACHINE_COVER(machine, AREA_EXCEPTION, bytes_hash(bytes_of(name), 0), machine_opcode(machine),
                  machine_sharing(machine));
    machine_imitate_early_check(machine);
    machine_throw(machine, machine_allocate(machine, machine_core_type(machine, name)));
}

/* Whether other objects are wrapped depends on an attribute of whichever assembly catches them. */
static void throw_object(struct machine *machine, UNUSED const struct step *step)
{
    struct object *exception = machine_object_of(machine, machine_pop(machine));
    machine_require(machine,
                    type_casts_to(machine->thread, exception->type, machine_core_type(machine, "System.Exception")),
                    "it throws what is no exception");
    machine_throw(machine, exception);
}

static void throw_again(struct machine *machine, const struct step *step)
{
    const struct frame *frame = machine->top->frame;
    const struct body *body = frame->code->body;
    for (uint32_t index = 0; index < body->clause_count; index++)
        if (is_in_handler(&body->clauses[index], step->offset) && frame->caught[index] != NULL)
            machine_throw(machine, frame->caught[index]);
    machine_give_up(machine, "the code is malformed");
}

static void leave(struct machine *machine, const struct step *step)
{
    struct activation *top = machine->top;
    const struct code *code = top->frame->code;
    uint32_t target = code->steps[step->targets[0]].offset;
    machine_spend(machine, code->body->clause_count);
    for (uint32_t index = 0; index < code->body->clause_count; index++) {
        const struct clause *clause = &code->body->clauses[index];
        if (clause->kind == CLAUSE_FINALLY && is_in_try(clause, step->offset) && !is_in_try(clause, target))
            run_block(machine, top, index);
    }
    top->height = 0;
    top->next = step->targets[0];
}

static void end_clause(struct machine *machine, const struct step *step)
{
    const struct clause *clause = machine->top->clause;
    machine_require(machine, clause != NULL && (clause->kind == CLAUSE_FILTER) == (step->opcode == OP_ENDFILTER),
                    "the code is malformed");
    machine->top->done = true;
}

operation_table machine_exception_operations = {
    [OP_THROW] = {.run = throw_object}, [OP_RETHROW] = {.run = throw_again},   [OP_LEAVE] = {.run = leave},
    [OP_LEAVE_S] = {.run = leave},      [OP_ENDFINALLY] = {.run = end_clause}, [OP_ENDFILTER] = {.run = end_clause},
};
