/* SIGINT, SIGTERM and SIGHUP ask for an orderly end: long loops check, and waits wake up. */
#pragma once

#include "util/error.h"

void cancel_install(void);

/* Cancels in time for the run to end within so many seconds. Lifting the deadline undoes that
 * cancellation, so that the result can be published. */
void cancel_set_deadline(double seconds);
void cancel_lift_deadline(void);

/* Until the deadline cancels; infinite without one. */
double cancel_seconds_left(void);

/* False, with ERROR_CANCELLED, once a signal has come. */
bool cancel_check(GError **error);

/* As cancel_check, but only once the signal is so old that tidying up has to give way to storing
 * the result: whoever sent it may soon send SIGKILL. */
bool cancel_check_overdue(GError **error);

/* Waits, but no longer than until a signal; then as cancel_check. */
bool cancel_sleep(double seconds, GError **error);

/* Readable once a signal has come; -1 before cancel_install. */
int cancel_descriptor(void);
