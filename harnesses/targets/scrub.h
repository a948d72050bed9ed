/* Takes this machine out of text that may be published. */
#pragma once

#include "harnesses/targets/definition.h"

/* The target's folders become $NAME, paths in `scratch` (which may be NULL) become relative, and the home folder
 * becomes ~. For the `command` target, whose program sees them, the working folder, user and host go too. */
const char *scrub(struct arena *arena, const struct target *target, const char *scratch, const char *text);
