/* shrink_suspects TARGET FAMILY SEED COUNT LIMIT known|unknown [FOLDER]
 * Tries COUNT programs from SEED on, of FAMILY or `any`, and shrinks up to LIMIT wrong results among them, with the
 * target's causes known or not. Prints a JSON line for each, and one with the totals. With a FOLDER, each also runs
 * alone, and FOLDER gets SEED.dll as it was generated and SEED.zip. */
#include "campaign/sighting.h"
#include "corpora/generate/generate.h"
#include "lib/program/driver.h"
#include "lib/program/predict.h"
#include "minimizer/archive.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* So that one frequent signature leaves room for the others. */
enum { SIGNATURE_LIMIT = 2 };

struct origin {
    uint64_t seed;
    const char *family;
    struct test_case test_case;
};

struct survey {
    struct arena arena;
    struct program_shrink_request request;
    VECTOR(struct suspect) suspects;
    VECTOR(struct origin) origins; /* by suspect */
    struct map signatures;
};

static struct program *open_case(struct survey *survey, const struct test_case *test_case)
{
    return program_open(&survey->arena, references_framework(survey->request.subject->references), test_case);
}

static void take_suspect(struct survey *survey, const struct trial *trial, struct origin origin)
{
    struct sightings sightings = sightings_of(&survey->arena, survey->request.subject, survey->request.known, trial);
    const struct sighting *first = sightings.items;
    if (sightings.count == 0 || first->blames_model ||
        (*map_slot(&survey->signatures, bytes_of(first->signature), (uintptr_t)first->cause))++ >= SIGNATURE_LIMIT)
        return;
    struct suspect suspect = {trial->test_case, first->observation, trial->expected.items[first->observation],
                              trial->actual.items[first->observation], .cause = first->cause};
    VECTOR_PUSH(&survey->arena, survey->suspects, suspect);
    VECTOR_PUSH(&survey->arena, survey->origins, origin);
}

static void find_suspects(struct survey *survey, struct generate_request request, size_t count, size_t limit)
{
    struct arena *arena = &survey->arena;
    VECTOR(struct trial) trials = {0};
    struct origin *origins = ARENA_ARRAY(arena, struct origin, count);
    for (size_t index = 0; index < count; index++, request.seed++) {
        struct generated made;
        if (!generate_program(arena, &request, &made))
            continue;
        origins[trials.count] = (struct origin){request.seed, made.family, made.test_case};
        VECTOR_PUSH(
            arena, trials,
            (struct trial){made.test_case, .predicted = program_predict(open_case(survey, &made.test_case), NULL)});
    }
    trials_run(survey->request.crew, arena, survey->request.subject, survey->request.options, trials.items,
               trials.count);
    for (size_t index = 0; index < trials.count && survey->suspects.count < limit; index++)
        if (trials.items[index].outcome.verdict == VERDICT_WRONG_RESULT)
            take_suspect(survey, &trials.items[index], origins[index]);
}

/* Without each assembly's <Module>, and without the upgrades. */
static json_int_t count_types(struct survey *survey, const struct test_case *test_case)
{
    json_int_t types = 0;
    const struct program *program = open_case(survey, test_case);
    VECTOR_EACH (file, program->files)
        types += image_count(&(*file)->image, TABLE_TYPE_DEF) - 1;
    return types;
}

static void print(json_t *line)
{
    json_dumpf(line, stdout, JSON_REAL_PRECISION(3));
    putchar('\n');
    json_decref(line);
}

static bool keep(struct survey *survey, size_t index, const char *folder)
{
    struct arena *arena = &survey->arena;
    const struct origin *origin = &survey->origins.items[index];
    const char *path = arena_format(arena, "%s/%" G_GUINT64_FORMAT, folder, origin->seed);
    struct test_case generated = driver_add(arena, &origin->test_case);
    struct repro repro;
    return folder_create(folder, NULL) &&
           file_replace(arena_format(arena, "%s.dll", path), case_encode(arena, &generated), NULL) &&
           repro_of_suspect(arena, &survey->request, &survey->suspects.items[index], NULL, &repro) &&
           archive_pack(&repro, arena_format(arena, "%s.zip", path), NULL);
}

static void describe(struct survey *survey, size_t index, const char *folder)
{
    const struct suspect *suspect = &survey->suspects.items[index];
    const struct origin *origin = &survey->origins.items[index];
    struct test_case bare = driver_remove(&survey->arena, &suspect->test_case);
    print(json_pack(
        "{sI ss ss ss? sb so si sI sI sI sI sI}", "seed", (json_int_t)origin->seed, "family", origin->family,
        "signature",
        answer_signature(open_case(survey, &bare), suspect->observation, &suspect->expected, &suspect->actual), "cause",
        suspect->cause == NULL ? NULL : suspect->cause->name, "lost", suspect->lost, "alone",
        folder == NULL ? json_null() : json_boolean(keep(survey, index, folder)), "rounds", (int)suspect->rounds,
        "types_before", count_types(survey, &origin->test_case), "types", count_types(survey, &bare), "rows_before",
        (json_int_t)case_rows(&origin->test_case), "rows", (json_int_t)case_rows(&bare), "files",
        (json_int_t)case_file_count(&bare)));
}

static void run_survey(struct survey *survey, char **arguments)
{
    const struct subject *subject = survey->request.subject;
    struct generate_request request = {.framework = references_framework(subject->references),
                                       .seed = strtoull(arguments[3], NULL, 0),
                                       .family = strcmp(arguments[2], "any") == 0 ? NULL : arguments[2],
                                       .lacking = target_lacking(subject->target)};
    find_suspects(survey, request, strtoul(arguments[4], NULL, 0), strtoul(arguments[5], NULL, 0));
    clock_t start = clock();
    size_t candidates =
        shrink_programs(&survey->arena, &survey->request, survey->suspects.items, survey->suspects.count);
    double own = (double)(clock() - start) / CLOCKS_PER_SEC, children = 0;
    for (size_t index = 0; index < survey->suspects.count; index++) {
        describe(survey, index, arguments[7]);
        children += survey->suspects.items[index].cpu_seconds;
    }
    print(json_pack("{sI sI sf sf}", "suspects", (json_int_t)survey->suspects.count, "candidates",
                    (json_int_t)candidates, "own_seconds", own, "target_seconds", children));
}

int main(int count, char **arguments)
{
    if (count < 7) {
        g_printerr("usage: shrink_suspects TARGET FAMILY SEED COUNT LIMIT known|unknown [FOLDER]\n");
        return 2;
    }
    g_autoptr(GError) error = NULL;
    struct catalog *catalog = catalog_open(&error);
    const struct target *target = catalog == NULL ? NULL : catalog_find(catalog, arguments[1], &error);
    struct subject *subject = target == NULL ? NULL : subject_open(catalog, target, NULL, &error);
    if (subject == NULL) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    struct survey survey = {.request = {crew_open(1),
                                        subject,
                                        {.generated = true},
                                        strcmp(arguments[6], "known") == 0 ? target_causes(target) : 0}};
    survey.signatures.arena = &survey.arena;
    run_survey(&survey, arguments);
    crew_close(survey.request.crew);
    arena_release(&survey.arena);
    subject_close(subject);
    catalog_close(catalog);
    return 0;
}
