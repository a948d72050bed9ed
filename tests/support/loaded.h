/* A sketch in a loader over the built-in core library, and its types and methods by name. */
#pragma once

#include "harnesses/fuzz/oracles/world.h"
#include "lib/typesystem/dispatch.h"
#include "lib/typesystem/layout.h"

struct loaded {
    struct arena *arena;
    struct loader_thread *thread;
    const struct assembly *app;
};

/* One for the whole process. */
struct core_library loaded_core(void);

/* The arguments are those of sketch_case. */
struct loaded loaded_sketch(struct arena *arena, const char *text, const char *library);

/* A type of the sketch, or one of string, object, int and uint; with at most one argument, as in I<A[]>. */
const struct type *loaded_type(struct loaded loaded, const char *name);

/* The first method of that name. */
const struct method *loaded_method(struct loaded loaded, const char *type, const char *name);
