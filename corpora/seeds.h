/* The project's own seed assemblies. */
#pragma once

#include "lib/base/embedded.h"

/* corpora/seeds/ holds each as IL and as the assembly built from it. */
extern const struct embedded_file embedded_seeds[];
