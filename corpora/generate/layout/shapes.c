/* Makes up the types whose layout is tried. */
#include "corpora/generate/layout/layout.h"

enum { TYPE_LIMIT = 4, MEMBER_LIMIT = 5, LEAF_LIMIT = 12, POINTER = 8 };

struct member {
    const struct shape *shape;
    struct row *field;
    uint32_t offset;
};

/* A struct or a class under way. */
struct record {
    struct shape *shape;
    const struct shape *base;
    struct row *type;
    enum layout_feature kind;
    bool is_array;
    uint32_t repeat;
    struct member members[MEMBER_LIMIT];
    uint32_t count;
};

static const struct shape *make_struct(struct layout_program *program, bool is_byref_like);

static struct shape *new_shape(struct layout_program *program, struct shape shape)
{
    return arena_copy(program->module->arena, &shape, sizeof shape);
}

static struct shape *number_shape(struct layout_program *program, enum element element)
{
    const struct form *form = form_builtin(element);
    uint32_t size = element_size(element);
    /* Only a blittable type keeps its stated layout in managed memory, and char is not blittable. */
    return new_shape(program, (struct shape){form, form, LEAF_NUMBER, .is_leaf = true, .has_reals = form_is_real(form),
                                             .is_fixed = element != ELEMENT_CHAR, .extent = size, .alignment = size});
}

static struct shape *pointer_shape(struct layout_program *program, const struct form *form, enum leaf_kind kind)
{
    return new_shape(program, (struct shape){form, NULL, kind, .is_leaf = true, .is_byref_like = kind == LEAF_BYREF,
                                             .has_pointers = true, .extent = POINTER, .alignment = POINTER});
}

static const struct shape *make_integer(struct layout_program *program)
{
    static const enum element integers[] = {ELEMENT_I4, ELEMENT_U1, ELEMENT_I2, ELEMENT_I8,   ELEMENT_I1,
                                            ELEMENT_U2, ELEMENT_U4, ELEMENT_U1, ELEMENT_CHAR, ELEMENT_NATIVE_INT};
    return number_shape(program, PICK(program->generator, integers));
}

static const struct shape *make_float(struct layout_program *program)
{
    return number_shape(program, one_in(program->generator, 3) ? ELEMENT_R8 : ELEMENT_R4);
}

static const struct shape *make_reference(struct layout_program *program)
{
    const struct form *forms[] = {FORM_OBJECT, form_around(program->module, ELEMENT_VECTOR, FORM_INT), FORM_STRING};
    return pointer_shape(program, PICK(program->generator, forms), LEAF_REFERENCE);
}

static const struct shape *make_nested(struct layout_program *program)
{
    return program->type_count < TYPE_LIMIT ? make_struct(program, false) : make_integer(program);
}

static void state_layout(struct module *module, const struct row *type, uint32_t packing, uint32_t size)
{
    struct row *row = define_child(module, CLASS_LAYOUT_PARENT, type->id);
    row_set_value(row, CLASS_LAYOUT_PACKING_SIZE, packing);
    row_set_value(row, CLASS_LAYOUT_CLASS_SIZE, size);
}

/* II.22.37: a value type without fields states a size. */
static const struct shape *make_empty(struct layout_program *program)
{
    static const uint32_t sizes[] = {1, 1, 1, 3, 4, 8};
    if (program->empty == NULL) {
        uint32_t size = PICK(program->generator, sizes);
        uint32_t flags = one_in(program->generator, 4) ? TYPE_EXPLICIT_LAYOUT : TYPE_SEQUENTIAL_LAYOUT;
        const struct row *type = define_struct(program->module, "Empty", flags);
        state_layout(program->module, type, 0, size);
        program->empty = new_shape(program, (struct shape){form_of(program->module, type), .has_filler = true,
                                                           .is_fixed = true, .extent = size, .alignment = 1});
    }
    return program->empty;
}

static const struct shape *make_enum(struct layout_program *program)
{
    static const enum element underlying[] = {ELEMENT_I4, ELEMENT_U1, ELEMENT_I2, ELEMENT_I8};
    if (program->enumeration == NULL) {
        struct shape *shape = number_shape(program, PICK(program->generator, underlying));
        shape->form = form_of(program->module, define_enum(program->module, "Choice", shape->number));
        program->enumeration = shape;
    }
    return program->enumeration;
}

static const struct shape *make_nullable(struct layout_program *program)
{
    const struct shape *inner = one_in(program->generator, 3) ? make_float(program) : make_integer(program);
    return new_shape(program, (struct shape){form_nullable(program->module, inner->form), inner->form, LEAF_NULLABLE,
                                             .is_leaf = true, .extent = 2 * inner->extent, .alignment = inner->extent});
}

static const struct form *foreign_struct(struct module *module, const char *assembly, const char *space,
                                         const char *name)
{
    return form_named(module, ELEMENT_VALUE_TYPE,
                      module_type_ref(module, module_assembly_ref(module, assembly), space, name));
}

/* The JIT keeps Vector2, Vector3 and Vector4 in one register, though they have ordinary fields. */
static const struct shape *make_float_vector(struct layout_program *program)
{
    static const char *const fields[] = {"X", "Y", "Z", "W"};
    struct module *module = program->module;
    uint32_t count = 2 + pick(program->generator, 3);
    const struct form *form = foreign_struct(module, "System.Numerics.Vectors", "System.Numerics",
                                             arena_format(module->arena, "Vector%u", count));
    struct shape *shape =
        new_shape(program, (struct shape){form, .has_reals = true, .extent = 16, .alignment = POINTER});
    const struct shape *part = number_shape(program, ELEMENT_R4);
    for (uint32_t index = 0; index < count; index++) {
        struct path path = {field_named(module, form, fields[index], part->form), .to = part};
        VECTOR_PUSH(module->arena, shape->paths, arena_copy(module->arena, &path, sizeof path));
    }
    return shape;
}

static const struct shape *make_intrinsic_value(struct layout_program *program)
{
    static const char intrinsics[] = "System.Runtime.Intrinsics";
    struct module *module = program->module;
    if (one_in(program->generator, 2))
        return make_float_vector(program);
    uint32_t size = 8U << pick(program->generator, 3);
    const struct form *form = size == 16 && one_in(program->generator, 2)
                                  ? form_named(module, ELEMENT_VALUE_TYPE, recent_type(module, "System", "Int128"))
                                  : form_instance(module,
                                                  foreign_struct(module, intrinsics, intrinsics,
                                                                 arena_format(module->arena, "Vector%u`1", 8 * size)),
                                                  FORMS(FORM_INT));
    return new_shape(program, (struct shape){form, .extent = size, .alignment = size});
}

/* Most stay zero. They push their neighbours about, by a layout that another assembly decides. */
static const struct shape *make_framework_value(struct layout_program *program)
{
    static const char *const names[] = {"Guid", "Decimal", "DateTime", "DateTimeOffset"};
    if (uses(program->generator, LAYOUT_INTRINSIC_VALUE, 1))
        return make_intrinsic_value(program);
    const struct form *form = form_core_struct(program->module, "System", PICK(program->generator, names));
    return new_shape(program, (struct shape){form, .extent = 16, .alignment = POINTER});
}

static const struct shape *make_member(struct layout_program *program, const struct shape *owner)
{
    static const struct shape *(*const makers[])(struct layout_program *) = {
        make_integer, make_float, make_reference, make_nested,
        make_empty,   make_enum,  make_nullable,  make_framework_value,
    };
    struct generator *generator = program->generator;
    if (owner->is_byref_like && uses(generator, LAYOUT_BYREF_FIELD, 3))
        return pointer_shape(program, form_around(program->module, ELEMENT_BYREF, FORM_INT), LEAF_BYREF);
    if (owner->is_byref_like && program->type_count < TYPE_LIMIT && one_in(generator, 4))
        return make_struct(program, true);
    if (owner->paths.count >= LEAF_LIMIT || one_in(generator, 4))
        return make_integer(program);
    /* The first four decide most about a layout, so they come more often. */
    size_t offered = one_in(generator, 2) ? COUNT_OF(makers) : MEMBER_EMPTY - MEMBER_INTEGER;
    return makers[pick_feature(generator, MEMBER_INTEGER, (unsigned)offered) - MEMBER_INTEGER](program);
}

static void add_paths(struct layout_program *program, struct record *record, const struct member *member)
{
    struct arena *arena = program->module->arena;
    struct path path = {member_on(program->module, member->field, record->shape->form), .to = member->shape};
    for (; path.index < record->repeat; path.index++) {
        if (member->shape->is_leaf)
            VECTOR_PUSH(arena, record->shape->paths, arena_copy(arena, &path, sizeof path));
        VECTOR_EACH (inner, member->shape->paths) {
            path.next = *inner;
            VECTOR_PUSH(arena, record->shape->paths, arena_copy(arena, &path, sizeof path));
        }
    }
}

/* NULL where the type is not generic. */
static const struct shape *make_generic(struct layout_program *program, struct record *record)
{
    if (record->kind == LAYOUT_EXPLICIT || !uses(program->generator, LAYOUT_GENERIC, 2))
        return NULL;
    const struct shape *argument =
        one_in(program->generator, 3) ? make_reference(program) : make_member(program, &(struct shape){0});
    define_variable(program->module, record->type, 0);
    record->shape->form = form_instance(program->module, record->shape->form, FORMS(argument->form));
    return argument;
}

/* No instruction names the element of an inline array of byrefs. And CoreCLR shifts an explicit layout by the size of
 * its base, which can misalign a reference. */
static bool may_hold(const struct record *record, const struct shape *member)
{
    if (record->is_array)
        return member->leaf_kind != LEAF_BYREF;
    return !member->has_pointers || record->base == NULL || record->kind != LAYOUT_EXPLICIT;
}

static void add_members(struct layout_program *program, struct record *record, uint32_t count)
{
    struct generator *generator = program->generator;
    const struct shape *argument = make_generic(program, record);
    uint32_t variable_at = pick(generator, count);
    for (; record->count < count; record->count++) {
        struct member *member = &record->members[record->count];
        bool is_variable = argument != NULL && record->count == variable_at;
        bool repeats = record->count != 0 && record->shape->paths.count < LEAF_LIMIT && one_in(generator, 6);
        member->shape = is_variable ? argument : repeats ? member[-1].shape : make_member(program, record->shape);
        if (!may_hold(record, member->shape))
            member->shape = make_integer(program);
        if (member->shape->paths.count * record->repeat > LEAF_LIMIT && record->repeat > 2)
            record->repeat = 2;
        member->field =
            define_field(program->module, record->type, arena_format(generator->arena, "f%u", record->count),
                         ACCESS_PUBLIC, is_variable ? form_variable(program->module, 0) : member->shape->form);
        add_paths(program, record, member);
        record->shape->has_pointers |= member->shape->has_pointers;
        record->shape->has_reals |= member->shape->has_reals;
        record->shape->has_filler |= member->shape->has_filler;
        record->shape->is_fixed &= member->shape->is_fixed;
        record->shape->alignment = (uint32_t)size_max(record->shape->alignment, member->shape->alignment);
    }
}

/* Fields overlap only where that is type-safe: plain data with plain data, or a field with one just like it. Runtimes
 * disagree on whether offsets count from the end of the base, so they start where either reading is safe. */
static uint32_t place_explicitly(struct layout_program *program, struct record *record, uint32_t end)
{
    static const uint32_t gaps[] = {0, 0, 0, 0, 1, 2, 4, 8};
    struct generator *generator = program->generator;
    bool backwards = one_in(generator, 3);
    uint32_t data_start = end;
    const struct member *previous = NULL;
    for (uint32_t index = 0; index < record->count; index++) {
        struct member *member = &record->members[backwards ? record->count - 1 - index : index];
        const struct shape *shape = member->shape;
        uint32_t alignment = shape->is_fixed ? shape->alignment : (uint32_t)size_max(shape->alignment, POINTER);
        uint32_t gap = PICK(generator, gaps);
        if (previous != NULL && previous->shape == shape && uses(generator, LAYOUT_OVERLAP, 2))
            member->offset = previous->offset;
        else if (shape->is_fixed && end > data_start && uses(generator, LAYOUT_OVERLAP, 2))
            member->offset = data_start + pick(generator, size_min(end - data_start, 256)) /
                                              (gap == 1 ? 1 : alignment) * (gap == 1 ? 1 : alignment);
        else
            member->offset = (uint32_t)align_up(end + gap, shape->is_fixed && gap == 1 ? 1 : alignment);
        end = (uint32_t)size_max(end, member->offset + shape->extent);
        if (!shape->is_fixed)
            data_start = end;
        row_set_value(define_child(program->module, FIELD_LAYOUT_FIELD, member->field->id), FIELD_LAYOUT_OFFSET,
                      member->offset);
        previous = member;
    }
    return end;
}

/* A runtime may put the fields of a type that is not fixed in any order. */
static uint32_t place_in_order(const struct record *record, uint32_t end)
{
    for (const struct member *member = record->members; member < record->members + record->count; member++)
        end = (uint32_t)align_up(end, record->shape->is_fixed ? member->shape->alignment : record->shape->alignment) +
              member->shape->extent * record->repeat;
    return end;
}

static void place(struct layout_program *program, struct record *record)
{
    static const uint32_t packings[] = {1, 2, 4, 1, 2, 8, 16, 32};
    static const uint32_t sizes[] = {16, 1, 3, 5, 6, 7, 8, 9, 12, 13, 15, 17, 20, 24, 33, 70, 260};
    struct generator *generator = program->generator;
    struct shape *shape = record->shape;
    if (!shape->is_fixed)
        shape->alignment = (uint32_t)size_max(shape->alignment, POINTER);
    uint32_t start = record->base == NULL ? 0 : record->base->extent;
    uint32_t end = record->kind == LAYOUT_EXPLICIT ? start + place_explicitly(program, record, start)
                                                   : place_in_order(record, start);
    /* CoreCLR lets packing misalign a byref, which its collector then misses: the reference would be no guide. */
    bool may_state = record->kind != LAYOUT_AUTO && !(shape->is_byref_like && shape->has_pointers);
    uint32_t packing = may_state && uses(generator, LAYOUT_PACKED, 2) ? PICK(generator, packings) : 0;
    uint32_t size =
        may_state && !record->is_array && uses(generator, LAYOUT_STATED_SIZE, 3) ? PICK(generator, sizes) : 0;
    /* The JIT crashes, with or without optimizing, where 5 to 7 bytes of a struct go into a float register. */
    if (shape->has_reals) {
        size = (uint32_t)align_up(size, sizeof(float));
        packing = shape->has_filler ? (uint32_t)align_up(packing, sizeof(float)) : packing;
    }
    shape->has_filler |= size != 0;
    if (packing != 0 || size != 0)
        state_layout(program->module, record->type, packing, size);
    shape->extent = (uint32_t)align_up(size_max(end, start + size), shape->alignment);
}

static uint32_t layout_flags(enum layout_feature kind)
{
    return kind == LAYOUT_SEQUENTIAL ? TYPE_SEQUENTIAL_LAYOUT
           : kind == LAYOUT_EXPLICIT ? TYPE_EXPLICIT_LAYOUT
                                     : TYPE_AUTO_LAYOUT;
}

static enum layout_feature pick_kind(struct generator *generator)
{
    return one_in(generator, 4) ? pick_feature(generator, LAYOUT_SEQUENTIAL, 1)
                                : pick_feature(generator, LAYOUT_SEQUENTIAL, LAYOUT_PACKED - LAYOUT_SEQUENTIAL);
}

static const char *next_name(struct layout_program *program, const char *stem)
{
    return arena_format(program->module->arena, "%s%u", stem, program->type_count++);
}

static const struct shape *make_struct(struct layout_program *program, bool is_byref_like)
{
    static const uint32_t counts[] = {1, 2, 2, 2, 3, 3, 4, MEMBER_LIMIT};
    static const uint32_t lengths[] = {2, 1, 2, 3, 3, 4, 5, 7};
    struct generator *generator = program->generator;
    struct module *module = program->module;
    bool is_array = uses(generator, LAYOUT_INLINE_ARRAY, 4);
    struct record record = {.kind = is_array ? LAYOUT_SEQUENTIAL : pick_kind(generator), .is_array = is_array};
    record.repeat = is_array ? PICK(generator, lengths) : 1;
    record.type = define_struct(module, next_name(program, "S"), layout_flags(record.kind));
    record.shape = new_shape(program, (struct shape){form_of(module, record.type), .is_byref_like = is_byref_like,
                                                     .is_fixed = record.kind != LAYOUT_AUTO, .alignment = 1});
    add_members(program, &record, is_array ? 1 : PICK(generator, counts));
    place(program, &record);
    if (is_array)
        define_attribute(module, record.type, "System.Runtime.CompilerServices", "InlineArrayAttribute",
                         &(int32_t){(int32_t)record.repeat});
    if (is_byref_like)
        define_attribute(module, record.type, "System.Runtime.CompilerServices", "IsByRefLikeAttribute", NULL);
    return record.shape;
}

/* II.10.1.2: no class with a layout derives from one without. */
static const struct shape *make_class(struct layout_program *program)
{
    struct generator *generator = program->generator;
    struct module *module = program->module;
    struct record record = {0};
    for (uint32_t depth = 0; depth == 0 || (depth < 3 && uses(generator, LAYOUT_INHERITANCE, depth)); depth++) {
        const struct shape *base = record.shape;
        record = (struct record){
            .base = base, .kind = record.kind == LAYOUT_AUTO ? LAYOUT_AUTO : pick_kind(generator), .repeat = 1};
        record.type =
            define_class(module, next_name(program, "C"), layout_flags(record.kind), base == NULL ? NULL : base->form);
        define_default_constructor(module, record.type);
        record.shape =
            new_shape(program, (struct shape){form_of(module, record.type), .is_class = true,
                                              .has_pointers = base != NULL && base->has_pointers,
                                              .is_fixed = record.kind != LAYOUT_AUTO && base == NULL, .alignment = 1});
        for (size_t index = 0; base != NULL && index < base->paths.count; index++)
            VECTOR_PUSH(module->arena, record.shape->paths, base->paths.items[index]);
        add_members(program, &record, 1 + pick(generator, 3));
        place(program, &record);
    }
    return record.shape;
}

const struct shape *make_shape(struct layout_program *program)
{
    if (uses(program->generator, LAYOUT_CLASS, 3))
        return make_class(program);
    return make_struct(program, uses(program->generator, LAYOUT_BYREF_LIKE, 4));
}
