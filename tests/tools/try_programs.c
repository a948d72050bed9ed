/* Compares programs on one target, and prints each difference and each failure, then the totals.
 *   try_programs TARGET [KNOB=VALUE...] [--seed N] [--count N] [--family F] [OPTIONS]
 *   try_programs TARGET [KNOB=VALUE...] FILE... [OPTIONS]
 * TARGET is a name or an INI file. It exits 1 if a program was not run. */
#include "corpora/generate/generate.h"
#include "harnesses/targets/trial.h"
#include "lib/program/driver.h"
#include "lib/program/explain.h"
#include "lib/program/predict.h"

#include <stdio.h>
#include <sys/resource.h>

static gint64 seed = 1;
static int count = 500, batch, jobs = 1;
static char *family, *folder;
static gboolean predicts, patient, quiet, shows_answers, only_unexplained;

static const GOptionEntry options[] = {
    {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "The first program's seed", "N"},
    {"count", 0, 0, G_OPTION_ARG_INT, &count, "How many to generate", "N"},
    {"family", 0, 0, G_OPTION_ARG_STRING, &family, "Only this family", "F"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Save what fails here, with an entry point", "DIR"},
    {"batch", 0, 0, G_OPTION_ARG_INT, &batch, "Hand over this many at a time", "N"},
    {"jobs", 0, 0, G_OPTION_ARG_INT, &jobs, "Use this many cores", "N"},
    {"predict", 0, 0, G_OPTION_ARG_NONE, &predicts, "Skip the reference where the model agrees", NULL},
    {"patient", 0, 0, G_OPTION_ARG_NONE, &patient, "Use the limits of a replay", NULL},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Count by signature, and show no program", NULL},
    {"answers", 0, 0, G_OPTION_ARG_NONE, &shows_answers, "Show every answer", NULL},
    {"unexplained", 0, 0, G_OPTION_ARG_NONE, &only_unexplained, "Pass over what a known cause explains", NULL},
    {0},
};

struct tryout {
    struct arena *arena;
    struct subject *subject;
    VECTOR(struct trial) trials;
    VECTOR(const char *) names, knobs;
    size_t observations, compiled, wrong, explained, verdicts[VERDICT_COUNT];
    double target_seconds;
    bool is_generated;
    GTree *signatures, *causes; /* of programs, and of wrong answers */
};

static void check(bool passed, GError *const *error)
{
    if (passed)
        return;
    fprintf(stderr, "%s\n", (*error)->message);
    exit(2);
}

static void add(struct tryout *tryout, const char *name, struct test_case test_case)
{
    struct trial trial = {.test_case = test_case};
    struct program *program =
        predicts ? program_open(tryout->arena, references_framework(tryout->subject->references), &test_case) : NULL;
    if (program != NULL)
        trial.predicted = program_predict(program, NULL);
    VECTOR_PUSH(tryout->arena, tryout->trials, trial);
    VECTOR_PUSH(tryout->arena, tryout->names, name);
}

static void add_file(struct tryout *tryout, const char *path)
{
    GError *error = NULL;
    struct test_case test_case;
    g_autoptr(GBytes) file = file_map_case(tryout->arena, path, &test_case, &error);
    check(file != NULL, &error);
    g_autofree char *name = g_path_get_basename(path);
    add(tryout, arena_string(tryout->arena, bytes_of(name)), case_copy(tryout->arena, &test_case));
}

static void generate(struct tryout *tryout)
{
    struct generate_request request = {.framework = references_framework(tryout->subject->references),
                                       .family = family,
                                       .lacking = target_lacking(tryout->subject->target)};
    for (request.seed = (uint64_t)seed; request.seed < (uint64_t)(seed + count); request.seed++) {
        ARENA_SCOPED(scratch);
        struct generated generated;
        if (generate_program(&scratch, &request, &generated))
            add(tryout, arena_format(tryout->arena, "%s-%" G_GUINT64_FORMAT ".dll", generated.family, request.seed),
                case_copy(tryout->arena, &generated.test_case));
    }
}

static void tally(GTree *counts, const char *line)
{
    g_tree_insert(counts, (char *)line, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_tree_lookup(counts, line)) + 1));
}

static void count_wrong(struct tryout *tryout, const struct deviation_text *cause, const char *signature)
{
    tryout->wrong++;
    tryout->explained += cause != NULL;
    tally(tryout->causes, cause != NULL ? arena_format(tryout->arena, "cause: %s", cause->name)
                                        : arena_format(tryout->arena, "unexplained: %s", signature));
}

/* Returns whether a wrong answer has no known cause. */
static bool show_answers(struct tryout *tryout, const char *name, const struct trial *trial)
{
    ARENA_SCOPED(scratch);
    struct loader_options framework = references_framework(tryout->subject->references);
    struct explainer *explainer =
        explainer_open(&scratch, framework, &trial->test_case, target_causes(tryout->subject->target));
    struct program *program = NULL;
    size_t unexplained = tryout->wrong - tryout->explained;
    for (size_t index = 0; index < trial->actual.count; index++) {
        const struct answer *expected = &trial->expected.items[index], *actual = &trial->actual.items[index];
        tryout->observations += actual->kind != ANSWER_NONE;
        tryout->compiled += trial->compiled[index];
        bool differ = answers_differ(expected, actual);
        if (!shows_answers && !differ)
            continue;
        if (program == NULL)
            program = program_open(&scratch, framework, &trial->test_case);
        const struct deviation_text *cause = differ ? explainer_blame(explainer, index, actual) : NULL;
        const char *signature = answer_signature(program, index, expected, actual);
        if (trial_is_wrong(trial, index))
            count_wrong(tryout, cause, signature);
        if (!shows_answers && (quiet || (only_unexplained && cause != NULL)))
            continue;
        printf("%s %s: %s", name, program->observations.items[index].name, answer_text(program, actual));
        if (differ)
            printf(", expected %s [%s] %s", answer_text(program, expected), signature,
                   cause == NULL ? "unexplained" : cause->name);
        printf("%s\n", trial->compiled[index] || actual->kind == ANSWER_NONE ? "" : " (not proven)");
    }
    return tryout->wrong - tryout->explained != unexplained;
}

static void report(struct tryout *tryout, const char *name, const struct trial *trial)
{
    const struct outcome *outcome = &trial->outcome;
    bool unexplained = show_answers(tryout, name, trial);
    tryout->verdicts[outcome->verdict]++;
    tryout->target_seconds += outcome->cpu_seconds;
    if (outcome->verdict == VERDICT_OK ||
        (only_unexplained && outcome->verdict == VERDICT_WRONG_RESULT && !unexplained))
        return;
    char *line = arena_format(tryout->arena, "%s: %s", verdict_name(outcome->verdict), outcome->signature);
    tally(tryout->signatures, line);
    if (!quiet && outcome->verdict != VERDICT_WRONG_RESULT && outcome->verdict != VERDICT_NOT_RUN)
        printf("%s: %s\n", name, line);
    if (folder == NULL || outcome->verdict == VERDICT_NOT_RUN)
        return;
    ARENA_SCOPED(scratch);
    GError *error = NULL;
    struct test_case whole = driver_add(&scratch, &trial->test_case);
    check(folder_create(folder, &error) &&
              file_replace(arena_format(&scratch, "%s/%s", folder, name), case_encode(&scratch, &whole), &error),
          &error);
}

static int print_signature(void *line, void *times, void *context UNUSED)
{
    printf("%7zu  %s\n", GPOINTER_TO_SIZE(times), (const char *)line);
    return FALSE;
}

static void conclude(const struct tryout *tryout)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double own = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                 (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    g_tree_foreach(tryout->signatures, print_signature, NULL);
    g_tree_foreach(tryout->causes, print_signature, NULL);
    printf("%zu programs, %zu ok; %zu observations, %zu proven compiled, %zu wrong, %zu explained\n",
           tryout->trials.count, tryout->verdicts[VERDICT_OK], tryout->observations, tryout->compiled, tryout->wrong,
           tryout->explained);
    printf("%.2f CPU-seconds in the target and %.2f here, without the control: %.1f programs per CPU-second\n",
           tryout->target_seconds, own, (double)tryout->trials.count / (tryout->target_seconds + own));
}

static void try_all(struct tryout *tryout)
{
    struct crew *crew = crew_open((unsigned)MAX(jobs, 1));
    struct run_options run = {.knobs = tryout->knobs.items, .impatient = !patient, .generated = tryout->is_generated};
    size_t total = tryout->trials.count, step = batch > 0 ? (size_t)batch : total;
    for (size_t first = 0; first < total; first += step)
        trials_run(crew, tryout->arena, tryout->subject, run, tryout->trials.items + first,
                   size_min(step, total - first));
    crew_close(crew);
    for (size_t index = 0; index < total; index++)
        report(tryout, tryout->names.items[index], &tryout->trials.items[index]);
    conclude(tryout);
}

int main(int argc, char **argv)
{
    GError *error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("TARGET [KNOB=VALUE...] [FILE...]");
    g_option_context_add_main_entries(context, options, NULL);
    check(g_option_context_parse(context, &argc, &argv, &error) && (argc > 1 || kit_fail(&error, "name a target")),
          &error);
    struct catalog *catalog = catalog_open(&error);
    check(catalog != NULL, &error);
    const struct target *target = g_str_has_suffix(argv[1], ".ini") ? catalog_add_file(catalog, argv[1], &error)
                                                                    : catalog_find(catalog, argv[1], &error);
    ARENA_SCOPED(arena);
    struct tryout tryout = {&arena, target == NULL ? NULL : subject_open(catalog, target, NULL, &error),
                            .signatures = g_tree_new((GCompareFunc)strcmp), .causes = g_tree_new((GCompareFunc)strcmp)};
    check(tryout.subject != NULL, &error);
    for (char **word = argv + 2; *word != NULL; word++) {
        if (strchr(*word, '=') != NULL)
            VECTOR_PUSH(&arena, tryout.knobs, *word);
        else
            add_file(&tryout, *word);
    }
    VECTOR_PUSH(&arena, tryout.knobs, NULL);
    tryout.is_generated = tryout.trials.count == 0;
    if (tryout.is_generated)
        generate(&tryout);
    try_all(&tryout);
    g_tree_unref(tryout.signatures);
    g_tree_unref(tryout.causes);
    subject_close(tryout.subject);
    catalog_close(catalog);
    return tryout.verdicts[VERDICT_NOT_RUN] != 0;
}
