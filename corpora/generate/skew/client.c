#include "corpora/generate/skew/client.h"

/* Base implements Face, Middle derives from it and Leaf from that. Each has fields. The others come when needed. */
enum { BASE, MIDDLE, LEAF, CLASS_COUNT };

struct client {
    struct generator *generator;
    struct module *module;
    struct code *code;
    struct row *face, *classes[CLASS_COUNT], *numbers[CLASS_COUNT], *references[CLASS_COUNT];
    struct row *required, *optional, *virtual; /* methods of Face and of Base */
    struct row *value, *first, *second;        /* a struct and its fields */
    struct row *holder, *choice;               /* a generic class, and an enum */
};

static const struct form *class_form(const struct client *client, uint32_t level)
{
    return form_of(client->module, client->classes[level]);
}

static const char *new_name(const struct client *client, const char *stem)
{
    return arena_format(client->module->arena, "%s%u", stem, client->generator->helper_count++);
}

static struct row *add_marker(const struct client *client, const struct row *type, const char *name, uint32_t flags)
{
    const struct form *signature =
        (flags & METHOD_STATIC ? form_static : form_method)(client->module, FORM_INT, NO_FORMS);
    struct row *method = define_method(client->module, type, name, flags, signature);
    return flags & METHOD_ABSTRACT ? method : code_return(begin_marked(client->generator, method));
}

static void emit_some_int(const struct client *client, struct code *code)
{
    emit_int(code, (int32_t)(1 + pick(client->generator, 99)));
}

static void add_class(struct client *client, uint32_t level)
{
    static const char *const names[] = {"Base", "Middle", "Leaf"};
    static const enum element elements[] = {ELEMENT_I4, ELEMENT_U1, ELEMENT_I2};
    struct generator *generator = client->generator;
    struct module *module = client->module;
    const struct form *base = level == BASE ? NULL : class_form(client, level - 1);
    struct row *type = client->classes[level] =
        define_class(module, names[level], level == LEAF && one_in(generator, 2) ? TYPE_SEALED : 0, base);
    client->numbers[level] =
        define_field(module, type, new_name(client, "number"), ACCESS_PUBLIC, form_builtin(PICK(generator, elements)));
    if (one_in(generator, 2))
        client->references[level] =
            define_field(module, type, new_name(client, "reference"), ACCESS_PUBLIC, FORM_OBJECT);

    struct code *code = code_begin(module, define_constructor(module, type, NO_FORMS));
    emit_argument(code, 0);
    emit_token(code, OP_CALL, default_constructor_of(module, base == NULL ? FORM_OBJECT : base));
    emit_argument(code, 0);
    emit_some_int(client, code);
    emit_member(code, OP_STFLD, client->numbers[level], NULL);
    code_return(code);

    if (level == BASE || one_in(generator, 4))
        define_implements(module, type, form_of(module, client->face));
    if (level == BASE || one_in(generator, 3)) {
        struct row *method = add_marker(client, type, "Required", level == BASE ? PUBLIC_NEW_SLOT : PUBLIC_VIRTUAL);
        client->virtual = level == BASE ? method : client->virtual;
    }
    if (one_in(generator, 5))
        add_marker(client, type, "Optional", PUBLIC_NEW_SLOT);
}

/* Leaves an object of a class, which is made here or by a method of that class, and returns the class. */
static uint32_t emit_object(const struct client *client)
{
    uint32_t level = pick(client->generator, CLASS_COUNT);
    const struct form *class = class_form(client, level);
    struct code *code = client->code;
    if (one_in(client->generator, 3))
        code =
            code_begin(client->module, define_method(client->module, client->classes[level], new_name(client, "Make"),
                                                     PUBLIC_STATIC, form_static(client->module, class, NO_FORMS)));
    emit_token(code, OP_NEWOBJ, default_constructor_of(client->module, class));
    if (code != client->code)
        emit_token(client->code, OP_CALL, code_return(code)->id);
    return level;
}

/* Leaves an object, and returns its class or a base of that. */
static uint32_t emit_object_as_base(const struct client *client)
{
    return pick(client->generator, emit_object(client) + 1);
}

static void call_virtual(struct client *client)
{
    emit_object(client);
    emit_member(client->code, one_in(client->generator, 4) ? OP_CALL : OP_CALLVIRT, client->virtual, NULL);
}

static void call_interface(struct client *client)
{
    emit_object(client);
    emit_member(client->code, OP_CALLVIRT, one_in(client->generator, 2) ? client->optional : client->required, NULL);
}

static void call_instance(struct client *client)
{
    const struct row *type = client->classes[emit_object_as_base(client)];
    emit_member(client->code, OP_CALLVIRT, add_marker(client, type, new_name(client, "Instance"), ACCESS_PUBLIC), NULL);
}

static void call_static(struct client *client)
{
    const struct row *type = client->classes[pick(client->generator, CLASS_COUNT)];
    emit_member(client->code, OP_CALL, add_marker(client, type, new_name(client, "Static"), PUBLIC_STATIC), NULL);
}

static void cast(struct client *client)
{
    emit_object(client);
    if (one_in(client->generator, 2))
        emit_hide(client->generator, client->code, FORM_OBJECT);
    uint32_t level = pick(client->generator, CLASS_COUNT + 1);
    emit_type(client->code, OP_ISINST,
              level < CLASS_COUNT ? class_form(client, level) : form_of(client->module, client->face));
    emit(client->code, OP_LDNULL);
    emit(client->code, OP_CGT_UN);
}

/* Writes the references of an object, and then reads its numbers, which a wrong offset would have overwritten. */
static void use_fields(struct client *client)
{
    struct code *code = client->code;
    uint32_t last = emit_object(client), object = code_local(code, class_form(client, last));
    emit_store(code, object);
    emit_int(code, 0);
    for (uint32_t level = BASE; level <= last; level++) {
        if (client->references[level] == NULL)
            continue;
        emit_load(code, object);
        emit(code, OP_DUP);
        emit_member(code, OP_STFLD, client->references[level], NULL);
    }
    for (uint32_t level = BASE; level <= last; level++) {
        emit_int(code, 100);
        emit(code, OP_MUL);
        emit_load(code, object);
        emit_member(code, OP_LDFLD, client->numbers[level], NULL);
        emit(code, OP_ADD);
    }
}

/* The type's own code writes it, and the client reads it. */
static void use_static(struct client *client)
{
    struct module *module = client->module;
    const struct row *type = client->classes[pick(client->generator, CLASS_COUNT)];
    const struct row *field = define_field(module, type, new_name(client, "shared"), PUBLIC_STATIC, FORM_INT);
    if (one_in(client->generator, 2)) {
        struct code *code = code_begin(module, define_method(module, type, new_name(client, "Set"), PUBLIC_STATIC,
                                                             form_static(module, FORM_VOID, NO_FORMS)));
        emit_some_int(client, code);
        emit_member(code, OP_STSFLD, field, NULL);
        emit_token(client->code, OP_CALL, code_return(code)->id);
    }
    emit_member(client->code, OP_LDSFLD, field, NULL);
}

static const struct form *value_form(struct client *client)
{
    if (client->value == NULL) {
        client->value = define_struct(client->module, "Value", TYPE_SEQUENTIAL_LAYOUT);
        client->first = define_field(client->module, client->value, "first", ACCESS_PUBLIC, form_builtin(ELEMENT_U1));
        client->second = define_field(client->module, client->value, "second", ACCESS_PUBLIC, FORM_INT);
    }
    return form_of(client->module, client->value);
}

/* The struct's own code makes it, and the client keeps it in an array or a field before it reads it. */
static void pass_value(struct client *client)
{
    struct module *module = client->module;
    const struct form *value = value_form(client);
    struct code *make = code_begin(module, define_method(module, client->value, new_name(client, "Make"), PUBLIC_STATIC,
                                                         form_static(module, value, NO_FORMS)));
    uint32_t local = code_local(make, value);
    for (int index = 0; index < 2; index++) {
        emit_address(make, local);
        emit_some_int(client, make);
        emit_member(make, OP_STFLD, index == 0 ? client->first : client->second, NULL);
    }
    emit_load(make, local);
    code_return(make);

    struct code *code = client->code;
    const struct row *field = NULL;
    if (one_in(client->generator, 2))
        field = define_field(module, client->classes[emit_object_as_base(client)], new_name(client, "value"),
                             ACCESS_PUBLIC, value);
    if (field != NULL)
        emit(code, OP_DUP);
    emit_token(code, OP_CALL, make->method->id);
    if (field != NULL) {
        emit_member(code, OP_STFLD, field, NULL);
        emit_member(code, OP_LDFLDA, field, NULL);
    }
    emit_member(code, OP_LDFLD, one_in(client->generator, 2) ? client->first : client->second, NULL);
}

static void pass_enum(struct client *client)
{
    struct code *code = client->code;
    if (client->choice == NULL)
        client->choice =
            define_enum(client->module, "Choice", one_in(client->generator, 2) ? FORM_INT : form_builtin(ELEMENT_U1));
    const struct form *choice = form_of(client->module, client->choice);
    emit_int(code, -200);
    emit_type(code, OP_BOX, choice);
    emit_hide(client->generator, code, FORM_OBJECT);
    emit_type(code, OP_UNBOX_ANY, choice);
}

static void use_generic(struct client *client)
{
    struct module *module = client->module;
    if (client->holder == NULL) {
        client->holder = define_class(module, "Holder", 0, NULL);
        define_variable(module, client->holder, 0);
    }
    uint32_t choice = pick(client->generator, CLASS_COUNT + 2);
    const struct form *argument = choice < CLASS_COUNT    ? class_form(client, choice)
                                  : choice == CLASS_COUNT ? FORM_INT
                                                          : value_form(client);
    emit_member(client->code, OP_CALL, add_marker(client, client->holder, new_name(client, "Static"), PUBLIC_STATIC),
                form_instance(module, form_of(module, client->holder), FORMS(argument)));
}

void client_build(struct generator *generator)
{
    static const struct {
        const char *kind;
        void (*emit)(struct client *client);
    } uses[] = {
        {"call", call_virtual}, {"call", call_interface}, {"call", call_instance}, {"call", call_static},
        {"call", use_generic},  {"cast", cast},           {"field", use_fields},   {"field", use_fields},
        {"field", use_static},  {"field", pass_value},    {"field", pass_enum},
    };
    struct client client = {.generator = generator, .module = generator->module};
    client.face = define_interface(client.module, "Face");
    client.required = add_marker(&client, client.face, "Required", PUBLIC_NEW_SLOT | METHOD_ABSTRACT);
    client.optional = add_marker(&client, client.face, "Optional", PUBLIC_NEW_SLOT);
    for (uint32_t level = BASE; level < CLASS_COUNT; level++)
        add_class(&client, level);
    for (uint32_t left = 6 + pick(generator, 6); left > 0; left--) {
        uint32_t choice = pick(generator, COUNT_OF(uses));
        client.code = begin_observation(generator, uses[choice].kind);
        uses[choice].emit(&client);
        code_return(client.code);
    }
}
