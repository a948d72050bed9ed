/* The families, each in a file or a folder of its name. */
#pragma once

#include "corpora/generate/generator.h"

extern const struct family dispatch_family;
