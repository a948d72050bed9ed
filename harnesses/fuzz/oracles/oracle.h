/* How a harness says that an answer is wrong. */
#pragma once

#include "lib/base/bytes.h"

/* Prints `oracle: ` and the claim, then aborts, which is what the engines watch for. The claim becomes the failure's
 * signature, so it is fixed text. */
_Noreturn void oracle_fail(const char *claim);

#define ORACLE(condition, claim) ((condition) ? (void)0 : oracle_fail(claim))

/* The entry point that libFuzzer and AFL++ call. Each file in harnesses/fuzz defines it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Both engines call this once before, where a harness defines it, so no input's coverage includes it. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
