/* Why a type or a member does not load. These are the type-load rules of `check`. */
#pragma once

#include "lib/metadata/token.h"

/* RULE(enumerator, name, section of ECMA-335, reason). "addenda" is the runtime's Ecma-335-Augments. */
// clang-format off
#define LOAD_RULES(RULE) \
    RULE(BAD_TOKEN, "bad-token", "II.22", "a token names no row of a table that it may name") \
    RULE(BAD_SIGNATURE, "bad-signature", "II.23.2", "a signature is malformed or of the wrong kind") \
    RULE(BAD_VARIABLE, "bad-variable", "II.9.4", "a signature names a generic parameter that is not there") \
    RULE(MISSING_ASSEMBLY, "missing-assembly", "II.6.3", "a referenced assembly or module is not found") \
    RULE(MISSING_TYPE, "missing-type", "II.22.38", "a referenced type is not found") \
    RULE(MISSING_CORE_TYPE, "missing-core-type", "IV.5", "the core library lacks a built-in type") \
    RULE(MISSING_METHOD, "missing-method", "II.22.25", "a referenced method is not found") \
    RULE(MISSING_FIELD, "missing-field", "II.22.25", "a referenced field is not found") \
    RULE(FORWARDER_LOOP, "forwarder-loop", "II.22.14", "type forwarders go round in a loop") \
    RULE(NESTING_LOOP, "nesting-loop", "II.22.32", "a type is nested in itself") \
    RULE(TYPE_SPEC_IN_SIGNATURE, "type-spec-in-signature", "II.23.2.8", "a signature names a TypeSpec as a class") \
    RULE(KIND_MISMATCH, "kind-mismatch", "II.23.2.12", "a signature calls a class a value type, or the reverse") \
    RULE(ARGUMENT_COUNT, "argument-count", "II.9.4", "the number of generic arguments is wrong") \
    RULE(BAD_ARGUMENT, "bad-argument", "II.9.4", "a pointer, a byref or void is a generic argument") \
    RULE(BAD_ELEMENT, "bad-element", "II.14", "an array, pointer or byref has an element type or rank that it may not have") \
    RULE(CONSTRAINT, "constraint", "II.9.11", "a generic argument breaks its parameter's constraints") \
    RULE(CONSTRAINT_LOOP, "constraint-loop", "II.9.11", "a generic parameter is constrained by itself") \
    RULE(VARIANCE_OWNER, "variance-owner", "II.9.5", "only interfaces and delegates have variant parameters") \
    RULE(VARIANCE_POSITION, "variance-position", "II.9.7", "a variant parameter stands where its variance is unsafe") \
    RULE(INHERITANCE_LOOP, "inheritance-loop", "II.22.37", "a type is its own base or interface") \
    RULE(EXPANDING_GENERIC, "expanding-generic", "II.9.2", "a generic type inherits from ever larger instantiations") \
    RULE(NO_BASE, "no-base", "II.22.37", "a class other than System.Object has no base") \
    RULE(BAD_BASE, "bad-base", "II.22.37", "the base is not a class that this type may extend") \
    RULE(SEALED_BASE, "sealed-base", "II.10.1.4", "the base is sealed") \
    RULE(INTERFACE_BASE, "interface-base", "II.22.37", "the base is an interface") \
    RULE(NOT_AN_INTERFACE, "not-an-interface", "II.22.23", "an implemented type is not an interface") \
    RULE(INTERFACES_COINCIDE, "interfaces-coincide", "II.12.2", "generic arguments make two interfaces that one type lists the same") \
    RULE(INACCESSIBLE, "inaccessible", "I.8.5.3", "a base, interface, constraint, field type or overridden method is not accessible") \
    RULE(BAD_TYPE_FLAGS, "bad-type-flags", "II.22.37", "the flags do not suit this kind of type") \
    RULE(BAD_ENUM, "bad-enum", "II.14.3", "an enum needs one primitive instance field and no methods") \
    RULE(BAD_DELEGATE, "bad-delegate", "II.14.6", "a delegate is not sealed or has a runtime method that is unknown") \
    RULE(BAD_METHOD, "bad-method", "II.22.26", "a method's flags, name and signature do not agree") \
    RULE(BAD_FIELD, "bad-field", "II.22.15", "a field has flags or a type that it may not have here") \
    RULE(ABSTRACT_IN_CONCRETE, "abstract-in-concrete", "II.22.26", "a type that is not abstract has an abstract method") \
    RULE(UNIMPLEMENTED, "unimplemented", "II.12.2", "an inherited abstract or interface method has no implementation") \
    RULE(FINAL_OVERRIDDEN, "final-overridden", "II.10.3.1", "a final method is overridden") \
    RULE(ACCESS_REDUCED, "access-reduced", "II.10.3.3", "an override is less accessible than what it overrides") \
    RULE(STRICTER_CONSTRAINTS, "stricter-constraints", "II.9.9", "an override adds constraints to a generic method") \
    RULE(OVERRIDE_BODY, "override-body", "II.22.27", "a MethodImpl's body is not a suitable method of its class") \
    RULE(OVERRIDE_DECLARATION, "override-declaration", "II.22.27", "a MethodImpl overrides no virtual method of a base or interface") \
    RULE(OVERRIDE_SIGNATURE, "override-signature", "II.22.27", "a MethodImpl's two signatures differ") \
    RULE(OVERRIDE_TWICE, "override-twice", "II.22.27", "two MethodImpls of a class override one method") \
    RULE(COVARIANT_RETURN, "covariant-return", "addenda", "an override's return type does not fit the overridden one") \
    RULE(CONTAINS_ITSELF, "contains-itself", "II.10.7", "a value type contains itself") \
    RULE(BYREF_LIKE_FIELD, "byref-like-field", "addenda", "only byref-like types hold byrefs and byref-like values") \
    RULE(BAD_LAYOUT, "bad-layout", "II.10.1.2", "the layout kind does not suit the type or its base") \
    RULE(BAD_PACKING, "bad-packing", "II.22.8", "the packing is not a power of two up to 128") \
    RULE(MISSING_OFFSET, "missing-offset", "II.22.16", "a field of an explicit layout has no usable offset") \
    RULE(MISPLACED_REFERENCE, "misplaced-reference", "II.10.7", "a reference is misaligned or overlaps other data") \
    RULE(BAD_INLINE_ARRAY, "bad-inline-array", "addenda", "an inline array needs one field, a length and no explicit layout") \
    RULE(TOO_LARGE, "too-large", "II.22.8", "a type is larger or has more members than the runtime allows") \
    RULE(TOO_DEEP, "too-deep", "budget", "a type is nested or derived more deeply than the loader follows") \
    RULE(OUT_OF_WORK, "out-of-work", "budget", "loading takes more work than the loader was given")
// clang-format on

enum load_rule {
#define RULE(enumerator, name, section, reason) LOAD_##enumerator,
    LOAD_RULES(RULE)
#undef RULE
        LOAD_RULE_COUNT
};

struct load_rule_text {
    const char *name, *section, *reason;
};

extern const struct load_rule_text load_rules[LOAD_RULE_COUNT];

enum load_blame {
    BLAME_OWN,    /* `assembly` breaks the rule by itself: it is malformed */
    BLAME_SKEW,   /* it disagrees with another assembly, or that one is missing */
    BLAME_BUDGET, /* the loader gave up; nothing is known to be wrong */
};

/* Whatever needs a failed type fails with the same failure, so `assembly` need not be the one that was asked about. */
struct load_failure {
    enum load_rule rule;
    enum load_blame blame;
    const struct assembly *assembly; /* NULL for a spent budget, and where no row is at fault */
    struct token token;              /* the row at fault, in that assembly */
    const char *exception;           /* what CoreCLR throws, where that is not usual for the rule; else NULL */
};
