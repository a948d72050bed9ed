/* Many programs as one case, so that one compile and one run serve them all.
 *
 * The types of program N move into the namespace PackedN, and libraries of the same name become one. The entry point
 * takes one argument, with a character for each program to skip. It prints what each program's own would, and
 * PACK_STARTED among that. */
#pragma once

#include "lib/program/program.h"

/* The class of the entry point. Its Main is left to a JIT wherever there is one, and its other methods ask not to be
 * optimized, so a log of what the JIT did always has something to show. */
#define PACK_DRIVER "Pack"

#define PACK_NAMESPACE "Packed"
#define PACK_STARTED "started" /* the line that says that the next programs could be reached */

/* Whether a program means the same in a pack. One with something that holds for a whole assembly does not: an
 * attribute or a version on it, a module initializer, a resource, or a type of its own in the namespace System. */
bool pack_admits(const struct test_case *program);

/* A library is known by its file's name, without the extension. */
static inline struct bytes pack_library_name(const struct case_file *file)
{
    return bytes_slice(bytes_of(file->name), 0, strlen(file->name) - strlen(".dll"));
}

/* Each must be admitted, and may have its entry point. This takes linear time. */
struct test_case pack_programs(struct arena *arena, const struct test_case *programs, size_t count);

/* The number of the program that a text names last, or SIZE_MAX. */
size_t pack_program_named(const char *text);

/* The text with types named as they are outside the pack. */
const char *pack_plain_names(struct arena *arena, struct bytes text);
