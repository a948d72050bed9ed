/* report.json (docs/formats.md), which is both a campaign's result and what it resumes from. */
#pragma once

#include "harnesses/targets/files.h"
#include "lib/case/finding.h"

#include <jansson.h>

enum { REPORT_FORMAT = 1 };

/* Relative to the campaign folder; takes the id. */
#define ARCHIVE_PATH "archives/%s.zip"

struct run_tally {
    const char *target;
    uint64_t runs;
};

struct report {
    VECTOR(struct run_tally) runs;
    VECTOR(struct finding) findings;
};

bool report_read(struct arena *arena, const char *path, struct report *report, GError **error);
bool report_write(const struct report *report, const char *path, GError **error);

json_t *finding_json(const struct finding *finding);
