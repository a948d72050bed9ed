/* Child processes with guarantees. A child writes no core file, is out of reach of the terminal's Ctrl-C, and ends
 * with everything that it started: at a limit, at runners_cancel, and when the kit dies, even by SIGKILL. */
#pragma once

#include "harnesses/targets/files.h"

#include <sys/types.h>

struct process_options {
    const char *const *argv;        /* the program is looked up on PATH */
    const char *const *environment; /* NAME=VALUE, on top of the kit's own; may be NULL */
    bool clean_environment;         /* nothing but `environment` */
    const char *folder;             /* NULL for the kit's working folder */
    bool gentle;                    /* ending it starts with SIGINT and a moment to tidy up */
    bool conversational;            /* its standard input is a socket for process_ask, not /dev/null */
    uint64_t file_bytes;            /* the largest file that it may write; 0 for no limit */
};

/* Each covers the child and all below it. 0 is no limit. */
struct process_limits {
    double cpu_seconds; /* also bounds the time for which all its threads may sleep, which catches a deadlock */
    double wall_seconds;
    uint64_t memory_bytes; /* resident */

    /* If set, it is called for the busiest thread again and again while the child is past half of a limit. */
    void (*sample)(pid_t process, pid_t thread);
};

enum process_ending {
    PROCESS_EXITED,
    PROCESS_ANSWERED, /* and is still up */
    PROCESS_OUT_OF_TIME,
    PROCESS_OUT_OF_MEMORY,
    PROCESS_CANCELLED,
};

enum { PROCESS_SIGNALLED = 128 };

struct process_result {
    enum process_ending ending;
    int status;          /* the answer, or as a shell gives it: the exit code, or PROCESS_SIGNALLED plus the signal */
    struct bytes output; /* both streams, with a NUL after them. The middle of a long one is left out */
    double cpu_seconds;
};

/* Runs a child to its end. False if it could not be started. Any thread may call this. */
bool process_run(struct arena *arena, struct process_options options, struct process_limits limits,
                 struct process_result *result, GError **error);

/* A child that stays up. One thread uses it at a time. */
struct process;

struct process *process_start(struct process_options options, GError **error);

/* Sends `request` and waits for a number and a line feed to come back on the same socket. The limits and the result
 * cover this request alone, in clock ticks. After any ending but PROCESS_ANSWERED the child is gone. */
struct process_result process_ask(struct process *process, struct arena *arena, const char *request,
                                  struct process_limits limits);

/* The last of the line of processes that the child started, such as the shell inside a sandbox. From now on only that
 * one and those below it are measured. */
pid_t process_descend(struct process *process);

void process_close(struct process *process);

/* Ends all children, now and later. Safe in a signal handler. */
void processes_cancel(void);
bool processes_cancelled(void);
