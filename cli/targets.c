/* aotstress targets: what can run here, and how to get the rest. */
#include "cli/cli.h"

#include "harnesses/targets/packages.h"

#include <stdio.h>

static json_t *knobs_json(const struct target *target)
{
    json_t *knobs = json_object();
    for (size_t knob = 0; target_knob_name(target, knob) != NULL; knob++) {
        json_t *values = json_array();
        for (size_t value = 0; target_knob_value(target, knob, value) != NULL; value++)
            json_array_append_new(values, cli_json_text(target_knob_value(target, knob, value)));
        json_object_set_new(knobs, target_knob_name(target, knob), values);
    }
    return knobs;
}

static void show(const struct target *target, bool json)
{
    const char *missing = target_missing(target);
    if (json)
        cli_print_json(json_pack("{ss ss sb sb so so so}", "name", target_name(target), "version",
                                 target_version(target), "model", target_is_model(target), "installed", missing == NULL,
                                 "missing", missing == NULL ? json_null() : cli_json_text(missing), "summary",
                                 cli_json_text(target_summary(target)), "knobs", knobs_json(target)));
    else
        cli_print("%-10s %-10s %s", target_name(target), target_version(target),
                  missing == NULL ? target_summary(target) : missing);
}

static void announce(const struct target *target)
{
    fprintf(stderr, "aotstress: installing %s %s\n", target_name(target), target_version(target));
}

/* Those that want the SDK share one line. */
static int report_missing(const struct target *const *targets, bool named)
{
    g_autoptr(GString) without_sdk = g_string_new(NULL);
    int status = 0;
    for (; *targets != NULL; targets++) {
        if (target_missing(*targets) == NULL || (!named && !target_is_packaged(*targets)))
            continue;
        status = named ? EXIT_NOT_RUN : 0;
        if (target_is_packaged(*targets) && target_version(*targets)[0] == '\0')
            g_string_append_printf(without_sdk, "%s%s", without_sdk->len > 0 ? ", " : "", target_name(*targets));
        else
            cli_fail("%s", target_missing(*targets));
    }
    if (without_sdk->len > 0)
        cli_fail("to get %s, " SDK_ADVICE, without_sdk->str);
    return status;
}

static int run(struct catalog *catalog, char **words, bool json)
{
    g_autoptr(GError) error = NULL;
    bool install = g_strcmp0(words[0], "install") == 0;
    words += install;
    size_t count = g_strv_length(words);
    ARENA_SCOPED(arena);
    const struct target **named = ARENA_ARRAY(&arena, const struct target *, count + 1);
    for (size_t index = 0; index < count; index++)
        if ((named[index] = cli_find_target(catalog, words[index], &error)) == NULL)
            return cli_fail("%s", error->message);
    const struct target *const *targets = count > 0 ? named : catalog_all(catalog);

    int status = 0;
    if (install && !catalog_install(catalog, targets, announce, &error)) {
        cli_fail("%s", error->message);
        status = EXIT_NOT_RUN;
    } else if (install) {
        status = report_missing(targets, count > 0);
    }
    for (; *targets != NULL && (json || !install); targets++)
        show(*targets, json);
    return status;
}

int command_targets(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object for each target", NULL},
        {0},
    };
    if (!cli_parse(&argc, &argv, "[install] [NAME[@VERSION] | FILE.ini]...", options))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    struct catalog *catalog = catalog_open(&error);
    if (catalog == NULL)
        return cli_fail("%s", error->message);
    argv[argc] = NULL;
    int status = run(catalog, argv + 1, json);
    catalog_close(catalog);
    return status;
}
