/* The shell text that shows one failure, from which both repro.sh and its short form are made. */
#pragma once

#include "harnesses/targets/definition.h"

/* Comes before each run of a program. */
#define RECIPE_FOLDERS "rm -rf out/run out/log; mkdir out/run out/log"

struct step {
    const char *name, *command;
};

struct recipe {
    const struct target *target; /* with the folders that this needs */
    const char *files;           /* makes running/ from case/ and case/upgrades/ */
    const char *variables, *functions;
    VECTOR(struct step) builds; /* simple commands, until one fails */
    VECTOR(struct step) runs;   /* for a wrong result: `reference` and `target` */
};

struct recipe recipe_for(struct arena *arena, const struct target *target, const char *const *knobs,
                         const struct test_case *test_case, const struct outcome *outcome);
