#include "lib/base/map.h"

struct map_entry {
    const uint8_t *key;
    uint32_t key_size;
    uint32_t hash; /* never 0 in a used entry */
    uint64_t tag;
    uint64_t value;
};

static uint32_t hash_key(struct bytes key, uint64_t tag)
{
    return (uint32_t)bytes_hash(key, tag) | 0x80000000;
}

/* Collisions say nothing about the input, so probing stays out of the fuzzers' feedback. */
__attribute__((no_sanitize("coverage"))) static struct map_entry *probe(const struct map *map, struct bytes key,
                                                                        uint64_t tag, uint32_t hash)
{
    for (size_t index = hash;; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (entry->hash == 0 ||
            (entry->hash == hash && entry->tag == tag && bytes_equal((struct bytes){entry->key, entry->key_size}, key)))
            return entry;
    }
}

void map_reserve(struct map *map, size_t count)
{
    if (count * 3 <= map->capacity * 2)
        return;
    struct map old = *map;
    map->capacity = 16;
    while (count * 3 > map->capacity * 2)
        map->capacity *= 2;
    map->entries = ARENA_ARRAY(map->arena, struct map_entry, map->capacity);
    for (size_t index = 0; index < old.capacity; index++) {
        const struct map_entry *entry = &old.entries[index];
        if (entry->hash != 0)
            *probe(map, (struct bytes){entry->key, entry->key_size}, entry->tag, entry->hash) = *entry;
    }
}

uint64_t *map_slot(struct map *map, struct bytes key, uint64_t tag)
{
    map_reserve(map, map->count + 1);
    uint32_t hash = hash_key(key, tag);
    struct map_entry *entry = probe(map, key, tag, hash);
    if (entry->hash == 0) {
        *entry = (struct map_entry){key.data, (uint32_t)key.size, hash, tag, 0};
        map->count++;
    }
    return &entry->value;
}

uint64_t map_get(const struct map *map, struct bytes key, uint64_t tag)
{
    return map->count == 0 ? 0 : probe(map, key, tag, hash_key(key, tag))->value;
}
