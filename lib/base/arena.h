/* Bump allocation for derived data: many small objects, freed together. One thread uses an arena at a time. */
#pragma once

#include "lib/base/bytes.h"

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *blocks;
    uint8_t *next;
    size_t left;
    size_t reserved; /* bytes taken from the system, for callers that keep a memory budget */
};

/* Frees everything. The arena can be used again. */
void arena_release(struct arena *arena);

/* Declares an arena that is released when it goes out of scope. */
#define ARENA_SCOPED(name) __attribute__((cleanup(arena_release))) struct arena name = {0}

/* Zeroed memory, aligned to 8, with a poisoned gap after it under AddressSanitizer. Callers bound `size` by the size of
 * their input; like every allocator in the process, this aborts when the system has no memory left. */
__attribute__((returns_nonnull)) void *arena_allocate(struct arena *arena, size_t size);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))
#define ARENA_NEW(arena, type) ARENA_ARRAY(arena, type, 1)

__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *data, size_t size);
struct bytes arena_bytes(struct arena *arena, struct bytes bytes);

/* NUL-terminated strings. */
char *arena_string(struct arena *arena, struct bytes bytes);
__attribute__((format(printf, 2, 3))) char *arena_format(struct arena *arena, const char *format, ...);

/* A growable array in an arena. A zeroed one is empty. Pushing may move the items. */
#define VECTOR(type)                                                                                                   \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        size_t count, capacity;                                                                                        \
    }

#define VECTOR_PUSH(arena, vector, ...)                                                                                \
    do {                                                                                                               \
        __typeof__(*(vector).items) pushed_ = (__VA_ARGS__);                                                           \
        if ((vector).count == (vector).capacity)                                                                       \
            (vector).items = arena_grow(arena, (vector).items, &(vector).capacity, sizeof pushed_);                    \
        (vector).items[(vector).count++] = pushed_;                                                                    \
    } while (0)

/* `item` points at each item in turn. Do not push meanwhile. */
#define VECTOR_EACH(item, vector)                                                                                      \
    for (__typeof__(*(vector).items) *item = (vector).items; /* NOLINT(bugprone-macro-parentheses) */                  \
         (item) != NULL && (item) < (vector).items + (vector).count; (item)++)

/* Doubles a full array. */
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size);
