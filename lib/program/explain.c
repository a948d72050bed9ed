/* Searches the sets of switches, smallest first. A switch that a prediction never asks about cannot change it. */
#include "lib/program/explain.h"

#include "lib/program/predict.h"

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

static struct answers copy_answers(struct arena *arena, struct answers answers)
{
    answers.items = arena_copy(arena, answers.items, answers.count * sizeof *answers.items);
    VECTOR_EACH (answer, answers)
        if (answer->text != NULL)
            answer->text = arena_string(arena, bytes_of(answer->text));
    return answers;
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
        prediction.answers = copy_answers(explainer->arena, program_predict(program, NULL));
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
    return wanted->kind != ANSWER_STOP && strcmp(reason, DEVIATION_ANY_ANSWER) == 0;
}

/* The model can tell that a process stops, but not in which words. */
static bool gives(const struct question *question, uint64_t deviations, const struct answer *wanted)
{
    struct answer answer = answer_with(question, deviations);
    if (answer.kind == ANSWER_NONE)
        return stands_for(answer.text, wanted);
    return wanted->kind == ANSWER_STOP ? answer.kind == ANSWER_STOP : answer_equal(&answer, wanted);
}

static uint64_t first_of(uint64_t set)
{
    return set & -set;
}

/* `chosen` and one more switch, or 0 if none is enough. */
static uint64_t add_one(const struct question *question, uint64_t chosen)
{
    for (uint64_t left = predict(question->explainer, chosen).asked & ~chosen; left != 0; left ^= first_of(left))
        if (gives(question, chosen | first_of(left), question->actual))
            return chosen | first_of(left);
    return 0;
}

/* One switch leads away from CoreCLR's answer, and another goes on from there. */
static uint64_t find_pair(const struct question *question)
{
    struct answer exact = answer_with(question, 0);
    uint64_t pair = 0;
    for (uint64_t left = predict(question->explainer, 0).asked; left != 0 && pair == 0; left ^= first_of(left))
        if (!gives(question, first_of(left), &exact))
            pair = add_one(question, first_of(left));
    return pair;
}

/* All known switches, less those that the answer does not need. */
static uint64_t find_many(const struct question *question)
{
    uint64_t needed = question->explainer->known;
    if (!gives(question, needed, question->actual))
        return 0;
    needed = predict(question->explainer, needed).asked;
    for (uint64_t left = needed; left != 0; left ^= first_of(left))
        if (gives(question, needed ^ first_of(left), question->actual))
            needed ^= first_of(left);
    return needed;
}

const struct deviation_text *explainer_blame(struct explainer *explainer, size_t observation,
                                             const struct answer *actual)
{
    struct question question = {explainer, observation, actual};
    if (explainer->known == 0 || actual->kind == ANSWER_NONE || gives(&question, 0, actual))
        return NULL;
    uint64_t needed = add_one(&question, 0);
    if (needed == 0)
        needed = find_pair(&question);
    if (needed == 0)
        needed = find_many(&question);
    return needed == 0 ? NULL : &deviation_texts[__builtin_ctzll(needed)];
}
