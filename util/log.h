/* Progress, on standard error. Every line is made inert, so callers pass users' text as it is. */
#pragma once

#include <glib.h>

/* Lines that stay. */
void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line that the next one replaces on a terminal. In a log, one is kept every few seconds. */
void log_status(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes the status line off the terminal, before a report is printed. */
void log_clear(void);
