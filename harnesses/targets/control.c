#include "harnesses/targets/control.h"

#include "corpora/generate/generate.h"
#include "harnesses/targets/definition.h"
#include "lib/metadata/flags.h"
#include "lib/metadata/module.h"

static struct token add_class(struct module *module, const char *name)
{
    struct row *type = module_add(module, TABLE_TYPE_DEF, TOKEN_NIL);
    row_set_value(type, TYPE_DEF_FLAGS, TYPE_PUBLIC);
    row_set_bytes(type, TYPE_DEF_NAME, bytes_of(name));
    row_set_ref(type, TYPE_DEF_EXTENDS, module_core_type(module, "System", "Object"));
    return type->id;
}

static struct row *add_method(struct module *module, struct token type, const char *name)
{
    struct row *method = module_add(module, TABLE_METHOD_DEF, type);
    row_set_value(method, METHOD_DEF_FLAGS, ACCESS_PUBLIC | METHOD_STATIC);
    row_set_bytes(method, METHOD_DEF_NAME, bytes_of(name));
    row_set_bytes(method, METHOD_DEF_SIGNATURE, BYTES("\x00\x00\x08")); /* int32 () */
    method->body = body_of(module->arena, BYTES("\x17\x2A"));           /* ldc.i4.1; ret */
    return method;
}

struct test_case control_case(struct arena *arena)
{
    struct module *module = module_create(arena, "control");
    add_method(module, add_class(module, "Control"), "One");
    return (struct test_case){.assembly = {"control.dll", module_write(arena, module)}};
}

struct test_case control_program(struct arena *arena)
{
    struct module *module = module_create(arena, "control");
    struct token type = add_class(module, PROGRAM_CLASS);
    add_method(module, type, "value_0");
    add_method(module, type, "throw_1")->body = body_of(arena, BYTES("\x14\x8E\x69\x2A")); /* the length of null */
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        row_set_value(method, METHOD_DEF_IMPL_FLAGS, CODE_NO_INLINING);
    return (struct test_case){.assembly = {"control.dll", module_write(arena, module)}};
}

struct answers control_answers(struct arena *arena)
{
    static const struct answer answers[] = {{ANSWER_VALUE, 1, NULL},
                                            {ANSWER_EXCEPTION, 0, "System.NullReferenceException"}};
    return (struct answers){arena_copy(arena, answers, sizeof answers), COUNT_OF(answers)};
}

static struct control *control_from(struct arena *arena, struct outcome outcome)
{
    const char *failure = outcome.signature;
    if (outcome.verdict != VERDICT_OK && outcome.verdict != VERDICT_NOT_RUN)
        failure = arena_format(arena, "a known-good assembly does not pass (%s: %s)", verdict_name(outcome.verdict),
                               outcome.signature);
    struct control *control = g_malloc(sizeof *control + strlen(failure) + 1);
    control->cpu_seconds = outcome.cpu_seconds;
    memcpy(control->failure, failure, strlen(failure) + 1);
    return control;
}

const struct control *control_of(const struct target *target, const char *key,
                                 struct outcome (*run)(struct arena *arena, void *context), void *context)
{
    ARENA_SCOPED(arena);
    LOCKED(&target->memory->lock);
    struct control *control = g_hash_table_lookup(target->memory->controls, key);
    if (control == NULL) {
        control = control_from(&arena, run(&arena, context));
        g_hash_table_insert(target->memory->controls, g_strdup(key), control);
    }
    return control;
}

/* On a class those flags are only malformed, which is what the kit is there to try. */
static bool has_static_virtual_method(struct bytes file)
{
    enum { BOTH = METHOD_STATIC | METHOD_VIRTUAL };
    ARENA_SCOPED(arena);
    struct image image;
    const struct lookup *lookup = NULL;
    if (!image_open(&image, file, NULL))
        return false;
    IMAGE_EACH (method, &image, TABLE_METHOD_DEF) {
        if ((image_cell(&image, method, METHOD_DEF_FLAGS) & BOTH) != BOTH)
            continue;
        if (lookup == NULL && (lookup = lookup_open(&arena, file, NULL)) == NULL)
            return false;
        if (image_cell(&image, lookup_owner(lookup, method), TYPE_DEF_FLAGS) & TYPE_INTERFACE)
            return true;
    }
    return false;
}

/* Such as Mono's mscorlib, whose System.Object is not the one that the compiler knows. */
static bool is_foreign_core_library(struct bytes file)
{
    struct image image;
    if (!image_open(&image, file, NULL) || bytes_are(image_name(&image), "System.Private.CoreLib"))
        return false;
    IMAGE_EACH (type, &image, TABLE_TYPE_DEF)
        if (image_cell(&image, type, TYPE_DEF_EXTENDS) == 0 &&
            bytes_are(image_string(&image, type, TYPE_DEF_NAME), "Object") &&
            bytes_are(image_string(&image, type, TYPE_DEF_NAMESPACE), "System"))
            return true;
    return false;
}

static const struct feature {
    const char *name;
    bool (*is_in)(struct bytes file);
} features[] = {
    {"static-virtual-methods", has_static_virtual_method},
    {"foreign-core-library", is_foreign_core_library},
};

static const struct feature *find_feature(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(features); index++)
        if (strcmp(features[index].name, name) == 0)
            return &features[index];
    return NULL;
}

unsigned feature_ability(const char *name)
{
    static const struct {
        const char *name;
        enum ability ability;
    } abilities[] = {
        {"static-virtual-methods", ABILITY_STATIC_VIRTUALS},
        {"covariant-returns", ABILITY_COVARIANT_RETURNS},
        {"inline-arrays", ABILITY_INLINE_ARRAYS},
        {"byref-fields", ABILITY_BYREF_FIELDS},
        {"intrinsic-values", ABILITY_INTRINSIC_VALUES},
        {"lower-bounds", ABILITY_LOWER_BOUNDS},
        {"generic-cycles", ABILITY_GENERIC_CYCLES},
        {"deep-generics", ABILITY_DEEP_GENERICS},
        {"breaking-upgrades", ABILITY_BREAKING_UPGRADES},
        {"frequent-static-generics", ABILITY_FREQUENT_STATIC_GENERICS},
        {"shared-virtual-pointers", ABILITY_SHARED_VIRTUAL_POINTERS},
    };
    for (size_t index = 0; index < COUNT_OF(abilities); index++)
        if (strcmp(abilities[index].name, name) == 0)
            return abilities[index].ability;
    return 0;
}

bool feature_is_known(const char *name)
{
    return find_feature(name) != NULL;
}

bool feature_is_used(const char *name, const struct test_case *test_case)
{
    const struct feature *feature = find_feature(name);
    VECTOR_EACH (reference, test_case->references)
        if (feature->is_in(reference->contents))
            return true;
    return feature->is_in(test_case->assembly.contents);
}
