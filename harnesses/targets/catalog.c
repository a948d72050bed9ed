#include "harnesses/targets/locate.h"
#include "harnesses/targets/packages.h"
#include "harnesses/targets/runaways.h"

extern const struct embedded_file embedded_definitions[];

struct catalog {
    struct arena arena;
    const char *default_version;
    VECTOR(struct definition *) definitions;
    VECTOR(struct target *) targets;      /* at every version that was asked for */
    VECTOR(const struct target *) listed; /* ends in NULL */
};

static struct definition *add_definition(struct catalog *catalog, const char *file, struct bytes text, GError **error)
{
    struct definition *definition = ARENA_NEW(&catalog->arena, struct definition);
    VECTOR_PUSH(&catalog->arena, catalog->definitions, definition);
    if (!definition_read(&catalog->arena, file, text, definition, error))
        return NULL;
    definition->argument = definition->name;
    return definition;
}

static struct target *add_target(struct catalog *catalog, const struct definition *definition, const char *version)
{
    struct target *target = ARENA_NEW(&catalog->arena, struct target);
    *target = (struct target){.definition = definition, .name = definition->name, .version = version};
    target->memory = ARENA_NEW(&catalog->arena, struct target_memory);
    g_mutex_init(&target->memory->lock);
    target->memory->controls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    target->memory->runaways = runaways_create();
    target_locate(&catalog->arena, target);
    VECTOR_PUSH(&catalog->arena, catalog->targets, target);
    return target;
}

static const struct target *list_target(struct catalog *catalog, const struct definition *definition)
{
    const struct target *target = add_target(catalog, definition, catalog->default_version);
    VECTOR_PUSH(&catalog->arena, catalog->listed, NULL);
    const struct target **at = &catalog->listed.items[catalog->listed.count - 2];
    for (; !definition->model && at > catalog->listed.items && at[-1]->definition->model; at--)
        at[0] = at[-1];
    return *at = target;
}

struct catalog *catalog_open(GError **error)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->default_version = sdk_default_version(&catalog->arena);
    VECTOR_PUSH(&catalog->arena, catalog->listed, NULL);
    for (const struct embedded_file *file = embedded_definitions; file->name != NULL; file++) {
        const struct definition *definition = add_definition(catalog, file->name, file->contents, error);
        if (definition == NULL) {
            catalog_close(catalog);
            return NULL;
        }
        if (definition_has_stages(definition))
            list_target(catalog, definition);
    }
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    if (catalog == NULL)
        return;
    VECTOR_EACH (target, catalog->targets) {
        g_mutex_clear(&(*target)->memory->lock);
        g_hash_table_unref((*target)->memory->controls);
        runaways_free((*target)->memory->runaways);
        g_free((*target)->memory->version);
    }
    VECTOR_EACH (definition, catalog->definitions)
        definition_release(*definition);
    arena_release(&catalog->arena);
    g_free(catalog);
}

const struct target *const *catalog_all(struct catalog *catalog)
{
    return catalog->listed.items;
}

static const struct target *find_listed(struct catalog *catalog, struct bytes name)
{
    const struct target *const *target = catalog->listed.items;
    while (*target != NULL && !bytes_are(name, (*target)->name))
        target++;
    return *target;
}

static const struct target *at_version(struct catalog *catalog, const struct target *target, const char *version,
                                       GError **error)
{
    if (!target->packaged) {
        kit_fail(error, "%s does not come from a package, so it takes no @VERSION", target->name);
        return NULL;
    }
    if (!package_version_is_valid(version)) {
        kit_fail(error, "'%.64s' is not a version such as 9.0.1", version);
        return NULL;
    }
    VECTOR_EACH (known, catalog->targets)
        if ((*known)->definition == target->definition && g_strcmp0((*known)->version, version) == 0)
            return *known;
    return add_target(catalog, target->definition, arena_string(&catalog->arena, bytes_of(version)));
}

const struct target *catalog_find(struct catalog *catalog, const char *name, GError **error)
{
    size_t size = strcspn(name, "@");
    const struct target *target = find_listed(catalog, (struct bytes){(const uint8_t *)name, size});
    if (target == NULL) {
        kit_fail(error, "there is no target '%.*s'; see `aotstress targets`", (int)MIN(size, 64), name);
        return NULL;
    }
    return name[size] == '\0' ? target : at_version(catalog, target, name + size + 1, error);
}

static bool check_own(struct catalog *catalog, const struct definition *definition, const char *path, GError **error)
{
    if (!g_regex_match_simple("\\A\\w[\\w-]{0,63}\\z", definition->name, G_REGEX_RAW, 0))
        return kit_fail(error, "%s: give [target] a name of letters, digits, - and _", path);
    if (find_listed(catalog, bytes_of(definition->name)) != NULL || strcmp(definition->name, "command") == 0)
        return kit_fail(error, "%s: the name '%s' is taken; give [target] another", path, definition->name);
    return definition_has_stages(definition) ||
           kit_fail(error, "%s: it has no [compile], [link] or [run] command", path);
}

const struct target *catalog_add_file(struct catalog *catalog, const char *path, GError **error)
{
    g_autoptr(GBytes) text = file_map(path, error);
    struct definition *definition = text == NULL ? NULL : add_definition(catalog, path, bytes_of_gbytes(text), error);
    if (definition == NULL || !check_own(catalog, definition, path, error))
        return NULL;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *home = g_path_get_dirname(whole);
    g_autofree char *file = g_path_get_basename(whole);
    definition->home = arena_string(&catalog->arena, bytes_of(home));
    definition->argument = arena_string(&catalog->arena, bytes_of(file));
    return list_target(catalog, definition);
}

const struct target *catalog_add_command(struct catalog *catalog, const char *const *argv, GError **error)
{
    struct arena *arena = &catalog->arena;
    VECTOR(const char *) command = {0};
    bool takes_case = false;
    for (; *argv != NULL; argv++) {
        takes_case |= strstr(*argv, "@@") != NULL;
        VECTOR_PUSH(arena, command, arena_string(arena, bytes_of(*argv)));
    }
    VECTOR_PUSH(arena, command, NULL);
    if (!takes_case) {
        kit_fail(error, "the command needs @@ where the assembly's path goes");
        return NULL;
    }
    /* It may be a whole build. */
    struct definition *definition =
        add_definition(catalog, "command", BYTES("[limits]\nseconds=60\nmegabytes=8192"), error);
    struct target *target = add_target(catalog, definition, NULL);
    target->command = command.items;
    g_autofree char *program = g_find_program_in_path(command.items[0]);
    if (program == NULL)
        target->missing = arena_format(arena, "%s: there is no such program", command.items[0]);
    VECTOR_EACH (other, catalog->definitions)
        if (!definition_has_stages(*other) && (*other)->program.reference == NULL)
            VECTOR_PUSH(arena, target->fallbacks, &(*other)->output);
    return target;
}

bool catalog_install(struct catalog *catalog, const struct target *const *targets,
                     void (*announce)(const struct target *target), GError **error)
{
    VECTOR(const struct target *) wanted = {0};
    for (const struct target *const *target = targets; *target != NULL; target++) {
        if (target_lacks_package((*target)->equipped))
            VECTOR_PUSH(&catalog->arena, wanted, (*target)->equipped);
        if (target_lacks_package((*target)->equipped) || target_lacks_setup(*target))
            announce(*target);
    }
    VECTOR_PUSH(&catalog->arena, wanted, NULL);
    /* What did arrive is of use even if the restore failed. */
    bool installed = wanted.items[0] == NULL || packages_fetch(wanted.items, error);
    VECTOR_EACH (known, catalog->targets) {
        if (((*known)->missing == NULL && (*known)->equipped->missing == NULL) || (*known)->command != NULL)
            continue;
        target_locate(&catalog->arena, *known);
        for (const struct target *const *target = targets; *target != NULL; target++)
            if (*target == *known && target_lacks_setup(*known))
                installed &= setup_build(*known, installed ? error : NULL);
        target_locate(&catalog->arena, *known);
    }
    return installed;
}
