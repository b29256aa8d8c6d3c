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
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

/* Lists the machine's processes again. */
void census_take(Census *census);

typedef struct {
    pid_t id; /* 0 for none */
    int cpu;  /* the last that it ran on */
} Thread;

/* In place of a launcher's id: the families of all of ours. */
#define ANY_LAUNCHER (-1)

typedef struct {
    guint running; /* threads that have a CPU or wait for one */
    guint resting; /* those that wait for anything else, less one for each process with a child */
    Thread lone;   /* the running one, unless there are several */
} Sighting;

/* What a family's threads are doing, besides those that are called `ignored`, which may be NULL. */
Sighting family_look(const Census *census, pid_t launcher, const char *ignored);

/* Whether it has anything open for writing but pipes, deleted files and files in `folder`. Others
 * may need a socket or a device, and a shared file might be half written. */
bool family_shares(const Census *census, pid_t launcher, const char *folder);

/* The CPU seconds that its members have taken, with those that have ended. It takes a census. */
double family_cpu(Census *census, pid_t launcher);

/* Returns once none of their threads runs, with the time at which they were told to stop: in
 * CLOCK_REALTIME nanoseconds. */
gint64 families_stop(Census *census, const pid_t *launchers, guint count);

/* `moved` wakes up on its `cpu`, if it may run there, but is not tied to it. */
void families_resume(const Census *census, const pid_t *launchers, guint count, Thread moved);
