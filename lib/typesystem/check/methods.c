/* Method definitions (II.22.26), their parameters and their imports. */
#include "lib/base/cursor.h"
#include "lib/typesystem/check/operands.h"

enum {
    IMPORT_CONVENTION_MASK = 0x700,
    IMPORT_CONVENTION_LAST = 0x500,
    IMPORT_BEST_FIT_MASK = 0x30,
    IMPORT_THROW_MASK = 0x3000,
};

static void check_method_flags(struct checker *checker, struct token method, const struct type_facts *owner)
{
    uint32_t flags = checker_cell(checker, method, METHOD_DEF_FLAGS);
    bool in_interface = owner->category == CATEGORY_INTERFACE;
    const char *fault = NULL;
    if ((flags & ACCESS_MASK) > ACCESS_PUBLIC)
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

enum accessor_kind { REACHES_CONSTRUCTOR, REACHES_METHOD, REACHES_STATIC_METHOD, REACHES_FIELD, REACHES_STATIC_FIELD };

/* Returns whether the method is an unsafe accessor, whose body the runtime writes. Its target is not looked for. */
static bool check_unsafe_accessor(struct checker *checker, struct token method)
{
    struct token attribute =
        lookup_attribute(checker->lookup, method, "System.Runtime.CompilerServices", "UnsafeAccessorAttribute");
    if (token_is_nil(attribute))
        return false;
    struct cursor arguments = cursor_at(image_blob(checker->image, attribute, CUSTOM_ATTRIBUTE_VALUE), 2);
    uint32_t kind = cursor_u32(&arguments);
    const struct operand_facts *accessor = operand_of(checker, method);
    struct values values = accessor->values;
    bool sound = !arguments.failed && kind <= REACHES_STATIC_FIELD && !operand_has_this(accessor) &&
                 values.count > (kind != REACHES_CONSTRUCTOR);
    if (sound && kind == REACHES_CONSTRUCTOR)
        sound = values.items[0].kinds != 0 && values.items[0].kinds != STACK_BYREF;
    if (sound && kind >= REACHES_FIELD)
        sound = values.count == 2 && values.items[0].kinds == STACK_BYREF;
    if (sound && (kind == REACHES_METHOD || kind == REACHES_FIELD))
        sound = values.items[1].kinds & (STACK_OBJECT | STACK_BYREF | STACK_VARIABLE);
    require(checker, sound, RULE_RUNTIME_ATTRIBUTE, method, "UnsafeAccessorAttribute");
    return true;
}

static void check_unmanaged_callee(struct checker *checker, struct token attribute)
{
    struct token method = checker_ref(checker, attribute, CUSTOM_ATTRIBUTE_PARENT);
    if (token_table(method) != TABLE_METHOD_DEF ||
        !lookup_type_is(checker->lookup, lookup_attribute_type(checker->lookup, attribute),
                        "System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute"))
        return;
    const struct operand_facts *callee = operand_of(checker, method);
    bool sound = callee->signature->convention == CONVENTION_DEFAULT && !callee->open &&
                 checker_spend(checker, callee->values.count, method);
    for (uint32_t index = 0; sound && index < callee->values.count; index++)
        sound = !(callee->values.items[index].kinds & (STACK_OBJECT | STACK_BYREF));
    require(checker, sound, RULE_RUNTIME_ATTRIBUTE, method, "UnmanagedCallersOnlyAttribute");
}

static void check_implementation(struct checker *checker, struct token method, const struct type_facts *owner)
{
    uint32_t flags = checker_cell(checker, method, METHOD_DEF_FLAGS);
    uint32_t code = checker_cell(checker, method, METHOD_DEF_IMPL_FLAGS), code_type = code & CODE_TYPE_MASK;
    bool has_body = checker_cell(checker, method, METHOD_DEF_RVA) != 0;
    bool elsewhere =
        (flags & (METHOD_ABSTRACT | METHOD_PINVOKE)) || (code & CODE_INTERNAL_CALL) || code_type == CODE_RUNTIME;
    if (!has_body && !elsewhere)
        elsewhere = check_unsafe_accessor(checker, method);
    require(checker, has_body != elsewhere, RULE_METHOD_BODY, method,
            has_body ? "an abstract, imported, runtime or internalcall method has IL" : "it has no IL");
    require(checker, (code_type == CODE_IL || code_type == CODE_RUNTIME) && !(code & CODE_UNMANAGED), RULE_METHOD_BODY,
            method, "its code is not IL");
    require(checker, !has_body || !(owner->flags & TYPE_IMPORT), RULE_METHOD_BODY, method,
            "an imported type has no IL");
    require(checker, implies(code & CODE_SYNCHRONIZED, !(flags & METHOD_PINVOKE) && code_type == CODE_IL),
            RULE_BAD_METHOD, method, "only IL is synchronized");
    if ((code & CODE_INTERNAL_CALL) && operand_of(checker, method)->open)
        require(checker, is_core_library(checker->lookup), RULE_BAD_METHOD, method,
                "only the core library has generic internal calls");
    /* The helpers that suspend async methods are async themselves, whatever they return. */
    if ((code & CODE_ASYNC) && !is_core_library(checker->lookup))
        require(checker, !(code & CODE_SYNCHRONIZED) && awaited_type(checker, method, &(struct value){0}),
                RULE_BAD_METHOD, method, "an async method returns a task and is not synchronized");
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

void check_method_rows(struct checker *checker)
{
    checker_each(checker, TABLE_METHOD_DEF, check_method);
    checker_each(checker, TABLE_CUSTOM_ATTRIBUTE, check_unmanaged_callee);
    checker_each(checker, TABLE_IMPL_MAP, check_import);
}
