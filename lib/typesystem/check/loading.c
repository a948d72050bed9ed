/* The rules that need other assemblies: every reference resolves, and every type that is named loads. */
#include "lib/typesystem/check/operands.h"
#include "lib/typesystem/dispatch.h"
#include "lib/typesystem/layout.h"

enum { VARIABLE_LIMIT = 0x10000, LOADER_STEPS_PER_BYTE = 4 };

static const struct assembly *own_assembly(const struct checker *checker)
{
    return loader_assembly(checker->thread, checker->lookup);
}

/* `where` is the row that needed what failed. Returns whether nothing did. */
static bool loads(struct checker *checker, const struct load_failure *failure, struct token where)
{
    if (failure == NULL)
        return true;
    bool here = failure->assembly == own_assembly(checker);
    /* A case that the loader gave up on is not known to be valid. */
    checker->blame =
        failure->blame == BLAME_BUDGET || (failure->blame == BLAME_OWN && here) ? CLASS_MALFORMED : CLASS_SKEWED;
    checker_break(checker, (enum rule)failure->rule, here ? failure->token : where, -1,
                  here || failure->assembly == NULL ? NULL : "in a referenced assembly");
    checker->blame = CLASS_SKEWED;
    if (failure->rule == LOAD_OUT_OF_WORK)
        checker->work = 0;
    return false;
}

static void resolve_assembly(struct checker *checker, struct token row)
{
    const struct loader_options *options = checker->options;
    require(checker, options->resolve(options->context, image_string(checker->image, row, ASSEMBLY_REF_NAME)) != NULL,
            RULE_MISSING_ASSEMBLY, row, NULL);
}

static void resolve_type(struct checker *checker, struct token row)
{
    const struct type *type = type_from_token(checker->thread, own_assembly(checker), row, (struct generic_context){0});
    if (loads(checker, type->failure, row))
        checker->definitions[TABLE_TYPE_REF][token_row(row)] = (struct definition){type->assembly->lookup, type->token};
}

static void resolve_types(struct checker *checker)
{
    checker_each(checker, TABLE_ASSEMBLY_REF, resolve_assembly);
    if (checker->report.broken.count == 0)
        checker_each(checker, TABLE_TYPE_REF, resolve_type);
}

/* Which member a MemberRef names does not depend on the arguments of its owner, so any will do. */
static struct generic_context any_context(struct checker *checker)
{
    size_t count = 0;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (table != TABLE_TYPE_SPEC && table != TABLE_MEMBER_REF)
            continue;
        IMAGE_EACH (row, checker->image, table) {
            struct variables needs = checker_signature(checker, row)->needs;
            count = size_min(size_max(count, size_max(needs.type, needs.method)), VARIABLE_LIMIT);
        }
    }
    const struct type **items = ARENA_ARRAY(checker->scratch, const struct type *, count);
    for (size_t index = 0; index < count; index++)
        items[index] = type_builtin(checker->thread, ELEMENT_OBJECT);
    return (struct generic_context){{items, (uint32_t)count}, {items, (uint32_t)count}};
}

static void resolve_members(struct checker *checker)
{
    struct generic_context context = any_context(checker);
    const struct assembly *assembly = own_assembly(checker);
    IMAGE_EACH (row, checker->image, TABLE_MEMBER_REF) {
        struct definition *definition = &checker->definitions[TABLE_MEMBER_REF][token_row(row)];
        if (member_ref_is_field(checker->lookup, row)) {
            struct field field;
            if (loads(checker, field_from_token(checker->thread, assembly, row, context, &field), row))
                *definition = (struct definition){field.owner->assembly->lookup, field.token};
            continue;
        }
        const struct load_failure *failure = NULL;
        const struct method *method = method_from_token(checker->thread, assembly, row, context, &failure);
        if (loads(checker, failure, row) && !token_is_nil(method->token))
            *definition = (struct definition){method->owner->assembly->lookup, method->token};
    }
}

static bool load_type(struct checker *checker, const struct type *type, struct token where)
{
    return loads(checker, type_load_at(checker->thread, type, own_assembly(checker), where), where);
}

static void load_method(struct checker *checker, const struct method *method, struct token where)
{
    if (loads(checker, method_load_at(checker->thread, method, own_assembly(checker), where), where))
        load_type(checker, method_signature(checker->thread, method), where);
}

static void load_signature(struct checker *checker, struct token row, struct generic_context context)
{
    SIGNATURE_EACH_CHILD (child, checker_signature(checker, row)->root)
        load_type(checker, type_from_signature(checker->thread, own_assembly(checker), row, child, context), row);
}

/* Any token that code can name. */
static void load_token(struct checker *checker, struct token token, struct generic_context context)
{
    const struct assembly *assembly = own_assembly(checker);
    const struct operand_facts *operand = operand_of(checker, token);
    const struct load_failure *failure = NULL;
    struct field field;
    if (operand->signature == NULL) {
        load_type(checker, type_from_token(checker->thread, assembly, token, context), token);
    } else if (token_table(token) == TABLE_STAND_ALONE_SIG) {
        load_signature(checker, token, context);
    } else if (!operand_is_field(operand)) {
        const struct method *method = method_from_token(checker->thread, assembly, token, context, &failure);
        if (loads(checker, failure, token))
            load_method(checker, method, token);
    } else if (loads(checker, field_from_token(checker->thread, assembly, token, context, &field), token) &&
               load_type(checker, field.owner, token)) {
        load_type(checker, field.type, token);
    }
}

static void load_if_closed(struct checker *checker, struct token token)
{
    if (variables_within(operand_of(checker, token)->needs, (struct variables){0}))
        load_token(checker, token, (struct generic_context){0});
}

static void load_constraints(struct checker *checker, struct type_list variables)
{
    for (uint32_t index = 0; index < variables.count; index++) {
        struct type_list constraints = type_constraints(checker->thread, variables.items[index]);
        for (uint32_t constraint = 0; constraint < constraints.count; constraint++)
            load_type(checker, constraints.items[constraint], variables.items[index]->token);
    }
}

static void load_definition(struct checker *checker, struct token row)
{
    struct loader_thread *thread = checker->thread;
    const struct type *type = type_from_token(thread, own_assembly(checker), row, (struct generic_context){0});
    if (!load_type(checker, type, row) || !loads(checker, type_method_table(thread, type)->failure, row) ||
        !loads(checker, type_layout(thread, type)->failure, row))
        return;
    load_constraints(checker, type->arguments);
    struct span fields = lookup_members(checker->lookup, row, TYPE_DEF_FIELD_LIST);
    for (uint32_t index = 0; index < fields.count; index++)
        load_signature(checker, span_at(fields, index), type_context(type));
    struct method_list methods = type_methods(thread, type);
    for (uint32_t index = 0; index < methods.count; index++) {
        load_method(checker, methods.items[index], methods.items[index]->token);
        load_constraints(checker, methods.items[index]->arguments);
    }
}

/* A token is loaded once for each type or method whose generic parameters it names. */
static void load_uses(struct checker *checker)
{
    struct map seen = {.arena = checker->scratch};
    VECTOR_EACH (use, checker->uses) {
        struct token scope = operand_of(checker, use->token)->needs.method != 0
                                 ? use->method
                                 : lookup_owner(checker->lookup, use->method);
        if ((*map_slot(&seen, BYTES(""), (uint64_t)scope.value << 32 | use->token.value))++ != 0)
            continue;
        const struct load_failure *failure = NULL;
        const struct method *method = method_from_token(checker->thread, own_assembly(checker), use->method,
                                                        (struct generic_context){0}, &failure);
        if (loads(checker, failure, use->method))
            load_token(checker, use->token, method_context(method));
    }
}

static void load_all(struct checker *checker)
{
    checker_each(checker, TABLE_TYPE_DEF, load_definition);
    if (checker->report.broken.count != 0)
        return;
    checker_each(checker, TABLE_TYPE_SPEC, load_if_closed);
    checker_each(checker, TABLE_MEMBER_REF, load_if_closed);
    checker_each(checker, TABLE_METHOD_SPEC, load_if_closed);
    checker_each(checker, TABLE_STAND_ALONE_SIG, load_if_closed);
    load_uses(checker);
}

/* Nearly every input is valid, so the one pass with all definitions at hand comes first. Only when that finds a fault
 * does a pass without them tell whether the assembly is at fault by itself. */
struct check_report check_with(struct arena *arena, const struct lookup *lookup, struct loader_options options)
{
    ARENA_SCOPED(types);
    struct loader_thread thread = {loader_create(&types, options), &(struct sync_thread){.arena = &types},
                                   LOADER_WORK + LOADER_STEPS_PER_BYTE * lookup->image.pe.file.size};
    struct check_report report = checker_run(
        (struct checker){
            .arena = arena, .lookup = lookup, .blame = CLASS_SKEWED, .thread = &thread, .options = &options},
        &(struct resolution){resolve_types, resolve_members, load_all});
    if (report.case_class == CLASS_VALID)
        return report;
    struct check_report alone = check_alone(arena, lookup);
    return alone.case_class == CLASS_MALFORMED ? alone : report;
}
