/* Operators on the written file, for faults that a module cannot hold. */
#include "corpora/mutate/operator.h"

static struct bytes scramble(struct arena *arena, struct bytes bytes, size_t start, size_t size, struct rng *rng)
{
    uint8_t *copy = arena_copy(arena, bytes.data, bytes.size);
    for (uint32_t count = 1 + rng_below(rng, 3); count != 0; count--) {
        uint8_t *at = copy + start + rng_below(rng, size);
        *at = (uint8_t)(rng_one_in(rng, 2) ? *at ^ 1U << rng_below(rng, 8) : rng_next(rng));
    }
    return (struct bytes){copy, bytes.size};
}

struct bytes mutate_bytes(struct arena *arena, struct bytes bytes, struct rng *rng)
{
    if (bytes.size != 0 && !rng_one_in(rng, 4))
        return scramble(arena, bytes, 0, bytes.size, rng);
    uint64_t fresh = rng_next(rng);
    size_t at = rng_below(rng, bytes.size + 1), end = size_min(at + rng_below(rng, 4), bytes.size);
    return bytes_splice(arena, bytes, at, end,
                        (struct bytes){(const uint8_t *)&fresh, 1 + rng_below(rng, sizeof fresh)});
}

/* Puts a telling number into the 4-byte field at `offset`. */
static bool change_field(struct mutation *mutation, size_t offset)
{
    struct bytes field = bytes_slice(mutation->file, offset, 4);
    if (field.data == NULL)
        return false;
    uint32_t value = rng_one_in(mutation->rng, 4) ? 0x2000 + rng_below(mutation->rng, 0x400)
                                                  : pick_number(mutation, load_u32(field.data));
    mutation->file =
        bytes_splice(mutation->arena, mutation->file, offset, offset + 4, (struct bytes){(const uint8_t *)&value, 4});
    return true;
}

static bool change_field_in(struct mutation *mutation, const struct pe *pe, struct bytes part)
{
    return part.size >= 4 &&
           change_field(mutation, pe_offset_of(pe, part.data) + (size_t)4 * pick_variant(mutation, part.size / 4));
}

static bool change_pe_header(struct mutation *mutation)
{
    struct pe pe;
    if (!pe_open(&pe, mutation->file, NULL))
        return false;
    const struct bytes parts[] = {
        bytes_slice(pe.file, pe.coff_offset, pe.directories_offset - pe.coff_offset),
        pe.sections,
        pe.cli_header,
        pe_range(&pe, pe.directories[PE_DIRECTORY_DEBUG]),
    };
    return change_field_in(mutation, &pe, PICK_VARIANT(mutation, parts));
}

/* Makes a data directory, or one of the CLI header's, cover something else. */
static bool aim_directory(struct mutation *mutation)
{
    struct pe pe;
    if (!pe_open(&pe, mutation->file, NULL))
        return false;
    size_t index = pick_variant(mutation, PE_DIRECTORY_COUNT + 6);
    size_t offset = index < PE_DIRECTORY_COUNT
                        ? pe.directories_offset + 8 * index
                        : pe_offset_of(&pe, pe.cli_header.data) + 24 + 8 * (index - PE_DIRECTORY_COUNT);
    uint32_t size = rng_one_in(mutation->rng, 2) ? PE_DEBUG_ENTRY_SIZE * 2 : pick_number(mutation, 16);
    struct pe_range range = {pe.metadata.rva + 4 * rng_below(mutation->rng, pe.metadata.size / 4), size};
    mutation->file =
        bytes_splice(mutation->arena, pe.file, offset, offset + 8, (struct bytes){(const uint8_t *)&range, 8});
    return true;
}

/* The root, the place of a stream, or the masks and row counts of the tables. */
static bool change_stream_header(struct mutation *mutation)
{
    struct image image;
    if (!image_open(&image, mutation->file, NULL))
        return false;
    const struct stream *stream = &image.streams[pick_variant(mutation, image.stream_count)];
    const struct bytes parts[] = {
        bytes_slice(image.metadata, 0, 16),
        bytes_slice(image.pe.file, stream->header_offset, 12),
        bytes_slice(image.table_stream, 0, 24 + 4 * (size_t)__builtin_popcountll(image.present)),
    };
    return change_field_in(mutation, &image.pe, PICK_VARIANT(mutation, parts));
}

static bool scramble_stream(struct mutation *mutation)
{
    struct image image;
    if (!image_open(&image, mutation->file, NULL))
        return false;
    const struct bytes streams[] = {image.table_stream, image.table_stream, image.blobs, image.strings};
    struct bytes stream = PICK_VARIANT(mutation, streams);
    if (stream.size != 0)
        mutation->file =
            scramble(mutation->arena, mutation->file, pe_offset_of(&image.pe, stream.data), stream.size, mutation->rng);
    return stream.size != 0;
}

static bool scramble_file(struct mutation *mutation)
{
    mutation->file = mutate_bytes(mutation->arena, mutation->file, mutation->rng);
    return true;
}

static bool cut_file(struct mutation *mutation)
{
    if (mutation->file.size == 0)
        return false;
    mutation->file.size = rng_below(mutation->rng, mutation->file.size);
    return true;
}

const struct operator_entry file_operators[] = {
    OPERATOR(change_pe_header, 5),
    OPERATOR(aim_directory, 3),
    OPERATOR(change_stream_header, 5),
    OPERATOR(scramble_stream, 20),
    OPERATOR(scramble_file, 10),
    OPERATOR(cut_file, 1),
    {0},
};
