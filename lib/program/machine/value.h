/* Values, and the memory that holds them. Each remembers enough to tell a defined result from a lucky one. */
#pragma once

#include "lib/typesystem/layout.h"
#include "lib/typesystem/member.h"

struct machine;

/* Why a number may legally be another. It can be copied and computed with, but nothing may depend on it. */
enum doubt {
    DOUBT_NONE,
    DOUBT_UNINITIALIZED,
    DOUBT_PADDING,
    DOUBT_LAYOUT,
    DOUBT_ADDRESS,
    DOUBT_NAN,
    DOUBT_RANGE,
    DOUBT_TIMING,
    DOUBT_EARLIER,
    DOUBT_COUNT,
};

/* One variable, static field, object or value in flight. */
struct block {
    uint8_t *bytes;
    uint8_t *doubts; /* by byte; DOUBT_ADDRESS where a reference or a pointer lies */
    uint32_t size;
    const struct statics *owner; /* the type whose field it is, or whose static constructor made it; or NULL */
    uint32_t last_read;          /* the observation, counted from 1 */
    bool on_heap, pinned, dead, init_only, in_file;
    bool changed;  /* by anything but its owner's static constructor */
    bool unsteady; /* a beforefieldinit constructor writes to it, at a moment of the runtime's choosing */
};

/* `count` values in a row: as far as arithmetic may move a pointer without knowing an automatic layout. */
struct extent {
    const struct type *type;
    uint32_t offset, count;
    bool is_instance; /* the fields of a class, not a reference to it */
};

struct pointer {
    struct block *block;
    int64_t offset;
    const struct type *target; /* NULL after arithmetic */
    struct extent extent;
    bool read_only;
};

struct dimension {
    int32_t lower, length;
};

struct object {
    const struct type *type;
    struct block *block;   /* its fields, its boxed value or its elements */
    bool untimely;         /* of an exception: a beforefieldinit constructor threw it */
    bool read_only_static; /* it has been read from a static readonly field */
    struct {
        const struct dimension *dimensions;
        uint32_t rank, length;
    } array;
    struct {
        struct object *target;
        const struct method *method;
        bool closed;
    } delegate;
    struct bytes text;          /* of a string, in UTF-16 */
    const struct type *meaning; /* of a System.Type */
    const struct field *field;  /* of a field's handle */
    struct object *inner;       /* of an exception */
};

enum value_kind {
    VALUE_VOID,
    VALUE_INT32,
    VALUE_INT64,
    VALUE_NATIVE,
    VALUE_SINGLE,
    VALUE_DOUBLE,
    VALUE_OBJECT,
    VALUE_BYREF,
    VALUE_ADDRESS,  /* a native int that points into a block */
    VALUE_FUNCTION, /* a native int from ldftn or ldvirtftn */
    VALUE_STRUCT,
};

struct value {
    enum value_kind kind : 8;
    enum doubt doubt : 8;
    bool known;              /* of an object: a compiler that inlines could follow it back to its allocation */
    bool dispatched;         /* of a function: it comes from ldvirtftn, so its `this` is always an object */
    const struct type *type; /* of a struct; of an object, what it was last declared to be, or NULL */
    union {
        int64_t integer; /* an int32 is sign-extended */
        double real;
        struct object *object;
        const struct pointer *pointer; /* NULL for a null byref */
        const struct method *method;
        struct block *block; /* of a struct; never written to */
    };
};

static inline struct value value_int32(int64_t number)
{
    return (struct value){.kind = VALUE_INT32, .integer = (int32_t)number};
}

static inline struct value value_object(struct object *object)
{
    return (struct value){.kind = VALUE_OBJECT, .object = object};
}

/* Straight from its allocation. */
static inline struct value value_new_object(struct object *object)
{
    return (struct value){.kind = VALUE_OBJECT, .known = true, .type = object->type, .object = object};
}

static inline struct value value_byref(const struct pointer *pointer)
{
    return (struct value){.kind = VALUE_BYREF, .pointer = pointer};
}

static inline bool value_is_integer(struct value value)
{
    return value.kind >= VALUE_INT32 && value.kind <= VALUE_NATIVE;
}

static inline bool value_is_real(struct value value)
{
    return value.kind == VALUE_SINGLE || value.kind == VALUE_DOUBLE;
}

static inline bool value_is_pointer(struct value value)
{
    return value.kind == VALUE_BYREF || value.kind == VALUE_ADDRESS;
}

/* shape.c */

/* What a program may rely on in the fields of a struct or a class. Other types are one indivisible piece. */
struct shape {
    uint32_t size;
    bool fixed_offsets;     /* of its own fields */
    bool fixed;             /* its size, and the offsets at every depth */
    bool plain;             /* fixed, and free of references and byrefs */
    const uint8_t *padding; /* by byte, whether a copy may lose it; NULL if it loses none */
};

/* Of a variable of that type. */
struct shape machine_shape(struct machine *machine, const struct type *type);

/* Of the fields of a struct or a class. */
struct shape machine_instance_shape(struct machine *machine, const struct type *type);

/* What sizeof gives. */
struct value machine_size_of(struct machine *machine, const struct type *type);

/* memory.c */

/* Zeroed. */
struct block *machine_block(struct machine *machine, uint64_t size, bool on_heap);

/* The value as a variable of `type` would hold it. Gives up if it is of another type. */
struct value machine_coerce(struct machine *machine, struct value value, const struct type *type);

struct value machine_default(struct machine *machine, const struct type *type);
struct value machine_read(struct machine *machine, struct block *block, uint32_t offset, const struct type *type);
void machine_write(struct machine *machine, struct block *block, uint32_t offset, const struct type *type,
                   struct value value);

/* pointer.c */

/* To one of the values that fill the block. */
struct pointer *machine_point_at(struct machine *machine, struct block *block, const struct type *type, uint32_t index);

/* The same place as holding a `type`, or its own type of reference where `type` is one. Gives up if it does not. */
const struct pointer *machine_view(struct machine *machine, const struct pointer *pointer, const struct type *type);

/* Throws on null, and gives up on what is no pointer. */
const struct pointer *machine_pointer_of(struct machine *machine, struct value value);

struct value machine_load(struct machine *machine, const struct pointer *pointer, const struct type *type);
void machine_store(struct machine *machine, const struct pointer *pointer, const struct type *type, struct value value);

struct value machine_pointer_add(struct machine *machine, struct value pointer, struct value bytes);
struct value machine_pointer_difference(struct machine *machine, const struct pointer *left,
                                        const struct pointer *right);

/* A byref as a native int. Gives up if the collector could move what it points at. */
struct value machine_address(struct machine *machine, struct value byref);
