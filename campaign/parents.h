/* The seeds of a campaign: the project's own, the user's, and slices of those that are too large to fuzz whole. */
#pragma once

#include "corpora/import.h"
#include "harnesses/targets/files.h"

/* Past this size a compile takes too long for fuzzing. */
enum { PARENT_SIZE_LIMIT = 48 << 10 };

struct parent {
    const char *path;   /* of the user's file that it is or comes from; NULL for the project's own */
    const char *folder; /* that holds that file */
    bool is_slice;
    struct test_case test_case;
    const struct donor *donor; /* with the lifted module; NULL for one that is only run as it is */
};

struct parents {
    struct arena arena;
    GPtrArray *files; /* mapped */
    VECTOR(struct parent) list;
};

/* Adds the project's own seeds, and maps the user's. `notice` hears of each file that is no assembly. */
bool parents_open(struct parents *parents, const char *const *paths, void (*notice)(const char *line), GError **error);

/* Adds slices of the large seeds, for as long as `seconds` allow. */
void parents_carve(struct parents *parents, uint64_t seed, double seconds);

void parents_close(struct parents *parents);
