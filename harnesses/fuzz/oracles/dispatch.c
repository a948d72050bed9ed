/* Each row that names a type or a member is a question. A first loader answers them from first to last, under the
 * oracles, and a second from last to first. Digests of the answers must agree. */
#include "harnesses/fuzz/oracles/dispatch.h"

#include "harnesses/fuzz/oracles/type_answers.h"
#include "lib/metadata/flags.h"

enum {
    WORK = 60 * 1000, /* for each loader; a seed takes a few thousand steps */
    ROWS_PER_TABLE = 256,
    CONTEXT_SIZE = 8,
    INTERFACE_LIMIT = 12,
    VARIANT_COUNT = 3,
};

/* A generic definition is also asked about with each variant of arguments. Other rows take them as their context. */
struct question {
    struct token row;
    uint32_t variant; /* 0 for a definition as it is */
    const struct type *type;
    uint64_t digest;
};

struct pass {
    struct loader_thread *thread;
    const struct assembly *assembly;
    bool checking;
    const struct type *arguments[VARIANT_COUNT][CONTEXT_SIZE];
    const struct type *interfaces[INTERFACE_LIMIT]; /* what every type is cast to and called through */
    size_t interface_count;
    uint64_t digest;
    struct dispatch_totals totals;
};

typedef VECTOR(struct question) question_vector;

static void digest(struct pass *pass, uint64_t value)
{
    pass->digest = (pass->digest ^ value) * 0x9E3779B97F4A7C15 + 1;
}

/* Returns whether there is none. */
static bool digest_failure(struct pass *pass, const struct load_failure *failure)
{
    digest(pass,
           failure == NULL ? 0 : (uint64_t)failure->token.value << 32 | failure->blame << 8 | (failure->rule + 1));
    return failure == NULL;
}

static bool count_outcome(struct pass *pass, const struct load_failure *failure)
{
    ++*(failure == NULL ? &pass->totals.loaded : &pass->totals.failed);
    return digest_failure(pass, failure);
}

static void digest_method(struct pass *pass, const struct method *method)
{
    digest(pass, type_hash(method->owner) + method->token.value);
}

static struct generic_context context_of(const struct pass *pass, uint32_t variant)
{
    struct type_list list = {pass->arguments[variant - 1], CONTEXT_SIZE};
    return (struct generic_context){list, list};
}

static const struct type *name_type(const struct pass *pass, const struct question *question)
{
    struct generic_context context =
        question->variant == 0 ? (struct generic_context){0} : context_of(pass, question->variant);
    const struct type *type = type_from_token(pass->thread, pass->assembly, question->row, context);
    return token_table(question->row) == TABLE_TYPE_DEF ? type_substitute(pass->thread, type, context) : type;
}

static void call(struct pass *pass, const struct type *receiver, const struct method *method)
{
    struct call_target target = dispatch_call(pass->thread, receiver, method);
    pass->totals.calls++;
    digest(pass, target.outcome);
    if (target.outcome == CALL_RESOLVED)
        digest_method(pass, target.method);
    if (pass->checking)
        oracle_call(pass->thread, receiver, method, target);
}

static void call_methods_of(struct pass *pass, const struct type *receiver, const struct type *owner)
{
    struct method_list methods = type_methods(pass->thread, owner);
    for (uint32_t index = 0; index < methods.count && !loader_exhausted(pass->thread); index++) {
        const struct method *method = methods.items[index];
        if (method->flags & METHOD_VIRTUAL && (receiver->kind != KIND_INTERFACE || method->flags & METHOD_STATIC))
            call(pass, receiver, method_on(pass->thread, method, owner));
    }
}

/* The methods of the core library's classes are left out where the case has not touched their slots. */
static void call_class_methods(struct pass *pass, const struct type *receiver, const struct lookup *core)
{
    const struct method_table *table = type_method_table(pass->thread, receiver);
    const struct type *level = receiver;
    for (; level != NULL && level->assembly != NULL && level->assembly->lookup != core;
         level = type_base(pass->thread, level))
        call_methods_of(pass, receiver, level);
    const struct method_table *inherited = level == NULL ? table : type_method_table(pass->thread, level);
    for (uint32_t slot = 0; slot < inherited->slot_count && slot < table->slot_count; slot++) {
        const struct method *declaration = inherited->slots[slot].declaration;
        if (table->slots[slot].body != inherited->slots[slot].body && !declaration->owner->open)
            call(pass, receiver, declaration);
    }
}

static void call_interface_methods(struct pass *pass, const struct type *receiver)
{
    struct type_list interfaces = type_interfaces(pass->thread, receiver);
    for (uint32_t index = 0; index < interfaces.count && !loader_exhausted(pass->thread); index++) {
        digest(pass, type_hash(interfaces.items[index]));
        if (interfaces.items[index]->failure == NULL)
            call_methods_of(pass, receiver, interfaces.items[index]);
    }
    for (size_t index = 0; index < pass->interface_count; index++) {
        const struct type *interface = pass->interfaces[index];
        bool casts = type_casts_to(pass->thread, receiver, interface), listed = false;
        digest(pass, casts);
        if (pass->checking)
            oracle_cast(pass->thread, receiver, interface, casts);
        for (uint32_t position = 0; casts && position < interfaces.count; position++)
            listed |= interfaces.items[position] == interface;
        if (casts && !listed)
            call_methods_of(pass, receiver, interface);
    }
}

static void answer_type(struct pass *pass, const struct question *question, const struct lookup *core)
{
    struct loader_thread *thread = pass->thread;
    const struct type *type = question->type;
    digest(pass, type_hash(type));
    if (!count_outcome(pass, type_load_at(thread, type, pass->assembly, question->row)))
        return;
    /* The core library's own types are the same for every case. */
    if (type_is_variable(type) || (type->definition == type && type->assembly->lookup == core))
        return;
    const struct layout *layout = type_layout(thread, type);
    digest(pass, (uint64_t)layout->size << 32 | layout->references.count);
    for (uint32_t index = 0; index < layout->field_count; index++)
        digest(pass, layout->fields[index].offset);
    if (pass->checking) {
        ORACLE_UNLESS_EXHAUSTED(thread, name_type(pass, question) == type && type_load(thread, type) == NULL,
                                "a second load gives the same type");
        oracle_layout(thread, type, layout);
        oracle_method_table(thread, type, type_method_table(thread, type));
        oracle_hierarchy(thread, type);
    }
    call_class_methods(pass, type, core);
    call_interface_methods(pass, type);
}

static void answer_member(struct pass *pass, const struct question *question)
{
    struct loader_thread *thread = pass->thread;
    const struct assembly *assembly = pass->assembly;
    struct generic_context context = context_of(pass, question->variant);
    if (token_table(question->row) == TABLE_MEMBER_REF && member_ref_is_field(assembly->lookup, question->row)) {
        struct field field;
        if (count_outcome(pass, field_from_token(thread, assembly, question->row, context, &field)))
            digest(pass, type_hash(field.owner) + type_hash(field.type) + field.token.value);
        return;
    }
    const struct load_failure *failure = NULL;
    const struct method *method = method_from_token(thread, assembly, question->row, context, &failure);
    ORACLE((method == NULL) != (failure == NULL), "a reference gives a method or a reason");
    if (!count_outcome(pass, failure) || method == NULL)
        return;
    digest_method(pass, method);
    digest_failure(pass, method_load_at(thread, method, assembly, question->row));
    if (!pass->checking || token_table(question->row) != TABLE_MEMBER_REF)
        return;
    const struct image *image = &assembly->lookup->image;
    ORACLE(token_table(image_ref(image, question->row, MEMBER_REF_CLASS)) == TABLE_METHOD_DEF ||
               bytes_equal(method->name, image_string(image, question->row, MEMBER_REF_NAME)),
           "a resolved member has the name that was asked for");
}

static bool names_type(const struct question *question)
{
    return token_table(question->row) != TABLE_MEMBER_REF && token_table(question->row) != TABLE_METHOD_SPEC;
}

/* References, values, and the case's own first and last types. */
static void choose_arguments(struct pass *pass)
{
    const struct image *image = &pass->assembly->lookup->image;
    const struct type *own[2];
    for (uint32_t index = 0; index < 2; index++) {
        struct token row = token_make(TABLE_TYPE_DEF, index == 0 ? image_count(image, TABLE_TYPE_DEF) : 2);
        own[index] = type_from_token(pass->thread, pass->assembly, row, (struct generic_context){0});
        if (own[index]->open || own[index]->failure != NULL)
            own[index] = type_builtin(pass->thread, ELEMENT_OBJECT);
    }
    const struct type *string = type_builtin(pass->thread, ELEMENT_STRING),
                      *integer = type_builtin(pass->thread, ELEMENT_I4);
    for (size_t index = 0; index < CONTEXT_SIZE; index++) {
        pass->arguments[0][index] = string;
        pass->arguments[1][index] = integer;
        pass->arguments[2][index] = own[index % 2];
    }
}

static question_vector list_questions(struct arena *arena, const struct lookup *lookup)
{
    static const enum table tables[] = {TABLE_TYPE_DEF, TABLE_TYPE_SPEC, TABLE_TYPE_REF, TABLE_MEMBER_REF,
                                        TABLE_METHOD_SPEC};
    question_vector questions = {0};
    for (size_t index = 0; index < COUNT_OF(tables); index++) {
        IMAGE_EACH (row, &lookup->image, tables[index]) {
            if (token_row(row) > ROWS_PER_TABLE)
                break;
            bool defined = tables[index] == TABLE_TYPE_DEF;
            bool generic = defined && lookup_children(lookup, TABLE_GENERIC_PARAM, row).count != 0;
            VECTOR_PUSH(arena, questions,
                        (struct question){.row = row, .variant = defined ? 0 : 1 + token_row(row) % VARIANT_COUNT});
            for (uint32_t variant = 1; generic && variant <= VARIANT_COUNT; variant++)
                VECTOR_PUSH(arena, questions, (struct question){.row = row, .variant = variant});
        }
    }
    return questions;
}

/* Instantiations that the case spells out matter most, and come later in the list. */
static void name_types(struct pass *pass, question_vector questions)
{
    choose_arguments(pass);
    for (size_t index = questions.count; index-- != 0;) {
        struct question *question = &questions.items[index];
        if (!names_type(question))
            continue;
        const struct type *type = question->type = name_type(pass, question);
        if (type->kind == KIND_INTERFACE && type->failure == NULL && !type->open &&
            pass->interface_count < INTERFACE_LIMIT)
            pass->interfaces[pass->interface_count++] = type;
    }
}

static struct dispatch_totals run_pass(struct arena *arena, const struct world *world, question_vector questions,
                                       bool first)
{
    struct loader_thread thread = {world_loader(arena, world), &(struct sync_thread){.arena = arena}, WORK};
    struct pass pass = {.thread = &thread, .assembly = loader_assembly(&thread, world->main), .checking = first};
    name_types(&pass, questions);
    for (size_t index = 0; index < questions.count && !loader_exhausted(&thread); index++) {
        struct question *question = &questions.items[first ? index : questions.count - 1 - index];
        pass.digest = 0;
        if (names_type(question))
            answer_type(&pass, question, world->core.lookup);
        else
            answer_member(&pass, question);
        ORACLE_UNLESS_EXHAUSTED(&thread, first || pass.digest == question->digest,
                                "the order of loading changes no answer");
        question->digest = pass.digest;
    }
    pass.totals.exhausted = loader_exhausted(&thread);
    return pass.totals;
}

struct dispatch_totals dispatch_check(struct core_library core, struct bytes file)
{
    ARENA_SCOPED(arena);
    const struct world *world = world_open(&arena, core, file);
    if (world == NULL)
        return (struct dispatch_totals){0};
    question_vector questions = list_questions(&arena, world->main);
    struct dispatch_totals totals = run_pass(&arena, world, questions, true);
    if (!totals.exhausted)
        run_pass(&arena, world, questions, false);
    return totals;
}
