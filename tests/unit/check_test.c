/* Breaks each rule, one fault at a time, and keeps the nearest valid forms valid. */
#include "corpora/mutate/mutate.h"
#include "corpora/seeds.h"
#include "lib/typesystem/check/check.h"
#include "lib/typesystem/check/rules.h"
#include "tests/support/sample.h"
#include "tests/support/unit.h"

enum { RULE_NONE = RULE_COUNT };

extern const struct embedded_file embedded_core[];

static bool tested[RULE_COUNT];

static void expect_report(struct arena *arena, struct check_report report, enum case_class wanted, unsigned rule,
                          int line)
{
    bool found = rule == RULE_NONE && report.broken.count == 0;
    VECTOR_EACH (broken, report.broken)
        found |= rule != RULE_NONE && strcmp(broken->rule, check_rules[rule].name) == 0;
    if (!found || report.case_class != wanted)
        fail_msg("line %d: %s %s", line, class_name(report.case_class),
                 report.broken.count == 0 ? "" : broken_rule_line(arena, report.broken.items));
    if (rule != RULE_NONE)
        tested[rule] = true;
}

static void expect(struct bytes file, unsigned rule, int line)
{
    ARENA_SCOPED(arena);
    struct error error;
    const struct lookup *lookup = lookup_open(&arena, file, &error);
    expect_report(&arena, lookup == NULL ? check_unreadable(&arena, error) : check_alone(&arena, lookup),
                  rule == RULE_NONE ? CLASS_VALID : CLASS_MALFORMED, rule, line);
}

static const struct lookup *resolve_core(void *core, struct bytes name)
{
    return bytes_are(name, "mscorlib") ? core : NULL;
}

/* For a fault that shows only beside the core library. */
static void expect_loaded(struct bytes file, enum case_class wanted, unsigned rule, int line)
{
    ARENA_SCOPED(arena);
    expect(file, RULE_NONE, line);
    const struct lookup *core = lookup_open(&arena, embedded_core[0].contents, NULL);
    struct loader_options options = {.core = core, .resolve = resolve_core, .context = (void *)core};
    expect_report(&arena, check_with(&arena, lookup_open(&arena, file, NULL), options), wanted, rule, line);
}

/* The statements change `module`, a fresh sample. */
#define CASE(rule, ...)                                                                                                \
    do {                                                                                                               \
        ARENA_SCOPED(arena);                                                                                           \
        struct module *module = sample_create(&arena);                                                                 \
        __VA_ARGS__;                                                                                                   \
        expect(module_write(&arena, module), RULE_##rule, __LINE__);                                                   \
    } while (0)

#define LOADED(wanted, rule, ...)                                                                                      \
    do {                                                                                                               \
        ARENA_SCOPED(arena);                                                                                           \
        struct module *module = sample_create(&arena);                                                                 \
        __VA_ARGS__;                                                                                                   \
        expect_loaded(module_write(&arena, module), CLASS_##wanted, RULE_##rule, __LINE__);                            \
    } while (0)

/* Stores a value in the written sample, where an expression over its `image` points. */
#define PATCH(rule, place, value, width)                                                                               \
    do {                                                                                                               \
        ARENA_SCOPED(arena);                                                                                           \
        struct bytes file = module_write(&arena, sample_create(&arena));                                               \
        const struct image *image = &lookup_open(&arena, file, NULL)->image;                                           \
        store_integer((uint8_t *)(place), value, width);                                                               \
        expect(file, RULE_##rule, __LINE__);                                                                           \
    } while (0)

#define HEADER(part, offset) (image->pe.file.data + image->pe.part##_offset + (offset))
#define ROW(id) module_row(module, (struct token){id})
#define RAW(token, column, value) row_set_raw(ROW(token), column, value)

// clang-format off
TEST(container_rules)
{
    CASE(NONE, (void)module);
    PATCH(UNREADABLE, image->metadata.data, 0, 1);
    PATCH(PE_HEADER, HEADER(coff, 0), 0x1234, 2);
    PATCH(PE_HEADER, HEADER(coff, 16), 0xF0, 2);
    PATCH(PE_HEADER, HEADER(optional, 36), 0, 4);
    PATCH(PE_HEADER, HEADER(optional, 76), 0x7FFFFFFF, 4);
    PATCH(PE_SECTION, HEADER(optional, 56), 0, 4);
    PATCH(PE_SECTION, image->pe.sections.data + 36, 0xE0000020, 4);
    PATCH(PE_DIRECTORY, HEADER(directories, 6 * 8), 0x1C70000000, 8);
    PATCH(PE_DIRECTORY, HEADER(directories, 9 * 8), image->pe.metadata.rva, 4);
    PATCH(PE_DIRECTORY, HEADER(directories, 1 * 8), image->pe.metadata.rva | 40ULL << 32, 8);
    PATCH(CLI_HEADER, image->pe.cli_header.data + 4, 3, 2);
    PATCH(CLI_HEADER, image->pe.cli_header.data + 16, CLI_IL_ONLY | CLI_NATIVE_ENTRY_POINT, 4);
    PATCH(CLI_HEADER, image->pe.cli_header.data + 48, 1, 4);
    PATCH(IL_ONLY, image->pe.cli_header.data + 16, 0, 4);
    PATCH(METADATA_ROOT, image->metadata.data + 4, 2, 2);
    CASE(STREAM_HEADER, VECTOR_PUSH(&arena, module->extra_streams, (struct stream){BYTES("#Odd"), BYTES("four"), 0}));
    CASE(STREAM_HEADER, VECTOR_PUSH(&arena, module->extra_streams, (struct stream){BYTES("#Blob"), BYTES("four"), 0}));
    PATCH(HEAP_SHAPE, image->strings.data, 'x', 1);
    PATCH(TABLE_HEADER, image->table_stream.data + 4, 3, 1);
    CASE(TABLE_FORBIDDEN, ADD(0, IS(ENC_MAP_TOKEN, RUN)));
    CASE(NONE, ADD(0, IS(ENC_MAP_TOKEN, RUN)), module->metadata.uncompressed = true);
    CASE(ROW_COUNT, ROW(THE_ASSEMBLY)->removed = true);
}

TEST(cell_rules)
{
    CASE(HEAP_INDEX, RAW(THE_CLASS, TYPE_DEF_NAME, 0xFFFF));
    CASE(HEAP_INDEX, RAW(RUN, METHOD_DEF_SIGNATURE, 0xFFFF));
    CASE(STRING_ENCODING, SET(RUN, HOLDS(METHOD_DEF_NAME, "\xC0\x80")));
    CASE(NONE, SET(RUN, HOLDS(METHOD_DEF_NAME, "caf\xC3\xA9")));
    CASE(NAME_LENGTH, SET(RUN, {METHOD_DEF_NAME, 0, bytes_of(arena_format(&arena, "%1024d", 0))}));
    CASE(EMPTY_CELL, SET(RUN, HOLDS(METHOD_DEF_NAME, "")));
    CASE(EMPTY_CELL, SET(OBJECT_CONSTRUCTOR, IS(MEMBER_REF_CLASS, 0)));
    CASE(ROW_INDEX, RAW(THE_CLASS, TYPE_DEF_EXTENDS, 99 << 2));
    CASE(ROW_INDEX, RAW(THE_CLASS, TYPE_DEF_EXTENDS, 1 << 2 | 3));
    CASE(ROW_INDEX, RAW(THE_INTERFACE, TYPE_DEF_EXTENDS, 1));
    CASE(UNDEFINED_FLAGS, SET(CLASS_FIELD, IS(FIELD_FLAGS, 0x0808)));
    CASE(LIST_RANGE, RAW(THE_STRUCT, TYPE_DEF_FIELD_LIST, 99));
    CASE(LIST_RANGE, RAW(THE_MODULE_TYPE, TYPE_DEF_FIELD_LIST, 0));
    CASE(POINTER_TABLE, module->metadata.uncompressed = true, ADD(THE_CLASS, IS(FIELD_PTR_FIELD, CLASS_FIELD)));
    CASE(SORT_ORDER, module->unsorted = ~0ULL, ADD(0, IS(GENERIC_PARAM_OWNER, THE_CLASS), HOLDS(GENERIC_PARAM_NAME, "T")));
    CASE(DUPLICATE_ROW, SET(THE_STRUCT, HOLDS(TYPE_DEF_NAME, "Class")));
    CASE(DUPLICATE_ROW, SET(STATIC_FIELD, HOLDS(FIELD_NAME, "own")));
    CASE(NONE, SET(STATIC_FIELD, HOLDS(FIELD_NAME, "own"), IS(FIELD_FLAGS, ACCESS_COMPILER_CONTROLLED)));
    CASE(NONE, SET(STRUCT_FIELD, HOLDS(FIELD_NAME, "own")));
}

#define FIELD_OF(rule, blob) CASE(rule, SET(CLASS_FIELD, HOLDS(FIELD_SIGNATURE, blob)))
#define METHOD_OF(rule, blob) CASE(rule, sample_method(module, THE_CLASS, METHOD_STATIC, "New", BYTES(blob)))

TEST(signature_rules)
{
    FIELD_OF(BAD_SIGNATURE, "\x06\x1D");
    FIELD_OF(BAD_SIGNATURE, "\x06\x15\x08\x01\x08");
    FIELD_OF(SIGNATURE_TRAILING, "\x06\x08\x08");
    FIELD_OF(SIGNATURE_CONVENTION, "\x26\x08");
    FIELD_OF(SIGNATURE_ELEMENT, "\x06\x01");
    FIELD_OF(NONE, "\x06\x0F\x01");
    FIELD_OF(SIGNATURE_ELEMENT, "\x06\x45\x08");
    FIELD_OF(SIGNATURE_ELEMENT, "\x06\x1D\x10\x08");
    FIELD_OF(SIGNATURE_SHORT_FORM, "\x06\x11\x19");
    FIELD_OF(BAD_TOKEN, "\x06\x12\x7C");
    CASE(TYPE_SPEC_IN_SIGNATURE, ADD(0, HOLDS(TYPE_SPEC_SIGNATURE, "\x20\x06\x08")));
    FIELD_OF(KIND_MISMATCH, "\x06\x12\x0C");
    FIELD_OF(KIND_MISMATCH, "\x06\x11\x08");
    FIELD_OF(ARGUMENT_COUNT, "\x06\x12\x18");
    FIELD_OF(ARGUMENT_COUNT, "\x06\x15\x12\x18\x02\x08\x08");
    FIELD_OF(NONE, "\x06\x15\x12\x18\x01\x20\x08\x08");
    FIELD_OF(BAD_ARGUMENT, "\x06\x15\x12\x18\x01\x0F\x08");
    FIELD_OF(BAD_VARIABLE, "\x06\x13\x00");
    FIELD_OF(ARRAY_SHAPE, "\x06\x14\x08\x00\x00\x00");
    FIELD_OF(ARRAY_SHAPE, "\x06\x14\x08\x01\x00\x02\x00\x00");
    FIELD_OF(NONE, "\x06\x14\x08\x02\x01\x05\x02\x00\x7F");
    FIELD_OF(BYREF_LIKE_FIELD, "\x06\x10\x08");
    METHOD_OF(SIGNATURE_CONVENTION, "\x01\x00\x01");
    METHOD_OF(SIGNATURE_ELEMENT, "\x05\x01\x01\x41\x08");
    FIELD_OF(SIGNATURE_ELEMENT, "\x06\x1B\x05\x01\x01\x41\x08");
    METHOD_OF(BAD_VARIABLE, "\x00\x00\x1E\x00");
    METHOD_OF(GENERIC_PARAMETER, "\x10\x01\x00\x01");
    METHOD_OF(BAD_METHOD, "\x20\x00\x01");
    METHOD_OF(NONE, "\x00\x02\x10\x08\x16\x1B\x09\x00\x01");
}

#define EXTENDS(rule, base) CASE(rule, SET(THE_CLASS, IS(TYPE_DEF_EXTENDS, base)))
#define TYPE_SPEC(blob) ADD(0, HOLDS(TYPE_SPEC_SIGNATURE, blob))
#define NEST(nested, enclosing) ADD(0, IS(NESTED_CLASS_NESTED, nested), IS(NESTED_CLASS_ENCLOSING, enclosing))

TEST(type_rules)
{
    EXTENDS(NO_BASE, 0);
    EXTENDS(BAD_BASE, TYPE_SPEC("\x1D\x08"));
    EXTENDS(BAD_BASE, TYPE_SPEC("\x1C"));
    EXTENDS(BAD_BASE, module_core_type(module, "System", "Delegate").value);
    EXTENDS(SEALED_BASE, module_core_type(module, "System", "Array").value);
    EXTENDS(SEALED_BASE, THE_DELEGATE);
    EXTENDS(SEALED_BASE, REF_INT32);
    EXTENDS(INTERFACE_BASE, THE_INTERFACE);
    EXTENDS(INHERITANCE_LOOP, THE_CLASS);
    EXTENDS(OPEN_GENERIC, THE_GENERIC);
    EXTENDS(BAD_VARIABLE, TYPE_SPEC("\x15\x12\x18\x01\x13\x00"));
    EXTENDS(NONE, TYPE_SPEC("\x15\x12\x18\x01\x12\x08"));
    CASE(MODULE_TYPE, SET(THE_MODULE_TYPE, IS(TYPE_DEF_EXTENDS, THE_CLASS)));
    CASE(MODULE_TYPE, sample_field(module, THE_MODULE_TYPE, 0, "new", BYTES("\x06\x08")));
    CASE(BAD_TYPE_FLAGS, SET(THE_STRUCT, IS(TYPE_DEF_FLAGS, 0)));
    CASE(BAD_TYPE_FLAGS, SET(THE_INTERFACE, IS(TYPE_DEF_FLAGS, TYPE_INTERFACE | TYPE_ABSTRACT | TYPE_SEALED)));
    CASE(BAD_LAYOUT, SET(THE_GENERIC, IS(TYPE_DEF_FLAGS, TYPE_EXPLICIT_LAYOUT)));
    CASE(BAD_LAYOUT, ADD(0, IS(CLASS_LAYOUT_PARENT, THE_CLASS)));
    CASE(BAD_PACKING, ADD(0, IS(CLASS_LAYOUT_PARENT, THE_STRUCT), IS(CLASS_LAYOUT_PACKING_SIZE, 3)));
    CASE(BAD_ENUM, SET(ENUM_FIELD, HOLDS(FIELD_SIGNATURE, "\x06\x0E")));
    CASE(BAD_DELEGATE, SET(DELEGATE_CONSTRUCTOR, HOLDS(METHOD_DEF_SIGNATURE, "\x20\x00\x01")));
    CASE(NESTING, NEST(THE_STRUCT, THE_CLASS));
    CASE(NESTING, NEST(THE_CLASS, THE_CLASS), SET(THE_CLASS, IS(TYPE_DEF_FLAGS, TYPE_NESTED_PUBLIC)));
    CASE(NONE, NEST(sample_type(module, TYPE_NESTED_PUBLIC, "Class", REF_OBJECT), THE_CLASS));
    CASE(NESTING_LOOP, SET(REF_EXCEPTION, IS(TYPE_REF_SCOPE, REF_EXCEPTION)));
    CASE(TYPE_REF_SCOPE, SET(REF_EXCEPTION, IS(TYPE_REF_SCOPE, 0)));
    CASE(NOT_AN_INTERFACE, ADD(0, IS(INTERFACE_IMPL_CLASS, THE_STRUCT), IS(INTERFACE_IMPL_INTERFACE, THE_CLASS)));
    CASE(GENERIC_PARAMETER, SET(THE_PARAMETER, IS(GENERIC_PARAM_NUMBER, 1)));
    CASE(VARIANCE_OWNER, SET(THE_PARAMETER, IS(GENERIC_PARAM_FLAGS, GENERIC_COVARIANT)));
    CASE(CONSTRAINT_TYPE, ADD(0, IS(GENERIC_PARAM_CONSTRAINT_OWNER, THE_PARAMETER),
                              IS(GENERIC_PARAM_CONSTRAINT_TYPE, TYPE_SPEC("\x0F\x08"))));
}

#define METHOD_FLAGS(rule, method, flags) CASE(rule, SET(method, IS(METHOD_DEF_FLAGS, flags)))
#define OVERRIDE(rule, body, declaration) \
    CASE(rule, ADD(0, IS(METHOD_IMPL_CLASS, THE_CLASS), IS(METHOD_IMPL_BODY, body), IS(METHOD_IMPL_DECLARATION, declaration)))
#define MEMBER_REF(parent, name, blob) \
    ADD(0, IS(MEMBER_REF_CLASS, parent), HOLDS(MEMBER_REF_NAME, name), HOLDS(MEMBER_REF_SIGNATURE, blob))
#define PROPERTY ADD(ADD(0, IS(PROPERTY_MAP_PARENT, THE_CLASS)), HOLDS(PROPERTY_NAME, "P"), HOLDS(PROPERTY_SIGNATURE, "\x28\x00\x08"))
#define ACCESSOR(rule, role, method) \
    CASE(rule, ADD(0, IS(METHOD_SEMANTICS_FLAGS, role), IS(METHOD_SEMANTICS_METHOD, method), IS(METHOD_SEMANTICS_ASSOCIATION, PROPERTY)))
#define IMPORT(rule, flags) \
    CASE(rule, ADD(0, IS(IMPL_MAP_FLAGS, flags), HOLDS(IMPL_MAP_IMPORT_NAME, "f"), \
                   IS(IMPL_MAP_MEMBER, sample_method(module, THE_CLASS, METHOD_STATIC | METHOD_PINVOKE, "F", BYTES("\0\0\1"))), \
                   IS(IMPL_MAP_IMPORT_SCOPE, ADD(0, HOLDS(MODULE_REF_NAME, "libc")))))
#define DATA(rule, blob) \
    CASE(rule, SET(STATIC_FIELD, IS(FIELD_FLAGS, FIELD_STATIC | FIELD_HAS_RVA), HOLDS(FIELD_SIGNATURE, blob)), \
         ADD(0, IS(FIELD_RVA_FIELD, STATIC_FIELD), HOLDS(FIELD_RVA_RVA, "four")))

TEST(member_rules)
{
    CASE(BAD_FIELD, SET(CLASS_FIELD, IS(FIELD_FLAGS, FIELD_LITERAL)));
    CASE(BAD_FIELD, sample_field(module, THE_INTERFACE, 0, "new", BYTES("\x06\x08")));
    CASE(FLAG_AND_ROW, SET(CLASS_FIELD, IS(FIELD_FLAGS, FIELD_HAS_MARSHAL)));
    CASE(FLAG_AND_ROW, ADD(0, IS(FIELD_MARSHAL_PARENT, CLASS_FIELD), HOLDS(FIELD_MARSHAL_NATIVE_TYPE, "\x07")));
    CASE(FIELD_OFFSET, ADD(0, IS(FIELD_LAYOUT_FIELD, STRUCT_FIELD)));
    CASE(MISSING_OFFSET, SET(THE_STRUCT, IS(TYPE_DEF_FLAGS, TYPE_SEALED | TYPE_EXPLICIT_LAYOUT)));
    DATA(NONE, "\x06\x08");
    DATA(FIELD_DATA, "\x06\x0E");
    METHOD_FLAGS(BAD_METHOD, RUN, METHOD_STATIC | METHOD_VIRTUAL);
    METHOD_FLAGS(BAD_METHOD, CLASS_METHOD, METHOD_FINAL);
    METHOD_FLAGS(ABSTRACT_IN_CONCRETE, CLASS_METHOD, METHOD_VIRTUAL | METHOD_ABSTRACT);
    METHOD_FLAGS(METHOD_BODY, INTERFACE_METHOD, METHOD_VIRTUAL);
    METHOD_FLAGS(CONSTRUCTOR, CLASS_CONSTRUCTOR, ACCESS_PUBLIC);
    CASE(METHOD_BODY, SET(RUN, IS(METHOD_DEF_IMPL_FLAGS, CODE_INTERNAL_CALL)));
    CASE(METHOD_BODY, SET(DELEGATE_INVOKE, IS(METHOD_DEF_IMPL_FLAGS, CODE_NATIVE)));
    CASE(BAD_METHOD, SET(RUN, IS(METHOD_DEF_IMPL_FLAGS, CODE_ASYNC)));
    CASE(NONE, module_core_type(module, "System.Threading.Tasks", "Task"),
         SET(RUN, IS(METHOD_DEF_IMPL_FLAGS, CODE_ASYNC), HOLDS(METHOD_DEF_SIGNATURE, "\x00\x00\x12\x1D")));
    CASE(METHOD_BODY, SET(THE_CLASS, IS(TYPE_DEF_FLAGS, TYPE_IMPORT)));
    CASE(CONSTRUCTOR, sample_method(module, THE_CLASS, METHOD_STATIC, ".cctor", BYTES("\x00\x00\x08")));
    CASE(PARAMETER_SEQUENCE, ADD(RUN, IS(PARAM_SEQUENCE, 3)));
    CASE(NONE, ADD(RUN, IS(PARAM_SEQUENCE, 2)));
    CASE(MEMBER_REF_PARENT, MEMBER_REF(RUN, "Run", "\x00\x02\x01\x08\x1C"));
    CASE(MEMBER_REF_PARENT, MEMBER_REF(TYPE_SPEC("\x0F\x08"), "M", "\x20\x00\x01"));
    CASE(NONE, MEMBER_REF(sample_method(module, THE_CLASS, METHOD_STATIC, "V", BYTES("\5\0\1")), "V", "\x05\x01\x01\x41\x08"));
    CASE(BAD_VARIABLE, MEMBER_REF(THE_CLASS, "M", "\x20\x00\x13\x00"));
    CASE(ARGUMENT_COUNT, ADD(0, IS(METHOD_SPEC_METHOD, RUN), HOLDS(METHOD_SPEC_INSTANTIATION, "\x0A\x01\x08")));
    OVERRIDE(NONE, CLASS_METHOD, INTERFACE_METHOD);
    OVERRIDE(OVERRIDE_BODY, DELEGATE_INVOKE, INTERFACE_METHOD);
    OVERRIDE(OVERRIDE_DECLARATION, CLASS_METHOD, CLASS_CONSTRUCTOR);
    OVERRIDE(OVERRIDE_SIGNATURE, RUN, INTERFACE_METHOD);
    ACCESSOR(NONE, SEMANTICS_GETTER, CLASS_METHOD);
    ACCESSOR(ACCESSOR, SEMANTICS_ADD, CLASS_METHOD);
    ACCESSOR(ACCESSOR, SEMANTICS_GETTER, INTERFACE_METHOD);
    CASE(EVENT, ADD(ADD(0, IS(EVENT_MAP_PARENT, THE_CLASS)), HOLDS(EVENT_NAME, "E")));
    IMPORT(NONE, 0x200);
    IMPORT(PLATFORM_INVOKE, 0x700);
}

#define CONSTANT(rule, type, blob) \
    CASE(rule, SET(STATIC_FIELD, IS(FIELD_FLAGS, FIELD_HAS_DEFAULT)), \
         ADD(0, IS(CONSTANT_TYPE, type), IS(CONSTANT_PARENT, STATIC_FIELD), HOLDS(CONSTANT_VALUE, blob)))
#define ATTRIBUTE(rule, constructor, blob) \
    CASE(rule, ADD(0, IS(CUSTOM_ATTRIBUTE_PARENT, RUN), IS(CUSTOM_ATTRIBUTE_CONSTRUCTOR, constructor), HOLDS(CUSTOM_ATTRIBUTE_VALUE, blob)))
#define MARSHAL(rule, blob) \
    CASE(rule, ADD(0, IS(FIELD_MARSHAL_PARENT, ADD(RUN, IS(PARAM_FLAGS, PARAM_HAS_MARSHAL), IS(PARAM_SEQUENCE, 2))), \
                   HOLDS(FIELD_MARSHAL_NATIVE_TYPE, blob)))
#define SECURITY(rule, action, blob) \
    CASE(rule, ADD(0, IS(DECL_SECURITY_ACTION, action), IS(DECL_SECURITY_PARENT, THE_ASSEMBLY), HOLDS(DECL_SECURITY_PERMISSION_SET, blob)))

#define MARK(method, space, name, signature, blob) \
    ADD(0, IS(CUSTOM_ATTRIBUTE_PARENT, method), HOLDS(CUSTOM_ATTRIBUTE_VALUE, blob), \
        IS(CUSTOM_ATTRIBUTE_CONSTRUCTOR, MEMBER_REF(module_core_type(module, space, name).value, ".ctor", signature)))
#define UNMANAGED(method) MARK(method, "System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute", "\x20\0\1", "")
#define UNSAFE(kind) \
    ROW(RUN)->body = NULL, SET(RUN, HOLDS(METHOD_DEF_SIGNATURE, "\x00\x01\x01\x1C")), \
    MARK(RUN, "System.Runtime.CompilerServices", "UnsafeAccessorAttribute", "\x20\1\1\x08", "\1\0" kind "\0\0\0\0\0")

TEST(blob_rules)
{
    CASE(RUNTIME_ATTRIBUTE, UNMANAGED(RUN));
    CASE(RUNTIME_ATTRIBUTE, UNMANAGED(CLASS_METHOD));
    CASE(NONE, UNMANAGED(sample_method(module, THE_CLASS, METHOD_STATIC, "New", BYTES("\0\1\1\x08"))));
    CASE(NONE, UNSAFE("\1"));
    CASE(RUNTIME_ATTRIBUTE, UNSAFE("\3"));
    CASE(MARSHALLING, SET(CLASS_FIELD, IS(FIELD_FLAGS, FIELD_HAS_MARSHAL)),
         ADD(0, IS(FIELD_MARSHAL_PARENT, CLASS_FIELD), HOLDS(FIELD_MARSHAL_NATIVE_TYPE, "\x14")));
    CONSTANT(NONE, ELEMENT_I4, "four");
    CONSTANT(CONSTANT, ELEMENT_I8, "four");
    CONSTANT(CONSTANT, ELEMENT_CLASS, "four");
    CONSTANT(CONSTANT, ELEMENT_STRING, "odd");
    ATTRIBUTE(NONE, CLASS_CONSTRUCTOR, "\1\0four\0\0");
    ATTRIBUTE(ATTRIBUTE_CONSTRUCTOR, CLASS_METHOD, "\1\0\0\0");
    ATTRIBUTE(ATTRIBUTE_VALUE, CLASS_CONSTRUCTOR, "");
    ATTRIBUTE(ATTRIBUTE_VALUE, CLASS_CONSTRUCTOR, "\2\0four\0\0");
    ATTRIBUTE(ATTRIBUTE_VALUE, CLASS_CONSTRUCTOR, "\1\0four\0\0more");
    ATTRIBUTE(ATTRIBUTE_VALUE, DELEGATE_CONSTRUCTOR, "\1\0\x08" "four" "fourfour\0\0");
    /* Two enums of unknown size, which parse as one byte and eight; no sizes add up to seven. */
    ATTRIBUTE(NONE, OBJECT_CONSTRUCTOR, "\1\0\2\0" "\x53\x55\1X\1p" "1" "\x54\x55\1Y\1q" "12345678");
    ATTRIBUTE(ATTRIBUTE_VALUE, OBJECT_CONSTRUCTOR, "\1\0\2\0" "\x53\x55\1X\1p" "1" "\x54\x55\1Y\1q" "123456");
    ATTRIBUTE(NONE, OBJECT_CONSTRUCTOR, "\1\0\1\0" "\x53\x51\1p" "\x1D\x0E\2\0\0\0" "\xFF\2hi");
    MARSHAL(NONE, "\x2A\x50\x01");
    MARSHAL(MARSHALLING, "\x2A\x50\x02");
    MARSHAL(MARSHALLING, "\x7F");
    MARSHAL(MARSHALLING, "\x2C\x00\x00\x09short");
    SECURITY(NONE, 8, ".\1\1X\1\0");
    SECURITY(SECURITY, 16, ".\1\1X\1\0");
    SECURITY(SECURITY, 8, ".\2\1X\1\0");
}

#define EXPORT(rule, flags, name) \
    CASE(rule, ADD(0, IS(EXPORTED_TYPE_FLAGS, flags), HOLDS(EXPORTED_TYPE_NAME, name), IS(EXPORTED_TYPE_IMPLEMENTATION, REF_MSCORLIB)))
#define RESOURCE(flags) ADD(0, IS(MANIFEST_RESOURCE_FLAGS, flags), HOLDS(MANIFEST_RESOURCE_NAME, "r"), HOLDS(MANIFEST_RESOURCE_OFFSET, "data"))

TEST(manifest_rules)
{
    CASE(ASSEMBLY_IDENTITY, SET(THE_ASSEMBLY, HOLDS(ASSEMBLY_NAME, "../up")));
    CASE(ASSEMBLY_IDENTITY, SET(THE_ASSEMBLY, HOLDS(ASSEMBLY_CULTURE, "no such")));
    CASE(ASSEMBLY_IDENTITY, SET(THE_ASSEMBLY, HOLDS(ASSEMBLY_PUBLIC_KEY, "not a public key at all")));
    CASE(ASSEMBLY_IDENTITY, SET(REF_MSCORLIB, HOLDS(ASSEMBLY_REF_PUBLIC_KEY, "short")));
    CASE(FILE_NAME, ADD(0, HOLDS(FILE_NAME, "a/b"), HOLDS(FILE_HASH, "hash")));
    EXPORT(NONE, TYPE_FORWARDER, "Moved");
    EXPORT(EXPORTED_TYPE, 0, "Moved");
    EXPORT(EXPORTED_TYPE, TYPE_FORWARDER, "Class");
    CASE(NONE, RESOURCE(1));
    CASE(RESOURCE, RESOURCE(0));
    CASE(RESOURCE, uint32_t resource = RESOURCE(1); RAW(resource, MANIFEST_RESOURCE_OFFSET, 0x1000));
    CASE(ENTRY_POINT, module->pe.entry_point.value = RUN);
    CASE(NONE, module->pe.entry_point.value = sample_method(module, THE_CLASS, METHOD_STATIC, "Main", BYTES("\0\1\x08\x1D\x0E")));
}

#define IL(...) sample_code(module, (struct bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})
#define CODE(rule, ...) CASE(rule, IL(__VA_ARGS__))
#define T(token) (token) & 0xFF, 0, 0, (token) >> 24
#define LONG(opcode) 0xFE, (opcode) & 0xFF
#define RUN_BODY pe_at(&image->pe, image_cell(image, (struct token){RUN}, METHOD_DEF_RVA)).data

TEST(instruction_rules)
{
    PATCH(BODY_HEADER, RUN_BODY, 0, 1);
    PATCH(BODY_HEADER, RUN_BODY, 0x23, 1);
    CASE(LOCALS, IL(OP_RET)->locals.value = RUN);
    CODE(OPCODE, 0x24, OP_RET);
    CODE(OPCODE, OP_RET, OP_LDC_I4, 0);
    CODE(FALLS_OFF, OP_RET, OP_NOP);
    CODE(VARIABLE_INDEX, OP_LDARG_2, OP_POP, OP_RET);
    CODE(VARIABLE_INDEX, LONG(OP_LDLOCA), 3, 0, OP_POP, OP_RET);
    CODE(VARIABLE_INDEX, LONG(OP_ARGLIST), OP_POP, OP_RET);
    CODE(BRANCH_TARGET, OP_BR_S, 1, OP_RET);
    CODE(BRANCH_TARGET, OP_BR_S, 0xFF, OP_RET);
    CODE(BRANCH_TARGET, OP_BR_S, 2, LONG(OP_VOLATILE), OP_LDSFLD, T(STATIC_FIELD), OP_THROW);
    CODE(OPERAND_TOKEN, OP_CALL, T(STATIC_FIELD), OP_RET);
    CODE(OPERAND_TOKEN, OP_LDSTR, T(0x70000009), OP_THROW);
    CODE(OPERAND_TOKEN, OP_CALLI, T(RUN_LOCALS), OP_RET);
    CODE(OPERAND_TYPE, OP_LDNULL, OP_UNBOX, T(THE_CLASS), OP_POP, OP_RET);
    CODE(OPERAND_FIELD, OP_LDSFLD, T(CLASS_FIELD), OP_POP, OP_RET);
    CODE(OPERAND_METHOD, OP_LDNULL, OP_CALL, T(INTERFACE_METHOD), OP_RET);
    CODE(OPERAND_METHOD, OP_NEWOBJ, T(CLASS_METHOD), OP_THROW);
    CODE(OPERAND_METHOD, OP_LDARG_0, OP_LDNULL, OP_CALLVIRT, T(RUN), OP_RET);
    CODE(OPERAND_METHOD, OP_JMP, T(CLASS_METHOD));
    CODE(NONE, OP_JMP, T(RUN));
    CODE(OPEN_GENERIC, OP_CALL, T(GENERIC_METHOD), OP_POP, OP_RET);
    CASE(OPEN_GENERIC, MEMBER_REF(REF_EXCEPTION, "M", "\x00\x00\x13\x00"), IL(OP_CALL, T(0x0A000002), OP_POP, OP_RET));
    CODE(NONE, OP_LDTOKEN, T(THE_GENERIC), OP_POP, OP_RET);
    CASE(BAD_VARIABLE, TYPE_SPEC("\x1E\x00"), IL(LONG(OP_SIZEOF), T(0x1B000001), OP_POP, OP_RET));
    CODE(PREFIX, LONG(OP_VOLATILE), OP_RET);
    CODE(PREFIX, LONG(OP_VOLATILE), LONG(OP_VOLATILE), OP_LDSFLD, T(STATIC_FIELD), OP_POP, OP_RET);
    CODE(PREFIX, OP_LDLOCA_S, 0, LONG(OP_UNALIGNED), 3, OP_LDIND_I4, OP_POP, OP_RET);
    CODE(PREFIX, OP_LDNULL, LONG(OP_TAIL), OP_CALL, T(CLASS_METHOD), OP_NOP, OP_RET);
    CODE(PREFIX, OP_LDLOCA_S, 1, LONG(OP_CONSTRAINED), T(THE_STRUCT), OP_CALLVIRT, T(CLASS_METHOD), OP_RET);
    CODE(PREFIX, OP_LDNULL, LONG(OP_NO), 4, OP_LDFLD, T(CLASS_FIELD), OP_POP, OP_RET);
    CODE(NONE, OP_LDNULL, LONG(OP_TAIL), OP_CALL, T(CLASS_METHOD), OP_RET);
}

TEST(stack_rules)
{
    CODE(STACK_UNDERFLOW, OP_POP, OP_RET);
    CODE(STACK_UNDERFLOW, OP_LDNULL, OP_CALL, T(RUN), OP_RET);
    CODE(MAX_STACK, OP_LDNULL, OP_DUP, OP_DUP, OP_DUP, OP_DUP, OP_THROW);
    CODE(NONE, OP_LDNULL, OP_DUP, OP_DUP, OP_DUP, OP_THROW);
    CODE(STACK_LEFTOVER, OP_LDNULL, OP_RET);
    CODE(STACK_LEFTOVER, OP_LDNULL, OP_LDARG_0, LONG(OP_LOCALLOC), OP_POP, OP_THROW);
    CODE(STACK_KIND, OP_LDARG_0, OP_THROW);
    CODE(STACK_KIND, OP_LDARG_0, OP_LDLOC_2, OP_ADD, OP_POP, OP_RET);
    CODE(STACK_KIND, OP_LDLOC_2, OP_DUP, OP_AND, OP_POP, OP_RET);
    CODE(STACK_KIND, OP_LDNULL, OP_DUP, LONG(OP_CLT), OP_POP, OP_RET);
    CODE(NONE, OP_LDNULL, OP_DUP, LONG(OP_CGT_UN), OP_STLOC_0, OP_RET);
    CODE(STACK_KIND, OP_LDLOCA_S, 0, OP_DUP, OP_ADD, OP_POP, OP_RET);
    CODE(NONE, OP_LDLOCA_S, 0, OP_DUP, OP_SUB, OP_STLOC_0, OP_RET);
    CODE(STACK_KIND, OP_LDNULL, OP_STLOC_0, OP_RET);
    CODE(STACK_KIND, OP_LDTOKEN, T(THE_CLASS), OP_STLOC_1, OP_RET);
    CODE(STACK_KIND, OP_LDLOC_1, OP_LDFLDA, T(STRUCT_FIELD), OP_POP, OP_RET);
    CODE(NONE, OP_LDLOC_1, OP_LDFLD, T(STRUCT_FIELD), OP_BOX, T(THE_ENUM), OP_THROW);
    CODE(STACK_KIND, OP_LDLOCA_S, 1, OP_CALLVIRT, T(INTERFACE_METHOD), OP_RET);
    CODE(NONE, OP_LDLOCA_S, 1, LONG(OP_CONSTRAINED), T(THE_STRUCT), OP_CALLVIRT, T(INTERFACE_METHOD), OP_RET);
    CODE(NONE, OP_LDARG_0, OP_NEWARR, T(THE_ENUM), OP_LDARG_0, OP_LDELEM_I4, OP_STLOC_0, OP_RET);
    CODE(STACK_KIND, OP_LDARG_0, OP_NEWARR, T(THE_ENUM), OP_LDARG_0, OP_LDELEM_REF, OP_THROW);
    CODE(STACK_KIND, OP_LDARG_0, OP_NEWOBJ, T(CLASS_CONSTRUCTOR), OP_LDLEN, OP_POP, OP_RET);
#define THROW_A_VARIABLE(rule, bound) \
    CASE(rule, ADD(0, IS(GENERIC_PARAM_CONSTRAINT_OWNER, THE_PARAMETER), IS(GENERIC_PARAM_CONSTRAINT_TYPE, bound)), \
         SET(GENERIC_METHOD, HOLDS(METHOD_DEF_SIGNATURE, "\x00\x01\x01\x13\x00")), \
         ROW(GENERIC_METHOD)->body = body_of(&arena, BYTES("\x02\x7A")))
    THROW_A_VARIABLE(NONE, THE_CLASS);
    THROW_A_VARIABLE(STACK_KIND, THE_INTERFACE);
    CODE(STACK_MERGE, OP_LDNULL, OP_BR_S, 0xFD);
    CODE(STACK_MERGE, OP_LDARG_0, OP_BRTRUE_S, 3, OP_LDNULL, OP_BR_S, 1, OP_LDARG_0, OP_POP, OP_RET);
    /* Only a backward branch reaches the `pop`. */
    CODE(NONE, OP_BR_S, 2, OP_POP, OP_RET, OP_LDNULL, OP_BR_S, 0xFB);
    /* The loop widens an int32 to a native int, then to a byref, which `neg` does not take. */
    CODE(STACK_KIND, OP_LDARG_0, OP_NEG, OP_CONV_I, OP_LDARG_0, OP_BRTRUE_S, 0xFB, OP_POP, OP_LDLOCA_S, 0, OP_BR_S, 0xF6);
}

static void set_clauses(struct arena *arena, struct body *body, const struct clause *clauses, size_t size)
{
    body->clauses = arena_copy(arena, clauses, size);
    body->clause_count = (uint32_t)(size / sizeof *clauses);
}

#define GUARDED(rule, code, ...) \
    CASE(rule, set_clauses(&arena, code, (struct clause[]){__VA_ARGS__}, sizeof((struct clause[]){__VA_ARGS__})))
/* A try block at 0 to 3, a handler at 3 to 6, and what follows. */
#define TRY_CATCH IL(OP_NOP, OP_LEAVE_S, 3, OP_POP, OP_LEAVE_S, 0, OP_RET)
#define CATCH {CLAUSE_CATCH, 0, 3, 3, 3, REF_EXCEPTION}
#define FINALLY {CLAUSE_FINALLY, 0, 3, 3, 3, 0}

TEST(region_rules)
{
    GUARDED(NONE, TRY_CATCH, CATCH);
    GUARDED(CLAUSE_RANGE, TRY_CATCH, {3, 0, 3, 3, 3, 0});
    GUARDED(CLAUSE_RANGE, TRY_CATCH, {CLAUSE_CATCH, 0, 2, 3, 3, REF_EXCEPTION});
    GUARDED(CLAUSE_RANGE, TRY_CATCH, {CLAUSE_CATCH, 0, 3, 3, 0xFFFFFFFF, REF_EXCEPTION});
    GUARDED(OPERAND_TOKEN, TRY_CATCH, {CLAUSE_CATCH, 0, 3, 3, 3, RUN});
    GUARDED(CLAUSE_NESTING, TRY_CATCH, {CLAUSE_CATCH, 0, 4, 3, 3, REF_EXCEPTION});
    GUARDED(CLAUSE_NESTING, TRY_CATCH, {CLAUSE_CATCH, 0, 6, 3, 3, REF_EXCEPTION});
    GUARDED(CLAUSE_NESTING, TRY_CATCH, CATCH, CATCH);
#define NESTED IL(OP_NOP, OP_LEAVE_S, 4, OP_POP, OP_LEAVE_S, 1, OP_ENDFINALLY, OP_RET)
    GUARDED(NONE, NESTED, CATCH, {CLAUSE_FINALLY, 0, 6, 6, 1, 0});
    GUARDED(CLAUSE_NESTING, NESTED, {CLAUSE_FINALLY, 0, 6, 6, 1, 0}, CATCH);
    GUARDED(CLAUSE_NESTING, NESTED, CATCH, {CLAUSE_FINALLY, 0, 3, 6, 1, 0});
    GUARDED(REGION_TRANSFER, IL(OP_NOP, OP_BR_S, 3, OP_POP, OP_LEAVE_S, 0, OP_RET), CATCH);
    GUARDED(REGION_TRANSFER, IL(OP_NOP, OP_NOP, OP_LDNULL, OP_POP, OP_LEAVE_S, 0, OP_RET), CATCH);
    GUARDED(REGION_TRANSFER, IL(OP_NOP, OP_LEAVE_S, 3, OP_POP, OP_LEAVE_S, 0, OP_BR_S, 0xF9), CATCH);
    GUARDED(NONE, IL(OP_NOP, OP_LEAVE_S, 3, OP_POP, OP_LEAVE_S, 0xFB, OP_BR_S, 0xF8), CATCH);
    GUARDED(REGION_TRANSFER, IL(OP_NOP, OP_LEAVE_S, 3, OP_NOP, OP_LEAVE_S, 0, OP_RET), FINALLY);
    GUARDED(REGION_INSTRUCTION, IL(OP_NOP, OP_NOP, OP_RET, OP_POP, OP_LEAVE_S, 0, OP_RET), CATCH);
    GUARDED(REGION_INSTRUCTION, IL(OP_NOP, OP_LEAVE_S, 3, OP_NOP, LONG(OP_RETHROW), OP_RET), FINALLY);
    CODE(REGION_INSTRUCTION, OP_ENDFINALLY);
    GUARDED(NONE, IL(OP_LDNULL, OP_THROW, OP_POP, OP_LDARG_0, LONG(OP_ENDFILTER), OP_THROW), {CLAUSE_FILTER, 0, 2, 6, 1, 2});
    GUARDED(REGION_INSTRUCTION, IL(OP_LDNULL, OP_THROW, OP_THROW, OP_THROW), {CLAUSE_FILTER, 0, 2, 3, 1, 2});
    GUARDED(STACK_LEFTOVER, IL(OP_LDNULL, OP_THROW, OP_THROW), {CLAUSE_CATCH, 1, 1, 2, 1, REF_EXCEPTION});
}

#define IMPLEMENT(type) ADD(0, IS(INTERFACE_IMPL_CLASS, type), IS(INTERFACE_IMPL_INTERFACE, THE_INTERFACE))
#define NAMED(name) \
    ADD(0, IS(CUSTOM_ATTRIBUTE_PARENT, RUN), IS(CUSTOM_ATTRIBUTE_CONSTRUCTOR, CLASS_CONSTRUCTOR), \
        HOLDS(CUSTOM_ATTRIBUTE_VALUE, "\1\0four\1\0\x53\x08\3" name "four"))
#define STATIC_VIRTUAL sample_method(module, THE_INTERFACE, METHOD_STATIC | METHOD_VIRTUAL, "S", BYTES("\0\0\1"))
#define CALL_ON(type) uint32_t callee = STATIC_VIRTUAL; IL(LONG(OP_CONSTRAINED), T(type), OP_CALL, T(callee), OP_RET)

TEST(rules_that_need_references)
{
    LOADED(VALID, NONE, (void)module);
    LOADED(SKEWED, MISSING_ASSEMBLY, module_assembly_ref(module, "gone"));
    LOADED(SKEWED, ASSEMBLY_VERSION, SET(REF_MSCORLIB, IS(ASSEMBLY_REF_MAJOR, 5)));
    LOADED(VALID, NONE, SET(REF_MSCORLIB, IS(ASSEMBLY_REF_MAJOR, 2), IS(ASSEMBLY_REF_MINOR, 9)));
    LOADED(SKEWED, MISSING_TYPE, module_core_type(module, "System", "Gone"));
    LOADED(SKEWED, MISSING_METHOD, MEMBER_REF(REF_OBJECT, "Gone", "\0\0\1"));
    LOADED(SKEWED, MISSING_FIELD, MEMBER_REF(REF_OBJECT, "gone", "\x06\x08"));
    LOADED(MALFORMED, MISSING_FIELD, MEMBER_REF(THE_CLASS, "gone", "\x06\x08"));
    LOADED(SKEWED, KIND_MISMATCH, SET(CLASS_FIELD, HOLDS(FIELD_SIGNATURE, "\x06\x11\x15")));
    LOADED(SKEWED, OPERAND_TYPE, IL(OP_LDNULL, OP_UNBOX, T(REF_EXCEPTION), OP_POP, OP_RET));
    LOADED(SKEWED, STACK_KIND, IL(OP_LDARG_0, OP_BOX, T(REF_EXCEPTION), OP_THROW));
    LOADED(MALFORMED, CONTAINS_ITSELF, SET(STRUCT_FIELD, HOLDS(FIELD_SIGNATURE, "\x06\x11\x0C")));
    LOADED(MALFORMED, UNIMPLEMENTED, IMPLEMENT(THE_STRUCT));
    LOADED(VALID, NONE, NAMED("own"));
    LOADED(MALFORMED, ATTRIBUTE_MEMBER, NAMED("odd"));
    LOADED(VALID, NONE, IMPLEMENT(THE_CLASS); CALL_ON(THE_CLASS));
    LOADED(MALFORMED, STATIC_CALL, CALL_ON(THE_CLASS));
    LOADED(MALFORMED, OVERRIDE_DECLARATION,
           ADD(0, IS(METHOD_IMPL_CLASS, THE_CLASS), IS(METHOD_IMPL_DECLARATION, MEMBER_REF(THE_DELEGATE, "ToString", "\x20\0\x0E")),
               IS(METHOD_IMPL_BODY, sample_method(module, THE_CLASS, METHOD_VIRTUAL, "Text", BYTES("\x20\0\x0E")))));
    /* Only the method that uses the TypeSpec shows that its variable lacks the constraint. */
    LOADED(MALFORMED, CONSTRAINT, SET(THE_PARAMETER, IS(GENERIC_PARAM_FLAGS, GENERIC_VALUE_TYPE)),
           TYPE_SPEC("\x15\x12\x18\x01\x1E\x00"), SET(RUN, HOLDS(METHOD_DEF_SIGNATURE, "\x10\x01\x00\x01")),
           ADD(0, IS(GENERIC_PARAM_OWNER, RUN), HOLDS(GENERIC_PARAM_NAME, "M")), IL(OP_LDTOKEN, T(0x1B000001), OP_POP, OP_RET));
}
// clang-format on

/* A deep stack that thousands of branches each carry along. */
TEST(quadratic_work_is_refused)
{
    CASE(TOO_COSTLY, {
        struct buffer code = {.arena = &arena};
        for (int count = 0; count < 4000; count++)
            il_encode(&code, OP_LDNULL, 0);
        for (int count = 0; count < 4000; count++)
            il_encode(&code, OP_BR_S, 0);
        il_encode(&code, OP_THROW, 0);
        sample_code(module, buffer_bytes(&code))->max_stack = 4000;
    });
}

TEST(a_report_is_capped_and_names_the_place)
{
    ARENA_SCOPED(arena);
    struct module *module = sample_create(&arena);
    for (int count = 0; count < 2 * CHECK_BROKEN_LIMIT; count++) {
        uint32_t method =
            sample_method(module, THE_GENERIC, METHOD_STATIC, arena_format(&arena, "\x1B%d", count), BYTES("\0\0\1"));
        ROW(method)->body = body_of(&arena, BYTES("\x00\x26\x2A"));
    }
    struct check_report report = check_alone(&arena, lookup_open(&arena, module_write(&arena, module), NULL));
    assert_int_equal(report.broken.count, CHECK_BROKEN_LIMIT);
    assert_int_equal(report.rows, module_total_rows(module));
    assert_string_equal(broken_rule_line(&arena, report.broken.items),
                        "stack-underflow (III.1.7) at MethodDef 0x06000006 '\\x1B0' IL_0001: "
                        "an instruction takes more than the stack holds [pop]");
}

TEST(the_seeds_are_valid)
{
    assert_non_null(embedded_seeds[0].name);
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++)
        expect(seed->contents, RULE_NONE, (int)(seed - embedded_seeds));
}

/* References can add faults, and never excuse one. */
TEST(any_mutant_gets_a_consistent_answer)
{
    ARENA_SCOPED(lasting);
    const struct lookup *core = lookup_open(&lasting, embedded_core[0].contents, NULL);
    struct loader_options options = {.core = core, .resolve = resolve_core, .context = (void *)core};
    struct rng rng = {1};
    size_t seen[CLASS_MALFORMED + 1] = {0};
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++) {
        struct mutation_request request = {.parent = seed->contents,
                                           .lifted = module_read(&lasting, seed->contents, NULL),
                                           .operator_index = ANY_OPERATOR};
        for (int round = 0; round < 100; round++) {
            ARENA_SCOPED(arena);
            struct mutant mutant;
            request.steps = mutate_draw_steps(&rng);
            const struct lookup *lookup =
                mutate(&arena, &request, &rng, &mutant) ? lookup_open(&arena, mutant.assembly, NULL) : NULL;
            if (lookup == NULL)
                continue;
            struct check_report alone = check_alone(&arena, lookup), loaded = check_with(&arena, lookup, options);
            assert_true(alone.case_class <= loaded.case_class);
            assert_int_equal(loaded.broken.count == 0, loaded.case_class == CLASS_VALID);
            seen[loaded.case_class]++;
        }
    }
    assert_true(seen[CLASS_VALID] != 0 && seen[CLASS_SKEWED] != 0 && seen[CLASS_MALFORMED] != 0);
}

/* The loader's rules have their own such test. */
TEST(every_rule_was_broken)
{
    for (unsigned rule = LOAD_RULE_COUNT; rule < RULE_COUNT; rule++)
        if (!tested[rule])
            fail_msg("no test breaks %s", check_rules[rule].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(container_rules),
        cmocka_unit_test(cell_rules),
        cmocka_unit_test(signature_rules),
        cmocka_unit_test(type_rules),
        cmocka_unit_test(member_rules),
        cmocka_unit_test(blob_rules),
        cmocka_unit_test(manifest_rules),
        cmocka_unit_test(instruction_rules),
        cmocka_unit_test(stack_rules),
        cmocka_unit_test(region_rules),
        cmocka_unit_test(rules_that_need_references),
        cmocka_unit_test(any_mutant_gets_a_consistent_answer),
        cmocka_unit_test(quadratic_work_is_refused),
        cmocka_unit_test(a_report_is_capped_and_names_the_place),
        cmocka_unit_test(the_seeds_are_valid),
        cmocka_unit_test(every_rule_was_broken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
