/* Waiting for jobs, with their time-outs and heartbeats. */
#include "runner/process/process.h"

#include "runner/process/cancel.h"
#include "util/file.h"
#include "util/log.h"

#include <math.h>

#define HEARTBEAT_SECONDS 30.0
#define ASKING_SECONDS 0.05

void run_start(Run *run)
{
    run->began = g_get_monotonic_time();
    run->job = run->failure ? NULL : job_start(&run->process, run->outcome, &run->failure);
}

/* Finishes the job if it is over, late, cancelled or has done enough. Otherwise adds what to wait
 * for, and gives the seconds until it needs attention. */
static double attend_run(Run *run, GArray *waits)
{
    const Process *process = &run->process;
    double elapsed = (double)(g_get_monotonic_time() - run->began) / G_TIME_SPAN_SECOND;
    double limit = process->timeout > 0 ? process->timeout : INFINITY;
    bool going = job_attend(run->job) && cancel_check(NULL);
    bool enough = going && process->enough && process->enough(process->data);
    if (!going || enough || elapsed >= limit) {
        job_finish(g_steal_pointer(&run->job), going && !enough ? limit : 0,
                   enough ? NULL : &run->failure);
        return INFINITY;
    }
    if (elapsed >= (run->heartbeats + 1) * HEARTBEAT_SECONDS) {
        run->heartbeats++;
        if (process->heartbeat)
            log_status("still %s, after %.0f s", process->heartbeat, elapsed);
    }
    struct pollfd own[JOB_WAITS];
    job_waits(run->job, own);
    g_array_append_vals(waits, own, JOB_WAITS);
    double next = fmin(limit, (run->heartbeats + 1) * HEARTBEAT_SECONDS);
    return fmin(next - elapsed, process->enough ? ASKING_SECONDS : INFINITY);
}

Run *runs_await(Run *runs, guint count)
{
    for (;;) {
        g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
        g_array_append_vals(waits, &(struct pollfd){cancel_descriptor(), POLLIN}, 1);
        double pause = INFINITY;
        for (Run *run = runs; run < runs + count; run++) {
            if (!run->job)
                continue;
            pause = fmin(pause, attend_run(run, waits));
            if (!run->job)
                return run;
        }
        if (waits->len == 1)
            return NULL;
        descriptors_wait((struct pollfd *)waits->data, waits->len, pause);
    }
}

void processes_run(Run *runs, guint count)
{
    for (guint i = 0; i < count; i++)
        run_start(&runs[i]);
    while (runs_await(runs, count))
        continue;
}

bool process_run(const Process *process, Outcome *outcome, GError **error)
{
    g_auto(Outcome) unwanted = {0};
    Run run = {*process, outcome ? outcome : &unwanted};
    processes_run(&run, 1);
    if (!run.failure)
        return true;
    g_propagate_error(error, run.failure);
    return false;
}
