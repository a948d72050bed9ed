/* What the runtime asks of methods and fields when it loads their type. It reads no more of a signature than it must,
 * so a member can name a type that is missing. */
#include "lib/base/cursor.h"
#include "lib/typesystem/rules.h"

enum delegate_method { DELEGATE_CONSTRUCTOR, DELEGATE_INVOKE, DELEGATE_BEGIN, DELEGATE_END, DELEGATE_OTHER };

struct method_head {
    uint32_t convention, generic_count, parameter_count;
    bool returns_void, failed;
};

static struct method_head read_head(const struct method *method)
{
    struct cursor cursor =
        cursor_at(image_blob(assembly_image(method->owner->assembly), method->token, METHOD_DEF_SIGNATURE), 0);
    struct method_head head = {.convention = cursor_u8(&cursor)};
    if (head.convention & CONVENTION_GENERIC)
        head.generic_count = cursor_compressed(&cursor);
    head.parameter_count = cursor_compressed(&cursor);
    uint8_t element = cursor_u8(&cursor);
    for (unsigned depth = 0; depth < SIGNATURE_DEPTH_LIMIT &&
                             (element == ELEMENT_REQUIRED_MODIFIER || element == ELEMENT_OPTIONAL_MODIFIER);
         depth++) {
        cursor_compressed(&cursor);
        element = cursor_u8(&cursor);
    }
    head.returns_void = element == ELEMENT_VOID;
    head.failed = cursor.failed || (head.convention & CONVENTION_MASK) > CONVENTION_VARARG;
    return head;
}

static uint32_t method_cell(const struct method *method, enum column column)
{
    return image_cell(assembly_image(method->owner->assembly), method->token, column);
}

static bool is_runtime_method(const struct method *method)
{
    return (method_cell(method, METHOD_DEF_IMPL_FLAGS) & (CODE_TYPE_MASK | CODE_INTERNAL_CALL)) == CODE_RUNTIME;
}

/* II.10.5. */
static bool constructor_is_sound(const struct method *method, struct method_head head)
{
    if (method->flags & METHOD_VIRTUAL || head.generic_count != 0 || !head.returns_void)
        return false;
    if (method->flags & METHOD_STATIC)
        return bytes_are(method->name, ".cctor") && head.convention == CONVENTION_DEFAULT && head.parameter_count == 0;
    return bytes_are(method->name, ".ctor") && method->owner->kind != KIND_INTERFACE;
}

/* The core library may ask for what only its runtime knows how to supply. */
static bool native_is_sound(const struct loader_thread *thread, const struct method *method)
{
    bool native = method->flags & METHOD_PINVOKE || method_cell(method, METHOD_DEF_IMPL_FLAGS) & CODE_INTERNAL_CALL;
    if (!native || method->owner->assembly == thread->loader->core)
        return true;
    return !method->owner->open && method->arguments.count == 0 &&
           !(method->flags & METHOD_PINVOKE && method->flags & METHOD_VIRTUAL);
}

static bool method_is_sound(const struct method *method, struct method_head head)
{
    const struct type *owner = method->owner;
    bool is_static = method->flags & METHOD_STATIC, is_virtual = method->flags & METHOD_VIRTUAL;
    if (is_static == ((head.convention & CONVENTION_HAS_THIS) != 0) || head.generic_count != method->arguments.count)
        return false;
    if ((head.convention & CONVENTION_MASK) == CONVENTION_VARARG && (owner->open || head.generic_count != 0))
        return false;
    if (method->flags & METHOD_ABSTRACT && ((!is_virtual && !is_static) || method_cell(method, METHOD_DEF_RVA) != 0))
        return false;
    if (is_static ? is_virtual && owner->kind != KIND_INTERFACE : token_row(owner->token) == 1)
        return false;
    if (method_cell(method, METHOD_DEF_IMPL_FLAGS) & CODE_SYNCHRONIZED && type_is_value(owner))
        return false;
    return !(method->flags & METHOD_RUNTIME_SPECIAL_NAME) || constructor_is_sound(method, head);
}

static const struct load_failure *check_method(struct loader_thread *thread, const struct method *method,
                                               bool of_delegate)
{
    struct method_head head = read_head(method);
    if (head.failed)
        return failure_of_method(thread, LOAD_BAD_SIGNATURE, method, NULL);
    if (method->owner->kind == KIND_ENUM)
        return failure_of_method(thread, LOAD_BAD_ENUM, method, NULL);
    if (method_is_table_gap(method))
        return NULL;
    if (method->flags & METHOD_ABSTRACT && !(method->owner->flags & TYPE_ABSTRACT))
        return failure_of_method(thread, LOAD_ABSTRACT_IN_CONCRETE, method, NULL);
    if (!method_is_sound(method, head) || !native_is_sound(thread, method) ||
        (is_runtime_method(method) && !of_delegate))
        return failure_of_method(thread, LOAD_BAD_METHOD, method, NULL);
    return NULL;
}

/* II.14.6: the runtime supplies a constructor and Invoke, and either both of the other two or neither. */
static const struct load_failure *check_delegate(struct loader_thread *thread, const struct type *type,
                                                 struct method_list methods)
{
    static const char *const names[] = {".ctor", "Invoke", "BeginInvoke", "EndInvoke"};
    bool seen[DELEGATE_OTHER + 1] = {0};
    for (uint32_t index = 0; index < methods.count; index++) {
        const struct method *method = methods.items[index];
        enum delegate_method which = DELEGATE_CONSTRUCTOR;
        while (which != DELEGATE_OTHER && !bytes_are(method->name, names[which]))
            which++;
        bool supplied = which != DELEGATE_OTHER;
        if (supplied != is_runtime_method(method) ||
            (supplied &&
             (seen[which] || method->flags & (METHOD_STATIC | METHOD_ABSTRACT) || method->arguments.count != 0)))
            return failure_of_method(thread, LOAD_BAD_DELEGATE, method, NULL);
        seen[which] = true;
    }
    bool complete = seen[DELEGATE_CONSTRUCTOR] && seen[DELEGATE_INVOKE] && seen[DELEGATE_BEGIN] == seen[DELEGATE_END];
    return complete && type->flags & TYPE_SEALED ? NULL : failure_of_type(thread, LOAD_BAD_DELEGATE, type, NULL);
}

const struct load_failure *check_methods(struct loader_thread *thread, const struct type *type)
{
    struct method_list methods = type_methods(thread, type);
    if (methods.count > MEMBER_LIMIT)
        return failure_of_type(thread, LOAD_TOO_LARGE, type, NULL);
    bool is_delegate = type_is_delegate(thread, type);
    for (uint32_t index = 0; index < methods.count; index++) {
        const struct load_failure *failure = check_method(thread, methods.items[index], is_delegate);
        if (failure != NULL)
            return failure;
    }
    return is_delegate ? check_delegate(thread, type, methods) : NULL;
}

static const struct load_failure *check_field(struct loader_thread *thread, const struct type *owner,
                                              const struct declared_field *field)
{
    const struct assembly *assembly = owner->assembly;
    if (field->type->failure != NULL && field_needs_its_type(field))
        return field->flags & FIELD_LITERAL ? NULL : field->type->failure;
    bool is_static = field->flags & FIELD_STATIC;
    if ((!is_static && field->flags & FIELD_HAS_RVA) ||
        (!is_static && (owner->kind == KIND_INTERFACE || token_row(owner->token) == 1)))
        return failure_at(thread, LOAD_BAD_FIELD, assembly, field->token, NULL);
    if (field->element == ELEMENT_VOID)
        return failure_thrown_as(thread, failure_at(thread, LOAD_BAD_FIELD, assembly, field->token, NULL),
                                 "System.Runtime.InteropServices.COMException");
    if (is_static && (field->element == ELEMENT_BYREF ||
                      (field->element != ELEMENT_TYPED_REFERENCE && type_is_byref_like(field->type))))
        return failure_at(thread, LOAD_BYREF_LIKE_FIELD, assembly, field->token,
                          field->element == ELEMENT_BYREF ? NULL : type_origin(field->type));
    /* II.16.3.2: the collector does not scan the file. */
    if (field->flags & FIELD_HAS_RVA &&
        (type_is_reference(field->type) ||
         (field->type->kind == KIND_STRUCT && type_layout(thread, field->type)->references.count != 0)))
        return failure_at(thread, LOAD_BAD_FIELD, assembly, field->token, NULL);
    return NULL;
}

const struct load_failure *check_fields(struct loader_thread *thread, const struct type *type)
{
    const struct declared_fields *fields = type_fields(thread, type);
    if (fields->count > MEMBER_LIMIT)
        return failure_of_type(thread, LOAD_TOO_LARGE, type, NULL);
    uint32_t instance_count = 0;
    for (const struct declared_field *field = fields->items; field < fields->items + fields->count; field++) {
        const struct load_failure *failure = check_field(thread, type, field);
        if (failure != NULL)
            return failure;
        instance_count += !(field->flags & FIELD_STATIC);
    }
    if (type->kind == KIND_ENUM && (instance_count != 1 || type->element == ELEMENT_VALUE_TYPE))
        return failure_of_type(thread, LOAD_BAD_ENUM, type, NULL);
    return NULL;
}
