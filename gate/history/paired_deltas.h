/* Lasting moves in a sequence of differences, each measured on its own: a commit against its base,
 * or one reading of a commit against another.
 *
 * Their sum is a random walk, in which a detector of levels would see shifts everywhere. So they
 * are judged as what they are: one far from zero is a step, and a stretch whose mean is not zero is
 * a drift. `moves[i]` leads to point i, and is NaN where it was not measured. */
#pragma once

#include "gate/history/level_shifts.h"

/* How far from zero a move must be to stand out from the others. 0 if they are too few to say. */
double moves_limit(const double *moves, guint count);

/* Merges each move beyond `limit` that is taken back within two points with the one that does.
 * What remains goes to the larger of the two. */
void moves_cancel_spikes(double *moves, guint count, double limit);

/* Adds the stretches whose sum is at least `least` and too large for chance, by a scan statistic.
 * Each Shift is from 0 to that sum. It uses up `moves`. */
void moves_scan(double *moves, guint count, double least, GArray *shifts);
