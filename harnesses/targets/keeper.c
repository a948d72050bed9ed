/* All of this runs after a fork of a program with threads, so it allocates nothing and takes no lock. */
#include "harnesses/targets/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIFELINE = 3, GRACE_MILLISECONDS = 2000, CANNOT_EXECUTE = 127 };

static _Noreturn void become_child(const struct keeper_plan *plan)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (plan->options->file_bytes != 0)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){plan->options->file_bytes, plan->options->file_bytes});
    /* For SIGABRT, glibc 2.41 takes a lock that a thread forking at the same moment may have held. */
    for (int number = 1; number < SIGRTMIN; number++)
        if (number != SIGABRT)
            signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    close(LIFELINE);
    if (plan->options->folder == NULL || chdir(plan->options->folder) == 0)
        execve(plan->program, (char *const *)plan->options->argv, plan->environment);
    _exit(CANNOT_EXECUTE);
}

/* Collects one process that has ended. False if there is none. */
static bool reap(pid_t child, int flags, int *child_status)
{
    int status;
    pid_t ended = waitpid(-1, &status, flags);
    if (ended == child)
        *child_status = WIFSIGNALED(status) ? PROCESS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    return ended > 0;
}

/* Returns when the child ends, the time is up, or `lifeline` closes. */
static void await_child(pid_t child, int signals, int lifeline, int milliseconds, int *status)
{
    struct pollfd waits[] = {{.fd = signals, .events = POLLIN}, {.fd = lifeline, .events = POLLIN}};
    while (*status < 0 && poll(waits, COUNT_OF(waits), milliseconds) > 0 && waits[1].revents == 0) {
        struct signalfd_siginfo ignored;
        if (read(signals, &ignored, sizeof ignored) < 0)
            return;
        while (reap(child, WNOHANG, status)) {
        }
    }
}

/* An id in this list stays ours until it is reaped, so no stranger can be hit. */
static void kill_children(void)
{
    char list[4096];
    int file = open("/proc/thread-self/children", O_RDONLY);
    ssize_t size = read(file, list, sizeof list);
    close(file);
    pid_t child = 0;
    for (ssize_t index = 0; index < size; index++) {
        if (list[index] != ' ') {
            child = child * 10 + (list[index] - '0');
        } else if (child > 0) {
            kill(child, SIGKILL);
            child = 0;
        }
    }
}

static void arrange_files(const struct keeper_plan *plan)
{
    int wanted[] = {plan->input, plan->output, plan->output, plan->lifeline};
    for (size_t index = 0; index < COUNT_OF(wanted); index++)
        wanted[index] = fcntl(wanted[index], F_DUPFD, LIFELINE + 1);
    for (size_t index = 0; index < COUNT_OF(wanted); index++)
        dup2(wanted[index], (int)index);
    closefrom(LIFELINE + 1);
}

static _Noreturn void keep(const struct keeper_plan *plan)
{
    setsid();
    prctl(PR_SET_NAME, "keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    arrange_files(plan);
    pid_t child = _Fork();
    if (child == 0)
        become_child(plan);
    close(STDIN_FILENO);

    struct keeper_report report = {.status = child < 0 ? CANNOT_EXECUTE : -1};
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    int signals = signalfd(-1, &ended, 0);
    await_child(child, signals, LIFELINE, -1, &report.status);
    if (report.status < 0 && plan->options->gentle) {
        kill(child, SIGINT);
        await_child(child, signals, -1, GRACE_MILLISECONDS, &report.status);
    }
    if (report.status < 0)
        kill(child, SIGKILL);
    do
        kill_children();
    while (reap(child, 0, &report.status));

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    report.cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    send(LIFELINE, &report, sizeof report, MSG_NOSIGNAL);
    _exit(0);
}

pid_t keeper_start(const struct keeper_plan *plan)
{
    /* The keeper never unblocks these, so none of the kit's handlers runs in it. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t keeper = _Fork();
    if (keeper == 0)
        keep(plan);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return keeper;
}
