/* The untimed runs before a row's pairs. They fill caches, and show what a process needs. */
#pragma once

#include "runner/measure/probe_set.h"

/* The most that any arm's last warm-up took. Only `load.occupied` is the least, since the first arm
 * may do tuning that is then cached. */
typedef struct {
    double seconds, cpu, memory;
    GpuLoad load;
    bool asks;
} WarmUp;

/* Runs the benchmark's `prepare` on one arm, if it has one. */
bool row_prepare(const BenchmarkRow *row, guint arm, double timeout, GError **error);

/* Prepares an arm and warms it up, after base. `first_run` is set in seconds. */
bool warm_up_arm(ProbeSet *probes, const BenchmarkRow *row, guint arm, double prepare_timeout,
                 WarmUp *most, double *first_run, GError **error);
