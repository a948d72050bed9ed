#include "lib/program/driver.h"

#include "lib/metadata/flags.h"
#include "lib/metadata/prune.h"

#define REPORT_METHOD "Report"
#define REPORT_SIGNATURE BYTES("\x00\x02\x01\x0E\x18") /* void (string, native int) */
#define OBSERVATION_SIGNATURE BYTES("\x00\x00\x08")

static struct token system_type(struct module *module, const char *name)
{
    return module_type_ref(module, module_assembly_ref(module, "mscorlib"), "System", name);
}

struct token driver_import(struct driver *driver, const char *type, const char *name, struct bytes signature)
{
    return module_member_ref(driver->module, system_type(driver->module, type), bytes_of(name), signature);
}

struct row *driver_method(struct driver *driver, const char *name, struct bytes signature, struct bytes code)
{
    struct row *method = module_add(driver->module, TABLE_METHOD_DEF, driver->type);
    row_set_value(method, METHOD_DEF_FLAGS, ACCESS_PUBLIC | METHOD_STATIC);
    row_set_bytes(method, METHOD_DEF_NAME, bytes_of(name));
    row_set_bytes(method, METHOD_DEF_SIGNATURE, signature);
    method->body = body_of(driver->module->arena, code);
    return method;
}

static struct token import_get_type(struct driver *driver)
{
    struct buffer signature = {.arena = driver->module->arena};
    signature_write_head(&signature, CONVENTION_HAS_THIS, 0, 1);
    signature_write_token(&signature, ELEMENT_CLASS, system_type(driver->module, "Type"));
    return driver_import(driver, "Object", "GetType", buffer_bytes(&signature));
}

static void write_line(struct driver *driver, struct buffer *code)
{
    il_encode(code, OP_CALL, driver_import(driver, "Console", "WriteLine", BYTES("\x00\x01\x01\x0E")).value);
}

/*  try { answer = observation(); } catch (object thrown) { answer = thrown.GetType(); }
 *  Console.WriteLine(label + answer);
 * Through a pointer, an observation that cannot be compiled throws inside the `try`. */
struct driver driver_start(struct module *module, struct token type)
{
    struct driver driver = {module, type, .texts.arena = module->arena};
    struct clause *clause = ARENA_NEW(module->arena, struct clause);
    struct buffer code = {.arena = module->arena};
    clause->token_or_filter = system_type(module, "Object").value;
    il_encode(&code, OP_LDARG_1, 0);
    il_encode(&code, OP_CALLI, module_signature(module, TABLE_STAND_ALONE_SIG, OBSERVATION_SIGNATURE).value);
    il_encode(&code, OP_BOX, system_type(module, "Int32").value);
    il_encode(&code, OP_STLOC_0, 0);
    il_encode(&code, OP_LEAVE_S, 0);
    clause->try_length = clause->handler_offset = (uint32_t)code.size;
    il_encode(&code, OP_CALLVIRT, import_get_type(&driver).value);
    il_encode(&code, OP_STLOC_0, 0);
    il_encode(&code, OP_LEAVE_S, 0);
    clause->handler_length = (uint32_t)code.size - clause->handler_offset;
    code.data[clause->try_length - 1] = (uint8_t)clause->handler_length;
    il_encode(&code, OP_LDARG_0, 0);
    il_encode(&code, OP_LDLOC_0, 0);
    il_encode(&code, OP_CALL, driver_import(&driver, "String", "Concat", BYTES("\x00\x02\x0E\x1C\x1C")).value);
    write_line(&driver, &code);
    il_encode(&code, OP_RET, 0);

    struct row *report = driver_method(&driver, REPORT_METHOD, REPORT_SIGNATURE, buffer_bytes(&code));
    struct body body = *report->body;
    body.locals = module_signature(module, TABLE_STAND_ALONE_SIG, BYTES("\x07\x01\x1C"));
    body.init_locals = true;
    body.clauses = clause;
    body.clause_count = 1;
    report->body = arena_copy(module->arena, &body, sizeof body);
    driver.report = report->id;
    return driver;
}

/* `text` is ASCII. */
static void load_text(struct driver *driver, struct buffer *code, const char *text)
{
    uint64_t *id = map_slot(&driver->texts, bytes_of(text), 0);
    if (*id == 0) {
        struct buffer entry = {.arena = driver->module->arena};
        for (; *text != '\0'; text++)
            buffer_integer(&entry, (uint8_t)*text, 2);
        buffer_reserve(&entry, 1);
        *id = module_add_user_string(driver->module, buffer_bytes(&entry)).value;
    }
    il_encode(code, OP_LDSTR, *id);
}

void driver_print(struct driver *driver, struct buffer *code, const char *line)
{
    load_text(driver, code, line);
    write_line(driver, code);
}

void driver_observe(struct driver *driver, struct buffer *code, const struct row *observation)
{
    struct bytes name = row_bytes(observation, METHOD_DEF_NAME);
    load_text(driver, code, arena_format(driver->module->arena, "%.*s: ", (int)name.size, (const char *)name.data));
    il_encode(code, OP_LDFTN, observation->id.value);
    il_encode(code, OP_CALL, driver->report.value);
}

void driver_set_entry_point(struct driver *driver, const struct row *method)
{
    driver->module->pe.entry_point = method->id;
    driver->module->pe.characteristics &= (uint16_t)~PE_FILE_IS_DLL;
}

void driver_strip(struct module *module)
{
    struct row *entry = module_row(module, module->pe.entry_point);
    if (entry == NULL || row_table(entry) != TABLE_METHOD_DEF)
        return;
    entry->removed = true;
    MODULE_EACH (method, module, TABLE_METHOD_DEF)
        if (token_equal(method->owner, entry->owner) && bytes_are(row_bytes(method, METHOD_DEF_NAME), REPORT_METHOD) &&
            bytes_equal(row_bytes(method, METHOD_DEF_SIGNATURE), REPORT_SIGNATURE))
            method->removed = true;
    module_prune(module);
}

static void add_entry_point(struct module *module, struct observations observations)
{
    struct driver driver = driver_start(module, module_row(module, observations.items[0].method)->owner);
    struct buffer code = {.arena = module->arena};
    VECTOR_EACH (observation, observations)
        if (module_row(module, observation->method) != NULL)
            driver_observe(&driver, &code, module_row(module, observation->method));
    il_encode(&code, OP_RET, 0);
    driver_set_entry_point(&driver, driver_method(&driver, "Main", BYTES("\x00\x00\x01"), buffer_bytes(&code)));
}

/* A row that was of no use before is the program's own business. */
static void remove_orphans(struct arena *scratch, struct module *module, const struct module *before)
{
    struct row_marks used_before = module_mark_used(scratch, before), used = module_mark_used(scratch, module);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        MODULE_EACH (row, before, table)
            if (table_is_reference(table) && row_is_marked(&used_before, row->id) && !row_is_marked(&used, row->id))
                module->tables[table].items[token_row(row->id) - 1]->removed = true;
}

static struct observations observations_of(struct arena *scratch, const struct test_case *program)
{
    const struct lookup *lookup = lookup_open(scratch, program->assembly.contents, NULL);
    struct observations observations =
        lookup == NULL ? (struct observations){0} : program_observations(scratch, lookup);
    VECTOR_EACH (observation, observations)
        if (token_equal(observation->method, lookup->image.pe.header.entry_point))
            return (struct observations){0};
    return observations;
}

static struct test_case rewrite(struct arena *arena, const struct test_case *program, struct observations observations)
{
    ARENA_SCOPED(scratch);
    struct test_case result = *program;
    struct module *module = module_read(&scratch, program->assembly.contents, NULL);
    if (module == NULL)
        return result;
    const struct module *before = token_is_nil(module->pe.entry_point) ? NULL : module_copy(&scratch, module);
    driver_strip(module);
    if (observations.count != 0)
        add_entry_point(module, observations);
    if (before != NULL)
        remove_orphans(&scratch, module, before);
    result.assembly.contents = module_write(arena, module);
    return result;
}

struct test_case driver_add(struct arena *arena, const struct test_case *program)
{
    ARENA_SCOPED(scratch);
    return rewrite(arena, program, observations_of(&scratch, program));
}

struct test_case driver_remove(struct arena *arena, const struct test_case *program)
{
    return rewrite(arena, program, (struct observations){0});
}

bool driver_is_present(const struct test_case *test_case)
{
    ARENA_SCOPED(scratch);
    struct observations observations = observations_of(&scratch, test_case);
    if (observations.count == 0)
        return false;
    struct bytes file = test_case->assembly.contents,
                 again = rewrite(&scratch, test_case, observations).assembly.contents;
    return again.data != file.data && bytes_equal(again, file);
}
