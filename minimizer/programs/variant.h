/* A program while it is being shrunk, and the steps from it to smaller ones that the checker and the model allow. */
#pragma once

#include "harnesses/targets/references.h"
#include "lib/program/program.h"
#include "lib/typesystem/deviation.h"
#include "minimizer/draft.h"

/* What every variant of a suspect must keep. */
struct goal {
    struct references *references;
    const char *observation; /* by name */
    const char *model_sort;  /* of the model's answer; NULL where it cannot tell the suspect's */
    const char *actual_sort; /* NULL where the process stops */
    uint64_t known;
    const struct deviation_text *cause;
    uint64_t imitated; /* the switches that give the wrong answer; without a cause, all known ones */
};

struct variant {
    struct draft draft;
    struct test_case test_case; /* without an entry point */
    uint64_t hash;
    size_t weight; /* what shrinking lowers: files before types, before members, before code */

    /* From variant_passes. */
    enum case_class built_class; /* before its upgrades */
    struct answers predicted;
    size_t observation;
    size_t untold;  /* how many of the answers the model cannot tell */
    bool explained; /* the imitated switches give a wrong answer of the suspect's sort */
};

struct step {
    const struct program_pass *pass;
    struct edit edit;
};

struct steps {
    struct step *items;
    size_t count, capacity;
};

/* The goal and the first variant for a program without an entry point. False if it has no such observation. */
bool variant_start(struct arena *arena, const struct test_case *program, size_t observation,
                   const struct answer *actual, struct goal *goal, struct variant *variant);

/* The passes are numbered, coarse before fine. */
extern const size_t program_pass_count;

/* Whether its edits seldom lose a failure, so that they are made before any run vouches for them. */
bool pass_is_safe(size_t pass);

struct steps variant_steps(struct arena *arena, const struct goal *goal, const struct variant *variant, size_t pass);

/* Makes the step's edit. The draft shares with `base`, and needs variant_finish. */
struct variant variant_edit(struct arena *arena, const struct variant *base, const struct step *step);

/* The same number for the same edit on any variant of one program, wherever other edits have moved its offsets. */
uint64_t step_identity(const struct step *step, const struct variant *base, const struct variant *edited);

/* Whether step_identity needs `edited`. */
bool step_has_offsets(const struct step *step);

size_t draft_weight(const struct draft *draft);

/* Mends and writes an edited variant. False if it is no smaller, or lacks something that a program needs. */
bool variant_finish(struct variant *variant, const struct variant *base, const struct step *step);

/* Fills in what the checker and the model say of a variant that has the observation. */
void variant_measure(struct variant *variant, const struct goal *goal);

/* Whether the checker and the model see no reason why it should not meet the goal, as `base` does. */
bool variant_passes(struct variant *variant, const struct variant *base, const struct goal *goal);
