#include "corpora/generate/oddities/oddities.h"

static const struct form *add_modifiers(struct generator *generator, const struct form *type)
{
    static const char *const names[] = {"IsConst", "IsLong", "IsVolatile"};
    for (uint32_t count = pick(generator, 3); count > 0; count--) {
        struct token modifier =
            module_core_type(generator->module, "System.Runtime.CompilerServices", PICK(generator, names));
        type =
            form_modified(generator->module,
                          one_in(generator, 3) ? ELEMENT_REQUIRED_MODIFIER : ELEMENT_OPTIONAL_MODIFIER, modifier, type);
    }
    return type;
}

/* II.23.2.13: the count of sizes and the sizes, then the same for lower bounds, which are signed. */
static const struct form *pick_shape(struct generator *generator, uint32_t rank)
{
    struct buffer bounds = {.arena = generator->arena};
    static const uint8_t sizes[] = {5, 6}, lower_bounds[] = {0, 0, 2, 0x7F};
    uint32_t count = one_in(generator, 2) ? pick(generator, rank + 1) : 0;
    for (buffer_compressed(&bounds, count); count > 0; count--)
        buffer_compressed(&bounds, PICK(generator, sizes));
    count = pick(generator, rank + 1);
    for (buffer_compressed(&bounds, count); count > 0; count--)
        buffer_compressed(&bounds, PICK(generator, lower_bounds));
    return form_array(generator->module, FORM_INT, rank, buffer_bytes(&bounds));
}

const struct form *pick_function_pointer(struct generator *generator)
{
    static const uint8_t conventions[] = {CONVENTION_DEFAULT, CONVENTION_C,    CONVENTION_STANDARD,
                                          CONVENTION_DEFAULT, CONVENTION_THIS, CONVENTION_HAS_THIS};
    const struct form *result = one_in(generator, 4) ? FORM_VOID : FORM_INT;
    const struct form *parameter = one_in(generator, 4) ? add_modifiers(generator, FORM_NATIVE_INT) : FORM_NATIVE_INT;
    return form_function(generator->module, PICK(generator, conventions), 0, result, FORMS(parameter));
}

static const struct form *pick_primitive(struct generator *generator, bool has_variable)
{
    static const enum element elements[] = {ELEMENT_I4,   ELEMENT_U4, ELEMENT_NATIVE_INT, ELEMENT_NATIVE_UINT,
                                            ELEMENT_CHAR, ELEMENT_U2, ELEMENT_BOOLEAN,    ELEMENT_U1};
    if (has_variable && one_in(generator, 3))
        return form_variable(generator->module, 0);
    const struct form *type = form_builtin(PICK(generator, elements));
    return one_in(generator, 4) ? form_around(generator->module, ELEMENT_POINTER, type) : type;
}

static const struct form *pick_twin(struct generator *generator, unsigned kind, uint32_t rank, bool has_variable)
{
    switch (kind) {
    case TWIN_MODIFIERS:
        return add_modifiers(generator, FORM_INT);
    case TWIN_SHAPES:
        return one_in(generator, 6) ? form_around(generator->module, ELEMENT_VECTOR, FORM_INT)
                                    : pick_shape(generator, rank);
    case TWIN_FUNCTIONS:
        return pick_function_pointer(generator);
    default:
        return pick_primitive(generator, has_variable);
    }
}

/* A compiler that keeps modifiers and shapes beside its types must also keep where in the signature they stand. */
static const struct form *bury(struct generator *generator, const struct form *twin, enum element cover)
{
    struct module *module = generator->module;
    if (cover == ELEMENT_FUNCTION_POINTER)
        return form_static(module, FORM_INT, one_in(generator, 2) ? FORMS(twin, FORM_INT) : FORMS(FORM_INT, twin));
    const struct form *covered =
        cover == ELEMENT_ARRAY ? form_array(module, twin, 2, BYTES_NONE) : form_around(module, cover, twin);
    return one_in(generator, 3) ? add_modifiers(generator, covered) : covered;
}

struct twins pick_twins(struct generator *generator, bool has_variable)
{
    static const enum element covers[] = {ELEMENT_VECTOR, ELEMENT_FUNCTION_POINTER, ELEMENT_ARRAY};
    unsigned kind = pick_feature(generator, TWIN_MODIFIERS, OVERLOAD_STATIC - TWIN_MODIFIERS);
    uint32_t rank = 1 + pick(generator, 2);
    bool is_buried = uses(generator, ODD_BURIED_TWIN, 2);
    enum element cover = PICK(generator, covers);
    struct twins twins = {0};
    for (uint32_t tries = 0; tries < TWIN_LIMIT; tries++) {
        const struct form *twin = pick_twin(generator, kind, rank, has_variable);
        twins.items[twins.count] = is_buried ? bury(generator, twin, cover) : twin;
        uint32_t first = 0;
        while (!form_equal(twins.items[first], twins.items[twins.count]))
            first++;
        twins.count += first == twins.count;
    }
    return twins;
}

struct token pick_reference(struct generator *generator, const struct row *member, const struct form *owner)
{
    return (uses(generator, ODD_MEMBER_REF, 2) ? member_by_name : member_on)(generator->module, member, owner);
}
