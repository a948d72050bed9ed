#include "harnesses/targets/scratch.h"

#include "harnesses/targets/process.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct scratch {
    char *path;
    struct process *janitor;
};

static const char *parent_folder(void)
{
    static const char memory[] = "/dev/shm";
    struct statvfs room;
    bool fits = g_getenv("TMPDIR") == NULL && access(memory, W_OK) == 0 && statvfs(memory, &room) == 0 &&
                (room.f_flag & ST_NOEXEC) == 0 && room.f_bavail * room.f_frsize >= 1U << 30;
    return fits ? memory : g_get_tmp_dir();
}

struct scratch *scratch_open(GError **error)
{
    g_autofree char *path = g_build_filename(parent_folder(), "aotstress-XXXXXX", NULL);
    struct scratch *scratch = g_new0(struct scratch, 1);
    if (g_mkdtemp(path) == NULL || (scratch->path = realpath(path, NULL)) == NULL) {
        kit_fail(error, "cannot make a folder in %s: %s", parent_folder(), g_strerror(errno));
        g_free(scratch);
        return NULL;
    }
    /* It wakes when the kit's end of its input closes. A second try covers a child that was still writing. */
    static const char script[] =
        "trap '' INT PIPE; echo 0 >&0; read -r _; rm -rf -- \"$1\" || { sleep 1; rm -rf -- \"$1\"; }";
    const char *argv[] = {"/bin/sh", "-c", script, "janitor", scratch->path, NULL};
    struct process_options options = {.argv = argv,
                                      .environment = (const char *[]){"PATH=/usr/bin:/bin", NULL},
                                      .clean_environment = true,
                                      .gentle = true,
                                      .conversational = true};
    scratch->janitor = process_start(options, error);
    if (scratch->janitor == NULL) {
        scratch_close(scratch);
        return NULL;
    }
    ARENA_SCOPED(arena);
    process_ask(scratch->janitor, &arena, "", (struct process_limits){0});
    return scratch;
}

void scratch_close(struct scratch *scratch)
{
    if (scratch == NULL)
        return;
    process_close(scratch->janitor);
    folder_remove(scratch->path);
    free(scratch->path);
    g_free(scratch);
}

const char *scratch_path(const struct scratch *scratch)
{
    return scratch->path;
}
