/* Stopping and resuming everything that a job has started, in whatever group or session. A job's
 * family is every descendant of its launcher. The launcher keeps running, to kill them if we die.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Remembers whose family each of the machine's processes is in, so that each is looked up once. */
typedef struct Census Census;
Census *census_new(void);
void census_free(Census *census);

/* Lists the machine's processes again. A function that may change its census does this itself. */
void census_take(Census *census);

typedef struct {
    pid_t id; /* 0 for none */
    int cpu;  /* the last that it ran on */
} Thread;

/* Whether a family has nothing open for writing but pipes, deleted files and files in `folder`.
 * Others may need a socket or a device, and a shared file might be half written. */
bool family_shares_nothing(Census *census, pid_t launcher, const char *folder);

/* Whether stopping a family would stop all of its progress, and harm nobody. It does if it shares
 * nothing and one of its threads is running, since a sleep would go on meanwhile. `lone` is set to
 * the running thread, unless there are several. */
bool family_only_computes(Census *census, pid_t launcher, const char *folder, Thread *lone);

/* Whether any of its threads is running, besides those that are called `ignored`. */
bool family_is_running(const Census *census, pid_t launcher, const char *ignored);

/* Returns once none of their threads runs, with the time at which they were told to stop: in
 * CLOCK_REALTIME nanoseconds. */
gint64 families_stop(Census *census, const pid_t *launchers, guint count);

/* `moved` wakes up on its `cpu`, if it may run there, but is not tied to it. */
void families_resume(const Census *census, const pid_t *launchers, guint count, Thread moved);
