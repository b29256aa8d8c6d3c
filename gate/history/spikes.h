/* Taking short excursions out of a sequence, with a Hampel filter: a value far from the median of
 * its neighbours becomes that median, which leaves steps and slopes as they are. */
#pragma once

#include <glib.h>

/* A new level has to last for this many values, even at the end of a sequence. */
#define SHORTEST_LEVEL 3

/* How many values show what the noise is like at one place. */
#define NEIGHBOURHOOD 30

/* The first of `size` indices around `index`, moved inwards at either end of `count`. */
static inline guint window_start(guint index, guint size, guint count)
{
    return MIN(index - MIN(index, size / 2), count - size);
}

/* A copy of the values without their spikes. Noise is taken to be at least `least_noise`. There
 * must be 2 × SHORTEST_LEVEL values or more. */
double *spikes_remove(const double *values, guint count, double least_noise);
