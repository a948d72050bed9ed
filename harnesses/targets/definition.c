#include "harnesses/targets/definition.h"

#include "harnesses/targets/control.h"
#include "harnesses/targets/packages.h"
#include "lib/base/text.h"
#include "lib/typesystem/deviation.h"

const char *const stage_names[STAGE_COUNT] = {"compile", "link", "run"};

enum key_kind { KEY_TEXT, KEY_NUMBER, KEY_SWITCH, KEY_PATTERN };

#define FIELD(name) offsetof(struct definition, name)

static const struct key {
    const char *section, *name;
    enum key_kind kind;
    size_t offset;
} keys[] = {
    {"target", "name", KEY_TEXT, FIELD(name)},
    {"target", "summary", KEY_TEXT, FIELD(summary)},
    {"target", "version", KEY_TEXT, FIELD(version_command)},
    {"target", "hint", KEY_TEXT, FIELD(hint)},
    {"target", "reference", KEY_TEXT, FIELD(reference_flag)},
    {"target", "framework", KEY_TEXT, FIELD(framework)},
    {"target", "prune", KEY_TEXT, FIELD(prunable)},
    {"target", "quick", KEY_TEXT, FIELD(quick)},
    {"target", "screen", KEY_TEXT, FIELD(screen)},
    {"target", "unsupported", KEY_TEXT, FIELD(unsupported)},
    {"target", "visible", KEY_TEXT, FIELD(visible)},
    {"target", "causes", KEY_TEXT, FIELD(causes)},
    {"target", "model", KEY_SWITCH, FIELD(model)},
    {"target", "faults-are-fatal", KEY_SWITCH, FIELD(faults_are_fatal)},
    {"limits", "seconds", KEY_NUMBER, FIELD(seconds)},
    {"limits", "megabytes", KEY_NUMBER, FIELD(megabytes)},
    {"setup", "files", KEY_TEXT, FIELD(setup_files)},
    {"setup", "command", KEY_TEXT, FIELD(setup_command)},
    {"compile", "command", KEY_TEXT, FIELD(commands[STAGE_COMPILE])},
    {"link", "command", KEY_TEXT, FIELD(commands[STAGE_LINK])},
    {"run", "command", KEY_TEXT, FIELD(commands[STAGE_RUN])},
    {"run", "resident", KEY_TEXT, FIELD(resident_arguments)},
    {"program", "compile", KEY_TEXT, FIELD(program.commands[STAGE_COMPILE])},
    {"program", "link", KEY_TEXT, FIELD(program.commands[STAGE_LINK])},
    {"program", "run", KEY_TEXT, FIELD(program.commands[STAGE_RUN])},
    {"program", "reference", KEY_TEXT, FIELD(program.reference)},
    {"program", "reference-name", KEY_TEXT, FIELD(program.reference_name)},
    {"program", "functions", KEY_TEXT, FIELD(program.functions)},
    {"program", "needs", KEY_TEXT, FIELD(program.needs)},
    {"program", "upgrades-need", KEY_TEXT, FIELD(program.upgrades_need)},
    {"program", "variants", KEY_TEXT, FIELD(program.variants)},
    {"program", "lacks", KEY_TEXT, FIELD(program.lacks)},
    {"program", "compiled", KEY_PATTERN, FIELD(program.compiled)},
    {"program", "fallback", KEY_PATTERN, FIELD(program.fallback)},
    {"program", "blame", KEY_PATTERN, FIELD(program.blame)},
    {"program", "caveat", KEY_PATTERN, FIELD(program.caveat)},
    {"program", "unhandled", KEY_PATTERN, FIELD(program.unhandled)},
    {"program", "follows-coreclr", KEY_SWITCH, FIELD(program.follows_coreclr)},
    {"program", "links-upgrades", KEY_SWITCH, FIELD(program.links_upgrades)},
    {"program", "batch", KEY_NUMBER, FIELD(program.batch)},
    {"output", "focus", KEY_PATTERN, FIELD(output.focus)},
    {"output", "frame", KEY_PATTERN, FIELD(output.frame)},
    {"output", "skip", KEY_PATTERN, FIELD(output.skip)},
    {"output", "skip-through", KEY_PATTERN, FIELD(output.skip_through)},
    {"output", "mask", KEY_PATTERN, FIELD(output.mask)},
    {"output", "varies", KEY_PATTERN, FIELD(output.varies)},
};

const char **words_of(struct arena *arena, const char *list)
{
    VECTOR(const char *) words = {0};
    for (const char *at = list == NULL ? "" : list; *(at += strspn(at, " \t\n")) != '\0';) {
        size_t size = strcspn(at, " \t\n");
        VECTOR_PUSH(arena, words, arena_string(arena, (struct bytes){(const uint8_t *)at, size}));
        at += size;
    }
    VECTOR_PUSH(arena, words, NULL);
    return words.items;
}

const char *patterns_find(struct arena *arena, const struct patterns *patterns, const char *text, int group)
{
    VECTOR_EACH (pattern, *patterns) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *found = g_regex_match(*pattern, text, 0, &match) ? g_match_info_fetch(match, group) : NULL;
        if (found != NULL)
            return text_line(arena, bytes_of(found));
    }
    return NULL;
}

/* GRegex is PCRE2. The lines of a long pattern are joined with nothing between them. */
static GRegex *compile(const struct setting *setting, GError **error)
{
    g_autoptr(GString) text = g_string_new(setting->value);
    g_string_replace(text, "\n", "", 0);
    g_autoptr(GError) why = NULL;
    GRegex *pattern = g_regex_new(text->str, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, &why);
    if (pattern == NULL)
        setting_fail(setting, error, "%s", why->message);
    return pattern;
}

static bool set_key(struct arena *arena, const struct key *key, const struct setting *setting, void *field,
                    GError **error)
{
    guint64 number;
    GRegex *pattern;
    switch (key->kind) {
    case KEY_TEXT:
        *(const char **)field = setting->value[0] == '\0' ? NULL : setting->value;
        return true;
    case KEY_NUMBER:
        if (!g_ascii_string_to_unsigned(setting->value, 10, 1, 1000000, &number, NULL))
            return setting_fail(setting, error, "%s must be a number from 1 to 1000000", key->name);
        *(unsigned *)field = (unsigned)number;
        return true;
    case KEY_SWITCH:
        *(bool *)field = strcmp(setting->value, "yes") == 0;
        return *(bool *)field || strcmp(setting->value, "no") == 0 ||
               setting_fail(setting, error, "%s must be yes or no", key->name);
    case KEY_PATTERN:
        if ((pattern = compile(setting, error)) != NULL)
            VECTOR_PUSH(arena, *(struct patterns *)field, pattern);
        return pattern != NULL;
    }
    return false;
}

static bool check_variable(const struct setting *setting, const char *name, GError **error)
{
    return (name[0] != '\0' && !g_ascii_isdigit(name[0]) &&
            name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0') ||
           setting_fail(setting, error, "'%s' cannot be the name of a shell variable", name);
}

static void set_variable(struct arena *arena, struct variables *variables, const struct setting *setting)
{
    VECTOR_EACH (variable, *variables) {
        if (strcmp(variable->name, setting->key) == 0) {
            variable->value = setting->value;
            return;
        }
    }
    VECTOR_PUSH(arena, *variables, (struct variable){setting->key, setting->value});
}

static struct knob *find_knob(const struct definition *definition, struct bytes name)
{
    VECTOR_EACH (knob, definition->knobs)
        if (bytes_are(name, knob->name))
            return knob;
    return NULL;
}

/* A file's knob replaces its base's knob of that name. */
static bool add_knob_value(struct arena *arena, struct definition *definition, const char *name,
                           const struct setting *setting, GError **error)
{
    if (find_knob(definition, bytes_of(name)) == NULL)
        VECTOR_PUSH(arena, definition->knobs, (struct knob){.name = name});
    struct knob *knob = find_knob(definition, bytes_of(name));
    if (knob->layer != setting->layer)
        *knob = (struct knob){.name = name, .layer = setting->layer};
    set_variable(arena, &knob->values, setting);
    return check_variable(setting, name, error);
}

/* A file's rules come before those of its base. */
static bool add_rule(struct arena *arena, struct output_format *output, const struct setting *setting, GError **error)
{
    struct rule rule = {.layer = setting->layer};
    if (!verdict_parse(setting->key, &rule.verdict))
        return setting_fail(setting, error, "there is no verdict '%s'", setting->key);
    if ((rule.pattern = compile(setting, error)) == NULL)
        return false;
    VECTOR_PUSH(arena, output->rules, rule);
    for (struct rule *at = &output->rules.items[output->rules.count - 1];
         at > output->rules.items && at[-1].layer > rule.layer; at--) {
        at[0] = at[-1];
        at[-1] = rule;
    }
    return true;
}

static bool add_folder(struct arena *arena, struct definition *definition, const char *condition,
                       const struct setting *setting, GError **error)
{
    static const char prefix[] = " before ";
    guint64 before = 0;
    if (condition[0] != '\0' && (!g_str_has_prefix(condition, prefix) ||
                                 !g_ascii_string_to_unsigned(condition + strlen(prefix), 10, 1, 999, &before, NULL)))
        return setting_fail(setting, error, "expected [folders] or [folders before NUMBER]");
    VECTOR_PUSH(arena, definition->folders,
                (struct folder_source){setting->key, setting->value, (unsigned)before,
                                       g_str_has_prefix(setting->section, "program")});
    return check_variable(setting, setting->key, error);
}

static bool apply(struct arena *arena, struct definition *definition, const struct setting *setting, GError **error)
{
    const char *section = setting->section;
    if (strcmp(section, "verdicts") == 0)
        return add_rule(arena, &definition->output, setting, error);
    if (g_str_has_prefix(section, "knob "))
        return add_knob_value(arena, definition, section + strlen("knob "), setting, error);
    if (g_str_has_prefix(section, "folders") || g_str_has_prefix(section, "program folders"))
        return add_folder(arena, definition, strstr(section, "folders") + strlen("folders"), setting, error);
    if (strcmp(section, "environment") == 0) {
        set_variable(arena, &definition->environment, setting);
        return check_variable(setting, setting->key, error);
    }
    /* A name is not inherited. */
    if (strcmp(section, "target") == 0 &&
        (strcmp(setting->key, "base") == 0 || (strcmp(setting->key, "name") == 0 && setting->layer > 0)))
        return true;
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (strcmp(section, key->section) == 0 && strcmp(setting->key, key->name) == 0)
            return set_key(arena, key, setting, (char *)definition + key->offset, error);
    return setting_fail(setting, error, "there is no key '%s' in [%s]", setting->key, section);
}

static bool has_folder(const struct definition *definition, const char *name)
{
    VECTOR_EACH (folder, definition->folders)
        if (strcmp(folder->name, name) == 0)
            return true;
    return false;
}

/* Checks a key whose words name other things, once all of those are known. */
static bool check_words(struct arena *arena, const struct definition *definition, const struct setting *setting,
                        GError **error)
{
    const char *value = setting->value;
    g_autoptr(GError) why = NULL;
    const struct program_format *program = &definition->program;
    /* A base's settings may name a knob's value that the user's file has done away with. */
    bool is_own_list = setting->layer == 0 &&
                       (value == program->needs || value == program->upgrades_need || value == program->variants);
    if ((value == definition->quick || value == definition->screen || is_own_list) &&
        !definition_check_knobs(definition, words_of(arena, value), &why))
        return setting_fail(setting, error, "%s", why->message);
    for (const char **word = words_of(arena, value); *word != NULL; word++) {
        if ((value == definition->framework || value == definition->prunable) && !has_folder(definition, *word))
            return setting_fail(setting, error, "there is no folder '%s'", *word);
        if (value == definition->unsupported && !feature_is_known(*word))
            return setting_fail(setting, error, "there is no feature '%s'", *word);
        if (value == program->lacks && feature_ability(*word) == 0)
            return setting_fail(setting, error, "there is no feature '%s'", *word);
        if (value == definition->causes && deviation_find(*word) == NULL)
            return setting_fail(setting, error, "there is no known cause '%s'", *word);
        if (value == definition->setup_files && setup_file(*word) == NULL)
            return setting_fail(setting, error, "the kit has no file '%s'", *word);
    }
    return true;
}

bool definition_read(struct arena *arena, const char *file, struct bytes text, struct definition *definition,
                     GError **error)
{
    g_autofree char *name = g_path_get_basename(file);
    name[strcspn(name, ".")] = '\0';
    *definition = (struct definition){.seconds = 10, .megabytes = 2048, .program.batch = 256};
    struct settings settings = {0};
    if (!settings_read(arena, file, text, &settings, error))
        return false;
    VECTOR_EACH (setting, settings)
        if (!apply(arena, definition, setting, error))
            return false;
    if (definition->name == NULL)
        definition->name = arena_string(arena, bytes_of(name));
    VECTOR_EACH (setting, settings)
        if (!check_words(arena, definition, setting, error))
            return false;
    return true;
}

void definition_release(struct definition *definition)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->kind == KEY_PATTERN)
            VECTOR_EACH (pattern, *(struct patterns *)((char *)definition + key->offset))
                g_regex_unref(*pattern);
    VECTOR_EACH (rule, definition->output.rules)
        g_regex_unref(rule->pattern);
}

bool definition_has_stages(const struct definition *definition)
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        if (definition->commands[stage] != NULL)
            return true;
    return false;
}

/* NULL unless the setting is NAME=VALUE for this knob and one of its values. */
static const struct variable *find_choice(const struct knob *knob, const char *setting)
{
    size_t size = strlen(knob->name);
    if (strncmp(setting, knob->name, size) == 0 && setting[size] == '=')
        VECTOR_EACH (value, knob->values)
            if (strcmp(setting + size + 1, value->name) == 0)
                return value;
    return NULL;
}

const struct variable *knob_choice(const struct knob *knob, const char *const *knobs)
{
    const struct variable *choice = knob->values.items;
    for (; knobs != NULL && *knobs != NULL; knobs++)
        if (find_choice(knob, *knobs) != NULL)
            choice = find_choice(knob, *knobs);
    return choice;
}

bool definition_check_knobs(const struct definition *definition, const char *const *knobs, GError **error)
{
    for (; knobs != NULL && *knobs != NULL; knobs++) {
        size_t size = strcspn(*knobs, "=");
        const struct knob *knob = find_knob(definition, (struct bytes){(const uint8_t *)*knobs, size});
        if (knob == NULL)
            return kit_fail(error, "%s has no knob '%.*s'", definition->name, (int)size, *knobs);
        if (find_choice(knob, *knobs) != NULL)
            continue;
        g_autoptr(GString) values = g_string_new(NULL);
        VECTOR_EACH (value, knob->values)
            g_string_append_printf(values, "%s%s", values->len > 0 ? ", " : "", value->name);
        return kit_fail(error, "'%s' is not a setting of %s: %s is one of %s", *knobs, definition->name, knob->name,
                        values->str);
    }
    return true;
}
