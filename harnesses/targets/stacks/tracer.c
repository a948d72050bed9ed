#include "harnesses/targets/stacks/tracer.h"

#include "harnesses/targets/stacks/program.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* Managed code turns faults into exceptions, so one run may have any number of them. */
enum { FAULT_LIMIT = 64 };

/* Only the thread that attached may use ptrace, so each tracer has its own. */
struct tracer {
    GThread *thread;
    pid_t shell;
    bool faults_are_fatal;
    GAsyncQueue *attached;

    GMutex lock; /* over the rest */
    struct trace trace;
    Dwarf_Addr fault_pc;
    size_t faults, samples;
    Dwfl *sampled; /* kept between samples */
};

struct unwinding {
    Dwfl *process;
    struct stack stack;
    Dwarf_Addr top_pc, wanted_pc;
    bool passed_wanted;
};

/* Separate debug files would make names depend on the machine, and libdw would ask the network for them. */
static int find_no_debug_file(Dwfl_Module *module UNUSED, void **data UNUSED, const char *name UNUSED,
                              Dwarf_Addr base UNUSED, const char *file UNUSED, const char *link UNUSED,
                              GElf_Word checksum UNUSED, char **found UNUSED)
{
    return -1;
}

static Dwfl *open_process(pid_t thread)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    Dwfl *process = dwfl_begin(&callbacks);
    if (dwfl_linux_proc_report(process, thread) == 0 && dwfl_report_end(process, NULL, NULL) == 0 &&
        dwfl_linux_proc_attach(process, thread, true) == 0)
        return process;
    dwfl_end(process);
    return NULL;
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
    struct unwinding *unwinding = context;
    struct stack *stack = &unwinding->stack;
    Dwarf_Addr pc;
    bool interrupted;
    if (!dwfl_frame_pc(frame, &pc, &interrupted))
        return DWARF_CB_ABORT;
    if (stack->depth == 0)
        unwinding->top_pc = pc;
    unwinding->passed_wanted |= pc == unwinding->wanted_pc;
    /* A return address may lie just past its function. */
    Dwarf_Addr inside = interrupted ? pc : pc - 1;
    stack->frames[stack->depth++] = program_function(dwfl_addrmodule(unwinding->process, inside), inside);
    return stack->depth == STACK_LIMIT ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* False if the thread was killed meanwhile, which leaves only a part of its stack. */
static bool unwind(struct unwinding *unwinding, pid_t thread)
{
    if (unwinding->process != NULL)
        dwfl_getthread_frames(unwinding->process, thread, add_frame, unwinding);
    siginfo_t ignored;
    return ptrace(PTRACE_GETSIGINFO, thread, NULL, &ignored) == 0;
}

static void take_fault(struct tracer *tracer, pid_t thread, int signal)
{
    /* Nothing recovers from a stack overflow, so later signals only follow from it. */
    if (tracer->trace.fault.depth == STACK_LIMIT)
        return;
    struct unwinding unwinding = {.wanted_pc = tracer->fault_pc};
    if (++tracer->faults <= FAULT_LIMIT || signal == SIGABRT)
        unwinding.process = open_process(thread);
    bool whole = unwind(&unwinding, thread);
    dwfl_end(unwinding.process);
    /* When the handler of a fault gives up, the fault is still the failure. */
    if (tracer->trace.signal != 0 && (!whole || (signal == SIGABRT && unwinding.passed_wanted)))
        return;
    tracer->trace.signal = signal;
    tracer->trace.fault = unwinding.stack;
    tracer->fault_pc = unwinding.top_pc;
}

static void take_sample(struct tracer *tracer, pid_t thread)
{
    if (tracer->sampled == NULL)
        tracer->sampled = open_process(thread);
    struct unwinding unwinding = {.process = tracer->sampled};
    if (!unwind(&unwinding, thread))
        return;
    struct stack *sample = &unwinding.stack, *common = &tracer->trace.common;
    /* A stack that is cut off at the limit has no outer end to compare from. */
    if (sample->depth > 0 && (tracer->samples++ == 0 || sample->depth == STACK_LIMIT))
        *common = *sample;
    if (common->depth == STACK_LIMIT)
        return;
    size_t shared = 0;
    while (shared < MIN(sample->depth, common->depth) &&
           sample->frames[sample->depth - 1 - shared] == common->frames[common->depth - 1 - shared])
        shared++;
    /* With nothing in common, the unwinder has lost its way. The longer stack is the whole one. */
    if (shared == 0 && sample->depth > common->depth)
        *common = *sample;
    if (shared == 0)
        return;
    memmove(common->frames, common->frames + common->depth - shared, shared * sizeof common->frames[0]);
    common->depth = shared;
}

/* Returns the signal to pass on. */
static int on_signal(struct tracer *tracer, pid_t thread, int signal)
{
    bool fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGTRAP ||
                 signal == SIGABRT;
    if (!fault && signal != SIGSTOP)
        return signal;
    g_mutex_lock(&tracer->lock);
    if (fault)
        take_fault(tracer, thread, signal);
    else
        take_sample(tracer, thread);
    g_mutex_unlock(&tracer->lock);
    if (!fault)
        return 0;
    return tracer->faults_are_fatal ? SIGKILL : signal;
}

static void *follow(void *context)
{
    struct tracer *tracer = context;
    long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_EXITKILL;
    bool attached = ptrace(PTRACE_SEIZE, tracer->shell, NULL, options) == 0;
    g_async_queue_push(tracer->attached, attached ? "yes" : "no");
    int status;
    for (pid_t thread; (thread = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL | __WNOTHREAD))) > 0;) {
        if (!WIFSTOPPED(status))
            continue;
        bool event = status >> 16 != 0;
        ptrace(PTRACE_CONT, thread, NULL, (long)(event ? 0 : on_signal(tracer, thread, WSTOPSIG(status))));
    }
    return NULL;
}

struct tracer *tracer_attach(pid_t shell, bool faults_are_fatal)
{
    struct tracer *tracer = g_new0(struct tracer, 1);
    tracer->shell = shell;
    tracer->faults_are_fatal = faults_are_fatal;
    tracer->attached = g_async_queue_new();
    g_mutex_init(&tracer->lock);
    tracer->thread = g_thread_new("tracer", follow, tracer);
    if (strcmp(g_async_queue_pop(tracer->attached), "yes") == 0)
        return tracer;
    tracer_close(tracer);
    return NULL;
}

void tracer_close(struct tracer *tracer)
{
    if (tracer == NULL)
        return;
    g_thread_join(tracer->thread);
    g_async_queue_unref(tracer->attached);
    g_mutex_clear(&tracer->lock);
    dwfl_end(tracer->sampled);
    g_free(tracer);
}

void tracer_sample(pid_t process, pid_t thread)
{
    tgkill(process, thread, SIGSTOP);
}

void tracer_take(struct tracer *tracer, struct trace *trace)
{
    g_mutex_lock(&tracer->lock);
    *trace = tracer->trace;
    tracer->trace.signal = 0;
    tracer->trace.fault.depth = tracer->trace.common.depth = 0;
    tracer->faults = tracer->samples = 0;
    tracer->fault_pc = 0;
    dwfl_end(g_steal_pointer(&tracer->sampled));
    g_mutex_unlock(&tracer->lock);
}
