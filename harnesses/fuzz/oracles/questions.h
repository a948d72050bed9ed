/* What the race harness asks a loader, and answers in a form that compares across threads and across loaders. */
#pragma once

#include "lib/base/choices.h"
#include "lib/typesystem/type.h"

enum { QUESTION_LIMIT = 8, CALLS_PER_QUESTION = 4, PLAIN_FIELD_LIMIT = 12 };

struct question {
    struct token token;
    uint32_t variant; /* picks generic arguments and the methods to call */
};

struct answer {
    const void *identity; /* the same for all threads of one loader; may be NULL */
    uint64_t digest;      /* the same for all loaders over one world */
};

/* A field that is no struct, at its offset in the outermost instance. */
struct plain_field {
    uint32_t offset, size;
    bool is_reference;
};

struct instance_plan {
    const struct type *type; /* NULL if there can be no instance on the simulated heap */
    struct plain_field fields[PLAIN_FIELD_LIMIT];
    size_t field_count;
};

/* Picks tokens of the assembly, each at most once, and returns how many. */
size_t questions_choose(struct choices *choices, const struct image *image, struct question questions[QUESTION_LIMIT]);

/* What the token names: a type, a method, or a field's type. `type` is that type or the method's owner, or NULL. */
struct answer question_resolve(struct loader_thread *thread, const struct assembly *assembly, struct question question,
                               const struct type **type);

/* Whether the type, which may be NULL, loads; its layout and its method table. */
struct answer question_load(struct loader_thread *thread, const struct type *type, struct instance_plan *plan);

/* Where one of the question's virtual and interface calls goes on an instance of `receiver`. */
struct answer question_call(struct loader_thread *thread, const struct type *receiver, struct question question,
                            uint32_t call);
