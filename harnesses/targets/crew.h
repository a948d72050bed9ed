/* Runs cases on targets, on one core or several, and gives the verdicts that take a second opinion. */
#pragma once

#include "harnesses/targets/references.h"
#include "harnesses/targets/runner.h"

/* A target, with what it takes to judge its cases. Threads can share one. */
struct subject {
    const struct target *target;
    char *label;                   /* its name, with @VERSION where that is not the default */
    struct references *references; /* its framework, and the user's folders */
    const struct target *coreclr;  /* NULL where that is not installed */
};

/* `user_folders` is NULL-terminated, or NULL. */
struct subject *subject_open(struct catalog *catalog, const struct target *target, const char *const *user_folders,
                             GError **error);
void subject_close(struct subject *subject);

/* The framework to classify against: the target's own, or, if it has none or is NULL, that of the first real target
 * that is installed. Empty if there is none. */
const char *const *framework_for(struct catalog *catalog, const struct target *target);

/* Keeps a runner for each job and target. One thread uses a crew; with one job, all work is done on that thread. */
struct crew;

struct crew *crew_open(unsigned jobs);
void crew_close(struct crew *crew);
unsigned crew_jobs(const struct crew *crew);

struct run {
    const struct subject *subject;
    struct run_options options;
    struct test_case test_case;
    struct outcome outcome;
};

/* Fills in each outcome from `arena`, as runner_run does. Besides, a compiler's rejection of a case that has all its
 * references and that CoreCLR accepts is VERDICT_WRONGLY_REJECTED, and `compares` can give VERDICT_WRONG_RESULT. */
void crew_run(struct crew *crew, struct arena *arena, struct run *runs, size_t count);

struct outcome crew_run_one(struct crew *crew, struct arena *arena, const struct subject *subject,
                            struct run_options options, const struct test_case *test_case);

enum acceptance crew_accepts(struct crew *crew, const struct subject *subject, const struct test_case *test_case);

/* The not-run of a user's assembly that lacks a reference. */
struct outcome outcome_for_missing(struct arena *arena, const char *reference);

/* Whether two runs showed the same failure. */
bool outcome_repeats(const struct outcome *first, const struct outcome *second);
