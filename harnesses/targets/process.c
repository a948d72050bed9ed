#include "harnesses/targets/process.h"

#include "harnesses/targets/keeper.h"
#include "harnesses/targets/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_HEAD = 48 << 10,
    OUTPUT_TAIL = 48 << 10,
    TICK_MILLISECONDS = 30,
    SAMPLING_MILLISECONDS = 5,
};

struct process {
    pid_t keeper; /* 0 once it has ended */
    pid_t measured;
    int conversation, output, lifeline;
    double cpu_seconds; /* up to the last answer */
    GString *text;
    bool shortened;
};

/* The state of one wait. */
struct watch {
    struct process_limits limits;
    double started, checked, slept;
    double cpu_seconds;
    bool sampling;
};

static atomic_bool cancelled;

void processes_cancel(void)
{
    cancelled = true;
}

bool processes_cancelled(void)
{
    return cancelled;
}

static char **environment_of(const struct process_options *options)
{
    char **environment = options->clean_environment ? g_strdupv((char *[]){NULL}) : g_get_environ();
    for (const char *const *entry = options->environment; entry != NULL && *entry != NULL; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

static void close_all(const int *files, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (files[index] >= 0)
            close(files[index]);
}

static bool open_input(bool conversational, int ends[2])
{
    if (conversational)
        return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    ends[1] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return ends[1] >= 0;
}

struct process *process_start(struct process_options options, GError **error)
{
    g_autofree char *program = g_find_program_in_path(options.argv[0]);
    if (program == NULL) {
        kit_fail(error, "%s: there is no such program", options.argv[0]);
        return NULL;
    }
    g_auto(GStrv) environment = environment_of(&options);
    int input[2] = {-1, -1}, output[2] = {-1, -1}, lifeline[2] = {-1, -1};
    pid_t keeper = -1;
    if (open_input(options.conversational, input) && pipe2(output, O_CLOEXEC) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) == 0)
        keeper = keeper_start(&(struct keeper_plan){&options, program, environment, input[1], output[1], lifeline[1]});
    if (keeper < 0) {
        kit_fail(error, "cannot start %s: %s", options.argv[0], g_strerror(errno));
        close_all((int[]){input[0], output[0], lifeline[0]}, 3);
    }
    close_all((int[]){input[1], output[1], lifeline[1]}, 3);
    if (keeper < 0)
        return NULL;
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    struct process process = {keeper, keeper, input[0], output[0], lifeline[0], .text = g_string_new(NULL)};
    return g_memdup2(&process, sizeof process);
}

/* False when there is nothing more for now. */
static bool read_output(struct process *process)
{
    char chunk[1 << 16];
    ssize_t size = read(process->output, chunk, sizeof chunk);
    if (size <= 0)
        return false;
    g_string_append_len(process->text, chunk, size);
    if (process->text->len > OUTPUT_HEAD + OUTPUT_TAIL) {
        g_string_erase(process->text, OUTPUT_HEAD, (gssize)(process->text->len - OUTPUT_HEAD - OUTPUT_TAIL));
        process->shortened = true;
    }
    return true;
}

static struct bytes take_output(struct process *process, struct arena *arena)
{
    /* One read empties a pipe of the usual size; the bound is for a writer that never stops. */
    for (int reads = 0; reads < 16 && read_output(process); reads++) {
    }
    if (process->shortened)
        g_string_insert(process->text, OUTPUT_HEAD, "\n[some output is left out]\n");
    struct bytes text = {arena_copy(arena, process->text->str, process->text->len + 1), process->text->len};
    g_string_truncate(process->text, 0);
    process->shortened = false;
    return text;
}

/* Ends the child if it is still there. Its last words are read meanwhile, or a full pipe would hold it up. */
static struct keeper_report finish(struct process *process)
{
    struct keeper_report report = {.status = PROCESS_SIGNALLED + SIGKILL};
    if (process->keeper == 0)
        return report;
    if (process->conversation >= 0)
        shutdown(process->conversation, SHUT_WR);
    shutdown(process->lifeline, SHUT_WR);
    struct pollfd waits[] = {{.fd = process->lifeline, .events = POLLIN}, {.fd = process->output, .events = POLLIN}};
    while (poll(waits, COUNT_OF(waits), -1) < 0 || waits[0].revents == 0)
        read_output(process);
    TEMP_FAILURE_RETRY(recv(process->lifeline, &report, sizeof report, MSG_WAITALL));
    TEMP_FAILURE_RETRY(waitpid(process->keeper, NULL, 0));
    process->keeper = 0;
    return report;
}

static bool past(double used, double limit)
{
    return limit > 0 && used > limit;
}

/* Whether the child has reached a limit. */
static bool over_limit(struct process *process, struct watch *watch, enum process_ending *ending)
{
    const struct process_limits *limits = &watch->limits;
    double time = clock_seconds(), step = time - watch->checked;
    watch->checked = time;
    *ending = PROCESS_OUT_OF_TIME;
    if (past(time - watch->started, limits->wall_seconds))
        return true;
    if (limits->cpu_seconds == 0 && limits->memory_bytes == 0)
        return false;

    struct usage usage = usage_measure(process->measured);
    double used = usage.cpu_seconds - process->cpu_seconds;
    /* A long step means that the kit itself was held up, which says nothing about the child. */
    if (!usage.awake && used <= watch->cpu_seconds)
        watch->slept += MIN(step, 2e-3 * (double)TICK_MILLISECONDS);
    watch->cpu_seconds = MAX(watch->cpu_seconds, used);
    double spent = MAX(watch->cpu_seconds, watch->slept), memory = (double)usage.memory_bytes;
    if (past(memory, (double)limits->memory_bytes))
        *ending = PROCESS_OUT_OF_MEMORY;
    if (*ending == PROCESS_OUT_OF_MEMORY || past(spent, limits->cpu_seconds))
        return true;
    watch->sampling = limits->sample != NULL && usage.busy_thread != 0 &&
                      (past(2 * spent, limits->cpu_seconds) || past(2 * memory, (double)limits->memory_bytes));
    if (watch->sampling)
        limits->sample(usage.busy_process, usage.busy_thread);
    return false;
}

static bool read_answer(struct process *process, int *status)
{
    char line[32] = "";
    if (recv(process->conversation, line, sizeof line - 1, MSG_DONTWAIT) <= 0)
        return false;
    *status = (int)strtol(line, NULL, 10);
    return true;
}

static enum process_ending await(struct process *process, struct watch *watch, int *status)
{
    struct pollfd waits[] = {{.fd = process->output, .events = POLLIN},
                             {.fd = process->conversation, .events = POLLIN},
                             {.fd = process->lifeline, .events = POLLIN}};
    while (!cancelled) {
        int tick = watch->sampling ? SAMPLING_MILLISECONDS : TICK_MILLISECONDS;
        if (poll(waits, COUNT_OF(waits), tick) < 0)
            continue;
        if (waits[0].revents != 0)
            read_output(process);
        if (waits[1].revents != 0) {
            if (read_answer(process, status))
                return PROCESS_ANSWERED;
            waits[1].fd = -1;
        }
        if (waits[2].revents != 0)
            return PROCESS_EXITED;
        enum process_ending ending;
        if (clock_seconds() - watch->checked >= 1e-3 * tick && over_limit(process, watch, &ending))
            return ending;
    }
    return PROCESS_CANCELLED;
}

struct process_result process_ask(struct process *process, struct arena *arena, const char *request,
                                  struct process_limits limits)
{
    for (size_t left = strlen(request); left > 0;) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(process->conversation, request, left, MSG_NOSIGNAL));
        if (sent < 0)
            break;
        request += sent;
        left -= (size_t)sent;
    }
    struct watch watch = {.limits = limits, .started = clock_seconds(), .checked = clock_seconds()};
    struct process_result result = {0};
    result.ending = await(process, &watch, &result.status);
    double total;
    if (result.ending == PROCESS_ANSWERED) {
        total = usage_cpu_seconds(process->measured);
    } else {
        struct keeper_report report = finish(process);
        result.status = report.status;
        total = report.cpu_seconds;
    }
    result.cpu_seconds = MAX(total - process->cpu_seconds, watch.cpu_seconds);
    process->cpu_seconds = total;
    result.output = take_output(process, arena);
    return result;
}

pid_t process_descend(struct process *process)
{
    process->measured = usage_measure(process->measured).last_process;
    process->cpu_seconds = usage_cpu_seconds(process->measured);
    return process->measured;
}

void process_close(struct process *process)
{
    if (process == NULL)
        return;
    finish(process);
    close_all((int[]){process->conversation, process->output, process->lifeline}, 3);
    g_string_free(process->text, TRUE);
    g_free(process);
}

bool process_run(struct arena *arena, struct process_options options, struct process_limits limits,
                 struct process_result *result, GError **error)
{
    struct process *process = process_start(options, error);
    if (process == NULL)
        return false;
    *result = process_ask(process, arena, "", limits);
    process_close(process);
    return true;
}
