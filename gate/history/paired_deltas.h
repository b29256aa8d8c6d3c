/* Lasting shifts in a sequence of deltas. A delta is a difference that was measured on its own: a
 * commit against its base, or one reading of a commit against another.
 *
 * Their sum is a random walk, in which a detector of levels would see shifts everywhere. So the
 * deltas themselves are judged: one far from zero is a step, and a stretch whose mean is not zero
 * is a drift. `deltas[i]` leads to point i, and is NaN where it was not measured. */
#pragma once

#include "gate/history/level_shifts.h"

/* The noise of the deltas around `index`; NaN where too few are known. */
double deltas_deviation(const double *deltas, guint count, guint index);

/* For each delta, how far from zero it must be to stand out from those around it. That is at least
 * `least`, and exactly `least` where too few deltas are known. The caller frees it. */
double *deltas_limits(const double *deltas, guint count, double least);

/* Where a delta beyond its limit is taken back within two points, the larger of the two becomes
 * their sum and the other 0. */
void deltas_cancel_spikes(double *deltas, guint count, const double *limits);

/* Adds the stretches whose sum is at least `least` and too large for chance, by a scan statistic.
 * Each Shift is from 0 to that sum. It overwrites `deltas`. */
void deltas_scan(double *deltas, guint count, double least, GArray *shifts);
