/* What lets a correct compiler's program behave otherwise than the reference. */
#pragma once

#include "lib/case/case.h"

/* One thing in the case whose result is left open, such as "it uses Assembly.get_Location"; NULL if there is none. */
const char *latitude_of(struct arena *arena, const struct test_case *test_case);
