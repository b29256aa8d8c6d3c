/* `before:` is an untimed command before each run, as to restore an input or to clear a cache. It
 * follows the start of a service, and precedes the probes that watch what the run writes. */
#include "runner/measure/probe.h"

static bool wanted(const BenchmarkRow *row)
{
    return row->benchmark->before;
}

static bool run_before(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    const Benchmark *benchmark = execution->row->benchmark;
    Process process = execution_step(execution, benchmark->before, benchmark->timeout);
    process.heartbeat = "running `before`";
    return process_run(&process, NULL, error) || fail_within(error, "its `before`: ");
}

const Probe probe_before = {.wanted = wanted, .rehearses = true, .start = run_before};
