/* What the checker and the model say of a variant. */
#include "minimizer/programs/variant.h"

#include "lib/program/explain.h"
#include "lib/program/predict.h"

static struct program *open_with(const struct variant *variant, const struct goal *goal, uint64_t deviations)
{
    struct loader_options framework = references_framework(goal->references);
    framework.deviations = deviations;
    return program_open(variant->draft.arena, framework, &variant->test_case);
}

static bool is_explained(const struct variant *variant, const struct goal *goal)
{
    if (goal->imitated == 0)
        return false;
    struct program *program = open_with(variant, goal, goal->imitated);
    const struct answer *wrong = &program_predict(program, NULL).items[variant->observation];
    if (!answers_differ(wrong, &variant->predicted.items[variant->observation]) ||
        (goal->actual_sort == NULL ? wrong->kind != ANSWER_STOP
                                   : strcmp(answer_sort(program, wrong), goal->actual_sort) != 0))
        return false;
    return goal->cause == NULL || explainer_blame(explainer_open(program->arena, references_framework(goal->references),
                                                                 &variant->test_case, goal->known),
                                                  variant->observation, wrong) == goal->cause;
}

/* NULL if the variant lacks the observation. */
static struct program *predict(struct variant *variant, const struct goal *goal)
{
    struct program *program = open_with(variant, goal, 0);
    if (program == NULL)
        return NULL;
    while (variant->observation < program->observations.count &&
           strcmp(program->observations.items[variant->observation].name, goal->observation) != 0)
        variant->observation++;
    if (variant->observation == program->observations.count)
        return NULL;
    variant->predicted = program_predict(program, NULL);
    VECTOR_EACH (answer, variant->predicted)
        variant->untold += answer->kind == ANSWER_NONE;
    return program;
}

/* The checker stops at a mismatch, which would hide a fault that an edit has made. So a skewed program is also checked
 * as it is built, before its upgrades; and if it is skewed even then, alone. */
static void check(struct variant *variant, const struct goal *goal)
{
    struct arena *arena = variant->draft.arena;
    struct test_case built = variant->test_case;
    built.upgrades.count = 0;
    variant->draft.report = references_check(goal->references, arena, &variant->test_case);
    variant->built_class = variant->draft.report.case_class;
    if (variant->built_class == CLASS_SKEWED && variant->test_case.upgrades.count != 0)
        variant->built_class = references_check(goal->references, arena, &built).case_class;
    if (variant->built_class == CLASS_SKEWED &&
        check_alone(arena, lookup_open(arena, built.assembly.contents, NULL)).case_class == CLASS_MALFORMED)
        variant->built_class = CLASS_MALFORMED;
}

void variant_measure(struct variant *variant, const struct goal *goal)
{
    predict(variant, goal);
    variant->explained = is_explained(variant, goal);
    check(variant, goal);
}

bool variant_passes(struct variant *variant, const struct variant *base, const struct goal *goal)
{
    struct program *program = predict(variant, goal);
    if (program == NULL)
        return false;
    const struct answer *answer = &variant->predicted.items[variant->observation];
    if (answer->kind == ANSWER_NONE || variant->untold > base->untold ||
        (goal->model_sort != NULL && strcmp(answer_sort(program, answer), goal->model_sort) != 0))
        return false;
    variant->explained = is_explained(variant, goal);
    if (goal->cause != NULL ? base->explained && !variant->explained : variant->explained && !base->explained)
        return false;
    check(variant, goal);
    /* Which mismatch with the upgrades the checker meets first does not matter. */
    unsigned flags = variant->built_class == CLASS_VALID ? PASS_MAY_UNMASK : 0;
    return variant->built_class <= base->built_class &&
           report_is_no_worse(&variant->draft.report, &base->draft.report, flags);
}

bool variant_start(struct arena *arena, const struct test_case *test_case, size_t observation,
                   const struct answer *actual, struct goal *goal, struct variant *variant)
{
    *variant = (struct variant){.draft = draft_of(arena, test_case), .observation = observation};
    variant->test_case = draft_finish(&variant->draft);
    variant->hash = case_hash(&variant->test_case);
    variant->weight = draft_weight(&variant->draft);
    struct program *program = open_with(variant, goal, 0);
    if (program == NULL || observation >= program->observations.count || variant->draft.files.items[0].module == NULL)
        return false;
    goal->observation = program->observations.items[observation].name;
    goal->actual_sort = actual->kind == ANSWER_STOP ? NULL : answer_sort(program, actual);
    /* A cause that is not enough alone works together with other known ones. */
    goal->imitated = goal->cause == NULL ? goal->known : deviation_bit(goal->cause);
    variant_measure(variant, goal);
    if (!variant->explained) {
        goal->imitated = goal->known;
        variant->explained = is_explained(variant, goal);
    }
    const struct answer *answer = &variant->predicted.items[observation];
    goal->model_sort = answer->kind == ANSWER_NONE ? NULL : answer_sort(program, answer);
    return true;
}
