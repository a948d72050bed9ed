/* The type loader: a set of assemblies and all that is known of their types. docs/typesystem.md describes it.
 *
 * Everything is worked out on first use, never changes or moves afterwards, and is the same whoever asks first. Any
 * number of threads or fibers share a loader, each through a loader_thread of its own. */
#pragma once

#include "lib/metadata/lookup.h"
#include "lib/sync/sync.h"
#include "lib/typesystem/failure.h"

/* The assembly with that simple name, or NULL. It gives the same answer each time, on any of the loader's threads. */
typedef const struct lookup *assembly_resolver(void *context, struct bytes name);

struct loader_options {
    const struct lookup *core; /* defines System.Object; if NULL, built-in types fail as missing */
    assembly_resolver *resolve;
    void *context;
    /* Optional: a loader with the same core library that no thread uses any more, and whose assemblies refer to none of
     * the new ones. What it has loaded is used as it is, and it is never written to. */
    const struct loader *shared;
    /* The known causes (deviation.h) to imitate, a bit each. With none, the loader answers as CoreCLR does. */
    uint64_t deviations;
    uint64_t *asked; /* optional, for a loader with one thread: gains the bit of each cause that could matter */
};

/* What a thread loads goes into its arena and is seen by all, so every such arena must last as long as the loader is
 * used. Start one as `{loader, &(struct sync_thread){.arena = arena}, LOADER_WORK}`. */
struct loader_thread {
    struct loader *loader;
    struct sync_thread *sync;
    /* Steps left; time and memory grow in step with them. At 0, whatever is not known yet fails with LOAD_OUT_OF_WORK
     * or gives no answer, and nothing is remembered. The caller may add more between calls. */
    uint64_t work;
};

enum { LOADER_WORK = 20 * 1000 * 1000 }; /* several times what the largest framework assembly takes */

struct assembly {
    const struct lookup *lookup;
};

/* Cheap: nothing is loaded yet. */
struct loader *loader_create(struct arena *arena, struct loader_options options);

/* The core library for `user`: itself if it is one, or else the first of the usual names that defines System.Object. */
const struct lookup *loader_find_core(const struct lookup *user, assembly_resolver *resolve, void *context);

/* The one assembly for a lookup, which stays borrowed. */
const struct assembly *loader_assembly(struct loader_thread *thread, const struct lookup *lookup);

/* Simple names of assemblies ignore case. */
bool assembly_names_equal(struct bytes left, struct bytes right);

static inline bool loader_exhausted(const struct loader_thread *thread)
{
    return thread->work == 0;
}
