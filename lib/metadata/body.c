#include "lib/metadata/body.h"

#include "lib/base/cursor.h"

enum {
    FORMAT_MASK = 0x3,
    FORMAT_TINY = 0x2,
    FORMAT_FAT = 0x3,
    HAS_SECTIONS = 0x8,
    INIT_LOCALS = 0x10,
    FAT_HEADER_WORDS = 3,
    TINY_MAX_STACK = 8,
    TINY_CODE_LIMIT = 64,
    SECTION_CLAUSES = 0x1,
    SECTION_FAT = 0x40,
    SMALL_CLAUSE_SIZE = 12,
    FAT_CLAUSE_SIZE = 24,
};

/* II.25.4.5 and II.25.4.6. Like the runtime, this reads one section and rounds its size down to whole clauses. */
static bool read_clauses(struct arena *arena, struct cursor *cursor, struct body *body, struct error *error)
{
    cursor_align(cursor, 4);
    size_t start = cursor->offset;
    uint32_t header = cursor_u32(cursor);
    if (cursor->failed || (header & SECTION_CLAUSES) == 0)
        return error_at(error, start, "the method's extra section is no exception table");
    bool fat = header & SECTION_FAT;
    size_t clause_size = fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE;
    size_t count = (fat ? header >> 8 : header >> 8 & 0xFF) / clause_size;
    if (count * clause_size > cursor_left(cursor))
        return error_at(error, start, "the exception table runs past its section");
    struct clause *clauses = ARENA_ARRAY(arena, struct clause, count);
    size_t wide = fat ? 4 : 2, narrow = fat ? 4 : 1;
    for (struct clause *clause = clauses; clause < clauses + count; clause++) {
        clause->kind = (uint32_t)cursor_integer(cursor, wide);
        clause->try_offset = (uint32_t)cursor_integer(cursor, wide);
        clause->try_length = (uint32_t)cursor_integer(cursor, narrow);
        clause->handler_offset = (uint32_t)cursor_integer(cursor, wide);
        clause->handler_length = (uint32_t)cursor_integer(cursor, narrow);
        clause->token_or_filter = cursor_u32(cursor);
    }
    body->clauses = clauses;
    body->clause_count = (uint32_t)count;
    return true;
}

/* II.25.4.2 and II.25.4.3. */
static bool read_body(struct arena *arena, struct cursor *cursor, struct body *body, struct error *error)
{
    uint32_t flags = cursor_u8(cursor);
    size_t code_size = flags >> 2;
    if (cursor->failed)
        return error_at(error, 0, "the method body lies outside every section");
    body->max_stack = TINY_MAX_STACK;
    body->fat = (flags & FORMAT_MASK) == FORMAT_FAT;
    if (body->fat) {
        if (cursor_u8(cursor) >> 4 != FAT_HEADER_WORDS)
            return error_at(error, 1, "the fat method header is not 12 bytes long");
        body->init_locals = flags & INIT_LOCALS;
        body->max_stack = cursor_u16(cursor);
        code_size = cursor_u32(cursor);
        body->locals.value = cursor_u32(cursor);
    } else if ((flags & FORMAT_MASK) != FORMAT_TINY) {
        return error_at(error, 0, "the method header is neither tiny nor fat");
    }
    body->code = cursor_bytes(cursor, code_size);
    if (cursor->failed)
        return error_at(error, cursor->offset, "the method's code runs past its section");
    return !body->fat || (flags & HAS_SECTIONS) == 0 || read_clauses(arena, cursor, body, error);
}

const struct body *body_read(struct arena *arena, struct bytes bytes, struct error *error)
{
    struct body *body = ARENA_NEW(arena, struct body);
    struct cursor cursor = cursor_at(bytes, 0);
    if (!read_body(arena, &cursor, body, error))
        return NULL;
    body->stored_size = cursor.offset;
    return body;
}

static bool clauses_are_small(const struct body *body)
{
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const struct clause *clause = &body->clauses[index];
        if ((clause->kind | clause->try_offset | clause->handler_offset) > 0xFFFF ||
            (clause->try_length | clause->handler_length) > 0xFF)
            return false;
    }
    return 4 + (size_t)body->clause_count * SMALL_CLAUSE_SIZE <= 0xFF;
}

static void write_clauses(struct buffer *out, const struct body *body)
{
    bool fat = !clauses_are_small(body);
    size_t wide = fat ? 4 : 2, narrow = fat ? 4 : 1;
    buffer_align(out, 4);
    buffer_integer(out, fat ? SECTION_CLAUSES | SECTION_FAT : SECTION_CLAUSES, 1);
    buffer_integer(out, 4 + (size_t)body->clause_count * (fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE), 3);
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const struct clause *clause = &body->clauses[index];
        buffer_integer(out, clause->kind, wide);
        buffer_integer(out, clause->try_offset, wide);
        buffer_integer(out, clause->try_length, narrow);
        buffer_integer(out, clause->handler_offset, wide);
        buffer_integer(out, clause->handler_length, narrow);
        buffer_integer(out, clause->token_or_filter, 4);
    }
}

size_t body_write(struct buffer *out, const struct body *body)
{
    bool tiny = !body->fat && !body->init_locals && body->code.size < TINY_CODE_LIMIT &&
                body->max_stack <= TINY_MAX_STACK && body->locals.value == 0 && body->clause_count == 0;
    buffer_align(out, tiny ? 1 : 4);
    size_t start = out->size;
    if (tiny) {
        buffer_integer(out, body->code.size << 2 | FORMAT_TINY, 1);
    } else {
        uint32_t flags = (body->clause_count != 0 ? HAS_SECTIONS : 0U) | (body->init_locals ? INIT_LOCALS : 0U);
        buffer_integer(out, FAT_HEADER_WORDS << 12 | FORMAT_FAT | flags, 2);
        buffer_integer(out, body->max_stack, 2);
        buffer_integer(out, body->code.size, 4);
        buffer_integer(out, body->locals.value, 4);
    }
    buffer_append(out, body->code);
    if (body->clause_count != 0)
        write_clauses(out, body);
    return start;
}

const struct body *body_of(struct arena *arena, struct bytes code)
{
    return arena_copy(arena, &(struct body){.code = code, .max_stack = TINY_MAX_STACK}, sizeof(struct body));
}

const struct body *body_throwing(struct arena *arena)
{
    static const uint8_t code[] = {OP_LDNULL, OP_THROW};
    return body_of(arena, (struct bytes){code, sizeof code});
}

struct instructions body_instructions(struct arena *arena, const struct body *body)
{
    struct instructions all = {0};
    for (struct instruction next = {0}; il_decode(body->code, next.end, &next, NULL);)
        VECTOR_PUSH(arena, all, next);
    return all;
}
