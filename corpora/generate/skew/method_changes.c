/* Upgrades that change methods. */
#include "corpora/generate/skew/upgrade.h"

static uint32_t flags_of(const struct row *method)
{
    return row_value(method, METHOD_DEF_FLAGS);
}

static bool is_ordinary(const struct upgrade *upgrade, const struct row *method)
{
    return !(flags_of(method) & METHOD_RUNTIME_SPECIAL_NAME) && is_any_type(upgrade, upgrade_owner(upgrade, method)) &&
           (row_value(method, METHOD_DEF_IMPL_FLAGS) & CODE_TYPE_MASK) == CODE_IL;
}

static bool is_class_method(const struct upgrade *upgrade, const struct row *method)
{
    return is_ordinary(upgrade, method) && is_plain_class(upgrade, upgrade_owner(upgrade, method));
}

static bool is_class_virtual(const struct upgrade *upgrade, const struct row *method)
{
    return flags_of(method) & METHOD_VIRTUAL && is_class_method(upgrade, method);
}

static bool returns_int(const struct upgrade *upgrade, const struct row *method)
{
    struct bytes blob = row_bytes(method, METHOD_DEF_SIGNATURE);
    return signature_parse(upgrade->module->arena, blob, BLOB_METHOD_SIGNATURE, NULL)->child->element == ELEMENT_I4;
}

static int32_t new_marker(const struct upgrade *upgrade)
{
    return (int32_t)(MARKER_FIRST + upgrade->generator->marker_count++);
}

static void give_marker(const struct upgrade *upgrade, struct row *method)
{
    struct code *code = code_begin(upgrade->module, method);
    emit_int(code, new_marker(upgrade));
    code_return(code);
}

static bool is_removable(const struct upgrade *upgrade, const struct row *method)
{
    return is_ordinary(upgrade, method) || (method->body != NULL && !(flags_of(method) & METHOD_STATIC));
}

bool remove_method(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, is_removable);
    if (method != NULL)
        upgrade_remove_member(upgrade, method);
    return method != NULL;
}

static struct row *base_of(const struct upgrade *upgrade, const struct row *type)
{
    return upgrade_definition(upgrade, row_ref(type, TYPE_DEF_EXTENDS));
}

static bool can_move_to_base(const struct upgrade *upgrade, const struct row *method)
{
    const struct row *base = base_of(upgrade, upgrade_owner(upgrade, method));
    return is_class_method(upgrade, method) && base != NULL &&
           upgrade_method(upgrade, base, arena_string(upgrade->module->arena, row_bytes(method, METHOD_DEF_NAME))) ==
               NULL;
}

bool move_method_to_base(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, can_move_to_base);
    if (method != NULL)
        method->owner = base_of(upgrade, upgrade_owner(upgrade, method))->id;
    return method != NULL;
}

static bool starts_with_constant(UNUSED const struct upgrade *upgrade, const struct row *method)
{
    return method->body != NULL && method->body->code.data[0] == OP_LDC_I4;
}

bool change_body(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, starts_with_constant);
    if (method == NULL)
        return false;
    struct buffer constant = {.arena = upgrade->module->arena};
    il_encode(&constant, OP_LDC_I4, (uint32_t)new_marker(upgrade));
    method->body =
        body_splice(upgrade->module->arena, method->body, 0, (uint32_t)constant.size, buffer_bytes(&constant));
    return true;
}

/* A method's signature with the arguments of `owner`, a TypeDef or a TypeSpec, in place of its type's variables. */
static struct bytes substitute(struct module *module, struct bytes signature, struct token owner)
{
    if (token_table(owner) != TABLE_TYPE_SPEC)
        return signature;
    struct bytes blob = row_bytes(module_row(module, owner), TYPE_SPEC_SIGNATURE);
    const struct signature_node *instance = signature_parse(module->arena, blob, BLOB_TYPE_SIGNATURE, NULL);
    struct buffer out = {.arena = module->arena};
    size_t copied = 0;
    SIGNATURE_EACH_NODE (node, signature_parse(module->arena, signature, BLOB_METHOD_SIGNATURE, NULL)) {
        if (node->element != ELEMENT_TYPE_VARIABLE || node->number + 1 >= instance->child_count)
            continue;
        const struct signature_node *argument = instance->child;
        for (uint32_t index = 0; index <= node->number; index++)
            argument = argument->sibling;
        buffer_append(&out, bytes_slice(signature, copied, node->start - copied));
        buffer_append(&out, bytes_slice(blob, argument->start, argument->end - argument->start));
        copied = node->end;
    }
    buffer_append(&out, bytes_from(signature, copied));
    return buffer_bytes(&out);
}

/* The signature as `type` sees it; BYTES_NONE unless it is the method's owner or derives from it. */
static struct bytes inherited_signature(const struct upgrade *upgrade, const struct row *type, const struct row *method)
{
    if (type == NULL || token_equal(type->id, method->owner))
        return type == NULL ? BYTES_NONE : row_bytes(method, METHOD_DEF_SIGNATURE);
    struct bytes signature = inherited_signature(upgrade, base_of(upgrade, type), method);
    return signature.data == NULL ? signature : substitute(upgrade->module, signature, row_ref(type, TYPE_DEF_EXTENDS));
}

/* A marker with the name and the generic parameters of `model`. NULL if the type has such a method. */
static struct row *add_like(const struct upgrade *upgrade, const struct row *type, const struct row *model,
                            struct bytes signature)
{
    MODULE_EACH (method, upgrade->module, TABLE_METHOD_DEF)
        if (token_equal(method->owner, type->id) && bytes_equal(row_bytes(method, METHOD_DEF_SIGNATURE), signature) &&
            bytes_equal(row_bytes(method, METHOD_DEF_NAME), row_bytes(model, METHOD_DEF_NAME)))
            return NULL;
    struct row *method = module_add_copy(upgrade->module, model, type->id);
    row_set_bytes(method, METHOD_DEF_SIGNATURE, signature);
    flags_change(method, METHOD_DEF_FLAGS, METHOD_ABSTRACT | METHOD_NEW_SLOT, 0);
    MODULE_EACH (variable, upgrade->module, TABLE_GENERIC_PARAM)
        if (token_equal(row_ref(variable, GENERIC_PARAM_OWNER), model->id))
            define_variable(upgrade->module, method, 0);
    give_marker(upgrade, method);
    return method;
}

static bool is_overridable(const struct upgrade *upgrade, const struct row *method)
{
    return (flags_of(method) & (METHOD_VIRTUAL | METHOD_FINAL | METHOD_STATIC)) == METHOD_VIRTUAL &&
           is_ordinary(upgrade, method) && returns_int(upgrade, method);
}

bool upgrade_override(const struct upgrade *upgrade, const struct row *type)
{
    bool added = false;
    MODULE_EACH (method, upgrade->module, TABLE_METHOD_DEF) {
        struct bytes signature = inherited_signature(upgrade, type, method);
        if (signature.data != NULL && is_overridable(upgrade, method) && (!added || one_in(upgrade->generator, 2)))
            added |= add_like(upgrade, type, method, signature) != NULL;
    }
    return added;
}

static bool has_own_base(const struct upgrade *upgrade, const struct row *type)
{
    return base_of(upgrade, type) != NULL;
}

bool add_override(const struct upgrade *upgrade)
{
    const struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, has_own_base);
    return type != NULL && upgrade_override(upgrade, type);
}

static bool is_override(const struct upgrade *upgrade, const struct row *method)
{
    return is_class_virtual(upgrade, method) && !(flags_of(method) & METHOD_NEW_SLOT);
}

bool remove_override(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, is_override);
    if (method != NULL)
        upgrade_remove_member(upgrade, method);
    return method != NULL;
}

/* It comes before the type's other methods, so it moves their slots. */
static struct row *add_first_virtual(const struct upgrade *upgrade, const struct row *type)
{
    struct row *method = define_method(upgrade->module, type, upgrade_name(upgrade, "Added"), PUBLIC_NEW_SLOT,
                                       form_method(upgrade->module, FORM_INT, NO_FORMS));
    method->order = 0;
    give_marker(upgrade, method);
    return method;
}

/* Under a name that is in use, the slot can capture methods of derived classes, or implement an interface. */
bool add_slot(const struct upgrade *upgrade)
{
    const struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_plain_class);
    if (type == NULL)
        return false;
    const struct row *model =
        one_in(upgrade->generator, 2) ? upgrade_pick(upgrade, TABLE_METHOD_DEF, is_overridable) : NULL;
    struct row *method = model == NULL ? NULL : add_like(upgrade, type, model, row_bytes(model, METHOD_DEF_SIGNATURE));
    flags_change(method != NULL ? method : add_first_virtual(upgrade, type), METHOD_DEF_FLAGS, 0, METHOD_NEW_SLOT);
    return true;
}

static bool toggle(const struct upgrade *upgrade, change_filter *filter, uint32_t flag)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, filter);
    if (method != NULL)
        flags_toggle(method, METHOD_DEF_FLAGS, flag);
    return method != NULL;
}

bool change_new_slot(const struct upgrade *upgrade)
{
    return toggle(upgrade, is_class_virtual, METHOD_NEW_SLOT);
}

static bool is_concrete_instance_method(const struct upgrade *upgrade, const struct row *method)
{
    return is_class_method(upgrade, method) && !(flags_of(method) & (METHOD_STATIC | METHOD_ABSTRACT));
}

static bool is_concrete_virtual(const struct upgrade *upgrade, const struct row *method)
{
    return flags_of(method) & METHOD_VIRTUAL && is_concrete_instance_method(upgrade, method);
}

bool change_final(const struct upgrade *upgrade)
{
    return toggle(upgrade, is_concrete_virtual, METHOD_FINAL);
}

bool change_virtual(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, is_concrete_instance_method);
    if (method == NULL)
        return false;
    flags_toggle(method, METHOD_DEF_FLAGS, METHOD_VIRTUAL);
    flags_change(method, METHOD_DEF_FLAGS, METHOD_NEW_SLOT | METHOD_FINAL | METHOD_STRICT, 0);
    return true;
}

static bool lacks_default(const struct upgrade *upgrade, const struct row *method)
{
    return flags_of(method) & METHOD_ABSTRACT && returns_int(upgrade, method);
}

bool add_default(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, lacks_default);
    if (method == NULL)
        return false;
    flags_change(method, METHOD_DEF_FLAGS, METHOD_ABSTRACT, 0);
    give_marker(upgrade, method);
    return true;
}

static void make_abstract(struct row *method)
{
    flags_change(method, METHOD_DEF_FLAGS, 0, METHOD_ABSTRACT);
    method->body = NULL;
}

static bool has_default(const struct upgrade *upgrade, const struct row *method)
{
    return flags_of(method) & METHOD_VIRTUAL && method->body != NULL &&
           row_value(upgrade_owner(upgrade, method), TYPE_DEF_FLAGS) & TYPE_ABSTRACT;
}

bool remove_default(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, has_default);
    if (method != NULL)
        make_abstract(method);
    return method != NULL;
}

bool add_interface_method(const struct upgrade *upgrade)
{
    const struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, is_interface);
    if (type == NULL)
        return false;
    struct row *method = add_first_virtual(upgrade, type);
    if (one_in(upgrade->generator, 3))
        make_abstract(method);
    return true;
}

static bool lacks_initializer(const struct upgrade *upgrade, const struct row *type)
{
    return is_any_type(upgrade, type) && upgrade_method(upgrade, type, ".cctor") == NULL;
}

/* It is precise, and sets the type's numbers or fails. */
bool add_initializer(const struct upgrade *upgrade)
{
    struct row *type = upgrade_pick(upgrade, TABLE_TYPE_DEF, lacks_initializer);
    if (type == NULL)
        return false;
    flags_change(type, TYPE_DEF_FLAGS, TYPE_BEFORE_FIELD_INIT, 0);
    struct row *initializer = define_static_constructor(upgrade->module, type);
    struct code *code = code_begin(upgrade->module, initializer);
    bool sets = false;
    MODULE_EACH (field, upgrade->module, TABLE_FIELD) {
        if (token_equal(field->owner, type->id) &&
            (row_value(field, FIELD_FLAGS) & (FIELD_STATIC | FIELD_LITERAL | FIELD_HAS_RVA)) == FIELD_STATIC &&
            bytes_equal(row_bytes(field, FIELD_SIGNATURE), form_field_blob(upgrade->module, FORM_INT))) {
            emit_int(code, (int32_t)(1 + pick(upgrade->generator, 99)));
            emit_member(code, OP_STSFLD, field, NULL);
            sets = true;
        }
    }
    code_return(code);
    if (!sets || one_in(upgrade->generator, 4))
        initializer->body = body_throwing(upgrade->module->arena);
    return true;
}

static bool is_initializer(UNUSED const struct upgrade *upgrade, const struct row *method)
{
    return bytes_are(row_bytes(method, METHOD_DEF_NAME), ".cctor");
}

bool remove_initializer(const struct upgrade *upgrade)
{
    struct row *method = upgrade_pick(upgrade, TABLE_METHOD_DEF, is_initializer);
    if (method != NULL)
        upgrade_remove_member(upgrade, method);
    return method != NULL;
}
