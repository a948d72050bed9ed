/* A private temporary folder, in memory where the machine has room. It goes away even if the kit is killed. */
#pragma once

#include "harnesses/targets/files.h"

struct scratch;

struct scratch *scratch_open(GError **error);
void scratch_close(struct scratch *scratch);

/* Absolute, and through no link. */
const char *scratch_path(const struct scratch *scratch);
