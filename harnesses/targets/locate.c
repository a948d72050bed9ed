#include "harnesses/targets/locate.h"

#include "harnesses/targets/packages.h"

static const char *real_folder(struct arena *arena, const char *start, const char *inside)
{
    g_autofree char *path = start == NULL ? NULL : realpath(arena_format(arena, "%s%s", start, inside), NULL);
    return path != NULL && g_file_test(path, G_FILE_TEST_IS_DIR) ? arena_string(arena, bytes_of(path)) : NULL;
}

static const char *program_folder(struct arena *arena, const char *name)
{
    g_autofree char *link = g_find_program_in_path(name);
    g_autofree char *program = link == NULL ? NULL : realpath(link, NULL);
    g_autofree char *folder = program == NULL ? NULL : g_path_get_dirname(program);
    return folder == NULL ? NULL : arena_string(arena, bytes_of(folder));
}

/* Splits PREFIX:ORIGIN/INSIDE. */
static bool take_origin(struct arena *arena, const char *source, const char *prefix, struct folder *folder)
{
    if (!g_str_has_prefix(source, prefix))
        return false;
    source += strlen(prefix);
    folder->origin = arena_string(arena, (struct bytes){(const uint8_t *)source, strcspn(source, "/")});
    folder->inside = source + strlen(folder->origin);
    return true;
}

static struct folder locate_folder(struct arena *arena, const char *home, const char *version, const char *source)
{
    struct folder folder = {.kind = FOLDER_LOCAL, .origin = source, .inside = ""};
    g_autofree char *local = NULL;
    const char *start = NULL;
    if (take_origin(arena, source, "nuget:", &folder)) {
        folder.kind = FOLDER_PACKAGE;
        start = version == NULL ? NULL : package_folder(arena, folder.origin, version);
    } else if (take_origin(arena, source, "program:", &folder)) {
        folder.kind = FOLDER_PROGRAM;
        start = program_folder(arena, folder.origin);
    } else if (strcmp(source, "harnesses:") == 0) {
        folder.kind = FOLDER_HARNESSES;
        local = harness_path("");
    } else if (g_str_has_prefix(source, "~/")) {
        local = g_build_filename(g_get_home_dir(), source + 1, NULL);
    } else {
        local = g_canonicalize_filename(source, home);
    }
    folder.path = real_folder(arena, local != NULL ? local : start, folder.inside);
    return folder;
}

static struct folder *find_folder(const struct target *target, const char *name)
{
    VECTOR_EACH (folder, target->folders)
        if (strcmp(folder->name, name) == 0)
            return folder;
    return NULL;
}

/* The last line for a name counts. */
static void locate_folders(struct arena *arena, struct target *target)
{
    unsigned long major = target->version == NULL ? ULONG_MAX : strtoul(target->version, NULL, 10);
    target->folders.count = 0;
    VECTOR_EACH (source, target->definition->folders) {
        if ((source->before != 0 && major >= source->before) || (source->for_programs && target->equipped != target))
            continue;
        g_autoptr(GString) text = g_string_new(source->source);
        g_string_replace(text, "{major}", arena_format(arena, "%lu", major), 0);
        struct folder folder =
            locate_folder(arena, target->definition->home, target->version, arena_string(arena, bytes_of(text->str)));
        folder.name = source->name;
        if (find_folder(target, folder.name) == NULL)
            VECTOR_PUSH(arena, target->folders, folder);
        *find_folder(target, folder.name) = folder;
    }
}

bool target_lacks_package(const struct target *target)
{
    ARENA_SCOPED(arena);
    VECTOR_EACH (folder, target->folders)
        if (folder->kind == FOLDER_PACKAGE && target->version != NULL &&
            package_folder(&arena, folder->origin, target->version) == NULL)
            return true;
    return false;
}

bool target_lacks_setup(const struct target *target)
{
    VECTOR_EACH (folder, target->folders)
        if (folder->path == NULL)
            return false;
    return target->setup != NULL && !g_file_test(target->setup, G_FILE_TEST_IS_DIR);
}

static const char *absent_folder(struct arena *arena, const struct target *target, const struct folder *folder)
{
    switch (folder->kind) {
    case FOLDER_PACKAGE:
        return arena_format(arena, "%s %s has no folder %s", folder->origin, target->version, folder->inside);
    case FOLDER_PROGRAM:
        return program_folder(arena, folder->origin) == NULL
                   ? arena_format(arena, "%s is not on PATH", folder->origin)
                   : arena_format(arena, "there is no folder .%s beside %s", folder->inside, folder->origin);
    case FOLDER_HARNESSES:
        return "the harnesses are not built";
    case FOLDER_LOCAL:
        break;
    }
    return arena_format(arena, "its folder %s does not exist", folder->name);
}

static const char *why_missing(struct arena *arena, const struct target *target)
{
    if (target->packaged && target->version == NULL)
        return SDK_ADVICE;
    if (target_lacks_package(target) || target_lacks_setup(target))
        return arena_format(arena, "run `aotstress targets install %s%s%s`", target->definition->argument,
                            target->packaged ? "@" : "", target->packaged ? target->version : "");
    const char *hint = target->definition->hint;
    VECTOR_EACH (folder, target->folders) {
        const char *harness =
            arena_format(arena, "%s/%s-libfuzzer", folder->path == NULL ? "" : folder->path, target->name);
        if (folder->path == NULL || (folder->kind == FOLDER_HARNESSES && !g_file_test(harness, G_FILE_TEST_EXISTS)))
            return arena_format(arena, "%s%s%s", absent_folder(arena, target, folder), hint == NULL ? "" : "; ",
                                hint == NULL ? "" : hint);
    }
    return NULL;
}

static void locate_files(struct arena *arena, struct target *target)
{
    locate_folders(arena, target);
    VECTOR_EACH (folder, target->folders)
        target->packaged |= folder->kind == FOLDER_PACKAGE;
    if (!target->packaged)
        target->version = NULL;
    if (target->definition->setup_command != NULL && target->equipped != target)
        target->setup = setup_folder(arena, target);
    const char *why = why_missing(arena, target);
    target->missing = why == NULL ? NULL : arena_format(arena, "%s is not installed: %s", target->name, why);
}

void target_locate(struct arena *arena, struct target *target)
{
    const struct definition *definition = target->definition;
    if (target->equipped == NULL) {
        target->equipped = arena_copy(arena, target, sizeof *target);
        target->equipped->equipped = target->equipped;
    }
    locate_files(arena, target);
    target->equipped->setup = target->setup;
    locate_files(arena, target->equipped);

    target->quick_knobs = words_of(arena, definition->quick);
    target->screen_knobs = words_of(arena, definition->screen);
    target->program_knobs.count = 0;
    VECTOR_PUSH(arena, target->program_knobs, words_of(arena, NULL));
    for (const char **variant = words_of(arena, definition->program.variants); *variant != NULL; variant++)
        if (definition_check_knobs(definition, words_of(arena, *variant), NULL))
            VECTOR_PUSH(arena, target->program_knobs, words_of(arena, *variant));
    const char **kept = target->framework = words_of(arena, definition->framework);
    for (const char **name = kept; *name != NULL; name++) {
        const struct folder *folder = find_folder(target, *name);
        if (folder != NULL && folder->path != NULL)
            *kept++ = folder->path;
    }
    *kept = NULL;
}
