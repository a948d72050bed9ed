/* Finds a target's folders on this machine. */
#pragma once

#include "harnesses/targets/definition.h"

/* Fills in the folders and all that follows from them, for the target's definition and version. */
void target_locate(struct arena *arena, struct target *target);

/* Whether a package or the result of its [setup] is missing, and the kit can provide it. */
bool target_lacks_package(const struct target *target);
bool target_lacks_setup(const struct target *target);
