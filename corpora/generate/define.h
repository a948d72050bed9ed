/* Adds types and members to a module, and makes the tokens that name them. Names are borrowed. A type is public unless
 * its flags give another visibility; a member has just the flags that it is given. */
#pragma once

#include "corpora/generate/form.h"
#include "lib/metadata/flags.h"

enum {
    PUBLIC_STATIC = ACCESS_PUBLIC | METHOD_STATIC, /* of a field too */
    PUBLIC_VIRTUAL = ACCESS_PUBLIC | METHOD_VIRTUAL,
    PUBLIC_NEW_SLOT = PUBLIC_VIRTUAL | METHOD_NEW_SLOT,
};

/* A row of the table of `parent_column`, such as a ClassLayout or a FieldLayout. */
struct row *define_child(struct module *module, enum column parent_column, struct token parent);

/* `base` is NULL for System.Object. */
struct row *define_class(struct module *module, const char *name, uint32_t flags, const struct form *base);
struct row *define_interface(struct module *module, const char *name);
struct row *define_struct(struct module *module, const char *name, uint32_t flags);
struct row *define_enum(struct module *module, const char *name, const struct form *underlying);

/* A delegate type with its constructor and Invoke. `invoke` is from form_method, and may name variables that the caller
 * goes on to define. */
struct row *define_delegate(struct module *module, const char *name, const struct form *invoke);

void define_implements(struct module *module, const struct row *type, const struct form *interface);

/* The next generic parameter of a type or a method. */
struct row *define_variable(struct module *module, const struct row *owner, uint32_t flags);
void define_constraint(struct module *module, const struct row *variable, const struct form *type);

struct row *define_field(struct module *module, const struct row *type, const char *name, uint32_t flags,
                         const struct form *form);

/* It has no body yet: see code.h. A generic one needs define_variable for each parameter. */
struct row *define_method(struct module *module, const struct row *type, const char *name, uint32_t flags,
                          const struct form *signature);

/* `.ctor(parameters)` and `.cctor()`, without bodies. */
struct row *define_constructor(struct module *module, const struct row *type, struct form_list parameters);
struct row *define_static_constructor(struct module *module, const struct row *type);

/* A `.ctor()` that only calls that of the base, which may be defined later. */
struct row *define_default_constructor(struct module *module, const struct row *type);

/* A MethodImpl in the type that owns `body`. */
struct row *define_override(struct module *module, const struct row *body, struct token declaration);

/* An attribute of the core library, with one int32 argument or, for NULL, none. */
struct row *define_attribute(struct module *module, const struct row *parent, const char *space, const char *name,
                             const int32_t *argument);

/* The token for a field or a method of this module on `owner`, which is an instantiation of its type. NULL stands for
 * form_self. */
struct token member_on(struct module *module, const struct row *member, const struct form *owner);

/* The same, but always a MemberRef. */
struct token member_by_name(struct module *module, const struct row *member, const struct form *owner);

/* A method or a field by name, as of mscorlib. The signature is that of its definition. */
struct token method_named(struct module *module, const struct form *owner, const char *name,
                          const struct form *signature);
struct token field_named(struct module *module, const struct form *owner, const char *name, const struct form *type);

/* `.ctor()` of any type. */
struct token default_constructor_of(struct module *module, const struct form *owner);

/* A MethodSpec; with no arguments, `method` itself. */
struct token method_with(struct module *module, struct token method, struct form_list arguments);
