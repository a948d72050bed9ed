/* The code that sets and reads the leaves of a value. */
#include "corpora/generate/layout/layout.h"

/* No byte of it is zero or like its neighbours, so any that is lost or moved shows. */
static int64_t pattern(size_t leaf)
{
    return (int64_t)(0x8877665544332211 + leaf * 0x0301030103010301);
}

static void emit_leaf_number(struct code *code, const struct form *type, size_t leaf)
{
    if (form_is_real(type))
        emit_real(code, type, (float)leaf + 1.3F);
    else
        emit_number(code, type, pattern(leaf));
}

static void emit_leaf_text(struct code *code, size_t leaf)
{
    emit_string(code, arena_format(code->module->arena, "%zu", leaf));
}

/* Objects are new, so a collection moves them. A byref points into the middle of one. */
static void emit_leaf(struct code *code, const struct shape *shape, size_t leaf)
{
    if (shape->number != NULL) {
        emit_leaf_number(code, shape->number, leaf);
        if (shape->leaf_kind == LEAF_NULLABLE)
            emit_wrap(code, shape->form);
    } else if (shape->form->element == ELEMENT_STRING) {
        emit_leaf_text(code, leaf);
    } else if (shape->form->element == ELEMENT_OBJECT) {
        emit_leaf_number(code, FORM_INT, leaf);
        emit_type(code, OP_BOX, FORM_INT);
    } else {
        emit_int(code, (int32_t)leaf + 2);
        emit_type(code, OP_NEWARR, FORM_INT);
    }
    if (shape->leaf_kind == LEAF_BYREF) {
        emit_int(code, 1);
        emit_type(code, OP_LDELEMA, FORM_INT);
        emit(code, OP_DUP);
        emit_leaf_number(code, FORM_INT, leaf);
        emit(code, OP_STIND_I4);
    }
}

/* A float is only compared: under an overlapping field it may be a NaN, whose bits and conversions vary. */
static void emit_number_digest(struct code *code, const struct form *type, size_t leaf)
{
    if (form_is_real(type)) {
        emit_leaf_number(code, type, leaf);
        emit(code, OP_CEQ);
    } else if (element_size(type->element) == 8) {
        emit(code, OP_CONV_I8);
        emit(code, OP_DUP);
        emit_int(code, 29);
        emit(code, OP_SHR_UN);
        emit(code, OP_ADD);
        emit(code, OP_CONV_I4);
    }
}

static void emit_leaf_digest(struct code *code, const struct shape *shape, size_t leaf)
{
    if (shape->leaf_kind == LEAF_NULLABLE)
        emit_unwrap(code, shape->form);
    if (shape->number != NULL) {
        emit_number_digest(code, shape->number, leaf);
    } else if (shape->leaf_kind == LEAF_BYREF) {
        emit(code, OP_LDIND_I4);
    } else if (shape->form->element == ELEMENT_STRING) {
        emit_leaf_text(code, leaf);
        emit(code, OP_CEQ);
    } else if (shape->form->element == ELEMENT_OBJECT) {
        emit_type(code, OP_UNBOX_ANY, FORM_INT);
    } else {
        emit(code, OP_LDLEN);
        emit(code, OP_CONV_I4);
    }
}

static void emit_step(struct code *code, const struct path *path)
{
    emit_token(code, OP_LDFLDA, path->field);
    if (path->index != 0) {
        emit_int(code, (int32_t)path->index);
        emit_type(code, OP_SIZEOF, path->to->form);
        emit(code, OP_MUL);
        emit(code, OP_ADD);
    }
}

/* Follows the path from an address on the stack, and returns its last step. That one is taken only to an element of an
 * inline array, which no field names. */
static const struct path *emit_approach(struct code *code, const struct path *path)
{
    for (; path->next != NULL; path = path->next)
        emit_step(code, path);
    if (path->index != 0)
        emit_step(code, path);
    return path;
}

static void emit_access(struct code *code, const struct path *last, enum opcode on_field, enum opcode on_element)
{
    if (last->index == 0)
        emit_token(code, on_field, last->field);
    else
        emit_type(code, on_element, last->to->form);
}

/* A local that holds a value of zeros. */
static uint32_t emit_blank(struct layout_program *program, struct code *code)
{
    uint32_t local = code_local(code, program->shape->form);
    if (program->shape->is_class) {
        emit_token(code, OP_NEWOBJ, default_constructor_of(program->module, program->shape->form));
        emit_store(code, local);
    }
    return local;
}

static void emit_root(const struct shape *shape, struct code *code, uint32_t local)
{
    (shape->is_class ? emit_load : emit_address)(code, local);
}

struct token define_fill(struct layout_program *program, uint32_t implementation)
{
    const struct shape *shape = program->shape;
    struct code *code =
        begin_helper(program->generator, "Fill", implementation, form_static(program->module, shape->form, NO_FORMS));
    uint32_t value = emit_blank(program, code);
    for (size_t leaf = 0; leaf < shape->paths.count; leaf++) {
        emit_root(shape, code, value);
        const struct path *last = emit_approach(code, shape->paths.items[leaf]);
        emit_leaf(code, last->to, leaf);
        emit_access(code, last, OP_STFLD, OP_STOBJ);
    }
    emit_load(code, value);
    return code_return(code)->id;
}

static bool has_index(const struct path *path)
{
    return path != NULL && (path->index != 0 || has_index(path->next));
}

/* Returns the leaf that it has loaded from the first argument. */
static const struct shape *emit_reading(const struct shape *shape, struct code *code, const struct path *path,
                                        bool by_copies)
{
    if (by_copies && !has_index(path)) {
        emit_argument(code, 0);
        for (; path->next != NULL; path = path->next)
            emit_token(code, OP_LDFLD, path->field);
    } else {
        emit_operand(code, shape->is_class ? OP_LDARG_S : OP_LDARGA_S, 0);
        path = emit_approach(code, path);
    }
    emit_access(code, path, OP_LDFLD, OP_LDOBJ);
    return path->to;
}

struct token define_digest(struct layout_program *program, uint32_t implementation)
{
    const struct shape *shape = program->shape;
    struct code *code = begin_helper(program->generator, "Digest", implementation,
                                     form_static(program->module, FORM_INT, FORMS(shape->form)));
    bool by_copies = one_in(program->generator, 2);
    emit_int(code, 0);
    for (size_t leaf = 0; leaf < shape->paths.count; leaf++) {
        emit_int(code, 31);
        emit(code, OP_MUL);
        emit_leaf_digest(code, emit_reading(shape, code, shape->paths.items[leaf], by_copies), leaf);
        emit(code, OP_ADD);
    }
    return code_return(code)->id;
}

void emit_distance(struct layout_program *program, struct code *code, const struct path *from, const struct path *to)
{
    uint32_t value = emit_blank(program, code);
    const struct path *ends[] = {to, from};
    for (size_t index = 0; index < COUNT_OF(ends); index++) {
        emit_root(program->shape, code, value);
        for (const struct path *path = ends[index]; path != NULL; path = path->next)
            emit_step(code, path);
    }
    emit(code, OP_SUB);
    emit(code, OP_CONV_I4);
}
