/* Compiles a case with an entry point so that it can run, and runs it or the reference. */
#pragma once

#include "harnesses/targets/job.h"

/* The first line of the output of a compile or link that failed here. */
#define BUILD_HEADING "Compiled to be run:\n"

/* Why the target cannot run this case under these options, or NULL. */
const char *execution_obstacle(struct arena *arena, const struct target *target, struct run_options options,
                               const struct test_case *test_case);

/* The case as the compiler sees it. */
struct test_case execution_input(struct arena *arena, const struct target *target, const struct test_case *test_case);

/* Makes one side ready to run the job's case, in place of whatever was. For the target, that compiles and links. */
struct outcome execution_prepare(const struct job *job, enum side side);

struct execution {
    const char *trouble;           /* why it tells nothing about the program, or NULL */
    struct process_result process; /* with the standard error as its output */
    struct bytes printed;          /* the standard output */
    struct map mentions;           /* for the two functions below */
    bool needs_mention;
};

/* Runs what was prepared. `argument` is NULL for none. */
struct execution execution_run(const struct job *job, enum side side, const char *argument, double seconds);

/* Whether the logs prove that what ran for a method was the target's code. Without `type`, this holds for all methods
 * of that name. */
bool execution_proves(const struct execution *execution, const char *type, const char *method);

/* Whether the logs show a fallback for any method of a type. */
bool execution_fell_back(const struct execution *execution, const char *type);

/* Up to the first line feed, or all of it. */
static inline struct bytes first_line(struct bytes bytes)
{
    const uint8_t *end = bytes.data == NULL ? NULL : memchr(bytes.data, '\n', bytes.size);
    return end == NULL ? bytes : (struct bytes){bytes.data, (size_t)(end - bytes.data)};
}

/* "a hang", "a crash" or "too much memory", for a run that did not finish. */
const char *execution_stop(const struct execution *execution);
