#include "lib/program/program.h"

#include "lib/metadata/flags.h"

#include <ctype.h>

struct bytes observation_kind(struct bytes name)
{
    size_t letters = 0;
    while (letters < name.size && islower(name.data[letters]))
        letters++;
    bool fits = letters + 1 < name.size && name.data[letters] == '_';
    for (size_t index = letters + 1; fits && index < name.size; index++)
        fits = isdigit(name.data[index]);
    return fits ? bytes_slice(name, 0, letters) : BYTES("");
}

struct observations program_observations(struct arena *arena, const struct lookup *lookup)
{
    const struct image *image = &lookup->image;
    struct observations observations = {0};
    struct token type = lookup_type(lookup, TOKEN_NIL, BYTES(""), BYTES(PROGRAM_CLASS));
    if (token_table(type) != TABLE_TYPE_DEF || token_row(type) <= 1) /* row 1 holds the global methods */
        return observations;
    struct span methods = lookup_members(lookup, type, TYPE_DEF_METHOD_LIST);
    for (uint32_t index = 0; index < methods.count; index++) {
        struct token method = span_at(methods, index);
        struct bytes name = image_string(image, method, METHOD_DEF_NAME), kind = observation_kind(name);
        if (kind.size != 0 && image_cell(image, method, METHOD_DEF_FLAGS) & METHOD_STATIC &&
            bytes_equal(image_blob(image, method, METHOD_DEF_SIGNATURE), BYTES("\x00\x00\x08")))
            VECTOR_PUSH(arena, observations,
                        (struct observation){method, arena_string(arena, name), arena_string(arena, kind)});
    }
    return observations;
}

static const struct lookup *resolve(void *context, struct bytes name)
{
    const struct program *program = context;
    VECTOR_EACH (file, program->files)
        if (assembly_names_equal(name, image_name(&(*file)->image)))
            return *file;
    return program->framework.resolve(program->framework.context, name);
}

struct program *program_open(struct arena *arena, struct loader_options framework, const struct test_case *test_case)
{
    struct program *program = ARENA_NEW(arena, struct program);
    *program = (struct program){.arena = arena, .framework = framework};
    struct test_case running = case_at_run_time(arena, test_case);
    for (size_t index = 0; index <= running.references.count; index++) {
        struct case_file file = index == 0 ? running.assembly : running.references.items[index - 1];
        const struct lookup *lookup = lookup_open(arena, file.contents, NULL);
        if (lookup == NULL)
            return NULL;
        VECTOR_PUSH(arena, program->files, lookup);
    }
    program->options = framework;
    program->options.resolve = resolve;
    program->options.context = program;
    struct sync_thread *sync = ARENA_NEW(arena, struct sync_thread);
    sync->arena = arena;
    program->thread = (struct loader_thread){loader_create(arena, program->options), sync, LOADER_WORK};
    program->assembly = loader_assembly(&program->thread, program->files.items[0]);
    program->observations = program_observations(arena, program->files.items[0]);
    return program;
}
