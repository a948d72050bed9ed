/* Runs cases on one target, for the tests of the runner.
 *   run_target [--impatient] [--compare] [--output] [--repro FOLDER] [KNOB=VALUE...] TARGET FILE...
 *   run_target [OPTIONS] command FILE -- COMMAND...
 * TARGET is a name or an INI file. Each case gives a line: verdict, signature, file and CPU seconds, between tabs. */
#include "harnesses/targets/crew.h"

#include <signal.h>
#include <stdio.h>

static gboolean impatient, compares, show_output;
static char *repro_folder;

static void check(bool passed, GError *const *error)
{
    if (passed)
        return;
    fprintf(stderr, "%s\n", (*error)->message);
    exit(2);
}

static void save(struct arena *arena, const char *folder, const char *name, struct bytes contents)
{
    GError *error = NULL;
    check(folder_create(folder, &error) && file_replace(arena_format(arena, "%s/%s", folder, name), contents, &error),
          &error);
}

static void save_repro(struct arena *arena, const char *script, const struct test_case *test_case)
{
    const char *files = arena_format(arena, "%s/case", repro_folder);
    save(arena, repro_folder, "repro.sh", bytes_of(script));
    save(arena, files, test_case->assembly.name, test_case->assembly.contents);
    VECTOR_EACH (reference, test_case->references)
        save(arena, files, reference->name, reference->contents);
    VECTOR_EACH (upgrade, test_case->upgrades)
        save(arena, arena_format(arena, "%s/upgrades", files), upgrade->name, upgrade->contents);
}

static struct outcome compare(struct arena *arena, struct catalog *catalog, const struct target *target,
                              const char *const *knobs, const struct test_case *test_case)
{
    GError *error = NULL;
    struct subject *subject = subject_open(catalog, target, NULL, &error);
    check(subject != NULL, &error);
    struct crew *crew = crew_open(1);
    struct run_options options = {.knobs = knobs, .impatient = impatient, .compares = true};
    struct outcome outcome = crew_run_one(crew, arena, subject, options, test_case);
    crew_close(crew);
    subject_close(subject);
    return outcome;
}

static void run_file(struct catalog *catalog, const struct target *target, struct runner *runner,
                     const char *const *knobs, const char *path)
{
    ARENA_SCOPED(arena);
    GError *error = NULL;
    struct test_case test_case;
    g_autoptr(GBytes) file = file_map_case(&arena, path, &test_case, &error);
    check(file != NULL, &error);
    struct outcome outcome;
    if (compares)
        outcome = compare(&arena, catalog, target, knobs, &test_case);
    else
        runner_run(runner, &arena, (struct run_options){.knobs = knobs, .impatient = impatient}, &test_case, 1,
                   &outcome);
    printf("%s\t%s\t%s\t%.2f\n%s", verdict_name(outcome.verdict), outcome.signature, path, outcome.cpu_seconds,
           show_output ? outcome.output : "");
    fflush(stdout);
    if (repro_folder != NULL) {
        g_autofree char *script = target_repro_script(target, knobs, &test_case, &outcome);
        save_repro(&arena, script, &test_case);
    }
}

static void cancel(int signal UNUSED)
{
    runners_cancel(); /* NOLINT(bugprone-signal-handler): it only sets a flag */
}

int main(int argc, char **argv)
{
    const GOptionEntry options[] = {{"impatient", 0, 0, G_OPTION_ARG_NONE, &impatient, NULL, NULL},
                                    {"compare", 0, 0, G_OPTION_ARG_NONE, &compares, NULL, NULL},
                                    {"output", 0, 0, G_OPTION_ARG_NONE, &show_output, NULL, NULL},
                                    {"repro", 0, 0, G_OPTION_ARG_FILENAME, &repro_folder, NULL, NULL},
                                    {0}};
    GError *error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, options, NULL);
    g_option_context_set_strict_posix(context, TRUE);
    check(g_option_context_parse(context, &argc, &argv, &error), &error);
    signal(SIGINT, cancel);

    ARENA_SCOPED(arena);
    const char **knobs = ARENA_ARRAY(&arena, const char *, argc);
    char **word = argv + 1;
    for (size_t count = 0; strchr(*word, '=') != NULL; word++)
        knobs[count++] = *word;
    struct catalog *catalog = catalog_open(&error);
    check(catalog != NULL, &error);
    const struct target *target;
    if (strcmp(*word, "command") == 0)
        target = catalog_add_command(catalog, (const char *const *)word + 3, &error);
    else if (g_str_has_suffix(*word, ".ini"))
        target = catalog_add_file(catalog, *word, &error);
    else
        target = catalog_find(catalog, *word, &error);
    check(target != NULL, &error);

    struct runner *runner = runner_open(target);
    for (word++; *word != NULL && strcmp(*word, "--") != 0; word++)
        run_file(catalog, target, runner, knobs, *word);
    runner_close(runner);
    catalog_close(catalog);
    return 0;
}
