/* The tables that describe fields, properties and events, and the rows that refer to members. */
#include "lib/typesystem/check/operands.h"

enum { FIELD_OFFSET_LIMIT = 1 << 27 };

/* A flag that says that a row of another table describes this one. */
static const struct promise {
    enum column flags;
    uint32_t bit;
    enum table table;
} promises[] = {
    {TYPE_DEF_FLAGS, TYPE_HAS_SECURITY, TABLE_DECL_SECURITY},
    {FIELD_FLAGS, FIELD_HAS_DEFAULT, TABLE_CONSTANT},
    {FIELD_FLAGS, FIELD_HAS_MARSHAL, TABLE_FIELD_MARSHAL},
    {FIELD_FLAGS, FIELD_HAS_RVA, TABLE_FIELD_RVA},
    {FIELD_FLAGS, FIELD_PINVOKE, TABLE_IMPL_MAP},
    {METHOD_DEF_FLAGS, METHOD_HAS_SECURITY, TABLE_DECL_SECURITY},
    {METHOD_DEF_FLAGS, METHOD_PINVOKE, TABLE_IMPL_MAP},
    {PARAM_FLAGS, PARAM_HAS_DEFAULT, TABLE_CONSTANT},
    {PARAM_FLAGS, PARAM_HAS_MARSHAL, TABLE_FIELD_MARSHAL},
    {PROPERTY_FLAGS, PROPERTY_HAS_DEFAULT, TABLE_CONSTANT},
};

static void check_promise(struct checker *checker, const struct promise *promise)
{
    const char *name = schema_tables[promise->table].name;
    IMAGE_EACH (row, checker->image, column_table(promise->flags))
        if ((checker_cell(checker, row, promise->flags) & promise->bit) &&
            !checker_has_child(checker, promise->table, row))
            require(checker,
                    promise->table == TABLE_DECL_SECURITY &&
                        !token_is_nil(lookup_attribute(checker->lookup, row, "System.Security",
                                                       "SuppressUnmanagedCodeSecurityAttribute")),
                    RULE_FLAG_AND_ROW, row, name);
    enum column parent_column = schema_parent_column(promise->table);
    IMAGE_EACH (child, checker->image, promise->table) {
        struct token row = checker_ref(checker, child, parent_column);
        if (token_table(row) == column_table(promise->flags))
            require(checker, checker_cell(checker, row, promise->flags) & promise->bit, RULE_FLAG_AND_ROW, row, name);
    }
}

static const struct signature_node *field_type(const struct checker *checker, struct token field)
{
    return signature_unmodified(checker_signature(checker, field)->root->child);
}

static void check_field(struct checker *checker, struct token field)
{
    struct token type = lookup_owner(checker->lookup, field);
    const struct type_facts *owner = checker_facts(checker, type);
    uint32_t flags = checker_cell(checker, field, FIELD_FLAGS);
    bool is_static = flags & FIELD_STATIC;
    require(checker, (flags & ACCESS_MASK) <= ACCESS_PUBLIC, RULE_BAD_FIELD, field, "its access is undefined");
    require(checker,
            implies(flags & FIELD_LITERAL, (flags & (FIELD_STATIC | FIELD_HAS_DEFAULT | FIELD_INIT_ONLY |
                                                     FIELD_HAS_RVA)) == (FIELD_STATIC | FIELD_HAS_DEFAULT)),
            RULE_BAD_FIELD, field, "a literal is static, has a constant and has no storage");
    require(checker, implies(flags & FIELD_RUNTIME_SPECIAL_NAME, flags & FIELD_SPECIAL_NAME), RULE_BAD_FIELD, field,
            "rtspecialname needs specialname");
    require(checker, is_static || owner->category != CATEGORY_INTERFACE, RULE_BAD_FIELD, field,
            "an interface has no instance fields");
    require(checker, owner->category != CATEGORY_DELEGATE, RULE_BAD_DELEGATE, field, "a delegate has no fields");
    require(checker, is_static || !is_module_type(type), RULE_MODULE_TYPE, field, NULL);
    require(checker, variables_within(checker_signature(checker, field)->needs, variables_of(checker, type)),
            RULE_BAD_VARIABLE, field, NULL);

    const struct signature_node *node = field_type(checker, field);
    const struct type_facts *held = facts_of_node(checker, node);
    if (node->element == ELEMENT_BYREF || node->element == ELEMENT_TYPED_REFERENCE ||
        (held != NULL && held->byref_like))
        require(checker, !is_static && owner->byref_like, RULE_BYREF_LIKE_FIELD, field, NULL);
    if (!is_static && (owner->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT)
        require(checker, checker_has_child(checker, TABLE_FIELD_LAYOUT, field), RULE_MISSING_OFFSET, field, NULL);
}

static void check_field_offset(struct checker *checker, struct token row)
{
    struct token field = checker_ref(checker, row, FIELD_LAYOUT_FIELD);
    const struct type_facts *owner = checker_facts(checker, lookup_owner(checker->lookup, field));
    require(checker,
            (owner->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT &&
                (checker_cell(checker, field, FIELD_FLAGS) & FIELD_STATIC) == 0,
            RULE_FIELD_OFFSET, row, NULL);
    require(checker, checker_cell(checker, row, FIELD_LAYOUT_OFFSET) < FIELD_OFFSET_LIMIT, RULE_MISSING_OFFSET, row,
            NULL);
}

/* The least that a value of the type takes, or 0 if it is no type for initial data. */
static uint32_t least_data_size(const struct checker *checker, const struct signature_node *node)
{
    const struct type_facts *facts = facts_of_node(checker, node);
    if (node->element == ELEMENT_POINTER || node->element == ELEMENT_FUNCTION_POINTER ||
        node->element == ELEMENT_NATIVE_INT || node->element == ELEMENT_NATIVE_UINT)
        return 4;
    if (node->element != ELEMENT_VALUE_TYPE)
        return element_size(node->element);
    const struct lookup *home = facts->definition.lookup;
    if (home == NULL)
        return 1;
    struct token layout = lookup_child(home, TABLE_CLASS_LAYOUT, facts->definition.token);
    return (uint32_t)size_max(image_cell(&home->image, layout, CLASS_LAYOUT_CLASS_SIZE), 1);
}

static void check_field_data(struct checker *checker, struct token row)
{
    struct token field = checker_ref(checker, row, FIELD_RVA_FIELD);
    struct pe_range data = {checker_cell(checker, row, FIELD_RVA_RVA),
                            least_data_size(checker, field_type(checker, field))};
    require(checker,
            data.size != 0 && (checker_cell(checker, field, FIELD_FLAGS) & FIELD_STATIC) &&
                checker_facts(checker, lookup_owner(checker->lookup, field))->arity == 0,
            RULE_FIELD_DATA, row, "it needs a static value-type field of a type that is not generic");
    require(checker, token_is_nil(lookup_attribute(checker->lookup, field, "System", "ThreadStaticAttribute")),
            RULE_FIELD_DATA, row, "the field is thread-static");
    require(checker, pe_range(&checker->image->pe, data).data != NULL, RULE_FIELD_DATA, row, "Rva");
}

/* A call site repeats the name and the fixed part of the signature of the vararg method that it calls. */
static bool is_call_site_of(struct checker *checker, const struct operand_facts *site, struct token method)
{
    const struct operand_facts *target = operand_of(checker, method);
    uint32_t fixed = 0;
    SIGNATURE_EACH_CHILD (child, site->signature) {
        if (child->element == ELEMENT_SENTINEL)
            break;
        if (fixed >= site->values.count || fixed >= target->values.count ||
            site->values.items[fixed].identity != target->values.items[fixed].identity)
            return false;
        fixed++;
    }
    return fixed == target->values.count && convention_kind(site->signature) == CONVENTION_VARARG &&
           site->signature->convention == target->signature->convention && bytes_equal(site->name, target->name);
}

static bool has_modifiers(struct checker *checker, struct token row)
{
    const struct signature_node *root = checker_signature(checker, row)->root;
    if (checker_spend(checker, root->child_count, row))
        SIGNATURE_EACH_CHILD (child, root)
            if (signature_unmodified(child) != child)
                return true;
    return false;
}

static void check_member_ref(struct checker *checker, struct token row)
{
    struct token parent = checker_ref(checker, row, MEMBER_REF_CLASS);
    const struct operand_facts *member = operand_of(checker, row);
    if (token_table(parent) == TABLE_METHOD_DEF) {
        require(checker, is_call_site_of(checker, member, parent), RULE_MEMBER_REF_PARENT, row,
                "it is no call site of that vararg method");
    } else if (operand_is_array(member)) {
        require(checker, member->signature->convention == CONVENTION_HAS_THIS && !has_modifiers(checker, row),
                RULE_MEMBER_REF_PARENT, row, "an array has only plain instance methods");
    } else if (convention_kind(member->signature) != CONVENTION_VARARG) {
        uint32_t arity = member->type_arguments.count;
        if (token_table(parent) == TABLE_TYPE_DEF || token_table(parent) == TABLE_TYPE_REF)
            arity = member->head->category == CATEGORY_UNKNOWN ? UINT32_MAX : member->head->arity;
        require(checker, operand_is_named(member) || token_table(parent) == TABLE_MODULE_REF, RULE_MEMBER_REF_PARENT,
                row, NULL);
        require(checker,
                variables_within(checker_signature(checker, row)->needs,
                                 (struct variables){arity, member->signature->number}),
                RULE_BAD_VARIABLE, row, NULL);
    }
}

static void check_method_spec(struct checker *checker, struct token row)
{
    uint32_t count = checker_signature(checker, row)->root->child_count;
    require(checker, count != 0 && count == operand_of(checker, row)->signature->number, RULE_ARGUMENT_COUNT, row,
            NULL);
}

/* Whether the two belong together at all is for the loader to say. */
static void check_override(struct checker *checker, struct token row)
{
    struct token type = checker_ref(checker, row, METHOD_IMPL_CLASS);
    const struct operand_facts *body = operand_of(checker, checker_ref(checker, row, METHOD_IMPL_BODY));
    const struct operand_facts *declaration = operand_of(checker, checker_ref(checker, row, METHOD_IMPL_DECLARATION));
    struct variables available = variables_of(checker, type);
    require(checker, variables_within(body->needs, available) && variables_within(declaration->needs, available),
            RULE_BAD_VARIABLE, row, NULL);
    require(checker,
            !operand_is_field(body) && body->head->identity == checker_facts(checker, type)->identity &&
                implies(body->resolved && operand_has_this(body), body->flags & METHOD_VIRTUAL),
            RULE_OVERRIDE_BODY, row, NULL);
    require(checker,
            !operand_is_field(declaration) && implies(declaration->resolved, declaration->flags & METHOD_VIRTUAL),
            RULE_OVERRIDE_DECLARATION, row, NULL);
    require(checker, declaration->head->arity == 0 || declaration->type_arguments.count != 0, RULE_OPEN_GENERIC, row,
            NULL);
    require(checker,
            body->signature->convention == declaration->signature->convention &&
                body->signature->number == declaration->signature->number &&
                body->signature->child_count == declaration->signature->child_count,
            RULE_OVERRIDE_SIGNATURE, row, NULL);
}

/* The type that has a property or an event. */
static struct token holder_of(const struct checker *checker, struct token member)
{
    struct token map = lookup_owner(checker->lookup, member);
    return checker_ref(checker, map, schema_parent_column(token_table(map)));
}

/* Returns the roles that the accessors of a property or an event fill. */
static uint32_t check_accessors(struct checker *checker, struct token member, uint32_t allowed)
{
    struct span rows = lookup_children(checker->lookup, TABLE_METHOD_SEMANTICS, member);
    uint32_t filled = 0;
    for (uint32_t index = 0; index < rows.count; index++) {
        struct token row = span_at(rows, index);
        uint32_t role = checker_cell(checker, row, METHOD_SEMANTICS_FLAGS);
        require(checker, role == SEMANTICS_OTHER || (__builtin_popcount(role) == 1 && (role & allowed & ~filled)),
                RULE_ACCESSOR, row, "its role is wrong or taken");
        require(checker,
                token_equal(lookup_owner(checker->lookup, checker_ref(checker, row, METHOD_SEMANTICS_METHOD)),
                            holder_of(checker, member)),
                RULE_ACCESSOR, row, "it is a method of another type");
        filled |= role;
    }
    return filled;
}

static void check_property(struct checker *checker, struct token property)
{
    check_accessors(checker, property, SEMANTICS_GETTER | SEMANTICS_SETTER);
    require(checker,
            variables_within(checker_signature(checker, property)->needs,
                             variables_of(checker, holder_of(checker, property))),
            RULE_BAD_VARIABLE, property, NULL);
}

static void check_event(struct checker *checker, struct token event)
{
    uint32_t filled = check_accessors(checker, event, SEMANTICS_ADD | SEMANTICS_REMOVE | SEMANTICS_FIRE);
    require(checker, (filled & SEMANTICS_ADD) && (filled & SEMANTICS_REMOVE), RULE_EVENT, event, NULL);
    struct token token = checker_ref(checker, event, EVENT_TYPE);
    if (token_is_nil(token))
        return;
    const struct operand_facts *type = operand_of(checker, token);
    require_closed(checker, event, -1, type, variables_of(checker, holder_of(checker, event)));
    require(checker, (type->type.kinds & (STACK_OBJECT | STACK_VARIABLE)) && type->head->category != CATEGORY_INTERFACE,
            RULE_EVENT, event, "Type");
}

void check_members(struct checker *checker)
{
    for (size_t index = 0; index < COUNT_OF(promises); index++)
        check_promise(checker, &promises[index]);
    checker_each(checker, TABLE_FIELD, check_field);
    checker_each(checker, TABLE_FIELD_LAYOUT, check_field_offset);
    checker_each(checker, TABLE_FIELD_RVA, check_field_data);
    checker_each(checker, TABLE_MEMBER_REF, check_member_ref);
    checker_each(checker, TABLE_METHOD_SPEC, check_method_spec);
    checker_each(checker, TABLE_METHOD_IMPL, check_override);
    checker_each(checker, TABLE_PROPERTY, check_property);
    checker_each(checker, TABLE_EVENT, check_event);
}
