/* From the answers of a trial to what went wrong in it. */
#pragma once

#include "harnesses/targets/trial.h"
#include "lib/typesystem/deviation.h"

struct sighting {
    size_t observation;
    const char *signature;
    const struct deviation_text *cause; /* NULL where no known cause explains it */
    bool blames_model;                  /* the model, and not the target, differs from CoreCLR */
};

struct sightings {
    struct sighting *items;
    size_t count, capacity;
};

/* One for each known cause that shows, up to the first difference that none explains: what follows that one may be its
 * doing. An observation counts only if the model could tell its answer, which vouches that it may not vary, and
 * the compiled answer is another. */
struct sightings sightings_of(struct arena *arena, const struct subject *subject, uint64_t known,
                              const struct trial *trial);
