/* The tables that describe fields, methods, properties and events, and the references to them. */
#include "lib/typesystem/check/operands.h"

enum {
    ACCESS_UNDEFINED = 7,
    IMPORT_CONVENTION_MASK = 0x700,
    IMPORT_CONVENTION_LAST = 0x500,
    IMPORT_BEST_FIT_MASK = 0x30,
    IMPORT_THROW_MASK = 0x3000,
    FIELD_OFFSET_LIMIT = 1 << 27,
};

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
    require(checker, (flags & ACCESS_MASK) != ACCESS_UNDEFINED, RULE_BAD_FIELD, field, "its access is undefined");
    require(checker,
            implies(flags & FIELD_LITERAL, (flags & (FIELD_STATIC | FIELD_HAS_DEFAULT | FIELD_INIT_ONLY |
                                                     FIELD_HAS_RVA)) == (FIELD_STATIC | FIELD_HAS_DEFAULT)),
            RULE_BAD_FIELD, field, "a literal is static, has a constant and has no storage");
    require(checker, implies(flags & FIELD_RUNTIME_SPECIAL_NAME, flags & FIELD_SPECIAL_NAME), RULE_BAD_FIELD, field,
            "rtspecialname needs specialname");
    require(checker, is_static || owner->category != CATEGORY_INTERFACE, RULE_BAD_FIELD, field,
            "an interface has no instance fields");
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
    require(checker, pe_range(&checker->image->pe, data).data != NULL, RULE_FIELD_DATA, row, "Rva");
}

static void check_method_flags(struct checker *checker, struct token method, const struct type_facts *owner)
{
    uint32_t flags = checker_cell(checker, method, METHOD_DEF_FLAGS);
    bool in_interface = owner->category == CATEGORY_INTERFACE;
    const char *fault = NULL;
    if ((flags & ACCESS_MASK) == ACCESS_UNDEFINED)
        fault = "its access is undefined";
    else if ((flags & (METHOD_ABSTRACT | METHOD_FINAL | METHOD_NEW_SLOT | METHOD_STRICT)) && !(flags & METHOD_VIRTUAL))
        fault = "abstract, final, newslot and strict need virtual";
    else if ((flags & METHOD_STATIC) && (flags & METHOD_VIRTUAL) && !in_interface)
        fault = "only an interface has static virtual methods";
    else if ((flags & METHOD_ABSTRACT) && (flags & METHOD_FINAL) && !in_interface)
        fault = "only an interface has abstract final methods";
    else if ((flags & METHOD_RUNTIME_SPECIAL_NAME) && !(flags & METHOD_SPECIAL_NAME))
        fault = "rtspecialname needs specialname";
    else if ((checker_cell(checker, method, METHOD_DEF_IMPL_FLAGS) & CODE_SYNCHRONIZED) &&
             category_is_value(owner->category))
        fault = "a value type has no synchronized methods";
    require(checker, fault == NULL, RULE_BAD_METHOD, method, fault);
    require(checker, implies(flags & METHOD_ABSTRACT, owner->flags & TYPE_ABSTRACT), RULE_ABSTRACT_IN_CONCRETE, method,
            NULL);
    require(checker, (flags & METHOD_STATIC) || !is_module_type(owner->definition.token), RULE_MODULE_TYPE, method,
            NULL);
}

static void check_method_signature(struct checker *checker, struct token method, const struct type_facts *owner)
{
    const struct parsed_signature *parsed = checker_signature(checker, method);
    const struct signature_node *root = parsed->root;
    bool is_static = checker_cell(checker, method, METHOD_DEF_FLAGS) & METHOD_STATIC;
    require(checker, is_static == !(root->convention & CONVENTION_HAS_THIS), RULE_BAD_METHOD, method,
            "it has `this` exactly when it is not static");
    require(checker, root->number == lookup_children(checker->lookup, TABLE_GENERIC_PARAM, method).count,
            RULE_GENERIC_PARAMETER, method, "the signature has another number of them");
    require(checker, convention_kind(root) != CONVENTION_VARARG || owner->arity == 0, RULE_BAD_METHOD, method,
            "a generic type has no vararg methods");
    require(checker, variables_within(parsed->needs, variables_of(checker, method)), RULE_BAD_VARIABLE, method, NULL);

    struct span parameters = lookup_members(checker->lookup, method, METHOD_DEF_PARAM_LIST);
    for (uint32_t index = 0, next = 0; index < parameters.count; index++) {
        uint32_t sequence = checker_cell(checker, span_at(parameters, index), PARAM_SEQUENCE);
        require(checker, sequence >= next && sequence < root->child_count, RULE_PARAMETER_SEQUENCE,
                span_at(parameters, index), NULL);
        next = sequence + 1;
    }
}

/* COM interfaces reserve slots with such methods. */
static bool is_gap(struct bytes name)
{
    return bytes_are(bytes_slice(name, 0, 8), "_VtblGap");
}

static bool is_delegate_method(struct bytes name)
{
    return bytes_are(name, ".ctor") || bytes_are(name, "Invoke") || bytes_are(name, "BeginInvoke") ||
           bytes_are(name, "EndInvoke");
}

static void check_implementation(struct checker *checker, struct token method, const struct type_facts *owner)
{
    uint32_t flags = checker_cell(checker, method, METHOD_DEF_FLAGS);
    uint32_t code = checker_cell(checker, method, METHOD_DEF_IMPL_FLAGS), code_type = code & CODE_TYPE_MASK;
    bool has_body = checker_cell(checker, method, METHOD_DEF_RVA) != 0;
    bool elsewhere =
        (flags & (METHOD_ABSTRACT | METHOD_PINVOKE)) || (code & CODE_INTERNAL_CALL) || code_type == CODE_RUNTIME;
    /* The runtime writes the body of an unsafe accessor. */
    if (!has_body && !elsewhere)
        elsewhere = !token_is_nil(
            lookup_attribute(checker->lookup, method, "System.Runtime.CompilerServices", "UnsafeAccessorAttribute"));
    require(checker, has_body != elsewhere, RULE_METHOD_BODY, method,
            has_body ? "an abstract, imported, runtime or internalcall method has IL" : "it has no IL");
    require(checker,
            (code_type == CODE_IL || code_type == CODE_RUNTIME) &&
                implies(code & CODE_UNMANAGED, flags & METHOD_PINVOKE),
            RULE_METHOD_BODY, method, "its code is not IL");
    struct bytes name = image_string(checker->image, method, METHOD_DEF_NAME);
    if (code_type == CODE_RUNTIME && !(code & CODE_INTERNAL_CALL) && !is_gap(name))
        require(checker,
                owner->category == CATEGORY_DELEGATE && !(flags & (METHOD_STATIC | METHOD_ABSTRACT)) &&
                    checker_signature(checker, method)->root->number == 0 && is_delegate_method(name),
                RULE_METHOD_BODY, method, "the runtime implements only the methods of delegates");
}

static void check_constructor(struct checker *checker, struct token method, const struct type_facts *owner)
{
    struct bytes name = image_string(checker->image, method, METHOD_DEF_NAME);
    uint32_t flags = checker_cell(checker, method, METHOD_DEF_FLAGS);
    const struct signature_node *root = checker_signature(checker, method)->root;
    bool of_type = bytes_are(name, ".cctor");
    if (!of_type && !bytes_are(name, ".ctor")) {
        require(checker, !(flags & METHOD_RUNTIME_SPECIAL_NAME) || is_gap(name), RULE_CONSTRUCTOR, method,
                "only a constructor is rtspecialname");
        return;
    }
    require(checker,
            (flags & (METHOD_RUNTIME_SPECIAL_NAME | METHOD_VIRTUAL | METHOD_PINVOKE | METHOD_STATIC)) ==
                    (METHOD_RUNTIME_SPECIAL_NAME | (of_type ? METHOD_STATIC : 0U)) &&
                root->child->element == ELEMENT_VOID && root->number == 0 &&
                (of_type ? root->convention == CONVENTION_DEFAULT && root->child_count == 1
                         : owner->category != CATEGORY_INTERFACE),
            RULE_CONSTRUCTOR, method, NULL);
}

static void check_method(struct checker *checker, struct token method)
{
    const struct type_facts *owner = checker_facts(checker, lookup_owner(checker->lookup, method));
    check_method_flags(checker, method, owner);
    check_method_signature(checker, method, owner);
    check_implementation(checker, method, owner);
    check_constructor(checker, method, owner);
}

static void check_import(struct checker *checker, struct token row)
{
    struct token method = checker_ref(checker, row, IMPL_MAP_MEMBER);
    uint32_t flags = checker_cell(checker, row, IMPL_MAP_FLAGS);
    require(checker,
            token_table(method) == TABLE_METHOD_DEF &&
                (checker_cell(checker, method, METHOD_DEF_FLAGS) & (METHOD_STATIC | METHOD_VIRTUAL)) == METHOD_STATIC &&
                variables_within(variables_of(checker, method), (struct variables){0}),
            RULE_PLATFORM_INVOKE, row, "it imports a static method that is neither virtual nor generic");
    require(checker,
            (flags & IMPORT_CONVENTION_MASK) <= IMPORT_CONVENTION_LAST &&
                (flags & IMPORT_BEST_FIT_MASK) != IMPORT_BEST_FIT_MASK &&
                (flags & IMPORT_THROW_MASK) != IMPORT_THROW_MASK,
            RULE_PLATFORM_INVOKE, row, "Flags");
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

static void check_member_ref(struct checker *checker, struct token row)
{
    struct token parent = checker_ref(checker, row, MEMBER_REF_CLASS);
    const struct operand_facts *member = operand_of(checker, row);
    if (token_table(parent) == TABLE_METHOD_DEF) {
        require(checker, is_call_site_of(checker, member, parent), RULE_MEMBER_REF_PARENT, row,
                "it is no call site of that vararg method");
    } else if (operand_is_array(member)) {
        require(checker, member->signature->convention == CONVENTION_HAS_THIS, RULE_MEMBER_REF_PARENT, row,
                "an array has only plain instance methods");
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
    checker_each(checker, TABLE_METHOD_DEF, check_method);
    checker_each(checker, TABLE_IMPL_MAP, check_import);
    checker_each(checker, TABLE_MEMBER_REF, check_member_ref);
    checker_each(checker, TABLE_METHOD_SPEC, check_method_spec);
    checker_each(checker, TABLE_METHOD_IMPL, check_override);
    checker_each(checker, TABLE_PROPERTY, check_property);
    checker_each(checker, TABLE_EVENT, check_event);
}
