/* How noisegate talks to its launcher:
 *
 *     launcher MODE FOLDER PROGRAM ARG0 [ARG…]
 *
 * The launcher writes one byte to LAUNCH_REPORT_FD once the program has begun. Until then nothing
 * may stop it, or the launcher would wait for it for ever. One LaunchReport follows, once nothing
 * that the program started is left. SIGTERM is passed on to all of those, and LAUNCH_KILL_SIGNAL
 * kills them. */
#pragma once

#include <signal.h>
#include <stdint.h>

#define LAUNCH_REPORT_FD 3
#define LAUNCH_KILL_SIGNAL SIGUSR1

#define LAUNCH_TIMED "timed"     /* when the program ends, so does all that it started */
#define LAUNCH_SERVICE "service" /* it may leave a daemon behind, which runs until told to stop */

typedef struct {
    int64_t started;   /* CLOCK_REALTIME; like the next two, in nanoseconds */
    int64_t wall, cpu; /* of the program, and of the children that it waited for */
    int64_t memory;    /* peak, in bytes */
    int32_t status;    /* as from wait() */
    int32_t exec_error;
} LaunchReport;
