#include "harnesses/targets/pruning.h"

#include "lib/metadata/lookup.h"

#include <unistd.h>

enum { SIZE_LIMIT = 256 << 10, FORWARD_LIMIT = 8 };

struct framework_file {
    const char *path, *link;
    GBytes *file;
    const struct lookup *lookup;
    bool wanted, linked;
};

struct pruner {
    struct arena arena;
    const char *links;
    GHashTable *by_name; /* in lower case */
    VECTOR(struct framework_file *) assemblies, pending;
};

struct pruner *pruner_open(const char *framework, const char *links)
{
    struct pruner *pruner = g_new0(struct pruner, 1);
    struct arena *arena = &pruner->arena;
    pruner->links = arena_string(arena, bytes_of(links));
    pruner->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GDir) folder = g_dir_open(framework, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        if (!g_str_has_suffix(name, ".dll"))
            continue;
        struct framework_file *assembly = ARENA_NEW(arena, struct framework_file);
        assembly->path = arena_format(arena, "%s/%s", framework, name);
        assembly->link = arena_format(arena, "%s/%s", links, name);
        VECTOR_PUSH(arena, pruner->assemblies, assembly);
        g_hash_table_insert(pruner->by_name, g_ascii_strdown(name, (gssize)(strlen(name) - strlen(".dll"))), assembly);
    }
    return pruner;
}

void pruner_close(struct pruner *pruner)
{
    if (pruner == NULL)
        return;
    VECTOR_EACH (assembly, pruner->assemblies)
        g_bytes_unref((*assembly)->file);
    g_hash_table_unref(pruner->by_name);
    arena_release(&pruner->arena);
    g_free(pruner);
}

/* NULL if the framework has no such assembly, or it cannot be read. */
static const struct lookup *want(struct pruner *pruner, struct bytes name)
{
    g_autofree char *key = name.size == 0 ? g_strdup("") : g_ascii_strdown((const char *)name.data, (gssize)name.size);
    struct framework_file *assembly = g_hash_table_lookup(pruner->by_name, key);
    if (assembly == NULL)
        return NULL;
    if (assembly->file == NULL && (assembly->file = file_map(assembly->path, NULL)) != NULL)
        assembly->lookup = lookup_open(&pruner->arena, bytes_of_gbytes(assembly->file), NULL);
    if (!assembly->wanted && assembly->lookup != NULL)
        VECTOR_PUSH(&pruner->arena, pruner->pending, assembly);
    assembly->wanted = true;
    return assembly->lookup;
}

/* Wants each assembly on the way to a top-level type. A nested type lives where its enclosing type does. */
static void follow(struct pruner *pruner, const struct image *image, struct token scope, struct bytes space,
                   struct bytes name)
{
    for (int step = 0; step < FORWARD_LIMIT && token_table(scope) == TABLE_ASSEMBLY_REF; step++) {
        const struct lookup *lookup = want(pruner, image_string(image, scope, ASSEMBLY_REF_NAME));
        struct token type = lookup == NULL ? TOKEN_NIL : lookup_type(lookup, TOKEN_NIL, space, name);
        if (token_table(type) != TABLE_EXPORTED_TYPE)
            return;
        image = &lookup->image;
        scope = image_ref(image, type, EXPORTED_TYPE_IMPLEMENTATION);
    }
}

static void follow_type_refs(struct pruner *pruner, const struct image *image)
{
    IMAGE_EACH (type, image, TABLE_TYPE_REF)
        follow(pruner, image, image_ref(image, type, TYPE_REF_SCOPE), image_string(image, type, TYPE_REF_NAMESPACE),
               image_string(image, type, TYPE_REF_NAME));
}

/* An attribute or a marshalling descriptor can name a type and its assembly in text. */
static bool names_assembly_in_text(const struct image *image)
{
    static const char *const starts[] = {", System", ", mscorlib", ", netstandard", ", Microsoft"};
    for (size_t index = 0; index < COUNT_OF(starts) && image->blobs.size > 0; index++)
        if (memmem(image->blobs.data, image->blobs.size, starts[index], strlen(starts[index])) != NULL)
            return true;
    return false;
}

static bool want_for(struct pruner *pruner, struct bytes file)
{
    struct image image;
    if (!image_open(&image, file, NULL) || names_assembly_in_text(&image))
        return false;
    IMAGE_EACH (reference, &image, TABLE_ASSEMBLY_REF)
        want(pruner, image_string(&image, reference, ASSEMBLY_REF_NAME));
    IMAGE_EACH (type, &image, TABLE_EXPORTED_TYPE)
        follow(pruner, &image, image_ref(&image, type, EXPORTED_TYPE_IMPLEMENTATION),
               image_string(&image, type, EXPORTED_TYPE_NAMESPACE), image_string(&image, type, EXPORTED_TYPE_NAME));
    follow_type_refs(pruner, &image);
    return true;
}

bool pruner_update(struct pruner *pruner, const struct test_case *test_case)
{
    VECTOR_EACH (assembly, pruner->assemblies)
        (*assembly)->wanted = false;
    pruner->pending.count = 0;
    /* A reference of the case may share its name with an assembly of the framework, which must then come first. */
    if (case_size(test_case) > SIZE_LIMIT || test_case->references.count > 0 ||
        want(pruner, BYTES("System.Private.CoreLib")) == NULL || !want_for(pruner, test_case->assembly.contents) ||
        !folder_create(pruner->links, NULL))
        return false;
    while (pruner->pending.count > 0)
        follow_type_refs(pruner, &pruner->pending.items[--pruner->pending.count]->lookup->image);

    VECTOR_EACH (each, pruner->assemblies) {
        struct framework_file *assembly = *each;
        if (assembly->wanted == assembly->linked)
            continue;
        if ((assembly->wanted ? symlink(assembly->path, assembly->link) : unlink(assembly->link)) != 0)
            return false;
        assembly->linked = assembly->wanted;
    }
    return true;
}
