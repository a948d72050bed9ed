/* Operators on names and string literals. Compilers recognise many things by name alone. */
#include "corpora/mutate/operator.h"

static bool is_string(enum column column)
{
    return schema_column(column)->kind == COLUMN_STRING;
}

static bool make_name_odd(struct mutation *mutation)
{
    static const char *const names[] = {
        "",       " ",   "a.b",    "a`9",   "a+b",      "a,b=c",        "a[",
        "a/../b", "a\\", "a\"'\n", "{0}%s", "\xFF\xFE", "\xED\xA0\x80", "\xF0\x9F\x99\x82",
        NULL};
    enum column column;
    struct row *row = pick_cell(mutation, is_string, &column);
    if (row == NULL)
        return false;
    const char *name = RNG_PICK(mutation->rng, names);
    note_site(mutation, name == NULL ? UINT8_MAX : (uint8_t)name[0]);
    if (name == NULL)
        name = arena_format(mutation->arena, "L%0*d", rng_one_in(mutation->rng, 2) ? 1023 : 5000, 0);
    row_set_bytes(row, column, bytes_of(name));
    return true;
}

static bool give_special_member_name(struct mutation *mutation)
{
    static const enum column columns[] = {METHOD_DEF_NAME, METHOD_DEF_NAME, MEMBER_REF_NAME, FIELD_NAME};
    static const char *const names[] = {".ctor",   ".cctor",      "Invoke",     "BeginInvoke", "Finalize",
                                        "Equals",  "GetHashCode", "Get",        "Set",         "Address",
                                        "value__", "Main",        "_VtblGap1_2"};
    enum column column = PICK_VARIANT(mutation, columns);
    struct row *row = pick_row(mutation, column_table(column), NULL);
    if (row != NULL)
        row_set_bytes(row, column, bytes_of(PICK_VARIANT(mutation, names)));
    return row != NULL;
}

/* Every use of the reference then means another type. */
static bool redirect_type_ref(struct mutation *mutation)
{
    enum element element;
    struct row *row = pick_row(mutation, TABLE_TYPE_REF, NULL);
    const struct row *core =
        row == NULL ? NULL : module_row(mutation->module, pick_core_type(mutation, &element, NULL));
    if (core == row)
        return false;
    note_site(mutation, bytes_hash(row_bytes(row, TYPE_REF_NAME), 0));
    row_set_bytes(row, TYPE_REF_NAME, row_bytes(core, TYPE_REF_NAME));
    row_set_bytes(row, TYPE_REF_NAMESPACE, row_bytes(core, TYPE_REF_NAMESPACE));
    return true;
}

static bool impersonate_core_type(struct mutation *mutation)
{
    static const char *const names[][2] = {
        {"System", "Object"},
        {"System", "ValueType"},
        {"System", "Nullable`1"},
        {"System", "Span`1"},
        {"System", "Int128"},
        {"System", "__Canon"},
        {"System.Numerics", "Vector`1"},
        {"System.Numerics", "Vector4"},
        {"System.Runtime.Intrinsics", "Vector128`1"},
        {"System.Runtime.CompilerServices", "Unsafe"},
        {"", "<Module>"},
    };
    struct row *type = pick_row(mutation, TABLE_TYPE_DEF, NULL);
    if (type == NULL)
        return false;
    const char *const *name = PICK_VARIANT(mutation, names);
    row_set_bytes(type, TYPE_DEF_NAMESPACE, bytes_of(name[0]));
    row_set_bytes(type, TYPE_DEF_NAME, bytes_of(name[1]));
    return true;
}

static bool rename_assembly_ref(struct mutation *mutation)
{
    struct row *reference = pick_row(mutation, TABLE_ASSEMBLY_REF, NULL);
    const struct row *self = pick_row(mutation, TABLE_ASSEMBLY, NULL);
    if (reference == NULL || self == NULL)
        return false;
    const struct bytes names[] = {row_bytes(self, ASSEMBLY_NAME), BYTES("Absent"), BYTES("System.Runtime"),
                                  BYTES("MSCORLIB")};
    row_set_bytes(reference, ASSEMBLY_REF_NAME, PICK_VARIANT(mutation, names));
    return true;
}

/* One type goes missing, as after a package upgrade. */
static bool lose_type_ref(struct mutation *mutation)
{
    struct row *row = pick_row(mutation, TABLE_TYPE_REF, NULL);
    if (row == NULL)
        return false;
    note_site(mutation, bytes_hash(row_bytes(row, TYPE_REF_NAME), 0));
    if (rng_one_in(mutation->rng, 2))
        row_set_ref(row, TYPE_REF_SCOPE, module_assembly_ref(mutation->module, "Absent"));
    else
        row_set_bytes(row, TYPE_REF_NAME, BYTES("Absent"));
    return true;
}

/* Changes the literals in place, so their lengths and flag bytes can go wrong. */
static bool damage_user_strings(struct mutation *mutation)
{
    struct bytes *heap = &mutation->module->user_strings;
    if (heap->size < 6)
        return false;
    const struct bytes patches[] = {BYTES("\x00\xD8"), BYTES("\xFF\xFF"), BYTES("\x02\x00"), BYTES("\xBF\xFF")};
    size_t at = rng_one_in(mutation->rng, 2) ? 1 : 1 + rng_below(mutation->rng, heap->size - 3);
    *heap = bytes_splice(mutation->arena, *heap, at, at + 2, PICK_VARIANT(mutation, patches));
    return true;
}

const struct operator_entry name_operators[] = {
    OPERATOR(make_name_odd, 12),      OPERATOR(give_special_member_name, 12),
    OPERATOR(redirect_type_ref, 10),  OPERATOR(impersonate_core_type, 4),
    OPERATOR(rename_assembly_ref, 1), OPERATOR(lose_type_ref, 8),
    OPERATOR(damage_user_strings, 1), {0},
};
