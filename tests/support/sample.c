#include "tests/support/sample.h"

uint32_t sample_set(struct module *module, uint32_t row, const struct setting *settings)
{
    for (; settings->column != 0; settings++)
        *row_cell(module_row(module, (struct token){row}), settings->column) =
            (struct cell){.bytes = settings->bytes, .value = settings->value};
    return row;
}

uint32_t sample_add(struct module *module, uint32_t owner, const struct setting *settings)
{
    return sample_set(module, module_add(module, column_table(settings->column), (struct token){owner})->id.value,
                      settings);
}

uint32_t sample_type(struct module *module, uint32_t flags, const char *name, uint32_t base)
{
    return ADD(0, IS(TYPE_DEF_FLAGS, flags), {TYPE_DEF_NAME, 0, bytes_of(name)}, IS(TYPE_DEF_EXTENDS, base));
}

uint32_t sample_field(struct module *module, uint32_t owner, uint32_t flags, const char *name, struct bytes signature)
{
    return ADD(owner, IS(FIELD_FLAGS, ACCESS_PUBLIC | flags), {FIELD_NAME, 0, bytes_of(name)},
               {FIELD_SIGNATURE, 0, signature});
}

uint32_t sample_method(struct module *module, uint32_t owner, uint32_t flags, const char *name, struct bytes signature)
{
    flags |= ACCESS_PUBLIC | (name[0] == '.' ? METHOD_SPECIAL_NAME | METHOD_RUNTIME_SPECIAL_NAME : 0);
    uint32_t method = ADD(owner, IS(METHOD_DEF_FLAGS, flags), {METHOD_DEF_NAME, 0, bytes_of(name)},
                          {METHOD_DEF_SIGNATURE, 0, signature});
    if (owner == THE_DELEGATE)
        SET(method, IS(METHOD_DEF_IMPL_FLAGS, CODE_RUNTIME));
    else if (!(flags & (METHOD_ABSTRACT | METHOD_PINVOKE)))
        module_row(module, (struct token){method})->body = body_throwing(module->arena);
    return method;
}

struct body *sample_code(struct module *module, struct bytes code)
{
    struct body *body = ARENA_NEW(module->arena, struct body);
    *body = (struct body){.code = arena_bytes(module->arena, code), .locals = {RUN_LOCALS}, .max_stack = 4};
    module_row(module, (struct token){RUN})->body = body;
    return body;
}

struct module *sample_create(struct arena *arena)
{
    static const char *const core_types[] = {"Object", "ValueType", "Enum", "MulticastDelegate", "Exception", "Int32"};
    struct module *module = module_create(arena, "sample");
    for (size_t index = 0; index < COUNT_OF(core_types); index++)
        module_core_type(module, "System", core_types[index]);
    sample_type(module, TYPE_PUBLIC, "Class", REF_OBJECT);
    sample_type(module, TYPE_PUBLIC | TYPE_SEALED | TYPE_SEQUENTIAL_LAYOUT, "Struct", REF_VALUE_TYPE);
    sample_type(module, TYPE_PUBLIC | TYPE_INTERFACE | TYPE_ABSTRACT, "Interface", 0);
    sample_type(module, TYPE_PUBLIC | TYPE_SEALED, "Enum", REF_ENUM);
    sample_type(module, TYPE_PUBLIC, "Generic`1", REF_OBJECT);
    sample_type(module, TYPE_PUBLIC | TYPE_SEALED, "Delegate", REF_DELEGATE);
    ADD(0, IS(GENERIC_PARAM_OWNER, THE_GENERIC), HOLDS(GENERIC_PARAM_NAME, "T"));

    sample_field(module, THE_CLASS, 0, "own", BYTES("\x06\x08"));
    sample_field(module, THE_CLASS, FIELD_STATIC, "shared", BYTES("\x06\x08"));
    sample_field(module, THE_STRUCT, 0, "part", BYTES("\x06\x08"));
    sample_field(module, THE_ENUM, FIELD_SPECIAL_NAME | FIELD_RUNTIME_SPECIAL_NAME, "value__", BYTES("\x06\x08"));

    sample_method(module, THE_CLASS, METHOD_STATIC, "Run", BYTES("\x00\x02\x01\x08\x1C"));
    sample_method(module, THE_CLASS, 0, ".ctor", BYTES("\x20\x01\x01\x08"));
    sample_method(module, THE_CLASS, METHOD_VIRTUAL | METHOD_NEW_SLOT, "Do", BYTES("\x20\x00\x01"));
    sample_method(module, THE_INTERFACE, METHOD_VIRTUAL | METHOD_NEW_SLOT | METHOD_ABSTRACT, "Do",
                  BYTES("\x20\x00\x01"));
    sample_method(module, THE_GENERIC, METHOD_STATIC, "Get", BYTES("\x00\x00\x13\x00"));
    sample_method(module, THE_DELEGATE, 0, ".ctor", BYTES("\x20\x02\x01\x1C\x18"));
    sample_method(module, THE_DELEGATE, METHOD_VIRTUAL | METHOD_NEW_SLOT, "Invoke", BYTES("\x20\x00\x01"));

    module_member_ref(module, (struct token){REF_OBJECT}, BYTES(".ctor"), BYTES("\x20\x00\x01"));
    module_signature(module, TABLE_STAND_ALONE_SIG, BYTES("\x07\x03\x08\x11\x0C\x0D"));
    sample_code(module, BYTES("\x2A"));
    return module;
}
