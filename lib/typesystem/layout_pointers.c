/* Where an instance holds pointers that the collector follows, and that nothing else overlaps them (II.10.7). */
#include "lib/typesystem/layout_builder.h"

#include <stdlib.h>

/* Bytes of one kind of storage, which is never STORAGE_VALUE. */
struct stretch {
    uint32_t start, end;
    enum storage storage;
    const struct placed_field *field; /* NULL for the base's */
};

struct survey {
    struct layout_builder *builder;
    bool with_data; /* only an explicit layout can overlap */
    VECTOR(struct stretch) stretches;
};

static void add(struct survey *survey, struct stretch stretch)
{
    if (stretch.start != stretch.end && (stretch.storage != STORAGE_DATA || survey->with_data))
        VECTOR_PUSH(thread_arena(survey->builder->thread), survey->stretches, stretch);
}

/* Whatever is not a pointer in a nested value counts as data, padding too. */
static void add_value(struct survey *survey, const struct layout *value, uint32_t start,
                      const struct placed_field *field)
{
    struct pointer_runs references = value->references, byrefs = value->byrefs;
    if (!spend(survey->builder->thread, references.count + byrefs.count))
        return;
    uint32_t position = start;
    while (references.count + byrefs.count != 0) {
        bool is_reference =
            byrefs.count == 0 || (references.count != 0 && references.items->offset < byrefs.items->offset);
        struct pointer_runs *runs = is_reference ? &references : &byrefs;
        uint32_t first = start + runs->items->offset, end = first + runs->items->count * POINTER_SIZE;
        add(survey, (struct stretch){position, first, STORAGE_DATA, field});
        add(survey, (struct stretch){first, end, is_reference ? STORAGE_REFERENCE : STORAGE_BYREF, field});
        position = end;
        runs->items++;
        runs->count--;
    }
    if (field != NULL)
        add(survey, (struct stretch){position, start + value->size, STORAGE_DATA, field});
}

static bool is_in_runs(struct pointer_runs runs, uint32_t offset)
{
    for (uint32_t index = 0; index < runs.count; index++)
        if (offset - runs.items[index].offset < runs.items[index].count * POINTER_SIZE)
            return true;
    return false;
}

/* In a byref-like value only the fields count, so anything may overlap its padding. */
static void add_byref_like(struct survey *survey, const struct layout *value, uint32_t start,
                           const struct placed_field *field, unsigned depth)
{
    struct loader_thread *thread = survey->builder->thread;
    if (value->repeat != 1 || depth == NESTING_LIMIT) {
        add_value(survey, value, start, field);
        return;
    }
    for (uint32_t index = 0;
         index < value->field_count && spend_on_scan(thread, value->references.count + value->byrefs.count); index++) {
        const struct placed_field *inner = &value->fields[index];
        uint32_t first = start + inner->offset;
        enum storage storage = is_in_runs(value->references, inner->offset) ? STORAGE_REFERENCE
                               : is_in_runs(value->byrefs, inner->offset)   ? STORAGE_BYREF
                                                                            : STORAGE_DATA;
        if (inner->type->kind != KIND_STRUCT || inner->type->failure != NULL)
            add(survey, (struct stretch){first, first + inner->size, storage, field});
        else if (type_is_byref_like(inner->type))
            add_byref_like(survey, type_layout(thread, inner->type), first, field, depth + 1);
        else
            add_value(survey, type_layout(thread, inner->type), first, field);
    }
}

static void add_field(struct survey *survey, uint32_t index, uint32_t shift)
{
    const struct placed_field *field = &survey->builder->fields[index];
    const struct field_shape *shape = &survey->builder->shapes[index];
    uint32_t start = field->offset + shift;
    if (shape->storage == STORAGE_VALUE && survey->with_data && type_is_byref_like(field->type))
        add_byref_like(survey, shape->value, start, field, 0);
    else if (shape->storage == STORAGE_VALUE)
        add_value(survey, shape->value, start, field);
    else
        add(survey, (struct stretch){start, start + field->size, shape->storage, field});
}

static int compare_stretches(const void *first, const void *second)
{
    const struct stretch *left = first, *right = second;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    uint32_t left_token = left->field == NULL ? 0 : left->field->token.value;
    uint32_t right_token = right->field == NULL ? 0 : right->field->token.value;
    return (left_token > right_token) - (left_token < right_token);
}

static const struct load_failure *misplaced(const struct survey *survey, const struct stretch *stretch)
{
    const struct layout_builder *builder = survey->builder;
    /* A value or a base from elsewhere may have changed its size or its contents. */
    const struct assembly *assembly = builder->type->assembly, *other = NULL;
    for (uint32_t index = 0; index < builder->count; index++)
        if (builder->shapes[index].storage == STORAGE_VALUE && builder->fields[index].type->assembly != assembly)
            other = builder->fields[index].type->assembly;
    if (other == NULL && builder->base->layout.size != 0)
        other = type_base(builder->thread, builder->type)->assembly;
    return failure_at(builder->thread, LOAD_MISPLACED_REFERENCE, assembly,
                      stretch->field == NULL ? builder->type->token : stretch->field->token, other);
}

static const struct load_failure *check_stretches(const struct survey *survey)
{
    uint32_t ends[STORAGE_VALUE] = {0};
    VECTOR_EACH (stretch, survey->stretches) {
        /* Packing can misalign a byref in a sequential layout, and the runtime lets it. */
        bool must_align =
            stretch->storage == STORAGE_REFERENCE || (stretch->storage == STORAGE_BYREF && survey->with_data);
        if (must_align && stretch->start % POINTER_SIZE != 0)
            return misplaced(survey, stretch);
        for (enum storage storage = 0; storage < STORAGE_VALUE; storage++)
            if (storage != stretch->storage && stretch->start < ends[storage])
                return misplaced(survey, stretch);
        ends[stretch->storage] = (uint32_t)size_max(ends[stretch->storage], stretch->end);
    }
    return NULL;
}

static struct pointer_runs merge(const struct survey *survey, enum storage storage)
{
    VECTOR(struct pointer_run) runs = {0};
    uint32_t end = 0;
    VECTOR_EACH (stretch, survey->stretches) {
        if (stretch->storage != storage)
            continue;
        if (runs.count == 0 || stretch->start > end)
            VECTOR_PUSH(thread_arena(survey->builder->thread), runs, (struct pointer_run){.offset = stretch->start});
        end = (uint32_t)size_max(end, stretch->end);
        runs.items[runs.count - 1].count = (end - runs.items[runs.count - 1].offset) / POINTER_SIZE;
    }
    return (struct pointer_runs){runs.items, (uint32_t)runs.count};
}

/* An inline array of nothing but pointers is one stretch, however long it is. */
static void repeat_element(struct survey *survey, uint32_t repeat)
{
    uint32_t stride = (uint32_t)survey->builder->size;
    struct stretch *first = survey->stretches.items;
    if (survey->stretches.count == 1 && first->end - first->start == stride) {
        first->end = first->start + stride * repeat;
    } else if (survey->stretches.count != 0 &&
               spend(survey->builder->thread, (uint64_t)repeat * survey->stretches.count)) {
        for (uint32_t copy = 1; copy < repeat; copy++)
            add_field(survey, 0, copy * stride);
    }
}

const struct load_failure *layout_find_pointers(struct layout_builder *builder, uint32_t repeat)
{
    struct stretch first[16];
    struct survey survey = {
        builder, (builder->type->flags & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT_LAYOUT, {first, 0, COUNT_OF(first)}};
    add_value(&survey, &builder->base->layout, 0, NULL);
    for (uint32_t index = 0; index < builder->count; index++)
        add_field(&survey, index, 0);
    if (repeat > 1)
        repeat_element(&survey, repeat);
    if (survey.stretches.count > 1)
        qsort(survey.stretches.items, survey.stretches.count, sizeof(struct stretch), compare_stretches);
    const struct load_failure *failure = check_stretches(&survey);
    if (failure == NULL) {
        builder->record->layout.references = merge(&survey, STORAGE_REFERENCE);
        builder->record->layout.byrefs = merge(&survey, STORAGE_BYREF);
    }
    return failure;
}
