#include "harnesses/targets/settings.h"

#include "lib/base/embedded.h"

#include <ini.h>

extern const struct embedded_file embedded_definitions[];

enum { LAYER_LIMIT = 8 };

/* inih cuts long lines and takes " ;" for a comment, and both would spoil patterns and commands. So it gets the start
 * of each line, and values come from the whole line. */
struct reader {
    struct arena *arena;
    struct settings settings;
    struct setting place;
    char **lines;
    struct setting *last;
};

bool setting_fail(const struct setting *setting, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return kit_fail(error, "%s:%d: %s", setting->file, setting->line, message);
}

static char *next_line(char *buffer, int capacity, void *context)
{
    struct reader *reader = context;
    if (reader->lines[reader->place.line] == NULL)
        return NULL;
    g_snprintf(buffer, (gulong)capacity, "%.*s\n", capacity - 3, reader->lines[reader->place.line++]);
    return buffer;
}

static int add_setting(void *context, const char *section, const char *key, const char *start UNUSED)
{
    struct reader *reader = context;
    char *line = reader->lines[reader->place.line - 1];
    struct setting *last = reader->last;
    if (g_ascii_isspace(line[0]) && last != NULL && strcmp(last->key, key) == 0 &&
        strcmp(last->section, section) == 0) {
        last->value = arena_format(reader->arena, "%s\n%s", last->value, g_strstrip(line));
        return true;
    }
    char *separator = strpbrk(line, "=:");
    if (separator == NULL)
        return false;
    struct setting setting = reader->place;
    setting.section = arena_string(reader->arena, bytes_of(section));
    setting.key = arena_string(reader->arena, bytes_of(key));
    setting.value = arena_string(reader->arena, bytes_of(g_strstrip(separator + 1)));
    VECTOR_PUSH(reader->arena, reader->settings, setting);
    reader->last = &reader->settings.items[reader->settings.count - 1];
    return true;
}

static bool read_layer(struct arena *arena, struct setting place, struct bytes text, struct settings *settings,
                       GError **error);

static bool read_base(struct arena *arena, const struct setting *base, struct settings *settings, GError **error)
{
    const char *name = arena_format(arena, "%s.ini", base->value);
    for (const struct embedded_file *file = embedded_definitions; file->name != NULL; file++)
        if (strcmp(file->name, name) == 0 && base->layer < LAYER_LIMIT)
            return read_layer(arena, (struct setting){.file = name, .layer = base->layer + 1}, file->contents, settings,
                              error);
    return setting_fail(base, error, "there is no built-in definition '%s'", base->value);
}

static bool read_layer(struct arena *arena, struct setting place, struct bytes text, struct settings *settings,
                       GError **error)
{
    if (!g_utf8_validate_len((const char *)text.data, text.size, NULL))
        return kit_fail(error, "%s: it is not UTF-8 text", place.file);
    g_auto(GStrv) lines = g_strsplit(arena_string(arena, text), "\n", -1);
    struct reader reader = {.arena = arena, .place = place, .lines = lines};
    place.line = ini_parse_stream(next_line, &reader, add_setting, &reader);
    if (place.line != 0)
        return setting_fail(&place, error, "expected [section] or key = value");
    VECTOR_EACH (setting, reader.settings)
        if (strcmp(setting->section, "target") == 0 && strcmp(setting->key, "base") == 0 &&
            !read_base(arena, setting, settings, error))
            return false;
    VECTOR_EACH (setting, reader.settings)
        VECTOR_PUSH(arena, *settings, *setting);
    return true;
}

bool settings_read(struct arena *arena, const char *file, struct bytes text, struct settings *settings, GError **error)
{
    return read_layer(arena, (struct setting){.file = arena_string(arena, bytes_of(file))}, text, settings, error);
}
