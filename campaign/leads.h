/* From one target's wrong results to findings and archives. Sightings that a known cause explains are one finding.
 * The others are one finding for each signature, and for each set of other engines that goes wrong on the minimized
 * program too. Threads can share the leads. */
#pragma once

#include "campaign/sighting.h"
#include "campaign/worker.h"

struct leads;

struct leads *leads_open(const struct subject *subject, uint64_t known);
void leads_close(struct leads *leads);

/* Counts a sighting under its finding, and keeps the program if it is worth minimizing. `knobs` must last. */
void leads_sight(struct leads *leads, struct worker *worker, const char *const *knobs, const struct trial *trial,
                 const struct sighting *sighting);

size_t leads_waiting(struct leads *leads);

/* Minimizes up to `count` programs together, and packs their archives. */
void leads_follow(struct leads *leads, struct worker *worker, size_t count);
