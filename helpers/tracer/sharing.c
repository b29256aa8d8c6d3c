/* An autotuner times its candidates between two events, and would pick at random if other copies of
 * its program used the GPU meanwhile. So work outside a turn holds a lock until it is known to have
 * ended: a shared one or, from the recording of an event on, an exclusive one. */
#include "helpers/tracer/sharing.h"

#include "helpers/tracer/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static struct {
    int file, mode; /* mode is 0 while there is neither lock nor file */
} held;

/* One rank could hold the lock with a collective that waits for another, which waits for the lock.
 * So of the processes that share a folder of traces, only the first takes it. */
bool sharing_is_ours(void)
{
    static bool asked, ours;
    if (!asked) {
        const char *folder = getenv(TRACER_FOLDER_VARIABLE);
        ours = !folder || flock(open(folder, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) == 0;
    }
    asked = true;
    return ours;
}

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
