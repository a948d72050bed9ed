/* What keeps a broken set-up or an old compiler from making findings. */
#pragma once

#include "lib/case/case.h"

/* A small valid library that every target must pass. */
struct test_case control_case(struct arena *arena);

/* Features are the words that a definition may list as unsupported. */
bool feature_is_known(const char *name);

/* Whether any assembly of a case uses the feature. */
bool feature_is_used(const char *name, const struct test_case *test_case);

/* The `enum ability` of that name, or 0. */
unsigned feature_ability(const char *name);
