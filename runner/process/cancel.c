#include "runner/process/cancel.h"

#include "util/file.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/time.h>

#define TIDYING_MICROSECONDS 1400000

/* Kept back from a deadline, for ending processes, tidying up and storing the result. */
#define ENDING_SECONDS 3

static volatile sig_atomic_t received;
static _Atomic gint64 received_at;
static int wakeup = -1;
static gint64 deadline;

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

void cancel_set_deadline(double seconds)
{
    gint64 left = (gint64)(fmax(seconds - ENDING_SECONDS, seconds / 2) * G_USEC_PER_SEC) + 1;
    deadline = g_get_monotonic_time() + left;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC}},
              NULL);
}

void cancel_lift_deadline(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (received == SIGALRM) {
        received = 0;
        eventfd_read(wakeup, &(eventfd_t){0});
    }
}

double cancel_seconds_left(void)
{
    return deadline ? (double)(deadline - g_get_monotonic_time()) / G_USEC_PER_SEC : INFINITY;
}

bool cancel_check(GError **error)
{
    if (received == SIGALRM)
        return fail_with(error, ERROR_CANCELLED, "stopped by --deadline");
    const char *name = received == SIGINT ? "SIGINT" : received == SIGHUP ? "SIGHUP" : "SIGTERM";
    return !received || fail_with(error, ERROR_CANCELLED, "cancelled by %s", name);
}

bool cancel_check_overdue(GError **error)
{
    return !received || g_get_monotonic_time() - received_at < TIDYING_MICROSECONDS ||
           cancel_check(error);
}

bool cancel_sleep(double seconds, GError **error)
{
    descriptors_wait(&(struct pollfd){wakeup, POLLIN}, 1, seconds);
    return cancel_check(error);
}

int cancel_descriptor(void)
{
    return wakeup;
}
