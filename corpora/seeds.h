/* The project's own seed assemblies. docs/seeds.md lists them. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/embedded.h"

/* corpora/seeds/ holds each as IL and as the assembly built from it. */
extern const struct embedded_file embedded_seeds[];

/* The embedded seeds, then those derived from them to cover what ilasm cannot write. A NULL name ends the list. */
const struct embedded_file *seeds_all(struct arena *arena);
