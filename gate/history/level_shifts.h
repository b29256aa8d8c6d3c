/* Lasting shifts in a sequence of levels, whatever caused them.
 *
 * Spikes are taken out, and the rest is cut into flat and straight segments. A gap between two
 * segments is a step. A slope is a drift. Each shift then has to show in the raw values too, so
 * that a chance run of spikes, or of one of a benchmark's two speeds, is not a level. */
#pragma once

#include <glib.h>

typedef struct {
    guint first, last; /* the values that moved: one for a step; from 0 for a drift that was
                          already under way */
    double before, after;
    double noise; /* how far off its size may be: for levels, the deviation of their values */
} Shift;

/* An array of Shift, each of at least `least`, which is above zero. */
GArray *shifts_find(const double *values, guint count, double least);

static inline double shift_size(const Shift *shift)
{
    return shift->after - shift->before;
}
