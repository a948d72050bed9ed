#include "corpora/generate/families.h"
#include "lib/metadata/numbering.h"
#include "lib/metadata/prune.h"

enum { REPAIR_LIMIT = 4 };

static const struct family *const families[] = {
    &dispatch_family, &layout_family, &throws_family, &oddities_family, &load_family, &init_family, &skew_family,
};

const char *generate_family_name(size_t index)
{
    return index < COUNT_OF(families) ? families[index]->name : NULL;
}

const char *generate_feature_name(size_t family, size_t index)
{
    return index < families[family]->feature_count ? families[family]->features[index].name : NULL;
}

/* NULL for an unknown name. The choice is made even where the family is given, so the choices serve either way. */
static const struct family *pick_family(struct generator *generator)
{
    uint32_t total = 0, start = 0;
    for (size_t index = 0; index < COUNT_OF(families); index++)
        total += families[index]->weight;
    uint32_t choice = pick(generator, total);
    const char *wanted = generator->request->family;
    for (size_t index = 0; index < COUNT_OF(families); start += families[index++]->weight) {
        if (wanted == NULL ? choice < start + families[index]->weight : strcmp(wanted, families[index]->name) == 0) {
            generator->made.data[0] = (uint8_t)start;
            return families[index];
        }
    }
    return NULL;
}

static void switch_features(struct generator *generator, const struct family *family)
{
    for (size_t index = 0; index < family->feature_count; index++)
        if (one_in(generator, 2) && !(family->features[index].needs & generator->request->lacking))
            generator->features |= (uint64_t)1 << index;
}

static struct check_report check_file(const struct program *program, size_t index)
{
    return check_with(program->arena, program->files.items[index], program->options);
}

/* The worst class of the files, before and after the upgrades. `own` gets the report on the assembly before them. */
static enum case_class classify(struct generator *generator, struct test_case test_case, struct check_report *own)
{
    enum case_class worst = CLASS_VALID;
    for (bool last = false; !last; test_case.upgrades.count = 0) {
        last = test_case.upgrades.count == 0;
        const struct program *program = program_open(generator->arena, generator->request->framework, &test_case);
        if (program == NULL)
            return CLASS_MALFORMED;
        for (size_t index = program->files.count; index-- > 0;) {
            *own = check_file(program, index);
            worst = own->case_class > worst ? own->case_class : worst;
        }
    }
    return worst;
}

/* Removes the rows at fault and what needs them. False if there is none. */
static bool drop_broken(struct generator *generator, const struct check_report *report)
{
    struct numbering numbering;
    numbering_assign(&numbering, generator->arena, generator->module);
    bool dropped = false;
    VECTOR_EACH (broken, report->broken) {
        enum table table = token_table(broken->token);
        if (table < TABLE_COUNT && token_row(broken->token) - 1 < numbering.sizes.rows[table]) {
            struct row *row = module_row(generator->module, numbering.rows[table][token_row(broken->token) - 1]->id);
            if (row != NULL && row != generator->program)
                dropped = row->removed = true;
        }
    }
    /* Pruning would leave an observation that throws in place of one that has lost a part. */
    size_t count = generator->module->tables[TABLE_METHOD_DEF].count;
    const struct body **bodies = ARENA_ARRAY(generator->arena, const struct body *, count + 1);
    MODULE_EACH (method, generator->module, TABLE_METHOD_DEF)
        bodies[token_row(method->id)] = method->body;
    module_prune(generator->module);
    MODULE_EACH (method, generator->module, TABLE_METHOD_DEF) {
        if (token_row(method->id) <= count && method->body != bodies[token_row(method->id)] &&
            observation_kind(row_bytes(method, METHOD_DEF_NAME)).size != 0) {
            method->removed = true;
            generator->observation_count--;
        }
    }
    return dropped;
}

static bool finish(struct generator *generator, struct generated *result)
{
    enum case_class allowed = generator->request->may_be_malformed ? CLASS_MALFORMED
                              : generator->may_be_skewed           ? CLASS_SKEWED
                                                                   : CLASS_VALID;
    for (; result->repairs <= REPAIR_LIMIT && generator->observation_count != 0; result->repairs++) {
        struct check_report report = {0};
        result->test_case = generator_case(generator);
        result->case_class = classify(generator, result->test_case, &report);
        if (result->case_class <= allowed)
            return true;
        if (result->fault == NULL && report.broken.count != 0)
            result->fault = broken_rule_line(generator->arena, &report.broken.items[0]);
        if (!drop_broken(generator, &report))
            return false;
    }
    return false;
}

enum case_class generator_class(struct generator *generator, struct test_case test_case)
{
    return classify(generator, test_case, &(struct check_report){0});
}

bool generate_another(struct generator *generator)
{
    struct generator outer = *generator;
    struct generate_request request = *generator->request;
    request.may_be_malformed = false;
    generator->request = &request;
    generator->features = 0;
    const struct family *family = families[pick(generator, COUNT_OF(families))];
    if (one_in(generator, 3) || family == &skew_family)
        family = &dispatch_family;
    switch_features(generator, family);
    family->build(generator);
    bool finished = finish(generator, &(struct generated){0});
    generator->request = outer.request;
    generator->features = outer.features;
    generator->used = outer.used;
    return finished;
}

bool generate_program(struct arena *arena, const struct generate_request *request, struct generated *result)
{
    struct generator generator = {.arena = arena,
                                  .request = request,
                                  .choices = {request->choices, {request->seed}},
                                  .made = {.arena = arena},
                                  .module = module_create(arena, "program"),
                                  .test_case.assembly.name = "program.dll"};
    *result = (struct generated){0};
    const struct family *family = pick_family(&generator);
    if (family == NULL)
        return false;
    switch_features(&generator, family);
    generator.program = define_class(generator.module, PROGRAM_CLASS, TYPE_ABSTRACT | TYPE_SEALED, NULL);
    family->build(&generator);
    result->family = family->name;
    result->features = generator.used;
    result->choices = buffer_bytes(&generator.made);
    return finish(&generator, result);
}
