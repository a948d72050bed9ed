/* What a program answers on CoreCLR, found by interpreting its IL over the type loader. */
#pragma once

#include "lib/program/program.h"

/* Hears of each part of the model that an observation reaches, as a hash that is the same in every program. */
struct coverage {
    void (*reach)(void *context, size_t observation, uint64_t part);
    void *context;
};

/* Runs the observations in order, in bounded time and memory, whatever the program holds. An observation has
 * ANSWER_NONE, with the reason, if it does something that the model does not know, that is undefined (such as calling a
 * method on an object of an unrelated type), or whose result may legally vary. `coverage` may be NULL. */
struct answers program_predict(struct program *program, const struct coverage *coverage);
