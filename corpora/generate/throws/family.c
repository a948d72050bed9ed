/* What surrounds an operation: where its operands come from, what becomes of its result, and which handlers wait. */
#include "corpora/generate/throws/throws.h"

enum { VARIABLE_LIMIT = 3, STACK_LIMIT = 20, TRACE_WEIGHT = 1 << 16, CAUGHT = 99 };

const struct form *site_name(struct site *site, const struct form *type)
{
    if (!site->is_generic || site->arguments.count == VARIABLE_LIMIT || one_in(site->generator, 4))
        return type;
    bool opens = type->parts.count == 1 && form_is_reference(type) && one_in(site->generator, 2);
    const struct form *variable = form_method_variable(site->module, (uint32_t)site->arguments.count);
    VECTOR_PUSH(site->module->arena, site->arguments, opens ? type->parts.items[0] : type);
    return !opens                                      ? variable
           : type->element == ELEMENT_GENERIC_INSTANCE ? form_instance(site->module, type, FORMS(variable))
                                                       : form_array_like(site->module, type, variable);
}

static struct token trace_field(struct throws_program *program)
{
    if (program->trace == NULL)
        program->trace = define_field(program->module, program->generator->program, "trace", PUBLIC_STATIC, FORM_INT);
    return program->trace->id;
}

/* I.12.6.4: side effects and exceptions keep their order. */
static void emit_effect(struct site *site)
{
    if (!site->is_traced)
        return;
    emit_token(site->code, OP_LDSFLD, trace_field(site->program));
    emit_int(site->code, 1);
    emit(site->code, OP_ADD);
    emit_token(site->code, OP_STSFLD, trace_field(site->program));
}

static void emit_unknown(struct site *site, int32_t value)
{
    emit_int(site->code, value);
    emit_hide(site->generator, site->code, FORM_INT);
}

/* The compiler sees the operand, but also a path on which it is zero. */
static void emit_join(struct site *site, const struct form *type)
{
    struct code *code = site->code;
    uint32_t local = code_local(code, type);
    struct label joined = code_label(code);
    emit_store(code, local);
    emit_unknown(site, 1);
    emit_branch(code, OP_BRTRUE, joined);
    emit_default(code, type);
    emit_store(code, local);
    code_place(code, joined);
    emit_load(code, local);
}

void emit_veil(struct site *site, const struct form *type)
{
    struct generator *generator = site->generator;
    unsigned veil = pick_feature(generator, OPERAND_IN_SIGHT, one_in(generator, 2) ? SORT_CLASS - OPERAND_IN_SIGHT : 1);
    if (veil == OPERAND_HIDDEN) {
        emit_hide(generator, site->code, type);
    } else if (veil == OPERAND_IN_STATIC) {
        const struct row *field =
            define_field(site->module, generator->program, helper_name(generator, "kept"), PUBLIC_STATIC, type);
        emit_token(site->code, OP_STSFLD, field->id);
        emit_token(site->code, OP_LDSFLD, field->id);
    } else if (veil == OPERAND_JOINED) {
        emit_join(site, type);
    }
    if (one_in(generator, 3))
        emit_effect(site);
}

/* Of anything but an integer, this tells only whether it is there. */
static void emit_as_int(struct code *code, const struct form *type)
{
    if (type->element == ELEMENT_BYREF) {
        type = type->parts.items[0];
        emit_type(code, OP_LDOBJ, type);
    }
    if (form_is_reference(type) || form_is_real(type) || type->element == ELEMENT_FUNCTION_POINTER) {
        emit_is_something(code, type);
    } else if (element_size(type->element) == 0) {
        emit_type(code, OP_BOX, type);
        emit_is_something(code, FORM_OBJECT);
    } else if (element_size(type->element) == 8) {
        emit(code, OP_CONV_I4);
    }
}

static struct token ignoring_method(struct throws_program *program)
{
    if (program->ignore == NULL)
        program->ignore = code_return(
            begin_helper(program->generator, "Ignore", 0, form_static(program->module, FORM_VOID, FORMS(FORM_INT))));
    return program->ignore->id;
}

static void emit_discard(struct site *site, const struct form *type, unsigned fate)
{
    struct code *code = site->code;
    if (fate == RESULT_POPPED) {
        emit(code, OP_POP);
    } else if (fate == RESULT_DEAD) {
        emit_store(code, code_local(code, type->element == ELEMENT_FUNCTION_POINTER ? FORM_NATIVE_INT : type));
    } else if (fate == RESULT_IGNORED) {
        emit_as_int(code, type);
        emit_token(code, OP_CALL, ignoring_method(site->program));
    } else {
        struct label next = code_label(code);
        emit_as_int(code, type);
        emit_branch(code, OP_BRTRUE, next);
        code_place(code, next);
    }
}

/* Leaves an int32. */
static void emit_operation(struct site *site, unsigned kind)
{
    static operation *const operations[] = {write_cast, write_unbox, write_store,      write_bounds,
                                            write_size, write_null,  write_arithmetic, write_conversion};
    site->code->max_stack = STACK_LIMIT;
    const struct form *type = operations[kind](site);
    unsigned fate =
        pick_feature(site->generator, RESULT_USED, one_in(site->generator, 4) ? 1 : OPERAND_IN_SIGHT - RESULT_USED);
    if (type != FORM_VOID && (fate == RESULT_USED || fate == RESULT_ABSORBED)) {
        emit_as_int(site->code, type);
        if (fate == RESULT_ABSORBED) {
            emit_int(site->code, 0);
            emit(site->code, one_in(site->generator, 2) ? OP_MUL : OP_AND);
        }
        return;
    }
    if (type != FORM_VOID)
        emit_discard(site, type, fate);
    emit_int(site->code, 0);
}

/* The helper has as many variables as its code has come to name. */
static struct token end_helper(struct site *site)
{
    struct module *module = site->module;
    struct row *method = code_return(site->code);
    struct form_list arguments = {site->arguments.items, (uint32_t)site->arguments.count};
    if (arguments.count != 0)
        row_set_bytes(method, METHOD_DEF_SIGNATURE,
                      form_method_blob(form_function(module, CONVENTION_GENERIC, arguments.count, FORM_INT, NO_FORMS)));
    for (uint32_t index = 0; index < arguments.count; index++)
        define_variable(module, method, 0);
    return method_with(module, method->id, arguments);
}

static void emit_placed(struct site *site, unsigned kind)
{
    struct site inner = *site;
    inner.is_generic = uses(site->generator, THROWS_GENERIC_CODE, 2) && kind < OPERATION_ARITHMETIC;
    bool is_inlined = uses(site->generator, THROWS_INLINED, 3);
    if (inner.is_generic || is_inlined)
        inner.code = begin_helper(site->generator, "Try", is_inlined ? CODE_AGGRESSIVE_INLINING : CODE_NO_INLINING,
                                  form_static(site->module, FORM_INT, NO_FORMS));
    emit_operation(&inner, kind);
    if (inner.code != site->code)
        emit_token(site->code, OP_CALL, end_helper(&inner));
    site->exception = inner.exception;
}

static unsigned pick_operation(struct generator *generator)
{
    return pick_feature(generator, OPERATION_CAST, RESULT_USED - OPERATION_CAST);
}

void emit_interlude(struct site *site)
{
    if (site->is_nested || !uses(site->generator, THROWS_NESTED, 5))
        return;
    struct site inner = *site;
    inner.is_nested = true;
    inner.is_caught = false;
    emit_operation(&inner, pick_operation(site->generator));
    site->arguments = inner.arguments;
    emit_int(site->code, 0);
    emit(site->code, OP_AND);
    emit(site->code, OP_ADD);
}

/* Of two operations in one expression, the first must throw first. */
static void emit_expression(struct site *site, unsigned kind)
{
    bool is_pair = uses(site->generator, THROWS_PAIR, 4);
    site->is_caught &= !is_pair;
    emit_placed(site, kind);
    if (is_pair) {
        emit_effect(site);
        emit_placed(site, pick_operation(site->generator));
        emit(site->code, OP_SUB);
    }
}

/* An operation that is hoisted out of a loop must not throw too early, or where the loop does not run. */
static void emit_statement(struct site *site, unsigned kind, uint32_t result)
{
    struct code *code = site->code;
    struct label test = code_label(code), done = code_label(code);
    bool loops = uses(site->generator, THROWS_LOOP, 4);
    uint32_t left = loops ? code_local(code, FORM_INT) : 0;
    if (loops) {
        emit_unknown(site, (int32_t)pick(site->generator, 3));
        emit_store(code, left);
        code_place(code, test);
        emit_load(code, left);
        emit_branch(code, OP_BRFALSE, done);
    }
    emit_effect(site);
    emit_expression(site, kind);
    emit_store(code, result);
    emit_effect(site);
    if (loops) {
        emit_load(code, left);
        emit_int(code, 1);
        emit(code, OP_SUB);
        emit_store(code, left);
        emit_branch(code, OP_BR, test);
        code_place(code, done);
    }
}

static void emit_handler(struct site *site, struct guarded *guarded, bool filters)
{
    const struct form *exception = form_core_class(site->module, "System", site->exception);
    if (filters) {
        code_filter(site->code, guarded);
        emit_type(site->code, OP_ISINST, exception);
        emit_as_int(site->code, FORM_OBJECT);
        emit_effect(site);
        code_end_filter(site->code, guarded);
    } else {
        code_catch(site->code, guarded, exception);
    }
    emit(site->code, OP_POP);
}

/* The answer holds the count of side effects, and the result as the handler finds it. */
static void emit_guarded(struct site *site, unsigned kind, uint32_t result)
{
    struct code *code = site->code;
    unsigned guard = pick_feature(site->generator, GUARD_CATCH, THROWS_GUARDED - GUARD_CATCH);
    site->is_traced = site->is_caught = true;
    emit_int(code, 0);
    emit_token(code, OP_STSFLD, trace_field(site->program));
    struct guarded outer = code_try(code), inner = code_try(code);
    emit_int(code, CAUGHT);
    emit_store(code, result);
    emit_statement(site, kind, result);
    if (guard == GUARD_FINALLY || guard == GUARD_FAULT) {
        (guard == GUARD_FINALLY ? code_finally : code_fault)(code, &inner);
        emit_effect(site);
        code_end_try(code, &inner);
    }
    emit_handler(site, &outer, guard == GUARD_FILTER);
    code_end_try(code, &outer);
    emit_token(code, OP_LDSFLD, trace_field(site->program));
    emit_int(code, TRACE_WEIGHT);
    emit(code, OP_MUL);
    emit_load(code, result);
    emit(code, OP_ADD);
}

static void observe(struct throws_program *program)
{
    struct generator *generator = program->generator;
    unsigned kind = pick_operation(generator);
    struct site site = {program, generator, program->module,
                        .code = begin_observation(generator, kind <= OPERATION_UNBOX ? "cast" : "throw")};
    uint32_t result = code_local(site.code, FORM_INT);
    if (uses(generator, THROWS_GUARDED, 3)) {
        emit_guarded(&site, kind, result);
    } else {
        emit_statement(&site, kind, result);
        emit_load(site.code, result);
    }
    code_return(site.code);
}

static void build(struct generator *generator)
{
    struct throws_program program = {.generator = generator, .module = generator->module};
    for (uint32_t count = 5 + pick(generator, 6); count > 0; count--)
        observe(&program);
}

static const struct feature features[THROWS_FEATURE_COUNT] = {
    [OPERATION_CAST] = {"cast", 0},
    [OPERATION_UNBOX] = {"unbox", 0},
    [OPERATION_STORE] = {"array-store", 0},
    [OPERATION_BOUNDS] = {"bounds", 0},
    [OPERATION_SIZE] = {"array-size", 0},
    [OPERATION_NULL] = {"null", 0},
    [OPERATION_ARITHMETIC] = {"arithmetic", 0},
    [OPERATION_CONVERSION] = {"conversion", 0},
    [RESULT_USED] = {"used", 0},
    [RESULT_POPPED] = {"popped", 0},
    [RESULT_DEAD] = {"dead-local", 0},
    [RESULT_ABSORBED] = {"absorbed", 0},
    [RESULT_IGNORED] = {"ignored-argument", 0},
    [RESULT_BRANCHED] = {"empty-branch", 0},
    [OPERAND_IN_SIGHT] = {"in-sight", 0},
    [OPERAND_HIDDEN] = {"hidden", 0},
    [OPERAND_IN_STATIC] = {"in-static", 0},
    [OPERAND_JOINED] = {"joined", 0},
    [SORT_CLASS] = {"class", 0},
    [SORT_VALUE] = {"value", 0},
    [SORT_NULLABLE] = {"nullable", 0},
    [SORT_ARRAY] = {"array", 0},
    [SORT_GENERIC] = {"variance", 0},
    [GUARD_CATCH] = {"catch", 0},
    [GUARD_FILTER] = {"filter", 0},
    [GUARD_FINALLY] = {"finally", 0},
    [GUARD_FAULT] = {"fault", 0},
    [THROWS_GUARDED] = {"side-effects", 0},
    [THROWS_INLINED] = {"inlined", 0},
    [THROWS_GENERIC_CODE] = {"generic-code", 0},
    [THROWS_PAIR] = {"pair", 0},
    [THROWS_NESTED] = {"nested", 0},
    [THROWS_LOOP] = {"loop", 0},
    [THROWS_GENERAL_ARRAY] = {"general-array", 0},
    [THROWS_ENUM] = {"enum", 0},
    [THROWS_FAR_FIELD] = {"far-field", 0},
    [THROWS_TYPE_TEST] = {"type-test", 0},
    [THROWS_TYPED_REFERENCE] = {"typed-reference", 0},
};

const struct family throws_family = {"throws", 26, build, features, COUNT_OF(features)};
