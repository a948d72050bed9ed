/* The campaign folder (docs/formats.md): its findings, their cases and archives, and report.json. Threads can share a
 * store. Every file is replaced in one step, and a case is on disk before the report names it. */
#pragma once

#include "harnesses/targets/files.h"
#include "lib/case/finding.h"

struct store;

/* Creates the folder, or reads what an earlier campaign left. Fails if another campaign has it open, or if it holds
 * other things and no report.json. */
struct store *store_open(const char *folder, GError **error);
void store_close(struct store *store);

/* A path inside the folder. */
G_GNUC_PRINTF(2, 3) char *store_path(const struct store *store, const char *format, ...);

void store_count_runs(struct store *store, const char *target, uint64_t runs);

bool store_has(struct store *store, const char *id);

/* Copies a finding out. False if there is none. */
bool store_get(struct store *store, const char *id, struct finding *finding);

/* Counts a sighting of a finding and copies it out. False if there is no such finding yet. */
bool store_sight(struct store *store, const char *id, struct finding *finding);

/* Adds a finding, or gives a known one this case if it ranks better. Its archive then waits to be made again. */
bool store_offer(struct store *store, const struct finding *finding, const struct test_case *test_case, GError **error);

/* The finding's case; the result keeps it alive. */
GBytes *store_load_case(const struct store *store, struct arena *arena, const char *id, struct test_case *test_case,
                        GError **error);

/* Records what minimizing gave, unless a better case came in meanwhile. With `archived`, the archive is in place. */
bool store_update(struct store *store, const struct finding *before, const struct finding *after,
                  const struct test_case *test_case, bool archived, GError **error);

/* Keeps one case for a failure that a second run has not confirmed. */
bool store_set_aside(struct store *store, const char *id, const struct test_case *test_case, GError **error);

/* Sets the case of a finding without an archive aside in the same way, and forgets the finding. */
bool store_withdraw(struct store *store, const char *id, GError **error);

/* A copy of the findings, best first. Its strings last as long as the store. */
GArray *store_findings(struct store *store);

void store_count_findings(struct store *store, size_t *findings, size_t *archives);

/* Writes report.json. */
bool store_save(struct store *store, GError **error);

/* Whether a finding was added or changed since then. */
bool store_has_news(struct store *store);
