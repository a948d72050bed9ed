#include "cli/status_line.h"

#include "cli/cli.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double terminal_seconds = 0.25, log_seconds = 15;

static GMutex mutex;
static double last_shown;
static bool is_drawn;

static void erase(void)
{
    if (is_drawn)
        fputs("\r\033[K", stderr);
    is_drawn = false;
}

void status_show(const char *format, ...)
{
    LOCKED(&mutex);
    struct winsize window;
    bool redraws = g_strcmp0(g_getenv("TERM"), "dumb") != 0 && ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0;
    if (last_shown == 0)
        last_shown = clock_seconds();
    if (clock_seconds() - last_shown < (redraws ? terminal_seconds : log_seconds))
        return;
    last_shown = clock_seconds();
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (redraws)
        fprintf(stderr, "\r%.*s\033[K", window.ws_col - 1, line);
    else
        fprintf(stderr, "%s\n", line);
    is_drawn = redraws;
}

void status_notice(const char *line)
{
    LOCKED(&mutex);
    erase();
    cli_fail("%s", line);
}

void status_clear(void)
{
    LOCKED(&mutex);
    erase();
}
