/* write_programs FRAMEWORK SEED COUNT [FAMILY [FOLDER]]
 * Generates COUNT programs from SEED on, of FAMILY or `any`, and writes each to FOLDER/SEED.dll. Prints the rule that
 * each repaired program broke, then the totals. */
#include "corpora/generate/generate.h"
#include "harnesses/targets/references.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct totals {
    size_t classes[CLASS_MALFORMED + 1], repaired, lost;
};

static bool write_program(const struct generate_request *request, const char *folder, struct totals *totals,
                          GError **error)
{
    ARENA_SCOPED(arena);
    struct generated generated;
    bool made = generate_program(&arena, request, &generated);
    if (generated.fault != NULL)
        printf("%" G_GUINT64_FORMAT " %s: %s\n", request->seed, generated.family, generated.fault);
    totals->lost += !made;
    totals->repaired += made && generated.repairs != 0;
    totals->classes[generated.case_class] += made;
    return !made || folder == NULL ||
           file_replace(arena_format(&arena, "%s/%" G_GUINT64_FORMAT ".dll", folder, request->seed),
                        case_encode(&arena, &generated.test_case), error);
}

static bool write_all(int count, char **arguments, struct references *references, GError **error)
{
    struct generate_request request = {.framework = references_framework(references),
                                       .seed = strtoull(arguments[2], NULL, 0),
                                       .family = count > 4 && strcmp(arguments[4], "any") != 0 ? arguments[4] : NULL};
    const char *folder = count > 5 ? arguments[5] : NULL;
    if (folder != NULL && !folder_create(folder, error))
        return false;
    struct totals totals = {0};
    size_t wanted = strtoul(arguments[3], NULL, 0);
    clock_t start = clock();
    for (size_t index = 0; index < wanted; index++, request.seed++)
        if (!write_program(&request, folder, &totals, error))
            return false;
    printf("%zu valid, %zu skewed, %zu repaired, %zu lost; %.0f microseconds each\n", totals.classes[CLASS_VALID],
           totals.classes[CLASS_SKEWED], totals.repaired, totals.lost,
           (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC / (double)size_max(wanted, 1));
    return true;
}

int main(int count, char **arguments)
{
    if (count < 4) {
        g_printerr("usage: write_programs FRAMEWORK SEED COUNT [FAMILY [FOLDER]]\n");
        return 2;
    }
    g_autoptr(GError) error = NULL;
    struct references *references = references_open((const char *[]){arguments[1], NULL}, NULL, &error);
    bool written = references != NULL && write_all(count, arguments, references, &error);
    if (references != NULL)
        references_close(references);
    if (!written)
        g_printerr("%s\n", error->message);
    return !written;
}
