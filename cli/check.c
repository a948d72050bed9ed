/* `aotstress check`: the class of each assembly, and the rules that it breaks. */
#include "cli/cli.h"
#include "harnesses/targets/crew.h"

struct checking {
    struct references *references;
    gboolean json;
    int status;
};

static void print_json(struct arena *arena, const char *path, const struct check_report *report)
{
    json_t *rules = json_array();
    VECTOR_EACH (broken, report->broken) {
        json_t *offset = broken->offset < 0 ? NULL : json_integer(broken->offset);
        json_array_append_new(rules, json_pack("{ss ss ss ss ss ss* so* ss* ss*}", "rule", broken->rule, "token",
                                               arena_format(arena, "0x%08X", broken->token.value), "class",
                                               class_name(broken->case_class), "section", broken->section, "text",
                                               broken->text, "detail", broken->detail, "offset", offset, "name",
                                               broken->name, "reference", broken->file));
    }
    cli_print_json(json_pack("{so ss sI so}", "file", cli_json_text(path), "class", class_name(report->case_class),
                             "rows", (json_int_t)report->rows, "broken", rules));
}

static void print_text(struct arena *arena, const char *path, const struct check_report *report)
{
    /* Only a file that cannot be read has no rows to speak of. */
    if (report->rows == 0 && report->broken.count == 1) {
        cli_print("%s: malformed: %s", path, report->broken.items[0].detail);
        return;
    }
    cli_print("%s: %s, %zu rows", path, class_name(report->case_class), report->rows);
    VECTOR_EACH (broken, report->broken)
        cli_print("  %s", broken_rule_line(arena, broken));
    if (report->broken.count == CHECK_BROKEN_LIMIT)
        cli_print("  (the list stops at %d)", CHECK_BROKEN_LIMIT);
}

static void check_path(struct checking *checking, const char *path)
{
    ARENA_SCOPED(arena);
    g_autoptr(GError) error = NULL;
    struct test_case test_case;
    g_autoptr(GBytes) file = file_map_case(&arena, path, &test_case, &error);
    if (file == NULL) {
        checking->status = cli_fail("%s", error->message);
        return;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    struct check_report report = references_check_in_place(checking->references, &arena, folder, &test_case);
    (checking->json ? print_json : print_text)(&arena, path, &report);
    if (report.case_class != CLASS_VALID)
        checking->status = MAX(checking->status, EXIT_FOUND);
}

static void check_folder(struct checking *checking, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) paths = folder_list(folder, true, &error);
    if (paths == NULL) {
        checking->status = cli_fail("%s", error->message);
        return;
    }
    bool any = false;
    for (guint index = 0; index < paths->len; index++) {
        if (path_names_assembly(paths->pdata[index])) {
            check_path(checking, paths->pdata[index]);
            any = true;
        }
    }
    if (!any)
        checking->status = cli_fail("%s: the folder holds no .dll or .exe file", folder);
}

/* That of the named target, or else the usual one. */
static const char *const *find_framework(struct catalog *catalog, const char *name, GError **error)
{
    const struct target *target = name == NULL ? NULL : cli_find_target(catalog, name, error);
    if (name != NULL && target == NULL)
        return NULL;
    if (target != NULL && target_missing(target) != NULL)
        kit_fail(error, "%s", target_missing(target));
    else if (framework_for(catalog, target)[0] == NULL)
        kit_fail(error,
                 "there is no framework to check against; install the .NET SDK or Mono, or see `aotstress targets`");
    else
        return framework_for(catalog, target);
    return NULL;
}

static struct references *open_references(const char *target_name, const char *const *folders, GError **error)
{
    struct catalog *catalog = catalog_open(error);
    if (catalog == NULL)
        return NULL;
    const char *const *framework = find_framework(catalog, target_name, error);
    struct references *references = framework == NULL ? NULL : references_open(framework, folders, error);
    catalog_close(catalog);
    return references;
}

int command_check(int argc, char **argv)
{
    struct checking checking = {0};
    g_auto(GStrv) folders = NULL;
    g_autofree char *target = NULL;
    const GOptionEntry options[] = {
        {"reference", 'r', 0, G_OPTION_ARG_FILENAME_ARRAY, &folders, "Look for referenced assemblies in DIR too",
         "DIR"},
        {"target", 0, 0, G_OPTION_ARG_FILENAME, &target, "Check against the framework of target T", "T"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &checking.json, "Print one JSON object for each file", NULL},
        {0},
    };
    if (!cli_parse(&argc, &argv, "FILE... - say whether assemblies are valid, and which rules they break", options))
        return EXIT_USAGE;
    if (argc < 2)
        return cli_fail("name a file or a folder to check");
    g_autoptr(GError) error = NULL;
    checking.references = open_references(target, (const char *const *)folders, &error);
    if (checking.references == NULL)
        return cli_fail("%s", error->message);
    for (int index = 1; index < argc; index++)
        (g_file_test(argv[index], G_FILE_TEST_IS_DIR) ? check_folder : check_path)(&checking, argv[index]);
    references_close(checking.references);
    return checking.status;
}
