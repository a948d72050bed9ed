/* The tables that describe types: TypeDef, TypeRef, InterfaceImpl, NestedClass, ClassLayout and generic parameters. */
#include "lib/typesystem/check/operands.h"

enum { PACKING_LIMIT = 128 };

static void check_module_type(struct checker *checker, struct token type, const struct type_facts *facts)
{
    /* The F# compiler gives it System.Object as a base. */
    struct token base = checker_ref(checker, type, TYPE_DEF_EXTENDS);
    require(checker,
            facts->category == CATEGORY_CLASS && facts->arity == 0 &&
                (token_is_nil(base) || lookup_type_is(checker->lookup, base, "System", "Object")) &&
                (facts->flags & TYPE_LAYOUT_MASK) == TYPE_AUTO_LAYOUT &&
                !checker_has_child(checker, TABLE_INTERFACE_IMPL, type),
            RULE_MODULE_TYPE, type, NULL);
}

/* A TypeSpec stands for a base or an interface only to instantiate it. */
static bool is_plain_or_instance(struct token token, const struct operand_facts *type)
{
    return token_table(token) != TABLE_TYPE_SPEC || type->type_arguments.count != 0;
}

static void check_base(struct checker *checker, struct token type, const struct type_facts *facts)
{
    struct token token = checker_ref(checker, type, TYPE_DEF_EXTENDS);
    bool is_root = facts->category == CATEGORY_INTERFACE || facts->builtin == ELEMENT_OBJECT;
    if (token_is_nil(token)) {
        require(checker, is_root, RULE_NO_BASE, type, NULL);
        return;
    }
    const struct operand_facts *base = operand_of(checker, token);
    if (!require_closed(checker, type, -1, base, variables_of(checker, type)) ||
        !require(checker, !is_root && is_plain_or_instance(token, base) && !is_module_type(token), RULE_BAD_BASE, type,
                 NULL))
        return;
    require(checker,
            !lookup_type_is(checker->lookup, token, "System", "Delegate") ||
                lookup_type_is(checker->lookup, type, "System", "MulticastDelegate"),
            RULE_BAD_BASE, type, "a delegate extends System.MulticastDelegate");
    require(checker, base->head->category != CATEGORY_INTERFACE, RULE_INTERFACE_BASE, type, NULL);
    require(checker,
            (base->head->flags & TYPE_SEALED) == 0 && (base->type.kinds & STACK_OBJECT) &&
                base->element != ELEMENT_STRING && !base->head->is_array,
            RULE_SEALED_BASE, type, NULL);
}

static void check_type_flags(struct checker *checker, struct token type, const struct type_facts *facts)
{
    uint32_t flags = facts->flags, layout = flags & TYPE_LAYOUT_MASK;
    if (facts->category == CATEGORY_INTERFACE)
        require(checker, (flags & (TYPE_ABSTRACT | TYPE_SEALED)) == TYPE_ABSTRACT, RULE_BAD_TYPE_FLAGS, type,
                "an interface is abstract and not sealed");
    if (category_is_value(facts->category))
        require(checker, (flags & (TYPE_ABSTRACT | TYPE_SEALED)) == TYPE_SEALED, RULE_BAD_TYPE_FLAGS, type,
                "a value type is sealed and not abstract");
    if (facts->category == CATEGORY_DELEGATE)
        require(checker, flags & TYPE_SEALED, RULE_BAD_DELEGATE, type, NULL);
    require(checker, (flags & TYPE_STRING_FORMAT_MASK) != TYPE_STRING_FORMAT_MASK || layout == TYPE_AUTO_LAYOUT,
            RULE_BAD_TYPE_FLAGS, type, "no runtime lays out a custom string format");
    require(checker,
            layout == TYPE_AUTO_LAYOUT || (facts->category != CATEGORY_INTERFACE && facts->category != CATEGORY_ENUM),
            RULE_BAD_LAYOUT, type, "an interface or an enum has no layout");
    require(checker, layout != TYPE_EXPLICIT_LAYOUT || facts->arity == 0, RULE_BAD_LAYOUT, type,
            "a generic type has no explicit layout");
    if (layout == TYPE_EXTENDED_LAYOUT)
        require(checker,
                facts->category == CATEGORY_STRUCT &&
                    !token_is_nil(lookup_attribute(checker->lookup, type, "System.Runtime.InteropServices",
                                                   "ExtendedLayoutAttribute")),
                RULE_BAD_LAYOUT, type, "extended layout needs a value type and its attribute");
}

static void check_nesting(struct checker *checker, struct token type, const struct type_facts *facts)
{
    struct token enclosing = lookup_enclosing(checker->lookup, type);
    require(checker, ((facts->flags & TYPE_VISIBILITY_MASK) >= TYPE_NESTED_PUBLIC) == !token_is_nil(enclosing),
            RULE_NESTING, type, "nested types, and only they, have a nested visibility");
    require(checker, token_row(enclosing) < token_row(type), RULE_NESTING, type,
            "its enclosing type does not precede it");
}

/* II.14.3. */
static void check_enum(struct checker *checker, struct token type, const struct type_facts *facts)
{
    const struct lookup *lookup = checker->lookup;
    struct span fields = lookup_members(lookup, type, TYPE_DEF_FIELD_LIST);
    uint32_t instance_count = 0;
    for (uint32_t index = 0; index < fields.count; index++) {
        uint32_t flags = checker_cell(checker, span_at(fields, index), FIELD_FLAGS);
        instance_count += (flags & FIELD_STATIC) == 0;
        require(checker, implies(flags & FIELD_STATIC, flags & FIELD_LITERAL), RULE_BAD_ENUM, span_at(fields, index),
                "its static fields are literals");
    }
    require(checker,
            instance_count == 1 && element_size(facts->underlying) != 0 &&
                value_of_builtin(facts->underlying).kinds != STACK_FLOAT &&
                lookup_members(lookup, type, TYPE_DEF_METHOD_LIST).count == 0 &&
                lookup_properties(lookup, type).count == 0 && lookup_events(lookup, type).count == 0 &&
                !checker_has_child(checker, TABLE_INTERFACE_IMPL, type),
            RULE_BAD_ENUM, type, NULL);
    struct token enclosing = lookup_enclosing(lookup, type);
    require(checker, facts->arity <= (token_is_nil(enclosing) ? 0 : checker_facts(checker, enclosing)->arity),
            RULE_BAD_ENUM, type, "it has generic parameters of its own");
}

/* II.14.6. */
static void check_delegate(struct checker *checker, struct token type)
{
    const struct lookup *lookup = checker->lookup;
    struct token constructor = lookup_member(lookup, type, TYPE_DEF_METHOD_LIST, BYTES(".ctor"), TOKEN_NIL);
    struct token invoke = lookup_member(lookup, type, TYPE_DEF_METHOD_LIST, BYTES("Invoke"), TOKEN_NIL);
    if (!require(checker, !token_is_nil(constructor) && !token_is_nil(invoke), RULE_BAD_DELEGATE, type,
                 "it needs a constructor and Invoke"))
        return;
    struct values values = operand_of(checker, constructor)->values;
    require(checker,
            values.count == 3 && values.items[1].identity == value_of_builtin(ELEMENT_OBJECT).identity &&
                values.items[2].kinds == STACK_NATIVE,
            RULE_BAD_DELEGATE, constructor, "its constructor takes an object and a native int");
    require(checker, checker_signature(checker, invoke)->root->convention == CONVENTION_HAS_THIS, RULE_BAD_DELEGATE,
            invoke, "Invoke is a plain instance method");
}

/* The next row of the same table on the way from a TypeDef to its root class, or from a TypeRef to its assembly. */
static struct token next_link(struct checker *checker, struct token row)
{
    if (token_table(row) == TABLE_TYPE_REF) {
        struct token scope = checker_ref(checker, row, TYPE_REF_SCOPE);
        return token_table(scope) == TABLE_TYPE_REF ? scope : TOKEN_NIL;
    }
    struct token base = checker_ref(checker, row, TYPE_DEF_EXTENDS);
    struct definition next = token_is_nil(base) ? (struct definition){0} : operand_of(checker, base)->head->definition;
    return next.lookup == checker->lookup ? next.token : TOKEN_NIL;
}

/* Each row is marked by the first walk that reaches it, so a walk that meets its own mark has gone round. */
static void check_no_loops(struct checker *checker, enum table table, enum rule rule)
{
    uint32_t *marks = ARENA_ARRAY(checker->scratch, uint32_t, image_count(checker->image, table) + 1);
    IMAGE_EACH (start, checker->image, table) {
        struct token row = start;
        for (; !token_is_nil(row) && marks[token_row(row)] == 0; row = next_link(checker, row))
            marks[token_row(row)] = token_row(start);
        require(checker, marks[token_row(row)] != token_row(start), rule, row, NULL);
    }
}

static void check_type_ref(struct checker *checker, struct token type)
{
    struct token scope = checker_ref(checker, type, TYPE_REF_SCOPE);
    if (token_table(scope) == TABLE_MODULE_REF && !token_is_nil(scope))
        require(checker, image_count(checker->image, TABLE_FILE) != 0, RULE_TYPE_REF_SCOPE, type,
                "the assembly has no other module");
    else if (token_is_nil(scope) || token_table(scope) == TABLE_MODULE)
        require(checker,
                !token_is_nil(lookup_type(checker->lookup, TOKEN_NIL,
                                          image_string(checker->image, type, TYPE_REF_NAMESPACE),
                                          image_string(checker->image, type, TYPE_REF_NAME))),
                RULE_TYPE_REF_SCOPE, type, "this module has no such type");
}

static void check_interface(struct checker *checker, struct token row)
{
    struct token token = checker_ref(checker, row, INTERFACE_IMPL_INTERFACE);
    const struct operand_facts *interface = operand_of(checker, token);
    enum category category = interface->head->category;
    require_closed(checker, row, -1, interface, variables_of(checker, checker_ref(checker, row, INTERFACE_IMPL_CLASS)));
    require(checker,
            is_plain_or_instance(token, interface) && (interface->type.kinds & STACK_OBJECT) &&
                (category == CATEGORY_INTERFACE || category == CATEGORY_UNKNOWN),
            RULE_NOT_AN_INTERFACE, row, NULL);
}

static void check_class_layout(struct checker *checker, struct token row)
{
    const struct type_facts *facts = checker_facts(checker, checker_ref(checker, row, CLASS_LAYOUT_PARENT));
    uint32_t packing = checker_cell(checker, row, CLASS_LAYOUT_PACKING_SIZE), layout = facts->flags & TYPE_LAYOUT_MASK;
    require(checker, packing <= PACKING_LIMIT && (packing & (packing - 1)) == 0, RULE_BAD_PACKING, row, NULL);
    require(checker, layout == TYPE_SEQUENTIAL_LAYOUT || layout == TYPE_EXPLICIT_LAYOUT, RULE_BAD_LAYOUT, row,
            "only sequential and explicit layouts have a size and a packing");
}

static void check_generic_parameter(struct checker *checker, struct token row)
{
    struct token owner = checker_ref(checker, row, GENERIC_PARAM_OWNER), previous = {row.value - 1};
    uint32_t flags = checker_cell(checker, row, GENERIC_PARAM_FLAGS), variance = flags & GENERIC_VARIANCE_MASK;
    bool follows = token_row(row) > 1 && token_equal(checker_ref(checker, previous, GENERIC_PARAM_OWNER), owner);
    require(checker,
            checker_cell(checker, row, GENERIC_PARAM_NUMBER) ==
                (follows ? checker_cell(checker, previous, GENERIC_PARAM_NUMBER) + 1 : 0),
            RULE_GENERIC_PARAMETER, row, "Number");
    require(checker,
            variance != GENERIC_VARIANCE_MASK && !((flags & GENERIC_REFERENCE_TYPE) && (flags & GENERIC_VALUE_TYPE)),
            RULE_GENERIC_PARAMETER, row, "Flags");
    enum category category =
        token_table(owner) == TABLE_TYPE_DEF ? checker_facts(checker, owner)->category : CATEGORY_UNKNOWN;
    require(checker, variance == 0 || category == CATEGORY_INTERFACE || category == CATEGORY_DELEGATE,
            RULE_VARIANCE_OWNER, row, NULL);
}

static void check_constraint(struct checker *checker, struct token row)
{
    struct token owner =
        checker_ref(checker, checker_ref(checker, row, GENERIC_PARAM_CONSTRAINT_OWNER), GENERIC_PARAM_OWNER);
    const struct operand_facts *type = operand_of(checker, checker_ref(checker, row, GENERIC_PARAM_CONSTRAINT_TYPE));
    require_closed(checker, row, -1, type, variables_of(checker, owner));
    require(checker,
            type->element != ELEMENT_VOID && type->element != ELEMENT_TYPED_REFERENCE &&
                (operand_is_named(type) || operand_is_array(type) || type->type.kinds == STACK_VARIABLE),
            RULE_CONSTRAINT_TYPE, row, NULL);
}

void check_types(struct checker *checker)
{
    const struct image *image = checker->image;
    IMAGE_EACH (type, image, TABLE_TYPE_DEF) {
        const struct type_facts *facts = checker_facts(checker, type);
        if (is_module_type(type))
            check_module_type(checker, type, facts);
        else
            check_base(checker, type, facts);
        check_type_flags(checker, type, facts);
        check_nesting(checker, type, facts);
        if (facts->category == CATEGORY_ENUM)
            check_enum(checker, type, facts);
        if (facts->category == CATEGORY_DELEGATE)
            check_delegate(checker, type);
    }
    check_no_loops(checker, TABLE_TYPE_DEF, RULE_INHERITANCE_LOOP);
    check_no_loops(checker, TABLE_TYPE_REF, RULE_NESTING_LOOP);
    checker_each(checker, TABLE_TYPE_REF, check_type_ref);
    checker_each(checker, TABLE_INTERFACE_IMPL, check_interface);
    checker_each(checker, TABLE_CLASS_LAYOUT, check_class_layout);
    checker_each(checker, TABLE_GENERIC_PARAM, check_generic_parameter);
    checker_each(checker, TABLE_GENERIC_PARAM_CONSTRAINT, check_constraint);
}
