#include "tests/support/unit.h"

#include "corpora/mutate/engine.h"
#include "corpora/mutate/mutate.h"
#include "corpora/seeds.h"
#include "harnesses/fuzz/oracles/lookups.h"
#include "harnesses/fuzz/oracles/rewrite.h"
#include "lib/case/case.h"

struct parents {
    struct mutation_request *items;
    size_t count, capacity;
};

static struct parents lift_seeds(struct arena *arena)
{
    struct parents parents = {0};
    for (const struct embedded_file *seed = seeds_all(arena); seed->name != NULL; seed++) {
        const struct module *module = module_read(arena, seed->contents, NULL);
        REQUIRE(module != NULL);
        VECTOR_PUSH(arena, parents,
                    (struct mutation_request){seed->contents, module, donor_create(arena, module), 1, ANY_OPERATOR});
    }
    REQUIRE(parents.count != 0);
    return parents;
}

static struct mutation_request draw_request(struct parents parents, struct rng *rng)
{
    struct mutation_request request = parents.items[rng_below(rng, parents.count)];
    request.donor = parents.items[rng_below(rng, parents.count)].donor;
    return request;
}

/* The count of rules that a file breaks on its own; 1 if it does not even open. */
static size_t faults_of(struct arena *arena, struct bytes file)
{
    const struct lookup *lookup = lookup_open(arena, file, NULL);
    return lookup == NULL ? 1 : check_alone(arena, lookup).broken.count;
}

TEST(every_operator_changes_some_seed)
{
    ARENA_SCOPED(arena);
    struct parents parents = lift_seeds(&arena);
    struct rng rng = {1};
    for (size_t index = 0; index < mutate_operator_count(); index++) {
        bool changed = false;
        for (int attempt = 0; attempt < 200 && !changed; attempt++) {
            ARENA_SCOPED(scratch);
            struct mutation_request request = draw_request(parents, &rng);
            request.operator_index = (int)index;
            struct mutant mutant;
            changed = mutate(&scratch, &request, &rng, &mutant) && mutant.operator_index == index &&
                      !bytes_equal(mutant.assembly, request.parent) &&
                      !bytes_equal(mutant.assembly, module_write(&scratch, request.lifted));
        }
        if (!changed)
            fail_msg("%s changed nothing", mutate_operator_name(index));
    }
}

TEST(a_mutant_follows_from_its_seed_and_leaves_the_parent_alone)
{
    ARENA_SCOPED(arena);
    struct parents parents = lift_seeds(&arena);
    for (uint64_t seed = 0; seed < 300; seed++) {
        ARENA_SCOPED(scratch);
        struct mutation_request request = draw_request(parents, &(struct rng){seed});
        request.steps = 3;
        struct bytes parent = module_write(&scratch, request.lifted);
        struct mutant first, second;
        assert_true(mutate(&scratch, &request, &(struct rng){seed}, &first));
        assert_true(mutate(&scratch, &request, &(struct rng){seed}, &second));
        assert_same_bytes(first.assembly, second.assembly);
        assert_same_bytes(module_write(&scratch, request.lifted), parent);
    }
}

TEST(most_mutants_are_at_most_one_fault_from_valid)
{
    ARENA_SCOPED(arena);
    struct parents parents = lift_seeds(&arena);
    struct rng rng = {2};
    size_t by_faults[3] = {0}, total = 1000;
    for (size_t round = 0; round < total; round++) {
        ARENA_SCOPED(scratch);
        struct mutation_request request = draw_request(parents, &rng);
        request.steps = mutate_draw_steps(&rng);
        struct mutant mutant;
        assert_true(mutate(&scratch, &request, &rng, &mutant));
        by_faults[size_min(faults_of(&scratch, mutant.assembly), 2)]++;
    }
    print_message("# %zu valid, %zu with one fault, %zu with more\n", by_faults[0], by_faults[1], by_faults[2]);
    assert_true(by_faults[1] > total / 3);
    assert_true(by_faults[0] > total / 10);
    assert_true(by_faults[2] < total / 3);
}

TEST(mutants_of_mutants_pass_the_oracles_of_the_tables_harness)
{
    struct engine_mutator *mutator = engine_mutator_create(true);
    for (uint64_t chain = 0; chain < 100; chain++) {
        ARENA_SCOPED(arena);
        struct bytes input = embedded_seeds[0].contents;
        for (uint64_t step = 0; step < 10; step++) {
            input = arena_bytes(&arena,
                                engine_mutate(mutator, input, embedded_seeds[1].contents, chain * 10 + step, 20000));
            assert_in_range(input.size, 1, 20000);
            struct test_case test_case;
            assert_true(case_decode(&arena, input, &test_case, NULL));
            const struct lookup *lookup = lookup_open(&arena, test_case.assembly.contents, NULL);
            if (lookup != NULL) {
                oracle_lookups(lookup);
                oracle_rewrite(&arena, lookup, check_alone(&arena, lookup).case_class);
            }
        }
    }
    engine_mutator_destroy(mutator);
}

TEST(each_type_of_each_seed_is_valid_when_imported_alone)
{
    ARENA_SCOPED(arena);
    struct parents parents = lift_seeds(&arena);
    VECTOR_EACH (parent, parents) {
        MODULE_EACH (type, parent->lifted, TABLE_TYPE_DEF) {
            ARENA_SCOPED(scratch);
            struct module *slice = module_create(&scratch, "slice");
            const struct row *copy = module_row(slice, donor_import(slice, parent->donor, type->id, 1000));
            REQUIRE(copy != NULL);
            assert_same_bytes(row_bytes(copy, TYPE_DEF_NAME), row_bytes(type, TYPE_DEF_NAME));
            const struct lookup *lookup = lookup_open(&scratch, module_write(&scratch, slice), NULL);
            REQUIRE(lookup != NULL);
            struct check_report report = check_alone(&scratch, lookup);
            VECTOR_EACH (broken, report.broken)
                fail_msg("%s breaks %s", arena_string(&scratch, row_bytes(type, TYPE_DEF_NAME)), broken->rule);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operator_changes_some_seed),
        cmocka_unit_test(a_mutant_follows_from_its_seed_and_leaves_the_parent_alone),
        cmocka_unit_test(most_mutants_are_at_most_one_fault_from_valid),
        cmocka_unit_test(mutants_of_mutants_pass_the_oracles_of_the_tables_harness),
        cmocka_unit_test(each_type_of_each_seed_is_valid_when_imported_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
