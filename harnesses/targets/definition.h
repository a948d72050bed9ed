/* What an INI file says about a target (docs/targets.md), and what the catalog makes of it on this machine. */
#pragma once

#include "harnesses/targets/settings.h"
#include "harnesses/targets/target.h"

enum stage { STAGE_COMPILE, STAGE_LINK, STAGE_RUN, STAGE_COUNT };

/* The two that run a program. */
enum side { SIDE_TARGET, SIDE_REFERENCE };

struct variable {
    const char *name, *value;
};

struct variables {
    struct variable *items;
    size_t count, capacity;
};

struct knob {
    const char *name;
    int layer;
    struct variables values; /* each with its text; the first is the default */
};

struct rule {
    enum verdict verdict;
    GRegex *pattern;
    int layer;
};

struct patterns {
    GRegex **items;
    size_t count, capacity;
};

/* How to read what a program prints. */
struct output_format {
    struct patterns focus, frame, skip, skip_through, mask, varies;
    VECTOR(struct rule) rules; /* in the order in which they are tried */
};

struct folder_source {
    const char *name, *source;
    unsigned before;   /* it applies to major versions below this; 0 for all */
    bool for_programs; /* only running a program needs it */
};

/* How to make a case with an entry point run, and what to compare it with. */
struct program_format {
    const char *commands[STAGE_COUNT], *functions, *reference, *reference_name;
    const char *needs, *upgrades_need, *variants, *lacks; /* lists of words */
    struct patterns compiled, fallback, blame, caveat, unhandled;
    bool follows_coreclr, links_upgrades;
    unsigned batch;
};

struct definition {
    const char *name, *summary;
    const char *argument; /* what names it on a command line */
    const char *home;     /* the folder of a user's file */
    const char *version_command, *hint, *reference_flag, *prunable;
    const char *framework, *quick, *screen, *unsupported, *visible, *causes; /* lists of words */
    const char *setup_files, *setup_command;
    const char *commands[STAGE_COUNT], *resident_arguments;
    bool model, faults_are_fatal;
    unsigned seconds, megabytes;
    VECTOR(struct folder_source) folders;
    struct variables environment;
    VECTOR(struct knob) knobs;
    struct output_format output;
    struct program_format program;
};

enum folder_kind { FOLDER_PACKAGE, FOLDER_PROGRAM, FOLDER_HARNESSES, FOLDER_LOCAL };

struct folder {
    const char *name;
    enum folder_kind kind;
    const char *origin; /* the package or the program */
    const char *inside; /* the rest of the path: empty, or from a slash on */
    const char *path;   /* NULL if it is not there */
};

struct target {
    const struct definition *definition;
    const char *name;
    const char *version; /* of its packages; NULL if it has none, or if the SDK is not there to pick one */
    bool packaged;
    VECTOR(struct folder) folders;
    const char *setup; /* where the result of its [setup] goes */
    const char *missing;
    const char **framework, **quick_knobs, **screen_knobs;
    VECTOR(const char **) program_knobs;

    const char **command;                           /* of the `command` target */
    VECTOR(const struct output_format *) fallbacks; /* the formats that its output may have */

    /* The same with the folders of [program folders] too. It can be missing while this one compiles. */
    struct target *equipped;

    struct target_memory *memory;
};

/* What is learnt about a target by running it, once for all threads. */
struct target_memory {
    GMutex lock;
    GHashTable *controls; /* by knob settings */
    struct runaways *runaways;
    char *version;
};

extern const char *const stage_names[STAGE_COUNT];

/* The definition lives in `arena`, but needs definition_release even after a failure. */
bool definition_read(struct arena *arena, const char *file, struct bytes text, struct definition *definition,
                     GError **error);
void definition_release(struct definition *definition);

/* False for one that only serves as a base. */
bool definition_has_stages(const struct definition *definition);

/* The knob's value under these settings. */
const struct variable *knob_choice(const struct knob *knob, const char *const *knobs);

bool definition_check_knobs(const struct definition *definition, const char *const *knobs, GError **error);

/* A group of the first match, as one harmless line; NULL if none matches. */
const char *patterns_find(struct arena *arena, const struct patterns *patterns, const char *text, int group);

/* The words of a list, which may be NULL. NULL-terminated. */
const char **words_of(struct arena *arena, const char *list);
