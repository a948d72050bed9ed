#include "harnesses/fuzz/oracles/world.h"

#include "harnesses/fuzz/oracles/oracle.h"
#include "lib/base/embedded.h"
#include "lib/case/case.h"
#include "lib/typesystem/member.h"

extern const struct embedded_file embedded_core[];

struct core_library core_library_load(struct arena *arena)
{
    const struct lookup *lookup = lookup_open(arena, embedded_core[0].contents, NULL);
    ORACLE(lookup != NULL, "the core library opens");
    struct loader *loader = loader_create(arena, (struct loader_options){.core = lookup});
    struct loader_thread thread = {loader, &(struct sync_thread){.arena = arena}, LOADER_WORK};
    const struct assembly *assembly = loader_assembly(&thread, lookup);
    IMAGE_EACH (row, &lookup->image, TABLE_TYPE_DEF) {
        const struct type *type = type_from_token(&thread, assembly, row, (struct generic_context){0});
        ORACLE(type_load(&thread, type) == NULL, "the core library loads");
        type_prepare(&thread, type);
    }
    return (struct core_library){lookup, loader};
}

const struct world *world_open(struct arena *arena, struct core_library core, struct bytes file)
{
    struct test_case test_case;
    if (!case_decode(arena, file, &test_case, NULL))
        return NULL;
    struct world *world = ARENA_NEW(arena, struct world);
    world->core = core;
    world->main = lookup_open(arena, test_case.assembly.contents, NULL);
    if (world->main == NULL)
        return NULL;
    world->schedule = test_case.schedule;
    VECTOR_EACH (reference, test_case.references) {
        const struct lookup *lookup = lookup_open(arena, reference->contents, NULL);
        if (lookup != NULL)
            VECTOR_PUSH(arena, world->references, lookup);
    }
    return world;
}

const struct lookup *world_resolve(void *context, struct bytes name)
{
    static const char *const core_names[] = {"mscorlib", "System.Runtime", "System.Private.CoreLib", "netstandard",
                                             "System.Console"};
    const struct world *world = context;
    for (size_t index = 0; index < COUNT_OF(core_names); index++)
        if (assembly_names_equal(name, bytes_of(core_names[index])))
            return world->core.lookup;
    if (assembly_names_equal(name, image_name(&world->main->image)))
        return world->main;
    VECTOR_EACH (reference, world->references)
        if (assembly_names_equal(name, image_name(&(*reference)->image)))
            return *reference;
    return NULL;
}

struct loader *world_loader(struct arena *arena, const struct world *world)
{
    return loader_create(arena, (struct loader_options){.core = world->core.lookup,
                                                        .resolve = world_resolve,
                                                        .context = (void *)world,
                                                        .shared = world->core.loader});
}
