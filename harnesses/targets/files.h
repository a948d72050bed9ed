/* Files and errors for everything above lib/. A GError's message is one whole line for the user. */
#pragma once

#include "lib/case/case.h"

#include <glib.h>
#include <jansson.h>

#define KIT_ERROR g_quark_from_static_string("aotstress")

/* Sets `error` and returns false. */
G_GNUC_PRINTF(2, 3) bool kit_fail(GError **error, const char *format, ...);

/* Maps a regular file of at most 1 GiB. */
GBytes *file_map(const char *path, GError **error);

static inline struct bytes bytes_of_gbytes(GBytes *owner)
{
    gsize size;
    const uint8_t *data = g_bytes_get_data(owner, &size);
    return size == 0 ? BYTES("") : (struct bytes){data, size};
}

/* Maps a case file; the result keeps `test_case` alive. Without a name in its footer, the assembly takes the file's
 * name where that is safe. The assembly's bytes are not looked at. */
GBytes *file_map_case(struct arena *arena, const char *path, struct test_case *test_case, GError **error);

/* Replaces a file in one step, so a reader sees the old contents or the new. */
bool file_replace(const char *path, struct bytes contents, GError **error);

/* Parses JSON that an editor may have saved with a byte-order mark. */
json_t *json_from_text(struct bytes text, json_error_t *error);

bool folder_create(const char *path, GError **error);

/* Removes a folder and all that it holds, following no link. */
void folder_remove(const char *path);

/* The paths of the regular files under a folder, sorted. Links to folders are not followed. */
GPtrArray *folder_list(const char *path, bool recursive, GError **error);

/* Whether a path ends in .dll or .exe, in any case. */
bool path_names_assembly(const char *path);

/* The path of a program or plug-in in the harnesses folder beside the running program. */
char *harness_path(const char *name);

/* Holds a mutex until the end of the block. */
#define LOCKED(mutex) UNUSED g_autoptr(GMutexLocker) locked_ = g_mutex_locker_new(mutex)

/* Seconds on a clock that only goes forward. */
static inline double clock_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
