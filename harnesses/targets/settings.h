/* The lines of a definition's INI file, after those of the definitions that it starts from. */
#pragma once

#include "harnesses/targets/files.h"

struct setting {
    const char *section, *key, *value;
    const char *file;
    int line;
    int layer; /* 0 for the file that was asked for, 1 for its base, and so on */
};

struct settings {
    struct setting *items;
    size_t count, capacity;
};

bool settings_read(struct arena *arena, const char *file, struct bytes text, struct settings *settings, GError **error);

/* Sets `error` to FILE:LINE: and the message, and returns false. */
G_GNUC_PRINTF(3, 4) bool setting_fail(const struct setting *setting, GError **error, const char *format, ...);
