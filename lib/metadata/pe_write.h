/* Lays the parts of a module out as a PE file (ECMA-335 II.25). */
#pragma once

#include "lib/metadata/module.h"

/* The text section starts with fixed headers, so code has its address before the rest is known. */
enum { PE_TEXT_RVA = 0x2000, PE_CODE_RVA = PE_TEXT_RVA + 8 + PE_CLI_HEADER_SIZE, PE_DATA_ALIGNMENT = 128 };

struct pe_parts {
    struct bytes code; /* at PE_CODE_RVA */
    struct bytes metadata, resources, field_data;
    struct token entry_point;
    const uint32_t *data_cells; /* offsets in `metadata` of cells that count from the start of `field_data` */
    size_t data_cell_count;
};

struct bytes pe_write(struct arena *arena, const struct module *module, const struct pe_parts *parts);
