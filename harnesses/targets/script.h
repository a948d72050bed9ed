/* Shell text from a definition. The runner and repro.sh run the same text, in a folder that holds case/ and out/. */
#pragma once

#include "harnesses/targets/definition.h"

#define SCRIPT_PATH "/usr/local/bin:/usr/bin:/bin"

/* One shell word that stands for exactly `text`. */
const char *script_quote(struct arena *arena, const char *text);

/* Sets a variable for each folder of an installed target. This is the only text that holds paths of this machine. */
const char *script_folders(struct arena *arena, const struct target *target);

/* Writes the files of a [setup] into the working folder, and runs its command. */
const char *script_setup(struct arena *arena, const struct target *target);

/* Sets the variables of the knobs and exports the environment. */
const char *script_settings(struct arena *arena, const struct target *target, const char *const *knobs);

/* The name under which a target sees a file. Compilers know only extensions in lower case. */
const char *script_file_name(struct arena *arena, const char *name);

/* Sets ASSEMBLY, NAME, LIBRARY and the positional parameters. */
const char *script_case(struct arena *arena, const struct target *target, const struct test_case *test_case);

/* A stage's command, as one logical line without its line feed; NULL if there is none. */
const char *script_command(struct arena *arena, const struct target *target, enum stage stage);

/* The same for compiling or linking a program so that it can run. It needs what script_major sets. */
const char *script_build(struct arena *arena, const struct target *target, enum stage stage);
const char *script_major(struct arena *arena, const struct target *target);

/* Defines what script_execution may call. */
const char *script_functions(struct arena *arena, const struct target *target);

/* Runs the program of running/ with the arguments "$@". It needs the empty folders out/run and out/log. */
const char *script_execution(struct arena *arena, const struct target *target, enum side side);

/* Sets the limits that the shell can set and that change how a failure looks. */
extern const char script_stack_limit[];

/* The limits that hold for a case of this size. */
double script_seconds(const struct target *target, const struct test_case *test_case);
uint64_t script_megabytes(const struct target *target, const struct test_case *test_case);
