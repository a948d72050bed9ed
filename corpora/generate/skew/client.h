/* A program in the shape of a library and its client, so that most upgrades bear on some answer. */
#pragma once

#include "corpora/generate/generator.h"

void client_build(struct generator *generator);
