/* Where dispatch hands over to the imitations of known causes. Each takes CoreCLR's answer, and gives it back unless a
 * switch that is on leads elsewhere. */
#pragma once

#include "lib/typesystem/table_builder.h"

struct call {
    struct loader_thread *thread;
    const struct type *receiver;
    const struct type *interface;
    const struct method *method; /* a definition */
    bool *twice;                 /* if not NULL, set when one type has two MethodImpls that match */
};

/* False for the exact model, which so runs none of the imitations. */
static inline bool loader_imitates(const struct loader_thread *thread)
{
    return thread->loader->options.deviations != 0 || thread->loader->options.asked != NULL;
}

/* dispatch.c */

/* A method as a target, unless it is abstract. */
struct call_target call_resolved(const struct method *method);

/* Whether an interface is the one that is called, or may stand in for it. */
bool call_accepts(const struct call *call, const struct type *interface, bool by_variance);

/* What one interface offers as a default, or NULL. */
const struct method *call_candidate(const struct call *call, const struct type *interface, bool by_variance);

/* deviation_defaults.c */

struct call_target imitate_default(const struct call *call, struct call_target exact);

/* deviation_interfaces.c */

/* Whether the type, which may be NULL, has that very interface in its map. */
bool has_interface(struct loader_thread *thread, const struct type *type, const struct type *interface);

/* The receiver's slot that implements the method, or NO_SLOT. */
uint32_t imitate_mapping(const struct call *call, uint32_t exact);

/* deviation_slots.c */

uint32_t imitate_called_slot(struct loader_thread *thread, const struct method *method);

/* The definition that a call on a slot runs. NULL for a crash. */
const struct method *imitate_slot(struct loader_thread *thread, const struct type *receiver, uint32_t slot,
                                  const struct method *exact);

/* A virtual method of `owner` with the name and, after substitution, the signature of `wanted`; or NULL. */
enum search { SEARCH_LAST, SEARCH_LAST_PUBLIC, SEARCH_FIRST_PUBLIC };
const struct method *find_namesake(struct loader_thread *thread, const struct type *owner, const struct method *wanted,
                                   enum search search);

/* The slot of a method if the arguments of its owner count in matching it with those of the bases. */
uint32_t slot_after_substitution(struct loader_thread *thread, const struct method *method);
