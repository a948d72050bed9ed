#include "tests/support/unit.h"

#include "corpora/seeds.h"
#include "lib/metadata/body.h"
#include "lib/metadata/lookup.h"

static const struct image *open_seed(struct arena *arena, const struct embedded_file *seed)
{
    const struct lookup *lookup = lookup_open(arena, seed->contents, NULL);
    REQUIRE(lookup != NULL);
    return &lookup->image;
}

TEST(every_table_has_a_row_in_some_seed)
{
    ARENA_SCOPED(arena);
    uint64_t present = 0;
    for (const struct embedded_file *seed = seeds_all(&arena); seed->name != NULL; seed++) {
        const struct image *image = open_seed(&arena, seed);
        for (enum table table = 0; table < TABLE_COUNT; table++)
            present |= (uint64_t)(image_count(image, table) != 0) << table;
    }
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (schema_tables[table].name != NULL && (present >> table & 1) == 0)
            fail_msg("no seed has a %s row", schema_tables[table].name);
}

TEST(every_opcode_and_kind_of_clause_is_in_some_seed)
{
    ARENA_SCOPED(arena);
    /* CoreCLR does not know the `no.` prefix, and takes `arglist` only on Windows. */
    bool used[OPCODE_LIMIT] = {[OP_NO] = true, [OP_ARGLIST] = true};
    unsigned kinds = 0;
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++) {
        const struct image *image = open_seed(&arena, seed);
        IMAGE_EACH (method, image, TABLE_METHOD_DEF) {
            uint32_t rva = image_cell(image, method, METHOD_DEF_RVA);
            if (rva == 0)
                continue;
            const struct body *body = body_read(&arena, pe_at(&image->pe, rva), NULL);
            REQUIRE(body != NULL);
            struct instructions instructions = body_instructions(&arena, body);
            VECTOR_EACH (instruction, instructions)
                used[instruction->opcode] = true;
            for (uint32_t index = 0; index < body->clause_count; index++)
                kinds |= 1U << body->clauses[index].kind;
        }
    }
    for (size_t opcode = 0; opcode < OPCODE_LIMIT; opcode++)
        if (il_opcodes[opcode].name != NULL && !used[opcode])
            fail_msg("no seed uses %s", il_opcodes[opcode].name);
    assert_int_equal(kinds, 1 << CLAUSE_CATCH | 1 << CLAUSE_FILTER | 1 << CLAUSE_FINALLY | 1 << CLAUSE_FAULT);
}

TEST(a_seed_is_small_has_the_name_of_its_file_and_needs_only_mscorlib)
{
    ARENA_SCOPED(arena);
    for (const struct embedded_file *seed = seeds_all(&arena); seed->name != NULL; seed++) {
        const struct image *image = open_seed(&arena, seed);
        struct token reference = token_make(TABLE_ASSEMBLY_REF, 1);
        assert_in_range(seed->contents.size, 2048, 6144);
        assert_string_equal(arena_format(&arena, "%s.dll", arena_string(&arena, image_name(image))), seed->name);
        assert_int_equal(image_count(image, TABLE_ASSEMBLY_REF), 1);
        assert_same_bytes(image_string(image, reference, ASSEMBLY_REF_NAME), BYTES("mscorlib"));
        assert_int_equal(image_cell(image, reference, ASSEMBLY_REF_MAJOR), 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_has_a_row_in_some_seed),
        cmocka_unit_test(every_opcode_and_kind_of_clause_is_in_some_seed),
        cmocka_unit_test(a_seed_is_small_has_the_name_of_its_file_and_needs_only_mscorlib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
