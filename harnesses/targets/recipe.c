#include "harnesses/targets/recipe.h"

#include "harnesses/targets/execution.h"
#include "harnesses/targets/script.h"
#include "lib/base/buffer.h"

static void add_copy(struct buffer *out, const struct test_case *test_case, const char *name)
{
    struct arena *arena = out->arena;
    const char *seen = script_file_name(arena, name), *from = arena_format(arena, "case/%s", seen);
    VECTOR_EACH (upgrade, test_case->upgrades)
        if (strcmp(upgrade->name, name) == 0)
            from = arena_format(arena, "case/upgrades/%s", name);
    buffer_format(out, "cp %s %s\n", script_quote(arena, from),
                  script_quote(arena, arena_format(arena, "running/%s", seen)));
}

static const char *running_files(struct arena *arena, const struct target *target, const struct test_case *test_case)
{
    struct test_case running = case_at_run_time(arena, test_case);
    struct buffer out = {.arena = arena};
    buffer_text(&out, "mkdir running\n");
    add_copy(&out, test_case, running.assembly.name);
    VECTOR_EACH (reference, running.references)
        add_copy(&out, test_case, reference->name);
    if (target->definition->program.links_upgrades && test_case->upgrades.count != 0)
        buffer_text(&out, "mv case original && cp -R running case\n");
    return buffer_string(&out);
}

struct recipe recipe_for(struct arena *arena, const struct target *target, const char *const *knobs,
                         const struct test_case *test_case, const struct outcome *outcome)
{
    const struct program_format *program = &target->definition->program;
    bool can_run = program->commands[STAGE_RUN] != NULL && program->reference != NULL;
    bool runs = can_run && outcome->verdict == VERDICT_WRONG_RESULT;
    bool is_program = runs || (can_run && g_str_has_prefix(outcome->output, BUILD_HEADING));
    struct test_case input = is_program ? execution_input(arena, target, test_case) : *test_case;
    struct recipe recipe = {
        .target = runs ? target->equipped : target,
        .files = is_program ? running_files(arena, target, test_case) : "",
        .variables = arena_format(arena, "%s%s%s", script_case(arena, target, &input),
                                  script_settings(arena, target, knobs), is_program ? script_major(arena, target) : ""),
        .functions = runs ? script_functions(arena, target) : "",
    };
    for (enum stage stage = 0; stage < (is_program ? STAGE_RUN : STAGE_COUNT); stage++) {
        const char *command = is_program ? script_build(arena, target, stage) : script_command(arena, target, stage);
        if (command != NULL)
            VECTOR_PUSH(arena, recipe.builds, (struct step){stage_names[stage], command});
    }
    if (runs) {
        VECTOR_PUSH(arena, recipe.runs, (struct step){"reference", script_execution(arena, target, SIDE_REFERENCE)});
        VECTOR_PUSH(arena, recipe.runs, (struct step){"target", script_execution(arena, target, SIDE_TARGET)});
    }
    return recipe;
}
