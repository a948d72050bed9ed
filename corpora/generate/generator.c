#include "corpora/generate/generator.h"

uint32_t pick(struct generator *generator, size_t bound)
{
    assert(bound >= 1 && bound <= 256);
    uint32_t choice = choose(&generator->choices, bound);
    *buffer_reserve(&generator->made, 1) = (uint8_t)choice;
    return choice;
}

bool one_in(struct generator *generator, size_t odds)
{
    return pick(generator, odds) == odds - 1;
}

bool uses(struct generator *generator, unsigned feature, size_t odds)
{
    /* The choice is made either way, so that switching a feature leaves the later choices where they are. */
    bool taken = one_in(generator, odds) && feature_is_on(generator, feature);
    generator->used |= (uint64_t)taken << feature;
    return taken;
}

unsigned pick_feature(struct generator *generator, unsigned first, unsigned count)
{
    unsigned offered[64] = {first}, offered_count = 0;
    for (unsigned feature = first; feature < first + count; feature++)
        if (feature_is_on(generator, feature))
            offered[offered_count++] = feature;
    unsigned chosen = offered[pick(generator, size_max(offered_count, 1))];
    generator->used |= (uint64_t)1 << chosen;
    return chosen;
}

static struct code *begin_static(struct generator *generator, const char *name, uint32_t implementation,
                                 const struct form *signature)
{
    struct row *method = define_method(generator->module, generator->program, name, PUBLIC_STATIC, signature);
    row_set_value(method, METHOD_DEF_IMPL_FLAGS, implementation);
    return code_begin(generator->module, method);
}

struct code *begin_observation(struct generator *generator, const char *kind)
{
    return begin_static(generator, arena_format(generator->arena, "%s_%u", kind, generator->observation_count++),
                        CODE_NO_INLINING, form_static(generator->module, FORM_INT, NO_FORMS));
}

const char *helper_name(struct generator *generator, const char *stem)
{
    return arena_format(generator->arena, "%s%u", stem, generator->helper_count++);
}

struct code *begin_helper(struct generator *generator, const char *stem, uint32_t implementation,
                          const struct form *signature)
{
    return begin_static(generator, helper_name(generator, stem), implementation, signature);
}

struct code *begin_marked(struct generator *generator, struct row *method)
{
    struct code *code = code_begin(generator->module, method);
    emit_int(code, (int32_t)(MARKER_FIRST + generator->marker_count++));
    return code;
}

static struct row *hiding_method(struct generator *generator, const struct form *type)
{
    const struct form *signature = form_static(generator->module, type, FORMS(type));
    MODULE_EACH (method, generator->module, TABLE_METHOD_DEF)
        if (bytes_equal(row_bytes(method, METHOD_DEF_SIGNATURE), form_method_blob(signature)) &&
            bytes_are(row_bytes(method, METHOD_DEF_NAME), "Hide"))
            return method;
    struct code *code = begin_static(generator, "Hide", CODE_NO_INLINING, signature);
    emit_argument(code, 0);
    return code_return(code);
}

void emit_hide(struct generator *generator, struct code *code, const struct form *type)
{
    emit_token(code, OP_CALL, hiding_method(generator, type)->id);
}

void observe_load(struct generator *generator, const struct form *subject)
{
    struct code *code = begin_observation(generator, "load");
    emit_type_of(code, subject);
    emit_hide(generator, code, FORM_OBJECT);
    emit(code, OP_LDNULL);
    emit(code, OP_CGT_UN);
    code_return(code);
}

struct test_case generator_case(struct generator *generator)
{
    struct test_case test_case = generator->test_case;
    test_case.assembly.contents = module_write(generator->arena, generator->module);
    return test_case;
}
