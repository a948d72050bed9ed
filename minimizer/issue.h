/* ISSUE.md: a repro as text to paste into dotnet/runtime's bug form. */
#pragma once

#include "minimizer/repro.h"

/* `listing` is the case's listing, which is quoted if it is short. */
struct bytes issue_text(struct arena *arena, const struct repro *repro, const char *listing);
