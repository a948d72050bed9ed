/* Progress on standard error: one line that is redrawn on a terminal, and a plain line now and then elsewhere. Any
 * thread may call these. */
#pragma once

#include <glib.h>

G_GNUC_PRINTF(1, 2) void status_show(const char *format, ...);

/* Prints a line that stays. */
void status_notice(const char *line);

void status_clear(void);
