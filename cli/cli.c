#include "cli/cli.h"

#include "lib/base/text.h"

#include <stdio.h>

bool cli_parse(int *argc, char ***argv, const char *operands, const GOptionEntry *options)
{
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, argc, argv, &error)) {
        cli_fail("%s; see `%s --help`", error->message, g_get_prgname());
        return false;
    }
    return true;
}

G_GNUC_PRINTF(3, 0) static void print_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    ARENA_SCOPED(arena);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    fprintf(stream, "%s%s\n", prefix, text_line(&arena, bytes_of(line)));
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    print_line(stderr, "aotstress: ", format, arguments);
    va_end(arguments);
    return EXIT_USAGE;
}

void cli_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void cli_print_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(object);
}

json_t *cli_json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

bool cli_parse_duration(const char *text, double *seconds)
{
    static const char units[] = "smhd";
    static const double lengths[] = {1, 60, 3600, 86400};
    const char *at = text;
    *seconds = 0;
    while (g_ascii_isdigit(*at)) {
        char *end;
        double count = g_ascii_strtod(at, &end);
        const char *unit = strchr(units, *end == '\0' ? 's' : g_ascii_tolower(*end));
        if (unit == NULL)
            break;
        *seconds += count * lengths[unit - units];
        at = end + (*end != '\0');
    }
    if (*at == '\0' && *seconds > 0 && *seconds <= 366 * 86400)
        return true;
    cli_fail("'%s' is no time between zero and a year; write it like 90s, 2m, 8h or 1h30m", text);
    return false;
}

const struct target *cli_find_target(struct catalog *catalog, const char *word, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    const char *found = g_strrstr(lower, ".ini"), *extension = found == NULL ? NULL : word + (found - lower);
    if (extension == NULL || (extension[4] != '\0' && extension[4] != '@'))
        return catalog_find(catalog, word, error);
    g_autofree char *path = g_strndup(word, (size_t)(extension + 4 - word));
    const struct target *target = catalog_add_file(catalog, path, error);
    g_autofree char *name = target == NULL ? NULL : g_strconcat(target_name(target), extension + 4, NULL);
    return name == NULL ? NULL : catalog_find(catalog, name, error);
}
