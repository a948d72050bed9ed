/* Takes a program of another family, moves some of its types into libraries, and upgrades those. */
#include "corpora/generate/families.h"
#include "corpora/generate/skew/client.h"
#include "corpora/generate/skew/split.h"
#include "corpora/generate/skew/upgrade.h"
#include "lib/program/predict.h"

enum { UPGRADE_ATTEMPTS = 3, CHANGE_ATTEMPTS = 16, DROP_LIMIT = 6 };

enum skew_feature {
#define CHANGE(enumerator, function, name, breaking) WITH_##enumerator,
    CHANGES(CHANGE)
#undef CHANGE
        WITH_TWO_LIBRARIES,
    WITH_FORWARDER,
    WITH_FORWARDER_CHAIN,
    WITH_ASSEMBLY_GONE,
    WITH_KNOWN_MISMATCH,
};

static const struct feature features[] = {
#define CHANGE(enumerator, function, name, breaking) {name, 0},
    CHANGES(CHANGE)
#undef CHANGE
        {"two-libraries", 0},
    {"type-forwarded", 0},
    {"forwarder-chain", 0},
    {"assembly-gone", 0},
    {"mismatch-at-compile-time", 0},
};

static bool (*const changes[])(const struct upgrade *upgrade) = {
#define CHANGE(enumerator, function, name, breaking) function,
    CHANGES(CHANGE)
#undef CHANGE
};

#define CHANGE(enumerator, function, name, breaking) | (uint64_t)(breaking) << WITH_##enumerator
static const uint64_t breaking_changes = 0 CHANGES(CHANGE);
#undef CHANGE

/* Moves a type of the assembly `from`, if one can leave it, to `to`. */
static void move_some(struct generator *generator, struct split *split, enum home from, enum home to)
{
    uint64_t fixed = (uint64_t)1 << token_row(generator->program->id) | 2; /* and <Module> */
    const struct row *candidates[SPLIT_TYPE_LIMIT];
    size_t count = 0;
    MODULE_EACH (type, split->whole, TABLE_TYPE_DEF)
        if (split->homes[token_row(type->id)] == from && !(split->needs[token_row(type->id)] & fixed))
            candidates[count++] = type;
    if (count != 0)
        split_move(split, candidates[pick(generator, count)], to);
}

/* Without a library, the file is gone. */
static struct case_file file_of(const struct split *split, enum home home, struct module *library)
{
    struct bytes contents = library == NULL ? BYTES("") : module_write(library->arena, split_tidy(library));
    return (struct case_file){arena_format(split->whole->arena, "%s.dll", split->names[home]), contents};
}

static void forward_some(struct generator *generator, struct split *split, enum home from)
{
    memcpy(split->first_homes, split->homes, sizeof split->homes);
    split->chained = from + 2 < HOME_COUNT && uses(generator, WITH_FORWARDER_CHAIN, 2);
    move_some(generator, split, from, from + 1 + split->chained);
}

static void change_some(struct generator *generator, struct module *library)
{
    struct upgrade upgrade = {generator, library};
    for (uint32_t left = 1 + pick(generator, 3), tries = 0; left > 0 && tries < CHANGE_ATTEMPTS; tries++) {
        uint32_t change = pick(generator, COUNT_OF(changes));
        if (feature_is_on(generator, change) && changes[change](&upgrade)) {
            uses(generator, change, 1);
            left--;
        }
    }
}

static void add_upgrades(struct generator *generator, struct split split, enum home last)
{
    enum home changed = split_fills(&split, HOME_LIBRARY) && one_in(generator, 2) ? HOME_LIBRARY : last;
    bool forwards = uses(generator, WITH_FORWARDER, 3);
    if (forwards)
        forward_some(generator, &split, changed);
    for (enum home home = HOME_LIBRARY; home < HOME_COUNT; home++) {
        if (!split_fills(&split, home) || (home != changed && !(forwards && home > changed)))
            continue;
        struct module *library = split_extract(&split, home);
        module_name(library, split.names[home], 1);
        if (!forwards || one_in(generator, 3))
            change_some(generator, library);
        VECTOR_PUSH(generator->arena, generator->test_case.upgrades, file_of(&split, home, library));
    }
}

/* The first observation that the model cannot answer, or NULL. Those after it may only depend on that one. */
static struct row *first_untold(struct generator *generator)
{
    ARENA_SCOPED(scratch);
    struct test_case test_case = generator->test_case;
    test_case.assembly.contents = module_write(&scratch, generator->module);
    struct program *program = program_open(&scratch, generator->request->framework, &test_case);
    struct answers answers = program_predict(program, NULL);
    for (size_t index = 0; index < answers.count; index++)
        if (answers.items[index].kind == ANSWER_NONE)
            MODULE_EACH (method, generator->module, TABLE_METHOD_DEF)
                if (bytes_are(row_bytes(method, METHOD_DEF_NAME), program->observations.items[index].name))
                    return method;
    return NULL;
}

/* A change can make code unsafe, or an answer depend on when a reference is resolved. False if that leaves too little.
 */
static bool drop_untold(struct generator *generator)
{
    for (int drops = 0; drops < DROP_LIMIT && generator->observation_count != 0; drops++) {
        struct row *untold = first_untold(generator);
        if (untold == NULL)
            return true;
        untold->removed = true;
        generator->observation_count--;
    }
    return false;
}

static void upgrade(struct generator *generator, const struct split *split, enum home last, bool gone)
{
    for (int attempt = 0; attempt < UPGRADE_ATTEMPTS; attempt++) {
        struct generator before = *generator;
        generator->module = module_copy(generator->arena, before.module);
        if (gone)
            VECTOR_PUSH(generator->arena, generator->test_case.upgrades, file_of(split, last, NULL));
        else
            add_upgrades(generator, *split, last);
        struct test_case running = generator_case(generator);
        running = case_at_run_time(generator->arena, &running);
        if (generator_class(generator, running) != CLASS_MALFORMED && drop_untold(generator)) {
            if (uses(generator, WITH_KNOWN_MISMATCH, 4) ||
                (generator->used & breaking_changes && !has_ability(generator, ABILITY_BREAKING_UPGRADES)))
                generator->test_case = running;
            generator->may_be_skewed = true;
            return;
        }
        before.choices = generator->choices;
        before.made = generator->made;
        *generator = before;
    }
}

static void build(struct generator *generator)
{
    if (one_in(generator, 3))
        client_build(generator);
    else if (!generate_another(generator) || generator->module->tables[TABLE_TYPE_DEF].count + 1 >= SPLIT_TYPE_LIMIT)
        return;
    struct split split;
    split_start(&split, generator->module, generator->program, one_in(generator, 2));
    for (uint32_t moves = 1 + pick(generator, 4); moves > 0; moves--)
        move_some(generator, &split, HOME_PROGRAM, HOME_LIBRARY);
    if (!split_fills(&split, HOME_LIBRARY))
        return;
    enum home last = uses(generator, WITH_TWO_LIBRARIES, 2) ? HOME_OTHER : HOME_LIBRARY;
    if (last == HOME_OTHER)
        move_some(generator, &split, HOME_LIBRARY, HOME_OTHER);
    bool upgraded = pick(generator, 5) != 0, gone = upgraded && uses(generator, WITH_ASSEMBLY_GONE, 12);
    if (gone)
        split.names[last] = "gone";
    for (enum home home = HOME_LIBRARY; home <= last; home++)
        if (split_fills(&split, home))
            VECTOR_PUSH(generator->arena, generator->test_case.references,
                        file_of(&split, home, split_extract(&split, home)));
    generator->module = split_tidy(split_extract(&split, HOME_PROGRAM));
    if (upgraded)
        upgrade(generator, &split, last, gone);
    split_tidy(generator->module);
    generator->program = module_row(generator->module, generator->program->id);
}

const struct family skew_family = {"skew", 32, build, features, COUNT_OF(features)};
