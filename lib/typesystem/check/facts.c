/* Works out what each TypeDef, TypeRef and MemberRef stands for. */
#include "lib/typesystem/check/checker.h"

/* II.23.2.16. */
static const char *const builtin_names[] = {
    [ELEMENT_VOID] = "Void",
    [ELEMENT_BOOLEAN] = "Boolean",
    [ELEMENT_CHAR] = "Char",
    [ELEMENT_I1] = "SByte",
    [ELEMENT_U1] = "Byte",
    [ELEMENT_I2] = "Int16",
    [ELEMENT_U2] = "UInt16",
    [ELEMENT_I4] = "Int32",
    [ELEMENT_U4] = "UInt32",
    [ELEMENT_I8] = "Int64",
    [ELEMENT_U8] = "UInt64",
    [ELEMENT_R4] = "Single",
    [ELEMENT_R8] = "Double",
    [ELEMENT_STRING] = "String",
    [ELEMENT_TYPED_REFERENCE] = "TypedReference",
    [ELEMENT_NATIVE_INT] = "IntPtr",
    [ELEMENT_NATIVE_UINT] = "UIntPtr",
    [ELEMENT_OBJECT] = "Object",
};

static enum element builtin_named(struct bytes space, struct bytes name)
{
    if (!bytes_are(space, "System"))
        return 0;
    for (enum element element = 0; element < COUNT_OF(builtin_names); element++)
        if (builtin_names[element] != NULL && bytes_are(name, builtin_names[element]))
            return element;
    return 0;
}

bool is_core_library(const struct lookup *lookup)
{
    struct token object = lookup_type(lookup, TOKEN_NIL, BYTES("System"), BYTES("Object"));
    return token_table(object) == TABLE_TYPE_DEF && token_is_nil(image_ref(&lookup->image, object, TYPE_DEF_EXTENDS));
}

static enum category category_of(const struct lookup *lookup, struct token type)
{
    struct token base = image_ref(&lookup->image, type, TYPE_DEF_EXTENDS);
    if (image_cell(&lookup->image, type, TYPE_DEF_FLAGS) & TYPE_INTERFACE)
        return CATEGORY_INTERFACE;
    if (lookup_type_is(lookup, base, "System", "Enum"))
        return CATEGORY_ENUM;
    if (lookup_type_is(lookup, base, "System", "ValueType") && !lookup_type_is(lookup, type, "System", "Enum"))
        return CATEGORY_STRUCT;
    return lookup_type_is(lookup, base, "System", "MulticastDelegate") ? CATEGORY_DELEGATE : CATEGORY_CLASS;
}

/* The type of the first instance field, or 0. */
static enum element underlying_of(struct checker *checker, struct definition type, struct token where)
{
    const struct image *image = &type.lookup->image;
    struct span fields = lookup_members(type.lookup, type.token, TYPE_DEF_FIELD_LIST);
    for (uint32_t index = 0; index < fields.count && checker_spend(checker, 1, where); index++) {
        if (image_cell(image, span_at(fields, index), FIELD_FLAGS) & FIELD_STATIC)
            continue;
        struct bytes blob = image_blob(image, span_at(fields, index), FIELD_SIGNATURE);
        if (!checker_spend(checker, 16 * blob.size, where))
            break;
        const struct signature_node *root = signature_parse(checker->scratch, blob, BLOB_FIELD_SIGNATURE, NULL);
        return root == NULL || root->child == NULL ? 0 : signature_unmodified(root->child)->element;
    }
    return 0;
}

static void learn_definition(struct checker *checker, struct type_facts *facts, struct token where)
{
    const struct lookup *lookup = facts->definition.lookup;
    struct token type = facts->definition.token;
    facts->flags = image_cell(&lookup->image, type, TYPE_DEF_FLAGS);
    facts->arity = lookup_children(lookup, TABLE_GENERIC_PARAM, type).count;
    facts->category = category_of(lookup, type);
    if (facts->builtin != 0 && !is_core_library(lookup))
        facts->builtin = 0;
    if (facts->category == CATEGORY_ENUM)
        facts->underlying = underlying_of(checker, facts->definition, where);
    if (category_is_value(facts->category) &&
        checker_spend(checker, lookup_children(lookup, TABLE_CUSTOM_ATTRIBUTE, type).count, where))
        facts->byref_like =
            !token_is_nil(lookup_attribute(lookup, type, "System.Runtime.CompilerServices", "IsByRefLikeAttribute"));
}

static void learn(struct checker *checker, struct token type, struct definition definition, enum column space_column,
                  enum column name_column)
{
    struct bytes space = image_string(checker->image, type, space_column);
    struct bytes name = image_string(checker->image, type, name_column);
    struct type_facts *facts = &checker->facts[token_table(type)][token_row(type)];
    facts->definition = definition;
    facts->builtin = builtin_named(space, name);
    facts->is_array = bytes_are(name, "Array") && bytes_are(space, "System");
    facts->identity = name_identity(space, name);
    if (definition.lookup != NULL)
        learn_definition(checker, facts, type);
    else if (facts->builtin != 0)
        facts->category =
            facts->builtin == ELEMENT_STRING || facts->builtin == ELEMENT_OBJECT ? CATEGORY_CLASS : CATEGORY_STRUCT;
}

void gather_facts(struct checker *checker)
{
    const struct image *image = checker->image;
    for (enum table table = TABLE_TYPE_REF; table <= TABLE_TYPE_DEF; table++)
        checker->facts[table] = ARENA_ARRAY(checker->scratch, struct type_facts, image_count(image, table) + 1);
    IMAGE_EACH (type, image, TABLE_TYPE_DEF)
        learn(checker, type, (struct definition){checker->lookup, type}, TYPE_DEF_NAMESPACE, TYPE_DEF_NAME);
    IMAGE_EACH (type, image, TABLE_TYPE_REF)
        learn(checker, type, checker->definitions[TABLE_TYPE_REF][token_row(type)], TYPE_REF_NAMESPACE, TYPE_REF_NAME);
}

struct variables variables_of(const struct checker *checker, struct token owner)
{
    if (token_table(owner) == TABLE_TYPE_DEF)
        return (struct variables){checker_facts(checker, owner)->arity, 0};
    return (struct variables){checker_facts(checker, lookup_owner(checker->lookup, owner))->arity,
                              checker_signature(checker, owner)->root->number};
}

const struct type_facts *facts_of_node(const struct checker *checker, const struct signature_node *node)
{
    if (node->element == ELEMENT_GENERIC_INSTANCE)
        node = node->child;
    return signature_has_token(node) ? checker_facts(checker, node->token) : NULL;
}

void resolve_own_types(struct checker *checker)
{
    const struct image *image = checker->image;
    IMAGE_EACH (type, image, TABLE_TYPE_REF) {
        if (token_table(checker_ref(checker, type, TYPE_REF_SCOPE)) != TABLE_MODULE)
            continue;
        struct token found = lookup_type(checker->lookup, TOKEN_NIL, image_string(image, type, TYPE_REF_NAMESPACE),
                                         image_string(image, type, TYPE_REF_NAME));
        if (token_table(found) == TABLE_TYPE_DEF)
            checker->definitions[TABLE_TYPE_REF][token_row(type)] = (struct definition){checker->lookup, found};
    }
}

/* A member is found by the bytes of its signature, as compilers write them. Anything else is left to the loader. */
static uint64_t *member_slot(struct checker *checker, struct map *members, struct token type, struct token member,
                             enum column name, enum column signature)
{
    struct bytes blob = image_blob(checker->image, member, signature);
    if (!checker_spend(checker, blob.size / 16, member))
        blob.size = 0;
    return map_slot(members, blob, bytes_hash(image_string(checker->image, member, name), 0) + type.value);
}

static void index_members(struct checker *checker, struct map *members, struct token type, enum column list,
                          enum column name, enum column signature)
{
    struct span span = lookup_members(checker->lookup, type, list);
    for (uint32_t index = 0; index < span.count; index++)
        *member_slot(checker, members, type, span_at(span, index), name, signature) = span_at(span, index).value;
}

void resolve_own_members(struct checker *checker)
{
    struct map members = {.arena = checker->scratch};
    bool *indexed = ARENA_ARRAY(checker->scratch, bool, image_count(checker->image, TABLE_TYPE_DEF) + 1);
    IMAGE_EACH (member, checker->image, TABLE_MEMBER_REF) {
        struct token parent = checker_ref(checker, member, MEMBER_REF_CLASS);
        const struct type_facts *owner = NULL;
        if (token_table(parent) == TABLE_TYPE_SPEC)
            owner = facts_of_node(checker, signature_unmodified(checker_signature(checker, parent)->root));
        else if (token_table(parent) == TABLE_TYPE_DEF || token_table(parent) == TABLE_TYPE_REF)
            owner = checker_facts(checker, parent);
        if (owner == NULL || owner->definition.lookup == NULL)
            continue;
        struct token type = owner->definition.token;
        if (!indexed[token_row(type)]) {
            indexed[token_row(type)] = true;
            index_members(checker, &members, type, TYPE_DEF_FIELD_LIST, FIELD_NAME, FIELD_SIGNATURE);
            index_members(checker, &members, type, TYPE_DEF_METHOD_LIST, METHOD_DEF_NAME, METHOD_DEF_SIGNATURE);
        }
        struct token found = {
            (uint32_t)*member_slot(checker, &members, type, member, MEMBER_REF_NAME, MEMBER_REF_SIGNATURE)};
        if (!token_is_nil(found))
            checker->definitions[TABLE_MEMBER_REF][token_row(member)] = (struct definition){checker->lookup, found};
    }
}
