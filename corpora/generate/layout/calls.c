/* The route through a call, where the calling convention decides how a value travels. */
#include "corpora/generate/layout/layout.h"

enum { CROWD_LIMIT = 9 };

/* A method that returns one of its arguments. The others use up registers, and are checked too. */
struct callee {
    const struct form *parameters[CROWD_LIMIT + 2];
    uint32_t count, position;
    struct token token;
    const struct form *owner; /* NULL for a static method */
};

static void pick_parameters(struct generator *generator, struct callee *callee)
{
    static const enum element crowds[][2] = {
        {ELEMENT_I4, ELEMENT_I8}, {ELEMENT_R8, ELEMENT_R4}, {ELEMENT_I4, ELEMENT_R8}};
    bool crowded = uses(generator, LAYOUT_CROWDED_CALL, 1);
    const enum element *crowd = PICK(generator, crowds);
    callee->position = crowded ? pick(generator, CROWD_LIMIT + 1) : 0;
    callee->count = callee->position + 1 + crowded;
    for (uint32_t index = 0; index < callee->count; index++)
        callee->parameters[index] = form_builtin(crowd[index % 2]);
}

static const struct form *callee_signature(struct module *module, struct callee *callee, uint8_t convention,
                                           uint32_t generic_count, const struct form *type)
{
    callee->parameters[callee->position] = type;
    return form_function(module, convention, generic_count, type,
                         (struct form_list){callee->parameters, callee->count});
}

static void write_callee(const struct trip *trip, const struct callee *callee)
{
    struct code *code = trip->code;
    uint32_t first = callee->owner != NULL;
    struct label wrong = code_label(code);
    for (uint32_t index = 0; index < callee->count; index++) {
        if (index != callee->position) {
            emit_argument(code, first + index);
            emit_number(code, callee->parameters[index], index + 1);
            emit_branch(code, OP_BNE_UN, wrong);
        }
    }
    maybe_collect(trip);
    emit_argument(code, first + callee->position);
    if (one_in(trip->program->generator, 2))
        take_route(trip);
    if (callee->count > 1) {
        emit(code, OP_RET);
        code_place(code, wrong);
        emit_default(code, trip->type);
    }
    code_return(code);
}

/* The second argument makes the code shared, whatever the first is. */
static void define_generic_callee(struct trip *inner, struct callee *callee)
{
    struct module *module = inner->program->module;
    struct generator *generator = inner->program->generator;
    const struct form *argument = inner->type, *variable = form_method_variable(module, 0);
    bool opens = argument->element == ELEMENT_GENERIC_INSTANCE && !one_in(generator, 3);
    inner->type = opens ? form_instance(module, argument, FORMS(variable)) : variable;
    inner->code = begin_helper(generator, "Pass", pick_compilation(generator),
                               callee_signature(module, callee, CONVENTION_GENERIC, 2, inner->type));
    define_variable(module, inner->code->method, 0);
    define_variable(module, inner->code->method, 0);
    callee->token =
        method_with(module, inner->code->method->id,
                    FORMS(opens ? argument->parts.items[0] : argument, one_in(generator, 2) ? FORM_STRING : FORM_INT));
}

static void define_instance_callee(struct trip *inner, struct callee *callee)
{
    struct layout_program *program = inner->program;
    struct module *module = program->module;
    callee->owner = holder_of(program, FORM_STRING);
    struct row *method =
        define_method(module, program->holder, helper_name(program->generator, "Pass"), PUBLIC_NEW_SLOT,
                      callee_signature(module, callee, CONVENTION_HAS_THIS, 0, inner->type));
    row_set_value(method, METHOD_DEF_IMPL_FLAGS, pick_compilation(program->generator));
    inner->code = code_begin(module, method);
    callee->token = member_on(module, method, callee->owner);
}

static void define_callee(const struct trip *trip, struct callee *callee)
{
    struct generator *generator = trip->program->generator;
    struct trip inner = {trip->program, NULL, trip->type, .in_callee = true};
    pick_parameters(generator, callee);
    unsigned kind = pick_feature(generator, CALLEE_STATIC, WAY_DIRECT - CALLEE_STATIC);
    if (kind == CALLEE_GENERIC && !trip->program->shape->is_byref_like) {
        define_generic_callee(&inner, callee);
    } else if (kind == CALLEE_INSTANCE) {
        define_instance_callee(&inner, callee);
    } else {
        inner.code = begin_helper(generator, "Pass", pick_compilation(generator),
                                  callee_signature(generator->module, callee, CONVENTION_DEFAULT, 0, trip->type));
        callee->token = inner.code->method->id;
    }
    write_callee(&inner, callee);
}

/* Returns the Invoke of the delegate that it makes around the receiver on the stack. */
static struct token emit_delegate(const struct trip *trip, struct callee *callee)
{
    struct module *module = trip->program->module;
    const struct form *invoke = callee_signature(module, callee, CONVENTION_HAS_THIS, 0, trip->type);
    const char *name = helper_name(trip->program->generator, "Passer");
    const struct form *type = form_of(module, define_delegate(module, name, invoke));
    if (callee->owner == NULL)
        emit(trip->code, OP_LDNULL);
    emit_token(trip->code, OP_LDFTN, callee->token);
    emit_new_delegate(trip->code, type);
    return method_named(module, type, "Invoke", invoke);
}

static void emit_passing(const struct trip *trip, struct callee *callee, unsigned way)
{
    struct code *code = trip->code;
    uint32_t value = trip_stash(trip);
    code->max_stack = CROWD_LIMIT + 4;
    if (callee->owner != NULL)
        emit_token(code, OP_NEWOBJ, default_constructor_of(code->module, callee->owner));
    struct token target = way == WAY_DELEGATE ? emit_delegate(trip, callee) : callee->token;
    for (uint32_t index = 0; index < callee->count; index++) {
        if (index == callee->position)
            emit_load(code, value);
        else
            emit_number(code, callee->parameters[index], index + 1);
    }
    if (way == WAY_CALLI) {
        emit_token(code, OP_LDFTN, target);
        emit_function_veil(trip->program->generator, code);
        emit_calli(code, callee_signature(code->module, callee, callee->owner == NULL ? 0 : CONVENTION_HAS_THIS, 0,
                                          trip->type));
        return;
    }
    if (way == WAY_TAIL)
        emit(code, OP_TAIL);
    emit_token(code, way == WAY_DELEGATE || callee->owner != NULL ? OP_CALLVIRT : OP_CALL, target);
}

void through_call(const struct trip *trip)
{
    if (trip->in_callee) {
        emit_load(trip->code, trip_stash(trip));
        return;
    }
    struct generator *generator = trip->program->generator;
    struct callee callee = {0};
    define_callee(trip, &callee);
    unsigned way = pick_feature(generator, WAY_DIRECT, LAYOUT_CROWDED_CALL - WAY_DIRECT);
    struct trip caller = *trip;
    if (way == WAY_TAIL) {
        caller.code = begin_helper(generator, "Forward", CODE_NO_INLINING,
                                   form_static(generator->module, trip->type, FORMS(trip->type)));
        emit_argument(caller.code, 0);
    }
    emit_passing(&caller, &callee, way);
    if (way == WAY_TAIL)
        emit_token(trip->code, OP_CALL, code_return(caller.code)->id);
}
