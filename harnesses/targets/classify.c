#include "harnesses/targets/classify.h"

#include "harnesses/targets/scrub.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

#include <signal.h>

enum {
    SIGNATURE_LIMIT = 400,
    FRAMES_SHOWN = 48,
    OVERFLOW_DEPTH = 256, /* a fault below this many frames is a stack overflow */
    LEAF_FRAMES = 64,     /* those at the top of an overflow depend on where the stack happened to end */
    CYCLE_REPEATS = 4,
    CYCLE_NAMES = 4,
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
};

/* One stage's end, as the rules see it. */
struct evidence {
    struct arena *arena;
    const char *text; /* with the line that says how it ended */
    int status, signal;
    const struct stack *stack;
};

static bool any_matches(const struct patterns *patterns, const char *text)
{
    VECTOR_EACH (pattern, *patterns)
        if (g_regex_match(*pattern, text, 0, NULL))
            return true;
    return false;
}

static bool matters(const struct output_format *format, const char *frame)
{
    /* The C library differs from machine to machine, and "?" is generated code. */
    return strcmp(frame, "?") != 0 && !g_str_has_prefix(frame, "libc.so") && !any_matches(&format->skip, frame);
}

static const char *masked(struct arena *arena, struct patterns patterns, const char *text)
{
    VECTOR_EACH (pattern, patterns) {
        g_autofree char *replaced = g_regex_replace_literal(*pattern, text, -1, 0, SIGNATURE_MASK, 0, NULL);
        if (replaced != NULL)
            text = arena_string(arena, bytes_of(replaced));
    }
    return text;
}

/* The innermost frame that matters, or NULL. A skip-through pattern takes `beyond` more frames with it. */
static const char *top_frame(const struct output_format *format, const struct stack *stack, size_t beyond)
{
    size_t start = 0;
    for (size_t index = 0; index < MIN(stack->depth, LEAF_FRAMES); index++)
        if (any_matches(&format->skip_through, stack->frames[index]))
            start = index + 1 + beyond;
    for (size_t index = start; index < stack->depth; index++)
        if (matters(format, stack->frames[index]))
            return stack->frames[index];
    return NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The functions that recur, as a sorted set, so it does not matter where the cycle was entered or left. */
static const char *cycle(struct arena *arena, const struct output_format *format, const struct stack *stack)
{
    size_t start = stack->depth >= OVERFLOW_DEPTH ? LEAF_FRAMES : 0, count = stack->depth - start, names = 0;
    const char **frames = arena_copy(arena, stack->frames + start, count * sizeof *frames);
    qsort(frames, count, sizeof *frames, compare_names);
    struct buffer text = {.arena = arena};
    uint64_t rest = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(frames[end], frames[first]) == 0)
            end++;
        if (end - first < CYCLE_REPEATS || !matters(format, frames[first]))
            continue;
        if (++names <= CYCLE_NAMES)
            buffer_format(&text, "%s%s", names > 1 ? ", " : "", frames[first]);
        else
            rest = bytes_hash(bytes_of(frames[first]), rest);
    }
    if (names > CYCLE_NAMES)
        buffer_format(&text, " and others #%04x", (unsigned)(rest & 0xFFFF));
    return names == 0 ? NULL : buffer_string(&text);
}

static const char *placed(struct arena *arena, const char *symptom, const char *place)
{
    return place == NULL ? symptom : arena_format(arena, "%s in %s", symptom, place);
}

static void read_frames(struct arena *arena, const struct output_format *format, const char *text, struct stack *stack)
{
    VECTOR_EACH (pattern, format->frame) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(*pattern, text, 0, &match); g_match_info_matches(match) && stack->depth < STACK_LIMIT;
             g_match_info_next(match, NULL)) {
            g_autofree char *name = g_match_info_fetch(match, 1);
            if (name != NULL)
                stack->frames[stack->depth++] = arena_string(arena, bytes_of(name));
        }
    }
}

static const char *place_in(struct arena *arena, const struct output_format *format, const struct stack *stack,
                            size_t beyond)
{
    const char *place = stack->depth >= OVERFLOW_DEPTH / 2 ? cycle(arena, format, stack) : NULL;
    return place != NULL ? place : top_frame(format, stack, beyond);
}

static const char *native_signature(const struct evidence *evidence, const struct output_format *format)
{
    struct arena *arena = evidence->arena;
    if (evidence->signal == 0)
        return arena_format(arena, "exit status %d", evidence->status);
    bool overflow = evidence->signal == SIGSEGV && evidence->stack->depth >= OVERFLOW_DEPTH;
    return placed(arena, overflow ? "stack overflow" : arena_format(arena, "SIG%s", sigabbrev_np(evidence->signal)),
                  place_in(arena, format, evidence->stack, 0));
}

/* The groups of a match, and the place if the rule has a group named `frames`, `native` or `nativeN`. */
static const char *rule_signature(const struct evidence *evidence, const struct output_format *format,
                                  const GMatchInfo *match)
{
    struct arena *arena = evidence->arena;
    struct buffer symptom = {.arena = arena};
    for (int group = 1; group < g_match_info_get_match_count(match); group++) {
        g_autofree char *part = g_match_info_fetch(match, group);
        if (*g_strstrip(part) != '\0')
            buffer_format(&symptom, "%s%s", symptom.size > 0 ? ": " : "", masked(arena, format->mask, part));
    }
    const char *place = NULL;
    int start = -1;
    if (g_match_info_fetch_named_pos(match, "frames", &start, NULL) && start >= 0) {
        struct stack *printed = ARENA_NEW(arena, struct stack);
        read_frames(arena, format, g_match_info_get_string(match) + start, printed);
        place = place_in(arena, format, printed, 0);
        if (place == NULL && printed->depth > 0)
            place = printed->frames[0];
    }
    for (size_t beyond = 0; beyond <= 9; beyond++) {
        const char *group = beyond == 0 ? "native" : arena_format(arena, "native%zu", beyond);
        if (g_match_info_fetch_named_pos(match, group, &start, NULL) && start >= 0)
            place = place_in(arena, format, evidence->stack, beyond);
    }
    if (symptom.size == 0)
        return native_signature(evidence, format);
    return placed(arena, buffer_string(&symptom), place);
}

/* The text from the last match of a focus pattern on. */
static const char *focused(const struct output_format *format, const char *text)
{
    int start = 0;
    VECTOR_EACH (pattern, format->focus) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(*pattern, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
            int end = 0;
            g_match_info_fetch_pos(match, 0, NULL, &end);
            start = MAX(start, end);
        }
    }
    return text + start;
}

static bool apply_rules(const struct evidence *evidence, const struct output_format *format, struct outcome *outcome)
{
    const char *text = focused(format, evidence->text);
    VECTOR_EACH (rule, format->rules) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(rule->pattern, text, 0, &match))
            continue;
        outcome->verdict = rule->verdict;
        outcome->signature = rule->verdict == VERDICT_OK ? "" : rule_signature(evidence, format, match);
        return true;
    }
    return false;
}

static void judge_failure(const struct evidence *evidence, const struct target *target, struct outcome *outcome)
{
    /* To the user's command, any failure is the one that is wanted. */
    VECTOR_EACH (format, target->fallbacks) {
        if (apply_rules(evidence, *format, outcome)) {
            outcome->verdict = verdict_is_failure(outcome->verdict) ? outcome->verdict : VERDICT_CRASH;
            return;
        }
    }
    if (apply_rules(evidence, &target->definition->output, outcome))
        return;
    outcome->verdict = VERDICT_CRASH;
    outcome->signature = native_signature(evidence, &target->definition->output);
    if (target->command == NULL && (evidence->status == CANNOT_EXECUTE || evidence->status == NOT_FOUND)) {
        outcome->verdict = VERDICT_NOT_RUN;
        outcome->signature = arena_format(evidence->arena, "its command cannot start: %.*s",
                                          (int)strcspn(evidence->text, "\n"), evidence->text);
    }
}

const char *runaway_place(const struct outcome *outcome)
{
    bool limited =
        g_str_has_prefix(outcome->signature, "hang in ") || g_str_has_prefix(outcome->signature, "out of memory in ");
    return limited ? strstr(outcome->signature, " in ") + strlen(" in ") : NULL;
}

const char *runaway_signature(struct arena *arena, enum verdict verdict, const char *place)
{
    return placed(arena, verdict == VERDICT_HANG ? "hang" : "out of memory", place);
}

static void judge_limit(const struct evidence *evidence, const struct output_format *format, bool memory,
                        struct outcome *outcome)
{
    const char *place = cycle(evidence->arena, format, evidence->stack);
    outcome->verdict = memory ? VERDICT_OUT_OF_MEMORY : VERDICT_HANG;
    outcome->signature = runaway_signature(evidence->arena, outcome->verdict,
                                           place != NULL ? place : top_frame(format, evidence->stack, 0));
}

static int signal_of(const struct target *target, const struct process_result *result, const struct trace *trace)
{
    int signal = result->status - PROCESS_SIGNALLED;
    if (signal <= 0 || signal > SIGSYS)
        return 0;
    bool stands_for_fault = signal == SIGABRT || (signal == SIGKILL && target->definition->faults_are_fatal);
    return stands_for_fault && trace->signal != 0 ? trace->signal : signal;
}

static const char *ending_line(struct arena *arena, const struct process_result *result, int signal)
{
    if (result->ending == PROCESS_OUT_OF_TIME)
        return "[time limit]";
    if (result->ending == PROCESS_OUT_OF_MEMORY)
        return "[memory limit]";
    return signal != 0 ? arena_format(arena, ENDING_SIGNAL "%s]", sigabbrev_np(signal))
                       : arena_format(arena, ENDING_EXIT "%d]", result->status);
}

/* Compares the `count` frames from `left` with those from `right`. */
static int compare_runs(const struct stack *stack, size_t left, size_t right, size_t count)
{
    int order = 0;
    for (size_t index = 0; index < count && order == 0; index++)
        order = strcmp(stack->frames[left + index], stack->frames[right + index]);
    return order;
}

/* Where a stack runs out is chance. This finds the length of one turn of its recursion, or 0, and a start that does
 * not depend on that chance: the turn that sorts first. */
static size_t find_turn(const struct stack *stack, size_t *start)
{
    size_t count = stack->depth < OVERFLOW_DEPTH ? 0 : stack->depth - LEAF_FRAMES;
    for (size_t turn = 1; 2 * turn <= count; turn++) {
        if (compare_runs(stack, LEAF_FRAMES, LEAF_FRAMES + turn, count - turn) != 0)
            continue;
        *start = LEAF_FRAMES;
        for (size_t other = LEAF_FRAMES + 1; other < LEAF_FRAMES + turn; other++)
            if (compare_runs(stack, other, *start, turn) < 0)
                *start = other;
        return turn;
    }
    return 0;
}

static const char *with_stack(const struct evidence *evidence)
{
    const struct stack *stack = evidence->stack;
    struct buffer text = {.arena = evidence->arena};
    size_t start = 0, turn = evidence->signal == 0 ? 0 : find_turn(stack, &start);
    buffer_text(&text, evidence->text);
    for (size_t index = 0; index < (turn != 0 ? turn : MIN(stack->depth, FRAMES_SHOWN)); index++)
        buffer_format(&text, "%s    %s\n", index == 0 ? NATIVE_STACK : "",
                      text_line(evidence->arena, bytes_of(stack->frames[start + index])));
    if (stack->depth > FRAMES_SHOWN)
        buffer_text(&text, turn != 0 ? "    ... and the same again, until the stack runs out\n" : "    ...\n");
    return buffer_string(&text);
}

struct outcome classify(struct arena *arena, const struct target *target, const char *scratch,
                        const struct process_result *result, const struct trace *trace)
{
    static const struct stack no_stack;
    struct outcome outcome = {VERDICT_OK, "", "", result->cpu_seconds};
    if (result->ending == PROCESS_CANCELLED)
        return (struct outcome){VERDICT_NOT_RUN, "cancelled", "", result->cpu_seconds};
    bool limited = result->ending == PROCESS_OUT_OF_TIME || result->ending == PROCESS_OUT_OF_MEMORY;
    int signal = limited ? 0 : signal_of(target, result, trace);
    const struct stack *stack = signal != 0 && signal == trace->signal ? &trace->fault : &no_stack;

    const char *printed = scrub(arena, target, scratch, text_block(arena, result->output));
    const char *text =
        arena_format(arena, "%s%s%s\n", printed, printed[0] == '\0' || g_str_has_suffix(printed, "\n") ? "" : "\n",
                     ending_line(arena, result, signal));
    struct evidence evidence = {arena, text, result->status, signal, limited ? &trace->common : stack};
    if (limited)
        judge_limit(&evidence, &target->definition->output, result->ending == PROCESS_OUT_OF_MEMORY, &outcome);
    else if (result->status != 0)
        judge_failure(&evidence, target, &outcome);
    /* Only the machine sends this one: its own out-of-memory killer, or a person. */
    if (signal == SIGKILL && target->command == NULL)
        outcome = (struct outcome){VERDICT_NOT_RUN, "it was killed from outside", "", result->cpu_seconds};
    outcome.output = masked(arena, target->definition->output.varies, with_stack(&evidence));
    VECTOR_EACH (format, target->fallbacks)
        outcome.output = masked(arena, (*format)->varies, outcome.output);
    outcome.signature =
        text_line(arena, bytes_slice(bytes_of(outcome.signature), 0, MIN(strlen(outcome.signature), SIGNATURE_LIMIT)));
    return outcome;
}
