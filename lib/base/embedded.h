/* Data files that the build links into the program. `embed()` in CMakeLists.txt defines each list. */
#pragma once

#include "lib/base/bytes.h"

/* A list is sorted by name and ends with a NULL name. A NUL follows the contents, so text can be used as a string. */
struct embedded_file {
    const char *name; /* without its folder */
    struct bytes contents;
};
