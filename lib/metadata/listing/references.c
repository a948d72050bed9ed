/* Types and members where they are used (ECMA-335 II.7.3 and II.15.1). */
#include "lib/metadata/listing/printer.h"

/* A modifier in a TypeSpec may name another. Deeper ones, and so every cycle, are left for the rows at the end. */
enum { NESTING_LIMIT = 32, TYPE_SPEC_DEPTH_LIMIT = 2 };

static const struct token global_type = {TABLE_TYPE_DEF << 24 | 1};

bool printer_cell_exists(struct printer *printer, struct token row, enum column column)
{
    struct token target = image_ref(printer->image, row, column);
    if (image_has(printer->image, target))
        return true;
    if (token_equal(target, TOKEN_INVALID)) {
        print_format(printer, "0x%X", image_cell(printer->image, row, column));
        print_fault(printer, "no valid index");
    } else {
        print_bad_token(printer, target);
    }
    return false;
}

static void print_module_scope(struct printer *printer, struct token module)
{
    print_text(printer, "[.module ");
    print_name(printer, module, token_table(module) == TABLE_MODULE ? MODULE_NAME : MODULE_REF_NAME);
    print_text(printer, "]");
}

static void print_scope(struct printer *printer, struct token type)
{
    struct token scope = image_ref(printer->image, type, TYPE_REF_SCOPE);
    if (token_is_nil(scope)) {
        print_text(printer, "[*]");
    } else if (token_table(scope) != TABLE_ASSEMBLY_REF && image_has(printer->image, scope)) {
        print_module_scope(printer, scope);
    } else {
        print_text(printer, "[");
        if (printer_cell_exists(printer, type, TYPE_REF_SCOPE))
            print_assembly_alias(printer, scope);
        print_text(printer, "]");
    }
}

/* Outermost first. A loop is cut where it closes. */
static void print_type_name(struct printer *printer, struct token type)
{
    struct token chain[NESTING_LIMIT], outer = type;
    enum table table = token_table(type);
    size_t count = 0;
    bool loops = false;
    while (count < NESTING_LIMIT && !loops && token_table(outer) == table && image_has(printer->image, outer)) {
        chain[count++] = outer;
        outer = table == TABLE_TYPE_DEF ? lookup_enclosing(printer->lookup, outer)
                                        : image_ref(printer->image, outer, TYPE_REF_SCOPE);
        for (size_t index = 0; index < count; index++)
            loops |= token_equal(chain[index], outer);
    }
    if (loops || count == NESTING_LIMIT) {
        print_text(printer, loops ? "/*! nested in a loop, in " : "/*! nested too deeply, in ");
        print_token(printer, outer);
        print_text(printer, " */ ");
    } else if (table == TABLE_TYPE_REF) {
        print_scope(printer, chain[count - 1]);
    }
    while (count-- != 0) {
        if (table == TABLE_TYPE_REF)
            printer_claim(printer, chain[count]);
        print_full_name(printer, chain[count]);
        print_text(printer, count == 0 ? "" : "/");
    }
}

void print_type_token(struct printer *printer, struct token type)
{
    uint32_t encoded;
    if (!image_has(printer->image, type) || !coded_encode(CODED_TYPE_DEF_OR_REF, type, &encoded)) {
        print_bad_token(printer, type);
    } else if (token_table(type) != TABLE_TYPE_SPEC) {
        print_type_name(printer, type);
    } else if (printer->open_type_specs == TYPE_SPEC_DEPTH_LIMIT) {
        print_token(printer, type);
        print_fault(printer, "TypeSpecs nest deeply or loop");
    } else {
        printer_claim(printer, type);
        printer->open_type_specs++;
        print_signature(printer, type, TYPE_SPEC_SIGNATURE);
        printer->open_type_specs--;
    }
}

void print_type_cell(struct printer *printer, struct token row, enum column column)
{
    if (printer_cell_exists(printer, row, column))
        print_type_token(printer, image_ref(printer->image, row, column));
}

static void print_owner(struct printer *printer, struct token member)
{
    struct token owner = lookup_owner(printer->lookup, member);
    if (token_is_nil(owner)) {
        print_text(printer, "/*! of no type */ ");
    } else if (!token_equal(owner, global_type)) {
        print_type_token(printer, owner);
        print_text(printer, "::");
    }
}

static void print_parent(struct printer *printer, struct token reference)
{
    struct token parent = image_ref(printer->image, reference, MEMBER_REF_CLASS);
    if (!printer_cell_exists(printer, reference, MEMBER_REF_CLASS)) {
        /* The fault stands in the parent's place. */
    } else if (token_table(parent) == TABLE_METHOD_DEF) {
        /* II.22.25: a vararg call site, which ilasm ties to its method by name. */
        if (!bytes_equal(printer_item(printer, reference, MEMBER_REF_NAME),
                         printer_item(printer, parent, METHOD_DEF_NAME)))
            print_format(printer, "/*! a call site of MethodDef#%u */ ", token_row(parent));
        print_owner(printer, parent);
        return;
    } else if (token_table(parent) == TABLE_MODULE_REF) {
        print_module_scope(printer, parent);
    } else {
        print_text(printer, token_table(parent) == TABLE_TYPE_DEF ? "/* by MemberRef */ " : "");
        print_type_token(printer, parent);
    }
    print_text(printer, "::");
}

/* The variables in a member's signature are its own, not those of the code that names it. */
static void print_foreign(struct printer *printer, void print(struct printer *, const struct signature_node *),
                          const struct signature_node *node)
{
    struct token type = printer->type, method = printer->method;
    printer->type = printer->method = TOKEN_NIL;
    print(printer, node);
    printer->type = type;
    printer->method = method;
}

/* A Field, MethodDef or MemberRef, with the arguments of `instance` unless that is nil. */
static void print_instance(struct printer *printer, struct token member, struct token instance)
{
    ARENA_SCOPED(arena);
    enum table table = token_table(member);
    enum column name = table == TABLE_FIELD        ? FIELD_NAME
                       : table == TABLE_METHOD_DEF ? METHOD_DEF_NAME
                                                   : MEMBER_REF_NAME;
    /* In all three tables, the signature follows the name. */
    const struct signature_node *root = printer_signature(printer, &arena, member, name + 1);
    bool is_method = root != NULL && root->convention != CONVENTION_FIELD;
    if (is_method)
        print_convention(printer, root);
    if (root != NULL) {
        print_foreign(printer, print_type, root->child);
        print_text(printer, " ");
    }
    if (table == TABLE_MEMBER_REF) {
        printer_claim(printer, member);
        print_parent(printer, member);
    } else {
        print_owner(printer, member);
    }
    print_name(printer, member, name);
    if (!token_is_nil(instance)) {
        const struct signature_node *arguments =
            printer_signature(printer, &arena, instance, METHOD_SPEC_INSTANTIATION);
        print_text(printer, "<");
        print_type_list(printer, arguments == NULL ? NULL : arguments->child);
        print_text(printer, ">");
        if (root != NULL && arguments != NULL && root->number != arguments->child_count)
            print_fault(printer, "the method has %u generic parameters", root->number);
    } else if (is_method && root->number != 0) {
        print_format(printer, "<[%u]>", root->number);
    }
    if (is_method) {
        print_text(printer, "(");
        print_foreign(printer, print_type_list, root->child->sibling);
        print_text(printer, ")");
    }
}

void print_member(struct printer *printer, struct token member)
{
    enum table table = image_has(printer->image, member) ? token_table(member) : TABLE_NONE;
    if (table == TABLE_FIELD || table == TABLE_METHOD_DEF || table == TABLE_MEMBER_REF) {
        print_instance(printer, member, TOKEN_NIL);
    } else if (table != TABLE_METHOD_SPEC) {
        print_bad_token(printer, member);
    } else if (printer_cell_exists(printer, member, METHOD_SPEC_METHOD)) {
        printer_claim(printer, member);
        print_instance(printer, image_ref(printer->image, member, METHOD_SPEC_METHOD), member);
    }
}

void print_member_cell(struct printer *printer, struct token row, enum column column)
{
    if (printer_cell_exists(printer, row, column))
        print_member(printer, image_ref(printer->image, row, column));
}

bool printer_is_field(struct printer *printer, struct token member)
{
    if (token_table(member) != TABLE_MEMBER_REF)
        return token_table(member) == TABLE_FIELD;
    struct bytes signature = image_blob(printer->image, member, MEMBER_REF_SIGNATURE);
    return signature.size != 0 && signature.data[0] == CONVENTION_FIELD;
}
