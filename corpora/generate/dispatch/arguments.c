/* Type arguments, and what the loader says of the types that they make. */
#include "corpora/generate/dispatch/scene.h"

enum { NESTING_LIMIT = 2 };

struct node *scene_node(const struct scene *scene, const struct form *form)
{
    if (form->element == ELEMENT_OBJECT)
        return scene->nodes.items[0];
    if (!token_is_nil(form->token))
        VECTOR_EACH (node, scene->nodes)
            if (token_equal((*node)->self->token, form->token))
                return *node;
    return NULL;
}

const struct form *seen_in(const struct scene *scene, const struct form *form, const struct form *instance)
{
    return instance->parts.count == 0 ? form : form_substitute(scene->module, form, instance->parts, NO_FORMS);
}

struct place {
    const struct node *scope;
    uint32_t position;
    unsigned depth;
};

/* II.9.7. */
static uint32_t position_within(uint32_t position, uint32_t variance)
{
    if (position == INVARIANT || variance == INVARIANT)
        return INVARIANT;
    return position == variance ? GENERIC_COVARIANT : GENERIC_CONTRAVARIANT;
}

static const struct form *argument_at(struct scene *scene, struct place place);

static const struct form *instance_at(struct scene *scene, const struct node *node, struct place place)
{
    const struct form *arguments[ARITY_LIMIT];
    for (uint32_t index = 0; index < node->self->parts.count; index++)
        arguments[index] = argument_at(
            scene, (struct place){place.scope, position_within(place.position, node->variances[index]), place.depth});
    return form_instance(scene->module, node->self, (struct form_list){arguments, node->self->parts.count});
}

static const struct form *own_variable(struct scene *scene, struct place place)
{
    if (place.scope == NULL || place.scope->self->parts.count == 0 || one_in(scene->generator, 3))
        return NULL;
    uint32_t index = pick(scene->generator, place.scope->self->parts.count), variance = place.scope->variances[index];
    return variance == INVARIANT || variance == place.position ? place.scope->self->parts.items[index] : NULL;
}

/* A type names itself only over its own variables, so that it does not expand (II.9.2). */
static const struct form *own_type(struct scene *scene, struct place place)
{
    const struct node *node = scene->nodes.items[pick(scene->generator, scene->nodes.count)];
    if (node->kind == KIND_STRUCT && scene->only_references)
        return FORM_STRING;
    if (node != place.scope)
        return instance_at(scene, node, place);
    return node->variances[0] == INVARIANT && node->variances[1] == INVARIANT ? node->self : FORM_STRING;
}

static const struct form *argument_at(struct scene *scene, struct place place)
{
    struct generator *generator = scene->generator;
    const struct form *variable = own_variable(scene, place);
    if (variable != NULL)
        return variable;
    if (!scene->only_references && uses(generator, WITH_VALUE_ARGUMENTS, 5))
        return FORM_INT;
    if (place.depth++ < NESTING_LIMIT) {
        if (uses(generator, WITH_OWN_ARGUMENTS, 3))
            return own_type(scene, place);
        if (uses(generator, WITH_ARRAY_ARGUMENTS, 10))
            return form_around(scene->module, ELEMENT_VECTOR, argument_at(scene, place));
    }
    return one_in(generator, 2) ? FORM_OBJECT : FORM_STRING;
}

const struct form *pick_type_argument(struct scene *scene, const struct node *scope, uint32_t position)
{
    return argument_at(scene, (struct place){scope, position, 0});
}

const struct form *pick_instance(struct scene *scene, const struct node *node, const struct node *scope)
{
    return instance_at(scene, node, (struct place){scope, GENERIC_COVARIANT, 0});
}

static const struct form *pick_relative(struct scene *scene, const struct form *form)
{
    struct generator *generator = scene->generator;
    const struct node *node = scene_node(scene, form);
    if (form->element == ELEMENT_I4 && one_in(generator, 2))
        return form_builtin(ELEMENT_U4); /* I.8.7: their arrays are compatible */
    if (form->parts.count != 0 && one_in(generator, 2))
        return pick_variation(scene, form);
    if (node != NULL && node->ancestors.count != 0 && one_in(generator, 2))
        return seen_in(scene, node->ancestors.items[pick(generator, node->ancestors.count)], form);
    if (one_in(generator, 3))
        return pick_type_argument(scene, NULL, INVARIANT);
    return form->element == ELEMENT_OBJECT ? FORM_STRING : FORM_OBJECT;
}

const struct form *pick_variation(struct scene *scene, const struct form *form)
{
    if (form->parts.count == 0)
        return form;
    const struct form *parts[ARITY_LIMIT] = {form->parts.items[0], form->parts.items[form->parts.count - 1]};
    uint32_t index = pick(scene->generator, form->parts.count);
    parts[index] = pick_relative(scene, parts[index]);
    return form->element == ELEMENT_VECTOR
               ? form_around(scene->module, ELEMENT_VECTOR, parts[0])
               : form_instance(scene->module, form, (struct form_list){parts, form->parts.count});
}

/* The ids of TypeDefs are their tokens, since none is removed or nested. */
static const struct type *loaded_definition(const struct scene *scene, struct token id)
{
    struct program *program = scene->program;
    if (token_table(id) == TABLE_TYPE_DEF)
        return type_from_token(&program->thread, program->assembly, id, (struct generic_context){0});
    const struct row *reference = module_row(scene->module, id);
    return type_core(&program->thread, arena_string(scene->arena, row_bytes(reference, TYPE_REF_NAMESPACE)),
                     arena_string(scene->arena, row_bytes(reference, TYPE_REF_NAME)));
}

const struct type *scene_type(const struct scene *scene, const struct form *form)
{
    struct loader_thread *thread = &scene->program->thread;
    if (form->element == ELEMENT_VECTOR)
        return type_compose(thread, KIND_VECTOR, scene_type(scene, form->parts.items[0]), 0);
    if (token_is_nil(form->token))
        return type_builtin(thread, form->element);
    const struct type *definition = loaded_definition(scene, form->token), *arguments[ARITY_LIMIT];
    if (form->parts.count == 0 || definition->failure != NULL)
        return definition;
    for (uint32_t index = 0; index < form->parts.count; index++)
        arguments[index] = scene_type(scene, form->parts.items[index]);
    return type_instantiate(thread, definition, (struct type_list){arguments, form->parts.count});
}

bool scene_loads(const struct scene *scene, const struct form *form)
{
    return type_load(&scene->program->thread, scene_type(scene, form)) == NULL;
}

bool scene_casts(const struct scene *scene, const struct form *from, const struct form *to)
{
    struct loader_thread *thread = &scene->program->thread;
    const struct type *target = scene_type(scene, to);
    return type_casts_to(thread, scene_type(scene, from), target) && type_load(thread, target) == NULL;
}
