#include "tests/support/sketch.h"

#include "lib/case/case.h"
#include "lib/metadata/flags.h"
#include "tests/support/unit.h"

#include <ctype.h>
#include <stdlib.h>

struct sketch {
    struct arena *arena;
    struct module *module;
    const char *at;
    struct map types; /* name to id, with tag 1 for value types */
};

struct flags {
    uint32_t type, member, variable;
};

static const char name_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._`";

static bool accept(struct sketch *sketch, const char *word)
{
    sketch->at += strspn(sketch->at, " \n");
    size_t size = strlen(word);
    if (strncmp(sketch->at, word, size) != 0 || (isalpha(*word) && strspn(sketch->at, name_characters) != size))
        return false;
    sketch->at += size;
    return true;
}

static void expect(struct sketch *sketch, const char *word)
{
    if (!accept(sketch, word))
        fail_msg("the sketch lacks '%s' before: %s", word, sketch->at);
}

static struct bytes read_name(struct sketch *sketch)
{
    accept(sketch, "");
    struct bytes name = {(const uint8_t *)sketch->at, strspn(sketch->at, name_characters)};
    if (name.size == 0)
        fail_msg("the sketch lacks a name before: %s", sketch->at);
    sketch->at += name.size;
    return name;
}

static uint32_t read_number(struct sketch *sketch)
{
    return (uint32_t)strtoul(sketch->at, (char **)&sketch->at, 0);
}

/* Visibility and access are given as what they take away from public. */
static struct flags read_flags(struct sketch *sketch)
{
    static const struct {
        const char *word;
        struct flags flags;
    } words[] = {
        {"abstract", {TYPE_ABSTRACT, METHOD_ABSTRACT | METHOD_VIRTUAL | METHOD_NEW_SLOT, 0}},
        {"sealed", {.type = TYPE_SEALED}},
        {"sequential", {.type = TYPE_SEQUENTIAL_LAYOUT}},
        {"explicit", {.type = TYPE_EXPLICIT_LAYOUT}},
        {"private", {TYPE_PUBLIC, ACCESS_PUBLIC ^ ACCESS_PRIVATE, 0}},
        {"static", {.member = METHOD_STATIC}},
        {"virtual", {.member = METHOD_VIRTUAL}},
        {"newslot", {.member = METHOD_VIRTUAL | METHOD_NEW_SLOT}},
        {"final", {.member = METHOD_VIRTUAL | METHOD_FINAL}},
        {"strict", {.member = METHOD_STRICT}},
        {"special", {.member = METHOD_SPECIAL_NAME | METHOD_RUNTIME_SPECIAL_NAME}},
        {"+", {.variable = GENERIC_COVARIANT}},
        {"-", {.variable = GENERIC_CONTRAVARIANT}},
        {"new", {.variable = GENERIC_DEFAULT_CONSTRUCTOR}},
    };
    struct flags flags = {0};
    for (size_t index = 0; index < COUNT_OF(words); index++) {
        if (accept(sketch, words[index].word)) {
            flags = read_flags(sketch);
            struct flags more = words[index].flags;
            return (struct flags){flags.type | more.type, flags.member | more.member, flags.variable | more.variable};
        }
    }
    return flags;
}

static struct token reference(struct sketch *sketch, const char *assembly, struct bytes full_name)
{
    char *space = arena_string(sketch->arena, full_name), *dot = strrchr(space, '.');
    if (dot != NULL)
        *dot = '\0';
    return module_type_ref(sketch->module, module_assembly_ref(sketch->module, assembly), dot == NULL ? "" : space,
                           dot == NULL ? space : dot + 1);
}

static struct bytes read_type(struct sketch *sketch);

/* A count, then the types up to `closer`, with `between` after the count. */
static void read_list(struct sketch *sketch, struct buffer *out, struct bytes between, const char *closer)
{
    struct buffer types = {.arena = sketch->arena};
    uint32_t count = 0;
    for (; !accept(sketch, closer); count++) {
        buffer_append(&types, read_type(sketch));
        accept(sketch, ",");
    }
    buffer_compressed(out, count);
    buffer_append(out, between);
    buffer_append(out, buffer_bytes(&types));
}

static void read_named_type(struct sketch *sketch, struct buffer *out)
{
    bool is_value = accept(sketch, "value");
    struct token token;
    if (accept(sketch, "#")) {
        token.value = read_number(sketch);
    } else if (accept(sketch, "spec")) {
        token = module_signature(sketch->module, TABLE_TYPE_SPEC, read_type(sketch));
    } else if (accept(sketch, "[")) {
        const char *assembly = arena_string(sketch->arena, read_name(sketch));
        expect(sketch, "]");
        token = reference(sketch, assembly, read_name(sketch));
    } else {
        struct bytes name = read_name(sketch);
        token.value = (uint32_t)map_get(&sketch->types, name, 0);
        is_value |= map_get(&sketch->types, name, 1) != 0;
        if (token_is_nil(token))
            token = reference(sketch, "mscorlib", name);
    }
    bool generic = accept(sketch, "<");
    if (generic)
        buffer_integer(out, ELEMENT_GENERIC_INSTANCE, 1);
    signature_write_token(out, is_value ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS, token);
    if (generic)
        read_list(sketch, out, BYTES(""), ">");
}

static struct bytes read_suffixes(struct sketch *sketch, struct bytes type)
{
    struct buffer out = {.arena = sketch->arena};
    bool is_array = accept(sketch, "[,]");
    if (is_array || accept(sketch, "[]"))
        buffer_integer(&out, is_array ? ELEMENT_ARRAY : ELEMENT_VECTOR, 1);
    else if (accept(sketch, "*"))
        buffer_integer(&out, ELEMENT_POINTER, 1);
    else if (accept(sketch, "&"))
        buffer_integer(&out, ELEMENT_BYREF, 1);
    else if (accept(sketch, "const"))
        signature_write_token(&out, ELEMENT_OPTIONAL_MODIFIER,
                              reference(sketch, "mscorlib", BYTES("System.Runtime.CompilerServices.IsConst")));
    else
        return type;
    buffer_append(&out, type);
    buffer_append(&out, is_array ? BYTES("\2\0\0") : BYTES(""));
    return read_suffixes(sketch, buffer_bytes(&out));
}

static struct bytes read_type(struct sketch *sketch)
{
    static const struct {
        const char *word;
        uint8_t element;
    } words[] = {{"void", ELEMENT_VOID},
                 {"byte", ELEMENT_U1},
                 {"short", ELEMENT_I2},
                 {"int", ELEMENT_I4},
                 {"uint", ELEMENT_U4},
                 {"long", ELEMENT_I8},
                 {"string", ELEMENT_STRING},
                 {"object", ELEMENT_OBJECT},
                 {"junk", 0x3F},
                 {"!!", ELEMENT_METHOD_VARIABLE},
                 {"!", ELEMENT_TYPE_VARIABLE}};
    struct buffer out = {.arena = sketch->arena};
    for (size_t index = 0; index < COUNT_OF(words) && out.size == 0; index++) {
        if (accept(sketch, words[index].word)) {
            buffer_integer(&out, words[index].element, 1);
            if (words[index].word[0] == '!')
                buffer_compressed(&out, read_number(sketch));
        }
    }
    if (out.size == 0)
        read_named_type(sketch, &out);
    return read_suffixes(sketch, buffer_bytes(&out));
}

/* A plain class or value type is its own token. */
static struct token read_type_token(struct sketch *sketch)
{
    struct bytes type = read_type(sketch);
    const struct signature_node *node = signature_parse(sketch->arena, type, BLOB_TYPE_SIGNATURE, NULL);
    return node != NULL && signature_has_token(node) ? node->token
                                                     : module_signature(sketch->module, TABLE_TYPE_SPEC, type);
}

static struct row *add_child(struct sketch *sketch, enum column parent_column, struct token parent)
{
    struct row *row = module_add(sketch->module, column_table(parent_column), TOKEN_NIL);
    row_set_ref(row, parent_column, parent);
    return row;
}

static uint32_t read_variables(struct sketch *sketch, struct token owner)
{
    uint32_t count = 0;
    for (bool more = accept(sketch, "<"); more; more = !accept(sketch, ">")) {
        accept(sketch, ",");
        struct row *row = add_child(sketch, GENERIC_PARAM_OWNER, owner);
        uint32_t kind = accept(sketch, "class")    ? GENERIC_REFERENCE_TYPE
                        : accept(sketch, "struct") ? GENERIC_VALUE_TYPE
                                                   : 0;
        row_set_value(row, GENERIC_PARAM_FLAGS, kind | read_flags(sketch).variable);
        row_set_value(row, GENERIC_PARAM_NUMBER, count++);
        row_set_bytes(row, GENERIC_PARAM_NAME, read_name(sketch));
        while (accept(sketch, "where"))
            row_set_ref(add_child(sketch, GENERIC_PARAM_CONSTRAINT_OWNER, row->id), GENERIC_PARAM_CONSTRAINT_TYPE,
                        read_type_token(sketch));
    }
    return count;
}

static struct bytes read_parameters(struct sketch *sketch, bool is_static, uint32_t generic_count, struct bytes result)
{
    struct buffer out = {.arena = sketch->arena};
    buffer_integer(&out, (is_static ? 0 : CONVENTION_HAS_THIS) | (generic_count == 0 ? 0 : CONVENTION_GENERIC), 1);
    if (generic_count != 0)
        buffer_compressed(&out, generic_count);
    expect(sketch, "(");
    read_list(sketch, &out, result, ")");
    return buffer_bytes(&out);
}

static struct bytes read_field_type(struct sketch *sketch)
{
    return bytes_splice(sketch->arena, read_type(sketch), 0, 0, BYTES("\6"));
}

static struct token read_member_ref(struct sketch *sketch, struct bytes signature, bool is_static)
{
    struct token parent = read_type_token(sketch);
    expect(sketch, "::");
    struct bytes name = read_name(sketch);
    if (accept(sketch, "field"))
        signature = read_field_type(sketch);
    else if (*sketch->at != ';')
        signature = read_parameters(sketch, is_static, 0, read_type(sketch));
    return module_member_ref(sketch->module, parent, name, signature);
}

static void add_attribute(struct sketch *sketch, struct token parent, const char *name, const uint32_t *argument)
{
    struct token type = module_core_type(sketch->module, "System.Runtime.CompilerServices", name);
    struct row *row = add_child(sketch, CUSTOM_ATTRIBUTE_PARENT, parent);
    row_set_ref(row, CUSTOM_ATTRIBUTE_CONSTRUCTOR,
                module_member_ref(sketch->module, type, BYTES(".ctor"),
                                  argument == NULL ? BYTES("\x20\0\1") : BYTES("\x20\1\1\x08")));
    struct buffer value = {.arena = sketch->arena};
    buffer_integer(&value, 1 | (argument == NULL ? 0 : (uint64_t)*argument << 16), argument == NULL ? 4 : 8);
    row_set_bytes(row, CUSTOM_ATTRIBUTE_VALUE, buffer_bytes(&value));
}

static void read_member(struct sketch *sketch, struct token type)
{
    uint32_t flags = read_flags(sketch).member ^ ACCESS_PUBLIC;
    if (accept(sketch, "field")) {
        struct row *field = module_add(sketch->module, TABLE_FIELD, type);
        row_set_value(field, FIELD_FLAGS, flags);
        row_set_bytes(field, FIELD_SIGNATURE, read_field_type(sketch));
        row_set_bytes(field, FIELD_NAME, read_name(sketch));
        if (accept(sketch, "at"))
            row_set_value(add_child(sketch, FIELD_LAYOUT_FIELD, field->id), FIELD_LAYOUT_OFFSET, read_number(sketch));
        return;
    }
    struct row *method = module_add(sketch->module, TABLE_METHOD_DEF, type);
    struct bytes result = read_type(sketch);
    row_set_value(method, METHOD_DEF_FLAGS, flags);
    row_set_bytes(method, METHOD_DEF_NAME, read_name(sketch));
    struct bytes signature = read_parameters(sketch, flags & METHOD_STATIC, read_variables(sketch, method->id), result);
    row_set_bytes(method, METHOD_DEF_SIGNATURE, signature);
    if (accept(sketch, "preserving"))
        add_attribute(sketch, method->id, "PreserveBaseOverridesAttribute", NULL);
    if (accept(sketch, "overrides")) {
        struct row *override = add_child(sketch, METHOD_IMPL_CLASS, type);
        row_set_ref(override, METHOD_IMPL_BODY, method->id);
        row_set_ref(override, METHOD_IMPL_DECLARATION, read_member_ref(sketch, signature, flags & METHOD_STATIC));
    }
}

static void read_options(struct sketch *sketch, struct row *type)
{
    uint32_t packing = accept(sketch, "pack") ? read_number(sketch) : 0,
             size = accept(sketch, "size") ? read_number(sketch) : 0;
    if (packing != 0 || size != 0) {
        struct row *layout = add_child(sketch, CLASS_LAYOUT_PARENT, type->id);
        row_set_value(layout, CLASS_LAYOUT_PACKING_SIZE, packing);
        row_set_value(layout, CLASS_LAYOUT_CLASS_SIZE, size);
    }
    if (accept(sketch, "in")) {
        row_set_ref(add_child(sketch, NESTED_CLASS_NESTED, type->id), NESTED_CLASS_ENCLOSING, read_type_token(sketch));
        uint32_t flags = row_value(type, TYPE_DEF_FLAGS);
        row_set_value(type, TYPE_DEF_FLAGS,
                      flags ^ (flags & TYPE_PUBLIC ? TYPE_PUBLIC ^ TYPE_NESTED_PUBLIC : TYPE_NESTED_PRIVATE));
    }
    if (accept(sketch, "inline"))
        add_attribute(sketch, type->id, "InlineArrayAttribute", &(uint32_t){read_number(sketch)});
    if (accept(sketch, "byreflike"))
        add_attribute(sketch, type->id, "IsByRefLikeAttribute", NULL);
}

static const struct {
    const char *word, *base;
    uint32_t flags;
} kinds[] = {{"class", "Object", 0},
             {"interface", NULL, TYPE_INTERFACE | TYPE_ABSTRACT},
             {"concrete", NULL, TYPE_INTERFACE}, /* an interface that is not abstract */
             {"struct", "ValueType", TYPE_SEALED},
             {"enum", "Enum", TYPE_SEALED}};

static size_t read_kind(struct sketch *sketch)
{
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !accept(sketch, kinds[kind].word))
        kind++;
    return kind;
}

static void read_definition(struct sketch *sketch)
{
    uint32_t flags = read_flags(sketch).type ^ TYPE_PUBLIC;
    size_t kind = read_kind(sketch);
    struct row *type =
        module_row(sketch->module, (struct token){(uint32_t)map_get(&sketch->types, read_name(sketch), 0)});
    REQUIRE(kind < COUNT_OF(kinds) && type != NULL);
    row_set_value(type, TYPE_DEF_FLAGS, flags | kinds[kind].flags);
    read_variables(sketch, type->id);
    if (accept(sketch, ":"))
        row_set_ref(type, TYPE_DEF_EXTENDS, accept(sketch, "nothing") ? TOKEN_NIL : read_type_token(sketch));
    else if (kinds[kind].base != NULL)
        row_set_ref(type, TYPE_DEF_EXTENDS, module_core_type(sketch->module, "System", kinds[kind].base));
    for (bool more = accept(sketch, "implements"); more; more = accept(sketch, ","))
        row_set_ref(add_child(sketch, INTERFACE_IMPL_CLASS, type->id), INTERFACE_IMPL_INTERFACE,
                    read_type_token(sketch));
    read_options(sketch, type);
    for (expect(sketch, "{"); !accept(sketch, "}"); expect(sketch, ";"))
        read_member(sketch, type->id);
}

/* So that a type can be named before its definition. */
static void declare_types(struct sketch sketch, struct map *types)
{
    while (*sketch.at != '\0') {
        read_flags(&sketch);
        size_t kind = read_kind(&sketch);
        if (kind < COUNT_OF(kinds)) {
            struct bytes name = read_name(&sketch);
            struct row *type = module_add(sketch.module, TABLE_TYPE_DEF, TOKEN_NIL);
            row_set_bytes(type, TYPE_DEF_NAME, name);
            *map_slot(types, name, 0) = type->id.value;
            *map_slot(types, name, 1) = kinds[kind].flags & TYPE_SEALED;
        }
        sketch.at += strcspn(sketch.at, kind < COUNT_OF(kinds) ? "}" : ";");
        sketch.at += *sketch.at != '\0';
    }
}

struct module *sketch_module(struct arena *arena, const char *name, const char *text)
{
    struct sketch sketch = {arena, module_create(arena, name), text, {.arena = arena}};
    declare_types(sketch, &sketch.types);
    while (accept(&sketch, "") && *sketch.at != '\0') {
        if (accept(&sketch, "use")) {
            read_member_ref(&sketch, BYTES_NONE, false);
        } else if (accept(&sketch, "forward")) {
            struct row *row = module_add(sketch.module, TABLE_EXPORTED_TYPE, TOKEN_NIL);
            row_set_value(row, EXPORTED_TYPE_FLAGS, TYPE_FORWARDER);
            row_set_bytes(row, EXPORTED_TYPE_NAME, read_name(&sketch));
            expect(&sketch, "to");
            row_set_ref(row, EXPORTED_TYPE_IMPLEMENTATION,
                        module_assembly_ref(sketch.module, arena_string(arena, read_name(&sketch))));
        } else {
            read_definition(&sketch);
        }
        accept(&sketch, ";");
    }
    return sketch.module;
}

struct bytes sketch_case(struct arena *arena, const char *text, const char *library)
{
    struct test_case test_case = {.assembly = {"app.dll", module_write(arena, sketch_module(arena, "app", text))}};
    if (library != NULL)
        VECTOR_PUSH(arena, test_case.references,
                    (struct case_file){"lib.dll", module_write(arena, sketch_module(arena, "lib", library))});
    return case_encode(arena, &test_case);
}
