/* I.8.9.5: when a precise static constructor runs. Each adds its digit to a trace, which the observations answer. */
#include "corpora/generate/init/init.h"

enum { OWNER_LIMIT = 3, TRACE_BASE = 10, TRACE_LIMIT = 999983 };

enum owner_kind { OWNER_CLASS, OWNER_STRUCT, OWNER_INTERFACE };

struct owner {
    enum owner_kind kind;
    struct row *type, *value;
    bool per_thread;
    struct row *implementer; /* of an interface; made when it is needed */
};

struct scene {
    struct generator *generator;
    struct module *module;
    struct row *trace, *callback;
    struct owner owners[OWNER_LIMIT];
    uint32_t count;
};

struct trigger {
    struct scene *scene;
    struct code *code;
    struct owner *owner;
    const struct form *form;
};

static struct row *define_int_method(const struct trigger *trigger, const char *stem, uint32_t flags)
{
    struct scene *scene = trigger->scene;
    struct row *method =
        define_method(scene->module, trigger->owner->type, member_name(scene->generator, stem), flags,
                      (flags & METHOD_STATIC ? form_static : form_method)(scene->module, FORM_INT, NO_FORMS));
    row_set_value(method, METHOD_DEF_IMPL_FLAGS, one_in(scene->generator, 4) ? CODE_NO_INLINING : 0);
    struct code *code = code_begin(scene->module, method);
    if (one_in(scene->generator, 2))
        emit_member(code, OP_LDSFLD, scene->trace, NULL);
    else
        emit_int(code, 0);
    return code_return(code);
}

/* CoreCLR leaves the constructor out where a thread static is read for nothing, even without optimization. So it could
 * not serve as the reference. */
static void keep_read(const struct trigger *trigger)
{
    if (trigger->owner->per_thread)
        emit_hide(trigger->scene->generator, trigger->code, FORM_INT);
}

static void by_load(const struct trigger *trigger)
{
    emit_member(trigger->code, OP_LDSFLD, trigger->owner->value, trigger->form);
    keep_read(trigger);
}

static void by_store(const struct trigger *trigger)
{
    emit_int(trigger->code, 7);
    emit_member(trigger->code, OP_STSFLD, trigger->owner->value, trigger->form);
    emit_int(trigger->code, 0);
}

static void by_address(const struct trigger *trigger)
{
    emit_member(trigger->code, OP_LDSFLDA, trigger->owner->value, trigger->form);
    emit(trigger->code, OP_LDIND_I4);
    keep_read(trigger);
}

static void by_static_method(const struct trigger *trigger)
{
    emit_member(trigger->code, OP_CALL, define_int_method(trigger, "Static", PUBLIC_STATIC), trigger->form);
}

static void by_pointer(const struct trigger *trigger)
{
    emit_member(trigger->code, OP_LDFTN, define_int_method(trigger, "Static", PUBLIC_STATIC), trigger->form);
    emit_calli(trigger->code, form_static(trigger->scene->module, FORM_INT, NO_FORMS));
}

static void by_delegate(const struct trigger *trigger)
{
    struct scene *scene = trigger->scene;
    const struct form *invoke = form_method(scene->module, FORM_INT, NO_FORMS);
    if (scene->callback == NULL)
        scene->callback = define_delegate(scene->module, "Callback", invoke);
    emit(trigger->code, OP_LDNULL);
    emit_member(trigger->code, OP_LDFTN, define_int_method(trigger, "Static", PUBLIC_STATIC), trigger->form);
    emit_new_delegate(trigger->code, form_of(scene->module, scene->callback));
    emit_token(trigger->code, OP_CALLVIRT,
               method_named(scene->module, form_of(scene->module, scene->callback), "Invoke", invoke));
}

static const struct form *implementer_of(const struct trigger *trigger)
{
    struct module *module = trigger->scene->module;
    struct owner *owner = trigger->owner;
    if (owner->implementer == NULL) {
        owner->implementer = define_class(module, member_name(trigger->scene->generator, "Implementer"), 0, NULL);
        if (trigger->form->parts.count != 0)
            define_variable(module, owner->implementer, 0);
        define_implements(module, owner->implementer, form_self(module, owner->type));
        define_default_constructor(module, owner->implementer);
    }
    return form_instance(module, form_of(module, owner->implementer), trigger->form->parts);
}

/* Only a class's own constructor sets its static one off. */
static void emit_instance(const struct trigger *trigger)
{
    if (trigger->owner->kind == OWNER_STRUCT) {
        emit_default(trigger->code, trigger->form);
        emit_type(trigger->code, OP_BOX, trigger->form);
        return;
    }
    const struct form *class = trigger->owner->kind == OWNER_CLASS ? trigger->form : implementer_of(trigger);
    emit_token(trigger->code, OP_NEWOBJ, default_constructor_of(trigger->scene->module, class));
}

static void by_creation(const struct trigger *trigger)
{
    emit_instance(trigger);
    emit(trigger->code, OP_LDNULL);
    emit(trigger->code, OP_CEQ);
}

static void by_instance_method(const struct trigger *trigger)
{
    if (trigger->owner->kind == OWNER_STRUCT) {
        emit_address(trigger->code, code_local(trigger->code, trigger->form));
        emit_member(trigger->code, OP_CALL, define_int_method(trigger, "Instance", ACCESS_PUBLIC), trigger->form);
        return;
    }
    emit_instance(trigger);
    emit_member(trigger->code, OP_CALLVIRT, define_int_method(trigger, "Virtual", PUBLIC_NEW_SLOT), trigger->form);
}

/* An array of the type sets nothing off. */
static void by_array(const struct trigger *trigger)
{
    emit_int(trigger->code, 1);
    emit_type(trigger->code, OP_NEWARR, trigger->form);
    emit(trigger->code, OP_LDLEN);
    emit(trigger->code, OP_CONV_I4);
}

/* Leaves an int32. `variable` is one that the code may name, or NULL. */
static void emit_trigger(struct scene *scene, struct code *code, struct owner *owner, const struct form *variable)
{
    static void (*const ways[])(const struct trigger *) = {
        by_load,    by_load,     by_store,    by_address,         by_static_method,   by_static_method,
        by_pointer, by_delegate, by_creation, by_instance_method, by_instance_method, by_array};
    const struct form *argument =
        variable != NULL && one_in(scene->generator, 2) ? variable : pick_owner_argument(scene->generator);
    const struct form *form =
        form_substitute(scene->module, form_self(scene->module, owner->type), FORMS(argument), NO_FORMS);
    PICK(scene->generator, ways)(&(struct trigger){scene, code, owner, form});
}

/* Leaves an int32 too: -1 where a constructor has failed. */
static void emit_guarded_trigger(struct scene *scene, struct code *code, struct owner *owner,
                                 const struct form *variable)
{
    uint32_t result = code_local(code, FORM_INT);
    struct guarded guarded = code_try(code);
    emit_trigger(scene, code, owner, variable);
    emit_store(code, result);
    code_catch(code, &guarded, form_core_class(scene->module, "System", "TypeInitializationException"));
    emit(code, OP_POP);
    emit_int(code, -1);
    emit_store(code, result);
    code_end_try(code, &guarded);
    emit_load(code, result);
}

static void emit_trace(const struct scene *scene, struct code *code, uint32_t digit)
{
    emit_member(code, OP_LDSFLD, scene->trace, NULL);
    emit_int(code, TRACE_BASE);
    emit(code, OP_MUL);
    emit_int(code, (int32_t)digit);
    emit(code, OP_ADD);
    emit_int(code, TRACE_LIMIT);
    emit(code, OP_REM);
    emit_member(code, OP_STSFLD, scene->trace, NULL);
}

static void define_initializer(struct scene *scene, uint32_t index)
{
    struct generator *generator = scene->generator;
    const struct owner *owner = &scene->owners[index];
    struct code *code = code_begin(scene->module, define_static_constructor(scene->module, owner->type));
    const struct form *self = form_self(scene->module, owner->type);
    /* Without a trace, a compiler may run it ahead of time. */
    if (!one_in(generator, 4))
        emit_trace(scene, code, index + 1);
    emit_int(code, (int32_t)(10 * (index + 1)));
    emit_member(code, OP_STSFLD, owner->value, NULL);
    for (uint32_t left = pick(generator, 3); left > 0; left--) {
        uint32_t reach = uses(generator, INIT_CYCLES, 1) ? scene->count : index;
        if (reach == 0)
            continue;
        struct owner *other = &scene->owners[pick(generator, reach)];
        (uses(generator, INIT_FAILURES, 4) ? emit_guarded_trigger : emit_trigger)(
            scene, code, other, self->parts.count == 0 ? NULL : self->parts.items[0]);
        emit_member(code, OP_LDSFLD, owner->value, NULL);
        emit(code, OP_ADD);
        emit_member(code, OP_STSFLD, owner->value, NULL);
    }
    bool fails = uses(generator, INIT_FAILURES, 3);
    if (fails)
        emit(code, OP_LDNULL);
    emit(code, fails ? OP_THROW : OP_RET);
    code_end(code);
}

static void declare_owner(struct scene *scene, uint32_t index)
{
    struct generator *generator = scene->generator;
    struct module *module = scene->module;
    struct owner *owner = &scene->owners[index];
    const char *name = arena_format(generator->arena, "Owner%u", index + 1);
    if (uses(generator, INIT_STRUCT_OWNERS, 3)) {
        *owner = (struct owner){OWNER_STRUCT, .type = define_struct(module, name, 0)};
    } else if (uses(generator, INIT_INTERFACE_OWNERS, 3)) {
        *owner = (struct owner){OWNER_INTERFACE, .type = define_interface(module, name)};
    } else {
        const struct form *base = NULL;
        if (index != 0 && owner[-1].kind == OWNER_CLASS && uses(generator, INIT_BASES, 2))
            base = form_substitute(module, form_self(module, owner[-1].type), FORMS(FORM_STRING), NO_FORMS);
        *owner = (struct owner){OWNER_CLASS, .type = define_class(module, name, 0, base)};
        define_default_constructor(module, owner->type);
    }
    if (uses(generator, INIT_GENERICS, 2))
        define_variable(module, owner->type, 0);
    owner->value = define_field(module, owner->type, "value", PUBLIC_STATIC, FORM_INT);
    owner->per_thread = uses(generator, INIT_THREAD_STATICS, 4);
    if (owner->per_thread)
        define_attribute(module, owner->value, "System", "ThreadStaticAttribute", NULL);
}

/* The trigger may lie in a generic method, on a path that is not taken, or have its result dropped. */
static void observe(struct scene *scene)
{
    struct generator *generator = scene->generator;
    struct module *module = scene->module;
    struct owner *owner = &scene->owners[pick(generator, scene->count)];
    struct code *code = begin_observation(generator, "init");
    struct label after = code_label(code);
    bool guarded = uses(generator, INIT_FAILURES, 4), skipped = !guarded && one_in(generator, 6);
    if (skipped) {
        emit_int(code, 0);
        emit_hide(generator, code, FORM_INT);
        emit_branch(code, OP_BRFALSE, after);
    }
    if (!guarded && uses(generator, INIT_GENERICS, 3)) {
        struct code *helper = begin_helper(generator, "Trigger", one_in(generator, 2) ? CODE_NO_INLINING : 0,
                                           form_function(module, CONVENTION_DEFAULT, 1, FORM_INT, NO_FORMS));
        define_variable(module, helper->method, 0);
        emit_trigger(scene, helper, owner, form_method_variable(module, 0));
        emit_token(code, OP_CALL, method_with(module, code_return(helper)->id, FORMS(pick_owner_argument(generator))));
    } else {
        (guarded ? emit_guarded_trigger : emit_trigger)(scene, code, owner, NULL);
    }
    bool dropped = skipped || one_in(generator, 2);
    if (dropped)
        emit(code, OP_POP);
    code_place(code, after);
    emit_member(code, OP_LDSFLD, scene->trace, NULL);
    if (!dropped)
        emit(code, OP_SUB);
    code_return(code);
}

void build_triggers(struct generator *generator)
{
    struct scene scene = {generator, generator->module, .count = 1 + pick(generator, OWNER_LIMIT)};
    scene.trace = define_field(scene.module, generator->program, "trace", PUBLIC_STATIC, FORM_INT);
    for (uint32_t index = 0; index < scene.count; index++)
        declare_owner(&scene, index);
    for (uint32_t index = 0; index < scene.count; index++)
        define_initializer(&scene, index);
    for (uint32_t left = 4 + pick(generator, 4); left > 0; left--)
        observe(&scene);
}
