/* Which programs can share an assembly. */
#include "lib/program/pack.h"

static bool is_in_system(const struct image *image, enum column space)
{
    IMAGE_EACH (type, image, column_table(space))
        if (bytes_are(bytes_slice(image_string(image, type, space), 0, strlen("System")), "System"))
            return true;
    return false;
}

static bool has_initializer(const struct lookup *lookup, struct token type)
{
    return !token_is_nil(type) &&
           !token_is_nil(lookup_member(lookup, type, TYPE_DEF_METHOD_LIST, BYTES(".cctor"), TOKEN_NIL));
}

static bool has_own_tables(const struct image *image)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (image_count(image, table) != 0 && (table_is_pointer(table) || table >= TABLE_DOCUMENT ||
                                               table == TABLE_FILE || table == TABLE_MANIFEST_RESOURCE))
            return true;
    return image_count(image, TABLE_MODULE) != 1 || image_count(image, TABLE_ASSEMBLY) != 1;
}

static bool admits_file(const struct case_file *file, bool is_library)
{
    ARENA_SCOPED(scratch);
    const struct lookup *lookup = lookup_open(&scratch, file->contents, NULL);
    if (lookup == NULL || has_own_tables(&lookup->image))
        return false;
    const struct image *image = &lookup->image;
    struct token assembly = token_make(TABLE_ASSEMBLY, 1);
    for (enum column part = ASSEMBLY_MAJOR; is_library && part <= ASSEMBLY_PUBLIC_KEY; part++)
        if (image_cell(image, assembly, part) != 0)
            return false;
    return (is_library ? assembly_names_equal(image_name(image), pack_library_name(file))
                       : !has_initializer(lookup, lookup_type(lookup, TOKEN_NIL, BYTES(""), BYTES(PROGRAM_CLASS)))) &&
           token_is_nil(lookup_child(lookup, TABLE_CUSTOM_ATTRIBUTE, assembly)) &&
           token_is_nil(lookup_child(lookup, TABLE_CUSTOM_ATTRIBUTE, token_make(TABLE_MODULE, 1))) &&
           !has_initializer(lookup, token_make(TABLE_TYPE_DEF, 1)) && !is_in_system(image, TYPE_DEF_NAMESPACE) &&
           !is_in_system(image, EXPORTED_TYPE_NAMESPACE);
}

bool pack_admits(const struct test_case *program)
{
    VECTOR_EACH (reference, program->references)
        if (!admits_file(reference, true))
            return false;
    VECTOR_EACH (upgrade, program->upgrades)
        if (upgrade->contents.size != 0 && !admits_file(upgrade, true))
            return false;
    return admits_file(&program->assembly, false);
}
