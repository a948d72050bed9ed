#include "tests/support/unit.h"

#include "corpora/mutate/mutate.h"
#include "corpora/seeds.h"
#include "lib/base/text.h"
#include "lib/metadata/listing.h"
#include "tests/support/sample.h"

typedef void view_writer(struct buffer *out, const struct lookup *lookup);

/* Also checks what holds of every listing. Empty for a file that does not open. */
static const char *list(struct arena *arena, struct bytes file, view_writer *write)
{
    struct buffer out = {.arena = arena};
    const struct lookup *lookup = lookup_open(arena, file, NULL);
    if (lookup != NULL)
        write(&out, lookup);
    assert_in_range(out.size, 0, LISTING_GROWTH_LIMIT * file.size + 100);
    for (size_t offset = 0, size = 1; offset < out.size; offset += size) {
        uint32_t code = 0;
        size = text_character(bytes_from(buffer_bytes(&out), offset), &code);
        REQUIRE(size != 0 && (code == '\n' || text_is_harmless(code)));
    }
    return buffer_string(&out);
}

static void assert_lists(const struct module *module, const char *wanted)
{
    const char *text = list(module->arena, module_write(module->arena, module), listing_write);
    if (strstr(text, wanted) == NULL)
        fail_msg("no `%s` in:\n%.6000s", wanted, text);
}

#define SAMPLE()                                                                                                       \
    ARENA_SCOPED(arena);                                                                                               \
    struct module *module = sample_create(&arena)

TEST(a_valid_seed_shows_no_fault_and_no_raw_row)
{
    ARENA_SCOPED(arena);
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++) {
        const char *text = list(&arena, seed->contents, listing_write);
        if (strstr(text, "/*") != NULL || strstr(text, "//!") != NULL || strstr(text, "// Rows") != NULL)
            fail_msg("%s", text);
    }
}

TEST(references_that_lead_nowhere_are_shown)
{
    SAMPLE();
    SET(THE_CLASS, IS(TYPE_DEF_EXTENDS, 0x01000063));
    row_set_raw(module_row(module, (struct token){THE_STRUCT}), TYPE_DEF_EXTENDS, 7);
    row_set_raw(module_row(module, (struct token){THE_ENUM}), TYPE_DEF_NAME, 0x7777);
    ADD(0, IS(CLASS_LAYOUT_PARENT, 0x02000063), IS(CLASS_LAYOUT_CLASS_SIZE, 12));
    assert_lists(module, "extends TypeRef#99 /*! no such row */");
    assert_lists(module, "extends 0x7 /*! no valid index */");
    assert_lists(module, "/*! Name 0x7777 lies outside #Strings */");
    assert_lists(module, "// ClassLayout#1: PackingSize=0, ClassSize=12, Parent=TypeDef#99 /*! no such row */");
}

TEST(cycles_are_cut_and_named)
{
    SAMPLE();
    ADD(0, IS(NESTED_CLASS_NESTED, THE_CLASS), IS(NESTED_CLASS_ENCLOSING, THE_STRUCT));
    ADD(0, IS(NESTED_CLASS_NESTED, THE_STRUCT), IS(NESTED_CLASS_ENCLOSING, THE_CLASS));
    SET(REF_ENUM, IS(TYPE_REF_SCOPE, REF_ENUM));
    SET(THE_GENERIC, IS(TYPE_DEF_EXTENDS, ADD(0, HOLDS(TYPE_SPEC_SIGNATURE, "\x20\x06\x20\x06\x08"))));
    assert_lists(module, "//! This nesting cannot be followed from a top-level type: NestedClass#1");
    assert_lists(module, "extends /*! nested in a loop, in TypeRef#3 */ System.Enum");
    assert_lists(module, "modopt(TypeSpec#1 /*! TypeSpecs nest deeply or loop */)");
}

TEST(bytes_that_do_not_decode_are_shown)
{
    SAMPLE();
    SET(CLASS_FIELD, HOLDS(FIELD_SIGNATURE, "\x06\x55"));
    struct body *body = sample_code(module, BYTES("\x2B\x01\x1F\x05\x2B\x70\x24\x28\x01\x00\x00\x02\x2A"));
    body->clauses = &(struct clause){.kind = 9, .try_length = 2, .handler_offset = 2, .handler_length = 900};
    body->clause_count = 1;
    assert_lists(module, "/*! the signature holds an unknown element type: (06 55) */");
    assert_lists(module, "br.s 1 /*! inside an instruction */");
    assert_lists(module, "br.s 112 /*! outside the method */");
    assert_lists(module, ".emitbyte 0x24 //! the code holds an unknown opcode");
    assert_lists(module, "call TypeDef#1 /*! a row of the wrong table */");
    assert_lists(module, "/*! of kind 0x9, with 0x00000000 */ handler IL_0002 to 902 /*! outside the method */");
}

TEST(bad_order_and_bad_list_starts_are_shown)
{
    SAMPLE();
    ADD(0, IS(CLASS_LAYOUT_PARENT, THE_STRUCT));
    ADD(0, IS(CLASS_LAYOUT_PARENT, THE_CLASS));
    module->unsorted = 1 << TABLE_CLASS_LAYOUT;
    row_set_raw(module_row(module, (struct token){THE_ENUM}), TYPE_DEF_FIELD_LIST, 200);
    sample_field(module, 0, ACCESS_PUBLIC, "stray", BYTES("\x06\x08"));
    assert_lists(module, "//! The ClassLayout table is not sorted, and is marked as sorted.");
    assert_lists(module, "//! This FieldList is out of range or order");
    assert_lists(module, "FieldList=200");
    assert_lists(module, "//! Field#1 belongs to no type:\n.field public int32 stray");
}

TEST(a_hostile_name_stays_one_quoted_word)
{
    SAMPLE();
    SET(CLASS_FIELD, HOLDS(FIELD_NAME, "a'\n\x1B[2J\xFF\\\xE2\x80\xAE"));
    assert_lists(module, " 'a\\'\\n\\033[2J\\377\\\\\\342\\200\\256'\n");
    /* The low bits of this lone lead byte are those of a line feed. */
    SET(CLASS_FIELD, HOLDS(FIELD_NAME, "\xCAz"));
    assert_lists(module, " '\\312z'\n");
}

TEST(a_file_that_shares_one_long_name_stops_at_the_limit)
{
    SAMPLE();
    char *name = memset(arena_allocate(&arena, 10001), 'N', 10000);
    for (int count = 0; count < 1000; count++)
        sample_field(module, THE_CLASS, ACCESS_PUBLIC, name, BYTES("\x06\x08"));
    assert_lists(module, "//! The listing stops here");
    assert_non_null(strstr(list(&arena, module_write(&arena, module), listing_write_tables), "//! The listing stops"));
}

static void assert_change_shows(const struct embedded_file *seed, const struct image *image, const char *before,
                                struct token row, enum column column, unsigned bit)
{
    ARENA_SCOPED(arena);
    const struct table_view *view = &image->tables[token_table(row)];
    size_t offset = pe_offset_of(&image->pe, view->rows) + (token_row(row) - 1) * view->row_size +
                    view->offsets[column_position(column)];
    uint8_t *changed = arena_copy(&arena, seed->contents.data, seed->contents.size);
    changed[offset + bit / 8] ^= (uint8_t)(1U << bit % 8);
    struct bytes file = {changed, seed->contents.size};
    /* Another offset into a heap can hold the same item, and another address the same body. */
    if (column != METHOD_DEF_RVA && strcmp(before, list(&arena, file, listing_write)) == 0 &&
        strcmp(list(&arena, seed->contents, listing_write_tables), list(&arena, file, listing_write_tables)) != 0)
        fail_msg("%s hides bit %u of %s in 0x%08X", seed->name, bit, schema_column(column)->name, row.value);
}

TEST(a_change_to_any_cell_changes_the_listing)
{
    struct rng rng = {1};
    ARENA_SCOPED(arena);
    for (const struct embedded_file *seed = seeds_all(&arena); seed->name != NULL; seed++) {
        const struct image *image = &lookup_open(&arena, seed->contents, NULL)->image;
        const char *before = list(&arena, seed->contents, listing_write);
        for (enum table table = 0; table < TABLE_COUNT; table++) {
            if (image_count(image, table) == 0)
                continue;
            SCHEMA_EACH_COLUMN (column, table) {
                assert_change_shows(seed, image, before,
                                    token_make(table, 1 + rng_below(&rng, image_count(image, table))), column,
                                    rng_below(&rng, 16));
            }
        }
    }
}

TEST(mutants_list_harmlessly)
{
    struct rng rng = {2};
    ARENA_SCOPED(seeds);
    for (const struct embedded_file *seed = seeds_all(&seeds); seed->name != NULL; seed++) {
        struct mutation_request request = {seed->contents, module_read(&seeds, seed->contents, NULL), NULL, 4,
                                           ANY_OPERATOR};
        for (int round = 0; round < 20; round++) {
            ARENA_SCOPED(arena);
            struct mutant mutant;
            REQUIRE(mutate(&arena, &request, &rng, &mutant));
            list(&arena, mutant.assembly, round % 4 == 0 ? listing_write_tables : listing_write);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_valid_seed_shows_no_fault_and_no_raw_row),
        cmocka_unit_test(references_that_lead_nowhere_are_shown),
        cmocka_unit_test(cycles_are_cut_and_named),
        cmocka_unit_test(bytes_that_do_not_decode_are_shown),
        cmocka_unit_test(bad_order_and_bad_list_starts_are_shown),
        cmocka_unit_test(a_hostile_name_stays_one_quoted_word),
        cmocka_unit_test(a_file_that_shares_one_long_name_stops_at_the_limit),
        cmocka_unit_test(a_change_to_any_cell_changes_the_listing),
        cmocka_unit_test(mutants_list_harmlessly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
