/* The types of the hierarchy, with their bases and interfaces. */
#include "corpora/generate/dispatch/scene.h"
#include "lib/typesystem/dispatch.h"

enum { OWN_NODE_LIMIT = 5, NODE_LIMIT = OWN_NODE_LIMIT + 2, ATTEMPT_LIMIT = 4 };

static struct node *add_node(struct scene *scene, struct node node)
{
    VECTOR_PUSH(scene->arena, scene->nodes, arena_copy(scene->arena, &node, sizeof node));
    return scene->nodes.items[scene->nodes.count - 1];
}

struct node *add_core_node(struct scene *scene, enum type_kind kind, const struct form *self, uint32_t variance)
{
    return add_node(scene, (struct node){.kind = kind, .self = self, .variances = {variance}});
}

struct declared *add_core_method(struct scene *scene, struct node *node, const char *name, const struct form *signature)
{
    bool is_abstract = node->kind == KIND_INTERFACE;
    struct declared *method = ARENA_NEW(scene->arena, struct declared);
    *method = (struct declared){.owner = node,
                                .name = name,
                                .signature = signature,
                                .flags = PUBLIC_NEW_SLOT | (is_abstract ? METHOD_ABSTRACT : 0)};
    VECTOR_PUSH(scene->arena, node->methods, method);
    VECTOR_PUSH(scene->arena, node->members, (struct member){node->self, method, !is_abstract});
    return method;
}

static void add_core_nodes(struct scene *scene)
{
    struct module *module = scene->module;
    struct node *object = add_core_node(scene, KIND_CLASS, FORM_OBJECT, INVARIANT);
    if (uses(scene->generator, WITH_OBJECT_METHODS, 3)) {
        if (scene->last_marker == NULL)
            add_core_method(scene, object, "GetHashCode", form_method(module, FORM_INT, NO_FORMS));
        else if (one_in(scene->generator, 2))
            add_core_method(scene, object, "Equals", form_method(module, FORM_BOOL, FORMS(FORM_OBJECT)));
        else
            add_core_method(scene, object, "ToString", form_method(module, FORM_STRING, NO_FORMS));
    }
    if (uses(scene->generator, WITH_CORE_INTERFACE, 4)) {
        const struct form *variable = form_variable(module, 0);
        const struct form *self =
            form_instance(module, form_core_class(module, "System", "IComparable`1"), FORMS(variable));
        add_core_method(scene, add_core_node(scene, KIND_INTERFACE, self, GENERIC_CONTRAVARIANT), "CompareTo",
                        form_method(module, FORM_INT, FORMS(variable)));
    }
}

static void add_ancestor(struct scene *scene, struct node *node, const struct form *ancestor)
{
    VECTOR_EACH (known, node->ancestors)
        if (form_equal(*known, ancestor))
            return;
    VECTOR_PUSH(scene->arena, node->ancestors, ancestor);
}

static void add_member(struct scene *scene, struct node *node, struct member member)
{
    VECTOR_EACH (known, node->members) {
        if (known->method == member.method && form_equal(known->view, member.view)) {
            known->has_body |= member.has_body;
            return;
        }
    }
    VECTOR_PUSH(scene->arena, node->members, member);
}

static void inherit(struct scene *scene, struct node *node, const struct form *parent)
{
    const struct node *source = scene_node(scene, parent);
    add_ancestor(scene, node, parent);
    VECTOR_EACH (ancestor, source->ancestors)
        add_ancestor(scene, node, seen_in(scene, *ancestor, parent));
    VECTOR_EACH (member, source->members)
        add_member(scene, node,
                   (struct member){seen_in(scene, member->view, parent), member->method, member->has_body});
}

static void list_interface(struct scene *scene, struct node *node, const struct form *interface)
{
    struct token token = form_token(scene->module, interface);
    MODULE_EACH (row, scene->module, TABLE_INTERFACE_IMPL)
        if (token_equal(row_parent(row), node->row->id) && token_equal(row_ref(row, INTERFACE_IMPL_INTERFACE), token))
            return;
    define_implements(scene->module, node->row, interface);
    inherit(scene, node, interface);
}

/* C# lists the parents of an interface after it. IL may leave them out, or list them first. */
static void implement(struct scene *scene, struct node *node, const struct form *interface)
{
    bool with_parents =
        scene_node(scene, interface)->ancestors.count != 0 && uses(scene->generator, WITH_LISTED_PARENTS, 2);
    if (!with_parents || !one_in(scene->generator, 3))
        list_interface(scene, node, interface);
    if (!with_parents)
        return;
    VECTOR_EACH (parent, scene_node(scene, interface)->ancestors)
        list_interface(scene, node, seen_in(scene, *parent, interface));
    list_interface(scene, node, interface);
}

static bool has_descendant(const struct scene *scene, const struct node *node)
{
    VECTOR_EACH (other, scene->nodes)
        VECTOR_EACH (ancestor, (*other)->ancestors)
            if (token_equal((*ancestor)->token, node->self->token))
                return true;
    return false;
}

/* An earlier node that can be a parent: most often the latest, or one that nothing inherits from yet, which would be of
 * no use otherwise. NULL if there is none. */
static const struct node *pick_parent(struct scene *scene, enum type_kind kind)
{
    const struct node *found[NODE_LIMIT];
    size_t count = 0;
    for (size_t index = scene->nodes.count - 1; index-- > 1;)
        if (scene->nodes.items[index]->kind == kind && !(scene->nodes.items[index]->flags & TYPE_SEALED))
            found[count++] = scene->nodes.items[index];
    if (count == 0)
        return NULL;
    size_t choice = pick(scene->generator, count + 1) % count;
    if (!one_in(scene->generator, 4))
        for (size_t index = 0; index < count; index++)
            if (!has_descendant(scene, found[index]))
                return found[index];
    return found[choice];
}

static void implement_some(struct scene *scene, struct node *node, uint32_t count)
{
    while (count-- > 0) {
        const struct node *interface = pick_parent(scene, KIND_INTERFACE);
        if (interface != NULL)
            implement(scene, node, pick_instance(scene, interface, node));
    }
}

static uint32_t pick_arity(struct scene *scene, enum type_kind kind)
{
    bool generic =
        kind == KIND_INTERFACE ? pick(scene->generator, 4) != 0 : uses(scene->generator, WITH_GENERIC_CLASSES, 2);
    return generic ? 1 + uses(scene->generator, WITH_TWO_VARIABLES, 5) : 0;
}

static struct node *start_node(struct scene *scene, enum type_kind kind, uint32_t flags)
{
    static const uint32_t variances[] = {GENERIC_COVARIANT, GENERIC_CONTRAVARIANT, GENERIC_COVARIANT, INVARIANT};
    struct module *module = scene->module;
    uint32_t arity = pick_arity(scene, kind);
    const char *name = arena_format(scene->arena, "%c%zu%s",
                                    kind == KIND_INTERFACE ? 'I'
                                    : kind == KIND_STRUCT  ? 'S'
                                                           : 'C',
                                    scene->nodes.count,
                                    arity == 0   ? ""
                                    : arity == 1 ? "`1"
                                                 : "`2");
    struct node node = {.kind = kind,
                        .row = kind == KIND_INTERFACE ? define_interface(module, name)
                               : kind == KIND_STRUCT  ? define_struct(module, name, TYPE_SEQUENTIAL_LAYOUT)
                                                      : define_class(module, name, flags, NULL)};
    for (uint32_t index = 0; index < arity; index++) {
        if (kind == KIND_INTERFACE && uses(scene->generator, WITH_VARIANCE, 1))
            node.variances[index] = PICK(scene->generator, variances);
        define_variable(module, node.row,
                        node.variances[index] | (scene->only_references ? GENERIC_REFERENCE_TYPE : 0));
    }
    node.flags = row_value(node.row, TYPE_DEF_FLAGS);
    node.self = form_self(module, node.row);
    return add_node(scene, node);
}

static void make_interface(struct scene *scene)
{
    struct node *node = start_node(scene, KIND_INTERFACE, 0);
    if (scene->nodes.count > 2 && uses(scene->generator, WITH_INTERFACE_INHERITANCE, 1))
        implement_some(scene, node, 1 + one_in(scene->generator, 3));
    make_node_methods(scene, node);
}

static void make_struct(struct scene *scene)
{
    struct node *node = start_node(scene, KIND_STRUCT, 0);
    node->base = FORM_OBJECT;
    inherit(scene, node, node->base);
    if (uses(scene->generator, WITH_MUTATION, 1)) {
        if (node->self->parts.count != 0 && one_in(scene->generator, 2))
            define_field(scene->module, node->row, "item", ACCESS_PUBLIC, node->self->parts.items[0]);
        node->counter = define_field(scene->module, node->row, "count", ACCESS_PUBLIC, FORM_INT);
    }
    implement_some(scene, node, 1 + pick(scene->generator, 3));
    make_node_methods(scene, node);
}

static void make_class(struct scene *scene, bool is_last)
{
    struct generator *generator = scene->generator;
    uint32_t flags = !is_last && uses(generator, WITH_ABSTRACT_CLASSES, 3) ? TYPE_ABSTRACT
                     : uses(generator, WITH_SEALING, is_last ? 2 : 8)      ? TYPE_SEALED
                                                                           : 0;
    struct node *node = start_node(scene, KIND_CLASS, flags);
    const struct node *base = one_in(generator, 10) ? NULL : pick_parent(scene, KIND_CLASS);
    node->base = base == NULL ? FORM_OBJECT : pick_instance(scene, base, node);
    row_set_ref(node->row, TYPE_DEF_EXTENDS, form_token(scene->module, node->base));
    inherit(scene, node, node->base);

    const struct form *again = node->ancestors.items[pick(generator, node->ancestors.count)];
    if (scene_node(scene, again)->kind == KIND_INTERFACE && uses(generator, WITH_REIMPLEMENTATION, 1))
        implement(scene, node, again);
    static const uint32_t of_root[] = {1, 1, 1, 2, 2, 0}, of_derived[] = {0, 0, 1, 1, 2};
    implement_some(scene, node, base == NULL ? PICK(generator, of_root) : PICK(generator, of_derived));
    make_node_methods(scene, node);
}

/* Rows are only appended, so the module is taken back to a point by its tables' lengths. */
struct checkpoint {
    size_t rows[TABLE_COUNT];
};

static void save(const struct module *module, struct checkpoint *checkpoint)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        checkpoint->rows[table] = module->tables[table].count;
}

static void restore(struct module *module, const struct checkpoint *checkpoint)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        module->tables[table].count = checkpoint->rows[table];
}

/* Notes the methods whose slot a MethodImpl of the same type gives to another body. False if that body is abstract,
 * since CoreCLR then cannot compile the method. */
static bool note_displaced(struct loader_thread *thread, const struct node *node, const struct type *type)
{
    const struct method_table *table = type_method_table(thread, type);
    for (uint32_t index = 0; index < table->slot_count; index++) {
        struct slot slot = table->slots[index];
        if (slot.declaration->owner != type || slot.body == slot.declaration)
            continue;
        if (slot.body->flags & ~slot.declaration->flags & METHOD_ABSTRACT)
            return false;
        VECTOR_EACH (method, node->methods)
            (*method)->displaced |= token_equal((*method)->row->id, slot.declaration->token);
    }
    return true;
}

static bool node_loads(const struct scene *scene, const struct node *node)
{
    struct loader_thread *thread = &scene->program->thread;
    const struct type *type =
        type_from_token(thread, scene->program->assembly, node->row->id, (struct generic_context){0});
    bool sound = type_load(thread, type) == NULL && note_displaced(thread, node, type);
    struct method_list methods = type_methods(thread, type);
    for (uint32_t index = 0; sound && index < methods.count; index++)
        sound = type_load(thread, method_signature(thread, methods.items[index])) == NULL;
    return sound;
}

/* The number of nodes before the first that does not load. */
static size_t load_nodes(struct scene *scene, size_t first)
{
    struct test_case hierarchy = generator_case(scene->generator);
    scene->program = program_open(scene->arena, scene->generator->request->framework, &hierarchy);
    while (first < scene->nodes.count && node_loads(scene, scene->nodes.items[first]))
        first++;
    return first;
}

void make_nodes(struct scene *scene)
{
    static const uint32_t interface_counts[] = {1, 1, 1, 2, 2, 2, 3, 3, 0}, class_counts[] = {1, 2, 2, 3, 3, 3, 4};
    struct generator *generator = scene->generator;
    add_core_nodes(scene);
    size_t first = scene->nodes.count,
           classes = first + (scene->narrows ? pick(generator, 2) : PICK(generator, interface_counts));
    size_t end = size_min(classes + PICK(generator, class_counts) + scene->narrows, first + OWN_NODE_LIMIT);
    struct checkpoint checkpoints[NODE_LIMIT];
    for (unsigned attempt = 0;; attempt++) {
        while (attempt < ATTEMPT_LIMIT && scene->nodes.count < end) {
            size_t index = scene->nodes.count;
            save(scene->module, &checkpoints[index]);
            if (index < classes)
                make_interface(scene);
            else if (!scene->narrows && uses(generator, WITH_STRUCTS, 3))
                make_struct(scene);
            else
                make_class(scene, index + 1 == end);
        }
        first = load_nodes(scene, first);
        if (first == scene->nodes.count || generator->request->may_be_malformed)
            return;
        restore(scene->module, &checkpoints[first]);
        scene->nodes.count = first;
    }
}
