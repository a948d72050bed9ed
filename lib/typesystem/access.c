/* Which types and members a definition may name (I.8.5.3). */
#include "lib/typesystem/access.h"

#include "lib/base/cursor.h"
#include "lib/typesystem/rules.h"

enum nested_visibility {
    NESTED_FAMILY = TYPE_NESTED_PRIVATE + 1,
    NESTED_ASSEMBLY,
    NESTED_FAMILY_AND_ASSEMBLY,
    NESTED_FAMILY_OR_ASSEMBLY,
};

/* The simple name in an attribute's first argument, which is an assembly's display name. */
static struct bytes named_assembly(const struct image *image, struct token attribute)
{
    struct cursor cursor = cursor_at(image_blob(image, attribute, CUSTOM_ATTRIBUTE_VALUE), 0);
    cursor_u16(&cursor);
    struct bytes name = cursor_counted(&cursor);
    const uint8_t *comma = name.size == 0 ? NULL : memchr(name.data, ',', name.size);
    if (comma != NULL)
        name.size = (size_t)(comma - name.data);
    while (name.size != 0 && name.data[name.size - 1] == ' ')
        name.size--;
    return name;
}

static bool has_attribute_naming(struct loader_thread *thread, const struct assembly *holder, const char *attribute,
                                 const struct assembly *named)
{
    const struct lookup *lookup = holder->lookup;
    struct span rows = lookup_children(lookup, TABLE_CUSTOM_ATTRIBUTE, token_make(TABLE_ASSEMBLY, 1));
    for (uint32_t index = 0; index < rows.count && spend(thread, 1); index++) {
        struct token row = span_at(rows, index);
        if (lookup_type_is(lookup, lookup_attribute_type(lookup, row), "System.Runtime.CompilerServices", attribute) &&
            assembly_names_equal(named_assembly(&lookup->image, row), image_name(assembly_image(named))))
            return true;
    }
    return false;
}

static bool ignores_access_checks(struct loader_thread *thread, const struct assembly *user,
                                  const struct assembly *owner)
{
    return has_attribute_naming(thread, user, "IgnoresAccessChecksToAttribute", owner);
}

bool assembly_sees_internals(struct loader_thread *thread, const struct assembly *user, const struct assembly *owner)
{
    return user == owner || has_attribute_naming(thread, owner, "InternalsVisibleToAttribute", user) ||
           ignores_access_checks(thread, user, owner);
}

static bool token_is_within(const struct lookup *lookup, struct token inner, struct token outer)
{
    for (unsigned depth = 0; depth <= NESTING_LIMIT && !token_is_nil(inner); depth++) {
        if (token_equal(inner, outer))
            return true;
        inner = lookup_enclosing(lookup, inner);
    }
    return false;
}

bool type_is_within(const struct type *inner, const struct type *outer)
{
    return inner->assembly == outer->assembly && token_is_within(inner->assembly->lookup, inner->token, outer->token);
}

/* NULL for a top-level type. */
static const struct type *enclosing_type(struct loader_thread *thread, const struct type *type)
{
    struct token enclosing = lookup_enclosing(type->assembly->lookup, type->token);
    if (token_table(enclosing) != TABLE_TYPE_DEF || !image_has(assembly_image(type->assembly), enclosing))
        return NULL;
    return type_from_name(thread, type->assembly, enclosing, type->token);
}

/* Whether `user`, or a type around it, derives from `owner` or implements it; or could, if it loaded. */
static bool is_family(struct loader_thread *thread, const struct type *user, const struct type *owner)
{
    for (unsigned depth = 0; user != NULL && depth <= NESTING_LIMIT; depth++, user = enclosing_type(thread, user)) {
        const struct hierarchy *hierarchy = type_hierarchy(thread, user);
        if (hierarchy->failure != NULL || type_ancestor(thread, user, owner) != NULL)
            return true;
        spend_on_scan(thread, hierarchy->interfaces.count);
        TYPE_EACH (interface, hierarchy->interfaces)
            if (interface->definition == owner)
                return true;
    }
    return false;
}

/* One level of nesting. */
static bool is_visible(struct loader_thread *thread, const struct type *user, const struct type *used,
                       const struct type *enclosing)
{
    uint32_t visibility = used->flags & TYPE_VISIBILITY_MASK;
    if (visibility == TYPE_PUBLIC || visibility == TYPE_NESTED_PUBLIC)
        return true;
    if (enclosing == NULL || visibility == TYPE_NOT_PUBLIC || visibility == NESTED_ASSEMBLY)
        return assembly_sees_internals(thread, user->assembly, used->assembly);
    if (visibility == TYPE_NESTED_PRIVATE)
        return type_is_within(user, enclosing);
    bool internal = visibility != NESTED_FAMILY && assembly_sees_internals(thread, user->assembly, used->assembly);
    if (visibility == NESTED_FAMILY_AND_ASSEMBLY)
        return internal && is_family(thread, user, enclosing);
    return internal || is_family(thread, user, enclosing);
}

static bool is_accessible(struct loader_thread *thread, const struct type *user, const struct type *used)
{
    const struct assembly *owner = used->assembly;
    for (unsigned depth = 0; used != NULL && depth <= NESTING_LIMIT && spend(thread, 1); depth++) {
        const struct type *enclosing = enclosing_type(thread, used);
        if (!is_visible(thread, user, used, enclosing))
            return ignores_access_checks(thread, user->assembly, owner);
        used = enclosing;
    }
    return true;
}

const struct load_failure *check_access(struct loader_thread *thread, const struct type *user, const struct type *used)
{
    if (used->definition != NULL && !is_accessible(thread, user, used->definition))
        return failure_of_type(thread, LOAD_INACCESSIBLE, user, used->assembly);
    TYPE_EACH (argument, used->arguments) {
        const struct load_failure *failure = spend(thread, 1) ? check_access(thread, user, argument) : &out_of_work;
        if (failure != NULL)
            return failure;
    }
    return NULL;
}

bool type_is_accessible(struct loader_thread *thread, const struct type *user, const struct type *used)
{
    return check_access(thread, user, used) == NULL;
}

static bool is_member_visible(struct loader_thread *thread, const struct type *user, const struct type *owner,
                              uint32_t access)
{
    switch (access) {
    case ACCESS_COMPILER_CONTROLLED:
        return user->assembly == owner->assembly;
    case ACCESS_PRIVATE:
        return type_is_within(user, owner);
    case ACCESS_FAMILY_AND_ASSEMBLY:
        return assembly_sees_internals(thread, user->assembly, owner->assembly) && is_family(thread, user, owner);
    case ACCESS_ASSEMBLY:
        return assembly_sees_internals(thread, user->assembly, owner->assembly);
    case ACCESS_FAMILY:
        return is_family(thread, user, owner);
    case ACCESS_FAMILY_OR_ASSEMBLY:
        return assembly_sees_internals(thread, user->assembly, owner->assembly) || is_family(thread, user, owner);
    default:
        return access == ACCESS_PUBLIC;
    }
}

bool member_is_accessible(struct loader_thread *thread, const struct type *user, const struct type *owner,
                          uint32_t flags)
{
    owner = owner->definition;
    return owner == NULL ||
           (is_accessible(thread, user, owner) && (is_member_visible(thread, user, owner, flags & ACCESS_MASK) ||
                                                   ignores_access_checks(thread, user->assembly, owner->assembly)));
}
