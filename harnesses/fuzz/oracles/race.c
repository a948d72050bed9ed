/* One thread answers a few questions about the assembly. Then the workers answer them all again on a fresh loader. */
#include "harnesses/fuzz/oracles/race.h"

#include "harnesses/fuzz/oracles/oracle.h"
#include "harnesses/fuzz/oracles/questions.h"
#include "harnesses/gcsim/token_cache.h"

enum {
    ALONE_WORK = 20 * 1000, /* questions that the single thread cannot afford are dropped */
    WORKER_WORK = 4 * ALONE_WORK,
    TURNS = 16, /* of all workers together */
    SHARED_STATIC = TOKEN_CACHE_STATIC + 1,
    SHARED_LENGTH = 4,
    FIRST_KEPT_ROOT = 1, /* the token cache uses the one before */
    KEPT_ROOTS = GC_ROOTS - FIRST_KEPT_ROOT,
    FIELD_FILLER = 0xA5, /* no address, should the collector follow it */
};

_Static_assert(TURNS * 2 * GC_FIELDS_LIMIT < GC_HEAP_SIZE / 2, "all that the workers allocate fits in one heap");

struct expectation {
    uint64_t digest;      /* from the single thread */
    const void *identity; /* from the first worker to answer */
    bool answered;
};

struct topic {
    struct question question;
    struct expectation resolution, load, calls[CALLS_PER_QUESTION];
    const struct type *allocated; /* once there is an instance */
    uint32_t cache_entry;         /* its identity, once a worker has seen it */
};

/* The workers keep these records without lib/sync: they are the oracle's, and no part of what is simulated. */
struct race {
    const struct world *world;
    struct choices choices;
    struct topic topics[QUESTION_LIMIT];
    size_t topic_count, turns_each;
    struct loader *loader;
    struct loader_thread collector; /* reads layouts that the workers have loaded, outside the simulation */
    struct token_cache cache;
    struct race_summary summary;
};

struct worker {
    struct race *race;
    struct mutator *mutator;
    struct loader_thread thread;
    const struct assembly *assembly;
};

static void answer_alone(struct race *race, struct arena *arena)
{
    struct loader_thread thread = {world_loader(arena, race->world), &(struct sync_thread){.arena = arena}, ALONE_WORK};
    const struct assembly *assembly = loader_assembly(&thread, race->world->main);
    struct question questions[QUESTION_LIMIT];
    size_t count = questions_choose(&race->choices, &race->world->main->image, questions);
    for (; race->topic_count < count; race->topic_count++) {
        struct topic *topic = &race->topics[race->topic_count];
        const struct type *type;
        struct instance_plan plan;
        topic->question = questions[race->topic_count];
        topic->resolution.digest = question_resolve(&thread, assembly, topic->question, &type).digest;
        topic->load.digest = question_load(&thread, type, &plan).digest;
        for (uint32_t call = 0; plan.type != NULL && call < CALLS_PER_QUESTION; call++)
            topic->calls[call].digest = question_call(&thread, type, topic->question, call).digest;
        if (loader_exhausted(&thread))
            return;
    }
}

/* False if the worker ran out of work, so that the answer means nothing. */
static bool compare(struct worker *worker, struct expectation *expected, struct answer answer)
{
    if (loader_exhausted(&worker->thread))
        return false;
    ORACLE(answer.digest == expected->digest, "racing threads get the answers of a single thread");
    ORACLE(!expected->answered || answer.identity == expected->identity, "all threads get one identity for a thing");
    expected->answered = true;
    expected->identity = answer.identity;
    worker->race->summary.answers++;
    return true;
}

/* The loader is native code, so its callers are preemptive and collections run beside it. */
static bool look_up_and_load(struct worker *worker, struct topic *topic, struct instance_plan *plan)
{
    struct mutator *mutator = worker->mutator;
    bool was_cached = topic->cache_entry != 0;
    struct cached_token cached = token_cache_find(mutator, topic->question.token);
    ORACLE(cached.identity != 0 || !was_cached, "the token cache keeps its entries");

    const struct type *type;
    gc_enter_preemptive(mutator);
    struct answer answer = question_resolve(&worker->thread, worker->assembly, topic->question, &type);
    bool answered = compare(worker, &topic->resolution, answer) &&
                    compare(worker, &topic->load, question_load(&worker->thread, type, plan));
    gc_leave_preemptive(mutator);
    if (!answered)
        return false;

    if (cached.identity == 0)
        cached = token_cache_add(mutator, &worker->race->cache, topic->question.token, answer.identity);
    if (topic->cache_entry == 0)
        topic->cache_entry = cached.identity;
    ORACLE(cached.identity == topic->cache_entry && cached.value == answer.identity, "a token has one cache entry");
    return true;
}

static struct reference *choose_root(struct worker *worker)
{
    return &worker->mutator->roots[FIRST_KEPT_ROOT + choose(&worker->race->choices, KEPT_ROOTS)];
}

static size_t choose_shared_offset(struct worker *worker)
{
    return (size_t)choose(&worker->race->choices, SHARED_LENGTH) * POINTER_SIZE;
}

/* Fills the fields, with references to what the worker holds, and shows the instance to the other workers. */
static void instantiate(struct worker *worker, struct topic *topic, const struct instance_plan *plan)
{
    struct mutator *mutator = worker->mutator;
    struct reference instance = gc_new_instance(mutator, plan->type);
    for (const struct plain_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
        if (field->is_reference)
            gc_store(mutator, instance, field->offset, *choose_root(worker));
        else
            memset(gc_data(mutator, instance, field->offset, field->size), FIELD_FILLER, field->size);
    }
    topic->allocated = plan->type;
    worker->race->summary.instances++;
    *choose_root(worker) = instance;
    gc_store(mutator, gc_load_static(mutator, SHARED_STATIC), choose_shared_offset(worker), instance);
}

/* The receiver may be another worker's, and may have moved since: its header alone says what it is. */
static void call_shared_instance(struct worker *worker)
{
    struct mutator *mutator = worker->mutator;
    struct race *race = worker->race;
    struct reference instance = gc_load(mutator, gc_load_static(mutator, SHARED_STATIC), choose_shared_offset(worker));
    if (instance.address == 0)
        return;
    *choose_root(worker) = instance;
    const struct type *receiver = gc_type(mutator, instance);
    size_t index = 0;
    while (index < race->topic_count && race->topics[index].allocated != receiver)
        index++;
    ORACLE(receiver != NULL && index < race->topic_count, "an instance keeps its method table");

    struct topic *topic = &race->topics[index];
    uint32_t call = choose(&race->choices, CALLS_PER_QUESTION);
    gc_enter_preemptive(mutator);
    struct answer answer = question_call(&worker->thread, receiver, topic->question, call);
    race->summary.calls += compare(worker, &topic->calls[call], answer) && answer.identity != NULL;
    gc_leave_preemptive(mutator);
}

/* A compiler makes garbage whatever its input is, so an assembly with no usable type still causes collections. */
static void make_garbage(struct worker *worker)
{
    struct reference array = gc_new_array(worker->mutator, 1 + choose(&worker->race->choices, 24));
    struct reference *root = choose_root(worker);
    gc_store(worker->mutator, array, 0, *root);
    if (choose(&worker->race->choices, 2) == 1)
        *root = array;
}

static void work(void *context, struct mutator *mutator)
{
    struct race *race = context;
    struct worker worker = {race, mutator, {race->loader, mutator->thread, WORKER_WORK}, NULL};
    gc_enter_preemptive(mutator);
    worker.assembly = loader_assembly(&worker.thread, race->world->main);
    gc_leave_preemptive(mutator);
    if (gc_load_static(mutator, SHARED_STATIC).address == 0)
        gc_store_static(mutator, SHARED_STATIC, gc_new_array(mutator, SHARED_LENGTH));

    /* Workers that start at one topic race for the same types; others come at shared types from different sides. */
    size_t first = choose(&race->choices, 2) == 0 ? 0 : choose(&race->choices, race->topic_count);
    for (size_t turn = 0; turn < race->turns_each; turn++) {
        struct topic *topic = &race->topics[(first + turn) % race->topic_count];
        struct instance_plan plan;
        if (!look_up_and_load(&worker, topic, &plan))
            return;
        if (plan.type != NULL)
            instantiate(&worker, topic, &plan);
        gc_poll(mutator);
        call_shared_instance(&worker);
        make_garbage(&worker);
    }
}

static const struct layout *layout_of(void *context, const struct type *type)
{
    struct race *race = context;
    race->collector.work = WORKER_WORK;
    return type_layout(&race->collector, type);
}

struct race_summary race_run(struct gc *gc, struct core_library core, struct bytes file)
{
    ARENA_SCOPED(arena);
    struct race race = {.world = world_open(&arena, core, file)};
    if (race.world == NULL)
        return race.summary;
    race.choices = choices_from(race.world->schedule, file);
    struct gc_settings settings = gc_choose_settings(&race.choices);
    answer_alone(&race, &arena);
    if (race.topic_count == 0)
        return race.summary;
    race.turns_each = TURNS / settings.mutator_count;
    race.loader = world_loader(&arena, race.world);
    race.collector = (struct loader_thread){race.loader, &(struct sync_thread){.arena = &arena}, 0};
    race.summary.gc = gc_run(gc, &arena, &race.choices, settings, (struct gc_program){work, layout_of, &race});
    return race.summary;
}
