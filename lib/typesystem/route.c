/* Describes a call in a few bits: what was chosen, and what else could have been. It decides nothing. */
#include "lib/typesystem/table_builder.h"

/* How the target came into its slot. */
enum choice {
    CHOICE_INTERFACE_CALL = 1 << 0,
    CHOICE_ITSELF = 1 << 1,
    CHOICE_DEFAULT = 1 << 2,
    CHOICE_INHERITED = 1 << 3,
    CHOICE_OVERRIDE = 1 << 4, /* the body of a MethodImpl for the method */
    CHOICE_JOINED = 1 << 5,   /* neither that nor of the same name and signature */
    CHOICE_FINAL = 1 << 6,
    CHOICE_ONLY_VARIANCE = 1 << 7, /* the receiver lacks the very interface */
};

/* Fields of two bits, each a count that stops at 2 or a pair of flags. */
enum rival {
    RIVAL_EXACT_LEVELS,   /* classes that map the very interface; for a class's method, MethodImpls on its slot */
    RIVAL_VARIANT_LEVELS, /* classes that map it by variance; or, methods of the same name in other slots */
    RIVAL_EXACT_DEFAULTS, /* or, overrides by name */
    RIVAL_VARIANT_DEFAULTS,
    RIVAL_NEAREST,  /* what the nearest class that maps it has: the very interface, a variant one, or both */
    RIVAL_ODDITIES, /* a method is made abstract again; an interface is in the map twice, or a return type narrows */
};

struct survey {
    struct loader_thread *thread;
    const struct method *method, *target;
    struct call_route route;
};

static void count(struct survey *survey, enum rival rival, bool condition)
{
    if (condition && (survey->route.rivals >> 2 * rival & 3) < 2)
        survey->route.rivals += 1U << 2 * rival;
}

static void flag(struct survey *survey, enum rival rival, uint32_t bits)
{
    survey->route.rivals |= bits << 2 * rival;
}

enum { EXACT = 1, VARIANT = 2 };

static uint32_t match(const struct survey *survey, const struct type *interface)
{
    const struct type *wanted = survey->method->owner;
    return interface == wanted ? EXACT : type_casts_by_variance(survey->thread, interface, wanted) ? VARIANT : 0;
}

static uint32_t survey_overrides(struct survey *survey, const struct type *owner)
{
    const struct table_record *record = table_record(survey->thread, owner);
    uint32_t matches = 0;
    spend_on_scan(survey->thread, record->override_count);
    for (uint32_t index = 0; index < record->override_count; index++) {
        const struct override *override = &record->overrides[index];
        if (override->declaration->definition != survey->method->definition)
            continue;
        matches |= match(survey, type_substitute(survey->thread, override->declaration->owner, type_context(owner)));
        flag(survey, RIVAL_ODDITIES, (override->body->flags & METHOD_ABSTRACT ? 1 : 0) | (override->covariant ? 2 : 0));
        if (survey->target != NULL && override->body == survey->target->definition)
            survey->route.choice |= CHOICE_OVERRIDE;
    }
    return matches;
}

static void survey_mappings(struct survey *survey, const struct type *level, uint32_t slot)
{
    struct type_list interfaces = type_interfaces(survey->thread, level);
    const struct table_record *record = table_record(survey->thread, level);
    uint32_t matches = survey_overrides(survey, level);
    spend_on_scan(survey->thread, interfaces.count);
    for (uint32_t position = 0; position < interfaces.count && slot != NO_SLOT; position++)
        if (interfaces.items[position]->definition == survey->method->owner->definition &&
            table_mapped_slot(record, position, slot) != NO_SLOT)
            matches |= match(survey, interfaces.items[position]);
    if ((survey->route.rivals >> 2 * RIVAL_NEAREST & 3) == 0)
        flag(survey, RIVAL_NEAREST, matches);
    count(survey, RIVAL_EXACT_LEVELS, matches & EXACT);
    count(survey, RIVAL_VARIANT_LEVELS, matches & VARIANT);
}

static void survey_defaults(struct survey *survey, const struct type *receiver)
{
    const struct method *method = survey->method;
    struct type_list interfaces = type_interfaces(survey->thread, receiver);
    uint32_t exact = 0;
    TYPE_EACH (interface, interfaces) {
        uint32_t matches = interface->definition != method->owner->definition ? survey_overrides(survey, interface)
                           : method->flags & METHOD_ABSTRACT                  ? 0
                                                                              : match(survey, interface);
        count(survey, RIVAL_EXACT_DEFAULTS, matches & EXACT);
        count(survey, RIVAL_VARIANT_DEFAULTS, matches & VARIANT);
        exact += interface == method->owner;
    }
    flag(survey, RIVAL_ODDITIES, exact > 1 ? 2 : 0);
    survey->route.choice |= CHOICE_INTERFACE_CALL | (exact == 0 ? CHOICE_ONLY_VARIANCE : 0);
}

static void survey_slots(struct survey *survey, const struct type *level, uint32_t slot)
{
    count(survey, RIVAL_EXACT_LEVELS, survey_overrides(survey, level) != 0);
    struct method_list methods = type_methods(survey->thread, level);
    const uint32_t *slots = table_record(survey->thread, level)->method_slots;
    spend_on_scan(survey->thread, methods.count);
    for (uint32_t index = 0; index < methods.count && slots != NULL; index++)
        if (methods.items[index] != survey->method->definition &&
            method_names_equal(methods.items[index], survey->method))
            count(survey, slots[index] == slot ? RIVAL_EXACT_DEFAULTS : RIVAL_VARIANT_LEVELS, true);
}

static uint32_t describe_target(const struct survey *survey, const struct type *receiver)
{
    const struct method *method = survey->method, *target = survey->target;
    bool alike = method_names_equal(target, method) &&
                 method_signature(survey->thread, target) == method_signature(survey->thread, method);
    bool joined = !alike && !(survey->route.choice & (CHOICE_OVERRIDE | CHOICE_ONLY_VARIANCE));
    return (target->definition == method->definition ? CHOICE_ITSELF : 0) |
           (target->owner->kind == KIND_INTERFACE ? CHOICE_DEFAULT
            : target->owner != receiver           ? CHOICE_INHERITED
                                                  : 0) |
           (joined ? CHOICE_JOINED : 0) | (target->flags & METHOD_FINAL ? CHOICE_FINAL : 0);
}

struct call_route dispatch_route(struct loader_thread *thread, const struct type *receiver, const struct method *method,
                                 const struct method *target)
{
    struct survey survey = {.thread = thread, .method = method, .target = target};
    uint32_t slot = method_slot(thread, method);
    bool of_interface = method->owner->kind == KIND_INTERFACE;
    const struct type *level = type_is_array(receiver) ? type_base(thread, receiver) : receiver;
    for (; level != NULL && level->definition != NULL && spend(thread, 1); level = type_base(thread, level))
        (of_interface ? survey_mappings : survey_slots)(&survey, level, slot);
    if (of_interface)
        survey_defaults(&survey, receiver);
    if (target != NULL)
        survey.route.choice |= describe_target(&survey, receiver);
    return survey.route;
}
