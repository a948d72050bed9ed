/* rewrite FILE: reads an assembly into the editable module, and writes it to standard output. */
#include "harnesses/targets/files.h"
#include "lib/metadata/module.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    ARENA_SCOPED(arena);
    if (argc != 2)
        return 2;
    g_autoptr(GBytes) file = file_map(argv[1], NULL);
    struct error error = {.reason = "cannot be opened"};
    const struct module *module = file == NULL ? NULL : module_read(&arena, bytes_of_gbytes(file), &error);
    if (module == NULL) {
        fprintf(stderr, "%s: %s\n", argv[1], error.reason);
        return 1;
    }
    struct bytes written = module_write(&arena, module);
    return fwrite(written.data, 1, written.size, stdout) != written.size;
}
