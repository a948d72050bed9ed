/* Drives type loading and method-table resolution. */
#include "harnesses/fuzz/oracles/dispatch.h"
#include "harnesses/fuzz/oracles/oracle.h"

static struct arena core_arena;
static struct core_library core;

int LLVMFuzzerInitialize(int *argc UNUSED, char ***argv UNUSED)
{
    core = core_library_load(&core_arena);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dispatch_check(core, (struct bytes){data, size});
    return 0;
}
