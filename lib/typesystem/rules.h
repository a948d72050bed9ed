/* The rules that type_load applies on top of a type's hierarchy, method table and layout. */
#pragma once

#include "lib/typesystem/internal.h"

/* Whether a method of an interface is there to implement another, or to make it abstract again. */
bool method_is_override_body(struct loader_thread *thread, const struct method *method);

/* access.c */

/* Whether `user` sees the internals of `owner`. */
bool assembly_sees_internals(struct loader_thread *thread, const struct assembly *user, const struct assembly *owner);

/* Whether the definition `inner` is `outer` or is nested in it. */
bool type_is_within(const struct type *inner, const struct type *outer);

/* I.8.5.3: `used` and all its arguments are accessible to the definition `user`. */
const struct load_failure *check_access(struct loader_thread *thread, const struct type *user, const struct type *used);

/* constraints.c */

/* II.9.4 and II.9.11: `arguments` suit `variables`. The failure names no row. */
const struct load_failure *check_arguments(struct loader_thread *thread, struct type_list variables,
                                           struct type_list arguments, struct generic_context context);

/* The constraints of one type's or method's variables do not loop. */
const struct load_failure *check_variables(struct loader_thread *thread, struct type_list variables);

/* II.9.9: `body` asks no more of its arguments than `declaration`, whose number of them it has. `where` is
 * the row of `type` that pairs the two. */
const struct load_failure *check_not_stricter(struct loader_thread *thread, const struct method *declaration,
                                              const struct method *body, const struct type *type, struct token where);

/* generic_rules.c: II.9.2 and II.9.5 to II.9.7, for a definition whose hierarchy loads. */

const struct load_failure *check_expansion(struct loader_thread *thread, const struct type *type);
const struct load_failure *check_variance(struct loader_thread *thread, const struct type *type);

/* For an instantiation. An interface may coincide with one that only the base has. */
const struct load_failure *check_interfaces_distinct(struct loader_thread *thread, const struct type *type);

/* member_rules.c: the flags of a definition and of its members. */

const struct load_failure *check_methods(struct loader_thread *thread, const struct type *type);
const struct load_failure *check_fields(struct loader_thread *thread, const struct type *type);

/* dispatch.c */

/* Whether `type` has some answer, even an ambiguous default, to each abstract static method of `interface`. Two
 * MethodImpls of one class for the same method are no answer. */
bool implements_statics(struct loader_thread *thread, const struct type *type, const struct type *interface,
                        bool allow_variance);

/* load.c */

/* Builds the type with its arguments, bases and interfaces, and holds none of them to a constraint. */
const struct load_failure *load_parents(struct loader_thread *thread, const struct type *type);

/* method_impl.c */

const struct load_failure *check_covariant_returns(struct loader_thread *thread, const struct type *type);
