/* Known causes of wrong code. Each is a switch that makes the model answer as a faulty compiler does (docs/causes.md).
 */
#pragma once

#include "lib/typesystem/loader.h"

/* CAUSE(enumerator, name, clause, specified, issue, summary). Where two explain an answer, the earlier takes the blame.
 */
// clang-format off
#define DEVIATIONS(CAUSE) \
    CAUSE(NAME_BEATS_DEFAULT, "name-beats-inherited-default", "II.12.2", true, NULL, \
          "a method implements an inherited interface by name, although the base class has settled for a default method") \
    CAUSE(ABSTRACT_CREATED, "abstract-class-created", "III.4.21", true, NULL, \
          "newobj does not throw InvalidOperationException for a class that another assembly has made abstract") \
    CAUSE(OTHER_LOAD_EXCEPTION, "other-load-exception", "III.4", false, NULL, \
          "a reference that another assembly has broken throws, but not the exception that CoreCLR throws") \
    CAUSE(MISSING_UNNOTICED, "missing-reference-unnoticed", "I.12.4.2.1", true, NULL, \
          "an instruction runs although a type, member or assembly that it names is missing") \
    CAUSE(CONSTRAINT_UNCHECKED, "constraint-unchecked", "II.9.11", true, NULL, \
          "an instantiation is used although it breaks a constraint that another assembly has added") \
    CAUSE(BROKEN_TYPE_USED, "broken-type-used", "I.12.4.2.1", true, NULL, \
          "a type is used although it disagrees with another assembly and cannot load")
// clang-format on

enum deviation {
#define CAUSE(enumerator, name, clause, specified, issue, summary) DEVIATION_##enumerator,
    DEVIATIONS(CAUSE)
#undef CAUSE
        DEVIATION_COUNT
};

/* Where a compiler goes on with what should not load, the model cannot follow. A switch then gives up with one of these
 * reasons, which stands for any answer but a crash, or for any exception of loading. */
#define DEVIATION_ANY_ANSWER "any answer"
#define DEVIATION_ANY_LOAD_EXCEPTION "any exception of loading"

struct deviation_text {
    const char *name;    /* what findings and definitions call it; it never changes */
    const char *summary; /* what the compiler does, in one line */
    const char *clause;  /* of ECMA-335, or "addenda" */
    bool specified;      /* whether that clause says that CoreCLR's answer is the right one */
    const char *issue;   /* such as dotnet/runtime#1; NULL if none is known */
};

/* By bit of a set of deviations. */
extern const struct deviation_text deviation_texts[];
extern const size_t deviation_count;

/* NULL for an unknown name. */
const struct deviation_text *deviation_find(const char *name);

static inline uint64_t deviation_bit(const struct deviation_text *deviation)
{
    return (uint64_t)1 << (deviation - deviation_texts);
}

/* Whether the thread's loader imitates it. Ask last in a condition: only the switches that a program asks about are
 * tried on it. */
bool deviates(const struct loader_thread *thread, enum deviation deviation);
