#include "cli/targeting.h"

#include <signal.h>

enum { JOB_LIMIT = 1024 };

static volatile sig_atomic_t signalled;

static void on_signal(int number UNUSED)
{
    signalled = true;
    runners_cancel();
}

void cancel_on_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t index = 0; index < COUNT_OF(numbers); index++) {
        struct sigaction old;
        sigaction(numbers[index], NULL, &old);
        if (numbers[index] != SIGHUP || old.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[index], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

bool was_signalled(void)
{
    return signalled;
}

struct subject *targeting_subject(struct targeting *targeting, const struct target *target, GError **error)
{
    for (guint index = 0; index < targeting->subjects->len; index++)
        if (((struct subject *)targeting->subjects->pdata[index])->target == target)
            return targeting->subjects->pdata[index];
    struct subject *subject =
        subject_open(targeting->catalog, target, (const char *const *)targeting->reference_folders, error);
    if (subject != NULL)
        g_ptr_array_add(targeting->subjects, subject);
    return subject;
}

static bool choose(struct targeting *targeting, const struct target *target, GError **error)
{
    struct subject *subject = target == NULL ? NULL : targeting_subject(targeting, target, error);
    if (subject != NULL && !g_ptr_array_find(targeting->chosen, subject, NULL))
        g_ptr_array_add(targeting->chosen, subject);
    return subject != NULL;
}

static bool choose_all(struct targeting *targeting, GError **error)
{
    struct catalog *catalog = targeting->catalog = catalog_open(error);
    if (catalog == NULL)
        return false;
    if (targeting->command != NULL &&
        !choose(targeting, catalog_add_command(catalog, targeting->command, error), error))
        return false;
    for (char **name = targeting->names; name != NULL && *name != NULL; name++)
        if (!choose(targeting, cli_find_target(catalog, *name, error), error))
            return false;
    for (const struct target *const *target = catalog_all(catalog);
         *target != NULL && !targeting_is_explicit(targeting); target++)
        if (target_missing(*target) == NULL && !choose(targeting, *target, error))
            return false;
    return true;
}

bool targeting_parse(struct targeting *targeting, int *argc, char ***argv, const char *operands,
                     const GOptionEntry *options)
{
    *targeting = (struct targeting){
        .jobs = (int)g_get_num_processors(),
        .subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_close),
        .chosen = g_ptr_array_new_null_terminated(8, NULL, TRUE),
    };
    for (int index = 1; index < *argc; index++) {
        if (strcmp((*argv)[index], "--") == 0) {
            targeting->command = (const char *const *)*argv + index + 1;
            (*argv)[ *argc = index] = NULL;
        }
    }
    const GOptionEntry shared[] = {
        {"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &targeting->names,
         "Run on this target: NAME, NAME@VERSION or an .ini file; repeats", "TARGET"},
        {"reference", 'r', 0, G_OPTION_ARG_FILENAME_ARRAY, &targeting->reference_folders,
         "Look here for referenced assemblies; repeats", "DIR"},
        {"jobs", 0, 0, G_OPTION_ARG_INT, &targeting->jobs, "Use this many cores (default: all)", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &targeting->json, "Print one JSON object a line", NULL},
        {0},
    };
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof *options);
    for (; options->long_name != NULL; options++)
        g_array_append_vals(entries, options, 1);
    g_array_append_vals(entries, shared, COUNT_OF(shared));
    if (!cli_parse(argc, argv, operands, (const GOptionEntry *)entries->data))
        return false;
    g_autoptr(GError) error = NULL;
    if (targeting->jobs < 1 || targeting->jobs > JOB_LIMIT)
        kit_fail(&error, "--jobs takes a number from 1 to %d", JOB_LIMIT);
    else if (targeting->command != NULL && targeting->command[0] == NULL)
        kit_fail(&error, "name a command after --");
    else if (choose_all(targeting, &error))
        return true;
    cli_fail("%s", error->message);
    return false;
}

void targeting_close(struct targeting *targeting)
{
    g_ptr_array_unref(targeting->chosen);
    g_ptr_array_unref(targeting->subjects);
    g_clear_pointer(&targeting->catalog, catalog_close);
    g_strfreev(targeting->names);
    g_strfreev(targeting->reference_folders);
}

const char *targeting_complete(const struct subject *subject, struct arena *arena, const char *path,
                               struct test_case *test_case)
{
    g_autofree char *folder = g_path_get_dirname(path);
    bool is_users = path_names_assembly(path);
    test_case->references.capacity = test_case->references.count; /* the list may be shared with another target's */
    references_complete(subject->references, arena, is_users ? folder : NULL, test_case);
    return is_users ? references_missing(subject->references, arena, test_case) : NULL;
}

const char *why_no_assembly(const char *path, const struct test_case *test_case)
{
    struct bytes file = test_case->assembly.contents;
    bool is_fuzzed = g_str_has_suffix(path, ".case") ||
                     (!path_names_assembly(path) && bytes_equal(bytes_slice(file, 0, 2), BYTES("MZ")));
    struct pe pe;
    struct error why;
    return is_fuzzed || pe_open(&pe, file, &why) ? NULL : why.reason;
}
