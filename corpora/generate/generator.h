/* What a family of programs works with. */
#pragma once

#include "corpora/generate/code.h"
#include "corpora/generate/define.h"
#include "corpora/generate/generate.h"
#include "lib/base/choices.h"

struct generator {
    struct arena *arena;
    const struct generate_request *request;
    struct choices choices;
    struct buffer made;
    uint64_t features, used; /* a bit for each of the family's features: switched on, and taken */
    struct module *module;
    struct row *program;        /* the class Program */
    struct test_case test_case; /* a family may add references and upgrades; the assembly is written last */
    bool may_be_skewed;         /* set by whoever makes the assemblies disagree */
    uint32_t marker_count, observation_count, helper_count;
};

struct feature {
    const char *name;
    unsigned needs; /* abilities */
};

struct family {
    const char *name;
    uint32_t weight; /* all weights together are at most 256 */
    void (*build)(struct generator *generator);
    const struct feature *features; /* each is switched on for half of the programs */
    size_t feature_count;           /* at most 64 */
};

/* A number below `bound`, which is 1 to 256. Callers make 0 the simplest. C leaves the order of a call's arguments
 * open, so at most one of them may make choices. */
uint32_t pick(struct generator *generator, size_t bound);

#define PICK(generator, array) ((array)[pick(generator, COUNT_OF(array))])

/* True once in `odds` times; false is the simplest. */
bool one_in(struct generator *generator, size_t odds);

/* Whether to use a feature here: it is switched on, and one_in(odds). If so, it counts as used. */
bool uses(struct generator *generator, unsigned feature, size_t odds);

/* Uses one of the `count` features from `first` on that is switched on, and returns it. If none is, that is `first`,
 * which must need no ability. */
unsigned pick_feature(struct generator *generator, unsigned first, unsigned count);

static inline bool feature_is_on(const struct generator *generator, unsigned feature)
{
    return generator->features >> feature & 1;
}

static inline bool has_ability(const struct generator *generator, enum ability ability)
{
    return !(generator->request->lacking & ability);
}

/* `stem` and a number that no other helper has. */
const char *helper_name(struct generator *generator, const char *stem);

/* Starts the next observation. `kind` is lower-case letters. End it with an int32 on the stack and code_return. */
struct code *begin_observation(struct generator *generator, const char *kind);

/* Starts a static method of Program. Its name is `stem`, which has a capital, and a number. `implementation` is 0 or a
 * flag such as CODE_NO_INLINING. */
struct code *begin_helper(struct generator *generator, const char *stem, uint32_t implementation,
                          const struct form *signature);

/* Starts a body with its marker on the stack. No other body may start with a constant in the markers' range. */
struct code *begin_marked(struct generator *generator, struct row *method);

/* Passes the value on the stack through a method that is not inlined, so that the compiler knows only its type, which
 * holds no variable. */
void emit_hide(struct generator *generator, struct code *code, const struct form *type);

/* Adds an observation that does nothing but load a type. */
void observe_load(struct generator *generator, const struct form *subject);

/* The case as it stands, with the module written as its assembly. */
struct test_case generator_case(struct generator *generator);

/* The worst class of a case's files, before and after its upgrades. */
enum case_class generator_class(struct generator *generator, struct test_case test_case);
