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

/* The four parts stand one after another, from `major` on. */
static uint64_t version_of(const struct image *image, struct token row, enum column major)
{
    uint64_t version = 0;
    for (unsigned part = 0; part < 4; part++)
        version = version << 16 | image_cell(image, row, major + part);
    return version;
}

static void resolve_assembly(struct checker *checker, struct token row)
{
    const struct loader_options *options = checker->options;
    const struct lookup *found =
        options->resolve(options->context, image_string(checker->image, row, ASSEMBLY_REF_NAME));
    if (found == NULL) {
        checker_break(checker, RULE_MISSING_ASSEMBLY, row, -1, NULL);
        return;
    }
    struct token assembly = token_make(TABLE_ASSEMBLY, 1);
    require(checker,
            version_of(&found->image, assembly, ASSEMBLY_MAJOR) >=
                    version_of(checker->image, row, ASSEMBLY_REF_MAJOR) &&
                assembly_names_equal(image_string(&found->image, assembly, ASSEMBLY_CULTURE),
                                     image_string(checker->image, row, ASSEMBLY_REF_CULTURE)),
            RULE_ASSEMBLY_VERSION, row, NULL);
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

static struct generic_context context_of(struct checker *checker, struct token method_row)
{
    const struct load_failure *failure = NULL;
    const struct method *method =
        method_from_token(checker->thread, own_assembly(checker), method_row, (struct generic_context){0}, &failure);
    return loads(checker, failure, method_row) ? method_context(method) : (struct generic_context){0};
}

/* A token is loaded once for each type or method whose generic parameters it names. */
static void load_uses(struct checker *checker)
{
    struct map seen = {.arena = checker->scratch};
    VECTOR_EACH (use, checker->uses) {
        struct token scope = operand_of(checker, use->token)->needs.method != 0
                                 ? use->method
                                 : lookup_owner(checker->lookup, use->method);
        if ((*map_slot(&seen, BYTES(""), (uint64_t)scope.value << 32 | use->token.value))++ == 0)
            load_token(checker, use->token, context_of(checker, use->method));
    }
}

/* A rule about `type`: another version of its assembly might keep it, unless that is this assembly. */
static void require_of(struct checker *checker, bool holds, enum rule rule, struct token row, const struct type *type)
{
    if (loader_exhausted(checker->thread))
        loads(checker, &(struct load_failure){.rule = LOAD_OUT_OF_WORK, .blame = BLAME_BUDGET}, row);
    checker->blame = type->assembly == NULL || type->assembly == own_assembly(checker) ? CLASS_MALFORMED : CLASS_SKEWED;
    require(checker, holds, rule, row, NULL);
    checker->blame = CLASS_SKEWED;
}

static void check_static_call(struct checker *checker, const struct static_call *call)
{
    struct generic_context context = context_of(checker, call->method);
    const struct type *type = type_from_token(checker->thread, own_assembly(checker), call->type, context);
    const struct load_failure *failure = NULL;
    const struct method *callee =
        method_from_token(checker->thread, own_assembly(checker), call->callee, context, &failure);
    if (loads(checker, failure, call->method))
        require_of(checker, type_casts_to(checker->thread, type, callee->owner), RULE_STATIC_CALL, call->method,
                   callee->owner->assembly == own_assembly(checker) ? callee->owner : type);
}

/* The loader takes the method that a declaration leads to; the runtime also asks which type it was looked for in. */
static void check_declaring_type(struct checker *checker, struct token row)
{
    struct token declaration = checker_ref(checker, row, METHOD_IMPL_DECLARATION);
    if (token_table(declaration) != TABLE_MEMBER_REF)
        return;
    const struct type *type =
        type_from_token(checker->thread, own_assembly(checker), checker_ref(checker, row, METHOD_IMPL_CLASS),
                        (struct generic_context){0});
    const struct type *named = type_from_token(checker->thread, own_assembly(checker),
                                               checker_ref(checker, declaration, MEMBER_REF_CLASS), type_context(type));
    require_of(checker, type_casts_to(checker->thread, type, named), RULE_OVERRIDE_DECLARATION, row, type);
}

static bool declares(struct checker *checker, const struct type *type, const struct named_argument *argument)
{
    const struct lookup *lookup = type->assembly->lookup;
    struct span members = argument->is_field ? lookup_members(lookup, type->token, TYPE_DEF_FIELD_LIST)
                                             : lookup_properties(lookup, type->token);
    for (uint32_t index = 0; index < members.count && checker_spend(checker, 1, argument->attribute); index++)
        if (bytes_equal(
                image_string(&lookup->image, span_at(members, index), argument->is_field ? FIELD_NAME : PROPERTY_NAME),
                argument->name))
            return true;
    return false;
}

static void check_named_argument(struct checker *checker, const struct named_argument *argument)
{
    const struct type *attribute =
        type_from_token(checker->thread, own_assembly(checker),
                        lookup_attribute_type(checker->lookup, argument->attribute), (struct generic_context){0});
    if (!loads(checker, attribute->failure, argument->attribute))
        return;
    const struct type *type = attribute;
    bool found;
    do
        found = declares(checker, type, argument);
    while (!found && checker_spend(checker, 1, argument->attribute) &&
           (type = type_base(checker->thread, type)) != NULL);
    require_of(checker, found, RULE_ATTRIBUTE_MEMBER, argument->attribute, attribute);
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
    if (checker->report.broken.count != 0)
        return;
    checker_each(checker, TABLE_METHOD_IMPL, check_declaring_type);
    VECTOR_EACH (call, checker->static_calls)
        check_static_call(checker, call);
    VECTOR_EACH (argument, checker->named_arguments)
        check_named_argument(checker, argument);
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
