/* Finding referenced assemblies, and classifying whole cases. */
#include "harnesses/targets/references.h"
#include "lib/base/embedded.h"
#include "tests/support/sample.h"
#include "tests/support/unit.h"

extern const struct embedded_file embedded_core[];

/* The framework holds the core library and Shared. */
struct world {
    struct arena arena;
    char *root;
    struct references *references;
};

static const char *folder_of(struct world *world, const char *name)
{
    const char *path = arena_format(&world->arena, "%s/%s", world->root, name);
    assert_true(folder_create(path, NULL));
    return path;
}

static void put(struct world *world, const char *folder, const char *name, struct bytes contents)
{
    assert_true(file_replace(arena_format(&world->arena, "%s/%s", folder_of(world, folder), name), contents, NULL));
}

/* A sample of that name, which uses the class of the assembly `wanted` unless that is NULL. */
static struct module *library(struct world *world, const char *name, const char *wanted)
{
    struct module *module = sample_create(&world->arena);
    SET(THE_ASSEMBLY, {ASSEMBLY_NAME, 0, bytes_of(name)});
    if (wanted != NULL)
        module_type_ref(module, module_assembly_ref(module, wanted), "", "Class");
    return module;
}

static struct bytes file_of(struct world *world, const char *name, const char *wanted)
{
    return module_write(&world->arena, library(world, name, wanted));
}

static struct test_case case_wanting(struct world *world, const char *wanted)
{
    return (struct test_case){.assembly = {"main.dll", file_of(world, "main", wanted)}};
}

static int set_up(void **state)
{
    struct world *world = *state = g_new0(struct world, 1);
    world->root = g_dir_make_tmp(NULL, NULL);
    put(world, "framework", "mscorlib.dll", embedded_core[0].contents);
    put(world, "framework", "Shared.dll", file_of(world, "Shared", NULL));
    put(world, "user", "Shared.dll", file_of(world, "Shared", "gone"));
    put(world, "user", "FIRST.DLL", file_of(world, "First", "second"));
    put(world, "user", "second.dll", BYTES("a native library"));
    put(world, "own", "first.dll", file_of(world, "First", "gone"));
    put(world, "own", "Second.exe", file_of(world, "Second", "first"));
    put(world, ".", "outside.dll", file_of(world, "outside", NULL));
    world->references = references_open((const char *[]){folder_of(world, "framework"), NULL},
                                        (const char *[]){folder_of(world, "user"), NULL}, NULL);
    return world->references == NULL;
}

static int tear_down(void **state)
{
    struct world *world = *state;
    references_close(world->references);
    folder_remove(world->root);
    g_free(world->root);
    arena_release(&world->arena);
    g_free(world);
    return 0;
}

static enum case_class class_of(struct world *world, const struct test_case *test_case)
{
    ARENA_SCOPED(arena);
    return references_check(world->references, &arena, test_case).case_class;
}

TEST(a_case_gains_what_it_needs_in_search_order)
{
    struct world *world = *state;
    struct test_case test_case = case_wanting(world, "first");
    assert_string_equal(references_missing(world->references, &world->arena, &test_case), "first");
    assert_int_equal(class_of(world, &test_case), CLASS_SKEWED);
    assert_int_equal(references_check_in_place(world->references, &world->arena, NULL, &test_case).case_class,
                     CLASS_VALID);

    references_complete(world->references, &world->arena, NULL, &test_case);
    assert_string_equal(references_missing(world->references, &world->arena, &test_case), "second");
    assert_int_equal(class_of(world, &test_case), CLASS_SKEWED);

    references_complete(world->references, &world->arena, folder_of(world, "own"), &test_case);
    REQUIRE(test_case.references.count == 2);
    assert_string_equal(test_case.references.items[0].name, "FIRST.DLL");
    assert_string_equal(test_case.references.items[1].name, "Second.exe");
    assert_null(references_missing(world->references, &world->arena, &test_case));
    assert_int_equal(class_of(world, &test_case), CLASS_VALID);
}

TEST(the_framework_comes_first_and_is_not_carried)
{
    struct world *world = *state;
    struct test_case test_case = case_wanting(world, "SHARED");
    references_complete(world->references, &world->arena, NULL, &test_case);
    assert_int_equal(test_case.references.count, 0);
    assert_int_equal(class_of(world, &test_case), CLASS_VALID);
}

TEST(a_name_is_never_a_path)
{
    struct world *world = *state;
    struct test_case test_case = case_wanting(world, "../outside");
    references_complete(world->references, &world->arena, folder_of(world, "own"), &test_case);
    assert_int_equal(test_case.references.count, 0);
    test_case = case_wanting(world, "\x1B[2J");
    assert_string_equal(references_missing(world->references, &world->arena, &test_case), "\\x1B[2J");
}

TEST(a_case_has_the_worst_class_of_its_assemblies)
{
    struct world *world = *state;
    struct test_case test_case = case_wanting(world, "first");
    /* Large enough to be remembered while it is sound. */
    struct module *module = library(world, "first", NULL);
    ADD(0, IS(MANIFEST_RESOURCE_FLAGS, 1), HOLDS(MANIFEST_RESOURCE_NAME, "large"),
        {MANIFEST_RESOURCE_OFFSET, 0, {arena_allocate(&world->arena, 1 << 16), 1 << 16}});
    VECTOR_PUSH(&world->arena, test_case.references,
                (struct case_file){"first.dll", module_write(&world->arena, module)});
    assert_int_equal(class_of(world, &test_case), CLASS_VALID);
    assert_int_equal(class_of(world, &test_case), CLASS_VALID);

    SET(THE_CLASS, HOLDS(TYPE_DEF_NAME, "Renamed"));
    test_case.references.items[0].contents = module_write(&world->arena, module);
    assert_int_equal(class_of(world, &test_case), CLASS_SKEWED);
    assert_int_equal(class_of(world, &test_case), CLASS_SKEWED);

    sample_code(module, BYTES("\x26\x2A"));
    test_case.references.items[0].contents = module_write(&world->arena, module);
    for (int round = 0; round < 2; round++) {
        struct check_report report = references_check(world->references, &world->arena, &test_case);
        assert_int_equal(report.case_class, CLASS_MALFORMED);
        assert_string_equal(report.broken.items[0].rule, "stack-underflow");
        assert_string_equal(report.broken.items[0].file, "first.dll");
    }

    test_case.references.items[0].contents = BYTES("");
    assert_int_equal(class_of(world, &test_case), CLASS_MALFORMED);
}

TEST(a_folder_that_is_not_there_is_named)
{
    g_autoptr(GError) error = NULL;
    assert_null(references_open(NULL, (const char *[]){"no such folder", NULL}, &error));
    assert_string_equal(error->message, "no such folder: No such file or directory");
}

struct job {
    struct world *world;
    struct test_case test_case;
    const char *own_folder;
};

static void *count_valid(void *data)
{
    const struct job *job = data;
    size_t valid = 0;
    for (int round = 0; round < 20; round++) {
        ARENA_SCOPED(arena);
        struct test_case test_case = job->test_case;
        references_complete(job->world->references, &arena, job->own_folder, &test_case);
        valid += class_of(job->world, &test_case) == CLASS_VALID;
    }
    return GSIZE_TO_POINTER(valid);
}

TEST(threads_share_one_set)
{
    struct world *world = *state;
    struct job job = {world, case_wanting(world, "first"), folder_of(world, "own")};
    GThread *threads[4];
    for (size_t index = 0; index < COUNT_OF(threads); index++)
        threads[index] = g_thread_new(NULL, count_valid, &job);
    for (size_t index = 0; index < COUNT_OF(threads); index++)
        assert_int_equal(GPOINTER_TO_SIZE(g_thread_join(threads[index])), 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_case_gains_what_it_needs_in_search_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_framework_comes_first_and_is_not_carried, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_name_is_never_a_path, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_case_has_the_worst_class_of_its_assemblies, set_up, tear_down),
        cmocka_unit_test(a_folder_that_is_not_there_is_named),
        cmocka_unit_test_setup_teardown(threads_share_one_set, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
