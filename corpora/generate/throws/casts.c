/* Operations that check the type of an object. */
#include "corpora/generate/throws/throws.h"

/* Pushes an object, and returns a type near its own. */
static const struct form *emit_subject(struct site *site, const struct form *type)
{
    site->exception = "InvalidCastException";
    emit_instance(site, type);
    const struct form *target = pick_neighbour(site->program, type);
    /* What an earlier cast proves must not decide the next one wrongly. */
    if (one_in(site->generator, 4)) {
        const struct form *first = pick_neighbour(site->program, type);
        emit_type(site->code, OP_ISINST, first);
        emit_veil(site, form_is_reference(first) ? first : FORM_OBJECT);
    }
    return target;
}

void emit_get_type(struct code *code)
{
    struct module *module = code->module;
    emit_token(code, OP_CALLVIRT,
               method_named(module, FORM_OBJECT, "GetType",
                            form_method(module, form_core_class(module, "System", "Type"), NO_FORMS)));
}

/* Compilers fold this into a comparison of method tables, or into a constant. */
static const struct form *test_type(struct site *site, const struct form *target)
{
    struct module *module = site->module;
    const struct form *type = form_core_class(module, "System", "Type");
    emit_get_type(site->code);
    emit_type_of(site->code, target);
    emit_token(site->code, OP_CALL,
               method_named(module, type, "op_Equality", form_static(module, FORM_BOOL, FORMS(type, type))));
    site->exception = "NullReferenceException";
    return FORM_INT;
}

/* III.4.23: a typed reference opens only as the type that it was made with. */
static const struct form *open_typed_reference(struct site *site)
{
    const struct form *type = pick_tried_type(site->program), *made = site_name(site, type);
    const struct form *target = site_name(site, pick_neighbour(site->program, type));
    emit_address(site->code, code_local(site->code, made));
    emit_type(site->code, OP_MKREFANY, made);
    emit_type(site->code, OP_REFANYVAL, target);
    site->exception = "InvalidCastException";
    return form_around(site->module, ELEMENT_BYREF, target);
}

const struct form *write_cast(struct site *site)
{
    static const enum opcode opcodes[] = {OP_CASTCLASS, OP_ISINST, OP_UNBOX_ANY};
    if (uses(site->generator, THROWS_TYPED_REFERENCE, 8))
        return open_typed_reference(site);
    const struct form *target = site_name(site, emit_subject(site, pick_tried_type(site->program)));
    if (uses(site->generator, THROWS_TYPE_TEST, 5))
        return test_type(site, target);
    enum opcode opcode = PICK(site->generator, opcodes);
    emit_type(site->code, opcode, target);
    return opcode == OP_UNBOX_ANY ? target : FORM_OBJECT;
}

const struct form *write_unbox(struct site *site)
{
    const struct form *target = emit_subject(site, pick_value(site->program)), *named = site_name(site, target);
    if (one_in(site->generator, 5))
        emit_type(site->code, OP_ISINST, named);
    bool by_address = named == target && !form_is_reference(target) && one_in(site->generator, 3);
    emit_type(site->code, by_address ? OP_UNBOX : OP_UNBOX_ANY, named);
    return by_address ? form_around(site->module, ELEMENT_BYREF, named) : named;
}

static const struct form *as_reference(const struct form *type)
{
    return form_is_reference(type) ? type : FORM_OBJECT;
}

/* III.4.27, III.4.9: a store checks the value against the array's own element type, and ldelema demands just that type
 * unless it is `readonly.`. */
const struct form *write_store(struct site *site)
{
    struct generator *generator = site->generator;
    struct code *code = site->code;
    const struct form *element = pick_tried_type(site->program);
    if (!form_is_reference(element))
        element = actor_form(site->program, ACTOR_DERIVED_CLASS);
    const struct form *array = pick_array(site->program, element);
    const struct form *seen = one_in(generator, 2) ? as_reference(pick_neighbour(site->program, element)) : FORM_OBJECT;
    const struct form *view = form_array_like(site->module, array, seen), *named = site_name(site, seen);
    const struct form *named_view = form_array_like(site->module, array, named);
    emit_allocation(site, array);
    if (seen != FORM_OBJECT)
        emit_type(code, OP_CASTCLASS, view);
    emit_veil(site, view);
    if (named != seen)
        emit_type(code, OP_CASTCLASS, named_view);
    emit_ints(code, 0, form_rank(array));
    if (one_in(generator, 3)) {
        if (one_in(generator, 3))
            emit(code, OP_READONLY);
        emit_element(code, OP_LDELEMA, named_view);
        site->exception = "ArrayTypeMismatchException";
        return form_around(site->module, ELEMENT_BYREF, named);
    }
    emit_instance(site, pick_neighbour(site->program, element));
    if (named != FORM_OBJECT)
        emit_type(code, OP_UNBOX_ANY, named);
    if (array->element == ELEMENT_VECTOR && named == seen && one_in(generator, 2))
        emit(code, OP_STELEM_REF);
    else
        emit_element(code, OP_STELEM, named_view);
    site->exception = "ArrayTypeMismatchException";
    return FORM_VOID;
}
