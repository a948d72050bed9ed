#include "lib/program/predict.h"

#include "lib/program/machine/machine.h"

enum { OBSERVATION_STEPS = 200 * 1000, PROGRAM_STEPS = 1000 * 1000 };

static struct answer no_answer(const char *reason)
{
    return (struct answer){.kind = ANSWER_NONE, .text = reason};
}

static struct answer answer_of_exception(struct machine *machine, const struct object *exception)
{
    if (!machine_is_framework(machine, exception->type))
        return no_answer("it depends on the name of one of the program's types");
    return (struct answer){.kind = ANSWER_EXCEPTION, .text = type_name(machine->program->arena, exception->type)};
}

static struct answer observe(struct machine *machine, struct token token)
{
    const struct load_failure *failure = NULL;
    const struct method *method =
        method_from_token(machine->thread, machine->program->assembly, token, (struct generic_context){0}, &failure);
    if (method == NULL || method->owner->open || method->arguments.count != 0 ||
        type_load(machine->thread, method->owner) != NULL)
        return no_answer("the class of the observations does not load");
    struct value result = {0};
    const struct object *exception = machine_try_call(machine, (struct invocation){.method = method}, &result);
    machine_initialize_mentioned(machine);
    if (loader_exhausted(machine->thread))
        return no_answer("the loader gave up");
    if (exception != NULL)
        return answer_of_exception(machine, exception);
    return result.doubt != DOUBT_NONE ? no_answer(machine_doubts[result.doubt])
                                      : (struct answer){.kind = ANSWER_VALUE, .value = (int32_t)result.integer};
}

/* Later observations then go on from the statics as they are, so that a cause can explain those too. */
static bool is_stopped_by_switch(const struct machine *machine)
{
    return machine->program->framework.deviations != 0 &&
           (machine->reason == NULL || strcmp(machine->reason, DEVIATION_ANY_END) == 0 ||
            strcmp(machine->reason, DEVIATION_ANY_ANSWER) == 0);
}

static struct answer observe_or_give_up(struct machine *machine, struct token token)
{
    if (setjmp(machine->escape) == 0)
        return observe(machine, token);
    machine->top = NULL;
    machine->nesting = machine->inlining = 0;
    if (!is_stopped_by_switch(machine) || machine->initializing != NULL)
        machine_lose_statics(machine);
    return machine->reason == NULL ? (struct answer){.kind = ANSWER_STOP, .text = "a crash"}
                                   : no_answer(machine->reason);
}

struct answers program_predict(struct program *program, const struct coverage *coverage)
{
    ARENA_SCOPED(scratch);
    struct machine machine = {.program = program,
                              .thread = &program->thread,
                              .arena = &scratch,
                              .coverage = coverage,
                              .records.arena = &scratch};
    size_t count = program->observations.count;
    struct answers answers = {ARENA_ARRAY(program->arena, struct answer, count), count};
    uint64_t steps = PROGRAM_STEPS;
    for (size_t index = 0; index < count; index++) {
        machine.observation = index;
        machine.steps = size_min(steps, OBSERVATION_STEPS);
        steps -= machine.steps;
        answers.items[index] = observe_or_give_up(&machine, program->observations.items[index].method);
        steps += machine.steps;
    }
    return answers;
}
