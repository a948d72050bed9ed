#include "lib/typesystem/deviation.h"

#include <string.h>

const struct deviation_text deviation_texts[] = {{0}};
const size_t deviation_count = 0;

const struct deviation_text *deviation_find(const char *name)
{
    for (size_t index = 0; index < deviation_count; index++)
        if (strcmp(deviation_texts[index].name, name) == 0)
            return &deviation_texts[index];
    return NULL;
}
