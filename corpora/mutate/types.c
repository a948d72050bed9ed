/* Random types. */
#include "corpora/mutate/operator.h"

enum { TYPE_DEPTH_LIMIT = 3 };

struct token pick_core_type(struct mutation *mutation, enum element *element, unsigned *arity)
{
    static const struct core_type {
        const char *space, *name;
        bool is_value;
    } types[] = {
        {"System", "Object", false},
        {"System", "ValueType", false},
        {"System", "Enum", false},
        {"System", "Array", false},
        {"System", "String", false},
        {"System", "Delegate", false},
        {"System", "MulticastDelegate", false},
        {"System", "Exception", false},
        {"System", "Attribute", false},
        {"System", "Type", false},
        {"System", "IDisposable", false},
        {"System", "Action", false},
        {"System", "Func`1", false},
        {"System", "IEquatable`1", false},
        {"System", "Void", true},
        {"System", "Int32", true},
        {"System", "IntPtr", true},
        {"System", "Double", true},
        {"System", "Decimal", true},
        {"System", "Guid", true},
        {"System", "DateTime", true},
        {"System", "DayOfWeek", true},
        {"System", "Nullable`1", true},
        {"System", "ValueTuple`2", true},
        {"System", "TypedReference", true},
        {"System", "ArgIterator", true},
        {"System", "RuntimeTypeHandle", true},
        {"System", "RuntimeArgumentHandle", true},
        {"System.Text", "StringBuilder", false},
        {"System.Collections.Generic", "List`1", false},
        {"System.Collections.Generic", "IList`1", false},
        {"System.Collections.Generic", "IEnumerable`1", false},
        {"System.Collections.Generic", "EqualityComparer`1", false},
        {"System.Runtime.InteropServices", "SafeHandle", false},
        {"System.Runtime.InteropServices", "CriticalHandle", false},
        {"System.Runtime.InteropServices", "HandleRef", true},
        {"System.Runtime.CompilerServices", "IsVolatile", false},
        {"System.Runtime.CompilerServices", "IsCopyConstructed", false},
        {"System.Runtime.CompilerServices", "CallConvCdecl", false},
        {"System.Runtime.CompilerServices", "CallConvThiscall", false},
    };
    const struct core_type *type = &RNG_PICK(mutation->rng, types);
    const char *tick = strchr(type->name, '`');
    *element = type->is_value ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS;
    if (arity != NULL)
        *arity = tick == NULL ? 0 : (unsigned)(tick[1] - '0');
    return module_core_type(mutation->module, type->space, type->name);
}

static void write_instance(struct mutation *mutation, struct buffer *out, enum element element, struct token type,
                           unsigned arity, unsigned depth)
{
    if (arity != 0)
        buffer_integer(out, ELEMENT_GENERIC_INSTANCE, 1);
    signature_write_token(out, element, type);
    if (arity != 0)
        buffer_compressed(out, arity);
    while (arity-- != 0)
        write_random_type(mutation, out, depth + 1);
}

void write_named_type(struct mutation *mutation, struct buffer *out, struct token type, unsigned depth)
{
    const struct row *row = module_row(mutation->module, type);
    enum element element =
        row != NULL && module_is_value_type(mutation->module, row) ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS;
    write_instance(mutation, out, element, type, (unsigned)size_min(generic_arity(mutation->module, type), 8), depth);
}

static void write_array_shape(struct mutation *mutation, struct buffer *out)
{
    static const uint8_t ranks[] = {1, 1, 2, 2, 3, 32, 33, 0};
    uint32_t rank = RNG_PICK(mutation->rng, ranks);
    buffer_compressed(out, rank);
    for (int list = 0; list < 2; list++) {
        uint32_t count = rng_below(mutation->rng, size_min(rank, 3) + 1);
        buffer_compressed(out, count);
        while (count-- != 0)
            buffer_compressed(out, rng_below(mutation->rng, 8));
    }
}

static void write_function_pointer(struct mutation *mutation, struct buffer *out, unsigned depth)
{
    static const uint8_t conventions[] = {CONVENTION_DEFAULT,
                                          CONVENTION_C,
                                          CONVENTION_THIS,
                                          CONVENTION_VARARG,
                                          CONVENTION_UNMANAGED,
                                          CONVENTION_HAS_THIS,
                                          CONVENTION_HAS_THIS | CONVENTION_EXPLICIT_THIS};
    uint32_t count = rng_below(mutation->rng, 3);
    buffer_integer(out, RNG_PICK(mutation->rng, conventions), 1);
    buffer_compressed(out, count);
    for (uint32_t index = 0; index <= count; index++)
        write_random_type(mutation, out, depth + 1);
}

void write_random_type(struct mutation *mutation, struct buffer *out, unsigned depth)
{
    static const uint8_t leaves[] = {
        ELEMENT_VOID, ELEMENT_BOOLEAN, ELEMENT_CHAR,       ELEMENT_U1,     ELEMENT_I4,     ELEMENT_I8,
        ELEMENT_R4,   ELEMENT_R8,      ELEMENT_NATIVE_INT, ELEMENT_STRING, ELEMENT_OBJECT, ELEMENT_TYPED_REFERENCE,
    };
    static const uint8_t shapes[] = {
        ELEMENT_CLASS,
        ELEMENT_CLASS,
        ELEMENT_CLASS,
        ELEMENT_VALUE_TYPE,
        ELEMENT_VALUE_TYPE,
        ELEMENT_TYPE_VARIABLE,
        ELEMENT_METHOD_VARIABLE,
        ELEMENT_POINTER,
        ELEMENT_BYREF,
        ELEMENT_VECTOR,
        ELEMENT_ARRAY,
        ELEMENT_FUNCTION_POINTER,
        ELEMENT_REQUIRED_MODIFIER,
    };
    bool leaf = depth >= TYPE_DEPTH_LIMIT || rng_below(mutation->rng, 3) <= depth;
    enum element shape = leaf ? RNG_PICK(mutation->rng, leaves) : RNG_PICK(mutation->rng, shapes);
    if (depth == 0)
        note_site(mutation, shape);

    /* Of the two named shapes, one stands for the module's own types and the other for core types. */
    const struct row *own = shape == ELEMENT_CLASS ? pick_row(mutation, TABLE_TYPE_DEF, NULL) : NULL;
    enum element element;
    unsigned arity;
    if (own != NULL) {
        write_named_type(mutation, out, own->id, depth);
    } else if (shape == ELEMENT_CLASS || shape == ELEMENT_VALUE_TYPE) {
        struct token type = pick_core_type(mutation, &element, &arity);
        write_instance(mutation, out, element, type, arity, depth);
    } else if (shape == ELEMENT_REQUIRED_MODIFIER) {
        signature_write_token(out, shape + rng_below(mutation->rng, 2), pick_core_type(mutation, &element, NULL));
        write_random_type(mutation, out, depth + 1);
    } else {
        buffer_integer(out, shape, 1);
        if (shape == ELEMENT_TYPE_VARIABLE || shape == ELEMENT_METHOD_VARIABLE)
            buffer_compressed(out, rng_one_in(mutation->rng, 4) ? rng_below(mutation->rng, 4) : 0);
        else if (shape == ELEMENT_FUNCTION_POINTER)
            write_function_pointer(mutation, out, depth);
        else if (!leaf)
            write_random_type(mutation, out, depth + 1);
        if (shape == ELEMENT_ARRAY)
            write_array_shape(mutation, out);
    }
}

struct token pick_type(struct mutation *mutation)
{
    enum element element;
    struct buffer signature = {.arena = mutation->arena};
    switch (pick_variant(mutation, 3)) {
    case 0:
        return pick_coded(mutation, CODED_TYPE_DEF_OR_REF);
    case 1:
        return pick_core_type(mutation, &element, NULL);
    default:
        write_random_type(mutation, &signature, 0);
        return module_signature(mutation->module, TABLE_TYPE_SPEC, buffer_bytes(&signature));
    }
}
