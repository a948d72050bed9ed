/* An outcome: what one target did with one case. */
#pragma once

#include "lib/base/arena.h"

enum verdict {
    VERDICT_OK,
    VERDICT_REJECTED,
    VERDICT_NOT_RUN,
    VERDICT_WRONGLY_REJECTED, /* this and the verdicts after it are failures */
    VERDICT_CRASH,
    VERDICT_HANG,
    VERDICT_OUT_OF_MEMORY,
    VERDICT_WRONG_RESULT,
    VERDICT_NONDETERMINISTIC,
    VERDICT_COUNT,
};

/* Whether CoreCLR loads every type of a case and prepares every method. */
enum acceptance { ACCEPTANCE_UNKNOWN, ACCEPTANCE_NO, ACCEPTANCE_YES };

/* The strings are never NULL, are valid UTF-8 without control characters, and hold no path of this machine. */
struct outcome {
    enum verdict verdict;
    /* One line: the symptom, or the reason for not-run. Equal for equal failures. For ok it is empty, or says why a
     * program was not compared. */
    const char *signature;
    const char *output; /* what the target printed, with the native stack where the kit took one */
    double cpu_seconds;
};

static inline bool verdict_is_failure(enum verdict verdict)
{
    return verdict >= VERDICT_WRONGLY_REJECTED;
}

/* How long such a run takes, or 0 where it was cut short and so tells nothing. */
static inline double outcome_usual_seconds(const struct outcome *outcome)
{
    return outcome->verdict == VERDICT_HANG ? 0 : outcome->cpu_seconds;
}

/* One that borrows nothing. */
static inline struct outcome outcome_copy(struct arena *arena, struct outcome outcome)
{
    outcome.signature = arena_string(arena, bytes_of(outcome.signature));
    outcome.output = arena_string(arena, bytes_of(outcome.output));
    return outcome;
}

const char *verdict_name(enum verdict verdict);

/* False for an unknown name. */
bool verdict_parse(const char *name, enum verdict *verdict);
