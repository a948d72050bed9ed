/* Repro archives (docs/formats.md): the same repro always packs to the same bytes. */
#pragma once

#include "minimizer/repro.h"

enum { ARCHIVE_FORMAT = 2 };

bool archive_pack(const struct repro *repro, const char *path, GError **error);

/* What replay takes from an archive. It may come from a stranger, so it holds nothing to run: the name, version and
 * knobs are only ever looked up among those that a definition lists. */
struct opened_archive {
    int format;
    const char *target, *version;
    const char *const *knobs;
    struct outcome expected;
    double failure_rate;
    struct test_case test_case;
};

bool archive_is_zip(struct bytes file);

/* Reads in memory and writes no file. `path` is for messages. */
bool archive_open(struct arena *arena, struct bytes file, const char *path, struct opened_archive *opened,
                  GError **error);
