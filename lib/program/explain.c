/* Searches the sets of switches, smallest first. A switch that a prediction never asks about cannot change it. */
#include "lib/program/explain.h"

#include "lib/program/predict.h"

enum { COMBINATION_LIMIT = 3 };

struct prediction {
    uint64_t deviations;
    uint64_t asked; /* the known ones that the model asked about */
    struct answers answers;
};

struct explainer {
    struct arena *arena;
    struct loader_options framework;
    struct test_case test_case;
    uint64_t known;
    VECTOR(struct prediction) predictions;
};

struct question {
    struct explainer *explainer;
    size_t observation;
    const struct answer *actual;
};

struct explainer *explainer_open(struct arena *arena, struct loader_options framework,
                                 const struct test_case *test_case, uint64_t known)
{
    struct explainer *explainer = ARENA_NEW(arena, struct explainer);
    *explainer = (struct explainer){.arena = arena, .framework = framework, .test_case = *test_case, .known = known};
    return explainer;
}

static struct prediction predict(struct explainer *explainer, uint64_t deviations)
{
    VECTOR_EACH (prediction, explainer->predictions)
        if (prediction->deviations == deviations)
            return *prediction;

    ARENA_SCOPED(scratch);
    struct prediction prediction = {.deviations = deviations};
    struct loader_options options = explainer->framework;
    options.deviations = deviations;
    options.asked = &prediction.asked;
    struct program *program = program_open(&scratch, options, &explainer->test_case);
    if (program != NULL)
        prediction.answers = answers_copy(explainer->arena, program_predict(program, NULL));
    prediction.asked &= explainer->known;
    VECTOR_PUSH(explainer->arena, explainer->predictions, prediction);
    return prediction;
}

static struct answer answer_with(const struct question *question, uint64_t deviations)
{
    struct answers answers = predict(question->explainer, deviations).answers;
    return question->observation < answers.count ? answers.items[question->observation]
                                                 : (struct answer){.kind = ANSWER_NONE, .text = ""};
}

static bool stands_for(const char *reason, const struct answer *wanted)
{
    static const char *const load_exceptions[] = {"System.TypeLoadException",       "System.MissingMethodException",
                                                  "System.MissingFieldException",   "System.IO.FileNotFoundException",
                                                  "System.BadImageFormatException", "System.InvalidProgramException"};
    if (wanted->kind == ANSWER_EXCEPTION && strcmp(reason, DEVIATION_ANY_LOAD_EXCEPTION) == 0)
        for (size_t index = 0; index < COUNT_OF(load_exceptions); index++)
            if (strcmp(wanted->text, load_exceptions[index]) == 0)
                return true;
    return strcmp(reason, DEVIATION_ANY_END) == 0 ||
           (wanted->kind != ANSWER_STOP && strcmp(reason, DEVIATION_ANY_ANSWER) == 0);
}

/* The model can tell that a process stops, but not in which words, nor whether a wild pointer is taken for null. */
static bool gives(const struct question *question, uint64_t deviations, const struct answer *wanted)
{
    struct answer answer = answer_with(question, deviations);
    /* Once a switch has made the code take one type for another, anything can happen. */
    if (answer.kind == ANSWER_NONE && strstr(answer.text, "of the wrong type") != NULL)
        return deviations != 0 && answer_with(question, 0).kind != ANSWER_NONE;
    if (answer.kind == ANSWER_NONE)
        return stands_for(answer.text, wanted);
    if (answer.kind == ANSWER_STOP)
        return wanted->kind == ANSWER_STOP ||
               (wanted->kind == ANSWER_EXCEPTION && strcmp(wanted->text, "System.NullReferenceException") == 0);
    return answer_equal(&answer, wanted);
}

static uint64_t first_of(uint64_t set)
{
    return set & -set;
}

/* `chosen` and `count` more switches with which the model gives the actual answer, or 0. */
static uint64_t complete(const struct question *question, uint64_t chosen, unsigned count)
{
    if (count == 0)
        return gives(question, chosen, question->actual) ? chosen : 0;
    uint64_t found = 0;
    for (uint64_t left = predict(question->explainer, chosen).asked & ~chosen; left != 0 && found == 0;
         left ^= first_of(left))
        found = complete(question, chosen | first_of(left), count - 1);
    return found;
}

const struct deviation_text *explainer_blame(struct explainer *explainer, size_t observation,
                                             const struct answer *actual)
{
    struct question question = {explainer, observation, actual};
    if (explainer->known == 0 || actual->kind == ANSWER_NONE || gives(&question, 0, actual))
        return NULL;
    for (unsigned count = 1; count <= COMBINATION_LIMIT; count++) {
        uint64_t needed = complete(&question, 0, count);
        if (needed != 0)
            return &deviation_texts[63 - __builtin_clzll(needed)];
    }
    return NULL;
}
