/* The options by which `fuzz`, `replay` and `minimize` say what to run on. */
#pragma once

#include "cli/cli.h"
#include "harnesses/targets/crew.h"

struct targeting {
    char **names, **reference_folders;
    int jobs;
    gboolean json;
    const char *const *command; /* the words after `--`, or NULL */

    struct catalog *catalog;
    GPtrArray *subjects; /* all that were opened */
    GPtrArray *chosen;   /* those named, or else all that are installed; NULL-terminated */
};

/* Parses the arguments as cli_parse does, with the shared options added, and opens the targets. On a wrong call it
 * prints one line and returns false. Call targeting_close either way. */
bool targeting_parse(struct targeting *targeting, int *argc, char ***argv, const char *operands,
                     const GOptionEntry *options);
void targeting_close(struct targeting *targeting);

/* Whether the user said which targets. */
static inline bool targeting_is_explicit(const struct targeting *targeting)
{
    return targeting->names != NULL || targeting->command != NULL;
}

struct subject *targeting_subject(struct targeting *targeting, const struct target *target, GError **error);

/* Adds what a case's file needs from the reference folders and from its own. Returns the first assembly that a user's
 * .dll or .exe still lacks, or NULL; any other file is a case as it stands. */
const char *targeting_complete(const struct subject *subject, struct arena *arena, const char *path,
                               struct test_case *test_case);

/* Why a file that should be an assembly is none, or NULL. A fuzzer's output is not held to that. */
const char *why_no_assembly(const char *path, const struct test_case *test_case);

#define AS_IS_HELP "Run a file even if it is no assembly or lacks a reference"

/* Makes Ctrl-C, SIGTERM and SIGHUP cancel the runners instead of ending the program. */
void cancel_on_signals(void);
bool was_signalled(void);
