#include "harnesses/targets/control.h"
#include "harnesses/targets/definition.h"
#include "harnesses/targets/process.h"
#include "harnesses/targets/script.h"
#include "lib/typesystem/deviation.h"

enum { VERSION_SECONDS = 30, UNSCREENED_ODDS = 8 };

const char *target_name(const struct target *target)
{
    return target->name;
}

const char *target_summary(const struct target *target)
{
    return target->definition->summary == NULL ? "" : target->definition->summary;
}

static char *ask_version(const struct target *target)
{
    ARENA_SCOPED(arena);
    const char *script =
        arena_format(&arena, "%s%s", script_folders(&arena, target), target->definition->version_command);
    struct process_options options = {.argv = (const char *[]){"/bin/sh", "-c", script, NULL}};
    struct process_result result;
    g_autoptr(GRegex) number = g_regex_new("[0-9]+(?:\\.[0-9]+)+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (process_run(&arena, options, (struct process_limits){.wall_seconds = VERSION_SECONDS}, &result, NULL) &&
        result.status == 0 && g_regex_match(number, (const char *)result.output.data, 0, &match))
        return g_match_info_fetch(match, 0);
    return g_strdup("");
}

const char *target_version(const struct target *target)
{
    if (target->definition->model)
        return AOTSTRESS_VERSION;
    if (target->version != NULL)
        return target->version;
    if (target->definition->version_command == NULL || target->missing != NULL)
        return "";
    if (g_once_init_enter(&target->memory->version))
        g_once_init_leave(&target->memory->version, ask_version(target));
    return target->memory->version;
}

bool target_is_model(const struct target *target)
{
    return target->definition->model;
}

bool target_is_packaged(const struct target *target)
{
    return target->packaged;
}

const char *target_missing(const struct target *target)
{
    return target->missing;
}

const char *const *target_framework(const struct target *target)
{
    return target->framework;
}

const char *const *target_quick_knobs(const struct target *target)
{
    return target->quick_knobs;
}

const char *const *target_search_knobs(const struct target *target, struct rng *rng)
{
    return target->screen_knobs[0] == NULL || rng_one_in(rng, UNSCREENED_ODDS) ? target->quick_knobs
                                                                               : target->screen_knobs;
}

size_t target_batch_size(const struct target *target)
{
    return target->definition->program.batch;
}

const char *const *target_program_knobs(const struct target *target, size_t index)
{
    return index < target->program_knobs.count ? target->program_knobs.items[index] : NULL;
}

unsigned target_lacking(const struct target *target)
{
    ARENA_SCOPED(arena);
    unsigned lacking = 0;
    const char *lists[] = {target->definition->unsupported, target->definition->program.lacks};
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        for (const char **name = words_of(&arena, lists[index]); *name != NULL; name++)
            lacking |= feature_ability(*name);
    return lacking;
}

bool target_follows_coreclr(const struct target *target)
{
    return target->definition->program.follows_coreclr;
}

const char *target_reference_name(const struct target *target)
{
    const char *name = target->definition->program.reference_name;
    return name == NULL ? "the reference" : name;
}

uint64_t target_causes(const struct target *target)
{
    ARENA_SCOPED(arena);
    uint64_t causes = 0;
    for (const char **name = words_of(&arena, target->definition->causes); *name != NULL; name++)
        causes |= deviation_bit(deviation_find(*name));
    return causes;
}

bool target_check_knobs(const struct target *target, const char *const *knobs, GError **error)
{
    return definition_check_knobs(target->definition, knobs, error);
}

const char *target_knob_name(const struct target *target, size_t knob)
{
    return knob < target->definition->knobs.count ? target->definition->knobs.items[knob].name : NULL;
}

const char *target_knob_value(const struct target *target, size_t knob, size_t value)
{
    const struct variables *values = &target->definition->knobs.items[knob].values;
    return value < values->count ? values->items[value].name : NULL;
}
