/* Method declarations (ECMA-335 II.15.4). */
#include "lib/metadata/flags.h"
#include "lib/metadata/listing/printer.h"

static const struct flag_word method_words[] = {
    ACCESS_WORDS,
    FLAG_BIT(METHOD_STATIC, "static"),
    FLAG_BIT(METHOD_FINAL, "final"),
    FLAG_BIT(METHOD_HIDE_BY_SIGNATURE, "hidebysig"),
    FLAG_BIT(METHOD_NEW_SLOT, "newslot"),
    FLAG_BIT(METHOD_STRICT, "strict"),
    FLAG_BIT(METHOD_ABSTRACT, "abstract"),
    FLAG_BIT(METHOD_VIRTUAL, "virtual"),
    FLAG_BIT(METHOD_SPECIAL_NAME, "specialname"),
    FLAG_BIT(METHOD_RUNTIME_SPECIAL_NAME, "rtspecialname"),
    FLAG_BIT(METHOD_UNMANAGED_EXPORT, "unmanagedexp"),
    FLAG_BIT(METHOD_REQUIRES_SECURITY_OBJECT, "reqsecobj"),
    FLAG_BIT(METHOD_PINVOKE, ""),
    FLAG_BIT(METHOD_HAS_SECURITY, ""),
    {0},
};

static const struct flag_word implementation_words[] = {
    {CODE_TYPE_MASK, CODE_NATIVE, "native"},
    {CODE_TYPE_MASK, CODE_OPTIMIZED_IL, "optil"},
    {CODE_TYPE_MASK, CODE_RUNTIME, "runtime"},
    FLAG_BIT(CODE_UNMANAGED, "unmanaged"),
    FLAG_BIT(CODE_NO_INLINING, "noinlining"),
    FLAG_BIT(CODE_FORWARD_REFERENCE, "forwardref"),
    FLAG_BIT(CODE_SYNCHRONIZED, "synchronized"),
    FLAG_BIT(CODE_NO_OPTIMIZATION, "nooptimization"),
    FLAG_BIT(CODE_PRESERVE_SIGNATURE, "preservesig"),
    FLAG_BIT(CODE_AGGRESSIVE_INLINING, "aggressiveinlining"),
    FLAG_BIT(CODE_AGGRESSIVE_OPTIMIZATION, "aggressiveoptimization"),
    FLAG_BIT(CODE_INTERNAL_CALL, "internalcall"),
    FLAG_BIT(CODE_ASYNC, "async"),
    {0},
};

/* II.23.1.8. */
static const struct flag_word import_words[] = {
    FLAG_BIT(0x1, "nomangle"),
    {0x6, 0x2, "ansi"},
    {0x6, 0x4, "unicode"},
    {0x6, 0x6, "autochar"},
    FLAG_BIT(0x40, "lasterr"),
    {0x700, 0x100, "winapi"},
    {0x700, 0x200, "cdecl"},
    {0x700, 0x300, "stdcall"},
    {0x700, 0x400, "thiscall"},
    {0x700, 0x500, "fastcall"},
    {0x30, 0x10, "bestfit:on"},
    {0x30, 0x20, "bestfit:off"},
    {0x3000, 0x1000, "charmaperror:on"},
    {0x3000, 0x2000, "charmaperror:off"},
    {0},
};

static void print_import(struct printer *printer, struct token method)
{
    struct token import = lookup_child(printer->lookup, TABLE_IMPL_MAP, method);
    if (token_is_nil(import))
        return;
    struct token module = image_ref(printer->image, import, IMPL_MAP_IMPORT_SCOPE);
    struct bytes name = printer_item(printer, import, IMPL_MAP_IMPORT_NAME);
    if (name.data != NULL)
        printer_claim(printer, import);
    print_text(printer, " pinvokeimpl(");
    if (printer_cell_exists(printer, import, IMPL_MAP_IMPORT_SCOPE))
        print_quoted(printer, printer_item(printer, module, MODULE_REF_NAME), '"');
    if (name.data == NULL || !bytes_equal(name, printer_item(printer, method, METHOD_DEF_NAME))) {
        print_text(printer, " as ");
        print_quoted(printer, name, '"');
    }
    print_flags(printer, import_words, image_cell(printer->image, import, IMPL_MAP_FLAGS));
    print_text(printer, ")");
}

/* The first Param row of each position in the signature, from the return value on. Any other stays unclaimed. */
static struct token *find_parameters(struct printer *printer, struct arena *arena, struct token method, uint32_t count)
{
    struct token *rows = ARENA_ARRAY(arena, struct token, count);
    uint32_t previous = 0;
    SPAN_EACH (row, printer, lookup_members(printer->lookup, method, METHOD_DEF_PARAM_LIST)) {
        uint32_t sequence = image_cell(printer->image, row, PARAM_SEQUENCE);
        if (sequence >= count || sequence < previous || !token_is_nil(rows[sequence]) ||
            !image_has(printer->image, row))
            continue;
        rows[previous = sequence] = row;
        /* The syntax has no place for a return value's name, or for a row that says nothing. */
        bool named = image_cell(printer->image, row, PARAM_NAME) != 0;
        bool described = image_cell(printer->image, row, PARAM_FLAGS) != 0 ||
                         printer_has_child(printer, TABLE_CUSTOM_ATTRIBUTE, row);
        if (sequence == 0 ? described && !named : described || named)
            printer_claim(printer, row);
    }
    return rows;
}

static void print_parameter(struct printer *printer, const struct signature_node *type, struct token row)
{
    uint32_t flags = image_cell(printer->image, row, PARAM_FLAGS);
    uint32_t unnamed =
        flags & ~(uint32_t)(PARAM_IN | PARAM_OUT | PARAM_OPTIONAL | PARAM_HAS_DEFAULT | PARAM_HAS_MARSHAL);
    print_text(printer, flags & PARAM_IN ? "[in] " : "");
    print_text(printer, flags & PARAM_OUT ? "[out] " : "");
    print_text(printer, flags & PARAM_OPTIONAL ? "[opt] " : "");
    print_type(printer, type);
    print_marshal(printer, row);
    if (image_cell(printer->image, row, PARAM_SEQUENCE) != 0 && image_cell(printer->image, row, PARAM_NAME) != 0) {
        print_text(printer, " ");
        print_name(printer, row, PARAM_NAME);
    }
    if (unnamed != 0)
        print_fault(printer, "and flags 0x%X", unnamed);
    print_announced(printer, flags & PARAM_HAS_MARSHAL, TABLE_FIELD_MARSHAL, row);
    print_announced(printer, flags & PARAM_HAS_DEFAULT, TABLE_CONSTANT, row);
}

static void print_prototype(struct printer *printer, struct token method, const struct signature_node *root,
                            const struct token *parameters)
{
    print_convention(printer, root);
    print_parameter(printer, root->child, parameters[0]);
    print_text(printer, " ");
    print_name(printer, method, METHOD_DEF_NAME);
    print_generic_parameters(printer, method);
    if (root->number != lookup_children(printer->lookup, TABLE_GENERIC_PARAM, method).count)
        print_fault(printer, "the signature has %u generic parameters", root->number);
    print_text(printer, "(");
    uint32_t position = 1;
    for (const struct signature_node *type = root->child->sibling; type != NULL; type = type->sibling, position++) {
        print_text(printer, position == 1 ? "" : ", ");
        print_parameter(printer, type, parameters[position]);
    }
    print_text(printer, ")");
    bool is_static = image_cell(printer->image, method, METHOD_DEF_FLAGS) & METHOD_STATIC;
    if (is_static == ((root->convention & CONVENTION_HAS_THIS) != 0))
        print_fault(printer, is_static ? "static, with an instance signature" : "not static, with a static signature");
}

static void print_parameter_lines(struct printer *printer, const struct token *parameters, uint32_t count)
{
    for (uint32_t position = 0; position < count; position++) {
        if (!printer_has_child(printer, TABLE_CONSTANT, parameters[position]) &&
            !printer_has_child(printer, TABLE_CUSTOM_ATTRIBUTE, parameters[position]))
            continue;
        print_line(printer, "");
        print_format(printer, ".param [%u]", position);
        print_constant(printer, parameters[position]);
        print_text(printer, "\n");
        print_attributes(printer, parameters[position]);
    }
}

/* II.22.26: an attribute can stand in for a DeclSecurity row. */
static bool suppresses_security(struct printer *printer, struct token owner)
{
    return !token_is_nil(
        lookup_attribute(printer->lookup, owner, "System.Security", "SuppressUnmanagedCodeSecurityAttribute"));
}

void print_security_flag(struct printer *printer, bool flag, struct token owner)
{
    if (!flag || !suppresses_security(printer, owner))
        print_announced(printer, flag, TABLE_DECL_SECURITY, owner);
}

void print_method(struct printer *printer, struct token method)
{
    ARENA_SCOPED(arena);
    uint32_t flags = image_cell(printer->image, method, METHOD_DEF_FLAGS);
    printer->method = method;
    print_line(printer, ".method");
    print_flags(printer, method_words, flags);
    print_import(printer, method);
    print_text(printer, " ");
    const struct signature_node *root = printer_signature(printer, &arena, method, METHOD_DEF_SIGNATURE);
    uint32_t count = root == NULL ? 0 : root->child_count;
    const struct token *parameters = find_parameters(printer, &arena, method, count);
    if (root != NULL) {
        print_prototype(printer, method, root, parameters);
    } else {
        print_name(printer, method, METHOD_DEF_NAME);
        print_generic_parameters(printer, method);
    }
    print_flags(printer, implementation_words, image_cell(printer->image, method, METHOD_DEF_IMPL_FLAGS));
    print_announced(printer, flags & METHOD_PINVOKE, TABLE_IMPL_MAP, method);
    print_security_flag(printer, flags & METHOD_HAS_SECURITY, method);
    print_open(printer);
    if (token_equal(method, printer->image->pe.header.entry_point))
        print_line(printer, ".entrypoint\n");
    print_attributes(printer, method);
    print_security(printer, method);
    print_generic_attributes(printer, method);
    print_parameter_lines(printer, parameters, count);
    print_body(printer, method);
    print_close(printer);
    printer->method = TOKEN_NIL;
}
