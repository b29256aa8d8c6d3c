/* Measures one row: a warm-up of each arm, then rounds in which each arm runs once, in an order
 * drawn afresh, until every arm's trial against arm 0 is finished. */
#pragma once

#include "runner/measure/probe.h"
#include "runner/workspace/page_cache.h"

typedef struct {
    double alpha; /* each arm's share of the false-alarm budget */
    const Facts *aliases;
    guint least_pairs;
    guint32 seed;
    bool rivals;            /* the arms are different programs, not two versions of one */
    double prepare_timeout; /* for the benchmark's `prepare` */
    PageCache *page_cache;  /* may be NULL */
    guint position, rows;   /* for progress: this row, from 1, of so many */
} Schedule;

/* Puts the metrics, or what went wrong, into the arms' comparisons. False only when cancelled. */
bool interleave(const BenchmarkRow *row, const Schedule *schedule, GError **error);

/* Runs the benchmark's `prepare` on one arm, if it has one. */
bool row_prepare(const BenchmarkRow *row, guint arm, double timeout, GError **error);
