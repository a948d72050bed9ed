/* Signatures (ECMA-335 II.23.2) as trees whose nodes know their bytes. The parser takes the shape alone: which element
 * may stand where, such as a `void` field, is for the checker to say. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"
#include "lib/metadata/schema.h"

enum { SIGNATURE_DEPTH_LIMIT = 128 };

/* II.23.1.16. */
enum element {
    ELEMENT_ROOT = 0x00, /* not stored: the node of a whole field, method, property, locals or instantiation blob */
    ELEMENT_VOID,
    ELEMENT_BOOLEAN,
    ELEMENT_CHAR,
    ELEMENT_I1,
    ELEMENT_U1,
    ELEMENT_I2,
    ELEMENT_U2,
    ELEMENT_I4,
    ELEMENT_U4,
    ELEMENT_I8,
    ELEMENT_U8,
    ELEMENT_R4,
    ELEMENT_R8,
    ELEMENT_STRING,
    ELEMENT_POINTER,
    ELEMENT_BYREF,
    ELEMENT_VALUE_TYPE,
    ELEMENT_CLASS,
    ELEMENT_TYPE_VARIABLE,
    ELEMENT_ARRAY,
    ELEMENT_GENERIC_INSTANCE,
    ELEMENT_TYPED_REFERENCE,
    ELEMENT_NATIVE_INT = 0x18,
    ELEMENT_NATIVE_UINT,
    ELEMENT_FUNCTION_POINTER = 0x1B,
    ELEMENT_OBJECT,
    ELEMENT_VECTOR,
    ELEMENT_METHOD_VARIABLE,
    ELEMENT_REQUIRED_MODIFIER,
    ELEMENT_OPTIONAL_MODIFIER,
    ELEMENT_SENTINEL = 0x41,
    ELEMENT_PINNED = 0x45,
};

enum convention {
    CONVENTION_MASK = 0x0F,
    CONVENTION_DEFAULT = 0x0,
    CONVENTION_C,
    CONVENTION_STANDARD,
    CONVENTION_THIS,
    CONVENTION_FAST,
    CONVENTION_VARARG,
    CONVENTION_FIELD,
    CONVENTION_LOCALS,
    CONVENTION_PROPERTY,
    CONVENTION_UNMANAGED,
    CONVENTION_INSTANTIATION,
    CONVENTION_GENERIC = 0x10,
    CONVENTION_HAS_THIS = 0x20,
    CONVENTION_EXPLICIT_THIS = 0x40,
};

/* Children by element:
 *   pointer, byref, vector, array, modifier, pinned, sentinel   the type that follows
 *   generic instance                                            the generic type, then the arguments
 *   function pointer, method or property root                   the return type, then the parameters
 *   field root                                                  the type
 *   locals or instantiation root                                the types */
struct signature_node {
    enum element element;
    uint8_t convention;  /* of a root or a function pointer */
    uint32_t number;     /* a variable's index, an array's rank, or a method's count of generic parameters */
    struct token token;  /* of a class, value type or modifier; may name no row */
    uint32_t start, end; /* the node with its children, in the blob */
    uint32_t head_end;   /* where the element's own operand ends; a token lies in [start + 1, head_end) */
    uint32_t child_count;
    struct bytes shape; /* of an array: rank, sizes and lower bounds as stored (II.23.2.13) */
    struct signature_node *child, *sibling;
    struct signature_node *next; /* the node that starts next in the blob */
};

#define SIGNATURE_EACH_CHILD(name, node)                                                                               \
    for (const struct signature_node *name = (node)->child; (name) != NULL; (name) = (name)->sibling) /* NOLINT */

/* Every node of a parsed blob, in the order of their bytes. */
#define SIGNATURE_EACH_NODE(name, root)                                                                                \
    for (const struct signature_node *name = (root); (name) != NULL; (name) = (name)->next) /* NOLINT */

/* NULL on failure. A type signature gives the type's node. For every other kind the blob's first byte decides the
 * grammar, so callers look at the root's convention. Bytes past the root's end are left alone. */
const struct signature_node *signature_parse(struct arena *arena, struct bytes blob, enum blob_kind kind,
                                             struct error *error);

/* Steps over modifiers, `pinned` and the vararg sentinel. */
const struct signature_node *signature_unmodified(const struct signature_node *node);

static inline bool signature_has_token(const struct signature_node *node)
{
    return node->element == ELEMENT_CLASS || node->element == ELEMENT_VALUE_TYPE ||
           node->element == ELEMENT_REQUIRED_MODIFIER || node->element == ELEMENT_OPTIONAL_MODIFIER;
}

/* The size of a fixed-size primitive on a 64-bit target, or 0 for any other element. */
uint32_t element_size(enum element element);

/* Appends an element that takes a token, and the token. */
void signature_write_token(struct buffer *out, enum element element, struct token token);

/* Appends the start of a root or a function pointer, from its convention to its first child. */
void signature_write_head(struct buffer *out, uint8_t convention, uint32_t generic_count, uint32_t child_count);

/* The blob with its tokens mapped: the same bytes if none changes. A malformed blob is mapped up to its fault. */
struct bytes signature_map_tokens(struct arena *arena, struct bytes blob, enum blob_kind kind, token_mapper *map,
                                  void *context);
