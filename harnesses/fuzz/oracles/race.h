/* The race harness: threads share one loader while the simulated collector runs under them (docs/simulator.md). */
#pragma once

#include "harnesses/fuzz/oracles/world.h"
#include "harnesses/gcsim/gc.h"

struct race_summary {
    struct gc_summary gc;
    uint32_t answers, instances, calls; /* answers compared, instances allocated, calls resolved on them */
};

/* Runs one corpus file, and fails an oracle if anything is wrong. The summary is zero if the file does not open. */
struct race_summary race_run(struct gc *gc, struct core_library core, struct bytes file);
