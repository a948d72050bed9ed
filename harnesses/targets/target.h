/* A target: a harness, a real compiler or a user's command, described by data. runner.h runs one. */
#pragma once

#include "harnesses/targets/files.h"
#include "lib/base/rng.h"
#include "lib/case/outcome.h"

/* Never changes once found, so threads can share it. */
struct target;

/* The built-in definitions and the user's. It owns its targets. One thread uses it at a time. */
struct catalog;

struct catalog *catalog_open(GError **error);
void catalog_close(struct catalog *catalog);

/* Every defined target at its default version, installed or not: the real ones first. NULL-terminated. */
const struct target *const *catalog_all(struct catalog *catalog);

/* The target for NAME or NAME@VERSION, installed or not. This never reads a file that `name` points at, so it is safe
 * for a name from an archive. */
const struct target *catalog_find(struct catalog *catalog, const char *name, GError **error);

/* The target of a user's own INI file. */
const struct target *catalog_add_file(struct catalog *catalog, const char *path, GError **error);

/* The target named `command` that runs `argv`, where @@ stands for the case's assembly. */
const struct target *catalog_add_command(struct catalog *catalog, const char *const *argv, GError **error);

/* Fetches and sets up what a NULL-terminated list of its targets lack, and tells `announce` of each beforehand. This
 * changes them, so no runner may be open. A target that the kit cannot fetch stays missing, which is no error. */
bool catalog_install(struct catalog *catalog, const struct target *const *targets,
                     void (*announce)(const struct target *target), GError **error);

const char *target_name(const struct target *target);
const char *target_summary(const struct target *target);
const char *target_version(const struct target *target); /* empty if unknown */
bool target_is_model(const struct target *target);

/* Whether its version comes from a package that the kit can fetch, rather than from what the machine has. */
bool target_is_packaged(const struct target *target);

/* NULL if it is installed; otherwise one line that says what is missing and how to get it. */
const char *target_missing(const struct target *target);

/* The folders of the framework that it compiles against, NULL-terminated. */
const char *const *target_framework(const struct target *target);

/* Knob settings are NULL-terminated lists of NAME=VALUE. A knob that is not set has its default, which is how the
 * compiler ships. NULL sets none. */

/* The settings for searching and minimizing, which trade fidelity for speed; often none. */
const char *const *target_quick_knobs(const struct target *target);

/* The settings for a first look at a mutant: mostly ones that skip a costly step of the compiler, where it has such,
 * and now and then the quick ones, to reach that step too. A failure counts only under the quick ones. */
const char *const *target_search_knobs(const struct target *target, struct rng *rng);

/* How many programs are best compiled at once. */
size_t target_batch_size(const struct target *target);

/* The settings that a campaign draws from for programs, by number; NULL past the last. Number 0 is the default. */
const char *const *target_program_knobs(const struct target *target, size_t index);

/* The bits of `enum ability` that its programs must do without. */
unsigned target_lacking(const struct target *target);

/* Whether its reference is CoreCLR, so that the model's predictions hold for it. */
bool target_follows_coreclr(const struct target *target);

/* What people call its reference. */
const char *target_reference_name(const struct target *target);

/* The deviations that are known causes of its wrong results. */
uint64_t target_causes(const struct target *target);

/* Whether every setting names a knob of the target and one of its listed values. */
bool target_check_knobs(const struct target *target, const char *const *knobs, GError **error);

/* The knobs and their values by number; NULL past the last. Value 0 is the default. */
const char *target_knob_name(const struct target *target, size_t knob);
const char *target_knob_value(const struct target *target, size_t knob, size_t value);

/* The text of repro.sh for a case whose files lie in case/ beside it, and its upgrades in case/upgrades/. It needs
 * nothing of the kit for a real target. It exits 1 while the failure is there, 0 when it is gone, and 125 when it
 * cannot run. */
char *target_repro_script(const struct target *target, const char *const *knobs, const struct test_case *test_case,
                          const struct outcome *outcome);

/* What that script runs, for a person to read: a few shell lines with variables in place of folders. */
char *target_command_text(const struct target *target, const char *const *knobs, const struct test_case *test_case,
                          const struct outcome *outcome);
