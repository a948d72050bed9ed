/* Inside a runner: its scratch folder, and running one command on the case that lies there. */
#pragma once

#include "harnesses/targets/pruning.h"
#include "harnesses/targets/runner.h"
#include "harnesses/targets/sandbox.h"
#include "harnesses/targets/scratch.h"

struct runner {
    const struct target *target;
    struct scratch *scratch;
    struct pruner *pruner;
    struct sandbox *shell, *resident;
    char *resident_settings;
    unsigned resident_cases;
};

/* One case under one set of knobs. */
struct job {
    struct runner *runner;
    struct arena *arena;
    const char *settings;
    const struct test_case *test_case;
    struct process_limits limits;
    bool prune;
};

/* Why the target cannot take this case under these knobs, or NULL. */
const char *job_refusal(struct arena *arena, const struct target *target, const char *const *knobs,
                        const struct test_case *test_case);

struct outcome job_not_run(const struct runner *runner, struct arena *arena, const char *reason);

/* `seconds` is for a small case, and is cut to the definition's limit. */
struct process_limits job_limits(const struct target *target, const struct test_case *test_case, double seconds,
                                 bool impatient);

struct process_limits job_limits_exactly(double seconds, uint64_t bytes);

/* Fills case/ and empties out/. */
bool job_write_case(const struct job *job, GError **error);

/* Makes a folder beside those hold just the case's assembly and references. */
bool job_write_folder(const struct job *job, const char *name, const struct test_case *test_case, GError **error);

/* Runs shell text with the job's variables in the sandbox that stays up, and judges how it ends. */
struct outcome job_run(const struct job *job, const char *command);

/* `trace` may be NULL. */
struct outcome job_judge(const struct job *job, const struct process_result *result, const struct trace *trace);
