#include "reports/report_json.h"

#include "lib/base/text.h"

static json_t *knobs_json(const char *const *knobs)
{
    json_t *list = knobs == NULL ? NULL : json_array();
    for (; knobs != NULL && *knobs != NULL; knobs++)
        json_array_append_new(list, json_string(*knobs));
    return list;
}

static json_t *cause_json(const struct deviation_text *known)
{
    return known == NULL
               ? NULL
               : json_pack("{ss ss sb sb ss?}", "summary", known->summary, "clause", known->clause, "specified",
                           known->specified, "runtime_departs", known->runtime_departs, "issue", known->issue);
}

json_t *finding_json(const struct finding *finding)
{
    const struct standing *standing = &finding->standing;
    json_t *accepts =
        standing->acceptance == ACCEPTANCE_UNKNOWN ? json_null() : json_boolean(standing->acceptance == ACCEPTANCE_YES);
    return json_pack(
        "{ss ss ss ss ss ss ss so sI sI sf sb so so* so*}", "id", finding->id, "target", finding->target, "version",
        finding->version, "verdict", verdict_name(finding->verdict), "signature", finding->signature, "cause",
        standing->cause, "class", class_name(standing->case_class), "runtime_accepts", accepts, "rows",
        (json_int_t)standing->rows, "sightings", (json_int_t)finding->sightings, "run_seconds", finding->run_seconds,
        "new", finding->is_new, "archive", finding->archived ? json_sprintf(ARCHIVE_PATH, finding->id) : json_null(),
        "program_knobs", knobs_json(finding->knobs), "known_cause", cause_json(finding_known_cause(finding)));
}

bool report_write(const struct report *report, const char *path, GError **error)
{
    json_t *runs = json_object(), *findings = json_array();
    VECTOR_EACH (tally, report->runs)
        json_object_set_new(runs, tally->target, json_integer((json_int_t)tally->runs));
    VECTOR_EACH (finding, report->findings)
        json_array_append_new(findings, finding_json(finding));
    json_auto_t *root = json_pack("{si so so}", "format", REPORT_FORMAT, "runs", runs, "findings", findings);
    g_autofree char *text = json_dumps(root, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(3));
    g_autofree char *whole = g_strconcat(text, "\n", NULL);
    return file_replace(path, bytes_of(whole), error);
}

static bool parse_class(const char *name, enum case_class *result)
{
    for (*result = CLASS_VALID; *result <= CLASS_MALFORMED; (*result)++)
        if (strcmp(name, class_name(*result)) == 0)
            return true;
    return false;
}

static const char *const *read_knobs(struct arena *arena, const json_t *list)
{
    if (!json_is_array(list))
        return NULL;
    const char **knobs = ARENA_ARRAY(arena, const char *, json_array_size(list) + 1);
    for (size_t index = 0; json_is_string(json_array_get(list, index)); index++)
        knobs[index] = text_line(arena, bytes_of(json_string_value(json_array_get(list, index))));
    return knobs;
}

static bool read_finding(struct arena *arena, json_t *object, struct finding *finding)
{
    const char *verdict, *case_class;
    json_t *accepts, *archive;
    json_int_t rows, sightings;
    if (json_unpack(object, "{ss ss ss ss ss ss ss so sI sI sF so}", "id", &finding->id, "target", &finding->target,
                    "version", &finding->version, "verdict", &verdict, "signature", &finding->signature, "cause",
                    &finding->standing.cause, "class", &case_class, "runtime_accepts", &accepts, "rows", &rows,
                    "sightings", &sightings, "run_seconds", &finding->run_seconds, "archive", &archive) != 0)
        return false;
    const char **texts[] = {&finding->id, &finding->target, &finding->version, &finding->signature,
                            &finding->standing.cause};
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = text_line(arena, bytes_of(*texts[index]));
    finding->standing.acceptance = json_is_null(accepts)   ? ACCEPTANCE_UNKNOWN
                                   : json_is_true(accepts) ? ACCEPTANCE_YES
                                                           : ACCEPTANCE_NO;
    finding->knobs = read_knobs(arena, json_object_get(object, "program_knobs"));
    finding->standing.rows = (size_t)rows;
    finding->sightings = (uint64_t)sightings;
    finding->archived = json_is_string(archive);
    return strchr(finding->id, '/') == NULL && verdict_parse(verdict, &finding->verdict) &&
           parse_class(case_class, &finding->standing.case_class);
}

bool report_read(struct arena *arena, const char *path, struct report *report, GError **error)
{
    g_autoptr(GBytes) file = file_map(path, error);
    if (file == NULL)
        return false;
    json_error_t why;
    json_auto_t *root = json_from_text(bytes_of_gbytes(file), &why);
    if (root == NULL)
        return kit_fail(error, "%s:%d: it is damaged: %s", path, why.line, why.text);
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    json_t *runs = json_object_get(root, "runs"), *findings = json_object_get(root, "findings"), *value;
    if (format > REPORT_FORMAT)
        return kit_fail(error, "%s: it was written by a newer release of aotstress", path);
    if (format < 1 || !json_is_object(runs) || !json_is_array(findings))
        return kit_fail(error, "%s: it is no report of a campaign", path);
    const char *target;
    json_object_foreach (runs, target, value)
        VECTOR_PUSH(arena, report->runs,
                    (struct run_tally){text_line(arena, bytes_of(target)), (uint64_t)json_integer_value(value)});
    for (size_t index = 0; index < json_array_size(findings); index++) {
        struct finding finding = {0};
        if (!read_finding(arena, json_array_get(findings, index), &finding))
            return kit_fail(error, "%s: finding %zu is damaged", path, index + 1);
        VECTOR_PUSH(arena, report->findings, finding);
    }
    return true;
}
