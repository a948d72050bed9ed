#include "harnesses/targets/packages.h"

#include "harnesses/targets/process.h"
#include "harnesses/targets/scratch.h"
#include "harnesses/targets/script.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

extern const struct embedded_file embedded_probe[];

enum { INSTALL_SECONDS = 3600 };

const char packages_command[] =
    "dotnet restore fetch.csproj --packages \"$PACKAGES\" --disable-build-servers --verbosity quiet \\\n"
    "    -p:ImportDirectoryBuildProps=false -p:ImportDirectoryBuildTargets=false -p:NuGetAudit=false";

static const char *cache_path(struct arena *arena, const char *name)
{
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    return arena_format(arena, "%s/aotstress/%s", cache, name);
}

bool package_version_is_valid(const char *version)
{
    return strlen(version) <= 64 &&
           g_regex_match_simple(
               "\\A(?:(?:0|[1-9][0-9]{0,5})\\.){2}(?:0|[1-9][0-9]{0,5})(?:-[a-z0-9]+(?:[.-][a-z0-9]+)*)?\\z", version,
               G_REGEX_RAW, 0);
}

/* Asking the SDK itself would take most of a second. */
const char *sdk_default_version(struct arena *arena)
{
    static const char tag[] = "<BundledNETCoreAppPackageVersion>";
    g_autofree char *link = g_find_program_in_path("dotnet");
    g_autofree char *program = link == NULL ? NULL : realpath(link, NULL);
    if (program == NULL)
        return NULL;
    g_autofree char *root = g_path_get_dirname(program);
    g_autoptr(GDir) sdks = g_dir_open(arena_format(arena, "%s/sdk", root), 0, NULL);
    const char *newest = NULL;
    for (const char *sdk; sdks != NULL && (sdk = g_dir_read_name(sdks)) != NULL;) {
        g_autofree char *text = NULL;
        g_file_get_contents(arena_format(arena, "%s/sdk/%s/Microsoft.NETCoreSdk.BundledVersions.props", root, sdk),
                            &text, NULL, NULL);
        char *version = text == NULL ? NULL : strstr(text, tag);
        if (version == NULL)
            continue;
        version += strlen(tag);
        version[strcspn(version, "<")] = '\0';
        if (package_version_is_valid(version) && (newest == NULL || strverscmp(version, newest) > 0))
            newest = arena_string(arena, bytes_of(version));
    }
    return newest;
}

const char *package_folder(struct arena *arena, const char *package, const char *version)
{
    g_autofree char *lower = g_ascii_strdown(package, -1);
    const char *folder = cache_path(arena, arena_format(arena, "packages/%s/%s", lower, version));
    /* NuGet writes this file last. */
    return access(arena_format(arena, "%s/.nupkg.metadata", folder), F_OK) == 0 ? folder : NULL;
}

static int add_download(void *package, void *versions, void *project)
{
    buffer_format(project, "    <PackageDownload Include=\"%s\" Version=\"%s\"/>\n", (char *)package, (char *)versions);
    return FALSE;
}

const char *packages_project(struct arena *arena, const struct target *const *targets)
{
    /* NuGet wants each package once, with all its versions. */
    g_autoptr(GTree) packages = g_tree_new((GCompareFunc)strcasecmp);
    for (; *targets != NULL; targets++) {
        VECTOR_EACH (folder, (*targets)->folders) {
            if (folder->kind != FOLDER_PACKAGE)
                continue;
            char *version = arena_format(arena, "[%s]", (*targets)->version);
            const char *others = g_tree_lookup(packages, folder->origin);
            if (others == NULL)
                g_tree_insert(packages, (char *)folder->origin, version);
            else if (strstr(others, version) == NULL)
                g_tree_insert(packages, (char *)folder->origin, arena_format(arena, "%s;%s", others, version));
        }
    }
    struct buffer project = {.arena = arena};
    buffer_text(&project, "<Project Sdk=\"Microsoft.NET.Sdk\">\n  <PropertyGroup>\n"
                          "    <TargetFramework>net$(NETCoreAppMaximumVersion)</TargetFramework>\n"
                          "  </PropertyGroup>\n  <ItemGroup>\n");
    g_tree_foreach(packages, add_download, &project);
    buffer_text(&project, "  </ItemGroup>\n</Project>\n");
    return buffer_string(&project);
}

const struct embedded_file *setup_file(const char *name)
{
    for (const struct embedded_file *file = embedded_probe; file->name != NULL; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

const char *setup_folder(struct arena *arena, const struct target *target)
{
    uint64_t hash = bytes_hash(bytes_of(script_setup(arena, target)), 0);
    VECTOR_EACH (folder, target->folders)
        hash = bytes_hash(bytes_of(folder->path == NULL ? "" : folder->path), hash);
    return cache_path(arena, arena_format(arena, "setups/%016" G_GINT64_MODIFIER "x", hash));
}

/* The first line that reports an error, or else the last line. */
static const char *telling_line(struct arena *arena, struct bytes output)
{
    g_auto(GStrv) lines = g_strsplit(g_strstrip(arena_string(arena, output)), "\n", -1);
    const char *found = "it printed nothing";
    for (char **line = lines; *line != NULL && strstr(found, "error ") == NULL; line++)
        found = *line;
    const char *start = strstr(found, "error ");
    return text_line(arena, bytes_of(start == NULL ? found : start));
}

static bool run_step(struct arena *arena, const char *what, const char *folder, const char *script, GError **error)
{
    const char *environment[] = {"DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1",
                                 arena_format(arena, "PACKAGES=%s", cache_path(arena, "packages")), NULL};
    struct process_options options = {
        .argv = (const char *[]){"/bin/sh", "-ec", script, NULL}, .environment = environment, .folder = folder};
    struct process_result result;
    if (!process_run(arena, options, (struct process_limits){.wall_seconds = INSTALL_SECONDS}, &result, error))
        return false;
    return result.status == 0 || kit_fail(error, "%s failed: %s", what, telling_line(arena, result.output));
}

bool packages_fetch(const struct target *const *targets, GError **error)
{
    ARENA_SCOPED(arena);
    struct scratch *scratch = scratch_open(error);
    bool fetched = scratch != NULL &&
                   file_replace(arena_format(&arena, "%s/fetch.csproj", scratch_path(scratch)),
                                bytes_of(packages_project(&arena, targets)), error) &&
                   run_step(&arena, "dotnet restore", scratch_path(scratch), packages_command, error);
    scratch_close(scratch);
    return fetched;
}

static bool build_setup(struct arena *arena, const struct target *target, GError **error)
{
    const char *partial = arena_format(arena, "%s.partial", target->setup);
    const char *script = arena_format(arena, "%s%s", script_folders(arena, target), script_setup(arena, target));
    folder_remove(partial);
    bool built = folder_create(partial, error) &&
                 run_step(arena, arena_format(arena, "setting up %s", target->name), partial, script, error) &&
                 (rename(partial, target->setup) == 0 || kit_fail(error, "%s: %s", target->setup, g_strerror(errno)));
    folder_remove(partial);
    return built;
}

bool setup_build(const struct target *target, GError **error)
{
    ARENA_SCOPED(arena);
    const char *setups = cache_path(&arena, "setups");
    if (!folder_create(setups, error))
        return false;
    int lock = open(setups, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return kit_fail(error, "%s: %s", setups, g_strerror(errno));
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    bool built = access(target->setup, F_OK) == 0 || build_setup(&arena, target, error);
    close(lock);
    return built;
}
