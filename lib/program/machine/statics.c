/* Static fields and static constructors (I.8.9.5 and II.10.5.3).
 *
 * A beforefieldinit constructor runs here at the first access, but may run earlier. That cannot show as long as it
 * writes only to what it owns, and reads only what no one has changed since its owner was initialized. */
#include "lib/program/machine/machine.h"

enum initialization { NOT_STARTED, RUNNING, FINISHED, UNKNOWN };

struct static_field {
    struct token token;
    struct block *block;
};

struct statics {
    const struct type *type;
    const struct method *constructor;
    enum initialization state;
    struct object *exception;
    bool mentioned;
    VECTOR(struct static_field) fields;
};

static struct statics *statics_of(struct machine *machine, const struct type *type)
{
    struct statics *statics = machine_recall(machine, BYTES("statics"), type);
    if (statics != NULL)
        return statics;
    statics = ARENA_NEW(machine->arena, struct statics);
    *statics = (struct statics){.type = type, .constructor = machine_find_method(machine, type, ".cctor")};
    statics->state = statics->constructor == NULL ? FINISHED : machine->lost ? UNKNOWN : NOT_STARTED;
    machine_note(machine, BYTES("statics"), type, statics);
    VECTOR_PUSH(machine->arena, machine->statics, statics);
    return statics;
}

static void run_constructor(struct machine *machine, struct statics *statics, bool untimely)
{
    machine_require(machine, statics->constructor->flags & METHOD_RUNTIME_SPECIAL_NAME, "the metadata is malformed");
    struct statics *outer = machine->initializing;
    bool was_untimely = machine->untimely;
    statics->state = RUNNING;
    machine->initializing = statics;
    machine->untimely |= untimely;
    struct object *thrown = machine_try_call(machine, (struct invocation){.method = statics->constructor}, NULL);
    machine->initializing = outer;
    machine->untimely = was_untimely;
    statics->state = FINISHED;
    if (thrown == NULL)
        return;
    statics->exception = machine_allocate(machine, machine_core_type(machine, "System.TypeInitializationException"));
    statics->exception->inner = thrown;
    statics->exception->untimely = untimely;
}

static void initialize(struct machine *machine, struct statics *statics, bool untimely)
{
    machine_require(machine, statics->state != UNKNOWN, machine_doubts[DOUBT_EARLIER]);
    if (statics->constructor == NULL)
        return;
    MACHINE_COVER(machine, AREA_STATICS, statics->state, untimely, statics->exception != NULL, machine_opcode(machine),
                  machine_type_sort(statics->type),
                  machine->initializing == NULL ? 0 : 1 + (machine->initializing == statics));
    if (statics->state == NOT_STARTED)
        run_constructor(machine, statics, untimely);
    if (statics->exception != NULL)
        machine_throw(machine, statics->exception);
}

void machine_initialize(struct machine *machine, const struct type *type)
{
    if (!machine_is_framework(machine, type))
        initialize(machine, statics_of(machine, type), false);
}

/* An instance method of a class relies on a constructor having come first. */
void machine_initialize_for(struct machine *machine, const struct method *method)
{
    const struct type *owner = method->owner;
    if (!(owner->flags & TYPE_BEFORE_FIELD_INIT) &&
        (owner->kind != KIND_CLASS || method->flags & (METHOD_STATIC | METHOD_RUNTIME_SPECIAL_NAME)))
        machine_initialize(machine, owner);
}

void machine_mention_statics(struct machine *machine, const struct type *type)
{
    if (type->flags & TYPE_BEFORE_FIELD_INIT && !machine_is_framework(machine, type))
        statics_of(machine, type)->mentioned = true;
}

void machine_initialize_mentioned(struct machine *machine)
{
    machine_spend(machine, machine->statics.count / 16);
    for (size_t index = 0; index < machine->statics.count; index++) {
        struct statics *statics = machine->statics.items[index];
        if (!statics->mentioned || statics->state != NOT_STARTED)
            continue;
        run_constructor(machine, statics, true);
        machine_require(machine, statics->exception == NULL, machine_doubts[DOUBT_TIMING]);
    }
}

struct bytes machine_field_data(struct machine *machine, const struct field *field)
{
    const struct lookup *lookup = field->owner->assembly->lookup;
    uint32_t address = image_cell(&lookup->image, lookup_child(lookup, TABLE_FIELD_RVA, field->token), FIELD_RVA_RVA);
    struct shape shape = machine_shape(machine, field->type);
    struct bytes data = bytes_slice(pe_at(&lookup->image.pe, address), 0, shape.size);
    machine_require(machine, address != 0 && data.data != NULL && shape.plain, "a field has no usable data");
    return data;
}

static struct block *create_field(struct machine *machine, const struct statics *statics, const struct field *field)
{
    bool has_data = field->flags & FIELD_HAS_RVA;
    struct block *block = machine_block(machine, machine_shape(machine, field->type).size, true);
    block->owner = statics;
    block->pinned = has_data;
    block->in_file = has_data;
    block->init_only = field->flags & FIELD_INIT_ONLY;
    if (has_data)
        memcpy(block->bytes, machine_field_data(machine, field).data, block->size);
    else if (machine->lost)
        memset(block->doubts, DOUBT_EARLIER, block->size);
    return block;
}

struct block *machine_static_field(struct machine *machine, const struct field *field)
{
    machine_require(machine, !machine_is_framework(machine, field->owner), "it uses a static field of the framework");
    struct statics *statics = statics_of(machine, field->owner);
    initialize(machine, statics, field->owner->flags & TYPE_BEFORE_FIELD_INIT);
    machine_spend(machine, statics->fields.count / 16);
    VECTOR_EACH (known, statics->fields)
        if (token_equal(known->token, field->token))
            return known->block;
    struct block *block = create_field(machine, statics, field);
    VECTOR_PUSH(machine->arena, statics->fields, (struct static_field){field->token, block});
    return block;
}

/* Even unoptimized, CoreCLR drops an unused read of a thread's static field along with the constructor that it should
 * start. Which reads count as unused is the JIT's affair. */
void machine_check_dropped_read(struct machine *machine, const struct field *field)
{
    const struct statics *statics = statics_of(machine, field->owner);
    if (statics->state == NOT_STARTED || statics->exception != NULL)
        machine_require(machine,
                        token_is_nil(lookup_attribute(field->owner->assembly->lookup, field->token, "System",
                                                      "ThreadStaticAttribute")),
                        "CoreCLR may skip the static constructor for an unused read of a thread's field");
}

void machine_check_read(struct machine *machine, struct block *block)
{
    if (!machine->untimely)
        block->last_read = (uint32_t)machine->observation + 1;
    bool foreign = machine->untimely && block->on_heap && block->owner != machine->initializing;
    machine_require(machine,
                    !block->unsteady &&
                        !(foreign && (block->changed || block->owner == NULL || block->owner->state == RUNNING)),
                    machine_doubts[DOUBT_TIMING]);
}

void machine_check_write(struct machine *machine, struct block *block)
{
    machine->effects += block->on_heap && block->owner != NULL && !machine->untimely;
    machine_require(machine, !block->in_file, "it writes to a read-only static field");
    if (!block->on_heap || (block->owner == machine->initializing && block->owner != NULL))
        return;
    machine_require(machine, !block->init_only, "it writes to a read-only static field");
    block->changed = true;
    block->unsteady |= machine->untimely;
    machine_require(machine, !machine->untimely || block->last_read != machine->observation + 1,
                    machine_doubts[DOUBT_TIMING]);
}

void machine_lose_statics(struct machine *machine)
{
    machine->lost = true;
    machine->initializing = NULL;
    machine->untimely = false;
    VECTOR_EACH (statics, machine->statics) {
        if ((*statics)->state != FINISHED)
            (*statics)->state = UNKNOWN;
        VECTOR_EACH (field, (*statics)->fields)
            memset(field->block->doubts, DOUBT_EARLIER, field->block->size);
    }
}
