/* Known causes of wrong code. Each is a switch that makes the model answer as a faulty compiler does (docs/causes.md).
 */
#pragma once

#include "lib/typesystem/loader.h"

/* Whose answer the specification asks for. */
enum ruling { RULING_OPEN, RULING_RUNTIME, RULING_COMPILER };

/* CAUSE(enumerator, name, clause, ruling, issue, summary). General causes come first: of two that each explain an
 * answer the earlier takes the blame, and of two that it takes together the later. */
// clang-format off
#define DEVIATIONS(CAUSE) \
    CAUSE(NAME_BEATS_DEFAULT, "name-beats-inherited-default", "II.12.2", RULING_RUNTIME, NULL, \
          "a method implements an inherited interface by name, although the base class uses a default method") \
    CAUSE(GENERIC_OVERRIDE_IGNORED, "generic-override-ignored", "II.10.3.2", RULING_RUNTIME, NULL, \
          "a MethodImpl for a generic virtual method of a class has no effect") \
    CAUSE(NAMED_BODY_CALLED, "named-body-called", "III.3.19", RULING_COMPILER, NULL, \
          "a direct call runs the method that it names, although a MethodImpl of the same class takes its slot") \
    CAUSE(DISPLACED_METHOD_BOUND, "displaced-method-bound", "II.22.25", RULING_OPEN, NULL, \
          "a reference to an override whose slot a MethodImpl takes runs that MethodImpl's body, and not the base's method") \
    CAUSE(SEALED_CALL_DIRECT, "sealed-call-skips-override", "II.10.3.2", RULING_RUNTIME, NULL, \
          "a method that seems sealed is called directly, although a MethodImpl of its class takes its slot") \
    CAUSE(JOINED_SLOTS, "joined-slots-lost", "II.10.3.4", RULING_OPEN, "dotnet/runtime#111991", \
          "a call does not follow a chain of MethodImpls between the slots of classes as the runtime does") \
    CAUSE(OVERRIDDEN_AFTER_SUBSTITUTION, "overridden-after-substitution", "II.9.9", RULING_RUNTIME, NULL, \
          "a method overrides another whose signature is the same only with the type arguments of a derived class") \
    CAUSE(MAPPED_AFTER_SUBSTITUTION, "mapped-after-substitution", "II.12.2", RULING_RUNTIME, NULL, \
          "an interface method is mapped on the instantiated class and not on the open one") \
    CAUSE(GENERIC_TABLE_FLAT, "generic-table-flat", "II.12.2", RULING_RUNTIME, NULL, \
          "for a generic interface method, what a base class implements beats what a derived one does") \
    CAUSE(AMBIGUITY_RETRIED, "ambiguity-retried-by-variance", "addenda", RULING_RUNTIME, NULL, \
          "an ambiguous default method of a variant interface is called as the first one that fits by variance") \
    CAUSE(STATIC_FAILURE_AS_BAD_IMAGE, "static-failure-as-bad-image", "addenda", RULING_OPEN, NULL, \
          "an ambiguous or abstract static virtual call throws BadImageFormatException or TypeLoadException") \
    CAUSE(FIRST_VARIANT_DEFAULT, "first-variant-default", "addenda", RULING_OPEN, NULL, \
          "of several default methods that fit by variance, the one for the first interface in the map is taken") \
    CAUSE(AMBIGUITY_FORGOTTEN, "ambiguity-forgotten", "addenda", RULING_RUNTIME, NULL, \
          "a default method that overrides one of two rivals is called, although the other rival remains") \
    CAUSE(SPECIFIC_WITHOUT_VARIANCE, "specific-without-variance", "addenda", RULING_COMPILER, NULL, \
          "a default method does not beat another whose interface its own only casts to by variance") \
    CAUSE(DEFAULT_BEFORE_SUBSTITUTION, "default-before-substitution", "addenda", RULING_RUNTIME, NULL, \
          "a default method is chosen on the open class, without those that the type arguments bring in") \
    CAUSE(POINTER_ON_SHARED_FORM, "pointer-on-shared-form", "III.4.18", RULING_RUNTIME, NULL, \
          "outside a delegate, ldvirtftn looks for the interface with __Canon in place of its arguments") \
    CAUSE(FOLDED_CALLI, "calli-without-context", "III.3.20", RULING_RUNTIME, NULL, \
          "calli straight after ldftn of a shared generic method crashes") \
    CAUSE(DELEGATE_WITHOUT_CONTEXT, "delegate-without-context", "II.14.6", RULING_RUNTIME, NULL, \
          "a delegate bound without dispatch to a method of a shared generic interface loses its generic context") \
    CAUSE(DELEGATE_TO_GENERIC_OVERRIDE, "delegate-to-generic-override", "III.4.18", RULING_RUNTIME, NULL, \
          "a delegate from ldvirtftn of an overriding generic method crashes or throws InvalidCastException") \
    CAUSE(GENERIC_LOOKUP_CRASH, "generic-lookup-crash", "addenda", RULING_RUNTIME, NULL, \
          "a call of a generic method that is ambiguous or abstract again crashes and does not throw") \
    CAUSE(STATIC_ON_INTERFACE, "static-on-interface", "addenda", RULING_OPEN, NULL, \
          "a static virtual call that is constrained to an interface throws TypeLoadException") \
    CAUSE(STATIC_IN_GENERIC_VIRTUAL, "static-in-generic-virtual", "addenda", RULING_RUNTIME, NULL, \
          "a generic static virtual call in a shared generic virtual method crashes") \
    CAUSE(VARIANT_STATIC_UNINSTANTIATED, "variant-static-uninstantiated", "addenda", RULING_RUNTIME, NULL, \
          "a generic static virtual method that is found by variance loses its type arguments") \
    CAUSE(CONSTRAINED_EXACTLY, "constrained-exactly", "III.2.1", RULING_COMPILER, "dotnet/runtime#111191", \
          "in shared code, a struct with two like interfaces is boxed exactly where it lacks the method") \
    CAUSE(CONSTANT_CAST_DROPPED, "constant-cast-dropped", "III.4.3", RULING_RUNTIME, NULL, \
          "a cast of a string literal, a type or the object in a static readonly field does not throw") \
    CAUSE(NULL_POINTER_UNCHECKED, "null-ldvirtftn-unchecked", "III.4.18", RULING_RUNTIME, NULL, \
          "ldvirtftn on null does not throw where the compiler knows the target") \
    CAUSE(NULL_POINTER_CRASH, "null-ldvirtftn-crash", "III.4.18", RULING_RUNTIME, NULL, \
          "ldvirtftn on null crashes the process") \
    CAUSE(NULL_TYPE_TEST, "null-type-test-folded", "III.4.2", RULING_RUNTIME, NULL, \
          "GetType on null does not throw where its result is compared with a type") \
    CAUSE(NEAREST_METHOD_BOUND, "nearest-method-bound", "II.22.25", RULING_OPEN, NULL, \
          "a reference binds to the nearest inherited method, although a base has a virtual one like it") \
    CAUSE(FIELD_BY_NAME, "field-bound-by-name", "II.22.25", RULING_RUNTIME, "dotnet/runtime#126781", \
          "a reference to a field binds to the first field of that name, whatever its type") \
    CAUSE(ARRAY_TAKEN_FOR_SEALED, "array-taken-for-sealed", "II.14.2", RULING_RUNTIME, NULL, \
          "a general array of arrays is not checked for the type of its elements") \
    CAUSE(ARRAY_CHECKED_FIRST, "array-checked-before-value", "I.12.6.4", RULING_RUNTIME, "dotnet/runtime#133717", \
          "a store into a general array checks for null and the bounds before it computes the value") \
    CAUSE(UNALLOCATED_SUBCLASS, "unallocated-subclass-ignored", "III.4.9", RULING_RUNTIME, NULL, \
          "an array of a derived class that is never allocated passes for an array of its base") \
    CAUSE(UNALLOCATED_ELEMENT, "unallocated-element-uncastable", "I.8.7.1", RULING_RUNTIME, NULL, \
          "an array of a type that is never allocated does not cast by the interfaces of that type") \
    CAUSE(POINTER_SIGN_IGNORED, "pointer-sign-ignored", "I.8.7.1", RULING_RUNTIME, NULL, \
          "an array of pointers casts to an array of pointers to the integer type of the other sign") \
    CAUSE(BOUNDS_IGNORED, "overload-bounds-ignored", "II.23.2.13", RULING_OPEN, NULL, \
          "generic virtual methods that differ only in the bounds of an array are mixed up") \
    CAUSE(PACKED_REFERENCES, "packed-references-unaligned", "II.10.7", RULING_OPEN, NULL, \
          "a packed explicit layout that holds references is smaller than the runtime needs it to be") \
    CAUSE(LAYOUT_UNDER_LAYOUT, "derived-layout-misplaced", "II.10.7", RULING_OPEN, NULL, \
          "under a base class with a layout, fields lie elsewhere than the runtime puts them") \
    CAUSE(ABSTRACT_CREATED, "abstract-class-created", "III.4.21", RULING_RUNTIME, NULL, \
          "newobj does not throw InvalidOperationException for a class that another assembly has made abstract") \
    CAUSE(OTHER_LOAD_EXCEPTION, "other-load-exception", "III.4", RULING_OPEN, NULL, \
          "a reference that another assembly has broken throws, but not the exception that CoreCLR throws") \
    CAUSE(MISSING_UNNOTICED, "missing-reference-unnoticed", "I.12.4.2.1", RULING_RUNTIME, NULL, \
          "an instruction runs although a type, member or assembly that it names is missing") \
    CAUSE(CONSTRAINT_UNCHECKED, "constraint-unchecked", "II.9.11", RULING_RUNTIME, NULL, \
          "an instantiation is used although it breaks a constraint that another assembly has added") \
    CAUSE(BROKEN_TYPE_USED, "broken-type-used", "I.12.4.2.1", RULING_RUNTIME, NULL, \
          "a type is used although it disagrees with another assembly and cannot load")
// clang-format on

enum deviation {
#define CAUSE(enumerator, name, clause, ruling, issue, summary) DEVIATION_##enumerator,
    DEVIATIONS(CAUSE)
#undef CAUSE
        DEVIATION_COUNT
};

/* Where a compiler goes on with what should not load, the model cannot follow. A switch then gives up with one of these
 * reasons, which stands for any answer but a crash, for a crash too, or for any exception of loading. */
#define DEVIATION_ANY_ANSWER "any answer"
#define DEVIATION_ANY_END "any answer or a crash"
#define DEVIATION_ANY_LOAD_EXCEPTION "any exception of loading"

struct deviation_text {
    const char *name;     /* what findings and definitions call it; it never changes */
    const char *summary;  /* what the compiler does, in one line */
    const char *clause;   /* of ECMA-335, or "addenda" */
    bool specified;       /* whether that clause says that CoreCLR's answer is the right one */
    bool runtime_departs; /* whether it says that the compiler's is, so that the fault is CoreCLR's */
    const char *issue;    /* such as dotnet/runtime#1; NULL if none is known */
};

/* By bit of a set of deviations. */
extern const struct deviation_text deviation_texts[];
extern const size_t deviation_count;

/* NULL for an unknown name. */
const struct deviation_text *deviation_find(const char *name);

static inline uint64_t deviation_bit(const struct deviation_text *deviation)
{
    return (uint64_t)1 << (deviation - deviation_texts);
}

/* Whether the thread's loader imitates it. Ask last in a condition: only the switches that a program asks about are
 * tried on it. */
bool deviates(const struct loader_thread *thread, enum deviation deviation);
