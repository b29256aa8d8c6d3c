/* Measures one row: a warm-up of each arm, then pairs, until every arm's trial against arm 0 is
 * finished. */
#pragma once

#include "runner/measure/probe.h"
#include "runner/workspace/page_cache.h"

typedef struct {
    double alpha; /* each arm's share of the false-alarm budget */
    const Facts *aliases;
    guint least_pairs;
    double precision;
    guint32 seed;
    double prepare_timeout; /* for the benchmark's `prepare` */
    PageCache *page_cache;  /* may be NULL */
    guint position, rows;   /* this row, from 1, of so many */
} Schedule;

/* Puts the metrics, or what went wrong, into the arms' comparisons. False only when cancelled, and
 * then the metrics are those of the pairs that were finished. */
bool interleave(const BenchmarkRow *row, const Schedule *schedule, GError **error);
