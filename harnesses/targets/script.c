#include "harnesses/targets/script.h"

#include "harnesses/targets/packages.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/metadata/image.h"

enum { NAME_LIMIT = 1024, BYTES_PER_TIME_STEP = 256 << 10, MEMORY_PER_INPUT_BYTE = 256, NEWEST_MAJOR = 999 };

const char script_stack_limit[] = "ulimit -S -s 8192 2>/dev/null\n";

const char *script_quote(struct arena *arena, const char *text)
{
    if (text[0] != '\0' && text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./:,+")] == '\0')
        return text;
    g_autofree char *quoted = g_shell_quote(text);
    return arena_string(arena, bytes_of(quoted));
}

const char *script_folders(struct arena *arena, const struct target *target)
{
    struct buffer out = {.arena = arena};
    VECTOR_EACH (folder, target->folders)
        buffer_format(&out, "%s=%s\n", folder->name, script_quote(arena, folder->path));
    if (target->setup != NULL)
        buffer_format(&out, "SETUP=%s\n", script_quote(arena, target->setup));
    return buffer_string(&out);
}

const char *script_setup(struct arena *arena, const struct target *target)
{
    struct buffer out = {.arena = arena};
    for (const char **name = words_of(arena, target->definition->setup_files); *name != NULL; name++)
        buffer_format(&out, "cat >%s <<'END_OF_FILE'\n%sEND_OF_FILE\n", *name,
                      (const char *)setup_file(*name)->contents.data);
    buffer_format(&out, "%s\n", target->definition->setup_command);
    return buffer_string(&out);
}

const char *script_settings(struct arena *arena, const struct target *target, const char *const *knobs)
{
    struct buffer out = {.arena = arena};
    VECTOR_EACH (knob, target->definition->knobs)
        buffer_format(&out, "%s=%s\n", knob->name, script_quote(arena, knob_choice(knob, knobs)->value));
    VECTOR_EACH (variable, target->definition->environment)
        buffer_format(&out, "export %s=\"%s\"\n", variable->name, variable->value);
    return buffer_string(&out);
}

const char *script_file_name(struct arena *arena, const char *name)
{
    char *copy = arena_string(arena, bytes_of(name));
    for (char *at = strrchr(copy, '.'); at != NULL && *at != '\0'; at++)
        *at = g_ascii_tolower(*at);
    return copy;
}

/* The assembly's own name where that is plain text, or else nothing. */
static const char *simple_name(struct arena *arena, const struct image *image)
{
    struct bytes name = image == NULL ? BYTES("") : image_name(image);
    return name.size > 0 && name.size <= NAME_LIMIT && bytes_are(name, text_line(arena, name))
               ? arena_string(arena, name)
               : "";
}

const char *script_case(struct arena *arena, const struct target *target, const struct test_case *test_case)
{
    struct image image;
    bool readable = image_open(&image, test_case->assembly.contents, NULL);
    struct buffer out = {.arena = arena};
    buffer_format(&out, "ASSEMBLY=%s NAME=%s LIBRARY=%s\n",
                  script_quote(arena, script_file_name(arena, test_case->assembly.name)),
                  script_quote(arena, simple_name(arena, readable ? &image : NULL)),
                  readable && image.pe.header.entry_point.value != 0 ? "" : "yes");
    const char *flag = target->definition->reference_flag;
    if (test_case->references.count == 0)
        return buffer_string(&out);
    buffer_text(&out, "set --");
    VECTOR_EACH (reference, test_case->references)
        buffer_format(&out, "%s%s %s", flag == NULL ? "" : " ", flag == NULL ? "" : flag,
                      script_quote(arena, arena_format(arena, "case/%s", script_file_name(arena, reference->name))));
    buffer_text(&out, "\n");
    return buffer_string(&out);
}

static const char *continued(struct arena *arena, const char *text)
{
    if (text == NULL)
        return NULL;
    g_autoptr(GString) lines = g_string_new(text);
    g_string_replace(lines, "\n", " \\\n    ", 0);
    return arena_string(arena, bytes_of(lines->str));
}

const char *script_command(struct arena *arena, const struct target *target, enum stage stage)
{
    return continued(arena, target->definition->commands[stage]);
}

const char *script_build(struct arena *arena, const struct target *target, enum stage stage)
{
    const struct definition *definition = target->definition;
    const char *command = definition->program.commands[stage];
    return continued(arena, command != NULL ? command : definition->commands[stage]);
}

const char *script_major(struct arena *arena, const struct target *target)
{
    return arena_format(arena, "MAJOR=%lu\n",
                        target->version == NULL ? NEWEST_MAJOR : strtoul(target->version, NULL, 10));
}

const char *script_functions(struct arena *arena, const struct target *target)
{
    const char *functions = target->definition->program.functions;
    return functions == NULL ? "" : arena_format(arena, "%s\n", functions);
}

const char *script_execution(struct arena *arena, const struct target *target, enum side side)
{
    const struct program_format *program = &target->definition->program;
    return continued(arena, side == SIDE_TARGET ? program->commands[STAGE_RUN] : program->reference);
}

double script_seconds(const struct target *target, const struct test_case *test_case)
{
    size_t steps = 1 + case_size(test_case) / BYTES_PER_TIME_STEP;
    return (double)(target->definition->seconds * steps);
}

uint64_t script_megabytes(const struct target *target, const struct test_case *test_case)
{
    return target->definition->megabytes + (case_size(test_case) * MEMORY_PER_INPUT_BYTE >> 20);
}
