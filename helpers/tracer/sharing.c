/* An autotuner times its candidates between two events, and would pick at random if other copies of
 * its program used the GPU meanwhile. So work outside a turn holds a lock until it is known to have
 * ended: a shared one or, from the recording of an event on, an exclusive one. */
#include "helpers/tracer/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static struct {
    int file, mode; /* mode is 0 while there is neither lock nor file */
} held;

void sharing_begin(bool timing)
{
    const char *path = getenv(TRACER_LOCK_VARIABLE);
    int mode = timing ? LOCK_EX : LOCK_SH;
    if (!path || held.mode == mode || held.mode == LOCK_EX)
        return;
    if (!held.mode)
        held.file = open(path, O_RDONLY | O_CLOEXEC);
    held.mode = mode;
    if (flock(held.file, mode | LOCK_NB) == 0)
        return;

    uint64_t start = output_time();
    while (flock(held.file, mode) != 0 && errno == EINTR)
        continue;
    output_line(TRACE_HELD, NUMBERS(start, output_time()), NULL);
}

void sharing_end(void)
{
    if (!held.mode)
        return;
    flock(held.file, LOCK_UN); /* a forked child may have the file open too */
    close(held.file);
    held.mode = 0;
}
