/* From what a stage did to a verdict and a signature. */
#pragma once

#include "harnesses/targets/definition.h"
#include "harnesses/targets/process.h"
#include "harnesses/targets/stacks/tracer.h"

/* An outcome's output is what was printed, a line such as [exit 1] or [signal SIGSEGV], and any native stack. */
#define ENDING_EXIT "[exit "
#define ENDING_SIGNAL "[signal SIG"
#define NATIVE_STACK "Native stack:\n"

/* What stands in a signature for text that came from the input. */
#define SIGNATURE_MASK "_"

/* `scratch` is the folder to keep out of the outcome. */
struct outcome classify(struct arena *arena, const struct target *target, const char *scratch,
                        const struct process_result *result, const struct trace *trace);

/* Where a run that reached a limit was. NULL for any other outcome, and where no stack was taken. */
const char *runaway_place(const struct outcome *outcome);
const char *runaway_signature(struct arena *arena, enum verdict verdict, const char *place);
