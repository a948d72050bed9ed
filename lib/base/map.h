/* A hash map in an arena from (bytes, tag) to a number. Keys are borrowed. Start one as `{.arena = arena}`. */
#pragma once

#include "lib/base/arena.h"

struct map {
    struct arena *arena;
    struct map_entry *entries;
    size_t count, capacity;
};

/* The value of a key, added as 0 if it is new. The pointer lasts until the next call. */
uint64_t *map_slot(struct map *map, struct bytes key, uint64_t tag);

/* The value of a key, or 0. */
uint64_t map_get(const struct map *map, struct bytes key, uint64_t tag);

/* Makes room for `count` keys, which saves growing step by step. */
void map_reserve(struct map *map, size_t count);
