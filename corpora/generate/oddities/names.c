/* Types and members with odd names. All are spelled from the same few words, with different marks between them and cut
 * at different places, so a compiler that makes symbols of them can make the same one twice. */
#include "corpora/generate/oddities/oddities.h"

enum { WORD_COUNT = 4, TYPE_COUNT = 3, LONG_WORD = 200 };

struct names {
    struct generator *generator;
    struct module *module;
    const char *words[WORD_COUNT];
    size_t mark_width;
    const struct row *outer;
    VECTOR(const char *) full_names;
    VECTOR(const struct form *) types;
};

static void pick_words(struct names *scene)
{
    static const char *const plain[] = {"A", "B", "C", "A", "0", "_", "get", "Invoke", "`1", "<M>b", "%s", "L"};
    static const char *const foreign[] = {"\u00E9", "e\u0301", "\u65E5\u672C", "\U0001D49C", "\u0410", "\u00DF"};
    struct generator *generator = scene->generator;
    for (size_t index = 0; index < WORD_COUNT; index++) {
        scene->words[index] = uses(generator, ODD_NON_ASCII, 2) ? PICK(generator, foreign) : PICK(generator, plain);
        if (uses(generator, ODD_LONG_NAME, 4))
            scene->words[index] = arena_format(generator->arena, "%s%0*d", scene->words[index], LONG_WORD, 0);
    }
}

static const char *spell(const struct names *scene, size_t start, size_t end)
{
    static const char marks[] = "__..<>,+ []&*`\"'\\/:;#$@-=!?|(){}";
    struct buffer name = {.arena = scene->generator->arena};
    for (size_t index = start; index < end; index++) {
        for (size_t count = 0; index != start && count < scene->mark_width; count++)
            buffer_integer(&name, (uint8_t)marks[pick(scene->generator, sizeof marks - 1)], 1);
        buffer_text(&name, scene->words[index]);
    }
    return buffer_string(&name);
}

/* II.22.37: a dot in a name and one between namespace and name come to the same full name. */
static bool claim(struct names *scene, const char *full_name)
{
    VECTOR_EACH (taken, scene->full_names)
        if (strcmp(*taken, full_name) == 0)
            return false;
    VECTOR_PUSH(scene->generator->arena, scene->full_names, full_name);
    return true;
}

/* A class that is spelled from the words before `end`. NULL if there is one of that name. */
static struct row *define_spelled(struct names *scene, size_t end)
{
    struct generator *generator = scene->generator;
    struct module *module = scene->module;
    bool is_nested = end > 1 && uses(generator, ODD_NESTING, 3),
         has_space = end > 1 && !is_nested && one_in(generator, 3);
    const char *name = spell(scene, is_nested || has_space, end);
    if (!claim(scene, is_nested || has_space
                          ? arena_format(generator->arena, "%s%c%s", scene->words[0], is_nested ? '\n' : '.', name)
                          : name))
        return NULL;
    if (is_nested && scene->outer == NULL)
        scene->outer = define_class(module, claim(scene, scene->words[0]) ? scene->words[0] : "Outer", 0, NULL);
    struct row *type = define_class(module, name, is_nested ? TYPE_NESTED_PUBLIC : 0, NULL);
    if (has_space)
        row_set_bytes(type, TYPE_DEF_NAMESPACE, bytes_of(scene->words[0]));
    if (is_nested)
        row_set_ref(define_child(module, NESTED_CLASS_NESTED, type->id), NESTED_CLASS_ENCLOSING, scene->outer->id);
    define_default_constructor(module, type);
    return type;
}

static void observe_method(struct names *scene, const struct row *type, const char *name)
{
    struct generator *generator = scene->generator;
    struct module *module = scene->module;
    bool is_virtual = one_in(generator, 3), is_generic = uses(generator, ODD_GENERIC_METHOD, 3);
    uint8_t convention = (is_virtual ? CONVENTION_HAS_THIS : 0) | (is_generic ? CONVENTION_GENERIC : 0);
    struct row *method = define_method(module, type, name, is_virtual ? PUBLIC_NEW_SLOT : PUBLIC_STATIC,
                                       form_function(module, convention, is_generic, FORM_INT, NO_FORMS));
    if (is_generic)
        define_variable(module, method, 0);
    row_set_value(method, METHOD_DEF_IMPL_FLAGS, CODE_NO_INLINING);
    code_return(begin_marked(generator, method));

    const struct form *owner = form_of(module, type);
    struct code *code = begin_observation(generator, "call");
    if (is_virtual) {
        emit_token(code, OP_NEWOBJ, default_constructor_of(module, owner));
        emit_hide(generator, code, owner);
    }
    emit_token(code, is_virtual ? OP_CALLVIRT : OP_CALL,
               method_with(module, pick_reference(generator, method, owner), is_generic ? FORMS(owner) : NO_FORMS));
    code_return(code);
}

/* Each type counts up from zero, unless two share their statics. */
static void observe_static(struct names *scene, const struct row *type, const char *name)
{
    const struct row *field = define_field(scene->module, type, name, PUBLIC_STATIC, FORM_INT);
    struct code *code = begin_observation(scene->generator, "field");
    emit_token(code, OP_LDSFLD, field->id);
    emit_int(code, 1);
    emit(code, OP_ADD);
    emit(code, OP_DUP);
    emit_token(code, OP_STSFLD, pick_reference(scene->generator, field, form_of(scene->module, type)));
    code_return(code);
}

static void observe_cast(struct names *scene, const struct form *from, const struct form *to)
{
    struct code *code = begin_observation(scene->generator, "cast");
    emit_token(code, OP_NEWOBJ, default_constructor_of(scene->module, from));
    emit_hide(scene->generator, code, FORM_OBJECT);
    emit_type(code, OP_ISINST, to);
    emit_is_something(code, to);
    code_return(code);
}

void build_names(struct generator *generator)
{
    struct names scene = {.generator = generator, .module = generator->module};
    pick_words(&scene);
    scene.mark_width = 1 + pick(generator, 2);
    /* Where a word moves from the type's name to the method's, a symbol made of both stays the same. That is rare
     * here, since it stops ILC for a whole batch. */
    bool shifts = uses(generator, ODD_SHIFTED_NAME, 32);
    for (size_t index = 0; index < TYPE_COUNT; index++) {
        size_t cut = shifts ? 1 + index : 2;
        const struct row *type = define_spelled(&scene, cut);
        if (type == NULL)
            continue;
        const char *name = spell(&scene, cut, WORD_COUNT), *other = spell(&scene, cut, WORD_COUNT);
        observe_method(&scene, type, name);
        if (strcmp(name, other) != 0)
            observe_method(&scene, type, other);
        observe_static(&scene, type, name);
        VECTOR_PUSH(generator->arena, scene.types, form_of(scene.module, type));
    }
    for (size_t index = 0; index < 2; index++)
        observe_cast(&scene, scene.types.items[0], scene.types.items[index * (scene.types.count - 1)]);
}
