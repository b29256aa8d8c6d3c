/* Measures one row: a warm-up of each arm, then rounds in which each arm runs once, in an order
 * drawn afresh, until every arm's trial against arm 0 is finished. */
#pragma once

#include "runner/placement.h"
#include "runner/probe.h"

typedef struct {
    double alpha; /* each arm's share of the false-alarm budget */
    const Facts *aliases;
    guint least_pairs;
    guint32 seed;
    bool rivals;            /* the arms are different programs, not two versions of one */
    double prepare_timeout; /* for the benchmark's `prepare` */
    Placement *placement;   /* may be NULL */
    guint position, rows;   /* for progress: this row, from 1, of so many */
} Schedule;

/* Puts the metrics, or what went wrong, into the arms' comparisons. False only when cancelled. */
bool interleave(const Study *study, const Schedule *schedule, GError **error);

/* Runs the benchmark's `prepare` on one arm, if it has one. */
bool study_prepare(const Study *study, guint arm, double timeout, GError **error);
