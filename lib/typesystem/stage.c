/* Builds a result after the results that it needs, depth first on a stack of its own.
 *
 * A type fails with the failure of its first need that does not succeed. Which need that is does not depend on what is
 * known already, so from any type there is one path, to one fault or round one loop, whoever starts where. */
#include "lib/typesystem/internal.h"

struct frame {
    const struct type *type;
    size_t first, next; /* its needs, in the walk's list */
};

struct walk {
    struct loader_thread *thread;
    const struct stage *stage;
    VECTOR(struct frame) frames;
    type_vector needs;
};

static const struct load_failure *result_failure(const void *result)
{
    return *(const struct load_failure *const *)result;
}

static const void *failed_result(struct loader_thread *thread, const struct stage *stage,
                                 const struct load_failure *failure)
{
    const struct load_failure **result = arena_allocate(thread_arena(thread), stage->size);
    *result = failure;
    return result;
}

static void enter(struct walk *walk, const struct type *type)
{
    VECTOR_PUSH(thread_arena(walk->thread), walk->frames, (struct frame){type, walk->needs.count, walk->needs.count});
    walk->stage->list_needs(walk->thread, type, &walk->needs);
}

static bool comes_before(const struct type *left, const struct type *right)
{
    uint64_t first = assembly_record(left->assembly)->identity.hash;
    uint64_t second = assembly_record(right->assembly)->identity.hash;
    return first != second ? first < second : left->token.value < right->token.value;
}

/* A loop keeps the stack growing, so it is enough to look for the top type again whenever the height has doubled. The
 * same member of the loop takes the blame wherever the loop was entered. */
static const struct load_failure *find_loop(const struct walk *walk)
{
    size_t count = walk->frames.count;
    if (count < 4 || (count & (count - 1)) != 0)
        return NULL;
    const struct type *top = walk->frames.items[count - 1].type, *culprit = top;
    bool several_assemblies = false;
    for (size_t index = count - 1; index-- != 0;) {
        const struct type *type = walk->frames.items[index].type;
        if (type == top)
            return (several_assemblies
                        ? failure_of_absence(walk->thread, walk->stage->loop, culprit->assembly, culprit->token)
                        : failure_of_type(walk->thread, walk->stage->loop, culprit, NULL));
        if (type->assembly == NULL)
            return NULL;
        several_assemblies |= type->assembly != top->assembly;
        if (comes_before(type, culprit))
            culprit = type;
    }
    return NULL;
}

/* Every type on the stack needs the one above it. */
static const void *fail_all(const struct walk *walk, const void *result)
{
    const void *kept = result;
    for (size_t index = walk->frames.count; index-- != 0;)
        kept = memo_remember(walk->thread, type_memo(walk->frames.items[index].type, walk->stage->fact), result,
                             walk->stage->out_of_work);
    return kept;
}

static const void *build(struct loader_thread *thread, const struct stage *stage, const struct type *type)
{
    void *result = arena_allocate(thread_arena(thread), stage->size);
    const struct load_failure *failure = stage->build(thread, type, result);
    return memo_remember(
        thread, type_memo(type, stage->fact),
        failure == NULL ? result
                        : failed_result(thread, stage, failure_placed(thread, failure, type->assembly, type->token)),
        stage->out_of_work);
}

/* Out of line, so that a known result does not pay for this frame. */
__attribute__((noinline)) static const void *walk_from(struct loader_thread *thread, const struct stage *stage,
                                                       const struct type *type)
{
    struct frame first_frames[8];
    const struct type *first_needs[16];
    struct walk walk = {
        thread, stage, {first_frames, 0, COUNT_OF(first_frames)}, {first_needs, 0, COUNT_OF(first_needs)}};
    enter(&walk, type);
    while (spend(thread, 1)) {
        struct frame *top = &walk.frames.items[walk.frames.count - 1];
        if (top->next == walk.needs.count) {
            const void *result = build(thread, stage, top->type);
            walk.needs.count = top->first;
            if (--walk.frames.count == 0)
                return result;
            continue;
        }
        const struct type *need = walk.needs.items[top->next];
        const void *known = memo_recall(thread, type_memo(need, stage->fact));
        if (known == NULL) {
            enter(&walk, need);
            const struct load_failure *loop = find_loop(&walk);
            if (loop != NULL)
                return fail_all(&walk, failed_result(thread, stage, loop));
        } else if (result_failure(known) != NULL) {
            return fail_all(&walk, known);
        } else {
            top->next++;
        }
    }
    return stage->out_of_work;
}

const void *stage_result(struct loader_thread *thread, const struct stage *stage, const struct type *type)
{
    const void *known = type == &out_of_work_type.type ? NULL : memo_recall(thread, type_memo(type, stage->fact));
    if (known != NULL)
        return known;
    if (loader_exhausted(thread) || type->failure == &out_of_work)
        return stage->out_of_work;
    if (type->failure != NULL)
        return memo_publish(thread, type_memo(type, stage->fact), failed_result(thread, stage, type->failure));
    return walk_from(thread, stage, type);
}
