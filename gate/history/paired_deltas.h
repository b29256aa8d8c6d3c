/* Lasting moves in a sequence of differences, each measured on its own: a commit against its base,
 * or one reading of a commit against another.
 *
 * Their sum is a random walk, in which a detector of levels would see shifts everywhere. So they
 * are judged as what they are: one far from zero is a step, and a stretch whose mean is not zero is
 * a drift. `moves[i]` leads to point i, and is NaN where it was not measured. */
#pragma once

#include "gate/history/level_shifts.h"

/* For each move, how far from zero it must be to stand out from the moves around it. That is at
 * least `least`, and no more where they are too few to say. The caller frees it. */
double *moves_limits(const double *moves, guint count, double least);

/* Merges each move beyond its limit that is taken back within two points with the one that does.
 * What remains goes to the larger of the two. */
void moves_cancel_spikes(double *moves, guint count, const double *limits);

/* Adds the stretches whose sum is at least `least` and too large for chance, by a scan statistic.
 * Each Shift is from 0 to that sum. It uses up `moves`. */
void moves_scan(double *moves, guint count, double least, GArray *shifts);
