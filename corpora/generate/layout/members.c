/* What the fields hold. */
#include "corpora/generate/layout/layout.h"

enum { TYPE_LIMIT = 4 };

struct shape *new_shape(struct layout_program *program, struct shape shape)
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
                                             .has_pointers = true, .extent = POINTER_SIZE, .alignment = POINTER_SIZE});
}

const struct shape *make_integer_shape(struct layout_program *program)
{
    static const enum element integers[] = {ELEMENT_I4, ELEMENT_U1, ELEMENT_I2, ELEMENT_I8,   ELEMENT_I1,
                                            ELEMENT_U2, ELEMENT_U4, ELEMENT_U1, ELEMENT_CHAR, ELEMENT_NATIVE_INT};
    return number_shape(program, PICK(program->generator, integers));
}

static const struct shape *make_float(struct layout_program *program)
{
    return number_shape(program, one_in(program->generator, 3) ? ELEMENT_R8 : ELEMENT_R4);
}

const struct shape *make_reference_shape(struct layout_program *program)
{
    const struct form *forms[] = {FORM_OBJECT, form_around(program->module, ELEMENT_VECTOR, FORM_INT), FORM_STRING};
    return pointer_shape(program, PICK(program->generator, forms), LEAF_REFERENCE);
}

static const struct shape *make_nested(struct layout_program *program)
{
    return program->type_count < TYPE_LIMIT ? make_struct_shape(program, false) : make_integer_shape(program);
}

void state_layout(struct module *module, const struct row *type, uint32_t packing, uint32_t size)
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
    const struct shape *inner = one_in(program->generator, 3) ? make_float(program) : make_integer_shape(program);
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
        new_shape(program, (struct shape){form, .has_reals = true, .extent = 16, .alignment = POINTER_SIZE});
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
    return new_shape(program, (struct shape){form, .extent = 16, .alignment = POINTER_SIZE});
}

const struct shape *make_member_shape(struct layout_program *program, const struct shape *owner)
{
    static const struct shape *(*const makers[])(struct layout_program *) = {
        make_integer_shape, make_float, make_reference_shape, make_nested,
        make_empty,         make_enum,  make_nullable,        make_framework_value,
    };
    struct generator *generator = program->generator;
    if (owner->is_byref_like && uses(generator, LAYOUT_BYREF_FIELD, 3))
        return pointer_shape(program, form_around(program->module, ELEMENT_BYREF, FORM_INT), LEAF_BYREF);
    if (owner->is_byref_like && program->type_count < TYPE_LIMIT && one_in(generator, 4))
        return make_struct_shape(program, true);
    if (owner->paths.count >= LEAF_LIMIT || one_in(generator, 4))
        return make_integer_shape(program);
    /* The first four decide most about a layout, so they come more often. */
    size_t offered = one_in(generator, 2) ? COUNT_OF(makers) : MEMBER_EMPTY - MEMBER_INTEGER;
    return makers[pick_feature(generator, MEMBER_INTEGER, (unsigned)offered) - MEMBER_INTEGER](program);
}
