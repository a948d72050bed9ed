#include "harnesses/gcsim/token_cache.h"

enum { FIRST_LENGTH = 4 };

struct entry {
    const void *value;
    struct token token;
};

static struct entry *fields_of(struct mutator *mutator, struct reference entry)
{
    return gc_data(mutator, entry, 0, sizeof(struct entry));
}

/* The token's entry, or null; `offset` is where it is or would go. The array is never full. */
static struct reference probe(struct mutator *mutator, struct reference array, struct token token, size_t *offset)
{
    size_t size = gc_fields_size(mutator, array);
    for (*offset = (size_t)rng_next(&(struct rng){token.value}) * POINTER_SIZE;; *offset += POINTER_SIZE) {
        *offset &= size - 1;
        struct reference entry = gc_load(mutator, array, *offset);
        if (entry.address == 0 || token_equal(fields_of(mutator, entry)->token, token))
            return entry;
    }
}

struct cached_token token_cache_find(struct mutator *mutator, struct token token)
{
    size_t offset;
    struct reference array = gc_load_static(mutator, TOKEN_CACHE_STATIC);
    struct reference entry = array.address == 0 ? array : probe(mutator, array, token, &offset);
    if (entry.address == 0)
        return (struct cached_token){0};
    return (struct cached_token){fields_of(mutator, entry)->value, gc_identity(mutator, entry)};
}

static void place(struct mutator *mutator, struct reference array, struct reference entry)
{
    size_t offset;
    probe(mutator, array, fields_of(mutator, entry)->token, &offset);
    gc_store(mutator, array, offset, entry);
}

/* Keeps the array at most half full. */
static void make_room(struct mutator *mutator, size_t count)
{
    struct reference array = gc_load_static(mutator, TOKEN_CACHE_STATIC);
    size_t length = array.address == 0 ? 0 : gc_fields_size(mutator, array) / POINTER_SIZE;
    if (count * 2 <= length)
        return;
    struct reference grown = gc_new_array(mutator, size_max(length * 2, FIRST_LENGTH));
    array = gc_load_static(mutator, TOKEN_CACHE_STATIC);
    for (size_t i = 0; i < length; i++) {
        struct reference entry = gc_load(mutator, array, i * POINTER_SIZE);
        if (entry.address != 0)
            place(mutator, grown, entry);
    }
    gc_store_static(mutator, TOKEN_CACHE_STATIC, grown);
}

struct cached_token token_cache_add(struct mutator *mutator, struct token_cache *cache, struct token token,
                                    const void *value)
{
    struct reference *entry = &mutator->roots[0];
    *entry = gc_new_data(mutator, sizeof(struct entry));
    *fields_of(mutator, *entry) = (struct entry){value, token};

    gc_enter_preemptive(mutator);
    SYNC_LOCK(mutator->thread, &cache->writing);
    gc_leave_preemptive(mutator);
    struct cached_token held = token_cache_find(mutator, token);
    if (held.identity == 0) {
        make_room(mutator, ++cache->count);
        place(mutator, gc_load_static(mutator, TOKEN_CACHE_STATIC), *entry);
        held = (struct cached_token){value, gc_identity(mutator, *entry)};
    }
    SYNC_UNLOCK(mutator->thread, &cache->writing);
    *entry = (struct reference){0};
    return held;
}
