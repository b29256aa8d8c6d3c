/* Measures rows: warms each arm up, makes a plan, and has the scheduler follow it. */
#pragma once

#include "runner/measure/probe.h"
#include "runner/workspace/page_cache.h"

typedef struct {
    guint all_rows; /* of all shards, which share the chance of a false alarm */
    bool all;       /* untouched work is measured like any other */
    const Facts *aliases;
    guint least_pairs; /* these three as in a StoppingRule */
    double precision;
    bool pardonable;
    guint32 seed;
    double prepare_timeout; /* for the benchmark's `prepare` */
    PageCache *page_cache;  /* may be NULL */
} Schedule;

/* For each BenchmarkRow, puts the metrics, or what went wrong, into the arms' comparisons. False
 * only when cancelled, and then the metrics are those of the pairs that were finished. */
bool interleave(const GPtrArray *rows, const Schedule *schedule, GError **error);
