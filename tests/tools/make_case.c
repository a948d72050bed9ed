/* make_case KIND FILE writes a small assembly with one known fault, for the tests of the real targets. */
#include "harnesses/targets/control.h"
#include "harnesses/targets/files.h"
#include "lib/metadata/flags.h"
#include "lib/metadata/module.h"

static struct row *add_type(struct module *module, const char *name, struct token base)
{
    struct row *type = module_add(module, TABLE_TYPE_DEF, TOKEN_NIL);
    row_set_value(type, TYPE_DEF_FLAGS, TYPE_PUBLIC);
    row_set_bytes(type, TYPE_DEF_NAME, bytes_of(name));
    row_set_ref(type, TYPE_DEF_EXTENDS, base);
    return type;
}

static struct row *add_method(struct module *module, struct token type, const char *name, uint32_t flags,
                              struct bytes code)
{
    struct row *method = module_add(module, TABLE_METHOD_DEF, type);
    row_set_value(method, METHOD_DEF_FLAGS, ACCESS_PUBLIC | flags);
    row_set_bytes(method, METHOD_DEF_NAME, bytes_of(name));
    row_set_bytes(method, METHOD_DEF_SIGNATURE, flags & METHOD_STATIC ? BYTES("\x00\x00\x01") : BYTES("\x20\x00\x01"));
    method->body = body_of(module->arena, code);
    return method;
}

static void add_generic_parameter(struct module *module, struct token owner)
{
    struct row *parameter = module_add(module, TABLE_GENERIC_PARAM, TOKEN_NIL);
    row_set_ref(parameter, GENERIC_PARAM_OWNER, owner);
    row_set_bytes(parameter, GENERIC_PARAM_NAME, BYTES("T"));
}

static bool add_fault(struct module *module, const char *kind, struct row *type)
{
    const struct bytes underflow = BYTES("\x26\x2A"), endless = BYTES("\x2B\xFE"); /* pop; ret. br.s to itself */
    if (strcmp(kind, "own-base") == 0) {
        row_set_ref(type, TYPE_DEF_EXTENDS, type->id);
        add_method(module, type->id, "Use", METHOD_VIRTUAL, BYTES("\x2A"));
    } else if (strcmp(kind, "bad-name") == 0) {
        row_set_raw(add_method(module, type->id, "", METHOD_STATIC, BYTES("\x2A")), METHOD_DEF_NAME, 0xFFF0);
    } else if (strcmp(kind, "stray-variable") == 0) {
        struct row *method = add_method(module, type->id, "Use", METHOD_STATIC, BYTES("\x2A"));
        add_generic_parameter(module, type->id);
        row_set_bytes(method, METHOD_DEF_SIGNATURE, BYTES("\x00\x01\x01\x13\x05")); /* void (!5) */
    } else if (strcmp(kind, "bad-virtual") == 0) {
        add_method(module, type->id, "Use", METHOD_VIRTUAL, underflow);
    } else if (strcmp(kind, "bad-generic") == 0) {
        add_generic_parameter(module, type->id);
        add_method(module, type->id, "Use", METHOD_STATIC, underflow);
    } else if (strcmp(kind, "bad-initializer") == 0 || strcmp(kind, "endless-initializers") == 0) {
        uint32_t flags = METHOD_STATIC | METHOD_SPECIAL_NAME | METHOD_RUNTIME_SPECIAL_NAME;
        add_method(module, token_make(TABLE_TYPE_DEF, 1), ".cctor", flags, endless);
        add_method(module, type->id, ".cctor", flags, kind[0] == 'b' ? underflow : endless);
        add_method(module, type->id, "Use", METHOD_STATIC, BYTES("\x2A"));
    } else {
        return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    ARENA_SCOPED(arena);
    if (argc != 3)
        return 2;
    struct module *module = module_read(&arena, control_case(&arena).assembly.contents, NULL);
    /* The file's name names the type, so that tests can vary it. */
    struct row *type = add_type(module, argv[2], module_core_type(module, "System", "Object"));
    bool scheduled = strcmp(argv[1], "with-schedule") == 0;
    if (!scheduled && !add_fault(module, argv[1], type))
        return 2;
    struct test_case test_case = {.assembly = {CASE_DEFAULT_NAME, module_write(&arena, module)},
                                  .schedule = scheduled ? BYTES("\0'%s\\\xFF and more than a line of it") : BYTES("")};
    return file_replace(argv[2], case_encode(&arena, &test_case), NULL) ? 0 : 2;
}
