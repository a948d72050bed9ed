#include "lib/metadata/field_data.h"

#include "lib/metadata/signature.h"

#include <stdlib.h>

enum { UNSIZED_DATA_LIMIT = 4096 };

static int compare_addresses(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

static size_t gap_to_next_data(struct field_data_reader *reader, uint32_t rva)
{
    const struct image *image = &reader->lookup->image;
    size_t count = image_count(image, TABLE_FIELD_RVA);
    if (reader->starts == NULL) {
        reader->starts = ARENA_ARRAY(reader->scratch, uint32_t, count);
        IMAGE_EACH (row, image, TABLE_FIELD_RVA)
            reader->starts[token_row(row) - 1] = image_cell(image, row, FIELD_RVA_RVA);
        qsort(reader->starts, count, sizeof(uint32_t), compare_addresses);
    }
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reader->starts[middle] <= rva)
            low = middle + 1;
        else
            high = middle;
    }
    return size_min(low == count ? SIZE_MAX : reader->starts[low] - rva, UNSIZED_DATA_LIMIT);
}

struct field_data field_data_read(struct field_data_reader *reader, struct token row)
{
    ARENA_SCOPED(nodes);
    const struct image *image = &reader->lookup->image;
    uint32_t rva = image_cell(image, row, FIELD_RVA_RVA), packing = 0;
    struct bytes signature = image_blob(image, image_ref(image, row, FIELD_RVA_FIELD), FIELD_SIGNATURE);
    const struct signature_node *root = signature_parse(&nodes, signature, BLOB_FIELD_SIGNATURE, NULL);
    size_t size = 0;
    if (root != NULL && root->child != NULL) {
        const struct signature_node *type = signature_unmodified(root->child);
        struct token layout = lookup_child(reader->lookup, TABLE_CLASS_LAYOUT, type->token);
        size = element_size(type->element);
        if (lookup_members(reader->lookup, type->token, TYPE_DEF_FIELD_LIST).count == 0)
            size += image_cell(image, layout, CLASS_LAYOUT_CLASS_SIZE);
        packing = image_cell(image, layout, CLASS_LAYOUT_PACKING_SIZE);
        if (size == 0)
            size = size_max(gap_to_next_data(reader, rva), image_cell(image, layout, CLASS_LAYOUT_CLASS_SIZE));
    }
    struct bytes data = pe_at(&image->pe, rva), text = pe_at(&image->pe, image->pe.metadata.rva);
    if (data.data == NULL)
        return (struct field_data){0};
    return (struct field_data){
        .bytes = bytes_slice(data, 0, size_min(data.size, size)),
        .alignment = packing <= 128 && __builtin_popcount(packing) == 1 ? packing : 0,
        .own_section = data.data + data.size != text.data + text.size,
    };
}
