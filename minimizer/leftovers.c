/* What an archive still tells about the assembly that it was made from. */
#include "minimizer/repro.h"

#include "lib/base/text.h"
#include "lib/program/driver.h"
#include "minimizer/draft.h"

enum { NAMES_SHOWN = 12, NAME_WIDTH = 60 };

struct leftovers {
    struct arena *arena;
    bool is_program; /* then the names that make it one are no secret */
    struct map seen;
    struct buffer names;
    size_t literals, resources, data, attributes, debug_entries, unlifted;
};

static void note_text(struct leftovers *left, struct bytes name)
{
    if (left->is_program && (bytes_are(name, PROGRAM_CLASS) || observation_kind(name).size != 0))
        return;
    if (name_is_plain(name) || (*map_slot(&left->seen, name, 0))++ != 0 || left->seen.count > NAMES_SHOWN)
        return;
    name.size = size_min(name.size, NAME_WIDTH);
    buffer_format(&left->names, "%s%s", left->names.size == 0 ? "" : ", ", text_line(left->arena, name));
}

static void note_name(void *context, const struct row *row, enum column column)
{
    note_text(context, row_bytes(row, column));
}

static size_t count_filled(const struct module *module, enum column column, size_t skipped)
{
    size_t count = 0;
    MODULE_EACH (row, module, column_table(column))
        count += !bytes_are_zero(bytes_from(row_bytes(row, column), skipped));
    return count;
}

static void note_file(struct leftovers *left, const struct case_file *file)
{
    const struct module *module = module_read(left->arena, file->contents, NULL);
    left->unlifted += module == NULL || !bytes_equal(module_write(left->arena, module), file->contents);
    if (module == NULL)
        return;
    visit_own_names(module, note_name, left);
    left->resources += count_filled(module, MANIFEST_RESOURCE_OFFSET, 0);
    left->data += count_filled(module, FIELD_RVA_RVA, 0) + count_filled(module, CONSTANT_VALUE, 0);
    left->attributes +=
        count_filled(module, CUSTOM_ATTRIBUTE_VALUE, 2) + count_filled(module, DECL_SECURITY_PERMISSION_SET, 0);
    left->debug_entries += module->debug_entries.count;
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        for (struct instruction next = {0};
             method->body != NULL && il_decode(method->body->code, next.end, &next, NULL);)
            left->literals +=
                next.opcode == OP_LDSTR && heap_entry(module->user_strings, token_row(next.token)).size > 3;
}

const char *const *repro_leftovers(struct arena *arena, const struct test_case *test_case)
{
    struct leftovers left = {.arena = arena, .seen.arena = arena, .names.arena = arena};
    left.is_program = driver_is_present(test_case);
    struct test_case own = left.is_program ? driver_remove(arena, test_case) : *test_case;
    test_case = &own;
    for (size_t index = 0; index < case_file_count(test_case); index++) {
        note_text(&left, bytes_of(case_file_at(test_case, index)->name));
        if (!case_file_is_gone(test_case, index))
            note_file(&left, case_file_at(test_case, index));
    }

    VECTOR(const char *) lines = {0};
    if (left.seen.count > NAMES_SHOWN)
        buffer_format(&left.names, " and %zu more", left.seen.count - NAMES_SHOWN);
    if (left.seen.count != 0)
        VECTOR_PUSH(arena, lines, arena_format(arena, "names: %s", buffer_string(&left.names)));
    const struct {
        size_t count;
        const char *what;
    } kinds[] = {
        {left.literals, "string literals"},
        {left.resources, "resources"},
        {left.data, "constants and field data"},
        {left.attributes, "attributes with arguments"},
        {left.debug_entries, "debug entries, which can hold a path"},
        {left.unlifted, "files kept as bytes, which can hold anything of the original"},
    };
    for (size_t index = 0; index < COUNT_OF(kinds); index++)
        if (kinds[index].count != 0)
            VECTOR_PUSH(arena, lines, arena_format(arena, "%s: %zu", kinds[index].what, kinds[index].count));
    VECTOR_PUSH(arena, lines, NULL);
    return lines.items;
}
