/* The instructions that make a call or a cast. */
#include "corpora/generate/dispatch/scene.h"

struct call {
    struct scene *scene;
    struct code *code;
    const struct site *site;
    struct stacked top;
    struct token method;
    const struct form *result;
    struct form_list parameters; /* after substitution, like the result */
};

static void emit_arguments(const struct call *call)
{
    call->code->max_stack = (uint16_t)size_max(call->code->max_stack, call->parameters.count + 3);
    for (uint32_t index = 0; index < call->parameters.count; index++) {
        if (call->parameters.items[index]->element == ELEMENT_I4)
            emit_int(call->code, (int32_t)(index + 1) * PER_ARGUMENT);
        else
            emit_default(call->code, call->parameters.items[index]);
    }
}

static void call_virtually(const struct call *call)
{
    emit_as_object(call->code, call->top);
    emit_arguments(call);
    emit_token(call->code, OP_CALLVIRT, call->method);
}

static void call_constrained(const struct call *call)
{
    emit_as_address(call->code, call->top);
    emit_arguments(call);
    emit_type(call->code, OP_CONSTRAINED, call->top.form);
    emit_token(call->code, OP_CALLVIRT, call->method);
}

static void call_directly(const struct call *call)
{
    (form_is_reference(call->site->view) ? emit_as_object : emit_as_address)(call->code, call->top);
    emit_arguments(call);
    emit_token(call->code, OP_CALL, call->method);
}

static void call_statically(const struct call *call)
{
    emit_arguments(call);
    emit_type(call->code, OP_CONSTRAINED, call->site->receiver);
    emit_token(call->code, OP_CALL, call->method);
}

/* Leaves the address of the code, above the receiver if there is one. */
static void emit_entry(const struct call *call, bool directly)
{
    if (is_static(call->site->method))
        emit_type(call->code, OP_CONSTRAINED, call->site->receiver);
    else
        emit_as_object(call->code, call->top);
    if (is_static(call->site->method) || directly) {
        emit_token(call->code, OP_LDFTN, call->method);
    } else {
        emit(call->code, OP_DUP);
        emit_token(call->code, OP_LDVIRTFTN, call->method);
    }
}

static void call_by_pointer(const struct call *call, bool directly)
{
    struct code *code = call->code;
    uint32_t entry = code_local(code, FORM_NATIVE_INT);
    emit_entry(call, directly);
    emit_store(code, entry);
    emit_arguments(call);
    emit_load(code, entry);
    emit_calli(code, (is_static(call->site->method) ? form_static : form_method)(code->module, call->result,
                                                                                 call->parameters));
}

const struct form *function_type(struct module *module, struct form_list parameters, const struct form *result)
{
    const struct form *arguments[parameters.count + 1];
    for (uint32_t index = 0; index <= parameters.count; index++)
        arguments[index] = index < parameters.count ? parameters.items[index] : result;
    const char *name = arena_format(module->arena, "Func`%u", parameters.count + 1);
    return form_instance(module, form_core_class(module, "System", name),
                         (struct form_list){arguments, parameters.count + 1});
}

void emit_invoke(struct code *code, const struct form *delegate)
{
    struct module *module = code->module;
    uint32_t count = delegate->parts.count - 1;
    const struct form *variables[count + 1];
    for (uint32_t index = 0; index <= count; index++)
        variables[index] = form_variable(module, index);
    emit_token(code, OP_CALLVIRT,
               method_named(module, delegate, "Invoke",
                            form_method(module, variables[count], (struct form_list){variables, count})));
}

/* A result that is a reference can widen to object where the delegate is made, or by variance where it is invoked. */
static void call_by_delegate(const struct call *call, bool directly)
{
    struct module *module = call->code->module;
    uint32_t widening = form_is_reference(call->result) ? pick(call->scene->generator, 3) : 0;
    const struct form *made = function_type(module, call->parameters, widening == 1 ? FORM_OBJECT : call->result);
    if (is_static(call->site->method))
        emit(call->code, OP_LDNULL);
    emit_entry(call, directly);
    emit_new_delegate(call->code, made);
    emit_arguments(call);
    emit_invoke(call->code, widening == 2 ? function_type(module, call->parameters, FORM_OBJECT) : made);
}

/* A pointer to the method of a struct takes no box. */
static bool can_point_at(const struct call *call, bool directly)
{
    const struct site *site = call->site;
    bool is_looked_up = site->method->owner->kind == KIND_INTERFACE && !directly && !is_static(site->method) &&
                        site->arguments.count == 0 && form_is_open(site->view);
    return site->method->owner->kind != KIND_STRUCT &&
           (!is_looked_up || has_ability(call->scene->generator, ABILITY_SHARED_VIRTUAL_POINTERS));
}

static void emit_call(const struct call *call)
{
    struct generator *generator = call->scene->generator;
    const struct declared *method = call->site->method;
    bool of_struct = method->owner->kind == KIND_STRUCT;
    bool can_be_direct = method->row != NULL && !(method->flags & (METHOD_ABSTRACT | METHOD_STATIC));
    bool directly = of_struct || (can_be_direct && uses(generator, WITH_DIRECT_CALLS, 8));
    if (uses(generator, WITH_DELEGATES, 5))
        call_by_delegate(call, directly);
    else if (uses(generator, WITH_FUNCTION_POINTERS, 10) && can_point_at(call, directly))
        call_by_pointer(call, directly);
    else if (is_static(method))
        call_statically(call);
    else if (directly)
        call_directly(call);
    else if (form_is_reference(call->top.form) ? uses(generator, WITH_CONSTRAINED_CALLS, 4) : !one_in(generator, 4))
        call_constrained(call);
    else
        call_virtually(call);
}

/* The answer is 1 where the cast succeeds. */
static void emit_cast(struct scene *scene, struct code *code, const struct site *site, struct stacked top)
{
    static const enum opcode casts[] = {OP_ISINST, OP_ISINST, OP_ISINST, OP_CASTCLASS, OP_UNBOX_ANY};
    enum opcode cast = PICK(scene->generator, casts);
    emit_as_object(code, top);
    emit_type(code, cast, site->view);
    if (cast == OP_UNBOX_ANY)
        emit_as_object(code, (struct stacked){site->view, false});
    emit(code, OP_LDNULL);
    emit(code, OP_CGT_UN);
}

void emit_site(struct scene *scene, struct code *code, const struct site *site, struct stacked top)
{
    if (site->method == NULL) {
        emit_cast(scene, code, site, top);
        return;
    }
    const struct form *signature =
        form_substitute(scene->module, site->method->signature, site->view->parts, site->arguments);
    struct token method = method_with(scene->module, declared_token(scene, site->method, site->view), site->arguments);
    emit_call(&(struct call){scene, code, site, top, method, signature->parts.items[0], form_parameters(signature)});
    if (scene->last_marker != NULL && !site->method->unmarked) {
        emit(code, OP_POP);
        emit_token(code, OP_LDSFLD, scene->last_marker->id);
    }
}
