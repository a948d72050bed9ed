/* The files of a case as one list: its assembly, its references, then its upgrades. */
#pragma once

#include "lib/case/case.h"

static inline size_t case_file_count(const struct test_case *test_case)
{
    return 1 + test_case->references.count + test_case->upgrades.count;
}

static inline bool case_file_is_upgrade(const struct test_case *test_case, size_t index)
{
    return index > test_case->references.count;
}

static inline const struct case_file *case_file_at(const struct test_case *test_case, size_t index)
{
    if (case_file_is_upgrade(test_case, index))
        return &test_case->upgrades.items[index - 1 - test_case->references.count];
    return index == 0 ? &test_case->assembly : &test_case->references.items[index - 1];
}

/* Whether it stands for an assembly that is gone at run time. */
static inline bool case_file_is_gone(const struct test_case *test_case, size_t index)
{
    return case_file_is_upgrade(test_case, index) && case_file_at(test_case, index)->contents.size == 0;
}

/* Where it lies in an archive's case/ folder: NAME, or upgrades/NAME. */
const char *case_file_path(struct arena *arena, const struct test_case *test_case, size_t index);

/* The rows of all its assemblies. */
size_t case_rows(const struct test_case *test_case);

uint64_t case_hash(const struct test_case *test_case);
