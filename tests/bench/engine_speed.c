/* Runs one harness on one engine, from the seeds, as a campaign would.
 * Usage: engine_speed HARNESS libfuzzer|afl SECONDS FOLDER. Prints the runs a second, the inputs kept and the failures,
 * which it saves in FOLDER. Exits with 1 if there is one. */
#include "campaign/engines.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 5)
        return fputs("usage: engine_speed HARNESS libfuzzer|afl SECONDS FOLDER\n", stderr), 2;
    ARENA_SCOPED(arena);
    struct parents parents;
    g_autoptr(GError) error = NULL;
    const char *folder = arena_format(&arena, "%s/corpus", argv[4]);
    struct engine_slice slice = {
        .engine = strcmp(argv[2], "afl") == 0 ? ENGINE_AFL : ENGINE_LIBFUZZER,
        .harness = argv[1],
        .seconds = g_ascii_strtod(argv[3], NULL),
        .seed = g_random_int(),
        .parents = &parents,
    };
    struct engine_result result;
    double started = clock_seconds();
    if (!parents_open(&parents, (const char *[]){NULL}, NULL, &error) || !folder_create(folder, &error) ||
        (slice.corpus = corpus_open(folder, &error)) == NULL || !engine_run(&arena, &slice, &result, &error))
        return fprintf(stderr, "%s\n", error->message), 2;
    if (result.problem != NULL)
        return fprintf(stderr, "%s\n", result.problem), 2;
    printf("%.0f %zu %zu\n", (double)result.runs / (clock_seconds() - started), corpus_count(slice.corpus),
           result.failures.count);
    for (size_t index = 0; index < result.failures.count; index++)
        file_replace(arena_format(&arena, "%s/failure-%zu.case", argv[4], index), result.failures.items[index], NULL);
    corpus_close(slice.corpus);
    parents_close(&parents);
    return result.failures.count != 0;
}
