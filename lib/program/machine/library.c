/* The methods of the framework that programs may call. */
#include "lib/program/machine/machine.h"

typedef struct value library_function(struct machine *machine, const struct method *method,
                                      const struct value *arguments);

#define LIBRARY_FUNCTION(name)                                                                                         \
    static struct value name(UNUSED struct machine *machine, UNUSED const struct method *method,                       \
                             UNUSED const struct value *arguments)

static const struct type *meaning_of(struct machine *machine, const struct object *object)
{
    machine_require(machine, object->meaning != NULL, "an object is of the wrong type");
    return object->meaning;
}

LIBRARY_FUNCTION(nothing)
{
    return (struct value){0};
}

LIBRARY_FUNCTION(same_object)
{
    return machine_compare(machine, arguments[0], arguments[1], RELATION_EQUAL);
}

LIBRARY_FUNCTION(other_object)
{
    return value_int32(!same_object(machine, method, arguments).integer);
}

LIBRARY_FUNCTION(get_type)
{
    return value_object(machine_type_object(machine, machine_object_of(machine, arguments[0])->type));
}

LIBRARY_FUNCTION(clone)
{
    const struct object *original = machine_object_of(machine, arguments[0]);
    struct object *copy = arena_copy(machine->arena, original, sizeof *original);
    machine_check_read(machine, original->block);
    copy->block = machine_block(machine, original->block->size, true);
    memcpy(copy->block->bytes, original->block->bytes, original->block->size);
    memcpy(copy->block->doubts, original->block->doubts, original->block->size);
    return value_object(copy);
}

LIBRARY_FUNCTION(type_from_handle)
{
    return value_object(machine_handle_object(machine, arguments[0]));
}

LIBRARY_FUNCTION(handle_of_type)
{
    return machine_type_handle(machine, meaning_of(machine, machine_object_of(machine, arguments[0])));
}

LIBRARY_FUNCTION(is_value_type)
{
    return value_int32(type_is_value(meaning_of(machine, machine_object_of(machine, arguments[0]))));
}

LIBRARY_FUNCTION(run_class_constructor)
{
    const struct type *type = meaning_of(machine, machine_handle_object(machine, arguments[0]));
    machine_require(machine, !type->open, "it names a generic definition without arguments");
    if (type->definition != NULL)
        machine_initialize(machine, type);
    return (struct value){0};
}

LIBRARY_FUNCTION(contains_references)
{
    const struct type *type = method->arguments.items[0];
    const struct layout *layout = type_layout(machine->thread, type);
    return value_int32(type_is_reference(type) || layout->references.count + layout->byrefs.count != 0);
}

LIBRARY_FUNCTION(initialize_array)
{
    const struct object *array = machine_object_of(machine, arguments[0]);
    const struct field *field = machine_handle_object(machine, arguments[1])->field;
    machine_require(
        machine, field != NULL && type_is_array(array->type) && element_size(type_element(array->type)->element) != 0,
        "an array is of the wrong type");
    struct bytes data = machine_field_data(machine, field);
    machine_require(machine, data.size >= array->block->size, "a field has no usable data");
    machine_check_write(machine, array->block);
    machine_spend(machine, array->block->size / 64);
    memcpy(array->block->bytes, data.data, array->block->size);
    memset(array->block->doubts, DOUBT_NONE, array->block->size);
    return (struct value){0};
}

struct creation {
    const struct method *constructor;
    struct value instance;
};

static void create(struct machine *machine, void *context)
{
    struct creation *creation = context;
    creation->instance = machine_construct(machine, (struct invocation){creation->constructor, &(struct value){0}, 1});
}

LIBRARY_FUNCTION(create_instance)
{
    const struct type *type = method->arguments.items[0];
    struct creation creation = {.constructor = machine_find_method(machine, type, ".ctor")};
    if (creation.constructor == NULL && type_is_value(type))
        return machine_default(machine, type);
    if (creation.constructor == NULL || (creation.constructor->flags & ACCESS_MASK) != ACCESS_PUBLIC ||
        type->flags & TYPE_ABSTRACT)
        machine_raise(machine, "System.MissingMethodException");
    struct object *thrown = machine_try(machine, create, &creation);
    if (thrown == NULL) {
        creation.instance.known = false;
        return creation.instance;
    }
    struct object *wrapper =
        machine_allocate(machine, machine_core_type(machine, "System.Reflection.TargetInvocationException"));
    wrapper->inner = thrown;
    wrapper->untimely = thrown->untimely;
    machine_throw(machine, wrapper);
}

LIBRARY_FUNCTION(inner_exception)
{
    struct object *inner = machine_object_of(machine, arguments[0])->inner;
    machine_require(machine, inner != NULL, "it asks for an inner exception that the model does not keep");
    return value_object(inner);
}

LIBRARY_FUNCTION(string_length)
{
    return value_int32((int64_t)machine_object_of(machine, arguments[0])->text.size / 2);
}

LIBRARY_FUNCTION(string_character)
{
    struct bytes text = machine_object_of(machine, arguments[0])->text;
    uint64_t index = (uint64_t)machine_index(machine, arguments[1]);
    if (index >= text.size / 2)
        machine_raise(machine, "System.IndexOutOfRangeException");
    return value_int32(load_u16(text.data + 2 * index));
}

LIBRARY_FUNCTION(array_length)
{
    return value_int32(machine_object_of(machine, arguments[0])->array.length);
}

LIBRARY_FUNCTION(array_rank)
{
    return value_int32(machine_object_of(machine, arguments[0])->array.rank);
}

LIBRARY_FUNCTION(array_dimension)
{
    const struct object *array = machine_object_of(machine, arguments[0]);
    uint64_t index = (uint64_t)machine_index(machine, arguments[1]);
    if (index >= array->array.rank)
        machine_raise(machine, "System.IndexOutOfRangeException");
    struct dimension dimension = array->array.dimensions[index];
    return value_int32(bytes_are(method->name, "GetLength")       ? dimension.length
                       : bytes_are(method->name, "GetLowerBound") ? dimension.lower
                                                                  : (int64_t)dimension.lower + dimension.length - 1);
}

LIBRARY_FUNCTION(first_argument)
{
    return arguments[0];
}

LIBRARY_FUNCTION(size_of)
{
    return machine_size_of(machine, method->arguments.items[0]);
}

LIBRARY_FUNCTION(add_elements)
{
    struct value bytes = size_of(machine, method, arguments);
    machine_require(machine, value_is_pointer(arguments[0]), "an operand is no pointer");
    bytes.kind = VALUE_NATIVE;
    bytes.integer = (int64_t)((uint64_t)bytes.integer * (uint64_t)machine_index(machine, arguments[1]));
    return machine_pointer_add(machine, arguments[0], bytes);
}

LIBRARY_FUNCTION(nullable_is_empty)
{
    machine_raise(machine, "System.InvalidOperationException");
}

enum { ANY = -1 };

static const struct library_method {
    const char *type, *name; /* without a name, every method of the type */
    int arguments;           /* with `this` */
    int type_arguments;
    library_function *run; /* NULL to interpret the framework's IL */
} library[] = {
    {"Object", ".ctor", 1, 0, nothing},
    {"Object", "GetType", 1, 0, get_type},
    {"Object", "MemberwiseClone", 1, 0, clone},
    {"Object", "ReferenceEquals", 2, 0, same_object},
    {"Object", "Equals", 2, 0, NULL},
    {"Type", "GetTypeFromHandle", 1, 0, type_from_handle},
    {"Type", "op_Equality", 2, 0, same_object},
    {"Type", "op_Inequality", 2, 0, other_object},
    {"Type", "get_IsValueType", 1, 0, is_value_type},
    {"RuntimeType", "get_TypeHandle", 1, 0, handle_of_type},
    {"GC", "Collect", ANY, 0, nothing},
    {"GC", "KeepAlive", 1, 0, nothing},
    {"RuntimeHelpers", "RunClassConstructor", 1, 0, run_class_constructor},
    {"RuntimeHelpers", "IsReferenceOrContainsReferences", 0, 1, contains_references},
    {"RuntimeHelpers", "InitializeArray", 2, 0, initialize_array},
    {"Activator", "CreateInstance", 0, 1, create_instance},
    {"Exception", "get_InnerException", 1, 0, inner_exception},
    {"String", "get_Length", 1, 0, string_length},
    {"String", "get_Chars", 2, 0, string_character},
    {"String", "op_Equality", 2, 0, same_object}, /* every string is a literal */
    {"String", "op_Inequality", 2, 0, other_object},
    {"Array", "get_Length", 1, 0, array_length},
    {"Array", "get_Rank", 1, 0, array_rank},
    {"Array", "GetLength", 2, 0, array_dimension},
    {"Array", "GetLowerBound", 2, 0, array_dimension},
    {"Array", "GetUpperBound", 2, 0, array_dimension},
    {"Array", "Clone", 1, 0, clone},
    {"Unsafe", "As", 1, ANY, first_argument},
    {"Unsafe", "AsRef", 1, 1, first_argument},
    {"Unsafe", "SizeOf", 0, 1, size_of},
    {"Unsafe", "Add", 2, 1, add_elements},
    {"Nullable`1", NULL, ANY, 0, NULL},
    {"Int32", "GetHashCode", 1, 0, NULL},
    {"ThrowHelper", "ThrowInvalidOperationException_InvalidOperation_NoValue", 0, 0, nullable_is_empty},
};

static bool describes(const struct library_method *row, struct bytes type, struct invocation invocation)
{
    const struct method *method = invocation.method;
    return (row->arguments == ANY || row->arguments == (int)invocation.count) &&
           (row->type_arguments == ANY || row->type_arguments == (int)method->arguments.count) &&
           bytes_are(type, row->type) && (row->name == NULL || bytes_are(method->name, row->name));
}

static bool constructs_exception(struct machine *machine, const struct method *method)
{
    return bytes_are(method->name, ".ctor") &&
           type_casts_to(machine->thread, method->owner, machine_core_type(machine, "System.Exception"));
}

bool machine_run_library(struct machine *machine, struct invocation invocation, struct value *result)
{
    const struct method *method = invocation.method;
    const struct type *owner = method->owner;
    struct bytes type = image_string(&owner->assembly->lookup->image, owner->token, TYPE_DEF_NAME);
    if (!(method->flags & METHOD_STATIC) && !type_is_value(owner))
        machine_coerce(machine, invocation.arguments[0], owner);
    for (const struct library_method *row = library; row < library + COUNT_OF(library); row++) {
        if (!describes(row, type, invocation))
            continue;
        MACHINE_COVER(machine, AREA_LIBRARY, bytes_hash(method->name, 0),
                      machine_type_sort(method->arguments.count == 0 ? NULL : method->arguments.items[0]));
        if (row->run != NULL)
            *result = row->run(machine, method, invocation.arguments);
        return row->run != NULL;
    }
    if (constructs_exception(machine, method))
        return true;
    machine_give_up(machine, arena_format(machine->program->arena, "the model lacks %.*s::%.*s", (int)type.size,
                                          type.data, (int)method->name.size, method->name.data));
}
