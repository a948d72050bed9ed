/* The keeper: a small process between the kit and each child. It inherits the child's orphans, and ends them all when
 * the child ends or the lifeline closes. The kernel closes that for a kit that dies, whichever thread made it. */
#pragma once

#include "harnesses/targets/process.h"

struct keeper_plan {
    const struct process_options *options;
    const char *program; /* a path */
    char **environment;
    int input, output;
    int lifeline; /* a socket, on which the keeper sends its report */
};

struct keeper_report {
    int status;
    double cpu_seconds;
};

/* The keeper's id, or -1 with errno set. */
pid_t keeper_start(const struct keeper_plan *plan);
