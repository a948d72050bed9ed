/* What the dispatch and race harnesses load: a case's assemblies over the built-in core library. */
#pragma once

#include "lib/typesystem/loader.h"

/* The built-in core library, with all its types loaded. It never changes, so a harness makes one and keeps it. */
struct core_library {
    const struct lookup *lookup;
    const struct loader *loader;
};

struct core_library core_library_load(struct arena *arena);

struct world {
    struct core_library core;
    const struct lookup *main;
    VECTOR(const struct lookup *) references; /* those that open */
    struct bytes schedule;
};

/* Decodes a corpus file, which stays borrowed. NULL if its main assembly does not open. */
const struct world *world_open(struct arena *arena, struct core_library core, struct bytes file);

/* An assembly_resolver over a world. The names of the framework's core assemblies give the core library. */
const struct lookup *world_resolve(void *world, struct bytes name);

/* A new loader that has loaded nothing but the core library. */
struct loader *world_loader(struct arena *arena, const struct world *world);
