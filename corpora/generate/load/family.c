/* Programs that load types. Each step is random, and is taken back if it breaks a rule. */
#include "corpora/generate/families.h"
#include "corpora/generate/load/load.h"

static const struct feature features[] = {
#define FEATURE(enumerator, name, needs) {name, needs},
    LOAD_FEATURES(FEATURE)
#undef FEATURE
};

struct loading {
    struct web web;
    bool careless; /* steps may break rules */
    uint32_t last_type;
    const struct form *last_subject;
};

/* Rows stay where they are, so pointers to the older ones stay good. */
static void restore(struct module *module, const struct module *saved)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        module->tables[table].count = saved->tables[table].count;
        for (size_t index = 0; index < saved->tables[table].count; index++)
            memcpy(module->tables[table].items[index], saved->tables[table].items[index], row_size(table));
    }
}

static bool is_valid(const struct generator *generator)
{
    ARENA_SCOPED(scratch);
    struct generator checking = *generator;
    checking.arena = &scratch;
    return generator_class(&checking, generator_case(&checking)) == CLASS_VALID;
}

static void attempt(struct loading *loading, void (*step)(struct loading *loading))
{
    ARENA_SCOPED(scratch);
    struct generator *generator = loading->web.generator;
    const struct module *saved = module_copy(&scratch, generator->module);
    struct loading before = *loading;
    uint64_t used = generator->used;
    uint32_t observation_count = generator->observation_count;
    step(loading);
    if (loading->careless || is_valid(generator))
        return;
    restore(generator->module, saved);
    *loading = before;
    generator->used = used;
    generator->observation_count = observation_count;
}

static void tie(struct loading *loading)
{
    web_tie(&loading->web);
}

static void use(struct loading *loading)
{
    const struct web *web = &loading->web;
    if (loading->last_subject == NULL || !one_in(web->generator, 3)) {
        loading->last_type = pick(web->generator, web->count);
        loading->last_subject = web_instance(web, web->types[loading->last_type], 0, 1 + pick(web->generator, 3));
    }
    observe_use(web, web->types[loading->last_type], loading->last_subject);
}

static void expand(struct loading *loading)
{
    observe_expansion(&loading->web, loading->web.types[0]);
}

static void approach_edge(struct loading *loading)
{
    static edge_maker *const edges[] = {
        edge_of_base,        edge_of_interface,   edge_of_coincidence, edge_of_variance,
        edge_of_constraints, edge_of_access,      edge_of_argument,    edge_of_signature,
        edge_of_enum,        edge_of_delegate,    edge_of_method,      edge_of_field,
        edge_of_override,    edge_of_method_impl, edge_of_layout,      edge_of_inline_array,
    };
    struct generator *generator = loading->web.generator;
    observe_load(generator, PICK(generator, edges)(generator));
}

static void repeat(struct loading *loading, void (*step)(struct loading *loading), uint32_t count)
{
    for (; count > 0; count--)
        attempt(loading, step);
}

static void add_constructors(const struct web *web)
{
    for (uint32_t index = 0; index < web->count; index++)
        if (!(row_value(web->types[index], TYPE_DEF_FLAGS) & TYPE_INTERFACE) &&
            !module_is_value_type(web->module, web->types[index]))
            define_default_constructor(web->module, web->types[index]);
}

static void build(struct generator *generator)
{
    struct loading loading = {0};
    web_start(&loading.web, generator);
    repeat(&loading, tie, 3 + pick(generator, 6));
    loading.careless = generator->request->may_be_malformed && one_in(generator, 2);
    if (loading.careless)
        repeat(&loading, tie, pick(generator, 3));
    add_constructors(&loading.web);
    repeat(&loading, use, 5 + pick(generator, 6));
    /* Rare, since a quarter of these stop ILC, which costs their batch another compile. */
    repeat(&loading, expand, uses(generator, WITH_EXPANSION, 12));
    repeat(&loading, approach_edge, loading.careless ? 6 : 2 * uses(generator, WITH_EDGES, 1));
}

const struct family load_family = {"load", 12, build, features, COUNT_OF(features)};
