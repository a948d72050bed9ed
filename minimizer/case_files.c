#include "minimizer/case_files.h"

const char *case_file_path(struct arena *arena, const struct test_case *test_case, size_t index)
{
    return arena_format(arena, "%s%s", case_file_is_upgrade(test_case, index) ? "upgrades/" : "",
                        case_file_at(test_case, index)->name);
}

size_t case_rows(const struct test_case *test_case)
{
    struct image image;
    size_t rows = 0;
    for (size_t index = 0; index < case_file_count(test_case); index++)
        rows += image_open(&image, case_file_at(test_case, index)->contents, NULL) ? image_total_rows(&image) : 0;
    return rows;
}

uint64_t case_hash(const struct test_case *test_case)
{
    uint64_t hash = bytes_hash(test_case->schedule, test_case->references.count);
    for (size_t index = 0; index < case_file_count(test_case); index++) {
        const struct case_file *file = case_file_at(test_case, index);
        hash = bytes_hash(file->contents, bytes_hash(bytes_of(file->name), hash));
    }
    return hash;
}
