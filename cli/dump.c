/* aotstress dump: lists the assemblies of a case. */
#include "cli/cli.h"
#include "lib/metadata/listing.h"
#include "minimizer/case_files.h"

#include <stdio.h>
#include <unistd.h>

static void write_out(void *stream, struct bytes text)
{
    fwrite(text.data, 1, text.size, stream);
}

/* `title` names the assembly within a case that has several, and is NULL otherwise. */
static bool dump_assembly(const char *path, const char *title, struct bytes contents, enum listing_view view)
{
    ARENA_SCOPED(arena);
    struct error error;
    const struct lookup *lookup = lookup_open(&arena, contents, &error);
    if (lookup == NULL) {
        cli_fail("%s: %s%s%s", path, title == NULL ? "" : title, title == NULL ? "" : ": ", error.reason);
        return false;
    }
    if (title != NULL)
        cli_print("// ==== %s ====", title);
    listing_stream(lookup, view, write_out, stdout);
    return true;
}

int command_dump(int argc, char **argv)
{
    gboolean tables = FALSE;
    const GOptionEntry options[] = {
        {"tables", 0, 0, G_OPTION_ARG_NONE, &tables, "Show every table, row and cell as stored", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!cli_parse(&argc, &argv, "FILE - list an assembly in ilasm syntax", options))
        return EXIT_USAGE;
    /* GLib leaves the separator in place before an operand that starts with a dash. */
    if (argc != 2 && (argc != 3 || strcmp(argv[1], "--") != 0))
        return cli_fail("name one file; see `aotstress dump --help`");

    ARENA_SCOPED(arena);
    const char *path = argv[argc - 1];
    struct test_case test_case;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = file_map_case(&arena, path, &test_case, &error);
    if (file == NULL) {
        cli_fail("%s", error->message);
        return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, R_OK) == 0 ? EXIT_FOUND : EXIT_USAGE;
    }
    enum listing_view view = tables ? LISTING_TABLES : LISTING_IL;
    bool listed = true;
    for (size_t index = 0; index < case_file_count(&test_case); index++) {
        const char *title = case_file_count(&test_case) == 1 ? NULL : case_file_path(&arena, &test_case, index);
        if (index != 0)
            putchar('\n');
        if (case_file_is_gone(&test_case, index))
            cli_print("// ==== %s: gone at run time ====", title);
        else
            listed &= dump_assembly(path, title, case_file_at(&test_case, index)->contents, view);
    }
    return listed ? 0 : EXIT_FOUND;
}
