#include "campaign/engines.h"

#include "harnesses/targets/process.h"
#include "harnesses/targets/scratch.h"
#include "lib/base/rng.h"
#include "lib/base/text.h"

#include <math.h>

/* An engine runs every input before it starts, AFL++ several times; the sample keeps that a small part of the slice. */
static const double sample_per_second[ENGINE_COUNT] = {[ENGINE_LIBFUZZER] = 150, [ENGINE_AFL] = 25};

enum { INPUT_LIMIT = 64 << 10, HANG_SECONDS = 10, FAILURE_LIMIT = 16 };
static const double grace_seconds = 3 * HANG_SECONDS;

/* Stacks of allocations and a long quarantine cost more than they tell here: a failure is run again by itself. */
#define QUICK_SANITIZER "ASAN_OPTIONS=abort_on_error=1:symbolize=0:malloc_context_size=0:quarantine_size_mb=16"

struct setting {
    struct arena *arena;
    const struct engine_slice *slice;
    const char *folder; /* with in/ and out/ */
};

const char *engine_name(enum engine engine)
{
    return engine == ENGINE_AFL ? "AFL++" : "libFuzzer";
}

static bool write_sample(const struct setting *setting, GError **error)
{
    const struct engine_slice *slice = setting->slice;
    struct rng rng = {slice->seed};
    size_t wanted = (size_t)(slice->seconds * sample_per_second[slice->engine]), number = 0;
    bool written = true;
    for (size_t index = 0, left = slice->parents->list.count, own = 0; left != 0 && written; index++, left--) {
        const struct parent *parent = &slice->parents->list.items[index];
        if (parent->donor == NULL || (parent->path != NULL && rng_below(&rng, left) + own >= wanted))
            continue;
        own += parent->path != NULL;
        written = file_replace(arena_format(setting->arena, "%s/in/%zu", setting->folder, number++),
                               parent->test_case.assembly.contents, error);
    }
    /* Selection sampling (Knuth, TAOCP 3.4.2, algorithm S). */
    for (size_t left = corpus_count(slice->corpus); left != 0 && written; left--) {
        g_autoptr(GBytes) input = rng_below(&rng, left) < wanted ? corpus_load(slice->corpus, left - 1) : NULL;
        if (input == NULL || g_bytes_get_size(input) > INPUT_LIMIT)
            continue;
        wanted--;
        written = file_replace(arena_format(setting->arena, "%s/in/%zu", setting->folder, number++),
                               bytes_of_gbytes(input), error);
    }
    return written;
}

static const char *program(const struct setting *setting, const char *name, const char *variant)
{
    g_autofree char *path = harness_path(arena_format(setting->arena, "%s-%s", name, variant));
    return arena_string(setting->arena, bytes_of(path));
}

#define WORDS(arena, ...)                                                                                              \
    arena_copy(arena, (const char *[]){__VA_ARGS__, NULL}, sizeof((const char *[]){__VA_ARGS__, NULL}))

static struct process_options libfuzzer_command(const struct setting *setting)
{
    struct arena *arena = setting->arena;
    const struct engine_slice *slice = setting->slice;
    return (struct process_options){
        .argv =
            WORDS(arena, program(setting, slice->harness, "libfuzzer"),
                  arena_format(arena, "-max_total_time=%.0f", fmax(slice->seconds - 1, 1)), /* it stops a second late */
                  arena_format(arena, "-seed=%u", (unsigned)slice->seed | 1),
                  arena_format(arena, "-max_len=%d", INPUT_LIMIT), arena_format(arena, "-timeout=%d", HANG_SECONDS),
                  "-mutate_depth=1", "-reduce_inputs=0", "-entropic=0", "-reload=0", "-verbosity=0", "-print_funcs=0",
                  "-print_final_stats=1", "-artifact_prefix=out/failed-", "out", "in"),
        .environment = WORDS(arena, QUICK_SANITIZER),
    };
}

static struct process_options afl_command(const struct setting *setting)
{
    struct arena *arena = setting->arena;
    const struct engine_slice *slice = setting->slice;
    const char *schedules = strcmp(slice->harness, "race") == 0 ? "AOTSTRESS_SCHEDULES=1" : NULL;
    return (struct process_options){
        .argv = WORDS(arena, "afl-fuzz", "-i", "in", "-o", "out", "-V",
                      arena_format(arena, "%.0f", fmax(slice->seconds - 1, 1)), "-s",
                      arena_format(arena, "%u", (unsigned)slice->seed), "-t",
                      arena_format(arena, "%d", HANG_SECONDS * 1000), "-G", arena_format(arena, "%d", INPUT_LIMIT),
                      "-c", program(setting, slice->harness, "cmplog"), "--", program(setting, slice->harness, "afl")),
        .environment =
            WORDS(arena, (QUICK_SANITIZER ":detect_leaks=0"),
                  arena_format(arena, "AFL_CUSTOM_MUTATOR_LIBRARY=%s", program(setting, "afl", "mutator.so")),
                  "AFL_CUSTOM_MUTATOR_ONLY=1", "AFL_DISABLE_TRIM=1", "AFL_FAST_CAL=1", "AFL_CMPLOG_ONLY_NEW=1",
                  "AFL_NO_UI=1", "AFL_NO_COLOR=1", "AFL_NO_AFFINITY=1", "AFL_SKIP_CPUFREQ=1", "AFL_NO_CRASH_README=1",
                  "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1", schedules),
        .gentle = true, /* so that it gives back its shared memory */
    };
}

static uint64_t number_after(struct bytes text, const char *label)
{
    const char *at = text.size == 0 ? NULL : memmem(text.data, text.size, label, strlen(label));
    if (at == NULL)
        return 0;
    g_autofree char *rest =
        g_strndup(at + strlen(label), size_min(32, text.size - (size_t)(at - (const char *)text.data) - strlen(label)));
    return g_ascii_strtoull(rest + strspn(rest, " :"), NULL, 10);
}

/* AFL++ has seen only a sample of the corpus, so of its queue only what reached a new edge is likely to be news. */
static bool collect(const struct setting *setting, struct engine_result *result, GError **error)
{
    const char *out = arena_format(setting->arena, "%s/out", setting->folder);
    g_autoptr(GPtrArray) paths = folder_list(out, true, NULL);
    for (guint index = 0; paths != NULL && index < paths->len; index++) {
        const char *name = (const char *)paths->pdata[index] + strlen(out) + 1;
        g_autoptr(GBytes) file = file_map(paths->pdata[index], NULL);
        struct bytes input = file == NULL ? BYTES("") : bytes_of_gbytes(file);
        if (strcmp(name, "default/fuzzer_stats") == 0) {
            result->runs = number_after(input, "execs_done");
        } else if (g_str_has_prefix(name, "failed-") || g_str_has_prefix(name, "default/crashes/") ||
                   g_str_has_prefix(name, "default/hangs/")) {
            if (result->failures.count < FAILURE_LIMIT)
                VECTOR_PUSH(setting->arena, result->failures, arena_bytes(setting->arena, input));
        } else if (strchr(name, '/') == NULL ||
                   (g_str_has_prefix(name, "default/queue/id:") && g_str_has_suffix(name, "+cov"))) {
            if (input.size != 0 && !corpus_add(setting->slice->corpus, input, error))
                return false;
        }
    }
    return true;
}

/* AFL++ names its reason on a line of its own; otherwise the last line tells most. */
static const char *complaint(struct arena *arena, const struct process_result *ended)
{
    g_autofree char *output = g_strchomp(g_strdup((const char *)ended->output.data));
    const char *line = strstr(output, "PROGRAM ABORT"), *last = strrchr(output, '\n');
    line = line != NULL ? line : last != NULL ? last + 1 : output;
    return arena_format(arena, "status %d: %s", ended->status,
                        text_line(arena, (struct bytes){(const uint8_t *)line, strcspn(line, "\n")}));
}

static bool run_in(const struct setting *setting, struct engine_result *result, GError **error)
{
    const struct engine_slice *slice = setting->slice;
    struct process_options options = slice->engine == ENGINE_AFL ? afl_command(setting) : libfuzzer_command(setting);
    struct process_result ended;
    g_autoptr(GError) problem = NULL;
    options.folder = setting->folder;
    if (!folder_create(arena_format(setting->arena, "%s/in", setting->folder), &problem) ||
        !folder_create(arena_format(setting->arena, "%s/out", setting->folder), &problem) ||
        !write_sample(setting, &problem) ||
        !process_run(setting->arena, options,
                     (struct process_limits){.wall_seconds = 2 * slice->seconds + grace_seconds}, &ended, &problem)) {
        result->problem = arena_string(setting->arena, bytes_of(problem->message));
        return true;
    }
    result->runs = number_after(ended.output, "stat::number_of_executed_units");
    if (!collect(setting, result, error))
        return false;
    if (ended.ending == PROCESS_EXITED && ended.status != 0 && result->failures.count == 0)
        result->problem = complaint(setting->arena, &ended);
    return true;
}

bool engine_run(struct arena *arena, const struct engine_slice *slice, struct engine_result *result, GError **error)
{
    *result = (struct engine_result){0};
    struct scratch *scratch = scratch_open(error);
    if (scratch == NULL)
        return false;
    bool ran = run_in(&(struct setting){arena, slice, scratch_path(scratch)}, result, error);
    scratch_close(scratch);
    return ran;
}
