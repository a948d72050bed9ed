/* Writes one mutant, for tests that need a failing input. Usage: mutant FILE OPERATOR SEED OUT */
#include "corpora/mutate/mutate.h"
#include "harnesses/targets/files.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    ARENA_SCOPED(arena);
    g_autoptr(GBytes) file = argc == 5 ? file_map(argv[1], NULL) : NULL;
    if (file == NULL)
        return fputs("usage: mutant FILE OPERATOR SEED OUT\n", stderr), 2;
    struct bytes parent = bytes_of_gbytes(file);
    struct mutant mutant;
    for (size_t index = 0; index < mutate_operator_count(); index++) {
        struct mutation_request request = {parent, module_read(&arena, parent, NULL), NULL, 1, (int)index};
        if (strcmp(mutate_operator_name(index), argv[2]) == 0 &&
            mutate(&arena, &request, &(struct rng){g_ascii_strtoull(argv[3], NULL, 10)}, &mutant))
            return !file_replace(argv[4], mutant.assembly, NULL);
    }
    return fprintf(stderr, "%s does not apply\n", argv[2]), 1;
}
