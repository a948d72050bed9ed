/* What the commands share. */
#pragma once

#include "harnesses/targets/target.h"

enum { EXIT_FOUND = 1, EXIT_USAGE = 2, EXIT_NOT_RUN = 125, EXIT_INTERRUPTED = 130 };

/* Each gets the words after its name, and the name as `argv[0]`. */
int command_check(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_fuzz(int argc, char **argv);
int command_minimize(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_selftest(int argc, char **argv);
int command_targets(int argc, char **argv);

/* Takes the options out of the arguments, and answers --help. What stays, from `argv[1]`, are the operands.
 * `operands` describes them for the help. On a wrong call it prints one line and returns false. */
bool cli_parse(int *argc, char ***argv, const char *operands, const GOptionEntry *options);

/* Prints one harmless line on standard error and returns EXIT_USAGE. */
G_GNUC_PRINTF(1, 2) int cli_fail(const char *format, ...);

/* Prints one harmless line on standard output. */
G_GNUC_PRINTF(1, 2) void cli_print(const char *format, ...);

/* Prints an object on one line, and takes its reference. */
void cli_print_json(json_t *object);

/* A JSON string for a path or other text that may not be UTF-8. */
json_t *cli_json_text(const char *text);

/* Reads 90, 90s, 2m, 8h, 1d or 1h30m. On anything else it prints one line and returns false. */
bool cli_parse_duration(const char *text, double *seconds);

/* A word is NAME or FILE.ini, with or without @VERSION. */
const struct target *cli_find_target(struct catalog *catalog, const char *word, GError **error);
