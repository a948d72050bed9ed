#include "harnesses/fuzz/oracles/rewrite.h"

#include "harnesses/fuzz/oracles/oracle.h"
#include "lib/metadata/module.h"

static void compare_bodies(struct arena *arena, const struct image *before, const struct image *after,
                           struct token method)
{
    const struct body *old = body_read(arena, pe_at(&before->pe, image_cell(before, method, METHOD_DEF_RVA)), NULL);
    if (old == NULL)
        return;
    const struct body *new = body_read(arena, pe_at(&after->pe, image_cell(after, method, METHOD_DEF_RVA)), NULL);
    ORACLE(new != NULL &&new->code.size == old->code.size &&new->max_stack == old->max_stack &&new->clause_count ==
               old->clause_count &&token_equal(new->locals, old->locals),
           "a rewrite keeps the header of a method");
    struct instruction first = {0}, second = {0};
    while (il_decode(old->code, first.end, &first, NULL)) {
        bool moves = token_table(first.token) == TABLE_USER_STRING;
        ORACLE(il_decode(new->code, second.end, &second, NULL) && second.opcode == first.opcode &&
                   (moves || second.operand == first.operand),
               "a rewrite keeps each instruction");
        struct bytes literal = image_user_string(before, first.token);
        ORACLE(literal.data == NULL || bytes_equal(literal, image_user_string(after, second.token)),
               "a rewrite keeps each string literal");
    }
}

static void compare_cell(struct arena *arena, const struct image *before, const struct image *after, struct token row,
                         enum column column)
{
    enum column_kind kind = schema_column(column)->kind;
    if (kind == COLUMN_STRING || kind == COLUMN_GUID || kind == COLUMN_BLOB) {
        struct bytes item = image_heap_item(before, row, column);
        ORACLE(item.data == NULL || bytes_equal(item, image_heap_item(after, row, column)),
               "a rewrite keeps each heap item");
    } else if (kind != COLUMN_ADDRESS) {
        ORACLE(image_cell(before, row, column) == image_cell(after, row, column),
               "a rewrite keeps each number and index");
    } else if (column == METHOD_DEF_RVA) {
        compare_bodies(arena, before, after, row);
    } else if (column == MANIFEST_RESOURCE_OFFSET) {
        struct bytes resource = image_resource(before, row);
        ORACLE(resource.data == NULL || bytes_equal(resource, image_resource(after, row)),
               "a rewrite keeps each resource");
    }
}

void oracle_rewrite(struct arena *arena, const struct lookup *original, enum case_class own_class)
{
    const struct image *before = &original->image;
    const struct module *module = module_read(arena, before->pe.file, NULL);
    /* The writer adds the heaps that were missing, which can take a file past the limit of streams. */
    if (module == NULL || module->extra_streams.count + 6 > STREAM_LIMIT)
        return;
    const struct lookup *rewritten = lookup_open(arena, module_write(arena, module), NULL);
    ORACLE(rewritten != NULL, "a rewritten file opens");
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        ORACLE(image_count(before, table) == image_count(&rewritten->image, table), "a rewrite keeps each row");
        IMAGE_EACH (row, before, table)
            SCHEMA_EACH_COLUMN (column, table)
                compare_cell(arena, before, &rewritten->image, row, column);
    }
    ORACLE(own_class != CLASS_VALID || check_alone(arena, rewritten).case_class == CLASS_VALID,
           "a valid file stays valid when rewritten");
}
