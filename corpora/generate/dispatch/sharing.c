/* Moves a site into generic code, in which some of its types are variables. Over reference types that code is shared,
 * and must look up at run time what it calls. */
#include "corpora/generate/dispatch/scene.h"

enum { VARIABLE_LIMIT = 3 };

struct scope {
    struct scene *scene;
    bool in_class;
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
            return (scope->in_class ? form_variable : form_method_variable)(scope->scene->module, index);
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

/* Starts the generic code. `bound` is what the first variable is constrained to, or NULL. */
static struct code *begin_shared(const struct scope *scope, struct form_list parameters, const struct form *bound)
{
    struct generator *generator = scope->scene->generator;
    struct module *module = generator->module;
    const struct form *signature =
        form_function(module, CONVENTION_DEFAULT, scope->in_class ? 0 : scope->count, FORM_INT, parameters);
    struct code *code;
    struct row *owner;
    if (scope->in_class) {
        const char *name = arena_format(module->arena, "G%u`%u", generator->helper_count++, scope->count);
        owner = define_class(module, name, TYPE_ABSTRACT | TYPE_SEALED, NULL);
        code = code_begin(module, define_method(module, owner, "Call", PUBLIC_STATIC, signature));
    } else {
        code = begin_helper(generator, "Call", 0, signature);
        owner = code->method;
    }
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

static struct token shared_token(const struct scope *scope, const struct row *method)
{
    struct module *module = scope->scene->module;
    struct form_list actuals = {scope->actuals, scope->count};
    if (!scope->in_class)
        return method_with(module, method->id, actuals);
    return member_on(module, method,
                     form_instance(module, form_of(module, module_row(module, method->owner)), actuals));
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
                      bool in_class)
{
    struct scope scope = {scene, in_class, {0}, 0};
    bool whole = pick_variables(&scope, site, top), is_call = site->method != NULL;
    const struct form *argument = site->arguments.count == 0 ? NULL : generalize(&scope, site->arguments.items[0]);
    const struct form *held =
        (whole ? generalize : generalize_parts)(&scope, top.form == NULL ? site->receiver : top.form);
    struct site inner = {held,
                         (is_call ? generalize_parts : generalize)(&scope, site->view),
                         site->method,
                         {&argument, site->arguments.count}};

    const struct form *parameter = top.is_address ? form_around(scene->module, ELEMENT_BYREF, held) : held;
    struct code *shared =
        begin_shared(&scope, (struct form_list){&parameter, top.form != NULL}, whole && is_call ? inner.view : NULL);
    if (top.form != NULL)
        emit_argument(shared, 0);
    else if (!is_call || !is_static(site->method))
        emit_fresh_receiver(scene, shared, held);
    top.form = held;
    if (is_call && !whole && !is_always(scene, held, inner.view)) {
        emit_as_object(shared, top);
        emit_type(shared, OP_CASTCLASS, inner.view);
        top = (struct stacked){inner.view, false};
    }
    emit_site(scene, shared, &inner, top);
    emit_token(code, OP_CALL, shared_token(&scope, code_return(shared)));
}
