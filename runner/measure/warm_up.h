/* The untimed runs before a row's pairs. They fill caches, and show what a process needs and does.
 */
#pragma once

#include "runner/measure/lodgers.h"
#include "runner/service/visit.h"

typedef struct {
    const BenchmarkRow *row;
    ProbeSet *probes;
    double prepare_timeout;
    GError *failure; /* which ends the row */

    Execution **last;   /* by arm, like the next: its latest, whose scratch folder is gone */
    double *first_runs; /* in seconds; 0 where that was not timed alone */
    guint runs;         /* of each arm */

    /* The most that any arm's last one took. Only `load.occupied` is the least, since the first arm
     * may do tuning that is then cached. */
    double seconds, cpu, memory, start_seconds;
    GpuLoad load;
    Conduct conduct;
    bool asks, has_cases, times_start;
    double wander; /* how far apart an arm's runs were in a survey, as a fraction */
} WarmUp;

/* Opens the row's probes. If that fails, so has the warm-up. */
WarmUp warm_up_of(const BenchmarkRow *row, double prepare_timeout);
void warm_up_clear(WarmUp *warm_up);

/* Whether two rows may warm up as a group: with one server, or side by side. Only cases can be
 * timed then, each under a lock. */
bool warm_ups_may_share(const BenchmarkRow *one, const BenchmarkRow *other);

/* Warms up each arm of a group. A run beside others counts only if all of it went well and it has
 * cases, and is otherwise repeated alone. */
void warm_ups_run(GPtrArray *warm_ups);

/* Prepares one arm and warms it up again. */
bool warm_up_arm(WarmUp *warm_up, guint arm, GError **error);

/* Runs each arm twice more, and replaces what is known of their conduct. */
bool warm_up_survey(WarmUp *warm_up, GError **error);

/* A file outside the side dirs that two arms wrote, or NULL. */
const char *warm_up_shared_file(const WarmUp *warm_up);

/* Runs the benchmark's `prepare` on one arm, if it has one. */
bool row_prepare(const BenchmarkRow *row, guint arm, double timeout, GError **error);
