/* agreement [OPTION...] [FILE...]
 * Compares the model's answers with those of unoptimized CoreCLR, for the programs in the files or else for fresh ones.
 * Prints each disagreement, then totals by family and kind, and why the model could not tell. Exits 1 on a
 * disagreement. A crash of CoreCLR is no answer to compare with, so it is shown and counted apart. */
#include "corpora/generate/generate.h"
#include "corpora/mutate/mutate.h"
#include "harnesses/targets/trial.h"
#include "lib/program/pack.h"
#include "lib/program/predict.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 1000, MUTATION_ATTEMPTS = 20 };

static gint64 first_seed = 1, program_count = 1000;
static int jobs = 1, malformed_share = 25;
static char *family, *folder;
static gboolean model_only, show_all, mutants;

static const GOptionEntry options[] = {
    {"seed", 0, 0, G_OPTION_ARG_INT64, &first_seed, "The seed of the first program", "N"},
    {"count", 0, 0, G_OPTION_ARG_INT64, &program_count, "How many programs to generate", "N"},
    {"family", 0, 0, G_OPTION_ARG_STRING, &family, "Only this family", "NAME"},
    {"malformed", 0, 0, G_OPTION_ARG_INT, &malformed_share, "The share whose types may break rules", "PERCENT"},
    {"mutants", 0, 0, G_OPTION_ARG_NONE, &mutants, "Take a mutant of each that is valid and wholly told", NULL},
    {"jobs", 0, 0, G_OPTION_ARG_INT, &jobs, "How many batches run at once", "N"},
    {"save", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Where programs that do not agree throughout go", "FOLDER"},
    {"model-only", 0, 0, G_OPTION_ARG_NONE, &model_only, "Do not run CoreCLR", NULL},
    {"all", 0, 0, G_OPTION_ARG_NONE, &show_all, "Print every observation", NULL},
    {0},
};

enum result { AGREED, DISAGREED, CRASHED, UNTOLD, UNRUN, RESULT_COUNT };

static const char *const result_names[] = {"agree", "DIFFER", "CRASH", "untold", "not run"};

struct tally {
    size_t results[RESULT_COUNT];
    char *example;
};

struct survey {
    struct subject *subject;
    struct crew *crew;
    GTree *groups, *reasons; /* name to tally */
    GHashTable *parts;
    size_t programs, disagreements;
    double model_seconds;
};

struct sample {
    const char *name, *family;
    struct program *program;
};

static void check(bool passed, GError *const *error)
{
    if (passed)
        return;
    fprintf(stderr, "%s\n", (*error)->message);
    exit(2);
}

static void add(GTree *tree, const char *key, enum result result, const char *example)
{
    struct tally *tally = g_tree_lookup(tree, key);
    if (tally == NULL) {
        tally = g_new0(struct tally, 1);
        tally->example = g_strdup(example);
        g_tree_insert(tree, g_strdup(key), tally);
    }
    tally->results[result]++;
}

static void reach(void *parts, UNUSED size_t observation, uint64_t part)
{
    g_hash_table_add(parts, GSIZE_TO_POINTER(part));
}

/* Whether the model tells any answer. */
static bool predict(struct survey *survey, struct arena *arena, struct sample *sample, struct trial *trial)
{
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    sample->program = program_open(arena, references_framework(survey->subject->references), &trial->test_case);
    if (sample->program == NULL) {
        fprintf(stderr, "%s cannot be opened\n", sample->name);
        exit(2);
    }
    trial->predicted = program_predict(sample->program, &(struct coverage){reach, survey->parts});
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    survey->model_seconds += (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
    survey->programs++;
    for (size_t index = 0; index < trial->predicted.count; index++)
        if (trial->predicted.items[index].kind != ANSWER_NONE)
            return true;
    return false;
}

static enum result judge(struct survey *survey, const struct sample *sample, const struct trial *trial, size_t index)
{
    struct program *program = sample->program;
    const struct observation *observation = &program->observations.items[index];
    struct answer model = trial->predicted.items[index];
    struct answer real =
        index < trial->expected.count ? trial->expected.items[index] : (struct answer){.text = "not run"};
    enum result result = model.kind == ANSWER_NONE     ? UNTOLD
                         : real.kind == ANSWER_NONE    ? UNRUN
                         : real.kind == ANSWER_STOP    ? CRASHED
                         : answer_equal(&model, &real) ? AGREED
                                                       : DISAGREED;
    const char *place = arena_format(program->arena, "%s %s", sample->name, observation->name);
    if (result == DISAGREED || result == CRASHED || show_all)
        printf("%s %s: the model says %s%s, CoreCLR %s\n", result_names[result], place,
               result == UNTOLD ? "nothing, as " : "", answer_text(program, &model), answer_text(program, &real));
    if (result == UNTOLD)
        add(survey->reasons, model.text, result, place);
    bool counts_apart = strcmp(observation->kind, "call") == 0 || strcmp(observation->kind, "load") == 0;
    const char *kind = counts_apart ? observation->kind : "other";
    add(survey->groups, arena_format(program->arena, "%s %s", sample->family, kind), result, place);
    add(survey->groups, arena_format(program->arena, "total %s", kind), result, place);
    return result;
}

static void compare(struct survey *survey, struct arena *arena, struct sample *samples, struct trial *trials,
                    size_t count)
{
    /* A program that the model can tell nothing of may not even start, which is slow to find out in a batch. */
    size_t runnable = 0;
    for (size_t index = 0; index < count; index++) {
        struct sample sample = samples[index];
        struct trial trial = trials[index];
        size_t place = predict(survey, arena, &sample, &trial) || show_all ? runnable++ : index;
        samples[index] = samples[place];
        trials[index] = trials[place];
        samples[place] = sample;
        trials[place] = trial;
    }
    if (!model_only)
        trials_run(survey->crew, arena, survey->subject,
                   (struct run_options){.generated = !mutants, .reference_only = true}, trials, runnable);
    for (size_t index = 0; index < count; index++) {
        bool keep = show_all;
        for (size_t observation = 0; observation < trials[index].predicted.count; observation++) {
            enum result result = judge(survey, &samples[index], &trials[index], observation);
            survey->disagreements += result == DISAGREED;
            keep |= result != AGREED && result != UNRUN;
        }
        GError *error = NULL;
        if (folder != NULL && keep)
            check(folder_create(folder, &error) &&
                      file_replace(arena_format(arena, "%s/%s.dll", folder, samples[index].name),
                                   case_encode(arena, &trials[index].test_case), &error),
                  &error);
    }
}

/* An observation that is the entry point would be lost to the driver. */
static bool is_told(struct arena *arena, struct references *references, const struct test_case *test_case)
{
    struct program *program = program_open(arena, references_framework(references), test_case);
    if (program == NULL || !token_is_nil(program->assembly->lookup->image.pe.header.entry_point))
        return false;
    struct answers answers = program_predict(program, NULL);
    VECTOR_EACH (answer, answers)
        if (answer->kind == ANSWER_NONE)
            return false;
    return answers.count != 0;
}

/* Like a candidate of the minimizer, it has only the checker and the model to vouch for it. */
static bool replace_by_mutant(struct arena *arena, struct references *references, uint64_t seed,
                              struct test_case *test_case)
{
    struct bytes parent = test_case->assembly.contents;
    struct mutation_request request = {parent, module_read(arena, parent, NULL), NULL, 2, ANY_OPERATOR};
    struct rng rng = {seed};
    for (unsigned attempt = 0; attempt < MUTATION_ATTEMPTS; attempt++) {
        struct mutant mutant;
        if (!mutate(arena, &request, &rng, &mutant))
            continue;
        test_case->assembly.contents = mutant.assembly;
        if (references_check(references, arena, test_case).case_class == CLASS_VALID && pack_admits(test_case) &&
            is_told(arena, references, test_case))
            return true;
    }
    return false;
}

static void compare_fresh(struct survey *survey, uint64_t seed, size_t wanted)
{
    ARENA_SCOPED(arena);
    struct sample *samples = ARENA_ARRAY(&arena, struct sample, wanted);
    struct trial *trials = ARENA_ARRAY(&arena, struct trial, wanted);
    size_t count = 0;
    for (uint64_t end = seed + wanted; seed != end; seed++) {
        ARENA_SCOPED(scratch);
        struct generate_request request = {.framework = references_framework(survey->subject->references),
                                           .seed = seed,
                                           .family = family,
                                           .may_be_malformed = (int)(seed % 100) < malformed_share};
        struct generated generated;
        if (!generate_program(&scratch, &request, &generated) ||
            (mutants && !replace_by_mutant(&scratch, survey->subject->references, seed, &generated.test_case)))
            continue;
        samples[count] = (struct sample){arena_format(&arena, "%" G_GUINT64_FORMAT, seed), generated.family, NULL};
        trials[count++].test_case = case_copy(&arena, &generated.test_case);
    }
    compare(survey, &arena, samples, trials, count);
}

static void compare_file(struct survey *survey, const char *path)
{
    ARENA_SCOPED(arena);
    GError *error = NULL;
    struct trial trial = {0};
    g_autoptr(GBytes) file = file_map_case(&arena, path, &trial.test_case, &error);
    check(file != NULL, &error);
    g_autofree char *name = g_path_get_basename(path);
    compare(survey, &arena, &(struct sample){name, "files", NULL}, &trial, 1);
}

static gboolean print_group(void *name, void *value, UNUSED void *context)
{
    const size_t *results = ((const struct tally *)value)->results;
    printf("%s:", (const char *)name);
    for (enum result result = 0; result < RESULT_COUNT; result++)
        printf(" %zu %s%s", results[result], result_names[result], result + 1 == RESULT_COUNT ? "\n" : ",");
    return FALSE;
}

static gboolean print_reason(void *reason, void *value, UNUSED void *context)
{
    const struct tally *tally = value;
    printf("untold %zu times, as in %s: %s\n", tally->results[UNTOLD], tally->example, (const char *)reason);
    return FALSE;
}

int main(int argc, char **argv)
{
    GError *error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE...]");
    g_option_context_add_main_entries(context, options, NULL);
    check(g_option_context_parse(context, &argc, &argv, &error), &error);
    struct catalog *catalog = catalog_open(&error);
    check(catalog != NULL, &error);
    const struct target *target = catalog_find(catalog, "coreclr", &error);
    check(target != NULL, &error);
    struct survey survey = {.subject = subject_open(catalog, target, NULL, &error),
                            .crew = crew_open((unsigned)MAX(jobs, 1)),
                            .groups = g_tree_new((GCompareFunc)strcmp),
                            .reasons = g_tree_new((GCompareFunc)strcmp),
                            .parts = g_hash_table_new(NULL, NULL)};
    check(survey.subject != NULL, &error);

    for (int index = 1; index < argc; index++)
        compare_file(&survey, argv[index]);
    gint64 round = BATCH * (gint64)crew_jobs(survey.crew);
    for (gint64 done = 0; argc == 1 && done < program_count; done += round)
        compare_fresh(&survey, (uint64_t)(first_seed + done), (size_t)MIN(round, program_count - done));

    g_tree_foreach(survey.groups, print_group, NULL);
    g_tree_foreach(survey.reasons, print_reason, NULL);
    printf("%zu programs reach %u parts of the model, which takes %.0f microseconds for each\n", survey.programs,
           g_hash_table_size(survey.parts), survey.model_seconds * 1e6 / (double)size_max(survey.programs, 1));
    crew_close(survey.crew);
    subject_close(survey.subject);
    catalog_close(catalog);
    return survey.disagreements != 0;
}
