/* A file that is lifted into a module and written again must say what it said before, its faults included. */
#pragma once

#include "lib/typesystem/check/check.h"

/* `own_class` is what check_alone says of the original. */
void oracle_rewrite(struct arena *arena, const struct lookup *original, enum case_class own_class);
