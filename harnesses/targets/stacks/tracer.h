/* Takes native stacks from outside, with ptrace and libdw, so a crash that prints nothing still says where it was. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { STACK_LIMIT = 1024 };

/* Function names, innermost first. They are interned, so equal names are equal pointers. */
struct stack {
    size_t depth;
    const char *frames[STACK_LIMIT];
};

struct trace {
    int signal; /* the last one that may have been fatal, or 0 */
    struct stack fault;
    struct stack common; /* the outer frames that all samples share */
};

struct tracer;

/* Follows everything that `shell` starts from now on. With `faults_are_fatal`, a process is killed at its first fault,
 * before its own handler runs. NULL where ptrace is not allowed. */
struct tracer *tracer_attach(pid_t shell, bool faults_are_fatal);

/* The shell must have ended. */
void tracer_close(struct tracer *tracer);

/* Asks for a sample of a traced thread. */
void tracer_sample(pid_t process, pid_t thread);

/* Hands over what was seen since the last call. */
void tracer_take(struct tracer *tracer, struct trace *trace);
