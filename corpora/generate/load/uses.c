/* The ways in which an observation makes the runtime load a type. */
#include "corpora/generate/load/load.h"

struct use {
    const struct web *web;
    const struct row *type;
    const struct form *subject;
    struct code *code;
};

static void emit_same_type(struct code *code, const struct form *left, const struct form *right)
{
    emit_type_of(code, left);
    emit_type_of(code, right);
    emit(code, OP_CEQ);
}

static struct row *member_named(const struct use *use, enum column name_column, const char *name)
{
    MODULE_EACH (member, use->web->module, column_table(name_column))
        if (token_equal(member->owner, use->type->id) && bytes_are(row_bytes(member, name_column), name))
            return member;
    return NULL;
}

static struct row *number_field(const struct use *use, const char *name, uint32_t flags)
{
    struct row *field = member_named(use, FIELD_NAME, name);
    return field != NULL ? field : define_field(use->web->module, use->type, name, ACCESS_PUBLIC | flags, FORM_INT);
}

/* Mostly a base or an interface of the subject, or nearly one. */
static const struct form *relative(const struct use *use)
{
    const struct web *web = use->web;
    const struct row *type = web->types[pick(web->generator, web->count)];
    if (one_in(web->generator, 2))
        return web_instance(web, type, 0, 2);
    const struct form *argument =
        use->subject->parts.count != 0 && one_in(web->generator, 2) ? use->subject->parts.items[0] : use->subject;
    return form_substitute(web->module, form_self(web->module, type), FORMS(argument, argument), NO_FORMS);
}

static void emit_is_instance(struct code *code, const struct form *type)
{
    emit_type(code, OP_ISINST, type);
    emit(code, OP_LDNULL);
    emit(code, OP_CGT_UN);
}

static void by_token(const struct use *use)
{
    emit_same_type(use->code, use->subject, relative(use));
}

static void by_array(const struct use *use)
{
    emit_int(use->code, 1);
    emit_type(use->code, OP_NEWARR, use->subject);
    emit_hide(use->web->generator, use->code, FORM_OBJECT);
    emit_is_instance(use->code, form_around(use->web->module, ELEMENT_VECTOR, relative(use)));
}

static void by_object(const struct use *use)
{
    if (module_is_value_type(use->web->module, use->type)) {
        emit_default(use->code, use->subject);
        emit_type(use->code, OP_BOX, use->subject);
    } else {
        emit_token(use->code, OP_NEWOBJ, default_constructor_of(use->web->module, use->subject));
    }
    if (one_in(use->web->generator, 2))
        emit_hide(use->web->generator, use->code, FORM_OBJECT);
    emit_is_instance(use->code, relative(use));
}

static void by_instance_field(const struct use *use)
{
    const struct row *field = number_field(use, "value", 0);
    struct code *code = use->code;
    uint32_t local = code_local(code, use->subject);
    bool is_value = module_is_value_type(code->module, use->type);
    if (!is_value) {
        emit_token(code, OP_NEWOBJ, default_constructor_of(code->module, use->subject));
        emit_store(code, local);
    }
    (is_value ? emit_address : emit_load)(code, local);
    emit_int(code, (int32_t)(1 + pick(use->web->generator, 99)));
    emit_member(code, OP_STFLD, field, use->subject);
    emit_load(code, local);
    emit_hide(use->web->generator, code, use->subject);
    emit_member(code, OP_LDFLD, field, use->subject);
}

/* Each instantiation counts for itself. */
static void by_static_field(const struct use *use)
{
    const struct row *field = number_field(use, "count", FIELD_STATIC);
    emit_member(use->code, OP_LDSFLD, field, use->subject);
    emit_int(use->code, 1);
    emit(use->code, OP_ADD);
    emit(use->code, OP_DUP);
    emit_member(use->code, OP_STSFLD, field, use->subject);
}

/* The method loads a further type from the variables of its own, as shared code does through a dictionary. */
static void by_static_method(const struct use *use)
{
    const struct web *web = use->web;
    const char *name = arena_format(web->module->arena, "Load%u", web->generator->helper_count++);
    struct code *code = code_begin(web->module, define_method(web->module, use->type, name, PUBLIC_STATIC,
                                                              form_static(web->module, FORM_INT, NO_FORMS)));
    const struct row *other = web->types[pick(web->generator, web->count)];
    uint32_t variables = has_ability(web->generator, ABILITY_GENERIC_CYCLES) ? use->subject->parts.count : 0;
    const struct form *open = web_instance(web, other, variables, 2);
    emit_same_type(code, open, form_substitute(web->module, open, use->subject->parts, NO_FORMS));
    emit_member(use->code, OP_CALL, code_return(code), use->subject);
}

static struct code *begin_generic_helper(struct generator *generator, const char *stem, const struct form *result,
                                         struct form_list parameters)
{
    return begin_helper(generator, stem, one_in(generator, 2) ? CODE_NO_INLINING : 0,
                        form_function(generator->module, CONVENTION_DEFAULT, 1, result, parameters));
}

static const struct form *wrap(const struct web *web, const struct row *type, const struct form *argument)
{
    return form_substitute(web->module, form_self(web->module, type), FORMS(argument, FORM_INT), NO_FORMS);
}

static void by_method_argument(const struct use *use)
{
    static const uint32_t flags[] = {0, GENERIC_REFERENCE_TYPE, GENERIC_VALUE_TYPE, GENERIC_DEFAULT_CONSTRUCTOR};
    struct generator *generator = use->web->generator;
    struct module *module = generator->module;
    struct code *code = begin_generic_helper(generator, "Load", FORM_INT, NO_FORMS);
    uint32_t allowed = uses(generator, WITH_BYREF_LIKE_ARGUMENTS, 2) ? GENERIC_ALLOWS_BYREF_LIKE : 0;
    bool constrained = uses(generator, WITH_METHOD_CONSTRAINTS, 2);
    struct row *variable = define_variable(module, code->method, allowed | (constrained ? PICK(generator, flags) : 0));
    if (constrained && one_in(generator, 2)) {
        define_constraint(module, variable, relative(use));
        /* A constraint that does not load would take all of Program with it. */
        code->method->owner = define_class(module, next_type_name(generator, "Loader"), 0, NULL)->id;
    }
    const struct form *variable_form = form_method_variable(module, 0);
    const struct form *open = one_in(generator, 2) ? wrap(use->web, use->web->types[0], variable_form) : variable_form;
    emit_same_type(code, open, form_substitute(module, open, NO_FORMS, FORMS(use->subject)));
    emit_token(use->code, OP_CALL, method_with(module, code_return(code)->id, FORMS(use->subject)));
}

void observe_use(const struct web *web, const struct row *type, const struct form *subject)
{
    /* The last two need an instance. */
    static void (*const ways[])(const struct use *) = {
        by_token, by_array, by_static_field, by_static_method, by_method_argument, by_object, by_instance_field};
    struct use use = {web, type, subject, begin_observation(web->generator, "load")};
    ways[pick(web->generator, COUNT_OF(ways) - (row_value(type, TYPE_DEF_FLAGS) & TYPE_INTERFACE ? 2 : 0))](&use);
    code_return(use.code);
}

/* `object Grow(int32)` gives the type that it ends at. It is a generic method, in a generic class, or virtual too. */
enum growth { GROWTH_BY_METHOD, GROWTH_BY_TYPE, GROWTH_BY_VIRTUAL, GROWTH_COUNT };

static struct code *begin_growth(struct generator *generator, enum growth growth)
{
    struct module *module = generator->module;
    if (growth == GROWTH_BY_METHOD) {
        struct code *code = begin_generic_helper(generator, "Grow", FORM_OBJECT, FORMS(FORM_INT));
        define_variable(module, code->method, 0);
        return code;
    }
    struct row *owner = define_class(module, next_type_name(generator, "Grower"), 0, NULL);
    bool is_virtual = growth == GROWTH_BY_VIRTUAL;
    struct row *method = define_method(module, owner, "Grow", is_virtual ? PUBLIC_NEW_SLOT : PUBLIC_STATIC,
                                       form_function(module, is_virtual ? CONVENTION_HAS_THIS : CONVENTION_DEFAULT,
                                                     is_virtual, FORM_OBJECT, FORMS(FORM_INT)));
    define_variable(module, is_virtual ? method : owner, 0);
    if (is_virtual)
        define_default_constructor(module, owner);
    return code_begin(module, method);
}

static void emit_growth(struct code *code, enum growth growth, const struct row *method, const struct form *argument)
{
    struct module *module = code->module;
    if (growth == GROWTH_BY_TYPE)
        emit_member(code, OP_CALL, method,
                    form_instance(module, form_of(module, module_row(module, method->owner)), FORMS(argument)));
    else
        emit_token(code, growth == GROWTH_BY_VIRTUAL ? OP_CALLVIRT : OP_CALL,
                   method_with(module, method->id, FORMS(argument)));
}

void observe_expansion(const struct web *web, const struct row *type)
{
    struct generator *generator = web->generator;
    struct module *module = web->module;
    uint32_t depth = uses(generator, WITH_DEEP_EXPANSION, 3) ? 4 + pick(generator, 6) : 1 + pick(generator, 3);
    const struct form *first = one_in(generator, 2) ? FORM_STRING : FORM_INT, *last = first;
    for (uint32_t level = 0; level < depth; level++)
        last = wrap(web, type, last);

    enum growth growth = pick(generator, GROWTH_COUNT);
    bool is_virtual = growth == GROWTH_BY_VIRTUAL;
    struct code *grow = begin_growth(generator, growth);
    const struct form *variable = (growth == GROWTH_BY_TYPE ? form_variable : form_method_variable)(module, 0);
    struct label deeper = code_label(grow);
    emit_argument(grow, is_virtual);
    emit_branch(grow, OP_BRTRUE, deeper);
    emit_type_of(grow, variable);
    emit(grow, OP_RET);
    code_place(grow, deeper);
    for (uint32_t argument = 0; argument <= is_virtual; argument++)
        emit_argument(grow, argument);
    emit_int(grow, 1);
    emit(grow, OP_SUB);
    emit_growth(grow, growth, grow->method, wrap(web, type, variable));
    code_return(grow);

    struct code *code = begin_observation(generator, "load");
    if (is_virtual)
        emit_token(code, OP_NEWOBJ,
                   default_constructor_of(module, form_of(module, module_row(module, grow->method->owner))));
    emit_int(code, (int32_t)(depth - one_in(generator, 4)));
    emit_hide(generator, code, FORM_INT);
    emit_growth(code, growth, grow->method, first);
    emit_type_of(code, last);
    emit(code, OP_CEQ);
    code_return(code);
}
