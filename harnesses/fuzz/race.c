/* Lookups, type loads and dispatch on several threads, under the simulated server GC. */
#include "harnesses/fuzz/oracles/race.h"
#include "harnesses/fuzz/oracles/oracle.h"
#include "harnesses/gcsim/faults.h"

#include <stdio.h>
#include <stdlib.h>

static struct arena core_arena;
static struct core_library core;
static struct gc *gc;

#ifdef AOTSTRESS_PLANTED_FAULTS
static void answer_fault_request(void)
{
    const char *request = getenv(FAULT_VARIABLE);
    if (request == NULL || request[0] == '\0' || fault_selected() != FAULT_NONE)
        return;
    if (strcmp(request, FAULT_LIST_REQUEST) != 0) {
        fputs(FAULT_VARIABLE " names no planted fault; set it to " FAULT_LIST_REQUEST " to see them\n", stderr);
        exit(2);
    }
    for (enum fault fault = 0; fault < FAULT_NONE; fault++)
        puts(fault_name(fault));
    exit(0);
}
#endif

int LLVMFuzzerInitialize(int *argc UNUSED, char ***argv UNUSED)
{
#ifdef AOTSTRESS_PLANTED_FAULTS
    answer_fault_request();
#endif
    core = core_library_load(&core_arena);
    gc = gc_create();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    race_run(gc, core, (struct bytes){data, size});
    return 0;
}
