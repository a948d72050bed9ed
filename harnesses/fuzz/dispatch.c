/* Drives type loading and method-table resolution. */
#include "harnesses/fuzz/oracles/dispatch.h"
#include "harnesses/fuzz/oracles/oracle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct arena arena;
    static struct core_library core;
    if (core.loader == NULL)
        core = core_library_load(&arena);
    dispatch_check(core, (struct bytes){data, size});
    return 0;
}
