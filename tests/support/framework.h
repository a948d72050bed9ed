/* The framework of the installed CoreCLR, for tests that generate or interpret programs. */
#pragma once

#include "harnesses/targets/references.h"

/* The set-up and tear-down of a group of tests. In CI, the set-up fails if CoreCLR is missing. */
int test_framework_open(void **state);
int test_framework_close(void **state);

/* Skips the test if CoreCLR is missing. */
struct references *test_framework(void);
