/* Operations on a reference that is mostly null. */
#include "corpora/generate/throws/throws.h"

static const struct row *row_of(const struct site *site, const struct form *type)
{
    return module_row(site->module, type->token);
}

static void emit_null(struct site *site, const struct form *type)
{
    emit(site->code, OP_LDNULL);
    emit_veil(site, type);
}

/* Returns the class of the receiver that it pushes. */
static const struct form *emit_receiver_of(struct site *site, enum actor actor)
{
    const struct form *type = actor_form(site->program, actor);
    if (actor == ACTOR_GENERIC_CLASS)
        type = form_instance(site->module, type, FORMS(one_in(site->generator, 2) ? FORM_STRING : FORM_INT));
    if (actor != ACTOR_STRANGER && one_in(site->generator, 5))
        emit_allocation(site, type);
    else
        emit(site->code, OP_LDNULL);
    emit_veil(site, type);
    return type;
}

static const struct form *emit_receiver(struct site *site)
{
    static const enum actor actors[] = {ACTOR_BASE_CLASS, ACTOR_DERIVED_CLASS, ACTOR_STRANGER, ACTOR_GENERIC_CLASS};
    return emit_receiver_of(site, PICK(site->generator, actors));
}

/* It does not touch `this`, so only the call can throw. */
static struct token define_idle(struct site *site, const struct form *owner, uint32_t flags)
{
    struct module *module = site->module;
    bool is_generic = one_in(site->generator, 5);
    uint8_t convention = CONVENTION_HAS_THIS | (is_generic ? CONVENTION_GENERIC : 0);
    struct row *method = define_method(module, row_of(site, owner), helper_name(site->generator, "Idle"), flags,
                                       form_function(module, convention, is_generic, FORM_INT, FORMS(FORM_INT)));
    struct code *code = code_begin(module, method);
    emit_int(code, 7);
    code_return(code);
    if (!is_generic)
        return member_on(module, method, owner);
    define_variable(module, method, 0);
    return method_with(module, member_on(module, method, owner), FORMS(site_name(site, FORM_STRING)));
}

/* The argument is worked out before the receiver is checked. */
static void emit_idle_call(struct site *site, struct token method)
{
    emit_integer(site, FORM_INT, 1);
    emit_token(site->code, OP_CALLVIRT, method);
}

static uint32_t pick_method_flags(struct generator *generator)
{
    static const uint32_t flags[] = {ACCESS_PUBLIC, PUBLIC_NEW_SLOT, PUBLIC_NEW_SLOT | METHOD_FINAL};
    return PICK(generator, flags);
}

/* Never by `call`: it takes a null receiver, but NativeAOT assumes on purpose that there is none. */
static const struct form *call_method(struct site *site)
{
    const struct form *type = emit_receiver(site);
    emit_idle_call(site, define_idle(site, type, pick_method_flags(site->generator)));
    return FORM_INT;
}

static const struct form *call_interface(struct site *site)
{
    const struct form *type = actor_form(site->program, ACTOR_INTERFACE);
    emit_null(site, type);
    emit_idle_call(site, define_idle(site, type, PUBLIC_NEW_SLOT));
    return FORM_INT;
}

static const struct form *call_constrained(struct site *site)
{
    const struct form *type = emit_receiver(site);
    uint32_t local = code_local(site->code, type);
    struct token method = define_idle(site, type, pick_method_flags(site->generator));
    emit_store(site->code, local);
    emit_address(site->code, local);
    emit_integer(site, FORM_INT, 1);
    emit_type(site->code, OP_CONSTRAINED, type);
    emit_token(site->code, OP_CALLVIRT, method);
    return FORM_INT;
}

static const struct form *function_type(struct module *module)
{
    return form_instance(module, form_core_class(module, "System", "Func`2"), FORMS(FORM_INT, FORM_INT));
}

/* Only of a method that can be overridden. For any other, CoreCLR's JIT skips the check that III.4.18 demands even
 * when it does not optimize, so a compiler that is right would differ from the reference. */
static const struct form *load_method(struct site *site)
{
    const struct form *type = emit_receiver_of(site, ACTOR_BASE_CLASS),
                      *function = form_method(site->module, FORM_INT, FORMS(FORM_INT));
    bool wraps = one_in(site->generator, 2);

    if (wraps)
        emit(site->code, OP_DUP);
    emit_token(site->code, OP_LDVIRTFTN, define_idle(site, type, PUBLIC_NEW_SLOT));
    if (!wraps)
        return function;
    emit_new_delegate(site->code, function_type(site->module));
    return FORM_OBJECT;
}

static const struct form *invoke_delegate(struct site *site)
{
    struct module *module = site->module;
    const struct form *type = function_type(module), *parameter = form_variable(module, 0);
    emit_null(site, type);
    emit_idle_call(
        site, method_named(module, type, "Invoke", form_method(module, form_variable(module, 1), FORMS(parameter))));
    return FORM_INT;
}

static const struct form *get_type(struct site *site)
{
    emit_receiver(site);
    emit_get_type(site->code);
    return FORM_OBJECT;
}

static const struct form *access_field(struct site *site, const struct form *owner, const struct row *field,
                                       const struct form *type)
{
    static const enum opcode opcodes[] = {OP_LDFLD, OP_STFLD, OP_LDFLDA};
    enum opcode opcode = PICK(site->generator, opcodes);
    if (opcode == OP_STFLD)
        emit_stored_value(site, type);
    emit_member(site->code, opcode, field, owner);
    return opcode == OP_LDFLD ? type : opcode == OP_STFLD ? FORM_VOID : form_around(site->module, ELEMENT_BYREF, type);
}

/* A field past the pages that fault needs a check of its own. */
static const struct form *use_field(struct site *site)
{
    static const uint32_t offsets[] = {2040, 4088, 4096, 32760, 65536, 1 << 22};
    struct module *module = site->module;
    const struct form *type = one_in(site->generator, 2) ? pick_value(site->program) : FORM_OBJECT;
    if (!uses(site->generator, THROWS_FAR_FIELD, 2)) {
        const struct form *owner = emit_receiver(site);
        return access_field(
            site, owner,
            define_field(module, row_of(site, owner), helper_name(site->generator, "field"), ACCESS_PUBLIC, type),
            type);
    }
    const struct row *far = define_class(module, helper_name(site->generator, "Far"), TYPE_EXPLICIT_LAYOUT, NULL);
    const struct row *field = define_field(module, far, "field", ACCESS_PUBLIC, type);
    row_set_value(define_child(module, FIELD_LAYOUT_FIELD, field->id), FIELD_LAYOUT_OFFSET,
                  PICK(site->generator, offsets));
    emit_null(site, form_of(module, far));
    return access_field(site, NULL, field, type);
}

static const struct form *use_array(struct site *site)
{
    const struct form *array = pick_array(site->program, pick_tried_type(site->program));
    emit_null(site, array);
    if (array->element != ELEMENT_VECTOR || one_in(site->generator, 2)) {
        emit_ints(site->code, 0, form_rank(array));
        return emit_element_access(site, array);
    }
    emit(site->code, OP_LDLEN);
    return FORM_NATIVE_INT;
}

static const struct form *throw_null(struct site *site)
{
    struct module *module = site->module;
    struct code *thrower =
        begin_helper(site->generator, "Throw", 0, form_static(module, FORM_VOID, FORMS(FORM_OBJECT)));
    emit_argument(thrower, 0);
    emit(thrower, OP_THROW);
    emit_null(site, FORM_OBJECT);
    emit_token(site->code, OP_CALL, code_end(thrower)->id);
    return FORM_VOID;
}

/* The addenda to III.1.1.5.2 allow a null byref, and demand the exception. A local starts as one. */
static const struct form *use_byref(struct site *site)
{
    static const enum opcode opcodes[] = {OP_LDOBJ, OP_STOBJ, OP_INITOBJ};
    const struct form *type = site_name(site, pick_tried_type(site->program));
    enum opcode opcode = PICK(site->generator, opcodes);
    emit_default(site->code, form_around(site->module, ELEMENT_BYREF, type));
    if (opcode == OP_STOBJ)
        emit_default(site->code, type);
    emit_type(site->code, opcode, type);
    return opcode == OP_LDOBJ ? type : FORM_VOID;
}

const struct form *write_null(struct site *site)
{
    static operation *const operations[] = {call_method, use_field, call_interface, call_constrained, load_method,
                                            use_field,   use_array, call_method,    invoke_delegate,  get_type,
                                            call_method, use_array, throw_null,     use_byref};
    site->exception = "NullReferenceException";
    return PICK(site->generator, operations)(site);
}
