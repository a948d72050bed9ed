/* A program: a small case that describes itself when it runs (docs/programs.md).
 *
 * Its assembly has a class `Program` without a namespace. Each method `static int32 KIND_N()` of that class is an
 * observation, such as `call_0` or `cast_3`, and is marked NoInlining. They run in row order, and each one's answer is
 * its value or the type of its exception. No answer depends on the name of a type or an assembly, so any number of
 * programs can be packed into one compile. The entry point that prints the answers is added last: see driver.h.
 *
 * A marker is a method whose body starts by loading a constant in [MARKER_FIRST, MARKER_LIMIT) that no other body of
 * the program starts with. An answer that names a method is its marker, plus MARKER_LIMIT times anything more that the
 * method tells, such as its type arguments. */
#pragma once

#include "lib/case/case.h"
#include "lib/typesystem/member.h"

#define PROGRAM_CLASS "Program"

enum { MARKER_FIRST = 1000, MARKER_LIMIT = 10000 };

struct observation {
    struct token method;
    const char *name; /* call_0 */
    const char *kind; /* call */
};

struct observations {
    struct observation *items;
    size_t count, capacity;
};

/* The kind in a name such as `call_0`: lower-case letters before `_` and a number. Empty for any other name. */
struct bytes observation_kind(struct bytes name);

/* Empty if the assembly is no program. */
struct observations program_observations(struct arena *arena, const struct lookup *lookup);

/* A program as it is at run time, over a framework. One thread uses it. */
struct program {
    struct arena *arena;
    struct loader_thread thread;
    const struct assembly *assembly;
    struct observations observations;
    VECTOR(const struct lookup *) files; /* its assembly, then its references */
    struct loader_options framework;
    struct loader_options options; /* resolves its files, then the framework */
};

/* `framework` resolves the framework alone, and says which deviations to imitate. The case stays borrowed, and need not
 * have observations yet. NULL if one of its files cannot be opened. */
struct program *program_open(struct arena *arena, struct loader_options framework, const struct test_case *test_case);

enum answer_kind {
    ANSWER_NONE, /* it was not run; from the model, it cannot tell or the answer may legally vary */
    ANSWER_VALUE,
    ANSWER_EXCEPTION,
    ANSWER_STOP, /* the process crashed or hung there */
};

struct answer {
    enum answer_kind kind;
    int32_t value;
    const char *text; /* the exception's full name; how it stopped; or why there is none. NULL for a value */
};

/* By observation. */
struct answers {
    struct answer *items;
    size_t count;
};

struct answer answer_copy(struct arena *arena, const struct answer *answer);
struct answers answers_copy(struct arena *arena, struct answers answers);
bool answer_equal(const struct answer *left, const struct answer *right);

/* Whether there are two answers, and they are not the same. */
static inline bool answers_differ(const struct answer *left, const struct answer *right)
{
    return left->kind != ANSWER_NONE && right->kind != ANSWER_NONE && !answer_equal(left, right);
}

/* What sort of answer it is, in words that hold nothing of this program: "a default method", "a value",
 * "InvalidCastException". */
const char *answer_sort(struct program *program, const struct answer *answer);

/* The answer for people, as harmless text: "1003 (I`1::M)". */
const char *answer_text(struct program *program, const struct answer *answer);

/* The signature of a wrong result: "call: a default method instead of a class method". */
const char *answer_signature(struct program *program, size_t observation, const struct answer *expected,
                             const struct answer *actual);
