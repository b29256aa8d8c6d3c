/* Stopping and resuming everything that a job has started, in whatever group or session. A job's
 * family is every descendant of its launcher. The launcher keeps running, to kill them if we die.
 */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Remembers whose family each of the machine's processes is in, so that each is looked up once. */
typedef struct Census Census;
Census *census_new(void);
void census_free(Census *census);

/* Returns once none of their threads runs. */
void families_stop(Census *census, const pid_t *launchers, guint count);
void families_resume(const Census *census, const pid_t *launchers, guint count);
