/* The entry point of a program, which prints a line for each observation: `call_0: 1003`, or
 * `cast_1: System.InvalidCastException`. */
#pragma once

#include "lib/program/program.h"

/* The program with an entry point for the observations that it has now, in place of any earlier one. All of it goes
 * into the class Program. */
struct test_case driver_add(struct arena *arena, const struct test_case *program);

/* The program without its entry point, and without the rows that only that one used. */
struct test_case driver_remove(struct arena *arena, const struct test_case *program);

/* Whether a case is a program whose entry point is just what driver_add gives. */
bool driver_is_present(const struct test_case *test_case);
