/* Every indexed lookup must equal a plain scan of the tables. */
#pragma once

#include "lib/metadata/lookup.h"

void oracle_lookups(const struct lookup *lookup);
