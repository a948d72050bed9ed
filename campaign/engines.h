/* Runs libFuzzer or AFL++ on a harness for a slice of time. */
#pragma once

#include "campaign/corpus.h"
#include "campaign/parents.h"

enum engine { ENGINE_LIBFUZZER, ENGINE_AFL, ENGINE_COUNT };

struct engine_slice {
    enum engine engine;
    const char *harness;
    double seconds;
    uint64_t seed;
    const struct parents *parents;
    struct corpus *corpus; /* gives a sample to start from, and takes what the engine keeps */
};

struct engine_result {
    uint64_t runs;
    VECTOR(struct bytes) failures; /* inputs on which the harness crashed or hung */
    const char *problem;           /* why the engine did not run; NULL if it did */
};

/* Fails only when the corpus cannot be written. */
bool engine_run(struct arena *arena, const struct engine_slice *slice, struct engine_result *result, GError **error);

const char *engine_name(enum engine engine);
