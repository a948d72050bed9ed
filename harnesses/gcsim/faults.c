#include "harnesses/gcsim/faults.h"

#ifdef AOTSTRESS_PLANTED_FAULTS

#include <stdlib.h>
#include <string.h>

const char *fault_name(enum fault fault)
{
    static const char *const names[FAULT_NONE] = {
        [FAULT_SIGNED_BARRIER] = "signed-barrier", /* dotnet/runtime#74375 */
    };
    return names[fault];
}

enum fault fault_selected(void)
{
    const char *name = getenv(FAULT_VARIABLE);
    for (enum fault fault = 0; name != NULL && fault < FAULT_NONE; fault++)
        if (strcmp(name, fault_name(fault)) == 0)
            return fault;
    return FAULT_NONE;
}

#endif
