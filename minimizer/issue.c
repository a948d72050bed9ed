#include "minimizer/issue.h"

#include "lib/base/buffer.h"

enum { QUOTED_LISTING_LIMIT = 6000, QUOTED_OUTPUT_LINES = 30, QUOTED_LINE_LIMIT = 400, RULES_SHOWN = 5 };

/* A fence longer than any run of backticks inside, so the text cannot leave it. */
static void write_block(struct buffer *out, const char *language, const char *text)
{
    size_t fence = 3;
    for (const char *at = text; (at = strchr(at, '`')) != NULL; at += strspn(at, "`"))
        fence = size_max(fence, strspn(at, "`") + 1);
    g_autofree char *ticks = g_strnfill(fence, '`');
    buffer_format(out, "%s%s\n%s%s%s\n\n", ticks, language, text, g_str_has_suffix(text, "\n") ? "" : "\n", ticks);
}

static const char *what_it_does(enum verdict verdict)
{
    switch (verdict) {
    case VERDICT_WRONGLY_REJECTED:
        return "refuses";
    case VERDICT_HANG:
        return "hangs on";
    case VERDICT_OUT_OF_MEMORY:
        return "runs out of memory on";
    default:
        return "crashes on";
    }
}

static bool is_wrong_result(const struct repro *repro)
{
    return repro->outcome.verdict == VERDICT_WRONG_RESULT;
}

static void write_cause(struct buffer *out, const struct deviation_text *cause)
{
    buffer_format(out, "Cause (`%s`): %s. ", cause->name, cause->summary);
    const char *clause = strcmp(cause->clause, "addenda") == 0 ? "The runtime's addenda to ECMA-335"
                                                               : arena_format(out->arena, "ECMA-335 %s", cause->clause);
    buffer_format(out,
                  cause->specified ? "%s: **the specification decides it**, for the expected answer."
                  : cause->runtime_departs
                      ? "%s: **the specification decides it**, for the actual answer, so the fault is the runtime's."
                      : "%s: the specification does not decide it, but compiled code should do what its runtime does.",
                  clause);
    if (cause->issue != NULL)
        buffer_format(out, " See %s.", cause->issue);
    buffer_text(out, "\n\n");
}

static void write_doubt(struct buffer *out, const char *doubt)
{
    if (doubt == NULL)
        return;
    buffer_text(out, "**The difference may be a legal one.** The model of aotstress could not tell the answer of the "
                     "original, because:\n\n");
    write_block(out, "text", doubt);
}

/* The answers come first, then the cause: that is all that a maintainer needs to place the bug. */
static void write_wrong_result(struct buffer *out, const struct repro *repro, const char *tool)
{
    const struct wrong_result *wrong = &repro->wrong;
    if (wrong->observation == NULL) {
        buffer_format(out, "With %s, a program does something other than on %s:\n\n", tool, wrong->reference);
        write_block(out, "text", repro->outcome.signature);
        write_doubt(out, wrong->doubt);
        return;
    }
    buffer_format(out, "With %s, `%s::%s` gives another answer than on %s:\n", tool, PROGRAM_CLASS, wrong->observation,
                  wrong->reference);
    write_block(out, "text", arena_format(out->arena, "expected: %s\nactual:   %s", wrong->expected, wrong->actual));
    if (wrong->cause != NULL)
        write_cause(out, wrong->cause);
    struct buffer engines = {.arena = out->arena};
    for (const char *const *line = wrong->engines; line != NULL && *line != NULL; line++)
        buffer_format(&engines, "%s\n", *line);
    if (engines.size != 0) {
        buffer_text(out, "What the engines answer:\n\n");
        write_block(out, "text", buffer_string(&engines));
    }
}

static void write_description(struct buffer *out, const struct repro *repro, const char *tool)
{
    static const char *const classes[] = {
        [CLASS_VALID] = "The input is **valid**: it breaks no ECMA-335 rule that aotstress knows.",
        [CLASS_SKEWED] = "The input is **skewed**: valid in itself, but it disagrees with what it references.",
        [CLASS_MALFORMED] = "The input is **malformed**.",
    };
    static const char *const acceptances[] = {
        [ACCEPTANCE_UNKNOWN] = "Whether CoreCLR accepts it was not measured.",
        [ACCEPTANCE_NO] = "CoreCLR does not accept it.",
        [ACCEPTANCE_YES] = "**CoreCLR accepts it**: every type loads and every method compiles.",
    };
    buffer_text(out, "### Description\n\n");
    if (is_wrong_result(repro)) {
        write_wrong_result(out, repro, tool);
    } else {
        buffer_format(out, "%s %s an assembly of %zu metadata rows:\n\n", tool, what_it_does(repro->outcome.verdict),
                      case_rows(&repro->test_case));
        write_block(out, "text", repro->outcome.signature);
    }
    bool is_upgraded = repro->test_case.upgrades.count != 0;
    buffer_format(out, "%s %s%s\n\n", classes[repro->report.case_class], is_upgraded ? "Before its upgrades: " : "",
                  acceptances[repro->acceptance]);
    if (is_upgraded)
        buffer_text(out, "It is built against the references in `case/`, and then those in `case/upgrades/` take their "
                         "place. An empty file there stands for an assembly that is gone.\n\n");
    struct buffer rules = {.arena = out->arena};
    for (size_t index = 0; index < size_min(repro->report.broken.count, RULES_SHOWN); index++)
        buffer_format(&rules, "%s\n", broken_rule_line(out->arena, &repro->report.broken.items[index]));
    if (rules.size != 0) {
        buffer_text(out, "It breaks these rules:\n\n");
        write_block(out, "text", buffer_string(&rules));
    }
}

static void write_steps(struct buffer *out, const struct repro *repro, const char *listing)
{
    g_autofree char *command = target_command_text(repro->target, repro->knobs, &repro->test_case, &repro->outcome);
    buffer_text(out,
                "### Reproduction Steps\n\nUnpack the attached archive and run `sh repro.sh`, which exits with 1 while "
                "the failure is there. It runs:\n\n");
    write_block(out, "sh", command);
    if (strlen(listing) <= QUOTED_LISTING_LIMIT) {
        buffer_text(out, "The input is in `case/`:\n\n");
        write_block(out, "il", listing);
    } else {
        buffer_text(out, "The input is in `case/`, and `listing.il` lists it.\n\n");
    }
}

static const char *expectation(struct arena *arena, const struct repro *repro)
{
    if (repro->wrong.cause != NULL && repro->wrong.cause->runtime_departs)
        return "The runtime gives the answer that the compiled program gives.";
    if (is_wrong_result(repro))
        return arena_format(arena, "The compiled program does what it does on %s.", repro->wrong.reference);
    bool must_compile = repro->report.case_class == CLASS_VALID || repro->outcome.verdict == VERDICT_WRONGLY_REJECTED;
    return must_compile ? "It succeeds." : "It succeeds, or ends with a diagnostic that names the bad input.";
}

static void write_behavior(struct buffer *out, const struct repro *repro)
{
    buffer_format(out, "### Expected behavior\n\n%s\n\n### Actual behavior\n\n", expectation(out->arena, repro));
    struct buffer start = {.arena = out->arena};
    g_auto(GStrv) lines = g_strsplit(repro->outcome.output, "\n", QUOTED_OUTPUT_LINES + 1);
    for (size_t index = 0; lines[index] != NULL && index < QUOTED_OUTPUT_LINES; index++) {
        g_autofree char *line =
            g_utf8_substring(lines[index], 0, MIN(g_utf8_strlen(lines[index], -1), QUOTED_LINE_LIMIT));
        buffer_format(&start, "%s\n", line);
    }
    if (start.size == 0) {
        buffer_text(out, "It prints nothing.\n\n");
    } else {
        write_block(out, "text", buffer_string(&start));
        buffer_text(out, "`output.txt` has the whole output.\n\n");
    }
    if (repro->failure_rate < 1)
        buffer_format(out, "The failure is not steady: it showed in %.0f%% of a few runs.\n\n",
                      repro->failure_rate * 100);
}

static void write_configuration(struct buffer *out, const struct repro *repro, const char *tool)
{
    buffer_format(out, "### Configuration\n\n%s on Linux x64", tool);
    for (const char *const *knob = repro->knobs; knob != NULL && *knob != NULL; knob++)
        buffer_format(out, ", `%s`", *knob);
    buffer_text(out, ".\n\n");
    if (repro->differs_by_default && verdict_is_failure(repro->by_default.verdict)) {
        buffer_format(out, "With the default settings it fails in another way (%s):\n\n",
                      verdict_name(repro->by_default.verdict));
        write_block(out, "text", repro->by_default.signature);
    } else if (repro->differs_by_default) {
        buffer_format(out, "With the default settings it does not fail: the verdict is `%s`.\n\n",
                      verdict_name(repro->by_default.verdict));
    }
    buffer_text(out, "Minimized with aotstress.\n");
}

struct bytes issue_text(struct arena *arena, const struct repro *repro, const char *listing)
{
    struct buffer out = {.arena = arena};
    const char *version = target_version(repro->target);
    const char *tool =
        arena_format(arena, "`%s%s%s`", target_name(repro->target), *version == '\0' ? "" : " ", version);
    write_description(&out, repro, tool);
    write_steps(&out, repro, listing);
    write_behavior(&out, repro);
    write_configuration(&out, repro, tool);
    return buffer_bytes(&out);
}
