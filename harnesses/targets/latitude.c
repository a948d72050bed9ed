#include "harnesses/targets/latitude.h"

#include "lib/base/text.h"
#include "lib/metadata/flags.h"
#include "lib/metadata/module.h"

enum { CALL_DEPTH_LIMIT = 8, CALL_BUDGET = 256 };

/* Members of the framework that tell how, where or how fast a program runs. Each text is the start of a name. */
static const struct member_name {
    const char *type, *member;
} revealing[] = {
    /* Its files and its runtime. */
    {"System.Reflection.Assembly", "get_Location"},
    {"System.Reflection.Assembly", "get_CodeBase"},
    {"System.Reflection.Assembly", "GetCallingAssembly"},
    {"System.Reflection.Assembly", "GetFile"},
    {"System.Reflection.Assembly", "GetReferencedAssemblies"},
    {"System.Reflection.Assembly", "Load"},
    {"System.Reflection.Module", ""},
    {"System.Reflection.MemberInfo", "get_MetadataToken"},
    {"System.Reflection.MethodBase", "GetMethodBody"},
    {"System.Reflection.Emit.", ""},
    {"System.AppContext", ""},
    {"System.AppDomain", "GetAssemblies"},
    {"System.AppDomain", "get_BaseDirectory"},
    {"System.AppDomain", "get_FriendlyName"},
    {"System.Environment", "GetCommandLineArgs"},
    {"System.Environment", "GetEnvironmentVariable"},
    {"System.Environment", "get_CommandLine"},
    {"System.Environment", "get_Process"},
    {"System.Environment", "get_WorkingSet"},
    {"System.IO.Directory", ""},
    {"System.IO.File", ""},
    {"System.Runtime.Loader.", ""},
    {"System.Runtime.JitInfo", ""},
    {"System.Runtime.CompilerServices.RuntimeFeature", ""},
    {"System.Runtime.InteropServices.RuntimeInformation", ""},
    {"System.Runtime.InteropServices.RuntimeEnvironment", ""},
    {"System.Diagnostics.Process", ""},
    {"System.Diagnostics.Tracing.", ""},
    /* The instructions that it was compiled for. */
    {"System.Runtime.Intrinsics.", "get_Is"},
    {"System.Numerics.Vector`1", "get_Count"},
    {"System.Numerics.Vector", "get_IsHardwareAccelerated"},
    /* Its frames, and the wording of the runtime's exceptions. */
    {"System.Diagnostics.Stack", ""},
    {"System.Environment", "get_StackTrace"},
    {"System.Exception", "get_Message"},
    {"System.Exception", "get_Source"},
    {"System.Exception", "get_StackTrace"},
    {"System.Exception", "get_TargetSite"},
    /* Time and threads. */
    {"System.Diagnostics.Stopwatch", ""},
    {"System.Environment", "get_TickCount"},
    {"System.Environment", "get_CurrentManagedThreadId"},
    {"System.Threading.Thread", "Start"},
    {"System.Threading.Thread", "get_ManagedThreadId"},
    {"System.Threading.ThreadPool", ""},
    {"System.Threading.Timer", ""},
    {"System.Threading.Tasks.Parallel", ""},
    {"System.Threading.Tasks.Task", "Run"},
    {"System.Threading.Tasks.Task", "StartNew"},
    {"System.Threading.Tasks.Task", "WhenA"},
    {"System.Linq.ParallelEnumerable", ""},
    {"System.Threading.Tasks.Task", "ContinueWith"},
    {"System.Runtime.CompilerServices.AsyncVoidMethodBuilder", ""},
    {"System.DateTime", "get_Now"},
    {"System.DateTime", "get_UtcNow"},
    /* Chance, which can come out the same twice, and orders that nothing defines. */
    {"System.Random", ""},
    {"System.HashCode", ""},
    {"System.Security.Cryptography.RandomNumberGenerator", ""},
    {"System.Collections.Concurrent.", ""},
    {"System.Collections.Frozen.", ""},
    {"System.Collections.Hashtable", ""},
    {"System.Collections.Immutable.ImmutableDictionary", ""},
    {"System.Collections.Immutable.ImmutableHashSet", ""},
    {"System.Reflection.Assembly", "GetTypes"},
    {"System.Reflection.", "GetCustomAttributes"},
    {"System.Type", "GetConstructors"},
    {"System.Type", "GetFields"},
    {"System.Type", "GetInterfaces"},
    {"System.Type", "GetMembers"},
    {"System.Type", "GetMethods"},
    {"System.Type", "GetProperties"},
    /* Addresses, sizes and lifetimes. */
    {"System.GC", "Collect"},
    {"System.GC", "Get"},
    {"System.WeakReference", ""},
    {"System.Object", "GetHashCode"},
    {"System.ValueType", "GetHashCode"},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "GetHashCode"},
};

/* Those that tell a layout. */
static const struct member_name measuring[] = {
    {"System.Runtime.CompilerServices.Unsafe", ""},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "SizeOf"},
};

/* Those that a type initializer can call at any time, to the same effect. */
static const struct member_name quiet[] = {
    {"System.Object", ".ctor"},
    {"System.Array", "Empty"},
    {"System.Type", "GetTypeFromHandle"},
    {"System.Text.StringBuilder", ".ctor"},
    {"System.Collections.Generic.", ".ctor"},
    {"System.Collections.Generic.List", "Add"},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "InitializeArray"},
};

struct survey {
    struct arena *arena;
    const struct module *module;
    unsigned calls_left;
    bool measures, has_auto_layout;
};

/* The TypeDef or TypeRef that a type is, or is an instance of; else NULL. */
static const struct row *named_type(const struct survey *survey, struct token id)
{
    const struct row *type = module_row(survey->module, id);
    if (type != NULL && row_table(type) == TABLE_TYPE_SPEC) {
        const struct signature_node *node =
            signature_parse(survey->arena, row_bytes(type, TYPE_SPEC_SIGNATURE), BLOB_TYPE_SIGNATURE, NULL);
        bool is_instance = node != NULL && node->element == ELEMENT_GENERIC_INSTANCE;
        type = is_instance ? module_row(survey->module, node->child->token) : NULL;
    }
    return type != NULL && (row_table(type) == TABLE_TYPE_DEF || row_table(type) == TABLE_TYPE_REF) ? type : NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The name of a MemberRef if it is in the list, or NULL. */
static const char *listed(const struct survey *survey, const struct row *reference, const struct member_name *list,
                          size_t count)
{
    struct arena *arena = survey->arena;
    const struct row *type = named_type(survey, row_ref(reference, MEMBER_REF_CLASS));
    if (type == NULL || row_table(type) != TABLE_TYPE_REF)
        return NULL;
    const char *name = text_line(arena, row_bytes(type, TYPE_REF_NAME));
    const char *whole = arena_format(arena, "%s.%s", text_line(arena, row_bytes(type, TYPE_REF_NAMESPACE)), name);
    const char *member = text_line(arena, row_bytes(reference, MEMBER_REF_NAME));
    for (size_t index = 0; index < count; index++)
        if (starts_with(whole, list[index].type) && starts_with(member, list[index].member))
            return arena_format(arena, "%s.%s", name, member);
    return NULL;
}

/* The TypeDef or TypeRef that a field or a method belongs to. */
static const struct row *owner_of(const struct survey *survey, const struct row *member)
{
    return named_type(survey,
                      row_table(member) == TABLE_MEMBER_REF ? row_ref(member, MEMBER_REF_CLASS) : member->owner);
}

static bool is_quiet(struct survey *survey, const struct row *method, const struct row *type, unsigned depth);

static bool is_quiet_call(struct survey *survey, const struct row *callee, const struct row *type, unsigned depth)
{
    if (row_table(callee) == TABLE_METHOD_SPEC)
        callee = module_row(survey->module, row_ref(callee, METHOD_SPEC_METHOD));
    if (callee != NULL && row_table(callee) == TABLE_MEMBER_REF)
        return listed(survey, callee, quiet, COUNT_OF(quiet)) != NULL;
    return callee != NULL && row_table(callee) == TABLE_METHOD_DEF &&
           !(row_value(callee, METHOD_DEF_FLAGS) & METHOD_VIRTUAL) && is_quiet(survey, callee, type, depth + 1);
}

/* Whether a method touches no static field but those of `type`, calls only what is quiet, and has no `throw`. */
static bool is_quiet(struct survey *survey, const struct row *method, const struct row *type, unsigned depth)
{
    if (method->body == NULL || depth > CALL_DEPTH_LIMIT || survey->calls_left == 0)
        return false;
    survey->calls_left--;
    struct instructions code = body_instructions(survey->arena, method->body);
    VECTOR_EACH (instruction, code) {
        enum opcode opcode = instruction->opcode;
        const struct row *operand = module_row(survey->module, instruction->token);
        bool is_static = opcode == OP_LDSFLD || opcode == OP_LDSFLDA || opcode == OP_STSFLD;
        if (instruction->info->flow == FLOW_THROW ||
            (is_static && (operand == NULL || owner_of(survey, operand) != type)) ||
            (instruction->info->flow == FLOW_CALL && (operand == NULL || !is_quiet_call(survey, operand, type, depth))))
            return false;
    }
    return true;
}

static bool has_sizeof(const struct survey *survey, const struct body *body)
{
    ARENA_SCOPED(scratch);
    struct instructions code = body_instructions(&scratch, body);
    VECTOR_EACH (instruction, code)
        if (instruction->opcode == OP_SIZEOF && module_row(survey->module, instruction->token) != NULL)
            return true;
    return false;
}

static const char *latitude_in_methods(struct survey *survey)
{
    MODULE_EACH (method, survey->module, TABLE_METHOD_DEF) {
        const struct row *type = module_row(survey->module, method->owner);
        if (type == NULL || method->body == NULL)
            continue;
        survey->measures |= has_sizeof(survey, method->body);
        survey->calls_left = CALL_BUDGET;
        if (bytes_are(row_bytes(method, METHOD_DEF_NAME), ".cctor") &&
            row_value(type, TYPE_DEF_FLAGS) & TYPE_BEFORE_FIELD_INIT && !is_quiet(survey, method, type, 0))
            return arena_format(survey->arena, "the beforefieldinit initializer of %s can run at any time",
                                text_line(survey->arena, row_bytes(type, TYPE_DEF_NAME)));
        /* Whether one has run by the end is chance. */
        if (bytes_are(row_bytes(method, METHOD_DEF_NAME), "Finalize") &&
            row_value(method, METHOD_DEF_FLAGS) & METHOD_VIRTUAL)
            return "it has a finalizer";
    }
    return NULL;
}

/* A reference in a field, or a struct from elsewhere, can make a sequential layout automatic. */
static bool may_be_auto_layout(const struct survey *survey, const struct row *field)
{
    const struct row *type = module_row(survey->module, field->owner);
    struct bytes signature = row_bytes(field, FIELD_SIGNATURE);
    return type != NULL && !(row_value(field, FIELD_FLAGS) & FIELD_STATIC) &&
           module_is_value_type(survey->module, type) && !bytes_are(row_bytes(field, FIELD_NAME), "value__") &&
           ((row_value(type, TYPE_DEF_FLAGS) & TYPE_LAYOUT_MASK) == TYPE_AUTO_LAYOUT || signature.size != 2 ||
            element_size(signature.data[1]) == 0);
}

static const char *latitude_in(struct survey *survey, struct bytes file)
{
    const struct module *module = survey->module = module_read(survey->arena, file, NULL);
    if (module == NULL)
        return "it holds native code";
    if (module_count(module, TABLE_IMPL_MAP) != 0)
        return "it calls native code";
    MODULE_EACH (reference, module, TABLE_MEMBER_REF) {
        const char *name = listed(survey, reference, revealing, COUNT_OF(revealing));
        if (name != NULL)
            return arena_format(survey->arena, "it uses %s", name);
        survey->measures |= listed(survey, reference, measuring, COUNT_OF(measuring)) != NULL;
    }
    MODULE_EACH (field, module, TABLE_FIELD)
        survey->has_auto_layout |= may_be_auto_layout(survey, field);
    return latitude_in_methods(survey);
}

const char *latitude_of(struct arena *arena, const struct test_case *test_case)
{
    ARENA_SCOPED(scratch);
    struct survey survey = {.arena = &scratch};
    struct test_case running = case_at_run_time(&scratch, test_case);
    const char *found = latitude_in(&survey, running.assembly.contents);
    VECTOR_EACH (reference, running.references)
        found = found != NULL ? found : latitude_in(&survey, reference->contents);
    if (found == NULL && survey.measures && survey.has_auto_layout)
        found = "it can see the size of a struct with automatic layout";
    return found == NULL ? NULL : arena_string(arena, bytes_of(found));
}
