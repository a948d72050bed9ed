/* Gives each field its offset (II.10.7). Automatic layout is CoreCLR's own choice. */
#include "lib/typesystem/layout_builder.h"

#define UNPLACED UINT32_MAX

static uint32_t base_size(const struct layout_builder *builder)
{
    return builder->base->zero_sized ? 0 : builder->base->layout.size;
}

/* CoreCLR rounds with a mask, even to the alignment of a short inline array, which need not be a power of two. */
static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static void append(struct layout_builder *builder, uint32_t index, uint32_t alignment)
{
    builder->size = round_up(builder->size, alignment);
    builder->fields[index].offset = (uint32_t)builder->size;
    builder->size += builder->fields[index].size;
}

static bool waits_with_size(const struct layout_builder *builder, uint32_t index, uint32_t size)
{
    return builder->shapes[index].storage != STORAGE_VALUE && builder->fields[index].offset == UNPLACED &&
           builder->fields[index].size == size;
}

/* The first unplaced field of the largest size from `most` down to `least`, or the count of fields. */
static uint32_t find_waiting(const struct layout_builder *builder, uint32_t least, uint32_t most)
{
    for (uint32_t size = most; size >= least; size /= 2)
        for (uint32_t index = 0; index < builder->count; index++)
            if (waits_with_size(builder, index, size))
                return index;
    return builder->count;
}

/* Small fields fill the gap that the base leaves, as long as a larger one would have to skip it. */
static void fill_gap(struct layout_builder *builder)
{
    for (uint32_t gap = 1; gap < POINTER_SIZE; gap *= 2) {
        if (builder->size % (2 * gap) == 0)
            continue;
        uint32_t filler = find_waiting(builder, 1, gap);
        if (filler == builder->count || find_waiting(builder, 2 * gap, POINTER_SIZE) == builder->count)
            return;
        gap = builder->fields[filler].size;
        append(builder, filler, gap);
    }
}

/* References come first, then other fields from large to small, then values in row order. */
void layout_place_auto(struct layout_builder *builder)
{
    builder->size = base_size(builder);
    for (uint32_t index = 0; index < builder->count; index++)
        builder->fields[index].offset = UNPLACED;
    fill_gap(builder);
    for (uint32_t index = 0; index < builder->count; index++)
        if (builder->shapes[index].storage == STORAGE_REFERENCE)
            append(builder, index, POINTER_SIZE);
    for (uint32_t size = POINTER_SIZE; size != 0; size /= 2)
        for (uint32_t index = 0; index < builder->count; index++)
            if (waits_with_size(builder, index, size))
                append(builder, index, size);

    uint32_t alignment = 1;
    for (uint32_t index = 0; index < builder->count; index++) {
        bool is_value = builder->shapes[index].storage == STORAGE_VALUE;
        if (is_value)
            append(builder, index, builder->shapes[index].alignment);
        alignment = (uint32_t)size_max(alignment, is_value ? builder->shapes[index].alignment : POINTER_SIZE);
    }
    if (builder->has_references || !type_is_value(builder->type))
        alignment = POINTER_SIZE;
    if (type_is_value(builder->type)) {
        if (builder->size <= POINTER_SIZE)
            for (alignment = 1; alignment < builder->size;)
                alignment *= 2;
        builder->size = round_up(size_max(builder->size, 1), alignment);
    }
    builder->record->layout.alignment = alignment;
}

/* A stated size is taken as it is, even where it is no multiple of the alignment. */
static void finish(struct layout_builder *builder, uint32_t packing, uint32_t stated_size)
{
    size_t alignment = size_max(builder->base->layout.alignment, 1);
    for (uint32_t index = 0; index < builder->count; index++)
        alignment = size_max(alignment, builder->shapes[index].alignment);
    alignment = size_max(size_min(alignment, packing), 1);
    builder->size = stated_size != 0 ? size_max(builder->size, (uint64_t)stated_size + base_size(builder))
                                     : align_up(builder->size, alignment);
    builder->record->layout.stated_size = stated_size;
    builder->record->zero_sized = builder->size == 0;
    builder->size = size_max(builder->size, 1);
    builder->record->layout.alignment = (uint32_t)alignment;
}

void layout_place_sequential(struct layout_builder *builder, uint32_t packing, uint32_t stated_size)
{
    builder->size = base_size(builder);
    for (uint32_t index = 0; index < builder->count; index++)
        append(builder, index, (uint32_t)size_min(builder->shapes[index].alignment, packing));
    builder->record->layout.sequential = true;
    finish(builder, packing, stated_size);
}

static bool holds_own_references(const struct layout_builder *builder)
{
    for (uint32_t index = 0; index < builder->count; index++)
        if (shape_has_references(&builder->shapes[index]))
            return true;
    return false;
}

/* CoreCLR adds the size of the base to each offset twice, and takes a stated size only from a value type. */
const struct load_failure *layout_place_explicit(struct layout_builder *builder, uint32_t packing, uint32_t stated_size)
{
    const struct assembly *assembly = builder->type->assembly;
    uint32_t reference_alignment = holds_own_references(builder) ? POINTER_SIZE : 1;
    uint32_t start = (uint32_t)align_up(builder->base->layout.size, reference_alignment);
    uint64_t end = 0;
    for (struct placed_field *field = builder->fields; field != NULL && field < builder->fields + builder->count;
         field++) {
        struct token row = lookup_child(assembly->lookup, TABLE_FIELD_LAYOUT, field->token);
        uint32_t offset = image_cell(assembly_image(assembly), row, FIELD_LAYOUT_OFFSET);
        if (token_is_nil(row) || offset > INT32_MAX)
            return failure_at(builder->thread, LOAD_MISSING_OFFSET, assembly, field->token, NULL);
        field->offset = start + base_size(builder) + offset;
        end = size_max(end, (uint64_t)base_size(builder) + offset + field->size);
    }
    builder->size = stated_size == 0 || type_is_value(builder->type) ? end : size_max(end, 1);
    finish(builder, packing, type_is_value(builder->type) ? stated_size : 0);
    if (!type_is_value(builder->type))
        builder->size = start + end;
    builder->size = align_up(builder->size, reference_alignment);
    /* A derived class must not land on fields further up. */
    builder->record->zero_sized &= base_size(builder) == 0;
    return NULL;
}
