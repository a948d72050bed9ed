/* Method bodies and their exception clauses (ECMA-335 II.25.4). A body never changes: an edit gives a new one. */
#pragma once

#include "lib/metadata/il.h"

enum clause_kind { CLAUSE_CATCH = 0, CLAUSE_FILTER = 1, CLAUSE_FINALLY = 2, CLAUSE_FAULT = 4 };

struct clause {
    uint32_t kind; /* as stored, so perhaps none of the above */
    uint32_t try_offset, try_length, handler_offset, handler_length;
    uint32_t token_or_filter; /* the caught type, or the offset of the filter */
};

struct body {
    struct bytes code;
    struct token locals; /* a StandAloneSig, or nil */
    uint16_t max_stack;
    bool init_locals;
    bool fat; /* keeps the long header even where the short one would do */
    uint32_t clause_count;
    const struct clause *clauses;
    size_t stored_size; /* header, code and sections, as read */
};

/* Reads the body that starts `bytes`, as pe_at gives them for a method's RVA. NULL on failure. */
const struct body *body_read(struct arena *arena, struct bytes bytes, struct error *error);

/* Appends a body, aligned as it needs, and returns where it starts. */
size_t body_write(struct buffer *out, const struct body *body);

/* A body without locals or clauses. */
const struct body *body_of(struct arena *arena, struct bytes code);

/* `ldnull; throw`, which is valid under any signature. */
const struct body *body_throwing(struct arena *arena);

/* The body with its tokens mapped: the same body if none changes. Bytes that do not decode are stepped over. */
const struct body *body_map_tokens(struct arena *arena, const struct body *body, token_mapper *map, void *context);

/* Replaces the code in [start, end), and moves branches and clauses to match. What pointed at or into the range points
 * at the replacement. NULL if a short branch no longer reaches. */
const struct body *body_splice(struct arena *arena, const struct body *body, uint32_t start, uint32_t end,
                               struct bytes replacement);

/* The instructions up to the first that does not decode. */
struct instructions {
    struct instruction *items;
    size_t count, capacity;
};
struct instructions body_instructions(struct arena *arena, const struct body *body);
