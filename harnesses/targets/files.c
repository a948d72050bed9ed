#include "harnesses/targets/files.h"

#include "lib/metadata/pe.h"

#include <errno.h>
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

bool kit_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(KIT_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

GBytes *file_map(const char *path, GError **error)
{
    struct stat status;
    const char *problem = NULL;
    if (stat(path, &status) != 0)
        problem = g_strerror(errno);
    else if (!S_ISREG(status.st_mode))
        problem = S_ISDIR(status.st_mode) ? "it is a folder, not a file" : "it is not a regular file";
    else if (status.st_size > PE_SIZE_LIMIT)
        problem = "the file is larger than the limit of 1 GiB";
    if (problem != NULL) {
        kit_fail(error, "%s: %s", path, problem);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file == NULL ? NULL : g_mapped_file_get_bytes(file);
}

GBytes *file_map_case(struct arena *arena, const char *path, struct test_case *test_case, GError **error)
{
    g_autoptr(GBytes) file = file_map(path, error);
    struct error why;
    if (file == NULL)
        return NULL;
    if (!case_decode(arena, bytes_of_gbytes(file), test_case, &why)) {
        kit_fail(error, "%s: %s", path, why.reason);
        return NULL;
    }
    g_autofree char *name = g_path_get_basename(path);
    if (test_case->assembly.contents.size == g_bytes_get_size(file) && case_name_is_safe(bytes_of(name)))
        test_case->assembly.name = arena_string(arena, bytes_of(name));
    return g_steal_pointer(&file);
}

bool file_replace(const char *path, struct bytes contents, GError **error)
{
    return g_file_set_contents(path, (const char *)contents.data, (gssize)contents.size, error);
}

json_t *json_from_text(struct bytes text, json_error_t *error)
{
    if (bytes_equal(bytes_slice(text, 0, 3), BYTES("\xEF\xBB\xBF")))
        text = bytes_from(text, 3);
    return json_loadb((const char *)text.data, text.size, 0, error);
}

bool folder_create(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 || kit_fail(error, "%s: %s", path, g_strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED, struct FTW *place UNUSED)
{
    (void)remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

GPtrArray *folder_list(const char *path, bool recursive, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    bool readable = walk != NULL || kit_fail(error, "%s: %s", path, g_strerror(errno));
    for (FTSENT *entry; readable && (entry = fts_read(walk)) != NULL;) {
        bool gone = entry->fts_level > 0 && entry->fts_errno == ENOENT;
        if (entry->fts_errno != 0 && !gone)
            readable = kit_fail(error, "%s: %s", entry->fts_path, g_strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_D && entry->fts_level > 0 && !recursive)
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F ||
                 (entry->fts_info == FTS_SL && g_file_test(entry->fts_path, G_FILE_TEST_IS_REGULAR)))
            g_ptr_array_add(files, g_strdup(entry->fts_path));
    }
    if (walk != NULL)
        fts_close(walk);
    return readable ? g_steal_pointer(&files) : NULL;
}

bool path_names_assembly(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension != NULL &&
           (g_ascii_strcasecmp(extension, ".dll") == 0 || g_ascii_strcasecmp(extension, ".exe") == 0);
}

char *harness_path(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    return g_build_filename(folder, "harnesses", name, NULL);
}
