/* A shell that stays up inside bubblewrap and runs a target's stages, so a run does not pay for a new sandbox. */
#pragma once

#include "harnesses/targets/definition.h"
#include "harnesses/targets/process.h"
#include "harnesses/targets/stacks/tracer.h"

struct sandbox;

/* Whether bubblewrap works here. The first call that finds otherwise says so on standard error. */
bool sandbox_works(void);

/* Starts in `folder`, where only out/ is writable. A model target's shell is neither confined nor traced. */
struct sandbox *sandbox_open(const struct target *target, const char *folder, bool traced, GError **error);
void sandbox_close(struct sandbox *sandbox);

/* Runs a script in a subshell. After any ending but PROCESS_ANSWERED, only sandbox_close is left to call. */
struct process_result sandbox_run(struct sandbox *sandbox, struct arena *arena, const char *script,
                                  struct process_limits limits, struct trace *trace);

/* Sends a line to the shell as it is, or to the program that has taken its place. */
struct process_result sandbox_ask(struct sandbox *sandbox, struct arena *arena, const char *line,
                                  struct process_limits limits);
