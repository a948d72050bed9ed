/* The dispatch harness: loads a case's types, resolves its references and its virtual calls, and checks the answers. */
#pragma once

#include "harnesses/fuzz/oracles/world.h"

/* What one run did. */
struct dispatch_totals {
    size_t loaded, failed; /* types and member references */
    size_t calls;
    bool exhausted; /* the budget ran out, so the run stopped early and nothing was compared */
};

/* Takes any bytes, does a bounded amount of work, and aborts through ORACLE on a wrong answer. */
struct dispatch_totals dispatch_check(struct core_library core, struct bytes file);
