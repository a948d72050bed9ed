#include "harnesses/targets/usage.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { DEPTH_LIMIT = 32 };

struct task_status {
    char state;
    uint64_t own_ticks, child_ticks, pages;
};

struct walk {
    struct usage usage;
    uint64_t busiest;
};

/* Empty for a process that has gone meanwhile. */
G_GNUC_PRINTF(3, 4) static void read_text(char *text, size_t capacity, const char *format, ...)
{
    char path[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[MAX(size, 0)] = '\0';
    if (file >= 0)
        close(file);
}

/* proc(5). Thread 0 is the whole process. */
static struct task_status read_status(pid_t process, pid_t thread)
{
    enum { STATE = 3, USER = 14, SYSTEM, CHILD_USER, CHILD_SYSTEM, RESIDENT = 24 };
    char text[1024];
    if (thread == 0)
        read_text(text, sizeof text, "/proc/%d/stat", process);
    else
        read_text(text, sizeof text, "/proc/%d/task/%d/stat", process, thread);
    char *at = strrchr(text, ')');
    if (at == NULL || strlen(at) < STATE)
        return (struct task_status){0};
    char state = at[2];
    uint64_t fields[RESIDENT + 1];
    at += STATE;
    for (size_t index = STATE + 1; index <= RESIDENT; index++)
        fields[index] = strtoull(at, &at, 10);
    return (struct task_status){state, fields[USER] + fields[SYSTEM], fields[CHILD_USER] + fields[CHILD_SYSTEM],
                                fields[RESIDENT]};
}

static double seconds_of(struct task_status status)
{
    return (double)(status.own_ticks + status.child_ticks) / (double)sysconf(_SC_CLK_TCK);
}

static void visit(struct walk *walk, pid_t process, int depth)
{
    struct task_status whole = read_status(process, 0);
    walk->usage.cpu_seconds += seconds_of(whole);
    walk->usage.memory_bytes += whole.pages * (uint64_t)sysconf(_SC_PAGESIZE);
    walk->usage.last_process = process;

    g_autofree char *path = g_strdup_printf("/proc/%d/task", process);
    g_autoptr(GDir) threads = depth < DEPTH_LIMIT ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; threads != NULL && (name = g_dir_read_name(threads)) != NULL;) {
        pid_t thread = (pid_t)strtol(name, NULL, 10);
        struct task_status status = read_status(process, thread);
        walk->usage.awake |= status.state == 'R' || status.state == 'D';
        if (depth > 0 && status.own_ticks + 1 > walk->busiest) {
            walk->busiest = status.own_ticks + 1;
            walk->usage.busy_process = process;
            walk->usage.busy_thread = thread;
        }
        char children[2048];
        read_text(children, sizeof children, "/proc/%d/task/%d/children", process, thread);
        char *at = children;
        for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;)
            visit(walk, child, depth + 1);
    }
}

struct usage usage_measure(pid_t root)
{
    struct walk walk = {0};
    visit(&walk, root, 0);
    return walk.usage;
}

double usage_cpu_seconds(pid_t root)
{
    return seconds_of(read_status(root, 0));
}
