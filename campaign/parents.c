#include "campaign/parents.h"

#include "corpora/seeds.h"
#include "harnesses/targets/runner.h"
#include "lib/base/rng.h"

enum {
    SLICE_ROW_LIMIT = 600,
    SLICE_ROW_MINIMUM = 20,
    SLICE_BUDGET = 400,
    SLICES_PER_FILE = 100,
    ATTEMPTS_PER_SLICE = 6
};

static void add_parent(struct parents *parents, struct parent parent)
{
    struct bytes file = parent.test_case.assembly.contents;
    const struct module *module = file.size > PARENT_SIZE_LIMIT ? NULL : module_read(&parents->arena, file, NULL);
    parent.donor = module == NULL ? NULL : donor_create(&parents->arena, module);
    VECTOR_PUSH(&parents->arena, parents->list, parent);
}

/* A file that the user named must be usable; one that was found in a folder is passed over. */
static bool add_file(struct parents *parents, const char *path, bool named, void (*notice)(const char *line),
                     GError **error)
{
    struct parent parent = {.path = arena_string(&parents->arena, bytes_of(path))};
    g_autoptr(GError) problem = NULL;
    g_autoptr(GBytes) file = file_map_case(&parents->arena, path, &parent.test_case, &problem);
    struct image image;
    struct error why;
    if (file != NULL && !image_open(&image, parent.test_case.assembly.contents, &why))
        kit_fail(&problem, "%s: %s", path, why.reason);
    if (problem != NULL && named)
        return kit_fail(error, "%s", problem->message);
    if (problem != NULL) {
        notice(arena_format(&parents->arena, "%s; it is not used", problem->message));
        return true;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    parent.folder = arena_string(&parents->arena, bytes_of(folder));
    g_ptr_array_add(parents->files, g_steal_pointer(&file));
    add_parent(parents, parent);
    return true;
}

static bool add_folder(struct parents *parents, const char *folder, void (*notice)(const char *line), GError **error)
{
    g_autoptr(GPtrArray) paths = folder_list(folder, true, error);
    size_t before = parents->list.count;
    for (guint index = 0; paths != NULL && index < paths->len; index++)
        if (path_names_assembly(paths->pdata[index]) || g_str_has_suffix(paths->pdata[index], ".case"))
            add_file(parents, paths->pdata[index], false, notice, NULL);
    return paths != NULL &&
           (parents->list.count != before || kit_fail(error, "%s: the folder holds no .NET assembly", folder));
}

bool parents_open(struct parents *parents, const char *const *paths, void (*notice)(const char *line), GError **error)
{
    *parents = (struct parents){.files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    for (const struct embedded_file *seed = seeds_all(&parents->arena); seed->name != NULL; seed++)
        add_parent(parents, (struct parent){.test_case.assembly = {CASE_DEFAULT_NAME, seed->contents}});
    for (; *paths != NULL; paths++)
        if (g_file_test(*paths, G_FILE_TEST_IS_DIR) ? !add_folder(parents, *paths, notice, error)
                                                    : !add_file(parents, *paths, true, notice, error))
            return false;
    return true;
}

/* One type with its code, and outlines of what it needs; BYTES_NONE if that is too much, too little or not valid. */
static struct bytes carve_type(struct arena *arena, const struct donor *donor, struct token type)
{
    struct module *slice = module_create(arena, "case");
    if (token_is_nil(donor_import(slice, donor, type, SLICE_ROW_LIMIT)) || module_total_rows(slice) < SLICE_ROW_MINIMUM)
        return BYTES_NONE;
    struct bytes file = module_write(arena, slice);
    const struct lookup *lookup = file.size > PARENT_SIZE_LIMIT ? NULL : lookup_open(arena, file, NULL);
    return lookup != NULL && check_alone(arena, lookup).case_class == CLASS_VALID ? file : BYTES_NONE;
}

static void carve_file(struct parents *parents, struct parent whole, size_t wanted, struct rng *rng)
{
    ARENA_SCOPED(arena);
    const struct module *module = module_read(&arena, whole.test_case.assembly.contents, NULL);
    if (module == NULL)
        return;
    const struct donor *donor = donor_create(&arena, module);
    size_t types = module->tables[TABLE_TYPE_DEF].count, attempts = size_min(types, wanted * ATTEMPTS_PER_SLICE);
    size_t first = rng_below(rng, types);
    for (size_t attempt = 0; attempt < attempts && wanted != 0; attempt++) {
        ARENA_SCOPED(scratch);
        uint32_t row = (uint32_t)((first + attempt * (types / attempts)) % types) + 1;
        struct bytes slice = carve_type(&scratch, donor, token_make(TABLE_TYPE_DEF, row));
        if (slice.data == NULL)
            continue;
        whole.is_slice = true;
        whole.test_case.assembly = (struct case_file){CASE_DEFAULT_NAME, arena_bytes(&parents->arena, slice)};
        add_parent(parents, whole);
        wanted--;
    }
}

void parents_carve(struct parents *parents, uint64_t seed, double seconds)
{
    ARENA_SCOPED(scratch);
    VECTOR(struct parent) large = {0};
    struct rng rng = {seed};
    double deadline = clock_seconds() + seconds;
    VECTOR_EACH (parent, parents->list)
        if (parent->donor == NULL)
            VECTOR_PUSH(&scratch, large, *parent);
    /* In random order, so that campaigns which run out of time here do not all leave out the same files. */
    for (size_t left = large.count;
         left != 0 && !runners_cancelled() && (left == large.count || clock_seconds() < deadline); left--) {
        struct parent *next = &large.items[rng_below(&rng, left)];
        carve_file(parents, *next, size_min(SLICE_BUDGET / large.count + 1, SLICES_PER_FILE), &rng);
        *next = large.items[left - 1];
    }
}

void parents_close(struct parents *parents)
{
    g_ptr_array_unref(parents->files);
    arena_release(&parents->arena);
}
