/* Operators that put the attributes which compilers act on where they may not expect them. */
#include "corpora/mutate/operator.h"

#define COMPILER "System.Runtime.CompilerServices"
#define INTEROP "System.Runtime.InteropServices"
#define ANALYSIS "System.Diagnostics.CodeAnalysis"

static const struct attribute {
    const char *space, *name;
    enum table usual_parent;
    const char *parameters; /* i for int32, s for string, t for System.Type */
    const char *named;      /* a string field that it may be given, or NULL */
} attributes[] = {
    {COMPILER, "InlineArrayAttribute", TABLE_TYPE_DEF, "i", NULL},
    {COMPILER, "IsByRefLikeAttribute", TABLE_TYPE_DEF, "", NULL},
    {COMPILER, "IntrinsicAttribute", TABLE_METHOD_DEF, "", NULL},
    {COMPILER, "IntrinsicAttribute", TABLE_TYPE_DEF, "", NULL},
    {COMPILER, "UnsafeAccessorAttribute", TABLE_METHOD_DEF, "i", "Name"},
    {COMPILER, "UnsafeAccessorTypeAttribute", TABLE_PARAM, "s", NULL},
    {COMPILER, "PreserveBaseOverridesAttribute", TABLE_METHOD_DEF, "", NULL},
    {COMPILER, "FixedAddressValueTypeAttribute", TABLE_FIELD, "", NULL},
    {COMPILER, "UnsafeValueTypeAttribute", TABLE_TYPE_DEF, "", NULL},
    {COMPILER, "DisableRuntimeMarshallingAttribute", TABLE_ASSEMBLY, "", NULL},
    {COMPILER, "RuntimeCompatibilityAttribute", TABLE_ASSEMBLY, "", "WrapNonExceptionThrows"},
    {COMPILER, "InternalsVisibleToAttribute", TABLE_ASSEMBLY, "s", NULL},
    {COMPILER, "AsyncStateMachineAttribute", TABLE_METHOD_DEF, "t", NULL},
    {COMPILER, "EagerStaticClassConstructionAttribute", TABLE_TYPE_DEF, "", NULL},
    {"System", "ThreadStaticAttribute", TABLE_FIELD, "", NULL},
    {"System.Runtime", "RuntimeExportAttribute", TABLE_METHOD_DEF, "s", NULL},
    {"System.Runtime", "RuntimeImportAttribute", TABLE_METHOD_DEF, "ss", NULL},
    {"System.Runtime.Versioning", "NonVersionableAttribute", TABLE_METHOD_DEF, "", NULL},
    {"System.Diagnostics", "DebuggableAttribute", TABLE_ASSEMBLY, "i", NULL},
    {"System.Diagnostics", "DebuggerDisplayAttribute", TABLE_TYPE_DEF, "s", "Name"},
    {"System.Reflection", "AssemblyMetadataAttribute", TABLE_ASSEMBLY, "ss", NULL},
    {INTEROP, "UnmanagedCallersOnlyAttribute", TABLE_METHOD_DEF, "", "EntryPoint"},
    {INTEROP, "UnmanagedCallConvAttribute", TABLE_METHOD_DEF, "", "CallConvs"},
    {INTEROP, "UnmanagedFunctionPointerAttribute", TABLE_TYPE_DEF, "i", "CharSet"},
    {INTEROP, "SuppressGCTransitionAttribute", TABLE_METHOD_DEF, "", NULL},
    {INTEROP, "DefaultDllImportSearchPathsAttribute", TABLE_METHOD_DEF, "i", NULL},
    {INTEROP, "TypeIdentifierAttribute", TABLE_TYPE_DEF, "ss", NULL},
    {INTEROP, "GuidAttribute", TABLE_TYPE_DEF, "s", NULL},
    {INTEROP, "DynamicInterfaceCastableImplementationAttribute", TABLE_TYPE_DEF, "", NULL},
    {"AOT", "MonoPInvokeCallbackAttribute", TABLE_METHOD_DEF, "t", NULL},
    {ANALYSIS, "DynamicDependencyAttribute", TABLE_METHOD_DEF, "st", NULL},
    {ANALYSIS, "DynamicallyAccessedMembersAttribute", TABLE_PARAM, "i", NULL},
    {ANALYSIS, "DynamicallyAccessedMembersAttribute", TABLE_TYPE_DEF, "i", NULL},
    {ANALYSIS, "RequiresUnreferencedCodeAttribute", TABLE_METHOD_DEF, "s", "Url"},
    {ANALYSIS, "UnconditionalSuppressMessageAttribute", TABLE_METHOD_DEF, "ss", "Scope"},
};

/* II.23.3: a null, an odd or malformed type name, or the name of one of the module's types or members. */
static void write_text(struct mutation *mutation, struct buffer *out)
{
    static const char *const texts[] = {
        "", "System.Int32[", "System.Nullable`1[[System.Void]]", "a, b, Version=x", "M`x(", "*"};
    static const enum column columns[] = {TYPE_DEF_NAME, METHOD_DEF_NAME, FIELD_NAME};
    enum column column = RNG_PICK(mutation->rng, columns);
    const struct row *row = rng_one_in(mutation->rng, 2) ? pick_row(mutation, column_table(column), NULL) : NULL;
    if (rng_one_in(mutation->rng, 6))
        buffer_integer(out, 0xFF, 1);
    else
        buffer_counted(out, row != NULL ? row_bytes(row, column) : bytes_of(RNG_PICK(mutation->rng, texts)));
}

static void write_arguments(struct mutation *mutation, const char *parameters, struct buffer *signature,
                            struct buffer *value)
{
    buffer_integer(signature, CONVENTION_HAS_THIS, 1);
    buffer_compressed(signature, (uint32_t)strlen(parameters));
    buffer_integer(signature, ELEMENT_VOID, 1);
    buffer_integer(value, 1, 2);
    for (; *parameters != '\0'; parameters++) {
        if (*parameters == 't')
            signature_write_token(signature, ELEMENT_CLASS, module_core_type(mutation->module, "System", "Type"));
        else
            buffer_integer(signature, *parameters == 'i' ? ELEMENT_I4 : ELEMENT_STRING, 1);
        if (*parameters == 'i')
            buffer_integer(value, pick_number(mutation, 2), 4);
        else
            write_text(mutation, value);
    }
}

/* The module defines the type, as source code may: compilers go by the name. */
static struct token define_constructor(struct mutation *mutation, const struct attribute *attribute,
                                       struct bytes signature)
{
    struct module *module = mutation->module;
    struct token base = module_core_type(module, "System", "Attribute");
    struct row *type = module_add(module, TABLE_TYPE_DEF, TOKEN_NIL);
    row_set_value(type, TYPE_DEF_FLAGS, TYPE_PUBLIC);
    row_set_bytes(type, TYPE_DEF_NAMESPACE, bytes_of(attribute->space));
    row_set_bytes(type, TYPE_DEF_NAME, bytes_of(attribute->name));
    row_set_ref(type, TYPE_DEF_EXTENDS, base);
    if (attribute->named != NULL) {
        struct row *field = module_add(module, TABLE_FIELD, type->id);
        row_set_value(field, FIELD_FLAGS, ACCESS_PUBLIC);
        row_set_bytes(field, FIELD_NAME, bytes_of(attribute->named));
        row_set_bytes(field, FIELD_SIGNATURE, BYTES("\x06\x0E"));
    }
    struct row *constructor = module_add(module, TABLE_METHOD_DEF, type->id);
    row_set_value(constructor, METHOD_DEF_FLAGS, ACCESS_PUBLIC | METHOD_SPECIAL_NAME | METHOD_RUNTIME_SPECIAL_NAME);
    row_set_bytes(constructor, METHOD_DEF_NAME, BYTES(".ctor"));
    row_set_bytes(constructor, METHOD_DEF_SIGNATURE, signature);
    constructor->body = body_throwing(mutation->arena);
    return constructor->id;
}

static bool add_special_attribute(struct mutation *mutation)
{
    static const char *const wrong_parameters[] = {"", "i", "s", "t"};
    const struct attribute *attribute = &PICK_VARIANT(mutation, attributes);
    struct row *parent = pick_row(mutation, attribute->usual_parent, NULL);
    if (parent == NULL)
        return false;
    struct buffer signature = {.arena = mutation->arena}, value = {.arena = mutation->arena};
    write_arguments(mutation,
                    pick_variant(mutation, 3) ? attribute->parameters : RNG_PICK(mutation->rng, wrong_parameters),
                    &signature, &value);
    bool named = attribute->named != NULL && pick_variant(mutation, 2);
    buffer_integer(&value, named, 2);
    if (named) {
        buffer_append(&value, BYTES("\x53\x0E"));
        buffer_counted(&value, bytes_of(attribute->named));
        write_text(mutation, &value);
    }
    struct token constructor = define_constructor(mutation, attribute, buffer_bytes(&signature));
    struct row *row = module_add(mutation->module, TABLE_CUSTOM_ATTRIBUTE, TOKEN_NIL);
    row_set_ref(row, CUSTOM_ATTRIBUTE_PARENT, parent->id);
    row_set_ref(row, CUSTOM_ATTRIBUTE_CONSTRUCTOR, constructor);
    row_set_bytes(row, CUSTOM_ATTRIBUTE_VALUE, buffer_bytes(&value));
    if (strcmp(attribute->name, "UnsafeAccessorAttribute") == 0)
        parent->body = NULL;
    return true;
}

/* To another row of the same table, where it is most likely to be looked for. */
static bool copy_attribute(struct mutation *mutation)
{
    const struct row *source = pick_row(mutation, TABLE_CUSTOM_ATTRIBUTE, NULL);
    const struct row *parent = source == NULL ? NULL : pick_row(mutation, token_table(row_parent(source)), NULL);
    if (parent == NULL)
        return false;
    note_site(mutation, row_table(parent));
    row_set_ref(module_add_copy(mutation->module, source, TOKEN_NIL), CUSTOM_ATTRIBUTE_PARENT, parent->id);
    return true;
}

const struct operator_entry attribute_operators[] = {
    OPERATOR(add_special_attribute, 30), OPERATOR(copy_attribute, 6), {0}};
