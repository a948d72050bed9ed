#include "corpora/generate/init/evaluation.h"

enum { ARRAY_LENGTH = 2 };

/* By how much has to be switched on. */
static const struct scalar scalars[] = {
    {ELEMENT_I4, NUMBER_INT, OP_LDIND_I4, OP_STIND_I4, OP_LDELEM_I4, OP_STELEM_I4},
    {ELEMENT_U4, NUMBER_INT, OP_LDIND_U4, OP_STIND_I4, OP_LDELEM_U4, OP_STELEM_I4},
    {ELEMENT_I1, NUMBER_INT, OP_LDIND_I1, OP_STIND_I1, OP_LDELEM_I1, OP_STELEM_I1},
    {ELEMENT_U1, NUMBER_INT, OP_LDIND_U1, OP_STIND_I1, OP_LDELEM_U1, OP_STELEM_I1},
    {ELEMENT_I2, NUMBER_INT, OP_LDIND_I2, OP_STIND_I2, OP_LDELEM_I2, OP_STELEM_I2},
    {ELEMENT_CHAR, NUMBER_INT, OP_LDIND_U2, OP_STIND_I2, OP_LDELEM_U2, OP_STELEM_I2},
    {ELEMENT_I8, NUMBER_LONG, OP_LDIND_I8, OP_STIND_I8, OP_LDELEM_I8, OP_STELEM_I8},
    {ELEMENT_NATIVE_INT, NUMBER_NATIVE, OP_LDIND_I, OP_STIND_I, OP_LDELEM_I, OP_STELEM_I},
    {ELEMENT_R8, NUMBER_REAL, OP_LDIND_R8, OP_STIND_R8, OP_LDELEM_R8, OP_STELEM_R8},
    {ELEMENT_R4, NUMBER_REAL, OP_LDIND_R4, OP_STIND_R4, OP_LDELEM_R4, OP_STELEM_R4},
};

const struct scalar *pick_scalar(struct generator *generator)
{
    enum { FIRST_WIDE = 6, FIRST_REAL = 8 };
    if (uses(generator, INIT_REALS, 4))
        return &scalars[FIRST_REAL + pick(generator, 2)];
    if (uses(generator, INIT_WIDE_NUMBERS, 3))
        return &scalars[FIRST_WIDE + pick(generator, 2)];
    return &scalars[one_in(generator, 2) ? pick(generator, FIRST_WIDE) : 0];
}

static const struct form *type_of(const struct place *place)
{
    return form_builtin(place->scalar->element);
}

static void define_which(struct evaluation *evaluation, const struct row *type, uint32_t flags)
{
    struct module *module = evaluation->module;
    define_default_constructor(module, type);
    code_return(begin_marked(evaluation->generator,
                             define_method(module, type, "Which", flags, form_method(module, FORM_INT, NO_FORMS))));
}

const struct form *cell_form(struct evaluation *evaluation, bool derived)
{
    struct module *module = evaluation->module;
    if (evaluation->cell == NULL)
        define_which(evaluation, evaluation->cell = define_class(module, "Cell", 0, NULL), PUBLIC_NEW_SLOT);
    if (derived && evaluation->subcell == NULL)
        define_which(evaluation,
                     evaluation->subcell = define_class(module, "Subcell", 0, form_of(module, evaluation->cell)),
                     PUBLIC_VIRTUAL);
    return form_of(module, derived ? evaluation->subcell : evaluation->cell);
}

static struct row *define_root(struct evaluation *evaluation, const struct form *type)
{
    uint32_t flags = PUBLIC_STATIC | (one_in(evaluation->generator, 2) ? FIELD_INIT_ONLY : 0);
    return define_field(evaluation->module, evaluation->owner, member_name(evaluation->generator, "s"), flags, type);
}

/* RuntimeHelpers.InitializeArray on a copy of the reference on the stack. */
static void emit_field_data(struct evaluation *evaluation, const struct place *place)
{
    struct module *module = evaluation->module;
    struct generator *generator = evaluation->generator;
    struct row *field = define_field(module, generator->program, member_name(generator, "data"),
                                     PUBLIC_STATIC | FIELD_HAS_RVA | FIELD_INIT_ONLY, FORM_LONG);
    struct buffer data = {.arena = module->arena};
    /* Its high bits keep a real finite. */
    while (data.size < sizeof(int64_t))
        buffer_integer(&data, pick(generator, 256) & 0xC3, 1);
    *row_cell(define_child(module, FIELD_RVA_FIELD, field->id), FIELD_RVA_RVA) =
        (struct cell){buffer_bytes(&data), .value = element_size(place->scalar->element)};
    emit(evaluation->code, OP_DUP);
    emit_token(evaluation->code, OP_LDTOKEN, field->id);
    const struct form *signature = form_static(
        module, FORM_VOID,
        FORMS(form_core_class(module, "System", "Array"), form_core_struct(module, "System", "RuntimeFieldHandle")));
    emit_token(evaluation->code, OP_CALL,
               method_named(module, form_core_class(module, "System.Runtime.CompilerServices", "RuntimeHelpers"),
                            "InitializeArray", signature));
}

static void add_array(struct evaluation *evaluation, struct place place)
{
    place.root = define_root(evaluation, form_around(evaluation->module, ELEMENT_VECTOR, type_of(&place)));
    emit_int(evaluation->code, ARRAY_LENGTH);
    emit_type(evaluation->code, OP_NEWARR, type_of(&place));
    if (element_size(place.scalar->element) * ARRAY_LENGTH <= sizeof(int64_t) &&
        uses(evaluation->generator, INIT_FIELD_DATA, 1))
        emit_field_data(evaluation, &place);
    emit_member(evaluation->code, OP_STSFLD, place.root, NULL);
    for (; place.index < ARRAY_LENGTH; place.index++)
        VECTOR_PUSH(evaluation->module->arena, evaluation->places, place);
}

static void add_fields(struct evaluation *evaluation, struct place place, const struct row *type)
{
    place.root = define_root(evaluation, form_of(evaluation->module, type));
    for (uint32_t left = 1 + pick(evaluation->generator, 2); left > 0; left--) {
        place.inner = define_field(evaluation->module, type, member_name(evaluation->generator, "f"), ACCESS_PUBLIC,
                                   type_of(&place));
        VECTOR_PUSH(evaluation->module->arena, evaluation->places, place);
        place.scalar = pick_scalar(evaluation->generator);
    }
    if (place.kind == PLACE_IN_OBJECT) {
        const struct form *class = cell_form(evaluation, one_in(evaluation->generator, 3));
        emit_token(evaluation->code, OP_NEWOBJ, default_constructor_of(evaluation->module, class));
        emit_member(evaluation->code, OP_STSFLD, place.root, NULL);
    }
}

static enum place_kind pick_kind(struct generator *generator)
{
    return uses(generator, INIT_ARRAYS, 4)    ? PLACE_ELEMENT
           : uses(generator, INIT_STRUCTS, 4) ? PLACE_IN_STRUCT
           : uses(generator, INIT_OBJECTS, 4) ? PLACE_IN_OBJECT
           : uses(generator, INIT_BOXES, 6)   ? PLACE_IN_BOX
           : one_in(generator, 4)             ? PLACE_LOCAL
                                              : PLACE_STATIC;
}

struct place add_static_place(struct evaluation *evaluation)
{
    struct place place = {PLACE_STATIC, .scalar = pick_scalar(evaluation->generator)};
    place.root = define_root(evaluation, type_of(&place));
    VECTOR_PUSH(evaluation->module->arena, evaluation->places, place);
    return place;
}

void add_places(struct evaluation *evaluation)
{
    struct generator *generator = evaluation->generator;
    struct place place = {.kind = pick_kind(generator)};
    place.scalar = pick_scalar(generator);
    switch (place.kind) {
    case PLACE_ELEMENT:
        add_array(evaluation, place);
        return;
    case PLACE_IN_STRUCT:
        if (evaluation->pair == NULL)
            evaluation->pair =
                define_struct(evaluation->module, "Pair", one_in(generator, 2) ? TYPE_SEQUENTIAL_LAYOUT : 0);
        add_fields(evaluation, place, evaluation->pair);
        return;
    case PLACE_IN_OBJECT:
        cell_form(evaluation, false);
        add_fields(evaluation, place, evaluation->cell);
        return;
    case PLACE_IN_BOX:
        place.root = define_root(evaluation, FORM_OBJECT);
        emit_default(evaluation->code, type_of(&place));
        emit_type(evaluation->code, OP_BOX, type_of(&place));
        emit_member(evaluation->code, OP_STSFLD, place.root, NULL);
        break;
    case PLACE_LOCAL:
        place.index = code_local(evaluation->code, type_of(&place));
        break;
    case PLACE_STATIC:
        place.root = define_root(evaluation, type_of(&place));
        break;
    }
    VECTOR_PUSH(evaluation->module->arena, evaluation->places, place);
}

static bool is_own(const struct evaluation *evaluation, const struct place *place)
{
    return place->root == NULL || token_equal(place->root->owner, evaluation->owner->id);
}

bool place_is_read_only(const struct place *place)
{
    return place->kind != PLACE_ELEMENT && place->kind != PLACE_IN_OBJECT && place->root != NULL &&
           row_value(place->root, FIELD_FLAGS) & FIELD_INIT_ONLY;
}

static bool may_use(const struct evaluation *evaluation, const struct place *place, bool written)
{
    if (is_own(evaluation, place))
        return true;
    if (evaluation->precise)
        return !written || !place_is_read_only(place);
    return !written && place_is_read_only(place) &&
           row_value(module_row(evaluation->module, place->root->owner), TYPE_DEF_FLAGS) & TYPE_BEFORE_FIELD_INIT;
}

struct place pick_place(struct evaluation *evaluation, bool written)
{
    bool foreign = uses(evaluation->generator, INIT_FOREIGN_STATICS, written ? 8 : 2);
    const struct place *candidates[256];
    size_t count = 0;
    VECTOR_EACH (place, evaluation->places)
        if (count < COUNT_OF(candidates) && (foreign ? may_use(evaluation, place, written) : is_own(evaluation, place)))
            candidates[count++] = place;
    return *candidates[pick(evaluation->generator, count)];
}

const struct form *pick_owner_of(struct evaluation *evaluation, const struct place *place)
{
    if (place->root == NULL)
        return NULL;
    const struct form *self = form_self(evaluation->module, module_row(evaluation->module, place->root->owner));
    if (is_own(evaluation, place) || self->parts.count == 0)
        return self;
    return form_instance(evaluation->module, self, FORMS(pick_owner_argument(evaluation->generator)));
}

void add_alias(struct evaluation *evaluation)
{
    struct place source = pick_place(evaluation, false);
    if (source.root == NULL)
        return;
    struct row *copy = define_root(evaluation, FORM_INT);
    row_set_bytes(copy, FIELD_SIGNATURE, row_bytes(source.root, FIELD_SIGNATURE));
    emit_member(evaluation->code, OP_LDSFLD, source.root, pick_owner_of(evaluation, &source));
    emit_member(evaluation->code, OP_STSFLD, copy, NULL);
    source.root = copy;
    VECTOR_PUSH(evaluation->module->arena, evaluation->places, source);
}

/* What the instruction that loads or stores a place takes below the value. */
static void emit_container(struct code *code, const struct place *place, const struct form *owner)
{
    if (place->kind == PLACE_STATIC || place->kind == PLACE_LOCAL)
        return;
    emit_member(code, place->kind == PLACE_IN_STRUCT ? OP_LDSFLDA : OP_LDSFLD, place->root, owner);
    if (place->kind == PLACE_ELEMENT)
        emit_int(code, (int32_t)place->index);
}

static void emit_address_of(struct code *code, const struct place *place, const struct form *owner)
{
    emit_container(code, place, owner);
    if (place->kind == PLACE_STATIC)
        emit_member(code, OP_LDSFLDA, place->root, owner);
    else if (place->kind == PLACE_LOCAL)
        emit_address(code, place->index);
    else if (place->inner != NULL)
        emit_member(code, OP_LDFLDA, place->inner, NULL);
    else
        emit_type(code, place->kind == PLACE_ELEMENT ? OP_LDELEMA : OP_UNBOX, type_of(place));
}

static void emit_directly(struct code *code, const struct place *place, const struct form *owner)
{
    if (place->kind == PLACE_LOCAL) {
        emit_load(code, place->index);
        return;
    }
    emit_member(code, OP_LDSFLD, place->root, owner);
    if (place->inner != NULL) {
        emit_member(code, OP_LDFLD, place->inner, NULL);
    } else if (place->kind == PLACE_IN_BOX) {
        emit_type(code, OP_UNBOX_ANY, type_of(place));
    } else if (place->kind == PLACE_ELEMENT) {
        emit_int(code, (int32_t)place->index);
        emit(code, place->scalar->load_element);
    }
}

void emit_place(struct evaluation *evaluation, const struct place *place, const struct form *owner)
{
    struct code *code = evaluation->code;
    if ((is_own(evaluation, place) || !place_is_read_only(place)) && uses(evaluation->generator, INIT_BYREFS, 3)) {
        emit_address_of(code, place, owner);
        emit(code, place->scalar->load_indirect);
    } else {
        emit_directly(code, place, owner);
    }
    if (place->scalar->element == ELEMENT_R4)
        emit(code, OP_CONV_R8);
}

struct store begin_store(struct evaluation *evaluation, const struct place *place, const struct form *owner)
{
    struct store store = {*place, owner, place->kind != PLACE_IN_BOX && uses(evaluation->generator, INIT_BYREFS, 3)};
    if (store.indirect)
        emit_address_of(evaluation->code, place, owner);
    else if (place->kind != PLACE_IN_BOX)
        emit_container(evaluation->code, place, owner);
    return store;
}

void end_store(struct evaluation *evaluation, const struct store *store)
{
    struct code *code = evaluation->code;
    const struct place *place = &store->place;
    /* I.12.1.3: a local may keep more precision than its type has, unless the value is converted. */
    if (place->scalar->element == ELEMENT_R4)
        emit(code, OP_CONV_R4);
    if (place->kind == PLACE_IN_BOX)
        emit_type(code, OP_BOX, type_of(place));
    if (store->indirect)
        emit(code, place->scalar->store_indirect);
    else if (place->kind == PLACE_LOCAL)
        emit_store(code, place->index);
    else if (place->kind == PLACE_ELEMENT)
        emit(code, place->scalar->store_element);
    else if (place->inner != NULL)
        emit_member(code, OP_STFLD, place->inner, NULL);
    else
        emit_member(code, OP_STSFLD, place->root, store->owner);
}
