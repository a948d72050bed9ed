/* What one thread of a campaign works with. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/corpus.h"
#include "campaign/parents.h"
#include "lib/base/rng.h"

#include <stdatomic.h>

/* The hangs that were given the full time, shared by all workers. */
struct patience {
    GMutex mutex;
    GHashTable *tried;
};

struct worker {
    const struct campaign_options *options;
    const struct parents *parents;
    struct corpus *corpus;
    struct patience *patience;
    struct crew *crew;
    struct rng rng;
    atomic_uint_fast64_t real_runs, model_runs;
    GError *error; /* once set, the campaign ends */
};

/* How a campaign runs a target while it searches and minimizes. */
static inline struct run_options quick_options(const struct subject *subject)
{
    return (struct run_options){.knobs = target_quick_knobs(subject->target), .impatient = true};
}

/* How it runs the programs that it has generated. */
static inline struct run_options program_options(const char *const *knobs)
{
    return (struct run_options){.knobs = knobs, .impatient = true, .compares = true, .generated = true};
}

static inline void worker_count_runs(struct worker *worker, const struct subject *subject, uint64_t runs)
{
    *(target_is_model(subject->target) ? &worker->model_runs : &worker->real_runs) += runs;
    store_count_runs(worker->options->store, subject->label, runs);
}
