/* One instruction that a compiler cannot evaluate leaves the whole constructor to run time, so these are short. */
#include "corpora/generate/init/evaluation.h"

enum { EXPRESSION_DEPTH = 2, STACK_SIZE = 24, OBSERVATION_LIMIT = 14 };

static void assign_to(struct evaluation *evaluation, struct place place)
{
    struct store store = begin_store(evaluation, &place, pick_owner_of(evaluation, &place));
    emit_expression(evaluation, place.scalar->number, 1 + pick(evaluation->generator, EXPRESSION_DEPTH));
    end_store(evaluation, &store);
}

static void assign(struct evaluation *evaluation)
{
    assign_to(evaluation, pick_place(evaluation, true));
}

static void loop(struct evaluation *evaluation)
{
    struct code *code = evaluation->code;
    uint32_t turns = code_local(code, FORM_INT);
    struct label again = code_label(code);
    code_place(code, again);
    assign(evaluation);
    emit_load(code, turns);
    emit_int(code, 1);
    emit(code, OP_ADD);
    emit(code, OP_DUP);
    emit_store(code, turns);
    emit_int(code, (int32_t)(2 + pick(evaluation->generator, 3)));
    emit_branch(code, OP_BLT, again);
}

static void guard(struct evaluation *evaluation)
{
    struct code *code = evaluation->code;
    struct guarded guarded = code_try(code);
    assign(evaluation);
    if (one_in(evaluation->generator, 2)) {
        code_finally(code, &guarded);
    } else {
        code_catch(code, &guarded, form_core_class(evaluation->module, "System", "Exception"));
        emit(code, OP_POP);
    }
    assign(evaluation);
    code_end_try(code, &guarded);
}

/* A delegate in a static field, and an observation that calls it. */
static void keep_delegate(struct evaluation *evaluation)
{
    struct generator *generator = evaluation->generator;
    struct module *module = evaluation->module;
    struct code *code = evaluation->code;
    const struct form *invoke = form_method(module, FORM_INT, NO_FORMS);
    if (evaluation->callback == NULL)
        evaluation->callback = define_delegate(module, "Callback", invoke);
    const struct form *callback = form_of(module, evaluation->callback);
    const struct row *field =
        define_field(module, evaluation->owner, member_name(generator, "s"), PUBLIC_STATIC | FIELD_INIT_ONLY, callback);
    uint32_t choice = pick(generator, 3);
    if (choice == 0) {
        struct row *method = define_method(module, evaluation->owner, member_name(generator, "Static"), PUBLIC_STATIC,
                                           form_static(module, FORM_INT, NO_FORMS));
        emit(code, OP_LDNULL);
        emit_member(code, OP_LDFTN, code_return(begin_marked(generator, method)), NULL);
    } else {
        emit_token(code, OP_NEWOBJ, default_constructor_of(module, cell_form(evaluation, one_in(generator, 2))));
        if (choice == 2)
            emit(code, OP_DUP);
        emit_token(code, choice == 2 ? OP_LDVIRTFTN : OP_LDFTN,
                   method_named(module, cell_form(evaluation, false), "Which", invoke));
    }
    emit_new_delegate(code, callback);
    emit_member(code, OP_STSFLD, field, NULL);

    struct code *observation = begin_observation(generator, "init");
    emit_member(
        observation, OP_LDSFLD, field,
        form_substitute(module, form_self(module, evaluation->owner), FORMS(pick_owner_argument(generator)), NO_FORMS));
    emit_token(observation, OP_CALLVIRT, method_named(module, callback, "Invoke", invoke));
    code_return(observation);
}

static void add_statement(struct evaluation *evaluation)
{
    struct generator *generator = evaluation->generator;
    if (uses(generator, INIT_LOOPS, 6))
        loop(evaluation);
    else if (uses(generator, INIT_FAILURES, 10))
        guard(evaluation);
    else if (uses(generator, INIT_DELEGATES, 8))
        keep_delegate(evaluation);
    else if (one_in(generator, 5))
        add_alias(evaluation);
    else if (one_in(generator, 2))
        assign_to(evaluation, add_static_place(evaluation));
    else
        assign(evaluation);
}

static void forget_locals(struct evaluation *evaluation)
{
    size_t kept = 0;
    VECTOR_EACH (place, evaluation->places)
        if (place->kind != PLACE_LOCAL)
            evaluation->places.items[kept++] = *place;
    evaluation->places.count = kept;
}

static void define_owner(struct evaluation *evaluation)
{
    struct generator *generator = evaluation->generator;
    evaluation->precise = !uses(generator, INIT_BEFORE_FIELD_INIT, 2);
    evaluation->owner = define_class(evaluation->module, member_name(generator, "Owner"),
                                     evaluation->precise ? 0 : TYPE_BEFORE_FIELD_INIT, NULL);
    if (uses(generator, INIT_GENERICS, 4))
        define_variable(evaluation->module, evaluation->owner, 0);
    evaluation->code = code_begin(evaluation->module, define_static_constructor(evaluation->module, evaluation->owner));
    evaluation->code->max_stack = STACK_SIZE;
    for (uint32_t left = 1 + pick(generator, 2); left > 0; left--)
        add_places(evaluation);
    for (uint32_t left = 2 + pick(generator, 3); left > 0; left--)
        add_statement(evaluation);
    code_return(evaluation->code);
    forget_locals(evaluation);
}

static void emit_folded(struct evaluation *evaluation, enum number number)
{
    struct code *code = evaluation->code;
    if (number == NUMBER_LONG || number == NUMBER_NATIVE) {
        emit(code, OP_DUP);
        emit_int(code, 29);
        emit(code, OP_SHR_UN);
        emit(code, OP_ADD);
    }
    emit_conversion(evaluation, number, NUMBER_INT);
}

/* It may leave another number there, which a constructor that has not run yet will see. */
static void observe(struct evaluation *evaluation, const struct place *place)
{
    evaluation->code = begin_observation(evaluation->generator, "init");
    const struct form *owner = pick_owner_of(evaluation, place);
    emit_place(evaluation, place, owner);
    emit_folded(evaluation, place->scalar->number);
    if (!place_is_read_only(place) && uses(evaluation->generator, INIT_LATER_STORES, 3)) {
        struct store store = begin_store(evaluation, place, owner);
        emit_int(evaluation->code, (int32_t)(1 + pick(evaluation->generator, 99)));
        emit_conversion(evaluation, NUMBER_INT, place->scalar->number);
        end_store(evaluation, &store);
    }
    code_return(evaluation->code);
}

void build_evaluation(struct generator *generator)
{
    struct evaluation evaluation = {.generator = generator, .module = generator->module};
    for (uint32_t left = 2 + pick(generator, 2); left > 0; left--)
        define_owner(&evaluation);
    evaluation.owner = generator->program;
    size_t count = evaluation.places.count, first = count != 0 && one_in(generator, 2) ? pick(generator, count) : 0;
    for (size_t index = 0; index < count && generator->observation_count < OBSERVATION_LIMIT; index++)
        observe(&evaluation, &evaluation.places.items[(first + index) % count]);
    for (uint32_t left = 2; left > 0 && count != 0; left--)
        observe(&evaluation, &evaluation.places.items[pick(generator, count)]);
}
