/* The families, each in a file or a folder of its name. */
#pragma once

#include "corpora/generate/generator.h"

extern const struct family dispatch_family;
extern const struct family layout_family, throws_family, oddities_family;
extern const struct family load_family, init_family, skew_family;

/* Builds a valid program of any family but skew. False if the choices lead to none. */
bool generate_another(struct generator *generator);
