/* Passes on whole files: references, the container, and the bytes of what cannot be lifted. */
#include "minimizer/draft.h"

enum { ZEROING_CHUNKS = 96, CUT_PLACES = 256 };

static void list_reference(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    if (file != draft->files.items)
        propose(edits, TOKEN_NIL, 0, 0);
}

static void drop_reference(struct draft *draft, const struct edit *edit)
{
    draft->files.items[edit->file].dropped = true;
}

const struct pass drop_references = {"references", PASS_ON_ANY_FILE, list_reference, drop_reference};

static void list_schedule(const struct draft *draft, const struct draft_file *file, struct edits *edits)
{
    if (file == draft->files.items && draft->schedule.size != 0)
        propose(edits, TOKEN_NIL, 0, 0);
}

static void clear_schedule(struct draft *draft, const struct edit *edit UNUSED)
{
    draft->schedule = BYTES("");
}

const struct pass drop_schedule = {"schedule", PASS_ON_ANY_FILE, list_schedule, clear_schedule};

static void list_cuts(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    size_t size = file->file.contents.size, step = size / CUT_PLACES + 1;
    for (size_t cut = step; cut < size; cut += step)
        propose(edits, TOKEN_NIL, (uint32_t)(size - cut), 0);
}

static void cut(struct draft *draft, const struct edit *edit)
{
    struct bytes *contents = &draft->files.items[edit->file].file.contents;
    contents->size = size_min(contents->size, edit->first);
}

const struct pass cut_file = {"length", PASS_UNSOUND | PASS_ON_BYTES | PASS_NESTED, list_cuts, cut};

static void list_chunks(const struct draft *draft UNUSED, const struct draft_file *file, struct edits *edits)
{
    struct bytes contents = file->file.contents;
    size_t step = size_max(align_up(contents.size / ZEROING_CHUNKS, 16), 16);
    for (size_t start = 0; start < contents.size; start += step) {
        size_t size = size_min(step, contents.size - start);
        if (!bytes_are_zero(bytes_slice(contents, start, size)))
            propose(edits, TOKEN_NIL, (uint32_t)start, (uint32_t)(start + size));
    }
}

static void zero(struct draft *draft, const struct edit *edit)
{
    struct bytes *contents = &draft->files.items[edit->file].file.contents;
    uint8_t *copy = arena_copy(draft->arena, contents->data, contents->size);
    memset(copy + edit->first, 0, edit->second - edit->first);
    contents->data = copy;
}

const struct pass zero_bytes = {"bytes", PASS_UNSOUND | PASS_ON_BYTES, list_chunks, zero};

enum container_part {
    PART_PE,
    PART_ENTRY_POINT,
    PART_ENCODING,
    PART_ORDER,
    PART_STREAMS,
    PART_DEBUG,
    PART_DATA_SECTION,
    PART_COUNT
};

static void list_container(const struct draft *draft UNUSED, const struct draft_file *file UNUSED, struct edits *edits)
{
    for (uint32_t part = 0; part < PART_COUNT; part++)
        propose(edits, TOKEN_NIL, part, 0);
}

static void reset_container(struct draft *draft, const struct edit *edit)
{
    struct module *module = draft_edit(draft, edit->file), *plain = module_create(draft->arena, "");
    switch (edit->first) {
    case PART_PE:
        plain->pe.entry_point = module->pe.entry_point;
        if (!token_is_nil(module->pe.entry_point))
            plain->pe.characteristics &= (uint16_t)~PE_FILE_IS_DLL;
        module->pe = plain->pe;
        break;
    case PART_ENTRY_POINT:
        module->pe.entry_point = TOKEN_NIL;
        module->pe.characteristics |= PE_FILE_IS_DLL;
        break;
    case PART_ENCODING:
        module->metadata = plain->metadata;
        break;
    case PART_ORDER:
        module->unsorted = 0;
        break;
    case PART_STREAMS:
        module->extra_streams.count = 0;
        break;
    case PART_DEBUG:
        module->debug_entries.count = 0;
        break;
    default:
        module->writable_data = false;
    }
}

const struct pass plain_container = {"container", PASS_MAY_UNMASK, list_container, reset_container};
