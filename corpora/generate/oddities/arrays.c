/* Arrays of rank one, with lower bounds, and of pointers. */
#include "corpora/generate/oddities/oddities.h"

enum { LENGTH = 2 };

static const struct form *pick_element(struct generator *generator, bool is_pointer)
{
    static const enum element targets[] = {ELEMENT_I4, ELEMENT_U4, ELEMENT_VOID, ELEMENT_NATIVE_INT};
    static const enum element plain[] = {ELEMENT_I4,     ELEMENT_U4,         ELEMENT_STRING,
                                         ELEMENT_OBJECT, ELEMENT_NATIVE_INT, ELEMENT_NATIVE_UINT};
    if (!is_pointer || one_in(generator, 6))
        return form_builtin(PICK(generator, plain));
    if (one_in(generator, 2))
        return pick_function_pointer(generator);
    return form_around(generator->module, ELEMENT_POINTER, form_builtin(PICK(generator, targets)));
}

static const struct form *pick_array(struct generator *generator, const struct form *element)
{
    if (uses(generator, ODD_RANK_ONE, 2))
        return form_array(generator->module, element, 1, BYTES_NONE);
    return one_in(generator, 3) ? form_array(generator->module, element, 2, BYTES_NONE)
                                : form_around(generator->module, ELEMENT_VECTOR, element);
}

/* Returns the lower bound of each dimension. With rank one and a bound of zero, the runtime makes a vector. */
static int32_t emit_array(struct generator *generator, struct code *code, const struct form *array)
{
    static const int32_t bounds[] = {1, -1, 5, -100, INT32_MAX - LENGTH, INT32_MIN + 1};
    bool is_bounded = array->element == ELEMENT_ARRAY && !one_in(generator, 3);
    int32_t bound = is_bounded && uses(generator, ODD_LOWER_BOUNDS, 1) ? PICK(generator, bounds) : 0;
    for (uint32_t dimension = 0; dimension < form_rank(array); dimension++) {
        emit_ints(code, bound, is_bounded);
        emit_int(code, LENGTH);
    }
    (is_bounded ? emit_new_bounded_array : emit_new_array)(code, array);
    return bound;
}

static void observe_cast(struct generator *generator, const struct form *array, const struct form *target)
{
    struct code *code = begin_observation(generator, "cast");
    emit_array(generator, code, array);
    if (one_in(generator, 2))
        emit_hide(generator, code, one_in(generator, 2) ? array : FORM_OBJECT);
    emit_type(code, one_in(generator, 3) ? OP_CASTCLASS : OP_ISINST, target);
    emit_is_something(code, target);
    code_return(code);
}

/* Sets the last element, then reads it, the first, or one just outside. */
static void observe_element(struct generator *generator, const struct form *array)
{
    static const int32_t positions[] = {LENGTH - 1, LENGTH - 1, 0, LENGTH, -1};
    const struct form *element = array->parts.items[0], *view = array;
    struct code *code = begin_observation(generator, "field");
    int32_t bound = emit_array(generator, code, array);
    if (array->element == ELEMENT_VECTOR && uses(generator, ODD_RANK_ONE, 2)) {
        view = form_array(generator->module, element, 1, BYTES_NONE);
        emit_type(code, OP_CASTCLASS, view);
    }
    if (one_in(generator, 2))
        emit_hide(generator, code, view);
    emit(code, OP_DUP);
    emit_ints(code, bound + LENGTH - 1, form_rank(view));
    emit_something(code, element);
    emit_element(code, OP_STELEM, view);
    emit_ints(code, bound + PICK(generator, positions), form_rank(view));
    /* CoreCLR's Address of rank one refuses a vector of references, even of just that element type. */
    bool by_address = one_in(generator, 3) && !(view->number == 1 && form_is_reference(element));
    emit_element(code, by_address ? OP_LDELEMA : OP_LDELEM, view);
    if (by_address)
        emit_type(code, OP_LDOBJ, element);
    emit_is_something(code, element);
    code_return(code);
}

void build_arrays(struct generator *generator)
{
    bool of_pointers = uses(generator, ODD_POINTER_ELEMENTS, 1);
    for (uint32_t count = OBSERVATION_MINIMUM + pick(generator, 3); count > 0; count--) {
        const struct form *element = pick_element(generator, of_pointers), *array = pick_array(generator, element);
        if (one_in(generator, 3)) {
            observe_element(generator, array);
            continue;
        }
        const struct form *other = one_in(generator, 3) ? element : pick_element(generator, of_pointers);
        observe_cast(generator, array,
                     one_in(generator, 2) ? pick_array(generator, other)
                                          : form_array_like(generator->module, array, other));
    }
}
