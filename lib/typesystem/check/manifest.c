/* The tables that describe the assembly as a whole, and its entry point. */
#include "lib/typesystem/check/operands.h"

enum {
    KEY_TOKEN_SIZE = 8,
    KEY_HEADER_SIZE = 12,
    CULTURE_LIMIT = 84,
    PROCESSOR_MASK = 0x70,
    PROCESSOR_ANY = 0x10,
    PROCESSOR_NONE = 0x70,
    CONTENT_TYPE_MASK = 0xE00,
    RESOURCE_PUBLIC = 1,
    RESOURCE_PRIVATE = 2,
};

static bool is_path(struct bytes name)
{
    return strpbrk((const char *)name.data, ":/\\") != NULL;
}

/* The specification lists the cultures of its day. This takes any name that is built like one. */
static bool is_culture(struct bytes name)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    return name.size <= CULTURE_LIMIT && strspn((const char *)name.data, alphabet) == name.size;
}

/* Two algorithm numbers and the size of what follows, which is an RSA key unless it is the standard key (II.6.2.1.3).
 */
static bool is_public_key(struct bytes key)
{
    if (bytes_equal(key, BYTES("\0\0\0\0\0\0\0\0\4\0\0\0\0\0\0\0")))
        return true;
    return key.size > KEY_HEADER_SIZE + 4 && load_u32(key.data + 8) == key.size - KEY_HEADER_SIZE &&
           (load_u32(key.data) == 0 || load_u32(key.data) >> 13 == 1) &&
           (load_u32(key.data + 4) == 0 || (load_u32(key.data + 4) >= 0x8004 && load_u32(key.data + 4) <= 0x800E)) &&
           key.data[KEY_HEADER_SIZE] == 6;
}

static void check_identity(struct checker *checker, struct token row)
{
    const struct image *image = checker->image;
    bool own = token_table(row) == TABLE_ASSEMBLY;
    uint32_t flags = checker_cell(checker, row, own ? ASSEMBLY_FLAGS : ASSEMBLY_REF_FLAGS);
    struct bytes key = image_blob(image, row, own ? ASSEMBLY_PUBLIC_KEY : ASSEMBLY_REF_PUBLIC_KEY);
    require(checker, !is_path(image_string(image, row, own ? ASSEMBLY_NAME : ASSEMBLY_REF_NAME)),
            RULE_ASSEMBLY_IDENTITY, row, "Name");
    require(checker, is_culture(image_string(image, row, own ? ASSEMBLY_CULTURE : ASSEMBLY_REF_CULTURE)),
            RULE_ASSEMBLY_IDENTITY, row, "Culture");
    require(checker, (flags & CONTENT_TYPE_MASK) == 0, RULE_ASSEMBLY_IDENTITY, row, "its content type");
    uint32_t processor = flags & PROCESSOR_MASK;
    require(checker, processor <= PROCESSOR_ANY || processor == PROCESSOR_NONE || own, RULE_ASSEMBLY_IDENTITY, row,
            "it asks for one processor");
    bool whole_key = own || (flags & ASSEMBLY_HAS_PUBLIC_KEY);
    require(checker,
            key.size == 0 ? !(flags & ASSEMBLY_HAS_PUBLIC_KEY)
            : whole_key   ? is_public_key(key)
                          : key.size == KEY_TOKEN_SIZE,
            RULE_ASSEMBLY_IDENTITY, row, "PublicKey");
    /* None, MD5, SHA-1 and the three of SHA-2. */
    uint32_t hash = own ? checker_cell(checker, row, ASSEMBLY_HASH_ALGORITHM) : 0;
    require(checker, hash == 0 || hash == 0x8003 || hash == 0x8004 || (hash >= 0x800C && hash <= 0x800E),
            RULE_ASSEMBLY_IDENTITY, row, "HashAlgorithm");
}

static void check_file_name(struct checker *checker, struct token row)
{
    require(checker, !is_path(image_string(checker->image, row, FILE_NAME)), RULE_FILE_NAME, row, NULL);
}

static void check_exported_type(struct checker *checker, struct token row)
{
    const struct image *image = checker->image;
    struct token home = checker_ref(checker, row, EXPORTED_TYPE_IMPLEMENTATION);
    uint32_t flags = checker_cell(checker, row, EXPORTED_TYPE_FLAGS);
    if (token_table(home) == TABLE_EXPORTED_TYPE) {
        require(checker, token_row(home) < token_row(row), RULE_EXPORTED_TYPE, row,
                "its enclosing type does not precede it");
        return;
    }
    require(checker, (token_table(home) == TABLE_ASSEMBLY_REF) == ((flags & TYPE_FORWARDER) != 0), RULE_EXPORTED_TYPE,
            row, "it is a forwarder exactly when it names an assembly");
    require(checker, (flags & TYPE_VISIBILITY_MASK) <= TYPE_PUBLIC, RULE_EXPORTED_TYPE, row,
            "a top-level type has a nested visibility");
    struct token first = lookup_type(checker->lookup, TOKEN_NIL, image_string(image, row, EXPORTED_TYPE_NAMESPACE),
                                     image_string(image, row, EXPORTED_TYPE_NAME));
    require(checker, token_table(first) != TABLE_TYPE_DEF, RULE_EXPORTED_TYPE, row, "this module defines the type");
}

static void check_resource(struct checker *checker, struct token row)
{
    struct token home = checker_ref(checker, row, MANIFEST_RESOURCE_IMPLEMENTATION);
    uint32_t flags = checker_cell(checker, row, MANIFEST_RESOURCE_FLAGS);
    require(checker, flags == RESOURCE_PUBLIC || flags == RESOURCE_PRIVATE, RULE_RESOURCE, row, "Flags");
    if (token_is_nil(home))
        require(checker, image_resource(checker->image, row).data != NULL, RULE_RESOURCE, row, "Offset");
    else
        require(checker, token_table(home) != TABLE_EXPORTED_TYPE, RULE_RESOURCE, row, "Implementation");
}

static bool can_start_program(struct checker *checker, struct token method)
{
    const struct signature_node *root = checker_signature(checker, method)->root;
    enum element result = signature_unmodified(root->child)->element;
    if (root->convention != CONVENTION_DEFAULT || variables_of(checker, method).type != 0 || root->child_count > 2 ||
        (checker_cell(checker, method, METHOD_DEF_FLAGS) & METHOD_VIRTUAL) ||
        (result != ELEMENT_VOID && result != ELEMENT_I4 && result != ELEMENT_U4))
        return false;
    if (root->child_count == 1)
        return true;
    const struct signature_node *arguments = signature_unmodified(root->child->sibling);
    return arguments->element == ELEMENT_VECTOR && signature_unmodified(arguments->child)->element == ELEMENT_STRING;
}

static void check_entry_point(struct checker *checker)
{
    struct token entry = checker->image->pe.header.entry_point;
    if (entry.value == 0)
        return;
    require(checker,
            image_has(checker->image, entry) &&
                (token_table(entry) == TABLE_FILE ||
                 (token_table(entry) == TABLE_METHOD_DEF && can_start_program(checker, entry))),
            RULE_ENTRY_POINT, entry, NULL);
}

void check_manifest(struct checker *checker)
{
    checker_each(checker, TABLE_ASSEMBLY, check_identity);
    checker_each(checker, TABLE_ASSEMBLY_REF, check_identity);
    checker_each(checker, TABLE_FILE, check_file_name);
    checker_each(checker, TABLE_EXPORTED_TYPE, check_exported_type);
    checker_each(checker, TABLE_MANIFEST_RESOURCE, check_resource);
    check_entry_point(checker);
}
