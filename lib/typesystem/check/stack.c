/* Follows the evaluation stack through every instruction that control can reach (III.1.7). The addenda drop the rule
 * that made one forward pass enough, so paths wait in a work list. Only kinds are compared: which class an object has
 * and what a byref points at are matters of verifiability. */
#include "lib/typesystem/check/code.h"
#include "lib/typesystem/check/kinds.h"

/* The stack at an instruction where paths meet. */
struct meeting {
    bool is_target, reached, waiting;
    struct values stack;
};

struct machine {
    const struct code *code;
    const struct instruction *at;
    VECTOR(struct value) stack;
    struct meeting *meetings; /* by index */
    VECTOR(const struct instruction *) waiting;
    struct value result; /* what `ret` takes */
    bool failed;
};

static void need(struct machine *machine, bool holds, enum rule rule)
{
    if (!machine->failed)
        machine->failed = !require_at(machine->code, holds, rule, machine->at);
}

/* A generic parameter is a value type of its own, and an object too if its constraints make it one. */
static struct value in_context(const struct machine *machine, struct value value)
{
    if (value.kinds != STACK_VARIABLE)
        return value;
    bool is_object = variable_can_be_object(machine->code->checker, machine->code->method, value);
    return (struct value){STACK_STRUCT | (is_object ? STACK_OBJECT : 0U), value.identity, 0};
}

/* Void pushes nothing. */
static void push(struct machine *machine, struct value value)
{
    if (value.kinds == 0)
        return;
    VECTOR_PUSH(machine->code->arena, machine->stack, in_context(machine, value));
    need(machine, machine->stack.count <= machine->code->body->max_stack, RULE_MAX_STACK);
}

static void push_kinds(struct machine *machine, unsigned kinds)
{
    push(machine, (struct value){kinds, 0, 0});
}

static struct value pop(struct machine *machine)
{
    need(machine, machine->stack.count != 0, RULE_STACK_UNDERFLOW);
    return machine->stack.count == 0 ? (struct value){0} : machine->stack.items[--machine->stack.count];
}

/* Returns which of `kinds` the value can have. */
static unsigned pop_kinds(struct machine *machine, unsigned kinds)
{
    kinds &= pop(machine).kinds;
    need(machine, kinds != 0, RULE_STACK_KIND);
    return kinds;
}

static void pop_as(struct machine *machine, struct value wanted)
{
    need(machine, value_fits(pop(machine), in_context(machine, wanted)), RULE_STACK_KIND);
}

/* III.4.7 and III.4.26: a vector whose elements can be of one of those kinds. */
static void pop_vector(struct machine *machine, unsigned elements)
{
    struct value vector = pop(machine);
    need(machine, (vector.kinds & STACK_OBJECT) && (elements & ~vector.unfit), RULE_STACK_KIND);
}

static void need_empty(struct machine *machine)
{
    need(machine, machine->stack.count == 0, RULE_STACK_LEFTOVER);
}

/* The kinds that `this` has in a method of the operand's owner. */
static unsigned receiver_kinds(const struct operand_facts *member)
{
    return (member->type.kinds & STACK_OBJECT) | (member->type.kinds == STACK_OBJECT ? 0U : STACK_BYREF);
}

static void step_variable(struct machine *machine, struct variable_access access)
{
    const struct code *code = machine->code;
    uint32_t position = access.index + !operand_has_this(code->self);
    struct value value = access.is_local ? code->locals.items[access.index]
                         : position == 0 ? (struct value){receiver_kinds(code->self), 0, 0}
                                         : code->self->values.items[position];
    if (access.action == VARIABLE_STORE)
        pop_as(machine, value);
    else
        push(machine, access.action == VARIABLE_LOAD ? value : (struct value){STACK_BYREF, 0, 0});
}

static void step_call(struct machine *machine, const struct operand_facts *method)
{
    const struct code *code = machine->code;
    enum opcode opcode = machine->at->opcode;
    if (opcode == OP_CALLI)
        pop_kinds(machine, STACK_NATIVE);
    for (uint32_t index = method->values.count - 1; index > 0 && !machine->failed; index--)
        pop_as(machine, method->values.items[index]);
    if (opcode == OP_NEWOBJ) {
        push(machine, method->type);
        return;
    }
    if (operand_has_this(method) && !(method->signature->convention & CONVENTION_EXPLICIT_THIS)) {
        unsigned kinds = receiver_kinds(method);
        if (opcode == OP_CALLVIRT)
            kinds = code_prefix(code, machine->at, OP_CONSTRAINED) != NULL ? STACK_BYREF : STACK_OBJECT;
        pop_kinds(machine, kinds & STACK_BYREF ? kinds | STACK_NATIVE : kinds);
    }
    if (code_prefix(code, machine->at, OP_TAIL) != NULL)
        need_empty(machine);
    push(machine, method->values.items[0]);
}

static void step_field(struct machine *machine, const struct operand_facts *field)
{
    enum opcode opcode = machine->at->opcode;
    if (opcode == OP_STFLD || opcode == OP_STSFLD)
        pop_as(machine, field->values.items[0]);
    /* The address of a static field with initial data is unmanaged, and so is one that comes from a pointer. */
    unsigned address = field->resolved && !(field->flags & FIELD_HAS_RVA) ? STACK_BYREF : STACK_ADDRESS;
    if (opcode <= OP_STFLD) {
        struct value holder = pop(machine);
        bool by_value = opcode == OP_LDFLD && value_fits(holder, field->type);
        need(machine,
             by_value || (holder.kinds & (receiver_kinds(field) | STACK_NATIVE)) || (field->flags & FIELD_STATIC),
             RULE_STACK_KIND);
        address = holder.kinds & STACK_NATIVE ? STACK_ADDRESS : STACK_BYREF;
    }
    if (opcode == OP_LDFLD || opcode == OP_LDSFLD)
        push(machine, field->values.items[0]);
    else if (opcode == OP_LDFLDA || opcode == OP_LDSFLDA)
        push_kinds(machine, address);
}

static void step_type(struct machine *machine, struct value type)
{
    switch (machine->at->opcode) {
    case OP_LDOBJ:
        pop_kinds(machine, STACK_ADDRESS);
        push(machine, type);
        break;
    case OP_STOBJ:
        pop_as(machine, type);
        pop_kinds(machine, STACK_ADDRESS);
        break;
    case OP_BOX:
        pop_as(machine, type);
        push_kinds(machine, STACK_OBJECT);
        break;
    case OP_UNBOX_ANY:
        pop_kinds(machine, STACK_OBJECT);
        push(machine, type);
        break;
    case OP_NEWARR:
        pop_kinds(machine, STACK_INDEX);
        push(machine, vector_of(type));
        break;
    case OP_MKREFANY:
        pop_kinds(machine, STACK_ADDRESS);
        push(machine, value_of_builtin(ELEMENT_TYPED_REFERENCE));
        break;
    case OP_REFANYVAL:
        pop_as(machine, value_of_builtin(ELEMENT_TYPED_REFERENCE));
        push_kinds(machine, STACK_BYREF);
        break;
    default:
        break;
    }
}

/* From `ldlen` to `stelem`. */
static void step_element(struct machine *machine)
{
    const struct instruction *at = machine->at;
    struct value element = {element_kinds(at->opcode), 0, 0};
    if (at->info->operand == OPERAND_TYPE)
        element = operand_of(machine->code->checker, at->token)->type;
    if (at->info->pushes == 0)
        pop_as(machine, element);
    if (at->opcode != OP_LDLEN)
        pop_kinds(machine, STACK_INDEX);
    pop_vector(machine, in_context(machine, element).kinds);
    if (at->opcode == OP_LDLEN || at->opcode == OP_LDELEMA)
        push_kinds(machine, at->opcode == OP_LDLEN ? STACK_NATIVE : STACK_BYREF);
    else if (at->info->pushes != 0)
        push(machine, element);
}

static void push_handle(struct machine *machine, const char *name)
{
    push(machine, (struct value){STACK_STRUCT, name_identity(BYTES("System"), bytes_of(name)), 0});
}

static void step_other(struct machine *machine)
{
    const struct code *code = machine->code;
    switch (machine->at->opcode) {
    case OP_DUP: {
        struct value value = pop(machine);
        push(machine, value);
        push(machine, value);
        break;
    }
    case OP_LDSTR:
        push(machine, value_of_builtin(ELEMENT_STRING));
        break;
    case OP_NEG:
    case OP_NOT:
        push_kinds(machine, pop_kinds(machine, machine->at->opcode == OP_NEG ? STACK_NUMBER : STACK_INTEGER));
        break;
    case OP_RET:
        if (machine->result.kinds != 0)
            pop_as(machine, machine->result);
        __attribute__((fallthrough));
    case OP_JMP:
        need_empty(machine);
        break;
    case OP_LEAVE:
    case OP_LEAVE_S:
        machine->stack.count = 0;
        break;
    case OP_LDTOKEN: {
        const struct operand_facts *operand = operand_of(code->checker, machine->at->token);
        push_handle(machine, operand->signature == NULL  ? "RuntimeTypeHandle"
                             : operand_is_field(operand) ? "RuntimeFieldHandle"
                                                         : "RuntimeMethodHandle");
        break;
    }
    case OP_REFANYTYPE:
        pop_as(machine, value_of_builtin(ELEMENT_TYPED_REFERENCE));
        push_handle(machine, "RuntimeTypeHandle");
        break;
    case OP_ARGLIST:
        push_handle(machine, "RuntimeArgumentHandle");
        break;
    default:
        break;
    }
}

static void step_fixed(struct machine *machine, const struct effect *effect)
{
    for (unsigned index = machine->at->info->pops; index-- > 0;)
        pop_kinds(machine, effect->pops[index]);
    if (machine->at->opcode == OP_LOCALLOC || machine->at->opcode == OP_ENDFILTER)
        need_empty(machine);
    push_kinds(machine, effect->push);
}

static void step_paired(struct machine *machine)
{
    unsigned right = pop(machine).kinds, result = kinds_combine(machine->at->opcode, pop(machine).kinds, right);
    need(machine, result != 0, RULE_STACK_KIND);
    push_kinds(machine, machine->at->info->pushes == 0 ? 0 : result);
}

static void step(struct machine *machine)
{
    const struct instruction *at = machine->at;
    struct checker *checker = machine->code->checker;
    const struct effect *effect = &fixed_effects[at->opcode];
    struct variable_access access = variable_access(at);
    if (access.action != VARIABLE_NONE)
        step_variable(machine, access);
    else if (effect->pops[0] != 0 || effect->push != 0)
        step_fixed(machine, effect);
    else if (at->opcode >= OP_LDLEN && at->opcode <= OP_STELEM)
        step_element(machine);
    else if (at->info->flow == FLOW_CALL)
        step_call(machine, operand_of(checker, at->token));
    else if (at->info->operand == OPERAND_FIELD)
        step_field(machine, operand_of(checker, at->token));
    else if (at->info->operand == OPERAND_TYPE)
        step_type(machine, operand_of(checker, at->token)->type);
    else if (kinds_are_paired(at->opcode))
        step_paired(machine);
    else
        step_other(machine);
}

/* Brings the stack to a meeting, which waits to be followed if that is news to it. */
static void arrive(struct machine *machine, const struct instruction *target)
{
    const struct code *code = machine->code;
    struct meeting *meeting = &machine->meetings[code_index(code, target)];
    size_t count = machine->stack.count;
    bool changed = !meeting->reached;
    if (machine->failed || (machine->failed = !checker_spend(code->checker, 1 + count, code->method)))
        return;
    if (!meeting->reached) {
        meeting->reached = true;
        meeting->stack = (struct values){arena_copy(code->arena, machine->stack.items, count * sizeof(struct value)),
                                         (uint32_t)count};
    }
    need(machine, meeting->stack.count == count, RULE_STACK_MERGE);
    for (size_t index = 0; index < count && !machine->failed; index++) {
        struct value *known = &meeting->stack.items[index], merged = value_merge(*known, machine->stack.items[index]);
        need(machine, merged.kinds != 0, RULE_STACK_MERGE);
        changed |= merged.kinds != known->kinds || merged.unfit != known->unfit;
        *known = merged;
    }
    if (changed && !meeting->waiting) {
        meeting->waiting = true;
        VECTOR_PUSH(code->arena, machine->waiting, target);
    }
}

static void follow(struct machine *machine, const struct instruction *start)
{
    const struct code *code = machine->code;
    struct meeting *meeting = &machine->meetings[code_index(code, start)];
    meeting->waiting = false;
    machine->stack.count = 0;
    for (uint32_t index = 0; index < meeting->stack.count; index++)
        VECTOR_PUSH(code->arena, machine->stack, meeting->stack.items[index]);
    for (machine->at = start; !machine->failed; machine->at++) {
        const struct instruction *at = machine->at;
        const struct region *region = code->regions[code_index(code, at)];
        if (region->kind == REGION_TRY && region->start == at->start)
            need_empty(machine);
        step(machine);
        for (uint32_t index = 0; index < at->target_count; index++)
            arrive(machine, code_target(code, at, index));
        if (!falls_through(at))
            break;
        if (machine->meetings[code_index(code, at + 1)].is_target) {
            arrive(machine, at + 1);
            break;
        }
    }
    machine->failed |= !checker_spend(code->checker, (size_t)(machine->at - start), code->method);
}

/* Control starts at the first instruction and at each handler and filter. */
static void start_at(struct machine *machine, uint32_t offset, bool has_exception)
{
    machine->at = code_at(machine->code, offset);
    machine->stack.count = 0;
    push_kinds(machine, has_exception ? STACK_OBJECT : 0);
    arrive(machine, machine->at);
}

bool check_stack(struct code *code)
{
    struct machine machine = {.code = code,
                              .meetings = ARENA_ARRAY(code->arena, struct meeting, code->instructions.count)};
    machine.result = code->self->values.items[0];
    /* An async method returns what its task yields, and the runtime makes the task. */
    if (checker_cell(code->checker, code->method, METHOD_DEF_IMPL_FLAGS) & CODE_ASYNC)
        awaited_type(code->checker, code->method, &machine.result);
    VECTOR_EACH (instruction, code->instructions)
        for (uint32_t index = 0; index < instruction->target_count; index++)
            machine.meetings[code_index(code, code_target(code, instruction, index))].is_target = true;
    for (uint32_t index = 0; index < code->body->clause_count; index++) {
        const struct clause *clause = &code->body->clauses[index];
        start_at(&machine, clause->handler_offset, clause->kind < CLAUSE_FINALLY);
        if (clause->kind == CLAUSE_FILTER)
            start_at(&machine, clause->token_or_filter, true);
    }
    start_at(&machine, 0, false);
    while (machine.waiting.count != 0 && !machine.failed)
        follow(&machine, machine.waiting.items[--machine.waiting.count]);
    return !machine.failed;
}
