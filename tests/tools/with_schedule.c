/* with_schedule FILE BYTE...: prints the case with a schedule of these decimal bytes. */
#include "harnesses/targets/files.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    ARENA_SCOPED(arena);
    struct test_case test_case;
    g_autoptr(GBytes) file = argc < 3 ? NULL : file_map_case(&arena, argv[1], &test_case, NULL);
    if (file == NULL) {
        fputs("usage: with_schedule FILE BYTE...\n", stderr);
        return 2;
    }
    uint8_t *schedule = ARENA_ARRAY(&arena, uint8_t, argc);
    for (int i = 2; i < argc; i++)
        schedule[i - 2] = (uint8_t)g_ascii_strtoull(argv[i], NULL, 10);
    test_case.schedule = (struct bytes){schedule, (size_t)argc - 2};
    struct bytes encoded = case_encode(&arena, &test_case);
    return fwrite(encoded.data, encoded.size, 1, stdout) != 1;
}
