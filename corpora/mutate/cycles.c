/* Operators that tie loops, or start growth without end. */
#include "corpora/mutate/operator.h"

static bool has_local_base(const struct row *type)
{
    return token_table(row_ref(type, TYPE_DEF_EXTENDS)) == TABLE_TYPE_DEF;
}

static bool is_interface(const struct row *type)
{
    return row_value(type, TYPE_DEF_FLAGS) & TYPE_INTERFACE;
}

static bool is_of_a_type(const struct row *parameter)
{
    return token_table(row_ref(parameter, GENERIC_PARAM_OWNER)) == TABLE_TYPE_DEF;
}

/* Appends the type as its own members name it, with each argument wrapped `growth` times in the type again. */
static void write_self(struct mutation *mutation, struct buffer *out, const struct row *type, unsigned growth)
{
    unsigned arity = (unsigned)size_min(generic_arity(mutation->module, type->id), 8);
    if (arity != 0)
        buffer_integer(out, ELEMENT_GENERIC_INSTANCE, 1);
    signature_write_token(out, module_is_value_type(mutation->module, type) ? ELEMENT_VALUE_TYPE : ELEMENT_CLASS,
                          type->id);
    if (arity != 0)
        buffer_compressed(out, arity);
    for (unsigned index = 0; index < arity; index++) {
        if (growth != 0)
            write_self(mutation, out, type, growth - 1);
        else
            buffer_integer(out, index << 8 | ELEMENT_TYPE_VARIABLE, 2);
    }
}

static struct token self_token(struct mutation *mutation, const struct row *type, unsigned growth)
{
    if (generic_arity(mutation->module, type->id) == 0)
        return type->id;
    struct buffer signature = {.arena = mutation->arena};
    write_self(mutation, &signature, type, growth);
    return module_signature(mutation->module, TABLE_TYPE_SPEC, buffer_bytes(&signature));
}

static void add_pair(struct mutation *mutation, enum column first, struct token left, enum column second,
                     struct token right)
{
    struct row *row = module_add(mutation->module, column_table(first), TOKEN_NIL);
    row_set_ref(row, first, left);
    row_set_ref(row, second, right);
}

static void add_field_of_self(struct mutation *mutation, const struct row *type, uint32_t flags, unsigned growth)
{
    struct buffer signature = {.arena = mutation->arena};
    buffer_integer(&signature, CONVENTION_FIELD, 1);
    write_self(mutation, &signature, type, growth);
    struct row *field = module_add(mutation->module, TABLE_FIELD, type->id);
    row_set_value(field, FIELD_FLAGS, ACCESS_PUBLIC | flags);
    row_set_bytes(field, FIELD_NAME, BYTES("self"));
    row_set_bytes(field, FIELD_SIGNATURE, buffer_bytes(&signature));
}

/* II.22.37: the base-type chain has no loops. */
static bool inherit_from_descendant(struct mutation *mutation)
{
    struct row *derived =
        pick_row(mutation, TABLE_TYPE_DEF, rng_one_in(mutation->rng, 2) ? has_local_base : is_declared_type);
    if (derived == NULL)
        return false;
    struct row *base =
        has_local_base(derived) ? module_row(mutation->module, row_ref(derived, TYPE_DEF_EXTENDS)) : NULL;
    row_set_ref(base == NULL ? derived : base, TYPE_DEF_EXTENDS, self_token(mutation, derived, 0));
    return true;
}

/* II.12.1: nor do the interfaces that an interface requires. */
static bool require_own_interface(struct mutation *mutation)
{
    const struct row *type = pick_row(mutation, TABLE_TYPE_DEF, is_interface);
    if (type != NULL)
        add_pair(mutation, INTERFACE_IMPL_CLASS, type->id, INTERFACE_IMPL_INTERFACE,
                 self_token(mutation, type, pick_variant(mutation, 2)));
    return type != NULL;
}

/* II.13: a value type holds no instance of itself. As a static field, or in a class, this is legal. */
static bool contain_self(struct mutation *mutation)
{
    const struct row *type = pick_row(mutation, TABLE_TYPE_DEF, is_declared_type);
    if (type == NULL)
        return false;
    note_site(mutation, module_is_value_type(mutation->module, type));
    add_field_of_self(mutation, type, pick_variant(mutation, 2) ? FIELD_STATIC : 0, 0);
    return true;
}

/* II.9.2: the instantiations that a type leads to are finite. */
static bool expand_generic(struct mutation *mutation)
{
    const struct row *parameter = pick_row(mutation, TABLE_GENERIC_PARAM, is_of_a_type);
    struct row *type = parameter == NULL ? NULL : module_row(mutation->module, row_parent(parameter));
    if (type == NULL)
        return false;
    uint32_t variant = pick_variant(mutation, 4);
    if (variant < 2)
        add_field_of_self(mutation, type, variant == 0 ? 0 : FIELD_STATIC, 1);
    else if (variant == 2)
        row_set_ref(type, TYPE_DEF_EXTENDS, self_token(mutation, type, 1));
    else
        add_pair(mutation, GENERIC_PARAM_CONSTRAINT_OWNER, parameter->id, GENERIC_PARAM_CONSTRAINT_TYPE,
                 self_token(mutation, type, 1));
    return true;
}

/* II.22.21: a parameter is not constrained to itself. */
static bool constrain_to_self(struct mutation *mutation)
{
    const struct row *parameter = pick_row(mutation, TABLE_GENERIC_PARAM, NULL);
    if (parameter == NULL)
        return false;
    struct buffer variable = {.arena = mutation->arena};
    buffer_integer(&variable, is_of_a_type(parameter) ? ELEMENT_TYPE_VARIABLE : ELEMENT_METHOD_VARIABLE, 1);
    buffer_compressed(&variable, row_value(parameter, GENERIC_PARAM_NUMBER));
    add_pair(mutation, GENERIC_PARAM_CONSTRAINT_OWNER, parameter->id, GENERIC_PARAM_CONSTRAINT_TYPE,
             module_signature(mutation->module, TABLE_TYPE_SPEC, buffer_bytes(&variable)));
    return true;
}

/* II.22.32. */
static bool nest_in_self(struct mutation *mutation)
{
    const struct row *nesting = pick_row(mutation, TABLE_NESTED_CLASS, NULL);
    struct row *outer = nesting != NULL ? module_row(mutation->module, row_ref(nesting, NESTED_CLASS_ENCLOSING))
                                        : pick_row(mutation, TABLE_TYPE_DEF, is_declared_type);
    if (outer == NULL)
        return false;
    row_set_value(outer, TYPE_DEF_FLAGS, row_value(outer, TYPE_DEF_FLAGS) | TYPE_NESTED_PUBLIC);
    add_pair(mutation, NESTED_CLASS_NESTED, outer->id, NESTED_CLASS_ENCLOSING,
             nesting != NULL ? row_parent(nesting) : outer->id);
    return true;
}

/* II.22.39. */
static bool specify_self(struct mutation *mutation)
{
    struct row *specification = pick_row(mutation, TABLE_TYPE_SPEC, NULL);
    if (specification == NULL)
        return false;
    struct buffer signature = {.arena = mutation->arena};
    bool as_modifier = pick_variant(mutation, 2);
    signature_write_token(&signature, as_modifier ? ELEMENT_OPTIONAL_MODIFIER : ELEMENT_CLASS, specification->id);
    if (as_modifier)
        buffer_append(&signature, row_bytes(specification, TYPE_SPEC_SIGNATURE));
    row_set_bytes(specification, TYPE_SPEC_SIGNATURE, buffer_bytes(&signature));
    return true;
}

/* II.22.38 and II.22.14: a row whose own table it can name. */
static bool refer_to_self(struct mutation *mutation)
{
    static const enum column columns[] = {TYPE_REF_SCOPE, EXPORTED_TYPE_IMPLEMENTATION, IMPORT_SCOPE_PARENT};
    enum column column = PICK_VARIANT(mutation, columns);
    struct row *row = pick_row(mutation, column_table(column), NULL);
    if (row != NULL)
        row_set_ref(row, column, row->id);
    return row != NULL;
}

/* A type in use is forwarded to the assembly that forwards it. */
static bool forward_to_self(struct mutation *mutation)
{
    struct row *reference = pick_row(mutation, TABLE_TYPE_REF, NULL);
    const struct row *assembly = pick_row(mutation, TABLE_ASSEMBLY, NULL);
    if (reference == NULL || assembly == NULL)
        return false;
    struct token self =
        module_assembly_ref(mutation->module, arena_string(mutation->arena, row_bytes(assembly, ASSEMBLY_NAME)));
    struct row *forwarder = module_add(mutation->module, TABLE_EXPORTED_TYPE, TOKEN_NIL);
    row_set_value(forwarder, EXPORTED_TYPE_FLAGS, TYPE_FORWARDER);
    row_set_bytes(forwarder, EXPORTED_TYPE_NAME, row_bytes(reference, TYPE_REF_NAME));
    row_set_bytes(forwarder, EXPORTED_TYPE_NAMESPACE, row_bytes(reference, TYPE_REF_NAMESPACE));
    row_set_ref(forwarder, EXPORTED_TYPE_IMPLEMENTATION, self);
    row_set_ref(reference, TYPE_REF_SCOPE, self);
    return true;
}

/* II.22.27: two methods override each other. */
static bool override_each_other(struct mutation *mutation)
{
    const struct row *override = pick_row(mutation, TABLE_METHOD_IMPL, NULL);
    if (override == NULL)
        return false;
    struct row *reverse = module_add_copy(mutation->module, override, TOKEN_NIL);
    *row_cell(reverse, METHOD_IMPL_DECLARATION) = *row_cell(override, METHOD_IMPL_BODY);
    if (pick_variant(mutation, 2))
        *row_cell(reverse, METHOD_IMPL_BODY) = *row_cell(override, METHOD_IMPL_DECLARATION);
    return true;
}

const struct operator_entry cycle_operators[] = {
    OPERATOR(inherit_from_descendant, 2),
    OPERATOR(require_own_interface, 2),
    OPERATOR(contain_self, 3),
    OPERATOR(expand_generic, 3),
    OPERATOR(constrain_to_self, 2),
    OPERATOR(nest_in_self, 1),
    OPERATOR(specify_self, 1),
    OPERATOR(refer_to_self, 2),
    OPERATOR(forward_to_self, 1),
    OPERATOR(override_each_other, 2),
    {0},
};
