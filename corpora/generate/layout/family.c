#include "corpora/generate/layout/layout.h"

/* A ReadyToRun compiler leaves a method with AggressiveOptimization to the JIT. Its code then meets code that has the
 * runtime's own idea of the layout and of the registers. */
uint32_t pick_compilation(struct generator *generator)
{
    if (uses(generator, LAYOUT_JITTED, 2))
        return CODE_NO_INLINING | CODE_AGGRESSIVE_OPTIMIZATION;
    return one_in(generator, 3) ? CODE_AGGRESSIVE_INLINING : CODE_NO_INLINING;
}

/* NativeAOT runs such a static constructor while it compiles. Returns the field that it sets. */
static struct token define_constant(struct layout_program *program, struct token fill, const struct token *digest)
{
    struct module *module = program->module;
    const struct row *type = define_class(module, "Constant", TYPE_BEFORE_FIELD_INIT, NULL);
    const struct row *field = define_field(module, type, "value", PUBLIC_STATIC | FIELD_INIT_ONLY,
                                           digest == NULL ? program->shape->form : FORM_INT);
    struct code *code = code_begin(module, define_static_constructor(module, type));
    emit_token(code, OP_CALL, fill);
    if (digest != NULL)
        emit_token(code, OP_CALL, *digest);
    emit_token(code, OP_STSFLD, field->id);
    code_return(code);
    return field->id;
}

static void observe_constant(struct layout_program *program, struct token fill, struct token digest)
{
    bool digested = one_in(program->generator, 2) || program->shape->is_byref_like;
    struct code *code = begin_observation(program->generator, "layout");
    emit_token(code, OP_LDSFLD, define_constant(program, fill, digested ? &digest : NULL));
    if (!digested)
        emit_token(code, OP_CALL, digest);
    code_return(code);
}

/* II.16.3: a static whose value lies in the file. */
static void observe_mapped_data(struct layout_program *program, struct token digest)
{
    struct module *module = program->module;
    const struct shape *shape = program->shape;
    uint32_t flags = PUBLIC_STATIC | FIELD_HAS_RVA | (one_in(program->generator, 2) ? FIELD_INIT_ONLY : 0);
    const struct row *field = define_field(module, program->generator->program, "mapped", flags, shape->form);
    uint8_t *data = arena_allocate(module->arena, shape->extent);
    for (uint32_t index = 0; index < shape->extent; index++)
        data[index] = (uint8_t)(37 * index + 1);
    *row_cell(define_child(module, FIELD_RVA_FIELD, field->id), FIELD_RVA_RVA) =
        (struct cell){.bytes = {data, shape->extent}, .value = sizeof(uint64_t)};
    struct code *code = begin_observation(program->generator, "layout");
    emit_token(code, OP_LDSFLD, field->id);
    emit_token(code, OP_CALL, digest);
    code_return(code);
}

static void observe_measures(struct layout_program *program)
{
    struct generator *generator = program->generator;
    const struct shape *shape = program->shape;
    if (!shape->is_class) {
        struct code *code = begin_observation(generator, "layout");
        emit_type(code, OP_SIZEOF, shape->form);
        code_return(code);
    }
    if (shape->paths.count > 1) {
        struct code *code = begin_observation(generator, "layout");
        emit_distance(program, code, shape->paths.items[0],
                      shape->paths.items[shape->paths.count - 1 - pick(generator, shape->paths.count - 1)]);
        code_return(code);
    }
}

static void build(struct generator *generator)
{
    struct layout_program program = {.generator = generator, .module = generator->module};
    program.shape = make_shape(&program);
    struct token fill = define_fill(&program, pick_compilation(generator));
    struct token digest = define_digest(&program, pick_compilation(generator));
    for (uint32_t count = 4 + pick(generator, 2); count > 0; count--) {
        struct code *code = begin_observation(generator, "layout");
        emit_token(code, OP_CALL, fill);
        for (uint32_t routes = 1 + one_in(generator, 3); routes > 0; routes--)
            emit_route(&program, code);
        emit_token(code, OP_CALL, digest);
        code_return(code);
    }
    if (uses(generator, LAYOUT_PREINITIALIZED, 2))
        observe_constant(&program, fill, digest);
    if (program.shape->is_fixed && program.shape->form->element == ELEMENT_VALUE_TYPE &&
        !program.shape->is_byref_like && uses(generator, LAYOUT_MAPPED_DATA, 1))
        observe_mapped_data(&program, digest);
    if (program.shape->is_fixed && uses(generator, LAYOUT_MEASURES, 1))
        observe_measures(&program);
}

static const struct feature features[LAYOUT_FEATURE_COUNT] = {
    [LAYOUT_SEQUENTIAL] = {"sequential", 0},
    [LAYOUT_EXPLICIT] = {"explicit", 0},
    [LAYOUT_AUTO] = {"auto", 0},
    [LAYOUT_PACKED] = {"packed", 0},
    [LAYOUT_STATED_SIZE] = {"stated-size", 0},
    [LAYOUT_OVERLAP] = {"overlap", 0},
    [LAYOUT_INLINE_ARRAY] = {"inline-array", ABILITY_INLINE_ARRAYS},
    [LAYOUT_GENERIC] = {"generic", 0},
    [LAYOUT_CLASS] = {"class", 0},
    [LAYOUT_INHERITANCE] = {"inheritance", 0},
    [LAYOUT_BYREF_LIKE] = {"byref-like", 0},
    [LAYOUT_BYREF_FIELD] = {"byref-field", ABILITY_BYREF_FIELDS},
    [LAYOUT_INTRINSIC_VALUE] = {"intrinsic-value", ABILITY_INTRINSIC_VALUES},
    [MEMBER_INTEGER] = {"integer", 0},
    [MEMBER_FLOAT] = {"float", 0},
    [MEMBER_REFERENCE] = {"reference", 0},
    [MEMBER_STRUCT] = {"nested", 0},
    [MEMBER_EMPTY] = {"empty", 0},
    [MEMBER_ENUM] = {"enum", 0},
    [MEMBER_NULLABLE] = {"nullable", 0},
    [MEMBER_FRAMEWORK] = {"framework-value", 0},
    [ROUTE_LOCAL] = {"local", 0},
    [ROUTE_ADDRESS] = {"address", 0},
    [ROUTE_CALL] = {"call", 0},
    [ROUTE_FIELD] = {"field", 0},
    [ROUTE_STATIC] = {"static", 0},
    [ROUTE_ARRAY] = {"array", 0},
    [ROUTE_BOX] = {"box", 0},
    [ROUTE_NULLABLE] = {"boxed-nullable", 0},
    [CALLEE_STATIC] = {"static-callee", 0},
    [CALLEE_GENERIC] = {"generic-callee", 0},
    [CALLEE_INSTANCE] = {"instance-callee", 0},
    [WAY_DIRECT] = {"direct", 0},
    [WAY_CALLI] = {"calli", 0},
    [WAY_DELEGATE] = {"delegate", 0},
    [WAY_TAIL] = {"tail-call", 0},
    [LAYOUT_CROWDED_CALL] = {"crowded-call", 0},
    [LAYOUT_HANDLER] = {"handler", 0},
    [LAYOUT_COLLECTION] = {"collection", 0},
    [LAYOUT_JITTED] = {"jitted", 0},
    [LAYOUT_PREINITIALIZED] = {"preinitialized", 0},
    [LAYOUT_MAPPED_DATA] = {"mapped-data", 0},
    [LAYOUT_MEASURES] = {"measures", 0},
};

const struct family layout_family = {"layout", 24, build, features, COUNT_OF(features)};
