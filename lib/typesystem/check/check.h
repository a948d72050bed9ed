/* The validity rules, and the class that they give an assembly. docs/check.md lists the rules. */
#pragma once

#include "lib/typesystem/loader.h"

/* Best first. */
enum case_class { CLASS_VALID, CLASS_SKEWED, CLASS_MALFORMED };

enum { CHECK_BROKEN_LIMIT = 100 };

/* Only `name` and `file` hold anything from the input. */
struct broken_rule {
    const char *rule, *section, *text;
    const char *detail;         /* the column, the opcode or the reader's or loader's reason; may be NULL */
    enum case_class case_class; /* skewed or malformed */
    struct token token;         /* the row at fault; nil for the file as a whole */
    const char *name;           /* of that row, as harmless text; NULL if it has none */
    int32_t offset;             /* in the method's code, or -1 */
    const char *file;           /* the name of the carried reference at fault; NULL for the assembly itself */
};

/* Checks run in stages, and a stage that finds a fault is the last, since what follows would only repeat it. */
struct check_report {
    enum case_class case_class;
    size_t rows;
    VECTOR(struct broken_rule) broken; /* at most CHECK_BROKEN_LIMIT; empty exactly when the class is valid */
};

/* Applies every rule that needs no other assembly, so the class is valid or malformed. Safe on any image, in time and
 * memory that grow in step with it. */
struct check_report check_alone(struct arena *arena, const struct lookup *lookup);

/* Applies every rule, those of type loading too. What breaks only in the light of other assemblies makes the class
 * skewed. `options.core` may be NULL. */
struct check_report check_with(struct arena *arena, const struct lookup *lookup, struct loader_options options);

/* The report for a file that lookup_open refuses with `error`. */
struct check_report check_unreadable(struct arena *arena, struct error error);

/* One harmless line for people: the rule, its section, the place and what is wrong. */
const char *broken_rule_line(struct arena *arena, const struct broken_rule *broken);

const char *class_name(enum case_class case_class);
