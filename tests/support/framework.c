#include "tests/support/framework.h"

#include "harnesses/targets/target.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static struct references *references;

int test_framework_open(UNUSED void **state)
{
    struct catalog *catalog = catalog_open(NULL);
    const struct target *target = catalog == NULL ? NULL : catalog_find(catalog, "coreclr", NULL);
    if (target != NULL && target_missing(target) == NULL)
        references = references_open(target_framework(target), NULL, NULL);
    catalog_close(catalog);
    return references == NULL && getenv("CI") != NULL;
}

int test_framework_close(UNUSED void **state)
{
    references_close(references);
    return 0;
}

struct references *test_framework(void)
{
    if (references == NULL)
        skip();
    return references;
}
