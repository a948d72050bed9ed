/* Runs the stages and keeps the report. */
#include "lib/base/text.h"
#include "lib/typesystem/check/checker.h"

/* The framework's largest assemblies take about a tenth of this. */
enum { STEPS_PER_BYTE = 32, STEPS_AT_LEAST = 1 << 20 };

enum { SHOWN_NAME_LIMIT = 100 };

const struct rule_text check_rules[RULE_COUNT] = {
#define RULE(enumerator, name, section, text) {name, section, text},
    LOAD_RULES(RULE) CHECK_RULES(RULE)
#undef RULE
};

static const char *name_of(struct checker *checker, struct token row)
{
    if (token_is_nil(row) || checker->image == NULL || !image_has(checker->image, row))
        return NULL;
    SCHEMA_EACH_COLUMN (column, token_table(row)) {
        if (schema_column(column)->kind != COLUMN_STRING)
            continue;
        struct bytes name = image_string(checker->image, row, column);
        name.size = size_min(name.size, SHOWN_NAME_LIMIT);
        return name.size == 0 ? NULL : text_line(checker->arena, name);
    }
    return NULL;
}

void checker_break(struct checker *checker, enum rule rule, struct token token, int32_t offset, const char *detail)
{
    struct check_report *report = &checker->report;
    const struct rule_text *text = &check_rules[rule];
    /* Once the budget is spent, the stages work with half of the facts. */
    if (report->broken.count == CHECK_BROKEN_LIMIT || checker->work == 0)
        return;
    VECTOR_EACH (earlier, report->broken)
        if (earlier->rule == text->name && token_equal(earlier->token, token) && earlier->detail == detail)
            return;
    VECTOR_PUSH(checker->arena, report->broken,
                (struct broken_rule){text->name, text->section, text->text, detail, checker->blame, token,
                                     name_of(checker, token), offset, NULL});
    if (checker->blame > report->case_class)
        report->case_class = checker->blame;
}

bool checker_spend(struct checker *checker, size_t steps, struct token token)
{
    if (steps >= checker->work) {
        checker->blame = CLASS_MALFORMED;
        checker_break(checker, RULE_TOO_COSTLY, token, -1, NULL);
        checker->work = 0;
    } else if (checker->report.broken.count == CHECK_BROKEN_LIMIT) {
        checker->work = 0;
    } else {
        checker->work -= steps;
    }
    return checker->work != 0;
}

void checker_each(struct checker *checker, enum table table, void (*check)(struct checker *, struct token))
{
    IMAGE_EACH (row, checker->image, table) {
        if (!checker_spend(checker, 1, row))
            return;
        check(checker, row);
    }
}

static void check_rows(struct checker *checker)
{
    check_duplicates(checker);
    check_types(checker);
    check_members(checker);
    check_method_rows(checker);
    check_manifest(checker);
    check_blobs(checker);
    check_marshalling(checker);
}

struct check_report checker_run(struct checker checker, const struct resolution *resolution)
{
    ARENA_SCOPED(scratch);
    const struct image *image = checker.image = &checker.lookup->image;
    checker.scratch = &scratch;
    checker.work = STEPS_AT_LEAST + STEPS_PER_BYTE * image->pe.file.size;
    checker.report.rows = image_total_rows(image);
    checker.definitions[TABLE_TYPE_REF] =
        ARENA_ARRAY(&scratch, struct definition, image_count(image, TABLE_TYPE_REF) + 1);
    checker.definitions[TABLE_MEMBER_REF] =
        ARENA_ARRAY(&scratch, struct definition, image_count(image, TABLE_MEMBER_REF) + 1);
    void (*const stages[])(struct checker *) = {
        check_container, check_cells,      resolution->resolve_types,
        gather_facts,    check_signatures, resolution->resolve_members,
        check_rows,      check_code,       resolution->load,
    };
    for (size_t index = 0; index < COUNT_OF(stages) && stages[index] != NULL && checker.report.broken.count == 0;
         index++)
        stages[index](&checker);
    return checker.report;
}

struct check_report check_alone(struct arena *arena, const struct lookup *lookup)
{
    return checker_run((struct checker){.arena = arena, .lookup = lookup, .blame = CLASS_MALFORMED},
                       &(struct resolution){resolve_own_types, resolve_own_members, NULL});
}

struct check_report check_unreadable(struct arena *arena, struct error error)
{
    struct checker checker = {.arena = arena, .blame = CLASS_MALFORMED, .work = 1};
    checker_break(&checker, RULE_UNREADABLE, (struct token){error.token}, -1, error.reason);
    return checker.report;
}

const char *broken_rule_line(struct arena *arena, const struct broken_rule *broken)
{
    struct buffer out = {.arena = arena};
    enum table table = token_table(broken->token);
    buffer_format(&out, "%s (%s)", broken->rule, broken->section);
    if (broken->file != NULL)
        buffer_format(&out, " in %s", text_line(arena, bytes_of(broken->file)));
    if (broken->token.value != 0)
        buffer_format(&out, " at %s 0x%08X",
                      table < TABLE_COUNT && schema_tables[table].name != NULL ? schema_tables[table].name : "token",
                      broken->token.value);
    if (broken->name != NULL)
        buffer_format(&out, " '%s'", broken->name);
    if (broken->offset >= 0)
        buffer_format(&out, " IL_%04X", (unsigned)broken->offset);
    buffer_format(&out, ": %s", broken->text);
    if (broken->detail != NULL)
        buffer_format(&out, " [%s]", broken->detail);
    return buffer_string(&out);
}

const char *class_name(enum case_class case_class)
{
    static const char *const names[] = {"valid", "skewed", "malformed"};
    return names[case_class];
}
