#include "lib/typesystem/check/check.h"

const char *class_name(enum case_class case_class)
{
    static const char *const names[] = {"valid", "skewed", "malformed"};
    return names[case_class];
}
