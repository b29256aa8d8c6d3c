#include "util/log.h"

#include "util/list.h"
#include "util/secrets.h"
#include "util/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_INTERVAL (G_USEC_PER_SEC / 5)
#define LOG_INTERVAL (10 * G_USEC_PER_SEC)

static bool status_shown;
static gint64 last_written;

void log_clear(void)
{
    if (status_shown)
        fputs("\r\033[K", stderr);
    status_shown = false;
}

void log_line(const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    log_clear();
    g_autofree char *masked = secrets_mask(text);
    g_auto(GStrv) lines = text_inert_lines(masked);
    FOR_EACH_TEXT (line, lines)
        fprintf(stderr, "%s\n", line);
    last_written = g_get_monotonic_time();
}

void log_status(const char *format, ...)
{
    struct winsize window;
    bool terminal = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
    gint64 now = g_get_monotonic_time();
    if (now - last_written < (terminal ? TERMINAL_INTERVAL : LOG_INTERVAL))
        return;
    last_written = now;

    g_autofree char *text = FORMATTED(format);
    g_autofree char *masked = secrets_mask(text);
    g_autofree char *inert = text_inert(masked);
    g_autofree char *line = text_shorten(inert, terminal ? window.ws_col - 1U : G_MAXUINT16);
    log_clear();
    fprintf(stderr, "%s%s", line, terminal ? "" : "\n");
    status_shown = terminal;
}
