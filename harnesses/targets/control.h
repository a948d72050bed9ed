/* What keeps a broken set-up or an old compiler from making findings. */
#pragma once

#include "harnesses/targets/target.h"
#include "lib/program/program.h"

/* A small valid library that every target must pass. */
struct test_case control_case(struct arena *arena);

/* Features are the words that a definition may list as unsupported. */
bool feature_is_known(const char *name);

/* Whether any assembly of a case uses the feature. */
bool feature_is_used(const char *name, const struct test_case *test_case);

/* The `enum ability` of that name, or 0. */
unsigned feature_ability(const char *name);

/* A program, and the answers that it has. */
struct test_case control_program(struct arena *arena);
struct answers control_answers(struct arena *arena);

struct control {
    double cpu_seconds;
    char failure[]; /* empty if it passed */
};

/* What `run` gave the first time that anyone asked for this key. */
const struct control *control_of(const struct target *target, const char *key,
                                 struct outcome (*run)(struct arena *arena, void *context), void *context);
