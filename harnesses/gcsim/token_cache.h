/* What each token resolved to, kept on the simulated heap as a compiler keeps it on the real one: an array of entry
 * objects that readers probe without a lock and that a writer replaces when it fills. */
#pragma once

#include "harnesses/gcsim/gc.h"

/* The static that holds the array. */
enum { TOKEN_CACHE_STATIC = 0 };

/* A zeroed cache is empty and ready. */
struct token_cache {
    struct sync_lock writing;
    size_t count;
};

struct cached_token {
    const void *value;
    uint32_t identity; /* of the entry; 0 if there is none */
};

/* Never collects. */
struct cached_token token_cache_find(struct mutator *mutator, struct token token);

/* Adds an entry unless the token has one, and returns the one that the cache holds. It may collect, and overwrites the
 * mutator's first root. At most 64 tokens fit. */
struct cached_token token_cache_add(struct mutator *mutator, struct token_cache *cache, struct token token,
                                    const void *value);
