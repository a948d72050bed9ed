/* The method table as the loader keeps it, and the steps that build it, in the order of CoreCLR's MethodTableBuilder.
 */
#pragma once

#include "lib/typesystem/internal.h"

#define NO_SLOT UINT32_MAX

/* What a slot passes on to derived classes. */
enum slot_trait {
    SLOT_COVARIANT = 1, /* some body has narrowed its return type */
    SLOT_PRESERVED = 2, /* some body has PreserveBaseOverridesAttribute */
    SLOT_LATE = 4,      /* only that attribute has put the present body there */
};

/* A MethodImpl row. */
struct override {
    struct token row;
    const struct method *body;        /* a definition */
    const struct method *declaration; /* on its owner as the overriding definition sees it */
    bool covariant;
};

struct table_record {
    struct method_table table;
    const uint8_t *traits;        /* by slot */
    const uint32_t *method_slots; /* by position among the type's methods; NO_SLOT for those that have none */
    /* By position in the interface map, then by the interface's slot: the slot that this very class maps it to, or
     * NO_SLOT. NULL where it maps nothing. */
    uint32_t **interface_slots;
    const struct override *overrides; /* ordered by body, then by row */
    uint32_t override_count;
    bool has_covariant_slots;
};

static inline const struct table_record *table_record(struct loader_thread *thread, const struct type *type)
{
    return (const struct table_record *)type_method_table(thread, type);
}

/* The slot of a method in its own type, or NO_SLOT. */
uint32_t method_slot(struct loader_thread *thread, const struct method *method);

/* A definition as a member of `type`, which is or derives from its owner. As it is, if the budget is spent. */
const struct method *method_within(struct loader_thread *thread, const struct method *method, const struct type *type);

struct table_builder {
    struct loader_thread *thread;
    const struct type *type;
    const struct hierarchy *hierarchy;
    const struct table_record *base; /* empty if there is none */
    struct method_list methods;
    struct table_record *record;
    struct slot *slots;
    uint8_t *traits;
    uint32_t *method_slots;
};

/* method_table.c */

/* Whether `candidate`, a definition in the type or in a base, has the name and the signature of `wanted`. */
bool table_method_matches(struct table_builder *builder, const struct method *candidate, const struct method *wanted,
                          const struct load_failure **failure);

/* The last slot of the base whose declaration matches `wanted`, or NO_SLOT. */
uint32_t table_find_inherited(struct table_builder *builder, const struct method *wanted, bool public_only,
                              const struct load_failure **failure);

/* The rules that overriding by name and by MethodImpl share. `where` takes the blame. */
const struct load_failure *table_check_override(struct table_builder *builder, const struct method *declaration,
                                                const struct method *body, struct token where);

/* method_impl.c */

const struct load_failure *table_read_overrides(struct table_builder *builder);

/* Puts bodies into the slots of classes, and keeps slots that a MethodImpl has joined in step. */
void table_place_overrides(struct table_builder *builder);

/* With PreserveBaseOverridesAttribute, a MethodImpl also takes the later slots that ran what it replaces. This comes
 * last, so it does not count as implementing an abstract method. */
void table_preserve_base_overrides(struct table_builder *builder);

/* interface_slots.c */

const struct load_failure *table_map_interfaces(struct table_builder *builder);

/* II.12.2: a type that can have instances leaves nothing abstract. */
const struct load_failure *table_check_complete(struct table_builder *builder);

/* The slot that one class maps a slot of the interface at `position` to, or NO_SLOT. */
static inline uint32_t table_mapped_slot(const struct table_record *record, uint32_t position, uint32_t slot)
{
    return record->interface_slots == NULL || record->interface_slots[position] == NULL
               ? NO_SLOT
               : record->interface_slots[position][slot];
}
