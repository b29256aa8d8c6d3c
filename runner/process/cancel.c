#include "runner/process/cancel.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#define TIDYING_MICROSECONDS 1400000

static volatile sig_atomic_t received;
static _Atomic gint64 received_at;
static int wakeup = -1;

static void on_signal(int signal)
{
    int saved = errno;
    if (!received)
        received_at = g_get_monotonic_time(); /* only clock_gettime, which is safe here */
    received = signal;
    eventfd_write(wakeup, 1);
    errno = saved;
}

void cancel_install(void)
{
    if (wakeup >= 0)
        return;
    wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    /* Under nohup it is ignored, and has to stay so. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);

    /* A reader that has gone must not end a run before its result is stored. */
    signal(SIGPIPE, SIG_IGN);
}

bool cancel_check(GError **error)
{
    return !received ||
           fail_with(error, ERROR_CANCELLED, "cancelled by SIG%s", sigabbrev_np(received));
}

bool cancel_check_overdue(GError **error)
{
    return !received || g_get_monotonic_time() - received_at < TIDYING_MICROSECONDS ||
           cancel_check(error);
}

bool cancel_sleep(double seconds, GError **error)
{
    poll(&(struct pollfd){.fd = wakeup, .events = POLLIN}, 1, (int)(seconds * 1000));
    return cancel_check(error);
}

int cancel_descriptor(void)
{
    return wakeup;
}
