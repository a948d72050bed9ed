/* What a process and all below it use, from /proc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct usage {
    double cpu_seconds;    /* with those that have ended */
    uint64_t memory_bytes; /* resident */
    bool awake;            /* a thread runs, or waits only for a processor or a disk */
    pid_t last_process;    /* the last one that the walk came to */
    pid_t busy_process, busy_thread;
};

struct usage usage_measure(pid_t root);

/* Quicker, but only right while no process below `root` is alive. */
double usage_cpu_seconds(pid_t root);
