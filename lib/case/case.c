#include "lib/case/case.h"

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"
#include "lib/base/text.h"

#include <strings.h>

#define FOOTER_MAGIC "AOTSCASE"

enum part { PART_NAME = 1, PART_REFERENCE, PART_SCHEDULE, PART_UPGRADE };
enum { TRAILER_SIZE = 16, NAME_LIMIT = 200 };

bool case_name_is_safe(struct bytes name)
{
    if (name.size <= 4 || name.size > NAME_LIMIT || strchr(".-@", name.data[0]) != NULL)
        return false;
    const char *extension = (const char *)name.data + name.size - 4;
    if (strncasecmp(extension, ".dll", 4) != 0 && strncasecmp(extension, ".exe", 4) != 0)
        return false;
    for (size_t offset = 0, size; offset < name.size; offset += size) {
        uint32_t code;
        size = text_character(bytes_from(name, offset), &code);
        if (size == 0 || code < 0x20 || (code >= 0x7F && code <= 0x9F) || (size == 1 && strchr("/\\*?:", (int)code)))
            return false;
    }
    return true;
}

bool case_has_file(const struct test_case *test_case, const char *name)
{
    VECTOR_EACH (reference, test_case->references)
        if (strcasecmp(reference->name, name) == 0)
            return true;
    return strcasecmp(test_case->assembly.name, name) == 0;
}

static bool has_upgrade(const struct test_case *test_case, const char *name)
{
    VECTOR_EACH (upgrade, test_case->upgrades)
        if (strcasecmp(upgrade->name, name) == 0)
            return true;
    return false;
}

struct test_case case_at_run_time(struct arena *arena, const struct test_case *test_case)
{
    struct test_case upgraded = {.assembly = test_case->assembly, .schedule = test_case->schedule};
    VECTOR_EACH (reference, test_case->references)
        if (!has_upgrade(test_case, reference->name))
            VECTOR_PUSH(arena, upgraded.references, *reference);
    VECTOR_EACH (upgrade, test_case->upgrades)
        if (upgrade->contents.size != 0)
            VECTOR_PUSH(arena, upgraded.references, *upgrade);
    return upgraded;
}

static bool read_parts(struct arena *arena, struct bytes footer, struct test_case *result)
{
    for (struct cursor cursor = cursor_at(footer, 0); cursor_left(&cursor) != 0;) {
        enum part part = cursor_u8(&cursor);
        struct bytes name = cursor_counted(&cursor);
        uint32_t size = cursor_u32(&cursor);
        struct bytes contents = cursor_bytes(&cursor, size);
        if (cursor.failed || (part != PART_SCHEDULE && !case_name_is_safe(name)))
            return false;
        const char *text = arena_string(arena, name);
        if (part == PART_SCHEDULE)
            result->schedule = contents;
        else if (part == PART_NAME && result->references.count + result->upgrades.count == 0)
            result->assembly.name = text;
        else if (part == PART_REFERENCE && result->references.count < CASE_REFERENCE_LIMIT &&
                 !case_has_file(result, text))
            VECTOR_PUSH(arena, result->references, (struct case_file){text, contents});
        else if (part == PART_UPGRADE && result->upgrades.count < CASE_REFERENCE_LIMIT && !has_upgrade(result, text) &&
                 strcasecmp(result->assembly.name, text) != 0)
            VECTOR_PUSH(arena, result->upgrades, (struct case_file){text, contents});
        else
            return false;
    }
    return true;
}

bool case_decode(struct arena *arena, struct bytes file, struct test_case *result, struct error *error)
{
    *result = (struct test_case){.assembly = {CASE_DEFAULT_NAME, file}};
    if (file.size < TRAILER_SIZE)
        return true;
    size_t trailer = file.size - TRAILER_SIZE;
    struct cursor cursor = cursor_at(file, trailer);
    size_t footer_size = cursor_u32(&cursor);
    uint32_t format = cursor_u32(&cursor);
    if (!bytes_are(cursor_bytes(&cursor, 8), FOOTER_MAGIC) || footer_size > trailer)
        return true;
    if (format > CASE_FORMAT)
        return error_at(error, trailer + 4, "the case was written by a newer release of aotstress");
    struct test_case split = {.assembly = {CASE_DEFAULT_NAME, bytes_slice(file, 0, trailer - footer_size)}};
    if (read_parts(arena, bytes_slice(file, trailer - footer_size, footer_size), &split))
        *result = split;
    return true;
}

static void write_part(struct buffer *out, enum part part, const char *name, struct bytes contents)
{
    buffer_integer(out, part, 1);
    buffer_counted(out, bytes_of(name));
    buffer_integer(out, contents.size, 4);
    buffer_append(out, contents);
}

struct bytes case_encode(struct arena *arena, const struct test_case *test_case)
{
    bool named = strcmp(test_case->assembly.name, CASE_DEFAULT_NAME) != 0;
    if (!named && test_case->references.count + test_case->upgrades.count == 0 && test_case->schedule.size == 0)
        return test_case->assembly.contents;
    struct buffer out = {.arena = arena};
    buffer_append(&out, test_case->assembly.contents);
    if (named)
        write_part(&out, PART_NAME, test_case->assembly.name, BYTES(""));
    VECTOR_EACH (reference, test_case->references)
        write_part(&out, PART_REFERENCE, reference->name, reference->contents);
    VECTOR_EACH (upgrade, test_case->upgrades)
        write_part(&out, PART_UPGRADE, upgrade->name, upgrade->contents);
    if (test_case->schedule.size != 0)
        write_part(&out, PART_SCHEDULE, "", test_case->schedule);
    buffer_integer(&out, out.size - test_case->assembly.contents.size, 4);
    buffer_integer(&out, test_case->upgrades.count == 0 ? 1 : 2, 4); /* the oldest format that can say it */
    buffer_text(&out, FOOTER_MAGIC);
    return buffer_bytes(&out);
}

static struct case_file copy_file(struct arena *arena, struct case_file file)
{
    return (struct case_file){arena_string(arena, bytes_of(file.name)), arena_bytes(arena, file.contents)};
}

struct test_case case_copy(struct arena *arena, const struct test_case *test_case)
{
    struct test_case copy = {.assembly = copy_file(arena, test_case->assembly),
                             .schedule = arena_bytes(arena, test_case->schedule)};
    VECTOR_EACH (reference, test_case->references)
        VECTOR_PUSH(arena, copy.references, copy_file(arena, *reference));
    VECTOR_EACH (upgrade, test_case->upgrades)
        VECTOR_PUSH(arena, copy.upgrades, copy_file(arena, *upgrade));
    return copy;
}

size_t case_size(const struct test_case *test_case)
{
    size_t size = test_case->assembly.contents.size;
    VECTOR_EACH (reference, test_case->references)
        size += reference->contents.size;
    VECTOR_EACH (upgrade, test_case->upgrades)
        size += upgrade->contents.size;
    return size;
}
