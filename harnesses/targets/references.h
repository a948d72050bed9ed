/* Finds the assemblies that a case refers to, and classifies whole cases. Threads can share one set of references.
 * An assembly NAME is the file NAME.dll or NAME.exe, in any case, directly in a folder. */
#pragma once

#include "harnesses/targets/files.h"

struct references;

/* Both lists are NULL-terminated, or NULL for none. Fails on a folder that cannot be listed. */
struct references *references_open(const char *const *framework_folders, const char *const *user_folders,
                                   GError **error);

/* Unmaps every file, those that references_complete put into cases too. */
void references_close(struct references *references);

/* What a loader needs to stand on the framework alone. `core` is NULL if the framework has no core library. */
struct loader_options references_framework(struct references *references);

/* Adds to the case every assembly that it refers to, directly or not, and that the framework lacks. The search order is
 * the framework, what the case carries already, each user folder, and `own_folder`, which may be NULL. */
void references_complete(struct references *references, struct arena *arena, const char *own_folder,
                         struct test_case *test_case);

/* The name, as harmless text, of the first assembly that the case refers to and that neither it nor the framework has;
 * NULL if there is none. */
const char *references_missing(struct references *references, struct arena *arena, const struct test_case *test_case);

/* Classifies a case against the framework and what it carries: it has the worst class of its assemblies, before and
 * after its upgrades. `rows` counts those of its own assembly. */
struct check_report references_check(struct references *references, struct arena *arena,
                                     const struct test_case *test_case);

/* The same, taking what the case lacks from the user's folders and `own_folder`. What is found there is not checked. */
struct check_report references_check_in_place(struct references *references, struct arena *arena,
                                              const char *own_folder, const struct test_case *test_case);
