/* Field layout: what each field takes, and which way of placing them applies. */
#include "lib/base/cursor.h"
#include "lib/typesystem/layout_builder.h"

enum { DEFAULT_PACKING = 64, PACKING_LIMIT = 128 };

static const struct layout_record no_fields;

/* A field that its signature calls a class is a reference, whether or not that class can be found. */
static bool holds_value(const struct declared_field *field, const struct type *type)
{
    if (field->element != ELEMENT_VALUE_TYPE && field->element != ELEMENT_TYPED_REFERENCE &&
        field->element != ELEMENT_TYPE_VARIABLE)
        return false;
    return type_is_value(type) && element_size(type->element) == 0;
}

static const struct type *field_type(struct loader_thread *thread, const struct type *owner,
                                     const struct declared_field *field)
{
    return owner == owner->definition ? field->type : type_substitute(thread, field->type, type_context(owner));
}

/* CoreCLR lays out the value types among a field's generic arguments first, whether the field holds them or not. It
 * makes an exception only for the very type that has the field. */
static void need_arguments(struct loader_thread *thread, const struct type *owner, const struct type *stored,
                           type_vector *needs)
{
    TYPE_EACH (argument, stored->arguments) {
        if (argument->kind != KIND_STRUCT || argument == owner || !spend(thread, 1))
            continue;
        need_arguments(thread, owner, argument, needs);
        VECTOR_PUSH(thread_arena(thread), *needs, argument);
    }
}

static void list_needs(struct loader_thread *thread, const struct type *type, type_vector *needs)
{
    struct arena *arena = thread_arena(thread);
    /* So a definition that contains ever larger instantiations of itself is a loop. */
    if (type != type->definition)
        VECTOR_PUSH(arena, *needs, type->definition);
    const struct type *base = type_base(thread, type);
    if (base != NULL && !type_is_value(type))
        VECTOR_PUSH(arena, *needs, base);
    const struct declared_fields *fields = type_fields(thread, type);
    for (const struct declared_field *field = fields->items; field < fields->items + fields->count && spend(thread, 1);
         field++) {
        const struct type *stored = field->flags & FIELD_STATIC ? NULL : field_type(thread, type, field);
        if (stored == NULL || stored->failure != NULL || !holds_value(field, stored))
            continue;
        if (type == type->definition)
            need_arguments(thread, type, stored, needs);
        VECTOR_PUSH(arena, *needs, stored);
    }
}

static struct field_shape shape_of(struct loader_thread *thread, const struct declared_field *field,
                                   const struct type *type)
{
    if (holds_value(field, type)) {
        const struct layout *value = type_layout(thread, type);
        return (struct field_shape){STORAGE_VALUE, value->references.count != 0 ? POINTER_SIZE : value->alignment,
                                    value};
    }
    bool by_type = field->element == ELEMENT_VALUE_TYPE || field->element == ELEMENT_TYPE_VARIABLE;
    enum element element = by_type ? type->element : field->element;
    if (element_size(element) != 0)
        return (struct field_shape){.storage = STORAGE_DATA, .alignment = element_size(element)};
    bool unmanaged = element == ELEMENT_POINTER || element == ELEMENT_FUNCTION_POINTER;
    return (struct field_shape){.storage = unmanaged                  ? STORAGE_DATA
                                           : element == ELEMENT_BYREF ? STORAGE_BYREF
                                                                      : STORAGE_REFERENCE,
                                .alignment = POINTER_SIZE};
}

static const struct load_failure *add_field(struct layout_builder *builder, const struct declared_field *field)
{
    struct loader_thread *thread = builder->thread;
    const struct type *owner = builder->type, *type = field_type(thread, owner, field);
    if (type->failure != NULL && field_needs_its_type(field))
        return type->failure;
    struct field_shape shape = shape_of(thread, field, type);
    if (shape.value != NULL && shape.value->failure != NULL)
        return shape.value->failure;
    if ((shape.storage == STORAGE_BYREF || (shape.value != NULL && type_is_byref_like(type))) &&
        !type_is_byref_like(owner))
        return owner != owner->definition
                   ? failure_of_use(thread, LOAD_BYREF_LIKE_FIELD, owner->assembly, type_origin(type))
                   : failure_at(thread, LOAD_BYREF_LIKE_FIELD, owner->assembly, field->token,
                                shape.value == NULL ? NULL : type_origin(type));
    builder->has_references |= shape_has_references(&shape);
    builder->shapes[builder->count] = shape;
    builder->fields[builder->count++] = (struct placed_field){
        .token = field->token, .type = type, .size = shape.value != NULL ? shape.value->size : shape.alignment};
    return NULL;
}

static const struct load_failure *add_fields(struct layout_builder *builder)
{
    const struct declared_fields *fields = type_fields(builder->thread, builder->type);
    uint32_t count = 0;
    for (uint32_t index = 0; index < fields->count; index++)
        count += !(fields->items[index].flags & FIELD_STATIC);
    if (count == 0)
        return NULL;
    builder->fields = ARENA_ARRAY(thread_arena(builder->thread), struct placed_field, count);
    builder->shapes = ARENA_ARRAY(thread_arena(builder->thread), struct field_shape, count);
    const struct load_failure *failure = NULL;
    for (uint32_t index = 0; index < fields->count && failure == NULL; index++)
        if (!(fields->items[index].flags & FIELD_STATIC))
            failure = add_field(builder, &fields->items[index]);
    return failure;
}

/* A short inline array with an automatic layout is aligned to its size, which a stated layout cannot always follow. */
static bool has_odd_alignment(const struct layout_builder *builder, uint32_t packing)
{
    for (uint32_t index = 0; index < builder->count; index++) {
        size_t alignment = size_min(builder->shapes[index].alignment, packing);
        if ((alignment & (alignment - 1)) != 0)
            return true;
    }
    return false;
}

static const struct load_failure *place(struct layout_builder *builder, const struct type *base)
{
    struct loader_thread *thread = builder->thread;
    const struct type *type = builder->type;
    uint32_t kind = type->flags & TYPE_LAYOUT_MASK;
    if (kind == TYPE_AUTO_LAYOUT) {
        layout_place_auto(builder);
        return NULL;
    }
    if (kind == TYPE_EXTENDED_LAYOUT || type->kind == KIND_ENUM ||
        (kind == TYPE_EXPLICIT_LAYOUT && type->arguments.count != 0))
        return failure_of_type(thread, LOAD_BAD_LAYOUT, type, NULL);
    /* Mono mirrors classes of its core library in C this way, and a runtime trusts its own core library.
     * CoreCLR leaves this rule and the next to the instantiations of a generic class. */
    if (base != NULL && (base->flags & TYPE_LAYOUT_MASK) == TYPE_AUTO_LAYOUT && !type->open &&
        type->assembly != thread->loader->core)
        return failure_of_type(thread, LOAD_BAD_LAYOUT, type, base->assembly);

    struct token row = lookup_child(type->assembly->lookup, TABLE_CLASS_LAYOUT, type->token);
    uint32_t packing = image_cell(assembly_image(type->assembly), row, CLASS_LAYOUT_PACKING_SIZE);
    uint32_t stated_size = image_cell(assembly_image(type->assembly), row, CLASS_LAYOUT_CLASS_SIZE);
    bool bad_packing = packing > PACKING_LIMIT || (packing & (packing - 1)) != 0;
    if (bad_packing && !type->open)
        return failure_thrown_as(thread, failure_of_type(thread, LOAD_BAD_PACKING, type, NULL),
                                 packing > UINT8_MAX ? NULL : "System.BadImageFormatException");
    if (packing == 0 || bad_packing)
        packing = DEFAULT_PACKING;
    if (kind == TYPE_SEQUENTIAL_LAYOUT &&
        (builder->has_references || (base != NULL && !builder->base->layout.sequential))) {
        layout_place_auto(builder);
        return NULL;
    }
    if (has_odd_alignment(builder, packing))
        return failure_thrown_as(thread, failure_of_type(thread, LOAD_BAD_INLINE_ARRAY, type, NULL),
                                 "System.InvalidProgramException");
    if (kind == TYPE_EXPLICIT_LAYOUT)
        return layout_place_explicit(builder, packing, stated_size);
    layout_place_sequential(builder, packing, stated_size);
    return NULL;
}

/* How many times InlineArrayAttribute repeats the one field: 1 without it, and 0 if it may not. */
static uint32_t inline_length(const struct layout_builder *builder)
{
    const struct type *type = builder->type;
    struct token attribute = type->kind != KIND_STRUCT ? TOKEN_NIL
                                                       : compiler_attribute(builder->thread, type->assembly,
                                                                            type->token, "InlineArrayAttribute");
    if (token_is_nil(attribute))
        return 1;
    const struct image *image = assembly_image(type->assembly);
    struct cursor cursor = cursor_at(image_blob(image, attribute, CUSTOM_ATTRIBUTE_VALUE), 0);
    cursor_u16(&cursor);
    uint32_t length = cursor_u32(&cursor);
    uint32_t stated_size = image_cell(image, lookup_child(type->assembly->lookup, TABLE_CLASS_LAYOUT, type->token),
                                      CLASS_LAYOUT_CLASS_SIZE);
    bool allowed = builder->count == 1 && (type->flags & TYPE_LAYOUT_MASK) != TYPE_EXPLICIT_LAYOUT && stated_size == 0;
    return allowed && length <= INT32_MAX ? length : 0;
}

/* Only the last field of a sequential or explicit layout may reach past the limit. */
static bool is_too_large(const struct layout_builder *builder, uint32_t repeat)
{
    bool as_stated =
        builder->record->layout.sequential || (builder->type->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT;
    if (builder->size > INT32_MAX || ((repeat > 1 || !as_stated) && builder->size * repeat > OFFSET_LIMIT))
        return true;
    for (uint32_t index = 0; index < builder->count; index++)
        if (builder->fields[index].offset > OFFSET_LIMIT)
            return true;
    return false;
}

static const struct load_failure *build(struct loader_thread *thread, const struct type *type, void *result)
{
    const struct hierarchy *hierarchy = type_hierarchy(thread, type);
    if (hierarchy->failure != NULL)
        return hierarchy->failure;
    const struct type *base = hierarchy->base;
    if (base != NULL && (type_is_value(type) || type_role(base) == ROLE_OBJECT))
        base = NULL;
    struct layout_record *record = result;
    struct layout_builder builder = {.thread = thread,
                                     .type = type,
                                     .base = base == NULL ? &no_fields
                                                          : (const struct layout_record *)type_layout(thread, base),
                                     .record = record};
    builder.has_references = builder.base->layout.references.count != 0;
    const struct load_failure *failure = add_fields(&builder);
    if (failure == NULL)
        failure = place(&builder, base);
    if (failure != NULL || loader_exhausted(thread))
        return failure;

    uint32_t repeat = inline_length(&builder);
    if (repeat == 0)
        return failure_of_type(thread, LOAD_BAD_INLINE_ARRAY, type, NULL);
    if (is_too_large(&builder, repeat))
        return failure_of_type(thread, LOAD_TOO_LARGE, type, NULL);
    record->layout.size = (uint32_t)builder.size * repeat;
    if (repeat > 1 && (type->flags & TYPE_LAYOUT_MASK) == TYPE_AUTO_LAYOUT &&
        record->layout.alignment == builder.size && builder.size < POINTER_SIZE)
        record->layout.alignment = (uint32_t)size_min(record->layout.size, POINTER_SIZE);
    record->layout.repeat = repeat;
    record->layout.fields = builder.fields;
    record->layout.field_count = builder.count;
    if (type_role(type) >= ROLE_INT128 && (record->layout.size & (record->layout.size - 1)) == 0 &&
        record->layout.size != 0)
        record->layout.alignment = record->layout.size;
    return layout_find_pointers(&builder, repeat);
}

const struct layout *type_layout(struct loader_thread *thread, const struct type *type)
{
    static const struct layout_record unfinished = {.layout.failure = &out_of_work};
    static const struct stage stage = {FACT_LAYOUT, sizeof unfinished, LOAD_CONTAINS_ITSELF,
                                       &unfinished, list_needs,        build};
    return type->failure == NULL && type->definition == NULL ? &no_fields.layout : stage_result(thread, &stage, type);
}
