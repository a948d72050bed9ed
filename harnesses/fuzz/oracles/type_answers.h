/* What must hold of the type loader's answers about a type that loads. Each aborts through ORACLE if it does not,
 * and claims nothing once the thread's budget is spent. */
#pragma once

#include "harnesses/fuzz/oracles/oracle.h"
#include "lib/typesystem/dispatch.h"
#include "lib/typesystem/layout.h"

/* The condition comes first, because working it out may spend the last of the budget. */
#define ORACLE_UNLESS_EXHAUSTED(thread, condition, claim) ORACLE((condition) || loader_exhausted(thread), claim)

void oracle_layout(struct loader_thread *thread, const struct type *type, const struct layout *layout);
void oracle_method_table(struct loader_thread *thread, const struct type *type, const struct method_table *table);

/* The type against itself, its base and its interface map. */
void oracle_hierarchy(struct loader_thread *thread, const struct type *type);

/* `casts` is the answer to whether `from` casts to `interface`. */
void oracle_cast(struct loader_thread *thread, const struct type *from, const struct type *interface, bool casts);

/* `receiver` casts to the owner of `method`, which is virtual, and is an interface only if the method is static. */
void oracle_call(struct loader_thread *thread, const struct type *receiver, const struct method *method,
                 struct call_target target);
