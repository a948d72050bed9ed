/* Answers in words. */
#include "lib/base/text.h"
#include "lib/metadata/body.h"
#include "lib/metadata/flags.h"
#include "lib/program/program.h"

struct answer answer_copy(struct arena *arena, const struct answer *answer)
{
    return (struct answer){answer->kind, answer->value,
                           answer->text == NULL ? NULL : arena_string(arena, bytes_of(answer->text))};
}

struct answers answers_copy(struct arena *arena, struct answers answers)
{
    struct answers copy = {ARENA_ARRAY(arena, struct answer, answers.count), answers.count};
    for (size_t index = 0; index < answers.count; index++)
        copy.items[index] = answer_copy(arena, &answers.items[index]);
    return copy;
}

bool answer_equal(const struct answer *left, const struct answer *right)
{
    if (left->kind != right->kind)
        return false;
    return left->kind == ANSWER_VALUE ? left->value == right->value : strcmp(left->text, right->text) == 0;
}

static bool is_marked(struct arena *arena, const struct image *image, struct token method, uint32_t marker)
{
    uint32_t address = image_cell(image, method, METHOD_DEF_RVA);
    const struct body *body = address == 0 ? NULL : body_read(arena, pe_at(&image->pe, address), NULL);
    struct instruction first;
    return body != NULL && il_decode(body->code, 0, &first, NULL) && first.opcode == OP_LDC_I4 &&
           first.operand == marker;
}

/* The method that an answer names, or NULL. */
static const struct method *find_marker(struct program *program, const struct answer *answer)
{
    if (answer->kind != ANSWER_VALUE || answer->value % MARKER_LIMIT < MARKER_FIRST)
        return NULL;
    const struct load_failure *failure;
    VECTOR_EACH (file, program->files)
        IMAGE_EACH (method, &(*file)->image, TABLE_METHOD_DEF)
            if (is_marked(program->arena, &(*file)->image, method, (uint32_t)answer->value % MARKER_LIMIT))
                return method_from_token(&program->thread, loader_assembly(&program->thread, *file), method,
                                         (struct generic_context){0}, &failure);
    return NULL;
}

const char *answer_sort(struct program *program, const struct answer *answer)
{
    if (answer->kind == ANSWER_EXCEPTION)
        return strrchr(answer->text, '.') == NULL ? answer->text : strrchr(answer->text, '.') + 1;
    if (answer->kind != ANSWER_VALUE)
        return answer->kind == ANSWER_STOP ? answer->text : "no answer";
    const struct method *method = find_marker(program, answer);
    if (method == NULL)
        return "a value";
    return method->owner->kind == KIND_INTERFACE ? "a default method" : "a class method";
}

const char *answer_text(struct program *program, const struct answer *answer)
{
    struct arena *arena = program->arena;
    if (answer->kind != ANSWER_VALUE)
        return text_line(arena, bytes_of(answer->text));
    const struct method *method = find_marker(program, answer);
    if (method == NULL)
        return arena_format(arena, "%d", answer->value);
    return arena_format(arena, "%d (%s::%s)", answer->value,
                        text_line(arena, bytes_of(type_name(arena, method->owner))), text_line(arena, method->name));
}

const char *answer_signature(struct program *program, size_t observation, const struct answer *expected,
                             const struct answer *actual)
{
    const char *kind = program->observations.items[observation].kind;
    const char *wanted = answer_sort(program, expected), *got = answer_sort(program, actual);
    if (strcmp(wanted, got) == 0 && strncmp(got, "a ", 2) == 0)
        return arena_format(program->arena, "%s: the wrong %s", kind, got + 2);
    return arena_format(program->arena, "%s: %s instead of %s", kind, got, wanted);
}
