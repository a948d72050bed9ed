#include "harnesses/fuzz/oracles/oracle.h"

#include <stdio.h>
#include <stdlib.h>

void oracle_fail(const char *claim)
{
    fprintf(stderr, "oracle: %s\n", claim);
    abort();
}
