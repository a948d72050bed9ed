#include "tests/support/unit.h"

#include "corpora/seeds.h"
#include "harnesses/fuzz/oracles/lookups.h"
#include "lib/base/rng.h"
#include "lib/metadata/prune.h"

static const struct lookup *reopen(struct arena *arena, const struct module *module)
{
    const struct lookup *lookup = lookup_open(arena, module_write(arena, module), NULL);
    REQUIRE(lookup != NULL);
    return lookup;
}

static struct row *add_class(struct module *module, const char *name)
{
    struct token base = module_core_type(module, "System", "Object");
    struct row *type = module_add(module, TABLE_TYPE_DEF, TOKEN_NIL);
    row_set_bytes(type, TYPE_DEF_NAME, bytes_of(name));
    row_set_ref(type, TYPE_DEF_EXTENDS, base);
    return type;
}

static struct row *add_field_of(struct module *module, const struct row *owner, struct token type)
{
    struct buffer signature = {.arena = module->arena};
    buffer_integer(&signature, CONVENTION_FIELD, 1);
    signature_write_token(&signature, ELEMENT_CLASS, type);
    struct row *field = module_add(module, TABLE_FIELD, owner->id);
    row_set_bytes(field, FIELD_NAME, BYTES("f"));
    row_set_bytes(field, FIELD_SIGNATURE, buffer_bytes(&signature));
    return field;
}

TEST(a_rewritten_seed_is_written_the_same_again)
{
    ARENA_SCOPED(arena);
    for (const struct embedded_file *seed = seeds_all(&arena); seed->name != NULL; seed++) {
        struct bytes once = module_write(&arena, module_read(&arena, seed->contents, NULL));
        assert_same_bytes(module_write(&arena, module_read(&arena, once, NULL)), once);
    }
}

TEST(removing_a_row_renumbers_cells_signatures_and_code)
{
    ARENA_SCOPED(arena);
    struct module *module = module_create(&arena, "a");
    struct row *gone = add_class(module, "Gone"), *kept = add_class(module, "Kept"), *user = add_class(module, "User");
    row_set_ref(user, TYPE_DEF_EXTENDS, kept->id);
    add_field_of(module, user, kept->id);
    struct buffer code = {.arena = &arena};
    il_encode(&code, OP_LDTOKEN, kept->id.value);
    module_add(module, TABLE_METHOD_DEF, user->id)->body = body_of(&arena, buffer_bytes(&code));
    gone->removed = true;

    const struct image *image = &reopen(&arena, module)->image;
    assert_int_equal(image_ref(image, token_make(TABLE_TYPE_DEF, 3), TYPE_DEF_EXTENDS).value, 0x02000002);
    assert_same_bytes(image_blob(image, token_make(TABLE_FIELD, 1), FIELD_SIGNATURE), BYTES("\x06\x12\x08"));
    const struct body *body =
        body_read(&arena, pe_at(&image->pe, image_cell(image, token_make(TABLE_METHOD_DEF, 1), METHOD_DEF_RVA)), NULL);
    REQUIRE(body != NULL);
    assert_same_bytes(body->code, BYTES("\xD0\x02\x00\x00\x02"));
}

TEST(values_that_point_nowhere_survive_a_rewrite)
{
    ARENA_SCOPED(arena);
    struct module *module = module_create(&arena, "a");
    struct row *type = add_class(module, "A");
    row_set_raw(type, TYPE_DEF_EXTENDS, 0x1237);
    row_set_raw(type, TYPE_DEF_NAME, 0xFFF0);
    row_set_raw(type, TYPE_DEF_FIELD_LIST, 99);
    const struct image *image = &reopen(&arena, module_read(&arena, module_write(&arena, module), NULL))->image;
    assert_int_equal(image_cell(image, type->id, TYPE_DEF_EXTENDS), 0x1237);
    assert_int_equal(image_cell(image, type->id, TYPE_DEF_NAME), 0xFFF0);
    assert_int_equal(image_cell(image, type->id, TYPE_DEF_FIELD_LIST), 99);
    assert_null(image_string(image, type->id, TYPE_DEF_NAME).data);
}

/* With 65,535 members, the start of a last empty list does not fit the 2 bytes that the column would have. */
TEST(lists_are_right_on_both_sides_of_the_two_byte_boundary)
{
    for (uint32_t count = 0xFFFE; count <= 0x10000; count++) {
        ARENA_SCOPED(arena);
        struct module *module = module_create(&arena, "a");
        struct row *full = add_class(module, "Full"), *empty = add_class(module, "Empty");
        for (uint32_t index = 0; index < count; index++)
            module_add(module, TABLE_FIELD, full->id);
        const struct lookup *lookup = reopen(&arena, module);
        assert_int_equal(image_cell(&lookup->image, empty->id, TYPE_DEF_FIELD_LIST), count + 1);
        assert_int_equal(lookup_members(lookup, full->id, TYPE_DEF_FIELD_LIST).count, count);
        assert_int_equal(lookup->image.header.wide_indexes, count == 0xFFFF);
    }
}

TEST(types_that_all_share_one_long_name_are_refused)
{
    ARENA_SCOPED(arena);
    struct module *module = module_create(&arena, "a");
    const char *name = arena_format(&arena, "%020000d", 0);
    for (int count = 0; count < 300; count++)
        add_class(module, name);
    struct error error;
    assert_null(lookup_open(&arena, module_write(&arena, module), &error));
    assert_string_equal(error.reason, TOO_MUCH_SHARING);
}

TEST(a_coded_index_turns_wide_at_its_own_boundary)
{
    struct table_sizes sizes = {.rows[TABLE_PARAM] = 2047};
    assert_int_equal(column_width(&sizes, CUSTOM_ATTRIBUTE_PARENT), 2);
    sizes.rows[TABLE_PARAM]++;
    assert_int_equal(column_width(&sizes, CUSTOM_ATTRIBUTE_PARENT), 4);
    assert_int_equal(column_width(&sizes, CONSTANT_PARENT), 2);
}

TEST(pruning_mends_what_used_a_removed_type)
{
    ARENA_SCOPED(arena);
    struct module *module = module_create(&arena, "a");
    struct row *top = add_class(module, "Top"), *middle = add_class(module, "Middle"),
               *bottom = add_class(module, "Bottom");
    row_set_ref(middle, TYPE_DEF_EXTENDS, top->id);
    row_set_ref(bottom, TYPE_DEF_EXTENDS, middle->id);
    const struct row *own = add_field_of(module, middle, top->id), *other = add_field_of(module, bottom, middle->id);
    middle->removed = true;
    module_prune(module);
    assert_true(own->removed);
    assert_int_equal(row_ref(bottom, TYPE_DEF_EXTENDS).value, top->id.value);
    assert_same_bytes(row_bytes(other, FIELD_SIGNATURE), BYTES("\x06\x1C"));
}

static void assert_exists(void *module, struct token id)
{
    assert_true(token_table(id) == TABLE_USER_STRING || module_row(module, id) != NULL);
}

TEST(after_pruning_nothing_refers_to_a_removed_row)
{
    struct rng rng = {3};
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++) {
        ARENA_SCOPED(arena);
        struct module *module = module_read(&arena, seed->contents, NULL);
        REQUIRE(module != NULL);
        for (enum table table = TABLE_TYPE_REF; table < TABLE_ASSEMBLY; table++)
            MODULE_EACH (row, module, table)
                row->removed = rng_one_in(&rng, 10);
        module_prune(module);
        for (enum table table = 0; table < TABLE_COUNT; table++)
            MODULE_EACH (row, module, table)
                row_visit_tokens(&arena, row, assert_exists, module);
        oracle_lookups(reopen(&arena, module));
    }
}

TEST(splicing_code_moves_branches_and_clauses)
{
    ARENA_SCOPED(arena);
    /* br.s +2; nop; nop; br.s -6; ret */
    struct body old = {.code = BYTES("\x2B\x02\x00\x00\x2B\xFA\x2A"),
                       .clause_count = 1,
                       .clauses = &(struct clause){CLAUSE_FAULT, 2, 2, 4, 2, 0}};
    const struct body *new = body_splice(&arena, &old, 2, 3, BYTES("\x14\x14\x26\x26"));
    REQUIRE(new != NULL);
    assert_same_bytes(new->code, BYTES("\x2B\x05\x14\x14\x26\x26\x00\x2B\xF7\x2A"));
    assert_memory_equal(new->clauses, (&(struct clause){CLAUSE_FAULT, 2, 5, 7, 2, 0}), sizeof(struct clause));
    assert_null(body_splice(&arena, &old, 2, 3, (struct bytes){arena_allocate(&arena, 200), 200}));
}

TEST(every_prefix_of_a_seed_opens_or_is_called_cut_off)
{
    struct bytes seed = embedded_seeds[0].contents;
    size_t opened = 0;
    for (size_t size = 2; size < seed.size; size++) {
        ARENA_SCOPED(arena);
        struct error error;
        if (module_read(&arena, arena_bytes(&arena, bytes_slice(seed, 0, size)), &error) != NULL)
            opened++;
        else
            assert_non_null(strstr(error.reason, "cut off"));
    }
    assert_in_range(opened, 1, seed.size / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rewritten_seed_is_written_the_same_again),
        cmocka_unit_test(removing_a_row_renumbers_cells_signatures_and_code),
        cmocka_unit_test(values_that_point_nowhere_survive_a_rewrite),
        cmocka_unit_test(lists_are_right_on_both_sides_of_the_two_byte_boundary),
        cmocka_unit_test(types_that_all_share_one_long_name_are_refused),
        cmocka_unit_test(a_coded_index_turns_wide_at_its_own_boundary),
        cmocka_unit_test(pruning_mends_what_used_a_removed_type),
        cmocka_unit_test(after_pruning_nothing_refers_to_a_removed_row),
        cmocka_unit_test(splicing_code_moves_branches_and_clauses),
        cmocka_unit_test(every_prefix_of_a_seed_opens_or_is_called_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
