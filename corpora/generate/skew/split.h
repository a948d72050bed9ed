/* Shares out the types of one module among the program's assembly and its libraries. */
#pragma once

#include "lib/metadata/module.h"

/* An assembly refers only to those after it. The last is empty until an upgrade forwards a type to it. */
enum home { HOME_PROGRAM, HOME_LIBRARY, HOME_OTHER, HOME_THIRD, HOME_COUNT };

/* A set of types is a bit for each TypeDef's row. */
enum { SPLIT_TYPE_LIMIT = 64 };

struct split {
    const struct module *whole;
    const char *names[HOME_COUNT];
    uint64_t needs[SPLIT_TYPE_LIMIT]; /* all that each type leads to, and itself */
    uint8_t homes[SPLIT_TYPE_LIMIT];
    uint8_t first_homes[SPLIT_TYPE_LIMIT]; /* where a type that has moved on leaves a forwarder */
    bool chained;                          /* a forwarder leads to the next assembly, not straight to the type */
};

/* Readies a module of fewer than SPLIT_TYPE_LIMIT types, all at HOME_PROGRAM: what was internal becomes public, and the
 * members of `program` that other types use go to a new class. With `helpers_too`, all but its observations go there.
 */
void split_start(struct split *split, struct module *whole, const struct row *program, bool helpers_too);

/* Moves a type and all that it needs to `home`, unless they are further on already. */
void split_move(struct split *split, const struct row *type, enum home home);

/* Whether that assembly has a type or a forwarder. */
bool split_fills(const struct split *split, enum home home);

/* One assembly. Its rows keep their ids. */
struct module *split_extract(const struct split *split, enum home home);

/* Removes the references that nothing uses. */
struct module *split_tidy(struct module *module);
