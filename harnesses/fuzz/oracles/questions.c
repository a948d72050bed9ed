#include "harnesses/fuzz/oracles/questions.h"

#include "harnesses/gcsim/gc.h"
#include "lib/metadata/flags.h"
#include "lib/typesystem/dispatch.h"

/* A type can name another twice at every level, so walks are bounded by nodes rather than by depth. */
enum { DIGEST_NODES = 16, FIELD_VISITS = 48, DIGESTED_SLOTS = 16, ARGUMENT_LIMIT = 4 };

static uint32_t choose_row(struct choices *choices, uint32_t count)
{
    uint32_t index = 0;
    for (uint32_t left = count - 1; left > 0; left >>= 8)
        index = index << 8 | choose(choices, 256);
    return 1 + index % count;
}

size_t questions_choose(struct choices *choices, const struct image *image, struct question questions[QUESTION_LIMIT])
{
    static const enum table tables[] = {TABLE_TYPE_DEF,   TABLE_TYPE_DEF,    TABLE_TYPE_DEF, TABLE_TYPE_DEF,
                                        TABLE_TYPE_SPEC,  TABLE_TYPE_SPEC,   TABLE_TYPE_REF, TABLE_MEMBER_REF,
                                        TABLE_METHOD_DEF, TABLE_METHOD_SPEC, TABLE_FIELD};
    size_t count = 0;
    for (size_t attempt = 0; attempt < QUESTION_LIMIT; attempt++) {
        enum table table = tables[choose(choices, COUNT_OF(tables))];
        if (image_count(image, table) == 0)
            table = TABLE_TYPE_DEF;
        struct token token = token_make(table, choose_row(choices, (uint32_t)size_max(image_count(image, table), 1)));
        size_t index = 0;
        while (index < count && !token_equal(questions[index].token, token))
            index++;
        if (index == count)
            questions[count++] = (struct question){token, choose(choices, 256)};
    }
    return count;
}

static void mix(uint64_t *digest, uint64_t value)
{
    *digest = rng_next(&(struct rng){*digest ^ value});
}

/* Loaders over one world share its lookups. */
static void mix_row(uint64_t *digest, const struct assembly *assembly, struct token token)
{
    mix(digest, (assembly == NULL ? 0 : (uintptr_t)assembly->lookup) + ((uint64_t)token.value << 32));
}

static void mix_failure(uint64_t *digest, const struct load_failure *failure)
{
    if (failure != NULL) {
        mix(digest, (uint64_t)failure->rule << 8 | failure->blame);
        mix_row(digest, failure->assembly, failure->token);
    }
}

static void mix_type(uint64_t *digest, const struct type *type)
{
    const struct type *queue[DIGEST_NODES] = {type};
    for (size_t next = 0, count = 1; next < count; next++) {
        type = queue[next];
        mix(digest, (uint64_t)type->number << 32 | type->arguments.count << 8 | type->kind);
        mix_row(digest, type->assembly, type->token);
        mix_failure(digest, type->failure);
        for (size_t i = 0; i < type->arguments.count && count < DIGEST_NODES; i++)
            queue[count++] = type->arguments.items[i];
    }
}

static void mix_method(uint64_t *digest, const struct method *method)
{
    mix_type(digest, method->owner);
    mix(digest, method->token.value);
    for (size_t i = 0; i < size_min(method->arguments.count, ARGUMENT_LIMIT); i++)
        mix_type(digest, method->arguments.items[i]);
}

/* Arguments with and without references give one generic definition different layouts. */
static struct type_list pick_arguments(struct loader_thread *thread, uint32_t variant,
                                       const struct type *items[ARGUMENT_LIMIT], uint32_t count)
{
    static const enum element elements[] = {ELEMENT_STRING, ELEMENT_I4, ELEMENT_OBJECT, ELEMENT_U1};
    count = (uint32_t)size_min(count, ARGUMENT_LIMIT);
    for (uint32_t i = 0; i < count; i++)
        items[i] = type_builtin(thread, elements[(variant >> 2 * i) % COUNT_OF(elements)]);
    return (struct type_list){items, count};
}

static const struct type *close_type(struct loader_thread *thread, const struct type *type, uint32_t variant)
{
    if (!type->open)
        return type;
    const struct type *items[ARGUMENT_LIMIT];
    struct type_list arguments = pick_arguments(thread, variant, items, ARGUMENT_LIMIT);
    return type_substitute(thread, type, (struct generic_context){arguments, arguments});
}

static struct answer resolve_member(struct loader_thread *thread, const struct assembly *assembly, struct token token,
                                    struct generic_context context, const struct type **type)
{
    struct answer answer = {0};
    const struct load_failure *failure = NULL;
    if (token_table(token) == TABLE_FIELD ||
        (token_table(token) == TABLE_MEMBER_REF && member_ref_is_field(assembly->lookup, token))) {
        struct field field;
        failure = field_from_token(thread, assembly, token, context, &field);
        if (failure == NULL)
            *type = field.type;
    } else {
        const struct method *method = method_from_token(thread, assembly, token, context, &failure);
        if (method != NULL) {
            answer.identity = method;
            *type = method->owner;
            mix_method(&answer.digest, method);
            mix_type(&answer.digest, method_signature(thread, method));
        }
    }
    mix_failure(&answer.digest, failure);
    return answer;
}

struct answer question_resolve(struct loader_thread *thread, const struct assembly *assembly, struct question question,
                               const struct type **type)
{
    struct answer answer = {0};
    const struct type *items[2];
    struct type_list arguments = pick_arguments(thread, question.variant, items, COUNT_OF(items));
    struct generic_context context = {arguments, arguments};
    enum table table = token_table(question.token);
    *type = NULL;
    if (table == TABLE_TYPE_DEF || table == TABLE_TYPE_REF || table == TABLE_TYPE_SPEC)
        *type = type_from_token(thread, assembly, question.token, context);
    else
        answer = resolve_member(thread, assembly, question.token, context, type);
    if (*type == NULL)
        return answer;
    *type = close_type(thread, *type, question.variant);
    mix_type(&answer.digest, *type);
    if (answer.identity == NULL && (*type)->failure == NULL)
        answer.identity = *type;
    return answer;
}

/* Goes by the fields and not by the layout's list of references, which is what the collector goes by. */
static void list_fields(struct loader_thread *thread, const struct type *type, uint32_t start,
                        struct instance_plan *plan, size_t *visits)
{
    for (; type != NULL && ++*visits < FIELD_VISITS; type = type_is_value(type) ? NULL : type_base(thread, type)) {
        const struct layout *layout = type_layout(thread, type);
        for (size_t i = 0; i < layout->field_count && plan->field_count < PLAIN_FIELD_LIMIT; i++) {
            const struct placed_field *field = &layout->fields[i];
            if (field->type->kind == KIND_STRUCT)
                list_fields(thread, field->type, start + field->offset, plan, visits);
            else if (field->type->failure == NULL) /* a class or a pointer need not load for its holder to */
                plan->fields[plan->field_count++] =
                    (struct plain_field){start + field->offset, field->size, type_is_reference(field->type)};
        }
    }
}

static bool has_instances(const struct type *type)
{
    return type->definition != NULL && !type->open && type->kind != KIND_INTERFACE &&
           (type->flags & TYPE_ABSTRACT) == 0 && !type_is_byref_like(type);
}

static void mix_layout(uint64_t *digest, const struct layout *layout)
{
    mix_failure(digest, layout->failure);
    mix(digest, (uint64_t)layout->size << 32 | layout->alignment);
    for (size_t i = 0; i < layout->field_count; i++)
        mix(digest, (uint64_t)layout->fields[i].offset << 32 | layout->fields[i].size);
    for (size_t i = 0; i < layout->references.count; i++)
        mix(digest, (uint64_t)layout->references.items[i].offset << 32 | layout->references.items[i].count);
}

/* The last slots are the type's own. */
static void mix_method_table(uint64_t *digest, const struct method_table *table)
{
    mix_failure(digest, table->failure);
    mix(digest, table->slot_count);
    for (size_t i = table->slot_count - size_min(table->slot_count, DIGESTED_SLOTS); i < table->slot_count; i++)
        mix(digest, (uint64_t)table->slots[i].declaration->token.value << 32 | table->slots[i].body->token.value);
}

struct answer question_load(struct loader_thread *thread, const struct type *type, struct instance_plan *plan)
{
    struct answer answer = {0};
    plan->type = NULL;
    plan->field_count = 0;
    if (type == NULL)
        return answer;
    const struct load_failure *failure = type_load(thread, type);
    mix_failure(&answer.digest, failure);
    if (failure != NULL || type->definition == NULL)
        return answer;
    const struct layout *layout = type_layout(thread, type);
    const struct method_table *table = type_method_table(thread, type);
    mix_layout(&answer.digest, layout);
    mix_method_table(&answer.digest, table);
    answer.identity = table;
    if (has_instances(type) && layout->failure == NULL && layout->size <= GC_FIELDS_LIMIT) {
        plan->type = type;
        list_fields(thread, type, 0, plan, &(size_t){0});
    }
    return answer;
}

/* Odd calls go through an interface where there is one. NULL if there is nothing to call. */
static const struct method *pick_method(struct loader_thread *thread, const struct type *receiver, uint32_t call,
                                        struct rng *rng)
{
    struct type_list interfaces = type_interfaces(thread, receiver);
    if (call % 2 == 1 && interfaces.count > 0) {
        const struct type *interface = interfaces.items[rng_below(rng, interfaces.count)];
        struct method_list methods = type_methods(thread, interface);
        return methods.count == 0 ? NULL : method_on(thread, methods.items[rng_below(rng, methods.count)], interface);
    }
    const struct method_table *table = type_method_table(thread, receiver);
    if (table->slot_count == 0)
        return NULL;
    const struct method *declaration = table->slots[rng_below(rng, table->slot_count)].declaration;
    const struct type *owner = receiver;
    while (owner != NULL && owner->definition != declaration->owner)
        owner = type_base(thread, owner);
    return owner == NULL ? NULL : method_on(thread, declaration, owner);
}

struct answer question_call(struct loader_thread *thread, const struct type *receiver, struct question question,
                            uint32_t call)
{
    struct answer answer = {0};
    const struct method *method = pick_method(thread, receiver, call, &(struct rng){question.variant << 8 | call});
    if (method == NULL || method->arguments.count > ARGUMENT_LIMIT)
        return answer;
    const struct type *items[ARGUMENT_LIMIT];
    if (method->arguments.count > 0)
        method = method_instantiate(thread, method,
                                    pick_arguments(thread, question.variant, items, method->arguments.count));
    struct call_target target = dispatch_call(thread, receiver, method);
    mix(&answer.digest, target.outcome);
    if (target.outcome == CALL_FAILED)
        mix_failure(&answer.digest, target.failure);
    if (target.outcome == CALL_RESOLVED) {
        answer.identity = target.method;
        mix_method(&answer.digest, target.method);
    }
    return answer;
}
