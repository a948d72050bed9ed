#include "lib/case/outcome.h"

static const char *const names[VERDICT_COUNT] = {
    "ok",   "rejected",      "not-run",      "wrongly-rejected", "crash",
    "hang", "out-of-memory", "wrong-result", "nondeterministic",
};

const char *verdict_name(enum verdict verdict)
{
    return names[verdict];
}

bool verdict_parse(const char *name, enum verdict *verdict)
{
    for (*verdict = 0; *verdict < VERDICT_COUNT; (*verdict)++)
        if (strcmp(name, names[*verdict]) == 0)
            return true;
    return false;
}
