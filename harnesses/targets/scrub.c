#include "harnesses/targets/scrub.h"

static bool continues_name(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '-';
}

/* Replaces `old` wherever it is not part of a longer name. */
static void replace(GString *text, const char *old, const char *replacement)
{
    size_t size = old == NULL ? 0 : strlen(old);
    const char *found;
    for (size_t offset = 0; size > 1 && (found = strstr(text->str + offset, old)) != NULL;) {
        offset = (size_t)(found - text->str);
        bool starts = old[0] == '/' || offset == 0 || !continues_name(found[-1]);
        if (!starts || (old[size - 1] != '/' && continues_name(found[size]))) {
            offset++;
            continue;
        }
        g_string_insert(g_string_erase(text, (gssize)offset, (gssize)size), (gssize)offset, replacement);
        offset += strlen(replacement);
    }
}

const char *scrub(struct arena *arena, const struct target *target, const char *scratch, const char *text)
{
    g_autoptr(GString) clean = g_string_new(text);
    if (scratch != NULL)
        replace(clean, arena_format(arena, "%s/", scratch), "");
    replace(clean, scratch, ".");
    replace(clean, target->setup, "$SETUP");
    VECTOR_EACH (folder, target->folders)
        replace(clean, folder->path, arena_format(arena, "$%s", folder->name));
    if (target->command != NULL) {
        g_autofree char *working = g_get_current_dir();
        replace(clean, working, ".");
    }
    replace(clean, g_get_home_dir(), "~");
    if (target->command != NULL) {
        replace(clean, g_get_user_name(), "USER");
        replace(clean, g_get_host_name(), "HOST");
    }
    return arena_string(arena, bytes_of(clean->str));
}
