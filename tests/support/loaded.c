#include "tests/support/loaded.h"

#include "tests/support/sketch.h"
#include "tests/support/unit.h"

struct core_library loaded_core(void)
{
    static struct arena arena;
    static struct core_library core;
    if (core.loader == NULL)
        core = core_library_load(&arena);
    return core;
}

struct loaded loaded_sketch(struct arena *arena, const char *text, const char *library)
{
    const struct world *world = world_open(arena, loaded_core(), sketch_case(arena, text, library));
    REQUIRE(world != NULL);
    struct sync_thread *sync = ARENA_NEW(arena, struct sync_thread);
    sync->arena = arena;
    struct loader_thread *thread = ARENA_NEW(arena, struct loader_thread);
    *thread = (struct loader_thread){world_loader(arena, world), sync, LOADER_WORK};
    return (struct loaded){arena, thread, loader_assembly(thread, world->main)};
}

static const struct type *find_type(struct loaded loaded, struct bytes name)
{
    static const char *const words[] = {
        [ELEMENT_I4] = "int", [ELEMENT_U4] = "uint", [ELEMENT_STRING] = "string", [ELEMENT_OBJECT] = "object"};
    for (enum element element = 0; element < COUNT_OF(words); element++)
        if (words[element] != NULL && bytes_are(name, words[element]))
            return type_builtin(loaded.thread, element);
    const struct image *image = &loaded.app->lookup->image;
    IMAGE_EACH (row, image, TABLE_TYPE_DEF)
        if (bytes_equal(image_string(image, row, TYPE_DEF_NAME), name))
            return type_from_token(loaded.thread, loaded.app, row, (struct generic_context){0});
    const struct type *type = type_core(loaded.thread, "System.Collections.Generic", arena_string(loaded.arena, name));
    assert_null(type->failure);
    return type;
}

static const struct type *read_type(struct loaded loaded, const char **text)
{
    struct bytes name = {(const uint8_t *)*text, strcspn(*text, "<>[")};
    const struct type *type = find_type(loaded, name);
    *text += name.size;
    if (**text == '<') {
        ++*text;
        const struct type *argument = read_type(loaded, text);
        type = type_instantiate(loaded.thread, type, (struct type_list){&argument, 1});
        ++*text;
    }
    for (; **text == '['; *text += 2)
        type = type_compose(loaded.thread, KIND_VECTOR, type, 0);
    return type;
}

const struct type *loaded_type(struct loaded loaded, const char *name)
{
    return read_type(loaded, &name);
}

const struct method *loaded_method(struct loaded loaded, const char *type, const char *name)
{
    const struct type *owner = loaded_type(loaded, type);
    struct method_list methods = type_methods(loaded.thread, owner);
    uint32_t index = 0;
    while (index < methods.count && !bytes_are(methods.items[index]->name, name))
        index++;
    REQUIRE(index < methods.count);
    return method_on(loaded.thread, methods.items[index], owner);
}
