/* A case: the input of one run. As a file it is a plain PE file; anything more rides in a footer (docs/formats.md). */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/error.h"
#include "lib/typesystem/check/check.h"

enum { CASE_FORMAT = 2, CASE_REFERENCE_LIMIT = 1024 };

struct case_file {
    const char *name; /* passes case_name_is_safe */
    struct bytes contents;
};

/* All bytes are borrowed. */
struct test_case {
    struct case_file assembly;           /* the one that is compiled; its bytes may be anything */
    VECTOR(struct case_file) references; /* further assemblies that the framework does not have */
    /* What changes between compiling and running: each takes the place of the reference of its name, or is new. One
     * without contents is gone by then. */
    VECTOR(struct case_file) upgrades;
    struct bytes schedule; /* the simulator's choices; may be empty */
};

#define CASE_DEFAULT_NAME "case.dll"

/* Splits a file. One without a footer is all assembly. A damaged footer counts as none, since byte mutators damage
 * them all the time, so this fails only on a footer of a newer format. */
bool case_decode(struct arena *arena, struct bytes file, struct test_case *result, struct error *error);

/* The assembly alone where that says everything, otherwise with a footer. */
struct bytes case_encode(struct arena *arena, const struct test_case *test_case);

/* A case that borrows nothing. */
struct test_case case_copy(struct arena *arena, const struct test_case *test_case);

/* The case with its upgrades made, so it has none. */
struct test_case case_at_run_time(struct arena *arena, const struct test_case *test_case);

/* Whether its assembly or a reference has that name, in any case. */
bool case_has_file(const struct test_case *test_case, const char *name);

/* The bytes of all its assemblies. */
size_t case_size(const struct test_case *test_case);

/* Whether a name can stand in a folder and on a command line: one path part, ending in .dll or .exe, with no control
 * character, no wildcard, and no leading dot, dash or at sign. */
bool case_name_is_safe(struct bytes name);
