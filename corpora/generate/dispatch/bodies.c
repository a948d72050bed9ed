/* The bodies of the hierarchy's methods. Each gives its marker, plus what it can tell of how it was called. */
#include "corpora/generate/dispatch/scene.h"

/* Adds `weight` if the variable is string, or at times another type that arguments are made of. */
static void tell_variable(struct scene *scene, struct code *code, const struct form *variable, int32_t weight)
{
    const struct form *probe = one_in(scene->generator, 3) ? pick_type_argument(scene, NULL, INVARIANT) : FORM_STRING;
    emit_type_of(code, variable);
    emit_type_of(code, scene_loads(scene, probe) ? probe : FORM_OBJECT);
    emit(code, OP_CEQ);
    emit_int(code, weight);
    emit(code, OP_MUL);
    emit(code, OP_ADD);
}

static void tell_variables(struct scene *scene, struct code *code, const struct declared *method)
{
    struct form_list variables = method->owner->self->parts;
    /* Only of an interface can a receiver have several instantiations. */
    if (variables.count + method->signature->number == 0 ||
        !uses(scene->generator, WITH_TELLING, method->owner->kind == KIND_INTERFACE ? 1 : 2))
        return;
    for (uint32_t index = 0; index < variables.count; index++)
        tell_variable(scene, code, variables.items[index], MARKER_LIMIT << index);
    if (method->signature->number != 0)
        tell_variable(scene, code, form_method_variable(scene->module, 0), MARKER_LIMIT << ARITY_LIMIT);
}

static void tell_last_argument(struct code *code, const struct declared *method)
{
    struct form_list parameters = form_parameters(method->signature);
    if (parameters.count != 0 && parameters.items[parameters.count - 1]->element == ELEMENT_I4) {
        emit_argument(code, parameters.count - is_static(method));
        emit(code, OP_ADD);
    }
}

static void count_call(struct code *code, const struct node *node)
{
    emit_argument(code, 0);
    emit(code, OP_DUP);
    emit_member(code, OP_LDFLD, node->counter, node->self);
    emit_int(code, 1);
    emit(code, OP_ADD);
    emit_member(code, OP_STFLD, node->counter, node->self);
}

static void write_body(struct scene *scene, const struct declared *method)
{
    struct code *code = begin_marked(scene->generator, method->row);
    if (uses(scene->generator, WITH_NO_INLINING, 3))
        row_set_value(method->row, METHOD_DEF_IMPL_FLAGS, CODE_NO_INLINING);
    tell_variables(scene, code, method);
    tell_last_argument(code, method);
    if (method->owner->counter != NULL && !is_static(method))
        count_call(code, method->owner);
    if (scene->last_marker != NULL) {
        emit_token(code, OP_STSFLD, scene->last_marker->id);
        emit_default(code, method->signature->parts.items[0]);
    }
    code_return(code);
}

void write_marked_bodies(struct scene *scene)
{
    VECTOR_EACH (node, scene->nodes)
        VECTOR_EACH (method, (*node)->methods)
            if ((*method)->row != NULL && !((*method)->flags & METHOD_ABSTRACT))
                write_body(scene, *method);
}
