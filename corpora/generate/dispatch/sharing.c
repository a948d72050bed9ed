/* Moves a site into generic code, in which some of its types are variables. Over reference types that code is shared,
 * and must look up at run time what it calls. */
#include "corpora/generate/dispatch/scene.h"

enum { VARIABLE_LIMIT = 3 };

struct scope {
    struct scene *scene;
    enum sharing sharing;
    const struct form *actuals[VARIABLE_LIMIT]; /* what each variable stands for */
    uint32_t count;
};

static const struct form *generalize(const struct scope *scope, const struct form *form);

static const struct form *generalize_parts(const struct scope *scope, const struct form *form)
{
    const struct form *parts[ARITY_LIMIT];
    for (uint32_t index = 0; index < form->parts.count; index++)
        parts[index] = generalize(scope, form->parts.items[index]);
    return form->element == ELEMENT_VECTOR
               ? form_around(scope->scene->module, ELEMENT_VECTOR, generalize(scope, form->parts.items[0]))
               : form_instance(scope->scene->module, form, (struct form_list){parts, form->parts.count});
}

static const struct form *generalize(const struct scope *scope, const struct form *form)
{
    for (uint32_t index = 0; index < scope->count; index++)
        if (form_equal(scope->actuals[index], form))
            return (scope->sharing == SHARING_CLASS ? form_variable : form_method_variable)(scope->scene->module,
                                                                                            index);
    return generalize_parts(scope, form);
}

static void add_variable(struct scope *scope, const struct form *actual)
{
    for (uint32_t index = 0; index < scope->count; index++)
        if (form_equal(scope->actuals[index], actual))
            return;
    if (scope->count < VARIABLE_LIMIT)
        scope->actuals[scope->count++] = actual;
}

static void add_some_variables(struct scope *scope, struct form_list actuals)
{
    for (uint32_t index = 0; index < actuals.count; index++)
        if (!one_in(scope->scene->generator, 3))
            add_variable(scope, actuals.items[index]);
}

/* Whether every instantiation of `from` is a `to`, given that the one in use is. */
static bool is_always(const struct scene *scene, const struct form *from, const struct form *to)
{
    if (form_equal(from, to) || (!form_is_open(from) && !form_is_open(to)))
        return true;
    const struct node *node = scene_node(scene, from);
    if (node != NULL)
        VECTOR_EACH (ancestor, node->ancestors)
            if (form_equal(seen_in(scene, *ancestor, from), to))
                return true;
    return false;
}

static const struct row *define_shared_class(const struct scope *scope)
{
    struct scene *scene = scope->scene;
    scene->has_shared_class = true;
    return define_class(scene->module, arena_format(scene->arena, "Shared`%u", scope->count),
                        TYPE_ABSTRACT | TYPE_SEALED, NULL);
}

static const struct row *class_of_virtuals(struct scene *scene)
{
    if (scene->virtuals == NULL) {
        scene->virtuals = define_class(scene->module, "Virtuals", 0, NULL);
        define_default_constructor(scene->module, scene->virtuals);
    }
    return scene->virtuals;
}

static struct code *begin_call_method(const struct scope *scope, struct form_list parameters)
{
    struct generator *generator = scope->scene->generator;
    struct module *module = generator->module;
    bool in_class = scope->sharing == SHARING_CLASS;
    const struct form *signature =
        form_function(module, scope->sharing == SHARING_VIRTUAL_METHOD ? CONVENTION_HAS_THIS : CONVENTION_DEFAULT,
                      in_class ? 0 : scope->count, FORM_INT, parameters);
    if (scope->sharing == SHARING_METHOD)
        return begin_helper(generator, "Call", 0, signature);
    const struct row *type = in_class ? define_shared_class(scope) : class_of_virtuals(scope->scene);
    return code_begin(module, define_method(module, type, helper_name(generator, "Call"),
                                            in_class ? PUBLIC_STATIC : PUBLIC_NEW_SLOT, signature));
}

/* Starts the generic code. `bound` is what the first variable is constrained to, or NULL. */
static struct code *begin_shared(const struct scope *scope, struct form_list parameters, const struct form *bound)
{
    struct generator *generator = scope->scene->generator;
    struct module *module = generator->module;
    struct code *code = begin_call_method(scope, parameters);
    struct row *owner = scope->sharing == SHARING_CLASS ? module_row(module, code->method->owner) : code->method;
    row_set_value(code->method, METHOD_DEF_IMPL_FLAGS,
                  one_in(generator, 2) ? CODE_NO_INLINING : CODE_AGGRESSIVE_INLINING);
    for (uint32_t index = 0; index < scope->count; index++) {
        bool is_class =
            form_is_reference(scope->actuals[index]) && (scope->scene->only_references || one_in(generator, 4));
        struct row *variable = define_variable(module, owner, is_class ? GENERIC_REFERENCE_TYPE : 0);
        if (index == 0 && bound != NULL && bound->element != ELEMENT_OBJECT)
            define_constraint(module, variable, bound);
    }
    return code;
}

/* What lies on the stack for the generic code, which may be nothing, goes aside while its target is pushed. */
struct passed {
    const struct form *form;
    uint32_t local;
};

static struct passed set_aside(struct code *code, const struct form *form)
{
    struct passed passed = {form, form == NULL ? 0 : code_local(code, form)};
    if (form != NULL)
        emit_store(code, passed.local);
    return passed;
}

static void bring_back(struct code *code, struct passed passed)
{
    if (passed.form != NULL)
        emit_load(code, passed.local);
}

/* A compiler for whole programs leaves the instantiations in a generic virtual method to its run-time type loader. */
static void enter_virtually(struct scene *scene, struct code *code, struct token method, const struct form *form)
{
    const struct form *type = form_of(scene->module, scene->virtuals);
    struct passed passed = set_aside(code, form);
    emit_token(code, OP_NEWOBJ, default_constructor_of(scene->module, type));
    emit_hide(scene->generator, code, type);
    bring_back(code, passed);
    emit_token(code, OP_CALLVIRT, method);
}

/* The delegate is open, or closed over the method's parameter. */
static void enter_by_delegate(struct scene *scene, struct code *code, struct token method, const struct form *form)
{
    bool closed = form != NULL && form_is_reference(form) && one_in(scene->generator, 2);
    struct passed passed = set_aside(code, closed ? NULL : form);
    const struct form *delegate =
        function_type(scene->module, (struct form_list){&form, passed.form != NULL}, FORM_INT);
    if (!closed)
        emit(code, OP_LDNULL);
    emit_token(code, OP_LDFTN, method);
    emit_new_delegate(code, delegate);
    bring_back(code, passed);
    emit_invoke(code, delegate);
}

static void enter_shared(const struct scope *scope, struct code *code, const struct row *method,
                         const struct form *passed)
{
    struct module *module = code->module;
    struct form_list actuals = {scope->actuals, scope->count};
    struct token token =
        scope->sharing != SHARING_CLASS
            ? method_with(module, method->id, actuals)
            : member_on(module, method,
                        form_instance(module, form_of(module, module_row(module, method->owner)), actuals));
    if (scope->sharing == SHARING_VIRTUAL_METHOD)
        enter_virtually(scope->scene, code, token, passed);
    else if ((passed == NULL || passed->element != ELEMENT_BYREF) && uses(scope->scene->generator, WITH_DELEGATES, 5))
        enter_by_delegate(scope->scene, code, token, passed);
    else
        emit_token(code, OP_CALL, token);
}

/* NULL for an empty stack. */
static const struct form *passed_form(struct module *module, struct stacked top)
{
    return top.is_address ? form_around(module, ELEMENT_BYREF, top.form) : top.form;
}

/* Whether the receiver's type can be a variable as a whole. An argument that stands for an interface with static
 * abstract methods must implement them, which only a concrete type is sure to. */
static bool can_be_variable(const struct scene *scene, const struct site *site, struct stacked top)
{
    if (top.form == NULL)
        return site->method != NULL && is_static(site->method);
    return form_is_reference(site->view) &&
           (form_equal(top.form, site->receiver) || !feature_is_on(scene->generator, WITH_STATIC_VIRTUALS));
}

/* The scope's first variable is the receiver's type if this returns true. */
static bool pick_variables(struct scope *scope, const struct site *site, struct stacked top)
{
    struct scene *scene = scope->scene;
    const struct form *held = top.form == NULL ? site->receiver : top.form;
    bool whole = can_be_variable(scene, site, top) && !one_in(scene->generator, 3);
    if (whole)
        add_variable(scope, held);
    else
        add_some_variables(scope, held->parts);
    add_some_variables(scope, site->view->parts);
    add_some_variables(scope, site->arguments);
    if (site->method == NULL && one_in(scene->generator, 2))
        add_variable(scope, site->view);
    if (scope->count == 0)
        add_variable(scope, FORM_STRING);
    /* A static call has no object to cast, so a constraint must vouch for it. */
    if (!whole && site->method != NULL && is_static(site->method) &&
        !is_always(scene, generalize_parts(scope, held), generalize_parts(scope, site->view))) {
        scope->actuals[scope->count < VARIABLE_LIMIT ? scope->count++ : 1] = scope->actuals[0];
        scope->actuals[0] = held;
        return true;
    }
    return whole;
}

void emit_shared_site(struct scene *scene, struct code *code, const struct site *site, struct stacked top,
                      enum sharing sharing)
{
    struct scope scope = {scene, sharing, {0}, 0};
    bool whole = pick_variables(&scope, site, top), is_call = site->method != NULL;
    const struct form *argument = site->arguments.count == 0 ? NULL : generalize(&scope, site->arguments.items[0]);
    const struct form *held =
        (whole ? generalize : generalize_parts)(&scope, top.form == NULL ? site->receiver : top.form);
    struct site inner = {held,
                         (is_call ? generalize_parts : generalize)(&scope, site->view),
                         site->method,
                         {&argument, site->arguments.count}};

    const struct form *parameter = passed_form(scene->module, (struct stacked){held, top.is_address});
    const struct form *passed = passed_form(scene->module, top);
    struct code *shared =
        begin_shared(&scope, (struct form_list){&parameter, top.form != NULL}, whole && is_call ? inner.view : NULL);
    if (top.form != NULL)
        emit_argument(shared, sharing == SHARING_VIRTUAL_METHOD);
    else if (!is_call || !is_static(site->method))
        emit_fresh_receiver(scene, shared, held);
    top.form = held;
    if (is_call && !whole && !is_always(scene, held, inner.view)) {
        emit_as_object(shared, top);
        emit_type(shared, OP_CASTCLASS, inner.view);
        top = (struct stacked){inner.view, false};
    }
    emit_site(scene, shared, &inner, top);
    enter_shared(&scope, code, code_return(shared), passed);
}
