/* crossgen2 opens every reference before it starts, which is a good part of a small compile. A pruner keeps a folder of
 * links to just those assemblies of a framework that a case can reach. One thread uses it at a time. */
#pragma once

#include "harnesses/targets/files.h"

struct pruner;

/* `links` is made when it is first needed. */
struct pruner *pruner_open(const char *framework, const char *links);
void pruner_close(struct pruner *pruner);

/* Makes the links fit the case. False where the whole framework is needed, because the case's tables do not tell. */
bool pruner_update(struct pruner *pruner, const struct test_case *test_case);
