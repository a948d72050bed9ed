/* The places that a value is copied through. Each route takes it from the stack and puts it back. */
#include "corpora/generate/layout/layout.h"

uint32_t trip_stash(const struct trip *trip)
{
    uint32_t local = code_local(trip->code, trip->type);
    emit_store(trip->code, local);
    return local;
}

static void through_local(const struct trip *trip)
{
    emit_load(trip->code, trip_stash(trip));
}

/* The source is cleared before the copy is read, so the copy must be one. */
static void through_address(const struct trip *trip)
{
    struct code *code = trip->code;
    uint32_t source = trip_stash(trip), copy = code_local(code, trip->type);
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
    uint32_t before = trip_stash(trip);
    struct guarded guarded = code_try(code);
    emit_load(code, before);
    take_route(trip);
    uint32_t inside = trip_stash(trip);
    code_finally(code, &guarded);
    emit_load(code, inside);
    uint32_t after = trip_stash(trip);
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

void maybe_collect(const struct trip *trip)
{
    struct layout_program *program = trip->program;
    if (program->collect != NULL || !program->shape->has_pointers || !uses(program->generator, LAYOUT_COLLECTION, 3))
        return;
    program->collect = define_collect(program);
    emit_token(trip->code, OP_CALL, program->collect->id);
    emit(trip->code, OP_POP);
}

const struct form *holder_of(struct layout_program *program, const struct form *type)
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

static void through_field(const struct trip *trip)
{
    const struct form *holder = holder_of(trip->program, trip->type);
    uint32_t value = trip_stash(trip);
    emit_token(trip->code, OP_NEWOBJ, default_constructor_of(trip->code->module, holder));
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
    uint32_t values[] = {code_local(code, trip->type), trip_stash(trip)};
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

void take_route(const struct trip *trip)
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
