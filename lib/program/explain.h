/* Puts a wrong answer down to a known cause. */
#pragma once

#include "lib/program/program.h"
#include "lib/typesystem/deviation.h"

/* Remembers the predictions for one case, so asking about many of its observations is cheap. */
struct explainer;

/* `known` is the set of deviations that may be blamed. The case stays borrowed. */
struct explainer *explainer_open(struct arena *arena, struct loader_options framework,
                                 const struct test_case *test_case, uint64_t known);

/* The deviation with which the model gives `actual` instead of CoreCLR's answer, alone if one is enough and otherwise
 * together with up to two other known ones. NULL if none does. What was asked before makes no difference. */
const struct deviation_text *explainer_blame(struct explainer *explainer, size_t observation,
                                             const struct answer *actual);
