/* The places that a value is copied through. Each route takes it from the stack and puts it back. */
#include "corpora/generate/layout/layout.h"

enum { CROWD_LIMIT = 9 };

struct trip {
    struct layout_program *program;
    struct code *code;
    const struct form *type; /* as this code names it */
    bool in_callee;          /* where the type may hold a variable, and no more calls are made */
};

static void take_route(const struct trip *trip);

static uint32_t stash(const struct trip *trip)
{
    uint32_t local = code_local(trip->code, trip->type);
    emit_store(trip->code, local);
    return local;
}

static void through_local(const struct trip *trip)
{
    emit_load(trip->code, stash(trip));
}

/* The source is cleared before the copy is read, so the copy must be one. */
static void through_address(const struct trip *trip)
{
    struct code *code = trip->code;
    uint32_t source = stash(trip), copy = code_local(code, trip->type);
    bool at_once = one_in(trip->program->generator, 2);
    emit_address(code, copy);
    (at_once ? emit_address : emit_load)(code, source);
    emit_type(code, at_once ? OP_CPOBJ : OP_STOBJ, trip->type);
    emit_address(code, source);
    emit_type(code, OP_INITOBJ, trip->type);
    emit_address(code, copy);
    emit_type(code, OP_LDOBJ, trip->type);
}

static void through_handler(const struct trip *trip)
{
    struct code *code = trip->code;
    uint32_t before = stash(trip);
    struct guarded guarded = code_try(code);
    emit_load(code, before);
    take_route(trip);
    uint32_t inside = stash(trip);
    code_finally(code, &guarded);
    emit_load(code, inside);
    uint32_t after = stash(trip);
    code_end_try(code, &guarded);
    emit_load(code, after);
}

/* The new array overwrites the place that objects have moved from. */
static const struct row *define_collect(struct layout_program *program)
{
    struct module *module = program->module;
    struct code *code =
        begin_helper(program->generator, "Collect", CODE_NO_INLINING, form_static(module, FORM_OBJECT, NO_FORMS));
    emit_int(code, 0);
    emit_token(code, OP_CALL,
               method_named(module, form_core_class(module, "System", "GC"), "Collect",
                            form_static(module, FORM_VOID, FORMS(FORM_INT))));
    emit_int(code, 64);
    emit_type(code, OP_NEWARR, FORM_LONG);
    return code_return(code);
}

/* A collection costs more than all the rest of a program, so a program has at most one. */
static void maybe_collect(const struct trip *trip)
{
    struct layout_program *program = trip->program;
    if (program->collect != NULL || !program->shape->has_pointers || !uses(program->generator, LAYOUT_COLLECTION, 3))
        return;
    program->collect = define_collect(program);
    emit_token(trip->code, OP_CALL, program->collect->id);
    emit(trip->code, OP_POP);
}

/* class Holder<T> { uint8 before; T held; } */
static const struct form *holder_of(struct layout_program *program, const struct form *type)
{
    struct module *module = program->module;
    if (program->holder == NULL) {
        const struct form *variable = form_variable(module, 0);
        const struct row *holder = program->holder = define_class(module, "Holder`1", 0, NULL);
        define_variable(module, holder, 0);
        define_default_constructor(module, holder);
        define_field(module, holder, "before", ACCESS_PUBLIC, form_builtin(ELEMENT_U1));
        program->held = define_field(module, holder, "held", ACCESS_PUBLIC, variable);
    }
    return form_instance(module, form_of(module, program->holder), FORMS(type));
}

static void emit_new_holder(const struct trip *trip, const struct form *holder)
{
    emit_token(trip->code, OP_NEWOBJ, default_constructor_of(trip->program->module, holder));
}

static void through_field(const struct trip *trip)
{
    const struct form *holder = holder_of(trip->program, trip->type);
    uint32_t value = stash(trip);
    emit_new_holder(trip, holder);
    emit(trip->code, OP_DUP);
    emit_load(trip->code, value);
    emit_member(trip->code, OP_STFLD, trip->program->held, holder);
    maybe_collect(trip);
    emit_member(trip->code, OP_LDFLD, trip->program->held, holder);
}

static void through_static(const struct trip *trip)
{
    struct layout_program *program = trip->program;
    struct module *module = program->module;
    const struct form *owner = trip->in_callee || one_in(program->generator, 3) ? holder_of(program, trip->type) : NULL;
    const struct row *field = define_field(module, owner == NULL ? program->generator->program : program->holder,
                                           helper_name(program->generator, "kept"), PUBLIC_STATIC,
                                           owner == NULL ? trip->type : form_variable(module, 0));
    if (one_in(program->generator, 4))
        define_attribute(module, field, "System", "ThreadStaticAttribute", NULL);
    emit_member(trip->code, OP_STSFLD, field, owner);
    maybe_collect(trip);
    emit_member(trip->code, OP_LDSFLD, field, owner);
}

/* The last element is written, then a zero into the first, which must not reach it. */
static void through_array(const struct trip *trip)
{
    struct code *code = trip->code;
    uint32_t rank = one_in(trip->program->generator, 4) ? 2 : 0, indexes = rank == 0 ? 1 : rank;
    const struct form *array = rank == 0 ? form_around(code->module, ELEMENT_VECTOR, trip->type)
                                         : form_array(code->module, trip->type, rank, BYTES_NONE);
    uint32_t values[] = {code_local(code, trip->type), stash(trip)};
    emit_ints(code, 2, indexes);
    emit_new_array(code, array);
    for (int32_t index = 1; index >= 0; index--) {
        emit(code, OP_DUP);
        emit_ints(code, index, indexes);
        emit_load(code, values[index]);
        emit_element(code, OP_STELEM, array);
    }
    if (one_in(trip->program->generator, 4)) {
        emit_token(code, OP_CALL,
                   method_named(code->module, form_core_class(code->module, "System", "Array"), "Clone",
                                form_method(code->module, FORM_OBJECT, NO_FORMS)));
        emit_type(code, OP_CASTCLASS, array);
    }
    maybe_collect(trip);
    emit_ints(code, 1, indexes);
    emit_element(code, OP_LDELEM, array);
}

static void emit_round_trip(const struct trip *trip, const struct form *boxed)
{
    emit_type(trip->code, OP_BOX, boxed);
    if (one_in(trip->program->generator, 2))
        emit_hide(trip->program->generator, trip->code, FORM_OBJECT);
    maybe_collect(trip);
}

static void through_box(const struct trip *trip)
{
    emit_round_trip(trip, trip->type);
    emit_type(trip->code, OP_UNBOX_ANY, trip->type);
}

/* A boxed Nullable is a boxed value, so the runtime copies between two layouts on each side. */
static void through_nullable(const struct trip *trip)
{
    if (trip->program->shape->is_class || trip->type->element == ELEMENT_METHOD_VARIABLE) {
        through_box(trip);
        return;
    }
    const struct form *nullable = form_nullable(trip->code->module, trip->type);
    emit_wrap(trip->code, nullable);
    emit_round_trip(trip, nullable);
    emit_type(trip->code, OP_UNBOX_ANY, nullable);
    emit_unwrap(trip->code, nullable);
}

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
    uint32_t value = stash(trip);
    code->max_stack = CROWD_LIMIT + 4;
    if (callee->owner != NULL)
        emit_new_holder(trip, callee->owner);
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

static void through_call(const struct trip *trip)
{
    if (trip->in_callee) {
        through_local(trip);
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

static void take_route(const struct trip *trip)
{
    static void (*const routes[])(const struct trip *) = {
        through_local,  through_address, through_call, through_field,
        through_static, through_array,   through_box,  through_nullable,
    };
    size_t offered = trip->program->shape->is_byref_like ? ROUTE_FIELD - ROUTE_LOCAL : COUNT_OF(routes);
    struct generator *generator = trip->program->generator;
    if (uses(generator, ROUTE_CALL, 3))
        through_call(trip);
    else
        routes[pick_feature(generator, ROUTE_LOCAL, (unsigned)offered) - ROUTE_LOCAL](trip);
    maybe_collect(trip);
}

void emit_route(struct layout_program *program, struct code *code)
{
    struct trip trip = {program, code, program->shape->form, .in_callee = false};
    if (uses(program->generator, LAYOUT_HANDLER, 8))
        through_handler(&trip);
    else
        take_route(&trip);
}
