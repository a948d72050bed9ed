/* The findings as a person reads them in a terminal. */
#pragma once

#include "harnesses/targets/files.h"
#include "lib/case/finding.h"

/* `findings` are sorted best first, and `folder` is the campaign's. The text is harmless to print. */
const char *summary_text(struct arena *arena, const struct finding *findings, size_t count, const char *folder);
