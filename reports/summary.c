#include "reports/summary.h"

#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "reports/report_json.h"

enum { SHOWN_PER_TARGET = 3, SIGNATURE_WIDTH = 200 };

struct tally {
    const char *target;
    size_t by_rank[RANK_MALFORMED + 1], wrong_results, archived, shown;
};

struct tallies {
    struct tally *items;
    size_t count, capacity;
};

static struct tally *tally_of(struct arena *arena, struct tallies *tallies, const char *target)
{
    VECTOR_EACH (tally, *tallies)
        if (strcmp(tally->target, target) == 0)
            return tally;
    VECTOR_PUSH(arena, *tallies, (struct tally){.target = target});
    return &tallies->items[tallies->count - 1];
}

static int compare_tallies(const void *left, const void *right)
{
    return strcmp(((const struct tally *)left)->target, ((const struct tally *)right)->target);
}

static void write_finding(struct buffer *out, const struct finding *finding, const char *folder)
{
    const struct standing *standing = &finding->standing;
    glong length = g_utf8_strlen(finding->signature, -1);
    g_autofree char *signature = g_utf8_substring(finding->signature, 0, MIN(length, SIGNATURE_WIDTH));
    buffer_format(out, "  %s: %s on %s input", finding->target, verdict_name(finding->verdict),
                  rank_name(standing_rank(standing)));
    const struct deviation_text *known = finding_known_cause(finding);
    if (known != NULL || (standing->case_class != CLASS_VALID && finding->verdict != VERDICT_WRONG_RESULT))
        buffer_format(out, " (%s)", standing->cause);
    buffer_format(out, ", %zu rows\n    %s%s\n", standing->rows, signature, length > SIGNATURE_WIDTH ? "..." : "");
    if (known != NULL)
        buffer_format(out, "    %s\n", known->summary);
    if (finding->archived)
        buffer_format(out, "    %s/" ARCHIVE_PATH "\n", folder, finding->id);
    else
        buffer_format(out, "    %s/findings/%s.case (not minimized yet)\n", folder, finding->id);
}

const char *summary_text(struct arena *arena, const struct finding *findings, size_t count, const char *folder)
{
    struct buffer out = {.arena = arena};
    struct tallies tallies = {ARENA_NEW(arena, struct tally), 0, 1};
    size_t archived = 0, fresh = 0;
    folder = text_line(arena, bytes_of(folder));
    if (count == 0)
        return arena_format(arena, "No findings. The report is %s/report.json.\n", folder);
    buffer_text(&out, "Best findings of each target:\n");
    for (const struct finding *finding = findings; finding < findings + count; finding++) {
        struct tally *tally = tally_of(arena, &tallies, finding->target);
        tally->by_rank[standing_rank(&finding->standing)]++;
        tally->wrong_results += finding->verdict == VERDICT_WRONG_RESULT;
        tally->archived += finding->archived;
        archived += finding->archived;
        fresh += finding->is_new;
        if (tally->shown++ < SHOWN_PER_TARGET)
            write_finding(&out, finding, folder);
    }
    qsort(tallies.items, tallies.count, sizeof *tallies.items, compare_tallies);
    buffer_format(&out, "\n  %-20s %6s %7s %9s %10s %14s %9s\n", "target", "valid", "skewed", "accepted", "malformed",
                  "wrong results", "archives");
    VECTOR_EACH (tally, tallies)
        buffer_format(&out, "  %-20s %6zu %7zu %9zu %10zu %14zu %9zu\n", tally->target, tally->by_rank[RANK_VALID],
                      tally->by_rank[RANK_SKEWED], tally->by_rank[RANK_ACCEPTED], tally->by_rank[RANK_MALFORMED],
                      tally->wrong_results, tally->archived);
    buffer_format(&out,
                  "\nFindings: %zu, of which %zu are new. Archives: %zu, in %s/archives. Report: %s/report.json\n",
                  count, fresh, archived, folder, folder);
    if (archived < count)
        buffer_format(&out, "Not minimized yet: %zu. A campaign on the same folder goes on with them.\n",
                      count - archived);
    return buffer_string(&out);
}
