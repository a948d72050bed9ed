/* load_types [-r FOLDER]... FILE...
 * Loads every type of each file and resolves every member reference, against the assemblies in the folders. Prints a
 * line for each failure, then the totals. */
#include "lib/typesystem/dispatch.h"

#include <glib.h>
#include <stdio.h>

struct folders {
    struct arena *arena;
    VECTOR(const char *) paths;
    GHashTable *opened; /* path to lookup */
};

static const struct lookup *open_file(struct folders *folders, const char *path)
{
    const struct lookup *lookup = g_hash_table_lookup(folders->opened, path);
    GMappedFile *file = lookup == NULL ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (file != NULL) {
        struct bytes contents = {(const uint8_t *)g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
        lookup = lookup_open(folders->arena, contents, NULL);
        g_hash_table_insert(folders->opened, (void *)path, (void *)lookup);
    }
    return lookup;
}

static const struct lookup *resolve(void *context, struct bytes name)
{
    struct folders *folders = context;
    VECTOR_EACH (folder, folders->paths) {
        const struct lookup *lookup =
            open_file(folders, arena_format(folders->arena, "%s/%.*s.dll", *folder, (int)name.size, name.data));
        if (lookup != NULL)
            return lookup;
    }
    return NULL;
}

static bool report(const char *path, struct token row, const char *name, const struct load_failure *failure)
{
    if (failure == NULL)
        return false;
    struct bytes culprit = failure->assembly == NULL ? BYTES("") : image_name(&failure->assembly->lookup->image);
    printf("%s %08x %s: %s at %.*s %08x\n", path, row.value, name, load_rules[failure->rule].name, (int)culprit.size,
           culprit.data, failure->token.value);
    return true;
}

/* A reference whose parent has variables only resolves inside a method, so any type will do for them here. */
static const struct load_failure *resolve_member(struct loader_thread *thread, const struct assembly *assembly,
                                                 struct token row)
{
    const struct type *objects[64];
    for (size_t index = 0; index < COUNT_OF(objects); index++)
        objects[index] = type_builtin(thread, ELEMENT_OBJECT);
    struct generic_context context = {{objects, COUNT_OF(objects)}, {objects, COUNT_OF(objects)}};
    const struct load_failure *failure = NULL;
    if (member_ref_is_field(assembly->lookup, row))
        return field_from_token(thread, assembly, row, context, &(struct field){0});
    method_from_token(thread, assembly, row, context, &failure);
    return failure;
}

int main(int count, char **arguments)
{
    ARENA_SCOPED(arena);
    struct folders folders = {.arena = &arena, .opened = g_hash_table_new(g_str_hash, g_str_equal)};
    int first = 1;
    for (; first + 1 < count && strcmp(arguments[first], "-r") == 0; first += 2)
        VECTOR_PUSH(&arena, folders.paths, arguments[first + 1]);

    size_t types = 0, members = 0, failures = 0, most_work = 0;
    for (int index = first; index < count; index++) {
        const struct lookup *lookup = open_file(&folders, arguments[index]);
        if (lookup == NULL)
            continue;
        ARENA_SCOPED(loaded);
        struct loader_options options = {
            .core = loader_find_core(lookup, resolve, &folders), .resolve = resolve, .context = &folders};
        struct loader_thread thread = {loader_create(&loaded, options), &(struct sync_thread){.arena = &loaded},
                                       LOADER_WORK};
        const struct assembly *assembly = loader_assembly(&thread, lookup);
        IMAGE_EACH (row, &lookup->image, TABLE_TYPE_DEF) {
            const struct type *type = type_from_token(&thread, assembly, row, (struct generic_context){0});
            failures += report(arguments[index], row, type_name(&loaded, type), type_load(&thread, type));
        }
        IMAGE_EACH (row, &lookup->image, TABLE_MEMBER_REF)
            failures +=
                report(arguments[index], row, arena_string(&loaded, image_string(&lookup->image, row, MEMBER_REF_NAME)),
                       resolve_member(&thread, assembly, row));
        types += image_count(&lookup->image, TABLE_TYPE_DEF);
        members += image_count(&lookup->image, TABLE_MEMBER_REF);
        most_work = size_max(most_work, LOADER_WORK - thread.work);
    }
    printf("%zu types, %zu references, %zu failures, at most %zu steps\n", types, members, failures, most_work);
    return failures != 0;
}
