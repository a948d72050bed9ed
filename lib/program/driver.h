/* The entry point of a program, which prints a line for each observation: `call_0: 1003`, or
 * `cast_1: System.InvalidCastException`. */
#pragma once

#include "lib/metadata/module.h"
#include "lib/program/program.h"

/* The program with an entry point for the observations that it has now, in place of any earlier one. All of it goes
 * into the class Program. */
struct test_case driver_add(struct arena *arena, const struct test_case *program);

/* The program without its entry point, and without the rows that only that one used. */
struct test_case driver_remove(struct arena *arena, const struct test_case *program);

/* Whether a case is a program whose entry point is just what driver_add gives. */
bool driver_is_present(const struct test_case *test_case);

/* The parts of an entry point, which a pack shares. */
struct driver {
    struct module *module;
    struct token type, report;
    struct map texts;
};

/* Takes the methods that driver_add gave out of a module. */
void driver_strip(struct module *module);

/* Adds to `type` the method that calls one observation and prints its line. */
struct driver driver_start(struct module *module, struct token type);

/* Appends the code that has an observation called and printed. */
void driver_observe(struct driver *driver, struct buffer *code, const struct row *observation);

/* Appends the code that prints a line of ASCII. */
void driver_print(struct driver *driver, struct buffer *code, const char *line);

/* Adds a static method to the driver's type. */
struct row *driver_method(struct driver *driver, const char *name, struct bytes signature, struct bytes code);

/* A method of a class in mscorlib's namespace System. */
struct token driver_import(struct driver *driver, const char *type, const char *name, struct bytes signature);

void driver_set_entry_point(struct driver *driver, const struct row *method);
