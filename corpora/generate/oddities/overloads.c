/* Methods and fields of one name, whose signatures are twins. */
#include "corpora/generate/oddities/oddities.h"

struct overloads {
    struct generator *generator;
    struct module *module;
    unsigned kind;
    bool has_variable;
    const struct row *last; /* where a method leaves its marker, if its result is a twin */
    const struct form *signatures[TWIN_LIMIT];
    const struct row *methods[TWIN_LIMIT];
    uint32_t count;
    const struct form *owner, *receiver;
};

/* The type over int32, if it is to be generic. */
static const struct form *close_type(struct module *module, const struct row *type, bool has_variable)
{
    if (!has_variable)
        return form_of(module, type);
    define_variable(module, type, 0);
    return form_instance(module, form_of(module, type), FORMS(FORM_INT));
}

static const struct form *closed(struct module *module, const struct form *form)
{
    return form_substitute(module, form, FORMS(FORM_INT), NO_FORMS);
}

static void pick_signatures(struct overloads *scene)
{
    struct generator *generator = scene->generator;
    struct twins twins = pick_twins(generator, scene->has_variable);
    bool is_generic = uses(generator, ODD_GENERIC_METHOD, 2), by_arity = is_generic && one_in(generator, 4);
    if (uses(generator, ODD_RETURN_TYPE, 2))
        scene->last = define_field(scene->module, generator->program, "last", PUBLIC_STATIC, FORM_INT);
    for (; scene->count < twins.count; scene->count++) {
        const struct form *twin = twins.items[by_arity ? 0 : scene->count];
        uint32_t arity = by_arity ? scene->count : is_generic;
        uint8_t convention =
            (scene->kind == OVERLOAD_STATIC ? 0 : CONVENTION_HAS_THIS) | (arity == 0 ? 0 : CONVENTION_GENERIC);
        scene->signatures[scene->count] = scene->last != NULL
                                              ? form_function(scene->module, convention, arity, twin, NO_FORMS)
                                              : form_function(scene->module, convention, arity, FORM_INT, FORMS(twin));
    }
}

static const struct row *define_overload(const struct overloads *scene, const struct row *type, uint32_t flags,
                                         uint32_t index)
{
    const struct form *signature = scene->signatures[index];
    struct row *method = define_method(scene->module, type, "M", flags, signature);
    for (uint32_t variable = 0; variable < signature->number; variable++)
        define_variable(scene->module, method, 0);
    if (flags & METHOD_ABSTRACT)
        return method;
    row_set_value(method, METHOD_DEF_IMPL_FLAGS, one_in(scene->generator, 2) ? CODE_NO_INLINING : 0);
    struct code *code = begin_marked(scene->generator, method);
    if (scene->last != NULL) {
        emit_token(code, OP_STSFLD, scene->last->id);
        emit_default(code, signature->parts.items[0]);
    }
    return code_return(code);
}

static const struct row *define_owner(struct overloads *scene)
{
    static const uint32_t flags[] = {PUBLIC_STATIC, PUBLIC_NEW_SLOT, PUBLIC_NEW_SLOT | METHOD_ABSTRACT};
    const char *name = scene->has_variable ? "Owner`1" : "Owner";
    const struct row *owner = scene->kind == OVERLOAD_INTERFACE ? define_interface(scene->module, name)
                                                                : define_class(scene->module, name, 0, NULL);
    scene->owner = close_type(scene->module, owner, scene->has_variable);
    if (scene->kind == OVERLOAD_VIRTUAL)
        define_default_constructor(scene->module, owner);
    for (uint32_t index = 0; index < scene->count; index++)
        scene->methods[index] = define_overload(scene, owner, flags[scene->kind - OVERLOAD_STATIC], index);
    return owner;
}

/* It declares its methods in another order, and as a derived class leaves some out. */
static void define_receiver(struct overloads *scene, const struct row *owner)
{
    struct module *module = scene->module;
    bool implements = scene->kind == OVERLOAD_INTERFACE;
    const struct form *parent = form_self(module, owner);
    const struct row *type =
        define_class(module, scene->has_variable ? "Receiver`1" : "Receiver", 0, implements ? NULL : parent);
    scene->receiver = close_type(module, type, scene->has_variable);
    define_default_constructor(module, type);
    if (implements)
        define_implements(module, type, parent);
    uint32_t start = pick(scene->generator, scene->count);
    for (uint32_t index = 0; index < scene->count; index++)
        if (implements || !one_in(scene->generator, 3))
            define_overload(scene, type, implements ? PUBLIC_NEW_SLOT : PUBLIC_VIRTUAL, (start + index) % scene->count);
}

static void emit_overload_call(const struct overloads *scene, struct code *code, uint32_t index)
{
    struct generator *generator = scene->generator;
    struct module *module = scene->module;
    const struct form *signature = closed(module, scene->signatures[index]);
    const struct form *arguments[TWIN_LIMIT] = {one_in(generator, 2) ? FORM_STRING : FORM_INT, FORM_INT, FORM_INT,
                                                FORM_INT};
    struct token method = method_with(module, pick_reference(generator, scene->methods[index], scene->owner),
                                      (struct form_list){arguments, signature->number});
    bool is_virtual = scene->receiver != NULL, by_pointer = uses(generator, ODD_CALLI, 3);
    uint32_t receiver = is_virtual ? code_local(code, scene->owner) : 0;
    if (is_virtual) {
        emit_token(code, OP_NEWOBJ, default_constructor_of(module, scene->receiver));
        if (one_in(generator, 2))
            emit_hide(generator, code, scene->owner);
        emit_store(code, receiver);
        emit_load(code, receiver);
    }
    if (scene->last == NULL)
        emit_default(code, signature->parts.items[1]);
    if (!by_pointer) {
        emit_token(code, is_virtual ? OP_CALLVIRT : OP_CALL, method);
        return;
    }
    if (is_virtual)
        emit_load(code, receiver);
    emit_token(code, is_virtual ? OP_LDVIRTFTN : OP_LDFTN, method);
    emit_function_veil(generator, code);
    emit_calli(code, form_function(module, signature->convention & CONVENTION_HAS_THIS, 0, signature->parts.items[0],
                                   form_parameters(signature)));
}

void build_overloads(struct generator *generator)
{
    struct overloads scene = {.generator = generator, .module = generator->module};
    scene.kind = pick_feature(generator, OVERLOAD_STATIC, ODD_RETURN_TYPE - OVERLOAD_STATIC);
    scene.has_variable = uses(generator, ODD_GENERIC_OWNER, 2);
    pick_signatures(&scene);
    assert(scene.count != 0);
    const struct row *owner = define_owner(&scene);
    if (scene.kind != OVERLOAD_STATIC)
        define_receiver(&scene, owner);
    for (uint32_t index = 0; index < size_max(scene.count, OBSERVATION_MINIMUM); index++) {
        struct code *code = begin_observation(generator, "call");
        emit_overload_call(&scene, code, index % scene.count);
        if (scene.last != NULL) {
            emit(code, OP_POP);
            emit_token(code, OP_LDSFLD, scene.last->id);
        }
        code_return(code);
    }
}

struct fields {
    struct generator *generator;
    struct twins twins;
    const struct row *rows[TWIN_LIMIT];
    const struct form *owner;
    bool is_static;
};

static const struct form *field_type(const struct fields *scene, uint32_t index)
{
    const struct form *type = closed(scene->generator->module, scene->twins.items[index]);
    while (type->element == ELEMENT_REQUIRED_MODIFIER || type->element == ELEMENT_OPTIONAL_MODIFIER)
        type = type->parts.items[0];
    return type;
}

static void emit_owner(const struct fields *scene, struct code *code)
{
    if (!scene->is_static)
        (form_is_reference(scene->owner) ? emit_load : emit_address)(code, 0);
}

static void emit_field_store(const struct fields *scene, struct code *code, uint32_t index, bool is_zero)
{
    const struct form *type = field_type(scene, index);
    emit_owner(scene, code);
    if (is_zero)
        emit_default(code, type);
    else
        emit_something(code, type);
    emit_token(code, scene->is_static ? OP_STSFLD : OP_STFLD,
               pick_reference(scene->generator, scene->rows[index], scene->owner));
}

/* Sets one field. The answer has a bit for each that is not zero then. */
static void observe_field(const struct fields *scene, uint32_t set)
{
    struct code *code = begin_observation(scene->generator, "field");
    if (!scene->is_static)
        code_local(code, scene->owner);
    if (!scene->is_static && form_is_reference(scene->owner)) {
        emit_token(code, OP_NEWOBJ, default_constructor_of(code->module, scene->owner));
        emit_store(code, 0);
    }
    emit_field_store(scene, code, set, false);
    emit_int(code, 0);
    for (uint32_t index = 0; index < scene->twins.count; index++) {
        emit_int(code, 1);
        emit(code, OP_SHL);
        emit_owner(scene, code);
        emit_token(code, scene->is_static ? OP_LDSFLD : OP_LDFLD,
                   pick_reference(scene->generator, scene->rows[index], scene->owner));
        emit_is_something(code, field_type(scene, index));
        emit(code, OP_OR);
    }
    if (scene->is_static)
        emit_field_store(scene, code, set, true);
    code_return(code);
}

void build_fields(struct generator *generator)
{
    struct module *module = generator->module;
    bool has_variable = uses(generator, ODD_GENERIC_OWNER, 2);
    struct fields scene = {.generator = generator, .twins = pick_twins(generator, has_variable)};
    assert(scene.twins.count != 0);
    scene.is_static = one_in(generator, 3);
    const char *name = has_variable ? "Owner`1" : "Owner";
    bool is_struct = !scene.is_static && one_in(generator, 2);
    const struct row *owner =
        is_struct ? define_struct(module, name, TYPE_SEQUENTIAL_LAYOUT) : define_class(module, name, 0, NULL);
    scene.owner = close_type(module, owner, has_variable);
    if (!is_struct && !scene.is_static)
        define_default_constructor(module, owner);
    for (uint32_t index = 0; index < scene.twins.count; index++)
        scene.rows[index] =
            define_field(module, owner, "f", scene.is_static ? PUBLIC_STATIC : ACCESS_PUBLIC, scene.twins.items[index]);
    for (uint32_t index = 0; index < size_max(scene.twins.count, OBSERVATION_MINIMUM); index++)
        observe_field(&scene, index % scene.twins.count);
}
