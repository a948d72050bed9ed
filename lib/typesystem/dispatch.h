/* Method tables, and which method a virtual call reaches on CoreCLR. */
#pragma once

#include "lib/typesystem/member.h"

/* Both methods are definitions: they belong to the definition of the type or of one of its bases. */
struct slot {
    const struct method *declaration; /* the last that made the slot, or took it by name and kept it */
    const struct method *body;        /* what a call runs */
};

/* Instantiations share the table of their definition, so M(T) and M(string) stay apart where T is string. A class's
 * table starts with the slots of its base. An interface has a slot for each of its virtual instance methods. */
struct method_table {
    const struct load_failure *failure; /* if set, there are no slots */
    const struct slot *slots;
    uint32_t slot_count;
    bool depends_on_order; /* CoreCLR arrives at this table only if the type's bases were loaded before it */
};

/* Never NULL. An array has the table of System.Array, and other types without a definition have an empty one. */
const struct method_table *type_method_table(struct loader_thread *thread, const struct type *type);

enum call_outcome {
    CALL_RESOLVED,
    CALL_UNRELATED,  /* the receiver does not cast to the method's owner */
    CALL_NO_BODY,    /* unimplemented or abstract again: EntryPointNotFoundException */
    CALL_AMBIGUOUS,  /* no default method is the most specific: AmbiguousImplementationException */
    CALL_ARRAY_STUB, /* a generic collection interface on a vector, which the runtime implements itself */
    CALL_CRASH,      /* only where a known cause is imitated */
    CALL_FAILED,     /* a type does not load */
};

struct call_target {
    enum call_outcome outcome;
    const struct method *method;        /* if resolved: on its exact owner, with the call's method arguments */
    const struct load_failure *failure; /* if failed */
};

/* `callvirt method` on an object whose exact type is `receiver`; for a static virtual, `constrained. receiver call`.
 * A method that is not virtual is its own target. */
struct call_target dispatch_call(struct loader_thread *thread, const struct type *receiver,
                                 const struct method *method);

/* What `call` runs: the method, unless a MethodImpl of its own class has taken its slot. */
const struct method *dispatch_direct(struct loader_thread *thread, const struct method *method);

/* What a MemberRef to the method names: the base's method, if such a MethodImpl has taken a slot that it overrides. */
const struct method *dispatch_referenced(struct loader_thread *thread, const struct method *method);

/* Whether the type itself has a MethodImpl for the method on that very interface. */
bool dispatch_overrides_exactly(struct loader_thread *thread, const struct type *type, const struct method *method);

/* Whether one of the type's own methods implements `method` for the interface at `position` of its map. */
bool dispatch_maps_itself(struct loader_thread *thread, const struct type *type, uint32_t position,
                          const struct method *method);

/* A call in a few bits that hold no name, so that calls of one kind look alike in every program. */
struct call_route {
    uint32_t choice; /* how the target came to be the one */
    uint32_t rivals; /* how many others there were, of each kind */
};

/* `target` is what dispatch_call gave, or NULL. */
struct call_route dispatch_route(struct loader_thread *thread, const struct type *receiver, const struct method *method,
                                 const struct method *target);
