/* Makes up the structs and classes whose layout is tried. */
#include "corpora/generate/layout/layout.h"

enum { MEMBER_LIMIT = 5 };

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
        one_in(program->generator, 3) ? make_reference_shape(program) : make_member_shape(program, &(struct shape){0});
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
        member->shape = is_variable ? argument : repeats ? member[-1].shape : make_member_shape(program, record->shape);
        if (!may_hold(record, member->shape))
            member->shape = make_integer_shape(program);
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
        uint32_t alignment = shape->is_fixed ? shape->alignment : (uint32_t)size_max(shape->alignment, POINTER_SIZE);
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
        shape->alignment = (uint32_t)size_max(shape->alignment, POINTER_SIZE);
    uint32_t start = record->base == NULL ? 0 : record->base->extent;
    uint32_t end = record->kind == LAYOUT_EXPLICIT ? start + place_explicitly(program, record, start)
                                                   : place_in_order(record, start);
    /* CoreCLR lets packing misalign a byref, which its collector then misses: the reference would be no guide. */
    bool may_state = record->kind != LAYOUT_AUTO && !(shape->is_byref_like && shape->has_pointers);
    uint32_t packing = may_state && uses(generator, LAYOUT_PACKED, 2) ? PICK(generator, packings) : 0;
    uint32_t size =
        may_state && !record->is_array && uses(generator, LAYOUT_STATED_SIZE, 3) ? PICK(generator, sizes) : 0;
    /* With or without optimizing, the JIT fails where a float register gets 5 to 7 bytes of a struct. */
    if (shape->has_reals && shape->has_filler) {
        packing = (uint32_t)align_up(packing, sizeof(float));
        size = size == 0 ? 0 : (uint32_t)size_max(size, end - start);
    }
    if (shape->has_reals)
        size = (uint32_t)align_up(size, sizeof(float));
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

const struct shape *make_struct_shape(struct layout_program *program, bool is_byref_like)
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
    return make_struct_shape(program, uses(program->generator, LAYOUT_BYREF_LIKE, 4));
}
