#include "harnesses/targets/references.h"

#include "lib/base/text.h"
#include "lib/typesystem/member.h"

/* Larger carried references are checked once, and remembered by their contents if they are sound. */
enum { REMEMBERED_SIZE = 16 << 10 };

struct assembly_file {
    char *path;
    bool opened;
    GBytes *contents;            /* NULL if it cannot be read */
    const struct lookup *lookup; /* NULL if it is no assembly */
};

/* A folder is a table from file names in lower case to assembly_files, and never changes once listed. So a name from an
 * assembly is only ever a key, and never part of a path. */
struct references {
    GPtrArray *framework, *user; /* of folders */
    const struct lookup *core;
    const struct loader *warm; /* has loaded what nearly every case needs */
    GMutex lock;               /* for what follows, and for opening an assembly_file */
    struct arena arena;
    GHashTable *folders; /* by path; owns them */
    GHashTable *sound;   /* hashes of contents */
    struct arena warm_arena;
};

/* Where one case finds its references. */
struct search {
    struct references *references;
    struct arena *arena;
    GHashTable *own_folder; /* may be NULL */
    bool in_folders;        /* the user's folders and the own folder count */
    const struct lookup *self;
    struct map carried; /* by name in lower case: a lookup */
    struct map answers; /* by name as asked: a lookup, or 1 for none */
};

static void file_free(void *data)
{
    struct assembly_file *file = data;
    g_clear_pointer(&file->contents, g_bytes_unref);
    g_free(file->path);
    g_free(file);
}

static GHashTable *folder_open(struct references *references, const char *path, GError **error)
{
    LOCKED(&references->lock);
    GHashTable *folder = g_hash_table_lookup(references->folders, path);
    if (folder != NULL)
        return folder;
    g_autoptr(GPtrArray) paths = folder_list(path, false, error);
    if (paths == NULL)
        return NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        kit_fail(error, "%s: it is not a folder", path);
        return NULL;
    }
    folder = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free);
    for (guint index = 0; index < paths->len; index++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[index]);
        if (!case_name_is_safe(bytes_of(name)))
            continue;
        struct assembly_file *file = g_new0(struct assembly_file, 1);
        file->path = g_strdup(paths->pdata[index]);
        g_hash_table_insert(folder, g_ascii_strdown(name, -1), file);
    }
    g_hash_table_insert(references->folders, g_strdup(path), folder);
    return folder;
}

static struct bytes lower_case(struct arena *arena, struct bytes name)
{
    char *text = arena_string(arena, name);
    for (size_t index = 0; index < name.size; index++)
        text[index] = g_ascii_tolower(text[index]);
    return (struct bytes){(const uint8_t *)text, name.size};
}

/* `name` is in lower case and ends in a NUL. A file that is no assembly, such as a native library, is passed over. */
static const struct assembly_file *folder_find(struct references *references, GHashTable *folder, struct bytes name)
{
    static const char *const extensions[] = {".dll", ".exe"};
    for (size_t index = 0; index < COUNT_OF(extensions) && folder != NULL; index++) {
        g_autofree char *key = g_strconcat((const char *)name.data, extensions[index], NULL);
        struct assembly_file *file = g_hash_table_lookup(folder, key);
        if (file == NULL)
            continue;
        LOCKED(&references->lock);
        if (!file->opened && (file->contents = file_map(file->path, NULL)) != NULL)
            file->lookup = lookup_open(&references->arena, bytes_of_gbytes(file->contents), NULL);
        file->opened = true;
        if (file->lookup != NULL)
            return file;
    }
    return NULL;
}

static const struct assembly_file *folders_find(struct references *references, const GPtrArray *folders,
                                                struct bytes name)
{
    const struct assembly_file *file = NULL;
    for (guint index = 0; index < folders->len && file == NULL; index++)
        file = folder_find(references, folders->pdata[index], name);
    return file;
}

static void carry(struct search *search, struct case_file file, const struct lookup *lookup)
{
    struct bytes stem = bytes_slice(bytes_of(file.name), 0, strlen(file.name) - strlen(".dll"));
    uint64_t *slot = map_slot(&search->carried, lower_case(search->arena, stem), 0);
    if (*slot == 0)
        *slot = (uintptr_t)lookup;
}

/* `file` is set for an assembly that neither the framework nor the case has. */
static const struct lookup *search_find(struct search *search, struct bytes name, const struct assembly_file **file)
{
    struct references *references = search->references;
    name = lower_case(search->arena, name);
    *file = NULL;
    if (search->self != NULL && assembly_names_equal(name, image_name(&search->self->image)))
        return search->self;
    const struct assembly_file *found = folders_find(references, references->framework, name);
    if (found != NULL)
        return found->lookup;
    const struct lookup *carried = (const struct lookup *)map_get(&search->carried, name, 0);
    if (carried != NULL || !search->in_folders)
        return carried;
    *file = folders_find(references, references->user, name);
    if (*file == NULL)
        *file = folder_find(references, search->own_folder, name);
    return *file == NULL ? NULL : (*file)->lookup;
}

static const struct lookup *resolve(void *context, struct bytes name)
{
    struct search *search = context;
    const struct assembly_file *file;
    uint64_t *answer = map_slot(&search->answers, name, 0);
    if (*answer == 0)
        *answer = (uintptr_t)search_find(search, name, &file) | 1;
    return (const struct lookup *)(*answer & ~(uint64_t)1);
}

static struct search search_start(struct references *references, struct arena *arena)
{
    return (struct search){.references = references, .arena = arena, .carried.arena = arena, .answers.arena = arena};
}

/* The assemblies of a case, its own first. One that cannot be opened has no lookup, and an error. */
struct member {
    struct case_file file;
    const struct lookup *lookup;
    struct error error;
};

struct members {
    struct member *items;
    size_t count, capacity;
};

static struct members open_case(struct search *search, const struct test_case *test_case)
{
    struct members members = {0};
    for (size_t index = 0; index <= test_case->references.count; index++) {
        struct member member = {.file = index == 0 ? test_case->assembly : test_case->references.items[index - 1]};
        member.lookup = lookup_open(search->arena, member.file.contents, &member.error);
        if (index == 0)
            search->self = member.lookup;
        else
            carry(search, member.file, member.lookup);
        VECTOR_PUSH(search->arena, members, member);
    }
    return members;
}

static void search_folders(struct search *search, const char *own_folder)
{
    search->in_folders = true;
    search->own_folder = own_folder == NULL ? NULL : folder_open(search->references, own_folder, NULL);
}

static void prepare(struct loader_thread *thread, const struct type *type)
{
    if (type_load(thread, type) == NULL)
        type_prepare(thread, type);
}

static void warm_up(struct references *references)
{
    static const char *const names[] = {"Array",
                                        "Attribute",
                                        "Enum",
                                        "Exception",
                                        "Func`1",
                                        "Func`2",
                                        "GC",
                                        "IComparable`1",
                                        "MulticastDelegate",
                                        "Nullable`1",
                                        "RuntimeTypeHandle",
                                        "Type",
                                        "ValueType",
                                        "RuntimeType",
                                        "RuntimeFieldHandle",
                                        "Func`3",
                                        "InvalidCastException",
                                        "NullReferenceException",
                                        "OverflowException",
                                        "IndexOutOfRangeException",
                                        "ArrayTypeMismatchException",
                                        "TypeInitializationException",
                                        "TypeLoadException",
                                        "EntryPointNotFoundException"};
    struct arena *arena = &references->warm_arena;
    struct search *search = ARENA_NEW(arena, struct search);
    *search = search_start(references, arena);
    references->core = loader_find_core(NULL, resolve, search);
    if (references->core == NULL)
        return;
    struct loader_thread thread = {
        loader_create(arena, (struct loader_options){.core = references->core, .resolve = resolve, .context = search}),
        &(struct sync_thread){.arena = arena}, LOADER_WORK};
    for (enum element element = ELEMENT_VOID; element <= ELEMENT_OBJECT; element++)
        if (element <= ELEMENT_STRING || element == ELEMENT_OBJECT || element_size(element) != 0)
            prepare(&thread, type_builtin(&thread, element));
    for (size_t index = 0; index < COUNT_OF(names); index++)
        prepare(&thread, type_core(&thread, "System", names[index]));
    references->warm = thread.loader;
}

static const struct lookup *resolve_in_framework(void *context, struct bytes name)
{
    ARENA_SCOPED(scratch);
    struct references *references = context;
    const struct assembly_file *found = folders_find(references, references->framework, lower_case(&scratch, name));
    return found == NULL ? NULL : found->lookup;
}

struct loader_options references_framework(struct references *references)
{
    return (struct loader_options){
        .core = references->core, .resolve = resolve_in_framework, .context = references, .shared = references->warm};
}

static bool add_folders(struct references *references, GPtrArray *folders, const char *const *paths, GError **error)
{
    for (; paths != NULL && *paths != NULL; paths++) {
        GHashTable *folder = folder_open(references, *paths, error);
        if (folder == NULL)
            return false;
        g_ptr_array_add(folders, folder);
    }
    return true;
}

struct references *references_open(const char *const *framework_folders, const char *const *user_folders,
                                   GError **error)
{
    struct references *references = g_new0(struct references, 1);
    g_mutex_init(&references->lock);
    references->framework = g_ptr_array_new();
    references->user = g_ptr_array_new();
    references->folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    references->sound = g_hash_table_new(NULL, NULL);
    if (!add_folders(references, references->framework, framework_folders, error) ||
        !add_folders(references, references->user, user_folders, error)) {
        references_close(references);
        return NULL;
    }
    warm_up(references);
    return references;
}

void references_close(struct references *references)
{
    if (references == NULL)
        return;
    arena_release(&references->warm_arena);
    arena_release(&references->arena);
    g_hash_table_unref(references->sound);
    g_hash_table_unref(references->folders);
    g_ptr_array_unref(references->user);
    g_ptr_array_unref(references->framework);
    g_mutex_clear(&references->lock);
    g_free(references);
}

static bool has_file_named(struct members members, const char *name)
{
    VECTOR_EACH (member, members)
        if (g_ascii_strcasecmp(member->file.name, name) == 0)
            return true;
    return false;
}

void references_complete(struct references *references, struct arena *arena, const char *own_folder,
                         struct test_case *test_case)
{
    ARENA_SCOPED(scratch);
    struct search search = search_start(references, &scratch);
    struct members members = open_case(&search, test_case);
    search_folders(&search, own_folder);
    /* Copies of a case share its list of references, so the first one added makes a new list. */
    test_case->references.capacity = test_case->references.count;
    for (size_t index = 0; index < members.count; index++) {
        const struct lookup *lookup = members.items[index].lookup;
        if (lookup == NULL)
            continue;
        IMAGE_EACH (row, &lookup->image, TABLE_ASSEMBLY_REF) {
            const struct assembly_file *found;
            search_find(&search, image_string(&lookup->image, row, ASSEMBLY_REF_NAME), &found);
            if (found == NULL || test_case->references.count == CASE_REFERENCE_LIMIT)
                continue;
            g_autofree char *name = g_path_get_basename(found->path);
            if (has_file_named(members, name))
                continue;
            struct case_file file = {arena_string(arena, bytes_of(name)), bytes_of_gbytes(found->contents)};
            carry(&search, file, found->lookup);
            VECTOR_PUSH(&scratch, members, (struct member){.file = file, .lookup = found->lookup});
            VECTOR_PUSH(arena, test_case->references, file);
        }
    }
}

const char *references_missing(struct references *references, struct arena *arena, const struct test_case *test_case)
{
    ARENA_SCOPED(scratch);
    struct search search = search_start(references, &scratch);
    struct members members = open_case(&search, test_case);
    VECTOR_EACH (member, members) {
        if (member->lookup == NULL)
            continue;
        IMAGE_EACH (row, &member->lookup->image, TABLE_ASSEMBLY_REF) {
            struct bytes name = image_string(&member->lookup->image, row, ASSEMBLY_REF_NAME);
            if (resolve(&search, name) == NULL)
                return text_line(arena, name);
        }
    }
    return NULL;
}

static struct check_report check_member(struct search *search, struct arena *arena, const struct member *member)
{
    struct references *references = search->references;
    if (member->lookup == NULL)
        return check_unreadable(arena, member->error);
    struct loader_options options = {
        .core = loader_find_core(member->lookup, resolve, search), .resolve = resolve, .context = search};
    /* An assembly that stands in for one of the framework changes what the framework refers to. */
    if (options.core == references->core && search->self != NULL &&
        folders_find(references, references->framework, lower_case(search->arena, image_name(&search->self->image))) ==
            NULL)
        options.shared = references->warm;
    return check_with(arena, member->lookup, options);
}

/* Whether contents with that hash are known to be sound; `add` makes them so. */
static bool remember(struct references *references, uint64_t hash, bool add)
{
    LOCKED(&references->lock);
    return add ? g_hash_table_add(references->sound, GSIZE_TO_POINTER(hash))
               : g_hash_table_contains(references->sound, GSIZE_TO_POINTER(hash));
}

/* A carried reference can agree with the others or not, so what is remembered is the whole set. */
static uint64_t hash_references(struct members members)
{
    uint64_t hash = 0;
    for (size_t index = 1; index < members.count; index++)
        hash =
            bytes_hash(members.items[index].file.contents, bytes_hash(bytes_of(members.items[index].file.name), hash));
    return hash;
}

/* Whether a carried reference refers back to the case's own assembly. */
static bool refers_back(struct search *search, struct members members)
{
    for (size_t index = 1; index < members.count; index++) {
        const struct lookup *lookup = members.items[index].lookup;
        if (lookup != NULL)
            IMAGE_EACH (row, &lookup->image, TABLE_ASSEMBLY_REF)
                if (resolve(search, image_string(&lookup->image, row, ASSEMBLY_REF_NAME)) == search->self)
                    return true;
    }
    return false;
}

static struct check_report check_case(struct search *search, struct arena *arena, const struct test_case *test_case)
{
    struct members members = open_case(search, test_case);
    struct check_report report = check_member(search, arena, &members.items[0]);
    bool memorable = case_size(test_case) - test_case->assembly.contents.size >= REMEMBERED_SIZE &&
                     !search->in_folders && !refers_back(search, members);
    uint64_t hash = memorable ? hash_references(members) : 0;
    if (report.case_class == CLASS_MALFORMED || (memorable && remember(search->references, hash, false)))
        return report;
    for (size_t index = 1; index < members.count; index++) {
        struct check_report part = check_member(search, arena, &members.items[index]);
        memorable &= part.case_class == CLASS_VALID;
        /* The worst comes first, and is never crowded out. */
        if (part.case_class > report.case_class) {
            report.case_class = part.case_class;
            report.broken.count = 0;
        }
        VECTOR_EACH (broken, part.broken) {
            broken->file = members.items[index].file.name;
            if (part.case_class == report.case_class && report.broken.count < CHECK_BROKEN_LIMIT)
                VECTOR_PUSH(arena, report.broken, *broken);
        }
    }
    if (memorable)
        remember(search->references, hash, true);
    return report;
}

static struct check_report check_in(struct references *references, struct arena *arena, bool in_folders,
                                    const char *own_folder, const struct test_case *test_case)
{
    ARENA_SCOPED(scratch);
    struct search search = search_start(references, &scratch);
    if (in_folders)
        search_folders(&search, own_folder);
    struct check_report report = check_case(&search, arena, test_case);
    if (test_case->upgrades.count == 0)
        return report;
    struct test_case upgraded = case_at_run_time(arena, test_case);
    struct check_report later = check_in(references, arena, in_folders, own_folder, &upgraded);
    return later.case_class > report.case_class ? later : report;
}

struct check_report references_check(struct references *references, struct arena *arena,
                                     const struct test_case *test_case)
{
    return check_in(references, arena, false, NULL, test_case);
}

struct check_report references_check_in_place(struct references *references, struct arena *arena,
                                              const char *own_folder, const struct test_case *test_case)
{
    return check_in(references, arena, true, own_folder, test_case);
}
