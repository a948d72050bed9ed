#include "lib/base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_BLOCK = 16 << 10,
    LARGEST_BLOCK = 1 << 20,
    GAP = __has_feature(address_sanitizer) ? 8 : 0,
};

struct arena_block {
    struct arena_block *next;
    uint8_t data[];
};

static uint8_t *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (block == NULL)
        abort();
    block->next = arena->blocks;
    arena->blocks = block;
    arena->reserved += size;
    ASAN_POISON_MEMORY_REGION(block->data, size);
    return block->data;
}

/* The allocator says nothing about the input, so it stays out of the fuzzers' feedback. */
__attribute__((no_sanitize("coverage"))) void *arena_allocate(struct arena *arena, size_t size)
{
    size_t step = ((size + 7) & ~(size_t)7) + GAP;
    uint8_t *result = arena->next;
    if (step < arena->left) {
        arena->next += step;
        arena->left -= step;
    } else {
        size_t block = size_min(size_max(arena->reserved, FIRST_BLOCK), LARGEST_BLOCK);
        if (step > block / 4) {
            result = add_block(arena, step);
        } else {
            result = add_block(arena, block);
            arena->next = result + step;
            arena->left = block - step;
        }
    }
    ASAN_UNPOISON_MEMORY_REGION(result, size);
    return result;
}

void arena_release(struct arena *arena)
{
    while (arena->blocks != NULL) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return size == 0 ? copy : memcpy(copy, data, size);
}

struct bytes arena_bytes(struct arena *arena, struct bytes bytes)
{
    return (struct bytes){arena_copy(arena, bytes.data, bytes.size), bytes.size};
}

char *arena_string(struct arena *arena, struct bytes bytes)
{
    char *string = arena_allocate(arena, bytes.size + 1);
    return bytes.size == 0 ? string : memcpy(string, bytes.data, bytes.size);
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *string = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}

void *arena_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t used = *capacity * item_size;
    *capacity = size_max(*capacity * 2, 8);
    void *grown = arena_allocate(arena, *capacity * item_size);
    return used == 0 ? grown : memcpy(grown, items, used);
}
