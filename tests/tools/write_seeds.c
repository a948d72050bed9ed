/* write_seeds: writes every seed, the derived ones too, into the current folder. */
#include "corpora/seeds.h"
#include "harnesses/targets/files.h"

int main(void)
{
    ARENA_SCOPED(arena);
    for (const struct embedded_file *seed = seeds_all(&arena); seed->name != NULL; seed++) {
        g_autoptr(GError) error = NULL;
        if (!file_replace(seed->name, seed->contents, &error)) {
            g_printerr("%s\n", error->message);
            return 1;
        }
    }
    return 0;
}
