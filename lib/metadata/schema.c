#include "lib/metadata/schema.h"

#include "lib/base/bytes.h"

// clang-format off
#define U16(title) {.name = (title), .kind = COLUMN_U16}
#define U32(title) {.name = (title), .kind = COLUMN_U32}
#define FLAGS16(title, bits) {.name = (title), .kind = COLUMN_U16, .defined_bits = (bits)}
#define FLAGS32(title, bits) {.name = (title), .kind = COLUMN_U32, .defined_bits = (bits)}
#define ADDRESS(title) {.name = (title), .kind = COLUMN_ADDRESS}
#define STRING(title) {.name = (title), .kind = COLUMN_STRING}
#define GUID(title) {.name = (title), .kind = COLUMN_GUID}
#define BLOB(title, holds) {.name = (title), .kind = COLUMN_BLOB, .blob = BLOB_##holds}
#define INDEX(title, to, how) {.name = (title), .kind = COLUMN_INDEX, .target = TABLE_##to, .role = ROLE_##how}
#define CODED(title, to, how) {.name = (title), .kind = COLUMN_CODED, .coded = CODED_##to, .role = ROLE_##how}
#define LIST(title, to) {.name = (title), .kind = COLUMN_LIST, .target = TABLE_##to}
#define COLUMNS(...) sizeof((struct column_schema[]){__VA_ARGS__}) / sizeof(struct column_schema), {__VA_ARGS__}
#define SORTED(first, second) (first), (second)
#define UNSORTED COLUMN_NONE, COLUMN_NONE

const struct table_schema schema_tables[TABLE_COUNT] = {
    [TABLE_MODULE] = {"Module", "II.22.30", UNSORTED,
        COLUMNS(U16("Generation"), STRING("Name"), GUID("Mvid"), GUID("EncId"), GUID("EncBaseId"))},
    [TABLE_TYPE_REF] = {"TypeRef", "II.22.38", UNSORTED,
        COLUMNS(CODED("Scope", RESOLUTION_SCOPE, OPTIONAL), STRING("Name"), STRING("Namespace"))},
    [TABLE_TYPE_DEF] = {"TypeDef", "II.22.37", UNSORTED,
        COLUMNS(FLAGS32("Flags", 0x00D73DBF), STRING("Name"), STRING("Namespace"),
                CODED("Extends", TYPE_DEF_OR_REF, OPTIONAL), LIST("FieldList", FIELD),
                LIST("MethodList", METHOD_DEF))},
    [TABLE_FIELD_PTR] = {"FieldPtr", "II.24.2.6", UNSORTED,
        COLUMNS(INDEX("Field", FIELD, PARENT))},
    [TABLE_FIELD] = {"Field", "II.22.15", UNSORTED,
        COLUMNS(FLAGS16("Flags", 0xB7F7), STRING("Name"), BLOB("Signature", FIELD_SIGNATURE))},
    [TABLE_METHOD_PTR] = {"MethodPtr", "II.24.2.6", UNSORTED,
        COLUMNS(INDEX("Method", METHOD_DEF, PARENT))},
    [TABLE_METHOD_DEF] = {"MethodDef", "II.22.26", UNSORTED,
        COLUMNS(ADDRESS("Rva"), FLAGS16("ImplFlags", 0x33FF), FLAGS16("Flags", 0xFFFF), STRING("Name"),
                BLOB("Signature", METHOD_SIGNATURE), LIST("ParamList", PARAM))},
    [TABLE_PARAM_PTR] = {"ParamPtr", "II.24.2.6", UNSORTED,
        COLUMNS(INDEX("Param", PARAM, PARENT))},
    [TABLE_PARAM] = {"Param", "II.22.33", UNSORTED,
        COLUMNS(FLAGS16("Flags", 0x301F), U16("Sequence"), STRING("Name"))},
    [TABLE_INTERFACE_IMPL] = {"InterfaceImpl", "II.22.23", SORTED(INTERFACE_IMPL_CLASS, COLUMN_NONE),
        COLUMNS(INDEX("Class", TYPE_DEF, PARENT), CODED("Interface", TYPE_DEF_OR_REF, REQUIRED))},
    [TABLE_MEMBER_REF] = {"MemberRef", "II.22.25", UNSORTED,
        COLUMNS(CODED("Class", MEMBER_REF_PARENT, REQUIRED), STRING("Name"), BLOB("Signature", MEMBER_SIGNATURE))},
    [TABLE_CONSTANT] = {"Constant", "II.22.9", SORTED(CONSTANT_PARENT, COLUMN_NONE),
        COLUMNS(U16("Type"), CODED("Parent", HAS_CONSTANT, PARENT), BLOB("Value", CONSTANT))},
    [TABLE_CUSTOM_ATTRIBUTE] = {"CustomAttribute", "II.22.10", SORTED(CUSTOM_ATTRIBUTE_PARENT, COLUMN_NONE),
        COLUMNS(CODED("Parent", HAS_CUSTOM_ATTRIBUTE, PARENT), CODED("Constructor", CUSTOM_ATTRIBUTE_TYPE, REQUIRED),
                BLOB("Value", ATTRIBUTE))},
    [TABLE_FIELD_MARSHAL] = {"FieldMarshal", "II.22.17", SORTED(FIELD_MARSHAL_PARENT, COLUMN_NONE),
        COLUMNS(CODED("Parent", HAS_FIELD_MARSHAL, PARENT), BLOB("NativeType", MARSHAL))},
    [TABLE_DECL_SECURITY] = {"DeclSecurity", "II.22.11", SORTED(DECL_SECURITY_PARENT, COLUMN_NONE),
        COLUMNS(U16("Action"), CODED("Parent", HAS_DECL_SECURITY, PARENT), BLOB("PermissionSet", DATA))},
    [TABLE_CLASS_LAYOUT] = {"ClassLayout", "II.22.8", SORTED(CLASS_LAYOUT_PARENT, COLUMN_NONE),
        COLUMNS(U16("PackingSize"), U32("ClassSize"), INDEX("Parent", TYPE_DEF, PARENT))},
    [TABLE_FIELD_LAYOUT] = {"FieldLayout", "II.22.16", SORTED(FIELD_LAYOUT_FIELD, COLUMN_NONE),
        COLUMNS(U32("Offset"), INDEX("Field", FIELD, PARENT))},
    [TABLE_STAND_ALONE_SIG] = {"StandAloneSig", "II.22.36", UNSORTED,
        COLUMNS(BLOB("Signature", STAND_ALONE_SIGNATURE))},
    [TABLE_EVENT_MAP] = {"EventMap", "II.22.12", UNSORTED,
        COLUMNS(INDEX("Parent", TYPE_DEF, PARENT), LIST("EventList", EVENT))},
    [TABLE_EVENT_PTR] = {"EventPtr", "II.24.2.6", UNSORTED,
        COLUMNS(INDEX("Event", EVENT, PARENT))},
    [TABLE_EVENT] = {"Event", "II.22.13", UNSORTED,
        COLUMNS(FLAGS16("Flags", 0x0600), STRING("Name"), CODED("Type", TYPE_DEF_OR_REF, OPTIONAL))},
    [TABLE_PROPERTY_MAP] = {"PropertyMap", "II.22.35", UNSORTED,
        COLUMNS(INDEX("Parent", TYPE_DEF, PARENT), LIST("PropertyList", PROPERTY))},
    [TABLE_PROPERTY_PTR] = {"PropertyPtr", "II.24.2.6", UNSORTED,
        COLUMNS(INDEX("Property", PROPERTY, PARENT))},
    [TABLE_PROPERTY] = {"Property", "II.22.34", UNSORTED,
        COLUMNS(FLAGS16("Flags", 0x1600), STRING("Name"), BLOB("Signature", PROPERTY_SIGNATURE))},
    [TABLE_METHOD_SEMANTICS] = {"MethodSemantics", "II.22.28", SORTED(METHOD_SEMANTICS_ASSOCIATION, COLUMN_NONE),
        COLUMNS(FLAGS16("Flags", 0x003F), INDEX("Method", METHOD_DEF, REQUIRED),
                CODED("Association", HAS_SEMANTICS, PARENT))},
    [TABLE_METHOD_IMPL] = {"MethodImpl", "II.22.27", SORTED(METHOD_IMPL_CLASS, COLUMN_NONE),
        COLUMNS(INDEX("Class", TYPE_DEF, PARENT), CODED("Body", METHOD_DEF_OR_REF, REQUIRED),
                CODED("Declaration", METHOD_DEF_OR_REF, REQUIRED))},
    [TABLE_MODULE_REF] = {"ModuleRef", "II.22.31", UNSORTED,
        COLUMNS(STRING("Name"))},
    [TABLE_TYPE_SPEC] = {"TypeSpec", "II.22.39", UNSORTED,
        COLUMNS(BLOB("Signature", TYPE_SIGNATURE))},
    [TABLE_IMPL_MAP] = {"ImplMap", "II.22.22", SORTED(IMPL_MAP_MEMBER, COLUMN_NONE),
        COLUMNS(FLAGS16("Flags", 0x3777), CODED("Member", MEMBER_FORWARDED, PARENT), STRING("ImportName"),
                INDEX("ImportScope", MODULE_REF, REQUIRED))},
    [TABLE_FIELD_RVA] = {"FieldRVA", "II.22.18", SORTED(FIELD_RVA_FIELD, COLUMN_NONE),
        COLUMNS(ADDRESS("Rva"), INDEX("Field", FIELD, PARENT))},
    [TABLE_ENC_LOG] = {"EncLog", "II.24.2.6", UNSORTED,
        COLUMNS(U32("Token"), U32("Operation"))},
    [TABLE_ENC_MAP] = {"EncMap", "II.24.2.6", UNSORTED,
        COLUMNS(U32("Token"))},
    [TABLE_ASSEMBLY] = {"Assembly", "II.22.2", UNSORTED,
        COLUMNS(U32("HashAlgorithm"), U16("Major"), U16("Minor"), U16("Build"), U16("Revision"),
                FLAGS32("Flags", 0xCFF1), BLOB("PublicKey", DATA), STRING("Name"), STRING("Culture"))},
    [TABLE_ASSEMBLY_PROCESSOR] = {"AssemblyProcessor", "II.22.4", UNSORTED,
        COLUMNS(U32("Processor"))},
    [TABLE_ASSEMBLY_OS] = {"AssemblyOS", "II.22.3", UNSORTED,
        COLUMNS(U32("Platform"), U32("Major"), U32("Minor"))},
    [TABLE_ASSEMBLY_REF] = {"AssemblyRef", "II.22.5", UNSORTED,
        COLUMNS(U16("Major"), U16("Minor"), U16("Build"), U16("Revision"), FLAGS32("Flags", 0xCFF1),
                BLOB("PublicKey", DATA), STRING("Name"), STRING("Culture"), BLOB("Hash", DATA))},
    [TABLE_ASSEMBLY_REF_PROCESSOR] = {"AssemblyRefProcessor", "II.22.7", UNSORTED,
        COLUMNS(U32("Processor"), INDEX("Parent", ASSEMBLY_REF, PARENT))},
    [TABLE_ASSEMBLY_REF_OS] = {"AssemblyRefOS", "II.22.6", UNSORTED,
        COLUMNS(U32("Platform"), U32("Major"), U32("Minor"), INDEX("Parent", ASSEMBLY_REF, PARENT))},
    [TABLE_FILE] = {"File", "II.22.19", UNSORTED,
        COLUMNS(FLAGS32("Flags", 0x0001), STRING("Name"), BLOB("Hash", DATA))},
    [TABLE_EXPORTED_TYPE] = {"ExportedType", "II.22.14", UNSORTED,
        COLUMNS(FLAGS32("Flags", 0x00F73DBF), U32("TypeDefId"), STRING("Name"), STRING("Namespace"),
                CODED("Implementation", IMPLEMENTATION, REQUIRED))},
    [TABLE_MANIFEST_RESOURCE] = {"ManifestResource", "II.22.24", UNSORTED,
        COLUMNS(ADDRESS("Offset"), FLAGS32("Flags", 0x0007), STRING("Name"),
                CODED("Implementation", IMPLEMENTATION, OPTIONAL))},
    [TABLE_NESTED_CLASS] = {"NestedClass", "II.22.32", SORTED(NESTED_CLASS_NESTED, COLUMN_NONE),
        COLUMNS(INDEX("Nested", TYPE_DEF, PARENT), INDEX("Enclosing", TYPE_DEF, REQUIRED))},
    [TABLE_GENERIC_PARAM] = {"GenericParam", "II.22.20", SORTED(GENERIC_PARAM_OWNER, GENERIC_PARAM_NUMBER),
        COLUMNS(U16("Number"), FLAGS16("Flags", 0x003F), CODED("Owner", TYPE_OR_METHOD_DEF, PARENT), STRING("Name"))},
    [TABLE_METHOD_SPEC] = {"MethodSpec", "II.22.29", UNSORTED,
        COLUMNS(CODED("Method", METHOD_DEF_OR_REF, REQUIRED), BLOB("Instantiation", INSTANTIATION))},
    [TABLE_GENERIC_PARAM_CONSTRAINT] = {"GenericParamConstraint", "II.22.21",
        SORTED(GENERIC_PARAM_CONSTRAINT_OWNER, COLUMN_NONE),
        COLUMNS(INDEX("Owner", GENERIC_PARAM, PARENT), CODED("Type", TYPE_DEF_OR_REF, REQUIRED))},
    [TABLE_DOCUMENT] = {"Document", "Portable PDB", UNSORTED,
        COLUMNS(BLOB("Name", DATA), GUID("HashAlgorithm"), BLOB("Hash", DATA), GUID("Language"))},
    [TABLE_METHOD_DEBUG_INFORMATION] = {"MethodDebugInformation", "Portable PDB", UNSORTED,
        COLUMNS(INDEX("Document", DOCUMENT, OPTIONAL), BLOB("SequencePoints", DATA))},
    [TABLE_LOCAL_SCOPE] = {"LocalScope", "Portable PDB", SORTED(LOCAL_SCOPE_METHOD, LOCAL_SCOPE_START_OFFSET),
        COLUMNS(INDEX("Method", METHOD_DEF, PARENT), INDEX("ImportScope", IMPORT_SCOPE, OPTIONAL),
                LIST("VariableList", LOCAL_VARIABLE), LIST("ConstantList", LOCAL_CONSTANT), U32("StartOffset"),
                U32("Length"))},
    [TABLE_LOCAL_VARIABLE] = {"LocalVariable", "Portable PDB", UNSORTED,
        COLUMNS(FLAGS16("Flags", 0x0001), U16("Index"), STRING("Name"))},
    [TABLE_LOCAL_CONSTANT] = {"LocalConstant", "Portable PDB", UNSORTED,
        COLUMNS(STRING("Name"), BLOB("Signature", DATA))},
    [TABLE_IMPORT_SCOPE] = {"ImportScope", "Portable PDB", UNSORTED,
        COLUMNS(INDEX("Parent", IMPORT_SCOPE, OPTIONAL), BLOB("Imports", DATA))},
    [TABLE_STATE_MACHINE_METHOD] = {"StateMachineMethod", "Portable PDB",
        SORTED(STATE_MACHINE_METHOD_MOVE_NEXT, COLUMN_NONE),
        COLUMNS(INDEX("MoveNext", METHOD_DEF, PARENT), INDEX("Kickoff", METHOD_DEF, REQUIRED))},
    [TABLE_CUSTOM_DEBUG_INFORMATION] = {"CustomDebugInformation", "Portable PDB",
        SORTED(CUSTOM_DEBUG_INFORMATION_PARENT, COLUMN_NONE),
        COLUMNS(CODED("Parent", HAS_CUSTOM_DEBUG_INFORMATION, PARENT), GUID("Kind"), BLOB("Value", DATA))},
    [0x2D] = {NULL, NULL, UNSORTED, 0, {{0}}},
    [0x2E] = {NULL, NULL, UNSORTED, 0, {{0}}},
    [0x2F] = {NULL, NULL, UNSORTED, 0, {{0}}},
};

#define TABLES(...) sizeof((uint8_t[]){__VA_ARGS__}), {__VA_ARGS__}
#define ATTRIBUTE_PARENTS \
    TABLE_METHOD_DEF, TABLE_FIELD, TABLE_TYPE_REF, TABLE_TYPE_DEF, TABLE_PARAM, TABLE_INTERFACE_IMPL, \
    TABLE_MEMBER_REF, TABLE_MODULE, TABLE_DECL_SECURITY, TABLE_PROPERTY, TABLE_EVENT, TABLE_STAND_ALONE_SIG, \
    TABLE_MODULE_REF, TABLE_TYPE_SPEC, TABLE_ASSEMBLY, TABLE_ASSEMBLY_REF, TABLE_FILE, TABLE_EXPORTED_TYPE, \
    TABLE_MANIFEST_RESOURCE, TABLE_GENERIC_PARAM, TABLE_GENERIC_PARAM_CONSTRAINT, TABLE_METHOD_SPEC

const struct coded_schema schema_coded[CODED_COUNT] = {
    [CODED_TYPE_DEF_OR_REF] = {2, TABLES(TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC)},
    [CODED_HAS_CONSTANT] = {2, TABLES(TABLE_FIELD, TABLE_PARAM, TABLE_PROPERTY)},
    [CODED_HAS_CUSTOM_ATTRIBUTE] = {5, TABLES(ATTRIBUTE_PARENTS)},
    [CODED_HAS_FIELD_MARSHAL] = {1, TABLES(TABLE_FIELD, TABLE_PARAM)},
    [CODED_HAS_DECL_SECURITY] = {2, TABLES(TABLE_TYPE_DEF, TABLE_METHOD_DEF, TABLE_ASSEMBLY)},
    [CODED_MEMBER_REF_PARENT] = {3, TABLES(TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_MODULE_REF, TABLE_METHOD_DEF,
                                           TABLE_TYPE_SPEC)},
    [CODED_HAS_SEMANTICS] = {1, TABLES(TABLE_EVENT, TABLE_PROPERTY)},
    [CODED_METHOD_DEF_OR_REF] = {1, TABLES(TABLE_METHOD_DEF, TABLE_MEMBER_REF)},
    [CODED_MEMBER_FORWARDED] = {1, TABLES(TABLE_FIELD, TABLE_METHOD_DEF)},
    [CODED_IMPLEMENTATION] = {2, TABLES(TABLE_FILE, TABLE_ASSEMBLY_REF, TABLE_EXPORTED_TYPE)},
    [CODED_CUSTOM_ATTRIBUTE_TYPE] = {3, TABLES(TABLE_NONE, TABLE_NONE, TABLE_METHOD_DEF, TABLE_MEMBER_REF)},
    [CODED_RESOLUTION_SCOPE] = {2, TABLES(TABLE_MODULE, TABLE_MODULE_REF, TABLE_ASSEMBLY_REF, TABLE_TYPE_REF)},
    [CODED_TYPE_OR_METHOD_DEF] = {1, TABLES(TABLE_TYPE_DEF, TABLE_METHOD_DEF)},
    [CODED_HAS_CUSTOM_DEBUG_INFORMATION] = {5, TABLES(ATTRIBUTE_PARENTS, TABLE_DOCUMENT, TABLE_LOCAL_SCOPE,
                                                      TABLE_LOCAL_VARIABLE, TABLE_LOCAL_CONSTANT, TABLE_IMPORT_SCOPE)},
};
// clang-format on

const struct list_schema schema_lists[LIST_COUNT] = {
    {TYPE_DEF_FIELD_LIST, TABLE_FIELD, TABLE_FIELD_PTR},
    {TYPE_DEF_METHOD_LIST, TABLE_METHOD_DEF, TABLE_METHOD_PTR},
    {METHOD_DEF_PARAM_LIST, TABLE_PARAM, TABLE_PARAM_PTR},
    {EVENT_MAP_EVENT_LIST, TABLE_EVENT, TABLE_EVENT_PTR},
    {PROPERTY_MAP_PROPERTY_LIST, TABLE_PROPERTY, TABLE_PROPERTY_PTR},
    {LOCAL_SCOPE_VARIABLE_LIST, TABLE_LOCAL_VARIABLE, TABLE_NONE},
    {LOCAL_SCOPE_CONSTANT_LIST, TABLE_LOCAL_CONSTANT, TABLE_NONE},
};

const struct list_schema *schema_list_of(enum table table)
{
    for (size_t index = 0; index < LIST_COUNT && table != TABLE_NONE; index++)
        if (schema_lists[index].members == table || schema_lists[index].pointers == table)
            return &schema_lists[index];
    return NULL;
}

enum column schema_parent_column(enum table table)
{
    SCHEMA_EACH_COLUMN (column, table)
        if (schema_column(column)->role == ROLE_PARENT)
            return column;
    return COLUMN_NONE;
}

bool coded_encode(enum coded coded, struct token token, uint32_t *value)
{
    const struct coded_schema *schema = &schema_coded[coded];
    *value = 0;
    for (uint32_t tag = 0; tag < schema->count; tag++) {
        if (schema->tables[tag] == token_table(token) && schema->tables[tag] != TABLE_NONE) {
            *value = token_row(token) << schema->tag_bits | tag;
            return true;
        }
    }
    return token_is_nil(token);
}

bool column_encode(enum column column, struct token token, uint32_t *value)
{
    const struct column_schema *schema = schema_column(column);
    if (schema->kind == COLUMN_CODED)
        return coded_encode(schema->coded, token, value);
    *value = token_row(token);
    return token_table(token) == schema->target || token_is_nil(token);
}

static uint32_t rows_of(const struct table_sizes *sizes, enum table table)
{
    return table < TABLE_COUNT ? sizes->rows[table] : 0;
}

static bool is_wide(const struct table_sizes *sizes, const struct column_schema *column)
{
    switch (column->kind) {
    case COLUMN_U16:
        return false;
    case COLUMN_U32:
    case COLUMN_ADDRESS:
        return true;
    case COLUMN_STRING:
        return sizes->heap_flags & HEAP_WIDE_STRINGS;
    case COLUMN_GUID:
        return sizes->heap_flags & HEAP_WIDE_GUIDS;
    case COLUMN_BLOB:
        return sizes->heap_flags & HEAP_WIDE_BLOBS;
    case COLUMN_LIST:
        if (rows_of(sizes, schema_list_of(column->target)->pointers) > 0xFFFF)
            return true;
        __attribute__((fallthrough));
    case COLUMN_INDEX:
        return sizes->wide_indexes || rows_of(sizes, column->target) > 0xFFFF;
    case COLUMN_CODED:
        break;
    }
    const struct coded_schema *coded = &schema_coded[column->coded];
    for (size_t tag = 0; tag < coded->count; tag++)
        if (rows_of(sizes, coded->tables[tag]) >> (16 - coded->tag_bits) != 0)
            return true;
    return sizes->wide_indexes;
}

uint8_t column_width(const struct table_sizes *sizes, enum column column)
{
    return is_wide(sizes, schema_column(column)) ? 4 : 2;
}
