/* A finding: one failure of one target, however often it was seen. */
#pragma once

#include "lib/case/case.h"
#include "lib/case/outcome.h"
#include "lib/typesystem/deviation.h"

/* How likely a maintainer is to act on it, best first. */
enum rank { RANK_VALID, RANK_SKEWED, RANK_ACCEPTED, RANK_MALFORMED };

/* What is known of the best case so far. */
struct standing {
    enum case_class case_class;
    enum acceptance acceptance;
    size_t rows;
    const char *cause; /* see docs/formats.md */
};

struct finding {
    const char *id;
    const char *target, *version;
    enum verdict verdict;
    const char *signature;
    struct standing standing;
    const char *const *knobs; /* NULL unless the case fails only as a program that runs: then its settings */
    uint64_t sightings;
    double run_seconds; /* what one failing run costs */
    bool archived;
    bool is_new; /* first seen since the campaign folder was opened */
};

static inline enum rank standing_rank(const struct standing *standing)
{
    if (standing->case_class != CLASS_MALFORMED)
        return standing->case_class == CLASS_VALID ? RANK_VALID : RANK_SKEWED;
    return standing->acceptance == ACCEPTANCE_YES ? RANK_ACCEPTED : RANK_MALFORMED;
}

struct standing standing_of(const struct check_report *report, enum acceptance acceptance, size_t rows,
                            const char *signature);

/* NULL unless it is a wrong result that a known cause explains. */
const struct deviation_text *finding_known_cause(const struct finding *finding);

/* The target's name and a hash of the verdict and the signature, or of what else tells the finding from others. It is
 * safe as a file name. */
const char *finding_id(struct arena *arena, const char *target, enum verdict verdict, const char *signature);

/* For qsort: best rank first, then those with an archive. Then come wrong results, first those that the specification
 * decides, then other failures, and rejections last. */
int finding_compare(const void *left, const void *right);

const char *rank_name(enum rank rank);
