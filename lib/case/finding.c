#include "lib/case/finding.h"

#include <ctype.h>
#include <inttypes.h>

struct standing standing_of(const struct check_report *report, enum acceptance acceptance, size_t rows,
                            const char *signature)
{
    return (struct standing){report->case_class, acceptance, rows,
                             report->broken.count == 0 ? signature : report->broken.items[0].rule};
}

const char *finding_id(struct arena *arena, const char *target, enum verdict verdict, const char *signature)
{
    uint64_t hash = bytes_hash(bytes_of(signature), bytes_hash(bytes_of(verdict_name(verdict)), 0));
    char *id = arena_format(arena, "%.64s-%012" PRIx64, target, hash >> 16);
    for (char *at = id; *at != '\0'; at++)
        if (!isalnum((unsigned char)*at) && (at == id || strchr("-.@", *at) == NULL))
            *at = '_';
    return id;
}

const struct deviation_text *finding_known_cause(const struct finding *finding)
{
    return finding->verdict == VERDICT_WRONG_RESULT ? deviation_find(finding->standing.cause) : NULL;
}

static int urgency(const struct finding *finding)
{
    const struct deviation_text *known = finding_known_cause(finding);
    if (finding->verdict != VERDICT_WRONG_RESULT)
        return finding->verdict != VERDICT_WRONGLY_REJECTED;
    return known == NULL ? 3 : known->specified ? 4 : 2;
}

int finding_compare(const void *left, const void *right)
{
    const struct finding *first = left, *second = right;
    int order = (int)standing_rank(&first->standing) - (int)standing_rank(&second->standing);
    if (order == 0)
        order = second->archived - first->archived;
    if (order == 0)
        order = urgency(second) - urgency(first);
    return order != 0 ? order : strcmp(first->id, second->id);
}

const char *rank_name(enum rank rank)
{
    static const char *const names[] = {"valid", "skewed", "malformed but accepted", "malformed"};
    return names[rank];
}
